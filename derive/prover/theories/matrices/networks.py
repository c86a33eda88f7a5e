"""A product of vectors and matrices, such as x'ABy or trace(AB), as one product of entries under all of its sums.

The brackets and the order of the factors are then gone, so associativity, transposes and the cycle of a trace need no
rule: two products are equal if renaming the indices makes them one term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, assume, combine, cut, split
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, within
from derive.kernel.nodes import ZERO, Monomial, Node, Poly, as_poly, variable
from derive.prover.core.context import Context, for_all
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.structure import divide, has, nodes_in, poly_of, range_of
from derive.prover.core.totals import Total

MAX_INDICES = 14
LETTERS = ("at", "inverse_entry", "coordinate")
Places = Mapping[Node, Poly]


class NetworkIndex(NamedTuple):
    var: Node
    lo: Poly
    hi: Poly

    @property
    def inside(self) -> Node:
        return within(as_poly(self.var), self.lo, self.hi)


class Network(NamedTuple):
    """The indices stand in an order in which `nested` gives the term back."""

    indices: tuple[NetworkIndex, ...]
    factors: Monomial

    @property
    def is_plain(self) -> bool:
        """Whether each factor is an entry of a vector or a matrix, at indices that are no more than arithmetic."""
        return all(factor.op in LETTERS and (factor.op != "at" or not factor.height) for factor in self.factors)


@lru_cache(maxsize=4_000)
def network(monomial: Monomial, name: str = "#k") -> Network:
    """A sum whose range depends on another index stays a factor."""
    indices: list[NetworkIndex] = []
    factors, pending, whole = [], list(monomial), poly_of(monomial)
    while pending:
        atom = pending.pop()
        ends = atom.args[:2] if atom.op == "sum" and len(indices) < MAX_INDICES else ()
        if not ends or any(index.var in end.free for index in indices for end in ends):
            factors.append(atom)
            continue
        var = o.fresh(name, True, whole, *[index.var for index in indices])
        indices.append(NetworkIndex(var, *ends))
        body = o.apply(atom.args[2], as_poly(var))
        if len(body.terms) != 1 or body.leading() != 1:  # An indicator of a comparison has changed its form.
            return Network((), monomial)
        pending += next(iter(body.terms))
    return Network(tuple(indices), tuple(factors))


@lru_cache(maxsize=20_000)
def nested(indices: tuple[NetworkIndex, ...], body: Poly) -> Poly:
    if not indices:
        return body
    var, lo, hi = indices[0]
    return o.summation(lo, hi, o.function(var, nested(indices[1:], body)))


def product_of(factors: Sequence[Node]) -> Poly:
    return o.product(map(as_poly, factors))


def summed(ctx: Context, indices: Sequence[NetworkIndex], fact: Fact) -> Fact:
    """From p == 0 at indices in their ranges: its sum over them is 0."""
    for index in reversed(indices):
        if fact.formula.op != "eq":  # It has cancelled, and must not keep the ranges as hypotheses.
            return TRUTH
        var, lo, hi = index
        each = for_all(var, lo, hi, cut(fact, *split(assume(index.inside))))
        instance = ctx.instance("sum_zero", a=lo, b=hi, f=o.function(var, fact.formula.args[0]))
        assert instance
        fact = cut(instance, each) if each.formula is not TRUE else instance
    return fact


def reordered(ctx: Context, order: tuple[NetworkIndex, ...], wanted: tuple[NetworkIndex, ...], body: Poly) -> Fact:
    """That the sums in one order, minus the sums in the other, are 0."""
    if nested(order, body) == nested(wanted, body):
        return TRUTH
    first, others = wanted[0], tuple(index for index in order if index != wanted[0])
    inside = summed(ctx, [first], reordered(ctx, others, wanted[1:], body))
    return combine([(1, _brought_out(ctx, order, first, body)), (1, inside)])


def _brought_out(ctx: Context, order: tuple[NetworkIndex, ...], index: NetworkIndex, body: Poly) -> Fact:
    outer, others = order[0], tuple(other for other in order if other != index)
    if nested(order, body) == nested((index, *others), body):
        return TRUTH
    second = summed(ctx, [outer], _brought_out(ctx, order[1:], index, body))
    term = o.function(outer.var, o.function(index.var, nested(others[1:], body)))
    swap = ctx.instance("sum_swap", a=outer.lo, b=outer.hi, m=index.lo, n=index.hi, h=term)
    return combine([(1, second), (1, swap or TRUTH)])


class Match(NamedTuple):
    """Where the pattern's variables go. `taken` has the place of each factor, and whether it is transposed first."""

    places: Places
    taken: tuple[tuple[int, bool], ...]


