"""The tower rule: up to a mean that the hypotheses speak of, and down from any other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, combine
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.context import with_proofs
from derive.prover.core.families import drawn_members, families
from derive.prover.core.normal_forms import Equal
from derive.prover.core.simplex import follows
from derive.prover.core.structure import is_closed, is_conditional, nodes_in, poly_of, quotient
from derive.prover.theories.conditioning.agreement import stated_dependence
from derive.prover.theories.conditioning.calculus.clusters import clusters_of
from derive.prover.theories.conditioning.calculus.rewriter import (
    MeanCalculus,
    Part,
    about_means,
    definition_in,
    informations_of,
    outside_means,
)
from derive.prover.theories.conditioning.calculus.sites import Information
from derive.prover.theories.conditioning.information import information_of, is_finer, listed, support
from derive.prover.theories.conditioning.normal_forms import kind_of, tower_parts
from derive.prover.theories.conditioning.usual import grows, outside_information
from derive.prover.theories.probability.independence import has_independence

MAX_INFORMATIONS = 4


def up_a_tower(calculus: MeanCalculus, q: Poly, information: Information) -> Part | None:
    site = calculus.site
    for finer in (*_candidates(calculus, q, information), *_beside_a_cluster(calculus, q, information)):
        steps = calculus.progress.steps
        terms = [(x, w) for x, w in calculus.terms(q) if not _has_later_terms(calculus, x, finer)]
        values = {x: calculus.normal(site.mean(x, finer)).poly for x, _ in terms}
        calculus.progress.steps = steps
        active = linear((1, w * x) for x, w in terms if _gains(calculus, x, values[x], finer, information))
        known = linear((1, w * x) for x, w in terms if values[x] == x)
        if not active.terms:
            continue
        for part in dict.fromkeys((active + known, active, q)):
            if step := _tower(calculus, part, finer, information):
                if part == q != active + known:  # The means that this leaves cannot be taken down again.
                    calculus.progress.kept.update(mean for value in values.values() for mean in outside_means(value))
                return part, step.then(lambda _: calculus.deeper(site.mean(part, finer), information))  # noqa: B023
    return None


def down_a_tower(calculus: MeanCalculus, q: Poly, information: Information) -> Part | None:
    """A mean given more, times what is then known, if the hypotheses do not speak of it."""
    site, groups = calculus.site, dict[Node, list[tuple[Poly, Poly]]]()
    for x, weight in calculus.terms(q):
        (monomial,) = x.terms
        for atom in (atom for atom in monomial if is_conditional(atom) and not _is_spoken(calculus, atom)):
            finer, factor = information_of(atom), poly_of(quotient(monomial, (atom,)) or ())
            if any(information_of(other) is finer for other in outside_means(factor)):
                continue
            is_more = not information or is_finer(site.outer, finer, information)
            if (
                is_more
                and (y := calculus.variable_of(atom))
                and calculus.normal(site.mean(factor * y, finer)).poly == x
            ):
                groups.setdefault(finer, []).append((weight * x, weight * factor * y))
                break
    singles = [(finer, [pair]) for finer, pairs in groups.items() for pair in pairs if len(pairs) > 1]
    for finer, pairs in (*groups.items(), *singles):
        part, plain = (linear((1, pair[k]) for pair in pairs) for k in (0, 1))
        if up := _tower(calculus, plain, finer, information):
            inside = site.mean(plain, finer)
            same = calculus.normal(inside)
            down = site.under_mean(inside, same, information) if same.poly != inside else Equal(up.poly, TRUTH)
            if down and same.poly == part:
                step = Equal(site.mean(plain, information), combine([(-1, up.fact), (-1, down.fact)]))
                return part, step.then(lambda _: calculus.deeper(plain, information))  # noqa: B023
        elif len(pairs) == 1 and not information and _length(finer) is None:  # The others must go up to meet it.
            calculus.progress.kept.update(mean for mean in outside_means(part) if information_of(mean) is finer)
    return None


def _tower(calculus: MeanCalculus, q: Poly, finer: Node, information: Information) -> Equal | None:
    """The mean of q, as that of its mean given more."""
    site, ctx = calculus.site, calculus.site.outer
    if not (finite := site.finite(q)):
        return None
    inside = site.mean(q, finer)
    event = eq(site.mean(q, information) - (value := site.mean(inside, information)))
    if not (axiom := with_proofs(ctx, ctx.instance("given_mean", X=site.variable(q), Y=finer), finite)):
        return None
    equal, is_finite, _ = tower_parts(axiom)
    ctx.add(is_finite)
    calculus.progress.steps += 1
    if not information:
        return (fact := follows(event, equal or TRUTH)) and Equal(value, fact)
    instance = partial(ctx.instance, "given_tower", X=site.variable(q), Y=information, W=finer)
    return Equal(value, site.granted(event, lambda: with_proofs(ctx, instance(), finite)))


def _candidates(calculus: MeanCalculus, q: Poly, information: Information) -> list[Node]:
    """What the variable or the hypotheses on it are given, if that is more than this. The finest comes first."""
    members, found = _members(q), informations_of(q)
    stated = [fact for fact in calculus.stated(q) if not definition_in(fact)]
    for formula in [fact.formula for fact in (*stated, *about_means(calculus.site.here.universals))]:
        drawn = drawn_members(formula)
        found += [g for g in informations_of(formula) if not (_is_a_past(calculus, g) and members.isdisjoint(drawn))]
    ctx = calculus.site.outer
    if found and has_independence(ctx):  # What a factor is a function of may add something independent to those.
        sources = (source for f in list(ctx.known) if (source := stated_dependence(f)))
        found += [g for x, g in sources if families(x) <= families(q) and any(families(h) < families(g) for h in found)]
    found = [g for g in dict.fromkeys(found) if not information or is_finer(ctx, g, information)]
    found = found[:MAX_INFORMATIONS]
    return sorted(found, key=lambda g: -sum(is_finer(ctx, g, other) for other in found))


def _is_a_past(calculus: MeanCalculus, information: Node) -> bool:
    varying = (
        g for fact in about_means(calculus.site.here.universals) for g in informations_of(fact.formula, closed=False)
    )
    return _length(information) is not None and any(grows(g) and families(g) == families(information) for g in varying)


def _has_later_terms(calculus: MeanCalculus, x: Poly, past: Node) -> bool:
    """Each of those has a past of its own."""
    sums = [as_poly(atom) for atom in x.atoms() if atom.op == "sum"]
    return bool(sums) and _is_a_past(calculus, past) and not all(calculus.is_known(total, past) for total in sums)


def _gains(calculus: MeanCalculus, x: Poly, value: Poly, finer: Node, information: Information) -> bool:
    """Whether the value of x's mean given more is of use: it has no new such mean, or x has one already."""
    if value in (x, calculus.site.mean(x, information)):
        return False
    own = [atom for atom in outside_means(x) if information_of(atom) is finer]
    new = (atom for atom in outside_means(value) if information_of(atom) is finer)
    return bool(own) or all(_is_spoken(calculus, atom) or atom in nodes_in(x) for atom in new)


