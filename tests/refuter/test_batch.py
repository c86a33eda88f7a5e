import numpy as np
import pytest

from derive.refuter import CannotTell, Undefined, Values, evaluate, holds
from derive.refuter.batch import Batch
from derive.terms import InputError, parse_statement

LET = {"L": "real[n,M]", "k": "index[M]", "X": "random[M]", "J": "random index[M]"}
CASES, WEIGHTS = 60, [0.25, 0.75]
_rng = np.random.default_rng(0)
ARRAYS = {
    "L": _rng.integers(-2, 3, (CASES, 3, 2)) / 2,
    "k": _rng.integers(0, 2, CASES),
    "t": _rng.integers(-2, 3, CASES) / 2,
    "X": _rng.integers(-1, 2, (CASES, 2, 2)),
    "J": _rng.integers(0, 2, (CASES, 2)),
}
BATCH = Batch({**ARRAYS, "n": 3, "M": 2}, WEIGHTS)


def case(number):
    fixed = {name: ARRAYS[name][number] for name in ("L", "k", "t")}
    outcomes = [{"p": p, "values": {name: ARRAYS[name][number, w] for name in "XJ"}} for w, p in enumerate(WEIGHTS)]
    return Values.of({**fixed, "n": 3, "M": 2, "outcomes": outcomes})


def exactly(term, values):
    try:
        return float(evaluate(term, values))
    except Undefined:
        return np.nan


@pytest.mark.parametrize(
    "text",
    [
        "min(sum(L[i, j] for i in range(n))/n for j in range(M))",
        "max(L[0, j] for j in range(k))",
        "sum(L[i, j]*L[j, k] for i in range(n) for j in range(M) if L[i, j] > t)",
        "prod(1/L[i, k] for i in range(k, n))",
        "L[0, k + 1]",
        "log(t) + sqrt(L[0, 0])",
        "t**L[1, 1]",
        "(1/t if t != 0 else 0)",
        "comb(n, k) + factorial(2*t)",
        "E(X[J]) + Var(X[k]) + P(X[0] > t)",
    ],
)
def test_values_agree_with_the_exact_evaluator(text):
    term = parse_statement(f"{text} >= 0", (), LET).claim.args[0]
    np.testing.assert_allclose(BATCH.value(term), [exactly(term, case(k)) for k in range(CASES)], atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "t == 0 or 1/t > 0",
        "1/t > 0 or t == 0",
        "not (t > 0 and log(t) < 0)",
        "any(1/L[i, k] > 0 for i in range(n))",
        "all(X[J] <= X[j] for j in range(M))",
    ],
)
def test_conditions_agree_with_the_exact_evaluator(text):
    condition = parse_statement(text, (), LET).claim
    assert BATCH.holds(condition).tolist() == [holds(condition, case(k)) for k in range(CASES)]


def test_slack_is_the_distance_from_failing():
    assert Batch({"t": [0, 3]}).slack(parse_statement("-5 <= t <= 1").claim).tolist() == [1, -2]


def test_what_it_cannot_do_is_an_error():
    with pytest.raises(CannotTell):
        BATCH.holds(parse_statement("independent(X)", (), LET).claim)
    with pytest.raises(InputError, match="no value is given for y"):
        BATCH.holds(parse_statement("y > 0").claim)
