"""The search for counterexamples, and the exact evaluator that confirms them."""

from derive.refuter.exact.assignment import Outcome, Table
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.judge import Counterexample, confirm, evaluate, holds, judge
from derive.refuter.exact.real import Real, number_term, number_text
from derive.refuter.exact.values import Values
from derive.refuter.examples import instance, instances
from derive.refuter.stages import CounterexampleSearch, refute, search

__all__ = [
    "CannotTell",
    "Counterexample",
    "CounterexampleSearch",
    "Outcome",
    "Real",
    "Table",
    "Undefined",
    "Values",
    "confirm",
    "evaluate",
    "holds",
    "instance",
    "instances",
    "judge",
    "number_term",
    "number_text",
    "refute",
    "search",
]  # fmt: skip
