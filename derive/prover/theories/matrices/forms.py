"""Quadratic forms that are never negative, and the vectors that a polynomial holds.

The squared norm is one such form. So is x'Ax for a semidefinite A, and what an operator norm leaves to spare.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from derive.kernel import Fact, combine, generalize, specialize, split
from derive.kernel import operators as o
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.structure import closed_nodes, divide, nodes_in, root_of
from derive.prover.theories.matrices.algebra import algebra_of, established, lasting, over_vectors
from derive.prover.theories.matrices.networks import PLACE, ROW, head, network, sides

MAX_VECTORS = 14
_CODE = variable("#code", serial=1)
ANY_VECTOR = o.function(PLACE, o.coordinate(as_poly(_CODE), as_poly(PLACE)))


def as_code(vector: Poly) -> Poly:
    """The real at which "for all vectors" speaks of this one."""
    return o.BUILD["vector"](o.function(PLACE, vector))


class Form(NamedTuple):
    """`fact` says that the form is at least 0 at all vectors of the size."""

    size: Poly
    fact: Fact
    is_euclidean: bool = False

    def square(self, ctx: Context, u: Poly) -> Poly:
        return algebra_of(ctx).reduced(ctx, _value(self.fact.formula, u)).poly

    def cross(self, ctx: Context, u: Poly, v: Poly) -> Poly:
        formula = self.fact.formula
        return algebra_of(ctx).reduced(ctx, (_value(formula, u + v) - _value(formula, u - v)) * o.inverse(ONE * 4)).poly

    def at(self, ctx: Context, u: Poly) -> Fact:
        """That `square` is at least 0."""
        fact = specialize(self.fact, as_code(u))
        step = algebra_of(ctx).reduced(ctx, _value(self.fact.formula, u))
        return combine([(1, fact), (-1, step.fact)])

    def schwarz(self, ctx: Context, u: Poly, v: Poly, name: str | None = None, /, **values: Poly) -> Fact | None:
        """That the square of `cross` is at most the product of the squares, or a lemma with that premise."""
        t, table = ctx.session.fresh(), {"x": self.square(ctx, u), "y": self.cross(ctx, u, v), "z": self.square(ctx, v)}
        every = generalize(t, self.at(ctx, u * as_poly(t) + v))
        fact = with_proofs(ctx, ctx.instance("discriminant", **table), every)
        if not name:
            return fact
        return with_proofs(ctx, ctx.instance(name, **table, **values), fact, self.at(ctx, u), self.at(ctx, v))


@lru_cache(maxsize=10_000)
def _value(formula: Node, u: Poly) -> Poly:
    var, body = formula.args[0].args
    return o.substitute(body.args[0], {var: as_code(u)})


def size_of(formula: Node) -> Poly | None:
    """Of the vectors that the formula runs over."""
    var = formula.args[0].args[0]
    for node in nodes_in(formula):
        if node.op in ("sum", "code"):
            index, body = node.args[2].args
            if o.coordinate(as_poly(var), as_poly(index)).atom in nodes_in(body):
                return node.args[1]
    return None


def _as_form(fact: Fact | None, is_euclidean: bool = False) -> list[Form]:
    if fact and _CODE in fact.formula.free:
        fact = generalize(_CODE, fact)
    if not fact or not over_vectors(formula := fact.formula) or formula.args[0].args[1].op != "ge":
        return []
    some = o.coordinate(as_poly(_CODE), as_poly(PLACE))
    size = size_of(formula) if _value(formula, some * 2) == _value(formula, some) * 4 else None
    return [Form(size, fact, is_euclidean)] if size else []


def euclidean(ctx: Context, size: Poly) -> list[Form]:
    return _as_form(ctx.instance("squared_norm_nonnegative", n=size, vx=ANY_VECTOR), True)


def forms(ctx: Context, terms: Iterable[Poly]) -> list[Form]:
    """Those that are stated, and those that the terms call for."""
    terms = list(terms)
    stated = [form for fact in ctx.universals for form in _as_form(fact)]
    found = [*stated]
    for size in dict.fromkeys(size for size, _ in vectors_in(terms)):
        found += euclidean(ctx, size)
    for node in dict.fromkeys(node for term in terms for node in nodes_in(term)):
        if node.op == "opnorm" and node in closed_nodes(node, "opnorm"):
            found += _as_form(ctx.instance("opnorm_bound", m=node.args[0], n=node.args[1], MD=node.args[2]))
            if node.args[0] == node.args[1]:
                within = ctx.instance("form_within_opnorm", n=node.args[0], MA=node.args[2], vx=ANY_VECTOR)
                sided = [form for part in (split(within) if within else ()) for form in _as_form(part)]
                found, stated = [*found, *sided], [*stated, *sided]
        elif node.op == "inverse_entry" and any(closed_nodes(node.args[1], "function")):
            definite = ctx.instance("det_positive", n=node.args[0], MA=node.args[1])
            for premise in definite.hypotheses if definite else ():
                if over_vectors(premise) and premise.args[0].args[1].op == "ge":
                    found += _as_form(lasting(ctx, premise))
            found += ctx.cached(_above_inverse, *node.args[:2], tuple(stated)) or []
    for first, second in combinations(stated, 2):
        found += ctx.cached(_between, first, second) or []
    return list({form.fact.formula: form for form in reversed(found)}.values())[::-1]


def _above_inverse(ctx: Context, size: Poly, matrix: Node, stated: tuple[Form, ...]) -> list[Form]:
    """A matrix that is above a multiple of the identity has an inverse below the reciprocal multiple."""
    some, entry = o.apply(ANY_VECTOR, as_poly(PLACE)), o.apply(matrix, as_poly(ROW), as_poly(PLACE))
    length = algebra_of(ctx).reduced(ctx, o.summation(ZERO, size, o.function(PLACE, some * some))).poly
    floors = [divide(entry, tuple(unit(as_poly(ROW)).atoms()))[0]]
    floors += [-multiple_in(form.square(ctx, some), length) for form in stated if form.size == size]
    for floor in dict.fromkeys(floors) if not ctx.session.lemmas_before else ():
        is_number = floor.terms and floor.leading() > 0 and not floor.height and ROW not in floor.free
        if is_number and (
            fact := established(ctx, "inverse_below_multiple", n=size, MA=matrix, x=floor, vx=ANY_VECTOR)
        ):
            return _as_form(fact)
    return []


def spreads(ctx: Context) -> Iterator[Fact | None]:
    """A matrix between two multiples of the identity puts those multiples in order."""
    for pair in combinations([form for fact in ctx.universals for form in _as_form(fact)], 2):
        if values := _complements(ctx, *pair):
            yield established(ctx, "sum_of_complements", **values)


def _between(ctx: Context, first: Form, second: Form) -> list[Form]:
    values = _complements(ctx, first, second)
    return _as_form(established(ctx, "product_of_complements", **values, vx=ANY_VECTOR)) if values else []


def _complements(ctx: Context, first: Form, second: Form) -> dict[str, Poly | Node]:
    """The first matrix, and the multiple of the identity that the two add up to, if they do."""
    some, size = o.apply(ANY_VECTOR, as_poly(PLACE)), first.size
    if size != second.size or ctx.session.lemmas_before:
        return {}
    length = algebra_of(ctx).reduced(ctx, o.summation(ZERO, size, o.function(PLACE, some * some))).poly.atom
    scale, rest = divide(first.square(ctx, some) + second.square(ctx, some), (length,)) if length else (ZERO, ONE)
    return {} if rest.terms else {"n": size, "MA": matrix_of(ctx, first), "x": scale}


def unit(index: Poly) -> Poly:
    """The vector that is 1 at the index, and 0 elsewhere."""
    return o.indicator(o.BUILD["eq"](as_poly(PLACE) - index))


def at_entries(ctx: Context, p: Poly) -> Iterator[Fact]:
    """What the stated forms say of the entries of their matrices that are in p."""
    for form in (form for fact in ctx.universals for form in _as_form(fact)):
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


def vectors_in(terms: Iterable[Poly]) -> list[tuple[Poly, Poly]]:
    """Each vector that stands in an inner product outside all sums, with its size."""
    atoms = (atom for term in terms for atom in _outer_sums(term))
    return list({(size, u): None for atom in atoms for size, *pair in sides(atom) for u in pair})


def _outer_sums(p: Poly) -> Iterator[Node]:
    for atom in p.atoms():
        if atom.op == "sum":
            yield atom
        elif atom.op in ("sqrt", "abs", "max", "inverse", "log"):
            yield from (inner for part in atom.args for inner in _outer_sums(part))


def leader(p: Poly) -> tuple[Node, Poly] | None:
    """The longest product of vectors and matrices in p, and its coefficient."""
    sums = [atom for atom in p.atoms() if atom.op == "sum"]
    atom = max(sums, key=lambda atom: (len(network((atom,)).factors), atom.key), default=None)
    return (atom, divide(p, (atom,))[0]) if atom else None


def ratio(p: Poly, q: Poly) -> Poly:
    found = exact_quotient(p, q) if p.terms else p
    return p * o.inverse(q) if found is None else found


def multiple_in(p: Poly, q: Poly) -> Poly:
    """The multiple of q that has the same share of q's leader as p has."""
    found = leader(q)
    return ratio(divide(p, (found[0],))[0], found[1]) if found else ZERO


