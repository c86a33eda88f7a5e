"""Guards that do not depend on how a wrong fact or guess came about."""

import pytest

VERIFIED = ("proved", "conditional")


@pytest.mark.parametrize(
    ("text", "case"),
    [
        (r"We get \[ 2v = s. \] Also \[ 2v = s + rs. \] Let $s > 0$. Hence \[ 4v = 2s + 7rs. \]", "r == 0"),
        (r"We get \[ 2a = 2b. \] Also \[ at = 2b - a. \] Let $a > 0$. Hence \[ t^2 c = tc. \]", "t == 1"),
        (r"Let $c > 0$. We get \[ r = 0. \] Hence \[ r \le 3c. \]", "r == 0"),
        (r"We get \[ 2X \ge 2t. \] Hence \[ \mathbb{P}(X \ge t) \ge \mathbb{P}(Y \ge t). \]", "X >= t"),
        (r"We get \[ 2W = 2c + 2Z. \] Hence \[ \mathbb{E}[W \mid Z] = c + Z. \]", "W == c + Z"),
    ],
)
def test_facts_that_leave_only_a_special_case_prove_nothing(check, text, case):
    found = check(text)[-1]
    assert found.verdict not in VERIFIED
    assert found.verdict != "unsupported" or found.reason == f"the facts before it hold only where {case}"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $u = 0$. Then \[ (a + u)^2 = a^2. \]",
        r"Suppose that $\mathbb{E}[Z] = 0$. Then \[ \mathbb{E}[Z + 2Y] = 2\mathbb{E}[Y]. \]",
        r"We get \[ 2v = s. \] Also \[ 2v = s + rs. \] Let $s > 0$. Hence \[ 3r = 0. \]",
    ],
)
def test_a_step_may_be_about_a_special_value(verdicts, text):
    assert verdicts(text)[-1] == "proved"


@pytest.mark.parametrize(
    "remark",
    [
        r"\begin{tabular}{cc} $c < 0$ & unstable \end{tabular}",
        r"It is so\footnote{Take $c = -1$.}.",
        r"The loss is \[ L = \begin{cases} 1 & \text{if } c < 0 \\ 0 & \text{otherwise} \end{cases} \]",
        r"We predict $\operatorname{sign}(c)$.",
    ],
)
def test_no_sign_is_guessed_against_a_nearby_formula(verdicts, remark):
    step = r" Let $a \le b$. Then \[ ca \le cb. \]"
    assert verdicts(step) == ["conditional"]
    assert verdicts(remark + step)[-1] not in VERIFIED


def test_a_share_is_not_guessed_against_a_nearby_formula(verdicts):
    step = r" Let $a \le b$. Then \[ (1 - \rho) a \le (1 - \rho) b. \]"
    assert verdicts(step) == ["conditional"]
    assert verdicts(r"\begin{tabular}{c} $\rho > 1$ \end{tabular}" + step)[-1] not in VERIFIED


def test_only_weights_and_rates_have_a_sign_as_a_family(verdicts):
    step = r"So \[ \sum_{i=1}^n %s_i \ge \sum_{i=1}^n %s_i / 2. \]"
    assert [verdicts(step % (letter, letter))[0] in VERIFIED for letter in "wa"] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        r"Now sum from $s = 1$ to $T$. This gives \[ s + a = 1 + a. \]",
        r"If $d < 3$, then $2r = 2c$. Else, we get \[ r + a = c + a. \]",
        r"We can no longer say \[ 2r = 2c. \] But \[ r + a = c + a. \]",
        r"We have $2r = 2b \implies 2r = 2c$, so \[ r + a = c + a. \]",
        r"We use \[ 2r = 2c. \] To see that this is true, note \[ r + a = c + a. \]",
        r"So \[ f((x + y)/2) \le (f(x) + f(y))/2, \] which establishes convexity.",
        r"Let $g = 2a$. Then \[ 2r = 2g = 4a. \] Now let $g = 3a$. Then \[ r + a = 3a. \]",
    ],
)
def test_a_fact_does_not_outlast_its_reason(verdicts, text):
    assert verdicts(rf"\begin{{proof}} {text} \end{{proof}}")[-1] not in VERIFIED


