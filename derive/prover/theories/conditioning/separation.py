"""That two random variables are independent, from the rows of one hypothesis or of several that lie one within another.

So `independent(X)`, `independent(Y)` and `independent(X, Y)` make the pair X[i], Y[i] independent of all the others.
A variable is taken as its leaves: the members that it reads, each alone or listed over a range.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, assume, conditioning, conjunct, regroup
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, either, eq, ne, within
from derive.kernel.independence import ENTRY
from derive.kernel.meanings import COLUMNS, OUTCOME, independence
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import Context, for_all, with_proofs
from derive.prover.core.families import members_in
from derive.prover.core.instances import settle
from derive.prover.core.structure import divide, short_range
from derive.prover.theories.conditioning.information import listed, support, with_sources
from derive.prover.theories.conditioning.laws import factored
from derive.prover.theories.conditioning.likeness import in_every_case, switch_in

Leaves = tuple[Poly, ...]


class Apart(NamedTuple):
    """Two random variables, and that they are independent."""

    first: Node
    second: Node
    fact: Fact


def independence_of(ctx: Context, x: Node, y: Node) -> Node:
    return (ctx.instance("independent_pair", X=x, Y=y) or TRUTH).formula


def leaves_of(ctx: Context, x: Node, avoid: frozenset[Node] = frozenset()) -> Leaves | None:
    """They are taken at `OUTCOME`. What a hypothesis makes a function of something else gives way to that."""
    var = ctx.session.fresh()
    found = support(ctx, o.apply(list(with_sources(ctx, x))[-1], as_poly(var)), var, avoid)
    if found is None or any(OUTCOME in leaf.free for leaf in found):
        return None
    single = (part for leaf in found for part in _one_at_a_time(ctx, leaf, var))
    return tuple(dict.fromkeys(o.substitute(leaf, {var: as_poly(OUTCOME)}) for leaf in single))


def _one_at_a_time(ctx: Context, leaf: Poly, var: Node) -> Iterator[Poly]:
    if len(members_in(leaf, var)) < 2 or not leaf.atom or leaf.atom.op != "code":
        yield leaf
        return
    (lo, hi, f), index = leaf.atom.args, ctx.session.fresh(integer=True)
    for inner in support(ctx, o.apply(f, as_poly(index)), var) or ():
        for part in _one_at_a_time(ctx, inner, var):
            yield o.code(lo, hi, o.function(index, part)) if index in part.free else part


def as_variable(leaves: Sequence[Poly]) -> Node:
    return listed(OUTCOME, list(leaves) or [ZERO])


def where(condition: Node) -> Poly:
    """The indicator as one atom. A plain one may be written as 1 less another, which is no filter to the kernel."""
    return o.indicator(eq(o.indicator(condition) - 1))


def prove_apart(ctx: Context, goal: Node, effort: int) -> Fact | None:
    lo, hi, f = goal.args
    if effort or lo != ZERO or hi.value != 2:
        return None if effort else _reordered(ctx, goal)
    x, y = (o.apply(f, as_poly(k), *map(as_poly, COLUMNS)) for k in (0, 1))
    found = independence_of(ctx, x, y) is goal and (sources := sources_apart(ctx, x, y)) and _images(ctx, sources, x, y)
    return found.fact if found else None


def _reordered(ctx: Context, goal: Node) -> Fact | None:
    """The members of an independent family, where some have changed places in pairs."""
    lo, hi, f = goal.args
    inner, group = ctx.for_each(lo, hi)
    member = o.apply(f, as_poly(group), *map(as_poly, COLUMNS), as_poly(OUTCOME)).atom
    if not member or member.op != "at" or len(member.args) != 3 or not switch_in(place := member.args[1]):
        return None
    if not (rows := ctx.prove(independence(lo, hi, group, o.at(member.args[0], as_poly(group), as_poly(OUTCOME))))):
        return None
    twice = o.substitute(place, {group: place})
    if not (each := in_every_case(inner, both(within(place, lo, hi), eq(twice - as_poly(group))))):
        return None
    fact = regroup(assume(rows.formula), o.function(group, place), lo, hi, group, o.at(ENTRY, place, ZERO, ZERO))
    return with_proofs(ctx, fact, rows, for_all(group, lo, hi, each)) if fact.formula is goal else None


def sources_apart(ctx: Context, x: Node, y: Node, avoid: frozenset[Node] = frozenset()) -> Apart | None:
    """Independent variables, of which x and y should be functions. They do not mention the names in `avoid`."""
    ours, theirs = leaves_of(ctx, x, avoid), leaves_of(ctx, y, avoid)
    if ours is None or theirs is None:
        return None
    return ctx.cached(_apart, _without(ctx, ours, theirs), _without(ctx, theirs, ours))


def surplus_apart(ctx: Context, x: Node, less: Node, more: Node) -> Apart | None:
    """What `more` reads and `less` does not, and apart from it, all that x and `less` read."""
    own, kept, whole = (leaves_of(ctx, f) for f in (x, less, more))
    if own is None or kept is None or whole is None or not any(formula.op == "independent" for formula in ctx.known):
        return None
    rest, surplus = tuple(dict.fromkeys((*own, *kept))), tuple(leaf for leaf in whole if leaf not in kept)
    return ctx.cached(_apart, _without(ctx, surplus, kept), rest) if surplus else None


def _without(ctx: Context, leaves: Leaves, others: Leaves) -> Leaves:
    """A filter may leave a member out of a sum, though the range has it. Whether it does is checked later."""
    index, kept = ctx.session.fresh(integer=True), []
    for leaf in leaves:
        if leaf.atom and leaf.atom.op == "code":
            lo, hi, f = leaf.atom.args
            members = members_in(entry := o.apply(f, as_poly(index)))
            places = [
                k
                for other in others
                for k in (other.atom.args[1:-1] if other.atom and other.atom.op == "at" else ())
                if any(o.substitute(as_poly(member), {index: k}) == other for member in members)
            ]
            if places:
                leaf = o.code(lo, hi, o.function(index, entry * where(both(*[ne(as_poly(index) - k) for k in places]))))
        kept.append(leaf)
    return tuple(kept)


def _images(ctx: Context, apart: Apart, x: Node, y: Node) -> Apart | None:
    if (x, y) == apart[:2]:
        return apart
    if not (ours := factored(ctx, x, apart.first)) or not (theirs := factored(ctx, y, apart.second)):
        return None
    values = {"X": apart.first, "Y": apart.second, "Z": numbered(ctx, x, y), "f": ours.function, "g": theirs.function}
    fact = with_proofs(ctx, ctx.instance("independent_images", **values), apart.fact, ours.always, theirs.always)
    return Apart(x, y, fact) if fact else None


def numbered(ctx: Context, *functions: Node) -> Node:
    k, var = ctx.session.fresh(), ctx.session.fresh()
    parts = ((1, o.indicator(eq(as_poly(k) - n)) * o.apply(f, as_poly(var))) for n, f in enumerate(functions))
    return o.function(k, o.function(var, linear(parts)))


def _apart(ctx: Context, ours: Leaves, theirs: Leaves) -> Apart | None:
    x, y = as_variable(ours), as_variable(theirs)
    if not ours or not theirs:
        either_way = ctx.instance("independent_constant", X=x if ours else y, x=0)
        return Apart(x, y, conjunct(either_way, independence_of(ctx, x, y))) if either_way else None
    if set(ours) & set(theirs):
        return None
    for leaf in (*ours, *theirs):
        ctx.mention(leaf)
    settle(ctx)
    needed = {member.args[0] for leaf in (*ours, *theirs) for member in members_in(leaf)}
    for rows in [fact for formula, fact in ctx.known.items() if formula.op == "independent" and needed <= formula.free]:
        for inside, groups in _partitions(ctx, rows, ours, theirs):
            halves = [
                tuple(leaf for leaf in side if (leaf in inside) is k) for k in (True, False) for side in (ours, theirs)
            ]
            if found := _joined(ctx, groups, halves, x, y):
                return found
    return None


def _joined(ctx: Context, groups: Apart, halves: list[Leaves], x: Node, y: Node) -> Apart | None:
    """`halves` are the leaves of x and of y in the first group of rows, and then those in the second."""
    if not halves[1] and not halves[2]:
        return _images(ctx, groups, x, y)
    first, second = ctx.cached(_apart, *halves[:2]), ctx.cached(_apart, *halves[2:])
    if not first or not second:
        return None
    parts = [*first[:2], *second[:2]]
    through = [found for k, part in enumerate(parts) if (found := factored(ctx, part, groups[k // 2]))]  # type: ignore[arg-type]
    if len(through) < len(parts):
        return None
    values = {"Z": numbered(ctx, *parts), "h": numbered(ctx, *[each.function for each in through])}
    instance = ctx.instance("independent_joined", X=groups.first, Y=groups.second, **values)
    fact = with_proofs(ctx, instance, groups.fact, first.fact, second.fact, *[each.always for each in through])
    pairs = [conditioning.together(*[o.apply(part, as_poly(OUTCOME)) for part in parts[k::2]]) for k in (0, 1)]
    return fact and Apart(o.function(OUTCOME, pairs[0]), o.function(OUTCOME, pairs[1]), fact)


def _partitions(ctx: Context, rows: Fact, ours: Leaves, theirs: Leaves) -> Iterator[tuple[set[Poly], Apart]]:
    """Leaves that lie in a group of rows, not all, and that this group is independent of the other rows."""
    lo, hi, f = rows.formula.args
    row = ctx.session.fresh(integer=True)
    if places := short_range(lo, hi):
        entries = [o.apply(f, k, *map(as_poly, COLUMNS), as_poly(OUTCOME)) for k in places]
        homes = {leaf: _home(ctx, leaf, entries) for leaf in (*ours, *theirs)}
        chosen = {homes[leaf] for leaf in ours}
        chosen = chosen if chosen.isdisjoint(homes[leaf] for leaf in theirs) else {homes[ours[0]]}
        if None in homes.values() or chosen == set(homes.values()):
            return
        condition = either(*[eq(as_poly(row) - lo - k) for k in sorted(chosen)])  # type: ignore[type-var]
        inside = {leaf for leaf, home in homes.items() if home in chosen}
        sources = [
            conditioning.together(*[_row(lo + k, entry) for k, entry in enumerate(entries) if (k in chosen) is side])
            for side in (True, False)
        ]
    else:
        entry = o.apply(f, as_poly(row), *map(as_poly, COLUMNS), as_poly(OUTCOME))
        reads = {leaf: _rows_read(leaf, entry, row) for leaf in (*ours, *theirs)}
        if None in reads.values():
            return
        # Single members mark their rows more exactly than ranges do.
        is_ours = all(leaf.atom and leaf.atom.op == "at" for leaf in ours) or any(
            not leaf.atom or leaf.atom.op != "at" for leaf in theirs
        )
        marked = {reads[leaf]: None for leaf in (ours if is_ours else theirs)}
        condition = either(*filter(None, marked))
        inside = {leaf for leaf in reads if (reads[leaf] in marked) is is_ours}
        if len(inside) in (0, len(reads)):
            return
        condition = condition if is_ours else eq(o.indicator(condition))
        filters = [o.indicator(eq(o.indicator(condition) - k)) for k in (1, 0)]
        sources = [o.code(lo, hi, o.function(row, each * _row(as_poly(row), entry))) for each in filters]
    group = ctx.session.fresh(integer=True)
    template = linear((1, o.indicator(eq(as_poly(group) - k)) * source) for k, source in enumerate(sources))
    split = regroup(
        assume(rows.formula), o.function(row, 1 - o.indicator(condition)), ZERO, as_poly(2), group, template
    )
    if fact := with_proofs(ctx.emptied(), split, rows):
        x, y = (o.apply(fact.formula.args[2], as_poly(k), *map(as_poly, COLUMNS)) for k in (0, 1))
        yield inside, Apart(x, y, fact)


def _row(row: Poly, entry: Poly) -> Poly:
    """A whole row as one number."""
    value = o.at(ENTRY, row, *[as_poly(column) if column in entry.free else ZERO for column in COLUMNS])
    for column in reversed(COLUMNS):
        value = o.BUILD["vector"](o.function(column, value)) if column in entry.free else value
    return value


def _home(ctx: Context, leaf: Poly, entries: list[Poly]) -> int | None:
    """The row that holds the leaf."""
    family = members_in(leaf)[0].args[0]
    places = [k for k, entry in enumerate(entries) if family in entry.free]
    if len(places) > 1:
        places = [k for k in places if factored(ctx, as_variable([leaf]), as_variable([entries[k]]))]
    return places[0] if places else None


def _rows_read(leaf: Poly, entry: Poly, row: Node) -> Node | None:
    """The condition on `row` under which the leaf reads that row."""
    condition = TRUE
    if (atom := leaf.atom) and atom.op == "code":
        lo, hi, f = atom.args
        leaf, condition = o.apply(f, as_poly(row)), within(as_poly(row), lo, hi)
    for member in members_in(leaf)[:1]:
        weight, rest = divide(leaf, (member,))
        condition = both(condition, TRUE if OUTCOME in rest.free | weight.free else ne(weight))
        for pattern in (pattern for pattern in members_in(entry) if pattern.args[0] is member.args[0]):
            for place, index in zip(pattern.args[1:], member.args[1:], strict=True):
                if place.atom is row and index.free.isdisjoint(COLUMNS):
                    return condition if index.atom is row else None if row in index.free else eq(as_poly(row) - index)
    return None
