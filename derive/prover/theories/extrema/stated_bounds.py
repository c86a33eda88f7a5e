"""The bound that a hypothesis puts on a member of a family, read off by matching and with no search.

A supremum is defined only if its values are bounded, so that is asked very often, and any bound will do.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.kernel import Fact, assume, axiom, cut, instantiate, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge, negate
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import Context, by_cases
from derive.prover.core.families import families, is_about_indices
from derive.prover.core.matching import has_holes, matches, placeholder
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag

ANY_BOUND = Flag()


class _Stated(NamedTuple):
    """`fact` says that the side, which is a member or its negative, is at most the level. Both may have holes."""

    side: Poly
    level: Poly
    fact: Fact


def stated_bound(ctx: Context, var: Node, p: Poly) -> tuple[Poly, Fact] | None:
    """(b, the fact b - p >= 0), where p is a member or its negative, and b does not hold the variable."""
    for formula, known in list(ctx.known.items()) if (own := families(p)) else ():
        for side, level, fact in _bounds_in(formula) if formula.op == "all" and own & formula.free else ():
            if (
                list(side.terms.values()) == list(p.terms.values())
                and (found := next(matches(side, p, _vectors(side, p)), None)) is not None
            ):
                instance = instantiate(fact, found)
                guards = [ctx.entails(guard) for guard in instance.hypotheses - {formula}]
                if (
                    all(guards)
                    and instance.formula.op == "ge"
                    and var not in (level := instance.formula.args[0] + p).free
                ):
                    return level, cut(instance, known, *filter(None, guards))
    return None


def _vectors(pattern: Poly, p: Poly) -> dict[Node, Poly]:
    """Where the member is a function of any vector, the vector that it is taken at."""
    places = zip(pattern.atoms()[0].args[1:], p.atoms()[0].args[1:], strict=False)
    codes = [
        (x.atom, y.atom)
        for x, y in places
        if isinstance(y, Poly) and x.atom and y.atom and x.atom.op == y.atom.op == "code"
    ]
    entries = [(x.args[2].args[1].atom, y.args[2]) for x, y in codes]
    return {e.args[0].atom: o.BUILD["vector"](f) for e, f in entries if e and e.op == "coordinate" and e.args[0].atom}


@lru_cache(maxsize=1_000)
def _bounds_in(formula: Node) -> tuple[_Stated, ...]:
    found = []
    for fact in _comparisons(assume(formula), 1):
        p = fact.formula.args[0]
        holes = {var for var in p.free if has_holes(var)}
        for member in (atom for atom in p.atoms() if atom.op == "at" and holes <= atom.free and (atom,) in p.terms):
            side = as_poly(member) * (-1 if p.terms[member,] > 0 else 1)
            level = p * (1 / abs(p.terms[member,])) + side
            if scaled := follows(ge(level - side), fact):
                found.append(_Stated(side, level, scaled))
    return tuple(found)


def _comparisons(fact: Fact, depth: int) -> Iterator[Fact]:
    """What the fact says at holes for its variables, under its conditions, with no absolute value on the small side."""
    formula = fact.formula
    if formula.op == "all":
        hole = placeholder(variable("place", formula.args[0].args[0].integer, serial=depth))
        yield from _comparisons(specialize(fact, as_poly(hole)), depth + 1)
    elif formula.op == "and":
        yield from (found for part in split(fact) for found in _comparisons(part, depth))
    elif formula.op == "or" and (guards := [part for part in formula.args if _is_a_guard(part)]):
        yield from _comparisons(resolve(fact, *[assume(negate(guard)) for guard in guards]), depth)
    elif formula.op == "or" and formula.args and all(case.op == "eq" for case in formula.args):
        for goal in (ge(case.args[0] * sign) for case in formula.args for sign in (1, -1)):
            yield from filter(None, [by_cases(fact, goal, lambda case, goal=goal: follows(goal, assume(case)))])  # type: ignore[misc]
    elif formula.op == "ge":
        p = formula.args[0]
        size = next((a for a in p.atoms() if a.op == "abs" and p.terms.get((a,), 0) < 0), None)
        sides = split(instantiate(axiom("abs_bounds"), {variable("x"): size.args[0]})) if size else []
        opened = (follows(ge(p - p.terms[size,] * side.formula.args[0]), fact, side) for side in sides)
        yield from filter(None, opened) if size else [fact]


def _is_a_guard(part: Node) -> bool:
    return part.op == "not" or is_about_indices(part)
