"""Bounds on the moment generating function of a bounded variable."""

from derive.prover.core.script import almost, lemma, times, use

_U = "((u - x)/(y - x))"
_SHARE = "((X - x)/(y - x))"
_INSIDE = "P(not x <= X <= y) == 0"

LEMMAS = {
    "mean_of_root": lemma(
        "integrable(X); X >= 0 ⊢ E(sqrt(X)) <= sqrt(E(X))",
        use("integrable_sqrt"),
        "(sqrt(X) - E(sqrt(X)))**2 >= 0",
        "X - 2*sqrt(X)*E(sqrt(X)) + E(sqrt(X))**2 >= 0",
        use("mean_nonnegative", X="X - 2*sqrt(X)*E(sqrt(X)) + E(sqrt(X))**2"),
        use("sqrt_at_least", x="E(X)", y="E(sqrt(X))"),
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
        "P(not 0 <= X <= 1) == 0 ⊢ E(exp(z*X)) <= exp(E(X)*(exp(z) - 1))",
        use("mgf_below_chord", x="0", y="1"),
        use("exp_tangent", x="E(X)*(exp(z) - 1)"),
    ),
}
