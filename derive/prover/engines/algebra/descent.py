"""A search for an absurd constraint that goes down one branch at a time, to a limited depth."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from derive.prover.engines.algebra.constraints import Constraint
from derive.prover.engines.algebra.systems import Contradiction, TooComplex

State = TypeVar("State")


class Descent(ABC, Generic[State]):
    def __init__(self, max_depth: int) -> None:
        self.depth, self.max_depth = 0, max_depth

    def refute(self, make: Callable[..., State], *arguments: object) -> Constraint | None:
        """One level down. The branch is made here, since making it may already show that it is absurd."""
        if self.depth >= self.max_depth:
            return None
        self.depth += 1
        try:
            return self._go_on(make(*arguments))
        except Contradiction as found:
            return found.args[0]
        except TooComplex:
            return None
        finally:
            self.depth -= 1

    @abstractmethod
    def _go_on(self, state: State, /) -> Constraint | None: ...
