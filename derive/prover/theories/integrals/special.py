"""Lemmas on series against integrals, on the Gaussian, gamma and beta integrals, and on the exponential series."""

from collections.abc import Callable
from typing import Any

from derive.kernel import Fact, assume, choose, congruence, conjoin, mean_value
from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.script import SYMBOLS, every, induction, lemma, times, use
from derive.prover.core.totals import IntegralOver
from derive.prover.core.uses import read_value
from derive.prover.theories.integrals.convergence import dominated
from derive.prover.theories.integrals.estimates import against_primitive
from derive.prover.theories.integrals.lemmas import FROM, SERIES, F
from derive.prover.theories.integrals.rules import Body, by_primitive, moved, split_at
from derive.prover.theories.limits.lemmas import tends


def _read(text: str) -> Any:
    return read_value("", text, SYMBOLS)


def over(body: str, lo: str = "-oo", hi: str = "oo") -> str:
    return f"({body} for t in interval({lo}, {hi}))"


def step(rule: Callable[..., Fact | None], integrand: tuple[str, str, str], *texts: str) -> Callable[..., Fact | None]:
    """A rule applied to the integral of a body in t between two ends. Its other arguments may mention t."""

    def take(ctx: Context) -> Fact | None:
        ends = [None if end.endswith("oo") else _read(end) for end in integrand[1:]]
        body = Body.of(ctx, IntegralOver.between(*ends), _read(f"t -> {integrand[0]}"))
        return rule(body, *[o.apply(_read(f"t -> {text}"), as_poly(body.x)) for text in texts])

    return take


def _rises(body: Body, primitive: Any) -> Fact | None:
    return by_primitive(body, primitive, body.convergence())


def _compared(body: Body, primitive: Any, side: Any) -> Fact | None:
    return against_primitive(body, primitive, int(side.value))


_BELL, _GAMMA = "exp(-y*t**2)", "exp(z*log(t) - y*t)"
_TAIL, _PEAK = f"integral{over(_BELL, 'z')}", "(abs(z) + 2)**2/(4*y)"
_RATE = "y/(2*(abs(z) + 1))"
_BETA = "t**m*(1 - t)**n"


def _area(lo: str, hi: str | None = None, body: str = "f(t)") -> str:
    return f"integral({body} for t in reals if {lo} < t{f' < {hi}' if hi else ''})"


def _on_a_step(lo: str, hi: str, gap: str) -> list[Any]:
    """The tail from `lo` is a step and the tail from `hi`, and on the step the gap is nowhere negative."""
    return [
        step(split_at, ("f(t)", lo, "oo"), hi),
        use("integral_nonnegative", S=f"t -> {lo} < t < {hi}", f=f"t -> {gap}"),
        f"{_area(lo, hi, '1')} == 1",
        times(f"{_area(lo, hi, '1')} == 1", "f(k)"),
    ]


def _scaled(x: str, n: str = "n") -> str:
    return f"exp(-{x})*sum({x}**i/factorial(i) for i in range({n} + 1))"


def _by_the_mean_value(ctx: Context) -> Fact | None:
    x, y = _read("x"), _read("y")
    if not (between := with_proofs(ctx, mean_value(_read(f"t -> {_scaled('t')}"), x, y), effort=NORMAL)):
        return None
    point, rise = choose(between)
    ctx.add(rise)
    if not ctx.add(bound := ctx.rule("taylor_slope_below", LINEAR, x=point)) or not bound:
        return None
    slope = o.substitute(_read(f"exp(-x)*{_SLOPES}"), {x.atom: point})
    return conjoin(
        *filter(None, [rise, ctx.rule("small_multiple", LINEAR, x=slope, y=y - x, z=_read("exp(z)*z**n/factorial(n)"))])
    )


def _at_zero(ctx: Context) -> Fact:
    return congruence(_read(f"t -> {_scaled('t')}"), _read("x"), ZERO, assume(_read("x == 0")))


_SLOPES = "sum((i*x**(i - 1) - x**i)/factorial(i) for i in range(n + 1))"
_SMALL = "abs(x)*exp(abs(x))*abs(x)**{0}/factorial({0})"

