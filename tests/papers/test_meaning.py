"""What a formula is read as. A wrong reading is worse than none."""

import pytest

SUM = "for i in range(1, n + 1))"


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"\hat R_j - R_{j^*} + x'", "R̂[j] - R[j⋆] + x′"),
        (r"\frac12 x^2 + \tfrac{a}{b}c", "1/2*x**2 + a/b*c"),
        (r"-x^2 + x^23", "-x**2 + x**2*3"),
        (r"\log 2M + \ln(x) + \log_2 x", "log(2*M) + log(x) + log(x)/log(2)"),
        (r"\log^2 x", "log(x)**2"),
        (r"e^{-t} + \exp\left\{ t \right\}", "exp(-t) + exp(t)"),
        (r"\sqrt[3]{x} + \sqrt x", "x**(1/3) + sqrt(x)"),
        (r"\big| |a| - |b| \big|", "abs(abs(a) - abs(b))"),
        (r"f(x) + a(1 - a)", "f(x) + a*(1 - a)"),
        (r"x^{(i)} + x^{(i + 1)}", "x^[i] + x^[i + 1]"),
        (r"\sum_{i=1}^n a_i + b", f"sum(a[i] {SUM} + b"),
        (r"\sum_{i=1}^n a_i + b_i", f"sum(a[i] + b[i] {SUM}"),
        (r"\max_{i \in [n]} a_i \cdot c", f"max(a[i] {SUM}*c"),
        (r"\sup_{v \in V} \frac1n \sum_{i=1}^n f_i(v)", f"sup(1/n*sum(f[i](v) {SUM} for v in {{V}})"),
        (r"\max\{a, b\} + (a)_+", "max(a, b) + max(a, 0)"),
        (r"\underbrace{a - b}_{\le 0} + \text{pen}", "a - b + pen"),
        (r"\Pr[|X| > t]", "P(abs(X) > t)"),
        (r"\Pr[X > t \mid Y > 0]", "P(X > t and Y > 0)/P(Y > 0)"),
        (r"\mathbb{E}[X | Y]", "E(X, given=Y)"),
        (r"\mathbb{E}[X]^2 + \mathbb{E}[X^2]", "E(X)**2 + E(X**2)"),
        (r"\Delta x + \Delta y", "Δx + Δy"),
        (r"\Delta T + \Delta", "Δ*T + Δ"),
        (r"\binom{n}{k} + n!", "comb(n, k) + factorial(n)"),
        (r"\langle u, v \rangle", "inner(u, v)"),
        (r"f(\text{the best tree})", "f(«the best tree»)"),
        (r"2\int_0^1 f(x) dx", "2*integral(f(x) for x in interval(0, 1))"),
    ],
)
def test_readings(readings, latex, reading):
    assert readings(f"Hence \\[ 0 \\le {latex} \\]") == [f"0 <= {reading}"]


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"a/2(b + 1)", "under the slash"),
        (r"\log x y z w", "no clear end"),
        (r"\mathbb{E}(XY)^2", "inside or outside"),
        (r"c(x + y)", "a product or a function's value"),
        (r"1 + 3 + \dots + n", "an ellipsis"),
        (r"o(n)", "asymptotic"),
        (r"(a + b", "never closed"),
        (r"a \pm b", "the sign ±"),
        (r"\mystery{a}", r"unknown command \mystery"),
        (r"\lim_{n \to \infty} a_n", "a limit"),
    ],
)
def test_what_is_ambiguous_is_unread(readings, latex, reason):
    (found,) = readings(f"Hence \\[ 0 \\le {latex} \\]")
    assert found.startswith("unread: ")
    assert reason in found


@pytest.mark.parametrize(
    ("elsewhere", "reading"),
    [("Take $c(0)$.", "c(x + y)"), ("Take $2c + 1$.", "c*(x + y)"), ("% derive: function $c$", "c(x + y)")],
)
def test_use_elsewhere_decides_between_function_and_factor(readings, elsewhere, reading):
    assert readings(f"{elsewhere}\nHence \\[ 0 \\le c(x + y) \\]") == [f"0 <= {reading}"]


