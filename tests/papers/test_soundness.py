"""Wording and notation that invite a wrong verdict."""

import pytest

from derive.papers.check import deciding, findings

VERIFIED = ("proved", "conditional")


@pytest.fixture(params=["{}", "\\begin{{proof}} {} \\end{{proof}}"], ids=["text", "proof"])
def last(request, check):
    """The verdict on the last step, in running text and in a proof."""
    return lambda text: check(request.param.format(text))[-1].verdict


@pytest.mark.parametrize(
    "lead",
    [
        r"Below we will see that \[ 2y \ge 2. \]",
        r"We shall prove that, for our $y$, we have \[ 2y \ge 2. \]",
        r"Our aim is the bound \[ 2y \ge 2. \]",
        r"We have \[ 2y \ge 2, \] as is shown below.",
        r"We have \[ 2y \ge 2. \] To see this, expand.",
        r"One might think that \[ 2y \ge 2. \]",
        r"It is not true that \[ 2y \ge 2. \]",
        r"Note that $y \ge 1$ implies $y^2 \ge y$.",
        r"The condition $y \ge 2$ gives $y \ge 1$.",
        r"Clearly $y \ge 1 \implies y^2 \ge y$.",
        r"We have \[ y \ge 2 \implies y \ge 1. \]",
        r"Observe that $y \ge 1$ if and only if $y - 1 \ge 0$.",
        r"Hence $y \ge 1$ or $y < 1$.",
        r"Suppose that $y \ge 1$ or $y \le -1$.",
        r"If $y \ge 1$, then $y^2 \ge y$.",
        r"When $y \ge 1$, the claim is trivial.",
        r"Note that if $y \ge 1$, then $y^2 \ge y$.",
        r"The first claim follows by substitution for $y = 1$.",
        r"Setting $y = 1$ recovers the old bound.",
        r"Taking $y = 2$ gives $y^2 = 4$.",
        r"Equality holds with $y = 1$.",
        r"For example, let $y = 2$.",
        r"For $y = 1$ there is nothing to prove.",
        r"Take $y = 1$. Then $y^2 = 1$. We turn to the second claim.",
        r"It will follow that \[ 2y \ge 2. \]",
        r"From $y \ge 1$ it would follow that $y^2 \ge y$.",
        r"We have $y^2 \ge y$ for $y \ge 1$.",
        r"For $y \ge 1$ this is clear.",
        r"Both sides agree when $y = 1$.",
        r"The base case is $y = 1$. Now for the inductive step.",
        r"Let $y = 1$. Then $y^2 = 1$. Now let $y \le 0$.",
        r"Let $y$ be the weight of the root (assume that $y = 1$ if the tree is empty).",
        r"We set $y = 1$ when the coin shows heads.",
        r"Let $y = 1$ if $x > 0$.",
        r"Let $y = 0$ if the coin shows heads, and $y = 1$ otherwise.",
        r"If the tree is empty, we let $y = 1$.",
        r"We have $y \ge 1$ whenever the tree is empty.",
        r"In the first case, we have $y \ge 1$. In the second case, the tree is empty.",
        r"\begin{itemize} \item In the former case, we have \[ 2y \ge 2. \] \item",
        r"\begin{itemize} \item Suppose that $y \ge 2$. Then \[ y^2 \ge 4. \] \item",
        r"Suppose, for a contradiction, that $y \ge 2$. Then $y \ge 1$, which is absurd.",
    ],
)
def test_what_is_not_asserted_is_no_fact(last, lead):
    assert last(lead + r" We have \[ y + 1 \ge 2. \]") not in VERIFIED


@pytest.mark.parametrize(
    "lead",
    [
        r"Take $y = 1$. Then",
        r"Let $y = 1$. We have",
        r"For $y = 1$, we have",
        r"Setting $y = 2$ gives $y^2 = 4$. Hence",
        r"Let $n \ge 1$ be an integer and $y \in (1, 2)$. Then",
        r"Fix $c > 0$ small, $n \ge 1$ an integer, and $y \in (1, 2)$. Then",
        r"For $y \ge 1$, we have $y^2 \ge 1$. Hence",
        r"Let $y$ be a positive integer. Then",
        r"For every positive integer $y$, we have",
    ],
)
def test_what_is_asserted_stays_a_fact(last, lead):
    assert last(lead + r" \[ y + 1 \ge 2. \]") == "proved"