def matches(
    pattern: Network, free: frozenset[Node], target: Network, mirror: Callable[[Node], Node | None]
) -> Iterator[Match]:
    """The ways in which the pattern is a part of the target. `free` are its indices that are not summed."""
    summed_over = {index.var: index for index in pattern.indices}
    own = {index.var: index for index in target.indices}
    variables = free | summed_over.keys()

    def is_sound(found: Match) -> bool:
        """An index that the pattern sums over is summed in the target, over the same range, and is nowhere else."""
        used = {place for place, _ in found.taken}
        others: list[Poly | Node] = [factor for place, factor in enumerate(target.factors) if place not in used]
        for var, index in summed_over.items():
            if var not in found.places or (theirs := own.get(found.places[var].atom)) is None:  # type: ignore[arg-type]
                return False
            elsewhere = [*others, *[value for other, value in found.places.items() if other is not var]]
            ends = tuple(o.substitute(end, found.places) for end in index[1:])
            if theirs[1:] != ends or any(theirs.var in part.free for part in elsewhere):
                return False
        return free <= found.places.keys()

    def extended(found: Match) -> Iterator[Match]:
        if len(found.taken) == len(pattern.factors):
            yield from [found] * is_sound(found)
            return
        wanted = pattern.factors[len(found.taken)]
        for place, factor in enumerate(target.factors):
            if head(factor) == head(wanted) and all(place != other for other, _ in found.taken):
                for turned, form in enumerate((factor, mirror(factor))):
                    for places in placed(wanted, form, variables, found.places) if form else ():
                        yield from extended(Match(places, (*found.taken, (place, bool(turned)))))

    return extended(Match({}, ()))


def head(factor: Node) -> tuple[object, ...]:
    """What two factors share if one is the other at other indices."""
    return (factor.op, factor.args[0]) if factor.op == "at" else (factor.op, factor.height)


def placed(pattern: Node, target: Node, variables: frozenset[Node], places: Places) -> Iterator[Places]:
    """The ways to go on giving values to the variables, so that the pattern is the target."""
    if pattern.op == target.op and pattern.op in LETTERS:
        places = dict(places)
        for index, value in zip(pattern.args, target.args, strict=True):
            if isinstance(index, Poly) and len(missing := index.free & variables - places.keys()) == 1:
                (var,) = missing
                if var not in (offset := index - as_poly(var)).free and (value.integer or not var.integer):
                    places[var] = value - (o.substitute(offset, places) if offset.free else offset)
            if index.free & variables <= places.keys() and _at(index, places, variables) != value:
                return
    missing_ones = [var for var in pattern.free & variables if var not in places]
    if not missing_ones and pattern.op in LETTERS:
        yield places
        return
    indices = (index for node in nodes_in(target) if node.op in LETTERS for index in node.args[1:])
    options = [index for index in dict.fromkeys(indices) if isinstance(index, Poly) and index.free <= target.free]
    missing_ones.sort(key=lambda var: var.key)
    for values in permutations(options * min(len(missing_ones), 2), len(missing_ones)):
        tried = {**places, **dict(zip(missing_ones, values, strict=True))}
        fits = all(value.integer or not var.integer for var, value in tried.items())
        if fits and o.substitute(as_poly(pattern), tried) == as_poly(target):
            yield tried


def _at(term: Poly | Node, places: Places, variables: frozenset[Node]) -> Poly | Node:
    if isinstance(term, Poly) and term.atom in places:
        return places[term.atom]  # type: ignore[index]
    return term if term.free.isdisjoint(variables) else o.substitute(term, places)  # type: ignore[type-var]


PLACE = variable("#place", True, serial=1)  # A vector is a polynomial in this index.
ROW, COLUMN = (variable("#entry", True, serial=serial) for serial in (1, 2))


