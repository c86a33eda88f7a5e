"""Derives new bounds. SymPy and the refuter propose an answer, and the kernel checks the theorem that states it.

questions, domain, answers       what is asked, where it is defined, and what comes back
minimum, integers                optimising over free parameters, proved by `minimum_proof`
candidates, feasible, roots      where an optimum may be
solution, isolation, relaxation  solving for one quantity, over `conditions`
best, combination, constants     the best bound in given terms, in the units of `scale`
oracle, order                    oracle inequalities; leading orders
lemmas                           what the proofs rest on
space, numeric, forms, tidy      the way to SymPy and back
"""

from derive.bounds.answers import Answer, NoAnswer
from derive.bounds.best import Bound, bound
from derive.bounds.minimum import Minimum, maximize, minimize
from derive.bounds.oracle import Oracle, in_expectation, with_high_probability
from derive.bounds.order import Order, leading_order
from derive.bounds.solution import Solution, solve

__all__ = [
    "Answer", "Bound", "Minimum", "NoAnswer", "Oracle", "Order", "Solution", "bound", "in_expectation", "leading_order",
    "maximize", "minimize", "solve", "with_high_probability",
]  # fmt: skip
