"""Tells a probable slip from a right step whose reason was not read. Nothing here proves or refutes.

From the print alone:
differences  the smallest parts in which two formulas differ
concordance  where the paper prints each letter
misprints    the rules on brackets, signs and repeats
binders      the rules on indices that run over nothing, or that nothing binds
strays       the rule on a letter that turns into its twin

From values:
sketches     a formula as a function of floats, in a model simple enough to give nearly every formula a value
shapes       the notations that it knows by sight
numerics     its slopes, limits, series and integrals
patterns     facts on means and probabilities that a step takes at other values
trials       values at which some of the paper's facts hold with equality
comparison   the two sides at those values
edits        the small changes that undo a typing slip
alibis       what speaks for a step whose sides differ
repairs      what speaks against a change that would make them equal
arithmetic   the rules on sides that differ
inequalities the rules on one that fails where it should be exact, and on Jensen's weights
orders       the rule on `O(...)` and its kin
tails        the rules on bounds for probabilities
models       the order in which models and rules are tried

From a counterexample:
introductions  whether all that was said of a step's symbols was read
excuses        the rules on steps that the text leaves no way out of

suspicion    what a rule reports
rules        the way in
"""
