"""The search for counterexamples, and the exact evaluator that confirms them."""

from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.judge import Counterexample, confirm, evaluate, holds, judge
from derive.refuter.exact.numbers import Real, number_term, number_text
from derive.refuter.exact.values import Outcome, Table, Values

__all__ = [
    "CannotTell", "Counterexample", "Outcome", "Real", "Table", "Undefined", "Values", "confirm", "evaluate", "holds",
    "judge", "number_term", "number_text",
]  # fmt: skip
