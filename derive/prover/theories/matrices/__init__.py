"""Vectors, matrices and convex functions. The kernel knows only their coordinates, and this reads them back.

networks       a product of vectors and matrices as one term under its sums; matching and reordering such terms
equations      the equations between vectors and matrices that are known, each as a rule
algebra        the normal form of products under those rules
determinants   the normal form and the sign of a determinant; `pivots` has the lemmas, by one row at a time
forms, orders  the vectors in a polynomial, and the quadratic forms that are never negative
estimates      bounds on inner products; `norms` has those on norms, and `traces` those on traces
sizes          the crude bound on all inner products at once, by the sizes of their vectors
convexity      what is known of all points, at the points in sight
jensen         Jensen's inequality for a named function of a number
steps          vectors that follow a recurrence
search         the search for a chain, with vectors kept whole
means          random vectors: bounded entries, and equations between means
goals          the method, and the entries for the prover's tables
lemmas, hints  the lemmas, and steps for their proofs

Apart from `jensen`, none of it runs unless the statement is written with vectors.
"""
