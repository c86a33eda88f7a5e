"""The verdict on a theorem, from those on its steps."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from derive.kernel import Certificate, cite
from derive.proofs.advice import Advice
from derive.proofs.budget import Budget
from derive.proofs.claims import certified_result, proved_among, unproved
from derive.proofs.memory import StepMemory
from derive.proofs.race import Race, describe
from derive.proofs.result import Result, gravest
from derive.proofs.steps import meanings
from derive.proofs.walk import Walk, as_written
from derive.prover import Scope
from derive.terms import InputError

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

# How long the refuter looks for a slip in the statement of a cited fact.
CITED_STAGES = 2
LIBRARY = Path(__file__).parents[2] / "theorems"


def judge(theorem: Theorem, budget: Budget) -> Result:
    if theorem.parts:
        return _gathered(tuple(part.check_within(budget) for part in theorem.parts.values()))
    try:
        result = (_cited if theorem.reference else _proved_in_steps if theorem.proof else _unaided)(theorem, budget)
    except InputError:
        raise
    except Exception as error:
        result = Result("error", message=describe(error))
    unused = tuple(name for name in result.unused if name not in theorem.implicit)
    return replace(result, claim=theorem.written.claim, statement=theorem.statement, unused=unused)


def _gathered(parts: tuple[Result, ...]) -> Result:
    verdict = gravest(parts)
    evidence = "solver" if any(part.evidence == "solver" for part in parts) else "certificate"
    cites = tuple(sorted({citation for part in parts for citation in part.cites}))
    needed = {name for part in parts for name in part.used}
    # A hypothesis that the parts share is not idle if one of them needs it.
    shared = needed.intersection(*(part.statement.given for part in parts if part.statement))
    parts = tuple(replace(part, unused=tuple(name for name in part.unused if name not in shared)) for part in parts)
    return Result(verdict, parts=parts, cites=cites, evidence=evidence if verdict == "proved" else None)


def _scope(theorem: Theorem, budget: Budget, free: Collection[str] = ()) -> Scope:
    """The library's own proofs do not draw on its records, or a theorem could be proved by itself."""
    scope = Scope(theorem.statement, not budget.certified, free)
    return scope.admit(proved_among(theorem.using, budget), library=Path(theorem.source.file).parent != LIBRARY)


def _unaided(theorem: Theorem, budget: Budget) -> Result:
    statement = theorem.statement
    scope, memory = _scope(theorem, budget), StepMemory(budget, statement)
    stages = (shown and memory.certify(scope, shown) for shown in memory.attempts(scope, statement.claim))
    race = Race(stages, lambda: statement, budget, stuck_on=lambda: scope.stuck_on(), memory=memory)
    result = certified_result(race.proof) if race.proof else unproved(race, lambda: statement, race.obstacle, budget)
    found = scope.theorems_behind(race.proof.fact) if race.proof else ()
    if result.verdict == "unknown" and budget.explain:
        claim, defined = theorem.written.claim, meanings(theorem.definitions)
        spoken = [*theorem.written.given.values(), *(definition.head for definition in theorem.definitions)]
        advice = Advice(scope, claim, budget, memory, defined, spoken)
        result = replace(result, advice=advice, stuck_on=as_written(result.stuck_on, claim, defined))
    return replace(result, claim=statement.claim, statement=statement, theorems=found, seconds=race.seconds)


def _cited(theorem: Theorem, budget: Budget) -> Result:
    memory = StepMemory(budget, "cited", theorem.statement)
    race: Race[None] = Race(iter(()), lambda: theorem.statement, budget, CITED_STAGES, memory=memory)
    if race.counterexample or race.crash:
        return unproved(race, lambda: theorem.statement, None, budget)
    return certified_result(cite(theorem.statement, theorem.name, theorem.reference or ""))


def _proved_in_steps(theorem: Theorem, budget: Budget) -> Result:
    statement = theorem.statement
    name = f"{os.path.basename(theorem.source.file)} {theorem.name}"
    walk = Walk(_scope(theorem, budget, theorem.implicit), budget, name, theorem.written.given.values())
    walk.run(theorem.definitions)
    steps, shown = walk.conclude(theorem.written.claim, theorem.proof)
    steps[-1] = replace(steps[-1], source=theorem.source)
    if not all(steps):
        return _with_holes(theorem, steps, budget)

    def certificate() -> Iterator[Certificate]:
        yield StepMemory(budget, name).certify(walk.scope, shown)

    race = Race(certificate(), lambda: statement, budget, likely=True)
    result = certified_result(race.proof) if race.proof else unproved(race, lambda: statement, None, budget)
    return replace(result, steps=tuple(steps))


def _with_holes(theorem: Theorem, steps: list[Result], budget: Budget) -> Result:
    """A failed step is a hole in the proof, not yet a false theorem, so the claim is tried too."""
    from derive.refuter import confirm

    *earlier, last = steps
    everything = [inner for step in steps for inner in step.walk()]
    for values in (step.counterexample.values for step in reversed(everything) if step.counterexample):
        if counterexample := confirm(theorem.statement, values):
            if not last.counterexample:
                message = "the same values break the claim"
                last = Result("refuted", last.claim, source=last.source, message=message)
            return Result("refuted", counterexample=counterexample, steps=(*earlier, last))
    alone = _unaided(theorem, budget)
    if alone.verdict == "refuted":
        last = replace(alone, claim=last.claim, source=last.source)
    if alone.verdict in ("refuted", "vacuous"):
        return replace(alone, steps=(*earlier, last))
    crashed = next((step for step in (*reversed(everything), alone) if step.verdict == "error"), None)
    if crashed is not None:
        return Result("error", steps=tuple(steps), message=crashed.message)
    message = "the claim itself holds, but this proof of it has a hole" if alone else "the claim itself is still open"
    return Result("unknown", steps=tuple(steps), message=message, searched=alone.searched)
