"""The order of matrices: which quadratic forms are known to be never negative, where some terms are in sight.

They are those that are stated, and what follows for a named matrix, an operator norm and an inverse. Two forms are
added where that removes a matrix, and multiplied where they enclose one between multiples of the identity.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, permutations

from derive.kernel import Fact, combine, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import either, ge, gt, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, with_premises
from derive.prover.core.signs import Positive, times
from derive.prover.core.state import Memo
from derive.prover.core.structure import closed_nodes, divide, has, is_closed, nodes_in, range_of
from derive.prover.theories.matrices.algebra import algebra_of, lasting, with_side_conditions
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.forms import (
    ANY_VECTOR,
    CODE,
    SOME,
    Form,
    as_form,
    concluded,
    euclidean,
    leader,
    may_be_in,
    unit,
    vectors_in,
)
from derive.prover.theories.matrices.networks import COLUMN, PLACE, ROW, as_matrix, network, sides

MAX_FORMS = 10
Square = tuple[Poly, Node]  # The size and the entries of a square matrix.
_DERIVED: Memo[tuple[object, ...], list[Form]] = Memo()


def stated_forms(ctx: Context) -> list[Form]:
    return [form for fact in ctx.universals for form in as_form(fact)]


def forms(ctx: Context, terms: Iterable[Poly]) -> list[Form]:
    terms, stated = list(terms), stated_forms(ctx)
    plain = [form for size in dict.fromkeys(size for size, _ in vectors_in(terms)) for form in euclidean(ctx, size)]
    nodes = [node for term in (*terms, *[fact.formula for fact in ctx.stated]) for node in nodes_in(term)]
    norms = frozenset(node for node in nodes if node.op == "opnorm" and is_closed(node))
    inverses = frozenset(node.args[:2] for node in nodes if node.op == "inverse_entry" and is_closed(node.args[1]))
    key, table = (*stated, algebra_of(ctx), norms, inverses), _DERIVED.of(ctx.session)
    found = table.get(key)
    if found is None or not all(h in ctx.known for form in found for h in form.fact.hypotheses):
        table[key] = stated  # The proofs of the others may ask for forms in turn.
        try:
            found = _derived(ctx, stated, sorted(norms, key=lambda node: node.key), sorted(inverses, key=_by_size))
        finally:
            del table[key]
        if ctx.session.work < ctx.session.limit:
            table[key] = found
    return list({form.fact.formula: form for form in reversed([*stated, *plain, *found])}.values())[::-1]


def _by_size(square: Square) -> tuple[int, int]:
    return len(nodes_in(square[1])), square[1].key


def norm_forms(ctx: Context, norms: Iterable[Node]) -> tuple[list[Form], list[Form]]:
    """What operator norms say of the form of a square matrix, and of the norm of an image."""
    sided, stretched = [], []
    for rows, columns, matrix in (node.args for node in norms):
        stretched += as_form(ctx.instance("opnorm_bound", m=rows, n=columns, MD=matrix))
        if rows == columns and (within := ctx.instance("form_within_opnorm", n=rows, MA=matrix, vx=ANY_VECTOR)):
            sided += [form for part in split(within) for form in as_form(part)]
    return sided, stretched


def _derived(ctx: Context, stated: list[Form], norms: list[Node], inverses: list[Square]) -> list[Form]:
    sided, stretched = norm_forms(ctx, norms)
    known = [*stated, *(named := list(_of_names(ctx))), *sided]
    known += [form for pair in combinations(known[:MAX_FORMS], 2) for form in _added(ctx, *pair)]
    found = [form for pair in combinations(known[:MAX_FORMS], 2) for form in _between(ctx, *pair)]
    own = {square: _shown(ctx, square[0], value_of(*square)) for square in inverses}
    definite = [square for square in inverses if own[square]]
    found += [form for square in definite for form in own[square]]
    found += [form for square in definite for form in _of_inverse(ctx, *square, known)]
    for (size, larger), (other, smaller) in permutations(definite[:3], 2) if not ctx.session.lemmas_before else ():
        if size == other and _may_be_above(ctx, value_of(size, larger) - value_of(size, smaller), stated):
            found += as_form(
                with_side_conditions(ctx, "inverse_reverses", n=size, MA=larger, MB=smaller, vx=ANY_VECTOR)
            )
    raised = [form for each in stated for form in _without_floor(ctx, each)]
    norms_here = {*stated, *named, *raised, *[form for square in definite for form in own[square]]}
    return [form._replace(is_norm=form in norms_here) for form in (*known, *raised, *stretched, *found)]


def _may_be_above(ctx: Context, gap: Poly, stated: list[Form]) -> bool:
    """Whether a difference of forms has nothing taken away, or only what a hypothesis takes away too."""
    taken = {
        atom for m, c in algebra_of(ctx).reduced(ctx, gap).poly.terms.items() if c < 0 for atom in m if atom.height
    }
    offered = {atom for form in stated for m, c in form.square(ctx, SOME).terms.items() if c < 0 for atom in m}
    return taken <= offered and ctx.may_hold(ge(gap))


def _without_floor(ctx: Context, form: Form) -> list[Form]:
    """A matrix that is above a multiple of the identity is semidefinite, if that multiple is."""
    length, plain = _length(ctx, form.size), euclidean(ctx, form.size)
    floor = -divide(form.square(ctx, SOME), tuple(length.atoms()))[0]
    if not (plain and floor.terms and (sign := ctx.prove(ge(floor)))):
        return []
    below = times(Positive(floor, False, sign), Positive(length, False, plain[0].at(ctx, SOME)))
    return as_form(combine([(1, form.at(ctx, SOME)), (1, below.fact)]))


def by_forms(ctx: Context, known: Sequence[Form], name: str, /, **values: Poly | Node) -> Fact | None:
    """The conclusion of a lemma. A premise that restates one of these forms needs no search."""

    def prove(premise: Node) -> Fact | None:
        if over_vectors(premise) and (body := o.apply(premise.args[0], as_poly(CODE))).op == "ge":
            for fact in filter(None, (concluded(ctx, body.args[0], form.at(ctx, SOME)) for form in known)):
                return generalize(CODE, fact)
        return lasting(ctx, premise)

    return with_premises(ctx.instance(name, **values), prove)


def definite_forms(ctx: Context, p: Poly) -> Iterator[tuple[Node, Form]]:
    """The matrices whose inverses are in p and are semidefinite, each with its form."""
    inverses = (node.args[:2] for node in nodes_in(p) if node.op == "inverse_entry" and is_closed(node.args[1]))
    for size, matrix in dict.fromkeys(inverses):
        yield from ((matrix, form) for form in _shown(ctx, size, value_of(size, matrix)))


def sign_of_form(ctx: Context, atom: Node) -> Fact | None:
    """A product that is a semidefinite form at one of its two vectors."""
    vectors = [
        (size, u) for size, *pair in sides(atom) for u in pair if u.free >= {*_ends(atom)} and len(_ends(atom)) < 2
    ]
    inverses = (form for _, form in definite_forms(ctx, as_poly(atom)))
    for form in chain(stated_forms(ctx), inverses) if vectors else ():
        for u in (u for size, u in vectors if size == form.size and may_be_in(ctx, form, as_poly(atom), u, u)):
            if form.square(ctx, u) == as_poly(atom):
                return form.at(ctx, u)
    return None


def _ends(atom: Node) -> set[Node]:
    """The families that have one summed index in the product, and so stand at its ends."""
    net = network((atom,))
    ends = (factor for factor in net.factors if sum(index.var in factor.free for index in net.indices) == 1)
    return {var for factor in ends if factor.op == "at" for var in factor.args[:1]}


def value_of(size: Poly, matrix: Node) -> Poly:
    """The matrix's form at an arbitrary vector."""
    entry = o.apply(matrix, as_poly(ROW), as_poly(PLACE))
    image = o.summation(ZERO, size, o.function(PLACE, entry * SOME))
    return o.summation(ZERO, size, o.function(ROW, o.apply(ANY_VECTOR, as_poly(ROW)) * image))


