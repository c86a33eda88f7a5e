"""Operators in normal form, functions, and substitution.

Every operator is total, and every rewriting here holds with no condition. Where mathematics gives no value,
1/0 = 0, sqrt is 0 below 0, factorial and comb are 0, and the rest have some value about which nothing is assumed.
E is linear on all functions of the outcome; it is the expectation on the integrable ones. So are an integral
and a series, which have their usual values where they converge absolutely.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial, reduce
from itertools import repeat
from math import comb
from operator import mul
from typing import Any, TypeVar

import gmpy2

from derive.kernel.formulas import FORMULAS, TRUE, both, either, eq, ge, gt, ne, negate
from derive.kernel.nodes import (
    ONE,
    ZERO,
    KernelError,
    Monomial,
    Node,
    NodeOp,
    Poly,
    Rational,
    as_poly,
    intern,
    linear,
    variable,
)

Core = TypeVar("Core", Poly, Node)
Values = Mapping[Node, Poly | Node]
MAX_EXPONENT, MAX_POWER_TERMS, MAX_BITS, MAX_FACTORIAL = 64, 3000, 200_000, 5000
MAX_UNROLLED, MAX_UNROLLED_NUMBERS = 8, 1000


def _atom(op: NodeOp, *args: Poly | Node, integer: bool = False) -> Poly:
    return as_poly(intern(op, args, integer))


def product(factors: Iterable[Poly]) -> Poly:
    rest = iter(factors)
    return reduce(mul, rest, next(rest, ONE))


def primitive(p: Poly) -> tuple[Rational, Poly]:
    """(c, q) with p = c*q, where q has coprime integer coefficients and a positive leading one. p is not 0."""
    values = p.terms.values()
    content = gmpy2.mpq(gmpy2.gcd(*[c.numerator for c in values]), gmpy2.lcm(*[c.denominator for c in values]))
    content = content if p.leading() > 0 else -content
    return content, p if content == 1 else p * (1 / content)


def inverse(p: Poly) -> Poly:
    if len(p.terms) != 1:
        content, rest = primitive(p) if p.terms else (0, p)
        return _atom("inverse", rest) * (1 / content) if content else ZERO
    ((monomial, coefficient),) = p.terms.items()
    return product(
        a.args[0] if a.op == "inverse" else exp(-a.args[0]) if a.op == "exp" else _atom("inverse", as_poly(a))
        for a in monomial
    ) * (1 / coefficient)


def absolute(p: Poly) -> Poly:
    if p.value is not None:
        return as_poly(abs(p.value))
    content, rest = primitive(p)
    return _atom("abs", rest, integer=rest.integer) * abs(content)


def maximum(p: Poly, q: Poly) -> Poly:
    if (gap := (p - q).value) is not None:
        return p if gap >= 0 else q
    return _atom("max", *((p, q) if p.key <= q.key else (q, p)), integer=p.integer and q.integer)


def floor(p: Poly) -> Poly:
    if p.value is not None:
        return as_poly(p.value.numerator // p.value.denominator)
    return p if p.integer else _atom("floor", p, integer=True)


def sqrt(p: Poly) -> Poly:
    if (c := p.value) is not None and gmpy2.is_square(c.numerator) and gmpy2.is_square(c.denominator):
        return as_poly(gmpy2.mpq(gmpy2.isqrt(c.numerator), gmpy2.isqrt(c.denominator)))
    return _atom("sqrt", p)


def exp(p: Poly) -> Poly:
    return _atom("exp", p) if p.terms else ONE


def log(p: Poly) -> Poly:
    return ZERO if p == ONE else p.atom.args[0] if p.atom and p.atom.op == "exp" else _atom("log", p)


def power(base: Poly, exponent: Poly) -> Poly:
    c, k = base.value, exponent.value
    if k is not None and k.denominator == 2:
        return power(sqrt(base), exponent * 2)
    if k is not None and k.denominator == 1:
        count = abs(int(k))
        if c is not None and count * (c.numerator.bit_length() + c.denominator.bit_length()) <= MAX_BITS:
            return as_poly((c if k >= 0 or c == 0 else 1 / c) ** count)
        if c is None and count <= MAX_EXPONENT and comb(len(base.terms) + count - 1, count) <= MAX_POWER_TERMS:
            return product([base if k >= 0 else inverse(base)] * count)
    return exp(exponent * log(base)) if c is not None and c > 0 else _atom("power", base, exponent)


def _small_natural(p: Poly) -> int | None:
    return int(p.value) if p.value is not None and p.integer and 0 <= p.value <= MAX_FACTORIAL else None


def factorial(p: Poly) -> Poly:
    return _atom("factorial", p, integer=True) if (n := _small_natural(p)) is None else as_poly(gmpy2.fac(n))


def binomial(n: Poly, k: Poly) -> Poly:
    top, bottom = _small_natural(n), _small_natural(k)
    return _atom("comb", n, k, integer=True) if top is None or bottom is None else as_poly(comb(top, bottom))


def indicator(formula: Node) -> Poly:
    """1 where the formula holds, else 0. A formula and its negation share their atoms."""
    match formula.op:
        case "and":
            return product(map(indicator, formula.args))
        case "or" | "gt" | "ne" | "any" | "not":
            return 1 - indicator(negate(formula))
        case "eq":
            formula = eq(primitive(formula.args[0])[1])
        case "ge":
            content, rest = primitive(formula.args[0])
            rest = rest if content > 0 else -rest
            if rest.integer and rest.terms.get((), 0) < 0:
                return 1 - indicator(gt(-rest))
            formula = ge(rest)
    return _atom("indicator", formula, integer=True)


def function(var: Node, body: Poly | Node) -> Node:
    """The function that maps `var` to `body`. Its variable is renamed by height, so that names do not matter."""
    if var.op != "var" or var.args[2]:
        raise KernelError(f"{var} is not a variable that can be bound")
    serial = body.height + 1
    while (bound := variable("#", var.integer, 0, serial)) is not var and bound in body.free:
        serial += 1
    return intern("function", (bound, body if bound is var else substitute(body, {var: as_poly(bound)})))  # type: ignore[type-var]


def apply(f: Any, *arguments: Poly) -> Any:
    """The value of a function. A function of an integer rounds its argument down."""
    for argument in arguments:
        if not isinstance(f, Node) or f.op != "function":
            raise KernelError("a function is given too many arguments")
        var, body = f.args
        f = substitute(body, {var: floor(argument) if var.integer else argument})
    return f


def fresh(name: str, integer: bool, *avoid: Poly | Node, arity: int = 0) -> Node:
    """A variable that is free in none of `avoid`."""
    serial = 1
    while any(variable(name, integer, arity, serial) in term.free for term in avoid):
        serial += 1
    return variable(name, integer, arity, serial)


def at(symbol: Node, *arguments: Poly) -> Poly:
    return _atom("at", symbol, *arguments, integer=symbol.integer)


def quantifier(op: NodeOp, f: Node) -> Node:
    var, body = f.args
    return intern(op, (f,)) if var in body.free else body


def forall(var: Node, body: Node) -> Node:
    return quantifier("all", function(var, body)) if var in body.free else body


def exists(var: Node, body: Node) -> Node:
    return quantifier("any", function(var, body)) if var in body.free else body


def some(f: Node) -> Poly:
    """A value at which the predicate `f` holds, if there is one."""
    return _atom("some", f, integer=f.args[0].integer)


def _linearly(f: Node, total: Callable[[Node], Poly]) -> Poly:
    """A linear operator, taken term by term, with the factors that are constant in front."""
    return linear([(coefficient, outside * total(inside)) for coefficient, outside, inside in _separated(f)])


@lru_cache(maxsize=4096)
def _separated(f: Node) -> list[tuple[Rational, Poly, Node]]:
    """Each term of the function: its coefficient, its constant factors, and the function that is left."""
    var, body = f.args
    parts = []
    for monomial, coefficient in body.terms.items():
        inside = Poly({tuple([a for a in monomial if var in a.free and a.op != "exp"]): ONE.terms[()]})
        outside = Poly({tuple([a for a in monomial if var not in a.free and a.op != "exp"]): ONE.terms[()]})
        for exponent in (a.args[0] for a in monomial if a.op == "exp"):
            varying = Poly({m: c for m, c in exponent.terms.items() if any(var in a.free for a in m)})
            inside, outside = inside * exp(varying), outside * exp(exponent - varying)
        parts.append((coefficient, outside, function(var, inside)))
    return parts


def _unrolled(lo: Poly, hi: Poly, f: Node) -> list[Poly] | None:
    count = (hi - lo).value
    if count is None or not lo.integer or not hi.integer:
        return None
    limit = MAX_UNROLLED if f.free or lo.free or f.height > 1 else MAX_UNROLLED_NUMBERS
    return [apply(f, lo + k) for k in range(max(int(count), 0))] if count <= limit else None


def summation(lo: Poly, hi: Poly, f: Node) -> Poly:
    """The sum of f over the integers from `lo` up to, but without, `hi`."""
    if (values := _unrolled(lo, hi, f)) is not None:
        return linear((1, value) for value in values)
    return _linearly(f, lambda g: _atom("sum", lo, hi, g, integer=g.args[1].integer))


def multiplication(lo: Poly, hi: Poly, f: Node) -> Poly:
    if (values := _unrolled(lo, hi, f)) is not None and len(f.args[1].terms) ** len(values) <= MAX_POWER_TERMS:
        return product(values)
    var, body = f.args
    if len(body.terms) == 1 and (found := [a.args[0] for a in body.atoms() if a.op == "exp"]):
        rest = function(var, body * exp(-found[0]))
        return exp(summation(lo, hi, function(var, found[0]))) * multiplication(lo, hi, rest)
    return ONE if body == ONE else _atom("prod", lo, hi, f, integer=body.integer)


def greatest(lo: Poly, hi: Poly, condition: Node, f: Node) -> Poly:
    """The largest value of f over the integers of the range that meet the condition."""
    return _atom("greatest", lo, hi, condition, f, integer=f.args[1].integer)


def expectation(f: Node) -> Poly:
    return _linearly(f, lambda g: ONE if g.args[1] == ONE else _atom("E", g))


def integral(domain: Node, f: Node) -> Poly:
    """The integral of f over the reals at which the predicate `domain` holds."""
    return _linearly(f, lambda g: _atom("integral", domain, g))


def series(lo: Poly, f: Node) -> Poly:
    return _linearly(f, lambda g: _atom("series", lo, g))


def code(lo: Poly, hi: Poly, f: Node) -> Poly:
    """A number that stands for the list of f's values on the range. Lists that differ have different numbers."""
    if (count := (hi - lo).value) is not None and count <= 0:
        lo, hi, f = ZERO, ZERO, function(f.args[0], ZERO)
    return _atom("code", lo, hi, f)


