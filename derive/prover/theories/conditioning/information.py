"""What is given: in a conditional mean, and in the hypotheses. Information is a function of the outcome."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.kernel import conditioning
from derive.kernel import operators as o
from derive.kernel.formulas import negate
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal
from derive.prover.core.outcomes import with_atom
from derive.prover.core.state import Memo
from derive.prover.core.structure import draw_of, is_closed, nodes_in, parts, range_of
from derive.prover.theories.conditioning.agreement import Agreement, is_determined, stated_dependence
from derive.prover.theories.probability.ranges import range_of_index


class Conditional(NamedTuple):
    """The mean of `body` over those outcomes `var` that agree with `outcome` on the information."""

    information: Node
    outcome: Poly
    var: Node
    body: Poly

    @property
    def variable(self) -> Node:
        return o.function(self.var, self.body)

    def drawn(self, seed: Node) -> Poly:
        return o.draw(self.information, o.apply(self.information, self.outcome), as_poly(seed))


_CONDITIONALS: Memo[Node, Conditional | None] = Memo()
_KNOWN: Memo[tuple[Conditional, tuple[Node, ...], tuple[Node, ...]], Equal] = Memo()


def known_taken_out(ctx: Context, mean: Conditional, usual: tuple[Node, ...] = ()) -> Equal:
    """The body, with what is known taken at the present outcome. The fact assumes that the outcomes agree."""
    table, key = _KNOWN.of(ctx.session), (mean, ctx.assumed, usual)
    step = table.get(key) or table.get((mean, ctx.assumed, ()))
    is_valid = step and all(h in ctx.known or mean.var in h.free for h in step.fact.hypotheses)
    if not step or not is_valid or (key not in table and mean.var in step.poly.free):
        step = table[key] = Agreement.on(mean.information, mean.var, mean.outcome, usual).rewritten(ctx, mean.body)
    return step


def conditional(ctx: Context, f: Node) -> Conditional | None:
    """The function of a seed, as a conditional mean's. Each time with the same variable, so that work is shared."""
    if not draw_of(f):
        return None
    if f not in (table := _CONDITIONALS.of(ctx.session)):
        table[f] = _conditional(ctx, f)
    return table[f]


def _conditional(ctx: Context, f: Node) -> Conditional | None:
    seed, var = ctx.session.fresh(), ctx.session.fresh()
    body = o.apply(f, as_poly(seed))
    draw = next((n for n in nodes_in(body) if n.op == "draw" and n.args[2].atom is seed and is_closed(n)), None)
    if not draw:
        return None
    information, value, _ = draw.args
    outcomes = dict.fromkeys(n.args[-1] for n in nodes_in(value) if n.op == "at" and is_closed(n.args[-1]))
    outcome = next((at for at in reversed(outcomes) if o.apply(information, at) == value), None)
    plain = with_atom(ctx, body, draw, as_poly(var))
    return Conditional(information, outcome, var, plain) if outcome and seed not in plain.free else None


def given(x: Node, information: Node, outcome: Node, name: str = "E") -> Poly:
    """The mean of the random variable given the information, at the outcome. Or, by `name`, that it is finite."""
    at = as_poly(OUTCOME)
    spare = o.fresh("#spare", False, x, information)
    x, information = (o.substitute(f, {OUTCOME: as_poly(spare)}) for f in (x, information))
    value = conditioning.given(name, o.apply(x, at), o.apply(information, at))
    return o.substitute(value, {OUTCOME: as_poly(outcome), spare: at})


def informations_in(term: Poly | Node) -> list[Node]:
    return list({node.args[0]: None for node in nodes_in(term) if node.op == "draw" and is_closed(node.args[0])})


def information_of(mean: Node) -> Node:
    draw = draw_of(mean.args[0])
    assert draw
    return draw.args[0]


def length_of(information: Node) -> Poly | None:
    """How many members of a process it shows, if that varies."""
    return next((n.args[1] for n in reversed(nodes_in(information)) if n.op == "code" and n.args[1].free), None)


def is_finer(ctx: Context, finer: Node, coarser: Node) -> bool:
    return finer is not coarser and bool(is_determined(ctx, coarser, finer))


