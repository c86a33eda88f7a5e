"""What to condition on."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import drawn_members, families, read_at
from derive.prover.core.instances import settle
from derive.prover.core.structure import closed_nodes, has, has_draw, is_closed, is_conditional, nodes_in, short_range
from derive.prover.theories.conditioning.agreement import is_determined, stated_dependence
from derive.prover.theories.conditioning.information import informations_in, is_finer, listed, support, with_sources
from derive.prover.theories.conditioning.usual import grows, outermost_informations, rows_of
from derive.prover.theories.probability.independence import has_independence


def informations_for(ctx: Context, body: Poly, outcome: Node, time: Node | None = None) -> Iterator[Node]:
    """What the body or the hypotheses condition on; else one side of an independence, where the body mixes both.

    With a `time`, it must vary with that.
    """
    ctx.mention(o.expectation(o.function(outcome, body)))
    settle(ctx)
    yield from _before(ctx, body, outcome, time) if time and has_independence(ctx) else ()
    own = outermost_informations(body)
    whole = [information for information in own if is_determined(ctx, o.function(outcome, body), information)]
    yield from (information for information in own if information not in whole)
    leaves = {node for node in closed_nodes(body, "at") if outcome in node.free}
    ranked: list[tuple[int, Node]] = []
    for formula in list(ctx.known):
        if formula.op in ("eq", "ge") and has_draw(formula):
            for atom in (node for node in nodes_in(formula) if node.op == "E" and is_conditional(node)):
                for outermost in informations_in(atom)[:1]:
                    is_apart = families(atom).isdisjoint(families(body))
                    shared, is_stated = _shared(atom, leaves), formula in ctx.known[formula].hypotheses
                    if shared or is_stated or any(var.args[1] for var in outermost.free):  # Not at a stray time.
                        ranked.append((2 * is_apart - 2 * shared, outermost))
        elif (found := stated_dependence(formula)) and found[1].free and families(found[0]) & families(body):
            ranked.append((1 - 2 * bool(leaves & set(nodes_in(o.apply(found[0], as_poly(outcome))))), found[1]))
        elif formula.op == "all" and time is None and not families(formula).isdisjoint(families(body)):
            sources = (
                found[1] for node in nodes_in(formula) if node.op == "all" and (found := stated_dependence(node))
            )
            ranked += [(1, g) for g in (*informations_in(formula), *sources) if g.free and is_closed(g)]
    ranked.sort(key=lambda pair: pair[0])
    for information in dict.fromkeys(known for _, known in ranked if time is None or time in known.free):
        if not is_determined(ctx, o.function(outcome, body), information):
            yield information
    yield from whole
    yield from _sides(ctx, body, outcome)


def _before(ctx: Context, body: Poly, outcome: Node, time: Node) -> Iterator[Node]:
    """The body is stated to be a function of members at this time, and of others: those, and the earlier members."""
    sources = list(with_sources(ctx, o.function(outcome, body)))[not has_tuples_for_rows(ctx) :]
    for leaves in (support(ctx, o.apply(source, as_poly(outcome)), outcome) or [] for source in sources):
        now = [leaf for leaf in leaves if time in leaf.free]
        if now and all(leaf.atom and leaf.atom.op == "at" for leaf in now):
            pasts = (o.code(ZERO, as_poly(time), o.function(time, leaf)) if leaf in now else leaf for leaf in leaves)
            yield listed(outcome, list(pasts))


def has_tuples_for_rows(ctx: Context) -> bool:
    """The product rule cannot read the entries of such rows, so they are taken one at a time."""
    rows = (formula for formula in ctx.known if formula.op == "independent" and formula.args[1].value is None)
    return any(has(formula, "code") for formula in rows)


def _shared(mean: Node, leaves: set[Node]) -> int:
    """How many of the variables stand under the conditional mean."""
    under = drawn_members(mean)
    return sum(leaf.args[:-1] in under for leaf in leaves)


def _sides(ctx: Context, body: Poly, outcome: Node) -> Iterator[Node]:
    for formula in [formula for formula in ctx.known if formula.op == "independent"]:
        lo, hi, f = formula.args
        rows = [families(o.apply(f, k)) for k in short_range(lo, hi) or ()]
        if any(_is_mixed(atom, outcome, rows) for atom in body.atoms()) and (leaves := support(ctx, body, outcome)):
            for row in rows:
                if own := [leaf for leaf in leaves if families(leaf) <= row]:
                    part = listed(outcome, own)
                    whole = (known for known in rows_of(ctx) if families(known) == row and is_finer(ctx, known, part))
                    yield next(whole, part)


def _is_mixed(atom: Node, outcome: Node, rows: list[frozenset[Node]]) -> bool:
    """Whether it is a function of two independent variables that is no product, which the normal form takes apart."""
    random = read_at(outcome, atom)
    return sum(bool(row & random) for row in rows) > 1


def finer_for(ctx: Context, body: Poly, outcome: Node, known: Node) -> Iterator[Node]:
    """More than is known: what is in sight, or all of the body's variables but those of one independent row."""
    stated = [g for fact in ctx.universals for g in informations_in(fact.formula)]  # The same for every index.
    found = informations_for(ctx, body, outcome)
    yield from (g for g in found if (g in stated or not grows(g)) and is_finer(ctx, g, known))
    yield from (g for g in _pasts_of_parts(ctx, known) if is_finer(ctx, g, known))
    leaves = support(ctx, body, outcome) or []
    for row in (families(row) for row in rows_of(ctx) if families(row).isdisjoint(families(known))):
        held = [leaf for leaf in leaves if row.isdisjoint(families(leaf))]
        more = listed(outcome, [o.apply(known, as_poly(outcome)), *held])
        yield from [more] if len(held) < len(leaves) and not is_determined(ctx, more, known) else []


def _pasts_of_parts(ctx: Context, known: Node) -> Iterator[Node]:
    """The past of a process, with the independent family that it is built from in its place."""
    if len(names := families(known)) != 1 or not grows(known):
        return
    (name,) = names
    tied = families(*[fact.formula for fact in ctx.universals if name in fact.formula.free])
    for parts in [families(formula) & tied for formula in ctx.known if formula.op == "independent"]:
        if len(parts) == 1 and parts != names and (part := next(iter(parts))).args[2] == name.args[2]:
            yield o.substitute(known, {name: part})
