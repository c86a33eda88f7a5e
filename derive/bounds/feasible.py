"""The values of the unknown that the hypotheses allow."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import sympy as sp

from derive.bounds.conditions import DENIED
from derive.bounds.numeric import Point, balance, value
from derive.bounds.roots import roots
from derive.bounds.space import Space
from derive.terms import Bind, InputError, Op, Term, free_symbols, op

SMALLER_SIDE = {"le": 0, "lt": 0, "ge": 1, "gt": 1}
MAX_BRANCHES = 32


class FeasibleEnd(NamedTuple):
    """`slack` is positive, or also 0 if the limit is not strict."""

    slack: sp.Expr
    strict: bool = False
    written: Term | None = None

    def is_met(self, point: Point, exactly: bool = False) -> bool:
        """Unless `exactly`, a point that was rounded may still count as on the boundary."""
        slack = value(self.slack, point) if exactly else balance(self.slack, point, 1e-10)
        return slack > 0 if self.strict else slack >= 0


class Feasible:
    """`limits` are the smooth pieces of its boundary. Where it is not an interval, a point need not meet them all."""

    def __init__(self, space: Space, hypotheses: Iterable[Term]) -> None:
        self.space = space
        self.limits: list[FeasibleEnd] = []
        self.ignored: list[Term] = []
        self.allows = self.joined(all, [term for term in hypotheses if space.depends(term)])

    def joined(self, word: Callable[..., bool], parts: Iterable[Term]) -> Callable[..., bool]:
        tests = [self.test(part) for part in parts if word is any or self.space.depends(part)]
        return lambda point, exactly=False: word(test(point, exactly) for test in tests)

    def test(self, condition: Term) -> Callable[..., bool]:
        match condition:
            case Op("and" | "or" as name, parts):
                return self.joined(all if name == "and" else any, parts)
            case Op("eq", sides):
                return self.joined(all, [op("le", *sides), op("ge", *sides)])
            case Op("ne", sides) | Op("not", (Op("eq", sides),)):
                return self.joined(any, [op("lt", *sides), op("gt", *sides)])
            case Op("not", (Op(name, sides),)) if name in DENIED:
                return self.test(op(DENIED[name], *sides))
            case Op(name, sides) if name in SMALLER_SIDE:
                smaller, larger = (self.space.lift(sides[k]) for k in (SMALLER_SIDE[name], 1 - SMALLER_SIDE[name]))
                whole = FeasibleEnd(larger - smaller, name in ("lt", "gt"), condition)
                pieces = [slack for slack, _ in branches(whole.slack, self.space.x)]
                self.limits += [FeasibleEnd(slack, whole.strict) for slack in pieces] if pieces[1:] else [whole]
                return whole.is_met
            case Bind("all", body=Op("and", parts)):
                return self.joined(all, [replace(condition, body=part) for part in parts])
            case Bind("all", body=Op(name, sides)) if name in SMALLER_SIDE and condition.hi is not None:
                ends = [
                    replace(condition, name="max" if k == SMALLER_SIDE[name] else "min", body=side)
                    if condition.var in free_symbols(side)
                    else side
                    for k, side in enumerate(sides)
                ]
                extremes = [end for end in ends if end not in sides]
                if len(extremes) == 1 and not self.space.depends(extremes[0]):
                    return self.test(op(name, *ends))
        self.ignored.append(condition)
        return lambda point, exactly: True  # The kernel will say if this was too generous.

    def inner_points(self) -> list[sp.Expr]:
        """Some of these are likely to be allowed."""
        ends = [root for limit in self.limits for root in roots(self.space, limit.slack)]
        middles = [(a + b) / 2 for a, b in combinations(ends, 2)]
        return [sp.S.Zero, sp.S.One, *middles, *(end + step for end in ends for step in (1, -1))]


def branches(expr: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, tuple[FeasibleEnd, ...]]]:
    """The smooth pieces of an expression, each with the limits within which it applies."""
    kinks = [part for part in sp.postorder_traversal(expr) if part.func in (sp.Abs, sp.Max, sp.Min) and part.has(x)]
    if not kinks:
        return [(expr, ())]
    kink = kinks[0]
    options = (kink.args[0], -kink.args[0]) if kink.func is sp.Abs else kink.args
    sign = -1 if kink.func is sp.Min else 1
    found = []
    for option in options:
        here = tuple(FeasibleEnd(sign * (option - other)) for other in options if other != option)
        found += [(branch, here + limits) for branch, limits in branches(expr.xreplace({kink: option}), x)]
        if len(found) > MAX_BRANCHES:
            raise InputError(f"abs, max and min split the expression into more than {MAX_BRANCHES} cases")
    return found
