from fractions import Fraction
from typing import get_args

import pytest
from labelled import claims, is_drawn, statement_of

from derive.kernel.lowering import lower
from derive.terms import INT, InputError, Num, Sym, declare, parse, parse_statement, substitute, to_text, type_to_text
from derive.terms.tree import BINDERS, SIGNATURES, BinderName, OpName

LET = {"R": "real[M]", "L": "random[n,M]", "F": "set", "f": "real[reals]", "a": "real[naturals]"}


def test_a_labelled_claim_reads_back_from_its_text():
    for claim in (claim for claim in claims() if is_drawn(claim["id"], 2)):
        statement = statement_of(claim)
        scope = {symbol.name: symbol for symbol in statement.symbols}
        for term in (statement.claim, *statement.given.values()):
            again = parse(to_text(term), scope)
            assert again == term or lower(again) == lower(term)  # 0.2 is written 1/5, which reads as a quotient.


@pytest.mark.parametrize(
    "text",
    [
        "sup(f(g) for g in F) >= 0",
        "all(exp(t) > 0 for t in reals if t > 1)",
        "converges((a[k] for k in count(1)), 0)",
        "independent(L[i, 0] for i in range(n))",
        "E(L[1, 0], given=L[0, 0]) <= Var(L[1, 0], given=(L, L[0, 1]))",
        "determined((L[0, 0], L), by=L[0, 1]) or integrable(redrawn(L[0, 0], L[0, 1], 1), given=L)",
        "P(L[1, 0] > 0, given=L[0, 0] > 0) <= E(L[1, 0], given=(L[i, 0] for i in range(n)))",
    ],
)
def test_generators_and_conditions_read_back(text):
    assert to_text(parse(text, declare(LET))) == text


@pytest.mark.parametrize("text", ["random index[M]", "random index[M][naturals]", "int[3]", "random int", "set"])
def test_types_read_back(text):
    assert type_to_text(declare({"x": text})["x"].type) == text


def test_the_type_checker_knows_every_operator():
    assert set(get_args(OpName)) == set(SIGNATURES)
    assert set(get_args(BinderName)) == set(BINDERS)


def test_decimals_are_exact():
    assert parse("0.1000000000000000000001") == Num(Fraction(10**21 + 1, 10**22))


def test_typeset_signs_and_line_breaks_read_as_plain_ones():
    assert parse(" δ·0.5 ≤\n 1 − x") == parse("δ*0.5 <= 1 - x")


def test_substitution_does_not_capture():
    symbols = declare({**LET, "j": "int"})
    term = parse("sum(R[i]*R[j] for i in range(M))", symbols)
    assert to_text(substitute(term, {symbols["j"]: Sym("i", INT)})) == "sum(R[i_]*R[i] for i_ in range(M))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x <= ", "syntax error"),
        ("x = 1", "=="),
        ("x^2 >= 0", r"\*\*"),
        ("x > 0 # and x < 0", "no comments"),
        ("sin(x) <= 1", "unknown function sin"),
        ("L[0] <= 1", "is a vector of size M, which has no order"),
        ("R <= 1", "needs an index"),
        ("x[0] <= 1", "not declared as a family"),
        ("x + 1", "needs a condition"),
        ("__import__('os').getcwd() == 1", "not in the claim language"),
        ("sum(1 for k in integers) > 0", "finite range"),
        ("1e999999999 > 0", "limited"),
        ("(" * 5000 + "x" + ")" * 5000 + " > 0", "nested"),
        ("+".join("x" * 40_000) + " > 0", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_statement(text, let=LET)