def draw(known: Node, value: Poly, seed: Poly) -> Poly:
    """An outcome at which the random variable `known` has the value: see `conditioning`."""
    return _atom("draw", known, value, seed) if known.args[0] in known.args[1].free else seed


def integrable(f: Node) -> Node:
    return intern("integrable", (f,)) if f.args[0] in f.args[1].free else TRUE


def coordinate(code: Poly, index: Poly) -> Poly:
    """There are no more sequences of reals than reals, so `vector` can give each a code, which this reads back.

    To speak of all vectors is then to speak of all reals.
    """
    atom = code.atom
    return apply(atom.args[0], index) if atom and atom.op == "vector" else _atom("coordinate", code, index)


def _plain(op: NodeOp, *args: Poly | Node) -> Node:
    return intern(op, args)


BUILD: dict[str, Callable[..., Any]] = {
    "inverse": inverse, "abs": absolute, "max": maximum, "floor": floor, "sqrt": sqrt, "exp": exp, "log": log,
    "power": power, "factorial": factorial, "comb": binomial, "indicator": indicator, "at": at, "some": some,
    "sum": summation, "prod": multiplication, "greatest": greatest, "sup": partial(_atom, "sup"), "E": expectation,
    "code": code, "draw": draw,
    "vector": partial(_atom, "vector"), "coordinate": coordinate,
    "det": partial(_atom, "det"), "inverse_entry": partial(_atom, "inverse_entry"), "opnorm": partial(_atom, "opnorm"),
    "integral": integral, "has_integral": partial(_plain, "has_integral"), "measurable": partial(_plain, "measurable"),
    "series": series, "summable": partial(_plain, "summable"),
    "ge": ge, "gt": gt, "eq": eq, "ne": ne, "and": both, "or": either, "not": negate, "integrable": integrable,
    "all": partial(quantifier, "all"), "any": partial(quantifier, "any"),
    "member": partial(_plain, "member"), "independent": partial(_plain, "independent"),
    "standard_normal": partial(_plain, "standard_normal"), "tends": partial(_plain, "tends"),
}  # fmt: skip
PI = _atom("pi")


