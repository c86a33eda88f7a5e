"""Lemmas on almost sure events, laws and conditional means."""

from functools import partial, reduce

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.nodes import as_poly
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.outcomes import with_atom
from derive.prover.core.script import SYMBOLS, at, clause, every, induction, lemma, times, use
from derive.prover.core.uses import read_value
from derive.prover.theories.conditioning import process_lemmas
from derive.prover.theories.sums.lemmas import EACH

_MISS = "(0 if {} in A else 1)".format
_HIT, _OUT = "(1 if {} else 0)".format, "(0 if {} in S else 1)".format
_REST = "(X - E(X, given=W))"
_CUT = "min(X, {})".format
_WHERE = f"{EACH} if i in S"
_PAIR = "({0} if {2} == 0 else 0) + ({1} if {2} == 1 else 0)".format
_SO_FAR, _EVER = "any(r in {} for r in range(a, a + {}))".format, "any(r in {} for r in count(a))".format
_SETTLED = f"all(abs({_HIT(_SO_FAR('S', 'i'))} - {_HIT(_EVER('S'))}) < t for i in count(l))"
_BOTH = f"sample({_PAIR('Y', 'W', 'i')} for i in range(2))"
_UP_TO = "prod(Z(l) for l in range(a, {}))".format


def _sign(x: str) -> str:
    return f"({_HIT(f'{x} > 0')} - {_HIT(f'{x} < 0')})"


_SIGNED = f"{_sign(f'E({_REST}, given=Y)')}*{_REST}"


def _against_the_sign(name: str, residual: str, known: str, function: str, ctx: Context) -> Fact | None:
    """The sign of the residual's mean given what is known is a bounded function of that, which no text can name."""
    sign, places = read_value("", _sign(f"E({residual}, given={known})"), SYMBOLS), []
    for letter in known.strip("()").split(", "):
        places.append(ctx.session.fresh())
        sign = with_atom(ctx, sign, read_value("", letter, SYMBOLS).atom, as_poly(places[-1]))
    values = {function: reduce(lambda body, place: o.function(place, body), reversed(places), sign)}
    return ctx.rule(name, NORMAL, **values, **{"X": read_value("X", residual, SYMBOLS)} if len(places) > 1 else {})


