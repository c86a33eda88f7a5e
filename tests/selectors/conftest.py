import pytest

from derive.selectors import check


@pytest.fixture
def brief(monkeypatch):
    """Skips most of the search for a repair and for the tightest case."""
    monkeypatch.setattr(check, "REPAIR_SECONDS", 0.001)
    monkeypatch.setattr(check, "TIGHTEST_SECONDS", 0.001)
