"""Cases on a sign: of a factor, of the argument of abs or max, or of the base of a power."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive.kernel import Fact, antisymmetry, assume, cut, discharge, resolve, weaken
from derive.kernel.formulas import eq, ge, gt, ne, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import by_cases
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.signs import Positive
from derive.prover.core.simplex import follows
from derive.prover.core.structure import common_factor, divide, values_of
from derive.prover.engines.analysis.expansion import cancelled, form_of, rewritten_by
from derive.prover.engines.analysis.region import Inequality, Region, Trial

InRegion = Callable[[Region], Fact | None]


def by_cut(region: Region, p: Poly, goal: Node, prove: InRegion) -> Fact | None:
    """The goal where p > 0, and where p <= 0."""
    return on_each_side(gt(p), goal, lambda case: prove(region.narrowed(case)))


def by_three_cases(region: Region, p: Poly, goal: Node, prove_case: Callable[[int], Fact | None]) -> Fact | None:
    """The goal, from `prove_case(1)` under p > 0, `prove_case(-1)` under p < 0 and `prove_case(0)` under p == 0."""
    signs = {gt(p): 1, gt(-p): -1, eq(p): 0}

    def prove(case: Node) -> Fact | None:
        sign = signs[case]
        if sign == 0 or sign not in region.signs(p):
            denial = region.prove(negate(case)) if sign else region.ctx.prove(ne(p))
            if denial:
                return weaken(resolve(assume(case), denial), goal)
        return prove_case(sign)

    return by_cases(discharge(ge(p), discharge(ge(-p), antisymmetry(assume(ge(p)), assume(ge(-p)), p))), goal, prove)


def by_sign_of(region: Region, p: Poly, goal: Node, prove: InRegion, strictly: bool = False) -> Fact | None:
    """The goal on each side of p = 0, and at 0 on its own if the signs have to be strict."""
    if Inequality(p, True).formula in region.hypotheses or ge(-p) in region.hypotheses:
        return None
    if not strictly and goal.op == "ge" and not region.ctx.prove(ne(p)):
        return by_cut(region, p, goal, prove)
    return by_three_cases(region, p, goal, lambda sign: prove(region.narrowed(gt(p * sign) if sign else eq(p))))


def by_operator_cases(region: Region, goal: Inequality, as_written: bool = False) -> Iterator[Trial]:
    again = partial(Region.show, goal=goal)
    for atom in sorted(outer_atoms(goal.p), key=lambda atom: len(outer_atoms(as_poly(atom)))):
        if atom.op in ("abs", "max") and atom.free:
            larger, smaller = values_of(atom)
            decided = partial(_with_value, goal=goal, atom=atom)
            if not region.side_of(larger - smaller) or not region.signed(larger - smaller, False):
                yield partial(by_cut, region, larger - smaller, goal.formula, decided)
            else:
                yield partial(decided, region)
            return
        if atom.op == "power" and not as_written:
            for u in atom.args:
                if u.free and -1 not in region.signs(u) and {gt(u), eq(u)}.isdisjoint(region.hypotheses):
                    yield partial(by_sign_of, region, u, goal.formula, again, strictly=True)
                    return


def by_cases_of_hypotheses(region: Region, goal: Inequality) -> Iterator[Trial]:
    for atom in (atom for h in region.hypotheses for atom in outer_atoms(h) if atom.op in ("abs", "max")):
        larger, smaller = values_of(atom)
        if {-1, 1} <= region.signs(larger - smaller):
            yield partial(by_cut, region, larger - smaller, goal.formula, partial(Region.show, goal=goal))
            return


def by_cancelling(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A hypothesis such as x**2 <= c*x, where x is 0 or can be cancelled."""
    for h in region.hypotheses:
        for x in common_factor(h.args[0]) if h.op == "ge" and len(h.args[0].terms) > 1 else ():
            if x in goal.p.free and ge(as_poly(x)) in region.hypotheses and gt(as_poly(x)) not in region.hypotheses:
                yield partial(by_three_cases, region, as_poly(x), goal.formula, partial(_cancelled, region, goal, h, x))
                return


def _cancelled(region: Region, goal: Inequality, h: Node, x: Node, sign: int) -> Fact | None:
    others, p = [other for other in region.hypotheses if other is not h], as_poly(x)
    if not sign:
        return region.atlas.region([*others, eq(p)]).show(goal)
    rest = Inequality(divide(h.args[0], (x,))[0])
    fact = region.atlas.region([*others, gt(p), rest.formula]).show(goal)
    shorter = fact and cancelled(rest, Positive(p, True, assume(gt(p))), assume(h))
    return fact and shorter and cut(fact, shorter)


def _with_value(region: Region, goal: Inequality, atom: Node) -> Fact | None:
    """The goal with an abs or a max replaced by the value that it takes here, and otherwise as it is."""
    if not (value := form_of(region, atom)):
        return None
    p, equal = rewritten_by(region, goal.p, atom, value)
    fact = region.show(Inequality(p, goal.strict))
    return fact and follows(goal.formula, fact, equal)