def test_an_extreme_over_a_variable_that_is_not_written_stays_opaque(readings):
    assert readings(r"Hence \[ \sup_{\theta \in \Theta} w \le w \]") == ["«sup _{θ ∈ Θ}w»(θ) <= w"]


def test_each_variable_of_a_quantifier_is_bound(readings):
    (found,) = readings(r"Hence \[ \Pr(\forall i \in [n], t < T: X_{i,t} > 0) \le 1 \]")
    assert "for i in" in found
    assert "for t in" in found


@pytest.mark.parametrize(
    "display",
    [
        r"\begin{eqnarray} a &=& b + c \nonumber\\ &\le& d \end{eqnarray}",
        r"\begin{align*} a ={}& b \\ & + c && \text{(by $x = y$)} \\ \overset{(i)}{\leq}{}& d. \end{align*}",
        r"\begin{multline} a = b + \\ c \stackrel{\text{CS}}{\le} d \label{x} \end{multline}",
        r"\begin{equation}\begin{split} a &= \left. b \right. + c \\[2pt] &\le d \,. \end{split}\end{equation}",
        r"$$ a = b + c \leqslant d \tag{1} $$",
    ],
)
def test_layouts(readings, display):
    assert readings(f"Hence {display}") == ["a == b + c", "b + c <= d"]


def test_the_algebra_around_an_opaque_part_is_checked(verdicts):
    assert verdicts(r"Hence \[ 2(\sin x + 1) = 2\sin x + 2 \] and so \[ 2(\sin y + 1) = 2\sin y + 1 \]") == [
        "proved",
        "suspect",
    ]


@pytest.mark.parametrize(
    ("elsewhere", "reading"),
    [
        ("", "unread: D⁻ may be a factor, or an operator on the function after it"),
        ("Take $D_i^- > 0$.", "0 <= D⁻[i]*f(x)"),
        ("% derive: scalar $D_i^-$", "0 <= D⁻[i]*f(x)"),
    ],
)
def test_an_operator_on_a_function_is_no_factor(readings, elsewhere, reading):
    assert readings(f"{elsewhere}\nHence \\[ 0 \\le D_i^- f(x) \\]") == [reading]


@pytest.mark.parametrize(("nearby", "product"), [("", "v[i]*v[j]"), ("Take $v_i > 0$.", "v[i]*v[j]")])
def test_a_vector_in_another_section_may_be_a_coordinate_here(readings, nearby, product):
    text = r"\section{A} Take $\|v\|$ and $\|v_i\|$. \section{B} " + nearby + r" Hence \[ v_i v_j = 1 \]"
    assert readings(text) == [f"{product} == 1"]


