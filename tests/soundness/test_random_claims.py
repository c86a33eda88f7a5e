from collections import Counter

import pytest

from benchmarks import polynomial_peer, soundness
from benchmarks.random_claims import random_claim


def test_no_wrong_verdict_and_no_crash_on_a_seeded_slice():
    counts = Counter()
    found = [(claim, fault) for claim in map(random_claim, range(300)) for fault in soundness.faults(claim, counts)]
    assert not found
    assert min(counts["proved"], counts["refuted"]) >= 50
    assert counts["compared with Z3"] >= 20


def test_a_prover_that_proves_anything_is_caught(monkeypatch):
    monkeypatch.setattr(soundness, "attempts", lambda statement: iter(["a certificate"]))
    claim = {"id": 0, "let": {}, "given": [], "claim": "x/x == 1"}
    assert "proved, and refuted by x = 0" in next(soundness.faults(claim, Counter()))


@pytest.mark.parametrize(
    ("claim", "truth"),
    [("x/x == 1", False), ("x == 0 or x/x == 1", True), ("x/x == 1 or x == 0", False), ("exp(x) > 0", None)],
)
def test_the_peer_minds_definedness(claim, truth):
    assert polynomial_peer.is_true({"claim": claim}) is truth
