"""Nonlinear arithmetic.

`abstraction` turns a context into polynomial constraints on plain real variables, and `decision` refutes those:

    constraints, charts, systems   constraints with lazy proofs; the signs that are evident; a tidy set of constraints
    elimination                    removing a variable of degree one or two, or one that an equation gives
    univariate                     the last variable, of any degree
    squares, semidefinite          sums of products of constraints and squares
    cases, integers                case splits and remainders, in the context
    solver                         Z3, when all else fails
"""
