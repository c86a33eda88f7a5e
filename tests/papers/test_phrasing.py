"""What the structure of a sentence grants or withholds, whatever its nouns and verbs."""

import pytest

VERIFIED = ("proved", "conditional")
GRANTED = [
    r"Let $e$ be a residual with $|e| \le 1$. Then \[ e^2 \le 1. \]",
    r"Let $S$ be the set $\{ y \in \mathbb R : |y| \le 2 \}$. For $y \in S$, \[ y^2 \le 4. \]",
    r"\begin{example} Let $m = 2$ and $k = 2$. Here \[ m + k = mk. \] \end{example}",
    r"\begin{lemma} The map satisfies $T(u_0) = 3$. \end{lemma}\begin{proof} Omitted. \end{proof} \section{B} "
    r"\begin{proof} As noted earlier, $T(u_0) = 3$. \end{proof}",
    r"\begin{prop} The mass is $T(u_0) = 3$. \end{prop} \section{B} \begin{proof} From $T(u_0) = 3$ we are "
    r"done. \end{proof}",
    r"\begin{prop} The gap $\Delta$ obeys $\Delta \ge 1/4$. \end{prop}\begin{proof} Left to the reader. "
    r"\end{proof} \section{B} \begin{proof} As $\Delta \ge 1/4$, we are done. \end{proof}",
    r"We have \[ x^2 \ge 2x \] once $x \ge 2$.",
    r"We have \[ x^2 \le x \] for $x$ between $0$ and $1$.",
    r"We have \[ x^2 \ge 2x \] for $x$ at least $2$.",
    r"We have \[ ab \ge a + b - 1 \qquad (a \ge 1 \text{ and } b \ge 1). \]",
    r"We pay $h(x) = 3x + 1$ dollars for $x$ items. Then \[ h(a) - h(b) = 3(a - b). \]",
    r"By $s$ we mean $a + b$. Then \[ s - a = b. \]",
    r"The quantity $3x + 1$ will be called $R(x)$. Then \[ R(a) - R(b) = 3(a - b). \]",
    r"\begin{proof} \paragraph{The regime $y < 1$.} Then $\max(y,1) = 1$. \paragraph{The regime $y \ge 1$.} "
    r"Then $\max(y,1) = y$. \end{proof}",
    r"\begin{proof} If $y < 1$, then $\max(y,1) = 1$. If not, then $\max(y,1) = y$. \end{proof}",
    r"\begin{proof} Either $y < 1$ or $y \ge 1$. In the first case $\max(y,1) = 1$. In the second case "
    r"$\max(y,1) = y$. \end{proof}",
    r"\begin{proof} Look at the sign of $y - 1$. \begin{enumerate} \item $y - 1 < 0$. The maximum is "
    r"$\max(y,1) = 1$. \item $y - 1 \ge 0$. The maximum is $\max(y,1) = y$. \end{enumerate} \end{proof}",
    r"\begin{proof} Two cases. \begin{enumerate} \item $y < 1$. Done. \item $y \ge 1$. Under this assumption "
    r"$|y - 1| = y - 1$. \end{enumerate} \end{proof}",
    r"\begin{proof} \subsubsection*{Case 1: $y < 1$} Then $\max(y,1) = 1$. \subsubsection*{Case 2: $y \ge 1$} "
    r"Then $\max(y,1) = y$. \end{proof}",
    r"\begin{proof} We begin with the case $y < 1$, where $\max(y,1) = 1$. It remains to treat $y \ge 1$. "
    r"There $\max(y,1) = y$. \end{proof}",
    r"Convexity of $g$ gives \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"The function $g$, being convex, satisfies \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"Let $g$ be a function. Assume that it is convex. Then \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"Suppose $g(x)$ is convex in $x$. Then \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"Fix an increasing and concave utility $u$. Then \[ u((a+b)/2) \ge (u(a) + u(b))/2. \]",
    r"Let $K$ be the Lipschitz constant of $g$. Then \[ |g(a) - g(b)| \le K|a - b|. \]",
    r"Assume $g$ is a $\gamma$-contraction. Then \[ |g(a) - g(b)| \le \gamma|a - b|. \]",
    r"Let $f : \mathbb{R}^d \to \mathbb{R}$. Assume $\nabla f$ is $L$-Lipschitz. Then \[ f(b) \le f(a) + "
    r"\langle \nabla f(a), b - a\rangle + \frac L2 \|a - b\|^2. \]",
    r"\begin{lemma}\label{l} Any $s > 0$ satisfies $Q(s) \le 1/s$. \end{lemma} Let $r > 0$. Then \[ Q(2r) \le "
    r"1/(2r) \] by Lemma~\ref{l}.",
    r"\begin{lemma}\label{l} The bound $Q(s) \le 1/s$ is valid for each $s > 0$. \end{lemma} Let $r > 0$. We "
    r"use Lemma~\ref{l}. It gives \[ 3Q(2r) \le 3/(2r). \]",
    r"\begin{cor}\label{l} Let $d$ be a dimension and let $s > 0$ be a radius. Then $N_d(s) \le d/s$. "
    r"\end{cor} Let $r > 0$. By \ref{l}, \[ N_p(2r) \le p/(2r). \]",
    r"The weight obeys \[ W(s) \le 3. \] To see this, recall that $W(x) := 3e^{-x^2}$.",
    r"The weight obeys \[ W(s) \le 3. \] \subsection*{Derivation} Put $W(x) = 3e^{-x^2}$. Done.",
    r"Fix a filtration $(\mathcal F_k)$. Let $(d_k)$ be a martingale difference sequence. Then \[ \mathbb "
    r"E[d_{k+1} \mid \mathcal F_k] = 0. \]",
    r"Let $(M_t)$ be a supermartingale for $(\mathcal F_t)$. Then \[ \mathbb E[M_{t+1} \mid \mathcal F_t] \le "
    r"M_t. \]",
    r"The noise $\xi_t$ is conditionally centred given $\mathcal F_{t-1}$. Then \[ \mathbb E[2\xi_t \mid "
    r"\mathcal F_{t-1}] = 0. \]",
    r"Since $Y$ is known given $\mathcal G$, \[ \mathbb E[XY \mid \mathcal G] = Y\mathbb E[X \mid \mathcal "
    r"G]. \]",
    r"Let $\hat a$ minimize $F$. Then \[ F(\hat a) \le F(b). \]",
    r"Let $m \in [K]$. Pick the arm $\hat k$ with the largest $L_k$ among $k \in [K]$. Then \[ L_{\hat k} \ge "
    r"L_m. \]",
    r"Except with probability $\delta$, \[ Z \le c. \] Hence with probability $1 - \delta$, \[ Z \le c + 1. \]",
    r"Let $W$ be a nonnegative random variable whose expectation is $3$. Markov's inequality says that \[ "
    r"\mathbb P(W \ge 6) \le 1/2. \]",
    r"Let $W$ be a standard Gaussian. Then \[ \mathbb E[W^2] = 1. \]",
    r"Let $W$ have mean $\mu$ and standard deviation $\sigma > 0$. By Chebyshev, \[ \mathbb P(|W - \mu| \ge "
    r"2\sigma) \le 1/4. \]",
    r"Let $X_1, \dots, X_n$ be independent. They all have mean $p$. Then \[ \mathbb E[\sum_{i=1}^n X_i] = np. "
    r"\]",
    r"Let $X$ and $Y$ be uncorrelated. Then \[ \mathbb E[XY] = \mathbb E[X]\mathbb E[Y]. \]",
    r"Let $(a_n)$ be a nonincreasing sequence. Then \[ a_{n+1} \le a_n. \]",
    r"Let $f$ be a function with values in $[0, 1]$. Then \[ f(x) - f(y) \le 1. \]",
    r"For any unit vector $u \in \mathbb R^d$, \[ \|2u\| = 2. \]",
    r"Assume \[ q \le \inf_{s > 0} (a/s + bs). \] We evaluate at $s = 2$. This gives \[ q \le a/2 + 2b. \]",
    r"We get \[ \mathbb P(|Z| > t) \le \delta. \] Barring this event, \[ Z \le t. \]",
    r"We get \[ \mathbb P(|Z| \le t) \ge 1 - \delta. \] Condition on this event. Then \[ Z \le t. \]",
    r"Define the event $\mathcal E = \{|Z| \le t\}$. On the event $\mathcal E$ we have \[ Z \le t. \]",
    r"We have \[ a + \eta b^2 \le a + b^2. \] The last inequality holds because $\eta \le 1$.",
    r"\begin{lemma}\label{l} $Q(s) \le s$ for all $s$. \end{lemma} We have \[ 2Q(a) \le 2a. \] The inequality "
    r"follows from Lemma~\ref{l}.",
    r"Gradient descent performs $x_{t+1} = x_t - \eta g_t$. Then \[ x_{t+1} - x_t = -\eta g_t. \]",
    r"The gradients are bounded in the sense that $|g| \le G$. Then \[ g^2 \le G^2. \]",
]
WITHHELD = [
    r"Suppose $T_n \overset{P}{\to} c$ as $n \to \infty$. Then \[ T_n \overset{qm}{\to} c. \]",
    r"Conditioned on $X$, $D$ is fixed. So \[ \mathbb{E}[e^D] = e^{\mathbb{E}[D]}. \]",
    r"For that to be true, \[ a \ge 2 + b^2. \] We have \[ a \ge 2. \]",
    r"Observe that \[ R_k + C_k u^2 \ge 0. \]",
    r"\begin{proof} If $u \ge 3, u^2 - 4$ is positive, and \[ u^2 \ge 9. \]"
    "\n\n"
    r"In all, \[ u^2 \ge 8. \] \end{proof}",
    r"\begin{proof} If $u \propto v$, then \[ u^2 \ge 9. \]" "\n\n" r"In all, \[ u^2 \ge 8. \] \end{proof}",
    r"\begin{itemize} \item When $y = 0$, we have \[ L(p) = 1 - p. \] \item When $y = 1$, we have \[ 2L(p) = 2 - 2p. \]"
    r"\end{itemize}",
    r"Had we $a \ge 2$, we would get $a^2 \ge 2a$. Our $a$ is any number, and \[ a^2 \ge 4. \]",
    r"Were $a \ge 2$, all would be well. Then again, \[ a^2 \ge 4. \]",
    r"Do we have \[ a \ge 2? \] Anyway \[ a^2 \ge 4. \]",
    r"\begin{proof} Note that $u = 0$ is a root. Then \[ (2-u)^2 = (2+u)^2. \] \end{proof}",
    r"\begin{proof} Setting $u = 0$ confirms the scale. Next, \[ (2-u)^2 = (2+u)^2. \] \end{proof}",
    r"\begin{equation}\label{e} a \ge 2. \end{equation} To prove \eqref{e}, note that \[ a^2 \ge 4. \]",
    r"\begin{proof} The claim reduces to \[ a \ge 2. \] We have \[ a^2 \ge 4. \] \end{proof}",
    r"We will show that $a$ is positive. We have \[ |a| = a. \]",
    r"Assume for contradiction that $a$ is negative. This is impossible. So \[ |a| = -a. \]",
    r"\begin{proof} Case 1: $a$ is positive. Then $|a| = a$. Case 2: the rest. Then \[ |a|^3 = a^3. \] \end{proof}",
    r"\begin{theorem} If $b > 0$, the number $a$ is positive. \end{theorem}\begin{proof} \[ |a| = a. \] \end{proof}",
    r"Let $X$ and $Y$ be independent. Without independence, \[ \mathbb E[XY] = \mathbb E[X] \mathbb E[Y]. \]",
    r"\begin{lemma}\label{t} If $f$ is convex, then $f(0) \le 1$. \end{lemma} By \ref{t}, \[ f(0) \le 2. \]",
    r"\begin{lemma}\label{t} These are equivalent: \begin{itemize} \item $a > 2$; \item $b > 2$. \end{itemize}"
    r"\end{lemma} By \ref{t}, \[ a^2 > 4. \]",
    r"Let $\hat a$ minimise $F$, subject to a constraint. Then \[ F(\hat a) \le F(7). \]",
    r"\begin{proof} If $y < 1$, then $\max(y,1) = 1$. If not, then $\min(y,1) = y$. \end{proof}",
    r"\begin{proof} \paragraph{The regime $y < 1$.} Then $\max(y,1) = 1$. \paragraph{The regime $y \ge 1$.} "
    r"Then $\min(y,1) = y$. \end{proof}",
    r"\begin{proof} We begin with the case $y < 1$, where $\max(y,1) = 1$. It remains to treat $y \ge 1$. "
    r"There $\min(y,1) = y$. \end{proof}",
    r"Let $g$ be weakly convex. Then \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"Let $g$ be a star-convex function. Then \[ g((a+b)/2) \le (g(a) + g(b))/2. \]",
    r"Assume $g$ is one-sided $K$-Lipschitz. Then \[ |g(a) - g(b)| \le K|a - b|. \]",
    r"\begin{lemma}\label{l} For every prime $s$, $Q(s) \le 1/s$. \end{lemma} We invoke \cref{l}: \[ Q(4) \le "
    r"1/4. \]",
    r"Let $\hat a$ be a local minimiser of $F(a)$. Then \[ F(\hat a) \le F(b). \]",
    r"With high probability, \[ Z \le c. \] Hence, always, \[ Z \le c + 1. \]",
    r"\begin{theorem} We have \[ Z \le c + 1. \] \end{theorem}\begin{proof} With high probability, \[ Z \le "
    r"c. \] \end{proof}",
    r"\begin{theorem} With probability at least $1 - \delta$, \[ Z \le c + 1. \] \end{theorem}\begin{proof} "
    r"With probability at least $1 - 2\delta$, \[ Z \le c. \] \end{proof}",
    r"For $n$ large enough, \[ a_n \le 1. \] Hence, for all $n$, \[ a_n \le 2. \]",
    r"Earlier work needs a rate $\eta > 1$. Here \[ \eta^2 > 1. \]",
    r"Smith assumes that $\eta > 1$. We do not. Here \[ \eta^2 > 1. \]",
    r"Ideally $\eta > 1$. Here \[ \eta^2 > 1. \]",
    r"Assume for the moment that $x > 1$. Then \[ x^3 > 1. \] We now remove this assumption. We get \[ x^2 > "
    r"1. \]",
    r"Suppose $x > 1$. Then \[ x^3 > 1. \] Now let $x$ be arbitrary. Then \[ x^2 > 1. \]",
    r"Suppose $x > 1$. Then \[ x^3 > 1. \] Now suppose $x < 5$ only. Then \[ x^2 > 1. \]",
    r"Suppose $x > 1$. Then \[ x^3 > 1. \] Even if this fails, \[ x^2 > 1. \]",
    r"Suppose $x > 1$. Then \[ x^3 > 1. \] Regardless of the sign of $x$, \[ x^2 > 1. \]",
    r"\begin{proof} For the first claim, assume $x > 1$. Then $x^3 > 1$."
    "\n\n"
    r"For the second claim, \[ x^2 > 1. \] \end{proof}",
    r"\begin{proof} Necessity. Assume $x > 1$. Then $x^3 > 1$."
    "\n\n"
    r"Sufficiency. We get \[ x^2 > 1. \] \end{proof}",
    r"\begin{proof} Do we have $a \ge 2$? Anyway \[ a^2 \ge 4. \] \end{proof}",
    r"\begin{assumption} $x > 1$. \end{assumption} \begin{theorem} Without Assumption 1, $x^2 > 1$. "
    r"\end{theorem} \begin{proof} Clearly \[ x^2 > 1. \] \end{proof}",
    r"\begin{assumption}\label{a} $x > 1$. \end{assumption} \begin{assumption}\label{b} $y > 1$. "
    r"\end{assumption} \begin{theorem} Under Assumption~\ref{b} alone, $x^2 > 1$. \end{theorem} \begin{proof} "
    r"Clearly \[ x^2 > 1. \] \end{proof}",
    r"Let $X$ and $Y$ be independent under $Q$. Then \[ \mathbb E_P[X Y] = \mathbb E_P[X] \mathbb E_P[Y]. \]",
    r"Let $a$ be positive or negative. Then \[ |a| = a. \]",
    r"Let $A$ be a nearly symmetric matrix. Then \[ A^\top = A. \]",
    r"Let $a_n \le 1$ for every odd $n \ge 1$. Then \[ \sum_{n=1}^N a_n \le N. \]",
    r"Suppose $X \le 1$ in expectation. Then \[ X^3 \le 1. \]",
    r"Suppose $X = Y$ in distribution. Then \[ \mathbb E[(X - Y)^2] = 0. \]",
    r"Let $X = 1$ with probability $p$ and $X = 0$ otherwise. Then \[ \mathbb E[X] = 1. \]",
    r"Suppose $f(x) \le 1$ for all $x$ in the support. Then \[ f(7) \le 1. \]",
    r"Suppose $f(x) \le 1$ for all $x$ in $S$. Then \[ f(7) \le 1. \]",
    r"Suppose $f(x) \le 1$ for all nonzero $x$. Then \[ f(0) \le 1. \]",
    r"Define $f(x) = x$ on the positive reals. Then \[ f(-1) = -1. \]",
    r"Set $w = 0$ at the start. After the update, \[ w^2 = 0. \]",
    r"We get \[ \mathbb P(|Z| > t) \le \delta. \] On this event, \[ Z \le t. \]",
    r"Let $E = \{|Z| \le t\}$. On $E$, \[ Z \le t. \] On $E^c$, \[ Z \le t + 1. \]",
    r"Let $E = \{|Z| \le t\}$. On $E$, \[ Z \le t. \]"
    "\n\n"
    r"Hence \[ \mathbb E[Z] \le t. \]",
    r"We have \[ a + c = a = 2a - a = a - c. \]",
    r"With $y := y - g$, we get \[ g^2 + h = h. \]",
]


