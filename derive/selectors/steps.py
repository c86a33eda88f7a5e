"""The steps of a theorem's proof as conditions that can be evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.proofs.steps import Assume, Cases, Chain, Define, Have, Induction, Obtain, Reasons, Step, meanings
from derive.terms import INT, REAL, TRUE, ZERO, Bind, Sym, Term, conjunction, op, substitute
from derive.terms.variables import Replacement

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem


@dataclass(frozen=True)
class Checkpoint:
    """`condition` is `claim` with definitions expanded, for all that the enclosing steps assume.

    `premise` says that something meets those assumptions, without which the condition holds for no good reason.
    """

    claim: Term
    condition: Term
    premise: Term
    by: tuple[str, ...]
    place: str


def checkpoints(theorem: Theorem) -> list[Checkpoint]:
    return list(_walk(theorem.proof, meanings(theorem.definitions)))


def _walk(steps: Iterable[Step], outer: Mapping[Sym, Replacement]) -> Iterator[Checkpoint]:
    def point(step: Step, claim: Term, by: Reasons = None) -> Checkpoint:
        reasons = tuple(reason if isinstance(reason, str) else reason.theorem.name for reason in by or ())
        return Checkpoint(claim, substitute(claim, definitions), TRUE, reasons, str(step.source))

    def under(variables: Iterable[Sym], given: Term, inner: Iterable[Step]) -> Iterator[Checkpoint]:
        return (_assuming(tuple(variables), substitute(given, definitions), p) for p in _walk(inner, definitions))

    definitions, remaining = dict(outer), iter(steps)
    for step in remaining:
        match step:
            case Define():
                definitions[step.symbol] = step.replacement(dict(definitions))
            case Chain():
                yield from (point(link, link.claim, link.by) for link in step.links)
            case Have():
                yield from _walk(step.steps, definitions)
                yield point(step, step.claim, step.by)
            case Assume():
                yield from under(step.variables, conjunction(*step.given.values()), step.steps)
            case Cases():
                yield from _walk(step.cases, definitions)
                yield point(step, step.claim)
            case Obtain():
                yield from under([step.variable], step.condition, remaining)
            case Induction():
                yield from _walk(step.base, definitions)
                so_far = conjunction(op("ge", step.variable, step.start), step.claim)
                yield from under([step.variable], so_far, step.step)


def _assuming(variables: tuple[Sym, ...], given: Term, point: Checkpoint) -> Checkpoint:
    if not variables:
        implication = op("or", op("not", given), point.condition)
        return replace(point, condition=implication, premise=conjunction(given, point.premise))
    condition, premise = point.condition, point.premise
    for variable in reversed(variables):
        plain = Sym(variable.name, INT if variable.type.kind == "int" else REAL)
        size = variable.type.below
        test, condition, premise = (substitute(term, {variable: plain}) for term in (given, condition, premise))
        condition = Bind("all", plain, size and ZERO, size, test, condition)
        premise, given = Bind("any", plain, size and ZERO, size, test, premise), TRUE
    return replace(point, condition=condition, premise=premise)
