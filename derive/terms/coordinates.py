"""What vectors and matrices mean, coordinate by coordinate. The kernel, the evaluator and the refuter all read this.

A term stays as it was written, and is unfolded here one operator at a time. Each reader gives its own meaning to what
is left: `entry`, `inv`, `det`, `point`, and a vector written as a list.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from typing import get_args

from derive.terms.shapes import ArrayOp, Shape
from derive.terms.tree import INT, TRUE, ZERO, Bind, Op, Sym, Term, indexed, indicator, num, op

_serials = count()


def is_coordinate(var: Sym) -> bool:
    """Whether it runs over a whole axis, and stands only as an index on axes of that size."""
    return var.name.startswith("#") and var.name[1:2].isdigit()


def has_arrays(term: Term) -> bool:
    """Whether the term is written with whole vectors or matrices."""
    return not term.operators.isdisjoint(get_args(ArrayOp))


def over(binder: str, shape: Shape, body: Callable[..., Term]) -> Term:
    """The binder over every place of the shape. No user can write the names of its indices, and no two are alike."""
    indices = [Sym(f"#{next(_serials)}", INT) for _ in shape]
    term = body(*indices)
    for index, size in reversed(list(zip(indices, shape, strict=True))):
        term = Bind(binder, index, ZERO, size, TRUE, term)
    return term


def _coordinate(array: Term, *at: Term) -> Term:
    match array:
        case Op("add" | "neg" | "mul" | "div" | "if" | "E" as name, args):
            return Op(name, tuple(_coordinate(arg, *at) if arg.shape else arg for arg in args))
        case Op("E_given", (quantity, *known)):
            return op("E_given", _coordinate(quantity, *at), *known)
        case Bind("sum"):
            return replace(array, body=_coordinate(array.body, *at))
        case Op("matmul", (left, right)):
            row, column = at[: len(left.shape) - 1], at[len(left.shape) - 1 :]
            return over("sum", right.shape[:1], lambda k: op("mul", indexed(left, *row, k), indexed(right, k, *column)))
        case Op("transpose", (matrix,)):
            return indexed(matrix, *reversed(at))
        case Op("outer", (x, y)):
            return op("mul", indexed(x, at[0]), indexed(y, at[1]))
        case Op("eye"):
            return indicator(op("eq", *at))
    return indexed(array, *at)


@lru_cache(maxsize=1024)
def listed(array: Term) -> Term:
    """The array as a list of its entries, or of its rows. Not for an inverse, whose entries have no formula."""
    if isinstance(array, Bind) and array.name == "array":
        return array
    return over("array", array.shape, lambda *at: _coordinate(array, *at))


def _equal(x: Term, y: Term) -> Term:
    return over("all", x.shape or y.shape, lambda *at: op("eq", *(indexed(a, *at) if a.shape else a for a in (x, y))))


def _of_each_entry(name: str, x: Term, *known: Term) -> Term:
    return over("all", x.shape, lambda *at: op(name, indexed(x, *at), *known))


def squared_norm(x: Term) -> Term:
    return over("sum", x.shape, lambda *at: op("pow", indexed(x, *at), num(2)))


_UNFOLDINGS: dict[str, Callable[..., Term]] = {
    "inner": lambda x, y: over("sum", x.shape, lambda *at: op("mul", indexed(x, *at), indexed(y, *at))),
    "matmul": lambda x, y: op("inner", x, y),
    "norm": lambda x: op("sqrt", squared_norm(x)),
    "norm_1": lambda x: over("sum", x.shape, lambda k: op("abs", indexed(x, k))),
    "norm_oo": lambda x: over("max", x.shape, lambda k: op("abs", indexed(x, k))),
    "trace": lambda a: over("sum", a.shape[:1], lambda k: indexed(a, k, k)),
    "equal": _equal,
    **{name: partial(_of_each_entry, name) for name in ("integrable", "integrable_given")},
}


def unfolds(term: Term) -> bool:
    """Whether the term is a number or a condition that `unfolded` writes in coordinates."""
    if not isinstance(term, Op):
        return False
    if term.name in _UNFOLDINGS:
        return not term.shape and (term.name == "equal" or bool(term.args[0].shape))
    return term.name == "pow" and _is_squared_norm(term)


def _is_squared_norm(term: Op) -> bool:
    return isinstance(term.args[0], Op) and term.args[0].name == "norm" and term.args[1] == num(2)


@lru_cache(maxsize=1024)
def unfolded(term: Op) -> Term:
    match term:
        case Op("pow", (Op(_, (x,)), _)):
            return squared_norm(x)
    return _UNFOLDINGS[term.name](*term.args)
