"""Integrals and series.

forms                      a body as a sum of shapes, and a shape as a product of powers
rules                      linearity, splitting, substitution and the fundamental theorem, each as one step
antiderivatives            proposes one, by parts and by partial fractions; nothing here is proved
pieces, substitutions      where to cut a range, and which variable to change to
ratios, orders             the ratio of a series' terms, and a body's order of growth
convergence, series        that an integral or a series converges
values, series_values      its closed form, or a simpler one
layers, means              a total of means as a mean; a mean as an integral or a series
comparisons                simpler totals that bound a given one, as the sample points suggest
estimates                  the other bounds, and the method that proves a comparison
lemmas                     the general ones. `special`, `power_series` and `mean_lemmas` have the rest, with `hints`
"""
