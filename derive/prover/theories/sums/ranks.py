"""The weight of the indices that pass a test of their rank: it is at most that of all below the greatest of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, choose
from derive.kernel import operators as o
from derive.kernel.formulas import negate
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import NORMAL, Context, in_order, opened
from derive.prover.core.moves import Reduction
from derive.prover.core.normal_forms import simplify
from derive.prover.core.script import clause, lemma, use
from derive.prover.core.structure import divide, is_closed, nodes_in, nodes_of, varying_part
from derive.prover.core.totals import over
from derive.prover.engines.chaining.lemmas import closed_by
from derive.prover.theories.sums.lemmas import EACH

COST = 0.5
_PASSING = f"sum(g(i) {EACH} if i in S)"
_WEIGHTS = f"all(g(i) >= 0 {EACH})"


def _weight_up_to(level: str) -> str:
    return f"sum(g(l) for l in range(a, b) if q(l) <= {level})"


def _at_the_greatest(ctx: Context) -> Fact | None:
    """The lemma before, at the index that the last step promises."""
    promise = [formula for formula in ctx.known if formula.op == "any"][-1]
    member, fact = choose(ctx.known[promise])
    ctx.add(fact)
    return ctx.rule("below_a_member", NORMAL, m=member)


_RANKED = f"{_WEIGHTS}; all({_weight_up_to('q(i)')} <= t {EACH} if i in S)"
_TOP = "all(q(l) <= q({}) for l in range(a, b) if l in S)"
LEMMAS = {
    "below_a_member": lemma(
        f"{_WEIGHTS}; {_TOP.format('m')}; {_weight_up_to('q(m)')} <= t ⊢ {_PASSING} <= t",
        use("sum_nonnegative", f="i -> (g(i) if q(i) <= q(m) else 0) - (g(i) if i in S else 0)"),
    ),
    "below_the_greatest_member": lemma(
        f"{_RANKED}; any(i in S {EACH}) ⊢ {_PASSING} <= t",
        f"any(i in S and q(i) == max(q(l) for l in range(a, b) if l in S) {EACH})",
        _at_the_greatest,
    ),
    "weight_of_low_ranks": lemma(
        f"{_RANKED}; t >= 0 ⊢ {_PASSING} <= t",
        clause("below_the_greatest_member"),
        clause("sum_zero", f="i -> (g(i) if i in S else 0)"),
    ),
}


def _scores(test: Node, var: Node) -> list[Poly]:
    """What the test compares at this index with the same at the others, in both directions."""
    inner = nodes_of(test, "sum")
    gaps = [gap.args[0] for total in inner for gap in nodes_in(total) if gap.op in ("ge", "gt") and var in gap.free]
    own = [varying_part(gap, var) for gap in gaps]
    return list(dict.fromkeys(score * side for score in own if is_closed(score) for side in (1, -1)))


def by_ranks(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p = goal.args[0]
    for atom in (atom for atom in p.atoms() if atom.op == "sum" and goal.op == "ge" and not ctx.is_outer(atom)):
        var, term = opened(ctx, atom.args[2])
        tests = [factor for factor in term.atoms() if factor.op == "indicator" and _scores(factor, var)]
        if len(tests) != 1 or ctx.signs(scale := divide(p, (atom,))[0]) not in ({1}, {-1}):
            continue
        (side,), weight = ctx.signs(scale), divide(term, (tests[0],))[0]
        passing = tests[0].args[0] if side < 0 else negate(tests[0].args[0])
        needed = p * o.inverse(scale * side) + over(atom).total(var, weight * o.indicator(passing))
        values = {"g": o.function(var, weight), "S": o.function(var, passing), "t": simplify(ctx, needed).poly}
        for q in (o.function(var, score) for score in _scores(tests[0], var)):
            instance = ctx.instance("weight_of_low_ranks", a=atom.args[0], b=atom.args[1], q=q, **values)
            if instance and instance.hypotheses and all(map(ctx.may_hold, premises := in_order(instance.hypotheses))):
                hardest = max(premises, key=lambda premise: len(nodes_in(premise)))
                yield Reduction(hardest, partial(closed_by, ctx, goal, scale * side, instance, hardest), COST, "ranks")
