"""Judges a guarantee in probability with the exact evaluator, on every sample that a law can draw."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.refuter import Outcome, Values, confirm
from derive.selectors.calls.calling import Selector
from derive.selectors.findings import Evidence, SelectorFinding
from derive.selectors.finite_laws import Scenario
from derive.selectors.guarantee import NAMES
from derive.selectors.means.lifting import LiftedClaim
from derive.selectors.search.law_hypotheses import LawHypotheses, fixed_values
from derive.selectors.space import CaseBatch, Indices
from derive.selectors.wording import failure, sides_at
from derive.terms import Statement, Sym, free_symbols, substitute


def judged_exactly(
    lifted: LiftedClaim,
    hypotheses: LawHypotheses,
    selector: Selector,
    scenario: Scenario,
    cases: CaseBatch,
    chosen: Indices,
    chances: list[Fraction],
) -> SelectorFinding | None:
    """`cases` are all the samples. Those that the claim cannot tell apart are one outcome."""
    groups: dict[tuple[bytes, int], list[int]] = {}
    for k, seen in enumerate(cases.L if lifted.reads_losses else cases.totals):
        groups.setdefault((seen.tobytes(), int(chosen[k])), []).append(k)
    fixed, outcomes = fixed_values(scenario, selector.space), []
    for (_, jhat), members in groups.items():
        Rhat = [total / scenario.n for total in selector.space.exact(cases.totals[members[0]])]
        values = {
            "jhat": jhat,
            "Rhat": Rhat,
            "delta": max(abs(a - b) for a, b in zip(Rhat, fixed["R"], strict=True)),
        }
        values |= {"L": selector.space.exact(cases.L[members[0]])} if lifted.reads_losses else {}
        drawn = {name: value for name, value in values.items() if name in lifted.drawn}
        outcomes.append(Outcome(sum(chances[k] for k in members), drawn))
    random = {NAMES[name]: Sym(name, replace(NAMES[name].type, random=True)) for name in lifted.drawn}
    claim, at = substitute(lifted.plain, random), Values(fixed, tuple(outcomes))
    counterexample = confirm(Statement(claim, {}, tuple(free_symbols(claim))), at)
    if not counterexample or not hypotheses.admits_exactly(scenario):
        return None
    if lifted.is_sure:
        scenario = replace(scenario, sample=cases.L[[*groups.values()][counterexample.outcome or 0][0]])
    example, sides = scenario.example(selector.space, selector.takes_pen), sides_at(claim, at, counterexample)
    return SelectorFinding(
        "violation", failure(counterexample), example, sides, evidence=Evidence(len(cases), True, True)
    )
