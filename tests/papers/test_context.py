"""Which facts a step may use, and what its verdict may then claim."""

import pytest


def theorem(statement, proof, label="main"):
    return (
        f"\\begin{{theorem}}\\label{{{label}}}{statement}\\end{{theorem}}\n\\begin{{proof}}\n{proof}\n\\end{{proof}}\n"
    )


def is_established(finding):
    return finding.verdict in ("proved", "conditional") and not finding.rests_on


def test_hypotheses_definitions_and_earlier_steps_are_used(check):
    found = check(
        theorem(
            "Let $0 < x \\le 1$ and write $y = x^2$. Then $y + x \\le 2$.",
            "We have $y \\le x$. Hence \\[ y + x \\le 2x \\le 2. \\]",
        )
    )
    assert [each.verdict for each in found] == ["proved"] * 4
    assert not any(each.rests_on for each in found)


@pytest.mark.parametrize(
    "proof",
    [
        r"Hence \[ x = 5. \]",
        r"A computation: \[ x = 5. \]",
        r"By Theorem~\ref{main}, \[ x = 5. \]",
        r"We want to show that $x = 5$. Clearly $2x = 10$.",
        r"It suffices to show that \[ x = 2 + 3 = 5. \]",
        r"Suppose that $x = 5$. Then $2x = 10$.",
        r"Let $x = 5$. Then $2x = 10$.",
        r"Take $y = x$, where $y = 5$. Then $2x = 10$.",
        r"If $x = 5$, then $2x = 10$.",
        r"Suppose that $x \le y \le 5$ and $5 \le z \le x$. Then $2x = 10$.",
        r"Recall that $x = 5$. So $2x = 10$.",
        r"Fix $j$ with $x = a_j = 5$. Then $2x = 10$. For all $j$, we have $a_j \le a_j + 1$.",
    ],
)
def test_a_false_theorem_is_never_established(check, proof):
    found = check(theorem("Let $x > 0$. Then $x = 5$.", proof))
    assert found[-1].step.kind == "conclusion"
    assert not is_established(found[-1])


def test_a_step_that_repeats_an_unproved_one_is_not_proved(verdicts):
    assert verdicts(r"Hence \[ a \le b. \] Therefore \[ b \ge a. \]") == ["unsupported", "unknown"]


def test_two_results_cannot_prove_each_other(check):
    found = check(
        "\\begin{theorem}\\label{a} We have $x \\le y$.\\end{theorem}\n"
        + theorem("We have $2x \\le 2y$.", "By \\ref{a}, we get $2x \\le 2y$.", "b")
        + "\\begin{proof}[Proof of \\ref{a}] By \\ref{b}, we get $x \\le y$.\\end{proof}"
    )
    assert not any(map(is_established, found))
    assert [each.verdict for each in found[-2:]] == ["unknown", "unknown"]


def test_a_step_that_rests_on_an_unproved_one_says_so(check):
    *_, last = check("Hence \\[ a \\le b. \\]\nSo \\[ 2a \\le 2b. \\]\nSo \\[ 2a - 1 < 2b. \\]")
    assert (last.verdict, [place.line for place in last.rests_on]) == ("proved", [1])


def test_one_link_does_not_excuse_the_next(verdicts):
    assert verdicts(r"Hence \[ (x + 1)^2 = x^2 + 2x + 2 = x(x + 2) + 1. \]") == ["suspect"] * 2


@pytest.mark.parametrize(
    "text",
    [
        theorem("Let $x \\le y$. Then $2x \\le 2y$.", "Clear."),
        "\\section{A} Suppose that $x \\le y$. \\section{B}",
        "If $x \\le y$, we are done.\n\n",
        "We do not have $x \\le y$.",
        "\\begin{example} Let $x \\le y$. \\end{example}",
        theorem("Let $x \\le y$. Then $0 < 1$.", "So \\begin{equation}\\label{e} 2x \\le 2y \\end{equation}")
        + "By \\eqref{e},",
    ],
)
def test_a_fact_ends_with_its_scope(check, text):
    assert check(text + " we get \\[ x - 1 \\le y. \\]")[-1].verdict == "unsupported"


