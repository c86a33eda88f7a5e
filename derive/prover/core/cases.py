"""The cases that the methods split on: of an indicator, of abs and max, and of something with two values."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.kernel import Fact, assume, cut, discharge, split, weaken
from derive.kernel.formulas import either, eq, negate
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import Context, by_cases, with_proofs
from derive.prover.core.simplex import excluded_middle, trichotomy


def indicator_value(ctx: Context, test: Node, holds: bool) -> Fact:
    """That the indicator is 1, assuming the test, or that it is 0, assuming its negation."""
    fact = ctx.instance("indicator_true" if holds else "indicator_false", S=lambda _: test, x=0)
    assert fact
    return fact


def indicator_values(ctx: Context, test: Node) -> dict[Node, Fact]:
    return {test: indicator_value(ctx, test, True), negate(test): indicator_value(ctx, test, False)}


def cases_of(ctx: Context, atom: Node) -> Fact | None:
    """That an abs or a max is one of its two values."""
    return ctx.instance(f"{atom.op}_cases", **dict(zip("xy", atom.args, strict=False)))


def two_values(ctx: Context, atom: Node) -> Iterator[Fact]:
    """The clauses that give the atom one of two numbers."""
    for clause in ctx.clauses:
        cases = clause.formula.args
        if len(cases) == 2 and all(case.op == "eq" and case.args[0].atoms() == [atom] for case in cases):
            yield clause


def on_each_side(test: Node, goal: Node, prove_case: Callable[[Node], Fact | None]) -> Fact | None:
    return by_cases(excluded_middle(test), goal, prove_case)


def three_cases(equation: Node) -> Fact:
    """The equation, or either strict inequality. Linear arithmetic can do nothing with "is not"."""
    return discharge(negate(equation), trichotomy(assume(negate(equation))))


def unless(condition: Node, formula: Node, fact: Fact) -> Fact:
    """From the formula under the assumed condition: the condition fails, or the formula holds."""
    return weaken(discharge(condition, cut(fact, *split(assume(condition)))), either(negate(condition), formula))


def zero_where(ctx: Context, condition: Node, p: Poly, fact: Fact) -> Fact | None:
    """From p == 0 under the assumed condition: p times its indicator is 0."""
    instance = ctx.instance("zero_where", S=lambda _: condition, z=0, x=p)
    return with_proofs(ctx, instance, unless(condition, eq(p), fact))