@pytest.mark.parametrize("text", GRANTED)
def test_the_last_step_follows_from_the_words(verdicts, text):
    assert verdicts(text)[-1] in VERIFIED


@pytest.mark.parametrize("text", WITHHELD)
def test_the_last_step_does_not_follow_from_the_words(verdicts, text):
    assert verdicts(text)[-1] not in VERIFIED


def test_a_reason_is_not_proved_from_the_step_that_it_explains(check):
    reason, step = check(r"\begin{proof} We get \[ a + 2c \le a. \] Here we used that $c \le 0$. \end{proof}")
    assert reason.verdict not in VERIFIED
    assert (step.verdict, step.rests_on) == ("proved", [reason.place])


def test_a_likely_bound_is_listed_as_an_event(check):
    likely, weaker = check(r"With high probability, \[ Z \le c. \] Hence \[ Z \le c + 1. \]")
    assert weaker.events == [likely.place]


def test_a_fact_that_only_shows_an_infimum_to_exist_is_listed(check):
    (step,) = check(r"Assume \[ q \le \inf_{s > 0} h(s). \] At $s = 2$ we get \[ \inf_{s > 0} h(s) \le h(2). \]")
    assert step.verdict == "conditional" or step.uses


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (r"That is just \[ (a + b)^2 = a^2 + b^2. \]", 1),
        (r"In all we need \[ 3 \cdot 7 = 24. \]", 1),
        (r"\begin{lemma} \[ u \ge 3 \implies u^2 \ge 9 \] \end{lemma} \begin{proof} Square it. \end{proof}", 1),
        (r"Let's expand: \[ (a + b)^2 = a^2 + b^2. \]", 1),
        (r"If $f$ is convex we have \[ f(1) \le f(0) + f(2). \]", 1),
        (r"We get \[ 2w_t = u. \] At time $t$ the learner plays \[ w_t = u_t / 2. \]", 1),
        (r"By Taylor's theorem \[ 2f(1) \le f(0) + f'(c) \] for some $c$.", 0),
        (r"Suppose $f$ is flat, i.e., for every $x$ we have \[ |f'(x)| \le 1. \]", 0),
        (r"It takes $C(n) = n^3 + n$ steps. As $n \to \infty$, \[ C(n) = O(n^3). \]", 1),
        (r"Let $f(x) = (x + 1)^2$. In other words, \[ f(x) = x^2 + 2x + 1. \]", 1),
        (r"One arm is lost in the following two events: \[ a \ge b + c \text{ and } a' \le b' - c. \]", 0),
        (r"\item Lemma 1 Let $a > 0$. Then $2a > a$. \item Proof \item We have $2a - a > 0$.", 2),
        (r"Assuming $a$ is positive, \[ \sqrt{a^2} = a. \]", 1),
        (r"Fix $a$ and $b$, and expand: \[ (a + b)^2 \ge 4ab. \]", 1),
        (r"We now verify \[ (a + b)^2 = a^2 + 3ab + b^2. \]", 1),
        (r"We turn to integers $m$ and $k$, for which \[ m^k = k^m. \]", 1),
        (r"The noise $\xi$ is small, that is, \[ |\xi| \le 1. \]", 0),
    ],
)
def test_which_displays_are_steps(readings, text, count):
    assert len(readings(text)) == count
