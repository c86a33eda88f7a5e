"""The many ways to write one formula all have its reading."""

import pytest

SUM = r"\sum_{i=1}^n a_i"
EVENTS = "Let $A$ and $B$ be events."
SAME = {
    r"\log(1/\delta) + \log(2n/\delta)": [r"\log(1/\delta) + \log 2n/\delta", r"\log 1/\delta + \log(2n/\delta)"],
    r"\frac{\log n}{n} + \frac{\log n}{\log 2}": [r"\log n/n + \log n / \log 2"],
    r"\log(2|\mathcal{H}|)": [r"\log 2|\mathcal{H}|", r"\log(2\#\mathcal{H})", r"\log(2\,\mathrm{card}(\mathcal{H}))"],
    r"\log(c k^2) + (\log n)^2 + \log m": [r"\log c\,k^2 + \log(n)^2 + \log(m)"],
    r"\mathrm{Var}(X + Y) + \mathbb{E}[X]": [r"V(X + Y) + \mathbb{E}[X]", r"\mathbb{D}[X + Y] + \mathbb{E}[X]"],
    r"\mathrm{sign}(x) + \mathrm{tr}(A^\top A)": [r"sign(x) \space + tr(A^\top A)"],
    r"\nabla f(x)^\top (y - x)": [r"\nabla f(x) (y - x)"],
    r"(\prod_{i=1}^n (1 - a_i)) x_0": [r"\prod_{i=1}^n (1 - a_i) x_0", r"\prod_{i=1}^n (1 - a_i) \cdot x_0"],
    r"\sum_{t = T + 1}^\infty 2^{-t}": [r"\sum_{t > T} 2^{-t}"],
    r"\sum_{t=1}^T \sum_{s=1}^{t-1} a_s": [r"\sum_{t=1}^T \sum_{s \le t - 1} a_s", r"\sum_{t=1}^T \sum_{s < t} a_s"],
    r"(f(x) - g(x)) + \phi(f(x))": [r"(f - g)(x) + (\phi \circ f)(x)"],
    SUM: [
        r"\sum_\limits{i=1}^n a_i",
        r"\sum_{i \le n} a_i", r"\sum_{i \in [1:n]} a_i", r"\sum_{i \in [\![1, n]\!]} a_i", r"\sum_{i = 1..n} a_i",
        r"\sum_{i \in \llbracket n \rrbracket} a_i", r"\sum_{i \in [1, n]} a_i", r"\sum_{i = 1, 2, \dots n} a_i",
        r"\smashoperator[r]{\sum_{i=1}^n} a_i", r"a_n + \dots + a_1", r"\sum_{n \ge i \ge 1} a_i",
    ],
    r"\sum_{i=1}^n \sum_{j=1}^n a_{ij}": [r"\sum_{1 \le i, j \le n} a_{ij}", r"\sum_{(i, j) \in [n]^2} a_{ij}"],
    r"\sum_{i=1}^n (a_i - a_{i-1})": [r"(a_1 - a_0) + (a_2 - a_1) + \dots + (a_n - a_{n-1})"],
    r"\sum_{i=1}^n \mathbb{1}\{a_i > 0\}": [r"\#\{i \in [n] : a_i > 0\}", r"|\{i \in [n] \mid a_i > 0\}|"],
    r"\sum_{k=0}^\infty 2^{-k}": [r"\sum_{k \in \mathbb{N}_0} 2^{-k}", r"\sum_{0 \le k < \infty} 2^{-k}"],
    r"p(0) + p(1)": [r"\sum_{y \in \{0, 1\}} p(y)", r"\sum_{y = 0, 1} p(y)"],
    r"\max_{i=1}^n a_i": [r"\max_{i \le n} a_i", r"\max\{a_i\}_{i=1}^n"],
    r"\sup_{x \in A} f(x)": [r"\sup\{f(x), x \in A\}", r"\sup\{f(x) \text{ s.t. } x \in A\}", r"\sup\{f(x); x \in A\}"],
    r"\mathbb{E}[\mathbb{1}\{X > t\}]": [
        r"\mathrm{E} 1_{X > t}", r"\mathsf{E}\,\chi_{\{X > t\}}", r"\E [\text{1}\{X > t\}]",
        r"\mathbb{E}[1\!\!1_{X > t}]", r"\mathbb{E}[\mathcal{I}\{X > t\}]",
    ],
    r"\mathbb{1}\{0 \le x \le 1\}": [r"\mathbb{1}_{[0, 1]}(x)", r"[0 \le x \le 1]"],
    r"\mathbb{E}[X]^2 + \mathbb{E}[X \mid \mathcal{F}]": [r"\mathbb{E}^2[X] + \mathbb{E}^{\mathcal{F}}[X]"],
    r"\mathbb{E}[X \mathbb{1}\{X > t\}]": [r"\mathbb{E}[X; X > t]"],
    r"\mathbb{E}[X \mid Y] + \mathbb{E}[f(Y)]": [r"\mathbf{E}[X \mid \sigma(Y)] + \mathbf{E} f(Y)"],
    r"\Pr(X > t) + \mathrm{Var}(X)": [r"\mathbb{P}\mathrm{r}(X > t) + \mathbb{V}\mathrm{ar}(X)"],
    r"\langle u, v \rangle + |w|": [r"<u, v> + \mid w \mid", r"\langle u | v \rangle + \abs*{w}"],
    r"\mathbf{x}^\top \mathbf{y}": [r"\symbf{x}^{\textsf{T}} \symbf{y}", r"\mathbf{x}^\T \mathbf{y}"],
    r"\mathrm{tr}(A^\top B)": [r"\operatorname{tr} A^\top B", r"\Tr\{A^\top B\}"],
    r"\frac{d}{dx} f(x)": [r"\partial_x f(x)", r"d f(x)/dx"],
    r"\int_0^\infty e^{-x} dx": [r"\int_{x > 0} e^{-x} dx", r"\int_{[0, \infty)} e^{-x} dx"],
    r"\int_0^1 e^{-x} dx": [r"\int_0^1 dx\, e^{-x}"],
    r"x^2 + \alpha_1": [r"x² + \upalpha₁", r"x^2 \mkern-3mu + \textcolor[rgb]{1,0,0}{\alpha_1} \eqno(1)"],
    r"\exp(x + y) + \mathbb{E}[X - Y]": [r"\exp{x + y} + \E{X - Y}"],
    r"\mathbb{P}(A \cap B) + \mathbb{P}(A \cap B^c)": [
        r"\mathbb{P}(AB) + \mathbb{P}(A - B)",
        r"\mathbb{P}\{A \,\&\, B\} + \mathbb{P}(A \text{ and not } B)",
    ],
    r"\mathbb{P}(\bigcup_{i=1}^n A_i)": [r"\mathbb{P}(\cup_{i=1}^n A_i)", r"\mathbb{P}(A_1 \cup \dots \cup A_n)"],
    r"\log(\frac1n \sum_{i=1}^n a_i)": [r"\log \frac1n \sum_{i=1}^n a_i"],
    r"\sum_{i=1}^n \sum_{j=1, j \ne i}^n a_j": [r"\sum_{i=1}^n \sum_{j \ne i} a_j"],
    r"\|x\|_1 + \|x\| + \langle x, y \rangle": [r"|x|_1 + |x| + \langle x, y \rangle"],
    r"\mathbb{E}[\max(X - t, 0)]": [r"\mathbb{E}(X - t)_+"],
    r"\begin{cases} a & x > 0 \\ b & \text{otherwise} \end{cases}": [
        r"\left\{ \begin{array}{ll} a & \text{if } x > 0 \\ b & \text{else} \end{array} \right.",
        r"\begin{cases*} a & if $x > 0$ \\ b & otherwise \end{cases*}",
    ],
    r"\sum_{i \in S, i \notin T} a_i": [r"\sum_{i \in S \setminus T} a_i"],
    r"\mathbb{1}\{x \in S \vee x \in T\}": [r"\mathbb{1}\{x \in S \cup T\}"],
    r"a - b": [r"\begin{aligned} a - {} \\ {} - b \end{aligned}", r"\splitfrac{a}{- b}", r"\scalebox{0.9}{$a - b$}"],
}  # fmt: skip


