"""Bounds on the moment generating function of a bounded variable."""

from derive.prover.core.script import almost, at, clause, each, every, lemma, times, use
from derive.prover.core.uses import bound
from derive.prover.theories.sums.lemmas import EACH

_U = "((u - x)/(y - x))"
_SHARE = "((X - x)/(y - x))"
_BOUNDED = "integrable(X); integrable(X**2); P(X > y) == 0"
_MGF = "E(exp(z*X)) <= exp(z*E(X) + E((X - u)**2)*"
_BERNSTEIN, _BENNETT = "z**2/(2*(1 - z*(y - u)/3))", "(exp(z*(y - u)) - 1 - z*(y - u))/(y - u)**2"
_TERMS = f"independent(Z(i) {EACH}); all(integrable(Z(i)**2) {EACH}); all(P(Z(i) > E(Z(i)) + y) == 0 {EACH})"
_DEVIATION, _RATE = f"sum(Z(i) - E(Z(i)) {EACH})", "(x/(v + x*y/3))"
_INSIDE = "P(not x <= X <= y) == 0"

LEMMAS = {
    "mean_of_root": lemma(
        "integrable(X); X >= 0 ⊢ E(sqrt(X)) <= sqrt(E(X))",
        bound("E(sqrt(X))", cost=0.5),
        use("integrable_sqrt"),
        "(sqrt(X) - E(sqrt(X)))**2 >= 0",
        "X - 2*sqrt(X)*E(sqrt(X)) + E(sqrt(X))**2 >= 0",
        use("mean_nonnegative", X="X - 2*sqrt(X)*E(sqrt(X)) + E(sqrt(X))**2"),
        use("sqrt_at_least", x="E(X)", y="E(sqrt(X))"),
    ),
    "mean_of_log": lemma(
        "integrable(X); integrable(log(X)); X > 0 ⊢ E(log(X)) <= log(E(X))", bound("E(log(X))", cost=0.8)
    ),
    "exp_chord": lemma(
        "0 <= u; u <= 1 ⊢ exp(x + u*(y - x)) <= (1 - u)*exp(x) + u*exp(y)",
        use("exp_tangent_at", y="x + u*(y - x)"),
        use("exp_tangent_at", x="y", y="x + u*(y - x)"),
        times("exp(x) >= exp(x + u*(y - x))*(1 - u*(y - x))", "1 - u >= 0"),
        times("exp(y) >= exp(x + u*(y - x))*(1 + (1 - u)*(y - x))", "u >= 0"),
    ),
    "share_of_range": lemma(
        f"x <= u; u <= y ⊢ 0 <= {_U} <= 1 and {_U}*(y - x) == u - x",
        f"x != y or {_U} == 0",
        f"x != y or {_U}*(y - x) == u - x",
        f"x >= y or 0 <= {_U} <= 1",
        f"x >= y or {_U}*(y - x) == u - x",
    ),
    "exp_below_chord": lemma(
        f"x <= u; u <= y ⊢ exp(z*u) <= (1 - {_U})*exp(z*x) + {_U}*exp(z*y)",
        use("share_of_range"),
        use("exp_chord", x="z*x", y="z*y", u=f"{_U}"),
        times(f"{_U}*(y - x) == u - x", "z"),
        use("exp_monotone", x="z*u", y=f"z*x + {_U}*z*(y - x)"),
    ),
    "mgf_below_chord": lemma(
        f"{_INSIDE} ⊢ E(exp(z*X)) <= (1 - E({_SHARE}))*exp(z*x) + E({_SHARE})*exp(z*y)",
        almost(use("exp_below_chord", u="X")),
    ),
    "mgf_of_two_points": lemma("0 <= u; u <= 1 ⊢ 1 - u + u*exp(x) <= exp(u*x + x**2/8)"),
    "hoeffding_chord": lemma(
        f"x <= u; u <= y ⊢ (1 - {_U})*exp(z*x) + {_U}*exp(z*y) <= exp(z*u + z**2*(y - x)**2/8)",
        use("share_of_range"),
        use("mgf_of_two_points", u=f"{_U}", x="z*(y - x)"),
        times(
            f"1 - {_U} + {_U}*exp(z*(y - x)) <= exp({_U}*z*(y - x) + z**2*(y - x)**2/8)",
            "exp(z*x) > 0",
        ),
        times(f"{_U}*(y - x) == u - x", "z"),
        use("exp_monotone", x=f"z*x + {_U}*z*(y - x) + z**2*(y - x)**2/8", y="z*u + z**2*(y - x)**2/8"),
    ),
    "hoeffding": lemma(
        f"{_INSIDE} ⊢ E(exp(z*X)) <= exp(z*E(X) + z**2*(y - x)**2/8)",
        use("mgf_below_chord"),
        use("hoeffding_chord", u="E(X)"),
    ),
    "mgf_chord_exponent": lemma(
        "P(not 0 <= X <= y) == 0 ⊢ E(exp(z*X)) <= exp(E(X)/y*(exp(z*y) - 1))",
        use("mgf_below_chord", x="0"),
        use("exp_tangent", x="E(X)/y*(exp(z*y) - 1)"),
    ),
    "mgf_below_parabola": lemma(
        f"integrable(X); integrable(X**2); P(exp(z*(X - u)) > 1 + z*(X - u) + v*(X - u)**2) == 0 ⊢ {_MGF}v)",
        use("exp_tangent", x="z*(E(X) - u) + v*E((X - u)**2)"),
        use("integrable_almost_dominated", X="exp(z*(X - u))", Y="1 + z*(X - u) + v*(X - u)**2"),
        almost("exp(z*(X - u)) <= 1 + z*(X - u) + v*(X - u)**2"),
        times("E(exp(z*(X - u))) <= exp(z*(E(X) - u) + v*E((X - u)**2))", "exp(z*u) > 0"),
    ),
    "bernstein_parabola": lemma("x <= y; y < 3 ⊢ exp(x) <= 1 + x + x**2/(2*(1 - y/3))"),
    "bennett_parabola": lemma(
        "x <= y; y > 0 ⊢ exp(x) <= 1 + x + x**2*(exp(y) - 1 - y)/y**2",
        "x > 0 or exp(x) <= 1 + x + x**2/2",
        times("(exp(y) - 1 - y)/y**2 >= 1/2", "x**2 >= 0"),
        "x <= 0 or (exp(x) - 1 - x)/x**2 <= (exp(y) - 1 - y)/y**2",
        "x <= 0 or exp(x) <= 1 + x + x**2*(exp(y) - 1 - y)/y**2",
    ),
    "bernstein": lemma(
        f"{_BOUNDED}; z >= 0; z*(y - u) < 3 ⊢ {_MGF}{_BERNSTEIN})",
        "X > y or z*(X - u) <= z*(y - u)",
        clause("bernstein_parabola", x="z*(X - u)", y="z*(y - u)"),
        use("mgf_below_parabola", v=_BERNSTEIN),
    ),
    "bennett": lemma(
        f"{_BOUNDED}; z > 0; y > u ⊢ {_MGF}{_BENNETT})",
        "X > y or z*(X - u) <= z*(y - u)",
        clause("bennett_parabola", x="z*(X - u)", y="z*(y - u)"),
        f"X > y or exp(z*(X - u)) <= 1 + z*(X - u) + {_BENNETT}*(X - u)**2",
        use("mgf_below_parabola", v=_BENNETT),
    ),
    "best_rate": lemma(
        "all(y <= u*exp(w*t**2 - z*t) for t in reals if t > 0); y <= 1; u >= 1; 0 <= x; x <= z; w <= v; v >= 0 ⊢ "
        "y <= u*exp(-x**2/(4*v))",
        every(
            "k",
            "x > 0 and v > 0 ⊢ y <= u*exp(-x**2/(4*v))",
            "x/(2*v) > 0",
            at("x/(2*v)"),
            times("exp(w*(x/(2*v))**2 - z*x/(2*v)) <= exp(-x**2/(4*v))", "u >= 0"),
        ),
        *[
            every("k", f"{zero} == 0 ⊢ u*exp(-x**2/(4*v)) == u", use("equal_values", x=zero, y="0", g=f"t -> {value}"))
            for zero, value in (("x", "u*exp(-t**2/(4*v))"), ("v", "u*exp(-x**2/(4*t))"))
        ],
    ),
    "gaussian_at_most": lemma(
        "u > 0; y > 0; w > 0; w*(log(u) - log(y)) <= x**2 ⊢ u*exp(-x**2/w) <= y",
        "-x**2/w <= log(y) - log(u)",
        use("exp_monotone", x="-x**2/w", y="log(y) - log(u)"),
        times("exp(-x**2/w) <= y/u", "u > 0"),
    ),
    "bernstein_sum": lemma(
        f"{_TERMS}; u >= 0; u*y < 3 ⊢ E(exp(u*{_DEVIATION})) <= exp(sum(Var(Z(i)) {EACH})*u**2/(2*(1 - u*y/3)))",
        each(
            "j",
            "E(exp(u*Z(j))) <= exp(u*E(Z(j)) + Var(Z(j))*u**2/(2*(1 - u*y/3)))",
            use("bernstein", X="Z(j)", z="u", u="E(Z(j))", y="E(Z(j)) + y"),
        ),
        use("mgf_of_sum", Z="i -> u*Z(i)", f="i -> exp(u*E(Z(i)) + Var(Z(i))*u**2/(2*(1 - u*y/3)))"),
    ),
    "bernstein_rate": lemma(
        f"w <= v; v > 0; x >= 0; y >= 0 ⊢ {_RATE} >= 0 and {_RATE}*y < 3 and "
        f"w*{_RATE}**2/(2*(1 - {_RATE}*y/3)) - {_RATE}*x <= -x*{_RATE}/2"
    ),
    "bernstein_tail": lemma(
        f"{_TERMS}; sum(Var(Z(i)) {EACH}) <= v; v > 0; x >= 0; y >= 0; not z in A or {_DEVIATION} >= x ⊢ "
        f"P(z in A) <= exp(-x*{_RATE}/2)",
        use("bernstein_rate", w=f"sum(Var(Z(i)) {EACH})"),
        use("chernoff", X=f"{_DEVIATION} - x", z=_RATE, y="z"),
        use("bernstein_sum", u=_RATE),
        times(
            f"E(exp({_RATE}*{_DEVIATION})) <= exp(sum(Var(Z(i)) {EACH})*{_RATE}**2/(2*(1 - {_RATE}*y/3)))",
            f"exp(-{_RATE}*x) > 0",
        ),
    ),
}
