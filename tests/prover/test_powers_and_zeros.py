"""Totals of powers with any exponent, and the cases in which a total is exactly 0."""

import pytest

from tests.proving import proves

LET = {"a": "real[n]", "b": "real[n]", "w": "real[n]", "k": "index[n]", "X": "random", "Y": "random"}


def holds(text):
    return proves(text.replace("@", "for i in range(n)"), **LET)


@pytest.mark.parametrize(
    "text",
    [
        "1 <= p <= q ⊢ sum(abs(a[i])**q @)**(1/q) <= sum(abs(a[i])**p @)**(1/p)",
        "p > 1; 1/p + 1/q == 1 ⊢ sum(a[i]*b[i] @) <= sum(abs(a[i])**p @)**(1/p)*sum(abs(b[i])**q @)**(1/q)",
        "p >= 1 ⊢ (sum(abs(a[i]) @)/n)**p <= sum(abs(a[i])**p @)/n",
        "p >= 1; all(w[i] >= 0 @); sum(w[i] @) == 1 ⊢ sum(w[i]*abs(a[i]) @)**p <= sum(w[i]*abs(a[i])**p @)",
        "p >= 1 ⊢ abs(E(X))**p <= E(abs(X)**p)",
        "0 < p <= 1 ⊢ E(abs(X)**p) <= E(abs(X))**p",
        "0 < r < s ⊢ E(abs(X)**r)**(1/r) <= E(abs(X)**s)**(1/s)",
        "p > 1; 1/p + 1/q == 1 ⊢ E(X*Y) <= E(abs(X)**p)**(1/p)*E(abs(Y)**q)**(1/q)",
    ],
)
@pytest.mark.sampled
def test_a_total_of_powers_is_bounded(text):
    assert holds(text)


@pytest.mark.parametrize(
    "text",
    [
        "all(a[i] <= b[i] @); sum(a[i] @) == sum(b[i] @) ⊢ all(a[i] == b[i] @)",
        "all(a[i] <= b[i] @); a[k] < b[k] ⊢ sum(a[i] @) < sum(b[i] @)",
        "all(a[i] != 0 @) ⊢ prod(a[i] @) != 0",
        "a[k] == 0 ⊢ prod(a[i] @) == 0",
        "all(a[i] >= 1 @) ⊢ prod(a[i] @) >= a[k]",
        "Var(X) == 0 ⊢ P(X == E(X)) == 1",
        "X <= Y; E(X) == E(Y) ⊢ P(X == Y) == 1",
        "X >= 0; E(X) == 0 ⊢ P(X > 0) == 0",
        "E(X) > 0 ⊢ P(X > 0) > 0",
        "⊢ P(X >= E(X)) > 0",
    ],
)
def test_a_total_that_vanishes_leaves_no_room(text):
    assert holds(text)