def _is_spoken(calculus: MeanCalculus, mean: Node) -> bool:
    if is_closed(mean):
        return mean in calculus.spoken or mean in calculus.progress.kept
    return any(
        _kind(mean) == _kind(other)
        for f in about_means(calculus.site.here.universals)
        for other in outside_means(f.formula)
    )


def _beside_a_cluster(calculus: MeanCalculus, x: Poly, information: Information) -> Iterator[Node]:
    """What is given, with all the factors but some that may be independent of them."""
    ctx = calculus.site.outer
    clusters = clusters_of(ctx, calculus.var, next(iter(x.terms))) if information else []
    for cluster in clusters if information and len(clusters) > 1 else ():
        others = [c for c in clusters if c is not cluster]
        leaves = [leaf for c in others for leaf in support(ctx, c, calculus.var) or ()]
        yield listed(calculus.var, [o.apply(information, as_poly(calculus.var)), *leaves])


def _length(information: Node) -> Poly | None:
    return next((node.args[1] for node in nodes_in(information) if node.op == "code"), None)


def _kind(mean: Node) -> tuple[object, ...]:
    return information_of(mean), *kind_of(mean)


def _members(p: Poly) -> set[tuple[Poly | Node, ...]]:
    return {node.args[:-1] for node in outside_information(p) if node.op == "at"}
