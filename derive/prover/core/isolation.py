"""A comparison taken out of its context.

Its sums and members of families become plain variables, and only the facts about those come along. The step of an
induction is then a small problem for the other methods, with no quantified hypothesis left to unfold.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, cut, instantiate, split
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, ge, gt
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import LINEAR, SIDE_WORK, Context
from derive.prover.core.instances import settle
from derive.prover.core.rewriting import first_of
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis.shapes import leaves, put

MAX_UNKNOWNS = 9


def in_isolation(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if goal.op not in ("ge", "gt", "eq"):
        return ctx.session.within(SIDE_WORK, ctx.prove, goal, LINEAR)
    if (key := ("isolated", goal)) not in ctx.memo:
        ctx.memo[key] = [_Isolated(ctx, goal, names, facts) for names, facts in _surroundings(ctx, goal)]
    return first_of(ctx, [partial(problem.prove, effort) for problem in ctx.memo[key]])


class _Isolated:
    def __init__(self, ctx: Context, goal: Node, names: list[Node], facts: list[Fact]) -> None:
        self.goal, self.facts = goal, facts
        self.values = {atom: as_poly(ctx.session.fresh(atom.integer)) for atom in names if atom.op != "var"}
        self.ctx = ctx.emptied().assuming(*[self._renamed(fact.formula) for fact in facts])

    def _renamed(self, formula: Node) -> Node:
        return o.BUILD[formula.op](put(formula.args[0], self.values))

    def prove(self, effort: int) -> Fact | None:
        if not (fact := self.ctx.prove(self._renamed(self.goal), effort)):
            return None
        fact = instantiate(fact, {value.atoms()[0]: as_poly(atom) for atom, value in self.values.items()})
        known = {known.formula for known in self.facts}
        return follows(self.goal, cut(fact, *self.facts)) if fact.hypotheses <= known else None


def _surroundings(ctx: Context, goal: Node) -> Iterator[tuple[list[Node], list[Fact]]]:
    """The goal's unknowns with the facts about them alone, and then with the unknowns that are next to those."""
    ctx.mention(goal)
    settle(ctx)
    given = [(fact, leaves(fact.formula.args[0])) for fact in _stated(ctx)]
    ctx.session.spend(len(given) // 2)
    names = list(leaves(goal.args[0]))
    touching = [own for _, own in given if any(a in names and not (a.op == "var" and a.integer) for a in own)]
    near = dict.fromkeys(names)
    # The facts that bring in the fewest unknowns come first, for as long as there is room.
    for own in sorted(touching, key=lambda own: sum(atom not in names for atom in own)):
        larger = near | dict.fromkeys(own)
        if len(larger) <= MAX_UNKNOWNS and all(ctx.atoms.get(atom, 0) <= 1 for atom in own):
            near = larger
    for group in dict.fromkeys([tuple(names), tuple(near)]):
        facts = [fact for fact, own in given if all(atom in group for atom in own)]
        signs = (sign for atom in group if atom.op != "var" or atom.integer for sign in _signs(ctx, atom))
        yield list(group), [*facts, *[fact for fact in signs if fact and fact.formula is not FALSE]]


def _stated(ctx: Context) -> list[Fact]:
    """The comparisons, without the normal forms and the signs of products, which would be found again."""

    def is_derived(fact: Fact) -> bool:
        monomials = [monomial for monomial in fact.formula.args[0].terms if monomial]
        is_sign = len(monomials) == 1 and leaves(fact.formula.args[0]) != list(monomials[0][:1])
        is_local = all(hypothesis.op not in ("all", "any", "or", "and") for hypothesis in fact.hypotheses)
        is_sign = is_sign and (is_local or () not in fact.formula.args[0].terms)
        return not fact.hypotheses or ("not a definition", fact.formula) in ctx.done or is_sign

    comparisons = (fact for formula, fact in ctx.known.items() if formula.op in ("ge", "gt", "eq", "ne"))
    return [fact for fact in comparisons if fact.formula in fact.hypotheses or not is_derived(fact)]


def _signs(ctx: Context, atom: Node) -> Iterator[Fact | None]:
    p = as_poly(atom)
    if atom.op == "prod" and (small := ctx.rule("product_within_unit", a=atom.args[0], b=atom.args[1], f=atom.args[2])):
        yield from split(small)
    yield ctx.prove(gt(p)) or ctx.prove(ge(p))
