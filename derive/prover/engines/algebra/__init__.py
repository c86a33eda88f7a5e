"""Nonlinear arithmetic: refuting facts as polynomial constraints, with a kernel proof of each step that is used.

abstraction             atoms as variables, with the definitions of roots, quotients, abs, max and floor
constraints, transcript constraints with their reasons, and the kernel's proof from those
cases                   unfolds the definitions and splits the clauses
systems, charts         a tidy set of constraints, and the signs that are evident in it
descent                 the limit on depth that `cases` and `decision` share
strategy                which of the methods below each effort allows
decision, choices       removes variables one at a time, by the steps of `elimination`
cones                   any degree, by subdivision
binomials, squares      sums of squares: the evident ones, and those that `semidefinite` finds
integers, branching     rounding, and cases between neighbouring integers
solver                  Z3, when all else fails
"""
