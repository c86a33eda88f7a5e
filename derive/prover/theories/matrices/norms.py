"""Bounds on the norm of a vector, as moves: the triangle inequality, and the operator norm of a matrix in front.

A vector is divided by a vector or a matrix whose norm is in sight, and what remains is a new vector. So a term is
added and subtracted where nobody wrote that down.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact, combine, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly, with_proofs
from derive.prover.core.moves import Estimate, Proof, Reduction, by_instance, cancelled, established, later, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import divided
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, common_factor, divide, has, is_closed, nodes_in, poly_of
from derive.prover.core.totals import Total, operators_in, over
from derive.prover.theories.matrices.algebra import normal_vector
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.forms import (
    Form,
    concluded,
    euclidean,
    leader,
    norm_of,
    roots,
    squares,
    vectors_in,
)
from derive.prover.theories.matrices.networks import (
    COLUMN,
    PLACE,
    ROW,
    applications,
    as_matrix,
    is_coordinates,
    network,
    words,
)
from derive.prover.theories.matrices.orders import definite_forms, forms, levels

KNOWN, NEW = 0.7, 1.6
MAX_SIDES, MAX_WORDS = 3, 6


class Norm(NamedTuple):
    form: Form
    vector: Poly
    value: Poly


def by_triangles(ctx: Context, p: Poly, whole: Norm, norms: list[Norm]) -> Iterator[Estimate]:
    form, vector = whole.form, normal_vector(ctx, whole.form.size, whole.vector)
    others = [normal_vector(ctx, form.size, norm.vector) for norm in norms if norm != whole]
    options = [(parts, KNOWN) for parts in _decompositions(ctx, form.size, vector, others, MAX_SIDES)]
    if not options and 1 < len(found := words(vector)) <= MAX_WORDS:
        known = [(other, word) for other in others for word in words(other) if word in found]
        pieces = [(divided(found[word], words(other)[word]), other) for other, word in known]
        for k, (weight, piece) in enumerate([*pieces, *[(weight, poly_of(word)) for word, weight in found.items()]]):
            rest = normal_vector(ctx, form.size, vector - weight * piece)
            options.append(([(weight, piece), (ONE, rest)], KNOWN + 0.4 if k < len(pieces) else NEW))
    for parts, cost in options:
        signed = [_signed(ctx, weight, piece) for weight, piece in parts]
        q = sum((size * norm_of(ctx, form, piece) for size, piece in signed), ZERO) - whole.value
        yield from cancelled(ctx, p, q, whole.value, later(_triangle, ctx, form, signed, q), cost, "triangle")


def _signed(ctx: Context, weight: Poly, vector: Poly) -> tuple[Poly, Poly]:
    """The same multiple with a weight that is not negative. One of unknown sign goes into the vector."""
    for sign in (1, -1):
        if ctx.may_hold(ge(weight * sign)) and briefly(ctx, ge(weight * sign)):
            return weight * sign, vector * sign
    return ONE, vector * weight


def _decompositions(
    ctx: Context, size: Poly, vector: Poly, others: list[Poly], room: int
) -> Iterator[list[tuple[Poly, Poly]]]:
    """The vector as a sum of multiples of the others."""
    if not vector.terms:
        yield []
        return
    word, wanted = next(iter(words(vector).items()))
    for other in others if room else ():
        ctx.session.spend(2)
        if offered := words(other).get(word):
            rest = vector - (weight := divided(wanted, offered)) * other
            rest = normal_vector(ctx, size, rest) if weight.free else rest
            for parts in _decompositions(ctx, size, rest, [v for v in others if v != other], room - 1):
                yield [(weight, other), *parts]


def _triangle(ctx: Context, form: Form, parts: list[tuple[Poly, Poly]], q: Poly, *more: Fact) -> Fact | None:
    facts, so_far = [], ZERO
    for size, vector in parts:
        ctx.add(briefly(ctx, ge(size)))
        if not (fact := form.schwarz(ctx, so_far, vector, "root_of_sum_below_roots", v=size)):
            return None
        facts.append((1, fact))
        so_far += vector * size
    return concluded(ctx, q, combine(facts), *more)


def by_totals(ctx: Context, p: Poly, norm: Norm) -> Iterator[Estimate]:
    """The norm of a sum or a mean of vectors is at most the sum or the mean of their norms."""
    for total in operators_in(ctx, norm.vector)[:2]:
        inner, var = total.inside(ctx)
        merged = total.merge(ctx, norm.vector, var)
        if merged and (not merged.rest.terms or total.mass == ONE) and not is_coordinates(ctx, total):
            # A factor in front stays outside the root, where it can meet the hypotheses.
            term = merged.body + merged.rest
            factor = tuple(atom for atom in common_factor(term) if PLACE not in atom.free)
            if not briefly(inner, ge(scale := poly_of(factor))):
                factor, scale = (), ONE
            term = divide(term, factor)[0]
            limit = total.total(var, scale * norm_of(inner, norm.form, term))
            proof = later(_norm_of_total, ctx, total, norm, scale, term, limit)
            yield from cancelled(ctx, p, limit - norm.value, norm.value, proof, KNOWN + 0.3, "triangle")


def _norm_of_total(ctx: Context, total: Total, norm: Norm, scale: Poly, term: Poly, limit: Poly) -> Fact | None:
    """Take the inner product of each term with the whole."""
    inner, form, square = total.inside(ctx)[0], norm.form, norm.form.square(ctx, norm.vector)
    cross, sign = form.cross(inner, norm.vector, term), briefly(inner, ge(scale))
    gap = norm.value * norm_of(inner, form, term) - cross
    facts = form.schwarz(inner, norm.vector, term, "product_below_roots"), ctx.instance("abs_bounds", x=cross)
    if not (facts[0] and facts[1] and sign and (each := follows(ge(gap), facts[0], *split(facts[1])))):
        return None
    whole = total.lift(ctx, times(Positive(scale, False, sign), Positive(gap, False, each)).fact, scale * gap)
    below = whole and concluded(ctx, norm.value * limit - square, whole)
    instance = ctx.instance("root_below_cofactor", x=square, y=limit)
    return with_proofs(ctx, instance, below, form.at(ctx, norm.vector), effort=NORMAL)


class Operator(NamedTuple):
    """A matrix, or its transpose if it is `turned`."""

    rows: Poly
    columns: Poly
    matrix: Node
    turned: bool = False

    @property
    def sizes(self) -> tuple[Poly, Poly]:
        """Of an image, and of an operand."""
        return (self.columns, self.rows) if self.turned else (self.rows, self.columns)

    @property
    def entry(self) -> Poly:
        return o.apply(self.matrix, *map(as_poly, (COLUMN, PLACE) if self.turned else (PLACE, COLUMN)))

    @property
    def norm(self) -> Poly:
        return o.BUILD["opnorm"](self.rows, self.columns, self.matrix)

    def stretches(self, ctx: Context, vector: Poly) -> Fact | None:
        name, slot = ("opnorm_stretches_rows", "vw") if self.turned else ("opnorm_stretches", "vx")
        return ctx.instance(name, m=self.rows, n=self.columns, MD=self.matrix, **{slot: o.function(PLACE, vector)})


def _image(size: Poly, entry: Poly, vector: Poly) -> Poly:
    return o.summation(ZERO, size, o.function(COLUMN, entry * o.substitute(vector, {PLACE: as_poly(COLUMN)})))


def operators_of(ctx: Context, terms: list[Poly]) -> list[Operator]:
    """The matrices of which the terms hold a norm: the spectral one, or Frobenius's."""
    found = [Operator(*node.args) for term in terms for node in closed_nodes(term, "opnorm")]
    found += in_frobenius_norms(ctx, terms)
    return [each._replace(turned=turned) for each in dict.fromkeys(found) for turned in (False, True)]


