"""Conditions under which a term is defined.

They are proposals. One counts as part of the domain only once the kernel has shown that the term needs it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.kernel.lowering import lower
from derive.terms import ZERO, Op, Term, op


class DomainNeed(NamedTuple):
    """`part` has a value if the condition holds."""

    part: Op
    condition: Op


def defined(term: Term) -> Op:
    """True just where the number has a value, since a condition that is undefined is not met."""
    return op("eq", term, term)


def needs(term: Term) -> Iterator[DomainNeed]:
    """What the arithmetic outside binders and branches needs, innermost first."""
    if not isinstance(term, Op) or term.name in ("E", "Var", "P"):
        return
    for arg in term.args[:1] if term.name in ("if", "or") else term.args:
        yield from needs(arg)
    match term.name, term.args:
        case "log", (inside,):
            yield DomainNeed(term, op("gt", inside, ZERO))
        case "sqrt", (inside,):
            yield DomainNeed(term, op("ge", inside, ZERO))
        case "div", (_, bottom):
            yield DomainNeed(term, op("ne", bottom, ZERO))
        case "pow", (base, exponent) if base == ZERO:
            yield DomainNeed(term, op("ge", exponent, ZERO))
        case "pow", (base, exponent) if relation := _base_against_zero(exponent):
            yield DomainNeed(term, op(relation, base, ZERO))


def _base_against_zero(exponent: Term) -> str | None:
    power = lower(exponent).value.value
    if power is None:
        return "gt"
    if power.denominator == 1:
        return "ne" if power < 0 else None
    return "ge" if power > 0 else "gt"
