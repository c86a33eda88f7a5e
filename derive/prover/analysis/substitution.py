"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from gmpy2 import mpq

from derive.kernel import Fact, assume, combine, congruence, instantiate, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import Node, Poly, as_poly, by_key, variable
from derive.prover.analysis.hypotheses import bounds
from derive.prover.analysis.region import Attempt, Goal, Region
from derive.prover.analysis.shapes import ELEMENTARY, line, outer_atoms, put, size, transcendentals, variables
from derive.prover.simplex import follows
from derive.prover.structure import divide, poly_of

MAX_DEGREE = 12
LEVELS = (-1, 0, mpq(1, 4), mpq(1, 2), 1, 2)  # Bounds to try for a merged variable.


def _substituted(region: Region, goal: Goal, x: Node, new: Poly, back: Poly, *known: Node) -> Fact | None:
    """The goal with `new` for x. `back` is the new x in terms of the old, and `known` holds of the new one."""
    equal = region.prove(eq(as_poly(x) - o.substitute(new, {x: back})))
    return equal and _through(region, goal, x, new, back, equal, known)


def _through(
    region: Region, goal: Goal, x: Node, new: Poly, back: Poly, equal: Fact, known: tuple[Node, ...] = ()
) -> Fact | None:
    old, same = as_poly(x), o.substitute(new, {x: back})
    region.session.spend(10 * len(region.hypotheses))
    sources = {o.substitute(h, {x: new}): h for h in region.hypotheses if h.op != "eq" or h not in equal.hypotheses}
    fact = region.atlas.region([*known, *sources]).show(Goal(o.substitute(goal.p, {x: new}), goal.strict))
    if fact is None:
        return None
    carried = [
        resolve(congruence(o.function(x, sources[h]), old, same, equal), assume(sources[h]))
        for h in sorted(fact.hypotheses, key=by_key)
        if h in sources and x in sources[h].free
    ]
    fact = region.establish(instantiate(fact, {x: back}), *carried)
    return fact and follows(goal.formula, fact, congruence(o.function(x, goal.p), old, same, equal))


def by_equation(region: Region, goal: Goal) -> Iterator[Attempt]:
    """Remove a variable that an equation among the hypotheses gives."""
    for h in region.hypotheses:
        for x in variables(h) if h.op == "eq" and not h.free.isdisjoint(goal.p.free) else ():
            if (found := line(h.args[0], x)) and 0 not in region.signs(found[0]):
                yield partial(_solved, region, goal, h, x, *found)
                return


def _solved(region: Region, goal: Goal, equation: Node, x: Node, slope: Poly, rest: Poly) -> Fact | None:
    cancels, root = region.rule("inverse", x=slope), -rest * o.inverse(slope)
    if cancels is None:
        return None
    equal = combine([(o.inverse(slope), assume(equation)), *([(-as_poly(x), cancels)] if slope.value is None else [])])
    return _through(region, goal, x, root, as_poly(x), equal)


def by_merging(region: Region, goal: Goal) -> Iterator[Attempt]:
    """One variable for an argument such as lam*(x - mu), if that leaves fewer variables."""
    t = variable("#merged", serial=1 + max(v.args[1] for v in region.free | goal.p.free))
    for atom in transcendentals(goal.p) if len(goal.p.free) > 1 else ():
        u = atom.args[0] - atom.args[0].terms.get((), 0)
        if len(u.free) > 1 and not transcendentals(u):
            u = o.primitive(u)[1].in_order()
            region.session.spend(2 * size(goal.p))
            if len((merged := _in_terms_of(goal.p, u, t)).free) < len(goal.p.free):
                yield partial(_merged, region, goal, merged, u, t)
                return


def _in_terms_of(p: Poly, u: Poly, t: Node) -> Poly:
    """p, with t for u wherever u's leading term can be removed so."""
    inner = {a: o.BUILD[a.op](*[_in_terms_of(arg, u, t) for arg in a.args]) for a in p.atoms() if a.op in ELEMENTARY}
    p, (lead, c) = put(p, inner), next(iter(u.terms.items()))
    for _ in range(MAX_DEGREE):
        share, rest = divide(p, lead)
        if not share.terms:
            break
        p = share * (poly_of(lead) + (as_poly(t) - u) * (1 / c)) + rest
    return p


def _merged(region: Region, goal: Goal, merged: Poly, u: Poly, t: Node) -> Fact | None:
    known = [Goal(_in_terms_of(bound.poly, u, t), bound.strict).formula for bound in bounds(region)]
    known = [h for h in known if h.free <= merged.free]
    for levels in ((0,), LEVELS):
        for side in (1, -1):
            level = next((c for c in levels if region.plausible(c - u * side)), None)
            known += [] if level is None else [ge(level - as_poly(t) * side)]
        if (inner := region.atlas.region(known)).plausible(merged):
            fact = inner.show(Goal(merged, goal.strict))
            fact = fact and region.establish(instantiate(fact, {t: u}))
            return fact and follows(goal.formula, fact)
    return None


def by_substitution(region: Region, goal: Goal) -> Iterator[Attempt]:
    """x = exp(t) for real powers of x; x = t**2 for its root; x = 1/t to bring infinity to 0."""
    for x in variables(goal.p):
        old, atoms = as_poly(x), outer_atoms(goal.p)
        if region.signs(old) - {0} != {1}:
            continue
        if any(a.op == "exp" and o.log(old).atom in a.args[0].atoms() for a in atoms):
            yield partial(_substituted, region, goal, x, o.exp(old), o.log(old))
        elif o.sqrt(old).atom in atoms:
            yield partial(_substituted, region, goal, x, old * old, o.sqrt(old), ge(old))
        elif (
            _far(region, x)
            and ("inverted", x) not in region.atlas.marks
            and all(a.op == "log" for a in transcendentals(goal.p, x))
        ):
            yield partial(_inverted, region, goal, x)


def _far(region: Region, x: Node) -> bool:
    return any(v > 10 for v in region.values(as_poly(x)))


def _inverted(region: Region, goal: Goal, x: Node) -> Fact | None:
    reciprocal, marks = o.inverse(as_poly(x)), region.atlas.marks
    if not region.prove(gt(as_poly(x))):
        return None
    marks.add(("inverted", x))
    try:
        return _substituted(region, goal, x, reciprocal, reciprocal, gt(as_poly(x)))
    finally:
        marks.remove(("inverted", x))
