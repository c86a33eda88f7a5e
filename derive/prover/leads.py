"""Where the prover got to on a claim that it could not show. These are leads for a report, and prove nothing."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, both, either, negate
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.samples import Samples
from derive.prover.engines.chaining.search import ChainSearch, size
from derive.prover.scope import Scope
from derive.terms import Term

SEARCH_WORK = 70_000


def waypoints(scope: Scope, claim: Term) -> list[Node]:
    """The goals that the search for a chain brought the claim down to, the most promising first."""
    meaning, ledger = scope.lower(claim), scope.ledger
    ledger.session.samples = Samples(scope.statement_for(claim), ledger.formulas(None), meaning.value)
    ctx = ledger.everything().assuming(meaning.defined)
    search = ChainSearch(ctx, meaning.value)
    ctx.session.at_most(SEARCH_WORK, search.run)
    goals = [goal for goal in search.goals.values() if goal.cost > 0 and goal.formula.op in COMPARISONS]
    goals.sort(key=lambda goal: size(goal.formula, None) + goal.cost / 4)
    return [_closed(goal.formula, goal.ctx.assumed[len(ctx.assumed) :]) for goal in goals]


def _closed(formula: Node, assumed: Sequence[Node]) -> Node:
    """A goal from inside sums and means, as one about each index and each outcome."""
    opened = sorted(
        (var for var in both(formula, *assumed).free if var.args[1] and var is not OUTCOME),
        key=lambda var: -var.args[1],
    )
    for var in opened:
        own, assumed = (
            [part for part in assumed if var in part.free],
            [part for part in assumed if var not in part.free],
        )
        formula = either(*map(negate, own), formula)
        formula = o.forall(var, formula) if var.integer else o.substitute(formula, {var: as_poly(OUTCOME)})
    return either(*map(negate, assumed), formula)
