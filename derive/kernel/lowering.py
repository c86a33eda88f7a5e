"""What a written term means, as a kernel term, and what it needs in order to be defined.

A random variable becomes a function of an explicit outcome. E binds the outcome, and a sure hypothesis holds for
all outcomes, so the ordinary checks on variables are all that probability needs.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from types import MappingProxyType
from typing import Any

from derive import terms
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, both, conjuncts, either, eq, ge, gt, implies, ne, negate, within
from derive.kernel.nodes import ZERO, KernelError, Node, Poly, as_poly, intern, linear, variable
from derive.terms import Bind, InputError, Num, Op, Statement, Sym, Term

OUTCOME = variable("ω", serial=1)
ROW, *COLUMNS = (variable("#index", True, serial=serial) for serial in (1, 2, 3))
_MAY_BE_INFINITE = "under this any a mean may be infinite, so put none in a root, a log or a divisor: rearrange it"


@dataclass(frozen=True)
class Meaning:
    """`defined` says that the term has a value, and `finite` that the expectations which it writes are finite."""

    value: Any
    defined: Node
    finite: Node


def lower(term: Term) -> Meaning:
    return _Lowering({}).meaning(term, asserted=True)


def symbol_of(symbol: Sym) -> Node:
    return variable(symbol.name, symbol.type.kind == "int", len(symbol.type.shape) + symbol.type.random)


def surely(formula: Node) -> list[Node]:
    """The formula's conjuncts, each at every outcome."""
    return [o.forall(OUTCOME, part) for part in conjuncts(formula)]


def type_facts(symbol: Sym) -> list[Node]:
    """Sizes are integers of at least 1, and an index lies in its range."""
    sizes = [lower(size) for size in symbol.type.sizes]
    facts = [part for size in sizes for part in (size.defined, _whole(size.value), ge(size.value - 1))]
    if symbol.type.below is not None:
        shape = symbol.type.shape
        indices = [variable("#index", axis != "reals", serial=k + 1) for k, axis in enumerate(shape)]
        inner = _Lowering({})
        member = inner.member(symbol, [as_poly(index) for index in indices])
        bounded = implies(both(*inner.defined), within(member, ZERO, lower(symbol.type.below).value))
        facts.append(reduce(lambda body, index: o.forall(index, body), reversed(indices), bounded))
    return surely(both(*facts))


@dataclass(frozen=True, init=False)
class Problem:
    """A statement for the kernel. Each hypothesis maps to its name, or to None if it is part of the conventions."""

    statement: Statement
    hypotheses: Mapping[Node, str | None]
    defined: Node
    claim: Node

    def __init__(self, statement: Statement) -> None:
        claim = lower(statement.claim)
        given = {name: lower(term) for name, term in statement.given.items()}
        hypotheses: dict[Node, str | None] = {f: None for symbol in statement.symbols for f in type_facts(symbol)}
        for meaning in (claim, *given.values()):
            hypotheses.update(dict.fromkeys(surely(meaning.finite)))
        for name, meaning in given.items():
            for formula in surely(both(meaning.value, meaning.defined)):
                hypotheses.setdefault(formula, name)
        vars(self).update(
            statement=statement, hypotheses=MappingProxyType(hypotheses), defined=claim.defined, claim=claim.value
        )


def _has_mean(part: object) -> bool:
    inner = part.atoms() if isinstance(part, Poly) else part.args if isinstance(part, Node) else ()
    return (isinstance(part, Node) and part.op == "E") or any(map(_has_mean, inner))


def _whole(p: Poly) -> Node:
    return eq(o.floor(p) - p)


def _natural(*numbers: Poly) -> Node:
    return both(*[part for p in numbers for part in (_whole(p), ge(p))])


def _power_is_defined(a: Poly, b: Poly) -> Node:
    if b.value is not None:
        return (TRUE if b.value >= 0 else ne(a)) if b.integer else ge(a) if b.value > 0 else gt(a)
    return either(gt(a), _natural(b), both(_whole(b), ne(a)), both(eq(a), gt(b)))


