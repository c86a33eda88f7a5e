"""Functions of disjoint groups of independent rows are independent, so their expectations multiply."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from derive.kernel import Fact, KernelError, assume, regroup, split
from derive.kernel import operators as o
from derive.kernel.formulas import either, eq, ge, gt, ne, within
from derive.kernel.independence import ENTRY
from derive.kernel.lowering import COLUMNS, OUTCOME, independence
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.normal_forms import simplify, solved_for
from derive.prover.core.outcomes import AtOutcome, rewritten, with_atom
from derive.prover.core.reducing import among_indices
from derive.prover.core.rewriting import pieces_of
from derive.prover.core.state import Memo
from derive.prover.core.structure import (
    divide,
    has,
    has_fixed_range,
    is_closed,
    nodes_in,
    parts,
    poly_of,
    quotient,
    short_range,
)
from derive.prover.core.totals import sum_outside

MAX_FACTORS = 6
_PATTERNS: Memo[Node, list[_Pattern]] = Memo()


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
        found[pattern.atom] = target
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
            if formula not in (patterns := _PATTERNS.of(ctx.session)):
                patterns[formula] = _patterns(ctx, formula)
            yield fact, patterns[formula]


def _counts(p: Poly) -> list[Poly]:
    """Numbers of rows that may be enough to hold all that p reads."""
    ends = [n.args[1] + 1 for n in nodes_in(p) if n.op == "sum" or (n.op == "at" and len(n.args) >= 3)]
    return [end for end in ends if is_closed(end) and end.integer]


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
        if isinstance(term, Node) and term.op in ("sum", "prod", "greatest", "code"):
            ends = {**ends, **{f.args[0]: term.args[:2] for f in term.args[2:]}}
        return all(visit(part, ends) for part in parts(term))

    return list(dict.fromkeys(ranges)) if visit(template, {}) else None


def _regrouped(ctx: Context, rows: Fact, owner: Node, lo: Poly, hi: Poly, group: Node, template: Poly) -> Fact | None:
    try:
        fact = regroup(assume(rows.formula), owner, lo, hi, group, template)
    except KernelError:  # The rows that are read are themselves random, or the range is.
        return None
    blocks = has(owner, "floor")
    return with_proofs(among_indices(ctx), fact, rows, effort=3 if blocks else LINEAR)


def prove_independent(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort:
        return None
    lo, hi, f = goal.args
    group, row = ctx.session.fresh(integer=True), as_poly(var := ctx.session.fresh(integer=True))
    body = o.apply(f, as_poly(group), *map(as_poly, COLUMNS), as_poly(OUTCOME))
    for rows, patterns in _sources(ctx, hi, hi + 1, *[count for count in _counts(body) if group not in count.free]):
        if (template := _template(ctx, patterns, body)) is None:
            continue
        owners = [row]
        for first, _ in (_rows_read(template) or [])[:1]:
            stride, shift = divide(first, (group,))
            owners.append(o.floor((row - shift) * o.inverse(stride)))
        if places := short_range(lo, hi):
            reads = [_rows_read(o.substitute(template, {group: k})) or [] for k in places]
            owners.append(lo + sum((_among(row, ranges) * k for k, ranges in enumerate(reads)), ZERO))
            owners.insert(0, hi - 1 - _among(row, reads[0]))  # The first group against the rest.
        for owner in dict.fromkeys(reversed(owners)):
            fact = _regrouped(ctx, rows, o.function(var, owner), lo, hi, group, template)
            if fact and fact.formula is goal:
                return fact
    return None


def _among(row: Poly, ranges: list[tuple[Poly, Poly]]) -> Poly:
    return o.indicator(either(*[eq(row - lo) if hi - lo == as_poly(1) else within(row, lo, hi) for lo, hi in ranges]))


def _both_halves(fact: Fact | None) -> tuple[Fact, Fact] | None:
    """(that the mean of a product is the product of the means, that the product is integrable)."""
    if not fact or len(halves := split(fact)) != 2:
        return None
    equal, finite = sorted(halves, key=lambda half: half.formula.op)
    return equal, finite


def factored(ctx: Context, at: AtOutcome, p: Poly) -> tuple[Fact, Fact] | None:
    """The product rule, for a monomial that falls into two independent factors."""
    (monomial,) = p.terms
    if not 2 <= len(pieces := pieces_of(monomial)) <= MAX_FACTORS:
        return None
    for rows, patterns in _sources(ctx, *_counts(p)):
        templates = [_template(ctx, patterns, o.substitute(piece, {at.var: as_poly(OUTCOME)})) for piece in pieces]
        reads = [None if template is None else _rows_read(template) for template in templates]
        if None in reads:
            continue
        for chosen in (c for size in range(1, len(pieces) // 2 + 1) for c in combinations(range(len(pieces)), size)):
            ours, theirs = ([r for rs in half for r in rs] for half in _halves(reads, chosen))
            if all(are_apart(ctx, *mine, *other) for mine in ours for other in theirs):
                group, row = ctx.session.fresh(integer=True), ctx.session.fresh(integer=True)
                second, first = map(o.product, _halves(templates, chosen))
                pair = o.indicator(eq(as_poly(group))) * first + o.indicator(eq(as_poly(group) - 1)) * second
                two = _regrouped(ctx, rows, o.function(row, _among(as_poly(row), ours)), ZERO, as_poly(2), group, pair)
                y, x = (at.variable(o.product(half)) for half in _halves(pieces, chosen))
                if found := _both_halves(with_proofs(ctx, ctx.instance("mean_of_two", X=x, Y=y), two)):
                    return found
    return None


def _halves(values: list, chosen: tuple[int, ...]) -> tuple[list, list]:
    return [values[k] for k in chosen], [value for k, value in enumerate(values) if k not in chosen]


def are_apart(ctx: Context, lo: Poly, hi: Poly, other_lo: Poly, other_hi: Poly) -> bool:
    if hi - lo == other_hi - other_lo == ONE:
        return bool(ctx.prove(ne(lo - other_lo)))
    return bool(ctx.prove(ge(other_lo - hi)) or ctx.prove(ge(lo - other_hi)))


def independent_terms(ctx: Context, at: AtOutcome, p: Poly) -> tuple[Fact, Fact] | None:
    """The product rule, for a product over a range, or for exp of a sum over one."""
    atom = p.atom
    if atom is None or not any(formula.op == "independent" or formula.op == "all" for formula in ctx.known):
        return None
    index = ctx.session.fresh(integer=True)
    if atom.op == "prod":
        (lo, hi, _), factor = atom.args, o.apply(atom.args[2], as_poly(index))
    elif atom.op == "exp" and (found := summand(atom.args[0], at.var, index)):
        lo, hi, factor = found[0], found[1], o.exp(found[2])
    else:
        return None
    if at.var in lo.free | hi.free:
        return None
    rows = ctx.prove(independence(lo, hi, index, o.substitute(factor, {at.var: as_poly(OUTCOME)})))
    instance = rows and ctx.instance("mean_product", a=lo, b=hi, Z=o.function(index, at.variable(factor)))
    return _both_halves(with_proofs(ctx, instance, rows))


def summand(p: Poly, outcome: Node, index: Node) -> tuple[Poly, Poly, Poly] | None:
    """(lo, hi, the term at the index), if p is a sum of random terms over one range, with fixed weights."""
    ends, term = set(), ZERO
    for monomial, c in p.terms.items():
        random = [atom for atom in monomial if outcome in atom.free]
        if len(random) != 1 or random[0].op != "sum":
            return None
        ends.add(random[0].args[:2])
        term += poly_of(quotient(monomial, (random[0],)) or ()) * o.apply(random[0].args[2], as_poly(index)) * c
    if len(ends) != 1:
        return None
    lo, hi = ends.pop()
    return lo, hi, term


def mean_normal_form(ctx: Context, at: AtOutcome, f: Node) -> Fact | None:
    """An equation for the mean of a monomial: sums come out, and independent factors come apart."""
    if len((p := o.apply(f, as_poly(at.var))).terms) != 1:
        return None
    (monomial,) = p.terms
    sums = [atom for atom in monomial if atom.op == "sum" and has_fixed_range(atom, at.var)]
    if found := factored(ctx, at, p) or (
        independent_terms(ctx, at, p) if any(a.op == "prod" for a in (*ctx.atoms, *monomial)) else None
    ):
        return found[0]
    if len(sums) == 1:
        return sum_outside(ctx, f)
    general = (node for formula in ctx.known if formula.op in ("all", "independent") for node in nodes_in(formula))
    may_be_known = len(sums) == 2 and any(node.op in ("independent", "E") for node in general)
    return _of_two_sums(ctx, at, p) if may_be_known else None


def _of_two_sums(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """The mean of a product of two sums, by what is known of the pairs of different indices."""
    sums = [atom for monomial in p.terms for atom in monomial]
    if len(sums) != 2 or any(a.op != "sum" or a.args[:2] != sums[0].args[:2] for a in sums):
        return None
    lo, hi = sums[0].args[:2]
    if at.var in lo.free | hi.free:
        return None
    outer, first = ctx.for_each(lo, hi)
    inner, second = outer.for_each(lo, hi)
    pair = at.mean(o.apply(sums[0].args[2], as_poly(first)) * o.apply(sums[1].args[2], as_poly(second)))
    gap = as_poly(first) - as_poly(second)
    value, other = (_solved(inner.assuming(gt(side)), pair, {first, second}) for side in (gap, -gap))
    if value is None or value != other:
        return None
    terms = {
        name: o.function(first, at.variable(o.apply(a.args[2], as_poly(first))))
        for name, a in zip("ZU", sums, strict=True)
    }
    return ctx.rule("mean_of_two_sums", NORMAL, a=lo, b=hi, h=o.function(first, o.function(second, value)), **terms)


def _solved(ctx: Context, p: Poly, indices: set[Node]) -> Poly | None:
    """p without the means that hold both indices, by the normal form and the equations at hand."""
    p = simplify(ctx, p).poly
    for mean in [atom for atom in p.atoms() if atom.op == "E" and indices <= atom.free]:
        if not (step := next(filter(None, (solved_for(mean, fact) for fact in ctx.comparisons)), None)):
            return None
        p = with_atom(ctx, p, mean, step.poly)
    return p


def has_independence(ctx: Context) -> bool:
    return any(has(formula, "independent") for formula in ctx.known if formula.op in ("all", "independent"))
