"""Work that is kept for every context with the same hypotheses. A search makes many such contexts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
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
    table, key, left = _KEPT.of(session), (attempt, _hypotheses(ctx), *arguments), session.limit - session.work
    if key in table or key in session.active or left < 2 * _CUT_SHORT.of(session).get(key, 0):
        return table.get(key)
    _CUT_SHORT.of(session)[key] = left
    found = session.once(key, attempt, ctx, *arguments)
    if found or left > AMPLE_WORK or 2 * (session.limit - session.work) > left:
        table[key] = found
    return found


def shared(ctx: Context, listing: Callable[..., Iterable[T]], *arguments: Any) -> Iterator[T]:
    """The goals of a search for a chain differ in one part, so what is listed for the others is listed once."""
    if not ctx.search:
        yield from listing(ctx, *arguments)
        return
    table, key = _KEPT.of(ctx.session), (listing, ctx.search, ctx.bound, _hypotheses(ctx), *arguments)
    if key in table:
        ctx.session.spend(1 + len(table[key]))
        yield from table[key]
        return
    found = []
    for item in listing(ctx, *arguments):
        found.append(item)
        yield item
    table[key] = found


def _hypotheses(ctx: Context) -> frozenset[Node]:
    return ctx.cached(_union, len(ctx.known)) or frozenset()


def _union(ctx: Context, _known: int) -> frozenset[Node]:
    return frozenset[Node]().union(*{fact.hypotheses for fact in ctx.known.values()})
