"""What independence and equal laws say of a mean."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import with_proofs
from derive.prover.core.families import families, members_in
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal
from derive.prover.core.null_events import null
from derive.prover.core.outcomes import AtOutcome, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import has_draw, is_closed
from derive.prover.theories.conditioning.calculus.clusters import factorings, may_be_apart
from derive.prover.theories.conditioning.calculus.rewriter import MeanCalculus, Part, informations_of, weighted
from derive.prover.theories.conditioning.calculus.sites import Information
from derive.prover.theories.conditioning.information import is_finer
from derive.prover.theories.conditioning.laws import transferred
from derive.prover.theories.conditioning.separation import independence_of, numbered, surplus_apart
from derive.prover.theories.conditioning.symmetric_information import by_any_test
from derive.prover.theories.probability.independence import independent_terms
from derive.prover.theories.probability.laws import says_identical, stated_law


def dropped(calculus: MeanCalculus, x: Poly, information: Node) -> Part | None:
    site, ctx, variable = calculus.site, calculus.site.outer, calculus.site.variable(x)
    if not may_be_apart(ctx, variable, information):
        return None
    if not (apart := ctx.prove(independence_of(ctx, variable, information))) or not (finite := site.finite(x)):
        return None
    fact = site.granted(
        eq(site.mean(x, information) - site.mean(x, None)),
        lambda: with_proofs(ctx, ctx.instance("given_apart", X=variable, Y=information), apart, finite),
    )
    calculus.progress.steps += 1
    return x, Equal(site.mean(x, None), fact).then(calculus.normal)


def given_less(calculus: MeanCalculus, x: Poly, information: Node) -> Part | None:
    """The hypotheses speak of the mean given less, and the surplus is independent of all that matters."""
    site, ctx = calculus.site, calculus.site.outer
    stated = [fact.formula for fact in calculus.stated(x) if not families(x).isdisjoint(fact.formula.free)]
    for less in dict.fromkeys(g for formula in stated for g in informations_of(formula)):
        if is_finer(ctx, information, less) and (apart := surplus_apart(ctx, site.variable(x), less, information)):
            z = numbered(ctx, apart.second, information)
            instance = ctx.instance("given_less", X=site.variable(x), Y=less, W=apart.first, Z=z)
            if fact := with_proofs(ctx, instance, apart.fact, site.finite(x)):
                equal = site.granted(eq(site.mean(x, information) - site.mean(x, less)), lambda: fact)
                calculus.progress.steps += 1
                return x, Equal(site.mean(x, less), equal).then(calculus.normal)
    return None


def in_factors(calculus: MeanCalculus, q: Poly, _: Information) -> Part | None:
    site, ctx = calculus.site, calculus.site.outer
    for x, y in dict.fromkeys(factorings(ctx, calculus.var, q)):
        values = {"X": site.variable(x), "Y": site.variable(y)}
        if (apart := ctx.prove(independence_of(ctx, *values.values()))) and (finite := site.finite(x * y)):
            fact = with_proofs(ctx, ctx.instance("mean_of_finite_product", **values), apart, finite)
            if fact := fact and follows(eq(site.mean(x * y, None) - site.mean(x, None) * site.mean(y, None)), fact):
                site.promised.setdefault(x, partial(site.finite_factor, x, y))
                site.promised.setdefault(y, partial(site.finite_factor, y, x))
                first, second = calculus.deeper(x, None), calculus.deeper(y, None)
                calculus.progress.steps += 1
                facts = [(ONE, fact), (site.mean(y, None), first.fact), (first.poly, second.fact)]
                return x * y, Equal(first.poly * second.poly, combine(facts))
    return None


def over_factors(calculus: MeanCalculus, q: Poly, _: Information) -> Part | None:
    site = calculus.site
    for x, weight in calculus.terms(q):
        found = independent_terms(site.outer, AtOutcome(site.here, calculus.var), x)
        if found and (step := calculus.again(site.here, site.mean(x, None).atoms()[0], found[0])):
            calculus.progress.steps += 1
            return weight * x, weighted(weight, step)
    return None


def as_its_like(calculus: MeanCalculus, q: Poly, _: Information) -> Part | None:
    site = calculus.site
    for x, weight in calculus.terms(q):
        for law, image in _images(calculus, x):
            first, second = stated_law(law.formula) or (law.formula, law.formula)
            found = site.finite(x) and transferred(site.outer, law, first, second, site.variable(x))
            if found and found.variable is site.variable(image):
                site.outer.add(found.finite)
                calculus.progress.steps += 1
                return weight * x, weighted(weight, Equal(site.mean(image, None), found.equal).then(calculus.normal))
    return None


def given_as_its_like(calculus: MeanCalculus, x: Poly, information: Node) -> Part | None:
    """Variables that have one joint law with what is given have one mean given it."""
    site = calculus.site
    for _, image in _images(calculus, x, families(information)):
        event = eq(site.mean(x, information) - site.mean(image, information))
        if fact := by_any_test(site.outer, null(calculus.var, event)):
            calculus.progress.steps += 1
            return x, Equal(site.mean(image, information), site.granted(event, lambda: fact)).then(calculus.normal)
    return None


def _images(calculus: MeanCalculus, x: Poly, kept: frozenset[Node] = frozenset()) -> Iterator[tuple[Fact, Poly]]:
    """(a law, x with the member on its second side in place of that on its first), where it moves just one."""
    ctx, own = calculus.site.outer, set(members_in(x, calculus.var))
    if has_draw(x) or not all(map(is_closed, own)) or not any(says_identical(f.formula) for f in ctx.universals):
        return
    ctx.mention(x)
    settle(ctx)
    for law, pair in [(fact, pair) for fact in ctx.universals if (pair := stated_law(fact.formula))]:
        first, second = ({*members_in(o.apply(side, as_poly(calculus.var)), calculus.var)} for side in pair)
        if own <= first and kept <= families(pair[0]) and len(first - second) == 1 == len(second - first):
            (old,), (new,) = first - second, second - first
            if old in own and is_closed(new) and kept.isdisjoint({old.args[0], new.args[0]}):
                yield law, with_atom(ctx, x, old, as_poly(new))
