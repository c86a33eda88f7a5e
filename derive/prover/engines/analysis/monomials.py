"""Products of powers of positive numbers, by way of their logarithms, in which they are linear."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, combine, multiply
from derive.kernel import operators as o
from derive.kernel.formulas import gt
from derive.kernel.nodes import ZERO, Poly, linear
from derive.prover.core.context import LINEAR
from derive.prover.core.shapes import collected, line, outer_atoms
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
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


def by_weighted_means(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Two products of powers above a third, by AM-GM with the weights at which a variable's powers balance."""
    exponents = [atom.args[0] for atom in goal.p.atoms() if atom.op == "exp"]
    logarithms = {atom: None for u in exponents for atom in u.atoms() if atom.op == "log" and atom.free}
    parameters = {x for u in exponents for atom in u.atoms() if atom.op != "log" for x in atom.free}
    groups = collected(goal.p, lambda atom: atom.op == "exp" or not atom.free <= parameters) if logarithms else {}
    terms = sorted((poly_of(m) * c for m, c in groups.items()), key=region.side_of) if len(groups) == 3 else []
    if [region.signs(term) for term in terms] != [{-1}, {1}, {1}]:
        return
    mean, *parts = -terms[0], *terms[1:]
    first, second = (expanded(region, o.log(part) - o.log(mean)).poly for part in parts)
    for atom in logarithms:
        if (a := line(first, atom)) and (b := line(second, atom)) and region.side_of(a[0] * b[0]) < 0:
            weight = b[0] * o.inverse(b[0] - a[0])
            shares = list(zip(parts, (weight, 1 - weight), strict=True))
            rest = linear((1, w * (o.log(part) - o.log(w * mean))) for part, w in shares)
            if region.keeps(ZERO, rest):
                yield partial(_by_weighted_means, region, goal, mean, shares, rest)
                return


def _by_weighted_means(
    region: Region, goal: Inequality, mean: Poly, shares: list[tuple[Poly, Poly]], rest: Poly
) -> Fact | None:
    """Each part x is at least y*(1 + log(x) - log(y)), where y is its share of the mean."""
    facts = []
    for x, y in ((part, weight * mean) for part, weight in shares):
        positive, tangent = region.prove(gt(y)), region.rule("log_tangent_at", x=x, y=y)
        if not (positive and tangent and (cancels := region.rule("inverse", x=y))):
            return None
        facts += [multiply(positive, tangent), combine([(x, cancels)])]
    factor = region.nonnegative(mean, goal.strict)
    fact = factor and region.show(Inequality(rest, goal.strict))
    return factor and fact and follows(goal.formula, times(factor, Positive(rest, goal.strict, fact)).fact, *facts)
