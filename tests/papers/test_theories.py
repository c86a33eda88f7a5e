"""Matrices, conditional means, calculus and orders of growth, in the ways that papers write them."""

import pytest

from derive.papers.check.problems import pose

ARRAYS = r"Let $A$ and $B$ be matrices, and $x, y \in \mathbb{R}^d$. Take $f(x)$."
SUM = "for i in range(1, n + 1))"


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"\nabla f(x)^\top (y - x) \le f(y)", "inner(∇f(x), y - x) <= f(y)"),
        (r"x^T \nabla^2 f(x)^{-1} y \ge 0", "inner(x, inv(∇²f(x)) @ y) >= 0"),
        (r"A(x + \Delta) = Ax + A\Delta", "A @ (x + Δ) == A @ x + A @ Δ"),
        (r"\|Y - X\beta\|^2 = Y^\top Y", "norm(Y - X @ β)**2 == inner(Y, Y)"),
        (r"(A + \lambda I)^{-1} \preceq B", "psd(B - inv(A + λ*eye(dim)))"),
        (r"\|A\|_{\mathrm{op}} \le \|A\|_F + \|x\|_A", "opnorm(A) <= norm(A) + sqrt(inner(x, A @ x))"),
        (r"\operatorname{tr}(A B) \le \det A", "trace(A @ B) <= det(A)"),
        (r"\|x\|_p \le \|A\|", "abs(«norm p»(x)) <= abs(«‖A‖»)"),
    ],
)
def test_arrays(readings, latex, reading):
    assert readings(rf"{ARRAYS} Hence \[ {latex} \]") == [reading]


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"\mathbb{E}[X_t \mid \mathcal{F}_{t-1}]", "E(X[t], given=ℱ[t - 1])"),
        (r"\mathbb{E}[Z \mid X_1, \dots, X_n]", f"E(Z, given=(X[i] {SUM})"),
        (r"\mathbb{E}[\mathbb{E}_t[X]]", "E(E(X, given=«the past»[t]))"),
        (r"\underset{Y}{\mathbb{E}} \mathbb{E}_X [XY]", "E{_X,Y}(X*Y)"),
        (r"\mathbb{E}[X] - \mathbb{E}_Q[X]", "E(X) - «𝔼_Q[X]»"),
        (r"\mathrm{Cov}(X, Y)", "E(X*Y) - E(X)*E(Y)"),
        (r"P(A \setminus B)", "P(1[A] == 1 and not 1[B] == 1)"),
        (r"\int_0^\infty e^{-x} + x \,\mathrm{d}x + 1", "integral(exp(-x) + x for x in interval(0, oo)) + 1"),
        (r"\int_1^a \frac{dt}{t}", "integral(1/t for t in interval(1, a))"),
        (r"\int_0^a t \, dt - [t^2]_0^a", "integral(t for t in interval(0, a)) - (a**2 - 0**2)"),
        (r"\sum_{k \ge 1} 2^{-k}", "sum(2**(-k) for k in count(1))"),
        (r"a_1 + a_2 + \dots + a_n", f"sum(a[i] {SUM}"),
        (r"a_1 \cdots a_n", f"prod(a[i] {SUM}"),
        (r"\sum_{n_j = 1}^{N} a_{n_j}", "sum(a[n_j] for n_j in range(1, N + 1))"),
        (r"\sum_{1 \le r_j \le N} r_j", "sum(r_j for r_j in range(1, N + 1))"),
        (r"(x^3)'", "derivative(x**3, x)"),
        (r"\frac{d}{dx} x e^x", "derivative(x*exp(x), x)"),
        (r"\frac{\partial F(x)}{\partial x}", "F′(x)"),
        (r"\sup_{0 < s < 1} s", "sup(s for s in reals if 0 < s < 1)"),
        (r"\begin{cases} x & \text{if } x > 1 \\ 0 & \text{otherwise} \end{cases}", "(x if x > 1 else 0)"),
        (r"|S'| + |S| + |T_k|", "|S′| + |S| + |T[k]|"),
    ],
)
def test_means_and_calculus(readings, latex, reading):
    assert readings(rf"Hence \[ 0 \le {latex} \]") == [f"0 <= {reading}"]


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"\lim_{n \to \infty} 1/n = 0", "converges((1/n for n in count(2)), 0)"),
        (r"\lim_{x \to 0^+} 2x = 0", "converges((2*(0 + 1/x) for x in count(2)), 0)"),
        (r"3n \le 1 + O(n)", "3*n - 1 <= 1000*abs(n)"),
        (r"3n \lesssim n", "3*n <= 1000*n"),
        (r"n \ge O(n)", "unread: asymptotic notation"),
        (r"\lim_{x \to 0} g(x) = 0", "unread: a limit of a function with no formula"),
    ],
)
def test_limits_and_orders(readings, latex, reading):
    assert readings(rf"Hence \[ {latex} \]") == [reading]


