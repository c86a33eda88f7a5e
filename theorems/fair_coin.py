"""The number S[n] of heads in n tosses of a fair coin, and their lead D[n] over the tails."""

from derive import Theorem, cases, chain, for_any, have, induction, part, suppose, use
from theorems import coin_step, symmetric_tail
from theorems._coins import HEADS, TOSSES

BEFORE = "induction hypothesis"


def next_toss(event: str) -> object:
    """The probability of an event about s = S[m + 1], by the last toss."""
    return use("next_toss", {"A(s)": event}, n="m")


fair_coin = Theorem(
    "fair_coin",
    title="The number of heads of a fair coin",
    let={"n": "int", "A": "set", "k": "int"},
    define=HEADS | {"D[n]": "2*S[n] - n"},
    given=TOSSES | {"size": "n >= 0"},
    claim={
        "next_toss": part(
            "P(S[n + 1] in A) == P(S[n] in A)/2 + P(S[n] + 1 in A)/2",
            proof=chain("P(S[n + 1] in A)")
            .eq("P(S[n] + Y[n] in A)", by="size")
            .eq("P(S[n] in A)/2 + P(S[n] + 1 in A)/2", by=use(coin_step["event"], X="S[n]", Y="Y[n]")),
        ),
        "mass": part(
            "P(S[n] == k) == comb(n, k)/2**n",
            "k >= 0",
            [
                induction(
                    "m",
                    "all(P(S[m] == j) == comb(m, j)/2**m for j in naturals)",
                    base=for_any(
                        "j: int", cases("j == 0", "j >= 1"), given="j >= 0", claim="P(S[m] == j) == comb(m, j)"
                    ),
                    step=for_any(
                        "j: int",
                        use(BEFORE, j="j"),
                        cases(
                            "j == 0",
                            suppose("j >= 1", use(BEFORE, j="j - 1")),
                            claim="P(S[m] + 1 == j) == comb(m + 1, j)/2**m - comb(m, j)/2**m",
                        ),
                        next_toss("s == j"),
                        given="j >= 0",
                        claim="P(S[m + 1] == j) == comb(m + 1, j)/2**(m + 1)",
                    ),
                    name="every",
                ),
                use("every", m="n", j="k"),
            ],
        ),
        "parity": part(
            "P(2*S[n] == 2*k + 1) == 0",
            proof=[
                induction(
                    "m",
                    "all(P(2*S[m] == 2*j + 1) == 0 for j in integers)",
                    step=for_any(
                        "j: int",
                        use(BEFORE, j="j"),
                        use(BEFORE, j="j - 1"),
                        next_toss("2*s == 2*j + 1"),
                        claim="P(2*S[m + 1] == 2*j + 1) == 0",
                    ),
                    name="every",
                ),
                use("every", m="n", j="k"),
            ],
        ),
        "symmetry": part(
            "P(D[n] > x) == P(D[n] < -x)",
            proof=[
                induction(
                    "m",
                    "all(P(D[m] > t) == P(D[m] < -t) for t in reals)",
                    step=for_any(
                        "t",
                        use(BEFORE, t="t + 1"),
                        use(BEFORE, t="t - 1"),
                        chain("P(D[m + 1] > t)")
                        .eq("P(D[m] > t + 1)/2 + P(D[m] > t - 1)/2", by=next_toss("2*s - m - 1 > t"))
                        .eq("P(D[m] < -t - 1)/2 + P(D[m] < -t + 1)/2")
                        .eq("P(D[m + 1] < -t)", by=next_toss("2*s - m - 1 < -t")),
                    ),
                    name="every",
                ),
                use("every", m="n", t="x"),
            ],
        ),
        "moments": part(
            "E(D[n]**2) == n and E(D[n]**4) == 3*n**2 - 2*n",
            proof=[
                induction(
                    "m",
                    "E(D[m]**2) == m and E(D[m]**4) == 3*m**2 - 2*m",
                    step=[
                        have("last", "S[m + 1] == S[m] + Y[m]"),
                        have("E(D[m + 1]**2) == E((D[m] + 2*Y[m] - 1)**2)", by=["last", "values"]),
                        have("E(D[m + 1]**4) == E((D[m] + 2*Y[m] - 1)**4)", by=["last", "values"]),
                        use(coin_step["second_moment"], X="D[m]", Y="Y[m]"),
                        use(coin_step["fourth_moment"], X="D[m]", Y="Y[m]"),
                    ],
                    name="every",
                ),
                use("every", m="n"),
            ],
        ),
        "anticoncentration": part(
            "P(D[n] > sqrt(n)/2) >= 3/32",
            "n >= 1",
            [use("moments"), use("symmetry", x="sqrt(n)/2"), use(symmetric_tail, X="D[n]", v="n")],
        ),
    },
)
