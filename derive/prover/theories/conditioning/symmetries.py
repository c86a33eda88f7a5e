"""Changes of the random variables that may keep their joint law: the candidates, and the proof that one does.

Members change places with others of their law, a sample changes some entries with its copy or changes their signs, and
two members of an exchangeable family are transposed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from itertools import combinations, islice, permutations
from typing import NamedTuple

from derive.kernel import Fact, conditioning
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, eq, negate
from derive.kernel.meanings import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.families import read_at
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.outcomes import rewritten
from derive.prover.core.structure import closed_nodes, has, is_closed, nodes_in, nodes_of, range_of
from derive.prover.theories.conditioning.identical import identical
from derive.prover.theories.conditioning.laws import Transfer, transferred
from derive.prover.theories.conditioning.normal_forms import same_law
from derive.prover.theories.conditioning.separation import Leaves, as_variable, leaves_of, where
from derive.prover.theories.probability.laws import stated_law

MAX_ASSIGNMENTS = 24
Row = Callable[[Node, Poly], Poly]  # What a family has at a first index, as one value.


class Symmetry(NamedTuple):
    """`before` becomes `after`, and `change` says that of one member. `law` may show that the two have one law.

    They are single members, or if it `is_whole` they hold all of their families.
    """

    change: Callable[[Node], Poly | None]
    before: Leaves
    after: Leaves
    is_whole: bool = False
    law: Callable[[Context], Fact | None] = lambda _: None

    def image(self, ctx: Context, x: Node) -> Node:
        return o.function(OUTCOME, self.moved(ctx, o.apply(x, as_poly(OUTCOME))))

    def moved(self, ctx: Context, p: Poly) -> Poly:
        return rewritten(
            ctx, p, OUTCOME, lambda a: self.change(a) if a.op == "at" and a.args[-1].atom is OUTCOME else None
        )

    def applied(self, ctx: Context, x: Node) -> Transfer | None:
        """That x, if it is integrable, has the mean of its image."""
        if (leaves := leaves_of(ctx, x)) is None:
            return None
        touched = set().union(*map(_read, self.before))
        rest = [leaf for leaf in leaves if not (_read(leaf) & touched if self.is_whole else leaf in self.before)]
        tail = [o.apply(as_variable(rest), as_poly(OUTCOME))] if rest else []
        first, second = (o.function(OUTCOME, _nested([*blocks, *tail])) for blocks in (self.before, self.after))
        law = ctx.cached(_law, self.law, same_law(first, second))
        return law and transferred(ctx, law, first, second, x, self.image(ctx, x))


def _law(ctx: Context, helpful: Callable[[Context], Fact | None], goal: Node) -> Fact | None:
    inner = ctx.child()
    inner.add(helpful(inner))
    return identical(inner, goal)


def _nested(blocks: list[Poly]) -> Poly:
    """As pairs within pairs, so that each needs the independence of only two."""
    return reduce(lambda rest, block: conditioning.together(block, rest), reversed(blocks))


def _instantiate_exchangeable(i: Poly, k: Poly, ctx: Context) -> None:
    for value in (i, k):
        for universal in [fact for fact in ctx.universals if range_of(fact.formula) and _is_exchangeable(fact.formula)]:
            instantiate_at(ctx, universal, value)
    settle(ctx)


def _is_exchangeable(formula: Node) -> bool:
    return any(x == y and has_sample for x, y, has_sample, _ in _links(formula))


@lru_cache(maxsize=2_000)
def _links(formula: Node) -> tuple[tuple[Node, Node, bool, bool], ...]:
    """Each pair of families that the formula gives one law: whether as samples, and whether with a change of sign."""
    found = []
    for x, y in filter(None, (stated_law(node, closed=False) for node in nodes_in(formula) if node.op == "all")):
        ours, theirs = (read_at(*f.args) for f in (x, y))
        is_negated = any(c < 0 for f in (x, y) for c in f.args[1].terms.values())
        if len(ours) == len(theirs) == 1:
            found.append((next(iter(ours)), next(iter(theirs)), has(x, "code"), is_negated))
    return tuple(found)


def is_a_sign(ctx: Context, family: Node) -> bool:
    """Whether a hypothesis makes each member of the family -1 or 1."""
    return any(family in _signs_in(formula) for formula in ctx.known if formula.op == "all")


@lru_cache(maxsize=2_000)
def _signs_in(formula: Node) -> frozenset[Node]:
    signs = set()
    for clause in nodes_of(formula, "or"):
        gaps = {o.primitive(case.args[0])[1] for case in clause.args if case.op == "eq"}
        members = {atom for gap in gaps for atom in gap.atoms() if atom.op == "at"}
        signs |= {a.args[0] for a in members if gaps == {o.primitive(as_poly(a) + k)[1] for k in (-1, 1)}}
    return frozenset(signs)


class Kinship:
    """Which of some families may have members of one law, and which may be symmetric about 0."""

    def __init__(self, ctx: Context, names: set[Node]) -> None:
        links = [link for formula in ctx.known if names & formula.free for link in _links(formula)]
        signs = {name for name in names if is_a_sign(ctx, name)}
        self.symmetric = {x for x, _, _, is_negated in links if is_negated} | signs
        self.kin: dict[Node, set[Node]] = {}
        for x, y in [link[:2] for link in links if not link[3]]:
            joined = {x, y, *self.kin.get(x, ()), *self.kin.get(y, ())}
            self.kin.update(dict.fromkeys(joined, joined))

    def __bool__(self) -> bool:
        return bool(self.kin or self.symmetric)

    def relates(self, x: Poly, y: Poly) -> bool:
        return x == y or all(_read(y) <= self.kin.get(name, set()) for name in _read(x))


def symmetries(ctx: Context, x: Node, others: list[Node]) -> Iterator[Symmetry]:
    """Changes that may take the random variable x to one of the others, or that swap two of its own members."""
    own = leaves_of(ctx, x) or ()
    leaves = list(dict.fromkeys(leaf for f in (x, *others) for leaf in leaves_of(ctx, f) or ()))
    if not own or not (kinship := Kinship(ctx, set().union(*map(_read, leaves)))):
        return
    members = [leaf for leaf in leaves if leaf.atom and leaf.atom.op == "at"]
    listed = {name for leaf in own if leaf not in members for name in _read(leaf)}
    listed |= {
        name for formula in ctx.known for name, other, is_whole, _ in _links(formula) if is_whole and name == other
    }
    movable = tuple(
        leaf for leaf in own if leaf in members and not _read(leaf) & listed and _read(leaf) <= kinship.kin.keys()
    )
    pool = [leaf for leaf in members if leaf in movable or (leaf not in own and not _read(leaf) & listed)]
    orders = (order for order in permutations(pool, len(movable)) if all(map(kinship.relates, movable, order)))
    for order in islice(orders, MAX_ASSIGNMENTS):
        if pairs := {old: new for old, new in zip(movable, order, strict=True) if old != new}:
            yield _reassigned(pairs)
    yield from (
        _reassigned({leaf: -leaf}) for leaf in own if leaf in members and _read(leaf) <= kinship.symmetric - listed
    )
    for name in sorted(listed & set().union(*map(_read, own)), key=lambda name: name.key):
        if name.args[2] in (2, 3) and (ends := range_of_family(ctx, name, leaves)):
            yield from _of_a_family(ctx, name, ends, kinship, [x, *others], leaves)


def _reassigned(pairs: dict[Poly, Poly]) -> Symmetry:
    return Symmetry(lambda member: pairs.get(as_poly(member)), tuple(pairs), tuple(pairs.values()))


def range_of_family(ctx: Context, name: Node, leaves: list[Poly]) -> tuple[Poly, Poly] | None:
    """As the hypotheses list its members, or else as a term does."""
    ranges = [
        formula.args[:2]
        for formula in ctx.known
        if formula.op == "independent" and formula.free & {name} and formula.args[1].value is None
    ]
    ranges += [
        node.args[:2]
        for formula in ctx.known
        if _links(formula)
        for node in nodes_in(formula)
        if node.op == "code" and name in node.free and node.height >= name.args[2] - 1
    ]
    ranges += [leaf.atom.args[:2] for leaf in leaves if leaf.atom and leaf.atom.op == "code" and name in leaf.free]
    return next((ends for ends in ranges if all(map(is_closed, ends))), None)


def _member(name: Node, index: Poly) -> Poly:
    return o.at(name, index, as_poly(OUTCOME))


def _block(ctx: Context, ends: tuple[Poly, Poly], entry: Callable[[Poly], Poly]) -> Poly:
    index = ctx.session.fresh(integer=True)
    return o.code(*ends, o.function(index, entry(as_poly(index))))


def transposition(ctx: Context, name: Node, ends: tuple[Poly, Poly], i: Poly, k: Poly) -> Symmetry:
    def other(j: Poly) -> Poly:  # As `exchangeable` writes it.
        inner = j + o.indicator(eq(j - k)) * (i - j)
        return _member(name, inner + o.indicator(eq(j - i)) * (k - inner))

    blocks = _block(ctx, ends, partial(_member, name)), _block(ctx, ends, other)
    return Symmetry(
        lambda a: other(a.args[1]) if a.args[0] is name else None,
        blocks[:1],
        blocks[1:],
        True,
        partial(_instantiate_exchangeable, i, k),
    )


def _of_a_family(
    ctx: Context, name: Node, ends: tuple[Poly, Poly], kinship: Kinship, bodies: list[Node], leaves: list[Poly]
) -> Iterator[Symmetry]:
    in_sight = set().union(*map(_read, leaves))
    copies = sorted((kinship.kin.get(name, set()) & in_sight) - {name}, key=lambda copy: copy.key)
    places = list(
        dict.fromkeys(
            leaf.atom.args[1] for leaf in leaves if leaf.atom and leaf.atom.op == "at" and len(leaf.atom.args) == 3
        )
    )
    if name in kinship.kin and name.args[2] == 2:
        yield from (transposition(ctx, name, ends, i, k) for i, k in combinations(places, 2))
    if not (row := _rows_of(ctx, name)):
        return
    for copy in (copy for copy in copies if all(copy not in leaf.free for leaf in leaves_of(ctx, bodies[0]) or ())):
        blocks = [_block(ctx, ends, partial(row, family)) for family in (name, copy)]
        change = partial(_changed, o.function(ctx.session.fresh(integer=True), TRUE), {name: (copy, 1)})
        yield Symmetry(change, (blocks[0],), (blocks[1],), True)
    index = ctx.session.fresh(integer=True)
    tests = [
        TRUE,
        *(eq(as_poly(index) - k) for k in places),
        *(t for f in bodies for t in _tests(ctx, o.apply(f, as_poly(OUTCOME)), index)),
    ]
    for test in (o.function(index, test) for test in dict.fromkeys(tests)):
        for copy in [copy for copy in copies if copy.args[2] == name.args[2]]:
            yield _changed_where(ctx, ends, test, row, {name: (copy, 1), copy: (name, 1)})
        if name in kinship.symmetric and name.args[2] == 2:
            yield _changed_where(ctx, ends, test, row, {name: (name, -1)})


def _rows_of(ctx: Context, name: Node) -> Row | None:
    """With two indices, a row is one value, and it is as long as the hypotheses on laws list it."""
    if name.args[2] == 2:
        return _member
    lists = (node for formula in ctx.known if _links(formula) for node in nodes_in(formula) if node.op == "code")
    inner = (node.args[:2] for node in lists if name in node.free and node.height == 1)
    columns = next((columns for columns in inner if all(map(is_closed, columns))), None)
    if not columns:
        return None
    return lambda family, i: _block(ctx, columns, lambda j: o.at(family, i, j, as_poly(OUTCOME)))


def _changed(test: Node, new: dict[Node, tuple[Node, int]], member: Node) -> Poly | None:
    if member.args[0] not in new:
        return None
    old, (family, sign) = as_poly(member), new[member.args[0]]
    return old + o.indicator(o.apply(test, member.args[1])) * (o.at(family, *member.args[1:]) * sign - old)


def _changed_where(
    ctx: Context, ends: tuple[Poly, Poly], test: Node, row: Row, new: dict[Node, tuple[Node, int]]
) -> Symmetry:
    """`new` has the family that takes the place of each, and its sign."""

    def blocks(entries: list[Callable[[Poly], Poly]], holds: Callable[[Node], Node]) -> Leaves:
        return tuple(_block(ctx, ends, lambda j, f=f: where(holds(o.apply(test, j))) * f(j)) for f in entries)  # type: ignore[misc]

    def signed(family: Node, sign: int, j: Poly) -> Poly:
        return row(family, j) * sign

    old: list[Callable[[Poly], Poly]] = [partial(row, name) for name in new]
    changed: list[Callable[[Poly], Poly]] = [partial(signed, *pair) for pair in new.values()]
    left = blocks(old, negate) if test.args[1] is not TRUE else ()
    before, after = (_nested([*blocks(entries, lambda holds: holds), *left]) for entries in (old, changed))

    def of_copies(ctx: Context) -> Fact | None:
        if len(new) != 2 or not left:
            return None
        j = ctx.session.fresh(integer=True)
        values = {
            key: o.function(j, o.function(OUTCOME, row(name, as_poly(j)))) for key, name in zip("ZU", new, strict=True)
        }
        return ctx.rule(
            "copies_swapped",
            LINEAR,
            a=ends[0],
            b=ends[1],
            q=o.function(j, o.indicator(o.apply(test, as_poly(j)))),
            **values,
        )

    return Symmetry(partial(_changed, test, new), (before,), (after,), True, of_copies)


def _tests(ctx: Context, body: Poly, index: Node) -> Iterator[Node]:
    """The conditions on an index that choose between entries, and those that a sign at the index is -1 or is 1."""
    for binder in nodes_of(body, "code", "sum", "prod", "greatest"):
        term = o.apply(binder.args[-1], as_poly(index))
        for atom in (
            atom for atom in closed_nodes(term, "indicator", "at") if index in atom.free and OUTCOME not in atom.free
        ):
            if atom.op == "indicator" and atom.args[0].op in COMPARISONS:
                yield from (atom.args[0], negate(atom.args[0]))
            elif atom.op == "at" and is_a_sign(ctx, atom.args[0]):
                yield from (eq(as_poly(atom) - 1), negate(eq(as_poly(atom) - 1)))


def _read(leaf: Poly) -> frozenset[Node]:
    return read_at(OUTCOME, leaf)
