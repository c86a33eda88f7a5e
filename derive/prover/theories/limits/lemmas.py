"""Lemmas on limits. "g tends to infinity" is written as "exp(-g) tends to 0"."""

from derive.kernel import Fact, choose, specialize
from derive.prover.core.context import Context
from derive.prover.core.script import at, every, induction, lemma, times, use


def tends(body: str, limit: str) -> str:
    return f"converges(({body} for i in naturals), {limit})"


def finally_(claim: str) -> str:
    return f"any(all({claim} for i in count(l)) for l in integers)"


F, G = tends("f(i)", "x"), tends("g(i)", "y")
SCALED, U = tends("f(i)*exp(-g(i))", "x"), "f(i)*exp(-g(i))"
F_GROWS, G_GROWS = tends("exp(-f(i))", "0"), tends("exp(-g(i))", "0")


def _at_the_last_witness(ctx: Context) -> Fact:
    exists = [fact for formula, fact in ctx.known.items() if formula.op == "any"]
    return specialize(ctx.universals[-1], choose(exists[-1])[0])


LEMMAS = {
    "margin_below": lemma(
        "z > 0; z <= y/(abs(x) + 1) ⊢ x*z <= y",
        times("y/(abs(x) + 1) - z >= 0", "abs(x) + 1 >= 0"),
        times("abs(x) - x >= 0", "z >= 0"),
    ),
    "positive_factor": lemma("x > 0; x*y > 0 ⊢ y > 0", "y > 0 or -x*y >= 0"),
    "small_multiple": lemma(
        "abs(x) <= z ⊢ -abs(y)*z <= x*y <= abs(y)*z", times("z - abs(x) >= 0", "abs(y) >= 0"), use("abs_product")
    ),
    "limit_near": lemma(f"{F}; y > 0 ⊢ {finally_('x - y < f(i) < x + y')}", use("limit_elimination")),
    "limit_by_bounds": lemma(
        f"all({finally_('x - t < f(i) < x + t')} for t in reals if t > 0) ⊢ {F}",
        every("t", f"t > 0 ⊢ {finally_('abs(f(i) - x) < t')}", at("t")),
        use("limit_introduction"),
    ),
    "limit_constant": lemma(f"⊢ {tends('x', 'x')}"),
    "limit_renamed": lemma(
        f"{F}; x == y ⊢ {tends('f(i)', 'y')}",
        every("t", f"t > 0 ⊢ {finally_('y - t < f(i) < y + t')}", use("limit_near", y="t")),
    ),
    "limit_sum": lemma(
        f"{F}; {G} ⊢ {tends('f(i) + g(i)', 'x + y')}",
        every(
            "t",
            f"t > 0 ⊢ {finally_('x + y - t < f(i) + g(i) < x + y + t')}",
            use("limit_near", y="t/2"),
            use("limit_near", f="i -> g(i)", x="y", y="t/2"),
        ),
    ),
    "limit_squeezed": lemma(f"{tends('g(i)', '0')}; {finally_('-g(i) <= f(i) - x <= g(i)')} ⊢ {F}"),
    "limit_distance": lemma(f"{F} ⊢ {tends('abs(f(i) - x)', '0')}"),
    "limit_scaled": lemma(
        f"{F} ⊢ {tends('y*f(i)', 'y*x')}",
        every(
            "t",
            f"t > 0 ⊢ {finally_('y*x - t < y*f(i) < y*x + t')}",
            use("limit_elimination", y="t/(2*(abs(y) + 1))"),
            every(
                "k",
                "abs(f(k) - x) < t/(2*(abs(y) + 1)) ⊢ y*x - t < y*f(k) < y*x + t",
                times("t/(2*(abs(y) + 1)) - abs(f(k) - x) > 0", "abs(y) + 1 > 0"),
                use("abs_product", x="f(k) - x"),
            ),
        ),
    ),
    "limit_null_product": lemma(
        f"{F}; {G} ⊢ {tends('(f(i) - x)*(g(i) - y)', '0')}",
        use("limit_elimination", y="1"),
        every(
            "k",
            "abs(f(k) - x) < 1 ⊢ abs((f(k) - x)*(g(k) - y)) <= abs(g(k) - y)",
            times("1 - abs(f(k) - x) >= 0", "abs(g(k) - y) >= 0"),
            use("abs_product", x="f(k) - x", y="g(k) - y"),
        ),
        use("limit_distance", f="i -> g(i)", x="y"),
        use("limit_squeezed", f="i -> (f(i) - x)*(g(i) - y)", x="0", g="i -> abs(g(i) - y)"),
    ),
    "limit_product": lemma(
        f"{F}; {G} ⊢ {tends('f(i)*g(i)', 'x*y')}",
        use("limit_null_product"),
        use("limit_scaled"),
        use("limit_scaled", f="i -> g(i)", x="y", y="x"),
        use("limit_constant", x="-x*y"),
        use("limit_sum", f="i -> y*f(i)", g="i -> x*g(i)", x="x*y", y="x*y"),
        use("limit_sum", f="i -> y*f(i) + x*g(i)", g="i -> -x*y", x="2*x*y", y="-x*y"),
        use("limit_sum", f="i -> y*f(i) + x*g(i) - x*y", g="i -> (f(i) - x)*(g(i) - y)", x="x*y", y="0"),
    ),
    "limit_times_bounded": lemma(
        f"{F}; x == 0; {finally_('-y <= g(i) <= y')} ⊢ {tends('f(i)*g(i)', '0')}",
        use("limit_renamed", y="0"),
        use("limit_distance", x="0"),
        use("limit_scaled", f="i -> abs(f(i))", x="0"),
        every(
            "k",
            "-y <= g(k) <= y ⊢ abs(f(k)*g(k)) <= y*abs(f(k))",
            times("y - abs(g(k)) >= 0", "abs(f(k)) >= 0"),
            use("abs_product", x="f(k)", y="g(k)"),
        ),
        use("limit_squeezed", f="i -> f(i)*g(i)", x="0", g="i -> y*abs(f(i))"),
    ),
    "order_equal": lemma(
        f"{tends('h(i, 0)*exp(-g(i))', 'x')}; {finally_('f(i) == h(i, 0)')} ⊢ {SCALED}",
        every("k", "f(k) == h(k, 0) ⊢ f(k)*exp(-g(k)) == h(k, 0)*exp(-g(k))", times("f(k) == h(k, 0)", "exp(-g(k))")),
    ),
    "order_positive": lemma(
        f"{SCALED}; x > 0 ⊢ {finally_('f(i) > 0')}",
        use("limit_near", f=f"i -> {U}", y="x"),
        every("k", "f(k)*exp(-g(k)) > 0 ⊢ f(k) > 0", times("f(k)*exp(-g(k)) > 0", "exp(g(k)) > 0")),
    ),
    "order_abs": lemma(
        f"{SCALED} ⊢ {tends('abs(f(i))*exp(-g(i))', 'abs(x)')}",
        every("k", "⊢ abs(f(k))*exp(-g(k)) == abs(f(k)*exp(-g(k)))", use("abs_product", x="f(k)", y="exp(-g(k))")),
    ),
    "limit_inverse_at_one": lemma(
        f"{tends('f(i)', '1')} ⊢ {tends('1/f(i)', '1')}",
        every(
            "k",
            "f(k) >= 1/2 ⊢ -2*abs(f(k) - 1) <= 1/f(k) - 1 <= 2*abs(f(k) - 1)",
            use("inverse", x="f(k)"),
            use("inverse_monotone", x="1/2", y="f(k)"),
            times("2 - 1/f(k) >= 0", "abs(f(k) - 1) >= 0"),
            times("abs(f(k) - 1) - (f(k) - 1) >= 0", "1/f(k) >= 0"),
            times("abs(f(k) - 1) + (f(k) - 1) >= 0", "1/f(k) >= 0"),
        ),
    ),
    "order_inverse": lemma(
        f"{SCALED}; x != 0 ⊢ {tends('exp(g(i))/f(i)', '1/x')}",
        tends(f"{U}/x", "1"),
        use("limit_inverse_at_one", f=f"i -> {U}/x"),
        use("limit_scaled", f="i -> x*exp(g(i))/f(i)", x="1", y="1/x"),
        use("order_equal", f="i -> exp(g(i))/f(i)", g="i -> 0", h="i, u -> x*(1/x)*exp(g(i))/f(i)", x="1/x"),
    ),
    "sqrt_near": lemma(
        "x >= 0; y >= 0; z > 0; y < x + z**2 ⊢ sqrt(y) < sqrt(x) + z",
        times("sqrt(x) >= 0", "z >= 0"),
        use("square_strict_order", x="sqrt(y)", y="sqrt(x) + z"),
    ),
    "limit_sqrt": lemma(
        f"{F}; x >= 0; {finally_('f(i) >= 0')} ⊢ {tends('sqrt(f(i))', 'sqrt(x)')}",
        every(
            "t",
            f"t > 0 ⊢ {finally_('sqrt(x) - t < sqrt(f(i)) < sqrt(x) + t')}",
            use("limit_near", y="t**2"),
            every(
                "k",
                "f(k) >= 0 and x - t**2 < f(k) < x + t**2 ⊢ sqrt(x) - t < sqrt(f(k)) < sqrt(x) + t",
                use("sqrt_near", y="f(k)", z="t"),
                use("sqrt_near", x="f(k)", y="x", z="t"),
            ),
        ),
    ),
    "order_sqrt": lemma(
        f"{SCALED}; x >= 0; {finally_('f(i) >= 0')} ⊢ {tends('sqrt(f(i))*exp(-g(i)/2)', 'sqrt(x)')}",
        use("limit_sqrt", f=f"i -> {U}"),
        use("order_equal", f="i -> sqrt(f(i))*exp(-g(i)/2)", g="i -> 0", h=f"i, u -> sqrt({U})", x="sqrt(x)"),
    ),
    "limit_exp": lemma(
        f"{F} ⊢ {tends('exp(f(i))', 'exp(x)')}",
        tends("1/(1 + x - f(i))", "1"),
        every(
            "k",
            "f(k) < x + 1 ⊢ 1 + f(k) - x <= exp(f(k) - x) <= 1/(1 + x - f(k))",
            use("exp_tangent", x="f(k) - x"),
            use("exp_tangent", x="x - f(k)"),
            use("inverse_monotone", x="1 + x - f(k)", y="exp(x - f(k))"),
        ),
        tends("exp(f(i) - x)", "1"),
        use("limit_scaled", f="i -> exp(f(i) - x)", x="1", y="exp(x)"),
    ),
    "log_between": lemma("x > 0 ⊢ 1 - 1/x <= log(x) <= x - 1", use("log_tangent"), use("log_tangent", x="1/x")),
    "order_log_near_one": lemma(
        f"{tends('f(i) + 1', '1')}; {SCALED} ⊢ {tends('log(f(i) + 1)*exp(-g(i))', 'x')}",
        tends("1/(f(i) + 1)", "1"),
        use("limit_product", f=f"i -> {U}", g="i -> 1/(f(i) + 1)", y="1"),
        every(
            "k",
            "f(k) + 1 > 0 ⊢ f(k)*exp(-g(k))/(f(k) + 1) <= log(f(k) + 1)*exp(-g(k)) <= f(k)*exp(-g(k))",
            use("log_between", x="f(k) + 1"),
            times("log(f(k) + 1) - f(k)/(f(k) + 1) >= 0", "exp(-g(k)) > 0"),
            times("f(k) - log(f(k) + 1) >= 0", "exp(-g(k)) > 0"),
        ),
    ),
    "order_log": lemma(
        f"{SCALED}; x > 0 ⊢ {tends('log(f(i)) - g(i)', 'log(x)')}",
        use("order_positive"),
        tends(f"{U}/x", "1"),
        tends(f"{U}/x - 1", "0"),
        use("order_log_near_one", f=f"i -> {U}/x - 1", g="i -> 0", x="0"),
        use("limit_constant", x="log(x)"),
        use("limit_sum", f=f"i -> log({U}/x)", g="i -> log(x)", x="0", y="log(x)"),
        every(
            "k",
            "f(k) > 0 ⊢ log(f(k)*exp(-g(k))/x) == log(f(k)) - g(k) - log(x)",
            use("log_product", x="f(k)", y="exp(-g(k))"),
            use("log_product", x="f(k)*exp(-g(k))", y="1/x"),
            use("log_inverse"),
        ),
        use("order_equal", f="i -> log(f(i)) - g(i)", g="i -> 0", h=f"i, u -> log({U}/x) + log(x)", x="log(x)"),
    ),
    "grows_past": lemma(
        f"{F_GROWS} ⊢ {finally_('f(i) > y')}", use("limit_near", f="i -> exp(-f(i))", x="0", y="exp(-y)")
    ),
    "exp_small": lemma("y > 0; x > -log(y) ⊢ 0 < exp(-x) < y", use("exp_log", x="y")),
    "grows": lemma(
        f"all({finally_('f(i) > t')} for t in reals) ⊢ {F_GROWS}",
        every(
            "t",
            f"t > 0 ⊢ {finally_('-t < exp(-f(i)) < t')}",
            at("-log(t)"),
            every("k", "f(k) > -log(t) ⊢ 0 < exp(-f(k)) < t", use("exp_small", x="f(k)", y="t")),
        ),
    ),
    "index_diverges": lemma(f"⊢ {tends('exp(-i)', '0')}", use("grows", f="i -> i")),
    "order_of_itself": lemma(f"{F_GROWS} ⊢ {tends('f(i)*exp(-log(f(i)))', '1')}", use("grows_past", y="0")),
    "log_diverges": lemma(
        f"{F_GROWS} ⊢ {tends('exp(-log(f(i)))', '0')}",
        every(
            "t",
            f"⊢ {finally_('log(f(i)) > t')}",
            use("grows_past", y="exp(t)"),
            every("k", "f(k) > exp(t) ⊢ log(f(k)) > t", use("log_strictly_monotone", x="exp(t)", y="f(k)")),
        ),
        use("grows", f="i -> log(f(i))"),
    ),
    "log_is_slower": lemma(
        f"{F_GROWS} ⊢ {tends('exp(log(f(i)) - f(i))', '0')}",
        every(
            "t",
            f"⊢ {finally_('f(i) - log(f(i)) > t')}",
            use("grows_past", y="2*abs(t) + 1"),
            every("k", "f(k) > 0 ⊢ log(f(k)) <= f(k)/2", use("log_tangent", x="f(k)/2"), use("log_tangent", x="2")),
        ),
        use("grows", f="i -> f(i) - log(f(i))"),
    ),
    "order_diverges": lemma(
        f"{SCALED}; x > 0; {G_GROWS} ⊢ {F_GROWS}",
        use("limit_near", f=f"i -> {U}", y="x/2"),
        every(
            "t",
            f"⊢ {finally_('f(i) > t')}",
            use("grows_past", f="i -> g(i)", y="2*t/x"),
            every(
                "k",
                "g(k) > 2*t/x and f(k)*exp(-g(k)) > x/2 ⊢ f(k) > t",
                use("exp_tangent", x="g(k)"),
                times("f(k)*exp(-g(k)) - x/2 > 0", "exp(g(k)) > 0"),
                times("exp(g(k)) - 2*t/x > 0", "x > 0"),
            ),
        ),
        use("grows"),
    ),
    "order_floor": lemma(
        f"{SCALED}; {G_GROWS} ⊢ {tends('floor(f(i))*exp(-g(i))', 'x')}",
        every(
            "k",
            "⊢ (f(k) - 1)*exp(-g(k)) <= floor(f(k))*exp(-g(k)) <= f(k)*exp(-g(k))",
            times("f(k) - floor(f(k)) >= 0", "exp(-g(k)) > 0"),
            times("floor(f(k)) + 1 - f(k) >= 0", "exp(-g(k)) > 0"),
        ),
    ),
    "limit_subsequence": lemma(
        f"{F}; {G_GROWS} ⊢ {tends('f(floor(g(i)))', 'x')}",
        every(
            "t",
            f"t > 0 ⊢ {finally_('x - t < f(floor(g(i))) < x + t')}",
            use("limit_near", y="t"),
            every("z", f"⊢ {finally_('g(i) > z + 1')}", use("grows_past", f="i -> g(i)", y="z + 1")),
            _at_the_last_witness,
        ),
    ),
    "limit_by_parity": lemma(
        f"{tends('f(2*i)', 'x')}; {tends('f(2*i + 1)', 'x')} ⊢ {F}",
        every(
            "k",
            "⊢ f(k) == f(2*floor(k/2)) or f(k) == f(2*floor(k/2) + 1)",
            "k == 2*floor(k/2) or k == 2*floor(k/2) + 1",
        ),
        every(
            "t",
            f"t > 0 ⊢ {finally_('x - t < f(i) < x + t')}",
            use("limit_near", f="i -> f(2*i)", y="t"),
            use("limit_near", f="i -> f(2*i + 1)", y="t"),
        ),
    ),
    "power_within": lemma(
        "abs(x) <= exp(y); k >= 0 ⊢ abs(x**k) <= exp(k*y)",
        induction(
            "k",
            "0",
            use("power_step"),
            use("abs_product", y="x**k"),
            times("exp(k*y) - abs(x**k) >= 0", "abs(x) >= 0"),
            times("exp(y) - abs(x) >= 0", "exp(k*y) > 0"),
        ),
    ),
    "power_vanishes": lemma(
        f"abs(x) < 1; {F_GROWS} ⊢ {tends('x**floor(f(i))', '0')}",
        use("grows_past", y="1"),
        use("log_negative", x="(1 + abs(x))/2"),
        use("exp_log", x="(1 + abs(x))/2"),
        use("limit_subsequence", f="i -> exp(i*log((1 + abs(x))/2))", g="i -> f(i)", x="0"),
        every(
            "k",
            "f(k) > 1 ⊢ abs(x**floor(f(k))) <= exp(floor(f(k))*log((1 + abs(x))/2))",
            use("power_within", k="floor(f(k))", y="log((1 + abs(x))/2)"),
        ),
        use("limit_squeezed", f="i -> x**floor(f(i))", x="0", g="i -> exp(floor(f(i))*log((1 + abs(x))/2))"),
    ),
}
