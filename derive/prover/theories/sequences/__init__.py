"""Sums, products and sequences whose length varies.

rewriting      rewriting atoms by equations, and applying a lemma to facts at hand
isolation      a comparison taken out of its context
plans          ways to reduce a goal to another, such as cancelling a term against a known bound
neighbours     sums over nearby ranges, and nearby factorials and powers, in terms of each other
induct         induction on a size or an index, with a stronger claim from `strengthening` where that is needed
recurrences    hypotheses about each step, summed or unrolled
closed_forms   polynomial, geometric, binomial and telescoping sums
integrals      a monotone sum against an integral
counting       signs and normal forms of factorials, binomial coefficients and integer powers
estimates      the method that brings known bounds to a goal
witnesses      "for some k", and integers taken by their remainders
eventually     what holds for all large n
growth         the limit of an expression, from its order of growth
margins        arguments with a small margin around each limit
limits         goals and hypotheses about convergence
"""