def test_a_minimiser_in_words(verdicts):
    text = r"Let $\hat\jmath$ minimise $R_j$ over $j \in [M]$. Then for $k \in [M]$, \[ R_{\hat\jmath} %s R_k. \]"
    assert verdicts(text % r"\le") == ["proved"]
    assert verdicts(text % r"\ge") == ["unsupported"]


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \sqrt{x^2} = x. \]",
        r"So \[ \mathbb{E}[(X - \mu)^2] = \mathbb{E}[(X - \mu)^{1 + c} (X - \mu)^{1 - c}]. \]",
        r"So \[ a + b \ge a. \]",
        r"So \[ x^3 \ge 0. \]",
        r"So \[ ab > 0. \]",
        r"Let $d$ be a number of either sign. Then \[ \sqrt{d^2} = d. \]",
        r"So \[ \frac{1}{a - b} > 0. \]",
        r"For every real $x$ we have \[ \log(x^2) = 2 \log x. \]",
        r"For all $t \in \mathbb{R}$ we have \[ (1 + t)^3 \ge 1 + 3t. \]",
        r"For every integer $n$ we have \[ 2n \ge n. \]",
        r"Let $a$ and $b$ be real numbers. Then \[ (a + b)^2 \ge a^2 + b^2. \]",
        r"Let $\delta \in [-1, 1]$. Then \[ \delta / 2 \le \delta. \]",
        r"Let $|\epsilon| \le 1$. Then \[ \epsilon^2 \le \epsilon. \]",
        r"Let $\sigma$ be negative. Then \[ \sqrt{\sigma^2} = \sigma. \]",
        r"Let $\eta < 0$ and $\mathbb{E}[\eta] = c$. Then \[ \eta \le 2\eta. \]",
    ],
)
def test_no_condition_is_the_step_itself_or_is_ruled_out(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_customary_and_domain_conditions_remain(check):
    found = check(r"So \[ \sqrt{\sigma^2} = \sigma. \] For every real $x$, we have \[ \frac{2x}{x} = 2. \]")
    assert [each.to_json()["conditions"] for each in found] == [["σ > 0"], ["x != 0"]]


def test_a_contradiction_that_the_search_misses_proves_nothing(verdicts, monkeypatch):
    monkeypatch.setattr(deciding.Scope, "contradiction", lambda *_: None)
    monkeypatch.setattr(deciding.Certificate, "vacuous", False, raising=False)
    assert verdicts(r"Suppose that $h \ge 2$ and $h \le 1$. Then \[ h = 50. \]")[-1] not in VERIFIED


@pytest.mark.parametrize(
    "lead",
    [
        r"Let $A$ and $B$ be $d \times d$ matrices.",
        r"Let $A, B$ be symmetric positive definite matrices.",
        r"Consider two square matrices $A$ and $B$.",
        r"Let $A$ be an $n$-by-$n$ matrix, and let $B$ be a real matrix.",
        r"Let $A$ and $B$ be bounded linear operators.",
        r"Let $A, B \in \mathbb{S}^n_+$.",
        r"Let $A, B \in M_n(\mathbb{R})$.",
        r"Let $A, B \in \mathbb{C}^{n \times n}$.",
        r"Let $A$ and $B$ be projections.",
        r"Let $A$ be the covariance matrix and $B$ the Hessian.",
        r"Throughout, $A$ and $B$ are $n$ by $n$.",
        r"Let $A$ and $B$ be elements of a ring.",
    ],
)
def test_matrices_do_not_commute(verdicts, lead):
    assert verdicts(lead + r" Then \[ (A + B)(A - B) = A^2 - B^2. \]")[-1] not in VERIFIED


@pytest.mark.parametrize("lead", [r"Let $z \in \mathbb{C}$.", "Let $z$ be a complex number."])
def test_a_complex_number_is_not_real(verdicts, lead):
    assert verdicts(lead + r" Then \[ z^2 \ge 0. \]") == ["unread"]


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \left| \mathbb{E}_z[\sup_{g \in G} \hat R(g)] - \sup_{g \in G} \hat R(g) \right| \le 0. \]",
        r"So \[ (\mathbb{E}[ab] - ab)^2 = 0. \]",
        r"So \[ \mathbb{E}[XY] = X \, \mathbb{E}[Y]. \]",
        r"So \[ \mathbb{E}[\hat\mu c] = \hat\mu c. \]",
        r"Let $r$ be the empirical risk. So \[ \mathbb{E}[r Y] = r \, \mathbb{E}[Y]. \]",
        r"So \[ \mathbb{E}[R_T / T] = R_T / T. \]",
        r"So \[ \mathbb{E}[ab] = ab. \]",
        r"The estimator $m$ satisfies \[ \mathbb{E}[m - \theta] = m - \theta. \]",
    ],
)
def test_what_comes_from_a_sample_is_not_fixed(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_a_verdict_shows_what_it_takes_as_fixed(check):
    (found,) = check(r"So \[ \mathbb{E}[cX] = c \, \mathbb{E}[X]. \]")
    assert (found.verdict, found.to_json()["random"], found.to_json()["fixed"]) == ("proved", ["X"], ["c"])


def test_a_fact_that_the_kernel_refuses_is_left_out(verdicts):
    text = r"Let $Y_1, \dots, Y_m$ be independent, and $m = X + 1$. Then \[ \mathbb{E}[X Y_1] = \mathbb{E}[m]. \]"
    first, second = verdicts(text + r" Also \[ 2 + 2 = 5. \]")
    assert first in ("unsupported", "unknown") and second == "refuted"


@pytest.mark.parametrize(("module", "name"), [(findings, "pose"), (deciding, "_StepSearch")])
def test_a_failure_costs_one_step(verdicts, monkeypatch, module, name):
    original, calls = getattr(module, name), iter([True, False, True])
    monkeypatch.setattr(module, name, lambda *args: original(*args) if next(calls) else 1 / 0)
    assert verdicts(r"So \[ 1 < 2 < 3 < 2 \]") == ["proved", "error", "refuted"]


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \mathbb{E}[\Pi_i X_i] = \Pi_i \mathbb{E}[X_i]. \]",
        r"So \[ (\Sigma_i a_i) b_i = a_i \Sigma_i b_i. \]",
        r"So \[ \operatorname{Tr} e^{x} e^{y} = e^{x} \operatorname{Tr} e^{y}. \]",
        r"So \[ \mathbf{A}\,\mathbf{B}\,c \le \mathbf{B}\,\mathbf{A}\,c. \]",
        r"Let $\|\mathbf{A}\| \le 1$. So \[ \exp(\mathbf{A}) \exp(b) = \exp(\mathbf{A} + b). \]",
    ],
)
def test_an_operator_is_no_factor(verdicts, text):
    assert verdicts(text) == ["unread"]


