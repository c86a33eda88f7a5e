import pytest

from derive import InputError, prove

VECTORS = {"x": "real[d]", "y": "real[d]", "z": "real[n]"}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("inner(2*x + y, y) == 2*inner(y, x) + norm(y)**2", "proved"),
        ("abs(inner(x, y)) <= norm(x)*norm(y)", "proved"),
        ("norm(x - y) <= norm(x) + norm(y)", "proved"),
        ("inner(x, y) >= 0", "refuted"),
    ],
)
def test_claims_about_vectors(claim, verdict):
    assert prove(claim, let=VECTORS, timeout=600).verdict == verdict


@pytest.mark.parametrize("term", ["norm(x + 1)", "norm(x*y)", "inner(x, z)", "norm(t)", "inner(x)"])
def test_what_is_no_vector_is_refused(term):
    with pytest.raises(InputError, match="vector"):
        prove(f"{term} >= 0", let=VECTORS)