def test_a_function_that_acts_on_each_entry_gives_a_number_for_an_inner_product(readings):
    (found,) = readings(r"Take $\|\phi(Ux)\|$. Hence \[ \phi(u^\top x) = 0 \]")
    assert found == "ϕ(inner(u, x)) == 0"


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"N_{Km,a} + M_{ij,t}", "0 <= N[K*m, a] + M[i, j, t]"),
        (r"\sum_{j \ne i}^n a_j", "0 <= sum(a[j] for j in range(1, n + 1) if j != i)"),
        (r"\max_i u_i", "0 <= max(u[{range of i}[#i]] for #i in range(|range of i|))"),
        (r"P[R]", "0 <= «P[R]»"),
        (r"\sup_{\|u\| \le B_u} f(u)", "0 <= «sup _{‖u‖ ≤ B_u}f(u)»(u)"),
        (r"\sup_{u_i \in C} f(u_i, i)", "0 <= «sup _{u_i ∈ C}f(u_i,i)»(i, u)"),
        (r"\sup_{U : \|v\| \le 1} f(U)", "0 <= «sup _{U:‖v‖ ≤ 1}f(U)»(U)"),
        (r"\sup_{x \in S} f(x) \sum_{i=1}^n a_i", "unread: a sum that may stand inside or outside sup"),
        (r"(x \vee \bar y) \wedge z", "unread: ∧ and ∨ that may join truth values or numbers"),
        (r"\operatorname{Let} C(x)", "unread: a named operator without brackets"),
    ],
)
def test_notation_that_looks_like_something_else(readings, latex, reading):
    assert readings(f"Hence \\[ 0 \\le {latex} \\]") == [reading]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"(u + v) \odot (u - v) = u \odot u - v \odot v", r"(u + v) \odot (u + v) = u \odot u + v \odot v"),
        (r"\langle A, 2A \rangle = 2\|A\|_F^2", r"\langle A, A^\top \rangle = \|A\|_F^2"),
        (r"\|u v^\top\|_F^2 = \|u\|^2 \|v\|^2", r"\|u v^\top\|_F^2 = \langle u, v \rangle^2"),
        (r"\mathrm{tr}(u v^\top) = v^\top u", r"\mathrm{tr}(u v^\top) = v^\top v"),
        (r"\|u\|^4 = \langle u, u \rangle^2", r"\|u\|^4 = \langle u, u \rangle"),
    ],
)
def test_entrywise_products_matrix_norms_and_traces(verdicts, true, false):
    known = r"Take $\|u\|$, $\|v\|$ and $\|A\|_F$. "
    assert verdicts(rf"{known} Hence \[ {true} \]") == ["proved"]
    assert verdicts(rf"{known} Hence \[ {false} \]") in (["unsupported"], ["suspect"])


def test_a_matrix_product_beside_an_entrywise_one_is_unread(readings):
    assert readings(r"Take $\|A\|_F$. Hence \[ A u \odot v = 0 \]") == [
        "unread: whether a matrix product or ⊙ comes first"
    ]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"(I - 2 A A^\top) u = u - 2 A A^\top u", r"(I - 2 A A^\top) u = u - 2 A^\top A u"),
        (r"u^\top (A - v v^\top) u = u^\top A u - (u^\top v)^2", r"u^\top (A - v v^\top) u = u^\top A u"),
        (r"(A B)^\top u = B^\top A^\top u", r"(A B)^\top u = A^\top B^\top u"),
        (r"u^\top (A + B) = u^\top A + u^\top B", r"u^\top (A + B) = u^\top A + (B u)^\top"),
        (r"\langle A, u v^\top \rangle = u^\top A v", r"\langle A, u v^\top \rangle = v^\top A u"),
    ],
)
def test_matrix_products_associate_and_distribute(verdicts, true, false):
    known = r"Take $\|u\|$, $\|v\|$, $\|A\|_F$, $\|B\|_F$ and $\|I\|_F$. "
    assert verdicts(rf"{known} Hence \[ {true} \]") == ["proved"]
    assert verdicts(rf"{known} Hence \[ {false} \]") in (["unsupported"], ["suspect"])


def test_a_product_of_too_many_matrices_is_refused(readings):
    (found,) = readings(r"Take $\|u\|$ and $\|A\|_F$. Hence \[" + "A " * 40 + r"u = u \]")
    assert found == "unread: a product of more than 12 matrices"


@pytest.mark.parametrize(
    ("latex", "part"),
    [
        (r"H u = 0", "H @ u"),
        (r"M = \mathbb{E}[u u^\top] + I", "M == E(outer(u, u)) + eye(dim)"),
        (r"w = \sum_{i=1}^n 2(u + u)", "w == sum("),
        (r"u_i u_j = 0", "u[i]*u[j] == 0"),
    ],
)
def test_a_sort_is_told_by_what_stands_beside_it(readings, latex, part):
    (found,) = readings(rf"\section{{A}} Take $\|u_i\|$. \section{{B}} Take $\|u\|$. Hence \[ {latex} \]")
    assert part in found