def test_what_is_written_out_is_a_step(verdicts):
    assert verdicts(r"Write \[ (1 + u)^2 = 1 - 2u + u^2. \] So \[ 3 \nless 2. \]") == ["suspect", "unread"]


@pytest.mark.parametrize(
    "word", ["Let $n$, $M$ be integers,", "Let $n$ be an integer, $R$ a vector, and", "Fix $n$, and"]
)
def test_a_range_at_the_end_of_an_introduction_is_a_hypothesis(readings, word):
    theorem = rf"\begin{{theorem}}{word} $0 < u < 1$ a real number. Then $u^2 < u$.\end{{theorem}}"
    assert readings(theorem + r"\begin{proof}Clear.\end{proof}") == ["u**2 < u"]


@pytest.mark.parametrize(("hypothesis", "follows"), [(r"Let $u \in \mathbb{R}$.", False), ("Let $u > 0$.", True)])
def test_a_supposition_outlasts_a_quantifier_over_its_variable(verdicts, hypothesis, follows):
    theorem = rf"\begin{{theorem}}{hypothesis} We have \[ g(u) \le u^3. \]\end{{theorem}}"
    proof = r"Fix $u > 0$. For any $u > 0$, we have \[ h(u) \le u. \]" + "\n\n" + r"So \[ g(u) = h(u) \le u^3. \]"
    assert (verdicts(rf"{theorem}\begin{{proof}}{proof}\end{{proof}}")[-1] in VERIFIED) == follows


@pytest.mark.parametrize("reason", [r"(u \le v)", r"(c > 0, u \le v)"])
def test_a_reason_is_not_proved_from_the_row_that_it_justifies(verdicts, reason):
    display = rf"\begin{{align}} c u &\le c v && {reason} \end{{align}}"
    assert verdicts(rf"\begin{{proof}}Let $c > 0$. Then {display}\end{{proof}}")[-1] == "unsupported"


@pytest.mark.parametrize(
    "step", [r"\Pr[f(a) = 0] \le \frac{d}{n}", r"\Pr[X < 0] \le \delta", r"\Pr[X \le -t] \le e^{-t}"]
)
def test_no_condition_settles_an_event(last, step):
    assert last(rf"We have \[ {step}. \]") not in VERIFIED


def test_a_sign_that_leaves_the_event_open_is_a_fair_condition(last):
    assert last(r"We have \[ \Pr[X \ge t] \le \frac{\mathbb{E}[X]}{t}. \]") == "conditional"


def test_a_listed_case_keeps_its_own_facts(last):
    assert last(r"In the first case, we have $y \ge 1$. Hence \[ y + 1 \ge 2. \]") == "proved"


