"""Taking out what is known, dropping what is independent, and the tower rule, as the normal form of a mean."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from derive.kernel import (
    TRUTH,
    Fact,
    assume,
    combine,
    congruence,
    conjoin,
    cut,
    discharge,
    generalize,
    instantiate,
    split,
)
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.lowering import OUTCOME
from derive.kernel.meanings import OVER_OUTCOMES
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, in_order, with_proofs
from derive.prover.core.families import families
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal, replaced, solved_for
from derive.prover.core.null_events import Almost, concluded_almost, null
from derive.prover.core.outcomes import with_atom
from derive.prover.core.rewriting import cut_in_two
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import closed_nodes, divide, draw_of, has_draw, is_closed, is_conditional, nodes_in
from derive.prover.core.totals import MEAN, sum_outside
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.information import (
    Conditional,
    conditional,
    informations_in,
    known_taken_out,
    listed,
    support,
)
from derive.prover.theories.conditioning.laws import kept_under

# For each piece of information, the variables that were found independent of it.
INDEPENDENT_OF: Memo[Node, dict[Node, None]] = Memo()

# The kinds of conditional mean that the statement bounds or squares. A mean of one is left as it is.
IN_ITS_OWN_RIGHT: Marks[tuple[frozenset[Node], int]] = Marks()


@dataclass(frozen=True)
class Simplifier(AtomRewriter):
    """Puts the conditional means at the outcome `var` in normal form, and changes nothing else."""

    var: Node
    usual: tuple[Node, ...] = ()
    informations: tuple[Node, ...] = ()  # A sum's last term is taken apart if it is given one of these.

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if not has_draw(atom) or atom.op in ("draw", "code"):
            return None
        if is_conditional(atom):
            step = self.again(ctx, atom, ctx.cached(_simpler, atom.args[0], self.usual))
            return step or (self.parts(ctx, atom) if _holds_another(atom) else None)
        return self._last_apart(ctx, atom) or self.parts(ctx, atom)

    def _last_apart(self, ctx: Context, atom: Node) -> Equal | None:
        if atom.op != "sum":
            return None
        _, hi, f = atom.args
        if set(informations_in(o.apply(f, hi - 1))).difference(informations_in(f)).isdisjoint(self.informations):
            return None
        return self.again(ctx, atom, cut_in_two(ctx, atom, hi - 1))

    def predicate(self, ctx: Context, fact: Fact) -> Fact:
        if fact.formula.op != "integrable" or not (mean := conditional(ctx, f := fact.formula.args[0])):
            return fact
        other, equal = same_with_known_part(ctx, mean, f, self.usual)
        if not equal and _holds_another(fact.formula):
            step = self.rewritten(ctx, o.apply(f, as_poly(seed := ctx.session.fresh())))
            other, equal = (
                o.function(seed, step.poly),
                for_every_seed(ctx, seed, step.fact) if step.fact.formula.args else None,
            )
        return (equal and with_proofs(ctx, ctx.instance(_name_for(equal), X=f, Y=other), fact, equal)) or fact


def same_with_known_part(ctx: Context, mean: Conditional, f: Node, usual: tuple[Node, ...]) -> tuple[Node, Fact | None]:
    """The function of the seed with what is known taken at the present outcome, and that the two are equal."""
    step = known_part(ctx, mean, seed := ctx.session.fresh(), granted_given(ctx, mean, usual))
    equal = step.fact is not TRUTH and follows(eq(o.apply(f, as_poly(seed)) - step.poly), step.fact)
    return o.function(seed, step.poly), for_every_seed(ctx, seed, equal) if equal else None


def _name_for(equal: Fact) -> str:
    return "integrable_same" if equal.formula.op == "all" else "integrable_almost_same"


def finite_from_known_part(ctx: Context, f: Node, other: Node, equal: Fact | None, fact: Fact) -> Fact | None:
    name = "integrable_equal" if equal and equal.formula.op == "all" else "integrable_almost_equal"
    return with_proofs(ctx, ctx.instance(name, X=f, Y=other), equal, fact) if equal else fact


def with_equal_atom(ctx: Context, step: Equal, atom: Node, fact: Fact | None) -> Equal:
    """The step, and then the atom by this equation wherever it stands."""
    if not (found := solved_for(atom, fact)):
        return step
    return step.then(lambda p: replaced(ctx, partial(with_atom, ctx, p, atom), as_poly(atom), found))


def last_terms_apart(ctx: Context, step: Equal) -> Equal:
    """Of each total that also occurs one term shorter."""
    totals = list(closed_nodes(step.poly, "sum", "prod"))
    for atom in sorted(totals, key=lambda atom: -atom.args[1].terms.get((), 0)):
        lo, hi, f = atom.args
        if any(other.op == atom.op and other.args == (lo, hi - 1, f) for other in totals):
            step = with_equal_atom(ctx, step, atom, cut_in_two(ctx, atom, hi - 1))
    return step


def _holds_another(mean: Node) -> bool:
    return any(map(is_conditional, nodes_in(mean.args[0])))


def of_conditional_mean(ctx: Context, f: Node) -> Fact | None:
    """For the simplifier, which leaves a known part alone if that would stay under the mean."""
    if not has_draw(f):
        return None
    if not (mean := conditional(ctx, f)):
        if (draw := draw_of(f)) and is_closed(draw.args[1]) and draw.args[1].integer:
            return _at_a_likely_value(ctx, f)
        is_kept = (atom := f.args[1].atom) and is_conditional(atom) and IN_ITS_OWN_RIGHT.has(ctx, kind_of(atom))
        return None if is_kept else averaged(ctx, f)
    terms = known_taken_out(ctx, mean).poly.terms
    present = {var for var in mean.outcome.free - mean.body.free if not var.args[2]}
    is_mixed = any(mean.var in a.free and not present.isdisjoint(a.free) for m in terms for a in m if a.op != "exp")
    return None if is_mixed else _simpler(ctx, f, ())


def at_a_value(ctx: Context, f: Node) -> Fact | None:
    """The mean given that something has a value, times the chance of that, is the mean on that event."""
    seed, var, outcome = (ctx.session.fresh() for _ in range(3))
    draw = draw_of(f) or f
    information, value = draw.args[:2]
    x = o.function(
        var,
        with_atom(ctx, o.apply(f, as_poly(seed)), o.draw(information, value, as_poly(seed)).atoms()[0], as_poly(var)),
    )
    hole, there = ctx.session.fresh(), o.apply(information, as_poly(outcome))
    shape = o.function(
        hole, o.expectation(o.function(seed, o.apply(x, o.draw(information, as_poly(hole), as_poly(seed)))))
    )
    same = discharge(hit := eq(there - value), congruence(shape, there, value, assume(hit)))
    instance = ctx.instance("given_a_value", X=x, Y=information, y=value, x=o.expectation(f))
    return with_proofs(ctx, instance, concluded_almost(ctx, outcome, same, []))


def _at_a_likely_value(ctx: Context, f: Node) -> Fact | None:
    if not (fact := at_a_value(ctx, f)) or not (mean := o.expectation(f).atom):
        return None
    chance = divide(fact.formula.args[0], (mean,))[0]
    one = ctx.rule("inverse", LINEAR, x=chance)
    return one and combine([(o.inverse(chance), fact), (-as_poly(mean), one)])


def _simpler(ctx: Context, f: Node, usual: tuple[Node, ...]) -> Fact | None:
    if not (mean := conditional(ctx, f)):
        return None
    step = known_part(ctx, mean, seed := ctx.session.fresh(), granted_given(ctx, mean, usual))
    if step.fact is TRUTH:
        return _dropped(ctx, mean) or sum_outside(ctx, f)
    if not any(seed in event.free for event in step.fact.hypotheses):
        return MEAN.lift_identity(ctx, seed, step.fact)
    instance = ctx.instance("mean_almost_zero", X=o.function(seed, step.fact.formula.args[0]))
    return with_proofs(ctx, instance, for_every_seed(ctx, seed, step.fact))


def granted_given(ctx: Context, mean: Conditional, events: tuple[Node, ...]) -> tuple[Node, ...]:
    """Those that are known to hold almost surely given the information."""
    seed, at = ctx.session.fresh(), mean.outcome.atom
    return tuple(e for e in events if at and null(seed, o.substitute(e, {at: mean.drawn(seed)})) in ctx.known)


def for_every_seed(ctx: Context, seed: Node, fact: Fact) -> Fact | None:
    """Or for almost every one, if the fact rests on such events."""
    granted = [Almost(e, partial(ctx.known.get, null(seed, e))) for e in in_order(fact.hypotheses) if seed in e.free]
    return concluded_almost(ctx, seed, fact, granted) if granted else generalize(seed, fact)


def known_part(ctx: Context, mean: Conditional, seed: Node, usual: tuple[Node, ...] = ()) -> Equal:
    """The body at the seed, with what is known taken at the present outcome."""
    step = known_taken_out(ctx, mean, usual)
    if step.poly == mean.body:
        return Equal(o.apply(mean.variable, mean.drawn(seed)), TRUTH)
    return Equal(o.substitute(step.poly, {mean.var: mean.drawn(seed)}), at_seed(ctx, mean, seed, step.fact))


def at_seed(ctx: Context, mean: Conditional, seed: Node, fact: Fact) -> Fact:
    """A fact about any outcome that agrees with the present one, at the one that the seed draws."""
    return cut(instantiate(fact, {mean.var: mean.drawn(seed)}), agreeing_draw(ctx, mean, seed))


def agreeing_draw(ctx: Context, mean: Conditional, seed: Node) -> Fact:
    """The axiom's outcome is free, and the information may mention that very one."""
    spare = ctx.session.fresh()
    fact = ctx.instance("given_known", Y=o.substitute(mean.information, {OUTCOME: as_poly(spare)}), x=seed)
    assert fact
    return instantiate(fact, {OUTCOME: mean.outcome, spare: as_poly(OUTCOME)})


