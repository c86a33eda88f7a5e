"""Derivations from textbooks, with their model-labelled answers. Hypotheses are separated by semicolons."""
# ruff: noqa: E501


def split(text):
    return text.split("; ")


# name: expression, variable, hypotheses, where the minimum is, its value
MINIMA = {
    "maximal inequality": ("log(2*M)/lam + lam/(8*n)", "lam", "lam > 0; M >= 1; n >= 1", "sqrt(8*n*log(2*M))", "sqrt(log(2*M)/(2*n))"),
    "gradient step": ("D**2/(2*eta) + eta*G**2*T/2", "eta", "eta > 0; D > 0; G > 0; T >= 1", "D/(G*sqrt(T))", "D*G*sqrt(T)"),
    "hedge": ("log(N)/eta + eta*T/8", "eta", "eta > 0; N >= 2; T >= 1", "sqrt(8*log(N)/T)", "sqrt(T*log(N)/2)"),
    "sub-Gaussian exponent": ("lam**2*sigma**2/2 - lam*t", "lam", "sigma > 0", "t/sigma**2", "-t**2/(2*sigma**2)"),
    "Hoeffding tail": ("exp(-s*t)*exp(s**2*n*(b - a)**2/8)", "s", "s > 0; t > 0; n >= 1; a < b", "4*t/(n*(b - a)**2)", "exp(-2*t**2/(n*(b - a)**2))"),
    "Poisson exponent": ("mu*(exp(lam) - 1) - lam*t", "lam", "mu > 0; t > 0", "log(t/mu)", "t - mu - t*log(t/mu)"),
    "Bennett exponent": ("v*(exp(lam) - lam - 1) - lam*t", "lam", "lam > 0; v > 0; t > 0", "log(1 + t/v)", "t - (v + t)*log(1 + t/v)"),
    "sub-gamma exponent": ("v*lam**2/(2*(1 - c*lam)) - lam*t", "lam", "0 < lam < 1/c; c > 0; v > 0; t > 0", "(1 - sqrt(v/(v + 2*c*t)))/c", "(sqrt(v*(v + 2*c*t)) - v - c*t)/c**2"),
    "sub-gamma quantile": ("L/lam + v*lam/(2*(1 - c*lam))", "lam", "lam > 0; c*lam < 1; c > 0; v > 0; L > 0", "1/(c + sqrt(v/(2*L)))", "sqrt(2*v*L) + c*L"),
    "sub-exponential": ("lam**2*nu**2/2 - lam*t", "lam", "0 <= lam <= 1/b; b > 0; nu > 0; t > 0", "min(t/nu**2, 1/b)", "-t**2/(2*nu**2) if t <= nu**2/b else nu**2/(2*b**2) - t/b"),
    "Bernoulli exponent": ("log(1 - p + p*exp(lam)) - lam*q", "lam", "0 < p < 1; 0 < q < 1", "log(q*(1 - p)/(p*(1 - q)))", "-q*log(q/p) - (1 - q)*log((1 - q)/(1 - p))"),
    "chi-square exponent": ("-k*log(1 - 2*s)/2 - s*t", "s", "s < 1/2; k > 0; t > 0", "(t - k)/(2*t)", "(k - t + k*log(t/k))/2"),
    "kernel bandwidth": ("A*h**4 + B/(n*h)", "h", "h > 0; A > 0; B > 0; n >= 1", "(B/(4*A*n))**(1/5)", "5*(A*B**4/(256*n**4))**(1/5)"),
    "Holder bandwidth": ("h**(2*beta) + 1/(n*h)", "h", "h > 0; beta > 0; n >= 1", "(2*beta*n)**(-1/(2*beta + 1))", "(2*beta + 1)*(2*beta*n)**(-2*beta/(2*beta + 1))"),
    "exploration with a gap": ("m*D + n*D*exp(-m*D**2/4)", "m", "D > 0; n >= 1", "4*log(n*D**2/4)/D**2", "4*(1 + log(n*D**2/4))/D"),
    "Cantelli": ("(v + u**2)/(t + u)**2", "u", "u >= 0; v > 0; t > 0", "v/t", "v/(v + t**2)"),
    "boosting step": ("(1 - eps)*exp(-a) + eps*exp(a)", "a", "0 < eps < 1", "log((1 - eps)/eps)/2", "2*sqrt(eps*(1 - eps))"),
    "shrinkage": ("(1 - c)**2*theta**2 + c**2*s", "c", "s > 0", "theta**2/(theta**2 + s)", "s*theta**2/(theta**2 + s)"),
    "soft threshold": ("(x - y)**2/2 + lam*abs(x)", "x", "lam > 0", "y - lam if y > lam else y + lam if y < -lam else 0", "lam*abs(y) - lam**2/2 if abs(y) > lam else y**2/2"),
    "balance": ("max(a*h, b/h)", "h", "h > 0; a > 0; b > 0", "sqrt(b/a)", "sqrt(a*b)"),
    "capped step": ("D/(eta*T) + eta*s", "eta", "0 < eta <= 1/L; D > 0; T > 0; s > 0; L > 0", "min(sqrt(D/(T*s)), 1/L)", "2*sqrt(D*s/T) if D*L**2 <= T*s else D*L/T + s/L"),
    "contraction": ("max(abs(1 - eta*mu), abs(1 - eta*L))", "eta", "0 < mu < L; eta > 0", "2/(mu + L)", "(L - mu)/(L + mu)"),
    "binomial tail": ("(1 - p + p*exp(s))**n*exp(-s*n*q)", "s", "s > 0; 0 < p < q; q < 1; n >= 1", "log(q*(1 - p)/(p*(1 - q)))", "(p/q)**(n*q)*((1 - p)/(1 - q))**(n*(1 - q))"),
    "Bernstein maximum": ("log(2*M)/lam + v*lam/(2*(1 - b*lam/3))", "lam", "0 < lam < 3/b; b > 0; v > 0; M >= 1", "1/(b/3 + sqrt(v/(2*log(2*M))))", "sqrt(2*v*log(2*M)) + b*log(2*M)/3"),
    "numbers": ("sqrt(x) + 1/x", "x", "x > 0", "4**(1/3)", "3/4**(1/3)"),
    "entropy": ("x*log(x) - y*x", "x", "x > 0", "exp(y - 1)", "-exp(y - 1)"),
}  # fmt: skip

