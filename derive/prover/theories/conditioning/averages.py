"""What almost sure hypotheses on conditional means say of plain means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, Fact, combine, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import REWRITINGS, Equal, definitions
from derive.prover.core.null_events import restated
from derive.prover.core.outcomes import event_of, is_chance, states_an_event
from derive.prover.core.signs import Positive, times
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_conditional, nodes_in, range_of
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.identical import stated_law
from derive.prover.theories.conditioning.information import conditional
from derive.prover.theories.conditioning.normal_forms import IN_ITS_OWN_RIGHT, averaged, kind_of, with_equal_atom
from derive.prover.theories.conditioning.plain import PRESENT, proved_almost_surely
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, is_integrable
from derive.prover.theories.probability.remembering import remembered

AVERAGED = Flag()


def is_about_means(ctx: Context, term: Poly | Node) -> bool:
    """Not if it is about one outcome."""
    if AT_AN_OUTCOME.is_set(ctx) or (ctx.bound and not ctx.bound.integer) or PRESENT in term.free:
        return False
    return any(node.op == "E" for node in nodes_in(term)) and not any(map(is_conditional, closed_nodes(term, "E")))


def speaks_of_information(ctx: Context) -> bool:
    return any(has_draw(formula) or says_determined(formula) for formula in ctx.known)


def is_spoken_of(ctx: Context, mean: Poly) -> bool:
    """Whether a conditional mean like this one stands in the statement other than as a term by itself."""
    return bool(mean.atom) and IN_ITS_OWN_RIGHT.has(ctx, kind_of(mean.atoms()[0]))


def with_averages(ctx: Context, goal: Node) -> Context:
    known = ctx.child()
    AVERAGED.set(known)
    known.mention(goal)
    settle(known)
    sources = [fact for formula, fact in known.known.items() if has_draw(formula) and states_an_event(formula)]
    sources = [fact for fact in sources if fact.formula.op != "and"]
    found = (ctx.session.within(BUDGETS[NORMAL], remembered, known, _listed_averages, fact) for fact in sources)
    facts, step = [mean for means in found for mean in means or ()], without_towers(known, goal.args[0])
    for mean in closed_nodes(goal, "E"):
        for atom in filter(is_conditional, closed_nodes(o.apply(mean.args[0], as_poly(PRESENT)), "E")):
            if markov := _markov(known, goal, atom):
                facts += [*markov, without_towers(known, o.expectation(o.function(PRESENT, as_poly(atom)))).fact]
    for atom in (atom for formula in (goal, *[fact.formula for fact in sources]) for atom in _not_linear(formula)):
        IN_ITS_OWN_RIGHT.add(known, kind_of(atom))
    for fact in (*facts, *means_by_laws(known, goal), step.fact):
        if fact is step.fact:
            REWRITINGS.add(known, fact.formula)
        known.add(fact, stated=True)
    return known


def means_by_laws(ctx: Context, _: Node) -> Iterator[Fact]:
    """Members of one law have one mean."""
    for fact in [fact for fact in ctx.universals if not has_draw(fact.formula)]:
        if any(node.op == "all" and stated_law(node, closed=False) for node in nodes_in(fact.formula)):
            yield from ctx.session.within(BUDGETS[LINEAR], remembered, ctx, _listed_averages, fact) or ()


def with_averages_alone(ctx: Context, goal: Node) -> Context | None:
    """Of the context that `with_averages` gave. Where nothing random is multiplied, conditioning has no more to say."""
    sources = [fact for fact in ctx.known.values() if has_draw(fact.formula) and states_an_event(fact.formula)]
    sources = [fact for fact in sources if fact.formula in fact.hypotheses and fact.formula.op != "and"]
    means = [means for fact in sources if (means := remembered(ctx, _listed_averages, fact))]
    bodies = (node.args[0].args for node in nodes_in(goal) if node.op == "E")
    if len(means) < len(sources) or any(has_draw(fact.formula) for fact, *_ in means if fact.formula.op != "all"):
        return None
    if has_draw(goal) or not all(_is_additive(body, var) for var, body in bodies):
        return None
    for member in (node for node in nodes_in(goal) if node.op == "at" and len(node.args) == 3 and node.args[1].free):
        first = o.function(PRESENT, o.at(member.args[0], ZERO, as_poly(PRESENT)))
        ctx.add(ctx.session.within(BUDGETS[LINEAR], is_integrable, ctx, first))
    bare = ctx.emptied()
    bare.assumed = tuple(formula for formula in ctx.assumed if not has_draw(formula))
    for formula, fact in ctx.known.items():
        if fact.hypotheses and not says_determined(formula) and not (has_draw(formula) and states_an_event(formula)):
            bare.add(fact, stated=fact in ctx.stated or formula.op == "all")
    AVERAGED.set(bare)
    return bare


def _is_additive(p: Poly, outcome: Node) -> bool:
    for random in ([atom for atom in monomial if outcome in atom.free] for monomial in p.terms):
        if len(random) > 1 or any(outcome in part.free for atom in random for part in atom.args[1:-1]):
            return False
        if (
            random
            and random[0].op != "at"
            and not (random[0].op == "sum" and _is_additive(random[0].args[2].args[1], outcome))
        ):
            return False
    return True


def _not_linear(formula: Node) -> Iterator[Node]:
    polys = (p for node in nodes_in(formula) for p in node.args if isinstance(p, Poly))
    yield from (a for p in polys for m in p.terms for a in m if m.count(a) > 1 and is_conditional(a))
    inside = (
        node.args[0] for node in nodes_in(formula) if node.op in ("abs", "sqrt", "log", "exp", "inverse", "power")
    )
    yield from (atom for p in inside for atom in p.atoms() if is_conditional(atom))


def without_towers(ctx: Context, p: Poly) -> Equal:
    """p, with each mean of a conditional mean as the plain one."""
    step = Equal(p, TRUTH)
    for atom in (atom for atom in closed_nodes(p, "E") if has_draw(atom)):
        step = with_equal_atom(ctx, step, atom, averaged(ctx, atom.args[0]))
    return step


def in_plain_terms(ctx: Context, p: Poly) -> Equal:
    """The same, after each name for a mean has been replaced by that, and each sum of means by a mean."""
    step = Equal(p, TRUTH)
    for name in (atom for atom in p.atoms() if atom.op in ("var", "at")):
        if (found := definitions(ctx).get(name)) and any(atom.op == "E" for atom in found.poly.atoms()):
            step = with_equal_atom(ctx, step, name, found.fact)
    for total in (atom for atom in p.atoms() if atom.op == "sum" and MEAN.holds(atom)):
        if swap := MEAN.body_of(ctx, total, PRESENT):
            step = with_equal_atom(ctx, step, total, swap[1])
    return step.then(partial(without_towers, ctx))


def _markov(ctx: Context, goal: Node, atom: Node) -> list[Fact]:
    """Markov's inequality for a conditional mean, at each level that the goal compares it with."""
    events = (node for mean in closed_nodes(goal, "E") for node in nodes_in(o.apply(mean.args[0], as_poly(PRESENT))))
    facts: list[Fact] = []
    for p in (event.args[0] for event in events if event.op == "ge" and (atom,) in event.args[0].terms):
        level = as_poly(atom) - p * (1 / p.terms[atom,])
        # The kernel keeps one of an event and its complement, so a probability may stand here as 1 minus the other.
        for x, height in [(as_poly(atom), level), (1 - as_poly(atom), 1 - level)][: 1 + is_chance(atom)]:
            if PRESENT not in level.free and (sign := proved_almost_surely(ctx, ge(x), NORMAL)):
                instance = ctx.instance("almost_markov", X=o.function(PRESENT, x), x=height)
                facts += filter(None, [with_proofs(ctx, instance, sign)])
    return facts


