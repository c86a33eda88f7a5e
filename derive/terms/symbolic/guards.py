"""Refuses SymPy input that may not mean what it was written to mean."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NoReturn

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.stats.rv import is_random

from derive.terms import InputError, Term
from derive.terms.symbolic.names import assumed, called, free_names, is_integer
from derive.terms.symbolic.objects import Class, Index, Random
from derive.terms.symbolic.writing import to_sympy


def check_variable(var: Any) -> None:
    if isinstance(var, Random | Class):
        kind = "a class" if isinstance(var, Class) else "random"
        raise InputError(f"{var} is {kind}, and a bound variable runs over numbers: use a plain symbol or an index")


def check_range(var: Any, first: Any, last: Any, stand_ins: Mapping[Any, Any], filtered: bool = False) -> None:
    """SymPy has rewritten by the variable's assumptions, so each member of its range must meet them.

    `stand_ins` says what is known of the variables bound further out. If `filtered`, the range is cut down to the
    integers of the right parity.
    """
    if isinstance(var, sp.Idx):
        return
    known = {index: sp.Dummy(integer=True, nonnegative=True) for index in sp.Tuple(first, last).atoms(Index)}
    # SymPy signs a Sum by the assumptions of its variable, whatever the range.
    unsigned = {total: sp.Dummy(real=True) for total in sp.Tuple(first, last).atoms(ExprWithLimits)}
    low, high = (end.xreplace({**known, **stand_ins, **unsigned}) for end in (first, last))
    met = {
        "integer": True,
        "positive": low.is_extended_positive,
        "nonnegative": low.is_extended_nonnegative,
        "negative": high.is_extended_negative,
        "nonpositive": high.is_extended_nonpositive,
        "nonzero": low.is_extended_positive or high.is_extended_negative,
        **dict.fromkeys(("even", "odd"), filtered),
    }
    for key in assumed(var):
        if not met.get(key):
            raise InputError(
                f"{var} is assumed {key}, but runs from {first} to {last}, and SymPy may have simplified by that "
                f"assumption. Use a variable without it: Symbol({var.name!r}, integer=True)"
            )


def check_start(var: Any, start: Term, symbols: Iterable[Any]) -> None:
    """For the variable of an induction."""
    check_range(var, to_sympy(start, symbols), sp.oo, {})


def check_counts(word: str, var: Any, first: Any, last: Any, body: Any) -> None:
    """Outside a sum or a product, `(x, 0, 1)` could as well be an interval of reals."""
    if not is_integer(var) and not any(
        var in sp.Tuple(*entry.indices).free_symbols for entry in body.atoms(sp.Indexed)
    ):
        raise InputError(
            f"({var}, {first}, {last}) in {word} could mean integers or reals. For integers, make {var} with "
            f"integer=True. For reals, run over {var} alone, with where=And({first} <= {var}, {var} <= {last})"
        )


def check_parameters(names: Collection[str], indexed: bool, *written: Any) -> None:
    """A definition is used at any argument, so its value must not rest on what its parameters assume."""
    for parameter in sorted((p for expr in written for p in called(names, expr)), key=str):
        for key in assumed(parameter):
            if not (indexed and key == "integer"):
                raise InputError(
                    f"the parameter {parameter} is assumed {key}, and SymPy may have simplified by that, although a "
                    "definition can be used at any argument. Use a symbol without that assumption"
                )


def check_pieces(piecewise: Any) -> None:
    """An outer `Sum` lifts a `Piecewise` out of an inner one, even when that frees the inner variable."""
    tested = {named for _, condition in piecewise.args for named, _ in free_names(condition)}
    for value, _ in piecewise.args:
        for total in value.atoms(ExprWithLimits):
            for var in tested.intersection(total.variables):
                raise InputError(
                    f"a condition on {var} stands outside the sum over {var}, where SymPy lifts the Piecewise of an "
                    "inner Sum. Write that sum with sum_over, or the Piecewise with indicator"
                )


@is_random.register(Random)
def _refuse_sympy_stats(variable: Any) -> NoReturn:
    """`sympy.stats` would take our random variables for constants, so that its E(X) is X."""
    raise InputError(f"sympy.stats does not know that {variable} is random: use E, Var and P from derive")
