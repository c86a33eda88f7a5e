"""Lemmas on processes and random times. Z is the process, and U(i) is what is known at time i."""

from functools import partial

from derive.prover.core.script import clause, each, every, induction, lemma, times, use
from derive.prover.theories.sums.lemmas import EACH

_NESTED = f"all(determined(U(i), by=U(i + 1)) {EACH})"
_FINITE = f"all(integrable(Z(i + 1), given=U(i)) {EACH})"
_STEPS = f"all(E(Z(i + 1), given=U(i)) {{}} Z(i) {EACH})".format
_RISING = f"{_NESTED}; {_FINITE}; {_STEPS('>=')}; integrable(Z(b))"
_AHEAD = "E(Z({0}), given=U({1})) {2} Z({1})".format
_UNTIL = "sum(f(i + 1) - f(i) for i in range(a, b) if i < j)"
_TIMES = "for i in range(a, b + 1)"
_BY = "(1 if any({} for l in range(a, {} + 1)) else 0)".format
_SEEN, _MET, _CROSSED = (partial(_BY, test) for test in ("l in S", "l in A", "Z(l) >= x"))
_EXCESS, _HELD = "({}*(Z({}) - x))".format, "({0}*x + (1 - {0})*Z({1}))".format


def _excess(time: str) -> str:
    return _EXCESS(_MET(time), time)


def _held(time: str) -> str:
    """The process, held at x once it has got there."""
    return _HELD(_CROSSED(time), time)