def keeps_its_law(x: Node, mean: Conditional) -> Node:
    """The event that x has its own law given the information."""
    seed = o.fresh("#seed", False, x, mean.information, mean.outcome)
    moved = o.function(seed, o.apply(x, mean.drawn(seed)))
    return same_law(moved, x)


def same_law(x: Node, y: Node) -> Node:
    spare = o.fresh("#spare", False, x, y)
    sides = (o.apply(o.substitute(f, {OUTCOME: as_poly(spare)}), as_poly(OUTCOME)) for f in (x, y))
    return o.substitute(OVER_OUTCOMES["identical"](*sides), {spare: as_poly(OUTCOME)})


def needed_for(ctx: Context, mean: Conditional, body: Poly) -> Node | None:
    """The variables whose law settles the mean of the body."""
    leaves = support(ctx, body, mean.var, frozenset(v for v in mean.outcome.free if not v.integer and not v.args[2]))
    return listed(mean.var, leaves) if leaves else None


def _dropped(ctx: Context, mean: Conditional) -> Fact | None:
    if not (found := INDEPENDENT_OF.of(ctx.session)):
        return None
    for x in dict.fromkeys(filter(None, [*found.get(mean.information, ()), needed_for(ctx, mean, mean.body)])):
        ctx.mention(event := keeps_its_law(x, mean))
        settle(ctx)
        if law := ctx.known.get(event):
            seed = ctx.session.fresh()
            if facts := kept_under(ctx, law, x, o.function(seed, mean.drawn(seed)), mean.variable):
                ctx.add(conjoin(*facts[1:]))
                return facts[0]
    return None