def test_what_a_method_satisfies_is_a_conclusion(verdicts):
    text = r"""\begin{theorem} Let $a > 0$, then the method with $h = 1/a$ satisfies \[ 2r \le 2c. \] \end{theorem}
        \begin{proof} We have \[ r + a \le c + a. \] \end{proof}"""
    first, conclusion = verdicts(text)
    assert first not in VERIFIED
    assert conclusion == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x \in \mathcal{T}_m$. Then \[ \mathcal{T}_m + a = a + \mathcal{T}_m. \]",
        r"The operator $B$ is monotone. So \[ B(U)(ab) + 1 \ge B(U)(ab). \]",
        r"Take a matrix. Then \[ 0 \le (I - \gamma p)^{2} (u - u). \]",
    ],
)
def test_what_may_be_no_number_is_unread(readings, text):
    assert readings(text)[-1].startswith("unread")


def test_three_letters_may_be_a_name(readings):
    assert readings(r"So \[ 2 Vol(K) = abc + Vol(K). \]") == ["2*Vol(K) == a*b*c + Vol(K)"]


def test_a_result_with_no_environment_ends_with_its_statement(readings):
    text = "\\textbf{Lemma 1.} We have $x^2 \\ge 0$.\n\n%s \\[ 2a = a + a. \\]"
    assert readings(text % "Now expand:") == ["2*a == a + a"]
    assert readings(text % "Moreover,") == []


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f(x) = 2x$. \subsection{Minima} So \[ f(x + y) \le f(x) + f(y). \]",
        r"Let $f(x) = 2x$. \par Take two points. \par So \[ f(x + y) \le f(x) + f(y). \]",
        r"Let $f(x) = 2x$. Or think of $f(x) = x^3$. So \[ f(3) = 6. \]",
        "A map is a doubling if\n\n\\begin{itemize} \\item $2a = 4b$ \\end{itemize} So \\[ a + c = 2b + c. \\]",
        r"So \[ \frac{\delta u}{\delta x} = \frac{\delta u}{\delta v} \cdot \frac{\delta v}{\delta x}. \]",
        r"Let $s = e^T x$. So \[ 2 \le e. \]",
        r"So \[ \mathbb{E}[\log \Pr(X)] = \log \mathbb{E}[\Pr(X)]. \]",
        r"So \[ F + \frac{1}{\beta} D(p, q) \ge F. \]",
    ],
)
def test_an_example_or_a_lookalike_proves_nothing(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_a_list_of_values_after_for_is_supposed(verdicts):
    text = r"\begin{lemma} For $a \ge 1$, $b = 2$ and $c = 3$, the sum obeys \[ a + b + c \ge 6. \] \end{lemma}"
    assert verdicts(text + r"\begin{proof} Add them. \end{proof}") == ["proved"]


def test_a_formula_for_counts_is_no_contradiction(verdicts):
    text = r"Let $p_U(k) = 1/k!$ and $k \ge 0$. As $n \to \infty$, we get \[ p_{U_n}(k) \to p_V(k). \]"
    assert verdicts(text)[-1] not in VERIFIED


def test_what_an_exercise_asks_for_is_no_definition(verdicts):
    text = r"Show that the function is given by \[ F(x) = 2x. \] We have \[ F(x) + 1 = 2x + 1. \]"
    assert verdicts(text)[-1] not in VERIFIED


def test_escaped_braces_in_markdown_break_no_row(readings):
    assert readings("So\n\n$$ 1\\\\{a = b\\\\} \\le 1 $$\n", "post.md") == ["(1 if a == b else 0) <= 1"]


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (r"Let $W$ be the wait of $m$ jobs. So \[ \lim_{m \to \infty} W/m = 0. \]", ["m does not change W"]),
        (r"So \[ \frac{\partial}{\partial b_0} (b_0 + b_1 x) = 1. \]", ["b_0 does not change b_1, x"]),
        (r"So \[ \nabla_w (c \|w\|^2) = 2cw. \]", ["w does not change c"]),
        (r"Let $W$ be a constant. So \[ \lim_{m \to \infty} W/m = 0. \]", []),
        (r"Let $W$ be a constant that does not depend on $m$. So \[ \lim_{m \to \infty} W/m = 0. \]", []),
        (r"Let $g(u) := cu^2$. So \[ g'(u) = 2cu. \]", []),
    ],
)
def test_what_is_held_constant_is_a_condition(check, text, conditions):
    found = check(text)[-1]
    assert found.verdict == ("conditional" if conditions else "proved")
    assert found.to_json().get("conditions", []) == conditions


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ U = V + o(m). \]",
        r"Let $W = m^2$. So \[ \lim_{m \to \infty} W/m = 0. \]",
        r"Let $d \ge 1$. So \[ 2 dP(x) = dP(x) + dP(x). \]",
    ],
)
def test_a_hidden_variable_or_a_differential_is_unread(readings, text):
    assert readings(text)[-1].startswith("unread")


