"""Taking out what is known, dropping what is independent, and the tower rule, as the normal form of a mean."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from derive.kernel import TRUTH, Fact, conjoin, cut, generalize, instantiate, split
from derive.kernel import operators as o
from derive.kernel.lowering import OUTCOME
from derive.kernel.meanings import OVER_OUTCOMES
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import Equal
from derive.prover.core.null_events import Almost, concluded_almost, null
from derive.prover.core.state import Memo
from derive.prover.core.structure import has_draw, is_conditional, nodes_in, poly_of, quotient
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.agreement import Agreement
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.information import (
    Conditional,
    conditional,
    informations_in,
    listed,
    support,
)
from derive.prover.theories.conditioning.laws import kept_under

# For each piece of information, the variables that were found independent of it.
INDEPENDENT_OF: Memo[Node, dict[Node, None]] = Memo()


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
            step = self.again(ctx, atom, ctx.cached(of_conditional_mean, atom.args[0], self.usual))
            return step or (self.parts(ctx, atom) if _holds_another(atom) else None)
        return self._last_apart(ctx, atom) or self.parts(ctx, atom)

    def _last_apart(self, ctx: Context, atom: Node) -> Equal | None:
        if atom.op != "sum":
            return None
        lo, hi, f = atom.args
        if set(informations_in(o.apply(f, hi - 1))).isdisjoint(self.informations):
            return None
        return self.again(ctx, atom, ctx.rule("sum_split", LINEAR, a=lo, m=hi - 1, b=hi, f=f))

    def predicate(self, ctx: Context, fact: Fact) -> Fact:
        if fact.formula.op != "integrable" or not (mean := conditional(ctx, f := fact.formula.args[0])):
            return fact
        step = known_part(ctx, mean, seed := ctx.session.fresh())
        instance = ctx.instance("integrable_same", X=f, Y=o.function(seed, step.poly))
        return fact if step.fact is TRUTH else with_proofs(ctx, instance, fact, generalize(seed, step.fact)) or fact


def _holds_another(mean: Node) -> bool:
    return any(map(is_conditional, nodes_in(mean.args[0])))


def of_conditional_mean(ctx: Context, f: Node, usual: tuple[Node, ...] = ()) -> Fact | None:
    if not has_draw(f):
        return None
    if not (mean := conditional(ctx, f)):
        return _averaged(ctx, f)
    seed, at = ctx.session.fresh(), mean.outcome.atom
    usual = tuple(e for e in usual if at and null(seed, o.substitute(e, {at: mean.drawn(seed)})) in ctx.known)
    step = known_part(ctx, mean, seed, usual)
    if step.fact is TRUTH:
        return _dropped(ctx, mean) or sum_outside(ctx, f)
    if not (events := [event for event in step.fact.hypotheses if seed in event.free]):
        return MEAN.lift_identity(ctx, seed, step.fact)
    granted = [Almost(event, partial(ctx.known.get, null(seed, event))) for event in events]
    instance = ctx.instance("mean_almost_zero", X=o.function(seed, step.fact.formula.args[0]))
    return with_proofs(ctx, instance, concluded_almost(ctx, seed, step.fact, granted))


def sum_outside(ctx: Context, f: Node) -> Fact | None:
    """A sum comes out of the mean, so that each term can be taken by itself."""
    (monomial,) = body.terms if len((body := o.apply(f, as_poly(seed := ctx.session.fresh()))).terms) == 1 else [()]
    sums = [atom for atom in monomial if atom.op == "sum" and seed not in atom.args[0].free | atom.args[1].free]
    if len(sums) != 1:
        return None
    (lo, hi, terms), index = sums[0].args, ctx.session.fresh(integer=True)
    term = poly_of(quotient(monomial, (sums[0],)) or ()) * o.apply(terms, as_poly(index))
    return ctx.instance("mean_sum", a=lo, b=hi, Z=o.function(index, o.function(seed, term)))


def known_part(ctx: Context, mean: Conditional, seed: Node, usual: tuple[Node, ...] = ()) -> Equal:
    """The body at the seed, with what is known taken at the present outcome."""
    step = Agreement.on(mean.information, mean.var, mean.outcome, usual).rewritten(ctx, mean.body)
    if step.poly == mean.body:
        return Equal(o.apply(mean.variable, mean.drawn(seed)), TRUTH)
    return Equal(o.substitute(step.poly, {mean.var: mean.drawn(seed)}), at_seed(ctx, mean, seed, step.fact))


def at_seed(ctx: Context, mean: Conditional, seed: Node, fact: Fact) -> Fact:
    """A fact about any outcome that agrees with the present one, at the one that the seed draws."""
    return cut(instantiate(fact, {mean.var: mean.drawn(seed)}), _at_outcome(ctx, mean, seed))


def _at_outcome(ctx: Context, mean: Conditional, seed: Node) -> Fact:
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


def _averaged(ctx: Context, f: Node) -> Fact | None:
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
