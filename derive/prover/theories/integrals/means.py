"""A mean as an integral or a series: against a density, of a tail that a hypothesis bounds, or of its terms' means."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, conjoin, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import both, conjuncts, eq, ge, gt
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, briefly
from derive.prover.core.plans import cancelling
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.structure import has, nodes_in
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.layers import EXCHANGED, by_outcomes
from derive.prover.theories.integrals.rules import HALF_LINE, Body, added, completed, equation, is_about_a_level


def by_integrating_means(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not _knows_a_law(ctx) and not has(goal, "series"):
        return None
    for mean in (atom for atom in outer_atoms(goal.args[0]) if atom.op == "E" and not ctx.is_outer(atom)):
        for fact in filter(None, _as_totals(ctx, mean.args[0])):
            EXCHANGED.set(known := ctx.child())
            for each in split(fact):
                known.add(each if each.formula.op != "eq" else None)
            for plan in cancelling(known, goal, equation(fact) or fact, as_poly(mean)):
                return (proof := known.prove(plan.goal, effort)) and plan.finish(proof)
    return None


def integrable_by_integrating(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort != NORMAL or not (_knows_a_law(ctx) or has(goal, "series")):
        return None
    for fact in filter(None, _as_totals(ctx, goal.args[0])):
        known = ctx.child()
        known.add(fact)
        if found := known.known.get(goal) or known.knowledge.predicates["integrable"](known, goal, LINEAR):
            return found
    return None


def _knows_a_law(ctx: Context) -> bool:
    return any(formula.op == "standard_normal" or is_about_a_level(formula) for formula in ctx.known)


def knows_a_density(ctx: Context) -> bool:
    laws = (formula for formula in ctx.known if formula.op == "standard_normal" or is_about_a_level(formula))
    return any(law.op != "all" or has(law, "integral") for law in laws)


def by_tail_of(body: Body, mean: Node) -> Iterator[tuple[Poly, Fact]]:
    """The tail of the mean's variable, as strict as those in the body, with the fact that gives its integral."""
    is_weak = any(node.op == "ge" and _reaches_a_level(node) for node in nodes_in(body.f))
    event = (ge if is_weak else gt)(o.apply(mean.args[0], as_poly(OUTCOME)) - as_poly(body.x))
    tail = o.expectation(o.function(OUTCOME, o.indicator(event)))
    if layers := by_outcomes(body.having(tail)):
        yield tail, layers


def _as_totals(ctx: Context, variable: Node) -> Iterator[Fact | None]:
    """That the random variable is integrable, with its mean as an integral or a series."""
    value = o.apply(variable, as_poly(OUTCOME))
    if value.atom and value.atom.op == "series":
        lo, term = value.atom.args
        i = ctx.session.fresh(integer=True)
        members = o.function(i, o.function(OUTCOME, o.apply(term, as_poly(i))))
        yield completed(ctx, ctx.instance("mean_of_series", a=lo, Z=members))
    sources = {atom for atom in nodes_in(value) if atom.op == "at" and OUTCOME in atom.free}
    if len(sources) != 1:
        return
    (source,), t = sources, ctx.session.fresh()
    f = _in_terms_of(value, source, as_poly(t))
    if OUTCOME in f.free:
        return
    for law in list(ctx.known.values()):
        if source.args[0] in law.formula.free:
            yield _against_a_density(ctx, law, as_poly(source), o.function(t, f))
    yield None if EXCHANGED.is_set(ctx) else _from_the_tail(ctx, value, as_poly(source))


def _in_terms_of(p: Poly, source: Node, t: Poly) -> Poly:
    """With t for the source, by making its family a constant function."""
    constant: Poly | Node = t
    for _ in source.args[1:]:
        constant = o.function(o.fresh("#unused", False, t), constant)
    return o.substitute(p, {source.args[0]: constant})


def _against_a_density(ctx: Context, law: Fact, x: Poly, f: Node) -> Fact | None:
    variable, formula = o.function(OUTCOME, x), law.formula
    if formula.op == "standard_normal" and formula.args[0] is variable:
        u = ctx.session.fresh()
        law = generalize(u, completed(ctx, ctx.instance("normal_density", X=variable, y=as_poly(u)), law) or law)
    if law.formula.op != "all" or law.formula.args[0].args[0].integer:
        return None
    u, t = ctx.session.fresh(), ctx.session.fresh()
    claim = o.apply(law.formula.args[0], as_poly(u))
    areas = [atom for atom in claim.args[0].atoms() if atom.op == "integral"] if claim.op == "eq" else []
    if not areas:
        return None
    below = IntegralOver(areas[0].args[0])
    support = both(*[each for each in conjuncts(below.holding(t)) if u not in each.free])
    merged = below.merge(ctx, -claim.args[0], t)
    values = {"X": variable, "f": f, "g": o.function(t, merged.body), "S": o.function(t, support)} if merged else {}
    return merged and completed(ctx, ctx.instance("mean_with_density", **values), law)


def _from_the_tail(ctx: Context, value: Poly, x: Poly) -> Fact | None:
    """For a power of the variable or of its absolute value, whichever has a tail that a hypothesis speaks of."""
    (monomial, *others), t = value.terms, ctx.session.fresh()
    tails = [node for formula in ctx.known if is_about_a_level(formula) for node in nodes_in(formula)]
    if (
        others
        or not set(monomial) <= {x.atom, o.absolute(x).atom}
        or not any(x.atoms()[0].args[0] in n.free for n in tails)
    ):
        return None
    level = o.absolute(x) if any(node.op == "abs" for node in tails) else x
    weight = o.power(as_poly(t), as_poly(len(monomial) - 1)) * len(monomial)
    is_weak = any(node.op == "ge" and _reaches_a_level(node) for node in tails)
    event = (ge if is_weak else gt)(level - as_poly(t))
    body = Body.of(ctx, HALF_LINE, o.function(t, weight * o.expectation(o.function(OUTCOME, o.indicator(event)))))
    layers = (exists := body.convergence()) and by_outcomes(body, exists)
    if not layers:
        return None
    known = ctx.child()
    known.add(layers)
    power = o.power(
        level if briefly(ctx, o.forall(OUTCOME, ge(level))) else o.maximum(level, ZERO), as_poly(len(monomial))
    )
    same = known.prove(eq(o.expectation(o.function(OUTCOME, value - power))), NORMAL)
    joined = added(same, equation(layers))
    return joined and conjoin(joined, *[each for each in split(layers) if each.formula.op != "eq"])


def _reaches_a_level(comparison: Node) -> bool:
    """Whether it says that something random is at least a bound variable."""
    terms = comparison.args[0].terms
    return any(atom.op != "var" and c > 0 for m, c in terms.items() for atom in m) and any(
        atom.op == "var" and c < 0 for m, c in terms.items() for atom in m
    )
