"""Lemmas behind the bounds on sums and means: tangents, magnitudes and the discriminant."""

from derive.kernel import Fact, choose
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.script import at, clause, each, every, induction, lemma, times, use
from derive.prover.core.uses import bound, learn, monotone
from derive.prover.theories.sums.lemmas import EACH, LAST_FACTOR, PRODUCT, SUM

_MAX = f"max(f(i) {EACH})"
_EVERY_TUNING = "all(x <= u/t + v*t for t in reals if t > 0); u >= 0; v >= 0"
_SUP_F, _SUP_G, _WHERE = "sup(f(t) for t in S)", "sup(g(t) for t in S)", f"{EACH} if i in S"
_MAGNITUDES = "sum(abs(f(l)) for l in range(a, b))"
_WEIGHT = f"sum(g(i) {EACH})"
_AFFINE = "g(t) == u*f(t) + v"
_ROOT = "sqrt(-(z + 1)/x)"


def _at_witnesses(ctx: Context) -> Fact | None:
    """The lemma before, at the member and the bound that the premises promise."""
    promises = sorted((formula for formula in ctx.known if formula.op == "any"), key=lambda formula: formula.height)
    member, level = (choose(ctx.known[promise])[0] for promise in promises)
    return ctx.rule("sup_affine_with_bound", NORMAL, y=member, x=level)