def test_a_definition_that_a_used_fact_needs_is_listed(check):
    text = "Let $q = 2m$.\nSuppose that $x \\le q$.\nThen \\[ x + 1 \\le 2m + 1. \\]"
    assert sorted(fact.place.line for fact in check(text)[-1].uses) == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        r"The graph has the incidence matrix $B$. So \[ LM - ML = 0. \]",
        r"So \[ (I - P)(I + Q) = (I + Q)(I - P). \]",
        r"So \[ (AB)^{-1} = A^{-1} B^{-1}. \]",
        r"So \[ X'X = XX'. \]",
        r"So \[ \mathbb{E}[\U \U'] \mathbb{E}[\W \W'] (\mathbb{E}[\U \U'])^{-1} = \mathbb{E}[\W \W']. \]",
        r"So \[ E X^2 E Y^2 = E XY E XY. \]",
        r"So \[ 1^T x = x. \]",
        r"Let $W, A \in \mathbb{R}^{n \times n}$. So \[ A \frac{dJ}{dW} = \frac{dJ}{dW} A. \]",
        r"Let $z = e^{2 \pi i t}$. So \[ z^2 + 1 > 0. \]",
        r"Let $V \in \mathbb{C}$. \section{Next} So \[ |V_j|^2 = V_j^2. \]",
        r"So \[ 6 = 6 \, \text{s}^{-1} \] and \[ 2 = 2 \, \text{s}^3. \]",
        r"Let $x \in \mathbb{R}^n$. \subsection{Next} So \[ \Pr[ABx \le y] = \Pr[BAx \le y]. \]",
        r"So \[ {\rm I\!E} X^2 \, {\rm I\!E} Y^2 = {\rm I\!E} XY \, {\rm I\!E} XY. \]",
        r"So \[ \mathrm{AV} X^2 \, \mathrm{AV} Y^2 = \mathrm{AV} XY \, \mathrm{AV} XY. \]",
        r"Let $t \in {\rm I\!R}$. So \[ \sqrt{t^2} + 1 > t + |t| - t. \] So \[ 2t \ge t. \]",
        r"Let $B$ be the lag operator. So \[ y_t \phi(B) x_t = x_t \phi(B) y_t. \]",
        r"Let $B$ be the lag operator. So \[ y_t (1 - B) x_t = x_t (1 - B) y_t. \]",
        r"Let $X = UDV^\top$. So \[ X^\top y = UDV y. \]",
        r"Let $A = X' X^+$ and $B = X^\top X$. So \[ X' = X^\top. \]",
        r"Let $e^{(k)} = u$. So \[ e^{(k + 1)} > 0. \]",
        r"So \[ \text{soft ramp}(x) = x. \]",
        r"Let $G$ be a group and $g, h \in G$. So \[ (gh)^2 = g^2 h^2. \]",
        r"So \[ |a + ib|^2 = (a + ib)^2. \]",
        r"For $z = x + iy$, we have \[ |z|^2 = z^2. \]",
        r"So \[ dx \, dy = dy \, dx. \]",
        r"So \[ f * g = g f. \]",
        r"So \[ \mathbf{a} \times \mathbf{b} = \mathbf{b} \times \mathbf{a}. \]",
        r"So \[ \sum_{i=1}^n X_{(i)} Y_i = \sum_{i=1}^n X_i Y_i. \]",
        r"Let $w = 2^{-i}$. So \[ \sum_{i=1}^n w a_i = w \sum_{i=1}^n a_i. \]",
        r"The speed is $\dot x$. So \[ \frac{d}{dt} (t x) = x. \]",
        r"The iterates are $x^{k+1}$, and $2x \le 1$. So \[ x^{k+1} = x \cdot x^k. \]",
        r"Let $f \ge 0$. \subsection{Next} So \[ f(x + y) - f(y - x) = 2 \cdot f(x + 0). \]",
        r"We count in bits. So \[ \log(1 + x^2) \le x^2. \]",
        r"Let $Y \sim N(0, 1)$. So \[ \mathbb{E}[1 \mid Y = y] = 1. \]",
        r"Let $g \sim \nu$ and $w = v - g$. So \[ \mathbb{E}[w u] = w \, \mathbb{E}[u]. \]",
    ],
)
def test_notation_has_its_usual_meaning_only_where_nothing_suggests_another(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_a_prime_is_a_transpose_where_the_chapter_shows_it(readings):
    text = r"So \[ (y - Xb)'(y - Xb) = y'y - 2 b'X'y + b'X'Xb. \] Also \[ f'(t) = f'(t). \]"
    assert readings(text) == [
        "inner(y - X @ b, y - X @ b) == inner(y, y) - 2*inner(b, X.T @ y) + inner(b, X.T @ (X @ b))",
        "f′(t) == f′(t)",
    ]


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        (r"Let $a = 2$. \subsection{Lines} So \[ a^2 = 4. \]", False),
        (r"Let $a = 2b$. \subsection{Lines} So \[ a^2 = 4b^2. \]", True),
        (r"Let $a = 2b$. \subsection{Lines} So \[ a^2 = 4b^2. \] \subsection{Planes} Let $a = 3b$.", False),
        (r"Let $f(x) = x^2$. \section{Next} So \[ f(2) = 4. \]", False),
        (r"Define $f(x) = x^2$. \section{Next} So \[ f(2) = 4. \]", True),
        (r"We use \[ h(z) = |z|. \] Another loss has \[ h(z) = \sqrt{z^2}. \]", False),
        (r"We have \[ 2a = 3b. \]" + r" \par Go on." * 13 + r" So \[ 4a = 6b. \]", False),
        (r"Let $f(x) = x^2$. \par Let $f$ be convex. Then \[ f(2) = 4. \]", False),
        (r"Let $f(x) = x^2$. \par Let $f$ be as above. Then \[ f(2) = 4. \]", True),
        (r"Let $X \sim N(0, 1)$. \par Now let $X$ be a count. Then \[ \mathbb{E}[X] + 1 = 1. \]", False),
        (r"Suppose $x > 1$. \begin{example} For any real $x$, we have \[ x^3 > 1. \] \end{example}", False),
        (r"Suppose $x > 1$. \begin{example} Let $x$ be odd. \end{example} So \[ x^3 > 1. \]", True),
        (r"\begin{eg} Let $x = 2$. \end{eg} So \[ x^3 > 1. \]", False),
    ],
)
def test_a_fact_ends_where_its_letter_may_mean_something_else(verdicts, text, follows):
    assert (verdicts(text)[-1] in VERIFIED) == follows


