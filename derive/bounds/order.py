"""How a bound behaves as one quantity grows. This describes, and proves nothing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp

from derive.bounds.answers import NoAnswer
from derive.bounds.questions import Question
from derive.bounds.space import Space
from derive.proofs.budget import Budget
from derive.terms import ONE, ZERO, Sym, Term, free_symbols, op, to_text
from derive.terms.reader import Expression, Given
from derive.terms.symbolic import to_sympy
from derive.terms.tree import expect


@dataclass(frozen=True, repr=False)
class Order:
    """`leading` is the dominant term with its constant, and `order` is the same without."""

    terms: Mapping[str, Term]
    variable: Sym
    originals: tuple[Any, ...]
    verdict = "description"

    @property
    def leading(self) -> Any:
        return to_sympy(self.terms["leading"], self.originals)

    @property
    def order(self) -> Any:
        return to_sympy(self.terms["order"], self.originals)

    def to_json(self) -> dict[str, Any]:
        return {key: to_text(term) for key, term in self.terms.items()} | {"verdict": self.verdict}

    def latex(self) -> str:
        from derive.render.latex import latex

        return rf"O\left({latex(self.terms['order'])}\right)"

    def __repr__(self) -> str:
        return (
            f"leading  {self.terms['leading']}\norder    O({self.terms['order']}) as {self.variable} grows\n"
            "verdict  a description, not a proof"
        )

    def _repr_markdown_(self) -> str:
        return f"${self.latex()}$ (a description, not a proof)"


def leading_order(
    expression: Expression, variable: Expression, given: Given = (), let: Mapping[str, str] | None = None
) -> Order:
    """The dominant term as `variable` tends to infinity. Other names are fixed, and positive unless `given` says."""
    return described(Question.read([expression, variable], given, let, Budget()))


def described(question: Question) -> Order:
    term, name = question.terms
    expect("number", term, "a leading order")
    x = question.unknown(name, term)
    described = free_symbols(*question.given.values())
    positive = [symbol for symbol in free_symbols(term) if symbol not in described and not symbol.type.shape]
    question = question.assuming(*(op("gt", symbol, ZERO) for symbol in positive), op("gt", x, ONE))
    space = Space(question.statement(), x, question.samples())
    try:
        leading = _leading(space, space.lift(term))
    except (NotImplementedError, sp.PoleError):
        raise NoAnswer(f"no leading term was found for {term} as {x} grows") from None
    order = leading.as_independent(space.x, as_Add=False)[1] if leading != 0 else leading
    return Order({"leading": space.lower(leading), "order": space.writer.term(order)}, x, question.originals)


def _leading(space: Space, expr: sp.Expr) -> sp.Expr:
    x = space.x
    if expr == x or not expr.has(x):
        return expr
    if expr.is_Mul:
        return sp.Mul(*(_leading(space, factor) for factor in expr.args))
    if expr.is_Pow and not expr.exp.has(x):
        return _leading(space, expr.base) ** expr.exp
    if expr.is_Add or expr.func in (sp.Max, sp.Min):
        found = expr.func(*_dominant(space, [_leading(space, part) for part in expr.args], expr.func is not sp.Min))
        if found == 0:
            small = sp.Dummy(positive=True)
            return space.thaw(expr).subs(x, 1 / small).nseries(small, n=4).as_leading_term(small).subs(small, 1 / x)
        return sp.factor_terms(found)
    inner = _leading(space, expr.args[0])
    if expr.func is sp.log:
        varying = inner.as_independent(x, as_Add=False)[1]
        if inner == 1:
            return _leading(space, expr.args[0] - 1)
        return sp.log(inner) if varying == 1 else _leading_log(space, varying)
    if expr.func is sp.Abs or (expr.func in (sp.floor, sp.ceiling) and sp.limit(1 / inner, x, sp.oo) == 0):
        return sp.Abs(inner) if expr.func is sp.Abs else inner
    limit = sp.limit(expr, x, sp.oo)
    return limit if limit.is_finite and limit != 0 else expr


def _leading_log(space: Space, varying: sp.Expr) -> sp.Expr:
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(varying)]
    return sp.Add(*_dominant(space, [exponent * sp.log(base) for base, exponent in pairs], largest=True))


def _dominant(space: Space, parts: list[sp.Expr], largest: bool) -> list[sp.Expr]:
    best, *others = [part for part in parts if part != 0] or parts
    found = [best]
    for part in others:
        ratio = sp.powsimp((part / found[0]).as_independent(space.x, as_Add=False)[1])
        limit = abs(sp.limit(ratio, space.x, sp.oo))
        if (limit.free_symbols and not limit.is_finite) or limit.has(sp.Limit):
            raise NoAnswer(f"a sign is missing: it depends on the parameters whether {space.lower(ratio)} grows")
        if limit == (sp.oo if largest else 0):
            found = [part]
        elif limit not in (0, sp.oo):
            found.append(part)
    return found
