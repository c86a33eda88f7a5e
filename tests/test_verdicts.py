"""The whole checker, prover against refuter, gives the labelled verdict."""

import pytest
from labelled import claims

from derive import prove

FALSE_STEPS = [claim for claim in claims("algebra", "analysis", "families", "probability") if not claim["truth"]]


@pytest.mark.parametrize("claim", [*claims("traps", "errata"), *FALSE_STEPS], ids=lambda claim: claim["id"])
def test_the_verdict_is_the_label(claim):
    verdict = prove(claim["claim"], claim.get("given", ()), claim.get("let"), timeout=120).verdict
    assert verdict == ("proved" if claim["truth"] else "refuted")
