"""The search for counterexamples, and the exact evaluator that confirms them."""

from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.judge import Counterexample, confirm, evaluate, holds, judge
from derive.refuter.exact.numbers import Real
from derive.refuter.exact.values import Outcome, Table, Values
from derive.refuter.exact.writing import number_term, number_text
from derive.refuter.examples import instance, instances
from derive.refuter.stages import Search, refute, search

__all__ = [
    "CannotTell", "Counterexample", "Outcome", "Real", "Search", "Table", "Undefined", "Values", "confirm", "evaluate",
    "holds", "instance", "instances", "judge", "number_term", "number_text", "refute", "search",
]  # fmt: skip