def substitute(term: Core, values: Values) -> Core:
    """Put polynomials for variables and functions for function symbols, all at once, capturing nothing."""
    return _substitution(*values.items()).of(term)


class _Substitution:
    def __init__(self, *pairs: tuple[Node, Poly | Node]) -> None:
        # In a fixed order of terms, so that a result does not depend on which of two equal values came first.
        self.values = {var: value.in_order() if isinstance(value, Poly) else value for var, value in pairs}
        self.keeps = frozenset(self.values).isdisjoint

    def of(self, term: Any) -> Any:
        if self.keeps(term.free):
            return term
        if type(term) is Poly:
            return linear(zip(term.terms.values(), map(_image_of_monomial, repeat(self), term.terms), strict=True))
        return _image_of_node(self, term)

    def of_monomial(self, monomial: Monomial) -> Poly:
        if len(monomial) == 1 and not self.keeps(monomial[0].free):
            return self.of_node(monomial[0])
        kept = Poly({tuple([atom for atom in monomial if self.keeps(atom.free)]): ONE.terms[()]})
        return product([kept, *[_image_of_monomial(self, (atom,)) for atom in monomial if not self.keeps(atom.free)]])

    def of_node(self, node: Node) -> Any:
        if node.op == "var":
            return self.values[node]
        if node.op == "function":
            var, body = node.args
            values = {name: value for name, value in self.values.items() if name in node.free}
            if any(var in value.free for value in values.values()):
                renamed = fresh("#renamed", var.integer, body, *values.values())
                values[var], var = as_poly(renamed), renamed
            return function(var, substitute(body, values))
        args = [*map(self.of, node.args)]
        if node.op in ("at", "member") and args[0].op == "function":
            value = apply(*args)
            if isinstance(value, Poly) != (node.op == "at") or (isinstance(value, Node) and value.op not in FORMULAS):
                raise KernelError(f"{node.args[0]} is replaced by a function of the wrong kind")
            return value
        return BUILD[node.op](*args)


# A search puts the same few values into the same terms again and again.
_substitution = lru_cache(maxsize=2048)(_Substitution)
_image_of_node = lru_cache(maxsize=16_384)(_Substitution.of_node)
_image_of_monomial = lru_cache(maxsize=16_384)(_Substitution.of_monomial)
