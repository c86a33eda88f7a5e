"""What each constructor and each rule takes. Python callers are trusted to keep to this; a record is held to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from derive.kernel import operators as o
from derive.kernel import rules as r
from derive.kernel.balls import enclose
from derive.kernel.calculus import mean_value
from derive.kernel.formulas import FORMULAS, TRUE
from derive.kernel.independence import regroup
from derive.kernel.integration import (
    End,
    borel,
    change_of_variable,
    continuous_integrand,
    exchange,
    fundamental_theorem,
)
from derive.kernel.nodes import KernelError, Node, NodeOp, Poly, Rational

Sort = Callable[[Any], bool]
MAX_PRECISION = 2**16


class Signature(NamedTuple):
    """Arguments of the sorts in `first`, then any number of groups of the sorts in `repeated`."""

    build: Callable[..., Any]
    first: tuple[Sort, ...]
    repeated: tuple[Sort, ...] = ()

    def applied(self, arguments: Sequence[Any]) -> Any:
        sorts = self.first
        if self.repeated:
            sorts += self.repeated * ((len(arguments) - len(sorts)) // len(self.repeated))
        if len(sorts) != len(arguments):
            raise KernelError(f"{len(arguments)} arguments are given for {len(sorts)}")
        for sort, argument in zip(sorts, arguments, strict=True):
            if not sort(argument):
                raise KernelError("an argument is of the wrong sort")
        return self.build(*arguments)


def fact(x: Any) -> bool:
    return type(x) is r.Fact


def rational(x: Any) -> bool:
    return type(x) is mpq


def number(x: Any) -> bool:
    return type(x) is Poly


def whole(x: Any) -> bool:
    return number(x) and x.integer


def atom(x: Any) -> bool:
    return number(x) and x.atom is not None


def formula(x: Any) -> bool:
    return type(x) is Node and x.op in FORMULAS


def name(x: Any) -> bool:
    return type(x) is Node and x.op == "var"


def function(x: Any) -> bool:
    return type(x) is Node and x.op == "function"


def precision(x: Any) -> bool:
    return rational(x) and 2 <= x <= MAX_PRECISION


def one_of(*sorts: Sort) -> Sort:
    return lambda x: any(sort(x) for sort in sorts)


def giving(value: Sort) -> Sort:
    return lambda x: function(x) and value(x.args[1])


def of_integer(value: Sort) -> Sort:
    return lambda x: function(x) and x.args[0].integer and value(x.args[1])


def of_real(value: Sort) -> Sort:
    return lambda x: function(x) and not x.args[0].integer and value(x.args[1])


def _node(op: NodeOp, *first: Sort, repeated: tuple[Sort, ...] = ()) -> tuple[NodeOp, Signature]:
    return op, Signature(o.BUILD[op], first, repeated)


def _application(op: NodeOp) -> tuple[NodeOp, Signature]:
    def build(symbol: Node, *arguments: Poly) -> Poly | Node:
        if len(arguments) != symbol.args[2]:
            raise KernelError(f"{symbol} takes {symbol.args[2]} arguments")
        return o.BUILD[op](symbol, *arguments)

    return op, Signature(build, (name, number), (number,))


_OVER_A_SET = of_real(formula), of_real(number)
_RANGE = one_of(of_real(formula), whole, lambda x: x is TRUE)
CONSTRUCTORS: dict[NodeOp, Signature] = dict([
    ("function", Signature(o.function, (name, one_of(number, formula, function)))),
    ("pi", Signature(lambda: o.PI, ())),
    _application("at"), _application("member"),
    _node("inverse", number), _node("abs", number), _node("floor", number), _node("sqrt", number),
    _node("exp", number), _node("log", number), _node("factorial", number),
    _node("max", number, number), _node("power", number, number), _node("comb", number, number),
    _node("indicator", formula), _node("some", giving(formula)),
    _node("sum", whole, whole, of_integer(number)), _node("prod", whole, whole, of_integer(number)),
    _node("greatest", whole, whole, of_integer(formula), of_integer(number)),
    _node("sup", of_real(formula), of_real(number)), _node("E", of_real(number)),
    _node("code", whole, whole, of_integer(number)), _node("draw", of_real(number), number, number),
    _node("vector", of_integer(number)), _node("coordinate", number, number),
    _node("det", whole, of_integer(of_integer(number))),
    _node("opnorm", whole, whole, of_integer(of_integer(number))),
    _node("inverse_entry", whole, of_integer(of_integer(number)), number, number),
    _node("ge", number), _node("gt", number), _node("eq", number), _node("ne", number),
    _node("and", repeated=(formula,)), _node("or", repeated=(formula,)), _node("not", formula),
    _node("all", giving(formula)), _node("any", giving(formula)),
    _node("integrable", of_real(number)), _node("standard_normal", of_real(number)),
    _node("independent", number, number, of_integer(of_integer(of_integer(of_real(number))))),
    _node("tends", of_integer(number), number),
    _node("integral", *_OVER_A_SET), _node("has_integral", *_OVER_A_SET), _node("measurable", *_OVER_A_SET),
    _node("series", whole, of_integer(number)), _node("summable", whole, of_integer(number)),
])  # fmt: skip


def _instantiate(general: r.Fact, *pairs: Any) -> r.Fact:
    return r.instantiate(general, dict(zip(pairs[::2], pairs[1::2], strict=True)))


def _combine(*pairs: Any) -> r.Fact:
    return r.combine(zip(pairs[::2], pairs[1::2], strict=True))


def _enclose(p: Poly, bits: Rational, *sides: Any) -> r.Fact:
    box = {x.atom: (lo, hi) for x, lo, hi in zip(sides[::3], sides[1::3], sides[2::3], strict=True)}
    return enclose(p, box, int(bits))[2]


def _fundamental_theorem(f: Node, *ends: Any) -> r.Fact:
    return fundamental_theorem(f, End(*ends[:3]), End(*ends[3:]))


# Neither a citation nor a solver's word is here, so no record can bring one in.
RULES: dict[str, Signature] = {
    "assume": Signature(r.assume, (formula,)),
    "discharge": Signature(r.discharge, (formula, fact)),
    "cut": Signature(r.cut, (fact,), (fact,)),
    "conjoin": Signature(r.conjoin, (), (fact,)),
    "conjunct": Signature(r.conjunct, (fact, formula)),
    "weaken": Signature(r.weaken, (fact, formula)),
    "resolve": Signature(r.resolve, (fact,), (fact,)),
    "specialize": Signature(r.specialize, (fact, number)),
    "generalize": Signature(r.generalize, (name, fact)),
    "choose": Signature(lambda exists: r.choose(exists)[1], (fact,)),
    "instantiate": Signature(_instantiate, (fact,), (name, one_of(number, function))),
    "congruence": Signature(r.congruence, (giving(one_of(number, formula)), number, number, fact)),
    "square": Signature(r.square, (number,)),
    "multiply": Signature(r.multiply, (fact, fact)),
    "combine": Signature(_combine, (), (one_of(rational, number), fact)),
    "antisymmetry": Signature(r.antisymmetry, (fact, fact, number)),
    "mean_value": Signature(mean_value, (of_real(number), number, number)),
    "fundamental_theorem": Signature(_fundamental_theorem, (of_real(number), *(rational, number, number) * 2)),
    "change_of_variable": Signature(change_of_variable, (*_OVER_A_SET[::-1], of_real(number), *_OVER_A_SET[::-1])),
    "continuous_integrand": Signature(continuous_integrand, (of_real(number), number, number)),
    "exchange": Signature(exchange, (_RANGE, _RANGE, *[giving(giving(number))] * 2)),
    "borel": Signature(borel, _OVER_A_SET),
    "enclose": Signature(_enclose, (number, precision), (atom, rational, rational)),
    "regroup": Signature(regroup, (fact, giving(number), number, number, name, number)),
}
