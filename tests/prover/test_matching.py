"""The matcher finds a lemma's values modulo the kernel's normal form."""

import pytest

from derive.kernel import operators as o
from derive.kernel.lowering import lower
from derive.prover.core.matching import as_pattern, matches
from derive.terms import parse_statement

LET = {"f": "real[n]", "g": "real[n]", "u": "real[n]", "v": "real[n]", "n": "int"}


def term(text):
    return lower(parse_statement(f"{text} <= 0", [], LET).claim.args[0]).value


def found(pattern, target):
    return list(matches(as_pattern(term(pattern)), term(target)))


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("log(1 + x)", "log(a*b + c + 1)"),
        ("log(1 + x)", "log(a)"),
        ("exp(-x)", "exp(a - b)"),
        ("sqrt(x*y)", "sqrt(3*a*log(b))"),
        ("abs(x + y)", "abs(a - b)"),
        ("sum(f[i]**2 for i in range(n))", "sum(u[j]**2*v[j]**2 for j in range(n))"),
        ("sqrt(sum(f[i] for i in range(n)))", "sqrt(sum(u[j] + 2*v[j] for j in range(n)))"),
    ],
)
def test_each_match_turns_the_pattern_into_the_term(pattern, target):
    bindings = found(pattern, target)
    assert bindings
    assert all(o.substitute(as_pattern(term(pattern)), values) == term(target) for values in bindings)


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("log(x)", "exp(a)"),
        ("x*log(x)", "a*log(b)"),
        ("exp(x)*log(x)", "exp(a)*log(a + 1)"),
        ("max(x for i in range(n))*sum(f[i] for i in range(n))", "sum(u[j] for j in range(n))"),
    ],
)
def test_a_term_of_another_shape_is_not_matched(pattern, target):
    assert not found(pattern, target)
