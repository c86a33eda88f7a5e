"""Functions and sets that are given by a formula, for which convexity and its kin are finite conditions.

Each condition here is equivalent to the property's definition. A function of a number is one of a vector of size 1.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache
from math import inf

from derive.terms import (
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    children,
    declare,
    free_symbols,
    num,
    op,
    parse,
    substitute,
)
from derive.terms.coordinates import over
from derive.terms.tree import indicator

SYMBOLS = declare(dict.fromkeys(("a", "b", "x", "g"), "real[d]"))
PARAMETERS = {"quadratic": "abc", "kinked": "abce", "ball": "be", "everything": ""}
FUNCTIONS, SETS = ("quadratic", "kinked"), ("everything", "ball")
_EACH, _INNER, _SLOPE = "for i in range(d)", "(inner(a, x) + e)", "[a[i]*x[i] + b[i] for i in range(d)]"
_AWAY = f"{_INNER} > 0 and g == b + a or {_INNER} < 0 and g == b - a"
_BETWEEN = "norm(a)**2*(g - b) == inner(a, g - b)*a and norm(g - b) <= norm(a)"
# Besides the parameters, x is a point, g a slope or a nearest point, and m the number that the property takes.
TEXTS = {
    "quadratic": {
        "value": f"sum(a[i]*x[i]**2 {_EACH})/2 + inner(b, x) + c",
        "convex": f"all(a[i] >= 0 {_EACH})",
        "strongly_convex": f"all(a[i] >= m {_EACH})",
        "smooth": f"all(-m <= a[i] <= m {_EACH})",
        "lipschitz": "a == 0 and norm(b) <= m",
        "gradient": f"g == {_SLOPE}",
        "subgradient": f"all(a[i] >= 0 {_EACH}) and g == {_SLOPE}",
    },
    "kinked": {
        "value": f"abs({_INNER}) + inner(b, x) + c",
        "convex": "True",
        "strongly_convex": "m <= 0",
        "smooth": "a == 0 and m >= 0",
        "lipschitz": "norm(b + a) <= m and norm(b - a) <= m",
        "gradient": f"{_AWAY} or a == 0 and g == b",
        "subgradient": f"{_AWAY} or {_INNER} == 0 and {_BETWEEN}",
    },
    "everything": {"value": "True", "convex": "True", "projection": "g == x"},
    "ball": {
        "value": "norm(x - b) <= abs(e)",
        "convex": "True",
        "projection": "g == b + (1 if norm(x - b) <= abs(e) else abs(e)/norm(x - b))*(x - b)",
    },
}
_ROLES = {"gradient": "gfx", "subgradient": "gfx", "projection": "gxf"}


@cache
def template(kind: str, name: str) -> Term:
    return parse(TEXTS[kind][name], SYMBOLS)


def roles(term: Op) -> dict[str, Term]:
    """The arguments of a property, by their names in its text. The function or the set is f."""
    return dict(zip(_ROLES.get(term.name, "fm"), term.args, strict=False))


def as_vector(argument: Term) -> Term:
    if isinstance(argument, Op) and argument.name == "point":
        return argument.args[0]
    return argument if argument.shape else over("array", (num(1),), lambda _: argument)


def finite_form(term: Bind, kinds: Mapping[str, str]) -> Term | None:
    """A condition with no quantifier that says the same as "for all vectors", given the kind of each formula.

    A quadratic is nowhere negative if and only if its matrix is semidefinite, in the affine basis of the unit vectors
    and 0. A function is least where 0 is a subgradient.
    """
    var, body = term.var, term.body
    kinds = {name: kind for name, kind in kinds.items() if name != var.name}  # It hides a formula of its name.
    if term.name != "all" or var.type.kind != "real" or term.lo or term.hi:
        return None
    match term.condition:
        case Op("at", (Sym(name), member)) if kinds.get(name) == "everything" and as_point(var) == member:
            pass
        case condition if condition != TRUE:
            return None
    if not isinstance(body, Op) or body.name not in ("le", "ge"):
        return None
    low, high = body.args if body.name == "le" else body.args[::-1]
    match low, high:
        case Op("at", (Sym(name) as f, p)), Op("at", (other, v)) if f == other and v == as_point(var):
            if kinds.get(name) in FUNCTIONS and var not in free_symbols(p):
                best = as_vector(p) if var.shape else p
                return op("subgradient", op("mul", ZERO, best), f, best)
    gap = op("add", high, op("neg", low))
    if _degree(gap, var, [name for name, kind in kinds.items() if kind == "quadratic"]) > 2:
        return None

    def at_middle(i: Term, j: Term) -> Term:
        def entry(k: Term) -> Term:
            return op("div", op("add", indicator(op("eq", k, i)), indicator(op("eq", k, j))), num(2))

        return substitute(gap, {var: over("array", var.shape, entry) if var.shape else entry(ZERO)})

    def polar(i: Term, j: Term) -> Term:
        return op("add", op("mul", num(4), at_middle(i, j)), op("neg", at_middle(i, i)), op("neg", at_middle(j, j)))

    size = op("add", var.shape[0], num(1)) if var.shape else num(2)
    return op("psd", over("array", (size, size), polar))


def as_point(var: Sym) -> Term:
    return op("point", var) if var.shape else var


def _degree(term: Term, var: Sym, quadratic: Collection[str]) -> float:
    """At least the term's degree as a polynomial in the variable."""

    def of(part: Term) -> float:
        return _degree(part, var, quadratic)

    if var not in free_symbols(term):
        return 0
    match term:
        case Sym():
            return 1
        case Op("add" | "neg" | "transpose" | "trace" | "point", args):
            return max(map(of, args))
        case Op("mul" | "inner" | "matmul" | "outer", args):
            return sum(map(of, args))
        case Op("pow", (Op("norm" | "abs", (base,)), Num(exponent))) if exponent == 2:
            return 2 * of(base)
        case Op("pow", (base, Num(exponent))) if exponent in (1, 2):
            return int(exponent) * of(base)
        case Op("at", (Sym(name), *indices, argument)) if name in quadratic and not any(map(of, indices)):
            return 2 * of(argument)
        case Op("div" | "at" | "entry", (first, *others)) if not any(map(of, others)):
            return of(first)
        case Bind("sum" | "array") if not any(map(of, children(term)[:-1])):
            return of(term.body)
    return inf


def can_have_formula(symbol: Sym) -> bool:
    """Whether it is a function or a set with one argument, or a finite family of them, and is not random."""
    *sizes, last = symbol.type.shape or (None,)
    is_plain = symbol.type.kind != "int" and not symbol.type.random
    return is_plain and last == "reals" and not any(isinstance(size, str) for size in sizes)
