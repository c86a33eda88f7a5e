"""The error for a relation that Python or SymPy decided before it could be read."""

from __future__ import annotations

from derive.terms.errors import InputError


def already_decided(value: object) -> InputError:
    if isinstance(value, bool):
        return InputError(
            f"got the Python value {value} where a relation belongs. `a == b` and `a != b` compare structure: "
            "write sympy.Eq(a, b) or sympy.Ne(a, b), or chain(a).eq(b) in a proof"
        )
    return InputError(
        f"SymPy had already reduced this relation to {value}, by rules that can lose a domain. Write it as text, "
        "with evaluate=False, as in sympy.Eq(a, b, evaluate=False), or as chain(a).le(b) in a proof"
    )