def _may_be_in(ctx: Context, form: Form, p: Poly, u: Poly, v: Poly) -> bool:
    """Whether some product in p has the factors of the product of u and v. It spares bringing that to normal form."""
    raw = _value(form.fact.formula, u + v) - _value(form.fact.formula, u - v)
    rewritten = {head(factor) for rule in algebra_of(ctx).rules for factor in rule.pattern.factors}
    present = {_letters(atom) for atom in p.atoms() if atom.op == "sum"}
    for letters in (_letters(atom) for atom in raw.atoms() if atom.op == "sum"):
        may_shrink = any(letter[0] in ("inverse_entry", "indicator") or letter in rewritten for letter in letters)
        if letters in present or (may_shrink and len(letters) <= 2 * max(map(len, present), default=0) + 1):
            return True
    return False


def _letters(atom: Node) -> tuple[tuple[object, ...], ...]:
    return tuple(sorted(map(head, network((atom,)).factors), key=repr))


def linear_part(ctx: Context, form: Form, p: Poly, u: Poly, others: list[Poly]) -> list[tuple[Poly, Poly]]:
    """Multiples of other vectors, whose products with u are what p has of such products."""
    others = [v for v in others if _may_be_in(ctx, form, p, u, v)]
    crosses = [(v, cross, found) for v in others if (found := leader(cross := form.cross(ctx, u, v)))]
    parts = []
    for v, cross, _ in sorted(crosses, key=lambda entry: -len(network((entry[2][0],)).factors)):
        if (weight := multiple_in(p, cross)).terms:
            parts.append((weight, v))
            p -= weight * cross
    return parts


