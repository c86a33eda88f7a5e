"""A goal as a chain of bounds that nobody wrote down.

A move replaces one part of the goal by a bound on it, at any depth. The new goal is kept only if it holds at every
sample point, which few wrong moves do. The other methods finish the goals that are left.

search      the queue of moves and goals, the simplest first
facts       bounds from the hypotheses, and by dropping a term
lemmas      bounds from the lemmas that say so, and the lemmas that end a goal
descent     bounds inside totals and monotone operators
spreading   a goal about totals as one about their terms, with multipliers that the samples choose
"""
