"""Counterexamples in which a function or a set is a formula, and the conditions that stand for its properties."""

import json
from fractions import Fraction
from itertools import islice, product
from random import Random

import pytest

from derive.refuter import Values, evaluate, holds, judge, search
from derive.terms import parse_statement

LET = {"f": "real[vectors(d)]", "K": "set[vectors(d)]", "h": "real[T,vectors(d)]", "q": "real[reals]", "X": "random"}
LET |= {"A": "real[d,d]", **dict.fromkeys("xygp", "real[d]")}
FALSE = [
    ("L > 0; smooth(f, L); gradient(g, f, x)", "f(x - g/L) <= f(x) - norm(g)**2/L"),
    ("convex(f); lipschitz(f, 1); subgradient(g, f, x); subgradient(p, f, y)", "norm(g - p) <= norm(x - y)"),
    ("m > 0; strongly_convex(f, m); all(f(x) <= f(v) for v in vectors(d))", "f(y) - f(x) >= m*norm(y - x)**2"),
    ("convex(K); projection(p, x, K); y in K", "norm(p - y) >= norm(x - y)"),
    ("convex(K); convex(f); x in K; all(f(x) <= f(v) for v in K); y in K", "f(y) <= f(x)"),
    ("convex(q)", "E(q(X)) <= q(E(X))"),
    ("all(convex(h[t]) for t in range(T))", "h[0](2*x) <= 2*h[0](x)"),
    ("all(inner(v, A @ v) >= 0 for v in vectors(d))", "A == A.T"),
    ("smooth(f, 1)", "convex(f)"),
    ("psd(A)", "all(norm(A @ v) <= norm(v) for v in vectors(d))"),
]


def condition(text):
    return parse_statement(text, (), {name: LET[name] for name in "fqxyg"}).claim


@pytest.mark.parametrize(("given", "claim"), FALSE)
def test_a_false_claim_is_refuted_by_values_that_can_be_read_back(given, claim):
    statement = parse_statement(claim, given.split("; "), LET)
    found = next(filter(None, islice(search(statement), 6)))
    assert judge(statement, Values.of(json.loads(json.dumps(found.to_json())))) == "fails"


def test_a_formula_is_written_out():
    values = Values.of({"f": {"formula": "quadratic", "a": [1, 0], "b": [0, -2], "c": "1/2"}})
    assert str(values) == "f = (x -> x[0]**2/2 - 2*x[1] + 1/2)"


def test_a_formula_has_no_default_that_decides_a_quantifier():
    values = Values.of({"q": {"formula": "kinked", "a": [1], "b": [0], "c": -1, "e": 0}})
    assert holds(condition("all(q(t) >= 0 for t in reals)"), values) is not True


def test_a_bound_vector_is_not_taken_for_the_formula_of_its_name():
    statement = parse_statement("all(f[0]**2*f[0]**2 >= 0 for f in vectors(d))", ["convex(f)"], {"f": LET["f"]})
    values = Values.of({"d": 1, "f": {"formula": "quadratic", "a": [1], "b": [0], "c": 0}})
    assert judge(statement, values) == "unknown"


GRID = [Fraction(k, 4) for k in range(-16, 17)] + [-100, 100]
PROPERTIES = {
    "convex(f)": lambda f, x, g, m: all(f(u) + f(v) >= 2 * f((u + v) / 2) for u, v in product(GRID[::4], repeat=2)),
    "strongly_convex(f, m)": lambda f, x, g, m: all(
        f(u) + f(v) - m * (u - v) ** 2 / 4 >= 2 * f((u + v) / 2) for u, v in product(GRID[::4], repeat=2)
    ),
    "smooth(f, m)": lambda f, x, g, m: all(
        abs(f(u + h) - 2 * f(u) + f(u - h)) <= m * h * h for u in GRID for h in [Fraction(1, 8)]
    ),
    "lipschitz(f, m)": lambda f, x, g, m: all(abs(f(u) - f(u + 1)) <= m for u in GRID),
    "subgradient(g, f, x)": lambda f, x, g, m: all(f(u) >= f(x) + g * (u - x) for u in GRID),
    "gradient(g, f, x)": lambda f, x, g, m: all(
        abs(f(x + h) - f(x) - g * h) < abs(h) / 2 for h in (Fraction(1, 99), Fraction(-1, 99))
    ),
    "all(f(v) >= m for v in vectors(d))": lambda f, x, g, m: all(f(u) >= m for u in GRID),
}


@pytest.mark.parametrize("text", PROPERTIES)
def test_a_property_agrees_with_its_definition_on_a_grid(text):
    rng, value, told = Random(0), parse_statement("f(x) == 0", (), LET).claim.args[0], set()
    for kind in ("quadratic", "kinked") * 20:
        a, b, c, e, x, g, m = (rng.choice([-1, 0, 0, 1, 2]) for _ in range(7))
        formula = {"formula": kind, "a": [a], "b": [b], "c": c} | ({"e": e} if kind == "kinked" else {})

        def f(u, a=a, b=b, c=c, e=e, kind=kind):
            return (abs(a * u + e) if kind == "kinked" else Fraction(a) * u * u / 2) + b * u + c

        values = Values.of({"d": 1, "f": formula, "x": [x], "g": [g], "m": m})
        assert evaluate(value, values) == f(x)
        if (truth := holds(condition(text), values)) is not None:
            assert truth == PROPERTIES[text](f, x, g, m), values
            told.add(truth)
    assert told == {True, False}
