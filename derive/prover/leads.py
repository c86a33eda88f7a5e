"""Where the prover got to on a claim that it could not show. These are leads for a report, and prove nothing."""

from __future__ import annotations

from derive.kernel.formulas import COMPARISONS
from derive.kernel.nodes import Node
from derive.prover.core.samples import Samples
from derive.prover.engines.chaining.search import ChainSearch, size
from derive.prover.scope import Scope
from derive.terms import Term

SEARCH_WORK = 70_000


def waypoints(scope: Scope, claim: Term) -> list[Node]:
    """The comparisons that the search for a chain brought the claim down to, the most promising first."""
    meaning, ledger = scope.lower(claim), scope.ledger
    ledger.session.samples = Samples(scope.statement_for(claim), ledger.formulas(None), meaning.value)
    ctx = ledger.everything().assuming(meaning.defined)
    search = ChainSearch(ctx, meaning.value)
    ctx.session.at_most(SEARCH_WORK, search.run)
    goals = [
        goal
        for goal in search.goals.values()
        if goal.cost > 0 and goal.formula.op in COMPARISONS and goal.ctx.assumed == ctx.assumed
    ]
    return [goal.formula for goal in sorted(goals, key=lambda goal: size(goal.formula, None) + goal.cost / 4)]
