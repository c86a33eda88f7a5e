"""Lemmas on vectors and matrices."""

from functools import reduce

from derive.kernel import (
    TRUTH,
    Fact,
    assume,
    choose,
    combine,
    congruence,
    discharge,
    generalize,
    resolve,
    specialize,
    split,
)
from derive.kernel import operators as o
from derive.kernel.formulas import eq, gt, negate
from derive.kernel.lowering import symbol_of
from derive.kernel.nodes import ONE, ZERO, as_poly
from derive.prover.core.context import NORMAL, Context, for_all, with_proofs
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.script import SYMBOLS, each, every, induction, lemma, read, times, use
from derive.prover.core.totals import RangeSum
from derive.prover.core.uses import always, bound
from derive.prover.theories.matrices import pivots
from derive.prover.theories.matrices.forms import as_code, euclidean
from derive.prover.theories.matrices.hints import applied, at_vector, for_all_vectors, on_vectors, schwarz
from derive.prover.theories.matrices.networks import PLACE
from derive.prover.theories.matrices.orders import forms
from derive.prover.theories.sums.lemmas import EACH

_PEAK = f"max(abs(g(i)) {EACH})"


def _at_ones(ctx: Context) -> Fact | None:
    return combine((1, form.at(ctx, ONE)) for form in forms(ctx, []))


def _at_a_short_step(ctx: Context) -> Fact | None:
    """Where x is negative: the error is at most -x/3 times a step that is short enough, as is the quadratic term."""
    small, bounded = sorted(ctx.universals, key=lambda fact: -fact.formula.height)[:2]
    x, y = (read(name) for name in "xy")
    inner = ctx.assuming(negative := gt(-x))
    rate = -x * o.inverse(ONE * 3)
    reach, within = choose(resolve(specialize(small, rate), inner.prove(gt(rate)) or TRUTH))
    inner.add(within)
    t = o.maximum(o.inverse(reach), ONE + o.absolute(y) * o.inverse(rate))
    step = ctx.instance("short_step", x=rate, y=y, u=reach, z=t)
    inner.add(with_proofs(inner, step, effort=NORMAL))
    (near,) = (part for part in split(within) if part.formula.op == "all")
    for fact in (near, bounded):
        instance = specialize(fact, o.inverse(t))
        inner.add(resolve(instance, *filter(None, (inner.known.get(negate(part)) for part in instance.formula.args))))
    error = o.at(symbol_of(SYMBOLS["g"]), o.inverse(t))
    falsehood = inner.rule("slope_at_a_step", NORMAL, z=o.inverse(t), u=error)
    return falsehood and discharge(negative, resolve(falsehood, assume(negative)))


def _along_the_chord(ctx: Context) -> Fact | None:
    (convex, *_), texts = [fact for fact in ctx.universals if fact.formula.height > 2], ("vx", "vy")
    for point in (o.apply(read(text), as_poly(PLACE)) for text in texts):
        convex = specialize(convex, as_code(point))
    return specialize(convex, read("x/(x + y)"))


def _row_by_row(ctx: Context) -> Fact | None:
    rows, code = RangeSum((ZERO, read("m"))), ctx.session.fresh()
    inner, i = rows.inside(ctx)
    (form,), some = euclidean(inner, read("n")), o.coordinate(as_poly(code), as_poly(PLACE))
    fact = rows.lift(ctx, form.schwarz(inner, o.apply(read("MD"), as_poly(i), as_poly(PLACE)), some))
    goal = o.substitute(
        read("norm(MD @ vx)**2 <= sqrt(norm(MD)**2)**2*norm(vx)**2"),
        {symbol_of(SYMBOLS["vx"]): o.function(PLACE, some)},
    )
    known = ctx.child()
    known.add(fact and simplified_fact(ctx, fact))
    return (proof := known.prove(goal, NORMAL)) and generalize(code, proof)


_UPDATED, _GROWTH = "MA + outer(vx, vy)", "1 + inner(inv(MA) @ vx, vy)"
_UPDATED_INVERSE = f"inv(MA) - outer(inv(MA) @ vx, vy @ inv(MA))/({_GROWTH})"


def _across_three_points(ctx: Context) -> Fact | None:
    return reduce(specialize, map(read, ("u", "v", _SHARE)), ctx.universals[0])


