"""Integrals and series.

antiderivatives   proposes one, by parts; nothing here is proved
rules             linearity, splitting, substitution and the fundamental theorem, each as one step
convergence       that an integral exists: from an antiderivative, by continuity, or by comparison
series            that a series converges, and its closed form
values            an integral's closed form, or a simpler integral
layers, means     the integral or the series of a tail as a mean; a mean as an integral or a series
cited             the two facts about pi that are taken from outside
estimates         bounds, and the method that proves a comparison
lemmas            general lemmas. `special` has those on named integrals and series, and `mean_lemmas` those on means
"""
