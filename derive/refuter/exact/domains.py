"""Finitely many points that decide a binder over an infinite domain.

Suppose that the variable occurs only as an index of tables, shifted by numerals. Away from the tables' keys every
look-up gives the default, so one far point stands for all of those. A variable that runs over a set is decided by
the set's keys. In any other case the points are only witnesses.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from derive.refuter.exact.assignment import Assignment, Table
from derive.refuter.exact.numbers import floor, integer, mpq
from derive.refuter.exact.real import Number
from derive.terms import SET, Bind, Num, Op, Sym, Term, children


def deciding_points(term: Bind, lo: Any, hi: Any, values: Assignment) -> tuple[range | list[Number], bool]:
    """Points in `range(lo, hi)`, where None is infinite, and whether they decide the binder. A far point is last."""
    shifts = {shift for part in (term.condition, term.body) for shift in _shifts(part, term.var)} - {None}
    deciding = is_tabular(term)
    keys = {key for names in (values.fixed, *(o.values for o in values.outcomes)) for key in _keys([*names.values()])}
    points = sorted({key - shift for key in keys for shift in shifts})
    far = floor(max(map(abs, [lo or 0, hi or 0, *points, *shifts]))) + 1
    witnesses = [] if deciding else values.witnesses.get(term.var.name, [])
    if term.var.type.kind == "real":
        return [*witnesses, *points, far], deciding
    start, stop = -far if lo is None else lo, far + 1 if hi is None else hi
    if deciding:
        return range(start, stop), True
    wholes = [whole for witness in witnesses if (whole := integer(witness)) is not None]
    return [k for k in (*wholes, start) if (lo is None or k >= lo) and (hi is None or k < hi)], False


def is_tabular(term: Bind) -> bool:
    uses = [shift for part in (term.condition, term.body) for shift in _shifts(part, term.var)]
    return None not in uses or _over_a_set(term.condition, term.var)


def _over_a_set(condition: Term, var: Sym) -> bool:
    match condition:
        case Op("at", (Sym(type=declared), member)):
            return declared == SET and member == var
        case Op("and", (first, *_)):
            return _over_a_set(first, var)
    return False


def _shifts(term: Term, var: Sym) -> Iterator[Any]:
    """For each occurrence, the numeral added to the variable to make an index of a table, or else None."""
    match term:
        case Op("at", (Sym(type=declared), *indices)):
            for axis, index in zip(declared.shape, indices, strict=True):
                tabular = axis == "reals" or (axis == "naturals" and var.type.kind == "int")
                shift = _shift(index, var) if tabular else None
                yield from _shifts(index, var) if shift is None else [shift]
        case Sym() if term == var:
            yield None
        case _:
            for child in children(term):
                yield from _shifts(child, var)


def _shift(index: Term, var: Sym) -> Number | None:
    match index:
        case Op("add", (first, Num(value)) | (Num(value), first)) if first == var:
            return mpq(value)
        case Op("add", (first, Op("neg", (Num(value),)))) if first == var:
            return -mpq(value)
    return 0 if index == var else None


def _keys(value: Any) -> Iterator[Number]:
    if isinstance(value, Table):
        yield from value.entries
        value = [*value.entries.values(), value.default]
    for item in value if isinstance(value, list) else ():
        yield from _keys(item)