# Each operator's value, and the condition under which it has one.
_OPERATORS: dict[str, tuple[Callable[..., Any], Callable[..., Node] | None]] = {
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
    "factorial": (o.factorial, _natural),
    "comb": (o.binomial, _natural),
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


# The value of each operator that looks at all outcomes, and the random variables that it takes to be integrable.
_OVER_OUTCOMES: dict[str, tuple[Callable[..., Any], Callable[..., list[Poly]]]] = {
    "E": (_mean, lambda x: [x]),
    "Var": (lambda x: _mean(x * x) - _mean(x) * _mean(x), lambda x: [x, x * x]),
    "P": (lambda event: _mean(o.indicator(event)), lambda _: []),
    "integrable": (lambda x: o.integrable(o.function(OUTCOME, x)), lambda _: []),
    "standard_normal": (lambda x: intern("standard_normal", (o.function(OUTCOME, x),)), lambda _: []),
    "identical": (_identical, lambda *_: []),
}


def independence(lo: Poly, hi: Poly, row: Node, entry: Poly) -> Node:
    """The rows from `lo` to `hi` are independent. A row holds the entries at all values of `COLUMNS`."""
    entries = o.function(COLUMNS[0], o.function(COLUMNS[1], o.function(OUTCOME, entry)))
    return intern("independent", (lo, hi, o.function(row, entries)))


class _Lowering:
    """Lowers the terms under some binders, and gathers what they need.

    A term is `asserted` if it is reached from the top through and, or, any and the body of all.
    """

    def __init__(self, bound: Mapping[Sym, Node]) -> None:
        self.bound = bound
        self.defined: list[Node] = []
        self.finite: list[Node] = []

    def meaning(self, term: Term, asserted: bool) -> Meaning:
        inner = _Lowering(self.bound)
        return Meaning(inner.value(term, asserted), both(*inner.defined), both(*inner.finite))

    def guarded(self, term: Term, guard: Node = TRUE, *over: Node, asserted: bool = False) -> Any:
        """The value of a term that is evaluated only where the guard holds, for all values of the variables."""
        meaning = self.meaning(term, asserted)
        for needs, need in ((self.defined, meaning.defined), (self.finite, meaning.finite)):
            for part in conjuncts(implies(guard, need)):
                needs.append(reduce(lambda body, var: o.forall(var, body), reversed(over), part))
        return meaning.value

    def value(self, term: Term, asserted: bool = False) -> Any:
        match term:
            case Num(number):
                return as_poly(number)
            case Sym():
                return as_poly(self.bound[term]) if term in self.bound else self.member(term, [])
            case Bind():
                return self.binder(term, asserted)
            case Op(name, args) if name in _OPERATORS:
                build, condition = _OPERATORS[name]
                values = [self.value(arg) for arg in args]
                self.defined += [condition(*values)] if condition else []
                return build(*values)
            case Op(name, args) if name in _OVER_OUTCOMES:
                build, finite = _OVER_OUTCOMES[name]
                values = [self.guarded(arg, TRUE, OUTCOME) for arg in args]
                self.finite += [o.integrable(o.function(OUTCOME, x)) for x in finite(*values)]
                return build(*values)
            case Op("at", (Sym() as family, *indices)):
                return self.member(family, [self.value(index) for index in indices])
            case Op("and" | "or" as name, args):
                so_far = TRUE
                for arg in args:
                    part = self.guarded(arg, so_far, asserted=asserted)
                    so_far = both(so_far, part if name == "and" else negate(part))
                return so_far if name == "and" else negate(so_far)
            case Op("if", (test, then, otherwise)):
                holds = self.value(test)
                first, second = self.guarded(then, holds), self.guarded(otherwise, negate(holds))
                return second + o.indicator(holds) * (first - second)
            case Op("independent", args):
                return self.independent(args)
            case Op("converges" | "converges_in_probability" as name, (Bind() as sequence, limit)):
                return self.converges(sequence, limit, *([] if name == "converges" else [OUTCOME]))
        raise KernelError(f"{term} has no meaning in this place")

    def member(self, family: Sym, indices: list[Poly]) -> Any:
        for axis, index in zip(family.type.shape, indices, strict=True):
            if axis != "reals":
                self.defined += [_natural(index), TRUE if isinstance(axis, str) else gt(lower(axis).value - index)]
        arguments = indices + [as_poly(OUTCOME)] * family.type.random
        if family.type.kind == "set":
            return intern("member", (symbol_of(family), *arguments))
        return o.at(symbol_of(family), *arguments) if arguments else as_poly(symbol_of(family))

    def enter(self, term: Bind) -> tuple[_Lowering, Node, Any, Any, Node]:
        """A lowering under the binder that gathers into this one, its variable, the range's ends, and the range."""
        depth = 1 + max((var.args[1] for var in self.bound.values()), default=0)
        var = variable("#bound", term.var.type.kind == "int", serial=depth)
        ends = [None if end is None else self.value(end) for end in (term.lo, term.hi)]
        self.defined += [_whole(end) for end in ends if end is not None]
        if term.name in ("independent", "sequence") and any(end is not None and OUTCOME in end.free for end in ends):
            raise InputError(f"the range of {term.var} must not be random, for independence or for a limit")
        lo, hi = (None if end is None else o.floor(end) for end in ends)
        in_range = both(TRUE if lo is None else ge(as_poly(var) - lo), TRUE if hi is None else gt(hi - as_poly(var)))
        inner = _Lowering({**self.bound, term.var: var})
        inner.defined, inner.finite = self.defined, self.finite
        return inner, var, lo, hi, in_range

    def binder(self, term: Bind, asserted: bool) -> Any:
        inner, var, lo, hi, in_range = self.enter(term)
        if term.name == "any" and (lo is None or hi is None):
            return inner.somewhere(
                [*terms.conjuncts(term.condition), *terms.conjuncts(term.body)], var, in_range, asserted
            )
        condition = inner.guarded(term.condition, in_range, var)
        domain = both(in_range, condition)
        outcome = [OUTCOME] * (term.name == "independent")
        body = inner.guarded(term.body, domain, var, *outcome, asserted=asserted and term.name in ("all", "any"))
        sign = -1 if term.name in ("min", "inf") else 1
        match term.name:
            case "all":
                return o.forall(var, either(negate(domain), body))
            case "any":
                return o.exists(var, both(domain, body))
            case "sum":
                return o.summation(lo, hi, o.function(var, o.indicator(condition) * body))
            case "prod":
                return o.multiplication(lo, hi, o.function(var, 1 + o.indicator(condition) * (body - 1)))
            case "independent":
                return independence(lo, hi, var, body)
            case "max" | "min":
                self.defined.append(gt(hi - lo) if condition is TRUE else o.exists(var, domain))
                return o.greatest(lo, hi, o.function(var, condition), o.function(var, body * sign)) * sign
            case "sup" | "inf":
                bound = o.fresh("#limit", False, domain, body)
                bounded = o.forall(var, either(negate(domain), ge(as_poly(bound) - body * sign)))
                self.defined += [o.exists(var, domain), o.exists(bound, bounded)]
                if var.integer:  # One axiom serves both kinds of variable, as the integers are a set of reals.
                    real = o.fresh("#member", False, domain, body)
                    rounded = {var: o.floor(as_poly(real))}
                    var, domain, body = real, o.substitute(domain, rounded), o.substitute(body, rounded)
                return o.BUILD["sup"](o.function(var, domain), o.function(var, body * sign)) * sign
        raise KernelError(f"{term} has no meaning in this place")

    def somewhere(self, parts: list[Term], var: Node, so_far: Node, asserted: bool) -> Node:
        """To assert a bound on E exp(tX) for some t takes that expectation to be finite at that t, not at every t."""
        for meaning in (self.meaning(part, asserted) for part in parts):
            for part in conjuncts(meaning.finite):
                if var not in part.free:
                    self.finite.append(implies(o.exists(var, so_far), part))
                elif not asserted:
                    self.finite.append(o.forall(var, implies(so_far, part)))
                elif _has_mean(meaning.defined):
                    raise InputError(_MAY_BE_INFINITE)
            self.defined += [o.forall(var, part) for part in conjuncts(implies(so_far, meaning.defined))]
            so_far = both(so_far, meaning.value, meaning.finite if asserted else TRUE)
        return o.exists(var, so_far)

    def independent(self, parts: tuple[Term, ...]) -> Node:
        """A family stands for all its entries. Outside its shape they can be 0, and then they change nothing."""

        def entry(part: Term, indices: list[Node]) -> Poly:
            if not (isinstance(part, Sym) and part.type.shape):
                return self.guarded(part, TRUE, OUTCOME)
            if len(part.type.shape) > len(indices) or "reals" in part.type.shape:
                raise KernelError(f"independent takes families with at most {len(indices)} integer indices: {part}")
            return _Lowering({}).member(part, [as_poly(index) for index in indices[: len(part.type.shape)]])

        match parts:
            case (Sym(type=declared) as family,) if declared.shape:
                rows = entry(family, [ROW, *COLUMNS])
                if not isinstance(size := declared.shape[0], str):
                    return independence(ZERO, lower(size).value, ROW, rows)
                count = variable("#count", True, serial=1)
                return o.forall(count, independence(ZERO, as_poly(count), ROW, rows))
        chosen = [o.indicator(eq(as_poly(ROW) - k)) * entry(part, COLUMNS) for k, part in enumerate(parts)]
        return independence(ZERO, as_poly(len(parts)), ROW, linear((1, part) for part in chosen))

    def converges(self, sequence: Bind, limit: Term, *outcome: Node) -> Node:
        inner, var, _, _, in_range = self.enter(sequence)
        member, target = inner.guarded(sequence.body, in_range, var, *outcome), self.guarded(limit, TRUE, *outcome)
        if not outcome:
            return intern("tends", (o.function(var, member), target))
        margin = o.fresh("#margin", False, member, target)
        miss = _mean(o.indicator(gt(o.absolute(member - target) - as_poly(margin))))
        return o.forall(margin, either(ge(-as_poly(margin)), intern("tends", (o.function(var, miss), ZERO))))
