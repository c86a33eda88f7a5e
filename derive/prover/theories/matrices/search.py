"""A short search for an inequality between inner products and norms.

It takes only hypotheses and this theory's bounds from the goal, until no inner product is left, and hands what remains
to the methods for numbers. It never looks at one coordinate, so it is much narrower than the search for a chain.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import chain, count

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, ge
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import BUDGETS, NORMAL, Context
from derive.prover.core.instances import settle
from derive.prover.core.moves import Estimate, Proof
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.simplex import follows
from derive.prover.core.structure import range_of
from derive.prover.core.totals import MEAN, RangeSum, Total
from derive.prover.engines.chaining.facts import by_facts
from derive.prover.engines.chaining.lemmas import by_closing_lemmas
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.matrices.estimates import by_vectors
from derive.prover.theories.matrices.sizes import by_sizes

MAX_GOALS, MAX_MOVES, NUMBERS_WORK = 14, 8, 1_400
_WEIGHTS = {"var": 0.0, "inverse": 0.0, "sum": 1.0, "abs": 1.5, "at": 0.6}
Path = tuple[tuple[Poly, Estimate, Equal], ...]


def _distance(p: Poly) -> float:
    """A term that is taken away must be bounded, and one that is added may be dropped."""
    signs = {atom: min(c for m, c in p.terms.items() if atom in m) for atom in p.atoms()}
    return sum(_WEIGHTS.get(atom.op, 0.4) * (1 if c < 0 else 0.7) for atom, c in signs.items())


def by_bounds(ctx: Context, goal: Node) -> Fact | None:
    p, order = goal.args[0], count()
    closing = [atom for atom in p.atoms() if atom.op in ("opnorm", "greatest", "abs", "sqrt") and atom.height]
    if closing and all(atom.op != "sqrt" for atom in closing) and (fact := _closed(ctx, goal)):
        return fact
    queue: list[tuple[float, int, float, Poly, Path]] = [(0.0, 0, 0.0, p, ())]
    seen = {p}
    for _ in range(MAX_GOALS):
        if not queue:
            break
        _, _, cost, p, path = heappop(queue)
        if (fact := _finished(ctx, o.BUILD[goal.op](p))) and (fact := _followed(ctx, goal, fact, path)):
            return fact
        for estimate in _moves(ctx, p) if len(path) < MAX_MOVES else ():
            if estimate.value not in seen and ctx.may_hold(ge(estimate.value)):
                step = simplify(ctx, estimate.value)
                if step.poly not in seen:
                    rank = _distance(step.poly) + 0.5 * (cost + estimate.cost)
                    heappush(queue, (rank, next(order), cost + estimate.cost, step.poly, (*path, (p, estimate, step))))
                seen |= {estimate.value, step.poly}
    return _closed(ctx, goal) if any(atom.op == "sqrt" for atom in closing) else None


def _moves(ctx: Context, p: Poly) -> Iterator[Estimate]:
    return chain(by_vectors(ctx, p), by_facts(ctx, p), by_sizes(ctx, p), _in_each_round(ctx, p))


def _in_each_round(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Bounds on the terms of a sum of inner products, over a range of which a hypothesis speaks, or of a mean."""
    ranges = {range_of(fact.formula): None for fact in ctx.universals if _bounds_sums(fact.formula)}
    for total in [*map(RangeSum, filter(None, ranges)), MEAN]:
        own = Poly({m: c for m, c in p.terms.items() if sum(a.height > 1 and total.holds(a) for a in m) == 1})
        inner, var = total.inside(ctx) if own.terms else (ctx, None)
        if var and (merged := total.merge(ctx, own, var)) and not ctx.is_outer(*own.atoms()):
            inner.mention(merged.body)
            settle(inner)
            for estimate in chain(by_facts(inner, merged.body), by_vectors(inner, merged.body)):
                if inner.may_hold(ge(gap := merged.body - estimate.value)):
                    proof = partial(_summed, ctx, total, gap, estimate, merged.fact)
                    value = p - own + merged.rest + total.total(var, estimate.value)
                    yield estimate._replace(value=value, proof=proof)


def _bounds_sums(formula: Node) -> bool:
    return any(part.op in ("ge", "gt") and part.height for part in disjuncts(formula.args[0].args[1]))


def _summed(ctx: Context, total: Total, gap: Poly, estimate: Estimate, merging: Fact) -> Proof:
    fact = total.lift(ctx, (yield from estimate.proof()), gap)
    return fact and combine([(1, fact), (1, merging)])


def _finished(ctx: Context, goal: Node) -> Fact | None:
    if not goal.args or (fact := ctx.prove(goal)):
        return ctx.prove(goal)
    return fact or ctx.session.at_most(NUMBERS_WORK, by_numbers, ctx, goal, NORMAL)


def _followed(ctx: Context, goal: Node, fact: Fact | None, path: Path) -> Fact | None:
    if ctx.session.samples and path:  # The samples vouch for each bound, so the proof is nearly done.
        ctx.session.limit = max(ctx.session.limit, ctx.session.work + BUDGETS[NORMAL + 1])
    for p, estimate, step in reversed(path):
        bound = fact and _carried_out(estimate.proof())
        fact = fact and bound and follows(o.BUILD[goal.op](p), fact, step.fact, bound)
    return fact


def _closed(ctx: Context, goal: Node) -> Fact | None:
    """By taking off a root, an absolute value, a maximum or an operator norm."""
    reductions = (each for each in by_closing_lemmas(ctx, goal) if each.reason.endswith(("at_most", "least")))
    return next(filter(None, (_carried_out(reduction.proof()) for reduction in reductions)), None)


def _carried_out(proof: Proof) -> Fact | None:
    fact = None
    try:
        while True:
            ctx, goal = proof.send(fact)  # type: ignore[arg-type]
            if not (fact := ctx.prove(goal, NORMAL)):
                return None
    except StopIteration as end:
        return end.value
