"""Which steps are suspect, with no comment in the source, and what is said about them."""

import pytest
from labelled import EXHAUSTIVE

from derive.papers.check import deciding
from derive.papers.check.slips.rules import from_values
from derive.papers.prose.manuscript import read_manuscript
from derive.papers.report.summary import leads

MENDED = [
    (r"So \[ (a - b)^2 = a^2 + 2ab + b^2. \]", "-2ab for + 2ab"),
    (r"So \[ 2c(u + v) + 2c(u - v) + c = 2cu + c. \]", "4cu for 2cu"),
    (r"So \[ (u + 1)^2 w - w = u w + 2 u w. \]", "u^2w for uw"),
    (r"So \[ \frac{a}{b} \cdot \frac{b}{c} + ac = \frac{a}{b} + ac. \]", "frac(a, c) for frac(a, b)"),
    (r"Suppose $y = \frac{a}{b} x$. So \[ x = \frac{a}{b} y. \]", "frac(b, a)y for frac(a, b)y"),
    (r"Suppose $2u + v \le w$. So \[ u \le \frac{w - 2v}{2}. \]", "frac(w-v, 2) for frac(w-2v, 2)"),
    (r"Suppose $u - v \le 3w$. So \[ v - u \le -3w. \]", "≥ for ≤"),
    (r"So \[ p x + x - p x < x. \]", "= for <"),
    (r"So \[ \sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 - 2c \sum_{i=1}^n x_i - n c^2. \]", "+ nc^2 for -nc^2"),
    (r"Let $t = \sqrt{\log(1/\delta)/(4n)}$, $0<\delta<1$. So \[ u \le e^{-2nt^2} = \delta. \]", "/(4n) in line 1"),
    (r"So \[ 1 + 2 \cdot 3 = 8. \]", "7 for 8"),
]
QUERIED = [
    (r"Let $A$ and $B$ be matrices. So \[ (AB)^\top = A^\top B^\top. \]", "commute"),
    (r"So \[ \frac{1}{m^2} m s^2 = \frac{s^2}{r}. \]", "frac(s^2, m)"),
    (r"So \[ P(A \cup B) = P(A) + P(B) - P(A \cup B). \]", "A∩B"),
    (r"So \[ c \le \sum_{j=1}^{m - j} w_j. \]", "its end has j"),
    (r"So \[ \sum_{j=1}^n g(u_j) - \sum_{j=1}^m h(u_j) = \sum_{j=1}^n (g(u_j) - h(u_j)). \]", "would be equal"),
    (r"Let \[ S = u_2 + u_2 + \dots + u_m = \sum_{j=1}^m u_j. \]", "twice before the ellipsis"),
    (r"Let $g(u) = u^3$. So \[ g'(u) = 3u^2, \] and so \[ g''(u) = 3u. \]", "6u for 3u"),
    (r"So \[ \log(1/2) / \log(0.99) \approx 79. \]", "the left side is 68.97"),
    (r"So \[ g(\sum_{i=1}^k u_k) \le \sum_{i=1}^k g(u_i). \]", "has k and no i"),
    (r"Let $g(u) = u e^{-u}$. So \[ g'(u) = (1 + u) e^{-u}. \]", "would be equal"),
    (r"So \[ uv \le \frac{u^2 + v^2}{4}. \]", "fails where its symbols are equal"),
    (r"So \[ g(cu + (1 - c)v) \le (1 - c) g(u) + c g(v). \]", "other weights"),
    (r"For every real $u$ we have \[ \sqrt{u^2} = u. \]", "meet all that the text has said"),
    (r"Let $0 < u < 1$. So \[ 4u - 3u^2 \le 2u. \]", "meet all that the text has said"),
    (r"Take random variables $Y$ and $Z$. So \[ \mathbb{E}[(Y - Z)^2] \le \mathbb{E}[Y^2 + Z^2]. \]", "meet all"),
    (r"The claim is clear for $u = 1$. In general, \[ u^3 - u = u (u - 1)^2. \]", "meet all"),
    (r"Let $S_m = 2m^2 + m$. So \[ S_m / m = O(1). \]", "grows without bound"),
    (r"So \[ m \log m = \Omega(m^2). \]", "tends to 0"),
    (r"So \[ \frac{m + 1}{2m} = o(1). \]", "settles above 0"),
    (r"So \[ 3 g(u) \le 2 g(u - h) + g(u + h). \]", "other weights"),
    (r"So \[ \lim_{h \to 0} \frac{e^{ch} - 1}{h} = 2c. \]", "c for 2c"),
    (r"Let $c > 1$. So \[ \sum_{j \ge 1} c^{-j} = \frac{c}{c - 1}. \]", "would be equal"),
    (r"Let $g(u) := \log u$. So \[ \frac{d^2 g(u)}{du^2} = -\frac{1}{u}. \]", "u^2"),
    (r"Let $A$ and $B$ be matrices. So \[ (A - B)(A + B) = A^2 - B^2. \]", "commute"),
    (r"So \[ (a + b)^3 = a^3 + b^3. \]", "plain algebra"),
    (r"So \[ \log(1 + x) \ge x. \]", "opposite inequality"),
    (r"So \[ \sum_{i=0}^n c_i^2 \le \sum_{i=1}^n c_i^2. \]", "opposite inequality"),
    (r"So \[ \frac{d}{dx} (1 - cx)^3 = 3c (1 - cx)^2. \]", "would be equal"),
    (r"So \[ \int_0^c x^2 \, dx = \frac{c^3}{2}. \]", "would be equal"),
    (r"So \[ \sum_u g(u, w) + \sum_w h(w) \le \sum_u g(u, u) + \sum_u h(w). \]", "has w and no u"),
    (r"So \[ S \le \sum_{j=1}^\infty q^k. \]", "no end"),
    (r"So \[ R(\hat w) \le \sup_{w \in W} R(\hat w). \]", "sup runs over w"),
    (r"So \[ D(u, v) + 1 = \log g(u_1) - \log g(u_1). \]", "cancel"),
    (r"So \[ \sum_{i=1}^n w_i z_i = c z_i. \]", "free on the other"),
    (r"So \[ P(\max_j Z_j \ge t) \le \sum_j P(Z_j \ge t) = \sum_j P(Z_j \le t). \]", "its opposite"),
    (r"So \[ c \|u - u\|^2 \le g(u) - g(v). \]", "to itself"),
    (r"So \[ \frac{c s_1 s_2}{s_1 s_1} = c. \]", "s_2"),
    (r"So \[ \sum_{j=1}^\infty q^j = \frac{1}{1 - q}. \]", "would be equal"),
    (r"So \[ \int_0^\infty u e^{-cu} \, du = \frac{1}{c}. \]", "frac(1, c^2) for"),
    (r"So \[ \int_1^c u^2 \, du = \left[ \frac{u^3}{2} \right]_1^c. \]", "would be equal"),
    (r"So \[ \sum_{j=1}^d w_j = w^\top w. \]", "would be equal"),
    (r"So \[ \mathrm{Var}(cZ + 1) = c \, \mathrm{Var}(Z). \]", "c^2"),
    (r"So \[ \mathbb{E}[(Z - \mathbb{E}[Z])^2] = \mathbb{E}[Z^2] + (\mathbb{E}[Z])^2. \]", "would be equal"),
    (r"So \[ \frac{c w}{m} \sqrt{m} = \frac{c}{\sqrt{m}}. \]", "would be equal"),
    (r"So \[ u + m \log 2 + 3 = u. \]", "nothing else differs"),
    (r"So \[ P(|Z| \ge t) \le 2 e^{n t^2}. \]", "lost a minus"),
    (r"So \[ P(|Z| \le t) \le 2 e^{-n t^2}. \]", "the event grows, but its bound shrinks"),
    (r"So \[ g(u) \le c (u + h(u). \]", "never closed"),
    (r"So \[ g(u) \le h(u) + + c. \]", "stand together"),
    (r"So \[ L \le g(w_1) g(w_1) \cdots g(w_m). \]", "twice before the ellipsis"),
    (r"So \[ c + g(\alpha, u) \le 1 + g(a, u). \]", "α turns into a"),
    (r"So \[ \nabla_u \log g(u) = \frac{\nabla_u g(u)}{g(u)^2}. \]", "would be equal"),
    (r"So \[ \int_0^1 \cos^2 t \, dt = \int_0^1 (1 + \sin^2 t) dt. \]", "would be equal"),
    (r"So \[ \sum_{i,j=1}^n (a_i - a_j)^2 = 2n \sum_{i=1}^n a_i^2 + 2 (\sum_i a_i)^2. \]", "would be equal"),
    (r"So \[ \sum_{t=1}^T (a_t - a_{t+1}) + c T = a_1 - a_T + c T. \]", "^{T-1}"),
    (r"So \[ \inf_{s > 0} e^{s^2/2 - st} = e^{-t^2}. \]", "would be equal"),
    (r"So \[ \log \frac{p(u, w)}{p(w \mid u)} = \log p(u \mid w) + \log p(w) + \log p(w \mid u). \]", "be equal"),
    (r"So \[ c \le \sqrt{\frac{2 \log T}{m}}. \] Hence \[ m \le \frac{\log T}{c^2}. \]", "given line 1"),
    (r"Let $g(u) := u^2 + u$. So \[ g(c) + g(-c) = c^2. \]", "with 2c^2"),
    (r"So \[ S := \sum_{t=1}^n w_i \le c. \]", "has i and no t"),
    (r"So \[ R \le \frac{c^2}{s} + s m. \] Choosing $s = c/\sqrt{m}$ gives \[ R \le c \sqrt{m}. \]", "with 2c"),
    (r"We have \[ P(Z \ge t) \le e^{-2t^2}. \] Hence \[ P(Z \ge s/2) \le e^{-s^2}. \]", "given line 1"),
    (r"So \[ P(|Z - \mathbb{E}Z| \ge t/2) \le \frac{2 \mathrm{Var}(Z)}{t^2}. \]", "a law on two values"),
    (r"So \[ P(|Z - c| \ge t) \le \frac{\mathrm{Var}(Z)}{t}. \]", "t^2"),
    (r"So \[ \|w\|_1 \le \|w\|_2. \]", "opposite inequality is proved"),
    (r"So \[ \sum_{j=1}^m \log k = \log m!. \]", "has k and no j"),
    (r"So \[ \sum_{i=1}^m \frac{e^{u_i}}{\sum_{j=1}^m e^{u_i}} w_i \le c. \]", "has i and no j"),
    (r"So \[ \sum_s \binom{9}{s} q^s = (1 + q)^s. \]", "free on the other"),
    (r"So \[ \log p(u) + c = \int p(u, w) \, dw + c. \]", "stands among logarithms"),
    (r"So \[ \sum_w D(u, w) = \frac12 g(u, u + v) + \frac12 g(u, u + v). \]", "stands twice"),
    (r"So \[ c \le g(u) + = h(u). \]", "nothing follows"),
    (r"We study $G_t$ and $G_t + 1$. So \[ h(u, w) + c = c + 2 G_r. \]", "nothing here introduces r"),
    (r"So \[ \frac{s_1 s_2}{s_1 s_2 - c s_1 s_2} = \frac{s_1 s}{s_1 s_2 (1 - c)}. \]", "s_2"),
    (r"So \[ \sum_{i=1}^m \sum_{j=1}^m (j - i) = \frac{m^3 - m}{6}. \]", "j = i"),
    (r"So \[ \left[ \frac{e^{-cu}}{c} \right]_{u=0}^\infty = \frac{1}{c}. \]", "would be equal"),
    (r"So \[ (c + 1)^2 m + O(m) = c^2 m + c m + m + O(m). \]", "2cm"),
    (r"So \[ \frac{e^{-u^2/2} s}{\sqrt{2\pi} s} = \frac{e^{-u^2/2}}{\sqrt{4\pi}}. \]", "would be equal"),
    (r"So \[ \sum_{h \in H} 2 e^{-m t} = |H| e^{-m t}. \]", "would be equal"),
    (r"So \[ \int q(z) \log \frac{q(z)}{g(z)} dz = \mathbb{E}_{z \sim q}[\log q(z) + \log g(z)]. \]", "be equal"),
    (r"So \[ \mathrm{Var}(Y - Z) = \mathrm{Var}(Y) + \mathrm{Var}(Z) - \mathrm{Cov}(Y, Z). \]", "would be equal"),
    (r"So \[ \log \det(AB^{-1}) = \log \det A + \log \det B. \]", "would be equal"),
    (r"So \[ I(U; VW) = I(U; V) - I(U; W \mid V). \]", "would be equal"),
    (r"So \[ \sum_j \lambda_j (u_j + c v_j) = \lambda^\top u - c \lambda^\top v. \]", "would be equal"),
    (r"So \[ \mathbb{1}\{u > 0\} (u + 1)^2 = \mathbb{1}\{u > 0\} (u^2 + u + 1). \]", "2u"),
    (r"So \[ W_j (u - v) + W_j v + c = c - u W_j. \]", "would be equal"),
    (r"So \[ e^{g(u)} / e^{g(v)} = e^{g(v) - g(u)}. \]", "would be equal"),
    (r"So \[ P(|Z_m(h) - c| \ge t/2) \le \frac{2 \mathrm{Var}(Z_m(h))}{t^2}. \]", "a law on two values"),
    (r"So \[ \sum_{j=1}^m (u_j - \bar u)^2 = \sum_{j=1}^m u_j^2 + m \bar u^2. \]", "would be equal"),
    (r"So \[ (\sum_{i=1}^m u_i)^2 = \sum_{i=1}^m u_i^2 + 2 \sum_{i=1}^m \sum_{j \ne i} u_i u_j. \]", "would be equal"),
    (r"So \[ \int q(z) (c - g(z)) dz = c + \int q(z) g(z) dz. \]", "would be equal"),
    (r"So \[ \mathbb{E}[(Z - c)^2 \mid W] = \mathbb{E}[Z^2 \mid W] - c \mathbb{E}[Z \mid W] + c^2. \]", "be equal"),
    (r"So \[ g(u_k) \le g(u_{k+1}) + \|u_t - u_{k+1}\|. \]", "nothing here introduces t"),
    (r"So \[ c_j (u + v) - c_j v + w = u + w. \]", "u·c_j"),
    (r"So \[ u - g(u)^{-1} h(u) u = (1 - [g(u)] h(u)) u. \]", "^{-1}"),
    (r"So \[ p(u_1 \mid u_2) = \frac{p(u_2 \mid u_1) p(u_2)}{p(u_1)}. \]", "would be equal"),
    (r"So \[ KL(q(z) \| p(z)) + c = c + \sum_z q(z) \log q(z) + \sum_z q(z) \log p(z). \]", "would be equal"),
    (r"Let $u_{k+1} = c u_k + w_k$. So \[ s = c u_{k-1} + w_{k-1} = c^2 u_{k-2} + w_{k-2} + w_{k-1}. \]", "given"),
    (r"Suppose $s_1 = 2 c r$ and $s_2 = 3 c r$. So \[ w = s_1 + s_2 + r = 6 c r + r. \]", "5cr for 6cr"),
    (r"So \[ w = (m + 1)(c + 2) + g(m) = mc + 3 + g(m). \]", "plain algebra"),
    (r"So \[ \sum_{j \in S} u_j v_j \ge \sqrt{\sum_{j \in S} u_j^2 \cdot \sum_{j \in S} v_j^2}. \]", "opposite"),
    (r"Let $G$ be a group. So \[ \log \frac{m}{c} + m = m + \log m + \log c. \]", "would be equal"),
    (r"So \[ c (u + v) = c w. \] Also \[ r = (c + 1)^2 + u = c^2 + c + 1 + u. \]", "2c"),
    (r"Note that $u \ge 2$ implies $u^2 \ge 4$. For every real $u$, we have \[ u^3 \ge 8. \]", "meet all"),
    (r"So \[ \frac{e^{U_k + c}}{\sum_j e^{U_j + w_j + c}} = \frac{e^{U_k}}{\sum_j e^{U_k + w_j}}. \]", "U_j"),
    (r"We saw $m \bmod 5$. So \[ \exp(c + u) \exp(u) = \exp(c + 3u). \]", "differ"),
]
LEFT_ALONE = [
    r"So \[ \int h(u) \mathbb{I}(u > a) q(u) du"
    r" \le \sqrt{\int h(u)^2 q(u) du} \sqrt{\int \mathbb{I}(u > a) q(u) du}. \]",
    r"So \[ c \le \frac{Q(u)}{1 + c} = \frac{q}{1 + c}. \]",
    r"So \[ c = g(u) \only<2->{+ h(u)}. \]",
    r"So \[ P[\sum_j U_j \ge m/2] = P[\sum_j (U_j - \mathbb{E}[U_j]) \ge m/2 - m c]. \]",
    r"We have \[ \ell(c) = \sum_j \log h(u_j; c). \] Here, we have \[ \ell(c) = \sum_j \log h_U(u_j; c). \]",
    r"Let $w = S_L v$. So \[ r = c u + (1 - c) z - S v = c u + (1 - c) z - w. \]",
    r"We have $Q \mathbf{0} = \mathbf{0}$. So \[ r = Q \mathbb{E}[w w^\top] Q^\top = Q I Q^\top. \]",
    r"Let $g(\mathbf{u}) = \mathbf{u}^\top \mathbf{w}$. So \[ c - g(\mathbf{u}_j) = c - \mathbf{u}_j' \mathbf{w}. \]",
    r"So \[ h(u - cv) \le h(u - v - w) + h(w - cv) - h(w). \]",
    r"So \[ [F, g] = F g - g F. \]",
    r"So \[ \sum_{k=0}^m g(k) z^k = \sum \binom{m}{k} z^k. \]",
    r"So \[ KL(q(z) \| p(z \mid u)) = KL(q(z) \| p(z)) - \mathbb{E}_{z \sim q}[\log p(u \mid z)] + \log p(u). \]",
    r"Some laws have a stronger property, since we have \[ \mathbb{E}[Z^2] \le (\mathbb{E}[Z])^2. \]",
    r"So \[ k^2 = O(1). \]",
    r"So \[ \max(g(u), g(v)) \le g(u + v). \]",
    r"So \[ \det(Q) \det(Q^{-1}) = \det(Q \cdot Q^{-1}). \]",
    r"So \[ \sum_w w p_W(w) = \sum_w w \sum_{u : g(u) = w} p_U(u). \]",
    r"So \[ \mathbb{E}_{z \sim q}[c + g(z)] = c + \int q(z) g(z) dz. \]",
    r"So \[ \mathrm{Var}(Y + Z) = \mathrm{Var}(Y) + \mathrm{Var}(Z) + 2 \mathrm{Cov}(Y, Z). \]",
    r"So \[ \det(cQ) = c^n \det Q. \]",
    r"So \[ \|\sum_{j=1}^m \frac{u_j}{\|u_j\|}\|^2 = \sum_{j=1}^m \|\frac{u_j}{\|u_j\|}\|^2. \]",
    r"Let $A$ and $B$ be the two Gram matrices. So \[ (AB)^\top = BA. \]",
    r"Let $u > 0$ be small enough. So \[ 4u^2 + u \le 2u. \]",
    r"Take uncorrelated, centred $Y$ and $Z$. So \[ \mathbb{E}[(Y + Z)^2] \le \mathbb{E}[Y^2] + \mathbb{E}[Z^2]. \]",
    r"So \[ \eta - 9 \eta^2 \ge \eta / 2, \] as the rate is tiny.",
    r"So \[ \log^3 m = O(m^{0.1}). \]",
    r"So \[ (1 + h)^2 - 1 = O(h). \]",
    r"So \[ 2 g(w) \le g(u) + g(v). \]",
    r"So \[ u + 1 = p (1 + u) + q (1 + u) = 1 + p u + q u. \]",
    r"So \[ w = \frac{w}{5} + \frac{3}{10} = \frac{2 w + 3}{10}. \]",
    r"So \[ \sum_{j=1}^\infty 2^j 2^{-j} = \sum_{j=1}^\infty 1. \]",
    r"So \[ c \int_0^\infty e^{-u} u^{k/2 - 1} \, du = c \, \Gamma(k/2) = w. \]",
    r"So \[ G H = -u w + u w = \mathbf{0}. \]",
    r"So \[ d(\log(1 + u^2)) = \frac{d(1 + u^2)}{1 + u^2}. \]",
    r"So \[ \frac{d}{ds} [(g(s) c + 1)^{-1}] = -\frac{d}{ds} [g(s)] (g(s) c + 1)^{-2} c. \]",
    r"So \[ c \le \sum_{m=0}^{m_j} w_m. \]",
    r"So \[ \sum_{t=1}^\infty g(t) = \sum_{m=1}^\infty G(m). \]",
    r"So \[ P(|Z - c| \ge t) \le \frac{\mathrm{Var}(Z)}{t^2}. \]",
    r"So \[ C u^2 + u^2 \le C u^2. \]",
    r"So \[ \frac{m}{c m^2} = \frac{1}{c m}. \] Also \[ \frac{m - c}{2m - c} \le \frac12. \]",
    r"So \[ \log \int p_\theta(u, w) \, dw = \log \int \frac{q(w)}{q(w)} p(u, w) \, dw. \]",
    r"So \[ \sum_u p(u) (\log p(u) + 1) = \sum_u p(u) \log p(u) + \sum_u p(u). \]",
    r"So \[ \frac{p(u \mid v, w) p(z \mid u, w)}{p(z \mid v)} = \frac{p(u \mid v) p(z \mid u, w)}{p(z \mid v)}. \]",
    r"So \[ \lim_{h \to \infty} (\frac{1}{c} - \frac{e^{-ch}}{c}) = \frac{1}{c}. \]",
    r"So \[ (m + 1)^2 + O(m) = m^2 + O(m). \]",
    r"So \[ e = 129 - 127 = 2. \]",
    r"So \[ g = u - 3u^3/(3u^2) = u - u = 0. \]",
    r"So \[ 1) \; g(u) \le h(u). \]",
    r"Let $t = \log(u - 50)$. So \[ c \le (u - 50)^2 + u = e^{2t} + u + t - \log(u - 50). \]",
    r"So \[ \log(1/2) / \log(0.99) \approx 70. \]",
    r"So \[ g(cu + (1 - c)v) \le c g(u) + (1 - c) g(v). \]",
    r"So \[ g(u + v) \le g(u) + g(v). \]",
    r"Let $g(u) = u^2 - cu$. At the minimum, we have \[ g'(u) = 0. \]",
    r"So \[ |u - v| + |v - w| < c/2 + c/2. \]",
    r"So \[ \frac{e^{iu} + e^{-iu}}{2} + u = \cos u + u. \]",
    r"So \[ (I_n - Q)(I_n - Q) = I_n - Q. \]",
    r"So \[ \frac{1}{d} \mathrm{tr}(cI) = c. \]",
    r"So \[ |cQ| = c^n |Q|. \]",
    r"So \[ p(A) = (p(A))^2. \]",
    r"So \[ P(Z < c) = P(Z > c). \]",
    r"So \[ P(|Z| > t) < t. \]",
    r"So \[ \sum_{i=1}^n \mathbb{E}[Z_i] = n \mathbb{E}[Z_i]. \]",
    r"So \[ \mathrm{Var}(cY + Z) = c^2 \mathrm{Var}(Y) + \mathrm{Var}(Z). \]",
    r"So \[ g(u) \le \mu((0, u]) + \mu([u, 1)). \]",
    r"So \[ a x + b = a y + b. \]",
    r"We work in $\mathbb{F}_5$. So \[ 12 = 2, \] and \[ 3(u^2 + 3u + 2) = 3u^2 + 4u + 1. \]",
    r"So \[ \inf_w (g(w) + \|w - u\|^2) \le g(u) + \|u - u\|^2. \]",
    r"So \[ \int_a^b g(u) \, du = g(c) (b - a). \]",
    r"So \[ \sum_{k=0}^m \frac{u^k}{k!} = \sum_{k=0}^m \frac{g_k}{k!} u^k. \]",
    r"So \[ (c + di)(u + iv) = (cu - dv) + i(du + cv). \]",
    r"So \[ \frac{a}{a + b} = \frac{b}{a}. \]",
    r"So \[ c \le \sum_{t = s + h} w_s w_{s + h}. \]",
    r"So \[ S(c) = 1 + 1 + 1. \] For the next code, we have \[ S(c) = 1 + \frac12 + \frac12. \]",
    r"So \[ w^\top Q^\top w = -w^\top Q w. \]",
    r"So \[ (\cos u + i \sin u)(\cos u - i \sin u) = \cos^2 u + \sin^2 u. \]",
    r"So \[ \sqrt{s} = r - 1. \] On the other branch, we have \[ \sqrt{s} = 1 - r. \]",
    r"So \[ \sum_{k=0}^\infty k \frac{c^k e^{-c}}{k!} = S. \]",
    r"So \[ \sum_{i=1}^N w_i \log(N w_i) = \log N + \sum_{i=1}^N w_i \log w_i. \]",
    r"So \[ \mathbb{E}[(Z - c)(Z - c)] = \mathbb{E}[Z Z] - c c. \]",
    r"So \[ (Q D)^{-1} = D^{-1} Q^\top. \]",
    r"So \[ \mathbb{E}[\sup_{w \in W} -Z g(w)] = \mathbb{E}[\sup_{w \in W} Z g(w)]. \]",
    r"So \[ p(u, v, w) = p(u) p(v \mid u) p(w \mid v). \]",
    r"So \[ P(|Z| \ge t) \le \frac{\mathrm{Var}(Z)}{t^2}. \]",
    r"So \[ \sum_{i=1}^m b_{ij} = \sum_{i=1}^m b_{ii} + \sum_{i=1}^m b_{jj}. \]",
    r"So \[ g(-x) + 1 = g(x) + 1. \]",
    r"So \[ x^2 \le x. \]",
    r"So \[ \sum_{k_r=1}^{N} (2 + w_{k_r}) = 2N + \sum_{k_r=1}^{N} w_{k_r}. \]",
    r"On the left of the kink, we have \[ |w - 1| + w = -(w - 1) + w. \]",
    r"So \[ z^\top H H z = z^\top H z. \]",
    r"So \[ Q^2 = Q = Q^3. \]",
    r"So \[ \sum_{j=1}^m (y_j - a)^2 = \sum_{j=1}^m (y_j - b)^2. \]",
    r"So \[ c u_{t+1} + 1 = c u_t + 1. \]",
    r"So \[ P(Z \ge t) = 1 - P(Z < t). \]",
    r"So \[ \|u + v\|^2 = \|u\|^2 + \|v\|^2. \]",
    r"So \[ \mathbb{E}[(X + Y)^2] = \mathbb{E}[X^2] + \mathbb{E}[Y^2]. \]",
    r"So \[ \frac{\log 2^{m}}{m} + m = 1 + m. \]",
    r"So \[ \sum_{j=1}^M g(j) \le \sum_{j=1}^M 2 e^{-n}. \]",
    r"So \[ \sum_{i \in S} w_i + \sum_{i \notin S} w_i = \sum_i w_i. \]",
    r"Suppose $a \le 0$. So \[ \Gamma(u, v) + 2a \le \Gamma(u, v) + a. \]",
    r"Suppose $u \le v$. By symmetry, we have \[ v \le u. \]",
    r"Suppose that $n$ is odd and $n = 2$. So \[ 1 = 2. \]",
    r"So, roughly, \[ (1 + u)^2 = 1 + 2u + 2u^2. \]",
    r"So \[ \sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - n \bar x^2. \]",
]