def _listed_averages(ctx: Context, fact: Fact) -> list[Fact]:
    return list(_averages(ctx, fact))


def _averages(ctx: Context, fact: Fact) -> Iterator[Fact]:
    formula, outcome = fact.formula, ctx.session.fresh()
    if formula.op == "all" and (ends := range_of(formula)):
        inner, index = ctx.for_each(*ends)
        member = inner.child()
        before = set(member.known)
        member.add(specialize(fact, as_poly(index)))
        for part in [known for f, known in member.known.items() if f not in before and f.op in ("eq", "all")]:
            yield from (for_all(index, *ends, mean) for mean in _averages(member, part))
    elif (pair := stated_law(formula)) and all(x.args[1].atom and x.args[1].atom.op == "at" for x in pair):
        same = ctx.rule("mean_identical", X=pair[0], Y=pair[1], f=lambda value: value)
        yield from split(same) if same else ()
    elif (event := event_of(outcome, formula)) and event.op in ("eq", "ge"):
        name = "mean_almost_zero" if event.op == "eq" else "mean_almost_nonnegative"
        instance = ctx.instance(name, X=o.function(outcome, event.args[0]))
        if (mean := with_proofs(ctx, instance, restated(ctx, outcome, event, fact))) and mean.formula.args:
            step = without_towers(ctx, mean.formula.args[0])
            yield (plain := combine([(1, mean), (-1, step.fact)]))
            yield from _without_squares(ctx, plain)


def _without_squares(ctx: Context, fact: Fact) -> Iterator[Fact]:
    """A bound on the mean square of a conditional mean bounds the square of the mean."""
    p = fact.formula.args[0] if fact.formula.op == "ge" else ZERO
    for atom in (atom for atom in p.atoms() if atom.op == "E"):
        (monomial,) = o.apply(atom.args[0], as_poly(PRESENT)).terms
        is_square = len(monomial) == 2 and monomial[0] is monomial[1] and monomial[0].op == "E"
        mean = conditional(ctx, monomial[0].args[0]) if is_square else None
        sign = mean and ctx.prove(ge(weight := -divide(p, (atom,))[0]))
        if mean and sign and (gap := ctx.rule("given_square_of_mean", X=mean.variable, Y=mean.information)):
            product = times(Positive(weight, False, sign), Positive(gap.formula.args[0], False, gap)).fact
            yield combine([(1, fact), (1, product)])