LEMMAS = {
    "exp_tangent_at": lemma("⊢ exp(x) >= exp(y)*(1 + x - y)", times("exp(x - y) >= 1 + x - y", "exp(y) > 0")),
    "log_tangent_at": lemma("x > 0; y > 0 ⊢ log(x) <= log(y) + x/y - 1", use("log_tangent", x="x/y")),
    "inverse_tangent_at": lemma(
        "x > 0; y > 0 ⊢ 1/x >= 2/y - x/y**2",
        use("square_nonnegative", x="x/y - 1"),
        times("(x/y - 1)**2 >= 0", "1/x > 0"),
    ),
    "x_log_x_tangent_at": lemma(
        "x > 0; y > 0 ⊢ x*log(x) >= x*log(y) + x - y",
        use("log_tangent_at", x="y", y="x"),
        times("log(y) <= log(x) + y/x - 1", "x > 0"),
    ),
    "degree_3_tangent_at": lemma(
        "x >= 0; y >= 0 ⊢ x**3 >= 3*y**2*x - 2*y**3",
        use("square_nonnegative", x="x - y"),
        times("(x - y)**2 >= 0", "x + 2*y >= 0"),
    ),
    "degree_4_tangent_at": lemma(
        "⊢ x**4 >= 4*y**3*x - 3*y**4",
        use("square_nonnegative", x="x**2 - y**2"),
        use("square_nonnegative", x="y*(x - y)"),
    ),
    "product_of_bounds": lemma(
        "x >= 0; x <= u; y >= 0; y <= v ⊢ x*y <= u*v", times("u - x >= 0", "v >= 0"), times("v - y >= 0", "x >= 0")
    ),
    "square_monotone": lemma("x >= 0; x <= y ⊢ x**2 <= y**2", times("y - x >= 0", "y + x >= 0")),
    "square_strictly_monotone": lemma("x >= 0; x < y ⊢ x**2 < y**2", times("y - x > 0", "y + x > 0")),
    "product_monotone": lemma(
        f"all(0 <= f(i) <= g(i) {EACH}) ⊢ {PRODUCT} <= prod(g(i) {EACH})",
        monotone(PRODUCT),
        induction(
            "b",
            "a",
            LAST_FACTOR,
            use("product_split", m="b", b="b + 1", f="i -> g(i)"),
            use("product_of_bounds", x=PRODUCT, u=f"prod(g(i) {EACH})", y="f(b)", v="g(b)"),
        ),
    ),
    "product_of_indicators": lemma(
        f"all(f(i) == 0 or f(i) == 1 {EACH}) ⊢ {PRODUCT} == (1 if all(f(i) > 0 {EACH}) else 0)",
        induction(
            "b",
            "a",
            LAST_FACTOR,
            f"f(b) != 0 or {PRODUCT}*f(b) == 0",
            f"f(b) != 1 or {PRODUCT}*f(b) == {PRODUCT}",
        ),
    ),
    "magnitude_of_sum": lemma("abs(x) <= u; abs(y) <= v ⊢ abs(x + y) <= u + v"),
    "magnitude_of_product": lemma(
        "abs(x) <= u; abs(y) <= v ⊢ abs(x*y) <= u*v",
        use("abs_product"),
        use("product_of_bounds", x="abs(x)", y="abs(y)"),
    ),
    "magnitude_of_total": lemma(
        f"all(abs(f(i)) <= g(i) {EACH}) ⊢ abs({SUM}) <= sum(g(i) {EACH})",
        use("sum_nonnegative", f="i -> g(i) - f(i)"),
        use("sum_nonnegative", f="i -> g(i) + f(i)"),
    ),
    "magnitude_termwise": lemma(
        f"⊢ abs({SUM}) <= sum(abs(f(i)) {EACH})",
        use("magnitude_of_total", g="i -> abs(f(i))"),
        bound(f"abs({SUM})", cost=0.8),
    ),
    "greatest_above_average": lemma(
        f"all(g(i) >= 0 {EACH}); {_WEIGHT} > 0 ⊢ {_MAX}*{_WEIGHT} >= sum(g(i)*f(i) {EACH})",
        each("j", f"g(j)*({_MAX} - f(j)) >= 0", times("g(j) >= 0", f"{_MAX} - f(j) >= 0")),
        use("sum_nonnegative", f=f"l -> g(l)*({_MAX} - f(l))"),
        bound(_MAX, _WEIGHT, cost=1.2),
        bound(_MAX, g="i -> 1", cost=1.5),
    ),
    "magnitude_of_exp_below": lemma("x <= u ⊢ abs(exp(x)) <= exp(u)", use("exp_monotone", y="u")),
    "magnitude_of_exp": lemma("abs(x) <= u ⊢ abs(exp(x)) <= exp(u)", use("magnitude_of_exp_below")),
    "magnitude_of_abs": lemma("abs(x) <= u ⊢ abs(abs(x)) <= u"),
    "magnitude_between": lemma("x <= u; -x <= v ⊢ abs(x) <= max(u, v)"),
    "magnitude_scaled": lemma(
        "abs(x) <= u ⊢ abs(x*y) <= abs(u*y)",
        use("abs_product"),
        use("abs_product", x="u"),
        times("abs(u) - abs(x) >= 0", "abs(y) >= 0"),
    ),
    "magnitude_of_small_power": lemma(
        "abs(x) <= 1; m >= 0 ⊢ abs(x**m) <= 1",
        induction("m", "0", use("power_step", k="m"), use("magnitude_of_product", y="x**m", u="1", v="1")),
    ),
    "magnitude_of_large_power": lemma(
        "abs(x) >= 1; m <= n ⊢ abs(x**m) <= abs(x**n)",
        induction(
            "n",
            "m",
            use("power_step", k="n"),
            use("abs_product", y="x**n"),
            times("abs(x) - 1 >= 0", "abs(x**n) >= 0"),
            "abs(x**(n + 1)) == abs(x*x**n)",
        ),
    ),
    "sqrt_below_magnitude": lemma(
        "x >= 0 ⊢ sqrt(x) <= 1 + abs(x)", use("sqrt_square"), use("square_nonnegative", x="sqrt(x) - 1")
    ),
    "discriminant": lemma(
        "all(x*t**2 + 2*y*t + z >= 0 for t in reals) ⊢ y**2 <= x*z",
        at("0", _ROOT, f"-{_ROOT}", "-y/x", "-(z + 1)/(2*y)"),
        f"x >= 0 or x*{_ROOT}**2 == -(z + 1)",
        "x >= 0",
        "z >= 0",
        "x <= 0 or z - y**2/x >= 0",
        "x <= 0 or y**2 <= x*z",
        "x != 0 or x*((z + 1)/(2*y))**2 == 0",
        "y == 0 or y*(z + 1)/y == z + 1",
        "x > 0 or y == 0",
        "y != 0 or y**2 == 0",
        times("x >= 0", "z >= 0"),
    ),
    "square_below_every_tuning": lemma(
        f"{_EVERY_TUNING}; x >= 0 ⊢ x**2 <= 4*u*v",
        "all(v*t**2 - x*t + u >= 0 for t in reals if t > 0)",
        "all(v*t**2 - x*t + u >= 0 for t in reals if t <= 0)",
        use("discriminant", x="v", y="-x/2", z="u"),
    ),
    "below_every_tuning": lemma(
        f"{_EVERY_TUNING}; y >= 0; 4*u*v <= y**2 ⊢ x <= y", clause("square_below_every_tuning"), clause("square_order")
    ),
    "greatest_below_sum": lemma(
        f"a < b; all(q(i) >= 0 {EACH}); all(g(f(i)) <= q(i) {EACH}) ⊢ g({_MAX}) <= sum(q(i) {EACH})",
        use("terms_below_sum", f="i -> q(i)"),
    ),
    "equal_values": lemma("x == y ⊢ g(x) == g(y)"),
    "substitution": lemma("x == y; y in S ⊢ x in S", use("equal_values", g="t -> (1 if t in S else 0)")),
    "either_value": lemma(
        "x == y or x == z; y in S; z in S ⊢ x in S", clause("substitution"), clause("substitution", y="z")
    ),
    "greatest_value": lemma(
        f"a < b; all(f(i) in S {EACH}) ⊢ {_MAX} in S",
        use("greatest_below_sum", g="t -> (0 if t in S else 1)", q="i -> 0"),
    ),
    "sup_attained": lemma(
        f"y in S; z in S; max(f(y), f(z)) >= x; all(f(t) <= x for t in S) ⊢ {_SUP_F} == x",
        use("sup_upper"),
        use("sup_least"),
    ),
    "sup_scaled_below": lemma(
        f"y in S; all(f(t) <= x for t in S); u > 0; all({_AFFINE} for t in S) ⊢ {_SUP_G} <= u*{_SUP_F} + v",
        use("sup_upper"),
        every("z", f"z in S ⊢ g(z) <= u*{_SUP_F} + v", times(f"{_SUP_F} - f(z) >= 0", "u > 0")),
        use("sup_least", f="t -> g(t)", x=f"u*{_SUP_F} + v"),
    ),
    "sup_affine_with_bound": lemma(
        f"y in S; all(g(t) <= x for t in S); u > 0; all({_AFFINE} for t in S) ⊢ {_SUP_G} == u*{_SUP_F} + v",
        every("z", "z in S ⊢ f(z) == g(z)/u - v/u", times("g(z) == u*f(z) + v", "1/u")),
        every("z", "z in S ⊢ f(z) <= (x - v)/u", times("x - g(z) >= 0", "1/u > 0")),
        use("sup_scaled_below", x="(x - v)/u"),
        use("sup_scaled_below", f="t -> g(t)", g="t -> f(t)", u="1/u", v="-v/u"),
        times(f"({_SUP_G} - v)/u - {_SUP_F} >= 0", "u > 0"),
    ),
    "sup_affine": lemma(
        f"any(t in S for t in reals); any(all(g(t) <= r for t in S) for r in reals); u > 0; "
        f"all({_AFFINE} for t in S) ⊢ {_SUP_G} == u*{_SUP_F} + v",
        _at_witnesses,
    ),
    "greatest_affine_where": lemma(
        f"any(i in S {EACH}); u >= 0; all(g(i) == u*f(i) + v {_WHERE}) ⊢ "
        f"max(g(i) {_WHERE}) == u*max(f(i) {_WHERE}) + v",
        every(
            "j",
            f"a <= j and j < b and j in S ⊢ g(j) <= u*max(f(i) {_WHERE}) + v",
            times(f"max(f(i) {_WHERE}) - f(j) >= 0", "u >= 0"),
        ),
    ),
    "greatest_affine": lemma(
        f"a < b; u >= 0; all(g(i) == u*f(i) + v {EACH}) ⊢ max(g(i) {EACH}) == u*{_MAX} + v",
        use("greatest_affine_where", S="t -> 0 == 0"),
    ),
    "greatest_monotone": lemma(
        f"any(i in S {EACH}); all(f(i) <= g(i) {EACH}) ⊢ max(f(i) {_WHERE}) <= max(g(i) {_WHERE})",
        monotone(f"max(f(i) {_WHERE})"),
    ),
    "greatest_at_most": lemma(
        f"any(i in S {EACH}); all(f(i) <= y {_WHERE}) ⊢ max(f(i) {_WHERE}) <= y",
        bound(f"max(f(i) {_WHERE})", y="needed", cost=0.3),
    ),
    "log_at_least": lemma(
        "exp(y) <= x ⊢ y <= log(x)", bound("log(x)", y="needed"), use("log_monotone", x="exp(y)", y="x")
    ),
    "log_at_most": lemma(
        "x > 0; x <= exp(y) ⊢ log(x) <= y", bound("log(x)", y="needed"), use("log_monotone", y="exp(y)")
    ),
    "exp_at_most": lemma(
        "y > 0; x <= log(y) ⊢ exp(x) <= y", bound("exp(x)", y="needed", cost=1.6), use("exp_monotone", y="log(y)")
    ),
    "sqrt_at_least": lemma(
        "y**2 <= x ⊢ y <= sqrt(x)",
        bound("sqrt(x)", y="needed", cost=0.8),
        "x >= 0",
        use("sqrt_square"),
        use("square_order", x="y", y="sqrt(x)"),
    ),
    "sqrt_at_most": lemma(
        "x >= 0; y >= 0; x <= y**2 ⊢ sqrt(x) <= y",
        bound("sqrt(x)", y="needed", cost=0.8),
        use("sqrt_square"),
        use("square_order", x="sqrt(x)"),
    ),
    "rescaled_to_radius": lemma("x >= 0; y >= 0 ⊢ sqrt(x**2*y/sqrt(y)**2) <= x and x*y/sqrt(y) >= x*sqrt(y)"),
    "product_below_roots": lemma(
        "y**2 <= x*z; x >= 0; z >= 0 ⊢ abs(y) <= sqrt(x)*sqrt(z)",
        use("sqrt_at_least", x="x*z", y="abs(y)"),
        use("sqrt_product", y="z"),
    ),
    "root_of_sum_below_roots": lemma(
        "y**2 <= x*z; x >= 0; z >= 0; v >= 0 ⊢ sqrt(x + 2*v*y + v**2*z) <= sqrt(x) + v*sqrt(z)",
        use("product_below_roots"),
        times("sqrt(x)*sqrt(z) - y >= 0", "v >= 0"),
        times("sqrt(x)*sqrt(z) + y >= 0", "v >= 0"),
        use("sqrt_square"),
        times("sqrt(z)**2 == z", "v**2"),
        use("square_nonnegative", x="sqrt(x) - v*sqrt(z)"),
        use("sqrt_at_most", x="x + 2*v*y + v**2*z", y="sqrt(x) + v*sqrt(z)"),
    ),
    "norm_below_magnitudes": lemma(
        f"⊢ sqrt(sum(f(i)**2 {EACH})) <= {_MAGNITUDES}",
        use("terms_below_sum", f="i -> abs(f(i))"),
        each(
            "j",
            f"f(j)**2 <= abs(f(j))*{_MAGNITUDES}",
            use("abs_square", x="f(j)"),
            times(f"{_MAGNITUDES} - abs(f(j)) >= 0", "abs(f(j)) >= 0"),
        ),
        use("sum_nonnegative", f=f"i -> abs(f(i))*{_MAGNITUDES} - f(i)**2"),
        use("sqrt_at_most", x=f"sum(f(i)**2 {EACH})", y=_MAGNITUDES),
    ),
    "terms_below_log_of_sum": lemma(
        f"all(f(i) > 0 {EACH}) ⊢ all(log(f(l)) <= log({SUM}) for l in range(a, b))",
        learn(f"log({SUM})"),
        each("j", f"log(f(j)) <= log({SUM})", use("term_below_sum"), use("log_monotone", x="f(j)", y=SUM)),
    ),
    "max_by_abs": lemma("⊢ 2*max(x, y) == x + y + abs(x - y)"),
    "value_of_either": lemma("g(y) >= 0; g(z) >= 0; x == y or x == z ⊢ g(x) <= g(y) + g(z)"),
    "magnitude_of_greatest": lemma(
        f"a < b; all(abs(f(i)) <= g(i) {EACH}) ⊢ abs({_MAX}) <= sum(g(i) {EACH})", use("terms_below_sum", f="i -> g(i)")
    ),
    "magnitude_of_sup": lemma(
        f"y in S; all(abs(f(t)) <= x for t in S) ⊢ abs({_SUP_F}) <= x", use("sup_upper"), use("sup_least")
    ),
}
