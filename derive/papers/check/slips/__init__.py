"""Tells a probable slip from a right step whose reason was not read. Nothing here proves or refutes.

sketches     a formula as a function of floats, in a model simple enough to give nearly every formula a value
trials       values at which some of the paper's facts hold with equality
edits        the small changes that undo a typing slip
arithmetic   the rules that compare the two sides at those values
copyediting  the rules that look at a formula's letters alone
suspicion    what a rule reports
rules        the way in
"""
