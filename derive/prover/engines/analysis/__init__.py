"""Inequalities with exp, log and real powers.

`abstraction` turns a goal, and the hypotheses that `relevance` picks, into a `region`: plain real variables, with
sample points. There `search` factors the goal and tries these steps on each factor, keeping only those whose subgoals
hold at the points:

    cases          on the sign of a factor, on abs and max, on a base that may be 0
    logarithms     logarithms or exponentials of both sides
    squaring       squares of both sides
    tangents       exp and log by their tangents; sums of nonnegative parts
    mean_value     the sign of the derivative, from a point among the `anchors`
    hypotheses     subtracting a hypothesis; polynomial arithmetic, for what is left in the end
    substitution   changes of variable
    boxes          bisection with balls, and cutting a range into pieces
    constants      rational bounds for irrational coefficients

They stand on `expansion` (terms as products, with proof), `factoring`, `floats` and `shapes`.
"""