def test_a_cited_result_applies_where_its_hypotheses_hold(check):
    lemma = theorem("Suppose that $x \\le y$. Then $f(x) \\le f(y)$.", "By monotonicity.")
    last = check(lemma + "Suppose that $x < y$. By \\ref{main}, we get \\[ 2f(x) \\le 2f(y). \\]")[-1]
    assert (last.verdict, [place.line for place in last.rests_on]) == ("proved", [1])


def test_cases_add_up_to_the_theorem(check):
    proof = "If $x \\ge 0$, then $x \\le x^2 + 1$.\n\nIf $x < 0$, then $x \\le x^2 + 1$."
    assert all(map(is_established, check(theorem("We have $x < x^2 + 2$.", proof))))


def test_a_quantifier_covers_every_formula_that_it_is_joined_to(verdicts):
    given = r"Suppose that for all $j \in [M]$, \[ a_j \le 1 \quad\text{and}\quad b_j \le 1. \] Let $k \in [M]$."
    assert verdicts(given + r" Then \[ a_k + b_k \le 2. \]") == ["proved"]


def test_conditions_are_listed_with_the_comment_that_meets_them(check):
    step = r"Hence \[ \log(ab) = \log a + \log b. \]"
    (found,) = check(step)
    assert (found.verdict, found.to_json()["conditions"]) == ("conditional", ["a > 0", "b > 0"])
    assert check(f"{found.suggestion}\n{step}")[0].verdict == "proved"


def test_a_given_comment_lasts_until_its_proof_ends(verdicts):
    step = "So \\[ x^2 \\le x. \\]"
    text = (
        f"\\begin{{proof}}\n% derive: given $0 \\le x \\le 1$\n{step}\\end{{proof}}\\begin{{proof}}{step}\\end{{proof}}"
    )
    assert verdicts(text) == ["proved", "unsupported"]


def test_a_comment_that_is_not_understood_is_a_warning(paper):
    ((place, text),) = paper("\n% derive: gven $x > 0$").warnings
    assert place.line == 2
    assert "not understood" in text


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"So \[ x^2 \le x. \]", "unsupported"),
        (r"So \[ \frac12 + \frac13 = \frac25. \]", "refuted"),
        (r"So \[ \log 2 = 1. \]", "unsupported"),
        (r"Suppose that $x < x$. So \[ 1 = 2. \]", "unsupported"),
        (r"Working modulo five, we get \[ 3 \cdot 4 = 2. \]", "unsupported"),
        (r"This would give \[ 1 \le 0, \] a contradiction.", "unsupported"),
        ("% derive: complete\nSo \\[ x^2 \\le x. \\]", "refuted"),
        ("% derive: complete\nLet $X \\sim N(0, 1)$. So \\[ \\mathbb{E}[X^3] = 0. \\]", "unsupported"),
        ("% derive: complete\nWith high probability, we have \\[ X \\le 1. \\]", "unsupported"),
        (
            "% derive: complete\nLet $\\mathbb{E}[X] = 1$. So \\[ \\mathbb{E}[cX^2] \\ge \\mathbb{E}[cX]. \\]",
            "unsupported",
        ),
    ],
)
def test_refuted_needs_complete_facts(verdicts, text, verdict):
    assert verdicts(text) == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \mathbb{E}[XY] = \mathbb{E}[X]\,\mathbb{E}[Y]. \]",
        r"So \[ \mathbb{E}[X^2] = X\,\mathbb{E}[X]. \]",
        r"Let $\mathbb{E}[y] = 0$. So \[ \mathbb{E}[xy] = 0. \]",
        r"So \[ \mathbb{E}[X \mid Y] = \mathbb{E}[X]. \]",
        r"So \[ \mathbb{E}_{x \sim p}[f(x)] = \mathbb{E}_{x \sim q}[f(x)]. \]",
        r"On the event $X \le 1$, we have \[ \mathbb{E}[X] \le 1. \]",
        r"With probability at least $1/2$, we have $X \le 1$. So \[ \mathbb{E}[X] \le 1. \]",
        r"Let $X, Y, Z$ be pairwise independent. So \[ \mathbb{E}[XYZ] = \mathbb{E}[X]\mathbb{E}[Y]\mathbb{E}[Z]. \]",
    ],
)
def test_randomness_is_not_lost(verdicts, text):
    assert verdicts(text)[-1] in ("unsupported", "unknown")


