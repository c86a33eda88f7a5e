"""The setting of the results on a fair coin: S[n] counts the heads among the first n tosses."""

from sympy import Eq, Rational, oo, symbols

from derive import P, forall, independent, random_sequences, sum_over

n, i = symbols("n i", integer=True)
Y, S = random_sequences("Y S")
half = Rational(1, 2)
sizes, sample, tosses = (n, 1, oo), (i, 0, n - 1), (i, 0, oo)

HEADS = {S[n]: sum_over(sample, Y[i])}
TOSSES = {
    "independence": independent(Y),
    "values": forall(tosses, Eq(Y[i], 0) | Eq(Y[i], 1)),
    "fairness": forall(tosses, Eq(P(Eq(Y[i], 1)), half)),
}
