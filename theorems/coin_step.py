"""What one more toss Y of a fair coin does to a variable X that is independent of it."""

from derive import Theorem, chain, have, part

coin_step = Theorem(
    "coin_step",
    title="Adding an independent fair coin",
    let={"X": "random", "Y": "random", "A": "set"},
    given={"independence": "independent(X, Y)", "values": "Y == 0 or Y == 1", "fairness": "P(Y == 1) == 1/2"},
    claim={
        "event": part(
            "P(X + Y in A) == P(X in A)/2 + P(X + 1 in A)/2",
            proof=[
                have("mean", "E(Y) == 1/2"),
                chain("P(X + Y in A)")
                .eq("E((X in A)*(1 - Y) + (X + 1 in A)*Y)", by="values")
                .eq("P(X in A)*(1 - E(Y)) + P(X + 1 in A)*E(Y)", by=["independence", "values"])
                .eq("P(X in A)/2 + P(X + 1 in A)/2", by="mean"),
            ],
        ),
        "second_moment": "E((X + 2*Y - 1)**2) == E(X**2) + 1",
        "fourth_moment": "E((X + 2*Y - 1)**4) == E(X**4) + 6*E(X**2) + 1",
    },
)