# name: relation, unknown, hypotheses, the exact condition (None where only a sufficient one has a closed form)
SOLUTIONS = {
    "Hoeffding radius": ("2*M*exp(-2*n*t**2) <= delta", "t", "t > 0; M >= 1; n >= 1; 0 < delta < 1", "t >= sqrt(log(2*M/delta)/(2*n))"),
    "Hoeffding sample size": ("2*M*exp(-2*n*t**2) <= delta", "n", "t > 0; M >= 1; 0 < delta < 1", "n >= log(2*M/delta)/(2*t**2)"),
    "any level": ("2*exp(-2*n*t**2) <= delta", "t", "t >= 0; n >= 1; delta > 0", "t >= sqrt(max(0, log(2/delta))/(2*n))"),
    "either sign": ("exp(-t**2/2) <= delta", "t", "0 < delta < 1", "abs(t) >= sqrt(2*log(1/delta))"),
    "critical level": ("2*exp(-t**2/(2*s**2)) == delta", "t", "t > 0; s > 0; 0 < delta < 1", "t == s*sqrt(2*log(2/delta))"),
    "self-bounding": ("x <= a + b*sqrt(x)", "x", "x >= 0; a >= 0; b >= 0", "x <= (b + sqrt(b**2 + 4*a))**2/4"),
    "small loss": ("x - L <= c*sqrt(x + 1)", "x", "x >= 0; L >= 0; c > 0", "x <= L + c**2/2 + c*sqrt(c**2/4 + L + 1)"),
    "Bernstein radius": ("exp(-n*t**2/(2*(v + b*t/3))) <= delta", "t", "t > 0; n >= 1; v > 0; b > 0; 0 < delta < 1", "t >= b*log(1/delta)/(3*n) + sqrt((b*log(1/delta)/(3*n))**2 + 2*v*log(1/delta)/n)"),
    "Bernstein sample size": ("sqrt(2*v*L/n) + b*L/n <= eps", "n", "n > 0; v > 0; b > 0; L > 0; eps > 0", "n >= ((sqrt(2*v*L) + sqrt(2*v*L + 4*b*L*eps))/(2*eps))**2"),
    "slow rate": ("sqrt(2*log(2*M/delta)/n) <= eps", "n", "n > 0; M >= 1; 0 < delta < 1; eps > 0", "n >= 2*log(2*M/delta)/eps**2"),
    "confidence": ("sqrt(log(2/delta)/(2*n)) <= eps", "delta", "n >= 1; 0 < delta < 1; eps > 0", "delta >= 2*exp(-2*n*eps**2)"),
    "class size": ("2*M*exp(-2*n*t**2) <= delta", "M", "M >= 1", "M <= delta*exp(2*n*t**2)/2"),
    "realizable": ("H*(1 - eps)**m <= delta", "m", "H >= 1; 0 < eps < 1; 0 < delta < 1", "m >= log(H/delta)/log(1/(1 - eps))"),
    "Chebyshev": ("v/(n*t**2) <= delta", "t", "t > 0; v > 0; n >= 1; delta > 0", "t >= sqrt(v/(n*delta))"),
    "Cantelli": ("v/(v + t**2) <= delta", "t", "t > 0; v > 0; 0 < delta < 1", "t >= sqrt(v*(1 - delta)/delta)"),
    "perceptron": ("k*g <= R*sqrt(k)", "k", "k > 0; g > 0; R > 0", "k <= R**2/g**2"),
    "nonparametric rate": ("C*n**(-2/5) <= eps", "n", "n > 0; C > 0; eps > 0", "n >= (C/eps)**(5/2)"),
    "Wilson": ("(p - q)**2 <= z*p*(1 - p)", "p", "0 <= q <= 1; z > 0", "abs(2*(1 + z)*p - 2*q - z) <= sqrt(z**2 + 4*z*q*(1 - q))"),
    "two regimes": ("exp(-min(t**2/v, t/b)) <= delta", "t", "t > 0; v > 0; b > 0; 0 < delta < 1", "t >= max(sqrt(v*log(1/delta)), b*log(1/delta))"),
    "numbers": ("200*exp(-2*n*0.05**2) <= 0.01", "n", "n >= 1", "n >= 200*log(20000)"),
    "odds": ("exp(e)*a/(1 + exp(e)*a) <= p", "e", "a > 0; 0 < p < 1", "e <= log(p/(a*(1 - p)))"),
    "Bennett": ("(1 + u)*log(1 + u) - u >= c", "u", "u > 0; c > 0", None),
    "Mills": ("exp(-t**2/2)/t <= delta", "t", "t >= 1; 0 < delta < 1", None),
    "squared log": ("n >= a*log(n)**2", "n", "n >= 1; a >= 1", None),
    "accuracy in a logarithm": ("d*log(1/eps)/eps <= n", "eps", "0 < eps < 1; d >= 1; n >= 1", None),
    "log lemma": ("n >= a*log(n)", "n", "n > 0; a > 0", None),
    "VC sample size": ("sqrt(8*(d*log(2*n) + log(4/delta))/n) <= eps", "n", "n >= 1; d >= 1; 0 < delta < 1; 0 < eps < 1", None),
    "log over root": ("log(n)/sqrt(n) <= eps", "n", "n >= 1; eps > 0", None),
    "polynomial times exponential": ("n**d*exp(-n*eps) <= delta", "n", "n >= 1; d >= 1; eps > 0; 0 < delta < 1", None),
    "two rates": ("a/n**(1/3) + b/n <= eps", "n", "n > 0; a > 0; b > 0; eps > 0", None),
}  # fmt: skip

