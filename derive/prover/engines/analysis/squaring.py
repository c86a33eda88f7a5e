"""Squaring both sides, to get at what stands under a root."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, assume
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import Poly, as_poly
from derive.prover.core.shapes import line, transcendentals
from derive.prover.core.simplex import follows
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


def _by_squaring(region: Region, goal: Inequality, larger: Poly, smaller: Poly) -> Fact | None:
    def compare(inner: Region) -> Fact | None:
        if ge(-smaller) in inner.hypotheses:
            above = inner.show(Inequality(larger, goal.strict))
            return above and follows(goal.formula, above, assume(ge(-smaller)))
        return inner.rule("square_strict_order" if goal.strict else "square_order", x=smaller, y=larger)

    if region.plausible(larger * larger - smaller * smaller) or gt(smaller) in region.hypotheses:
        return compare(region)
    return by_cut(region, smaller, goal.formula, compare)