@pytest.mark.parametrize(("text", "words"), MENDED)
def test_a_slip_comes_with_a_proved_correction(check, text, words):
    found = check(text)[-1].to_json()
    assert found["verdict"] in ("suspect", "refuted")
    assert words in found["correction"] and found["values"]


@pytest.fixture
def short_search(monkeypatch):
    """These steps have no proof, so they are searched only as long as in a long paper."""
    if not EXHAUSTIVE:
        monkeypatch.setattr(deciding, "_SHORT_PAPER", deciding._LONG_PAPER)


@pytest.mark.parametrize(("text", "words"), QUERIED)
def test_a_slip_comes_with_its_reason(check, text, words, short_search):
    found = check(text)[-1]
    assert found.verdict == "suspect" and words in found.reason


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_a_step_that_may_only_lack_a_fact_is_not_flagged(verdicts, text, short_search):
    assert not {"suspect", "refuted"} & set(verdicts(text))


def test_a_proof_from_a_slip_excuses_nothing(verdicts):
    text = r"So \[ \sum_{i=1}^n w_i z_i = c z_i. \] Hence \[ 2 \sum_{i=1}^n w_i z_i = 2 c z_i. \]"
    assert verdicts(text) == ["suspect", "suspect"]


def test_a_sign_that_is_repeated_across_rows_hides_no_slip(verdicts):
    text = r"So \begin{align} (u + v)^2 &= (u + v)(u + v) = \\ &= u^2 + uv + v^2. \end{align}"
    assert verdicts(text) == ["proved", "suspect"]


