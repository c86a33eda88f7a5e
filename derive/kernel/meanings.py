"""The value of each written operator and binder, and what it needs in order to be defined. A new one is a new row."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, both, either, eq, ge, gt, ne, negate
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, intern, linear, variable

OUTCOME = variable("ω", serial=1)
ROW, *COLUMNS = (variable("#index", True, serial=serial) for serial in (1, 2, 3))


class Meaning(NamedTuple):
    """`defined` says that the term has a value."""

    value: Any
    defined: Node = TRUE


class Range(NamedTuple):
    """A bound variable, the ends of its range, if it has them, and the filter on it."""

    var: Node
    lo: Any
    hi: Any
    condition: Node = TRUE

    @property
    def domain(self) -> Node:
        above = TRUE if self.lo is None else ge(as_poly(self.var) - self.lo)
        below = TRUE if self.hi is None else gt(self.hi - as_poly(self.var))
        return both(above, below, self.condition)


def whole(p: Poly) -> Node:
    return eq(o.floor(p) - p)


def natural(*numbers: Poly) -> Node:
    return both(*[part for p in numbers for part in (whole(p), ge(p))])


def _power_is_defined(a: Poly, b: Poly) -> Node:
    if b.value is not None:
        return (TRUE if b.value >= 0 else ne(a)) if b.integer else ge(a) if b.value > 0 else gt(a)
    return either(gt(a), natural(b), both(whole(b), ne(a)), both(eq(a), gt(b)))


# Each operator's value, and the condition under which it has one.
OPERATORS: dict[str, tuple[Callable[..., Any], Callable[..., Node] | None]] = {
    "add": (lambda *xs: linear((1, x) for x in xs), None),
    "mul": (lambda *xs: o.product(xs), None),
    "neg": (lambda x: -x, None),
    "div": (lambda x, y: x * o.inverse(y), lambda _, y: ne(y)),
    "pow": (o.power, _power_is_defined),
    "abs": (o.absolute, None),
    "sqrt": (o.sqrt, ge),
    "exp": (o.exp, None),
    "log": (o.log, gt),
    "cosh": (lambda x: (o.exp(x) + o.exp(-x)) * o.inverse(as_poly(2)), None),
    "sinh": (lambda x: (o.exp(x) - o.exp(-x)) * o.inverse(as_poly(2)), None),
    "tanh": (lambda x: 1 - 2 * o.inverse(o.exp(2 * x) + 1), None),
    "floor": (o.floor, None),
    "ceil": (lambda x: -o.floor(-x), None),
    "factorial": (o.factorial, natural),
    "comb": (o.binomial, natural),
    "pi": (lambda: o.PI, None),
    "max": (lambda *xs: reduce(o.maximum, xs), None),
    "min": (lambda *xs: -reduce(o.maximum, [-x for x in xs]), None),
    "lt": (lambda x, y: gt(y - x), None),
    "le": (lambda x, y: ge(y - x), None),
    "eq": (lambda x, y: eq(x - y), None),
    "ne": (lambda x, y: ne(x - y), None),
    "ge": (lambda x, y: ge(x - y), None),
    "gt": (lambda x, y: gt(x - y), None),
    "not": (negate, None),
    "true": (lambda: TRUE, None),
    "false": (lambda: FALSE, None),
}


def _mean(x: Poly) -> Poly:
    return o.expectation(o.function(OUTCOME, x))


def _identical(x: Poly, y: Poly) -> Node:
    level = o.fresh("#level", False, x, y)
    return o.forall(level, eq(_mean(o.indicator(ge(as_poly(level) - x)) - o.indicator(ge(as_poly(level) - y)))))


# The operators that look at all outcomes, and whose arguments must be defined at each.
OVER_OUTCOMES: dict[str, Callable[..., Any]] = {
    "E": _mean,
    "Var": lambda x: _mean(x * x) - _mean(x) * _mean(x),
    "P": lambda event: _mean(o.indicator(event)),
    "integrable": lambda x: o.integrable(o.function(OUTCOME, x)),
    "standard_normal": lambda x: intern("standard_normal", (o.function(OUTCOME, x),)),
    "identical": _identical,
}


def independence(lo: Poly, hi: Poly, row: Node, entry: Poly) -> Node:
    """The rows from `lo` to `hi` are independent. A row holds the entries at all values of `COLUMNS`."""
    entries = o.function(COLUMNS[0], o.function(COLUMNS[1], o.function(OUTCOME, entry)))
    return intern("independent", (lo, hi, o.function(row, entries)))


def _greatest(sign: int, over: Range, body: Poly) -> Meaning:
    var, lo, hi, condition = over
    value = o.greatest(lo, hi, o.function(var, condition), o.function(var, body * sign)) * sign
    return Meaning(value, gt(hi - lo) if condition is TRUE else o.exists(var, over.domain))


def _supremum(sign: int, over: Range, body: Poly) -> Meaning:
    var, domain = over.var, over.domain
    bound = o.fresh("#limit", False, domain, body)
    bounded = o.forall(var, either(negate(domain), ge(as_poly(bound) - body * sign)))
    defined = both(o.exists(var, domain), o.exists(bound, bounded))
    if var.integer:  # One axiom serves both kinds of variable, as the integers are a set of reals.
        real = o.fresh("#member", False, domain, body)
        rounded = {var: o.floor(as_poly(real))}
        var, domain, body = real, o.substitute(domain, rounded), o.substitute(body, rounded)
    return Meaning(o.BUILD["sup"](o.function(var, domain), o.function(var, body * sign)) * sign, defined)


def _sum(over: Range, body: Poly) -> Meaning:
    return Meaning(o.summation(over.lo, over.hi, o.function(over.var, o.indicator(over.condition) * body)))


def _series(name: str, over: Range, body: Poly) -> Meaning:
    terms = o.function(over.var, o.indicator(over.condition) * body)
    return Meaning(o.BUILD[name](over.lo, terms), o.BUILD["summable"](over.lo, terms) if name == "series" else TRUE)


def _product(over: Range, body: Poly) -> Meaning:
    factor = 1 + o.indicator(over.condition) * (body - 1)
    return Meaning(o.multiplication(over.lo, over.hi, o.function(over.var, factor)))


# Each binder, from its range and its body, which must be defined throughout the range.
BINDERS: dict[str, Callable[[Range, Any], Meaning]] = {
    "all": lambda over, body: Meaning(o.forall(over.var, either(negate(over.domain), body))),
    "any": lambda over, body: Meaning(o.exists(over.var, both(over.domain, body))),
    "array": lambda over, body: Meaning(o.function(over.var, body)),
    "sum": _sum,
    "prod": _product,
    "series": partial(_series, "series"),
    "summable": partial(_series, "summable"),
    "max": partial(_greatest, 1),
    "min": partial(_greatest, -1),
    "sup": partial(_supremum, 1),
    "inf": partial(_supremum, -1),
    "generator": lambda over, body: Meaning(
        o.code(over.lo, over.hi, o.function(over.var, o.indicator(over.condition) * body))
    ),
    "independent": lambda over, body: Meaning(independence(over.lo, over.hi, over.var, body)),
}


def _tends(var: Node, member: Poly, limit: Poly) -> Node:
    return intern("tends", (o.function(var, member), limit))


def _tends_in_probability(var: Node, member: Poly, limit: Poly) -> Node:
    margin = o.fresh("#margin", False, member, limit)
    miss = _mean(o.indicator(gt(o.absolute(member - limit) - as_poly(margin))))
    return o.forall(margin, either(ge(-as_poly(margin)), _tends(var, miss, ZERO)))


# Each kind of convergence, and what else than the index it ranges over.
LIMITS: dict[str, tuple[Callable[[Node, Poly, Poly], Node], tuple[Node, ...]]] = {
    "converges": (_tends, ()),
    "converges_in_probability": (_tends_in_probability, (OUTCOME,)),
}
