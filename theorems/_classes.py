"""An abstract class F of functions f(w, z), a sample Z and fair signs s, and one term of a sum over them."""

from typing import Any

from derive import Theorem, chain, for_any, have, induction

MEMBERS = "any(w in F for w in reals)"
BOUNDED = "any(all(abs({}(w)) <= C for w in F) for C in reals)".format
UNIT = "all(0 <= f(w, z) <= 1 for w in F for z in reals)"
SIGNS = {
    "independent_signs": "independent(s)",
    "fair": "all((s[i] == 1 or s[i] == -1) and E(s[i]) == 0 for i in range(n))",
}
CLASS: dict[str, Any] = {
    "let": {"Z": "random[n]", "s": "random[n]", "F": "set", "f": "real[reals,reals]", "R": "real[reals]"},
    "define": {
        "gap": "sup(R(w) - sum(f(w, Z[i]) for i in range(n))/n for w in F)",
        "signed": "sup(sum(s[i]*f(w, Z[i]) for i in range(n))/n for w in F)",
    },
}
SIGNED = {
    "members": MEMBERS,
    "bounded": UNIT,
    "independence": "independent(Z)",
    "means": "all(E(f(w, Z[i])) == R(w) for w in F for i in range(n))",
    **SIGNS,
    "apart": "independent(s, Z)",
}
IN_RANGE = for_any("w", have("0 <= E(f(w, Z[0])) <= 1", by="bounded"), have("0 <= R(w) <= 1"), given="w in F")

SIGN = {"sign": "e == 1 or e == -1", "fair": "E(e) == 0", "weight": "c > 0", "members": MEMBERS, "rest": BOUNDED("u")}
BY_SIGN = "(1 + e)/2*{0}(1) + (1 - e)/2*{0}(-1)".format

rising = Theorem(
    "rising",
    let={"m": "real[n+1]"},
    given=["n >= 0", "all(m[k] <= m[k + 1] for k in range(n))"],
    claim="m[0] <= m[n]",
    proof=induction("k", "k > n or m[0] <= m[k]"),
)

one_term = Theorem(
    "one_term",
    let={"e": "random", "Y": "random", "F": "set", "f": "real[reals,reals]", "u": "real[reals]", "R": "real[reals]"},
    define={"G(r)": "sup(u(w) + 2*r*c*f(w, Y) for w in F)", "gap": "sup(u(w) + c*(R(w) - f(w, Y)) for w in F)"},
    given={
        **SIGN,
        "apart": "independent(e, Y)",
        "bounded": UNIT,
        "means": "all(E(f(w, Y)) == R(w) and 0 <= R(w) <= 1 for w in F)",
    },
    claim="E(gap) <= E(G(e))",
    proof=[
        have("integrable(G(1)) and integrable(G(-1))"),
        have("all(u(w) + 2*c*f(w, Y) <= G(1) and u(w) - 2*c*f(w, Y) <= G(-1) for w in F)"),
        for_any("w", have("E(u(w) + 2*c*f(w, Y)) <= E(G(1))"), have("u(w) + 2*c*R(w) <= E(G(1))"), given="w in F"),
        have("halves", "gap <= (E(G(1)) + G(-1))/2"),
        have("by_sign", f"G(e) == {BY_SIGN('G')}"),
        chain("E(gap)")
        .le("(E(G(1)) + E(G(-1)))/2", by="halves")
        .eq(f"E({BY_SIGN('G')})", by=["sign", "fair", "apart"])
        .eq("E(G(e))", by="by_sign"),
    ],
)

one_sign = Theorem(
    "one_sign",
    let={"e": "random", "F": "set", **dict.fromkeys("ugh", "real[reals]")},
    define={"G(r)": "sup(u(w) + r*c*g(w) for w in F)", "H(r)": "sup(u(w) + r*c*L*h(w) for w in F)"},
    given={
        **SIGN,
        "bounded": f"{BOUNDED('g')} and {BOUNDED('h')}",
        "closer": "all(abs(g(w) - g(v)) <= L*abs(h(w) - h(v)) for w in F for v in F)",
    },
    claim="E(G(e)) <= E(H(e))",
    proof=[
        have("top", "all(u(w) + c*L*h(w) <= H(1) and u(w) - c*L*h(w) <= H(-1) for w in F)", by=["rest", "bounded"]),
        for_any(
            ["w", "v"],
            have("c*(g(w) - g(v)) <= c*L*abs(h(w) - h(v))", by="closer"),
            have("u(w) + c*g(w) + u(v) - c*g(v) <= H(1) + H(-1)", by="top"),
            given=["w in F", "v in F"],
        ),
        have("pair", "G(1) + G(-1) <= H(1) + H(-1)"),
        have("by_sign", f"G(e) == {BY_SIGN('G')} and H(e) == {BY_SIGN('H')}"),
        chain("E(G(e))")
        .eq(f"E({BY_SIGN('G')})", by="by_sign")
        .le(f"E({BY_SIGN('H')})", by=["fair", "pair"])
        .eq("E(H(e))", by="by_sign"),
    ],
)
