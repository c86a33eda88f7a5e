"""Inner products and norms. They are sums over coordinates, so the kernel and the refuter need no rule for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.terms.tree import INT, TRUE, ZERO, Bind, Sym, Term, num, op
from derive.terms.variables import free_symbols, fresh_name, substitute


@dataclass(frozen=True)
class Vector:
    """`at(k)` is a coordinate, for `k` in `range(size)`."""

    at: Callable[[Term], Term]
    size: Term


def over_coordinates(binder: str, size: Term, body: Callable[[Term], Term]) -> Bind:
    """`binder(body(k) for k in range(size))`, with a name for `k` that captures nothing."""
    # Each depth of nesting has a trial name of its own, which no user can write.
    trial = Sym(f"coordinate {id(body)}", INT)
    inside = body(trial)
    index = Sym(fresh_name("k", {symbol.name for symbol in free_symbols(inside, size)}), INT)
    return Bind(binder, index, ZERO, size, TRUE, substitute(inside, {trial: index}))


def inner(u: Vector, v: Vector) -> Term:
    return over_coordinates("sum", u.size, lambda k: op("mul", u.at(k), v.at(k)))


def squared_norm(v: Vector) -> Term:
    return over_coordinates("sum", v.size, lambda k: op("pow", v.at(k), num(2)))


def norm(v: Vector, order: str = "2") -> Term:
    """`order` is "1", "2" or "inf"."""
    if order == "2":
        return op("sqrt", squared_norm(v))
    return over_coordinates({"1": "sum", "inf": "max"}[order], v.size, lambda k: op("abs", v.at(k)))