@pytest.mark.parametrize("text", ["All logarithms are to base $2$.", r"Here $\log$ denotes the binary logarithm."])
def test_a_paper_may_say_that_its_logarithms_are_binary(readings, text):
    assert readings(rf"{text} Hence \[ \log x \ge \ln x \]") == ["log(x)/log(2) >= log(x)"]


def test_a_policy_is_no_exponent_and_an_operator_no_factor(readings):
    text = r"Take $v > 0$ and the operator $T_\pi$. Hence \[ 0 \le v^\pi \] and so \[ T_\pi u \le T_\pi w \]"
    assert readings(text) == ["0 <= v^[π]", "T[π](u) <= T[π](w)"]


def test_a_sum_with_no_range_is_not_taken_for_finite_among_countably_many(readings):
    (reading,) = readings(r"Take countably many numbers $a_i$. Hence \[ \sum_i 2 a_i = 2 \sum_i a_i \]")
    assert "range of" not in reading


def test_a_set_that_is_summed_over_may_be_empty(verdicts):
    assert verdicts(r"Hence \[ \sum_{x \in S} (a_x + b_x) = \sum_{x \in S} a_x + \sum_{x \in S} b_x \]") == ["proved"]
    assert verdicts(r"Suppose $\sum_{x \in S} a_x = 0$. Hence \[ |S| \ge 1 \]") != ["proved"]


def test_the_physics_package(readings):
    text = r"\usepackage{physics} Hence \[ \dv{t} \qty(t^2) \le \abs{t} + \norm{\vb{x}} \]"
    assert readings(text) == ["derivative(t**2, t) <= abs(t) + norm(𝐱)"]


def test_a_set_with_a_prime_has_a_size(readings):
    text = r"Let $M$ be a matching, and $M' = M + e$. Hence \[ |M'| \le |M| + 1 \]"
    assert readings(text) == ["|M′| <= |M| + 1"]


def test_a_symbol_that_depends_on_the_variable_is_not_held_constant(readings):
    assert readings(r"Let $y = t^2$. Hence \[ \frac{d}{dt}(yt) = y \]") == [
        "unread: a derivative in t, on which y may depend"
    ]


def test_a_formula_in_the_text_may_be_cut_before_a_relation(readings):
    assert readings(r"So $2a \le b$ $\le c$.") == ["2*a <= b", "b <= c"]


def test_a_display_goes_on_from_the_last(readings):
    assert readings(r"Expand \[ (u + 1)^2. \] This gives \[ \ge 0. \]") == ["(u + 1)**2 >= 0"]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Let $A$ and $B$ be invertible matrices.", r"A^{-1}(A + B) - A^{-1} B = I"),
        (r"Let $g(t) = t \log t$ and $t > 0$.", r"g''(t) = 1/t"),
        (r"Let $g, x \in \mathbb{R}^d$.", r"\langle g, x \rangle \le \|g\|_* \|x\|"),
        (r"Let $x, y \in \mathbb{R}^d$.", r"\|x - y\|_p \le \|x\|_p + \|y\|_p"),
        ("", r"E_{s \sim P}[r(a) + V(s)] - E_{s \sim Q}[V(s)] = r(a) + E_{s \sim P}[V(s)] + E_{s \sim Q}[-V(s)]"),
        ("Let $0 < q < 1$.", r"\sum_{k=0}^\infty q^k = \frac{1}{1 - q}"),
        (r"Let $W$ be $G$-measurable.", r"\mathbb{E}[WX \mid G] = W \mathbb{E}[X \mid G]"),
    ],
)  # fmt: skip
def test_right_steps_are_proved(verdicts, text, step):
    assert verdicts(rf"{text} Hence \[ {step} \]") == ["proved"]


def test_a_matrix_with_orthonormal_columns_need_not_be_square(paper):
    read = paper(r"Let $X$ be a matrix with $X^\top X = I$. Hence \[ X X^\top = I \]")
    (step,) = read.steps
    problem, _ = pose(step, read._reader.step(step), read._reader)
    (matrix,) = [symbol for symbol in problem.versions[-1].statement.symbols if symbol.name == "X"]
    assert len(set(matrix.shape)) == 2


