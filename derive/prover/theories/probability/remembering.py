"""Work that is kept for every context with the same hypotheses. A search makes many such contexts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from derive.kernel.nodes import Node
from derive.prover.core.context import Context
from derive.prover.core.state import Memo

T = TypeVar("T")
AMPLE_WORK = 3_000
_KEPT: Memo[tuple[Any, ...], Any] = Memo()
_CUT_SHORT: Memo[tuple[Any, ...], int] = Memo()


def remembered(ctx: Context, attempt: Callable[..., T | None], *arguments: Any) -> T | None:
    """As `Context.cached`. What may have failed for lack of work is tried again with twice as much."""
    session = ctx.session
    if session.lemmas_before:  # A script's steps are no hypotheses.
        return ctx.cached(attempt, *arguments)
    hypotheses = frozenset[Node]().union(*[fact.hypotheses for fact in ctx.known.values()])
    table, key, left = _KEPT.of(session), (attempt, hypotheses, *arguments), session.limit - session.work
    if key in table or key in session.active or left < 2 * _CUT_SHORT.of(session).get(key, 0):
        return table.get(key)
    _CUT_SHORT.of(session)[key] = left
    found = session.once(key, attempt, ctx, *arguments)
    if found or left > AMPLE_WORK or 2 * (session.limit - session.work) > left:
        table[key] = found
    return found
