"""Lemmas that tie means to series and to densities."""

from derive.prover.core.script import every, induction, lemma, use
from derive.prover.theories.integrals.lemmas import FROM, ON, SERIES, F, partial_sum
from derive.prover.theories.limits.lemmas import tends

_TERMS = f"all(Z(i) >= 0 {FROM}); all(integrable(Z(i)) {FROM}); summable(Z(i) {FROM})"
_WHOLE, _MEANS = f"sum(Z(i) {FROM})", f"sum(E(Z(i)) {FROM})"
_SO_FAR = partial_sum("Z(i)", "a + k")
_CUT = "min(max(X - a, 0), {})".format
_ON_S, _BELOW_U = "g(t)*(t in S)", "for t in interval(-oo, u)"

LEMMAS = {
    "means_below_series": lemma(
        f"{_TERMS}; integrable({_WHOLE}) ⊢ all({partial_sum('E(Z(i))')} <= E({_WHOLE}) for l in count(a))",
        every(
            "k",
            f"k >= a ⊢ {partial_sum('E(Z(i))', 'k')} <= E({_WHOLE})",
            use("series_above_sum", f="i -> Z(i)", b="k"),
            use("mean_nonnegative", X=f"{_WHOLE} - {partial_sum('Z(i)', 'k')}"),
            use("mean_sum", b="k"),
        ),
    ),
    "summable_means": lemma(
        f"{_TERMS}; integrable({_WHOLE}) ⊢ summable(E(Z(i)) {FROM})",
        use("means_below_series"),
        every("k", "k >= a ⊢ E(Z(k)) >= 0", use("mean_nonnegative", X="Z(k)")),
        use("summable_below", f="i -> E(Z(i))", x=f"E({_WHOLE})"),
    ),
    "mean_of_series": lemma(
        f"{_TERMS}; summable(E(Z(i)) {FROM}) ⊢ integrable({_WHOLE}) and E({_WHOLE}) == {_MEANS}",
        every("k", "k >= a ⊢ E(Z(k)) >= 0", use("mean_nonnegative", X="Z(k)")),
        use("series_limit", f="i -> Z(i)"),
        use("limit_shifted", f=f"l -> {partial_sum('Z(i)')}", x=_WHOLE, k="a"),
        every("k", f"k >= 0 ⊢ integrable({_SO_FAR})", use("integrable_sum", b="a + k")),
        every(
            "k",
            f"k >= 0 ⊢ {_SO_FAR} <= {partial_sum('Z(i)', 'a + k + 1')}",
            use("sum_split", f="i -> Z(i)", m="a + k", b="a + k + 1"),
        ),
        every(
            "k",
            f"k >= 0 ⊢ E({_SO_FAR}) <= {_MEANS}",
            use("mean_sum", b="a + k"),
            use("series_above_sum", f="i -> E(Z(i))", b="a + k"),
        ),
        use("monotone_convergence", Z=f"l -> {partial_sum('Z(i)', 'a + l')}", X=_WHOLE, x=_MEANS),
        use("means_below_series"),
        use("series_at_most", f="i -> E(Z(i))", x=f"E({_WHOLE})", m="a"),
    ),
    "tail_sum_below_mean": lemma(
        f"integrable(X); all(0 <= f(i) <= P(X >= i) {FROM}) ⊢ {F} and {SERIES} <= E(max(X - a + 1, 0))",
        every("k", "⊢ E(max(X - k + 1, 0)) >= 0"),
        every(
            "k",
            "k >= a ⊢ f(k) <= E(max(X - k + 1, 0)) - E(max(X - k, 0))",
            use("mean_nonnegative", X="max(X - k + 1, 0) - max(X - k, 0) - (X >= k)"),
        ),
        use("series_below_potential", g="i -> E(max(X - i + 1, 0))"),
    ),
    "cut_below_tail_sum": lemma(
        f"k >= 0; all(f(i) >= P(X > i) {FROM}) ⊢ E({_CUT('k')}) <= {partial_sum('f(i)', 'a + k')}",
        induction(
            "k",
            "0",
            use("sum_split", m="a + k", b="a + k + 1"),
            use("mean_nonnegative", X=f"(X > a + k) + {_CUT('k')} - {_CUT('k + 1')}"),
        ),
    ),
    "tail_sum_above_mean": lemma(
        f"{F}; all(f(i) >= P(X > i) {FROM}) ⊢ {SERIES} >= E(max(X - a, 0))",
        every("k", "k >= a ⊢ f(k) >= 0", "P(X > k) >= 0"),
        every(
            "k",
            f"k >= 0 ⊢ E({_CUT('k')}) <= {SERIES}",
            use("cut_below_tail_sum"),
            use("series_above_sum", b="a + k"),
        ),
        tends(_CUT("i"), "max(X - a, 0)"),
        use("monotone_convergence", Z=f"i -> {_CUT('i')}", X="max(X - a, 0)", x=SERIES),
    ),
    "mean_with_density": lemma(
        f"all(g(t) >= 0 {ON}); integrable(g(t) {ON}); integrable(f(t)*g(t) {ON}); "
        f"all(P(X <= u) == integral(g(t) {_BELOW_U} if t in S) for u in reals) ⊢ "
        f"integrable(f(X)) and E(f(X)) == integral(f(t)*g(t) {ON})",
        use("has_integral_domain", f="t -> g(t)"),
        use("has_integral_domain", f="t -> f(t)*g(t)"),
        use("integral_domain", f="t -> f(t)*g(t)"),
        every(
            "u",
            f"⊢ P(X <= u) == integral({_ON_S} {_BELOW_U})",
            use("integral_domain", S="t -> t < u and t in S", f="t -> g(t)"),
            use("integral_domain", S="t -> t < u", f=f"t -> {_ON_S}"),
            f"P(X <= u) == integral(g(t) {_BELOW_U} if t in S)",
        ),
        every("t", f"⊢ {_ON_S} >= 0", use("nonnegative_where", z="t", x="g(t)")),
        use("mean_density", g=f"t -> {_ON_S}"),
    ),
}