def _length(ctx: Context, size: Poly) -> Poly:
    return algebra_of(ctx).reduced(ctx, o.summation(ZERO, size, o.function(PLACE, SOME * SOME))).poly


def _shown(ctx: Context, size: Poly, value: Poly) -> list[Form]:
    return as_form(lasting(ctx, o.forall(CODE, ge(value)))) if ctx.may_hold(ge(value)) else []


def _of_names(ctx: Context) -> Iterator[Form]:
    """A square matrix that an equation defines, such as a covariance."""
    for rule in algebra_of(ctx).rules:
        (entry, *others), variables = rule.pattern.factors, rule.equation.variables
        if not others and entry.op == "at" and len(variables) == 2 and entry.args[1:] == (*map(as_poly, variables),):
            ends = {range_of(o.forall(var, either(*map(negate, rule.equation.guards)))) for var in variables}
            is_inverse = has(rule.equation.fact.formula, "inverse_entry")
            if len(ends) == 1 and (pair := ends.pop()) and not is_inverse:
                matrix = as_matrix(o.at(entry.args[0], as_poly(ROW), as_poly(COLUMN)))
                yield from _shown(ctx, pair[1], value_of(pair[1], matrix))


def _added(ctx: Context, first: Form, second: Form) -> list[Form]:
    """Their sum, where a matrix cancels and another is left."""
    if first.size != second.size or not (length := _length(ctx, first.size).atom):
        return []
    p, q = first.square(ctx, SOME), second.square(ctx, SOME)
    for term, c in p.terms.items():
        if length not in term and c * q.terms.get(term, 0) < 0:
            rest = divide(p - q * (c / q.terms[term]), (length,))[1]
            if 0 < len(rest.terms) <= 2:
                return as_form(combine([(1, first.at(ctx, SOME)), (-c / q.terms[term], second.at(ctx, SOME))]))
    return []


