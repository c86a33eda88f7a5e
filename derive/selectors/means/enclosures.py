"""Interval arithmetic on terms: from bounds on some names, terms for bounds on a number or on a condition.

Where no bound is known the term is undefined, so nothing is ever concluded from it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce

from derive.selectors.guarantee import has_means
from derive.terms import FALSE, INT, ONE, TRUE, ZERO, Bind, Num, Op, Sym, Term, free_symbols, op

Ends = tuple[Term, Term]
# For each name that is not known exactly, its least and greatest value as a function of its indices.
Uncertain = Mapping[Sym, Callable[..., Ends]]

_UNDEFINED = op("div", ONE, ZERO)
_UNKNOWN = _UNDEFINED, _UNDEFINED
_INCREASING = frozenset({"add", "min", "max", "exp", "log", "sinh", "tanh", "floor", "ceil"})


def _is_exact(uncertain: Uncertain, *terms: Term | None) -> bool:
    present = [term for term in terms if term is not None]
    return not has_means(*present) and not any(symbol in uncertain for symbol in free_symbols(*present))


def enclose(term: Term, uncertain: Uncertain) -> Ends:
    """A lower and an upper bound. A mean lies within the bounds of what it averages."""
    if _is_exact(uncertain, term):
        return term, term
    match term:
        case Sym():
            return uncertain[term]()
        case Bind():
            return _reduction(term, uncertain)
        case Op("at", (Sym() as family, *indices)):
            return _member(family, indices, uncertain)
        case Op("P" | "P_given"):
            return ZERO, ONE
        case Op("E" | "E_given", (part, *_)):
            return enclose(part, uncertain)
        case Op("if", (test, *branches)):
            surely, possibly = decide(test, uncertain)
            then, otherwise = (enclose(branch, uncertain) for branch in branches)
            low, high = (
                op("if", surely, a, op("if", possibly, op(extreme, a, b), b))
                for extreme, a, b in zip(("min", "max"), then, otherwise, strict=True)
            )
            return low, high
        case Op(name, args):
            return _applied(name, [enclose(arg, uncertain) for arg in args])
    return _UNKNOWN


def _applied(name: str, args: list[Ends]) -> Ends:
    if name in _INCREASING:
        return op(name, *(low for low, _ in args)), op(name, *(high for _, high in args))
    match name, args:
        case "neg", [(low, high)]:
            return op("neg", high), op("neg", low)
        case "abs", [(low, high)]:
            return op("max", low, op("neg", high), ZERO), op("max", op("neg", low), high)
        case "sqrt", [(low, high)]:
            return op("sqrt", op("max", low, ZERO)), op("sqrt", high)
        case "cosh", _:
            low, high = _applied("abs", args)
            return op("cosh", low), op("cosh", high)
        case "mul", _:
            return reduce(lambda a, b: _corners("mul", a, b, TRUE), args)
        case "div", [top, (low, high)]:
            return _corners("div", top, (low, high), op("lt", ZERO, op("mul", low, high)))
        case "pow", [base, (Num(power) as exponent, other)] if exponent == other and power > 0 and power % 1 == 0:
            low, high = base if power % 2 else _applied("abs", [base])
            return op("pow", low, exponent), op("pow", high, exponent)
        case "pow", [base, exponent]:
            return _corners("pow", base, exponent, op("le", ZERO, base[0]))
    return _UNKNOWN


def _corners(name: str, first: Ends, second: Ends, provided: Term) -> Ends:
    """For an operator that is monotone in each argument, whichever way, where `provided` holds."""
    corners = [op(name, a, b) for a in dict.fromkeys(first) for b in dict.fromkeys(second)]
    low, high = (op(extreme, *corners) if corners[1:] else corners[0] for extreme in ("min", "max"))
    return (
        (low, high) if provided == TRUE else (op("if", provided, low, _UNDEFINED), op("if", provided, high, _UNDEFINED))
    )


def _member(family: Sym, indices: list[Term], uncertain: Uncertain) -> Ends:
    """An index that is not known may be any."""
    for axis, index in enumerate(indices):
        if not _is_exact(uncertain, index):
            anyone, size = Sym(f"any {axis}", INT), family.type.shape[axis]
            assert isinstance(size, Term)
            low, high = _member(family, [*indices[:axis], anyone, *indices[axis + 1 :]], uncertain)
            return Bind("min", anyone, ZERO, size, TRUE, low), Bind("max", anyone, ZERO, size, TRUE, high)
    return uncertain[family](*indices) if family in uncertain else (op("at", family, *indices),) * 2


def _inside(term: Bind, uncertain: Uncertain) -> Uncertain:
    return {symbol: ends for symbol, ends in uncertain.items() if symbol != term.var}


def _reduction(term: Bind, uncertain: Uncertain) -> Ends:
    inner = _inside(term, uncertain)
    if term.name not in ("sum", "prod", "min", "max") or not _is_exact(uncertain, term.lo, term.hi):
        return _UNKNOWN
    if _is_exact(inner, term.condition):
        low, high = enclose(term.body, inner)
        if term.name == "prod":
            is_monotone = op("le", ZERO, low)
            low, high = op("if", is_monotone, low, _UNDEFINED), op("if", is_monotone, high, _UNDEFINED)
        return replace(term, body=low), replace(term, body=high)
    if term.name in ("sum", "prod"):
        body = op("if", term.condition, term.body, ZERO if term.name == "sum" else ONE)
        return _reduction(replace(term, condition=TRUE, body=body), uncertain)
    (low, high), possibly = enclose(term.body, inner), decide(term.condition, inner)[1]
    return replace(term, name="min", condition=possibly, body=low), replace(
        term, name="max", condition=possibly, body=high
    )


def decide(condition: Term, uncertain: Uncertain) -> Ends:
    """A condition under which it surely holds, and one under which it possibly does. Relations are `<` or `<=`."""
    if _is_exact(uncertain, condition):
        return condition, condition
    match condition:
        case Op("le" | "lt" as name, sides):
            (least, most), (low, high) = (enclose(side, uncertain) for side in sides)
            return op(name, most, low), op(name, least, high)
        case Op("not", (part,)):
            surely, possibly = decide(part, uncertain)
            return op("not", possibly), op("not", surely)
        case Op("and" | "or" as name, parts):
            each = [decide(part, uncertain) for part in parts]
            return op(name, *(surely for surely, _ in each)), op(name, *(possibly for _, possibly in each))
        case Bind("all" | "any" as name) if _is_exact(uncertain, condition.lo, condition.hi):
            inner, test, body = _inside(condition, uncertain), condition.condition, condition.body
            if not _is_exact(inner, test):
                test, body = TRUE, op("or", op("not", test), body) if name == "all" else op("and", test, body)
            surely, possibly = decide(body, inner)
            return replace(condition, condition=test, body=surely), replace(condition, condition=test, body=possibly)
    return FALSE, TRUE
