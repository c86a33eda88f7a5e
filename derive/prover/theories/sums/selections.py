"""Lemmas on a value that is one of several, on indicators, and on magnitudes."""

from derive.prover.core.script import clause, induction, lemma, use
from derive.prover.theories.sums.lemmas import EACH

LEMMAS = {
    "magnitude_of_inverse": lemma("u > 0; x >= u ⊢ abs(1/x) <= 1/u", use("inverse_monotone", x="u", y="x")),
    "power_of_smaller": lemma(
        "abs(x) <= abs(y); m >= 0 ⊢ abs(x**m) <= abs(y**m)",
        induction(
            "m",
            "0",
            use("power_step", k="m"),
            use("power_step", x="y", k="m"),
            use("magnitude_of_product", y="x**m", u="abs(y)", v="abs(y**m)"),
            use("abs_product", x="y", y="y**m"),
        ),
    ),
    "indicator_monotone": lemma("not x in S or x in T ⊢ (1 if x in S else 0) <= (1 if x in T else 0)"),
    "indicator_of_either": lemma("⊢ (1 if x in S or x in T else 0) <= (1 if x in S else 0) + (1 if x in T else 0)"),
    "markov_step": lemma("x >= 0; not z in S or x >= y ⊢ x >= (y if z in S else 0)"),
    "value_below_sum": lemma(
        f"a <= j; j < b; j in S; x == f(j); all(g(f(i)) >= 0 {EACH}) ⊢ g(x) <= sum(g(f(i)) {EACH} if i in S)",
        use("term_below_sum", f="i -> g(f(i)) if i in S else 0"),
        use("equal_values", y="f(j)"),
    ),
    "sum_by_value": lemma(
        f"a <= j; j < b; x == j ⊢ g(x) == sum(g(i) {EACH} if x == i)",
        use("sum_single", f="i -> g(i)"),
        use("equal_values", y="j", g=f"t -> g(t) - sum(g(i) {EACH} if t == i)"),
    ),
    "sum_by_whole_value": lemma(
        f"x == j ⊢ (g(x) if a <= x <= b - 1 else 0) == sum(g(i) {EACH} if x == i)",
        clause("sum_by_value"),
        clause("sum_zero", f="i -> g(i) if x == i else 0"),
        f"a <= j < b or all((g(i) if x == i else 0) == 0 {EACH})",
    ),
}