@pytest.mark.parametrize(("plain", "other"), [(plain, other) for plain in SAME for other in SAME[plain]])
def test_spellings(readings, plain, other):
    expected, found = (readings(f"{EVENTS * ('P}(A' in plain)} Hence \\[ 0 \\le {side} \\]") for side in (plain, other))
    assert found == expected
    assert not found[0].startswith("unread")
    assert "«" not in found[0]


@pytest.mark.parametrize(
    ("preamble", "latex", "reading"),
    [
        (r"\usepackage{physics}", r"\abs\Big{x} + \qty\big(a + 1)", "abs(x) + (a + 1)"),
        (r"\usepackage{physics}", r"\eval{x^2}_{x=0}^{x=1}", "1**2 - 0**2"),
        (r"\usepackage{diffcoeff}", r"\diff*{x^2}{x}", "derivative(x**2, x)"),
        (r"\DeclarePairedDelimiterXPP\pr[1]{\mathbb{P}}(){}{#1}", r"\pr*{X > t}", "P(X > t)"),
        (r"\NewDocumentCommand\m{e{_} r()}{\max\IfValueT{#1}{_{#1}}(#2)}", r"\m((a + 1), b)", "max(a + 1, b)"),
        (r"\def\n{\@ifstar\@a\@b}\def\@a#1{2#1}\def\@b#1{3#1}", r"\n*{x} + \n{y}", "2*x + 3*y"),
        (r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname c\x\endcsname{\noexpand\mathcal{\x}}}", r"|\cH|", "|ℋ|"),
        (r"\DeclareMathAlphabet{\one}{U}{bbold}{m}{n}", r"\one{1}\{x > t\}", "(1 if x > t else 0)"),
        (r"\DeclareMathAlphabet\mathcal{OMS}{cmsy}{m}{n}\def\varepsilon{\eps}", r"|\mathcal{H}| + \eps", "|ℋ| + ε"),
        (r"\newcommand\up[2]{\raisebox{1pt}{$#1#2$}}", r"x^{\mathpalette\up\top} y", "inner(x, y)"),
        (r"\newcommand\E{3}\providecommand\eps{2}", r"\E + \eps", "3 + 2"),
    ],
)  # fmt: skip
def test_macros(readings, preamble, latex, reading):
    assert readings(f"{preamble} Hence \\[ 0 \\le {latex} \\]") == [f"0 <= {reading}"]


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{IEEEeqnarray}{rCl} \IEEEeqnarraymulticol{3}{l}{a + 1} \IEEEnonumber \\ &\le& b \end{IEEEeqnarray}",
        r"\[ \begin{array}{rcl} \multicolumn{3}{l}{a + 1} \\ \hline &\le& b \end{array} \]",
        r"\begin{dmath} a + 1 \hiderel{\le} b \end{dmath}",
        r"\[ \alert<2>{a} + 1 \onslide<3-> \uncover<4->{\le b} \]",
        r"\[ \eqalign{a + 1 \cr &\le_{(i)} b} \]",
        r"\NewEnviron{chain}{\begin{align}\BODY\end{align}} \begin{chain} a + 1 \buildrel (i) \over \le b \end{chain}",
        r"\[ \resizebox{\linewidth}{!}{$a + 1 \le b$} \]",
    ],
)
def test_displays(readings, text):
    assert readings(f"Hence {text}") == ["a + 1 <= b"]


