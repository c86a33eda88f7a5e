"""No test tells apart many laws that are close in divergence. This is the usual way to a minimax lower bound."""

from derive import Theorem, chain, for_any, have, part, use

CORRECT = "sum(Q[j, z] for j in range(N) for z in range(m) if psi[z] == j)"
DIVERGENCE = "sum(Q[j, z]*log(Q[j, z]/q[z]) for z in range(m))"
GUESSED = "sum(q[z] for j in range(N) for z in range(m) if psi[z] == j)"
TERM = "Q[j, z]*log(Q[j, z]/q[z]) + (log(2) - 1)*Q[j, z] + q[z]/2 + (N*q[z]/2 if psi[z] == j else 0)"

reference = part(
    f"log(N)*{CORRECT} <= sum({DIVERGENCE} for j in range(N)) + N*log(2)",
    let={"q": "real[m]"},
    given={"reference": "all(q[z] > 0 for z in range(m)) and sum(q[z] for z in range(m)) == 1"},
    proof=[
        for_any(
            ["j: index[N]", "z: index[m]"],
            have("Q[j, z]*log(N*q[z]/(2*Q[j, z])) <= N*q[z]/2 - Q[j, z]"),
            have("Q[j, z]*log(q[z]/(2*Q[j, z])) <= q[z]/2 - Q[j, z]"),
            have(f"(log(N)*Q[j, z] if psi[z] == j else 0) <= {TERM}"),
            name="termwise",
        ),
        have(f"{GUESSED} <= 1", by="reference", name="one_guess"),
        chain(f"log(N)*{CORRECT}")
        .le(f"sum({TERM} for j in range(N) for z in range(m))", by="termwise")
        .eq(f"sum({DIVERGENCE} for j in range(N)) + N*(log(2) - 1/2) + N*{GUESSED}/2", by=["laws", "reference"])
        .le(f"sum({DIVERGENCE} for j in range(N)) + N*log(2)", by="one_guess"),
    ],
)
pairwise = part(
    "sum(Q[j, z] for j in range(N) for z in range(m) if psi[z] != j)/N >= 1 - (beta + log(2))/log(N)",
    given={
        "close": "all(sum(Q[j, z]*log(Q[j, z]/Q[k, z]) for z in range(m)) <= beta for j in range(N) for k in range(N))"
    },
    proof=[use("reference", q="Q[0]"), have(f"log(N)*{CORRECT} <= N*(beta + log(2))")],
)

fano_inequality = Theorem(
    "fano_inequality",
    title="Fano's inequality",
    let={"Q": "real[N,m]", "psi": "int[m]"},
    given={
        "several": "N >= 2",
        "positive": "all(Q[j, z] > 0 for j in range(N) for z in range(m))",
        "laws": "all(sum(Q[j, z] for z in range(m)) == 1 for j in range(N))",
    },
    claim={"reference": reference, "pairwise": pairwise},
)