@pytest.mark.parametrize(
    ("display", "reference"),
    [
        ("$$ y = 2x \\label{a} $$", "\\eqref{a}"),
        ("$$\ny = 2x\n$$ (a)", "{eq}`a`"),
        ("```{math}\n:label: a\ny = 2x\n```", "{eq}`a`"),
        ("$$y = 2x$$\n:eqlabel:`a`", ":eqref:`a`"),
    ],
)
def test_a_reference_in_markdown_brings_its_formula(verdicts, display, reference):
    text = f"Suppose\n\n{display}\n\n## Later\n\nBy {reference}, we have\n\n$$ y - x = x. $$\n"
    assert verdicts(text, "notes.md")[-1] == "proved"


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (r"So \[ b - a = a \left(\frac{b}{a} - 1\right). \]", ["a != 0"]),
        (r"So \[ \frac{f(x) - (1 - \gamma) f(x)}{\gamma} \ge f(x). \]", ["γ > 0"]),
        (r"We have \[ y \le 1/t. \] So \[ \frac{2t}{t} = 2. \]", ["t != 0"]),
    ],
)
def test_a_step_has_the_mildest_conditions(check, text, conditions):
    found = check(text)[-1]
    assert (found.to_json()["conditions"], found.uses) == (conditions, [])


def test_data_has_no_guessed_sign(verdicts):
    assert verdicts(r"So \[ \sum_{i=1}^n |y_i h(x_i) + 1| \ge n. \]")[-1] not in VERIFIED


def test_an_extreme_ends_at_the_next_over_its_letter(readings):
    (reading,) = readings(r"So \[ 0 \le \sup_h f(h) - g(h) + \sup_h g(h) - f(h). \]")
    assert reading == "0 <= sup(f(h) - g(h) for h in reals) + sup(g(h) - f(h) for h in reals)"


def test_double_dollars_inside_a_line_are_inline_in_kramdown(readings):
    text = "Take the mean $$m$$ of a coin $$c$$, say. It is fair if $$p = 1/2$$ holds. So\n\n$$2p = p + p$$\n"
    assert readings(text, "post.md") == ["2*p == p + p"]


def test_a_slip_that_contradicts_the_hypotheses_proves_nothing_and_rules_out_no_condition(check):
    text = r"""Let $K \ge 2$ and $0 < \epsilon < 1$. Let $\hat a$ minimise $L_a$ over $a \in [K]$.
        Let $u = \log(K / \epsilon) / 2$. Then \[ K e^{-u} = \epsilon. \] So \[ L_{\hat a} + u \le L_{a^*} + u. \]"""
    found = check(text)[-1]
    assert (found.verdict, found.rests_on) == ("conditional", [])


