"""A function f with bounded differences c is bounded, and each variable that is let in costs a Hoeffding factor."""

from typing import Any

from derive import Theorem, chain, define, for_any, have, induction, suppose, use
from theorems import hoeffding_lemma

ANY, EVERY = "for y in reals", "for x in vectors(n)"
REPLACED = "[y if j == i else x[j] for j in range(n)]"
SETTING: dict[str, Any] = {
    "let": {"X": "random[n]", "f": "real[vectors(n)]", "c": "real[n]"},
    "define": {"V": "sum(c[i]**2 for i in range(n))"},
    "given": {
        "independence": "independent(X)",
        "differences": f"all(abs(f({REPLACED}) - f(x)) <= c[i] for i in range(n) {EVERY} {ANY})",
    },
}
SIZE = "abs(f([0 for j in range(n)])) + sum(c[i] for i in range({}))".format
FIRST = "f([X[j] if j < {} else x[j] for j in range(n)])".format
SPENT = "lam**2*sum(c[i]**2 for i in range({}))/8".format
WITH = "[X[j] if j < k else {} if j == k else x[j] for j in range(n)]".format


def growth(k: str) -> str:
    return f"E(exp(lam*{FIRST(k)})) <= exp(lam*E({FIRST(k)}) + {SPENT(k)})"


bounded = Theorem(
    "bounded",
    let=SETTING["let"],
    given={"differences": SETTING["given"]["differences"]},
    claim=f"all(abs(f(x)) <= {SIZE('n')} {EVERY})",
    proof=for_any(
        "x: real[n]",
        define("part[k]", "[x[j] if j < k else 0 for j in range(n)]"),
        induction(
            "k",
            f"k > n or abs(f(part[k])) <= {SIZE('k')}",
            step=suppose(
                "k < n",
                use("differences", i="k", x="part[k]", y="x[k]"),
                chain("abs(f(part[k + 1]))").le("abs(f(part[k])) + c[k]").le(SIZE("k + 1")),
            ),
            name="each",
        ),
        use("each", k="n"),
        chain("abs(f(x))").eq("abs(f(part[n]))").le(SIZE("n"), by="each"),
    ),
)

one_more = Theorem(
    "one_more",
    let={"X": "random[n]", "k": "index[n]", "W": "random[reals]", "m": "real[reals]"},
    given={
        "independence": "independent(X)",
        "earlier": f"all(determined(W(y), by=(X[j] for j in range(k))) {ANY})",
        "bounded": f"all(abs(W(y)) <= B {ANY})",
        "means": f"all(E(W(y)) == m(y) {ANY})",
        "differences": f"all(W(y) - W(z) <= c {ANY} for z in reals)",
        "so_far": f"all(E(exp(lam*W(y))) <= exp(lam*m(y) + v) {ANY})",
    },
    claim="E(exp(lam*W(X[k]))) <= exp(lam*E(W(X[k])) + v + lam**2*c**2/8)",
    proof=[
        for_any("y", have("-B <= E(W(y)) <= B", by="bounded"), have("abs(m(y)) <= B")),
        for_any(["y", "z"], have("E(W(y)) - E(W(z)) <= c", by="differences"), have("m(y) - m(z) <= c")),
        define("top", f"sup(m(y) {ANY})"),
        have("top - c <= m(X[k]) <= top"),
        use(hoeffding_lemma["interval"], W="m(X[k])", a="top - c", b="top"),
        have("E(W(X[k])) == E(m(X[k]))", by=["independence", "earlier", "bounded", "means"]),
        chain("E(exp(lam*W(X[k])))")
        .le("E(exp(lam*m(X[k]) + v))", by=["independence", "earlier", "bounded", "so_far"])
        .le("exp(lam*E(W(X[k])) + v + lam**2*c**2/8)"),
    ],
)

first_few = Theorem(
    "first_few",
    **SETTING,
    claim=f"all({growth('n')} {EVERY})",
    proof=[
        use(bounded, name="bounded"),
        induction(
            "k",
            f"all({growth('k')} {EVERY} if k <= n)",
            base=for_any("x: real[n]", have(f"{FIRST(0)} == f(x)"), have(growth("0"))),
            step=for_any(
                "x: real[n]",
                define("W(y)", f"f({WITH('y')})"),
                for_any("y", use("bounded", x=WITH("y"))),
                for_any("y", use("induction hypothesis", x="[y if j == k else x[j] for j in range(n)]")),
                for_any(["y", "z"], use("differences", i="k", x=WITH("z"), y="y"), have("W(y) - W(z) <= c[k]")),
                use(one_more, {"m(y)": "E(W(y))"}, c="c[k]", v=SPENT("k"), B=SIZE("n")),
                have("sum(c[i]**2 for i in range(k + 1)) == sum(c[i]**2 for i in range(k)) + c[k]**2", by=[]),
                have(growth("k + 1")),
                given="k + 1 <= n",
            ),
            name="each",
        ),
        use("each", k="n"),
    ],
)