TYPES = dict.fromkeys(("R", "Rhat", "pen", "se", "w"), "real[M]") | dict.fromkeys(("jhat", "jstar", "jmin"), "index[M]")
EXCESS = "R[jhat] - R[jstar]"
CLOSE = "all(abs(Rhat[j] - R[j]) <= delta for j in range(M))"
LEAST = "min(Rhat[j] for j in range(M))"
PENALIZED = "all(Rhat[jhat] + pen[jhat] <= Rhat[j] + pen[j] for j in range(M)); all(pen[j] >= 0 for j in range(M))"

# name: expression, terms, hypotheses, the best bound
BOUNDS = {
    "empirical": (EXCESS, "delta", f"{CLOSE}; Rhat[jhat] == {LEAST}", "2*delta"),
    "penalized": (EXCESS, "delta; pen[jstar]", f"{CLOSE}; {PENALIZED}", "2*delta + pen[jstar]"),
    "both penalties": (EXCESS, "delta; pen[jstar]; pen[jhat]", f"{CLOSE}; {PENALIZED}", "2*delta + pen[jstar] - pen[jhat]"),
    "approximate": (EXCESS, "delta; eps", f"{CLOSE}; Rhat[jhat] <= {LEAST} + eps", "2*delta + eps"),
    "one standard error": (EXCESS, "delta; se[jmin]", f"{CLOSE}; Rhat[jmin] == {LEAST}; Rhat[jhat] <= Rhat[jmin] + se[jmin]; se[jmin] >= 0", "2*delta + se[jmin]"),
    "relative tolerance": (EXCESS, "delta; R[jstar]", f"{CLOSE}; Rhat[jhat] <= 1.05*{LEAST}; R[jstar] >= 0", "2.05*delta + 0.05*R[jstar]"),
    "any tolerance": ("R[jhat]", "R[jstar]; delta", f"{CLOSE}; Rhat[jhat] <= (1 + r)*{LEAST}; r >= 0", "(1 + r)*R[jstar] + (2 + r)*delta"),
    "structural": (EXCESS, "pen[jstar]", f"all(abs(Rhat[j] - R[j]) <= pen[j] for j in range(M)); {PENALIZED}", "2*pen[jstar]"),
    "relative deviations": ("R[jhat]", "R[jstar]; delta", f"all(abs(Rhat[j] - R[j]) <= R[j]/3 + delta for j in range(M)); Rhat[jhat] == {LEAST}", "2*R[jstar] + 3*delta"),
    "largest deviation": (EXCESS, "max(abs(Rhat[j] - R[j]) for j in range(M))", f"Rhat[jhat] == {LEAST}", "2*max(abs(Rhat[j] - R[j]) for j in range(M))"),
    "optimism": ("R[jhat] - R[jstar]", "w[jhat]; w[jstar]", "all(abs(Rhat[j] - R[j]) <= w[j] for j in range(M)); all(Rhat[jhat] - w[jhat] <= Rhat[j] - w[j] for j in range(M))", "2*w[jhat]"),
    "multiplicative deviations": ("R[jhat]", "R[jstar]", f"all(abs(Rhat[j] - R[j]) <= e*R[j] for j in range(M)); Rhat[jhat] == {LEAST}; 0 < e < 1", "(1 + e)/(1 - e)*R[jstar]"),
    "against the least risk": ("R[jhat] - min(R[j] for j in range(M))", "delta", f"{CLOSE}; Rhat[jhat] == {LEAST}", "2*delta"),
    "exponential": ("exp(x) - 1 - x", "x**2", "0 <= x <= 1", "(exp(1) - 2)*x**2"),
    "with a constant": (EXCESS, "delta; 1", f"{CLOSE}; Rhat[jhat] <= 1.1*{LEAST}; all(0 <= R[j] <= 1 for j in range(M))", "21/11*delta + 1/11"),
    "squares": ("(a + b)**2", "a**2; b**2", "True", "2*a**2 + 2*b**2"),
    "roots": ("sqrt(a) + sqrt(b)", "sqrt(a + b)", "a >= 0; b >= 0", "sqrt(2)*sqrt(a + b)"),
    "variance": ("p*(1 - p)", "1", "0 <= p <= 1", "1/4"),
}  # fmt: skip
