"""Quadratic forms that are never negative, and the vectors that a polynomial holds.

The squared norm is one such form. So is x'Ax for a semidefinite A, and what an operator norm leaves to spare.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from derive.kernel import Fact, generalize, specialize
from derive.kernel import operators as o
from derive.kernel import square as squared
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.rewriting import divided
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import divide, has, is_closed, nodes_in, poly_of, root_of
from derive.prover.core.totals import RangeSum
from derive.prover.theories.matrices.algebra import algebra_of
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.networks import (
    COLUMN,
    PLACE,
    ROW,
    applications,
    head,
    network,
    pieces,
    sides,
    words,
)

MAX_VECTORS = 14
_ROOTS: Memo[tuple[object, ...], list[Poly]] = Memo()
CODE = variable("#code", serial=1)
ANY_VECTOR = o.function(PLACE, o.coordinate(as_poly(CODE), as_poly(PLACE)))
SOME = o.apply(ANY_VECTOR, as_poly(PLACE))


def as_code(vector: Poly) -> Poly:
    """The real at which "for all vectors" speaks of this one."""
    return o.BUILD["vector"](o.function(PLACE, vector))


class Form(NamedTuple):
    """`fact` says that the form is at least 0 at all vectors of the size."""

    size: Poly
    fact: Fact
    is_euclidean: bool = False
    is_norm: bool = True  # If not, it only compares two matrices, and no root of it is looked for.

    def square(self, ctx: Context, u: Poly) -> Poly:
        return self.cross(ctx, u, u)

    def cross(self, ctx: Context, u: Poly, v: Poly) -> Poly:
        return algebra_of(ctx).reduced(ctx, _product(self.fact.formula, u, v)).poly

    def at(self, ctx: Context, u: Poly) -> Fact:
        """That `square` is at least 0."""
        fact = specialize(self.fact, as_code(u))
        return algebra_of(ctx).reduced(ctx, _value(self.fact.formula, u)).applied_to(fact)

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


@lru_cache(maxsize=10_000)
def _product(formula: Node, u: Poly, v: Poly) -> Poly:
    return _value(formula, u) if u == v else (_value(formula, u + v) - _value(formula, u - v)) * o.inverse(ONE * 4)


def concluded(ctx: Context, q: Poly, *facts: Fact | None) -> Fact | None:
    """That q is at least 0, from facts that give it once all are in normal form."""
    if None in facts:
        return None
    normal = [simplified_fact(ctx, fact) for fact in facts if fact and fact.formula.args]
    return follows(ge(q), *normal, simplify(ctx, q).fact)


def size_of(formula: Node) -> Poly | None:
    """Of the vectors that the formula runs over."""
    var = formula.args[0].args[0]
    for node in nodes_in(formula):
        if node.op in ("sum", "code"):
            index, body = node.args[2].args
            if o.coordinate(as_poly(var), as_poly(index)).atom in nodes_in(body):
                return node.args[1]
    return None


@lru_cache(maxsize=1_000)
def _size_of_form(formula: Node) -> Poly | None:
    return size_of(formula) if _value(formula, SOME * 2) == _value(formula, SOME) * 4 else None


def as_form(fact: Fact | None, is_euclidean: bool = False) -> list[Form]:
    if fact and CODE in fact.formula.free:
        fact = generalize(CODE, fact)
    if not fact or not over_vectors(formula := fact.formula) or formula.args[0].args[1].op != "ge":
        return []
    size = _size_of_form(formula)
    return [Form(size, fact, is_euclidean)] if size else []


def euclidean(ctx: Context, size: Poly) -> list[Form]:
    return as_form(ctx.instance("squared_norm_nonnegative", n=size, vx=ANY_VECTOR), True)


def unit(index: Poly) -> Poly:
    """The vector that is 1 at the index, and 0 elsewhere."""
    return o.indicator(o.BUILD["eq"](as_poly(PLACE) - index))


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


def multiple_in(p: Poly, q: Poly) -> Poly:
    """The multiple of q that has the same share of q's leader as p has."""
    found = leader(q)
    return divided(divide(p, (found[0],))[0], found[1]) if found else ZERO


def may_be_in(ctx: Context, form: Form, p: Poly, u: Poly, v: Poly) -> bool:
    """Whether some product in p has the factors of the product of u and v. It spares bringing that to normal form."""
    raw = _product(form.fact.formula, u, v)
    rewritten = {head(factor) for rule in algebra_of(ctx).rules for factor in rule.pattern.factors}
    present = {_letters(atom) for atom in p.atoms() if atom.op == "sum"}
    for letters in (_letters(atom) for atom in raw.atoms() if atom.op == "sum"):
        may_shrink = any(letter[0] in ("inverse_entry", "indicator") or letter in rewritten for letter in letters)
        if letters in present or (may_shrink and len(letters) <= 2 * max(map(len, present), default=0) + 1):
            return True
    return False


@lru_cache(maxsize=10_000)
def _letters(atom: Node) -> tuple[tuple[object, ...], ...]:
    return tuple(sorted(map(head, network((atom,)).factors), key=repr))


def linear_part(ctx: Context, form: Form, p: Poly, u: Poly, others: list[Poly]) -> list[tuple[Poly, Poly]]:
    """Multiples of other vectors, whose products with u are what p has of such products."""
    others = [v for v in others if may_be_in(ctx, form, p, u, v)]
    crosses = [(v, cross, found[0]) for v in others if (found := leader(cross := form.cross(ctx, u, v)))]
    shared, parts = Counter(atom for _, cross, _ in crosses for atom in cross.atoms()), []
    for v, cross, lead in sorted(crosses, key=lambda entry: -length_of(entry[2])):
        # Under a symmetric matrix two vectors can give one product, which then tells the weight of neither.
        longest = (atom for atom in cross.atoms() if atom.op == "sum" and length_of(atom) == length_of(lead))
        key = (min(longest, key=lambda atom: (shared[atom], atom is not lead)),)
        if (weight := divided(divide(p, key)[0], divide(cross, key)[0])).terms:
            parts.append((weight, v))
            p -= weight * cross
    return parts