def with_sources(ctx: Context, x: Node) -> Iterator[Node]:
    """The random variable, and then the same with what hypotheses make a function of something replaced by that."""
    yield x
    var = ctx.session.fresh()
    ctx.mention(value := o.apply(x, as_poly(var)))
    settle(ctx)
    stated = (found for formula in list(ctx.known) if (found := stated_dependence(formula)))
    sources = {o.apply(subject, as_poly(var)): o.apply(source, as_poly(var)) for subject, source in stated}
    leaves = support(ctx, value, var) or []
    if any(leaf in sources for leaf in leaves):
        yield listed(var, [sources.get(leaf, leaf) for leaf in leaves])


def listed(var: Node, values: list[Poly]) -> Node:
    """The values at the outcome `var`, as one piece of information."""
    values = sorted(dict.fromkeys(values), key=lambda value: value.key)
    return o.function(var, values[0] if len(values) == 1 else conditioning.together(*values))


def support(ctx: Context, term: Poly | Node, var: Node, avoid: frozenset[Node] = frozenset()) -> list[Poly] | None:
    """Variables, and lists of them, through which alone the term depends on the outcome `var`.

    None of them mentions a name in `avoid`: where an index does, all the members that it could pick are listed.
    """
    try:
        return list(dict.fromkeys(_support(ctx, term, var, avoid)))
    except LookupError:
        return None


def _support(ctx: Context, term: Poly | Node, var: Node, avoid: frozenset[Node]) -> Iterator[Poly]:
    if var not in term.free or term is var:
        return
    if isinstance(term, Node) and term.op == "at" and term.args[-1].atom is var:
        yield from _members(ctx, term, var, avoid)
    elif isinstance(term, Node) and term.op == "code" and term.args[1].value is None and term.free.isdisjoint(avoid):
        yield as_poly(term)
    elif isinstance(term, Node) and term.op == "code" and (count := (term.args[1] - term.args[0]).value):
        entries = (o.apply(term.args[2], term.args[0] + k) for k in range(int(count)))
        yield from (leaf for entry in entries for leaf in _support(ctx, entry, var, avoid))
    elif isinstance(term, Node) and (ends := _ends(term)):
        if outcome := next((name for name in (var, *avoid) if name in ends[1].free), None):
            yield from _support(ctx, ends[1], var, avoid)
            ends = ends[0], longest[1] - 1 if (longest := range_of_index(ctx, outcome, ends[1])) else ends[1]
        if any(not end.free.isdisjoint({var, *avoid}) for end in ends):
            raise LookupError
        inner, index = ctx.for_each(*ends)
        bodies = [o.apply(f, as_poly(index)) for f in term.args if isinstance(f, Node)]
        for leaf in (leaf for body in bodies for leaf in _support(inner, body, var, avoid)):
            yield o.code(*ends, o.function(index, leaf)) if index in leaf.free else leaf
    elif isinstance(term, Node) and term.op == "function":
        bound = ctx.session.fresh(term.args[0].integer)
        yield from _support(ctx, o.apply(term, as_poly(bound)), var, avoid | {bound})
    else:
        yield from (leaf for part in parts(term) for leaf in _support(ctx, part, var, avoid))


def _ends(node: Node) -> tuple[Poly, Poly] | None:
    if node.op in ("all", "any"):
        return range_of(node if node.op == "all" else negate(node))
    return node.args[:2] if node.op in ("sum", "prod", "greatest", "code") else None


def _members(ctx: Context, member: Node, var: Node, avoid: frozenset[Node]) -> Iterator[Poly]:
    for k, index in enumerate(member.args[1:-1], 1):
        if outcome := next((name for name in (var, *avoid) if name in index.free), None):
            if not (ends := range_of_index(ctx, outcome, index)):
                raise LookupError
            inner, place = ctx.for_each(*ends)
            each = o.at(*member.args[:k], as_poly(place), *member.args[k + 1 :])
            yield from (o.code(*ends, o.function(place, leaf)) for leaf in _support(inner, each, var, avoid))
            yield from _support(ctx, index, var, avoid)
            return
    yield as_poly(member)
