"""What almost sure hypotheses on conditional means say of plain means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, Fact, combine, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, QUICK, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import REWRITINGS, Equal, definitions
from derive.prover.core.null_events import restated
from derive.prover.core.outcomes import event_of, states_an_event
from derive.prover.core.remembering import remembered
from derive.prover.core.rewriting import learned
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has_draw,
    has_means,
    is_chance,
    is_conditional,
    nodes_in,
    range_of,
    root_in,
)
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.information import information_of
from derive.prover.theories.conditioning.normal_forms import (
    IN_ITS_OWN_RIGHT,
    averaged,
    kind_of,
    tower_parts,
    with_equal_atom,
)
from derive.prover.theories.conditioning.plain import proved_almost_surely
from derive.prover.theories.conditioning.present import PRESENT, forecast, mean_of, variable_of
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME
from derive.prover.theories.probability.constants import means_of_sums
from derive.prover.theories.probability.laws import says_identical, stated_law

AVERAGED = Flag()


def is_about_means(ctx: Context, term: Poly | Node) -> bool:
    """Not if it is about one outcome."""
    if AT_AN_OUTCOME.is_set(ctx) or (ctx.bound and not ctx.bound.integer) or PRESENT in term.free:
        return False
    return has_means(term) and not any(map(is_conditional, closed_nodes(term, "E")))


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
    for fact in list(means_by_laws(known, goal)):  # First, as they say that some variables are integrable.
        known.add(fact, stated=True)
    sources = [fact for formula, fact in known.known.items() if has_draw(formula) and states_an_event(formula)]
    sources = [fact for fact in sources if fact.formula.op != "and"]
    found = (ctx.session.within(BUDGETS[NORMAL], remembered, known, averages_of, fact) for fact in sources)
    facts, step = [mean for means in found for mean in means or ()], without_towers(known, goal.args[0])
    on_means = [f for f in ctx.assumed if f.op in ("ge", "gt", "eq") and has_draw(f) and not states_an_event(f)]
    for formula in [formula for formula in on_means if formula in known.known]:
        facts.append(combine([(1, known.known[formula]), (-1, without_towers(known, formula.args[0]).fact)]))
    for mean in closed_nodes(goal, "E"):
        for atom in filter(is_conditional, closed_nodes(o.apply(mean.args[0], as_poly(PRESENT)), "E")):
            if markov := _markov(known, goal, atom):
                facts += [*markov, without_towers(known, o.expectation(o.function(PRESENT, as_poly(atom)))).fact]
    for atom in (atom for formula in (goal, *[fact.formula for fact in sources]) for atom in _not_linear(formula)):
        IN_ITS_OWN_RIGHT.add(known, kind_of(atom))
    for formula in (goal, *on_means):
        learned(known, _between_squares(known, formula))
    for fact in (*facts, *filter(None, means_of_sums(known, goal)), step.fact):
        if fact is step.fact:
            REWRITINGS.add(known, fact.formula)
        known.add(fact, stated=True)
    return known


def laws_of_members(ctx: Context) -> list[Fact]:
    return [fact for fact in _laws(ctx) if range_of(fact.formula)]


def _laws(ctx: Context) -> list[Fact]:
    return [fact for fact in ctx.universals if not has_draw(fact.formula) and says_identical(fact.formula)]


def means_by_laws(ctx: Context, _: Node) -> Iterator[Fact]:
    """Members of one law have one mean."""
    for fact in _laws(ctx):
        yield from ctx.session.within(BUDGETS[LINEAR], remembered, ctx, averages_of, fact) or ()


def _between_squares(ctx: Context, formula: Node) -> Iterator[Fact | None]:
    """The mean square of a conditional mean lies between the square of the mean and the mean square."""
    for body in (o.apply(mean.args[0], as_poly(PRESENT)) for mean in closed_nodes(formula, "E") if has_draw(mean)):
        atom, *others = body.atoms()
        if (
            not others
            and body == as_poly(atom) * as_poly(atom)
            and is_conditional(atom)
            and (x := variable_of(ctx, atom))
        ):
            values = {"X": o.function(PRESENT, x), "Y": information_of(atom)}
            yield from (ctx.rule(name, **values) for name in ("given_square_of_mean", "given_square_below"))


def _not_linear(formula: Node) -> Iterator[Node]:
    polys = (p for node in nodes_in(formula) for p in node.args if isinstance(p, Poly))
    yield from (a for p in polys for m in p.terms for a in m if m.count(a) > 1 and is_conditional(a))
    inside = (
        node.args[0] for node in nodes_in(formula) if node.op in ("abs", "sqrt", "log", "exp", "inverse", "power")
    )
    yield from (atom for p in inside for atom in p.atoms() if is_conditional(atom))


def without_towers(ctx: Context, p: Poly) -> Equal:
    """p, with each mean of a conditional mean as the plain one. Those given one thing may be finite only together."""
    step, groups = Equal(p, TRUTH), dict[Node, Poly]()
    for atom in (atom for atom in closed_nodes(p, "E") if has_draw(atom)):
        if fact := averaged(ctx, atom.args[0]):
            step = with_equal_atom(ctx, step, atom, fact)
        elif (inner := o.apply(atom.args[0], as_poly(PRESENT)).atom) and (x := variable_of(ctx, inner)):
            groups[information_of(inner)] = groups.get(information_of(inner), ZERO) + divide(p, (atom,))[0] * x
    for information, x in groups.items():
        joint = len(x.terms) > 1 and ctx.rule("given_mean", LINEAR, X=o.function(PRESENT, x), Y=information)
        if joint and (tower := tower_parts(joint)[0]):
            gap = mean_of(forecast(x, information) - x)
            step = step.then(lambda q: Equal(q - gap, follows(eq(gap), tower) or tower))  # noqa: B023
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
        level = root_in(p, atom)
        # The kernel keeps one of an event and its complement, so a probability may stand here as 1 minus the other.
        for x, height in [(as_poly(atom), level), (1 - as_poly(atom), 1 - level)][: 1 + is_chance(atom)]:
            if PRESENT not in level.free and (sign := proved_almost_surely(ctx, ge(x), NORMAL)):
                instance = ctx.instance("almost_markov", X=o.function(PRESENT, x), x=height)
                facts += filter(None, [with_proofs(ctx, instance, sign, effort=NORMAL)])
    return facts


def averages_of(ctx: Context, fact: Fact) -> list[Fact]:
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
        laws = (fact, with_proofs(ctx, ctx.instance("identical_symmetric", X=pair[0], Y=pair[1]), fact))
        instances = (ctx.instance("mean_identical", X=x, Y=y, f=lambda value: value) for x, y in (pair, pair[::-1]))
        either_way = (with_proofs(ctx, each, law, effort=QUICK) for each, law in zip(instances, laws, strict=True))
        yield from split(next(filter(None, either_way), TRUTH))
    elif (event := event_of(outcome, formula)) and event.op in ("eq", "ge"):
        name = "mean_almost_zero" if event.op == "eq" else "mean_almost_nonnegative"
        instance = ctx.instance(name, X=o.function(outcome, event.args[0]))
        if (mean := with_proofs(ctx, instance, restated(ctx, outcome, event, fact))) and mean.formula.args:
            step = without_towers(ctx, mean.formula.args[0])
            yield (plain := combine([(1, mean), (-1, step.fact)]))
            yield from filter(None, _between_squares(ctx, plain.formula))
