"""Inner products and norms. They are sums over coordinates, so the kernel and the refuter need no rule for them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from derive.terms.errors import InputError
from derive.terms.tree import INT, TRUE, ZERO, Bind, Op, Sym, Term, num, op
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


def read_sugar(
    name: str,
    arguments: Sequence[ast.expr],
    scope: Mapping[str, Sym],
    read: Callable[[ast.expr, Mapping[str, Sym]], Term],
) -> Term:
    """`inner(x, y)` or `norm(x - y)` in the claim language. A family that lacks its last index is a vector."""
    if len(arguments) != (count := 2 if name == "inner" else 1):
        raise InputError(f"{name} takes {count} vector{'s' * (count > 1)}, not {len(arguments)}")
    index = Sym(f"coordinate {len(scope)}", INT)
    sizes: set[Term | str] = set()
    entries = [read(_indexed(each, scope, index.name, sizes), {**scope, index.name: index}) for each in arguments]
    if len(sizes) != 1 or isinstance(size := sizes.pop(), str) or not all(_is_linear(each, index) for each in entries):
        raise InputError(f"{name} takes sums and multiples of vectors of one size, such as x: real[d]")
    vectors = [Vector(partial(_entry, each, index), size) for each in entries]
    return inner(*vectors) if name == "inner" else norm(vectors[0])


def _entry(term: Term, index: Sym, where: Term) -> Term:
    return substitute(term, {index: where})


def _indexed(node: ast.expr, scope: Mapping[str, Sym], index: str, sizes: set[Term | str]) -> ast.expr:
    match node:
        case ast.Name(name) if name in scope and len(scope[name].type.shape) == 1:
            sizes.add(scope[name].type.shape[-1])
        case ast.Subscript(ast.Name(name), row) if name in scope and len(scope[name].type.shape) == 2:
            if isinstance(row, ast.Tuple):
                return node
            sizes.add(scope[name].type.shape[-1])
        case ast.BinOp(left, sign, right):
            return ast.BinOp(_indexed(left, scope, index, sizes), sign, _indexed(right, scope, index, sizes))
        case ast.UnaryOp(sign, operand):
            return ast.UnaryOp(sign, _indexed(operand, scope, index, sizes))
        case ast.Call(ast.Name("sum" | "E") as function, [inside], []):
            return ast.Call(function, [_indexed(inside, scope, index, sizes)], [])
        case ast.GeneratorExp(element, loops):
            return ast.GeneratorExp(_indexed(element, scope, index, sizes), loops)
        case _:
            return node
    return ast.Subscript(node, ast.Name(index))


def _is_linear(term: Term, index: Sym) -> bool:
    """Whether the term is an entry of a vector: not, say, a vector plus a number, or a product of two."""
    match term:
        case Op("at", (*_, last)):
            return last == index
        case Op("add" | "neg" | "E", parts):
            return all(_is_linear(part, index) for part in parts)
        case Op("mul" | "div" as name, parts):
            varying = [part for part in parts if index in free_symbols(part)]
            return len(varying) == 1 and (name == "mul" or varying[0] is parts[0]) and _is_linear(varying[0], index)
    return isinstance(term, Bind) and term.name == "sum" and _is_linear(term.body, index)


def norm(v: Vector, order: str = "2") -> Term:
    """`order` is "1", "2" or "inf"."""
    if order == "2":
        return op("sqrt", squared_norm(v))
    return over_coordinates({"1": "sum", "inf": "max"}[order], v.size, lambda k: op("abs", v.at(k)))