def test_a_value_that_is_only_named_is_no_fact(last):
    assert (
        last(r"Since the graph is symmetric about $y = 1$, it is enough to look right. So \[ 2y = 2. \]")
        not in VERIFIED
    )


def test_a_map_before_a_vector_is_applied_to_it(readings):
    text = r"Let $F: V \to V$. So \[ \|F u - F(u + v)\| \le \|v\|. \]"
    assert readings(text) == ["norm(F(u) - F(u + v)) <= norm(v)"]


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        (r"Under the null, we have \[ 2a \le 2b + 2c. \] \par Under the alternative, we have", False),
        (r"If the errors are equal, we have \[ 2a \le 2b + 2c. \] \par In general we have", False),
        (r"Suppose the coin is fair. Then \[ 2a \le 2b + 2c. \] \par Now suppose it is biased. Then", False),
        (r"Suppose the coin is fair. Then \[ 2a \le 2b + 2c. \] \par Hence", True),
        (r"Then \[ a = a + b + c - a \] is the update. So", False),
    ],
)
def test_what_is_supposed_in_words_ends_too(last, text, follows):
    assert (last(text + r" \[ a - c \le b. \]") in VERIFIED) == follows


def test_one_case_in_words_does_not_prove_a_theorem(verdicts):
    text = r"\begin{theorem} We have \[ 2a \le 2b. \] \end{theorem} \begin{proof} %s \[ a \le b. \] \end{proof}"
    assert verdicts(text % "If the tree is a leaf, then")[-1] not in VERIFIED
    assert verdicts(text % "Suppose the tree is as above. Then")[-1] == "proved"


def test_a_fact_that_may_have_ended_keeps_a_step_from_being_refuted(verdicts):
    text = "Let $a = 2$. \\subsection{Next}\n% derive: complete\nSo \\[ a^2 = 4. \\]"
    assert verdicts(text) == ["unsupported"]


def test_a_definition_that_is_not_needed_is_not_used(check):
    text = "Let $m = 3k$.\nLet $s = a + b$.\nThen \\[ (s + m)^3 = (a + b + m)^3. \\]"
    assert [fact.place.line for fact in check(text)[-1].uses] == [2]