def length_of(*atoms: Node) -> int:
    return len(network(atoms).factors)


class Square(NamedTuple):
    """The terms with the pivot are weight*Q(pivot) + 2*B(pivot, the sum of the parts)."""

    weight: Poly
    pivot: Poly
    parts: list[tuple[Poly, Poly]]

    def vector(self, scale: int = 1) -> Poly:
        return sum((divided(c * scale, self.weight * 2) * v for c, v in self.parts), self.pivot)


def squares(ctx: Context, form: Form, p: Poly, hidden: Iterable[Poly] = ()) -> Iterator[Square]:
    """Each way to begin completing a square in p."""
    vectors = [u for size, u in vectors_in([p]) if size == form.size][:MAX_VECTORS]
    vectors += [u for u in hidden if u not in vectors]
    for u in vectors:
        ctx.session.spend(4)
        if may_be_in(ctx, form, p, u, u) and (weight := multiple_in(p, square := form.square(ctx, u))).terms:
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
            scaled = sum((divided(c, root * 2) * v for c, v in found.parts), found.pivot * root)
            if form.square(ctx, scaled) == p or form.square(ctx, scaled := _by_degrees(ctx, form, p, scaled)) == p:
                yield scaled
                return


def _by_degrees(ctx: Context, form: Form, p: Poly, guess: Poly) -> Poly:
    """The longest words of the guess, and the shorter ones that p multiplies all of those by."""
    most = max(length_of(*word) for word in words(guess))
    top = sum((poly_of(word) * c for word, c in words(guess).items() if length_of(*word) == most), ZERO)
    shorter = [v for size, v in vectors_in([p]) if size == form.size and length_of(*next(iter(v.terms))) < most]
    parts = linear_part(ctx, form, p - form.square(ctx, top), top, shorter[:MAX_VECTORS])
    return sum((c * v * o.inverse(ONE * 2) for c, v in parts), top)


def sign_of_squares(ctx: Context, atom: Node) -> Fact | None:
    """A sum that is, over one of its indices, a weight times the square of a product."""
    net = network((atom,))
    for index in net.indices if len(net.indices) > 1 else ():
        parts = [o.substitute(part, {index.var: as_poly(PLACE)}) for part in pieces(net, index)]
        for k, j in combinations(range(len(parts)), 2):
            if parts[k].height and parts[k].free == parts[j].free and not index.lo.terms:
                inner, var = (total := RangeSum(index[1:])).inside(ctx)
                others = o.product(part for part in parts if part not in (parts[k], parts[j]))
                u, weight = (o.substitute(part, {PLACE: as_poly(var)}) for part in (parts[k], others))
                if sign := inner.prove(ge(weight)):
                    each = times(Positive(weight, False, sign), Positive(u * u, False, squared(u)))
                    if fact := concluded(ctx, as_poly(atom), total.lift(ctx, each.fact, each.poly)):
                        return fact
    return None


def roots_of(ctx: Context, form: Form, p: Poly, whole: bool) -> list[Poly]:
    key, table = (algebra_of(ctx), form.fact.formula, p, whole), _ROOTS.of(ctx.session)
    if key not in table:
        found = roots(ctx, form, p, whole) if _may_be_square(ctx, form, p, whole) else ()
        table[key] = [u for u in found if whole or multiple_in(p, form.square(ctx, u)).leading() > 0]
    return table[key]


def _may_be_square(ctx: Context, form: Form, p: Poly, whole: bool) -> bool:
    """Under a root, every term of a matrix's form has that matrix, unless it cancels."""
    own = families(form.fact.formula)
    is_plain = not has(p, "inverse_entry") and len(form.square(ctx, SOME).terms) == 1
    sums = [atom for atom in p.atoms() if atom.op == "sum"]
    if form.is_euclidean or not whole or has(p, "inverse_entry"):
        return True
    shown = families(form.square(ctx, SOME)) or own
    return (all if is_plain else any)(not shown.isdisjoint(atom.free) for atom in sums)


def norm_of(ctx: Context, form: Form, vector: Poly) -> Poly:
    """Its vector is kept, so that it need not be found again from the square."""
    square = form.square(ctx, vector)
    _ROOTS.of(ctx.session).setdefault((algebra_of(ctx), form.fact.formula, square, True), [vector])
    return o.sqrt(square)


def hidden_vectors(p: Poly, size: Poly) -> Iterator[Poly]:
    """X W z, where p has W z and W is the inverse of a matrix with the term X'X. The normal form hides its square."""
    for _, u in vectors_in([p]):
        for length, front, _ in applications(next(iter(u.terms))):
            if (inverse := front.atom) and inverse.op == "inverse_entry" and is_closed(inverse.args[1]):
                entry = o.apply(inverse.args[1], as_poly(ROW), as_poly(COLUMN))
                for rows, *pair in (found for atom in entry.atoms() for found in sides(atom)):
                    left, right = pair if ROW in pair[0].free else pair[::-1]
                    if rows == size and o.substitute(left, {ROW: as_poly(COLUMN)}) == right:
                        yield o.summation(
                            ZERO, length, o.function(COLUMN, right * o.substitute(u, {PLACE: as_poly(COLUMN)}))
                        )
