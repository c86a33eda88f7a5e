"""Comparisons and hypotheses with their means in normal form. A hypothesis is proved so only if it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from derive.kernel import TRUTH, Fact, assume, combine, discharge, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, both, either, ge, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context, for_all, with_proofs
from derive.prover.core.normal_forms import Equal, carried
from derive.prover.core.null_events import null
from derive.prover.core.outcomes import event_of
from derive.prover.core.rewriting import by_random_factor
from derive.prover.core.simplex import follows
from derive.prover.core.structure import (
    closed_nodes,
    has_draw,
    has_means,
    is_chance,
    is_closed,
    is_conditional,
    leaves_of_logic,
    nodes_in,
    poly_of,
    range_of,
)
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.calculus.expansions import by_values_given, on_a_value, spread_over
from derive.prover.theories.conditioning.calculus.rewriter import MeanCalculus, outside_means
from derive.prover.theories.conditioning.calculus.sites import Later, Site
from derive.prover.theories.conditioning.information import information_of
from derive.prover.theories.conditioning.normal_forms import with_equal_atom
from derive.prover.theories.conditioning.plain import is_sure
from derive.prover.theories.probability.ranges import upper_bound

Promise = tuple[Node, Later]  # A formula, and its proof.


def at_hand(fact: Fact) -> Promise:
    return fact.formula, lambda: fact


def normal_form(calculus: MeanCalculus, p: Poly) -> Equal:
    kept = len(calculus.progress.kept)
    step = _written_means(calculus, p).then(partial(_by_weights, calculus)).then(calculus.normal)
    if len(calculus.progress.kept) > kept:  # Its earlier terms must keep those means too.
        calculus.done.clear()
        return normal_form(calculus, p)
    return step.then(partial(by_values_given, calculus))


def _written_means(calculus: MeanCalculus, p: Poly) -> Equal:
    """A mean that the statement writes is taken as a whole, as its terms need not be integrable."""
    site, step = calculus.site, Equal(p, TRUTH)
    written = [o.apply(f.args[0], as_poly(site.var)) for f in site.outer.assumed if f.op == "integrable"]
    for q, mean in sorted([(q, site.mean(q, None)) for q in written], key=lambda pair: -len(pair[1].terms)):
        own = [atom for atom in mean.atoms() if atom.op == "E"]
        if len(own) < 2 or not set(closed_nodes(step.poly, "E")).issuperset(own):
            continue
        whole = calculus.mean(q)
        pivots = (atom for atom in own if [m for m in mean.terms if atom in m] == [(atom,)])
        if pivot := next((atom for atom in pivots if atom not in nodes_in(whole.poly)), None):
            step = with_equal_atom(site.outer, step, pivot, whole.fact)
    return step


def _by_weights(calculus: MeanCalculus, p: Poly) -> Equal:
    """So are the means that stand beside the same other means, with their weights inside."""
    groups: dict[Poly, Poly] = {}
    for monomial, c in p.terms.items() if calculus.var not in p.free else ():
        if len(means := [atom for atom in monomial if atom.op == "E"]) == 1 and not is_conditional(means[0]):
            beside = poly_of(tuple(atom for atom in monomial if atom.op != "E" and has_means(atom)))
            weight = poly_of(tuple(atom for atom in monomial if not has_means(atom))) * c
            groups[beside] = weight * o.apply(means[0].args[0], as_poly(calculus.var)) + groups.get(beside, 0)
    facts = [(beside, calculus.mean(q).fact) for beside, q in groups.items() if q.atom is None]
    fact = combine(facts)
    return Equal(p - fact.formula.args[0], fact) if fact.formula.op == "eq" else Equal(p, TRUTH)


def restated_hypothesis(calculus: MeanCalculus, fact: Fact) -> Iterator[Promise]:
    """Nothing, if it has served."""
    site, formula = calculus.site, fact.formula
    if formula.op == "and":
        yield from (found for part in split(fact) for found in restated_hypothesis(calculus, part))
    elif not has_means(formula) or _says_only_finite(formula):
        yield from [] if says_determined(formula) else [at_hand(fact)]
    elif formula.op == "all" and (ends := range_of(formula)):
        inner, index = site.for_each(*ends)
        inside = within(as_poly(index), *ends)
        member = resolve(specialize(fact, as_poly(index)), *split(assume(inside)))
        for each, proof in restated_hypothesis(calculus.at(inner), member):
            yield o.forall(index, either(negate(inside), each)), _then(proof, partial(for_all, index, *ends))
    elif formula.op == "or" and len(main := [part for part in formula.args if has_means(part)]) == 1:
        denial = both(*[negate(part) for part in formula.args if part is not main[0]])
        member = resolve(fact, *split(assume(denial)))
        for each, proof in restated_hypothesis(calculus.at(site.assuming(denial)), member):
            yield either(negate(denial), each), _then(proof, partial(discharge, denial))
    elif has_draw(formula) and (event := event_of(site.var, formula)):
        yield from _almost(calculus, site.granted(event, lambda: fact))
        yield from (found for mean in dict.fromkeys(outside_means(event)) for found in _ranges(calculus, mean))
    elif formula.op in COMPARISONS and site.is_sure((step := normal_form(calculus, formula.args[0])).fact):
        if (new := o.BUILD[formula.op](step.poly)) is not TRUE:
            yield new, partial(carried, new, fact, step.fact)
        yield from [at_hand(fact)] if all(map(is_chance, closed_nodes(formula, "E"))) else []
    else:
        yield at_hand(fact)


def _says_only_finite(formula: Node) -> bool:
    return all(part.op == "integrable" or not has_means(part) for part in leaves_of_logic(formula))


def _then(proof: Later, last: Callable[[Fact], Fact]) -> Later:
    return lambda: (fact := proof()) and last(fact)


def _almost(calculus: MeanCalculus, fact: Fact) -> Iterator[Promise]:
    """Of a fact at the outcome."""
    site = calculus.site
    fact = calculus.fact(site.here, fact)
    if fact.formula.op in COMPARISONS and (step := by_values_given(calculus, fact.formula.args[0])).fact is not TRUTH:
        fact = carried(o.BUILD[fact.formula.op](step.poly), fact, step.fact) or fact
    yield from _as_promise(site, fact)


def _as_promise(site: Site, fact: Fact) -> Iterator[Promise]:
    if site.var in fact.formula.free:
        yield null(site.var, fact.formula), partial(site.closed, fact)
    elif fact.formula is not TRUE:
        yield fact.formula, partial(site.surely, fact)


def _ranges(calculus: MeanCalculus, mean: Node) -> Iterator[Promise]:
    """A conditional mean has the bounds of its variable, and so has what a hypothesis sets equal to it."""
    site, ctx = calculus.site, calculus.site.outer
    if not is_closed(mean) or not (x := calculus.variable_of(mean)):
        return
    for side in (x, -x):
        if not (top := _fixed_bound(site.here, site.var, side)):
            continue
        room, information = top[0] - side, information_of(mean)

        def proof(room: Poly = room, fact: Fact = top[1], information: Node = information) -> Fact | None:
            instance = ctx.instance("given_nonnegative", X=site.variable(room), Y=information)
            return with_proofs(ctx, instance, site.finite(room), site.closed(follows(ge(room), fact)))

        yield from _almost(calculus, site.granted(ge(site.mean(room, information)), proof))


def _fixed_bound(ctx: Context, outcome: Node, x: Poly) -> tuple[Poly, Fact] | None:
    if fact := ctx.prove(ge(-x)):
        return as_poly(0), fact
    return upper_bound(ctx, outcome, x) if len(x.atoms()) == 1 else None


def total_chances(calculus: MeanCalculus, formulas: Iterable[Node]) -> Iterator[Promise]:
    """For each mean on the event that a random index has any value: what those add up to."""
    site, index, found = calculus.site, calculus.site.outer.session.fresh(integer=True), []
    for mean in (node for formula in formulas for node in nodes_in(formula) if node.op == "E"):
        bound = [var for var in mean.free if not is_closed(var)]
        atom = o.substitute(as_poly(mean), {var: as_poly(index if var.integer else site.var) for var in bound}).atom
        if atom and sum(var.integer for var in bound) == 1:
            found.append(on_a_value(calculus, atom, index))
    for member, x, information in dict.fromkeys(filter(None, found)):
        if step := spread_over(calculus, member, x, information):
            fact = combine([(1, step.fact), (-1, normal_form(calculus, site.mean(x, information)).fact)])
            yield from _as_promise(site, fact)


def means_of_bounds(calculus: MeanCalculus, fact: Fact) -> Iterator[Promise]:
    """The mean of an inequality at each outcome, where the normal form does something with that."""
    site, formula, steps = calculus.site, fact.formula, calculus.progress.steps
    if is_sure(formula):
        fact = specialize(fact, as_poly(site.var))
    elif not has_draw(formula) or not (event := event_of(site.var, formula)):
        return
    else:
        fact = site.granted(event, lambda known=fact: known)  # type: ignore[misc]
    if fact.formula.op != "ge" or len(by_random_factor(site.var, p := fact.formula.args[0])) < 2:
        return
    if not any(len(x.atoms()) > 1 or x.height for x in by_random_factor(site.var, p)):
        return
    step = calculus.mean(p)
    if calculus.progress.steps > steps and (new := ge(step.poly)).args:

        def proof() -> Fact | None:
            instance = site.outer.instance("mean_almost_nonnegative", X=site.variable(p))
            mean = with_proofs(site.outer, instance, site.finite(p), site.closed(fact))
            return mean and follows(new, mean, step.fact)

        yield new, proof
