"""Dropping a factor of known sign that all the terms of a goal share."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel.nodes import Node
from derive.prover.context import Context
from derive.prover.signs import without_factor


def by_factor(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    return without_factor(ctx, p, goal.op == "gt", effort) if len(p.terms) > 1 else None
