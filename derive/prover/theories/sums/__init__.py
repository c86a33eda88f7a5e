"""Sums, products, maxima and means.

operators              a sum over one range, or the expectation, as one kind of thing
termwise, factorwise   merging the totals of a goal, and comparing them term by term or factor by factor
unwrapping             going down through abs, max, log and roots to the totals inside
lifting, convexity     facts about totals from facts about their terms; Jensen and Cauchy-Schwarz
norms                  Cauchy-Schwarz, the triangle inequality and Jensen, read off the roots in a goal
nesting, rearranging   the canonical form of nested sums, and of terms that hold them or a scaled maximum
counts, suprema        what the search learns about counts, nonnegative sums and suprema
"""