_SHARE, _SLOPE = "((v - x)/(v - u))", "sup((f(x) - f(t))/(x - t) for t in reals if t < x)"
_CHORDS = {"S": "t -> t < x", "f": "t -> (f(x) - f(t))/(x - t)"}
_STEPS = "for t in reals if 0 < t <= 1"
_WEIGHT, _TOTAL = f"sum(g(i) {EACH})", f"sum(g(i)*XS[i] {EACH})"
_NEXT = {name: text.replace("(a, b)", "(a, b + 1)") for name, text in {"weight": _WEIGHT, "total": _TOTAL}.items()}
_WEIGHTED = f"all(g(i) >= 0 {EACH})"


def _one_more_point(ctx: Context) -> Fact | None:
    """The lemma on two points, at the mean so far and the next point."""
    weight, more, last = read(_WEIGHT), read(_NEXT["weight"]), read("g(b)")
    means = {"vx": read(f"{_TOTAL}/{_WEIGHT}"), "vz": read(f"{_NEXT['total']}/{_NEXT['weight']}")}
    k = ctx.for_each(ZERO, read("n"))[1]
    members, term = (
        o.substitute(read(f"i -> {text}"), {symbol_of(SYMBOLS["k"]): as_poly(k)})
        for text in ("XS[i, k]", "g(i)*XS[i, k]")
    )
    grown = ctx.known.get(eq(more - weight - last)) or TRUTH
    parts = [
        (1, ctx.rule("weighted_sum_vanishes", NORMAL, f=members, b=read("b + 1"))),
        (-1, ctx.rule("weighted_sum_vanishes", NORMAL, f=members)),
        (1, ctx.rule("sum_split", m=read("b"), b=read("b + 1"), f=term)),
        (-o.apply(means["vz"], as_poly(k)), grown),
    ]
    each_entry = for_all(k, ZERO, read("n"), combine((c, fact or TRUTH) for c, fact in parts))
    instance = ctx.instance("convex_two_points", x=weight, y=last, vy=read("XS[b]"), **means)
    fact = with_proofs(ctx, instance, each_entry, effort=NORMAL)
    return fact and combine([(1, fact), (-read(f"fv({_NEXT['total']}/{_NEXT['weight']})"), grown)])


def _at_weight_one(ctx: Context) -> Fact | None:
    weight = read(_WEIGHT)
    return congruence(read(f"t -> t*fv({_TOTAL}/t)"), weight, ONE, ctx.known[eq(weight - 1)])


