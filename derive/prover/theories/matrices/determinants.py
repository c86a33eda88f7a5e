"""The sign of a determinant, and that of a product, a multiple, an inverse and an update of rank one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product

from derive.kernel import Fact, discharge, generalize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, eq, ge, ne, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, all_proved, kept, opened, with_premises, with_proofs
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, common_factor, divide, is_closed, poly_of
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.matrices.algebra import entries_reduced, lasting, normal_vector, with_side_conditions
from derive.prover.theories.matrices.convexity import taken_at
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.forms import size_of, vectors_in
from derive.prover.theories.matrices.networks import COLUMN, PLACE, ROW, as_matrix, rank_one_update, sides
from derive.prover.theories.matrices.orders import norm_forms

DEFINITE_WORK = 3_000
_REGULAR = ("image_nonzero", "regular_form")


def sign_of_det(ctx: Context, size: Poly, matrix: Node) -> Fact | None:
    turned = as_matrix(o.apply(matrix, as_poly(COLUMN), as_poly(ROW)))
    entry, mirrored = (o.apply(each, as_poly(PLACE), as_poly(COLUMN)) for each in (matrix, turned))
    is_regular, is_turned_regular = (ne(o.BUILD["det"](size, each)) in ctx.known for each in (matrix, turned))
    is_likely = not (is_regular or is_turned_regular) or not normal_vector(ctx, size, entry - mirrored, size).terms
    if is_likely and (fact := if_definite(ctx, "det_positive", n=size, MA=matrix)):
        return fact
    if is_turned_regular:
        turned = as_matrix(o.BUILD["inverse_entry"](size, turned, as_poly(COLUMN), as_poly(ROW)))
    return None if is_regular else with_side_conditions(ctx, "det_of_invertible", n=size, MA=matrix, MB=turned)


def if_definite(ctx: Context, name: str, /, **values: Poly | Node) -> Fact | None:
    """The conclusion of a lemma whose one premise on vectors is that a form is positive."""

    def prove(premise: Node) -> Fact | None:
        attempt = partial(ctx.session.at_most, DEFINITE_WORK, _definite, ctx, premise)
        return ctx.known.get(premise) or kept(ctx, (_definite, premise), ctx.session.once, premise, attempt)

    instance = ctx.instance(name, **values)
    proofs = all_proved(filter(over_vectors, instance.hypotheses), prove) if instance else None
    return None if proofs is None else with_proofs(ctx, instance, *proofs)


def _definite(ctx: Context, premise: Node) -> Fact | None:
    """From what is known of all vectors, at the one in question, and the signs of the terms."""
    code, body = opened(ctx, premise.args[0])
    goal = next((part for part in disjuncts(body) if part.op == "gt"), None)
    if goal is None or not ctx.may_hold(body):
        return None
    guard = negate(next((part for part in disjuncts(body) if part is not goal), negate(goal)))
    inner, some = ctx.assuming(guard), o.coordinate(as_poly(code), as_poly(PLACE))
    step = simplify(inner, goal.args[0])
    facts = [taken_at(inner, fact, some) for fact in ctx.universals if over_vectors(fact.formula)]
    norms = [node for fact in ctx.stated for node in closed_nodes(fact.formula, "opnorm")]
    images = [(size, u) for size, u in vectors_in([step.poly]) if code in u.free]
    facts += [
        taken_at(inner, fact, u)
        for fact in ctx.universals
        if _is_strict(fact.formula)
        for size, u in images
        if size == size_of(fact.formula) and u != some
    ]
    facts += _regular(inner, images, step.poly.atoms())
    for fact in (*facts, *[form.at(inner, some) for form in norm_forms(ctx, norms)[0]]):
        inner.add(fact, stated=True)
    for fact in inner.stated[len(ctx.stated) :]:
        for part in disjuncts(fact.formula):
            inner.add(simplify(inner, part.args[0]).fact if part.op in ("ge", "gt") else None)
        inner.add(simplified_fact(inner, fact) if fact.formula.op != "or" else None, stated=True)
    for term in step.poly.terms:
        inner.add(inner.prove(ge(poly_of(term))))
    normal = o.BUILD["gt"](step.poly)
    fact = inner.prove(normal, LINEAR) or by_numbers(inner, normal, NORMAL)
    fact = fact and follows(goal, fact, step.fact)
    return fact and generalize(code, weaken(discharge(guard, fact), body))


def _is_strict(formula: Node) -> bool:
    return over_vectors(formula) and any(part.op == "gt" for part in disjuncts(formula.args[0].args[1]))


def _regular(ctx: Context, vectors: list[tuple[Poly, Poly]], wanted: list[Node]) -> Iterator[Fact | None]:
    """A matrix with an inverse takes no other vector to 0, and if it is semidefinite it is definite."""
    dets = [formula.args[0].atom for formula in ctx.known if formula.op == "ne"]
    regular = [det.args for det in dets if det and det.op == "det"]
    for formula in (fact.formula for fact in ctx.universals if _is_strict(fact.formula)):
        names = [var for var in formula.free if var.args[2] == 2]
        regular += [(size_of(formula), as_matrix(o.at(var, as_poly(ROW), as_poly(COLUMN)))) for var in names[:1]]
    for length, u in sorted(vectors, key=lambda vector: -vector[1].height):
        for (size, matrix), name in product([each for each in regular if each[0] == length], _REGULAR):
            instance = ctx.instance(name, n=size, MA=matrix, vx=o.function(PLACE, u))
            zero = next((h for h in instance.hypotheses if h.op == "ge"), None) if instance else None
            if instance and zero and not set(simplify(ctx, zero.args[0]).poly.atoms()).isdisjoint(wanted):
                yield with_premises(discharge(zero, instance), partial(lasting, ctx))
                wanted += simplify(ctx, instance.formula.args[0]).poly.atoms()


def of_det(ctx: Context, size: Poly, matrix: Node) -> Fact | None:
    if found := entries_reduced(ctx, (size, size), matrix):
        return with_proofs(ctx, ctx.instance("det_equal", n=size, MA=matrix, MB=found[0]), found[1])
    entry = o.apply(matrix, as_poly(ROW), as_poly(COLUMN))
    facts = (with_side_conditions(ctx, name, n=size, **values) for name, values in _laws(size, matrix, entry))
    return next(filter(None, facts), None) if entry.terms else None


def _laws(size: Poly, matrix: Node, entry: Poly) -> Iterator[tuple[str, dict[str, Poly | Node]]]:
    if entry == o.indicator(eq(as_poly(ROW) - as_poly(COLUMN))):
        yield "det_rank_one", dict.fromkeys(("vx", "vy"), o.function(ROW, ZERO))
    numbers = tuple(atom for atom in common_factor(entry) if atom.free.isdisjoint((ROW, COLUMN)))
    if (scale := poly_of(numbers) * abs(o.primitive(entry)[0])) != ONE:
        yield "det_multiple", {"x": scale, "MA": as_matrix(divide(entry, numbers)[0] * (1 / scale.leading()))}
    if (atom := entry.atom) and atom.op == "inverse_entry" and atom.args[2] == as_poly(ROW) and is_closed(atom.args[1]):
        yield "det_of_inverse", {"MA": atom.args[1]}
    for length, *pair in sides(entry.atom) if entry.atom else ():
        left, right = pair if ROW in pair[0].free else pair[::-1]
        if length == size and COLUMN not in left.free and ROW not in right.free:
            factors = o.function(ROW, o.function(PLACE, left)), o.function(PLACE, o.function(COLUMN, right))
            yield "det_product", {"MA": factors[0], "MB": factors[1], "MC": matrix}
    if update := rank_one_update(matrix):
        yield "det_update", update


def positive_traces(ctx: Context, terms: list[Node]) -> Iterator[Fact | None]:
    """The trace and the operator norm of a named matrix that is definite."""
    for rows, columns, matrix in (node.args for term in terms[:1] for node in closed_nodes(term, "opnorm")):
        is_named = rows == columns and o.apply(matrix, as_poly(ROW), as_poly(COLUMN)).atom
        yield if_definite(ctx, "opnorm_positive", n=rows, k=ZERO, MA=matrix) if is_named else None
    for atom in dict.fromkeys(atom for term in terms for atom in closed_nodes(term, "sum")):
        var, entry = atom.args[2].args[0], atom.args[2].args[1].atom
        if entry and entry.op == "at" and entry.args[1:] == (as_poly(var),) * 2:
            matrix = as_matrix(o.at(entry.args[0], as_poly(ROW), as_poly(COLUMN)))
            yield if_definite(ctx, "trace_positive", n=atom.args[1], MA=matrix)
