"""Lemmas on processes and random times. Z is the process, and U(i) is what is known at time i."""

from derive.prover.core.script import every, induction, lemma, use
from derive.prover.theories.sums.lemmas import EACH

_NESTED = f"all(determined(U(i), by=U(i + 1)) {EACH})"
_FINITE = f"all(integrable(Z(i + 1), given=U(i)) {EACH})"
_STEPS = f"all(E(Z(i + 1), given=U(i)) {{}} Z(i) {EACH})".format
_RISING = f"{_NESTED}; {_FINITE}; {_STEPS('>=')}; integrable(Z(b))"
_AHEAD = "E(Z({0}), given=U({1})) {2} Z({1})".format
_UNTIL = "sum(f(i + 1) - f(i) for i in range(a, b) if i < j)"

LEMMAS = {
    "sum_to_a_time": lemma(
        f"j <= b ⊢ sum(f(i) for i in range(a, j)) == sum(f(i) {EACH} if i < j)",
        use("sum_in_wider_range", m="a", n="b", b="j"),
    ),
    "value_at_a_capped_time": lemma(
        f"a <= j; a <= b ⊢ f(min(j, b)) == f(a) + {_UNTIL}",
        induction("b", "a", use("sum_split", m="b", b="b + 1", f="i -> (f(i + 1) - f(i) if i < j else 0)")),
    ),
    "value_at_a_time": lemma(f"a <= j; j <= b ⊢ f(j) == f(a) + {_UNTIL}", use("value_at_a_capped_time")),
    "ahead_step": lemma(
        "integrable(X); determined(Y, by=W); E(X, given=W) >= Z(1); integrable(Z(1), given=Y); "
        "E(Z(1), given=Y) >= Z(0) ⊢ E(X, given=Y) >= Z(0)"
    ),
    "submartingale_back": lemma(
        f"{_RISING}; 0 <= n; a <= b - 1 - n ⊢ {_AHEAD('b', 'b - 1 - n', '>=')}",
        induction("n", "0", use("ahead_step", X="Z(b)", Y="U(b - 2 - n)", W="U(b - 1 - n)", Z="t -> Z(b - 2 - n + t)")),
    ),
    "submartingale_ahead": lemma(
        f"{_RISING}; a <= b; a < b or {_AHEAD('a', 'a', '>=')} ⊢ {_AHEAD('b', 'a', '>=')}",
        every("k", f"a < b ⊢ {_AHEAD('b', 'a', '>=')}", use("submartingale_back", n="b - 1 - a")),
        every(
            "k",
            f"a >= b ⊢ {_AHEAD('b', 'a', '>=')}",
            use("substitution", x="b", y="a", S=f"t -> {_AHEAD('t', 'a', '>=')}"),
        ),
    ),
    "martingale_ahead": lemma(
        f"{_NESTED}; {_FINITE}; {_STEPS('==')}; integrable(Z(b)); a <= b; a < b or {_AHEAD('a', 'a', '==')} ⊢ "
        f"{_AHEAD('b', 'a', '==')}",
        use("submartingale_ahead"),
        use("submartingale_ahead", Z="i -> -Z(i)"),
    ),
    "mean_ahead": lemma(
        f"{_RISING}; a <= b; integrable(W); Z(a) >= W ⊢ E(Z(b)) >= E(W)",
        every(
            "k",
            "a < b ⊢ E(Z(b)) >= E(W)",
            use("submartingale_back", n="b - 1 - a"),
            use("given_above", X="Z(b)", Y="U(a)"),
        ),
        every("k", "a >= b ⊢ E(Z(b)) >= E(W)", "Z(b) >= W", use("mean_nonnegative", X="Z(b) - W")),
    ),
    "mean_kept": lemma(
        f"{_STEPS('==')}; integrable(Z(b)); 0 <= n; a <= b - n ⊢ integrable(Z(b - n)) and E(Z(b - n)) == E(Z(b))",
        induction("n", "0", use("given_equal", X="Z(b - n)", Y="U(b - n - 1)", W="Z(b - n - 1)")),
    ),
}