LEMMAS = {
    "squared_norm_nonnegative": lemma("⊢ norm(vx)**2 >= 0"),
    "hoelder": lemma(
        f"⊢ abs(sum(f(i)*g(i) {EACH})) <= sum(abs(f(i)) {EACH})*{_PEAK}",
        each(
            "j",
            f"abs(f(j)*g(j)) <= abs(f(j))*{_PEAK}",
            use("magnitude_of_product", x="f(j)", y="g(j)", u="abs(f(j))", v=_PEAK),
        ),
        use("magnitude_of_total", f="l -> f(l)*g(l)", g=f"l -> abs(f(l))*{_PEAK}"),
    ),
    "hoelder_in_ball": lemma(
        f"a < b; sum(abs(f(i)) {EACH}) <= x ⊢ sum(f(i)*g(i) {EACH}) <= x*{_PEAK}",
        use("hoelder"),
        times(f"x - sum(abs(f(i)) {EACH}) >= 0", f"{_PEAK} >= 0"),
    ),
    "undone": on_vectors("MA @ MB == eye(n); vy == MB @ vx ⊢ vx == MA @ vy"),
    "cancel_left": on_vectors(
        "det(MA) != 0; MA @ vx == 0 ⊢ vx == 0",
        use("matrix_inverse"),
        use("undone", MA="inv(MA)", MB="MA", vy="0*vx"),
    ),
    "cancel_right": on_vectors(
        "det(MA) != 0; vx @ MA == 0 ⊢ vx == 0",
        use("matrix_inverse"),
        use("undone", MA="inv(MA).T", MB="MA.T", vy="0*vx"),
    ),
    "inverse_symmetric": on_vectors("det(MA) != 0; MA == MA.T ⊢ inv(MA) == inv(MA).T"),
    "det_equal": on_vectors(
        "MA == MB ⊢ det(MA) == det(MB)",
        use("det_product", MB="eye(n)", MC="MB"),
        use("det_rank_one", vx="0*vx"),
        times("det(eye(n)) == 1", "det(MA)"),
    ),
    "det_update": on_vectors(
        "det(MA) != 0 ⊢ det(MA + outer(vx, vy)) == det(MA)*(1 + inner(inv(MA) @ vx, vy))",
        use("det_product", MB="eye(n) + outer(inv(MA) @ vx, vy)", MC="MA + outer(vx, vy)"),
        use("det_rank_one", vx="inv(MA) @ vx"),
        times("det(eye(n) + outer(inv(MA) @ vx, vy)) == 1 + inner(inv(MA) @ vx, vy)", "det(MA)"),
    ),
    "right_inverse": on_vectors("det(MA) != 0; MA @ MB == eye(n) ⊢ inv(MA) == MB"),
    "inverse_update": on_vectors(
        f"det(MA) != 0; det({_UPDATED}) != 0 ⊢ inv({_UPDATED}) == {_UPDATED_INVERSE}",
        use("det_update"),
        f"{_GROWTH} != 0",
        f"({_UPDATED}) @ ({_UPDATED_INVERSE}) == eye(n)",
        use("right_inverse", MA=_UPDATED, MB=_UPDATED_INVERSE),
    ),
    "opnorm_below_frobenius": on_vectors(
        "⊢ opnorm(MD) <= norm(MD)",
        bound("opnorm(MD)", cost=1.5),
        _row_by_row,
        use("opnorm_least", x="norm(MD)"),
    ),
    "entry_below_norm": lemma(
        "0 <= j; j < n ⊢ abs(vx[j]) <= norm(vx)",
        use("term_below_sum", a="0", b="n", f="i -> vx[i]**2"),
        use("sqrt_at_least", x="norm(vx)**2", y="abs(vx[j])"),
    ),
    "zero_norm": lemma("norm(vx) <= 0 ⊢ vx == 0", every("j", "0 <= j < n ⊢ vx[j] == 0", use("entry_below_norm"))),
    "zero_frobenius_norm": lemma(
        "norm(MD) <= 0 ⊢ MD == 0",
        use("sqrt_square", x="norm(MD)**2"),
        times("norm(MD) == 0", "norm(MD)"),
        every(
            "k",
            "0 <= k < m ⊢ MD[k] == 0",
            use("term_below_sum", a="0", b="m", j="k", f="i -> norm(MD[i])**2"),
            use("sqrt_at_most", x="norm(MD[k])**2", y="0"),
            use("zero_norm", vx="MD[k]"),
        ),
    ),
    "zero_square": lemma("norm(vx)**2 <= 0 ⊢ vx == 0", use("sqrt_at_most", x="norm(vx)**2", y="0"), use("zero_norm")),
    "entrywise_hoelder": lemma(
        "all(abs(MD[i, l]) <= x for i in range(m) for l in range(n)) ⊢ "
        "abs(inner(vw, MD @ vx)) <= x*norm(vw, 1)*norm(vx, 1)",
        every(
            "k",
            "0 <= k < m ⊢ abs(vw[k]*(MD @ vx)[k]) <= abs(vw[k])*x*norm(vx, 1)",
            every(
                "j",
                "0 <= j < n ⊢ abs(MD[k, j]*vx[j]) <= x*abs(vx[j])",
                use("magnitude_of_product", x="MD[k, j]", y="vx[j]", u="x", v="abs(vx[j])"),
            ),
            use("magnitude_of_total", a="0", b="n", f="i -> MD[k, i]*vx[i]", g="i -> x*abs(vx[i])"),
            use("magnitude_of_product", x="vw[k]", y="(MD @ vx)[k]", u="abs(vw[k])", v="x*norm(vx, 1)"),
        ),
        use("magnitude_of_total", a="0", b="m", f="i -> vw[i]*(MD @ vx)[i]", g="i -> abs(vw[i])*x*norm(vx, 1)"),
    ),
    "root_below_cofactor": lemma("x >= 0; y >= 0; x <= sqrt(x)*y ⊢ sqrt(x) <= y", use("sqrt_square")),
    "product_of_complements": on_vectors(
        "psd(MA); psd(x*eye(n) - MA) ⊢ norm(MA @ vx)**2 <= x*inner(vx, MA @ vx)",
        schwarz("vx", "MA @ vx"),
        "inner(vx, MA @ vx) >= 0",
        "inner(vx, MA @ vx) <= x*norm(vx)**2",
        "inner(MA @ vx, MA @ (MA @ vx)) <= x*norm(MA @ vx)**2",
        "norm(vx)**2 >= 0",
        "x*inner(vx, MA @ vx) >= 0",
    ),
    "sum_of_complements": on_vectors(
        "n >= 1; psd(MA); psd(x*eye(n) - MA) ⊢ x >= 0",
        _at_ones,
        use("sum_count", a="0", b="n"),
        "x*n >= 0",
    ),
    "opnorm_stretches": on_vectors(
        "⊢ norm(MD @ vx) <= opnorm(MD)*norm(vx)",
        use("opnorm_bound"),
        "norm(MD @ vx)**2 <= opnorm(MD)**2*norm(vx)**2",
        use("sqrt_square", x="norm(vx)**2"),
        use("sqrt_at_most", x="norm(MD @ vx)**2", y="opnorm(MD)*norm(vx)"),
    ),
    "form_within_opnorm": on_vectors(
        "⊢ -opnorm(MA)*norm(vx)**2 <= inner(vx, MA @ vx) <= opnorm(MA)*norm(vx)**2",
        use("opnorm_stretches", m="n", MD="MA"),
        schwarz("vx", "MA @ vx", "n"),
        times("opnorm(MA)*norm(vx) - norm(MA @ vx) >= 0", "norm(vx) >= 0"),
        times("sqrt(norm(vx)**2)**2 == norm(vx)**2", "opnorm(MA)"),
    ),
    "squares_below_peak": lemma(
        f"a <= b ⊢ sum(g(i)**2 {EACH}) <= (b - a)*{_PEAK}**2",
        each(
            "j",
            f"g(j)**2 <= {_PEAK}**2",
            use("abs_square", x="g(j)"),
            use("square_monotone", x="abs(g(j))", y=_PEAK),
        ),
        use("sum_nonnegative", f=f"l -> {_PEAK}**2 - g(l)**2"),
        times(f"sum(1 {EACH}) == b - a", f"{_PEAK}**2"),
    ),
    "peak_below_norm": lemma(
        f"a < b ⊢ {_PEAK} <= sqrt(sum(g(i)**2 {EACH}))",
        each(
            "j",
            f"abs(g(j)) <= sqrt(sum(g(i)**2 {EACH}))",
            use("term_below_sum", f="i -> g(i)**2"),
            use("sqrt_at_least", x=f"sum(g(i)**2 {EACH})", y="abs(g(j))"),
        ),
    ),
    "magnitudes_below_norm": lemma(
        f"a <= b ⊢ sum(abs(g(i)) {EACH}) <= sqrt(b - a)*sqrt(sum(g(i)**2 {EACH}))",
        every("u", f"⊢ sum((abs(g(i))*u + 1)**2 {EACH}) >= 0", use("sum_nonnegative", f="i -> (abs(g(i))*u + 1)**2")),
        use("discriminant", x=f"sum(abs(g(i))**2 {EACH})", y=f"sum(abs(g(i)) {EACH})", z=f"sum(1 {EACH})"),
        use("product_below_roots", x=f"sum(g(i)**2 {EACH})", y=f"sum(abs(g(i)) {EACH})", z="b - a"),
    ),
    "norm_below_sum": lemma(
        f"⊢ sqrt(sum(g(i)**2 {EACH})) <= sum(abs(g(i)) {EACH})", use("norm_below_magnitudes", f="i -> g(i)")
    ),
    "inverse_below_multiple": on_vectors(
        "x > 0; det(MA) != 0; psd(MA - x*eye(n)) ⊢ x*inner(vx, inv(MA) @ vx) <= norm(vx)**2",
        "x*norm(inv(MA) @ vx)**2 <= inner(vx, inv(MA) @ vx)",
        "norm(vx - x*(inv(MA) @ vx))**2 >= 0",
        times("inner(vx, inv(MA) @ vx) - x*norm(inv(MA) @ vx)**2 >= 0", "x > 0"),
    ),
    "inverse_above_multiple": on_vectors(
        "x > 0; det(MA) != 0; psd(MA); psd(x*eye(n) - MA) ⊢ norm(vx)**2 <= x*inner(vx, inv(MA) @ vx)",
        use("product_of_complements", vx="inv(MA) @ vx"),
    ),
    "inverse_reverses": on_vectors(
        "det(MA) != 0; det(MB) != 0; psd(MB); psd(MA - MB) ⊢ inner(vx, inv(MA) @ vx) <= inner(vx, inv(MB) @ vx)",
        "MA == MA.T",
        at_vector("inv(MA) @ vx"),
        at_vector("inv(MA) @ vx - inv(MB) @ vx"),
    ),
    "inverse_form_at_most": on_vectors(
        "det(MA) != 0; x >= 0; all(inner(vx, v)**2 <= x*inner(v, MA @ v) for v in vectors(n)) ⊢ "
        "inner(vx, inv(MA) @ vx) <= x",
        at_vector("inv(MA) @ vx"),
        "inner(vx, inv(MA) @ vx)**2 <= x*inner(vx, inv(MA) @ vx)",
    ),
    "frobenius_schwarz": lemma("⊢ abs(inner(MD, ME)) <= norm(MD)*norm(ME)"),
    "opnorm_at_most": on_vectors(
        "x >= 0; all(norm(MD @ v) <= x*norm(v) for v in vectors(n)) ⊢ opnorm(MD) <= x",
        bound("opnorm(MD)", x="needed", cost=0.6),
        for_all_vectors(
            "norm(MD @ vx)**2 <= x**2*norm(vx)**2",
            at_vector("vx"),
            applied("square_monotone", x="norm(MD @ vx)", y="x*norm(vx)"),
            applied("sqrt_square", x="norm(MD @ vx)**2"),
            applied("sqrt_square", x="norm(vx)**2"),
        ),
        use("opnorm_least"),
    ),
    "opnorm_of_symmetric": on_vectors(
        "x >= 0; psd(x*eye(n) - MA); psd(x*eye(n) + MA) ⊢ opnorm(MA) <= x",
        bound("opnorm(MA)", x="needed", cost=0.3),
        "MA == MA.T",
        for_all_vectors(
            "norm(MA @ vx)**2 <= x**2*norm(vx)**2", applied("product_of_complements", MA="x*eye(n) + MA", x="2*x")
        ),
        use("opnorm_least", m="n", MD="MA"),
    ),
    "opnorm_stretches_rows": on_vectors(
        "⊢ norm(vw @ MD) <= opnorm(MD)*norm(vw)",
        use("opnorm_stretches", vx="vw @ MD"),
        schwarz("vw", "MD @ (vw @ MD)", "m"),
        "norm(vw @ MD)**2 <= norm(vw)*norm(MD @ (vw @ MD))",
        times("opnorm(MD)*norm(vw @ MD) - norm(MD @ (vw @ MD)) >= 0", "norm(vw) >= 0"),
        use("root_below_cofactor", x="norm(vw @ MD)**2", y="opnorm(MD)*norm(vw)"),
    ),
    "short_step": lemma(
        "x > 0; u > 0; z >= 1/u; z >= 1 + abs(y)/x ⊢ 1/z > 0 and 1/z <= 1 and abs(1/z) <= u and y/z <= x",
        "abs(y)/x >= 0",
        "z*u >= 1",
        "z*x >= y",
    ),
    "slope_at_a_step": lemma(
        "z > 0; y*z <= -x/3; abs(u) <= -x/3*abs(z); u <= z*x + z**2*y ⊢ x >= 0",
        times("-x/3 - y*z >= 0", "z > 0"),
        "abs(z) == z",
        times("abs(z) == z", "x"),
        "x*z >= 0",
    ),
    "slope_nonnegative": lemma(
        "all(any(all(abs(g(t)) <= r*abs(t) for t in reals if abs(t) <= s) for s in reals if s > 0) "
        f"for r in reals if r > 0); all(g(t) <= t*x + t**2*y {_STEPS}) ⊢ x >= 0",
        _at_a_short_step,
    ),
    "convex_two_points": on_vectors(
        "convex(fv); x >= 0; y >= 0; (x + y)*vz == x*vx + y*vy ⊢ (x + y)*fv(vz) <= x*fv(vx) + y*fv(vy)",
        every(
            "k",
            "x + y > 0 ⊢ (x + y)*fv(vz) <= x*fv(vx) + y*fv(vy)",
            "vz == x/(x + y)*vx + (1 - x/(x + y))*vy",
            use("sample_equal", a="0", b="n", f="i -> vz[i]", g="i -> x/(x + y)*vx[i] + (1 - x/(x + y))*vy[i]"),
            "0 <= x/(x + y) <= 1",
            _along_the_chord,
            "fv(vz) <= x/(x + y)*fv(vx) + (1 - x/(x + y))*fv(vy)",
            times("x/(x + y)*fv(vx) + (1 - x/(x + y))*fv(vy) - fv(vz) >= 0", "x + y > 0"),
        ),
        "x + y > 0 or (x + y)*fv(vz) == x*fv(vx) + y*fv(vy)",
    ),
    "convex_slopes": lemma(
        "convex(f); u < x; x < v ⊢ (f(x) - f(u))/(x - u) <= (f(v) - f(x))/(v - x)",
        f"0 <= {_SHARE} <= 1",
        _across_three_points,
        use("equal_values", g="t -> f(t)", y=f"{_SHARE}*u + (1 - {_SHARE})*v"),
        times(f"{_SHARE}*f(u) + (1 - {_SHARE})*f(v) - f(x) >= 0", "v - u > 0"),
        "(f(x) - f(u))*(v - x) <= (f(v) - f(x))*(x - u)",
    ),
    "convex_above_a_line": lemma(
        f"convex(f) ⊢ f(y) >= f(x) + {_SLOPE}*(y - x)",
        every("u", "u < x ⊢ (f(x) - f(u))/(x - u) <= f(x + 1) - f(x)", use("convex_slopes", v="x + 1")),
        every(
            "k",
            f"y < x ⊢ f(y) >= f(x) + {_SLOPE}*(y - x)",
            use("sup_upper", **_CHORDS, x="f(x + 1) - f(x)"),
            times(f"{_SLOPE} - (f(x) - f(y))/(x - y) >= 0", "x - y > 0"),
        ),
        every(
            "k",
            f"x < y ⊢ f(y) >= f(x) + {_SLOPE}*(y - x)",
            every("u", "u < x ⊢ (f(x) - f(u))/(x - u) <= (f(y) - f(x))/(y - x)", use("convex_slopes", v="y")),
            use("sup_least", **_CHORDS, y="x - 1", x="(f(y) - f(x))/(y - x)"),
            times(f"(f(y) - f(x))/(y - x) - {_SLOPE} >= 0", "y - x > 0"),
        ),
        every(
            "k",
            f"x == y ⊢ f(y) >= f(x) + {_SLOPE}*(y - x)",
            use("equal_values", g="t -> f(t)"),
            times("x == y", _SLOPE),
        ),
    ),
    "weighted_sum_vanishes": lemma(
        f"{_WEIGHTED} ⊢ {_WEIGHT}*(sum(g(i)*f(i) {EACH})/{_WEIGHT}) == sum(g(i)*f(i) {EACH})",
        every(
            "k",
            f"{_WEIGHT} <= 0 ⊢ sum(g(i)*f(i) {EACH}) == 0",
            each("j", "g(j)*f(j) == 0", use("term_below_sum", f="i -> g(i)"), times("g(j) == 0", "f(j)")),
            use("sum_zero", f="i -> g(i)*f(i)"),
        ),
    ),
    "convex_weighted": on_vectors(
        f"convex(fv); {_WEIGHTED}; a <= b ⊢ {_WEIGHT}*fv({_TOTAL}/{_WEIGHT}) <= sum(g(i)*fv(XS[i]) {EACH})",
        induction(
            "b",
            "a",
            use("sum_split", m="b", b="b + 1", f="i -> g(i)"),
            use("sum_split", m="b", b="b + 1", f="i -> g(i)*fv(XS[i])"),
            _one_more_point,
        ),
    ),
    "convex_jensen": on_vectors(
        f"convex(fv); {_WEIGHTED}; a <= b; {_WEIGHT} == 1 ⊢ fv({_TOTAL}) <= sum(g(i)*fv(XS[i]) {EACH})",
        use("convex_weighted"),
        _at_weight_one,
    ),
    **pivots.LEMMAS,
}

AXIOM_USES = {
    "opnorm_nonnegative": [always("opnorm(MD)")],
    "opnorm_least": [bound("opnorm(MD)", x="needed", cost=0.8)],
}