@pytest.mark.parametrize(
    "text",
    [
        r"$$a^{\*} + 1 &lt; b\_1$$",
        r"$ a^{*} + 1 \lt b_1 $",
        r"\\[ a^* + 1 < b_1 \\]",
        r'<script type="math/tex; mode=display">a^* + 1 < b_1</script>',
        r"{% katex %}a^* + 1 < b_1{% endkatex %}",
        r"{math}`a^* + 1 < b_1`",
    ],
)
def test_markdown(readings, text):
    assert readings(f"::: proof\nHence {text}.\n:::\n", "paper.md") == ["a⋆ + 1 < b_1"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"Let $\pi \in (0, 1)$ and $e \in [0, 1]$. Then \[ \pi e^2 \le 1 \]", "π*e**2 <= 1"),
        (r"Hence \[ \min_x (x - x^{(k)})^2 \le 0 \]", "inf((x - x^[k])**2 for x in reals) <= 0"),
        (r"Hence \[ 0 \le \Delta(a + b) - \Delta a - \Delta b \]", "0 <= Δ(a + b) - Δa - Δb"),
        (r"Hence \[ 0 \le |f - g|(x) \]", "0 <= «|f-g|(x)»"),
        (r"Hence \[ R_{\mathrm{a}} \le R_a + \Phi^{-1}(a) \]", "R_a <= R[a] + Φ⁻¹(a)"),
        (r"Hence \[ 0 \le \log 2 \sqrt{n} \]", "unread: the argument of log has no clear end"),
        (r"Hence \[ 0 \le \log 2\, x \]", "unread: the argument of log has no clear end"),
        (r"Hence \[ I(x, y; z) \le I(x; y, z) \]", "I((x, y), z) <= I(x, (y, z))"),
        (r"Hence \[ a_{2k} \le a_k + b_{2k} + b_{1k} \]", "a[2*k] <= a[k] + b[2, k] + b[1, k]"),
        (r"Hence \[ \|f\|_\infty \le f(0) + \|x\|_\infty \]", "abs(«norm ∞»(f)) <= f(0) + norm(x, oo)"),
        (r"Hence \[ \|A\|_2 \le \|A\|_F + \|x\|_{B^{-1}} \]", "opnorm(A) <= norm(A) + sqrt(inner(x, inv(B) @ x))"),
        (r"Hence \[ \E V(X_{t+1}) \le \E[V(X_t)] + \sigma^2 \]", "E(V(X[t + 1])) <= E(V(X[t])) + σ**2"),
        (r"Hence \[ \eta(uu^\top) = \eta A \]", "η*outer(u, u) == η*A"),
        (r"Hence \[ \|\Pi_K(x - 2g) - x\| \le \|g\| \]", "norm(Π[K](x - 2*g) - x) <= norm(g)"),
        (r"Hence \[ \max_s a_s + \E_{s \sim p} c_s \le 1 \]", "sup(a[s] for s in reals) + E{_s∼p}(c[s]) <= 1"),
        (r"Hence \[ x - T(y) \le x - T y \]", "unread: T is a function in this formula, and may act on what follows"),
        (r"Hence \[ (2) \sum_{i=1}^n a_i \le \dots \le b \]", "sum(a[i] for i in range(1, n + 1)) <= b"),
        (r"Hence \[ a + 1 \le b \text{且} c \]", "a + 1 <= b"),
        (r"Hence \[ \E\|X\|_2^2 \le \|X\|_1 \]", "E(norm(X)**2) <= abs(«norm 1»(X))"),
        (r"Let $X \in \mathbb{R}^n$. Then \[ \|X\| \le \|X\|_2 \]", "norm(X) <= norm(X)"),
        (r"Hence \[ 0 \le N(0, 1) - N(0, 1) \]", "unread: a distribution"),
        (r"Hence \[ 0 \le \sup_{|t - t^*| \le r} t \]", "0 <= sup(t for t in reals if abs(t - t⋆) <= r)"),
        (r"Hence \[ x \le \sup_{|y - x| \le r} y \]", "x <= sup(y for y in reals if abs(y - x) <= r)"),
        (r"Hence \[ 0 \le \inf_{Ax = b, x \ge 0} x \]", "0 <= inf(x for x in reals if A*x == b and x >= 0)"),
        (r"Hence \[ 0 \le \sup_{|x - c| \le r} x \]", "0 <= «sup _{|x-c| ≤ r}x»(c, x)"),
        (r"Hence \[ 0 \le \E X \cdot Y \]", "unread: a factor that may stand inside or outside a mean"),
        (r"Hence \[ 0 \le \E X 1_{X > t} \]", "0 <= E(X*(1 if X > t else 0))"),
        (r"Hence \[ 0 \le \mathbf{x}' \mathbf{y} + SSR \]", "0 <= inner(𝐱, 𝐲) + SSR"),
        (r"Hence \[ \|(P - Q)v\|_2 \le \|v\|_2 \]", "norm((P - Q) @ v) <= norm(v)"),
        (r"Let $0 < \rho < 1$, $T \ge 1$. Hence \[ \rho^T \|x\| \le T - 1 \]", "ρ**T*norm(x) <= T - 1"),
        (r"Hence \[ 0 \le x^-1 \]", "unread: an exponent that lacks its braces"),
        (r"Hence \[ 0 \le x^{new} + \int_0^1 u \, dv \]", "0 <= x^new + «∫_0^1udv»"),
        (r"\def\m{2n} Hence \[ 0 \le \frac1\m + \sqrt\m + 50\% \]", "0 <= 1/(2*n) + sqrt(2*n) + 50/100"),
        (r"Hence \[ 0 \le 5\mathrm{e}{-3} \]", "unread: the numeral 5e, which has two readings"),
        (r"Hence \[ + c \le d \]", "unread: a display that may go on from the last"),
        (r"Hence \[ 0 \le q^{2i} + x_i^p \]", "0 <= q**(2*i) + x[i]**p"),
        (r"For $d \ge 1$, hence \[ 0 \le dW_t \]", "unread: d may be a factor, or act on what follows"),
        (r"Hence \[ \mathbf{B} \mathbf{0} = \mathbf{B} \mathbf{x} \]", "0 == 𝐁 @ 𝐱"),
        (r"Hence \[ 0 \le \inf_{A \bar x = b} \bar x \]", "0 <= inf(x̄ for x̄ in reals if A*x̄ == b)"),
        (r"Hence \[ 0 \le k \log d/k \]", "unread: the argument of log has no clear end"),
    ],
)
def test_lookalikes(readings, text, reading):
    assert readings(text) == [reading]


