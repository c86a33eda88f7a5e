"""Bounds on inner products and norms, as moves: squares, Cauchy-Schwarz, Hölder, triangles and operator norms.

They are taken at the vectors whose norms the goal or the hypotheses have, and at what such a vector is multiplied by.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from derive.kernel import Fact, combine, split
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly, with_proofs
from derive.prover.core.moves import Estimate, Lazy, Proof, at_hand, cancelled, established, subtracted
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, common_factor, divide, poly_of
from derive.prover.core.totals import Total, operators_in
from derive.prover.engines.chaining.facts import known_facts
from derive.prover.theories.matrices.forms import (
    Form,
    euclidean,
    forms,
    leader,
    linear_part,
    multiple_in,
    ratio,
    roots,
    squares,
    vectors_in,
)
from derive.prover.theories.matrices.networks import PLACE

SQUARE, PARTIAL, KNOWN, NEW = 0.9, 1.4, 0.7, 1.6
MAX_KNOWN, MAX_SIDES = 8, 3


class Norm(NamedTuple):
    form: Form
    vector: Poly
    value: Poly


def _later(make: Callable[..., Fact | None], *arguments: object) -> Lazy:
    def proof() -> Proof:
        return make(*arguments)
        yield

    return proof


def by_vectors(ctx: Context, p: Poly) -> Iterator[Estimate]:
    if not ctx.session.vectors or not any(closed_nodes(p, "sum")):
        return
    facts = [known.poly for known in known_facts(ctx) if not known.derived and known.poly.height]
    available = forms(ctx, [p, *facts])
    for form, weight, vector, cost in completions(ctx, available, p):
        q = form.square(ctx, vector)
        yield from subtracted(ctx, p, q, weight, _later(form.at, ctx, vector), cost, "a square")
    for form in available:
        norms = _norms(ctx, form, [p, *facts])
        yield from _schwarz(ctx, p, form, norms)
        yield from _of_totals(ctx, p, norms)
        yield from _triangles(ctx, p, norms)
    yield from _under_roots(ctx, p)
    yield from _hoelder(ctx, p, facts)
    yield from _stretched(ctx, p, facts)


def completions(ctx: Context, available: list[Form], p: Poly) -> Iterator[tuple[Form, Poly, Poly, float]]:
    """Multiples of squares to take from p: with all the cross terms of a vector, with one, or with none."""
    for form in available:
        seen = set()
        for found in squares(ctx, form, p):
            options = [(found.vector(), SQUARE), (found.pivot, PARTIAL)]
            for part in found.parts if len(found.parts) <= MAX_SIDES else ():
                options += [(found._replace(parts=[part]).vector(scale), PARTIAL) for scale in (1, 2)]
            for vector, cost in options:
                if vector not in seen:
                    seen.add(vector)
                    yield form, found.weight, vector, cost


def _norms(ctx: Context, form: Form, terms: list[Poly]) -> list[Norm]:
    """The vectors that stand under a root, or whose square a hypothesis bounds."""
    found: dict[Poly, Norm] = {}
    for root in dict.fromkeys(root for term in terms for root in closed_nodes(term, "sqrt") if root.height):
        for vector in ctx.cached(roots_of, form, root.args[0], True) or ():
            found[root.args[0]] = Norm(form, vector, as_poly(root))
    for vector in (vector for term in terms[1:] for vector in ctx.cached(roots_of, form, -term, False) or ()):
        square = form.square(ctx, vector)
        found.setdefault(square, Norm(form, vector, o.sqrt(square)))
    return list(found.values())[:MAX_KNOWN]


def roots_of(ctx: Context, form: Form, p: Poly, whole: bool) -> list[Poly]:
    return [u for u in roots(ctx, form, p, whole) if whole or multiple_in(p, form.square(ctx, u)).leading() > 0]


def _partner(ctx: Context, form: Form, p: Poly, vector: Poly) -> Poly | None:
    """What p multiplies the vector by, up to a common factor."""
    others = [u for size, u in vectors_in([p]) if size == form.size and not set(u.terms) & set(vector.terms)]
    if not (parts := linear_part(ctx, form, p, vector, others)):
        return None
    return sum((ratio(weight, parts[0][0]) * u for weight, u in parts), ZERO)


def _products(ctx: Context, p: Poly, y: Poly, limit: Poly, fact: Lazy, cost: float, reason: str) -> Iterator[Estimate]:
    """Where the fact says that |y| is at most the limit."""

    def signed(q: Poly) -> Proof:
        bounds = ctx.instance("abs_bounds", x=y)
        return (found := (yield from fact())) and bounds and follows(ge(q), found, *split(bounds))

    for atom in o.absolute(y).atoms():
        if atom in p.atoms():
            yield from cancelled(ctx, p, limit - o.absolute(y), as_poly(atom), fact, cost, reason)
    keys = [atom for atom in y.atoms() if atom.op == "sum" and atom in p.atoms()]
    cost += sum(atom.op == "sum" for atom in y.atoms()) - len(keys)
    for key, q in product(keys[:2], (limit - y, limit + y)):
        yield from cancelled(ctx, p, q, as_poly(key), partial(signed, q), cost, reason)


def _schwarz(ctx: Context, p: Poly, form: Form, norms: list[Norm]) -> Iterator[Estimate]:
    pairs = [(a.vector, b.vector, KNOWN) for a, b in combinations_with_replacement(norms, 2) if a != b]
    insides = [p, *[atom.args[0] for atom in p.atoms() if atom.op == "abs"]]
    pairs += [(a.vector, w, NEW) for a in norms for q in insides if (w := _partner(ctx, form, q, a.vector))]
    for u, v, cost in pairs:
        limit = o.sqrt(form.square(ctx, u)) * o.sqrt(form.square(ctx, v))
        fact = _later(form.schwarz, ctx, u, v, "product_below_roots")
        yield from _products(ctx, p, form.cross(ctx, u, v), limit, fact, cost, "Cauchy-Schwarz")
        if cost == KNOWN and (found := leader(y := form.cross(ctx, u, v))) and divide(p, (found[0],) * 2)[0].terms:
            q, key = form.square(ctx, u) * form.square(ctx, v) - y * y, as_poly(found[0]) * as_poly(found[0])
            yield from cancelled(ctx, p, q, key, _later(form.schwarz, ctx, u, v), cost, "Cauchy-Schwarz")


def _triangles(ctx: Context, p: Poly, norms: list[Norm]) -> Iterator[Estimate]:
    for whole in (norm for norm in norms if norm.value.atom in p.atoms()):
        for parts in _decompositions(ctx, whole.vector, [norm for norm in norms if norm != whole], MAX_SIDES):
            q = sum((norm.value * size for norm, size, _ in parts), ZERO) - whole.value
            yield from cancelled(ctx, p, q, whole.value, _later(_triangle, ctx, parts), KNOWN, "triangle")


def _of_totals(ctx: Context, p: Poly, norms: list[Norm]) -> Iterator[Estimate]:
    """The norm of a sum or a mean of vectors is at most the sum or the mean of their norms."""
    for norm in (norm for norm in norms if norm.value.atom in p.atoms()):
        for total in operators_in(ctx, norm.vector)[:1]:
            inner, var = total.inside(ctx)
            merged = total.merge(ctx, norm.vector, var)
            if merged and (not merged.rest.terms or total.mass == ONE):
                # A factor in front stays outside the root, where it can meet the hypotheses.
                term = merged.body + merged.rest
                factor = tuple(atom for atom in common_factor(term) if PLACE not in atom.free)
                if not briefly(inner, ge(scale := poly_of(factor))):
                    factor, scale = (), ONE
                term = divide(term, factor)[0]
                limit = total.total(var, scale * o.sqrt(norm.form.square(inner, term)))
                proof = _later(_norm_of_total, ctx, total, norm, scale, term, limit)
                yield from cancelled(ctx, p, limit - norm.value, norm.value, proof, KNOWN + 0.3, "triangle")


def _norm_of_total(ctx: Context, total: Total, norm: Norm, scale: Poly, term: Poly, limit: Poly) -> Fact | None:
    """Take the inner product of each term with the whole."""
    inner, form, square = total.inside(ctx)[0], norm.form, norm.form.square(ctx, norm.vector)
    cross, sign = form.cross(inner, norm.vector, term), briefly(inner, ge(scale))
    gap = norm.value * o.sqrt(form.square(inner, term)) - cross
    facts = form.schwarz(inner, norm.vector, term, "product_below_roots"), ctx.instance("abs_bounds", x=cross)
    if not (facts[0] and facts[1] and sign and (each := follows(ge(gap), facts[0], *split(facts[1])))):
        return None
    whole = total.lift(ctx, times(Positive(scale, False, sign), Positive(gap, False, each)).fact, scale * gap)
    step = simplify(ctx, goal := norm.value * limit - square)
    below = whole and follows(ge(goal), simplified_fact(ctx, whole), step.fact)
    instance = ctx.instance("root_below_cofactor", x=square, y=limit)
    return with_proofs(ctx, instance, below, form.at(ctx, norm.vector), effort=NORMAL)


Part = tuple[Norm, Poly, int]  # A norm, and the size and the sign of its vector's weight.


def _decompositions(ctx: Context, vector: Poly, norms: list[Norm], room: int) -> Iterator[list[Part]]:
    """The vector as a sum of multiples of others, each of a known sign."""
    if not vector.terms:
        yield []
        return
    letter = tuple(atom for atom in next(iter(vector.terms)) if PLACE in atom.free)
    for norm in norms if room else ():
        ctx.session.spend(2)
        if (offered := divide(norm.vector, letter)[0]).terms:
            weight = ratio(divide(vector, letter)[0], offered)
            rest = simplify(ctx, vector - weight * norm.vector).poly if weight.free else vector - weight * norm.vector
            for parts in _decompositions(ctx, rest, [other for other in norms if other != norm], room - 1):
                if sign := next((sign for sign in (1, -1) if briefly(ctx, ge(weight * sign))), None):
                    yield [(norm, weight * sign, sign), *parts]


def _triangle(ctx: Context, parts: list[Part]) -> Fact | None:
    facts, so_far = [], ZERO
    for norm, size, sign in parts:
        ctx.add(briefly(ctx, ge(size)))
        if not (fact := norm.form.schwarz(ctx, so_far, norm.vector * sign, "root_of_sum_below_roots", v=size)):
            return None
        facts.append((1, fact))
        so_far += norm.vector * size * sign
    total = combine(facts)
    return simplified_fact(ctx, total) if total.formula.args else total


def _under_roots(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A norm by a hypothesis on its square."""
    for root, known in product([atom for atom in p.atoms() if atom.op == "sqrt"], known_facts(ctx)):
        square = root.args[0]
        weight = multiple_in(-square, known.poly).value if not known.derived else None
        if (
            weight
            and (weight > 0 or known.equal)
            and set((limit := square + known.poly * weight).atoms()).isdisjoint(
                atom for atom in square.atoms() if atom.op == "sum"
            )
        ):
            proof = partial(_root_of_bound, ctx, known.proof, square, limit)
            yield from cancelled(ctx, p, o.sqrt(limit) - as_poly(root), as_poly(root), proof, KNOWN, "hypothesis")