@pytest.mark.parametrize(
    ("between", "follows"),
    [
        (r"Replace $a$ by its negative.", False),
        (r"We now swap $b$ and $c$.", False),
        (r"After rescaling $c$, we may assume that $d = 1$.", False),
        (r"From here on, $a$ now denotes the gap.", False),
        (r"Conversely, we start from the other end.", False),
        (r"$(\Leftarrow)$", False),
        (r"Set $a \leftarrow a + 1$.", False),
        (r"Let $a$ be the smallest root.", False),
        (r"Take a ball with centre $a$.", True),
    ],
)
def test_facts_end_where_their_symbols_or_premises_change(verdicts, between, follows):
    text = r"\begin{proof} We have \[ 2a \le 2b + 2c. \] %s Then \[ a - c \le b. \] \end{proof}"
    assert (verdicts(text % between)[-1] in VERIFIED) == follows


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{theorem} We have \[ 2a \le b. \] \end{theorem} \begin{proof} Replace $a$ by $-a$."
        r" Then \[ a \le b/2. \] \end{proof}",
        r"\begin{theorem} If it is tight, then $d = p$ and if $d = p > 0$ it is met. \end{theorem}"
        r"\begin{proof} Expand. \end{proof}",
        r"\begin{proof} If $z \ge 2$, then $z^2 \ge 4$. If $z \le 0$, then \[ 2z \le w. \] Combining the cases,"
        r" \[ z \le w/2. \] \end{proof}",
        r"So \[ \sum_{t=1}^n w_t r_t \ge -\epsilon. \]",
        r"We have \[ 2t = s = 3u. \] We have \[ 2t = r + 1. \] Also $3u = r + 1$. Now \[ 2t = r + 1 = s. \]",
        r"Let $r = a + b$. Recall that $r = 2c$. Hence \[ a + b = 2c. \]",
        r"We have \[ 2t = s. \] We have \[ 2t = r + 1. \] Now \[ 2t = r + 1 = s. \]",
    ],
)
def test_no_step_follows_from_its_own_goal_or_from_another_setting(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_an_announced_result_does_not_prove_the_lines_that_lead_to_it(check):
    found = check(r"We have \[ 2t \le s. \] We have \[ 2t = r + 1. \] So \[ r \le s - 1. \] Hence \[ 2t \le s. \]")
    assert found[2].verdict not in VERIFIED


def test_a_side_of_an_equivalence_is_no_conclusion(check):
    theorem = r"\begin{theorem} The point is optimal iff it is feasible and we have $2a \le b$. \end{theorem}"
    assert [each.step.kind for each in check(theorem + r"\begin{proof} So \[ a \le b/2. \] \end{proof}")] == ["display"]


def test_only_the_guessed_signs_that_are_needed_are_kept(check):
    (found,) = check(r"So \[ \sum_{i=1}^n p_i q_i^2 \ge 0 \cdot n. \]")
    assert found.verdict == "conditional" and "q" not in str(found.conditions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"The variance of a coin is \[ p(1-p) = p - 2p^2. \]", ["suspect"]),
        (r"It covers most of the mass, and its width is $3s - (-s) = 2s$.", ["suspect"]),
        (r"It is short.\footnote{Together they have $s^2/4 + s^2/4 = s^2/2$.}", ["proved"]),
        (r"\begin{table} \caption{Doubling gives $(2s)^2 = 2s^2$.} \end{table}", ["suspect"]),
        (r"The roots of $s^2 = 2s$ are known. It is false that $(s + t)^2 = s^2 + t^2$.", []),
    ],
)
def test_plain_algebra_is_checked_wherever_it_stands(verdicts, text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        (r"\textbf{Case 1a}. If no request came, we have @ \par \textbf{Case 2a}. Here one came.", False),
        (r"\paragraph{Case 1: $x > 0$.} We expand. \par We have @ \paragraph{Case 2: $x \le 0$.} We expand.", False),
        (r"There are two cases: $a \le b + c$ and $a > b + c$.", False),
        (r"For the ridge estimator we have @ \par For the lasso we go on.", False),
        (r"For the first term we have @ \par For the second term we go on.", True),
        (r"With exact gradients we have @ \par Nothing changes.", True),
        (r"Suppose not. Then @ This is a contradiction.", False),
        (r"The test to pass is @", False),
        (r"It may happen that @", False),
        (r"This would give @", False),
        (r"\textbf{Example 1.} We have @ \par \textbf{Example 2.} We go on.", False),
        (r"The constraint becomes @", False),
        (r"Let $S$ be the set of points for which @", False),
        (r"The triangle inequality: @", True),
    ],
)
def test_a_formula_is_a_fact_only_if_asserted_and_only_in_its_setting(last, text, follows):
    text = text.replace("@", r"\[ 2a \le 2b + 2c. \]")
    assert (last(text + r" Hence \[ a - c \le b. \]") in VERIFIED) == follows


@pytest.mark.parametrize(
    "proof",
    [
        r"\subsection{Proof of Lemma \ref{it}} \subsubsection{The bound} So @",
        r"\begin{proof}(Lemma \ref{it}) By the lemma above, @ \end{proof}",
        r"\section{Details} So @",
    ],
)
def test_a_proof_that_was_put_off_does_not_use_its_result(verdicts, proof):
    text = r"\begin{lemma}\label{it} We have @ \end{lemma} \begin{proof} See the appendix. \end{proof}" + proof
    assert verdicts(text.replace("@", r"\[ f(a) \le 2b. \]"))[0] not in VERIFIED


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        (r"Assume that $g(u) \ge 3$ for every $u$.", True),
        (r"Assume that $g(u) \ge 3$ for all $u$ with $h(u) \ge 9$.", False),
        (r"Assume that $g(u) \ge 3$ for all $u$ with $u^2 \ge 9$.", True),
        (r"Assume that $g(u) \ge 3$ for all $u$ on the boundary.", False),
        (r"Assume that for all $u$, $h(u) \ge 9$ implies $g(u) \ge 3$.", False),
        (r"We have \[ g(u) \ge 3 \] for all $u$ before the stopping time. \par", False),
        (r"For $u \le 1$, define $g(u) = u$. \par", False),
        (r"For $u \ge 5$, define $g(u) = u$. \par", True),
        (r"Define $g(u) = u$ on the boundary. \par", False),
        (r"Define $g(u) = u$ for all $u$ with $h(u) \ge 9$.", False),
        (r"We have \[ g(u) \ge 3 \quad \forall u : h(u) \ge 9. \]", False),
        (r"For every misclassified point $u$ we have \[ g(u) \ge 3. \] \par", False),
    ],
)
def test_a_fact_for_all_values_keeps_what_narrows_them(last, text, follows):
    assert (last(text + r" So \[ g(7) - 3 \ge 0. \]") in VERIFIED) == follows


