"""Random claims about integrals, series and derivatives. Many diverge, have a pole inside, or lack a side condition."""

from __future__ import annotations

import re
from random import Random

NUMBERS = ("0", "1", "1", "2", "(-1)", "(1/2)", "(-1/2)", "(-2)", "(3/2)", "x", "x", "y", "n", "(-x)")
ENDS = ("0", "0", "0", "1", "1", "2", "-1", "1/2", "x", "y", "oo", "oo", "oo")
# T is the variable, and A and B are numbers.
FACTORS = (
    "T", "T**A", "T**A", "exp(A*T)", "exp(-T)", "exp(A*T**2)", "exp(-T**2/2)", "1/T", "1/(T + A)", "1/(T + A)**2",
    "1/(A + T**2)", "log(T)", "log(1 + A*T)", "sqrt(T)", "(1 - T)**A", "abs(T - A)", "min(1, A/T**2)", "max(T, A)",
    "(T > A)", "(T + A)", "exp(-abs(T))", "exp(-sqrt(T))", "1/(1 + exp(A*T))", "sqrt(1 - T**2)",
)  # fmt: skip
TERMS = (
    "T", "A**T", "A**T", "T**A", "1/factorial(T)", "1/factorial(2*T)", "1/T", "1/(T + A)", "1/(T*(T + 1))", "(-1)**T",
    "exp(A*T)", "2**(-T)", "comb(T + 2, 2)", "log(T)", "(T < A)", "factorial(T)",
)  # fmt: skip
# F and G are bodies in t, and U and V terms in i. LO, MID and HI are ends, and M is a start.
LAWS = (
    "integral(F OVER) <= A", "integral(F OVER) >= A", "integral(F OVER) >= 0", "integral(F OVER) != 1/7",
    "integral(F OVER) - integral(F OVER) == 0", "integrable(F OVER)", "integral(F OVER) <= integral(G OVER)",
    "integral(F + G OVER) == integral(F OVER) + integral(G OVER)", "abs(integral(F OVER)) <= integral(abs(F) OVER)",
    "integral(F OVER) <= integral(F for t in interval(LO, MID)) + integral(F for t in interval(MID, HI))",
    "integral(F for t in interval(LO, MID)) <= integral(F OVER)", "integral(F - G OVER) <= 100",
    "sum(U FROM) <= A", "sum(U FROM) >= 0", "sum(U FROM) != 1/7", "summable(U FROM)", "sum(U FROM) <= sum(V FROM)",
    "sum(U - V FROM) <= 100", "sum(U for i in count(M + 1)) <= sum(U FROM)", "sum(U FROM) <= exp(A)",
    "derivative(F, t) >= 0", "derivative(F, t, A) != 1/7",
    "derivative(F*G, t) == derivative(F, t)*G + F*derivative(G, t)",
    "E(X) >= integral(P(X > t) OVER)", "E(X) <= integral(P(X >= t) OVER)", "E(X**2) == integral(2*t*P(X > t) OVER)",
    "E(max(X - A, 0)) == integral(P(X > t) for t in interval(B, oo))", "sum(P(X >= i) FROM) <= E(X)",
)  # fmt: skip
SIDES = ("> 0", "> 0", "> 0", ">= 0", "> 1", "< 0", ">= 1", "> -1", "< 1")


def _filled(rng: Random, text: str) -> str:
    return re.sub(r"\b[AB]\b", lambda _: rng.choice(NUMBERS), text)


def _product(rng: Random, factors: tuple[str, ...], var: str) -> str:
    body = "*".join(f"({factor})" for factor in rng.sample(factors, rng.choice([1, 2, 2])))
    return f"({_filled(rng, body).replace('T', var)})"


def integral_claim(rng: Random) -> tuple[str, list[str]]:
    """A law with random bodies and ends in its places, and some of the side conditions that it might need."""
    lo, mid, hi = rng.choice([*ENDS[:-3], "-oo"]), rng.choice(ENDS[:-3]), rng.choice(ENDS)
    parts = {name: _product(rng, FACTORS, "t") for name in "FG"} | {name: _product(rng, TERMS, "i") for name in "UV"}
    parts |= {"LO": lo, "MID": mid, "HI": hi, "M": (start := rng.choice(["0", "1", "1", "2", "n"]))}
    parts |= {"OVER": f"for t in interval({lo}, {hi})", "FROM": f"for i in count({start})"}
    claim = re.sub(r"\b[A-Z]+\b", lambda name: parts.get(name[0], name[0]), _filled(rng, rng.choice(LAWS)))
    names = [name for name in "xynX" if re.search(rf"\b{name}\b", claim)]
    return claim, [f"{name} {side}" for name in names for side in rng.sample(SIDES, rng.choice([0, 1, 1, 1, 1]))]
