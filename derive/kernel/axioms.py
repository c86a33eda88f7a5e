"""The axioms: what the kernel takes each operator to mean. Each reads "hypotheses ⊢ conclusion"."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from derive.kernel.formulas import TRUE
from derive.kernel.lowering import lower, surely
from derive.kernel.rules import Fact, _fact
from derive.terms import Statement, Sym, declare, parse

# Any other name is a real number. S is any property, and f, g, h and q are any functions that are not random.
TYPES = {
    **dict.fromkeys("abjkmn", "int"),
    **{"f": "real[reals]", "g": "real[reals]", "q": "real[reals]", "h": "real[reals,reals]", "S": "set"},
    **{"X": "random", "Y": "random", "W": "random", "Z": "random[reals]", "U": "random[reals]"},
    **{"vx": "real[n]", "vy": "real[n]", "MA": "real[n,n]", "MB": "real[n,n]", "MC": "real[n,n]"},
    **{"vz": "real[n]", "MD": "real[m,n]", "fv": "real[vectors(n)]", "XS": "real[naturals,n]"},
}
SYMBOLS = declare(TYPES)
_RANGE = "for i in range(a, b)"
_SUM, _PRODUCT, _MAX = f"sum(f(i) {_RANGE})", f"prod(f(i) {_RANGE})", f"max(f(i) {_RANGE} if i in S)"
_VECTORS = "for v in vectors(n)"
_SUP = "sup(f(t) for t in S)"
_CONVERGES = "converges((f(i) for i in naturals), x)"
_LIST_F, _LIST_G = f"sample(f(i) {_RANGE})", f"sample(g(i) {_RANGE})"
_EVER = "for i in naturals"
_ON, _LINE, _ABOVE = "for t in S", "for t in reals", "for t in interval(0, oo)"
_F_ON, _F_FROM = f"(f(t) {_ON})", "(f(i) for i in count(a))"
_SIZES_BOUNDED = "any(all(sum(abs(f(i)) for i in range(a, l)) <= t for l in count(a)) for t in reals)"

AXIOMS: dict[str, str] = {
    "inverse": "x != 0 ⊢ x*(1/x) == 1",
    "abs_bounds": "⊢ abs(x) >= x and abs(x) >= -x",
    "abs_cases": "⊢ abs(x) == x or abs(x) == -x",
    "max_bounds": "⊢ max(x, y) >= x and max(x, y) >= y",
    "max_cases": "⊢ max(x, y) == x or max(x, y) == y",
    "indicator_true": "x in S ⊢ (1 if x in S else 0) == 1",
    "indicator_false": "not x in S ⊢ (1 if x in S else 0) == 0",
    "floor": "⊢ floor(x) <= x < floor(x) + 1",
    "sqrt_nonnegative": "⊢ sqrt(x) >= 0",
    "sqrt_square": "x >= 0 ⊢ sqrt(x)**2 == x",
    "sqrt_product": "x >= 0 ⊢ sqrt(x*y) == sqrt(x)*sqrt(y)",
    "exp_positive": "⊢ exp(x) > 0",
    "exp_tangent": "⊢ exp(x) >= 1 + x",
    "exp_tangent_strict": "x != 0 ⊢ exp(x) > 1 + x",
    "exp_log": "x > 0 ⊢ exp(log(x)) == x",
    "log_product": "x > 0; y > 0 ⊢ log(x*y) == log(x) + log(y)",
    "power_positive_base": "x > 0 ⊢ x**y == exp(y*log(x))",
    "power_zero_base": "x == 0; y > 0 ⊢ x**y == 0",
    "power_step": "x != 0 or k >= 0 ⊢ x**(k + 1) == x*x**k",
    "factorial_step": "k >= 0 ⊢ factorial(k + 1) == (k + 1)*factorial(k)",
    "comb_factorials": "0 <= k; k <= n ⊢ comb(n, k)*factorial(k)*factorial(n - k) == factorial(n)",
    "comb_beyond": "0 <= n; n < k ⊢ comb(n, k) == 0",
    "induction": "a in S; all(i + 1 in S for i in count(a) if i in S); a <= n ⊢ n in S",
    "sum_empty": f"b <= a ⊢ {_SUM} == 0",
    "sum_split": f"a <= m; m <= b ⊢ {_SUM} == sum(f(i) for i in range(a, m)) + sum(f(i) for i in range(m, b))",
    "sum_count": f"a <= b ⊢ sum(1 {_RANGE}) == b - a",
    "sum_single": f"a <= j; j < b ⊢ sum(f(i) {_RANGE} if i == j) == f(j)",
    "sum_zero": f"all(f(i) == 0 {_RANGE}) ⊢ {_SUM} == 0",
    "sum_nonnegative": f"all(f(i) >= 0 {_RANGE}) ⊢ {_SUM} >= 0",
    "sum_shift": f"⊢ {_SUM} == sum(f(i + k) for i in range(a - k, b - k))",
    "sum_reflect": f"⊢ {_SUM} == sum(f(a + b - 1 - i) {_RANGE})",
    "sum_swap": f"⊢ sum(h(i, l) {_RANGE} for l in range(m, n)) == sum(h(i, l) for l in range(m, n) {_RANGE})",
    "product_empty": f"b <= a ⊢ {_PRODUCT} == 1",
    "product_split": f"a <= m; m <= b ⊢ {_PRODUCT} == prod(f(i) for i in range(a, m))*prod(f(i) for i in range(m, b))",
    "product_congruence": f"all(f(i) == g(i) {_RANGE}) ⊢ {_PRODUCT} == prod(g(i) {_RANGE})",
    "max_upper": f"⊢ all(f(i) <= {_MAX} {_RANGE} if i in S)",
    "max_attained": f"a <= j; j < b; j in S ⊢ any(f(i) == {_MAX} {_RANGE} if i in S)",
    "sup_upper": f"all(f(t) <= x for t in S) ⊢ all(f(t) <= {_SUP} for t in S)",
    "sup_least": f"y in S; all(f(t) <= x for t in S) ⊢ {_SUP} <= x",
    "limit_elimination": f"{_CONVERGES}; y > 0 ⊢ any(all(abs(f(i) - x) < y for i in count(l)) for l in integers)",
    "limit_introduction": (
        f"all(any(all(abs(f(i) - x) < t for i in count(l)) for l in integers) for t in reals if t > 0) ⊢ {_CONVERGES}"
    ),
    "opnorm_nonnegative": "⊢ opnorm(MD) >= 0",
    "opnorm_bound": f"⊢ all(norm(MD @ v)**2 <= opnorm(MD)**2*norm(v)**2 {_VECTORS})",
    "opnorm_least": f"x >= 0; all(norm(MD @ v)**2 <= x**2*norm(v)**2 {_VECTORS}) ⊢ opnorm(MD) <= x",
    "det_product": "MA @ MB == MC ⊢ det(MA)*det(MB) == det(MC)",
    "det_rank_one": "⊢ det(eye(n) + outer(vx, vy)) == 1 + inner(vx, vy)",
    "matrix_inverse": "det(MA) != 0 ⊢ MA @ inv(MA) == eye(n) and inv(MA) @ MA == eye(n)",
    "mean_zero": "X == 0 ⊢ E(X) == 0",
    "mean_nonnegative": "integrable(X); X >= 0 ⊢ E(X) >= 0",
    "mean_vanishes": "integrable(X); X >= 0; E(X) <= 0 ⊢ P(X > 0) == 0",
    "mean_null": "P(X != 0) == 0 ⊢ E(X) == 0 and integrable(X)",
    "mean_sum": f"⊢ E(sum(Z(i) {_RANGE})) == sum(E(Z(i)) {_RANGE})",
    "mean_identical": "identical(X, Y); integrable(f(X)) ⊢ E(f(X)) == E(f(Y)) and integrable(f(Y))",
    "mean_product": (
        f"independent(Z(i) {_RANGE}); all(integrable(Z(i)) {_RANGE}) ⊢ "
        f"E(prod(Z(i) {_RANGE})) == prod(E(Z(i)) {_RANGE}) and integrable(prod(Z(i) {_RANGE}))"
    ),
    "independent_pair": (
        "all(P(X <= s and Y <= t) == P(X <= s)*P(Y <= t) for s in reals for t in reals) ⊢ independent(X, Y)"
    ),
    "integrable_linear": "integrable(X); integrable(Y) ⊢ integrable(x*X + Y)",
    "integrable_sum": f"all(integrable(Z(i)) {_RANGE}) ⊢ integrable(sum(Z(i) {_RANGE}))",
    "integrable_dominated": "integrable(Y); abs(X) <= abs(Y) ⊢ integrable(X)",
    "monotone_convergence": (
        f"all(integrable(Z(i)) {_EVER}); all(Z(i) <= Z(i + 1) {_EVER}); converges((Z(i) {_EVER}), X); "
        f"all(E(Z(i)) <= x {_EVER}) ⊢ integrable(X) and E(X) <= x"
    ),
    "summable_introduction": f"{_SIZES_BOUNDED} ⊢ summable{_F_FROM}",
    "summable_elimination": f"summable{_F_FROM} ⊢ {_SIZES_BOUNDED}",
    "series_limit": f"summable{_F_FROM} ⊢ converges((sum(f(i) for i in range(a, l)) for l in naturals), sum{_F_FROM})",
    "integral_null": f"all(f(t) == 0 {_ON} if t != y) ⊢ integrable{_F_ON} and integral{_F_ON} == 0",
    "integral_nonnegative": f"integrable{_F_ON}; all(f(t) >= 0 {_ON}) ⊢ integral{_F_ON} >= 0",
    "integral_positive": (
        f"integrable{_F_ON}; all(f(t) > 0 {_ON}); y < z; all(t in S for t in interval(y, z)) ⊢ integral{_F_ON} > 0"
    ),
    "integral_domain": f"⊢ integral{_F_ON} == integral(f(t)*(t in S) {_LINE})",
    "has_integral_domain": (
        f"integrable{_F_ON} or integrable(f(t)*(t in S) {_LINE}) ⊢ "
        f"integrable{_F_ON} and integrable(f(t)*(t in S) {_LINE})"
    ),
    "has_integral_linear": f"integrable{_F_ON}; integrable(g(t) {_ON}) ⊢ integrable(x*f(t) + g(t) {_ON})",
    "has_integral_dominated": (
        f"integrable(g(t) {_ON}); measurable{_F_ON}; all(abs(f(t)) <= abs(g(t)) {_ON}) ⊢ integrable{_F_ON}"
    ),
    "measurable_integrand": f"integrable{_F_ON} ⊢ measurable{_F_ON}",
    "measurable_monotone": (
        f"measurable(1 {_ON}); x != 0; all(x*f(t) <= x*f(u) {_ON} for u in S if t < u) ⊢ measurable{_F_ON}"
    ),
    "mean_density": (
        f"all(g(t) >= 0 {_LINE}); integrable(g(t) {_LINE}); integrable(f(t)*g(t) {_LINE}); "
        "all(P(X <= u) == integral(g(t) for t in interval(-oo, u)) for u in reals) ⊢ "
        f"integrable(f(X)) and E(f(X)) == integral(f(t)*g(t) {_LINE})"
    ),
    "pi": f"⊢ integral(1/(1 + t**2) {_ABOVE}) == pi/2",
    "normal_density": ("standard_normal(X) ⊢ P(X <= y) == integral(exp(-t**2/2)/sqrt(2*pi) for t in interval(-oo, y))"),
    "sample_equal": f"all(f(i) == g(i) {_RANGE}) ⊢ {_LIST_F} == {_LIST_G}",
    "sample_entries": f"{_LIST_F} == {_LIST_G} ⊢ all(f(i) == g(i) {_RANGE})",
    "sample_law": (
        f"independent(Z(i) {_RANGE}); independent(U(i) {_RANGE}); all(identical(Z(i), U(i)) {_RANGE}) ⊢ "
        f"identical((Z(i) {_RANGE}), (U(i) {_RANGE}))"
    ),
    "given_known": "⊢ redrawn(Y, Y, x) == Y",
    "given_mean": ("integrable(X) ⊢ integrable(X, given=Y) and integrable(E(X, given=Y)) and E(E(X, given=Y)) == E(X)"),
    "given_independent": (
        "independent(X, W); determined(Y, by=W) ⊢ P(all(P(X <= t, given=Y) == P(X <= t) for t in reals)) == 1"
    ),
}


def statement_of_rule(text: str, symbols: Mapping[str, Sym] = SYMBOLS) -> Statement:
    given, claim = text.split("⊢")
    premises = {part: parse(part, symbols) for part in map(str.strip, given.split(";")) if part}
    return Statement(parse(claim, symbols), premises)


@cache
def axiom(name: str) -> Fact:
    """The axiom about the total operators: it needs nothing to be defined, and takes nothing to be finite."""
    statement = statement_of_rule(AXIOMS[name])
    hypotheses = {part for term in statement.given.values() for part in surely(lower(term).value)}
    return _fact(lower(statement.claim).value, frozenset(hypotheses - {TRUE}), by=("axiom", name))
