"""Terms as SymPy expressions. SymPy tidies the arithmetic as it always does; relations are left undecided."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import sympy as sp

from derive.terms import INT, ONE, TRUE, ZERO, Bind, Num, Op, Sym, Term, free_symbols, fresh_name
from derive.terms.calculus import by_the_rules
from derive.terms.symbolic import arrays, objects
from derive.terms.symbolic.names import name_of
from derive.terms.symbolic.objects import Class, Index, Random, RandomIndex

_BUILD: dict[str, Callable[..., Any]] = {
    **objects.FUNCTIONS,
    **objects.APPLIED,
    **arrays.OPERATORS,
    **{word: lambda a, b, kind=kind: kind(a, b, evaluate=False) for word, kind in objects.RELATIONS.items()},
    "add": sp.Add,
    "mul": sp.Mul,
    "pow": sp.Pow,
    "sqrt": sp.sqrt,
    "and": sp.And,
    "or": sp.Or,
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "if": lambda test, then, otherwise: sp.Piecewise((then, test), (otherwise, True)),
    "pi": lambda: sp.pi,
    "true": lambda: sp.true,
    "false": lambda: sp.false,
}

# Where the author's own names are SymPy's matrices.
_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: sp.MatAdd(*[_as_matrix(part) for part in parts]),
    "mul": sp.MatMul,
    "matmul": lambda *parts: sp.MatMul(*[_as_matrix(part) for part in parts]),
    "transpose": sp.Transpose,
    "inv": sp.Inverse,
    "trace": sp.Trace,
    "det": sp.Determinant,
    "entry": lambda matrix, *at: matrix[at] if len(at) == 2 else arrays.OPERATORS["entry"](matrix, *at),
}


def _as_matrix(part: Any) -> Any:
    return part.replace(arrays.OPERATORS["eye"], sp.Identity)


def to_sympy(term: Term, symbols: Iterable[Any] = ()) -> Any:
    """The expression for a term. Its free names are the SymPy objects of those names in `symbols`, or new ones."""
    free = free_symbols(term)
    names = sympy_names(free, symbols)
    return _write(term, {symbol: names[symbol.name] for symbol in free})


def sympy_names(free: Sequence[Sym], symbols: Iterable[Any] = ()) -> dict[str, Any]:
    """The SymPy object for each name: the one of that name in `symbols`, or a new one."""
    names = {name_of(symbol): symbol for symbol in symbols}
    sizes = {size for symbol in free for size in symbol.type.sizes}
    for symbol in free:
        if symbol.name not in names:
            names[symbol.name] = _named(symbol, symbol in sizes, names)
    return {symbol.name: names[symbol.name] for symbol in free}


def _named(symbol: Sym, is_size: bool, names: Mapping[str, Any]) -> Any:
    declared = symbol.type
    size = declared.dimension and to_sympy(declared.dimension, names.values())
    if declared.kind == "set" and len(declared.shape) == 1:
        return arrays.VectorClass(symbol.name, size) if size else Class(symbol.name)
    kind = {"integer": True} if declared.kind == "int" else {}
    if declared.below is not None:
        label = (RandomIndex if declared.random else Index)(symbol.name, to_sympy(declared.below, names.values()))
    elif declared.random:
        label = Random(symbol.name, **kind)
    elif declared.shape:
        label = sp.Symbol(symbol.name, **kind)
    else:
        label = sp.Symbol(symbol.name, real=True, **kind, **{"positive": True} if is_size else {})
    if not declared.shape:
        return label
    if set(declared.shape) == {"reals"} and type(label) is sp.Symbol and not size:
        return sp.Function(symbol.name, **kind)
    infinite = {"naturals": sp.oo, "reals": arrays.Vectors(size) if size else sp.S.Reals}
    shape = [infinite[axis] if isinstance(axis, str) else to_sympy(axis, names.values()) for axis in declared.shape]
    return sp.IndexedBase(label, shape=tuple(shape))


def _write(term: Term, names: Mapping[Sym, Any]) -> Any:
    match term:
        case Num(value):
            return sp.Rational(value.numerator, value.denominator)
        case Sym():
            return names[term]
        case Bind("derivative", var, point, _, _, body):
            return sp.Derivative(_write(body, names), names[var]) if point == var else _write(by_the_rules(term), names)
        case Bind():
            return _binder(term, names)
        case Op("if", (test, then, otherwise)) if (then, otherwise) == (ONE, ZERO):
            return objects.Indicator(_write(test, names))
    args = [_write(arg, names) for arg in term.args]
    if term.name != "at" and any(isinstance(arg, sp.MatrixExpr) for arg in args) and term.name in _OF_MATRICES:
        return _OF_MATRICES[term.name](*args)
    if term.name != "at":
        return _BUILD[term.name](*args)
    family, *indices = args
    if isinstance(family, Class):
        return family.contains(*indices)
    return family[tuple(indices)] if isinstance(family, sp.IndexedBase | sp.MatrixSymbol) else family(*indices)


def _binder(term: Bind, names: Mapping[Sym, Any]) -> Any:
    # A free name that SymPy cannot tell from the variable would be captured.
    name = fresh_name(term.var.name, {name_of(names[symbol]) for symbol in free_symbols(term) if symbol in names})
    var = sp.Symbol(name, integer=True) if term.var.type == INT else sp.Symbol(name, real=True)
    if term.var.shape:
        var = sp.IndexedBase(name, shape=tuple(_write(size, names) for size in term.var.shape))
    lo = -sp.oo if term.lo is None else _write(term.lo, names)
    hi = sp.oo if term.hi is None else _write(term.hi, names)
    condition, body = (_write(part, {**names, term.var: var}) for part in (term.condition, term.body))
    # SymPy's own Sum and Product mean something else where the range runs backwards, and they lift a Piecewise out
    # of an inner sum even when its condition mentions that sum's variable.
    plain = term.condition == TRUE and not body.has(sp.Piecewise)
    if term.name in ("integral", "series"):
        body = body if term.condition == TRUE else objects.Indicator(condition) * body
        return (sp.Integral if term.name == "integral" else sp.Sum)(body, (var, lo, hi))
    if term.name in ("sum", "prod") and plain and (hi - lo).is_nonnegative:
        return (sp.Sum if term.name == "sum" else sp.Product)(body, (var, lo, hi - 1))
    return (arrays.Listed if term.name == "array" else objects.BINDERS[term.name])(var, lo, hi, condition, body)