@pytest.mark.parametrize(("last", "is_proved"), [("d", True), ("k", False)])
def test_a_norm_is_a_sum_over_all_coordinates(verdicts, last, is_proved):
    text = rf"Let $x, y \in \mathbb{{R}}^d$. Then \[ \|x - y\|^2 = \sum_{{i=1}}^{last} (x_i - y_i)^2 \]"
    assert (verdicts(text) == ["proved"]) == is_proved


@pytest.mark.parametrize(
    "text",
    [
        r"Hence \[ \sum_{s_{t+1} \in S} 2 p(s_{t+1}, s_t) = 2 \sum_{s_{t+1} \in S} p(s_{t+1}, s_t) \]",
        r"Let $b$ be a constant. Then \[ \frac{\partial}{\partial \beta_0} (\beta_0 + b)^2 = 2(\beta_0 + b) \]",
        r"Hence \[ \frac{\partial^2}{\partial x \partial y} (x^2 y^2) = 4xy \]",
        r"Hence \[ \int_0^1 x_1^2 \, dx_1 = \frac13 \]",
        r"Define $g(t, s) = t^3 s$. Then \[ \frac{\partial g}{\partial t}(t, s) = 3t^2 s \]",
        r"The cost $c(y) \dot= y^2$ is small. Hence \[ c(2a) = 4a^2 \]",
        r"Hence \[ x^2 < x, \quad x \in \, ]0, 1[ \]",
        r"Hence \[ 3m^2 = o(m^3) \]",
        r"Hence \[ \|X\|_{L^1} \le \|X\|_{L_2} \]",
        r"Hence \[ \nabla \|x\|^2 = 2x \]",
        r"Hence \[ \sum_{t=1}^T \langle p_t, c_t \rangle = \sum_{t=1}^T \sum_{i=1}^N p_{t,i} c_{t,i} \]",
        r"Hence \[ \|u_t - 2v\|_2^2 = \sum_{j \in [d]} (u_t(j) - 2v(j))^2 \]",
        r"Let $|a|, |b| \le 1$. Then \begin{align} ab &\le |ab| & \leftarrow \text{a remark} \\ &\le 1 \end{align}",
        r"Hence \[ \arg\min_z \langle g, z \rangle + \frac12 \|z\|^2 = -g \]",
        r"Hence \[ \E_{S,\sigma}[2 \sigma_1 z_1] + \E_{S'}[1] = 2\E_{S,\sigma}[\sigma_1 z_1] + 1 \]",
        r"Let $a_1, \dots, a_n \in [0, 1]$. Then \[ \sum_{i=1}^n a_i^2 \le \sum_{i=1}^n a_i \]",
        r"Let $\mathbf{u} \in \mathbb{R}^n$. Then \[ \|\mathbf{u}\|^2 = \sum_{i=1}^n u_i^2 \]",
        r"Hence \[ a + D_{\mathrm{KL}}(P \| Q) \ge a \]",
        r"Write $\E_t[\cdot] = \E[\cdot \mid \mathcal{F}_t]$. Then \[ \E_{t-1} X = \E[X \mid \mathcal{F}_{t-1}] \]",
        r"\begin{proof} Hence \[ y^2 = \underset{\text{(a)}}{\underbrace{y^2}} \] and \[ (a) \ge 2y - 1 \] \end{proof}",
    ],
)
def test_steps_in_other_notation(verdicts, text):
    assert verdicts(text)[-1] == "proved"