@pytest.mark.parametrize(
    ("elsewhere", "latex", "reading"),
    [
        (r"\nabla f(x)^\top v", r"f(x) = 1", "f(x) == 1"),
        (r"\|u_i\| + T_{ijk} u_i", r"T_{ijk} = 1", "T[i, j, k] == 1"),
    ],
)
def test_what_says_nothing_of_a_sort(readings, elsewhere, latex, reading):
    assert readings(rf"Take ${elsewhere}$. Hence \[ {latex} \]") == [reading]


def test_an_extreme_does_not_run_on_over_a_family_of_the_same_letter(readings):
    assert readings(r"Hence \[ f(w_t) - \min_{w \in S} f(w) + f(w_s) \le 0 \]") == [
        "f(w[t]) - inf(f(w) for w in {S}) + f(w[s]) <= 0"
    ]


def test_an_outer_sum_reaches_as_far_as_its_inner_one(readings):
    (found,) = readings(r"Hence \[ 0 \le \sum_{i=1}^n \sum_{j=1}^i a_{ij} \cdot b_j \]")
    assert found == f"0 <= sum(sum(a[i, j]*b[j] for j in range(1, i + 1)) {SUM}"


def test_a_function_named_like_a_probability_is_shown_apart(readings):
    assert readings(r"Hence \[ P(n, m) = \Pr_G[G > 0] \]") == ["‹P›(n, m) == P{_G}(G > 0)"]


@pytest.mark.parametrize(("family", "span"), [("a", "range(1, m + 1)"), ("b", "range(|range of j|)")])
def test_a_range_is_borrowed_from_afar_only_for_the_same_family(readings, family, span):
    proof = rf"\begin{{proof}} Hence \[ 0 \le \max_j {family}_j \] \end{{proof}}"
    (found,) = readings(rf"Take $\sum_{{j=1}}^m a_j$. \begin{{lemma}} It holds. \end{{lemma}} {proof}")
    assert span in found


def test_a_step_with_equal_sides_is_shown_whole(readings):
    assert readings(r"Hence \[ \sum_{i=1}^n a_i = \sum_{i=1}^n a_i \]") == [f"sum(a[i] {SUM} == sum(a[i] {SUM}"]


def test_an_arrow_makes_a_vector_and_a_capital_before_it_a_matrix(readings):
    (found,) = readings(r"Hence \[ G \cdot \vec{x} = 0 \]")
    assert "G @ x⃗" in found


def test_a_sum_over_sets_does_not_take_their_sizes_for_equal(verdicts):
    assert verdicts(r"So \[ \sum_{S \in \mathcal{F}} \Pr[S] = |\mathcal{F}| \Pr[S] \]")[0] not in (
        "proved",
        "conditional",
    )


@pytest.mark.parametrize(
    "bold",
    [r"\bm{x}", r"\bm x", r"{\bf x}", r"\mathbf{\bm{x}}", r"\textbf{x}", r"\text{\bf x}", r"\mbox{\boldmath $x$}"],
)
def test_each_way_to_make_a_letter_bold_takes_that_letter_alone(readings, bold):
    assert readings(rf"Hence \[ x \le {bold}^\top y + z \]") == ["x <= inner(𝐱, y) + z"]


def test_a_macro_may_test_an_argument_with_one_branch(readings):
    macro = r"\NewDocumentCommand{\f}{o m}{#2 \IfValueT{#1}{+ #1} \IfValueF{#1}{+ 1}}"
    assert readings(macro + r" Hence \[ \f{x} \le \f[y]{x} \]") == ["x + 1 <= x + y"]


