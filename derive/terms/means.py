"""Which means a term needs to be finite. docs/trust.md gives the rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.terms.calculus import by_the_rules, throughout
from derive.terms.conditioning import is_given_an_event
from derive.terms.text import chain_links
from derive.terms.tree import (
    CONDITIONAL,
    FALSE,
    OVER_INTERVALS,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Term,
    conjunction,
    conjuncts,
    num,
    op,
)
from derive.terms.variables import children, free_symbols, is_random

# For each kind of mean, the random variables that must be integrable.
MEANS: dict[str, Callable[..., list[Term]]] = {
    "E": lambda x: [x],
    "Var": lambda x: [x, op("pow", x, num(2))],
}
# The directions in which a number is bounded: 1 is from above, and -1 from below.
Bounded = frozenset[int]
_FREE, _ABOVE, _BELOW, _BOTH = Bounded(), Bounded({1}), Bounded({-1}), Bounded({1, -1})
_LEFT_SIDE = {"lt": _ABOVE, "le": _ABOVE, "eq": _BOTH, "equal": _BOTH, "ge": _BELOW, "gt": _BELOW}
_ORDERS = ("lt", "le", "ge", "gt")
# What an infinite argument makes infinite: in the same direction, or only upwards.
_GROWING, _UPWARDS = {"E", "add", "sum", "sinh", "floor", "ceil"}, {"exp", "max", "sup"}


class Need(NamedTuple):
    """A condition such as `integrable(X)`. The term itself says that it holds, `provided` that this does.

    `E(X) <= 1` says so provided that `X >= 0`, as a mean can be minus infinity. A `provided` of FALSE says nothing.
    """

    condition: Term
    provided: Term = FALSE


def is_never_negative(term: Term) -> bool:
    """Whether its form alone shows that."""
    match term:
        case Num(value):
            return value >= 0
        case Op("pow", (base, exponent)):
            return (isinstance(exponent, Num) and exponent.value % 2 == 0) or is_never_negative(base)
        case Op("add" | "mul" | "div", parts) | Op("if", (_, *parts)):
            return all(map(is_never_negative, parts))
        case Bind("sum" | "max" | "sup"):
            return is_never_negative(term.body)
    return isinstance(term, Op) and term.name in ("abs", "exp", "sqrt", "norm")


def has_mean(term: Term) -> bool:
    return any(CONDITIONAL.get(name, name) in MEANS for name in term.operators)


def is_unbounded(term: Bind) -> bool:
    return term.lo is None or term.hi is None


def finite_means(term: Term) -> list[Need]:
    """That each mean is finite wherever it is evaluated, apart from those that `with_finite_witnesses` covers."""
    return list(_needs(term, True, True, _FREE)) if has_mean(term) else []


def with_finite_witnesses(term: Term) -> Term:
    """To assert a bound on E exp(tX) for some t is to assert that this mean is finite at that t."""
    match term:
        case _ if "any" not in term.operators:
            return term
        case Op("and" | "or", parts):
            return Op(term.name, tuple(map(with_finite_witnesses, parts)))
        case Bind("any") if is_unbounded(term) and has_mean(term):
            return replace(term, condition=_finite_and_true(term.condition), body=_finite_and_true(term.body))
        case Bind("all" | "any"):
            return replace(term, body=with_finite_witnesses(term.body))
    return term


def _finite_and_true(test: Term) -> Term:
    parts = []
    for part in conjuncts(test):
        parts += [*(need.condition for need in _needs(part, True, False, _FREE)), part]
    return conjunction(*map(with_finite_witnesses, parts))


def claims_finiteness(claim: Term) -> bool:
    """Whether the claim has `integrable`, or could say that a mean has some bound."""
    for part, asserted in _places(claim, True):
        match part:
            case Op("integrable" | "integrable_given"):
                return True
            case Bind("all" | "any") if is_unbounded(part) and (part.name == "any" or not asserted) and has_mean(part):
                return True
    return False


def denies_finiteness(hypothesis: Term) -> bool:
    places = _places(hypothesis, True)
    return any(
        isinstance(part, Op) and part.name.startswith("integrable") and not asserted for part, asserted in places
    )


def unbounded_mean(hypothesis: Term) -> Term | None:
    """What the hypothesis puts beyond every number, if that holds a mean. No finite mean could meet it."""
    match hypothesis:
        case Op("and", parts):
            return next(filter(None, map(unbounded_mean, parts)), None)
        case Op("not", (Bind("any") as some,)):
            return unbounded_mean(replace(some, name="all", body=op("not", some.body)))
        case Bind("all", body=Op("not", (Op("not", (body,)),))):
            return unbounded_mean(replace(hypothesis, body=body))
        case Bind("all", body=Op("not", (Op(name, (left, right)),))) as over if name in _ORDERS:
            side = _opposite(_LEFT_SIDE[name])
        case Bind("all", body=Op(name, (left, right))) as over if name in _ORDERS:
            side = _LEFT_SIDE[name]
        case _:
            return None
    mean, side = (left, side) if right == over.var else (right, _opposite(side))
    if over.var not in (left, right) or over.var in free_symbols(mean) or not has_mean(mean):
        return None
    has_no_end = over.hi is None if side == _BELOW else over.lo is None
    match over.condition:
        case Op(name, (var, _)) if name in _ORDERS and var == over.var:
            return mean if has_no_end and _LEFT_SIDE[name] == side else None
    return mean if has_no_end and over.condition == TRUE else None


def _places(term: Term, asserted: bool) -> Iterator[tuple[Term, bool]]:
    """Each part, and whether it is asserted: reached through nothing but `and`, `or`, `all` and `any`."""
    yield term, asserted
    passes = isinstance(term, Op | Bind) and term.name in ("and", "or", "all", "any")
    for child in children(term):
        is_filter = isinstance(term, Bind) and term.name == "all" and child is not term.body
        yield from _places(child, asserted and passes and not is_filter)


def _needs(term: Term, asserted: bool, certain: bool, bounded: Bounded) -> Iterator[Need]:
    """A condition is `certain` if it holds wherever it is evaluated, given that the whole term does."""
    match term:
        case Op("and", parts):
            for k, part in enumerate(parts):
                skipped = [] if certain else [op("not", earlier) for earlier in parts[:k]]
                yield from _unless(skipped, _needs(part, asserted, certain, _FREE))
            if certain and (enclosed := _enclosed(term)):
                yield from _needs(enclosed, False, False, _BOTH)
        case Op("or", parts):
            for k, part in enumerate(parts):
                yield from _unless(parts[:k], _needs(part, asserted, certain and k == len(parts) - 1, _FREE))
        case Op("if", (test, then, otherwise)):
            yield from _needs(test, False, False, _FREE)
            yield from _unless([op("not", test)], _needs(then, False, False, bounded))
            yield from _unless([test], _needs(otherwise, False, False, bounded))
        case Op(name, (quantity, source, *_)) if CONDITIONAL.get(name) in MEANS:
            yield from (need for arg in term.args for need in _needs(arg, False, False, _FREE))
            on_event = is_given_an_event(term)  # Else a bound may be random, and then says nothing of the mean.
            for x in MEANS[CONDITIONAL[name]](quantity):
                x = op("if", source, x, ZERO) if on_event else x
                yield _finite(CONDITIONAL[name], x, bounded if on_event else _FREE)
        case Op("mul" | "div" as name, factors) if bounded:
            for k, factor in enumerate(factors):
                others = (*factors[:k], *factors[k + 1 :])
                limits = _opposite(bounded) if sum(map(_is_negated, others)) % 2 else bounded
                for need in _needs(factor, False, False, _FREE if name == "div" and k else limits):
                    yield need._replace(provided=_all_of(need.provided, *map(_has_its_written_sign, others)))
        case Op(name, args):
            for arg, limits in zip(args, _bounds_on_arguments(term, certain, bounded), strict=True):
                yield from _needs(arg, False, False, limits)
            if name in MEANS:
                yield from (_finite(name, x, bounded) for x in MEANS[name](*args))
        case Bind("derivative"):
            yield from _needs(by_the_rules(term), False, False, _FREE)
        case Bind():
            yield from _under_binder(term, asserted, certain, bounded)


def _finite(kind: str, x: Term, bounded: Bounded) -> Need:
    if 1 not in bounded:
        return Need(op("integrable", x))
    is_enough = -1 in bounded or kind == "Var" or is_never_negative(x)
    return Need(op("integrable", x), TRUE if is_enough else op("ge", x, ZERO))


def _enclosed(chain: Term) -> Term | None:
    """The middle of `a <= x <= b`, where the ends hold no mean."""
    match chain_links(chain):
        case [Op(first, (a, x)), Op(second, (_, b))] if not (has_mean(a) or has_mean(b)):
            return x if {first, second} <= {"le", "lt"} or {first, second} <= {"ge", "gt"} else None
    return None


def _all_of(*conditions: Term) -> Term:
    return FALSE if FALSE in conditions else conjunction(*conditions)


def _has_its_written_sign(factor: Term) -> Term:
    if has_mean(factor) or factor.shape:
        return FALSE
    if (isinstance(factor, Num) and factor.value) or (isinstance(factor, Op) and factor.name == "exp"):
        return TRUE
    return op("lt" if _is_negated(factor) else "gt", factor, ZERO)


def _under_binder(term: Bind, asserted: bool, certain: bool, bounded: Bounded) -> Iterator[Need]:
    for end in children(term)[:-2]:
        yield from _needs(end, False, False, _FREE)
    if asserted and term.name == "any" and is_unbounded(term):
        return
    for need in _needs(term.condition, False, False, _FREE):
        yield _throughout(replace(term, condition=TRUE), need)
    asserted, certain = asserted and term.name in ("all", "any"), certain and term.name == "all"
    for need in _needs(term.body, asserted, certain, _passed_on(term, bounded)):
        yield _throughout(term, need)


def _throughout(term: Bind, need: Need) -> Need:
    def everywhere(condition: Term) -> Term:
        if term.name in OVER_INTERVALS:
            return throughout(term, condition)
        if is_unbounded(term) and term.condition == TRUE and term.var not in free_symbols(condition):
            return condition
        return Bind("all", term.var, term.lo, term.hi, term.condition, condition)

    provided = _if_fixed(children(term)[:-1], need.provided)
    return Need(everywhere(need.condition), provided if provided in (TRUE, FALSE) else everywhere(provided))


def _if_fixed(tests: Sequence[Term], provided: Term) -> Term:
    """A mean that is evaluated only at some outcomes may be so with probability 0, and then a bound says nothing."""
    return FALSE if any(map(is_random, tests)) else provided


def _unless(skipped: Sequence[Term], needs: Iterator[Need]) -> Iterator[Need]:
    if not skipped:
        return needs
    return (Need(op("or", *skipped, need.condition), _if_fixed(skipped, need.provided)) for need in needs)


def _bounds_on_arguments(term: Op, certain: bool, bounded: Bounded) -> list[Bounded]:
    match term.name, term.args:
        case name, (left, right) if certain and name in _LEFT_SIDE:
            side = _LEFT_SIDE[name]
            return [_FREE if has_mean(right) else side, _FREE if has_mean(left) else _opposite(side)]
        case "neg", _:
            return [_opposite(bounded)]
        case "pow", (_, Num(exponent)) if exponent > 0:
            return [bounded if exponent % 2 == 1 else _BOTH if 1 in bounded else _FREE, _FREE]
        case name, args if name in ("abs", "sqrt", "log"):
            return [_BOTH if 1 in bounded else _FREE] * len(args)
    return [_passed_on(term, bounded)] * len(term.args)


def _passed_on(term: Op | Bind, bounded: Bounded) -> Bounded:
    return bounded if term.name in _GROWING else bounded & _ABOVE if term.name in _UPWARDS else _FREE


def _opposite(bounded: Bounded) -> Bounded:
    return Bounded(-direction for direction in bounded)


def _is_negated(term: Term) -> bool:
    return (isinstance(term, Op) and term.name == "neg") or (isinstance(term, Num) and term.value < 0)