LEMMAS = {
    "sum_to_a_time": lemma(
        f"j <= b ⊢ sum(f(i) for i in range(a, j)) == sum(f(i) {EACH} if i < j)",
        use("sum_in_wider_range", m="a", n="b", b="j"),
    ),
    "value_at_a_capped_time": lemma(
        f"a <= j; a <= b ⊢ f(min(j, b)) == f(a) + {_UNTIL}",
        induction("b", "a", use("sum_split", m="b", b="b + 1", f="i -> (f(i + 1) - f(i) if i < j else 0)")),
    ),
    "value_at_a_time": lemma(f"a <= j; j <= b ⊢ f(j) == f(a) + {_UNTIL}", use("value_at_a_capped_time")),
    "ahead_step": lemma(
        "integrable(X); determined(Y, by=W); E(X, given=W) >= Z(1); integrable(Z(1), given=Y); "
        "E(Z(1), given=Y) >= Z(0) ⊢ E(X, given=Y) >= Z(0)"
    ),
    "submartingale_back": lemma(
        f"{_RISING}; 0 <= n; a <= b - 1 - n ⊢ {_AHEAD('b', 'b - 1 - n', '>=')}",
        induction("n", "0", use("ahead_step", X="Z(b)", Y="U(b - 2 - n)", W="U(b - 1 - n)", Z="t -> Z(b - 2 - n + t)")),
    ),
    "submartingale_ahead": lemma(
        f"{_RISING}; a <= b; a < b or {_AHEAD('a', 'a', '>=')} ⊢ {_AHEAD('b', 'a', '>=')}",
        every("k", f"a < b ⊢ {_AHEAD('b', 'a', '>=')}", use("submartingale_back", n="b - 1 - a")),
        every(
            "k",
            f"a >= b ⊢ {_AHEAD('b', 'a', '>=')}",
            use("substitution", x="b", y="a", S=f"t -> {_AHEAD('t', 'a', '>=')}"),
        ),
    ),
    "martingale_ahead": lemma(
        f"{_NESTED}; {_FINITE}; {_STEPS('==')}; integrable(Z(b)); a <= b; a < b or {_AHEAD('a', 'a', '==')} ⊢ "
        f"{_AHEAD('b', 'a', '==')}",
        use("submartingale_ahead"),
        use("submartingale_ahead", Z="i -> -Z(i)"),
    ),
    "mean_ahead": lemma(
        f"{_RISING}; a <= b; integrable(W); Z(a) >= W ⊢ E(Z(b)) >= E(W)",
        every(
            "k",
            "a < b ⊢ E(Z(b)) >= E(W)",
            use("submartingale_back", n="b - 1 - a"),
            use("given_above", X="Z(b)", Y="U(a)"),
        ),
        every("k", "a >= b ⊢ E(Z(b)) >= E(W)", "Z(b) >= W", use("mean_nonnegative", X="Z(b) - W")),
    ),
    "mean_kept": lemma(
        f"{_STEPS('==')}; integrable(Z(b)); 0 <= n; a <= b - n ⊢ integrable(Z(b - n)) and E(Z(b - n)) == E(Z(b))",
        induction("n", "0", use("given_equal", X="Z(b - n)", Y="U(b - n - 1)", W="Z(b - n - 1)")),
    ),
    "crossings": lemma(
        f"a <= k ⊢ {_SEEN('k')} <= {_SEEN('k + 1')} and ({_SEEN('k')} == {_SEEN('k + 1')} or k + 1 in S) and "
        f"({_SEEN('k + 1')} == 1 or not k + 1 in S)",
        f"{_SEEN('k')} <= {_SEEN('k + 1')}",
        f"{_SEEN('k + 1')} == 1 or not k + 1 in S",
        every("j", "not k + 1 in S and j in S and j <= k + 1 ⊢ j <= k", clause("substitution", x="k + 1", y="j")),
        f"{_SEEN('k')} == {_SEEN('k + 1')} or k + 1 in S",
    ),
    "larger_share": lemma("0 <= u; u <= v; v <= 1; u == v or z >= 0 ⊢ u*z <= v*z <= abs(z)"),
    "doob_step": lemma(
        "integrable(X, given=Y); determined(W, by=Y); E(X, given=Y) >= Z(0); W >= 0; W*(X - x) <= Z(1) <= abs(X - x) ⊢ "
        "integrable(Z(1), given=Y) and E(Z(1), given=Y) >= W*(Z(0) - x)"
    ),
    "doob_maximal": lemma(
        f"{_NESTED}; {_FINITE}; {_STEPS('>=')}; integrable(Z(b)*W); a <= b; "
        f"all(determined({_MET('i')}, by=U(i)) {EACH}); all(not i in A or Z(i) >= x {_TIMES}); "
        f"W == {_MET('b')} ⊢ x*E(W) <= E(Z(b)*W)",
        each(
            "k",
            f"integrable({_excess('k + 1')}, given=U(k)) and E({_excess('k + 1')}, given=U(k)) >= {_excess('k')}",
            use("crossings", S="t -> t in A"),
            use("larger_share", u=_MET("k"), v=_MET("k + 1"), z="Z(k + 1) - x"),
            f"{_EXCESS(_MET('k'), 'k + 1')} <= {_excess('k + 1')} <= abs(Z(k + 1) - x)",
            use("doob_step", X="Z(k + 1)", Y="U(k)", W=_MET("k"), Z=f"t -> (Z(k) if t == 0 else {_excess('k + 1')})"),
        ),
        every("j", "j in A and j == a ⊢ a in A", use("substitution", x="a", y="j", S="t -> t in A")),
        f"{_MET('a')} == 0 or a in A",
        use("larger_share", u="0", v=_MET("a"), z="Z(a) - x"),
        times(f"W == {_MET('b')}", "Z(b) - x"),
        use("integrable_dominated", X="W", Y="1"),
        use("integrable_equal", X=_excess("b"), Y="W*(Z(b) - x)"),
        use("mean_ahead", Z=f"i -> {_excess('i')}", W="0"),
        use("mean_zero", X=f"W*(Z(b) - x) - {_excess('b')}"),
    ),
    "ville_step": lemma(
        "integrable(X, given=Y); determined(W, by=Y); E(X, given=Y) <= Z(0); W <= 1; 0 <= Z(1) <= W*x + (1 - W)*X ⊢ "
        "integrable(-Z(1), given=Y) and E(Z(1), given=Y) <= W*x + (1 - W)*Z(0)"
    ),
    "ville_at_a_level": lemma(
        f"{_NESTED}; {_FINITE}; {_STEPS('<=')}; a <= b; integrable(Z(a)); x >= 0; all(Z(i) >= 0 {_TIMES}); "
        f"all(determined({_CROSSED('i')}, by=U(i)) {EACH}); 0 <= W <= {_CROSSED('b')} ⊢ x*E(W) <= E(Z(a))",
        each(
            "k",
            f"integrable(-{_held('k + 1')}, given=U(k)) and E({_held('k + 1')}, given=U(k)) <= {_held('k')}",
            use("crossings", S="t -> Z(t) >= x"),
            f"0 <= {_held('k + 1')} <= {_HELD(_CROSSED('k'), 'k + 1')}",
            use(
                "ville_step", X="Z(k + 1)", Y="U(k)", W=_CROSSED("k"), Z=f"t -> (Z(k) if t == 0 else {_held('k + 1')})"
            ),
        ),
        f"{_held('a')} <= Z(a)",
        f"0 <= {_held('b')} <= x",
        use("integrable_dominated", X=f"-{_held('b')}", Y="x"),
        use("mean_ahead", Z=f"i -> -{_held('i')}", W="-Z(a)"),
        use("integrable_dominated", X="W", Y="1"),
        times(f"W <= {_CROSSED('b')}", "x >= 0"),
        f"x*W <= {_held('b')}",
        use("mean_nonnegative", X=f"{_held('b')} - x*W"),
    ),
    "ville_maximal": lemma(
        f"{_NESTED}; {_FINITE}; {_STEPS('<=')}; a <= b; integrable(Z(a)); x >= 0; all(Z(i) >= 0 {_TIMES}); "
        f"all(determined({_CROSSED('i')}, by=U(i)) {EACH}); all(not i in A or Z(i) >= x {_TIMES}); "
        f"0 <= W <= {_MET('b')} ⊢ x*E(W) <= E(Z(a))",
        f"{_MET('b')} <= {_CROSSED('b')}",
        use("ville_at_a_level"),
    ),
}