CENTRED = r"Suppose $\mathbb{E}[Y_i] = 0$ for all $i$."


@pytest.mark.parametrize(
    "text",
    [
        CENTRED + r" Let $k$ be the coordinate with the lowest value. So \[ \mathbb{E}[Y_k] = 0. \]",
        CENTRED + r" Let $k \in \arg\min_i Y_i$. So \[ \mathbb{E}[Y_k] = 0. \]",
        r"Suppose $\mathbb{E}[C(u)] = c(u)$ for all $u$. Let $v = \arg\max_u C(u)$. So \[ \mathbb{E}[C(v)] = c(v). \]",
        CENTRED + r" Let $k$ be the first round with $Y_k > 1$. So \[ \mathbb{E}[Y_k] = 0. \]",
        CENTRED + r" We keep the selected arm $k$. So \[ \mathbb{E}[Y_k] = 0. \]",
        r"Let $W$ be a constant that depends on $m$. So \[ \lim_{m \to \infty} W/m = 0. \]",
        r"Let $g(u) = cu$, where $c$ is a function of $u$. So \[ g'(u) = c. \]",
        r"We get \[ D \le -a^2 - ab. \] That is, \[ D \le -a^2 - 3ab. \]",
        r"Let $q \in (0, 1)$. So \[ \|u - v\|_q \le \|u\|_q + \|v\|_q. \]",
        r"So \[ \|u + v\|_{1/2} \le \|u\|_{1/2} + \|v\|_{1/2}. \]",
        r"Take any quasi-norm. So \[ \|u + v\| \le \|u\| + \|v\|. \]",
        r"We keep $K$ entries of $u$. So \[ \|u\|^2 = \sum_{j=1}^K u_j^2. \]",
    ],
)
def test_a_doubtful_reading_verifies_nothing(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


@pytest.mark.parametrize(
    "text",
    [
        CENTRED + r" Fix $k$. So \[ \mathbb{E}[2Y_k] = 0. \]",
        r"Let $u \in \mathbb{R}^K$. So \[ \|u\|^2 = \sum_{j=1}^K u_j^2. \]",
        r"So \[ \sum_{t=1}^T \langle p_t, c_t \rangle = \sum_{t=1}^T \sum_{i=1}^K p_{t,i} c_{t,i}. \]",
    ],
)
def test_the_plain_case_of_a_doubtful_reading_is_verified(verdicts, text):
    assert verdicts(text)[-1] in VERIFIED


def test_a_capital_that_acts_on_a_point_is_no_vector(readings):
    assert readings(r"The constraint is $Bu \le c$. So \[ 2u = v - B^T \nu. \]")[-1] == "2*u == v - B.T @ ν"
