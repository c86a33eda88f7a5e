from fractions import Fraction

import pytest
from labelled import claims, statement_of

from derive.refuter import CannotTell, Undefined, Values, confirm, evaluate, holds, judge, number_text
from derive.refuter.examples import has_total
from derive.terms import InputError, declare, parse, parse_statement

# Its operator norm is the root of a cubic.
INEXACT = {"one-sided-order-gives-norm"}
WITH_VALUES = [c for c in claims() if c.keys() & {"example", "counterexample"} and c["id"] not in INEXACT]
NONE = Values.of({})
COIN = {"outcomes": [{"p": "1/2", "values": {"X": 0, "Y": 1}}, {"p": "1/2", "values": {"X": 1, "Y": 0}}]}
TABLE = {"at": [[0, 3], ["1/2", 1]], "elsewhere": 0}


def truth(text, values=None, **let):
    return holds(parse_statement(text, (), let).claim, Values.of(values or {}))


@pytest.mark.parametrize("claim", WITH_VALUES, ids=lambda claim: claim["id"])
@pytest.mark.sampled
def test_the_labelled_values_give_the_label(claim):
    values = Values.of(claim["example" if claim["truth"] else "counterexample"])
    statement = statement_of(claim)
    # An enclosure can tell two numbers apart, but cannot show that they are equal.
    is_enclosed = claim["truth"] and any(map(has_total, (statement.claim, *statement.given.values())))
    assert judge(statement, values) in ("holds" if claim["truth"] else "fails", *["unknown"] * is_enclosed)


@pytest.mark.parametrize(
    "identity",
    [
        "0.1 + 0.2 == 0.3",
        "sqrt(2)*sqrt(3) == sqrt(6)",
        "sqrt(8) == 2*sqrt(2)",
        "1/(sqrt(2) - 1) == sqrt(2) + 1",
        "sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)",
        "sqrt(2 + sqrt(3)) + sqrt(2 - sqrt(3)) == sqrt(6)",
        "log(6) == log(2) + log(3)",
        "exp(log(2)/2) == sqrt(2)",
        "2**(log(3)/log(2)) == 3",
        "cosh(1)**2 - sinh(1)**2 == 1",
        "tanh(log(2)) == 3/5",
        "floor(log(8)/log(2)) == 3",
        "ceil(sqrt(2)**2) == 2",
        "sqrt(pi)**2 == pi",
        "(-2)**(sqrt(2)**2) == 4",
        "0**0 == 1",
        "comb(3, 5) == 0",
        "sum(k for k in range(5, 1)) == 0",
    ],
)
def test_equalities_are_exact(identity):
    assert truth(identity) is True
    assert truth(identity + " + 10**(-500)") is False


@pytest.mark.parametrize(
    "text",
    [
        "1/0", "0*log(0)", "sqrt(-1)", "(-8)**(1/3)", "0**(-1)", "1/(sqrt(2)**2 - 2)", "factorial(1/2)", "comb(-1, 0)",
        "max(k for k in range(0))", "sum(k for k in range(1/2))", "max(1, log(-1))", "sum(1/k for k in range(2))",
    ],
)  # fmt: skip
def test_what_is_undefined(text):
    with pytest.raises(Undefined):
        evaluate(parse(text), NONE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 == 0 or 1/0 > 0", True),
        ("1/0 > 0 or 0 == 0", False),
        ("not (0 > 1 and 1/0 > 0)", True),
        ("not (1 < 0 < 1/0)", True),
        ("not (1/0 > 0)", False),
        ("(1 if 0 == 0 else 1/0) == 1", True),
        ("any(1/(k - 1) < 0 for k in range(2))", False),
        ("not all(1/(k - 1) > 0 for k in range(2))", False),
        ("all(1/k > 0 for k in range(3) if k > 0)", True),
    ],
)
def test_guards_work_as_in_python(text, expected):
    assert truth(text) is expected


