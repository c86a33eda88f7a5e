"""Facts from words, from earlier results and from under braces, and where they end."""

import pytest

MIDPOINT = r"f(1) \le (f(0) + f(2))/2"
VERIFIED = ("proved", "conditional")


def lemma(text):
    return rf"\begin{{lemma}} {text} \end{{lemma}} \begin{{proof}} Omitted. \end{{proof}} \section{{Next}}"


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Let $f$ be convex.", r"f(\frac{a + b}{2}) \le \frac{f(a) + f(b)}{2}"),
        (r"Let $f_t$ be convex.", r"f_s(x) - f_s(y) \le \langle \nabla f_s(x), x - y \rangle"),
        ("Let $g$ be a $G$-Lipschitz function.", r"g(a) \le g(b) + G |a - b|"),
        (r"Let $S$ be a symmetric matrix and $x, y \in \mathbb{R}^n$.", r"x^\top S y = y^\top S x"),
        (r"Let $X \sim N(\mu, 1)$.", r"\mathbb{E}[2X] = 2\mu"),
        (r"Let $\hat\beta$ minimise $L(\beta) + \beta^2$.", r"L(\hat\beta) \le L(0)"),
        (r"Let $K = \{x : x^2 \le 4\}$ and $u \in K$.", r"u \le 2"),
        (r"So \[ a^2 + 1 = \underbrace{a^2}_{=: A} + 1. \]", r"A \ge 0"),
        (lemma(r"For every $z > 0$, $h(z) \le z$."), r"h(2) \le 2"),
        ("", r"\Pr[\text{it rains}, X > 0] \le \Pr[\text{it rains}]"),
        (r"Let $q(w) = \|Aw - b\|^2$.", r"\nabla q(u) = 2 A^\top (Au - b)"),
        (r"Let $g \in \partial h(x)$.", r"h(y) - h(x) \ge g^\top (y - x)"),
        ("", r"\nabla_w (w^\top A w) = A w + A^\top w"),
        (r"Let $x_{t+1} := x_t - g_t$. \section{Next}", r"x_s - x_{s+1} = g_s"),
        (r"Throughout, assume $a > 1$. \section{Next}", r"a^2 > a"),
        (r"Let $p > 0$ and $t = 2p$. So \[ 2p > p \tag{since $2 > 1$, $p > 0$} \]", r"t > p"),
        ("", r"j^2 \ge j, \quad j = 1, 2, \dots"),
    ],
)  # fmt: skip
def test_a_fact_is_taken(verdicts, text, step):
    assert verdicts(rf"{text} Hence \[ {step} \]")[-1] == "proved"


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("We say that $f$ is convex if it lies below its chords.", MIDPOINT),
        ("If $f$ is convex, we are done.", MIDPOINT),
        ("Let $f$ be convex on $[0, 1]$.", MIDPOINT),
        ("Let $f$ be a function that need not be convex.", MIDPOINT),
        ("Let $f$ be a function with an increasing derivative.", r"f(0) \le f(1)"),
        ("Let the gradient of $f$ be $L$-Lipschitz.", r"|f(a) - f(b)| \le L |a - b|"),
        (lemma("Let $x$ be a root of $q$. Then $q(x) = 0$."), "q(3) = 0"),
        (lemma("For some $c$, we have $q(c) = 0$."), "q(3) = 0"),
        (lemma(r"For even $n$, $b_n \le 1$."), r"b_3 \le 1"),
        (lemma(r"For every $z > 0$, $h(z) \le z$."), r"h(-2) \le -2"),
        ("Let $S$ be a set.", r"\mathbb{E}[|S|^2] = (\mathbb{E}[|S|])^2"),
        (lemma(r"For every $z > 0$, $h(z) \le \sin z$."), r"h(2) \le \sin z"),
        (r"Let $N = \sum_{t=1}^T a_t$.", r"\sum_{t=1}^T \mathbb{E}[a_t] = N"),
        (r"Suppose $E_{s \sim P}[V(s)] = 1$.", r"E_{s \sim Q}[V(s)] + E_{s \sim P}[V(s)] = 2"),
        (r"Given $Y$, let $X \sim N(Y, 1)$.", r"\mathbb{E}[X] = Y"),
        ("Let $X$ be a random variable centred at $m$.", r"\mathbb{E}[X] = 0"),
        ("To see that $f$ is convex, we compute.", MIDPOINT),
        ("", r"\nabla_w (w^\top A w) = 2 A w"),
        (r"Let $x_{t+1} = x_t - g_t$. \section{Next} Let $x_{t+1} = 2x_t$.", r"x_t = -g_t"),
        (r"We write $a \ge 1$ to indicate that $a$ is large.", r"a^2 \ge a"),
        (r"Let $\|\cdot\|$ be a norm.", r"\|x + y\|^2 + \|x - y\|^2 = 2\|x\|^2 + 2\|y\|^2"),
        (r"Let $a = 1/R$. Now let $R = t/a$.", "t = 1"),
    ],
)
def test_words_that_say_less(verdicts, text, step):
    assert verdicts(rf"{text} Hence \[ {step} \]")[-1] not in VERIFIED


