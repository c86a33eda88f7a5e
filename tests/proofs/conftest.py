from itertools import islice

import pytest

from derive.proofs.race import Race


@pytest.fixture(autouse=True)
def short_refuter(monkeypatch):
    """Left alone, the refuter spends a step's whole timeout on one that is true but open."""
    stages = Race._refutations
    monkeypatch.setattr(Race, "_refutations", lambda *arguments: islice(stages(*arguments), 6))
