"""A theorem on means, taken with some random variables held fixed, or given some information."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive.kernel import Fact, cut, split
from derive.kernel import operators as o
from derive.kernel.formulas import both
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.moves import followed
from derive.prover.theories.conditioning.plain import plainly


def at_outcomes(ctx: Context, family: Node, value: Node | None, move: Callable[[Poly], Poly]) -> Node:
    """The value of a random name, or else the name itself, with its outcome moved."""
    places = [ctx.session.fresh() for _ in range(family.args[2])]
    arguments = [*map(as_poly, places[:-1]), move(as_poly(places[-1]))]
    body: Any = o.apply(value, *arguments) if value else o.at(family, *arguments)
    for place in reversed(places):
        body = o.function(place, body)
    return body


def almost_applied(ctx: Context, outcome: Node, instance: Fact, effort: int) -> Fact | None:
    """That the instance's conclusion holds almost surely, as its premises do."""
    plain = plainly(ctx, outcome, premises := both(*instance.hypotheses))
    if not plain or not (proof := followed(plain.proof(), effort)):
        return None
    return plain.usual.closed(cut(instance, proof, *split(proof)) if premises.args else instance)
