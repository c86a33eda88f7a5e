"""Integrals and series.

antiderivatives   proposes one, by parts; nothing here is proved
rules             linearity, splitting, substitution and the fundamental theorem, each as one step
convergence       that an integral exists: from an antiderivative, by continuity, or by comparison
series            that a series converges, and its closed form
values            an integral's closed form, or a simpler integral
layers            means as integrals of tails or against a density
estimates         bounds, and the method that proves a comparison
lemmas, special   general lemmas; those on the Gaussian, gamma and beta integrals and the exponential series
"""
