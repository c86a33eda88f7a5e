"""Each trusted rewrite is one that the kernel makes, and is true. Its sides are evaluated as they are written."""

import math
import operator
from pathlib import Path

import pytest
from models import OUTCOMES, PLAIN, REALS, WEIGHTS, Model, floor, is_zero
from mpmath import mp, mpf

from derive.kernel.axioms import SYMBOLS
from derive.kernel.lowering import lower, symbol_of
from derive.kernel.rewrites import REWRITES
from derive.terms import Bind, Num, Op, Sym, parse

WRITTEN = PLAIN | {
    "add": lambda *xs: sum(xs), "mul": lambda *xs: math.prod(xs), "neg": operator.neg, "pow": PLAIN["power"],
    "div": lambda x, y: x * PLAIN["inverse"](y), "and": lambda *xs: all(xs), "or": lambda *xs: any(xs),
    "true": lambda: True, "integrable": lambda _: True, "if": lambda test, a, b: a if test else b,
    **{op: lambda x, y, op=op: PLAIN[op](x - y) for op in ("ge", "gt", "eq", "ne")},
    "le": lambda x, y: PLAIN["ge"](y - x),
}  # fmt: skip
BINDERS = {"sum": sum, "prod": math.prod, "all": all, "any": any}


def value(term, model, bound):
    match term:
        case Num(number):
            return mpf(number.numerator) / number.denominator
        case Sym():
            return bound[term] if term in bound else model.lookup(symbol_of(term), [bound.get("ω")] * term.type.random)
        case Op("at", (family, index)):
            entry = model.lookup(symbol_of(family), [value(index, model, bound)])
            return entry > 0 if family.type.kind == "set" else entry
        case Op("E", (x,)) | Op("E_given", (x, Bind())):  # The generator of the table is empty.
            return sum(WEIGHTS[k] * value(x, model, {**bound, "ω": k}) for k in OUTCOMES)
        case Op(name, args):
            return WRITTEN[name](*[value(arg, model, bound) for arg in args])
        case Bind("integral" | "series", var, _, _, _, body):  # Only their linearity is at stake.
            return sum(value(body, model, {**bound, var: mpf(point)}) for point in range(3))
        case Bind(name, var, lo, hi, _, body):
            points = REALS if lo is None else range(*[floor(value(end, model, bound)) for end in (lo, hi)])
            return BINDERS[name](value(body, model, {**bound, var: mpf(point)}) for point in points)


def sides(text):
    return [parse(side.strip(), SYMBOLS) for side in text.split("⇝")]


def holds(text):
    left, right = sides(text)
    with mp.workdps(50):
        return all(is_zero(value(left, model, {}) - value(right, model, {})) for model in map(Model, range(60)))


@pytest.mark.parametrize("text", REWRITES.values(), ids=REWRITES)
def test_each_rewrite_is_made_and_holds_in_random_finite_models(text):
    left, right = sides(text)
    assert lower(left).value == lower(right).value
    assert holds(text)


@pytest.mark.parametrize("text", ["x*(1/x) ⇝ 1", "sqrt(x)**2 ⇝ x", "exp(log(x)) ⇝ x", "E(X*Y) ⇝ E(X)*E(Y)"])
def test_the_models_expose_a_rewrite_that_needs_a_condition(text):
    assert not holds(text)


def test_the_manual_lists_every_rewrite():
    manual = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    assert [name for name, text in REWRITES.items() if f"{name:<22}{text}\n" not in manual] == []
