import pytest

from derive.selectors.runs import cases, laws


@pytest.fixture
def brief(monkeypatch):
    """Skips most of the search for a repair and for the tightest case."""
    monkeypatch.setattr(cases, "REPAIR_SECONDS", 0.001)
    monkeypatch.setattr(cases, "TIGHTEST_SECONDS", 0.001)
    monkeypatch.setattr(laws, "SHRINK_SECONDS", 0.1)
    monkeypatch.setattr(laws, "CLOSEST_SECONDS", 0.01)