def kind_of(mean: Node) -> tuple[frozenset[Node], int]:
    """What conditional means of one variable at different times have in common."""
    return families(mean), max(map(len, mean.args[0].args[1].terms))


def averaged(ctx: Context, f: Node) -> Fact | None:
    """The mean of a conditional mean."""
    outcome = ctx.session.fresh()
    atom = o.apply(f, as_poly(outcome)).atom
    mean = conditional(ctx, atom.args[0]) if atom and atom.op == "E" and is_conditional(atom) else None
    if not mean or outcome in mean.body.free | mean.information.free or mean.outcome.atom is not outcome:
        return None
    fact = ctx.rule("given_mean", LINEAR, X=mean.variable, Y=mean.information)
    return fact and tower_parts(fact)[0]


def tower_parts(fact: Fact) -> tuple[Fact | None, Fact, Fact]:
    """Of the axiom: the equation, that the conditional mean is integrable, and that it is almost surely finite."""
    parts = split(fact)
    finite = next((part for part in parts if part.formula.op == "integrable"), TRUTH)
    equations = [part for part in parts if part.formula.op == "eq"]
    usual = next(
        (part for part in equations if any(a.op == "E" and _is_null(a) for a in part.formula.args[0].atoms())), TRUTH
    )
    return next((part for part in equations if part is not usual), None), finite, usual


def _is_null(mean: Node) -> bool:
    atom = mean.args[0].args[1].atom
    return bool(atom and atom.op == "indicator" and atom.args[0].op == "integrable")


def integrable_conditional(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A conditional mean is integrable; and what is integrable given something stays so with the known part out."""
    if effort or not has_draw(goal):
        return None
    outcome = ctx.session.fresh()
    atom = o.apply(goal.args[0], as_poly(outcome)).atom
    mean = conditional(ctx, atom.args[0]) if atom and atom.op == "E" else None
    if mean and outcome not in mean.body.free | mean.information.free and mean.outcome.atom is outcome:
        fact = ctx.rule("given_mean", X=mean.variable, Y=mean.information)
        return fact and tower_parts(fact)[1]
    return None
