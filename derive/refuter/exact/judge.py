"""Judges a statement at values. Counterexamples are made nowhere else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from derive.refuter.exact.assignment import Formula, Table
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.evaluator import MAX_STEPS, UNDEFINED, YES, Bound, Evaluator
from derive.refuter.exact.formulas import SETS, SYMBOLS, can_have_formula
from derive.refuter.exact.numbers import add, compare, integer, sign
from derive.refuter.exact.real import Number
from derive.refuter.exact.values import Values, assignments
from derive.refuter.exact.writing import short_texts
from derive.terms import ONE, REAL, RELATIONS, Bind, InputError, Op, Statement, Sym, Term, Type, is_random, sort_of

Judgement = Literal["holds", "fails", "unmet", "unknown"]


@dataclass(frozen=True)
class Counterexample:
    """Values that meet the hypotheses and break the claim.

    `part` is the smallest part of the claim that fails, with its bound variables as in `where`, at the outcome
    numbered `outcome`. A relation has its `sides`; a part with no value has the reason in `undefined`.
    """

    values: Values
    part: Term
    where: dict[str, Number]
    outcome: int | None
    sides: tuple[Number, Number] | None = None
    undefined: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self.values.to_json()

    def __str__(self) -> str:
        values = ", ".join(filter(None, [str(self.values), f"at {assignments(self.where)}" * bool(self.where)]))
        if self.sides and isinstance(self.part, Op):
            left, right = short_texts(*self.sides)
            return f"{values or 'evaluating'} gives {left} {RELATIONS[self.part.name]} {right}"
        return f"{values}{': ' * bool(values)}{self.undefined or f'{self.part} is false'}"


def evaluate(term: Term, values: Values, outcome: int = 0) -> Number:
    """Raises `Undefined` or `CannotTell` if there is no value to give."""
    if sort_of(term) != "number":
        raise InputError(f"{term} is a {sort_of(term)}, not a number")
    return Evaluator(values).number(term, {}, outcome)


def holds(condition: Term, values: Values) -> bool | None:
    """Whether the condition is defined and true at every outcome. None: cannot tell."""
    if sort_of(condition) != "condition":
        raise InputError(f"{condition} is a {sort_of(condition)}, not a condition")
    return _surely(Evaluator(values), condition)


def _surely(evaluator: Evaluator, condition: Term) -> bool | None:
    return evaluator.surely(condition, len(evaluator.outcomes) > 1 and is_random(condition))


def _meets(statement: Statement, evaluator: Evaluator) -> bool | None:
    """Whether the values have the declared types and meet the hypotheses."""
    try:
        met: bool | None = _fits(statement, evaluator)
    except (CannotTell, RecursionError):
        return None
    except Undefined:
        return False
    for hypothesis in statement.given.values():
        if met is not False and (found := _surely(evaluator, hypothesis)) is not True:
            met = found
    return met


def judge(statement: Statement, values: Values) -> Judgement:
    return _judgement(statement, Evaluator(values))


def _judgement(statement: Statement, evaluator: Evaluator) -> Judgement:
    if not (met := _meets(statement, evaluator)):
        return "unknown" if met is None else "unmet"
    found = _surely(evaluator, statement.claim)
    return "unknown" if found is None else "holds" if found else "fails"


def confirm(statement: Statement, values: Values) -> Counterexample | None:
    return confirm_with(statement, Evaluator(values))


def confirm_with(statement: Statement, evaluator: Evaluator) -> Counterexample | None:
    """As `confirm`, within the evaluator's steps."""
    if _judgement(statement, evaluator) != "fails":
        return None
    values = Values(**vars(evaluator.values))
    evaluator = Evaluator(values, 10 * MAX_STEPS)
    outcome = next(k for k in evaluator.outcomes if not evaluator.results(statement.claim, {}, k) & YES)
    part, bound = _failing_part(evaluator, statement.claim, {}, outcome)
    where = {var.name: point for var, point in bound.items()}
    position = outcome if values.outcomes and is_random(statement.claim) else None
    if evaluator.results(part, bound, outcome) == UNDEFINED:
        error = evaluator.undefined
        return Counterexample(values, error.term or part, where, position, undefined=str(error))
    if isinstance(part, Op) and part.name in RELATIONS:
        left, right = (evaluator.number(side, bound, outcome) for side in part.args)
        return Counterexample(values, part, where, position, (left, right))
    return Counterexample(values, part, where, position)


def _failing_part(evaluator: Evaluator, term: Term, bound: Bound, outcome: int) -> tuple[Term, Bound]:
    parts: list[tuple[Term, Bound]] = []
    try:
        if isinstance(term, Op) and term.name == "and":
            parts = [(part, bound) for part in term.args]
        elif isinstance(term, Bind) and term.name == "all":
            inners = [{**bound, term.var: point} for point in evaluator.points(term, bound, outcome)[0]]
            parts = [(term.body, inner) for inner in inners if evaluator.decide(term.condition, inner, outcome)]
    except (Undefined, CannotTell):
        return term, bound
    for part, inner in parts:
        if not evaluator.results(part, inner, outcome) & YES:
            return _failing_part(evaluator, part, inner, outcome)
    return term, bound


def _fits(statement: Statement, evaluator: Evaluator) -> bool:
    weights = evaluator.weights
    if any(isinstance(p, list | Table | Formula) or sign(p) <= 0 for p in weights) or compare(add(*weights), 1):
        return False
    fixed = {symbol.name for symbol in statement.symbols if not symbol.type.random}
    if any(fixed & outcome.values.keys() for outcome in evaluator.values.outcomes):
        return False
    return all(_symbol_fits(symbol, evaluator) for symbol in statement.symbols)


def _symbol_fits(symbol: Sym, evaluator: Evaluator) -> bool:
    """Sizes come before the symbols that mention them, so here they are known to be numbers."""
    declared = symbol.type
    sizes = {size: integer(evaluator.number(size, {}, 0)) or 0 for size in declared.sizes}
    outcomes = evaluator.outcomes if declared.random else [0]
    return all(size >= 1 for size in sizes.values()) and all(
        _value_fits(evaluator.named(symbol, outcome), declared, declared.shape, sizes) for outcome in outcomes
    )


def _value_fits(value: Any, declared: Type, axes: tuple[Any, ...], sizes: dict[Term, int]) -> bool:
    if isinstance(value, Formula):
        vector = (declared.dimension or ONE,)
        fits = (
            axes == ("reals",)
            and can_have_formula(Sym("f", declared))
            and (value.kind in SETS) == (declared.kind == "set")
        )
        return fits and all(
            _value_fits(item, REAL, vector * (name in SYMBOLS), {ONE: 1, **sizes})
            for name, item in value.parameters.items()
        )
    if not axes:
        if isinstance(value, list | Table):
            return False
        if declared.kind == "set":
            return value in (0, 1)
        if declared.kind == "real":
            return True
        whole = integer(value)
        return whole is not None and (declared.below is None or 0 <= whole < sizes[declared.below])
    if not isinstance(axes[0], str):
        members = value if isinstance(value, list) and len(value) == sizes[axes[0]] else None
    elif isinstance(value, Table) and (declared.kind != "set" or value.default == 0):
        keys_fit = axes[0] == "reals" or all(key >= 0 and key.denominator == 1 for key in value.entries)
        members = [*value.entries.values(), value.default] if keys_fit else None
    else:
        members = None
    return members is not None and all(_value_fits(member, declared, axes[1:], sizes) for member in members)
