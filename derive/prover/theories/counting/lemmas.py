"""Lemmas on factorials and binomial coefficients."""

from derive.prover.core.script import at, clause, every, induction, lemma, times, use
from derive.prover.core.uses import bound, sign
from derive.prover.theories.sequences.lemmas import last_term

_INSIDE = "0 <= k; k <= n"
_ABSORBED = "comb(n + 1, k + 1) == (n + 1)*comb(n, k)/(k + 1)"
_NEXT = "comb(n, k + 1) == (n - k)*comb(n, k)/(k + 1)"
_INVERSES = "sum(1/factorial(i) for i in range({}))"
_HEAD = "sum(comb(n, i) for i in range(k + 1))"


def _term(n: str, k: str) -> str:
    return f"comb({n}, {k})*x**({k})*y**({n} - ({k}))"


def _row(n: str, weight: str = "1") -> str:
    return f"sum({weight}*{_term(n, 'i')} for i in range({n} + 1))"


LEMMAS = {
    "factorial_positive": lemma(
        "k >= 0 ⊢ factorial(k) >= 1",
        sign("factorial(k)"),
        induction("k", "0", use("factorial_step"), times("k >= 0", "factorial(k) >= 0")),
    ),
    "cancelled": lemma("x != 0; x*y == 0 ⊢ y == 0", times("x*y == 0", "1/x")),
    "comb_quotient": lemma(
        f"{_INSIDE} ⊢ comb(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
        use("comb_factorials"),
        times("comb(n, k)*factorial(k)*factorial(n - k) == factorial(n)", "1/(factorial(k)*factorial(n - k))"),
    ),
    "comb_positive": lemma(
        f"{_INSIDE} ⊢ comb(n, k) > 0",
        sign("comb(n, k)"),
        use("comb_quotient"),
        "factorial(n)/(factorial(k)*factorial(n - k)) > 0",
    ),
    "comb_nonnegative": lemma(
        "0 <= k; 0 <= n ⊢ comb(n, k) >= 0", sign("comb(n, k)"), clause("comb_positive"), clause("comb_beyond")
    ),
    "comb_of_none": lemma("n >= 0 ⊢ comb(n, 0) == 1", use("comb_quotient", k="0")),
    "comb_symmetric": lemma(
        f"{_INSIDE} ⊢ comb(n, k) == comb(n, n - k)", use("comb_quotient"), use("comb_quotient", k="n - k")
    ),
    "comb_absorption": lemma(f"n >= 0; k >= 0 ⊢ {_ABSORBED}", f"k > n or {_ABSORBED}", f"k <= n or {_ABSORBED}"),
    "comb_next": lemma(
        f"n >= 0; k >= 0 ⊢ {_NEXT}",
        every(
            "j",
            "0 <= j < n ⊢ (j + 1)*comb(n, j + 1) == (n - j)*comb(n, j)",
            use("comb_factorials", k="j"),
            use("comb_factorials", k="j + 1"),
            times("factorial(j + 1) == (j + 1)*factorial(j)", "comb(n, j + 1)*factorial(n - j - 1)"),
            times("factorial(n - j) == (n - j)*factorial(n - j - 1)", "comb(n, j)*factorial(j)"),
            use("cancelled", x="factorial(j)*factorial(n - j - 1)", y="(j + 1)*comb(n, j + 1) - (n - j)*comb(n, j)"),
        ),
        at("k"),
        "k < n or (k + 1)*comb(n, k + 1) == 0",
        "k != n or (n - k)*comb(n, k) == 0",
        "k <= n or (n - k)*comb(n, k) == 0",
        times("(k + 1)*comb(n, k + 1) == (n - k)*comb(n, k)", "1/(k + 1)"),
    ),
    "pascal": lemma(
        "n >= 0; k >= 0 ⊢ comb(n + 1, k + 1) == comb(n, k) + comb(n, k + 1)", use("comb_absorption"), use("comb_next")
    ),
    "binomial_theorem": lemma(
        f"n >= 0 ⊢ {_row('n')} == (x + y)**n",
        induction(
            "n",
            "0",
            every(
                "k",
                f"0 <= k <= n ⊢ {_term('n + 1', 'k + 1')} == x*{_term('n', 'k')} + y*{_term('n', 'k + 1')}",
                use("pascal"),
                use("power_step"),
                times("comb(n + 1, k + 1) == comb(n, k) + comb(n, k + 1)", "x**(k + 1)*y**(n - k)"),
                times("x**(k + 1) == x*x**k", "comb(n, k)*y**(n - k)"),
                "k >= n or comb(n, k + 1)*(y**(n - k) - y*y**(n - k - 1)) == 0",
                "k < n or comb(n, k + 1)*(y**(n - k) - y*y**(n - k - 1)) == 0",
                times("comb(n, k + 1)*(y**(n - k) - y*y**(n - k - 1)) == 0", "x**(k + 1)"),
            ),
            use(
                "sum_zero",
                a="0",
                b="n + 1",
                f=f"i -> {_term('n + 1', 'i + 1')} - x*{_term('n', 'i')} - y*{_term('n', 'i + 1')}",
            ),
            use("sum_of_next", a="0", b="n + 1", f=f"i -> {_term('n + 1', 'i')} - y*{_term('n', 'i')}"),
            last_term(_term("n + 1", "i"), "0", "n + 1"),
            use("power_step", x="x + y", k="n"),
            use("power_step", x="y", k="n"),
            times(f"{_row('n')} == (x + y)**n", "x + y"),
        ),
    ),
    "binomial_mean": lemma(
        f"n >= 1 ⊢ {_row('n', 'i')} == n*x*(x + y)**(n - 1)",
        every(
            "k",
            f"0 <= k < n ⊢ (k + 1)*{_term('n', 'k + 1')} == n*x*{_term('n - 1', 'k')}",
            use("comb_absorption", n="n - 1"),
            use("power_step"),
            times("(k + 1)*comb(n, k + 1) == n*comb(n - 1, k)", "x**(k + 1)*y**(n - k - 1)"),
            times("x**(k + 1) == x*x**k", "n*comb(n - 1, k)*y**(n - k - 1)"),
        ),
        use("sum_zero", a="0", b="n", f=f"i -> (i + 1)*{_term('n', 'i + 1')} - n*x*{_term('n - 1', 'i')}"),
        use("sum_of_next", a="0", b="n", f=f"i -> i*{_term('n', 'i')}"),
        last_term(f"i*{_term('n', 'i')}", "0", "n"),
        use("binomial_theorem", n="n - 1"),
        times(f"{_row('n - 1')} == (x + y)**(n - 1)", "n*x"),
    ),
    "binomial_head_tilted": lemma(
        f"{_INSIDE}; z <= 0 ⊢ {_HEAD} <= exp(n*log(1 + exp(z)) - k*z)",
        bound(_HEAD, z="0", cost=1.0),
        bound(_HEAD, "log(x)", z="log(x)", cost=1.0),
        bound(_HEAD, "log(x)", z="-log(x)", cost=1.0),
        use("binomial_theorem", x="exp(z)", y="1"),
        "sum(comb(n, i)*exp(i*z) for i in range(n + 1)) == exp(n*log(1 + exp(z)))",
        use("sum_split", a="0", m="k + 1", b="n + 1", f="i -> comb(n, i)*exp(i*z)"),
        use("sum_nonnegative", a="k + 1", b="n + 1", f="i -> comb(n, i)*exp(i*z)"),
        every(
            "j",
            "0 <= j <= k ⊢ comb(n, j)*exp((j - k)*z) >= comb(n, j)",
            times("k - j >= 0", "-z >= 0"),
            times("exp((j - k)*z) - 1 >= 0", "comb(n, j) >= 0"),
        ),
        use("sum_nonnegative", a="0", b="k + 1", f="i -> comb(n, i)*exp((i - k)*z) - comb(n, i)"),
        times("exp(n*log(1 + exp(z))) - sum(comb(n, i)*exp(i*z) for i in range(k + 1)) >= 0", "exp(-k*z) > 0"),
    ),
    "binomial_head": lemma(
        f"1 <= k; k <= n ⊢ {_HEAD} <= exp(k*(1 + log(n) - log(k)))",
        bound(_HEAD, cost=1.0),
        use("log_monotone", x="k", y="n"),
        use("binomial_head_tilted", z="log(k) - log(n)"),
        use("log_tangent", x="1 + exp(log(k) - log(n))"),
        times("exp(log(k) - log(n)) - log(1 + exp(log(k) - log(n))) >= 0", "n >= 0"),
        "n*exp(log(k) - log(n)) == k",
        use("exp_monotone", x="n*log(1 + exp(log(k) - log(n))) - k*(log(k) - log(n))", y="k*(1 + log(n) - log(k))"),
    ),
    "comb_below_power": lemma(
        "n >= 1; k >= 0 ⊢ comb(n, k) <= exp(k*log(n))/factorial(k)",
        bound("comb(n, k)", cost=1.0),
        induction(
            "k",
            "0",
            use("comb_next"),
            use("factorial_step"),
            "exp((k + 1)*log(n))/factorial(k + 1) == n*exp(k*log(n))/factorial(k)/(k + 1)",
            times("exp(k*log(n))/factorial(k) - comb(n, k) >= 0", "n/(k + 1) >= 0"),
            times("comb(n, k) >= 0", "k/(k + 1) >= 0"),
        ),
    ),
    "comb_above_power": lemma(
        f"{_INSIDE}; x >= 1; x*k <= n ⊢ comb(n, k) >= exp(k*log(x))",
        every(
            "j",
            "0 <= j < k ⊢ -comb(n - k + j + 1, j + 1) <= -x*comb(n - k + j, j)",
            use("comb_absorption", n="n - k + j", k="j"),
            times("x - 1 >= 0", "k - j - 1 >= 0"),
            times("n - k + j + 1 - x*(j + 1) >= 0", "comb(n - k + j, j)/(j + 1) >= 0"),
        ),
        use("unrolled", a="0", b="k", f="i -> -comb(n - k + i, i)"),
    ),
    "comb_above_ratio": lemma(
        "1 <= k; k <= n ⊢ comb(n, k) >= exp(k*log(n/k))",
        bound("comb(n, k)", cost=1.0),
        "n/k >= 1",
        use("comb_above_power", x="n/k"),
    ),
    "comb_within_head": lemma(f"0 <= k; 0 <= n ⊢ comb(n, k) <= {_HEAD}", last_term("comb(n, i)", "0", "k")),
    "comb_below_head": lemma(
        "1 <= k; k <= n ⊢ comb(n, k) <= exp(k*(1 + log(n) - log(k)))",
        bound("comb(n, k)", cost=1.0),
        use("comb_within_head"),
        use("binomial_head"),
    ),
    "comb_below_row": lemma(
        f"{_INSIDE} ⊢ comb(n, k) <= 2**n",
        bound("comb(n, k)", cost=1.0),
        use("comb_within_head"),
        use("binomial_head_tilted", z="0"),
    ),
    "binomial_head_below_power": lemma(
        f"0 <= k; 0 <= n ⊢ {_HEAD} <= exp(k*log(n + 1))",
        bound(_HEAD, cost=1.0),
        induction(
            "k",
            "0",
            last_term("comb(n, i)", "0", "k + 1"),
            use("comb_within_head"),
            use("comb_next"),
            "n - (n - k)/(k + 1) >= 0",
            times("n - (n - k)/(k + 1) >= 0", "comb(n, k) >= 0"),
            times("exp(k*log(n + 1)) - comb(n, k) >= 0", "n >= 0"),
            "exp((k + 1)*log(n + 1)) == (n + 1)*exp(k*log(n + 1))",
        ),
    ),
    "sum_of_logs": lemma(
        "k >= 0 ⊢ sum(log(i) for i in range(1, k + 1)) == log(factorial(k))",
        induction(
            "k",
            "0",
            use("factorial_step"),
            "log(factorial(k + 1)) == log(k + 1) + log(factorial(k))",
            last_term("log(i)", "1", "k + 1"),
        ),
        bound("sum(log(i) for i in range(1, n))", k="n - 1", cost=1.0),
    ),
    "inverse_factorials_so_far": lemma(
        f"k >= 1 ⊢ {_INVERSES.format('k + 1')} <= 3 - 1/factorial(k)",
        induction(
            "k",
            "1",
            last_term("1/factorial(i)", "0", "k + 1"),
            use("factorial_step"),
            "2/factorial(k + 1) <= 1/factorial(k)",
        ),
    ),
    "inverse_factorials": lemma(
        f"k >= 0 ⊢ {_INVERSES.format('k')} <= 3",
        use("inverse_factorials_so_far", k="k + 1"),
        use("sum_split", a="0", m="k", b="k + 2", f="i -> 1/factorial(i)"),
        bound(_INVERSES.format("k"), cost=0.3),
    ),
    "log_factorial_above": lemma(
        "k >= 1 ⊢ log(factorial(k)) >= k*log(k) - k + 1",
        induction(
            "k",
            "1",
            use("factorial_step"),
            "log(factorial(k + 1)) == log(k + 1) + log(factorial(k))",
            use("log_tangent_at", x="k + 1", y="k"),
            times("log(k) + (k + 1)/k - 1 - log(k + 1) >= 0", "k >= 0"),
        ),
    ),
    "log_factorial_below": lemma(
        "k >= 1 ⊢ log(factorial(k)) <= (k + 1/2)*log(k) - k + 1",
        induction(
            "k",
            "1",
            use("factorial_step"),
            "log(factorial(k + 1)) == log(k + 1) + log(factorial(k))",
            "(k + 1/2)*(log(k + 1) - log(k)) >= 1",
        ),
    ),
    "factorial_above": lemma(
        "k >= 1 ⊢ factorial(k) >= exp(k*log(k) - k + 1)",
        bound("factorial(k)", cost=1.0),
        use("log_factorial_above"),
        use("exp_log", x="factorial(k)"),
        use("exp_monotone", x="k*log(k) - k + 1", y="log(factorial(k))"),
    ),
    "factorial_below": lemma(
        "k >= 1 ⊢ factorial(k) <= exp((k + 1/2)*log(k) - k + 1)",
        bound("factorial(k)", cost=1.0),
        use("log_factorial_below"),
        use("exp_log", x="factorial(k)"),
        use("exp_monotone", y="(k + 1/2)*log(k) - k + 1", x="log(factorial(k))"),
    ),
    "power_below_exponential": lemma(
        "x >= 0; k >= 0 ⊢ x**k <= factorial(k)*exp(x)",
        bound("exp(x)", "factorial(k)", cost=1.0),
        every(
            "j",
            "j >= 1 and x > 0 ⊢ x**j <= factorial(j)*exp(x)",
            use("log_tangent_at", y="j"),
            times("log(j) + x/j - 1 - log(x) >= 0", "j >= 0"),
            use("exp_monotone", x="j*log(x)", y="j*log(j) - j + 1 + x"),
            use("factorial_above", k="j"),
            times("factorial(j) - exp(j*log(j) - j + 1) >= 0", "exp(x) > 0"),
        ),
        at("k"),
        times("factorial(k) - 1 >= 0", "exp(x) > 0"),
        clause("power_of_zero_exponent"),
        clause("power_zero_base", y="k"),
    ),
}