def in_frobenius_norms(ctx: Context, terms: list[Poly]) -> list[Operator]:
    found = []
    for square in dict.fromkeys(root.args[0] for term in terms for root in closed_nodes(term, "sqrt")):
        if (lead := leader(square)) and not vectors_in([square]):
            inner, i = (rows := over(lead[0])).inside(ctx)
            body = merged.body if (merged := rows.merge(ctx, square, i)) and not merged.rest.terms else ZERO
            for form in (form for size, _ in vectors_in([body])[:1] for form in euclidean(ctx, size)):
                matrices = (o.function(i, o.function(PLACE, row)) for row in roots(inner, form, body, True))
                found += [Operator(rows.mass, form.size, matrix) for matrix in matrices]
    return found


def by_stretches(ctx: Context, p: Poly, whole: Norm, known: list[Operator], wanted: list[Norm]) -> Iterator[Estimate]:
    """Where the vector is a matrix times another, and perhaps a remainder."""
    size, vector = whole.form.size, normal_vector(ctx, whole.form.size, whole.vector)
    options = [(each, q, KNOWN) for each in known if each.sizes[0] == size for q in _operands(ctx, each, vector)]
    if _inverse_count(vector):  # A solution of a linear system is bounded in terms of itself.
        square = [each for each in known if each.sizes == (size, size)]
        options += [(each, vector * sign, KNOWN) for each in square for sign in (1, -1)]
    options += [(*found, KNOWN + 0.5) for found in _in_front(ctx, size, vector, wanted)]
    for operator, operand, cost in options:
        image = _image(operator.sizes[1], operator.entry, operand)
        rest = normal_vector(ctx, size, vector - image)
        for form in euclidean(ctx, operator.sizes[1]) if len(words(rest)) <= len(words(vector)) else ():
            q = operator.norm * norm_of(ctx, form, operand) + norm_of(ctx, whole.form, rest) - whole.value
            proof = later(_stretched, ctx, whole.form, operator, operand, image, rest, q)
            yield from cancelled(ctx, p, q, whole.value, proof, cost + 0.3 * bool(rest.terms), "operator norm")