@pytest.mark.parametrize("index", ["2", "-1", "1/2"])
def test_an_index_must_be_in_range(index):
    assert truth(f"a[{index}] == a[{index}]", {"a": [1, 2]}, a="real[2]") is False


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E(X) == 1/2 and Var(X) == 1/4 and P(X > Y) == 1/2", True),
        ("X + Y == 1", True),
        ("X == 1", False),
        ("E(X*E(X)) == 1/4", True),
        ("independent(X, Y)", False),
        ("independent(X, X + Y)", True),
        ("identical(X, Y)", True),
        ("identical(X, 2*Y)", False),
        ("integrable(X)", True),
        ("integrable(1/X)", False),
        ("standard_normal(X)", False),
    ],
)
def test_random_variables(text, expected):
    assert truth(text, COIN, X="random", Y="random") is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f(1/2) == 1 and f(sqrt(2)) == 0", True),
        ("all(f(t) >= 0 for t in reals)", True),
        ("all(f(t) > 0 for t in reals)", False),
        ("sup(f(t) for t in reals) == 3", True),
        ("inf(f(h) for h in F) == 1", True),
        ("all(f(t) <= t**2 + 3 for t in reals)", None),
        ("sup(1/(n + 1) for n in naturals) == 1", None),
        ("any(t**2 < 0 for t in reals)", None),
    ],
)
def test_infinite_domains_are_decided_or_left_open(text, expected):
    values = {"f": TABLE, "F": {"at": [[0, 1], ["1/2", 1]], "elsewhere": 0}}
    assert truth(text, values, f="real[reals]", F="set") is expected


def test_a_zero_that_it_cannot_show_is_not_guessed():
    nested = "(7 + 5*sqrt(2))**(1/3)"
    assert truth(f"{nested} == 1 + sqrt(2)") is None
    assert confirm(parse_statement(f"{nested} != 1 + sqrt(2)"), NONE) is None


@pytest.mark.parametrize("text", ["factorial(10**6)", "sum(k for k in range(10**12))", "floor(exp(10**9))"])
def test_what_is_too_large_is_refused(text):
    with pytest.raises(CannotTell):
        evaluate(parse(text), NONE)


@pytest.mark.parametrize(
    "values",
    [
        {"M": 0, "R": [], "k": 0},
        {"M": 2, "R": [1], "k": 0},
        {"M": 1, "R": [1], "k": 1},
        {"M": 2, "R": [1, 1], "k": "1/2"},
        {"M": 1, "R": [1], "k": 0, "outcomes": [{"p": "1/2", "values": {}}]},
        {"M": 1, "R": [1], "k": 0, "outcomes": [{"p": 1, "values": {"k": 0}}]},
    ],
)
def test_values_of_the_wrong_type_refute_nothing(values):
    statement = parse_statement("R[k] < 0", (), {"R": "real[M]", "k": "index[M]"})
    assert judge(statement, Values.of(values)) == "unmet"


@pytest.mark.parametrize("values", [{"x": "1/0"}, {"x": float("nan")}, {"x": None}, {"x": 1, "outcomes": 3}, {}])
def test_bad_values_are_an_input_error(values):
    with pytest.raises(InputError):
        evaluate(declare({"x": "real"})["x"], Values.of(values))


@pytest.mark.parametrize(
    "text", ["-3/7", "10**30", "-10**30", "7/(3*10**12)", "1/10**40", "-sqrt(2)/3", "exp(-1) + pi"]
)
def test_numbers_are_written_so_that_they_read_back(text):
    written = number_text(evaluate(parse(text), NONE))
    assert len(written) <= len(text) + 2
    assert truth(f"{written} == {text}") is True


def test_a_counterexample_names_the_part_that_fails():
    statement = parse_statement("all(0 <= a[j] <= 1 for j in range(2))", (), {"a": "real[2]"})
    assert str(confirm(statement, Values.of({"a": [0, Fraction(3, 2)]}))) == "a = [0, 3/2], at j = 1 gives 3/2 <= 1"
    assert str(confirm(parse_statement("log(q) <= 0"), Values.of({"q": 0}))) == "q = 0: log(q) needs q > 0"


def test_sides_are_shown_with_enough_digits_to_differ():
    found = confirm(
        parse_statement("sum(1/k**2 for k in range(1, 40)) >= 10**(-9) + sum(1/k**2 for k in range(1, 40))"), NONE
    )
    left, right = str(found).split(" gives ")[1].split(" >= ")
    assert float(left) < float(right)
