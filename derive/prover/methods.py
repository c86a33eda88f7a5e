"""The table of methods, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.kernel import Fact
from derive.kernel.nodes import Node
from derive.prover.context import Context

Run = Callable[[Context, Node, int], Fact | None]


class Method(NamedTuple):
    """`run(context, goal, effort)` gives a fact whose formula is the goal, or None, at once if it does not apply.

    It is tried at the efforts from `least` to `most`, on goals with one of these `relations`: before the general
    search if it is `early`, and on the goal's normal form if `normal`.
    """

    run: Run
    least: int
    most: int = 9
    relations: tuple[str, ...] = ("ge", "gt")
    early: bool = False
    normal: bool = True


METHODS: list[Method] = []

# Goals that are not comparisons, by their operator. These are tried at every effort.
PREDICATES: dict[str, Run] = {}
