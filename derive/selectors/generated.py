"""Hypothesis tests generated from a deterministic theorem: its claim and each step, on random loss matrices.

`L`, `R`, `Rhat` and `pen` come from a drawn problem. Every other name takes a value that meets the hypotheses about
it: an index is chosen among those that do, and a number lies at or near the bounds that they set.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import hypothesis
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from derive.refuter import CannotTell, Undefined, Values, confirm, evaluate, holds, judge
from derive.selectors.guarantee import names_in
from derive.selectors.steps import Checkpoint, checkpoints
from derive.selectors.strategies import Problem, problems
from derive.selectors.wording import outcome
from derive.terms import RELATIONS, TRUE, Bind, InputError, Op, Statement, Sym, Term, subterms

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

_OVER_OUTCOMES = {"E", "P", "Var", "converges", "converges_in_probability"}
_NUDGES = [Fraction(sign, 2**bits) for bits in (1, 4, 10) for sign in (1, -1)]
_PLAIN = [Fraction(k, 4) for k in (0, 4, 2, 1, 8, -4)]
_PROBLEMS = st.one_of(
    [
        problems(st.integers(1, 6), st.integers(1, 5), gap=gap, deviation=deviation)
        for gap, deviation in ((None, None), (None, "1/16"), ("1/4", "1/8"), ("1/8", "1/20"))
    ]
)


@dataclass(frozen=True)
class Coverage:
    """How many cases were drawn, how many met the hypotheses, and how many reached each step, by its place."""

    cases: int
    met: int
    steps: dict[str, int]


def is_finite(theorem: Theorem) -> bool:
    """Whether the theorem is about finitely many numbers, none of them random."""
    statement = theorem.statement
    parts = [part for term in (statement.claim, *statement.given.values()) for part in subterms(term)]
    return (
        not any(s.type.random or any(isinstance(axis, str) for axis in s.type.shape) for s in statement.symbols)
        and not any(isinstance(part, Op) and part.name in _OVER_OUTCOMES for part in parts)
        and not any(isinstance(part, Bind) and None in (part.lo, part.hi) for part in parts)
    )


def assert_on_losses(theorem: Theorem, *, examples: int = 200, least_met: float = 0.2, seed: int = 0) -> Coverage:
    """Test a theorem's claim and each step of its proof, in exact arithmetic.

    It raises AssertionError if one is false, if under `least_met` of the cases met the hypotheses, or if a step
    inside an assumption was never reached.
    """
    __tracebackhide__ = True
    if theorem.parts or not is_finite(theorem):
        raise InputError(f"{theorem.name} is not one statement about finitely many numbers, none of them random")
    statement = theorem.statement
    points = [*checkpoints(theorem), Checkpoint(statement.claim, statement.claim, TRUE, (), str(theorem.source))]
    counts, reached = Counter[str](), Counter(dict.fromkeys((point.place for point in points), 0))

    @hypothesis.seed(seed)
    @settings(max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @hypothesis.given(instances(statement))
    def test(values: Values) -> None:
        counts[verdict := judge(statement, values)] += 1
        if verdict == "unmet":
            return
        for point in points:
            if counterexample := confirm(Statement(point.condition), values):
                raise AssertionError(f"{point.place}: {point.claim} {outcome(counterexample)}, at {values.to_json()}")
        reached.update({p.place for p in points if holds(p.premise, values) and holds(p.condition, values)})

    test()
    met = counts["holds"]
    if not met or met < least_met * counts.total():
        raise AssertionError(f"only {met} of {counts.total()} cases met the hypotheses of {theorem.name}")
    if missed := [place for place, count in reached.items() if not count]:
        raise AssertionError(f"no case of {theorem.name} reached the step at {', '.join(missed)}")
    return Coverage(counts.total(), met, dict(reached))


@st.composite
def instances(draw: st.DrawFn, statement: Statement) -> Values:
    """Exact values for a statement's names, which usually meet its hypotheses."""
    fixed = _from_problem(draw(_PROBLEMS), statement)
    sizes = {size for symbol in statement.symbols for size in symbol.type.sizes}
    # Sizes first, then families, indices and numbers, since each is usually bounded in terms of those before.
    for symbol in sorted(statement.symbols, key=lambda s: (s not in sizes, not s.type.shape, s.type.kind != "int")):
        if symbol.name in fixed:
            continue
        about = [h for h in statement.given.values() if names_in(h) - set(fixed) == {symbol.name}]
        options = [1, 2, 3, 4] if symbol in sizes else list(_options(draw, symbol, about, fixed))
        fitting = [o for o in options if all(holds(h, Values(fixed | {symbol.name: o})) for h in about)]
        fixed[symbol.name] = draw(st.sampled_from(fitting or options))
    return Values(fixed)


def _from_problem(problem: Problem, statement: Statement) -> dict[str, Any]:
    """The parts of the problem that the statement names with the usual shapes."""
    n, M = problem.L.shape
    L, pen = [[Fraction(loss) for loss in row] for row in problem.L.tolist()], list(map(Fraction, problem.pen.tolist()))
    usual = {("n",): n, ("M",): M, ("L", "n", "M"): L, ("pen", "M"): pen}
    usual |= {("R", "M"): list(problem.R), ("Rhat", "M"): list(problem.Rhat)}
    keys = ((s.name, *map(str, s.type.shape)) for s in statement.symbols if s.type.below is None)
    return {key[0]: usual[key] for key in keys if key in usual}


def _options(draw: st.DrawFn, symbol: Sym, about: list[Term], fixed: dict[str, Any]) -> Iterator[Any]:
    declared, values = symbol.type, Values(fixed)
    members: list[Any] = list(range(int(evaluate(declared.below, values)))) if declared.below else [1, 2, 3, 0, 5, -1]
    if declared.shape:
        entries: Any = st.sampled_from(members) if declared.kind == "int" else st.fractions(0, 1, max_denominator=8)
        for axis in reversed(declared.shape):
            length = int(evaluate(axis, values))  # type: ignore[arg-type]
            entries = st.lists(entries, min_size=length, max_size=length)
        yield from (draw(entries) for _ in range(3 if about else 1))
    elif declared.kind == "int":
        yield from members
    else:
        bounds = [bound for hypothesis in about for bound in _bounds(hypothesis, symbol, fixed)]
        yield from dict.fromkeys([*bounds, *(bound + nudge for bound in bounds for nudge in _NUDGES), *_PLAIN])


def _bounds(condition: Term, symbol: Sym, fixed: dict[str, Any]) -> Iterator[Any]:
    """Where each relation in the condition turns, if it is linear in the symbol."""
    try:
        match condition:
            case Op(name, sides) if name in RELATIONS:
                at = [Values(fixed | {symbol.name: value}) for value in (1, 2)]
                first, second = (evaluate(Op("add", (sides[0], Op("neg", sides[1:]))), values) for values in at)
                if first != second:
                    yield 1 - Fraction(first) / Fraction(second - first)
            case Op("and" | "or" | "not", parts):
                yield from (bound for part in parts for bound in _bounds(part, symbol, fixed))
            case Bind(var=var, lo=lo, hi=hi, body=body) if lo and hi:
                for k in range(*(int(evaluate(end, Values(fixed))) for end in (lo, hi))):
                    yield from _bounds(body, symbol, fixed | {var.name: k})
    except (Undefined, CannotTell, TypeError):  # A TypeError is an irrational bound.
        return