def test_a_formula_with_no_relation_is_no_step(verdicts):
    assert verdicts(r"Any route from $1$ to $1$ goes by $2$.") == []


def test_a_bound_on_an_integral_takes_its_ends_in_order(paper):
    manuscript = read_manuscript(paper(r"So \[ |\int_a^b g(u) \, du| \le \int_a^b |g(u)| \, du. \]").path, None)
    assert from_values(manuscript.steps[0], manuscript.reader.usage) is None


def test_a_change_that_is_not_proved_is_no_correction(check):
    (found,) = check(r"Let $A$, $B$ be matrices. So \[ (A - B)(A - B) = AA + 2AB + BB. \]")
    assert (found.verdict, found.correction) == ("suspect", None)


@pytest.mark.parametrize(
    ("step", "needs"),
    [(r"a x + b = a y + b", ["x == y"]), (r"c + \eta \sqrt{u} \le c + \eta \sqrt{v}", ["u <= v"])],
)
def test_the_offered_comment_settles_the_step(check, step, needs):
    (found,) = check(rf"So \[ {step}. \]")
    assert found.to_json()["follows_if"][:1] == needs
    (settled,) = check(f"{found.suggestion}\nSo \\[ {step}. \\]")
    assert settled.verdict == "proved"


@pytest.mark.parametrize(
    "words", [r"Either $u \le v^2$ or $w = 0$.", r"Using the approximation that $u \le v^2$, we go on."]
)
def test_a_formula_that_was_not_taken_as_a_fact_is_named(check, words):
    found = check(words + r" So \[ u^3 + w \le v^6 + 2w. \]")
    assert "1 step: u ≤ v^2 was not taken as a fact" in [lead.text for lead in leads(found)]
