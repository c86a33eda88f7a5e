"""Nested sums have one form, however their indices are named, ordered and shifted."""

import random

import pytest

from derive.kernel.lowering import lower
from derive.prover.core.session import Session
from derive.prover.library import new_context
from derive.prover.theories.sums.rearranging import rearranged
from derive.terms import declare, parse

SYMBOLS = declare({"n": "int", "m": "int", "x": "real[reals]", **dict.fromkeys("ABC", "real[reals,reals]")})
TERMS = [
    "A(i,j)*B(j,k)*C(k,i)",
    "A(i,j)*A(j,k)*A(k,l)*A(l,p)*A(p,q)*A(q,i)",
    "x(i)*A(i,j)*B(j,k)*C(k,l)*C(p,l)*B(q,p)*A(r,q)*x(r)",
    "A(i,j)*A(i,k)*A(i,l)*B(l,p)",
    "abs(A(i,j) - A(j,i))*B(j,k)",
]


def form(text):
    return rearranged(new_context(Session()), lower(parse(text, SYMBOLS)).value).poly


def summed(term, seed):
    indices = [name for name in "ijklpqr" if f"{name}," in term or f"{name})" in term]
    random.Random(seed).shuffle(indices)
    return f"sum({term} {' '.join(f'for {name} in range(n)' for name in indices)})"


@pytest.mark.parametrize("term", TERMS)
def test_every_order_of_summation_has_one_form(term):
    assert len({form(summed(term, seed)) for seed in range(5)}) == 1


def test_a_transposed_factor_changes_the_form():
    assert form(summed("A(i,j)*B(j,k)*C(k,i)", 0)) != form(summed("A(i,j)*B(j,k)*C(i,k)", 0))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (
            "A(i,j) for i in range(1, n + 1) for j in range(m)",
            "A(i + 1,j - 2) for j in range(2, m + 2) for i in range(n)",
        ),
        ("A(i,j) for i in range(1, n) for j in range(1, i + 1)", "A(i,j) for j in range(1, n) for i in range(j, n)"),
        ("A(i,j) for i in range(1, n) for j in range(i)", "A(i + 1,j) for j in range(n - 1) for i in range(j, n - 1)"),
    ],
)
def test_shifted_ranges_and_triangles_have_one_form(left, right):
    assert form(f"sum({left})") == form(f"sum({right})")