@pytest.mark.parametrize(
    ("latex", "part"),
    [
        # No guess at a functional a range or a name.
        (r"\mathrm{sd}(Z)", "«sd (Z)»"),
        (r"\sum_{k=0}^t b_k + \sum_{j,k} a_{jk}", "for #k in range(|range of k|)"),
        (r"SR_{\mathrm{best}}", "unread: S may be a factor, or part of the name R_best"),
        # Notation with two meanings.
        (r"\sum_{i \ne j} Y_i Y_j", "«∑"),
        (r"\sum_{i < j} a_{ij}", "«∑"),
        (r"Y_j + \sum_{i \ne j} Y_i Y_j", "Y[j] + sum("),
        (r"\sum_{i \le n} a_i a_n", "sum("),
        (r"\mathbb{E}(XY)^2", "unread: a power that may stand inside or outside E"),
        (r"\mathbb{E}(X)^2 + \mathbb{E}(X - 1)^2 + \mathbb{E}[XY]^2", "E(X)**2 + E((X - 1)**2) + E(X*Y)**2"),
        (r"A_{0*} P", "unread: a pushforward"),
        (r"x_* y", "x⁎*y"),
        (r"N(\|\cdot\|_2)", "«‖·‖_2»"),
        (r"\sup_{f \in F} (f(x) - \mathbb{E}[f])", "f(x) - «𝔼[f]»(f)"),
        # How far an operator reaches.
        (r"\mathbb{E} \frac1n \sum_{i=1}^n X_i", f"E(1/n*sum(X[i] {SUM})"),
        (r"\mathbb{E} X \log X", "E(X*log(X))"),
        (r"\mathbb{E} X \mathbb{E} Y", "E(X)*E(Y)"),
        (r"\prod_{i=1}^n a_i \frac{b}{c}", "«∏"),
        (r"\prod_{i=1}^n b a_i", "prod(b*a[i]"),
        (r"\Pr[\forall n \le t, X_n > 0]", "for n in integers"),
        # A size a name and an index are told by their other uses.
        (r"|R| + |S| + S", "|R| + abs(S) + S"),
        (r"\sum_{i=1}^n a_i + \sum_{i \ne j \ne k} a_i a_j a_k", f"sum(a[i] {SUM} + "),
        (r"S + SR_{\mathrm{best}} + 2 SR_{\mathrm{best}}", "unread: S may be a factor"),
        (r"\sum_{t=1}^T a_t + \Pr[\forall t < T, X_t > 0]", "for t in integers"),
        # Notation that is not what it first seems.
        (r"\Pr[\exists i, j |a_{ij}| > 0]", "P(1[«∃i,j"),
        (r"dt \cdot x", "unread: d may be a factor, or act on"),
        (r"\|a\| + \sum_{i=1}^n a_i b_i + \sum_{i=1}^n a_i^p", "a[i]**p"),
        (r"x^* - x_* + w_+ - w^+", "x⋆ - x⁎ + w₊ - w⁺"),
        (r"\sum_{S \in \mathcal{F}} \Pr[S]", "P(1[{ℱ}[#S]] == 1)"),
        (r"\sum_{S \in \mathcal{F}} \sum_{x \in S} 1", "range(|{ℱ}[#S]|)"),
        # Shorthands.
        (r"\|\mathbf{Ax}\|", "𝐀 @ 𝐱"),
        (r"x + .5", "x + 1/2"),
        (r"x.5", "x*5"),
        (r"\mathsf{KL}(p \| q)", "KL(p, q)"),
        # Loose notation.
        (r"n + n^{(1 - \alpha)} + x^{(t - 1)}", "n**(1 - α) + x^[t - 1]"),
        (r"I_{\{x > 0\}}", "1 if x > 0 else 0"),
        (r"nnz(Q)", "nnz(Q)"),
        (r"\Pr(\bigcup_{i=1}^n X_i > t)", f"P(any(X[i] > t {SUM})"),
        (r"\Pr(\{X > 0\} \bigcap \{Y > 0\})", "P(X > 0 and Y > 0)"),
        (r"\|Q\|_F + \|Q(Qv)\| + \|v\|", "Q @ (Q @ v)"),
    ],
)
def test_notation(readings, latex, part):
    (found,) = readings(f"Hence \\[ 0 \\le {latex} \\]")
    assert part in found
