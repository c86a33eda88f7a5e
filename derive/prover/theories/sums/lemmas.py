"""Lemmas on sums and products over a range."""

from derive.prover.core.script import clause, each, every, induction, lemma, use
from derive.prover.core.uses import bound, rewrite, sign

EACH = "for i in range(a, b)"
SUM, PRODUCT = f"sum(f(i) {EACH})", f"prod(f(i) {EACH})"
LAST_FACTOR = use("product_split", m="b", b="b + 1")
_OTHER = f"sum(g(i) {EACH})"
_INSIDE, _WIDER = "i -> (f(i) if a <= i < b else 0)", "sum(f(i) for i in range(m, n) if a <= i < b)"

LEMMAS = {
    "sum_nonpositive": lemma(f"all(f(i) <= 0 {EACH}) ⊢ {SUM} <= 0", use("sum_nonnegative", f="i -> -f(i)")),
    "term_below_sum": lemma(
        f"all(f(i) >= 0 {EACH}); a <= j; j < b ⊢ f(j) <= {SUM}",
        use("sum_single"),
        use("sum_nonnegative", f="i -> f(i) - (f(i) if i == j else 0)"),
    ),
    "terms_below_sum": lemma(
        f"all(f(i) >= 0 {EACH}) ⊢ all(f(l) <= {SUM} for l in range(a, b))",
        each("j", f"f(j) <= {SUM}", use("term_below_sum")),
    ),
    "sum_positive": lemma(f"all(f(i) > 0 {EACH}); a < b ⊢ {SUM} > 0", use("term_below_sum", j="a")),
    "positive_with_another": lemma(
        f"all(g(i) >= 0 {EACH}); all(f(i) <= 0 or g(i) > 0 {EACH}); {SUM} > 0 ⊢ {_OTHER} > 0",
        use("terms_below_sum", f="i -> g(i)"),
        every("k", f"{_OTHER} <= 0 ⊢ {SUM} <= 0", each("j", "f(j) <= 0"), use("sum_nonpositive")),
    ),
    "sum_in_wider_range": lemma(
        f"m <= a; b <= n ⊢ {SUM} == {_WIDER}",
        every("k", f"b <= a ⊢ {_WIDER} == 0", use("sum_zero", a="m", b="n", f=_INSIDE)),
        clause("sum_empty"),
        every(
            "k",
            f"a < b ⊢ {SUM} == {_WIDER}",
            use("sum_split", a="m", m="a", b="n", f=_INSIDE),
            use("sum_split", m="b", b="n", f=_INSIDE),
            use("sum_zero", a="m", b="a", f=_INSIDE),
            use("sum_zero", a="b", b="n", f=_INSIDE),
            use("sum_zero", f=f"{_INSIDE} - f(i)"),
        ),
    ),
    "product_positive": lemma(f"all(f(i) > 0 {EACH}) ⊢ {PRODUCT} > 0", sign(PRODUCT), induction("b", "a", LAST_FACTOR)),
    "product_nonnegative": lemma(
        f"all(f(i) >= 0 {EACH}) ⊢ {PRODUCT} >= 0", sign(PRODUCT), induction("b", "a", LAST_FACTOR)
    ),
    "product_constant": lemma(
        f"a <= b ⊢ prod(x {EACH}) == x**(b - a)",
        rewrite(f"prod(x {EACH})"),
        induction("b", "a", use("product_split", m="b", b="b + 1", f="i -> x"), use("power_step", k="b - a")),
    ),
}


AXIOM_USES = {
    "sum_count": [rewrite(f"sum(1 {EACH})")],
    "sum_swap": [bound(f"sum(h(i, l) {EACH} for l in range(a, b))", cost=1, m="a", n="b")],
    "sum_empty": [rewrite(SUM)],
    "product_empty": [rewrite(PRODUCT)],
}
