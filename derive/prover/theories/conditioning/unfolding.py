"""A variable that a sure equation defines, as what it is defined to be. Independence is stated of those parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from derive.kernel import TRUTH
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal, solved_for
from derive.prover.core.structure import has, has_draw, has_means, is_chance, is_conditional, nodes_in
from derive.prover.core.totals import MEAN, RangeSum
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.information import informations_in
from derive.prover.theories.conditioning.normal_forms import with_equal_atom
from derive.prover.theories.conditioning.usual import grows
from derive.prover.theories.probability.mgf import exponent_of


@dataclass(frozen=True)
class SureDefinitions(AtomRewriter):
    var: Node
    names: frozenset[Node]

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if self.names.isdisjoint(atom.free) or atom.op == "draw":
            return None
        if atom.op != "at" or atom.args[0] not in self.names:
            return self.parts(ctx, atom)
        ctx.mention(as_poly(atom))
        settle(ctx)
        steps = filter(None, (solved_for(atom, fact) for fact in ctx.stated if not has_means(fact.formula)))
        step = next((step for step in steps if atom.args[0] not in step.poly.free), None)
        return step and step.then(partial(replace(self, names=self.names - {atom.args[0]}).rewritten, ctx))


def unfolded(ctx: Context, p: Poly, outcome: Node) -> Equal | None:
    """Where p has such a variable under a conditional mean, and it is neither given nor stated to be independent."""
    drawn = {node.args[0] for node in nodes_in(p) if node.op == "at" and has_draw(node.args[-1])}
    stated = families(*[f for f in ctx.known if has(f, "independent")])
    drawn -= stated.union(*map(families, informations_in(p))) if stated else drawn
    equations = (f for f in ctx.known if f.op == "all" and not says_determined(f) and not has_means(f))
    lone = (node for f in equations for node in nodes_in(f) if node.op == "eq" and families(node) - drawn)
    names = drawn & {m[0].args[0] for node in lone for m in node.args[0].terms if len(m) == 1 and m[0].op == "at"}
    step = SureDefinitions(outcome, frozenset(names)).rewritten(ctx.child(), p) if names else None
    return step if step and step.poly != p else None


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
    step, stated = (
        Equal(p, TRUTH),
        families(*[f for f in ctx.known if says_determined(f) and grows(f)]),
    )
    named = families(*[f for f in ctx.assumed if has_draw(f) and grows(f)]) - stated
    for mean in (atom for atom in p.atoms() if atom.op == "E" and (is_chance(atom) or exponent_of(atom))):
        if not named.isdisjoint(mean.free):
            inner, var = MEAN.inside(ctx)
            written = NamedMeans(var).rewritten(inner.child(), body := o.apply(mean.args[0], as_poly(var)))
            step = with_equal_atom(ctx, step, mean, MEAN.lift(ctx, written.fact, body - written.poly))
    return step
