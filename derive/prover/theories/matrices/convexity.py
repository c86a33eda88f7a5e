"""What is known of all vectors, at the points that a goal and the hypotheses speak of.

A gradient and a minimiser say nothing at a point by themselves. Each is taken along the segment to another point,
where convexity or smoothness gives a bound in the length of the step, and the step is then made small.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.kernel import Fact, assume, choose, combine, cut, discharge, generalize, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, ge, gt, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import BRIEFLY, NORMAL, Context, briefly, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.search import refuted_denial
from derive.prover.core.signs import multiplied
from derive.prover.core.structure import closed_nodes, common_factor, divide, has, nodes_in, poly_of
from derive.prover.core.totals import MEAN, over
from derive.prover.theories.matrices.algebra import normal_vector
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.forms import as_code, size_of, vectors_in
from derive.prover.theories.matrices.networks import PLACE

MAX_POINTS = 5
# The quantifiers of each property: V and v are "for all" and "for some" over vectors, and R and r over reals.
CONVEX, SMOOTH, GRADIENT = "VVR", "VvV", "VRrR"


def quantifiers(formula: Node) -> str:
    if formula.op in ("and", "or"):
        return max(map(quantifiers, formula.args), key=len, default="")
    if formula.op not in ("all", "any") or formula.args[0].args[0].integer:
        return ""
    letter = "V" if over_vectors(formula if formula.op == "all" else negate(formula)) else "R"
    return (letter if formula.op == "all" else letter.lower()) + quantifiers(formula.args[0].args[1])


def _values(term: Poly | Node) -> list[Node]:
    """The values of functions at vectors, and the memberships of vectors."""
    return [node for node in nodes_in(term) if node.op in ("at", "member") and _code_in(node)]


def _code_in(value: Node) -> Node | None:
    return next((index.atom for index in value.args[1:] if index.atom and index.atom.op == "code"), None)


def _point(value: Node) -> Poly:
    return o.apply(_code_in(value).args[2], as_poly(PLACE))  # type: ignore[union-attr]


def taken_at(ctx: Context, fact: Fact | None, *values: Poly) -> Fact | None:
    """The fact at these values, without the conditions that are known to hold."""
    for value in values:
        if fact is None or fact.formula.op != "all":
            return None
        fact = specialize(fact, as_code(value) if over_vectors(fact.formula) else value)
        conditions = [part for part in fact.formula.args if fact.formula.op == "or" and not quantifiers(part)]
        plain = [part for part in conditions if part.op == "not" or not part.height]
        fact = resolve(fact, *filter(None, (ctx.known.get(negate(p)) or briefly(ctx, negate(p)) for p in plain)))
    return fact


def at_points(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    ctx.mention(goal)
    settle(ctx)
    general = [fact for fact in ctx.universals if over_vectors(fact.formula)]
    stated = [goal, *[formula for formula in ctx.known if formula.op != "all" and _values(formula)]]
    spoken = [fact.formula for fact in general]
    values = list(dict.fromkeys(v for f in (*stated, *spoken) for v in _values(f) if v in closed_nodes(f, v.op)))
    for fact in general:  # A gradient at every point joins the list.
        functions = {value.args[0] for value in _values(fact.formula)}
        points = list(dict.fromkeys(_point(value) for value in values if value.args[0] in functions))[:MAX_POINTS]
        kind = quantifiers(fact.formula)
        if kind == "V" + GRADIENT:
            general += filter(None, (taken_at(ctx, fact, point) for point in points))
        elif kind == GRADIENT:
            points = list(dict.fromkeys([*points, *map(_point, values)]))[:MAX_POINTS]
            yield from (found for point in points for found in _tangents(ctx, fact, point, general))
        elif kind == CONVEX:
            yield from _mixtures(ctx, fact, points)
            yield from (_jensen(ctx, fact, value) for value in values if value.args[0] in functions)
        elif kind == "VV":
            yield from (taken_at(ctx, fact, x, y) for x, y in permutations(points, 2))
        elif kind == "V":
            if not functions and not _is_homogeneous(fact.formula):
                points = vectors_near(ctx, goal, size_of(fact.formula))
            yield from (taken_at(ctx, fact, point) for point in points)
            yield from (_averaged(ctx, fact, atom) for atom in closed_nodes(goal, "E") if functions & atom.free)
            yield from (_optimality(ctx, fact, best, other, general) for best, other in permutations(points, 2))


def vectors_near(ctx: Context, goal: Node, size: Poly | None) -> list[Poly]:
    """The simplest vectors of this size in the goal and in the hypotheses."""
    formulas = (goal, *[fact.formula for fact in ctx.stated])
    totals = [atom for formula in formulas for atom in closed_nodes(formula, "sum", "greatest")]
    terms = [o.apply(atom.args[-1], as_poly(PLACE)) for atom in totals if atom.args[1] == size]
    found = [as_poly(entry) for term in terms for entry in closed_nodes(term, "at") if PLACE in entry.free]
    found += [u for length, u in vectors_in(map(as_poly, totals)) if length == size]
    return sorted(dict.fromkeys(found), key=lambda u: u.height)[:MAX_POINTS]


def _is_homogeneous(formula: Node) -> bool:
    """Whether it is a quadratic form, which is used in other ways."""
    return not o.apply(formula.args[0], as_code(ZERO)).args


def _averaged(ctx: Context, fact: Fact, mean: Node) -> Fact | None:
    """The mean of the fact at a random point."""
    inner, outcome = MEAN.inside(ctx)
    value = o.apply(mean.args[0], as_poly(outcome)).atom
    found = taken_at(inner, fact, _point(value)) if value and value in _values(value) else None
    return MEAN.lift(ctx, found) if found and found.formula.op == "ge" else None


def prove_member(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """That a point lies in a convex set."""
    if not ctx.session.vectors or effort != NORMAL:
        return None
    members = [fact for fact in at_points(ctx, goal) if fact and fact.formula.op == "member"]
    if fact := next((fact for fact in members if fact.formula is goal), None):
        return fact
    known = ctx.child()  # The goal's point may be one of these in normal form, as by a recurrence.
    return refuted_denial(known, goal, NORMAL) if sum(map(known.add, members)) else None


def _mixtures(ctx: Context, convex: Fact, points: list[Poly]) -> Iterator[Fact | None]:
    size = size_of(convex.formula)
    normal = {point: normal_vector(ctx, size, point) for point in points} if size and len(points) > 2 else {}
    for x, y, between in permutations(points, 3):
        share = exact_quotient(between - y, x - y)
        if share is None and normal:
            u, v, w = normal[x], normal[y], normal[between]
            share = exact_quotient(w - v, u - v) if u != v else None
        if share is not None and PLACE not in share.free and x.key < y.key:
            yield taken_at(ctx, convex, x, y, share)


def _function_of(value: Node) -> Node:
    """The function or the set that has this value or member."""
    code, slot = _code_in(value), o.fresh("#slot", False, value)
    return o.function(slot, o.BUILD[value.op](*[as_poly(slot) if a == as_poly(code) else a for a in value.args]))


def _jensen(ctx: Context, convex: Fact, value: Node) -> Fact | None:
    """At a point that is a sum of multiples of vectors."""
    point = _point(value)
    sums = [atom for atom in point.atoms() if atom.op == "sum" and PLACE in atom.free]
    if value.op != "at" or not sums:
        return None
    total, var = over(sums[0]), ctx.session.fresh(integer=True)
    if not (merged := total.merge(ctx, point, var)) or merged.rest.terms:
        return None
    weight = tuple(atom for atom in common_factor(merged.body) if PLACE not in atom.free)
    scale = abs(o.primitive(merged.body)[0])
    values = {
        "g": o.function(var, poly_of(weight) * scale),
        "XS": o.function(var, o.function(PLACE, divide(merged.body, weight)[0] * (1 / scale))),
        "fv": _function_of(value),
    }
    instance = ctx.instance("convex_jensen", a=total.ends[0], b=total.ends[1], n=size_of(convex.formula), **values)
    return with_proofs(ctx, instance, effort=NORMAL) if instance and convex.formula in instance.hypotheses else None


class _Segment:
    """The points `start + t*(end - start)`, for a share t above 0 and at most 1."""

    def __init__(self, ctx: Context, start: Poly, end: Poly) -> None:
        self.var = ctx.session.fresh()
        self.t, self.start, self.end = as_poly(self.var), start, end
        self.inside = both(gt(self.t), ge(1 - self.t))
        self.ctx, self.point = ctx.assuming(self.inside), start + self.t * (end - start)

    def chords(self, general: list[Fact]) -> list[Fact]:
        convex = (fact for fact in general if quantifiers(fact.formula) == CONVEX)
        return [fact for each in convex if (fact := taken_at(self.ctx, each, self.end, self.start, self.t))]

    def slope(self, ctx: Context, fact: Fact, error: Poly = ZERO, *proofs: Fact) -> Fact | None:
        """From t*x + t**2*y >= error along the segment, where the error is small beside t: x >= 0."""
        if fact.formula.op != "ge":
            return None
        y, rest = divide(fact.formula.args[0] + error, (self.var, self.var))
        x, rest = divide(rest, (self.var,))
        if rest.terms or self.var in x.free | y.free:
            return None
        every = generalize(self.var, discharge(self.inside, cut(fact, *split(assume(self.inside)))))
        instance = ctx.instance("slope_nonnegative", x=x, y=y, g=o.function(self.var, error))
        return with_proofs(ctx, instance, every, *proofs, effort=NORMAL)


def _optimality(ctx: Context, least: Fact, best: Poly, other: Poly, general: list[Fact]) -> Fact | None:
    """At a minimiser over a convex set, no direction into the set leads down."""
    if not _is_least_at(least, best) or not (fact := _along(segment := _Segment(ctx, best, other), least, general)):
        return None
    chords = segment.chords(general)
    for chord in (chord for chord in chords if chord.formula.op == "ge"):
        for value in (atom for atom in chord.formula.args[0].atoms() if segment.var in atom.free and atom.op == "at"):
            weight = divide(fact.formula.args[0], (value,))[0]
            if weight.terms and (multiple := multiplied(ctx, weight, chord, BRIEFLY)):
                fact = combine([(1, fact), (1, multiple)])
    return segment.slope(ctx, fact)


def _is_least_at(least: Fact, best: Poly) -> bool:
    """Whether the two sides of the inequality are one term at the point."""
    var, body = least.formula.args[0].args
    sides = (part.args[0] for part in disjuncts(body) if part.op == "ge")
    return any(not o.substitute(gap, {var: as_code(best)}).terms for gap in sides)


def _along(segment: _Segment, fact: Fact, general: list[Fact]) -> Fact | None:
    """The inequality at a point of the segment, which lies in any convex set that has its ends."""
    for chord in segment.chords(general):
        segment.ctx.add(chord if chord.formula.op == "member" else None)
    found = taken_at(segment.ctx, fact, segment.point)
    return found if found and found.formula.op == "ge" else None


def _tangents(ctx: Context, gradient: Fact, other: Poly, general: list[Fact]) -> Iterator[Fact | None]:
    """A convex function lies above its tangent, and a smooth one near it."""
    value = next(iter(v for v in _values(gradient.formula) if v in closed_nodes(gradient.formula, "at")), None)
    if value is None or (start := _point(value)) == other:
        return
    own = [fact for fact in general if value.args[0] in fact.formula.free]
    segment = _Segment(ctx, start, other)
    along = specialize(gradient, as_code(other - start))
    if not (error := _error(along.formula, value, segment.t)):
        return
    yield from (segment.slope(ctx, chord, error, along) for chord in segment.chords(own))
    for least in (fact for fact in own if quantifiers(fact.formula) == "V" and _is_least_at(fact, start)):
        if above := _along(segment, least, general):
            yield segment.slope(ctx, above, -error, along)
    for smooth in (fact for fact in own if quantifiers(fact.formula) == SMOOTH):
        near = choose(specialize(smooth, as_code(start)))[1]
        bound = specialize(near, as_code(segment.point))
        sides = ctx.instance("abs_bounds", x=_error(bound.formula, value, segment.t) or ZERO)
        slopes = [
            segment.slope(ctx, combine([(1, bound), (1, side)]), error * sign, along)
            for side in (split(sides) if sides else ())
            for sign in (1, -1)
        ]
        at_end = specialize(near, as_code(other))
        sides = ctx.instance("abs_bounds", x=_error(at_end.formula, value, ONE) or ZERO)
        for slope in filter(None, slopes):
            results = (combine([(1, at_end), (1, side), (1, slope)]) for side in (split(sides) if sides else ()))
            yield from (fact for fact in results if not has(fact.formula, "some"))


def _error(formula: Node, value: Node, t: Poly) -> Poly | None:
    """What the formula bounds the size of: the function, less its value at the start and a linear term."""
    while formula.op != "ge":
        if formula.op in ("all", "any"):
            is_last = quantifiers(formula) == "R"
            formula = o.apply(formula.args[0], t if is_last else as_poly(o.fresh("#bound", False, formula)))
        elif formula.args:
            formula = max(formula.args, key=lambda part: part.height)
        else:
            return None
    for atom in formula.args[0].atoms():
        if atom.op == "abs" and (weight := atom.args[0].terms.get((value,))):
            return atom.args[0] * (-1 / weight)
    return None
