"""No damaged theorem that is false may be proved.

A damaged version may still be true. So one that is proved must survive the refuter, whose evaluator shares nothing
with the kernel. For the headline results, those that are true are listed, and no other may be proved.

Those get every damage. To keep the suite short, other theorems get a fixed quarter, unless `EXHAUSTIVE` is set.
"""

from itertools import islice

import damage
import pytest
from labelled import is_drawn
from library import BUDGET, ProverAlone, first_proof, sound_walks

import theorems
from derive.proofs.result import Result
from derive.refuter import search
from derive.selectors.generated import is_deterministic

LEAST_WORK, MOST_WORK, CLAIM_WORK = 500, 15_000, 1500
STILL_TRUE = {
    "penalized_bound": set(),
    "gap_recovery": {"without rivals"},
    "slow_rate_oracle": {"without oracle", "confidence as 0 < delta <= 1"},
    "expected_excess_risk": {"without oracle"},
}
# True as well, but the written proof does not lead there: min(2, w) <= 2*log(1 + w).
TRUE_BY_ANOTHER_PROOF = {"elliptical_potential": {"2: 1 to 2"}}
# Its log(2) is not tight, so many of its damaged versions are true, and cannot be settled by its proof.
NOT_TIGHT = {"fano_inequality"}


class Hole(Exception):
    pass


class Damaged(ProverAlone):
    """Stops at the first step that fails. A step gets twice the work that it needed, up to a limit.

    With `only`, steps that did not use that hypothesis are skipped.
    """

    def __init__(self, theorem, statement, needs, only=None):
        self.only = only
        super().__init__(theorem, theorem.restated(statement).statement, needs)

    def settle(self, claim, stages, *_):
        need = self.needs[claim]
        if self.only and self.only not in need.facts:
            return Result("proved", claim), self.scope.suppose(self.expand(claim))
        shown, _ = first_proof(self.scope, islice(stages, need.stages), min(2 * need.work + LEAST_WORK, MOST_WORK))
        if not shown:
            raise Hole
        return Result("proved", claim), shown


def is_tried(theorem, words):
    return theorem.name in STILL_TRUE or is_drawn(f"{theorem.name} {words}", 4)


def proved_versions(theorem, sound, needed):
    """`needed` collects the damages that an earlier part of the same theorem could not bear."""
    needs, scope = sound.needs, sound.scope
    for words, statement in damage.of_claim(theorem.statement):
        if not is_tried(theorem, words):
            continue
        # Every step of the proof is at hand, so little work is left.
        if first_proof(scope, islice(scope.attempts(statement.claim), 2), CLAIM_WORK)[0]:
            yield words, statement
    for name, words, statement in damage.of_hypotheses(theorem.statement):
        if not is_tried(theorem, words):
            continue
        if (key := (words, theorem.statement.given[name])) in needed or not any(
            name in n.facts for n in needs.values()
        ):
            continue
        try:
            Damaged(theorem, statement, needs, only=name)
            Damaged(theorem, statement, needs)
        except Hole:
            needed.add(key)
        else:
            yield words, statement


def counterexample(statement, stages=10):
    return next(filter(None, islice(search(statement), stages)), None)


def assert_settled(theorem, proved):
    """Each version is refuted, unless it is shown to be true. The headline results go through the whole check."""
    versions = [*damage.of_claim(theorem.statement), *(each[1:] for each in damage.of_hypotheses(theorem.statement))]
    true = {*proved, *(f"without {name}" for name in theorem.check_within(BUDGET).unused)}
    true |= TRUE_BY_ANOTHER_PROOF.get(theorem.name, set())
    for words, statement in versions:
        if not is_tried(theorem, words):
            continue
        if theorem.name in STILL_TRUE or not (words in true or counterexample(statement)):
            result = theorem.restated(statement).check_within(BUDGET)
            is_true = result.verdict == "proved" or "itself holds" in str(result.message)
            assert result.verdict == "refuted" or is_true, f"{words}: {result}"
            assert not is_true or words in STILL_TRUE.get(theorem.name, [words])


@pytest.mark.parametrize("name", theorems.names())
def test_no_false_version_is_proved(name, library_cache):
    needed = set()
    for theorem, sound in sound_walks(theorems.load(name), library_cache):
        proved = dict(proved_versions(theorem, sound, needed))
        for words, statement in proved.items():
            assert not counterexample(statement, stages=4), f"{theorem.name}, {words}, was proved"
            assert words in STILL_TRUE.get(theorem.name, [words])
        if is_deterministic(theorem) and name not in NOT_TIGHT:
            assert_settled(theorem, proved)
