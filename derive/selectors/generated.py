"""Hypothesis tests generated from a deterministic theorem: its claim and each step, on random loss matrices.

`L`, `R`, `Rhat` and `pen` come from a drawn problem. Every other name takes a value that meets the hypotheses about
it: an index is chosen among those that do, and a number lies at or near the bounds that they set. A theorem that is
about no losses gets the refuter's values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

import hypothesis
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from derive.refuter import CannotTell, Undefined, Values, confirm, evaluate, holds, instances, judge
from derive.refuter.exact.domains import is_tabular
from derive.selectors.guarantee import names_in
from derive.selectors.steps import Checkpoint, checkpoints
from derive.selectors.strategies import SelectionProblem, problems
from derive.selectors.wording import outcome
from derive.terms import RELATIONS, TRUE, Bind, InputError, Num, Op, Statement, Sym, Term, op, substitute, subterms
from derive.terms.shapes import PROPERTIES
from derive.terms.tree import OVER_OUTCOMES

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

_BEYOND = OVER_OUTCOMES | {"converges", "converges_in_probability"}
_REACH = 10
_NUDGES = [Fraction(sign, 2**bits) for bits in (1, 4, 10) for sign in (1, -1)]
_PLAIN = [Fraction(k, 4) for k in (0, 4, 2, 1, 8, -4)]
_PROBLEMS = [
    problems(st.integers(1, 5), st.sampled_from([2, 3, 4, 1]), gap=gap, deviation=deviation)
    for gap, deviation in ((None, None), (None, "1/16"), ("1/4", "1/8"), ("1/8", "1/20"))
]
_SETTINGS = settings(
    deadline=None,
    database=None,
    phases=(Phase.generate, Phase.shrink),
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)


@dataclass(frozen=True)
class Coverage:
    """How many cases were drawn, how many met the hypotheses, and how many reached each step, by its place."""

    cases: int
    met: int
    steps: dict[str, int]


def is_deterministic(theorem: Theorem) -> bool:
    """Whether nothing in the theorem is random or a limit, and finitely many values can settle its hypotheses."""
    statement = theorem.statement
    assumed = [part for hypothesis in statement.given.values() for part in subterms(hypothesis)]
    return (
        not any(symbol.type.random for symbol in statement.symbols)
        and not any(isinstance(part, Op) and part.name in _BEYOND for part in [*assumed, *subterms(statement.claim)])
        and not any(_is_endless(part) for part in assumed)
    )


def _is_endless(term: Term) -> bool:
    if isinstance(term, Bind):
        return None in (term.lo, term.hi) and (bool(term.var.shape) or not is_tabular(term))
    return isinstance(term, Op) and term.name in PROPERTIES


def assert_on_losses(theorem: Theorem, *, examples: int = 200, least_met: float = 0.2, seed: int = 0) -> Coverage:
    """Test a theorem's claim and each step of its proof, in exact arithmetic.

    It raises AssertionError if one is false, if under `least_met` of the cases met the hypotheses, or if a step
    inside an assumption was never reached.
    """
    __tracebackhide__ = True
    if theorem.parts or not is_deterministic(theorem):
        raise InputError(f"{theorem.name} is not one statement that finitely many numbers, none random, can test")
    statement = theorem.statement
    whole = Checkpoint(statement.claim, statement.claim, TRUE, (), f"{theorem.source} (the claim)")
    points = [
        replace(point, condition=_sampled(point.condition, "all"), premise=_sampled(point.premise, "any"))
        for point in (*checkpoints(theorem), whole)
    ]
    counts, reached = Counter[bool](), Counter(dict.fromkeys((point.place for point in points), 0))

    @hypothesis.seed(seed)
    @settings(_SETTINGS, max_examples=examples)
    @hypothesis.given(_cases(statement, examples, seed))
    def test(values: Values | None) -> None:
        counts[met := values is not None and _meets(statement, values)] += 1
        if values is None or not met:
            return
        for point in points:
            if (verdict := holds(point.condition, values)) is False:
                counterexample = confirm(Statement(point.condition), values)
                words = outcome(counterexample) if counterexample else "is false"
                raise AssertionError(f"{point.place}: {point.claim} {words}, at {values}")
            reached[point.place] += bool(verdict and holds(point.premise, values))

    test()
    if not counts[True] or counts[True] < least_met * counts.total():
        raise AssertionError(f"only {counts[True]} of {counts.total()} cases met the hypotheses of {theorem.name}")
    if missed := [place for place, count in reached.items() if not count]:
        raise AssertionError(f"no case of {theorem.name} reached the step at {', '.join(missed)}")
    return Coverage(counts.total(), counts[True], dict(reached))


def _meets(statement: Statement, values: Values) -> bool:
    return judge(replace(statement, claim=TRUE), values) == "holds"


def _sampled(term: Term, binder: str) -> Term:
    """The condition with each outer `binder` over infinitely many values cut down to a few of them."""
    if isinstance(term, Op) and term.name in ("and", "or"):
        return Op(term.name, tuple(_sampled(part, binder) for part in term.args))
    if not (isinstance(term, Bind) and term.name == binder):
        return term
    term = replace(term, body=_sampled(term.body, binder))
    if not _is_endless(term):
        return term
    if term.var.type.kind == "int":
        lo = term.lo or (op("add", term.hi, Num(Fraction(-_REACH))) if term.hi else Num(Fraction(-_REACH // 2)))
        return replace(term, lo=lo, hi=op("add", lo, Num(Fraction(_REACH))))
    guard, join = (op("not", term.condition), "or") if binder == "all" else (term.condition, "and")
    members = (substitute(op(join, guard, term.body), {term.var: Num(point)}) for point in _PLAIN)
    return op("and" if binder == "all" else "or", *members)


def _cases(statement: Statement, examples: int, seed: int) -> st.SearchStrategy[Values | None]:
    """Loss matrices if the statement speaks of them, and otherwise the refuter's values."""
    shapes = {(symbol.name, *map(str, symbol.type.shape)) for symbol in statement.symbols}
    is_finite = not any(isinstance(axis, str) for symbol in statement.symbols for axis in symbol.type.shape)
    if is_finite and shapes & {("L", "n", "M"), ("R", "M"), ("Rhat", "M")}:
        return _aimed(statement)
    found = list(islice(instances(statement, seed), examples))
    return st.sampled_from(found) if found else st.none()


