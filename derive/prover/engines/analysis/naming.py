"""One new variable for a subterm that repeats, such as log(2*K/delta) or B*L/n, if the goal still seems to hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from gmpy2 import mpq

from derive.kernel import Fact, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, ge, gt
from derive.kernel.nodes import Monomial, Node, Poly, as_poly, variable
from derive.prover.core.shapes import ELEMENTARY, outer_atoms, put, size, transcendentals
from derive.prover.core.signs import compare
from derive.prover.core.simplex import follows
from derive.prover.core.structure import common_factor, divide, poly_of
from derive.prover.engines.analysis.factoring import factored
from derive.prover.engines.analysis.hypotheses import bounds
from derive.prover.engines.analysis.region import Inequality, Region, Trial

MAX_DEGREE, MAX_CANDIDATES, MAX_TRIED = 12, 16, 4
LEVELS = (-4, -2, -1, mpq(-1, 2), 0, mpq(1, 4), mpq(1, 2), mpq(2, 3), 1, 2, 3, 4)  # Bounds to try for the new variable.


def by_naming(region: Region, goal: Inequality, expanded: bool = False) -> Iterator[Trial]:
    """The hypotheses are rewritten too: as they were given or, once the goal is `expanded`, in their simplest forms."""
    t, options = variable("#named", serial=1 + max(v.args[1] for v in region.free | goal.p.free)), []
    for u in islice(dict.fromkeys(_candidates(goal.p)), MAX_CANDIDATES) if len(goal.p.terms) > 1 else ():
        region.session.spend(size(goal.p) // 2)
        if _weight(named := _in_terms_of(goal.p, u, t)) < _weight(goal.p):
            options.append((named, u))
    for named, u in sorted(options, key=lambda option: (*_weight(option[0]), size(option[0])))[:MAX_TRIED]:
        given = [bound.fact.formula for bound in bounds(region)] if expanded else region.hypotheses
        region.session.spend(4 * len(given))
        known = [o.BUILD[h.op](_in_terms_of(h.args[0], u, t)) for h in given if h.op in COMPARISONS]
        for extra in _ranges(region, u, as_poly(t)):
            inner = region.atlas.about(named, [*extra, *known])
            if len(inner.free | named.free) > len(region.free | goal.p.free):
                break  # A hypothesis has the old variables in another way.
            if inner.likely(named):
                yield partial(_named, region, goal, inner, named, u, t)
                return


def _weight(p: Poly) -> tuple[int, int]:
    return len(p.free), len(transcendentals(p))


def _candidates(p: Poly) -> Iterator[Poly]:
    """Functions of variables, their arguments and the factors of those, and what always goes with a variable."""
    functions = [atom for atom in outer_atoms(p) if atom.op != "var" and atom.free]
    arguments = [u for atom in functions for u in atom.args if u.free]
    for atom in reversed(functions):
        if atom.op in ("log", "exp", "power", "sqrt", "max", "abs"):
            yield as_poly(atom)
    monomials = [m for u in (p, *[u for u in arguments if not u.atom]) for m in u.terms]
    for atom in dict.fromkeys(atom for m in monomials for atom in m if atom.free):
        shared: Monomial = common_factor(Poly({m: mpq(1) for m in monomials if atom in m}))
        if len((u := poly_of(tuple([a for a in shared if a.free]))).free) > 1 and not u.atom:
            yield u
    for u in arguments:
        if len(u.free) > 1:
            yield o.primitive(u - u.terms.get((), 0))[1].in_order()
            yield from (factor for factor, _ in factored(u).factors if len(factor.terms) > 1 and len(factor.free) > 1)


def _in_terms_of(p: Poly, u: Poly, t: Node) -> Poly:
    """p, with t for u wherever u's leading term can be removed so, and with 1/t for the reciprocal of a product."""
    if p.free.isdisjoint(u.free):
        return p
    compound = [atom for atom in p.atoms() if atom.op in ELEMENTARY and not atom.free.isdisjoint(u.free)]
    p = put(p, {atom: o.BUILD[atom.op](*[_in_terms_of(arg, u, t) for arg in atom.args]) for atom in compound})
    for old, new in [(u, as_poly(t))] + [(o.inverse(u), o.inverse(as_poly(t)))] * (len(u.terms) == 1):
        lead, c = next(iter(old.terms.items()))
        for _ in range(MAX_DEGREE if lead else 0):
            share, rest = divide(p, lead)
            if not share.terms:
                break
            p = share * (poly_of(lead) + (new - old) * (1 / c)) + rest
    return p


def _ranges(region: Region, u: Poly, t: Poly) -> Iterator[list[Node]]:
    """What seems to hold of u, said of t: its sign, and then its bounds too."""
    side = region.side_of(u)
    sign = [compare(t * side, not region.touches(u * side))] if side else []
    yield sign
    ends = []
    for end, levels in ((t, reversed(LEVELS)), (-t, LEVELS)):
        way = 1 if end == t else -1
        if level := next((c for c in levels if region.likely((u - c) * way)), None):
            ends += [ge((t - level) * way), *[gt((t - level) * way)] * (not region.touches((u - level) * way))][-1:]
    if ends:
        yield [*ends, *sign]


def _named(region: Region, goal: Inequality, inner: Region, named: Poly, u: Poly, t: Node) -> Fact | None:
    fact = inner.show(Inequality(named, goal.strict))
    fact = fact and region.establish(instantiate(fact, {t: u}))
    return fact and follows(goal.formula, fact)