LEMMAS = {
    "indicator_of_all": lemma(
        f"all({_HIT('i in S')} == {_HIT('i in T')} for i in integers) ⊢ "
        f"{_HIT('all(i in S for i in integers)')} == {_HIT('all(i in T for i in integers)')}"
    ),
    "greatest_congruence": lemma(
        f"any(i in S {EACH}); all(f(i) == g(i) {EACH}) ⊢ max(f(i) {_WHERE}) == max(g(i) {_WHERE})",
        use("greatest_monotone"),
        use("greatest_monotone", f="i -> g(i)", g="i -> f(i)"),
    ),
    "integrable_same": lemma("integrable(X); X == Y ⊢ integrable(Y)", use("integrable_equal", X="Y", Y="X")),
    "integrable_almost_equal": lemma(
        "integrable(Y); P(X != Y) == 0 ⊢ integrable(X)",
        use("mean_null", X="X - Y"),
        use("integrable_linear", x="1", X="X - Y"),
    ),
    "integrable_almost_same": lemma(
        "integrable(X); P(X != Y) == 0 ⊢ integrable(Y)", use("integrable_almost_equal", X="Y", Y="X")
    ),
    "identical_symmetric": lemma("identical(X, Y) ⊢ identical(Y, X)"),
    "almost_given": lemma(
        "P(not 0 in A) == 0 ⊢ P(not 0 in A, given=Y) == 0",
        use("given_mean", X=_MISS(0)),
        use("mean_vanishes", X="P(not 0 in A, given=Y)"),
        use("mean_zero", X=f"{_HIT('P(not 0 in A, given=Y) != 0')} - {_HIT('P(not 0 in A, given=Y) > 0')}"),
    ),
    "almost_by_mean": lemma(
        "integrable(X); P(X < 0 or X <= 0 and not 0 in A) == 0; E(X) <= 0 ⊢ P(not 0 in A) == 0",
        use("mean_almost_zero", X="max(X, 0) - X"),
        use("mean_vanishes", X="max(X, 0)"),
        use("mean_nonnegative", X=f"(max(X, 0) > 0) + (X < 0 or X <= 0 and not 0 in A) - {_MISS(0)}"),
    ),
    "almost_zero_by_square": lemma(
        "integrable(X**2); E(X**2) <= 0 ⊢ P(X != 0) == 0",
        clause("square_positive", x="X"),
        use("square_nonnegative", x="X"),
        use("mean_vanishes", X="X**2"),
        use("mean_nonnegative", X="(X**2 > 0) - (X != 0)"),
    ),
    "given_equal": lemma(
        "integrable(X); E(X, given=Y) == W ⊢ E(X) == E(W) and integrable(W)",
        use("given_mean"),
        use("mean_null", X="W - E(X, given=Y)"),
        use("integrable_linear", x="1", X="W - E(X, given=Y)", Y="E(X, given=Y)"),
    ),
    "given_a_value": lemma(
        "integrable(X); P(Y == y and E(X, given=Y) != x) == 0 ⊢ x*P(Y == y) == E(X*(Y == y))",
        "integrable(X*(Y == y))",
        use("given_equal", X="X*(Y == y)", W="x*(Y == y)"),
    ),
    "given_above": lemma(
        "integrable(X); integrable(W); E(X, given=Y) >= W ⊢ E(X) >= E(W)",
        use("given_mean"),
        use("mean_almost_nonnegative", X="E(X, given=Y) - W"),
    ),
    "given_square": lemma(
        "integrable(X**2) ⊢ integrable(E(X, given=Y)**2)",
        "integrable(X)",
        use("given_mean", X="X**2"),
        "0 <= E(X, given=Y)**2 <= E(X**2, given=Y)",
        use("integrable_between", X="E(X, given=Y)**2", Y="0", W="E(X**2, given=Y)"),
    ),
    "given_square_below": lemma(
        "integrable(X**2) ⊢ E(E(X, given=Y)**2) <= E(X**2)",
        "integrable(X)",
        use("given_square"),
        use("given_above", X="X**2", W="E(X, given=Y)**2"),
    ),
    "given_square_of_mean": lemma(
        "integrable(X); integrable(E(X, given=Y)**2) ⊢ E(E(X, given=Y)**2) >= E(X)**2",
        use("given_mean"),
        use("square_nonnegative", x="E(X, given=Y) - E(X)"),
        use("mean_nonnegative", X="(E(X, given=Y) - E(X))**2"),
        times("E(E(X, given=Y)) == E(X)", "E(X)"),
    ),
    "hit_by_bounds": lemma(f"⊢ {_HIT('k == 0')} == {_HIT('k >= 0')} - {_HIT('k >= 1')}"),
    "bound_by_hits": lemma(
        f"a <= j ⊢ {_HIT('j < b')} == sum(1 {EACH} if j == i)", use("sum_by_whole_value", x="j", g="t -> 1")
    ),
    "almost_markov": lemma(
        "integrable(X); P(X < 0) == 0; x > 0 ⊢ x*P(X >= x) <= E(X) and x*P(X > x) <= E(X)",
        use("mean_almost_nonnegative", X="X - (x if X >= x else 0)"),
        use("mean_almost_nonnegative", X="X - (x if X > x else 0)"),
    ),
    "mean_by_law": lemma(
        "identical(X, Y); integrable(W); W == f(X); X in S; not Y in S or Z(0) == f(Y) ⊢ "
        "E(W) == E(Z(0)) and integrable(Z(0))",
        use("integrable_same", X="W", Y="f(X)"),
        use("mean_zero", X="W - f(X)"),
        use("mean_identical"),
        use("mean_identical", f=f"t -> {_OUT('t')}"),
        use("mean_zero", X=_OUT("X")),
        use("mean_nonnegative", X=f"{_OUT('Y')} - {_HIT('Z(0) != f(Y)')}"),
        use("mean_null", X="Z(0) - f(Y)"),
        use("integrable_linear", x="1", X="f(Y)", Y="Z(0) - f(Y)"),
    ),
    "mean_of_moved": lemma(
        "identical(X, Y); W == f(Y); Z(0) == f(X); integrable(W) or integrable(Z(0)) ⊢ "
        "E(Z(0)) == E(W) and integrable(W) and integrable(Z(0))",
        use("identical_symmetric"),
        clause("integrable_same", X="W", Y="f(Y)"),
        clause("integrable_same", X="Z(0)", Y="f(X)"),
        clause("mean_identical"),
        clause("mean_identical", X="Y", Y="X"),
        "integrable(f(X))",
        use("mean_identical"),
        use("integrable_equal", X="W", Y="f(Y)"),
        use("integrable_equal", X="Z(0)", Y="f(X)"),
        use("mean_zero", X="W - f(Y)"),
        use("mean_zero", X="Z(0) - f(X)"),
    ),
    "integer_witness": lemma("k in S ⊢ any(i in S for i in integers)"),
    "truncation_converges": lemma(
        "⊢ converges((min(x, i) for i in naturals), x)",
        "all(min(x, i) == x for i in count(floor(x) + 1))",
        every(
            "t",
            "t > 0 ⊢ any(all(abs(min(x, i) - x) < t for i in count(l)) for l in integers)",
            use("integer_witness", S="l -> all(abs(min(x, i) - x) < t for i in count(l))", k="floor(x) + 1"),
        ),
        use("limit_introduction", f="i -> min(x, i)"),
    ),
    "some_or_none": lemma(f"all(y in T for i in count(a) if i in S); {_EVER('S')} or y in T ⊢ y in T"),
    "union_settles": lemma(
        f"t > 0; j >= a; j in S or not {_EVER('S')} ⊢ any({_SETTLED} for l in integers)",
        every(
            "k",
            f"k >= j - a + 1 ⊢ {_HIT(_SO_FAR('S', 'k'))} == {_HIT(_EVER('S'))}",
        ),
        use("integer_witness", S=f"l -> {_SETTLED}", k="j - a + 1"),
    ),
    "union_converges": lemma(
        f"⊢ converges(({_HIT(_SO_FAR('S', 'i'))} for i in naturals), {_HIT(_EVER('S'))})",
        every(
            "t",
            f"t > 0 ⊢ any({_SETTLED} for l in integers)",
            every("k", f"not {_EVER('S')} ⊢ any({_SETTLED} for l in integers)", use("union_settles", j="a")),
            every("j", f"j >= a and j in S ⊢ any({_SETTLED} for l in integers)", use("union_settles")),
            use("some_or_none", T=f"u -> any({_SETTLED} for l in integers)"),
        ),
        use("limit_introduction", f=f"i -> {_HIT(_SO_FAR('S', 'i'))}", x=_HIT(_EVER("S"))),
    ),
    "countable_union": lemma(
        f"all(P({_SO_FAR('A', 'i')}) <= x for i in naturals) ⊢ P({_EVER('A')}) <= x",
        use("union_converges", S="t -> t in A"),
        use("monotone_convergence", Z=f"i -> {_HIT(_SO_FAR('A', 'i'))}", X=_HIT(_EVER("A"))),
    ),
    "tonelli": lemma(
        "X >= 0; integrable(X, given=Y); integrable(W); E(X, given=Y) <= W ⊢ integrable(X) and E(X) <= E(W)",
        every("k", f"k >= 0 ⊢ integrable({_CUT('k')})", use("integrable_dominated", X=_CUT("k"), Y="k")),
        every(
            "k",
            f"k >= 0 ⊢ E({_CUT('k')}) <= E(W)",
            use("given_mean", X=_CUT("k")),
            f"E({_CUT('k')}, given=Y) <= W",
            use("mean_almost_nonnegative", X=f"W - E({_CUT('k')}, given=Y)"),
        ),
        use("truncation_converges", x="X"),
        use("monotone_convergence", Z=f"i -> {_CUT('i')}", x="E(W)"),
    ),
    "mean_with_factor": lemma(
        "X >= 0; W >= 0; determined(X, by=Y); integrable(X); integrable(W, given=Y); E(W, given=Y) <= x ⊢ "
        "integrable(X*W) and E(X*W) <= x*E(X)",
        times("X >= 0", "W >= 0"),
        "integrable(X*W, given=Y)",
        "E(X*W, given=Y) <= x*X",
        use("tonelli", X="X*W", W="x*X"),
    ),
    "mean_with_factor_above": lemma(
        "X >= 0; determined(X, by=Y); integrable(X); integrable(X*W); E(W, given=Y) >= x ⊢ E(X*W) >= x*E(X)",
        use("given_above", X="X*W", W="x*X"),
    ),
    "mean_of_process": lemma(
        f"a <= n; n <= b; all(Z(i) >= 0 {EACH}); all(f(i) >= 0 {EACH}); "
        f"all(determined({_UP_TO('i')}, by=U(i)) {EACH}); "
        f"all(integrable(Z(i), given=U(i)) {EACH}); all(E(Z(i), given=U(i)) <= f(i) {EACH}) ⊢ "
        f"integrable({_UP_TO('n')}) and E({_UP_TO('n')}) <= prod(f(l) for l in range(a, n))",
        induction(
            "n",
            "a",
            use("product_split", m="n", b="n + 1"),
            use("product_split", m="n", b="n + 1", f="i -> Z(i)"),
            use("product_nonnegative", b="n", f="i -> Z(i)"),
            use("mean_with_factor", X=_UP_TO("n"), W="Z(n)", Y="U(n)", x="f(n)"),
            use("integrable_equal", X=_UP_TO("n + 1"), Y=f"{_UP_TO('n')}*Z(n)"),
            use("mean_zero", X=f"{_UP_TO('n + 1')} - {_UP_TO('n')}*Z(n)"),
            times(f"E({_UP_TO('n')}) <= prod(f(l) for l in range(a, n))", "f(n) >= 0"),
        ),
    ),
    "mean_of_process_above": lemma(
        f"a <= n; n <= b; all(integrable({_UP_TO('i')}) for i in range(a, b + 1)); all(Z(i) >= 0 {EACH}); "
        f"all(f(i) >= 0 {EACH}); all(determined({_UP_TO('i')}, by=U(i)) {EACH}); "
        f"all(E(Z(i), given=U(i)) >= f(i) {EACH}) ⊢ E({_UP_TO('n')}) >= prod(f(l) for l in range(a, n))",
        induction(
            "n",
            "a",
            use("product_split", m="n", b="n + 1"),
            use("product_split", m="n", b="n + 1", f="i -> Z(i)"),
            use("product_nonnegative", b="n", f="i -> Z(i)"),
            at("n", "n + 1"),
            use("integrable_equal", Y=_UP_TO("n + 1"), X=f"{_UP_TO('n')}*Z(n)"),
            use("mean_with_factor_above", X=_UP_TO("n"), W="Z(n)", Y="U(n)", x="f(n)"),
            use("mean_zero", X=f"{_UP_TO('n + 1')} - {_UP_TO('n')}*Z(n)"),
            times(f"E({_UP_TO('n')}) >= prod(f(l) for l in range(a, n))", "f(n) >= 0"),
        ),
    ),
    "chernoff_step": lemma(
        "integrable(exp(X)); E(exp(X)) <= y; not 0 in A or X >= x; y <= z*exp(x) ⊢ P(0 in A) <= z",
        clause("exp_monotone", y="X"),
        use("mean_nonnegative", X="exp(X) - (exp(x) if 0 in A else 0)"),
        times("z*exp(x) >= P(0 in A)*exp(x)", "exp(-x) > 0"),
    ),
    "chance_as_product": lemma(
        f"⊢ P(all(i in A {EACH})) == E(prod({_HIT('i in A')} {EACH}))",
        use("product_of_indicators", f=f"i -> {_HIT('i in A')}"),
        use("mean_zero", X=f"prod({_HIT('i in A')} {EACH}) - {_HIT(f'all(i in A {EACH})')}"),
    ),
    "sum_vanishes_throughout": lemma(
        f"all(f(i) >= 0 {EACH}) ⊢ (sum(f(i) {EACH}) == 0) == all(f(i) == 0 {EACH})",
        use("terms_below_sum"),
        clause("sum_zero"),
    ),
    "given_zero": lemma(
        f"integrable(X); E({_sign('E(X, given=Y)')}*X) == 0 ⊢ E(X, given=Y) == 0",
        use("given_mean"),
        use("integrable_dominated", X=f"{_sign('E(X, given=Y)')}*X", Y="X"),
        use("given_mean", X=f"{_sign('E(X, given=Y)')}*X"),
        use("mean_zero", X=f"E({_sign('E(X, given=Y)')}*X, given=Y) - abs(E(X, given=Y))"),
        use("mean_vanishes", X="abs(E(X, given=Y))"),
        use("mean_zero", X=f"{_HIT('abs(E(X, given=Y)) > 0')} - {_HIT('E(X, given=Y) != 0')}"),
    ),
    "given_tower": lemma(
        "integrable(X); determined(Y, by=W) ⊢ E(E(X, given=W), given=Y) == E(X, given=Y)",
        use("given_mean", Y="W"),
        f"integrable({_REST})",
        use("integrable_dominated", X=_SIGNED, Y=_REST),
        use("given_mean", X=_SIGNED, Y="W"),
        use("mean_zero", X=f"E({_SIGNED}, given=W)"),
        use("given_zero", X=_REST),
    ),
    "given_through": lemma(
        "integrable(X); determined(Y, by=W); E(X, given=W) == U(0) ⊢ "
        "E(X, given=Y) == E(U(0), given=Y) and integrable(U(0))",
        use("given_equal", Y="W", W="U(0)"),
    ),
    "centred_against_its_mean": lemma(
        "integrable(X); E(X, given=Y) == W; all(abs(f(t)) <= 1 for t in reals) ⊢ E(f(W)*(X - W)) == 0",
        use("given_mean"),
        use("magnitude_scaled", x="f(E(X, given=Y))", y="X - E(X, given=Y)", u="1"),
        use("integrable_dominated", X="f(E(X, given=Y))*(X - E(X, given=Y))", Y="X - E(X, given=Y)"),
        use("given_equal", X="f(E(X, given=Y))*(X - E(X, given=Y))", W="0"),
        use("mean_almost_zero", X="f(W)*(X - W) - f(E(X, given=Y))*(X - E(X, given=Y))"),
    ),
    "given_its_mean": lemma(
        "integrable(X); E(X, given=Y) == W ⊢ E(X, given=W) == W",
        use("given_equal"),
        "integrable(X - W)",
        partial(_against_the_sign, "centred_against_its_mean", "X - W", "W", "f"),
        use("given_zero", X="X - W", Y="W"),
    ),
    "centred_against_independent": lemma(
        "integrable(X); E(X, given=Y) == 0; independent(W, Z(0)); determined(X, by=Z(0)); determined(Y, by=Z(0)); "
        "all(abs(h(s, t)) <= 1 for s in reals for t in reals) ⊢ E(h(Y, W)*X) == 0",
        every(
            "y",
            "⊢ integrable(h(Y, y)*X)",
            use("magnitude_scaled", x="h(Y, y)", y="X", u="1"),
            use("integrable_dominated", X="h(Y, y)*X", Y="X"),
        ),
        every("y", "⊢ E(h(Y, y)*X) == 0"),
        use("magnitude_scaled", x="h(Y, W)", y="X", u="1"),
        use("integrable_dominated", X="h(Y, W)*X", Y="X"),
        use("given_mean", X="h(Y, W)*X", Y="W"),
        "independent(Z(0), W)",
        use("given_independent", X="Z(0)", Y="W"),
        "E(h(Y, W)*X, given=W) == 0",
        use("mean_almost_zero", X="E(h(Y, W)*X, given=W)"),
    ),
    "given_pair": lemma(
        "integrable(X); independent(W, Z(0)); determined(X, by=Z(0)); determined(Y, by=Z(0)) ⊢ "
        "E(X, given=(Y, W)) == E(X, given=Y)",
        use("given_mean"),
        "integrable(X - E(X, given=Y))",
        partial(_against_the_sign, "centred_against_independent", "X - E(X, given=Y)", "(Y, W)", "h"),
        use("given_zero", X="X - E(X, given=Y)", Y=_BOTH),
    ),
    "given_less": lemma(
        "integrable(X); independent(W, Z(0)); determined(X, by=Z(0)); determined(Y, by=Z(0)); determined(Y, by=Z(1)); "
        "determined(Z(1), by=(Y, W)) ⊢ E(X, given=Z(1)) == E(X, given=Y)",
        use("given_pair"),
        use("given_tower", Y="Z(1)", W=_BOTH),
    ),
    **process_lemmas.LEMMAS,
}