@pytest.mark.parametrize(
    "side",
    [
        r"\sum_{x_i \in S} w_i x_i",
        r"\sum_{x_1} \prod_{i=1}^n p(x_i)",
        r"\max_{x_1} f(x_1, x)",
        r"\frac{\partial}{\partial \beta_0} \sum_{j=0}^p \beta_j \beta_0",
        r"\frac{\partial}{\partial \sigma^2} (\sigma^2 + \sigma)",
        r"x + \mathrm{const}",
    ],
)
def test_a_variable_that_may_stand_in_other_ways_is_not_read(readings, side):
    (reading,) = readings(f"Hence \\[ 0 \\le {side} \\]")
    assert reading.startswith(("unread", "0 <= «"))


@pytest.mark.parametrize(
    "text",
    [
        r"Hence \[ \langle p_t, c \rangle = \sum_{i=1}^K p_{s,i} c_i \]",
        r"Let $u_0 = 1$. Hence \[ \sum_{t=1}^T \sum_{s < t} u_s = \sum_{t=1}^T \sum_{s=1}^{t-1} u_s \]",
        r"Let $y = x_1^2$. Then \[ \sum_{x_1 \in S} y f(x_1) = y \sum_{x_1 \in S} f(x_1) \]",
        r"Let $y = x^2$. Then \[ \max_x (y + f(x)) = y + \max_x f(x) \]",
        r"Let $x_0, \dots, x_n$ be reals. Then \[ \sum_{i \le n} x_i = \sum_{i=1}^n x_i \]",
        r"Let $x$ be a vector, and $n < N$. Then \[ \|x\|^2 = \sum_{i=1}^n x_i^2 \]",
    ],
)
def test_what_rests_on_a_guess_is_not_verified(verdicts, text):
    assert verdicts(text)[-1] not in ("proved", "conditional")


