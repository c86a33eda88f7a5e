"""A name for a conditional mean, or for a difference of two, as what it stands for."""

from __future__ import annotations

from dataclasses import dataclass

from derive.kernel import TRUTH
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal, solved_for
from derive.prover.core.structure import has_draw, is_chance, is_conditional
from derive.prover.core.totals import MEAN, RangeSum
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.normal_forms import with_equal_atom
from derive.prover.theories.conditioning.usual import grows
from derive.prover.theories.probability.mgf import exponent_of


def by_increments(ctx: Context, p: Poly, outcome: Node) -> Equal:
    """p, with each sum of differences of conditional means telescoped, where a hypothesis names those."""
    step = Equal(p, TRUTH)
    for atom in (atom for atom in p.atoms() if atom.op == "sum" and outcome in atom.free and not has_draw(atom)):
        inner, index = (total := RangeSum(atom.args[:2])).inside(ctx)
        inner.mention(term := o.apply(atom.args[2], as_poly(index)))
        settle(inner)
        for found in filter(None, (solved_for(term.atom, fact) for fact in inner.stated if term.atom)):
            if len(found.poly.terms) == 2 and all(map(is_conditional, found.poly.atoms())):
                step = with_equal_atom(ctx, step, atom, total.lift(ctx, found.fact))
    for atom in [atom for atom in step.poly.atoms() if atom.op == "sum" and has_draw(atom)]:
        (lo, hi, f), place = atom.args, ctx.session.fresh(integer=True)
        following = o.summation(lo, hi, o.function(place, o.apply(f, as_poly(place) + 1))).atom
        if following and following in step.poly.atoms():
            step = with_equal_atom(ctx, step, following, ctx.rule("sum_of_next", a=lo, b=hi, f=f))
    return step


@dataclass(frozen=True)
class NamedMeans(AtomRewriter):
    """A name for a mean given the past is only almost surely a function of that past. The mean itself surely is."""

    var: Node

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if atom.op != "at":
            return None if has_draw(atom) and atom.op == "E" else self.parts(ctx, atom)
        ctx.mention(as_poly(atom))
        settle(ctx)
        steps = filter(None, (solved_for(atom, fact) for fact in ctx.stated if has_draw(fact.formula)))
        means = (step for step in steps if step.poly.atom and is_conditional(step.poly.atom))
        return next((step for step in means if atom.args[0] not in step.poly.free), None)


def without_names(ctx: Context, p: Poly) -> Equal:
    """p, with such names written out in its probabilities and exponential moments."""
    step, stated = (Equal(p, TRUTH), families(*[f for f in ctx.known if says_determined(f) and grows(f)]))
    named = families(*[f for f in ctx.assumed if has_draw(f) and grows(f)]) - stated
    for mean in (atom for atom in p.atoms() if atom.op == "E" and (is_chance(atom) or exponent_of(atom))):
        if not named.isdisjoint(mean.free):
            inner, var = MEAN.inside(ctx)
            written = NamedMeans(var).rewritten(inner.child(), body := o.apply(mean.args[0], as_poly(var)))
            step = with_equal_atom(ctx, step, mean, MEAN.lift(ctx, written.fact, body - written.poly))
    return step
