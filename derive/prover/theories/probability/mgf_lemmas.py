"""Bounds on the moment generating function of a bounded variable."""

from derive.prover.core.script import almost, clause, each, every, lemma, times, use
from derive.prover.core.uses import bound
from derive.prover.theories.sums.lemmas import EACH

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
    "mgf_below_chord": lemma(
        f"{_INSIDE} ⊢ E(exp(z*X)) <= (1 - E({_SHARE}))*exp(z*x) + E({_SHARE})*exp(z*y)",
        almost(use("exp_below_chord", u="X")),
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
    "bernstein": lemma(
        f"{_BOUNDED}; z >= 0; z*(y - u) < 3 ⊢ {_MGF}{_BERNSTEIN})",
        "X > y or z*(X - u) <= z*(y - u)",
        clause("bernstein_parabola", x="z*(X - u)", y="z*(y - u)"),
        use("mgf_below_parabola", v=_BERNSTEIN),
    ),
    "bennett_at_a_positive_rate": lemma(
        f"{_BOUNDED}; z > 0; y > u ⊢ {_MGF}{_BENNETT})",
        "X > y or z*(X - u) <= z*(y - u)",
        clause("bennett_parabola", x="z*(X - u)", y="z*(y - u)"),
        f"X > y or exp(z*(X - u)) <= 1 + z*(X - u) + {_BENNETT}*(X - u)**2",
        use("mgf_below_parabola", v=_BENNETT),
    ),
    "bennett": lemma(
        f"{_BOUNDED}; z >= 0; y > u ⊢ {_MGF}{_BENNETT})",
        every("k", f"z > 0 ⊢ {_MGF}{_BENNETT})", use("bennett_at_a_positive_rate")),
        every("k", f"z <= 0 ⊢ {_MGF}{_BENNETT})", use("substitution", x="z", y="0", S=f"z -> {_MGF}{_BENNETT})")),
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