@pytest.mark.parametrize(
    ("step", "condition"),
    [
        (r"\|Ax\| \le \|A\| \|x\| + \|A\|_F", "«‖A‖» == opnorm(A)"),
        (r"\lambda_{\min}(H) \|v\|^2 \le v^\top H v", "psd(H - λ_min(H)*eye(dim))"),
        (r"\E[X^2] \ge V(X) + \E[X]^2", "«V(X)» == Var(X)"),
        (r"1 + \log(n)^2 + \log n \ge 3 \log n", "«log (n)^2» == log(n)**2"),
        (r"n + 2n \cdot 1/2n \le 2n", "«1/2n» == 1/(2*n)"),
    ],
)
def test_notation_with_two_meanings_is_a_condition(check, step, condition):
    found = check(rf"Let $n \ge 1$. Hence \[ {step} \]")[-1].to_json()
    assert found["verdict"] == "conditional"
    assert condition in found["conditions"]


@pytest.mark.parametrize("step", [r"\log(n)^2 = 2 \log n", r"\delta \log n/\delta = \log n", r"\|A\|_F \le \|A\|"])
def test_a_step_that_is_right_in_the_rarer_reading_is_not_flagged(verdicts, step):
    assert verdicts(rf"Let $n > 1$ and $\delta > 0$. Hence \[ {step} \]")[-1] in ("unknown", "unsupported")


def test_a_later_section_makes_no_matrix_of_a_number(readings):
    later = r"\section{B} Let $X \in \mathbb{R}^{n \times n}$. Then \[ X^2 = X X \]"
    assert readings(rf"\section{{A}} Hence \[ \E[X^2] = 1 \] {later}") == ["E(X**2) == 1", "X @ X == X @ X"]


def test_a_bare_sum_borrows_no_partial_range(readings):
    assert "range(2" not in readings(r"Hence \[ \sum_{i=2}^n p_i \le \sum_i p_i \]")[0].partition("<=")[2]


def test_a_bare_sum_is_no_series_for_an_unrelated_one(readings):
    assert "count" not in readings(r"Hence \[ \sum_{i=1}^\infty 2^{-i} \le \sum_i p_i \]")[0].partition("<=")[2]


def test_the_mark_of_a_quotation_is_no_relation(readings):
    assert readings("Hence\n\n> \\begin{align}\n> a + 1 \\le b\n> \\end{align}\n", "paper.md") == ["a + 1 <= b"]


def test_chains_side_by_side_are_not_joined(readings):
    found = readings(r"Hence \begin{align} a + 1 &= b & c + 1 &= d \\ &\le x & &\le y \end{align}")
    assert "x <= y" not in found
    assert "a + 1 == b" in found


def test_macros_of_a_file_that_the_header_names(readings):
    text = "---\ninclude-before-body:\n  - file: macros.md\n---\n\nHence $$\\two x \\le 1$$\n"
    assert readings(text, "paper.qmd", **{"macros.md": "$$\n\\newcommand{\\two}{2}\n$$\n"}) == ["2*x <= 1"]