@st.composite
def _aimed(draw: st.DrawFn, statement: Statement) -> Values:
    """A problem of each kind in turn, until one meets the hypotheses."""
    for kind in draw(st.permutations(_PROBLEMS))[:3]:
        if _meets(statement, values := _completed(draw, statement, draw(kind))):
            break
    return values


def _completed(draw: st.DrawFn, statement: Statement, problem: SelectionProblem) -> Values:
    """Values for all of the statement's names."""
    fixed = _from_problem(problem, statement)
    sizes = {size for symbol in statement.symbols for size in symbol.type.sizes}
    # Sizes first, then families, indices and numbers, since each is usually bounded in terms of those before.
    for symbol in sorted(statement.symbols, key=lambda s: (s not in sizes, not s.type.shape, s.type.kind != "int")):
        if symbol.name in fixed:
            continue
        about = [h for h in statement.given.values() if names_in(h) - set(fixed) == {symbol.name}]
        if symbol.name == "jstar" and "R" in fixed and not about and draw(st.integers(0, 3)) < 3:
            fixed["jstar"] = problem.jstar
            continue
        options = [1, 2, 3, 4] if symbol in sizes else list(_options(draw, symbol, about, fixed))
        start = draw(st.integers(0, len(options) - 1))
        options = options[start:] + options[:start]
        fitting = (o for o in options if all(holds(h, Values(fixed | {symbol.name: o})) for h in about))
        fixed[symbol.name] = next(fitting, options[0])
    return Values(fixed)


def _from_problem(problem: SelectionProblem, statement: Statement) -> dict[str, Any]:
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
