"""Whatever the text, the reader gives a term that can be used, or an InputError."""

from random import Random

import pytest
import sympy as sp
from labelled import claims

from derive import prove
from derive.prover import Scope
from derive.render.formula import formula
from derive.terms import InputError, declare, parse, parse_statement, to_text

LET = {"R": "real[M]", "L": "random[n,M]", "X": "random", "F": "set", "f": "real[reals]", "k": "index[M]"}
LEAVES = ["x", "0", "2", "0.5", "1e400", "pi", "True", "R", "L", "X", "F", "f", "k", "M", "j", "λ"]
FORMS = [
    *(f"{{}} {sign} {{}}" for sign in ["+", "-", "*", "/", "**", "<=", "==", "and", "or", "in", "%", ",", "is"]),
    *(
        f"{name}({{}})"
        for name in [
            "E",
            "P",
            "Var",
            "abs",
            "log",
            "factorial",
            "independent",
            "max",
            "f",
            "sum",
            "norm",
            "standard_normal",
        ]
    ),
    *(f"{name}({{}}, {{}})" for name in ["comb", "min", "independent", "identical", "converges", "inner", "exp"]),
    *(f"{name}({{}} for j in range({{}}))" for name in ["sum", "prod", "max", "all", "sup", "independent"]),
    *["({})", "-{}", "not {}", "R[{}]", "L[{}, {}]", "{}[{}]", "{} if {} else {}", "inf({} for j in F if {})"],
    *["converges(({} for j in count({})), {})", "converges_in_probability(({} for j in naturals), {})"],
]
ODD = [*"()[],.:=<*-'\"\\#0_ \n\t\x00²é≤\ud800", "", "lambda", "if", "for"]
CASES = 1500


def expression(rng, depth):
    if not depth or rng.random() < 0.3:
        return rng.choice(LEAVES)
    return rng.choice(FORMS).format(*[expression(rng, depth - 1) for _ in range(3)])


def reads(text, let):
    try:
        statement = parse_statement(text, (), let)
        Scope(statement)
    except InputError:
        return False
    assert formula(statement.claim) and parse(to_text(statement.claim), declare(let)), text
    return True


def test_expressions_of_any_sort():
    rng = Random(0)
    texts = (rng.choice(["{}", "({}) >= 0"]).format(expression(rng, 3)) for _ in range(CASES))
    assert 0 < sum(reads(text, LET) for text in texts) < CASES


def test_damaged_claims():
    rng, read = Random(0), 0
    for claim in rng.choices(list(claims()), k=CASES):
        text = claim["claim"]
        start = rng.randrange(len(text))
        read += reads(text[:start] + rng.choice(ODD + LEAVES) + text[start + rng.randrange(4) :], claim.get("let", {}))
    assert 0 < read < CASES


def test_declarations():
    rng, pieces = Random(0), [*"[[]], M01-²", "real", "index", "random", "int", "set", "naturals", "reals"]
    types = ("".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(CASES))
    assert 0 < sum(reads("x > 0", {rng.choice([*"xxxxM", *ODD]): text}) for text in types) < CASES


@pytest.mark.parametrize(
    "claim",
    [
        "9**9**9**9 > 0",
        "factorial(10**12) > 0",
        "comb(10**12, 10**9) > 0",
        f"({' + '.join(f'x{k}' for k in range(30))})**500 >= 0",
        "(" * 5000 + "x" + ")" * 5000 + " > 0",
        " + ".join(["x"] * 40_000) + " > 0",
        "-" * 3000 + "x > 0",
        "1" * 5000 + " > x",
        sp.Symbol("x") ** 10**12 >= 1,
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(claim):
    with pytest.raises(InputError, match=r"limit|nested"):
        prove(claim)


@pytest.mark.parametrize(
    "text", ["(1 - p)**1000000", "factorial(5000)", "comb(10**12, 3)", "(x + y + z)**500", "0**-1"]
)
def test_real_use_is_within_the_limits(text):
    assert parse(text)