def _root_of_bound(ctx: Context, known: Lazy, square: Poly, limit: Poly) -> Proof:
    below = (fact := (yield from known())) and follows(ge(limit - square), fact)
    return (yield from established(ctx, ctx.instance("sqrt_monotone", x=square, y=limit), below))


def _magnitudes(terms: list[Poly], op: str) -> list[tuple[Poly, Poly]]:
    """The size and the vector of each sum, or each maximum, of absolute values."""
    found = []
    for node in dict.fromkeys(node for term in terms for node in closed_nodes(term, op)):
        body = o.apply(node.args[-1], as_poly(PLACE)).atom
        if body and body.op == "abs" and not node.args[0].terms and (op == "sum" or node.args[2].args[1] is TRUE):
            found.append((node.args[1], body.args[0]))
    return found


def _hoelder(ctx: Context, p: Poly, facts: list[Poly]) -> Iterator[Estimate]:
    sums, peaks = _magnitudes([p, *facts], "sum"), _magnitudes([p, *facts], "greatest")
    insides = [p, *[atom.args[0] for atom in p.atoms() if atom.op == "abs"]]
    for form in (form for size in dict.fromkeys(size for size, _ in sums + peaks) for form in euclidean(ctx, size)):
        us, vs = ([u for size, u in found if size == form.size] for found in (sums, peaks))
        for v in vs:
            if (found := leader(form.square(ctx, v))) and found[0] in p.atoms():
                fact = ctx.rule("squares_below_peak", a=0, b=form.size, g=o.function(PLACE, v))
                if fact and (fact := simplified_fact(ctx, fact)).formula.args:
                    yield from cancelled(
                        ctx, p, fact.formula.args[0], as_poly(found[0]), at_hand(fact), KNOWN, "Hölder"
                    )
        pairs = [(u, v, KNOWN) for u, v in product(us, vs)]
        pairs += [(u, w, NEW) for u in us for q in insides if (w := _partner(ctx, form, q, u))]
        pairs += [(w, v, NEW) for v in vs for q in insides if (w := _partner(ctx, form, q, v))]
        for u, v, cost in pairs:
            f, g = o.function(PLACE, u), o.function(PLACE, v)
            if (fact := ctx.instance("hoelder", a=0, b=form.size, f=f, g=g)) and fact.formula.op == "ge":
                raw, y = o.summation(ZERO, form.size, o.function(PLACE, u * v)), form.cross(ctx, u, v)
                limit, size = (
                    simplify(ctx, fact.formula.args[0] + o.absolute(raw)),
                    simplify(ctx, o.absolute(raw) - o.absolute(y)),
                )
                proof = _later(follows, ge(limit.poly - o.absolute(y)), fact, limit.fact, size.fact)
                yield from _products(ctx, p, y, limit.poly, proof, cost, "Hölder")


def _stretched(ctx: Context, p: Poly, facts: list[Poly]) -> Iterator[Estimate]:
    """The norm of a vector that is a matrix times another, by the matrix's operator norm."""
    operators = list(dict.fromkeys(node for term in (p, *facts) for node in closed_nodes(term, "opnorm")))
    for operator, root in product(operators, [atom for atom in p.atoms() if atom.op == "sqrt" and atom.height]):
        rows, columns, matrix = operator.args
        for vector in _operands(ctx, operator, root.args[0]):
            if fact := ctx.instance("opnorm_stretches", m=rows, n=columns, MD=matrix, vx=o.function(PLACE, vector)):
                fact = simplified_fact(ctx, fact)
                q = fact.formula.args[0] if fact.formula.args else ZERO
                yield from cancelled(ctx, p, q, as_poly(root), at_hand(fact), KNOWN, "operator norm")


def _operands(ctx: Context, operator: Node, p: Poly) -> Iterator[Poly]:
    for form in forms(ctx, [as_poly(operator)]):
        if operator in closed_nodes(form.fact.formula, "opnorm"):
            yield from dict.fromkeys(found.vector() for found in squares(ctx, form, p))
