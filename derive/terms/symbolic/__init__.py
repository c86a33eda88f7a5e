"""The bridge between SymPy and terms. Importing it imports SymPy, so `derive.terms` does not."""

from __future__ import annotations

from typing import Any

from derive.terms import Term
from derive.terms.reader import Reader
from derive.terms.symbolic.vocabulary import (
    E,
    P,
    Var,
    almost_surely,
    bernoulli,
    converges,
    converges_in_probability,
    exists,
    families,
    forall,
    has_law,
    identical,
    independent,
    indicator,
    indices,
    inf_over,
    integrable,
    max_over,
    min_over,
    minimizes,
    prod_over,
    random_families,
    random_indices,
    random_sequences,
    random_variables,
    sequences,
    sets,
    standard_normal,
    sum_over,
    sup_over,
)
from derive.terms.symbolic.writing import to_sympy

__all__ = [
    "E", "P", "Var", "almost_surely", "bernoulli", "converges", "converges_in_probability", "exists", "families",
    "forall", "from_sympy", "has_law", "identical", "independent", "indicator", "indices", "inf_over", "integrable",
    "max_over", "min_over", "minimizes", "prod_over", "random_families", "random_indices", "random_sequences",
    "random_variables", "sequences", "sets", "standard_normal", "sum_over", "sup_over", "to_sympy",
]  # fmt: skip


def from_sympy(expr: Any) -> Term:
    """The term for an expression. For the hypotheses that its symbols' assumptions make, use a `Reader`."""
    return Reader(None, [expr]).term(expr)
