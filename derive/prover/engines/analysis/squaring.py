"""Squaring both sides, to get at what stands under a root."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, assume, combine
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.shapes import line, transcendentals
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, terms_of
from derive.prover.engines.analysis.cases import by_cut
from derive.prover.engines.analysis.hypotheses import bounds
from derive.prover.engines.analysis.region import Inequality, Region, Trial


def by_squaring(region: Region, goal: Inequality) -> Iterator[Trial]:
    """For a root of a logarithm or an exponential, or of a variable that a hypothesis compares with one."""
    linked = {x for bound in bounds(region) if transcendentals(bound.poly) for x in bound.poly.free}
    roots = [
        a for a in goal.p.atoms() if a.op == "sqrt" and (transcendentals(a.args[0]) or not linked.isdisjoint(a.free))
    ]
    for atom in sorted(roots, key=lambda atom: (-len(transcendentals(atom.args[0])), -len(atom.args[0].terms))):
        if (found := line(goal.p, atom)) and len(signs := region.signs(found[0]) - {0}) == 1:
            root, rest = found[0] * as_poly(atom), found[1]
            yield partial(_by_squaring, region, goal, *((root, -rest) if signs == {1} else (rest, -root)))
            return


def by_squaring_a_term(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A term with roots that is the only one of its sign, against the others."""
    terms = terms_of(goal.p)
    debts = [term for term in terms if region.side_of(term) <= 0]
    if len(debts) == 1 and sum(any(a.op == "sqrt" and a.free for a in term.atoms()) for term in terms) > 2:
        yield partial(_by_squaring, region, goal, goal.p - debts[0], -debts[0])


def by_squaring_both_sides(region: Region, goal: Inequality) -> Iterator[Trial]:
    """One term against another, of which one has the root of something transcendental."""
    roots = [atom for atom in goal.p.atoms() if atom.op == "sqrt" and transcendentals(atom.args[0])]
    if len(goal.p.terms) == 2 and roots:
        larger, smaller = sorted((Poly({m: c}) for m, c in goal.p.terms.items()), key=region.side_of, reverse=True)
        if region.side_of(larger) > 0 > region.side_of(smaller):
            yield partial(_of_squares, region, goal, larger, -smaller, roots)


def _of_squares(region: Region, goal: Inequality, larger: Poly, smaller: Poly, roots: list[Node]) -> Fact | None:
    gap, equations = larger * larger - smaller * smaller, []
    for root in roots:
        share, rest = divide(gap, (root, root))
        if not (squared := region.rule("sqrt_square", x=root.args[0])):
            return None
        gap = share * root.args[0] + rest
        equations.append((share, squared))
    fact = region.show(Inequality(gap, goal.strict))
    name = "square_strict_order" if goal.strict else "square_order"
    return fact and region.rule(name, fact, combine(equations), x=smaller, y=larger)


def _by_squaring(region: Region, goal: Inequality, larger: Poly, smaller: Poly) -> Fact | None:
    def compare(inner: Region) -> Fact | None:
        if ge(-smaller) in inner.hypotheses:
            above = inner.show(Inequality(larger, goal.strict))
            return above and follows(goal.formula, above, assume(ge(-smaller)))
        return inner.rule("square_strict_order" if goal.strict else "square_order", x=smaller, y=larger)

    if region.plausible(larger * larger - smaller * smaller) or gt(smaller) in region.hypotheses:
        return compare(region)
    return by_cut(region, smaller, goal.formula, compare)
