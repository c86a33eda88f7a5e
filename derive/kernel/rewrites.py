"""The rewrites that the constructors make, which are trusted as the axioms are. The two sides of each are one term.

Each holds with no condition, of the total operators. The names have the types that they have in `axioms`, and a
number stands for any of its kind. This table does no work: the tests hold the constructors and the manual to it.
"""

_RANGE = "for i in range(a, b)"

REWRITES: dict[str, str] = {
    "ring": "(x + y)*(x - y) ⇝ x*x - y*y",
    "numbers": "sqrt(9/4) + abs(-1) + floor(5/2) + factorial(3) + comb(4, 2) ⇝ 33/2",
    "inverse_zero": "1/(x - x) ⇝ 0",
    "inverse_scale": "1/(2*x + 2*y) ⇝ (1/(x + y))/2",
    "inverse_product": "1/(x*y) ⇝ (1/x)*(1/y)",
    "inverse_twice": "1/(1/x) ⇝ x",
    "inverse_exp": "1/exp(x) ⇝ exp(-x)",
    "abs_scale": "abs(-2*x) ⇝ 2*abs(x)",
    "max_order": "max(x, y) ⇝ max(y, x)",
    "max_offset": "max(x, x + 1) ⇝ x + 1",
    "floor_integer": "floor(j*k + 1) ⇝ j*k + 1",
    "exp_zero": "exp(0) ⇝ 1",
    "exp_product": "exp(x)*exp(y) ⇝ exp(x + y)",
    "log_one": "log(1) ⇝ 0",
    "log_exp": "log(exp(x)) ⇝ x",
    "power_zero": "x**0 ⇝ 1",
    "power_natural": "x**3 ⇝ x*x*x",
    "power_negative": "x**-2 ⇝ (1/x)*(1/x)",
    "power_half": "x**(3/2) ⇝ sqrt(x)**3",
    "power_of_number": "2**x ⇝ exp(x*log(2))",
    "compare_numbers": "x + 1 > x ⇝ True",
    "compare_integers": "k > 0 ⇝ k >= 1",
    "connectives": "(x > 0 and y > 0) and x > 0 and True ⇝ y > 0 and x > 0",
    "negation": "not (x > 0 and all(f(t) == 0 for t in reals)) ⇝ x <= 0 or any(f(t) != 0 for t in reals)",
    "bound_name": "all(f(t) > 0 for t in reals) ⇝ all(f(u) > 0 for u in reals)",
    "idle_quantifier": "any(x > 0 for t in reals) ⇝ x > 0",
    "indicator_scale": "(1 if 2*x >= 2*y else 0) ⇝ (1 if x >= y else 0)",
    "indicator_square": "(1 if x in S else 0)**2 ⇝ (1 if x in S else 0)",
    "indicator_and": "(1 if x in S and y in S else 0) ⇝ (1 if x in S else 0)*(1 if y in S else 0)",
    "indicator_not": "(0 if x in S else 1) ⇝ (1 if not x in S else 0)",
    "sum_unrolled": "sum(f(i) for i in range(k, k + 2)) ⇝ f(k) + f(k + 1)",
    "sum_linear": f"sum(x*f(i) + g(i) {_RANGE}) ⇝ x*sum(f(i) {_RANGE}) + sum(g(i) {_RANGE})",
    "product_unrolled": "prod(f(i) for i in range(k, k + 2)) ⇝ f(k)*f(k + 1)",
    "product_one": f"prod(1 {_RANGE}) ⇝ 1",
    "product_exp": f"prod(exp(f(i))*g(i) {_RANGE}) ⇝ exp(sum(f(i) {_RANGE}))*prod(g(i) {_RANGE})",
    "mean_linear": "E(exp(x + X) + y*Y) ⇝ exp(x)*E(exp(X)) + y*E(Y)",
    "integral_linear": ("integral(x*f(t) + g(t) for t in S) ⇝ x*integral(f(t) for t in S) + integral(g(t) for t in S)"),
    "series_linear": (
        "sum(x*f(i) + g(i) for i in count(a)) ⇝ x*sum(f(i) for i in count(a)) + sum(g(i) for i in count(a))"
    ),
    "mean_constant": "E(x) ⇝ x",
    "given_nothing": "E(X, given=(Z(i) for i in range(k, k))) ⇝ E(X)",
    "integrable_constant": "integrable(x) ⇝ True",
}
