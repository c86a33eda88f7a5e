"""Functions of disjoint groups of independent rows are independent, so their expectations multiply."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from derive.kernel import Fact, KernelError, assume, regroup, split
from derive.kernel import operators as o
from derive.kernel.formulas import either, eq, within
from derive.kernel.independence import ENTRY
from derive.kernel.lowering import COLUMNS, OUTCOME, independence
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.context import LINEAR, Context
from derive.prover.instances import instantiate_at, settle
from derive.prover.probability.outcomes import Outcome, rewritten, with_proofs
from derive.prover.structure import divide, is_closed, nodes_in, parts, poly_of, quotient


class _Pattern(NamedTuple):
    """An atom that is an entry of the rows. Its indices may be the variables `row` and `columns`."""

    atom: Node
    row: Poly
    places: tuple[Node, ...]


def _patterns(ctx: Context, rows: Node) -> list[_Pattern]:
    lo, hi, f = rows.args
    places = tuple(ctx.session.fresh(integer=True) for _ in range(3))
    row, *columns = map(as_poly, places)
    choices = [row]
    if not o.apply(f, row, *columns, as_poly(OUTCOME)).atom and (count := (hi - lo).value) is not None and count <= 20:
        choices = [lo + k for k in range(int(count))]
    entries = [(o.apply(f, choice, *columns, as_poly(OUTCOME)).atom, choice) for choice in choices]
    return [_Pattern(atom, choice, places) for atom, choice in entries if atom]


def _template(ctx: Context, patterns: list[_Pattern], p: Poly) -> Poly | None:
    """p, at `OUTCOME`, in terms of the entries, if nothing else in it is random."""

    def entry(atom: Node) -> Poly | None:
        for pattern in (pattern for pattern in patterns if pattern.atom.op == atom.op):
            found: dict[Node, Poly] = {}
            _match(pattern.atom, atom, pattern.places, found)
            if (
                all(value.integer for value in found.values())
                and o.substitute(as_poly(pattern.atom), found).atom is atom
            ):
                row = o.substitute(pattern.row, {pattern.places[0]: found.get(pattern.places[0], ZERO)})
                return o.at(ENTRY, row, *[found.get(place, ZERO) for place in pattern.places[1:]])
        return None

    template = rewritten(ctx, p, OUTCOME, entry)
    return None if OUTCOME in template.free else template


def _match(pattern: Poly | Node, target: Poly | Node, places: tuple[Node, ...], found: dict[Node, Poly]) -> None:
    if isinstance(pattern, Poly) and isinstance(target, Poly) and pattern.atom in places:
        found[pattern.atom] = target  # type: ignore[index]
    elif type(pattern) is type(target) and not pattern.free.isdisjoint(places):
        for inner, other in zip(parts(pattern), parts(target), strict=False):
            _match(inner, other, places, found)


def _sources(ctx: Context, *counts: Poly) -> Iterator[tuple[Fact, list[_Pattern]]]:
    settle(ctx)
    for universal in list(ctx.universals):  # An infinite sequence is independent up to every count.
        if universal.formula.args[0].args[1].op == "independent":
            for count in counts:
                instantiate_at(ctx, universal, count)
    for formula, fact in list(ctx.known.items()):
        if formula.op == "independent":
            if (key := ("patterns", formula)) not in ctx.session.memo:
                ctx.session.memo[key] = _patterns(ctx, formula)
            yield fact, ctx.session.memo[key]


def _rows_read(template: Poly) -> list[tuple[Poly, Poly]] | None:
    """Ranges that cover the rows that a template reads."""
    ranges = []

    def visit(term: Poly | Node, ends: dict[Node, tuple[Poly, Poly]]) -> bool:
        if ENTRY not in term.free:
            return True
        if isinstance(term, Node) and term.op == "at" and term.args[0] is ENTRY:
            row = term.args[1]
            if is_closed(row):
                ranges.append((row, row + 1))
                return True
            for var, (lo, hi) in ends.items():
                if is_closed(shift := row - as_poly(var)):
                    ranges.append((lo + shift, hi + shift))
                    return is_closed(lo) and is_closed(hi)
            return False
        if isinstance(term, Node) and term.op in ("sum", "prod", "greatest"):
            ends = {**ends, **{f.args[0]: term.args[:2] for f in term.args[2:]}}
        return all(visit(part, ends) for part in parts(term))

    return list(dict.fromkeys(ranges)) if visit(template, {}) else None


def _regrouped(ctx: Context, rows: Fact, owner: Node, lo: Poly, hi: Poly, group: Node, template: Poly) -> Fact | None:
    try:
        fact = regroup(assume(rows.formula), owner, lo, hi, group, template)
    except KernelError:  # The rows that are read are themselves random, or the range is.
        return None
    return with_proofs(ctx, fact, rows, effort=LINEAR + (1 if any(n.op == "floor" for n in nodes_in(owner)) else 0) * 2)


def prove_independent(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort:
        return None
    lo, hi, f = goal.args
    group, row = ctx.session.fresh(integer=True), as_poly(var := ctx.session.fresh(integer=True))
    body = o.apply(f, as_poly(group), *map(as_poly, COLUMNS), as_poly(OUTCOME))
    for rows, patterns in _sources(ctx, hi, hi + 1):
        if (template := _template(ctx, patterns, body)) is None:
            continue
        owners = [row]
        for first, _ in (_rows_read(template) or [])[:1]:
            stride, shift = divide(first, (group,))
            owners.append(o.floor((row - shift) * o.inverse(stride)))
        if (count := (hi - lo).value) is not None and count <= o.MAX_UNROLLED:
            reads = [_rows_read(o.substitute(template, {group: lo + k})) or [] for k in range(int(count))]
            owners.append(lo + sum((_among(row, ranges) * k for k, ranges in enumerate(reads)), ZERO))
        for owner in dict.fromkeys(reversed(owners)):
            fact = _regrouped(ctx, rows, o.function(var, owner), lo, hi, group, template)
            if fact and fact.formula is goal:
                return fact
    return None


def _among(row: Poly, ranges: list[tuple[Poly, Poly]]) -> Poly:
    return o.indicator(either(*[eq(row - lo) if hi - lo == as_poly(1) else within(row, lo, hi) for lo, hi in ranges]))


def _product_rule(
    ctx: Context, lo: Poly, hi: Poly, factors: Node, known: Fact | None = None
) -> tuple[Fact, Fact] | None:
    """(that the mean of the product is the product of the means, that the product is integrable)."""
    instance = ctx.instance("mean_product", a=lo, b=hi, Z=factors)
    if not (fact := with_proofs(ctx, instance, *[known] if known else [])) or len(halves := split(fact)) != 2:
        return None
    equal, finite = sorted(halves, key=lambda half: half.formula.op)
    return equal, finite


def factored(ctx: Context, at: Outcome, p: Poly) -> tuple[Fact, Fact] | None:
    """The product rule, for a monomial that falls into two independent factors."""
    (monomial,) = p.terms
    pieces = [poly_of((atom,) * monomial.count(atom)) for atom in dict.fromkeys(monomial) if atom.op != "exp"]
    pieces += [o.exp(poly_of(m) * c) for a in monomial if a.op == "exp" for m, c in a.args[0].terms.items()]
    if not 2 <= len(pieces) <= 6:
        return None
    moved = [o.substitute(piece, {at.var: as_poly(OUTCOME)}) for piece in pieces]
    ends = [
        node.args[-2] + 1 if node.op == "at" else node.args[1] + 1
        for node in nodes_in(p)
        if node.op == "sum" or (node.op == "at" and len(node.args) == 3)
    ]
    for rows, patterns in _sources(ctx, *[end for end in ends if is_closed(end) and end.integer]):
        templates = [_template(ctx, patterns, piece) for piece in moved]
        reads = [None if template is None else _rows_read(template) for template in templates]
        if None in reads:
            continue
        for size in range(1, len(pieces) // 2 + 1):
            for chosen in combinations(range(len(pieces)), size):
                ours, theirs = (
                    [r for k, rs in enumerate(reads) if (k in chosen) == side for r in rs or ()]
                    for side in (True, False)
                )
                if set(ours) & set(theirs):
                    continue
                group, row = ctx.session.fresh(integer=True), ctx.session.fresh(integer=True)
                second = o.indicator(eq(as_poly(group) - 1))

                def pair(
                    values: list, second: Poly = second, chosen: tuple[int, ...] = chosen, group: Node = group
                ) -> Poly:
                    f, g = (
                        o.product(v for k, v in enumerate(values) if (k in chosen) == side) for side in (False, True)
                    )
                    return o.indicator(eq(as_poly(group))) * f + second * g

                two = _regrouped(
                    ctx, rows, o.function(row, _among(as_poly(row), ours)), ZERO, as_poly(2), group, pair(templates)
                )
                if two and (found := _two_factors(ctx, at, two, group, pair(pieces))):
                    return found
    return None


def _two_factors(ctx: Context, at: Outcome, independent: Fact, group: Node, pair: Poly) -> tuple[Fact, Fact] | None:
    first, second = (at.variable(o.substitute(pair, {group: as_poly(k)})) for k in (0, 1))
    fact = with_proofs(ctx, ctx.instance("mean_of_two", X=first, Y=second), independent)
    if not fact or len(halves := split(fact)) != 2:
        return None
    equal, finite = sorted(halves, key=lambda half: half.formula.op)
    return equal, finite


def independent_terms(ctx: Context, at: Outcome, p: Poly) -> tuple[Fact, Fact] | None:
    """The product rule, for a product over a range, or for exp of a sum over one."""
    atom = p.atom
    if atom is None or not any(formula.op == "independent" or formula.op == "all" for formula in ctx.known):
        return None
    index = ctx.session.fresh(integer=True)
    if atom.op == "prod":
        (lo, hi, f), factor = atom.args, o.apply(atom.args[2], as_poly(index))
    elif atom.op == "exp" and (found := summand(atom.args[0], at.var, index)):
        lo, hi, factor = found[0], found[1], o.exp(found[2])
    else:
        return None
    if at.var in lo.free | hi.free:
        return None
    rows = ctx.prove(independence(lo, hi, index, o.substitute(factor, {at.var: as_poly(OUTCOME)})))
    return rows and _product_rule(ctx, lo, hi, o.function(index, at.variable(factor)), rows)


def summand(p: Poly, outcome: Node, index: Node) -> tuple[Poly, Poly, Poly] | None:
    """(lo, hi, the term at the index), if p is a sum of random terms over one range, with fixed weights."""
    ends, term = set(), ZERO
    for monomial, c in p.terms.items():
        random = [atom for atom in monomial if outcome in atom.free]
        if len(random) != 1 or random[0].op != "sum":
            return None
        ends.add(random[0].args[:2])
        term += poly_of(quotient(monomial, (random[0],)) or ()) * o.apply(random[0].args[2], as_poly(index)) * c
    return (*ends.pop(), term) if len(ends) == 1 else None


def mean_normal_form(ctx: Context, at: Outcome, f: Node) -> Fact | None:
    """An equation for the mean of a monomial: sums come out, and independent factors come apart."""
    p = o.apply(f, as_poly(at.var))
    (monomial,) = p.terms
    sums = [atom for atom in monomial if atom.op == "sum" and at.var not in atom.args[0].free | atom.args[1].free]
    index = ctx.session.fresh(integer=True)

    def terms(total: Node, weight: Poly) -> Node:
        return o.function(index, at.variable(weight * o.apply(total.args[2], as_poly(index))))

    if found := factored(ctx, at, p) or (independent_terms(ctx, at, p) if p.atom and p.atom.op == "prod" else None):
        return found[0]
    if len(sums) == 1:
        rest = poly_of(quotient(monomial, (sums[0],)) or ())
        return ctx.instance("mean_sum", a=sums[0].args[0], b=sums[0].args[1], Z=terms(sums[0], rest))
    if len(sums) == len(monomial) == 2 and sums[0].args[:2] == sums[1].args[:2]:
        first, second = (terms(total, as_poly(1)) for total in sums)
        return ctx.rule("mean_of_two_sums", 2, a=sums[0].args[0], b=sums[0].args[1], Z=first, U=second)
    return None