def test_a_fact_taken_for_every_index_is_a_guess(check):
    (found,) = check("Suppose that $a_i \\le 1$.\nThen \\[ \\sum_{i=1}^n a_i \\le \\sum_{i=1}^n 1. \\]")
    assert (found.verdict, [place.line for place in found.rests_on]) == ("proved", [1])


def test_a_symbol_that_is_given_a_new_value_loses_its_old_facts(verdicts):
    assert verdicts("Suppose that $x^2 = 2y$. Now take $x = 3y$. Then \\[ 9y^2 = 2y. \\]") == ["unsupported"]


def test_the_union_bound_over_a_set(verdicts):
    assert verdicts(r"So \[ \Pr(\exists h \in H: X(h) > t) \le \sum_{h \in H} \Pr(X(h) > t). \]") == ["proved"]


def test_with_probability_is_read_as_a_probability(readings):
    text = r"With probability at least $1 - \delta$, for all $j \in [M]$, we have \[ X_j \le t. \]"
    assert readings(text) == ["P(all(X[j] <= t for j in range(1, M + 1))) >= 1 - δ"]


@pytest.mark.parametrize(
    "step",
    [
        r"\|x - y\|^2 = \|x\|^2 - 2\langle x, y \rangle + \|y\|^2",
        r"\langle 2x + y, z \rangle = 2 x^\top z + \langle z, y \rangle",
        r"\langle x, y \rangle \le \|x\| \, \|y\|",
        r"\|x + y\|_2 \le \|x\|_2 + \|y\|_2",
    ],
)
def test_inner_products_and_norms(verdicts, step):
    assert verdicts(f"So \\[ {step} \\]") == ["proved"]
    assert verdicts(f"So \\[ {step} - 1 \\]") in (["unsupported"], ["suspect"])


def test_what_can_be_picked_is_a_fact_that_is_not_proved(check):
    (found,) = check(r"We can pick some $y \in C$ such that $|x - y| \le r$. Hence \[ 2|x - y| \le 2r \]")
    assert (found.verdict, len(found.rests_on)) == ("proved", 1)


def test_what_can_be_written_is_a_step_and_no_definition(verdicts):
    assert verdicts(r"Now we can write \[ (a + b)^2 = a^2 + b^2 \]") == ["suspect"]


def test_a_supposed_event_is_not_thereby_certain(verdicts):
    assert verdicts(r"Suppose that $X = t$. Then \[ \Pr[X = t] \ge 1/2 \]") == ["unsupported"]
    assert verdicts(r"Suppose that $X \ge 1$. Then \[ \Pr[X > 0] \ge 1/2 \]") == ["proved"]


@pytest.mark.parametrize(
    "cases",
    [
        r"\begin{enumerate} \item $y < 0$. Now $|y| = -y$. \item $y \ge 0$. We have $|y| = y$. \end{enumerate}",
        r"\begin{itemize} \item $y < 0$: we have $|y| = -y$. \item[$y \ge 0$:] Then $|y| = y$. \end{itemize}",
        "\n\n" r"\textbf{Case 1.} $y < 0$. Then $|y| = -y$." "\n\n" r"\textbf{Case 2.} $y \ge 0$. Then $|y| = y$.",
    ],
)
def test_a_case_label_is_a_hypothesis_and_no_step(check, cases):
    found = check(rf"\begin{{proof}} There are two cases. {cases} \end{{proof}}")
    assert [is_established(each) for each in found] == [True, True]


def test_the_first_equation_for_a_function_defines_it(verdicts):
    text = r"This gives \[ B(u, v) = 3u + v. \] Hence \[ B(a, b) + B(b, a) = 4a + 4b. \]"
    assert verdicts(text) == ["proved"]
    assert verdicts("We study $B$. " + text)[0] == "unsupported"
    assert len(verdicts(r"Define $f(y) = y^2$. Then \[ f'(y) = 2y. \] A computation: \[ f''(y) = 2y. \]")) == 2
