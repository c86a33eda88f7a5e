"""The gradient of a written formula, by the chain rule from the outside in."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from derive.papers.math.calculus import partial_derivative, slope
from derive.papers.math.items import Unread
from derive.papers.math.names import about, form_of, member
from derive.papers.math.values import added, product, untransposed
from derive.terms import ONE, Bind, Num, Op, Sym, Term, children, free_symbols, fresh_name, num, op
from derive.terms.calculus import derivative


def gradient(term: Term, var: Sym) -> Term:
    """Raises Unread."""
    if term.shape or len(var.shape) != 1 or var not in free_symbols(term):
        raise Unread("a gradient of what does not show its variable")
    return _pulled_back(term, ONE, var)


def wanted_slopes(family: Sym, parameters: Sequence[Sym], value: Term, wanted: Collection[Sym]) -> Iterator[Term]:
    """Equations for those derivatives of a defined function that are wanted. Raises Unread."""
    if about(family).arguments == 1:
        if children(whole := member(f"∇{family.name}", parameters, 1))[0] in wanted:
            yield op("equal", whole, gradient(value, parameters[-1]))
        return
    for place, parameter in enumerate(parameters):
        if (part := partial_derivative(family, parameters, place)) and children(part)[0] in wanted:
            yield op("eq", part, slope(value, parameter))


def _times(*factors: Term) -> Term:
    return untransposed(product([factor for factor in factors if factor != ONE] or [ONE]))


def _pulled_back(term: Term, weight: Term, var: Sym) -> Term:
    """The gradient of `weight * term`, or of their inner product, with the weight held constant."""
    if term == var:
        return weight
    if isinstance(term, Bind) and term.name == "sum" and term.var not in free_symbols(weight):
        return replace(term, body=_pulled_back(term.body, weight, var))
    parts = [(part, own) for part, own in _weights(term, weight, var) if var in free_symbols(part)]
    return untransposed(added([_pulled_back(part, own, var) for part, own in parts]))


def _weights(term: Term, weight: Term, var: Sym) -> list[tuple[Term, Term]]:
    match term:
        case Op("add", parts):
            return [(part, weight) for part in parts]
        case Op("neg", (part,)):
            return [(part, op("neg", weight))]
        case Op("mul", parts) if not term.shape or all(part.shape or var not in free_symbols(part) for part in parts):
            varying = [k for k, part in enumerate(parts) if var in free_symbols(part)]
            return [(parts[k], _times(*parts[:k], *parts[k + 1 :], weight)) for k in varying]
        case Op("div", (top, bottom)) if var not in free_symbols(bottom):
            return [(top, op("div", weight, bottom))]
        case Op("inner", (u, v)) if len(u.shape) == 1:
            return [(u, _times(weight, v)), (v, _times(weight, u))]
        case Op("pow", (Op("norm", (u,)), Num(power))) if power == 2 and len(u.shape) == 1:
            return [(u, _times(num(2), weight, u))]
        case Op("matmul", (matrix, u)) if len(u.shape) == 1 and var not in free_symbols(matrix):
            return [(u, op("matmul", op("transpose", matrix), weight))]
        case Op("exp" | "log" | "sqrt" | "pow" as name, (u, *power)) if var not in free_symbols(*power):
            slot = Sym(fresh_name("z", {symbol.name for symbol in free_symbols(term)}))
            return [(u, _times(weight, derivative(op(name, slot, *power), slot, u)))]
        case Op("at", (Sym(name) as f, *indices, Op("point", (u,)))) if about(f).arguments == 1:
            if form_of(f) == "plain" and var not in free_symbols(*indices):
                return [(u, _times(weight, member(f"∇{name}", [*indices, u], 1)))]
    raise Unread("a gradient that no rule of calculus gives")
