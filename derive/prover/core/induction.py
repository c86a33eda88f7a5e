"""Induction on an integer."""

from __future__ import annotations

from derive.kernel import Fact, cut, discharge, generalize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import both, either, ge, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context


def step_hypothesis(var: Node, start: Poly, claim: Node) -> Node:
    return both(ge(as_poly(var) - start), claim)


def by_induction(ctx: Context, var: Node, start: Poly, claim: Node, base: Fact, step: Fact) -> Fact:
    """For all `var` from `start` on, the claim.

    `base` is the claim at `start`. `step` is the claim at `var + 1`, and may assume `step_hypothesis`.
    """
    hypothesis, n = step_hypothesis(var, start, claim), as_poly(var)
    following = o.substitute(claim, {var: n + 1})
    every_step = generalize(var, weaken(discharge(hypothesis, step), either(negate(hypothesis), following)))
    instance = ctx.instance("induction", S=o.function(var, claim), a=start, n=n)
    if instance is None:
        raise LookupError("the axiom of induction is missing")
    return generalize(var, discharge(ge(n - start), cut(instance, base, every_step)))