def levels(ctx: Context, size: Poly, matrix: Node, known: list[Form], side: int) -> list[Poly]:
    """Multiples of the identity that the matrix may be above, for the side 1, or below, for -1."""
    p, length = algebra_of(ctx).reduced(ctx, value_of(size, matrix)).poly * side, _length(ctx, size).atom
    if not length:
        return []
    own, rest = divide(p, (length,))
    found = []
    for q in (form.square(ctx, SOME) for form in known if form.size == size):
        if lead := leader(divide(q, (length,))[1]):
            weight = divide(rest, (lead[0],))[0] * o.inverse(lead[1])
            level, left = divide(p - weight * q, (length,))
            if weight.terms and not left.terms and ctx.prove(ge(weight)):
                found.append(level * side)
    return list(dict.fromkeys([*found, *[own] * (side > 0 and ctx.may_hold(ge(rest)))]))


def _of_inverse(ctx: Context, size: Poly, matrix: Node, known: list[Form]) -> Iterator[Form]:
    """A bound on a definite matrix is the reciprocal bound on its inverse."""
    for side, name in ((1, "inverse_below_multiple"), (-1, "inverse_above_multiple")):
        for level in levels(ctx, size, matrix, known, side)[:2] if not ctx.session.lemmas_before else ():
            if ctx.prove(gt(level), LINEAR) and (
                fact := by_forms(ctx, known, name, n=size, MA=matrix, x=level, vx=ANY_VECTOR)
            ):
                yield from as_form(fact)
                yield from _shown(ctx, size, (value_of(size, matrix) - level * _length(ctx, size)) * side)


def spreads(ctx: Context, goal: Poly) -> Iterator[Fact | None]:
    """A matrix between two multiples of the identity puts those multiples in order."""
    known = [form for form in forms(ctx, [goal]) if not form.is_euclidean] if stated_forms(ctx) else []
    for pair in combinations(known[:MAX_FORMS], 2):
        if values := _complements(ctx, *pair):
            yield by_forms(ctx, pair, "sum_of_complements", **values)


def _between(ctx: Context, first: Form, second: Form) -> list[Form]:
    values = _complements(ctx, first, second)
    return as_form(by_forms(ctx, [first, second], "product_of_complements", **values, vx=ANY_VECTOR)) if values else []


def _complements(ctx: Context, first: Form, second: Form) -> dict[str, Poly | Node]:
    """The first matrix, and the multiple of the identity that the two add up to, if they do."""
    if (size := first.size) != second.size or ctx.session.lemmas_before:
        return {}
    length = _length(ctx, size).atom
    scale, rest = divide(first.square(ctx, SOME) + second.square(ctx, SOME), (length,)) if length else (ZERO, ONE)
    # Both sides of an operator norm give no more than the norm itself.
    if rest.terms or (len(scale.terms) == 1 and any(closed_nodes(scale, "opnorm")) and scale.leading() == 2):
        return {}
    return {"n": size, "MA": matrix_of(ctx, first), "x": scale}


def at_entries(ctx: Context, p: Poly) -> Iterator[Fact]:
    """What the stated forms say of the entries of their matrices that are in p."""
    for form in stated_forms(ctx):
        for atom in p.atoms():
            places = [index for index in atom.args[1:] if index.integer][-2:] if atom.op == "at" else []
            if len(places) == 2 and atom.args[0] in form.fact.formula.free:
                u, v = map(unit, places)
                yield from (form.at(ctx, vector) for vector in dict.fromkeys((u, v, u + v, u - v)) if vector.terms)
                others = [v] if u != v else [w for size, w in vectors_in([p]) if size == form.size and not w.height]
                yield from filter(None, (form.schwarz(ctx, u, w) for w in others))


def matrix_of(ctx: Context, form: Form) -> Node:
    inner, i = ctx.for_each(ZERO, form.size)
    inner, j = inner.for_each(ZERO, form.size)
    return o.function(i, o.function(j, form.cross(inner, unit(as_poly(i)), unit(as_poly(j)))))
