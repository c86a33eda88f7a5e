"""Two products of powers compare as their logarithms do, which is linear arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.nodes import Poly
from derive.prover.core.context import LINEAR
from derive.prover.core.shapes import collected, outer_atoms
from derive.prover.core.structure import poly_of
from derive.prover.engines.analysis.expansion import expanded
from derive.prover.engines.analysis.hypotheses import stated_bounds
from derive.prover.engines.analysis.logarithms import carried_back
from derive.prover.engines.analysis.region import Inequality, Region, Trial


def by_monomials(region: Region, goal: Inequality) -> Iterator[Trial]:
    functions = [atom for atom in outer_atoms(goal.p) if atom.op != "var" and atom.free]
    bases = [atom.args[0] for atom in functions if atom.op == "power"]
    if bases and all(len(u.terms) == 1 and not region.touches(u) for u in bases) and (pair := _sides(region, goal.p)):
        yield partial(_by_monomials, region, goal, *pair)


def _sides(region: Region, p: Poly) -> tuple[Poly, Poly] | None:
    """p as the difference of two positive terms."""
    if len(groups := collected(p, lambda atom: atom.free)) != 2:
        return None
    larger, smaller = sorted((poly_of(m) * c for m, c in groups.items()), key=region.side_of, reverse=True)
    return (larger, -smaller) if region.signs(larger) == {1} and region.signs(smaller) == {-1} else None


def _by_monomials(region: Region, goal: Inequality, larger: Poly, smaller: Poly) -> Fact | None:
    if not (region.prove(Inequality(larger, True).formula) and region.prove(Inequality(smaller, True).formula)):
        return None
    p, equal = expanded(region, o.log(larger) - o.log(smaller))
    ctx, formula = region.atlas.empty.child(), Inequality(p, goal.strict).formula
    for bound in stated_bounds(region) if p.free else ():
        if not bound.poly.free.isdisjoint(p.free) and (pair := _sides(region, bound.poly)):
            name = "log_strictly_monotone" if bound.strict else "log_monotone"
            if order := region.rule(name, bound.fact, x=pair[1], y=pair[0]):
                ctx.add(combine([(1, order), (-1, expanded(region, o.log(pair[0]) - o.log(pair[1])).fact)]))
    fact = ctx.prove(formula, LINEAR)
    return fact and carried_back(region, goal, "log", larger, smaller, fact, equal)