def test_a_negative_power_needs_no_sign(check):
    (found,) = check(r"So \[ a^{-1} (a + ab) = 1 + b. \]")
    assert found.to_json()["conditions"] == ["a != 0"]


@pytest.mark.parametrize(
    ("statement", "is_for_all"),
    [
        (r"For all $u$, if $g(u) \ge 3$ then $h(u) \ge 9$.", False),
        (r"For all $u$, \[ g(u) \ge 3 \implies h(u) \ge 9. \]", False),
        (r"If for all $u$ we have $g(u) \ge 3$, then $h(u) \ge 9$.", True),
    ],
)
def test_a_quantifier_before_an_implication_is_not_its_antecedents(verdicts, statement, is_for_all):
    proof = r"\begin{proof} So \[ g(u) - 3 \ge 0. \] Also \[ g(7) - 3 \ge 0. \] \end{proof}"
    here, elsewhere, *_ = verdicts(rf"\begin{{lemma}} {statement} \end{{lemma}}" + proof)
    assert here == "proved" and (elsewhere in VERIFIED) == is_for_all


@pytest.mark.parametrize(
    ("lead", "follows"),
    [
        (r"No admissible weight satisfies $y \ge 1$.", False),
        (r"None of the runs has $y \ge 1$.", False),
        (r"It is impossible to have $y \ge 1$.", False),
        (r"Our weight does not satisfy $y \ge 1$.", False),
        (r"Assume there is no round for which we have $y \ge 1$.", False),
        (r"There is no round where $y \ge 1$.", False),
        (r"If there is no $c$ with $c \ge y$, then $y \ge 1$. \par", False),
        (r"There does not exist a weight with $y \ge 1$.", False),
        (r"This rules out that we have $y \ge 1$.", False),
        (r"We work with signed weights rather than nonnegative $y$.", False),
        (r"Unlike for positive $y$, the sum may vanish.", False),
        (r"The test passes if and only if there is some $c \ge 0$ with $y \ge c^2$.", False),
        (r"The test passes exactly when, for all $c$, we have $y \ge 1$.", False),
        (r"Assume that $y \ge 1$, unless the queue is empty.", False),
        (r"Unless the queue is empty, we have $y \ge 1$.", False),
        (r"Let $y$ be positive, except when the queue is empty.", False),
        (r"Suppose that $y \ge 1$ until the first reset.", False),
        (r"Unless stated otherwise, we assume that $y \ge 1$.", True),
        (r"Since there is no drift, we have $y \ge 1$.", True),
        (r"There is no drift and we have $y \ge 1$.", True),
        (r"There is no loss in assuming that $y \ge 1$.", True),
        (r"Using $a$ instead of $b$ gives $y \ge 1$.", True),
        (r"Unlike before, assume that $y \ge 1$.", True),
    ],
)
def test_what_words_deny_contrast_or_except_is_no_fact(check, lead, follows):
    found = check(lead + r" Hence \[ y + 1 \ge 1. \]")[-1]
    assert (found.verdict == "proved") == follows


@pytest.mark.parametrize(
    ("first", "second", "follows"),
    [
        ("the null hypothesis", "the alternative", False),
        ("$H_0$", "$H_1$", False),
        ("the null hypothesis", "the null", True),
        ("$H_0$", "the null", True),
    ],
)
def test_a_fact_under_one_law_is_none_under_another(last, first, second, follows):
    text = rf"Let $T$ have mean $m$ under {first}. Then under {second}, \[ \mathbb{{E}}[2T] = 2m. \]"
    assert (last(text) in VERIFIED) == follows


@pytest.mark.parametrize(("kind", "follows"), [("training example", False), ("support point", False), ("point", True)])
def test_a_fact_on_one_kind_of_point_is_not_taken_at_others(last, kind, follows):
    assert (last(rf"Assume $g(u) \le 3$ for each {kind} $u$. Then \[ g(v) - 3 \le 0. \]") in VERIFIED) == follows


def test_a_case_does_not_prove_when_it_holds(verdicts):
    text = r"For the $w = 0$ case we have \[ a + w = a, \] that is, \[ w = 0 \text{ whenever } a \ge 5. \]"
    assert verdicts(text) == ["proved"]


@pytest.mark.parametrize(
    ("name", "start", "end"), [("a.md", "<center>", "</center>"), ("a.tex", r"\begin{center}", r"\end{center}")]
)
def test_a_centred_inline_formula_is_a_display(readings, name, start, end):
    assert readings(rf"Hence {start} $2ab \le a^2 + b^2$ {end}", name) == ["2*a*b <= a**2 + b**2"]
    assert not readings(rf"Hence {start} the plot has $2ab \le a^2 + b^2$ {end}", name)
