"""Values of one variable at which a bound may be tight."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.kernel import operators as o
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.shapes import by_exponent, line, transcendentals, variables
from derive.prover.core.structure import divide
from derive.prover.engines.analysis.expansion import as_product
from derive.prover.engines.analysis.hypotheses import bounds
from derive.prover.engines.analysis.logarithms import sides
from derive.prover.engines.analysis.region import Region

MAX_NESTING = 3


def roots(region: Region, p: Poly, x: Node, nesting: int = 0) -> Iterator[Poly]:
    """Guesses at the values of x that make p vanish. Nothing is proved."""
    if x not in p.free or nesting > MAX_NESTING:
        return
    if found := line(p, x):
        yield -found[1] * o.inverse(found[0])
        return
    for factor, _ in as_product(region, p).factors:
        if x in factor.free and not (factor.atom and factor.atom.op in ("inverse", "exp")):
            yield from _roots_of_factor(region, factor, x, nesting + 1)


def _roots_of_factor(region: Region, p: Poly, x: Node, nesting: int) -> Iterator[Poly]:
    varying = [atom for atom in p.atoms() if x in atom.free]
    if len(varying) == 1 and (found := line(p, varying[0])):
        atom, level = varying[0], -found[1] * o.inverse(found[0])
        if atom is x:
            yield level
        elif atom.op == "log":
            yield from roots(region, atom.args[0] - o.exp(level), x, nesting)
        elif atom.op in ("exp", "sqrt") and region.signs(level) == {1}:
            yield from roots(region, atom.args[0] - (o.log(level) if atom.op == "exp" else level * level), x, nesting)
    elif len(by_exponent(p)) == 2:
        if (pair := sides(region, p)) and region.signs(pair[0]) == region.signs(pair[1]) == {1}:
            yield from roots(region, o.log(pair[0]) - o.log(pair[1]), x, nesting)
    elif varying == [x]:
        slope, rest = divide(p, (x, x))
        if x not in slope.free | rest.free and region.signs(square := -rest * o.inverse(slope)) == {1}:
            yield from (o.sqrt(square), -o.sqrt(square))


def ends(region: Region, x: Node) -> Iterator[Poly]:
    for bound in bounds(region):
        yield from roots(region, bound.poly, x)


def plain_anchors(region: Region, f: Poly, slope: Poly, x: Node) -> Iterator[Poly]:
    """0, 1, the other variables, and the ends of the range."""
    yield from (ZERO, ONE)
    yield from (as_poly(y) for y in variables(f) if y is not x)
    yield from ends(region, x)


def hidden_anchors(region: Region, f: Poly, slope: Poly, x: Node) -> Iterator[Poly]:
    """Stationary points, and where an exponent is 0, a logarithm is 0, or two arguments meet."""
    yield from roots(region, slope, x)
    atoms = transcendentals(f, x)
    for atom in atoms:
        yield from roots(region, atom.args[0] - (ONE if atom.op == "log" else ZERO), x)
    for a, b in combinations(atoms[:4], 2):
        if a.op == b.op:
            yield from roots(region, a.args[0] - b.args[0], x)
