"""Inequalities with exp, log, roots and real powers.

`engines.numbers` turns a goal and its hypotheses into a `region`: plain real variables, with sample points. There
`search` tries these steps, keeping only those whose subgoals hold at the points. It takes the goal first as it is
written, and then factor by factor.

    estimates      a bound in the place of an atom: from a hypothesis, a tangent or a classic estimate
    naming         one variable for a subterm that repeats
    parts          sums of nonnegative parts; terms of lower order absorbed by a share of another
    monomials      products of powers, by their logarithms; weighted AM-GM
    cases          on the sign of a factor, on abs and max, on a base that may be 0
    logarithms     logarithms or exponentials of both sides
    squaring       squares of both sides
    mean_value     the sign of the derivative, from a point among the `anchors`
    hypotheses     their simplest forms; polynomial arithmetic, for what is left in the end
    substitution   changes of variable, and equations among the hypotheses
    boxes          bisection with balls, and cutting a range into pieces

They stand on `expansion` (terms as products, with proof) and `factoring`.
"""