class Square(NamedTuple):
    """The terms with the pivot are weight*Q(pivot) + 2*B(pivot, the sum of the parts)."""

    weight: Poly
    pivot: Poly
    parts: list[tuple[Poly, Poly]]

    def vector(self, scale: int = 1) -> Poly:
        return sum((ratio(c * scale, self.weight * 2) * v for c, v in self.parts), self.pivot)


def squares(ctx: Context, form: Form, p: Poly) -> Iterator[Square]:
    """Each way to begin completing a square in p."""
    vectors = [u for size, u in vectors_in([p]) if size == form.size][:MAX_VECTORS]
    for u in vectors:
        ctx.session.spend(4)
        if _may_be_in(ctx, form, p, u, u) and (weight := multiple_in(p, square := form.square(ctx, u))).terms:
            others = [v for v in vectors if v != u]
            yield Square(weight, u, linear_part(ctx, form, p - weight * square, u, others))


def roots(ctx: Context, form: Form, p: Poly, whole: bool) -> Iterator[Poly]:
    """A vector whose square is p. If not `whole`, vectors with a square of which p has all terms in proportion."""
    for found in sorted(squares(ctx, form, p), key=lambda found: (found.weight != ONE, found.weight.value is None)):
        square = form.square(ctx, u := found.vector())
        if not whole and all(divide(p - found.weight * square, (a,))[0] == ZERO for a in square.atoms() if a.height):
            yield u
        elif whole and (root := root_of(found.weight)):
            root *= o.sqrt(as_poly(found.weight.leading() / (root * root).leading()))
            scaled = sum((ratio(c, root * 2) * v for c, v in found.parts), found.pivot * root)
            if form.square(ctx, scaled) == p:
                yield scaled
                return
