"""Derives new bounds. SymPy and the refuter propose an answer, and the kernel checks the theorem that states it."""

from derive.bounds.answers import Answer, NoAnswer
from derive.bounds.best import Bound, bound
from derive.bounds.minimum import Minimum, maximize, minimize
from derive.bounds.order import Order, leading_order
from derive.bounds.solution import Solution, solve

__all__ = [
    "Answer",
    "Bound",
    "Minimum",
    "NoAnswer",
    "Order",
    "Solution",
    "bound",
    "leading_order",
    "maximize",
    "minimize",
    "solve",
]
