"""The middle binomial coefficient is a vanishing share of the 4**m subsets."""

from derive import Theorem, chain, have, induction

central_binomial = Theorem(
    "central_binomial",
    title="A bound on the central binomial coefficient",
    claim="all(comb(2*m, m)**2*(2*m + 1) <= 16**m for m in naturals)",
    proof=induction(
        "m",
        "comb(2*m, m)**2*(2*m + 1) <= 16**m",
        step=[
            have("ratio", "comb(2*m + 2, m + 1) == comb(2*m, m)*2*(2*m + 1)/(m + 1)"),
            chain("comb(2*m + 2, m + 1)**2*(2*m + 3)")
            .eq("comb(2*m, m)**2*(2*m + 1)*4*(2*m + 1)*(2*m + 3)/(m + 1)**2", by="ratio")
            .le("comb(2*m, m)**2*(2*m + 1)*16")
            .le("16**(m + 1)", by="induction hypothesis"),
        ],
    ),
)
