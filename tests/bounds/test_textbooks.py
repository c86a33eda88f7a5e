"""Each derivation is proved by the kernel alone, and agrees with the textbook at instances of its hypotheses."""

from itertools import islice

import pytest
from bounds.derivations import BOUNDS, MINIMA, SOLUTIONS, TYPES, split

from derive import bound, minimize, solve
from derive.refuter import CannotTell, evaluate, holds, instances, judge
from derive.terms import Statement, op, parse, parse_statement

PATIENT = 600
# These are slow, and of a kind that another one tests.
BENCHMARK_ONLY = {
    "Bernstein sample size", "Bernstein maximum", "Bernoulli exponent", "sub-exponential", "hedge", "critical level",
    "two regimes", "polynomial times exponential", "contraction", "confidence", "Cantelli", "exploration with a gap",
}  # fmt: skip


def samples(claim, given, let=None):
    found = list(islice(instances(parse_statement(claim, split(given), let), seed=1), 24))
    assert found
    return found


def assert_same(term, text, points, symbols=None):
    compared = 0
    for values in points:
        try:
            found, expected = (float(evaluate(one, values)) for one in (term, parse(text, symbols or {})))
        except (CannotTell, OverflowError):
            continue
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-12), values
        compared += 1
    assert compared >= 8


def assert_certified(answer):
    assert (answer.verdict, answer.result.evidence) == ("proved", "certificate"), answer.result


@pytest.mark.parametrize("name", [name for name in MINIMA if name not in BENCHMARK_ONLY])
@pytest.mark.sampled
def test_minimum(name):
    expression, over, given, at, value = MINIMA[name]
    answer = minimize(expression, over, split(given), timeout=PATIENT)
    assert_certified(answer)
    points = samples(f"{expression} == 0", given)
    assert_same(answer.terms["at"], at, points)
    assert_same(answer.terms["value"], value, points)


@pytest.mark.parametrize("name", [name for name in SOLUTIONS if name not in BENCHMARK_ONLY])
@pytest.mark.sampled
def test_solution(name):
    relation, unknown, given, exact = SOLUTIONS[name]
    answer = solve(relation, unknown, split(given), timeout=PATIENT)
    assert_certified(answer)
    assert answer.kind == ("exact" if exact else "sufficient")
    assert set(answer.theorem.parts) == ({"sufficient", "necessary"} if exact else {"sufficient"})
    condition = answer.terms["condition"]
    for values in samples(relation, given) if exact else ():
        assert {holds(condition, values), holds(parse(exact, {}), values)} != {True, False}, values
    met = samples(relation, f"{given}; {condition}")
    assert all(holds(parse(relation, {}), values) is not False for values in met)


@pytest.mark.parametrize("name", BOUNDS)
def test_bound(name):
    expression, using, given, best = BOUNDS[name]
    answer = bound(expression, split(using), split(given), TYPES, timeout=PATIENT)
    assert_certified(answer)
    statement = answer.theorem.statement
    symbols = {symbol.name: symbol for symbol in statement.symbols}
    assert_same(answer.terms["bound"], best, islice(instances(statement), 12), symbols)
    tight = Statement(op("eq", *statement.claim.args), statement.given)
    assert judge(tight, answer.attained_by) == "holds"