def _stretched(
    ctx: Context, form: Form, operator: Operator, operand: Poly, image: Poly, rest: Poly, q: Poly
) -> Fact | None:
    if not (fact := operator.stretches(ctx, operand)):
        return None
    return _triangle(ctx, form, [(ONE, rest), (ONE, image)], q, fact) if rest.terms else concluded(ctx, q, fact)


def _operands(ctx: Context, operator: Operator, vector: Poly) -> Iterator[Poly]:
    """For each term of the matrix: the sum of the vectors that it is applied to."""
    rows, columns = operator.sizes
    for term, scale in words(normal_vector(ctx, rows, operator.entry, columns)).items():
        operand = ZERO
        for word, weight in words(vector).items():
            for length, front, tail in applications(word):
                is_alike = length == columns and front.free == poly_of(term).free
                if is_alike and normal_vector(ctx, rows, _image(columns, poly_of(term), tail)) == poly_of(word):
                    operand += divided(weight, scale) * tail
                    break
        yield from [operand] * bool(operand.terms)


def _in_front(ctx: Context, size: Poly, vector: Poly, wanted: list[Norm]) -> Iterator[tuple[Operator, Poly]]:
    """All that is applied to a vector whose norm is in sight, and an inverse that can be taken out."""
    applied = [(weight, *each) for word, weight in words(vector).items() for each in applications(word)]
    for norm in (norm for norm in wanted if norm.form.is_euclidean):
        operand = normal_vector(ctx, norm.form.size, norm.vector)
        for word, scale in list(words(operand).items())[:1]:
            entry = sum((divided(c, scale) * front for c, _, front, tail in applied if tail == poly_of(word)), ZERO)
            if entry.terms and size == norm.form.size:
                diagonal = o.indicator(o.BUILD["eq"](as_poly(PLACE) - as_poly(COLUMN)))
                entry += divided(words(vector).get(word, ZERO), scale) * diagonal
            if entry.terms:
                yield Operator(size, norm.form.size, _matrix(entry)), operand
    inverses = (node.args[:2] for node in nodes_in(vector) if node.op == "inverse_entry" and is_closed(node.args[1]))
    for matrix in dict.fromkeys(matrix for length, matrix in inverses if length == size):
        operand = normal_vector(ctx, size, _image(size, o.apply(matrix, as_poly(PLACE), as_poly(COLUMN)), vector))
        if _inverse_count(operand) < _inverse_count(vector):
            yield (
                Operator(size, size, as_matrix(o.BUILD["inverse_entry"](size, matrix, *map(as_poly, (ROW, COLUMN))))),
                operand,
            )


def _inverse_count(vector: Poly) -> int:
    return sum(factor.op == "inverse_entry" for word in words(vector) for factor in network(word).factors)


def _matrix(entry: Poly) -> Node:
    return as_matrix(o.substitute(entry, {PLACE: as_poly(ROW)}))


def by_spectra(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The operator norm of a semidefinite matrix, by a multiple of the identity that it is below."""
    for atom in (atom for atom in p.atoms() if atom.op == "opnorm" and atom.args[0] == atom.args[1]):
        size, matrix = atom.args[1:]
        for level in levels(ctx, size, matrix, forms(ctx, [p]), -1):
            if atom not in nodes_in(level):
                instance = ctx.instance("opnorm_of_symmetric", n=size, MA=matrix, x=level)
                yield from by_instance(ctx, p, instance, atom, KNOWN, "spectrum")


def by_duality(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The form of an inverse at x is at most c, if the product of x with every vector is bounded by the matrix's."""
    p = goal.args[0]
    for matrix, form in definite_forms(ctx, p) if goal.op == "ge" else ():
        for found in squares(ctx, form, p):
            entry = o.apply(matrix, as_poly(PLACE), as_poly(COLUMN))
            x = normal_vector(ctx, form.size, _image(form.size, entry, u := found.vector()))
            is_inverted = has(x, "inverse_entry")
            if not is_inverted and ctx.signs(found.weight) == {-1}:
                level = simplify(ctx, form.square(ctx, u) - p * o.inverse(found.weight)).poly
                instance = ctx.instance(
                    "inverse_form_at_most", n=form.size, MA=matrix, x=level, vx=o.function(PLACE, x)
                )
                if instance and level != form.square(ctx, u) and all(map(ctx.may_hold, instance.hypotheses)):
                    hardest = max(instance.hypotheses, key=lambda premise: (over_vectors(premise), premise.key))
                    yield Reduction(hardest, partial(_dual, ctx, p, instance, -found.weight), 0.0, "premise of duality")
                    return


def _dual(ctx: Context, p: Poly, instance: Fact, weight: Poly) -> Proof:
    fact = yield from established(ctx, instance)
    return concluded(ctx, p, (yield from scaled(ctx, weight, instance.formula.args[0], fact)))
