"""Sums and products over a range, and what they share with means.

normal_forms, nesting   the normal form of a sum, and the order of nested ones
rearranging             terms that differ only by that order, or by what is moved across a maximum
factorwise              a product against another, factor by factor
lifting, counts         facts about totals from facts about their terms
convexity, norms        Jensen, Cauchy-Schwarz and the triangle inequality, read off a goal
squares                 Cauchy-Schwarz as a move
symmetry                a double sum by its mirrored pairs
ranks                   the weight of the indices of low rank
selections              a value that is one of several
hoeffding               Hoeffding's lemma under weights
orthogonality           a product of sums without its cross terms
"""