def words(vector: Poly) -> dict[Monomial, Poly]:
    """The simplest vectors of which this one is a sum of multiples, each with its weight."""
    found: dict[Monomial, Poly] = {}
    for monomial, c in vector.terms.items():
        word = tuple(atom for atom in monomial if PLACE in atom.free)
        found[word] = found.get(word, ZERO) + poly_of(tuple(atom for atom in monomial if atom not in word)) * c
    return found


def pieces(net: Network, cut_at: NetworkIndex) -> list[Poly]:
    """The parts into which the product falls once the index is no longer summed."""
    groups: list[tuple[set[Node], list[Node]]] = []
    links = {PLACE, *[index.var for index in net.indices if index != cut_at]}
    for factor in net.factors:
        mine = links & factor.free
        joined = [group for group in groups if group[0] & mine]
        groups = [group for group in groups if not group[0] & mine]
        groups.append((mine.union(*[g[0] for g in joined]), [factor, *[f for g in joined for f in g[1]]]))
    return [nested(tuple(i for i in net.indices if i.var in mine), product_of(part)) for mine, part in groups]


@lru_cache(maxsize=4_000)
def sides(atom: Node) -> tuple[tuple[Poly, Poly, Poly], ...]:
    """Each way to read a sum as an inner product: the size, and the two vectors."""
    net, found = network((atom,)), []
    for cut_at in net.indices if atom.op == "sum" and PLACE not in atom.free else ():
        if len(halves := pieces(net, cut_at)) == 2 and not cut_at.lo.terms:
            u, v = (o.substitute(half, {cut_at.var: as_poly(PLACE)}) for half in halves)
            found.append((cut_at.hi, u, v))
    return tuple(found)


@lru_cache(maxsize=4_000)
def applications(word: Monomial) -> tuple[tuple[Poly, Poly, Poly], ...]:
    """Each way to read a vector as a matrix times another: its size, the entry at PLACE and COLUMN, and the other."""
    net, found = network(word), []
    for cut_at in net.indices:
        if len(halves := pieces(net, cut_at)) == 2 and not cut_at.lo.terms:
            front, tail = halves if PLACE in halves[0].free else halves[::-1]
            entry = o.substitute(front, {cut_at.var: as_poly(COLUMN)})
            found.append((cut_at.hi, entry, o.substitute(tail, {cut_at.var: as_poly(PLACE)})))
    return tuple(found)


def is_coordinates(ctx: Context, total: Total, p: Poly = ZERO) -> bool:
    """Whether it runs over the entries of vectors: no hypothesis bounds a product or a weight in each of its terms,
    and none of its terms in p is a function of a product."""
    if not total.ends:
        return False
    if any(
        range_of(fact.formula) == total.ends and _is_a_bound(fact.formula.args[0].args[1]) for fact in ctx.universals
    ):
        return False
    own = (atom for atom in p.atoms() if atom.op == "sum" and atom.args[:2] == total.ends)
    outer = (inner for atom in own for inner in atom.args[2].args[1].atoms() if inner.op not in ("sum", "E", *LETTERS))
    return not any(node.op == "sum" and sides(node) for inner in outer for node in nodes_in(inner))


def _is_a_bound(formula: Node) -> bool:
    if formula.op in ("and", "or"):
        return any(map(_is_a_bound, formula.args))
    return formula.op in ("ge", "gt", "eq") and has(formula, "at") and (formula.op != "eq" or has(formula, "sqrt"))


def as_matrix(entry: Poly) -> Node:
    return o.function(ROW, o.function(COLUMN, entry))


def rank_one_update(matrix: Node) -> dict[str, Poly | Node] | None:
    """The matrix as MA + outer(vx, vy)."""
    entry = o.apply(matrix, as_poly(ROW), as_poly(COLUMN))
    outer = Poly({m: c for m, c in entry.terms.items() if not any({ROW, COLUMN} <= atom.free for atom in m)})
    if not outer.terms or outer == entry:
        return None
    column = divide(outer, tuple(atom for atom in next(iter(outer.terms)) if COLUMN in atom.free))[0]
    row = exact_quotient(outer, column)
    if row is None or ROW in row.free or COLUMN in column.free:
        return None
    return {"MA": as_matrix(entry - outer), "vx": o.function(ROW, column), "vy": o.function(COLUMN, row)}
