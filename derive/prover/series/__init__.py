"""Sums, products and sequences whose length varies.

rewriting     rewriting atoms by equations, and applying a lemma to facts at hand
neighbours    sums over nearby ranges, and nearby factorials and powers, in terms of each other
plans         ways to reduce a goal to another, such as cancelling a term against a known bound
induct        induction on a size or an index, with a stronger claim where that is needed
recurrences   hypotheses about each step, summed or unrolled
closed_forms  polynomial, geometric and telescoping sums
integrals     a monotone sum against an integral
counting      factorials, binomial coefficients and integer powers
estimates     the method that brings these facts to a goal
witnesses     "for some k", by rounding or by the first index at which a condition holds
eventually    what holds for all large n
growth        the limit of an expression, from its order of growth
limits        goals and hypotheses about convergence
"""
