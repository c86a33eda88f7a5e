"""What every method stands on. It imports no engine and no theory, and is told of them by `knowledge`.

goals              takes a formula apart, and tries the methods on each comparison, cheap ones first
context            the facts at hand, with a budget (session), typed state, and a linear solver (simplex)
structure          the terms, factors and operators of a term; `families` has its indexed and random names
uses, matching     how a lemma is used, and the matcher that applies it
instances, signs   quantified facts at the terms that occur; side conditions, quickly
normal_forms       the simplifier
rewriting, cases   equations applied to atoms and under binders; the cases that methods split on
remembering        work that contexts with the same hypotheses share
search, learners   linear arithmetic with case splits, and the facts that it adds as it goes
totals, outcomes   a sum or a mean as one kind of thing; reasoning at one outcome
null_events        facts that hold almost surely, and how they combine
moves, samples     what a chain is made of, and the points that screen it
"""
