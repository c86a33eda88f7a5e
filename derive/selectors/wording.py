"""Exact values as short text."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from derive.refuter import CannotTell, Counterexample, Undefined, Values, evaluate, number_text
from derive.selectors.findings import MeanEstimate
from derive.terms import RELATIONS, Op, Term

_LONGEST = 12


def short(number: Any) -> str:
    """The exact number, with its decimal value beside it if it is long."""
    text = number_text(number)
    return text if len(text) <= _LONGEST else f"{text} ≈ {float(number):.12g}"


def decimal(number: Fraction) -> str:
    return f"{float(number):.15g}"


def rough(number: float) -> str:
    return f"{number + 0.0:.4g}"


def interval_text(mean: MeanEstimate) -> str:
    return f"{rough(mean.estimate)} {'~' * mean.is_approximate}[{rough(mean.low)}, {rough(mean.high)}]"


def failure(counterexample: Counterexample) -> str:
    return f"{counterexample.part} {outcome(counterexample)}"


def outcome(counterexample: Counterexample) -> str:
    """What the false part comes to."""
    part, sides = counterexample.part, counterexample.sides
    where = ", ".join(f"{name} = {number_text(value)}" for name, value in counterexample.where.items())
    at = f" at {where}" if where else ""
    if counterexample.undefined:
        return f"is undefined{at}: {counterexample.undefined}"
    if sides and isinstance(part, Op) and part.name in RELATIONS:
        return f"gives {short(sides[0])} {RELATIONS[part.name]} {short(sides[1])}{at}"
    return f"is false{at}"


def sides_at(claim: Term, values: Values, counterexample: Counterexample | None = None) -> tuple[str, str] | None:
    sides = counterexample.sides if counterexample else None
    if not counterexample and isinstance(claim, Op) and claim.name in RELATIONS:
        try:
            sides = evaluate(claim.args[0], values), evaluate(claim.args[1], values)
        except (Undefined, CannotTell):
            return None
    return (number_text(sides[0]), number_text(sides[1])) if sides else None
