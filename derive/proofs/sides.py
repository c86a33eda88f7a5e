"""Which side of a claim is its bound."""

from __future__ import annotations

from derive.terms import Bind, Op, Term, free_symbols

_ORDERS = ("le", "lt", "ge", "gt")


def bound_of(claim: Term) -> Term | None:
    """The b in `a <= b`, `a >= b`, `a == b`, `c <= a <= b`, a limit b, or `P(a <= b) >= p`."""
    match claim:
        case Op("ge" | "gt", (Op("P", (event,)), _)) | Op("le" | "lt", (_, Op("P", (event,)))) if _is_bound(event):
            return bound_of(event)
        case Op("le" | "lt" | "ge" | "gt" | "eq", (left, right)):
            # SymPy may have turned the relation round, so the side that depends on less comes first.
            return min(right, left, key=_dependence)
        case Op("and", (*_, Op("le" | "lt", (_, middle)), Op("le" | "lt", (same, upper)))) if middle == same:
            return upper
        case Op("converges" | "converges_in_probability", (_, limit)):
            return limit
        case Bind("all") if (inner := bound_of(claim.body)) and claim.var not in free_symbols(inner):
            return inner
    return None


def _is_bound(event: Term) -> bool:
    while isinstance(event, Bind) and event.name == "all":
        event = event.body
    return isinstance(event, Op) and event.name in _ORDERS


def _dependence(side: Term) -> int:
    """A number depends on least, and a side that mentions a random variable on most."""
    symbols = free_symbols(side)
    return bool(symbols) + any(symbol.type.random for symbol in symbols)