LEMMAS = {
    "sqrt_below_tangent": lemma(
        "x >= 0; y > 0 ⊢ sqrt(x) <= (x/y + 1)*sqrt(y)/2", times("(sqrt(x) - sqrt(y))**2 >= 0", "1/sqrt(y) >= 0")
    ),
    "log_below_tangent": lemma("x > 0; y > 0 ⊢ log(x) <= log(y) + x/y - 1", use("log_tangent", x="x/y")),
    "series_below_integral": lemma(
        f"integrable{over('f(t)', 'a - 1')}; all(f(t) >= 0 for t in interval(a - 1, oo)); "
        f"all(f(u) <= f(t) for t in interval(a - 1, oo) for u in interval(t, oo)) ⊢ "
        f"{F} and {SERIES} <= {_area('a - 1')}",
        every(
            "k",
            f"k >= a ⊢ f(k) <= {_area('k - 1')} - {_area('k')}",
            *_on_a_step("k - 1", "k", "f(t) - f(k)"),
        ),
        every("k", f"k >= a ⊢ {_area('k - 1')} >= 0", use("integral_nonnegative", S="t -> t > k - 1")),
        use("series_below_potential", g=f"i -> {_area('i - 1')}"),
    ),
    "series_above_integral": lemma(
        f"{F}; integrable{over('f(t)', 'a')}; all(f(t) <= f(i) {FROM} for t in interval(i, oo)); "
        f"all({_area('i')} == g(i) {FROM}); {tends('g(i)', '0')} ⊢ {SERIES} >= g(a)",
        every(
            "k",
            "k >= a ⊢ f(k) >= g(k) - g(k + 1)",
            *_on_a_step("k", "k + 1", "f(k) - f(t)"),
            "g(k + 1) == " + _area("k + 1"),
        ),
        use("series_above_potential"),
    ),
    "gaussian_below": lemma(
        f"y > 0; k >= 0 ⊢ abs(x**k)*exp(z*x - y*x**2) <= factorial(k)*exp({_PEAK} - abs(x))",
        use("power_of_abs"),
        use("power_below_exponential", x="abs(x)"),
        times("(2*y*abs(x) - abs(z) - 2)**2 >= 0", "1/(4*y) >= 0"),
        use("abs_square"),
        times("abs(x)**2 - x**2 == 0", "y"),
        use("abs_product", y="z"),
        f"z*x - y*x**2 + abs(x) <= {_PEAK} - abs(x)",
        times(f"exp({_PEAK} - abs(x)) - exp(z*x - y*x**2 + abs(x)) >= 0", "factorial(k) >= 0"),
        times("factorial(k)*exp(abs(x)) - abs(x**k) >= 0", "exp(z*x - y*x**2) >= 0"),
    ),
    "gaussian_converges": lemma(
        f"y > 0; k >= 0 ⊢ integrable{over('t**k*exp(z*t - y*t**2)')}",
        f"integrable{over(f'factorial(k)*exp({_PEAK} - abs(t))')}",
        every(
            "t",
            f"⊢ abs(t**k*exp(z*t - y*t**2)) <= factorial(k)*exp({_PEAK} - abs(t))",
            use("gaussian_below", x="t"),
            use("abs_product", x="t**k", y="exp(z*t - y*t**2)"),
            times("abs(exp(z*t - y*t**2)) - exp(z*t - y*t**2) == 0", "abs(t**k)"),
        ),
        use(
            "has_integral_dominated",
            S="t -> True",
            f="t -> t**k*exp(z*t - y*t**2)",
            g=f"t -> factorial(k)*exp({_PEAK} - abs(t))",
        ),
    ),
    "log_below_line": lemma(
        f"x >= 1; y > 0 ⊢ z*log(x) <= y*x/2 - (abs(z) + 1)*log({_RATE})",
        times("abs(z) + 1 - z >= 0", "log(x) >= 0"),
        use("log_tangent", x=f"x*{_RATE}"),
        use("log_product", y=_RATE),
        times(f"x*{_RATE} - log(x) - log({_RATE}) >= 0", "abs(z) + 1 >= 0"),
        times("(abs(z) + 1)/(abs(z) + 1) - 1 == 0", "x*y/2"),
    ),
    "gamma_converges": lemma(
        f"y > 0; z > -1 ⊢ integrable{over(_GAMMA, '0')}",
        step(dominated, (_GAMMA, "0", "1"), "exp(z*log(t))"),
        every("t", f"t > 1 ⊢ {_GAMMA} <= exp(-y*t/2 - (abs(z) + 1)*log({_RATE}))", use("log_below_line", x="t")),
        step(dominated, (_GAMMA, "1", "oo"), f"exp(-y*t/2 - (abs(z) + 1)*log({_RATE}))"),
        step(split_at, (_GAMMA, "0", "oo"), "1"),
    ),
    "gamma_integral": lemma(
        f"y > 0; k >= 0 ⊢ integral{over('exp(k*log(t) - y*t)', '0')} == factorial(k)*exp(-k*log(y))/y",
        induction("k", "0", use("factorial_step")),
    ),
    "beta_integral": lemma(
        f"m >= 0; n >= 0 ⊢ integral{over(_BETA, '0', '1')} == factorial(m)*factorial(n)/factorial(m + n + 1)",
        induction(
            "n",
            "0",
            step(
                _rises,
                (f"(m + n + 2)*t**m*(1 - t)**(n + 1) - (n + 1)*{_BETA}", "0", "1"),
                "t**(m + 1)*(1 - t)**(n + 1)",
            ),
            use("factorial_step", k="n"),
            use("factorial_step", k="m + n + 1"),
        ),
    ),
    "gaussian_scaled": lemma(
        f"y > 0 ⊢ integral{over(_BELL)} == integral{over('exp(-t**2/2)')}/sqrt(2*y)",
        step(moved, (_BELL, "-oo", "oo"), "1/sqrt(2*y)", "0"),
    ),
    "gaussian_half": lemma(
        f"y > 0 ⊢ integral{over(_BELL, '0')} == integral{over(_BELL)}/2",
        step(split_at, (_BELL, "-oo", "oo"), "0"),
        step(moved, (_BELL, "-oo", "0"), "-1", "0"),
    ),
    "mills_above": lemma(
        f"y > 0; z > 0 ⊢ {_TAIL} <= exp(-y*z**2)/(2*y*z)", step(_compared, (_BELL, "z", "oo"), f"-{_BELL}/(2*y*z)", "1")
    ),
    "mills_below": lemma(
        f"y > 0; z >= 0 ⊢ {_TAIL} >= z*exp(-y*z**2)/(1 + 2*y*z**2)",
        step(_compared, (_BELL, "z", "oo"), f"-t*{_BELL}/(1 + 2*y*t**2)", "-1"),
    ),
    "gaussian_tail_above": lemma(
        f"y > 0; z >= 0 ⊢ {_TAIL} <= exp(-y*z**2)*integral{over(_BELL, '0')}",
        step(moved, (_BELL, "z", "oo"), "1", "z"),
        use("integral_nonnegative", S="t -> t > 0", f="t -> exp(-y*z**2 - y*t**2) - exp(-y*(t + z)**2)"),
    ),
    "log_of_quotient": lemma(
        "x > 0; y > 0; z*y == x ⊢ log(z) == log(x) - log(y)",
        use("positive_factor", x="y", y="z"),
        use("log_product", x="z"),
    ),
    "product_within": lemma(
        "abs(x) <= y; abs(z) <= u ⊢ abs(x*z) <= y*u",
        use("abs_product", y="z"),
        times("y - abs(x) >= 0", "abs(z) >= 0"),
        times("u - abs(z) >= 0", "y >= 0"),
    ),
    "factorial_cancelled": lemma("k >= 1 ⊢ k/factorial(k) == 1/factorial(k - 1)", use("factorial_step", k="k - 1")),
    "inverse_factorial_below": lemma(
        "k >= 1 ⊢ 1/factorial(k) <= exp(k - k*log(k))",
        use("factorial_above"),
        use("inverse_monotone", x="exp(k*log(k) - k)", y="factorial(k)"),
    ),
    "taylor_slopes": lemma(
        f"n >= 0 ⊢ {_SLOPES} == -x**n/factorial(n)",
        induction(
            "n",
            "0",
            use("sum_split", a="0", m="n + 1", b="n + 2", f="i -> (i*x**(i - 1) - x**i)/factorial(i)"),
            use("factorial_cancelled", k="n + 1"),
            times("(n + 1)/factorial(n + 1) - 1/factorial(n) == 0", "x**n"),
        ),
    ),
    "taylor_slope_below": lemma(
        f"n >= 0; abs(x) <= z ⊢ abs(exp(-x)*{_SLOPES}) <= exp(z)*z**n/factorial(n)",
        use("taylor_slopes"),
        times(f"{_SLOPES} + x**n/factorial(n) == 0", "exp(-x)"),
        use("power_of_abs", k="n"),
        "abs(x)**n <= z**n",
        times("z**n - x**n >= 0", "exp(-x)/factorial(n) >= 0"),
        times("z**n + x**n >= 0", "exp(-x)/factorial(n) >= 0"),
        times("exp(z) - exp(-x) >= 0", "z**n/factorial(n) >= 0"),
    ),
    "taylor_step": lemma(
        f"n >= 0; -z <= x; x < y; y <= z ⊢ abs({_scaled('y')} - {_scaled('x')}) <= (y - x)*exp(z)*z**n/factorial(n)",
        _by_the_mean_value,
    ),
    "taylor_at_zero": lemma(
        f"n >= 0 ⊢ {_scaled('0')} == 1",
        induction("n", "0", use("sum_split", a="0", m="n + 1", b="n + 2", f="i -> 0**i/factorial(i)")),
    ),
    "taylor_remainder": lemma(
        f"n >= 0 ⊢ abs({_scaled('x')} - 1) <= {_SMALL.format('n')}",
        use("taylor_at_zero"),
        every(
            "k",
            f"x > 0 ⊢ abs({_scaled('x')} - 1) <= {_SMALL.format('n')}",
            use("taylor_step", x="0", y="x", z="abs(x)"),
            times("abs(x) - x == 0", "exp(abs(x))*abs(x)**n/factorial(n)"),
        ),
        every(
            "k",
            f"x < 0 ⊢ abs({_scaled('x')} - 1) <= {_SMALL.format('n')}",
            use("taylor_step", y="0", z="abs(x)"),
            times("abs(x) + x == 0", "exp(abs(x))*abs(x)**n/factorial(n)"),
        ),
        every("k", f"x == 0 ⊢ {_scaled('x')} == 1", _at_zero),
        f"{_SMALL.format('n')} >= 0",
    ),
    "exponential_series": lemma(
        "⊢ sum(x**i/factorial(i) for i in naturals) == exp(x)",
        "summable(x**i/factorial(i) for i in naturals)",
        "summable(abs(x)**i/factorial(i) for i in naturals)",
        use("terms_vanish", a="0", f="i -> abs(x)**i/factorial(i)"),
        use("limit_scaled", f="i -> abs(x)**i/factorial(i)", x="0", y="abs(x)*exp(abs(x))"),
        every("n", f"n >= 0 ⊢ abs({_scaled('x')} - 1) <= {_SMALL.format('n')}", use("taylor_remainder")),
        use("limit_squeezed", f=f"l -> {_scaled('x', 'l')}", x="1", g=f"l -> {_SMALL.format('l')}"),
        use("limit_scaled", f=f"l -> {_scaled('x', 'l')}", x="1", y="exp(x)"),
        use("limit_shifted", f=f"l -> exp(x)*{_scaled('x', 'l')}", x="exp(x)", k="-1"),
        use(
            "series_value",
            a="0",
            m="0",
            f="i -> x**i/factorial(i)",
            g=f"l -> exp(x)*{_scaled('x', 'l - 1')}",
            x="exp(x)",
        ),
    ),
}
