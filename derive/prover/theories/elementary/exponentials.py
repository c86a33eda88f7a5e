"""Chords and parabolas above exp, and the least value of exp of a quadratic."""

from derive.prover.core.script import at, every, lemma, times, use

_U = "((u - x)/(y - x))"
_RATE = "(x/(v + x*y/3))"

LEMMAS = {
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
    "bernstein_parabola": lemma("x <= y; y < 3 ⊢ exp(x) <= 1 + x + x**2/(2*(1 - y/3))"),
    "bennett_parabola": lemma(
        "x <= y; y > 0 ⊢ exp(x) <= 1 + x + x**2*(exp(y) - 1 - y)/y**2",
        "x > 0 or exp(x) <= 1 + x + x**2/2",
        times("(exp(y) - 1 - y)/y**2 >= 1/2", "x**2 >= 0"),
        "x <= 0 or (exp(x) - 1 - x)/x**2 <= (exp(y) - 1 - y)/y**2",
        "x <= 0 or exp(x) <= 1 + x + x**2*(exp(y) - 1 - y)/y**2",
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
    "bernstein_rate": lemma(
        f"w <= v; v > 0; x >= 0; y >= 0 ⊢ {_RATE} >= 0 and {_RATE}*y < 3 and "
        f"w*{_RATE}**2/(2*(1 - {_RATE}*y/3)) - {_RATE}*x <= -x*{_RATE}/2"
    ),
}
