"""The middle binomial coefficient is a vanishing share of the 4**m subsets."""

from derive import Theorem, chain, have, induction

central_binomial = Theorem(
    "central_binomial",
    title="A bound on the central binomial coefficient",
    let={"m": "int"},
    given={"size": "m >= 0"},
    claim="comb(2*m, m)**2*(2*m + 1) <= 16**m",
    proof=induction(
        "k",
        "comb(2*k, k)**2*(2*k + 1) <= 16**k",
        step=[
            have("ratio", "comb(2*k + 2, k + 1) == comb(2*k, k)*2*(2*k + 1)/(k + 1)"),
            chain("comb(2*k + 2, k + 1)**2*(2*k + 3)")
            .eq("comb(2*k, k)**2*(2*k + 1)*4*(2*k + 1)*(2*k + 3)/(k + 1)**2", by="ratio")
            .le("comb(2*k, k)**2*(2*k + 1)*16")
            .le("16**(k + 1)", by="induction hypothesis"),
        ],
    ),
)
