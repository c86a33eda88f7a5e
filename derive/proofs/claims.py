"""Checks one claim that comes with no proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from time import perf_counter
from typing import TYPE_CHECKING, Any

from derive.proofs.budget import DEFAULT_TIMEOUT, Budget, Guard
from derive.proofs.race import Race
from derive.proofs.result import Result
from derive.terms import Statement
from derive.terms.reader import Expression, Given, read_statement

if TYPE_CHECKING:
    from derive.kernel import Certificate


def prove(
    claim: Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    certified: bool = False,
) -> Result:
    """Prove or refute a claim. It and its hypotheses are SymPy relations or claim text, whose types `let` gives."""
    return check(read_statement(claim, given, let), timeout, certified)


def check(
    statement: Statement,
    timeout: float = DEFAULT_TIMEOUT,
    certified: bool = False,
    *,
    explain: bool = True,
    guard: Guard | None = None,
) -> Result:
    """Prove or refute a statement. With `explain`, a repair of a refuted one is sought when it is first read."""
    return check_within(statement, Budget(timeout, certified, explain, guard))


def check_within(statement: Statement, budget: Budget) -> Result:
    import_module("derive.prover")  # Before the clock starts, so that a short timeout is spent on the claim.
    start = perf_counter()
    obstacles: list[str | None] = [None]
    race = Race(certificates(statement, budget, obstacles), lambda: statement, budget)
    result = certified_result(race.proof) if race.proof else unproved(race, lambda: statement, obstacles[-1], budget)
    return replace(result, claim=statement.claim, statement=statement, seconds=perf_counter() - start)


def certificates(statement: Statement, budget: Budget, obstacles: list[str | None]) -> Iterator[Certificate | None]:
    from derive.prover import Scope

    scope = Scope(statement, solver=not budget.certified)
    for shown in scope.attempts(statement.claim):
        yield scope.certify(shown) if shown else None
    obstacles.append(scope.stuck_on())


def certified_result(certificate: Certificate) -> Result:
    unused = (
        () if certificate.vacuous else [name for name in certificate.statement.given if name not in certificate.used]
    )
    return Result(
        "vacuous" if certificate.vacuous else "proved",
        certificate=certificate,
        evidence=certificate.evidence,
        cites=certificate.cites,
        used=certificate.used,
        unused=tuple(unused),
    )


def unproved(race: Race[Any], statement: Callable[[], Statement], obstacle: str | None, budget: Budget) -> Result:
    if race.counterexample:
        from derive.proofs.repair import RepairSearch

        left = budget._replace(timeout=budget.timeout - race.seconds)
        search = RepairSearch(statement(), race.counterexample, left) if budget.explain else None
        if search and budget.guard:
            search.run()  # The caller's guard may not work later, or in another thread.
        return Result("refuted", counterexample=race.counterexample, repair_search=search)
    if race.crash:
        return Result("error", message=race.crash)
    message = f"ran out of time after {budget.timeout:g} s" if race.timed_out else None
    return Result("unknown", obstacle=obstacle, searched=race.searched, message=message)