def test_what_one_part_of_a_theorem_supposes_is_no_fact_in_its_proof(check):
    parts = r"\begin{enumerate} \item $x^2 \ge 0$. \item If $x > 1$, then $x^3 > 1$. \end{enumerate}"
    found, *_ = check(rf"\begin{{lemma}} {parts} \end{{lemma}} \begin{{proof}} We have $x^2 \ge x$. \end{{proof}}")
    assert found.verdict == "unsupported"


def test_a_labelled_example_defines_its_function_anew(verdicts):
    assert verdicts(r"Let $F(w) = w^2$. Two wells: \[ F(w) = w^4 - w^2. \] Hence \[ F(1) = 0. \]") == ["proved"]


def test_an_e_that_is_given_a_value_is_a_variable(readings):
    assert readings(r"Let $e = a - b$. Hence \[ e \le e^x \]") == ["e <= exp(x)"]


def test_a_quoted_lemma_is_used_and_shown_as_unproved(check):
    *_, found = check(lemma(r"We have $r(v^*) = 0$.") + r"As we know, \[ r(v^*) = 0 \]")
    assert found.verdict == "proved"
    assert found.rests_on


@pytest.mark.parametrize("lead", ["We have", "We claim that"])
def test_a_display_before_its_proof_is_checked_after_it(check, lead):
    found = check(lead + r" \[ g(a) \le 1. \] \subsection*{Proof} Define $g(y) = 1 - y^2$.")
    assert [(each.step.kind, each.verdict) for each in found] == [("conclusion", "proved")]


@pytest.mark.parametrize(
    "text",
    [
        r"We say that $f$ is small if for all $x$ we have \[ f(x) \le 1. \]",
        r"The update is \[ w(t + 1) = w(t) - g(t). \]",
        r"\begin{lemma} Let $Y_{ij}$ ($1 \le i \le n$, $0 \le j < m$) be given.\end{lemma} \begin{proof} \end{proof}",
        r"A critical point is: \[ g(w) \le 0. \]",
        r"Consider the map \[ f : A \to B. \]",
    ],
)
def test_what_sets_something_up_is_no_step(readings, text):
    assert readings(text) == []


def test_an_equation_borrows_the_rule_in_an_algorithms_box(check):
    box = r"\begin{algorithm} $x_{t+1} \gets x_t - \eta g_t$ \end{algorithm} \section{Analysis} We have "
    (found,) = check(box + r"\[ (x_{s+1} - u)^2 = (x_s - \eta g_s - u)^2. \]")
    assert (found.verdict, len(found.rests_on)) == ("proved", 1)
    assert check(box + r"\[ (x_{s+1} - u)^2 \le (x_s - \eta g_s - u)^2 + 1. \]")[0].verdict == "unsupported"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X_1, \dots, X_n$ be a random sample from $X$. So \[ \sum_{i=1}^n E[\phi(X_i)] = n E[\phi(X)]. \]",
        r"Let $Y_1, Y_2, \dots$ be iid. Take $n$ random variables. So \[ E[\frac1n \sum_{i=1}^n Y_i] = E[Y_1]. \]",
        r"So \[ \mathbb{E}(X - Y)(X + Y) = \mathbb{E}[X^2] - \mathbb{E}[Y^2]. \]",
        r"Let $0 < g < 1$. So \[ 1 + g + \dots + g^{H-1} \le \frac{1}{1 - g}. \]",
        r"We run it with the update rule $x_{t+1} = x_t - g_t$. So \[ 2x_{t+1} + g_t \le 2x_t - g_t. \]",
    ],
)
def test_the_usual_wording_of_samples_and_rules_is_read(verdicts, text):
    assert verdicts(text)[-1] in ("proved", "conditional")


def test_a_figure_may_be_rounded(verdicts):
    found = verdicts(r"So \[ \frac92 e^{-3} = 0.224. \] And \[ 2/3 = 0.67. \] And \[ 1/8 = 0.126. \]")
    assert [verdict in VERIFIED for verdict in found] == [True, True, False]


def test_the_moments_of_a_variable_have_their_customary_names(check):
    (found,) = check(r"So \[ \mathbb{E}(X - \mu_X)(Y - \mu_Y) = \mathbb{E}[XY] - \mu_X \mu_Y. \]")
    assert sorted(found.to_json()["conditions"]) == ["μ_X == E(X)", "μ_Y == E(Y)"]
    assert check(r"So \[ 2 \mathbb{E}[X] = 2 \mu. \]")[0].verdict not in VERIFIED


def test_a_sign_that_ends_a_row_may_start_the_next(readings):
    assert readings(r"So \begin{align*} 2f’(x) &= \\ &= f'(x) + f'(x). \end{align*}") == ["2*f′(x) == f′(x) + f′(x)"]
