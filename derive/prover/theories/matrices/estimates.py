"""Bounds on inner products and norms, as moves: squares, Cauchy-Schwarz, Hölder, triangles and operator norms.

They are taken at the vectors whose norms the goal or the hypotheses have, and at what such a vector is multiplied by.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, combinations_with_replacement, islice, product

from derive.kernel import Fact, cut, split
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.moves import (
    Estimate,
    Lazy,
    Proof,
    cancelled,
    established,
    later,
    may_be_nonnegative,
    subtracted,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import divided
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, is_unfiltered, range_of
from derive.prover.engines.chaining.facts import known_facts
from derive.prover.theories.matrices.forms import (
    Form,
    concluded,
    euclidean,
    hidden_vectors,
    leader,
    linear_part,
    multiple_in,
    roots_of,
    squares,
    vectors_in,
)
from derive.prover.theories.matrices.networks import COLUMN, PLACE, ROW, as_matrix
from derive.prover.theories.matrices.norms import (
    KNOWN,
    NEW,
    Norm,
    Operator,
    by_spectra,
    by_stretches,
    by_totals,
    by_triangles,
    in_frobenius_norms,
    operators_of,
)
from derive.prover.theories.matrices.orders import forms
from derive.prover.theories.matrices.traces import by_trace_products, is_trace

SQUARE, PARTIAL = 0.9, 1.4
MAX_KNOWN, MAX_SIDES = 8, 3
_OF_MAGNITUDES = ("magnitudes_below_norm", "norm_below_sum")


def by_vectors(ctx: Context, p: Poly) -> Iterator[Estimate]:
    if not ctx.session.vectors or not any(closed_nodes(p, "sum", "opnorm")):
        return
    facts = [known.poly for known in known_facts(ctx) if not known.derived and known.poly.height]
    available = forms(ctx, [p, *facts])
    for form, weight, vector, cost in completions(ctx, available, p):
        q = form.square(ctx, vector)
        yield from subtracted(ctx, p, q, weight, later(form.at, ctx, vector), cost, "a square")
    norms = {form: _norms(ctx, form, [p, *facts]) if form.is_norm else [] for form in available}
    every = [norm for found in norms.values() for norm in found]
    for form in available:
        yield from _schwarz(ctx, p, form, norms[form])
    for whole in (norm for norm in every if _is_taken_away(ctx, p, norm.value)):
        yield from by_totals(ctx, p, whole)
        yield from by_triangles(ctx, p, whole, norms[whole.form])
        if whole.form.is_euclidean:
            yield from by_stretches(ctx, p, whole, ctx.cached(_operators, p, *facts) or [], every)
    yield from _under_roots(ctx, p)
    yield from _hoelder(ctx, p, facts)
    yield from _entrywise(ctx, p, facts)
    yield from by_spectra(ctx, p)
    yield from _of_matrices(ctx, p, facts)
    yield from by_trace_products(ctx, p)


def _operators(ctx: Context, *terms: Poly) -> list[Operator]:
    return operators_of(ctx, list(terms))


def _is_taken_away(ctx: Context, p: Poly, value: Poly) -> bool:
    weight = divide(p, (value.atom,))[0] if value.atom else ZERO
    return any(may_be_nonnegative(ctx, Poly({monomial: -c})) for monomial, c in weight.terms.items())


def completions(ctx: Context, available: list[Form], p: Poly) -> Iterator[tuple[Form, Poly, Poly, float]]:
    """Multiples of squares to take from p: with all the cross terms of a vector, with one, or with none."""
    for form in available:
        seen = set()
        for found in squares(ctx, form, p, islice(hidden_vectors(p, form.size), 2) if form.is_euclidean else ()):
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


def _partner(ctx: Context, form: Form, p: Poly, vector: Poly) -> Poly | None:
    """What p multiplies the vector by, up to a common factor."""
    others = [u for size, u in vectors_in([p]) if size == form.size and not set(u.terms) & set(vector.terms)]
    if not (parts := linear_part(ctx, form, p, vector, others)):
        return None
    return sum((divided(weight, parts[0][0]) * u for weight, u in parts), ZERO)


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
        fact = later(form.schwarz, ctx, u, v, "product_below_roots")
        yield from _products(ctx, p, form.cross(ctx, u, v), limit, fact, cost, "Cauchy-Schwarz")
        if cost == KNOWN and (found := leader(y := form.cross(ctx, u, v))) and divide(p, (found[0],) * 2)[0].terms:
            q, key = form.square(ctx, u) * form.square(ctx, v) - y * y, as_poly(found[0]) * as_poly(found[0])
            yield from cancelled(ctx, p, q, key, later(form.schwarz, ctx, u, v), cost, "Cauchy-Schwarz")


def _of_matrices(ctx: Context, p: Poly, facts: list[Poly]) -> Iterator[Estimate]:
    """Cauchy-Schwarz for two matrices whose Frobenius norms are in sight."""
    is_wanted = any(map(is_trace, (*p.atoms(), *[a for b in p.atoms() if b.op == "abs" for a in b.args[0].atoms()])))
    for first, second in combinations(in_frobenius_norms(ctx, [p, *facts]) if is_wanted else (), 2):
        for other in (other for other in (second, second._replace(turned=True)) if other.sizes == first.sizes):
            matrix = o.function(PLACE, o.function(COLUMN, other.entry))
            fact = ctx.instance("frobenius_schwarz", m=first.rows, n=first.columns, MD=first.matrix, ME=matrix)
            yield from _below_magnitude(ctx, p, fact, "Cauchy-Schwarz")


def _below_magnitude(ctx: Context, p: Poly, fact: Fact | None, reason: str) -> Iterator[Estimate]:
    """By a fact that bounds the size of a product."""
    q = simplify(ctx, fact.formula.args[0]).poly if fact and fact.formula.args else ZERO
    for size in (atom for atom in q.atoms() if atom.op == "abs" and q.terms.get((atom,), 0) < 0):
        y = size.args[0] * -q.terms[size,]
        yield from _products(ctx, p, y, q + o.absolute(y), later(concluded, ctx, q, fact), KNOWN, reason)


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
        if body and body.op == "abs" and not node.args[0].terms and (op == "sum" or is_unfiltered(node)):
            found.append((node.args[1], body.args[0]))
    return found


def _bounded_entries(formula: Node, p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """A vector whose entries the formula bounds in size, or the rows of such a matrix at the indices in p."""
    if not (ends := range_of(formula)) or ends[0].terms:
        return
    for part in disjuncts(o.apply(formula.args[0], as_poly(PLACE))):
        sizes = [atom for atom in part.args[0].atoms() if atom.op == "abs"] if part.op == "ge" else []
        yield from ((ends[1], atom.args[0]) for atom in sizes if PLACE in atom.free)
        for row in (var for var in p.free if var.integer and var.args[1]) if part.op == "all" else ():
            yield from _bounded_entries(o.substitute(part, {PLACE: as_poly(row)}), ZERO)


def _hoelder(ctx: Context, p: Poly, facts: list[Poly]) -> Iterator[Estimate]:
    sums, peaks = _magnitudes([p, *facts], "sum"), _magnitudes([p, *facts], "greatest")
    peaks += [found for fact in ctx.universals if sums for found in _bounded_entries(fact.formula, p)]
    insides = [p, *[atom.args[0] for atom in p.atoms() if atom.op == "abs"]]
    for form in (form for size in dict.fromkeys(size for size, _ in sums + peaks) for form in euclidean(ctx, size)):
        us, vs = ([u for size, u in found if size == form.size] for found in (sums, peaks))
        for name, u in (*product(("squares_below_peak", "peak_below_norm"), vs), *product(_OF_MAGNITUDES, us)):
            fact = ctx.rule(name, a=0, b=form.size, g=o.function(PLACE, u))
            q = simplify(ctx, fact.formula.args[0]).poly if fact and fact.formula.args else ZERO
            for key in [m[0] for m, c in q.terms.items() if c < 0 and len(m) == 1 and m[0] in p.atoms()][:1]:
                yield from cancelled(ctx, p, q, as_poly(key), later(concluded, ctx, q, fact), KNOWN + 0.3, "Hölder")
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
                proof = later(follows, ge(limit.poly - o.absolute(y)), fact, limit.fact, size.fact)
                yield from _products(ctx, p, y, limit.poly, proof, cost, "Hölder")


def _entrywise(ctx: Context, p: Poly, facts: list[Poly]) -> Iterator[Estimate]:
    """The form of a matrix whose entries are all small, at vectors whose sums of magnitudes are in sight."""
    sums = _magnitudes([p, *facts], "sum")[:MAX_SIDES]
    for fact in (fact for fact in ctx.universals if sums and range_of(fact.formula)):
        rows = (part for part in disjuncts(o.apply(fact.formula.args[0], as_poly(ROW))) if part.op == "all")
        for gap in (
            part.args[0] for row in rows for part in disjuncts(o.apply(row.args[0], as_poly(COLUMN))) if part.op == "ge"
        ):
            size = next((atom for atom in gap.atoms() if atom.op == "abs" and gap.terms.get((atom,)) == -1), None)
            if not size or not size.free.issuperset((ROW, COLUMN)):
                continue
            for (m, u), (n, v) in product(sums, sums):
                values = {"vw": o.function(PLACE, u), "vx": o.function(PLACE, v), "MD": as_matrix(size.args[0])}
                found = ctx.instance("entrywise_hoelder", m=m, n=n, x=gap + as_poly(size), **values)
                if found and fact.formula in found.hypotheses:
                    yield from _below_magnitude(ctx, p, cut(found, fact), "Hölder")
