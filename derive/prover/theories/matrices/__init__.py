"""Vectors, matrices and convex functions. The kernel knows only their coordinates, and this reads them back.

networks       a product of vectors and matrices as one term under its sums; matching and reordering such terms
algebra        the normal form of products, under the equations between vectors and matrices that are known
determinants   the normal form and the sign of a determinant
forms          quadratic forms that are never negative, and the vectors in a polynomial
estimates      bounds: completing a square, Cauchy-Schwarz, Hölder and the triangle inequality
sizes          the crude bound on all inner products at once, by the sizes of their vectors
convexity      what is known of all points, at the points in sight
jensen         Jensen's inequality for a named function of a number
search         a short search among those bounds and the hypotheses
means          random vectors: bounded entries, and equations between means
goals          the method, and the entries for the prover's tables

Apart from `jensen`, none of it runs unless the statement is written with vectors.
"""
