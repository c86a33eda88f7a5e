"""No theorem is vacuous: some values meet its hypotheses, which the exact evaluator confirms.

Infinitely many tosses and the normal law fit in no finite space. That such sequences exist is the cited fact, and here
their first members stand for them, with the normal law's first two moments. A sequence that converges is constant.
A convex function is 0 and a convex set holds every vector, which leaves conditions on finitely many values.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

import theorems
from derive.proofs.claims import check
from derive.refuter import Outcome, Table, Values, instance, judge
from derive.refuter.exact.domains import is_tabular
from derive.terms import INT, TRUE, ZERO, Bind, Num, Op, Statement, Sym, Type, indicator, op, parse, substitute
from derive.terms.tree import indexed

END, ONE = Num(Fraction(3)), Num(Fraction(1))


def shortened(term):
    match term:
        case Op("standard_normal", (X,)):
            return op("and", op("eq", op("E", X), ZERO), op("eq", op("Var", X), ONE))
        case Op("converges" | "converges_in_probability", (sequence, limit)):
            return shortened(replace(sequence, name="all", body=op("eq", sequence.body, limit)))
        case Op("independent", (Sym() as family,)) if family.type.shape == ("naturals",):
            return Bind("independent", member := Sym("member", INT), ZERO, END, TRUE, op("at", family, member))
        case Op("convex") | Op("at", (Sym(type=Type("set")), Op("point"))):
            return TRUE
        case Op("smooth", (_, rate)):
            return op("ge", rate, ZERO)
        case Op("gradient" | "subgradient", (slope, _, _)):
            return op("equal", slope, ZERO)
        case Op("projection", (point, other, _)):
            return op("equal", point, other)
        case Op("and", parts):
            return Op("and", tuple(map(shortened, parts)))
        case Bind("all", lo=lo, hi=hi) if lo is not None:
            return replace(term, hi=hi or END, body=shortened(term.body))
    return term


def signs_and_choices():
    """Three fair signs in place of normal observations, and the choice between the predictions 0 and 1/n."""
    outcomes = []
    for Y in product((-1, 1), repeat=3):
        jhat = {n: int(sum((y - Fraction(1, n)) ** 2 - y**2 for y in Y[:n]) < 0) for n in (1, 2)}
        outcomes.append(Outcome(Fraction(1, 8), {"Y": Table(dict(enumerate(Y))), "jhat": Table(jhat)}))
    return Values({"n": 2, "R": Table({n: [1, 1 + Fraction(1, n**2)] for n in (1, 2)}, [0, 0])}, tuple(outcomes))


def coins_and_choices():
    outcomes = []
    for a, b, c, d in product((0, 1), repeat=4):
        outcomes.append(Outcome(Fraction(1, 16), {"L": [[a, b], [c, d]], "jhat": int(b + d < a + c)}))
    return Values({"n": 2, "M": 2, "R": [Fraction(1, 2)] * 2}, tuple(outcomes))


def two_constant_candidates():
    risks = Table({}, Table({0: 0}, 1))
    fixed = {"R": risks, "pen": Table({}, Table({})), "M": Table({}, 2), "jstar": Table({})}
    return Values(fixed, (Outcome(Fraction(1), {"Rhat": risks, "jhat": Table({})}),))


def at_zero(statement):
    """No values can confirm a hypothesis about every real. It is proved instead, for variables that are 0."""
    endless = {key for key, h in statement.given.items() if isinstance(h, Bind) and h.var.type.kind == "real"}
    endless = {key for key in endless if not is_tabular(statement.given[key])}
    if not endless:
        return statement
    zeros = {s: (lambda *_: ZERO) if s.type.shape else ZERO for s in statement.symbols if s.type.random}
    given = {key: substitute(hypothesis, zeros) for key, hypothesis in statement.given.items()}
    others = {key: hypothesis for key, hypothesis in given.items() if key not in endless}
    assert all(check(Statement(given[key], others), timeout=3600).verdict == "proved" for key in endless)
    return Statement(TRUE, others)


# Where the refuter finds no values by itself.
BUILT = {
    "shrinking_gap_example": signs_and_choices,
    "consistency_without_recovery": signs_and_choices,
    "selected_index_is_not_fixed": coins_and_choices,
    "risk_consistency": two_constant_candidates,
}
# No values can confirm a hypothesis about every vector, so it is proved from one that they can.
IMPLIED = {"lasso_slow_rate": ("estimate", "y == 0 and betahat == 0 and lam >= 0")}
# Nor one about every value of a function, so that is given a formula.
FORMULAS = {
    "contraction": ("lipschitz", "L >= 1", {"phi": lambda _, x: op("abs", x)}),
    "mcdiarmid": (
        "differences",
        "all(c[i] >= 1 for i in range(n))",
        {"f": lambda point: indicator(op("gt", indexed(point.args[0], ZERO), ZERO))},
    ),
}
# Independent coins meet the other hypotheses at any size, but n = 3 and M = 8 have 2**24 outcomes.
APART = {"selected_index_is_not_fixed": "sizes"}


def test_one_point_meets_dudleys_hypotheses():
    """They speak of every radius, which no values can confirm."""
    statement = theorems.load("dudley").statement
    values = {"M": ONE, "D": ONE, "N": lambda _: ONE} | dict.fromkeys(("centre", "near", "d", "X"), lambda *_: ZERO)
    for hypothesis in statement.given.values():
        claim = substitute(hypothesis, {symbol: values[symbol.name] for symbol in statement.symbols})
        assert check(Statement(claim, {}), timeout=3600).verdict == "proved"


@pytest.mark.parametrize("name", [name for name in theorems.names() if name != "dudley"])
def test_some_values_meet_the_hypotheses(name):
    settings = {}
    for leaf in theorems.load(name).leaves:
        given = {key: shortened(hypothesis) for key, hypothesis in leaf.statement.given.items()}
        if name in IMPLIED or name in FORMULAS:
            key, text, formulas = FORMULAS.get(name) or (*IMPLIED[name], {})
            symbols = {symbol.name: symbol for symbol in leaf.statement.symbols}
            given[key] = substitute(given[key], {symbols[function]: value for function, value in formulas.items()})
            stronger = parse(text, symbols)
            assert check(Statement(given[key], {text: stronger}), timeout=3600).verdict == "proved"
            given[key] = stronger
        if name in APART:
            assert instance(Statement(TRUE, {"apart": given.pop(APART[name])}))
        settings[*given.values(), leaf.statement.symbols] = leaf.name, Statement(TRUE, given, leaf.statement.symbols)
    for part, statement in settings.values():
        statement = at_zero(statement)
        values = BUILT[name]() if name in BUILT else instance(statement)
        assert values is not None, f"no instance of {part}"
        assert judge(statement, values) == "holds", part
