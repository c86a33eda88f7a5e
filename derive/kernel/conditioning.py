"""The meaning of conditioning.

`draw(G, g, u)` is an outcome at which the random variable G has the value g. As the outcome u varies, it follows a
regular conditional law given G = g. So a mean given G is a plain mean over u, and all that is known of means applies.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive.kernel import operators as o
from derive.kernel.formulas import both, either, eq, ne, negate
from derive.kernel.meanings import OUTCOME, OVER_OUTCOMES
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear


def redrawn(x: Poly, known: Poly, seed: Poly) -> Poly:
    """x at the outcome that the seed picks among those that agree with the present one on what is known."""
    return o.substitute(x, {OUTCOME: o.draw(o.function(OUTCOME, known), known, seed)})


def given(name: str, x: Any, known: Poly) -> Any:
    """The operator `name` of `OVER_OUTCOMES`, over the outcomes that agree with the present one."""
    present = as_poly(o.fresh("#present", False, x, known))
    value = o.substitute(known, {OUTCOME: present})
    moved = o.substitute(x, {OUTCOME: o.draw(o.function(OUTCOME, known), value, as_poly(OUTCOME))})
    return o.substitute(OVER_OUTCOMES[name](moved), {present.atom: as_poly(OUTCOME)})  # type: ignore[dict-item]


def given_event(name: str, x: Any, event: Node) -> Poly:
    def mean(p: Poly) -> Poly:
        return OVER_OUTCOMES["E"](o.indicator(event) * p) * o.inverse(OVER_OUTCOMES["P"](event))

    return mean(o.indicator(x)) if name == "P" else mean(x) if name == "E" else mean(x * x) - mean(x) * mean(x)


def determined(x: Poly, known: Poly) -> Node:
    """Two outcomes that agree on what is known agree on x."""
    other = o.fresh("#other", False, x, known)
    there = {OUTCOME: as_poly(other)}
    agree = either(ne(known - o.substitute(known, there)), eq(x - o.substitute(x, there)))
    return o.forall(other, o.forall(OUTCOME, agree))


def almost_determined(x: Poly, known: Poly) -> Node:
    """For a term that is only fixed up to a null event: given what is known, it almost surely keeps its value."""
    seed = o.fresh("#seed", False, x, known)
    changes = o.indicator(ne(redrawn(x, known, as_poly(seed)) - x))
    return almost_surely(eq(o.expectation(o.function(seed, changes))))


def together(*parts: Poly) -> Poly:
    """The code of a tuple."""
    place = o.fresh("#place", True, *parts)
    entry = linear((1, o.indicator(eq(as_poly(place) - k)) * part) for k, part in enumerate(parts))
    return o.code(ZERO, as_poly(len(parts)), o.function(place, entry))


def almost_surely(formula: Node, outside: Callable[[Node], bool] = lambda var: var.integer) -> Node:
    """That the formula fails with probability 0. A leading "for all" whose variable is `outside` stays in front."""
    if OUTCOME not in formula.free:
        return formula
    if formula.op == "and":
        return both(*[almost_surely(part, outside) for part in formula.args])
    if formula.op == "all" and outside(formula.args[0].args[0]):
        var = o.fresh("#each", formula.args[0].args[0].integer, formula)
        return o.forall(var, almost_surely(o.apply(formula.args[0], as_poly(var)), outside))
    if formula.op == "or" and (fixed := [part for part in formula.args if OUTCOME not in part.free]):
        return either(*fixed, almost_surely(either(*[part for part in formula.args if part not in fixed]), outside))
    return eq(OVER_OUTCOMES["P"](negate(formula)))
