"""Lemmas on integrability, null events, independent factors and moment generating functions."""

from derive.prover.core.script import clause, each, lemma, times, use
from derive.prover.theories.sums.lemmas import EACH

_BELOW, _BEYOND = "(X if X < 0 else 0)", "(X if abs(X) > abs(Y) else 0)"
_EXCESS = "E(Z({0})*U({1})) - h({0}, {1})".format
_MISS = "(0 if {} in A else 1)".format
_SHORT = "max(U({0}) - Z({0}), 0)".format
_TOTAL = f"sum(Z(i) {EACH})"
_COUNT = f"sum(1 {EACH} if i in A)"
_QUADRATIC = "E(X**2)*t**2 - 2*E(X)*t + E(Y) >= 0"

LEMMAS = {
    "integrable_indicator": lemma(
        "X*X == X ⊢ integrable(X)",
        use("square_nonnegative", x="X"),
        use("square_nonnegative", x="1 - X"),
        use("integrable_dominated", Y="1"),
    ),
    "chance_bounds": lemma(
        "X*X == X ⊢ 0 <= E(X) <= 1",
        use("square_nonnegative", x="X"),
        use("square_nonnegative", x="1 - X"),
        use("integrable_indicator"),
        use("mean_nonnegative"),
        use("mean_nonnegative", X="1 - X"),
    ),
    "almost_both": lemma(
        "P(not 0 in A) == 0; P(not 1 in A) == 0; not 0 in A or not 1 in A or 2 in A ⊢ P(not 2 in A) == 0",
        use("mean_nonnegative", X=f"{_MISS(0)} + {_MISS(1)} - {_MISS(2)}"),
    ),
    "integrable_abs": lemma("integrable(X) ⊢ integrable(abs(X))", use("integrable_dominated", X="abs(X)", Y="X")),
    "magnitude_of_mean": lemma(
        "abs(X) <= u ⊢ abs(E(X)) <= u",
        use("integrable_dominated", Y="u"),
        use("mean_nonnegative", X="u - X"),
        use("mean_nonnegative", X="u + X"),
    ),
    "integrable_equal": lemma("integrable(Y); X == Y ⊢ integrable(X)", use("integrable_dominated")),
    "integrable_where": lemma(
        "integrable(X) ⊢ integrable(X if 0 in A else 0)", use("integrable_dominated", X="(X if 0 in A else 0)", Y="X")
    ),
    "integrable_truncated": lemma(
        "not 0 in A or abs(X) <= x ⊢ integrable(X if 0 in A else 0)",
        use("integrable_dominated", X="(X if 0 in A else 0)", Y="x"),
    ),
    "integrable_unscaled": lemma(
        "integrable(x*X); x != 0 ⊢ integrable(X)",
        use("integrable_linear", x="1/x", X="x*X", Y="0"),
        use("integrable_equal", Y="x*X/x"),
    ),
    "integrable_sqrt": lemma(
        "X >= 0; integrable(X) ⊢ integrable(sqrt(X))",
        use("sqrt_below_magnitude", x="X"),
        use("integrable_dominated", X="sqrt(X)", Y="1 + X"),
    ),
    "integrable_product": lemma(
        "integrable(X**2); integrable(Y**2) ⊢ integrable(X*Y)",
        use("square_nonnegative", x="X - Y"),
        use("square_nonnegative", x="X + Y"),
        use("integrable_dominated", X="X*Y", Y="X**2 + Y**2"),
    ),
    "integrable_either": lemma(
        "integrable(Y); integrable(W); X == Y or X == W ⊢ integrable(X)",
        use("integrable_dominated", Y="abs(Y) + abs(W)"),
    ),
    "integrable_selected": lemma(
        f"all(integrable(Z(i)) {EACH}); any(X == Z(i) {EACH}) ⊢ integrable(X)",
        use("terms_below_sum", f="i -> abs(Z(i))"),
        use("integrable_sum", Z="i -> abs(Z(i))"),
        use("integrable_dominated", Y=f"sum(abs(Z(i)) {EACH})"),
    ),
    "integrable_lower_power": lemma(
        "0 <= m; m <= n; integrable(X**n) ⊢ integrable(X**m)",
        clause("magnitude_of_small_power", x="X"),
        clause("magnitude_of_large_power", x="X"),
        use("integrable_dominated", X="X**m", Y="1 + abs(X**n)"),
    ),
    "integrable_terms": lemma(
        f"integrable({_TOTAL}); all(Z(i) >= 0 {EACH}) ⊢ all(integrable(Z(i)) {EACH})",
        use("terms_below_sum", f="i -> Z(i)"),
        each("j", "integrable(Z(j))", use("integrable_dominated", X="Z(j)", Y=_TOTAL)),
    ),
    "integrable_powers": lemma(
        "m >= 0; n >= 0; integrable(X**m*X**n); integrable(Y**m*Y**n) ⊢ integrable(X**m*Y**n)",
        clause("power_of_smaller", x="X", y="Y"),
        clause("power_of_smaller", x="Y", y="X", m="n"),
        "abs(X) > abs(Y) or abs(X**m*Y**n) <= abs(Y**m*Y**n)",
        "abs(Y) > abs(X) or abs(X**m*Y**n) <= abs(X**m*X**n)",
        use("integrable_dominated", X="X**m*Y**n", Y="abs(X**m*X**n) + abs(Y**m*Y**n)"),
    ),
    "mean_almost_zero": lemma("P(X != 0) == 0 ⊢ E(X) == 0", use("mean_null")),
    "mean_almost_nonnegative": lemma(
        "integrable(X); P(X < 0) == 0 ⊢ E(X) >= 0",
        use("mean_zero", X=f"(1 if {_BELOW} != 0 else 0) - (1 if X < 0 else 0)"),
        use("mean_null", X=_BELOW),
        use("mean_nonnegative", X=f"X - {_BELOW}"),
    ),
    "integrable_almost_dominated": lemma(
        "integrable(Y); P(abs(X) > abs(Y)) == 0 ⊢ integrable(X)",
        use("mean_zero", X=f"(1 if {_BEYOND} != 0 else 0) - (1 if abs(X) > abs(Y) else 0)"),
        use("mean_null", X=_BEYOND),
        use("integrable_dominated", X=f"X - {_BEYOND}"),
        use("integrable_linear", x="1", X=_BEYOND, Y=f"X - {_BEYOND}"),
    ),
    "integrable_between": lemma(
        "integrable(Y); integrable(W); P(X < Y) == 0; P(X > W) == 0 ⊢ integrable(X)",
        use("integrable_almost_dominated", Y="abs(Y) + abs(W)"),
    ),
    "integrable_square_of_sum": lemma(
        f"all(integrable(Z(i)**2) {EACH}) ⊢ integrable({_TOTAL}**2)",
        each(
            "j",
            f"integrable(Z(j)*{_TOTAL})",
            each("k", "integrable(Z(j)*Z(k))", use("integrable_product", X="Z(j)", Y="Z(k)")),
            use("integrable_sum", Z="i -> Z(j)*Z(i)"),
        ),
        use("integrable_sum", Z=f"l -> Z(l)*{_TOTAL}"),
    ),
    "mean_positive": lemma(
        "integrable(X); X > 0 ⊢ E(X) > 0", use("mean_zero", X="(0 if X > 0 else 1)"), clause("mean_vanishes")
    ),
    "mean_strict": lemma(
        "integrable(X); X >= 0; Y == 0 or X > 0 ⊢ E(Y) == 0 or E(X) > 0",
        use("mean_nonnegative", X="(1 if X > 0 else 0) - (1 if Y != 0 else 0)"),
        use("mean_nonnegative", X="(1 if Y != 0 else 0)"),
        clause("mean_vanishes"),
        clause("mean_almost_zero", X="Y"),
    ),
    "strict_markov": lemma(
        "integrable(X); X >= 0; x >= 0; y >= 0; not z in A or X > x; E(X) <= y*x ⊢ P(z in A) <= y",
        use("mean_nonnegative", X="X - (x if z in A else 0)"),
        use("mean_strict", X="X - (x if z in A else 0)", Y="1 if z in A else 0"),
        "P(z in A) == 0 or x*(y - P(z in A)) > 0",
    ),
    "chernoff": lemma(
        "integrable(exp(z*X)); z >= 0; not y in A or X >= 0 ⊢ P(y in A) <= E(exp(z*X))",
        "not y in A or z*X >= 0",
        use("exp_tangent", x="z*X"),
        use("mean_nonnegative", X="exp(z*X) - (1 if y in A else 0)"),
    ),
    "union_bound": lemma(
        f"all(P(i in A) <= f(i) {EACH}) ⊢ P(any(i in A {EACH})) <= sum(f(i) {EACH})",
        use("terms_below_sum", f="i -> 1 if i in A else 0"),
        use("mean_nonnegative", X=f"{_COUNT} - (1 if any(i in A {EACH}) else 0)"),
        use("mean_sum", Z="i -> 1 if i in A else 0"),
        use("sum_nonnegative", f="i -> f(i) - P(i in A)"),
    ),
    "almost_all": lemma(
        f"all(P(not i in A) == 0 {EACH}) ⊢ P(not all(i in A {EACH})) == 0",
        use("union_bound", A="t -> not t in A", f="i -> 0"),
    ),
    "integrable_terms_above": lemma(
        f"integrable({_TOTAL}); all(integrable(U(i)) {EACH}); all(P(Z(i) < U(i)) == 0 {EACH}) ⊢ "
        f"all(integrable(Z(i)) {EACH})",
        each("j", f"integrable({_SHORT('j')})", use("mean_null", X=_SHORT("j"))),
        use("integrable_sum", Z=f"i -> {_SHORT('i')} - U(i)"),
        use("integrable_terms", Z=f"i -> Z(i) - U(i) + {_SHORT('i')}"),
        each("j", "integrable(Z(j))", f"integrable(Z(j) - U(j) + {_SHORT('j')})"),
    ),
    "second_moment": lemma(
        "integrable(X); integrable(X**2); E(X) >= 0; Y == 1 or Y == 0 and X <= 0 ⊢ E(X)**2 <= E(X**2)*E(Y)",
        use("integrable_dominated", X="Y", Y="1"),
        "all(Y == 1 or X*t <= 0 for t in reals if t >= 0)",
        "all(X**2*t**2 - 2*X*t + Y >= 0 for t in reals if t >= 0)",
        f"all({_QUADRATIC} for t in reals if t >= 0)",
        f"all({_QUADRATIC} for t in reals if t < 0)",
        use("discriminant", x="E(X**2)", y="-E(X)", z="E(Y)"),
    ),
    "mean_below_by_square": lemma(
        "integrable(X); integrable(X**2); y >= 0; E(X**2) <= y**2 ⊢ E(X) <= y",
        use("square_nonnegative", x="X - E(X)"),
        use("mean_nonnegative", X="(X - E(X))**2"),
        use("square_order", x="E(X)"),
    ),
    "cantelli": lemma(
        "integrable(X); integrable(X**2); x > 0; not z in A or X - E(X) >= x; (1 - y)*Var(X) <= y*x**2 ⊢ "
        "P(z in A) <= y",
        use("second_moment", X="x + E(X) - X", Y="0 if z in A else 1"),
        use("square_nonnegative", x="X - E(X)"),
        use("mean_nonnegative", X="(X - E(X))**2"),
        "Var(X) + x**2 > 0",
        "(Var(X) + x**2)*(y - P(z in A)) >= 0",
    ),
    "mean_of_two": lemma(
        "independent(X, Y); integrable(X); integrable(Y) ⊢ E(X*Y) == E(X)*E(Y) and integrable(X*Y)",
        use("mean_product", a="0", b="2", Z="i -> (X if i == 0 else 0) + (Y if i == 1 else 0)"),
    ),
    "mean_of_two_sums": lemma(
        f"all({_EXCESS('i', 'l')} == 0 {EACH} for l in range(a, b) if i < l); "
        f"all({_EXCESS('i', 'l')} == 0 {EACH} for l in range(a, b) if i > l) ⊢ "
        f"E(sum(Z(i) {EACH})*sum(U(i) {EACH})) == sum(sum(h(l, i) {EACH}) + {_EXCESS('l', 'l')} for l in range(a, b))",
        each(
            "j",
            f"E(Z(j)*sum(U(i) {EACH})) == sum(h(j, i) {EACH}) + {_EXCESS('j', 'j')}",
            use("mean_sum", Z="i -> Z(j)*U(i)"),
            use("sum_zero", f=f"i -> (0 if i == j else {_EXCESS('j', 'i')})"),
            use("sum_single", f=f"i -> {_EXCESS('j', 'i')}"),
        ),
        use("mean_sum", Z=f"l -> Z(l)*sum(U(i) {EACH})"),
        use("sum_zero", f=f"l -> E(Z(l)*sum(U(i) {EACH})) - sum(h(l, i) {EACH}) - ({_EXCESS('l', 'l')})"),
    ),
    "chance_of_all": lemma(
        f"independent(Z(i) {EACH}); all(Z(i) == 0 or Z(i) == 1 {EACH}) ⊢ "
        f"P(all(Z(i) > 0 {EACH})) == prod(E(Z(i)) {EACH})",
        each("j", "integrable(Z(j))", use("integrable_dominated", X="Z(j)", Y="1")),
        use("mean_product"),
        use("product_of_indicators", f="i -> Z(i)"),
        use("mean_zero", X=f"prod(Z(i) {EACH}) - (1 if all(Z(i) > 0 {EACH}) else 0)"),
    ),
    "mgf_of_sum": lemma(
        f"independent(exp(Z(i)) {EACH}); all(integrable(exp(Z(i))) {EACH}); all(E(exp(Z(i))) <= f(i) {EACH}) ⊢ "
        f"E(exp(sum(Z(i) {EACH}))) <= prod(f(i) {EACH})",
        use("mean_product", Z="i -> exp(Z(i))"),
        use("product_monotone", f="i -> E(exp(Z(i)))", g="i -> f(i)"),
    ),
    "mean_below_by_mgf": lemma(
        "z > 0; integrable(X); integrable(exp(z*X)); E(exp(z*X)) <= exp(z*x) ⊢ E(X) <= x",
        use("exp_tangent", x="z*X - z*x"),
        use("mean_nonnegative", X="exp(z*X - z*x) - 1 - z*X + z*x"),
        times("exp(z*x) - E(exp(z*X)) >= 0", "exp(-z*x) > 0"),
        "z*(x - E(X)) >= 0",
        times("z*(x - E(X)) >= 0", "1/z > 0"),
    ),
}
