"""How a lemma and its proof are written."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.kernel import Fact
from derive.prover.context import Context


class Use(NamedTuple):
    name: str
    values: dict[str, str]


class Times(NamedTuple):
    comparison: str
    factor: str


class Induction(NamedTuple):
    var: str
    start: str
    steps: tuple[Step, ...]


Step = str | Use | Times | Induction | Callable[[Context], Fact | None]


class Lemma(NamedTuple):
    text: str
    steps: tuple[Step, ...]


def lemma(text: str, *steps: Step) -> Lemma:
    """The text is written as in the table of axioms: it has their types, and is about the total operators.

    The steps are added in turn, and the prover does the rest. A step is a claim to prove, `use`, `times`,
    `induction`, or a function that makes a fact.
    """
    return Lemma(text, steps)


def use(name: str, /, **values: str) -> Use:
    """An axiom or earlier lemma. A function is written "i -> body", and a random variable as an expression."""
    return Use(name, values)


def times(comparison: str, factor: str) -> Times:
    """The product of two inequalities, or of an equation and an expression."""
    return Times(comparison, factor)


def induction(var: str, start: str, *steps: Step) -> Induction:
    """The conclusion, by induction on `var` from `start`. The steps help to get from `var` to `var + 1`."""
    return Induction(var, start, steps)