@pytest.mark.parametrize("setting", ["Let $S$ be infinite.", "The alphabet is countable.", r"Let $S = \mathbb{N}$."])
def test_a_sum_over_an_infinite_set_is_not_split(verdicts, setting):
    step = r" Hence \[ \sum_{x \in S} (a_x - b_x) = \sum_{x \in S} a_x - \sum_{x \in S} b_x \]"
    assert verdicts(setting + step) in (["unknown"], ["unread"])


@pytest.mark.parametrize("words", [r"\text{s.t.}", r"\operatorname*{subject\ to}", r"\mbox{Subject to}"])
def test_the_constraints_of_a_program_are_no_steps(readings, words):
    program = rf"\begin{{align}} \min_u \quad & u + v \\ {words} \quad & u \ge 2 v \\ & v \ge 1 \end{{align}}"
    assert readings(rf"The relaxation is {program} Hence \[ u \ge 2 \]") == ["u >= 2"]


def test_a_supposition_in_brackets_does_not_reach_the_next_formula(check):
    findings = check(r"Prove that it halts (assume no ties), and its cost obeys \[ c \le 3 \] So \[ c \le 4 \]")
    assert findings[-1].verdict != "proved" or findings[-1].unproved


def test_what_convex_means_is_no_hypothesis(verdicts):
    text = r"A function $f$ is convex if no chord dips under it. Hence \[ f((x + y)/2) \le (f(x) + f(y))/2 \]"
    assert verdicts(text) != ["proved"]


def test_no_condition_empties_an_event_under_a_named_law(verdicts):
    text = r"Hence \[ \Pr_{x \sim Q}[g(x) = 0] = \Pr_{x \sim R}[g(x) = 0] \cdot \Pr_{x \sim Q}[g(x) = 1] \]"
    assert verdicts(text) in (["unknown"], ["unsupported"])


def test_a_definition_for_a_sample_is_not_used_for_a_law(verdicts):
    text = r"Define $L_S(h) := c(S) h$. Hence \[ L_S(2) = 2 L_S(1) \] Also \[ L_\mathcal{D}(2) = 2 L_\mathcal{D}(1) \]"
    sample, law = verdicts(text)
    assert sample == "proved" and law != "proved"


@pytest.mark.parametrize(
    ("step", "holds"),
    [
        (r"p(y \mid x) p(x) = p(x \mid y) p(y)", True),
        (r"\sum_z p(x, z) = \sum_z p(x \mid z) p(z)", True),
        (r"p(y \mid x) = p(x \mid y)", False),
        (r"p(x' \mid x) p(x) = p(x \mid x') p(x')", False),
        (r"\arg\max_\theta L(\theta) = \arg\max_\theta \log L(\theta)", True),
        (r"\arg\max_\theta c - (y - \theta)^2 = \arg\min_\theta (y - \theta)^2", True),
        (r"\arg\max_\theta L(\theta) = \arg\min_\theta L(\theta)", False),
        (r"\frac{1}{3} + \ln 2 \approx 1.03", True),
        (r"\frac{1}{3} \approx 0.35", False),
        (r"\mathrm{Var}(X) = E X^2 - (EX)^2", True),
        (r"\mathrm{Var}(x) = \E[(x - \E x)(x - \E x)^T]", True),
        (
            r"2 \frac{\partial L}{\partial w_i} - \frac{\partial L}{\partial w_i} = \frac{\partial L}{\partial w_i}",
            True,
        ),
        (r"|A^T A^{-1}| \ge 0", False),
    ],
)
def test_the_notation_of_statistics(verdicts, step, holds):
    assert (verdicts(rf"We have \[ {step}. \]")[-1] in ("proved", "conditional")) == holds


@pytest.mark.parametrize(
    ("step", "holds"),
    [
        (r"I(X; Y, Z) = I(X; Z) + I(Y; X \mid Z)", True),
        (r"H(X, Y \mid Z) \le H(X \mid Z) + H(Y)", True),
        (r"I(X_1, \dots, X_n; Y) \le H(Y)", True),
        (r"h(X \mid Y) \le h(X)", True),
        (r"h(X \mid Y) \le h(X, Y)", False),
        (r"H(X) \le H(X \mid Y)", False),
        (r"H(X \mid Y = y) + I(X; Y) \le H(X) + I(X; Y)", False),
        (r"I(X; Y \mid Z) \le I(X; Y)", False),
    ],
)
def test_entropies(verdicts, step, holds):
    assert (verdicts(rf"We have \[ {step}. \]")[-1] in ("proved", "conditional")) == holds
