"""The optimum over an integer.

With parameters, it is next to the optimum over the reals, provided that the objective falls up to there and rises
after. Without any, the integers are searched.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp

from derive.bounds.answers import NoAnswer
from derive.bounds.candidates import Search, piecewise
from derive.bounds.feasible import Feasible
from derive.bounds.numeric import value
from derive.bounds.questions import Question
from derive.bounds.roots import roots
from derive.bounds.space import Space
from derive.kernel.lowering import lower
from derive.proofs import Theorem, cases, have, suppose, use
from derive.terms import Sym, Term, conjuncts, free_symbols, fresh_name, num, op, substitute, to_text

_NEAR, _BITS = 64, 60


class Proposal(NamedTuple):
    """`steps` lead to the bound."""

    at: Term
    value: Term
    steps: list[Any]


def among_integers(question: Question, space: Space, objective: Term, sense: int) -> Proposal:
    x = space.unknown
    about = [term for term in question.given.values() if space.depends(term)]
    if free_symbols(objective, *about) == [x]:
        return _by_search(Search(question, space, objective, sense), objective)
    real, relaxed = _relaxed(question, space)
    f = substitute(objective, {x: real})
    try:
        best, _ = piecewise(Search(relaxed, Space(relaxed.statement(), real, relaxed.samples()), f, sense).pieces())
    except NoAnswer as refusal:
        raise NoAnswer(f"no closed form was found for the integer {x}. For a real {x}: {refusal}") from None
    below, above = _rounded("floor", best), _rounded("ceil", best)
    left, right = (substitute(objective, {x: end}) for end in (below, above))
    no_worse = "le" if sense > 0 else "ge"
    nearer = Sym(fresh_name("y", {symbol.name for symbol in question.symbols}))
    sides = []
    for name, sign, end in (("falls", "le", below), ("rises", "ge", above)):
        lemma = Theorem(
            name,
            title=f"the monotonicity of the objective {'below' if sign == 'le' else 'above'} its real optimum",
            given=[*relaxed.given.values(), op(sign, real, nearer), op(sign, nearer, best)],
            claim=op(no_worse, substitute(f, {real: nearer}), f),
        )
        steps = have(op(sign, x, end)), use(lemma, {real.name: x, nearer.name: end})
        sides.append(suppose(op(sign, x, best), *steps))
    if below == above:
        return Proposal(below, space.lower(space.lift(left, whole_sums=False)), [cases(*sides)])
    at = op("if", op(no_worse, left, right), below, above)
    return Proposal(at, op("min" if sense > 0 else "max", left, right), [cases(*sides)])


def _relaxed(question: Question, space: Space) -> tuple[Sym, Question]:
    """The question about a real number, whose linear limits are moved in to integers."""
    x, real, given = space.unknown, Sym(space.unknown.name), []
    for part in (part for term in question.given.values() for part in conjuncts(term)):
        limits = Feasible(space, [part]).limits
        slopes = [sp.diff(limit.slack, space.x) for limit in limits]
        slopes = [set() if slope.has(space.x) else space.signs(slope) for slope in slopes]
        if not limits or getattr(part, "name", "") in ("or", "ne", "not") or any(s not in ({1}, {-1}) for s in slopes):
            given.append(substitute(part, {x: real}))
            continue
        for limit, slope in zip(limits, slopes, strict=True):
            end, is_lower = space.lower(roots(space, limit.slack)[0]), slope == {1}
            end = _rounded("ceil" if is_lower != limit.strict else "floor", end)
            end = space.lower(space.lift(end, whole_sums=False) + min(slope)) if limit.strict else end
            given.append(op("ge" if is_lower else "le", real, end))
    symbols = tuple(real if symbol == x else symbol for symbol in question.symbols)
    return real, replace(question, given={to_text(term): term for term in given}, symbols=symbols)


def _rounded(way: str, term: Term) -> Term:
    if (number := lower(term).value).integer:
        return term
    return op(way, term) if number.value is None else num(int(getattr(math, way)(number.value)))


def _by_search(search: Search, objective: Term) -> Proposal:
    space, point = search.space, search.space.points[0]
    marks = [*(value(c.at, point) for c in search.candidates), *(other[space.x] for other in space.points)]
    trials = {int(mark) + step for mark in marks if math.isfinite(mark) for step in (-1, 0, 1)}
    trials |= {*range(-_NEAR, _NEAR), *(sign * 2**k for sign in (1, -1) for k in range(_BITS))}

    def best_of(places: Sequence[int] | set[int]) -> int:
        return min(places, key=lambda k: (search.height(point, k), abs(k), -k))

    best = best_of(trials)
    for power in reversed(range(abs(best).bit_length())):
        for _ in range(4):
            best = best_of([best, best - 2**power, best + 2**power])
    if abs(best) > _NEAR and search.height(point, 4 * best) <= search.height(point, best):
        extreme = "minimum" if search.sense > 0 else "maximum"
        raise NoAnswer(search.diagnosis(point, best, extreme))
    x, at = space.unknown, num(best)
    there = space.lower(space.thaw(space.lift(substitute(objective, {x: at}), whole_sums=False)))
    sides = [op("le", x, num(best - 1)), op("eq", x, at), op("ge", x, num(best + 1))]
    return Proposal(at, there, [cases(*map(suppose, sides))])
