"""Brings a claim with means into the few forms that the estimates know."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.selectors.guarantee import NAMES, names_in
from derive.terms import TRUE, ZERO, Bind, InputError, Op, Sym, Term, indicator, num, op
from derive.terms.tree import CONDITIONAL, OVER_OUTCOMES

MEANS = frozenset({"E", "P", "E_given", "P_given"})
# Numbers this close count as equal, so that rounding does not break an exact tie.
TOLERANCE_NAME = Sym("the tolerance")
_L = NAMES["L"]


def rewritten(term: Term, rule: Callable[[Term], Term]) -> Term:
    """The rule applied to every part, from the inside out."""
    if isinstance(term, Op):
        term = Op(term.name, tuple(rewritten(arg, rule) for arg in term.args))
    elif isinstance(term, Bind):
        lo, hi = (end and rewritten(end, rule) for end in (term.lo, term.hi))
        term = replace(term, lo=lo, hi=hi, condition=rewritten(term.condition, rule), body=rewritten(term.body, rule))
    return rule(term)


def with_column_means(term: Term) -> Term:
    """`Rhat[j]` in place of its definition, which is far slower to evaluate."""

    def rule(part: Term) -> Term:
        match part:
            case Op("div", (Bind("sum", i, lo, hi, test, Op("at", (family, row, column))), size)):
                is_mean = (lo, hi, size, test, family, row) == (ZERO, NAMES["n"], NAMES["n"], TRUE, _L, i)
                if is_mean and i.name not in names_in(column):
                    return op("at", NAMES["Rhat"], column)
        return part

    return rewritten(term, rule)


def in_plain_means(claim: Term, is_randomised: bool) -> Term:
    """With no operators on outcomes but `MEANS`. Without `rng`, `given=L` leaves nothing to average."""

    def rule(part: Term) -> Term:
        match part:
            case Op(name, (_, *given)) if name in CONDITIONAL and given != [_L]:
                raise InputError(f"{part} cannot be tested: a guarantee may be given L, and nothing else")
            case Op("Var" | "Var_given" as name, (x, *given)):
                mean = name.replace("Var", "E")
                return rule(op(mean, op("pow", op("add", x, op("neg", rule(op(mean, x, *given)))), num(2)), *given))
            case Op("E_given" | "P_given" as name, (x, _)) if not is_randomised or "jhat" not in names_in(x):
                return x if name == "E_given" else indicator(x)
            case Op("E", (x,)):
                return op("E", _without_inner_means(x))
            case Op(name) | Bind(name) if name in OVER_OUTCOMES - MEANS:
                raise InputError(f"{part} cannot be tested: a claim about a selector may use E, P and Var")
        return part

    return rewritten(with_column_means(claim), rule)


def _without_inner_means(term: Term) -> Term:
    """Within a mean, an added `E(x, given=L)` may as well be `x`."""
    match term:
        case Op("add" | "neg" as name, parts):
            return op(name, *map(_without_inner_means, parts))
        case Op("E_given" | "P_given" as name, (x, _)):
            return x if name == "E_given" else indicator(x)
    return term


def is_given_losses(term: Term) -> bool:
    return not term.operators.isdisjoint(CONDITIONAL)


def tolerant(term: Term) -> Term:
    """With each relation as `<` or `<=`, and the tolerance written into it."""

    def rule(part: Term) -> Term:
        match part:
            case Op("le", (a, b)) | Op("ge", (b, a)):
                return op("le", a, op("add", b, TOLERANCE_NAME))
            case Op("lt", (a, b)) | Op("gt", (b, a)):
                return op("lt", op("add", a, TOLERANCE_NAME), b)
            case Op("eq" | "ne" as name, (a, b)):
                distance = op("abs", op("add", a, op("neg", b)))
                return op("le", distance, TOLERANCE_NAME) if name == "eq" else op("lt", TOLERANCE_NAME, distance)
        return part

    return rewritten(term, rule)
