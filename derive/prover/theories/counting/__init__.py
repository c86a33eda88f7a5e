"""Factorials, binomial coefficients and integer powers."""
