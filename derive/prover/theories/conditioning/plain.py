"""A goal at the usual outcome, as a goal on plain means.

Given G, each random variable is another one, and what is known is a constant. The prover is shown just that, under new
names, and the kernel then puts the conditional laws in for them. So all that it knows of means holds given G.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from derive.kernel import Fact, assume, cut, generalize, instantiate, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, briefly, with_proofs
from derive.prover.core.moves import followed, scaled
from derive.prover.core.outcomes import rewritten
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_closed, nodes_in, parts
from derive.prover.theories.conditioning.agreement import Agreement, families, instances_at, stated_dependence
from derive.prover.theories.conditioning.congruence import carried
from derive.prover.theories.conditioning.information import Conditional, conditional, informations_in
from derive.prover.theories.conditioning.normal_forms import Simplifier, at_seed, known_part
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, Usual, outermost_informations
from derive.prover.theories.probability.mgf import exponent_of, mgf_bounds

MAX_BOUNDS, MAX_TIMES = 3, 3


class Plain:
    """`ctx` and `term` are the usual outcome's, under the new names. `restored` takes a fact back."""

    def __init__(self, usual: Usual) -> None:
        self.usual, self._names, self._values = usual, dict[tuple[Node, Node], Node](), dict[Node, Poly | Node]()
        simplifier, at = Simplifier(usual.var, usual.equations, tuple(usual.informations)), usual.ctx
        facts = [
            simplifier.fact(at, assume(almost.event)) for almost in usual.events if almost.event.op == "integrable"
        ]
        for fact in facts:
            at.add(fact)
        goal, self._back, helpful = _simplified(simplifier, at, usual.term)
        facts += helpful + [simplifier.fact(at, assume(event)) for event, _ in usual.events if event.op != "integrable"]
        facts += [fact for formula, fact in at.known.items() if formula.op == "integrable" and not has_draw(formula)]
        facts = [part for fact in facts for part in split(fact) if not _has_served(part.formula)]
        self._given = {
            g: o.apply(g, as_poly(usual.var))
            for term in (goal, *(f.formula for f in facts))
            for g in informations_in(term)
        }
        self.term = self.renamed(goal)
        facts += [fact for g in outermost_informations(goal) or usual.informations for fact in self._sure_facts(g)]
        self._facts = {self.renamed(fact.formula): fact for fact in facts}
        self.ctx = at.emptied()
        AT_AN_OUTCOME.set(self.ctx)
        drawn = frozenset(self._values)
        has_plain_means = any(
            families(mean) - drawn and _is_plain(mean, drawn) for mean in nodes_in(self.term) if mean.op == "E"
        )
        for fact in usual.plain:
            if not stated_dependence(fact.formula) and (has_plain_means or not _is_on_means(fact.formula)):
                self.ctx.add(fact, stated=True)
        for formula in self._facts:
            if has_plain_means or usual.var in formula.free or not drawn.isdisjoint(formula.free):
                self.ctx.add(assume(formula))

    def _sure_facts(self, information: Node) -> Iterator[Fact]:
        """What holds at every outcome, at those that agree with the present one."""
        at, present = self.usual.ctx, as_poly(self.usual.var)
        mean = Conditional(information, present, at.session.fresh(), ZERO)
        agreement, seed = Agreement.on(information, mean.var, present), at.session.fresh()
        self._given.setdefault(information, o.apply(information, present))
        indices = (node.args[1] for node in nodes_in(self.usual.term) if node.op == "at" and len(node.args) == 3)
        times = list(dict.fromkeys(filter(is_closed, indices)))[:MAX_TIMES]
        for fact in self.usual.plain:
            if _is_sure(fact.formula) and self.usual.var not in fact.formula.free:
                # A member may be known at one time and not at others, so each time in sight is taken by itself too.
                members = (part for time in times for part in instances_at(at, fact, [time], [as_poly(mean.var)]))
                for part in {f.formula: f for f in (specialize(fact, as_poly(mean.var)), *members)}.values():
                    if mean.var in (there := agreement.fact(at, part)).formula.free:
                        yield generalize(seed, at_seed(at, mean, seed, there))

    def renamed(self, term: Any) -> Any:
        def change(atom: Node) -> Poly | None:
            draw = atom.args[-1].atom if atom.op == "at" else None
            if not draw or draw.op != "draw" or self._given.get(draw.args[0]) != draw.args[1]:
                return None
            return o.at(self._name(atom.args[0], draw), *map(self.renamed, atom.args[1:-1]), draw.args[2])

        return rewritten(self.usual.ctx, term, self.usual.var, change) if has_draw(term) else term

    def _name(self, family: Node, draw: Node) -> Node:
        if (family, draw.args[0]) not in self._names:
            fresh = self.usual.ctx.session.fresh
            *indices, seed = places = [fresh() for _ in range(family.args[2])]
            name = variable(family.args[0], family.integer, family.args[2], serial=seed.args[1])
            value = o.at(family, *map(as_poly, indices), o.draw(*draw.args[:2], as_poly(seed)))  # type: ignore[call-arg]
            for place in reversed(places):
                value = o.function(place, value)  # type: ignore[assignment]
            self._names[family, draw.args[0]], self._values[name] = name, value
        return self._names[family, draw.args[0]]

    def restored(self, fact: Fact) -> Fact:
        proofs = [self._facts[formula] for formula in fact.hypotheses if formula in self._facts]
        return cut(instantiate(fact, self._values), *proofs)

    def lower_bound(self, exact: bool) -> Poly:
        """The term, a number, less those multiples of the hypotheses that take conditional means out of it."""
        p, drawn = self.term, self._values.keys()
        known = [formula for formula in self._facts if formula.op in (("eq",) if exact else ("eq", "ge"))]
        means = {
            atom
            for formula in known
            for atom in formula.args[0].atoms()
            if atom.op == "E" and not drawn.isdisjoint(atom.free)
        }
        for mean in sorted(means, key=lambda mean: (-len(next(iter(mean.args[-1].args[1].terms))), mean.key)):
            for formula in (formula for formula in known if (mean,) in formula.args[0].terms):
                q = formula.args[0]
                weight = divide(p, (mean,))[0] * (1 / q.terms[mean,])
                if weight.terms and (formula.op == "eq" or briefly(self.ctx, ge(weight))):
                    p -= weight * q
                    p -= divide(p, (mean,))[0] * (1 / q.terms[mean,]) * q * int(formula.op == "eq")
        return o.substitute(p, self._values)

    def prove(self, effort: int) -> Fact | None:
        """That the usual outcome's term, a formula, holds almost surely."""
        return self.usual.closed(self.at_the_outcome(effort))

    def at_the_outcome(self, effort: int) -> Fact | None:
        if samples := self.ctx.session.samples:
            samples.define(self._values)
        fact = self.ctx.cached(_by_mgf, self.term) if effort >= NORMAL else None
        return (fact := fact or self.ctx.prove(self.term, effort)) and self._back(self.restored(fact))


def _by_mgf(ctx: Context, goal: Node) -> Fact | None:
    """Most steps of a martingale argument are one bound on an exponential, which needs no search."""
    means = [atom for atom in goal.args[0].atoms() if exponent_of(atom)] if goal.op == "ge" else []
    if len(means) != 1:
        return None
    weight, rest = divide(goal.args[0], (means[0],))
    exponent = o.function(means[0].args[0].args[0], o.log(means[0].args[0].args[1]))
    for value, proof in islice(mgf_bounds(ctx, exponent), MAX_BOUNDS) if ctx.prove(ge(-weight)) else ():
        if room := ctx.session.within(BUDGETS[LINEAR], ctx.prove, ge(rest + weight * value), NORMAL):
            bound = followed(scaled(ctx, -weight, value - as_poly(means[0]), followed(proof(), NORMAL)), NORMAL)
            return bound and follows(goal, room, bound)
    return None


def _simplified(
    simplifier: Simplifier, ctx: Context, term: Any
) -> tuple[Any, Callable[[Fact], Fact | None], list[Fact]]:
    """(the term with its conditional means in normal form, the way back to a fact of the term, facts to help)."""
    if isinstance(term, Poly):
        return simplifier.rewritten(ctx, term).poly, lambda fact: fact, []
    if term.op in COMPARISONS:
        step = simplifier.rewritten(ctx, term.args[0])
        return o.BUILD[term.op](step.poly), lambda fact: carried(term, fact, step.fact), []
    if term.op == "integrable" and (mean := conditional(ctx, term.args[0])):
        step = known_part(ctx, mean, seed := ctx.session.fresh())
        instance = ctx.instance("integrable_equal", X=term.args[0], Y=o.function(seed, step.poly))
        back = partial(with_proofs, ctx, instance, generalize(seed, step.fact))
        return o.integrable(o.function(seed, step.poly)), back, []
    return term, lambda fact: fact, [simplifier.rewritten(ctx, as_poly(mean)).fact for mean in closed_nodes(term, "E")]


def outcome_of(ctx: Context) -> Node:
    """The same variable at each effort, so that the work on it is kept."""
    return ctx.cached(_new_outcome) or _new_outcome(ctx)


def _new_outcome(ctx: Context) -> Node:
    return ctx.session.fresh()


def plainly(ctx: Context, outcome: Node, term: Poly | Node) -> Plain:
    return Plain(Usual(ctx, outcome, term))


def almost_surely(ctx: Context, outcome: Node, event: Node, effort: int) -> Fact | None:
    """That the event fails with probability 0."""
    plain = ctx.cached(plainly, outcome, event)
    return plain.prove(effort) if plain else None


def _is_plain(mean: Node, drawn: frozenset[Node]) -> bool:
    var = mean.args[0].args[0]
    return any(n.op == "at" and n.args[-1].atom is var and n.args[0] not in drawn for n in nodes_in(mean))


def _is_on_means(formula: Node) -> bool:
    return any(node.op in ("E", "integrable", "independent") for node in nodes_in(formula)) and not _is_sure(formula)


def _has_served(formula: Node) -> bool:
    """Whether it is a law that let something be dropped, or an event that let something be taken out."""
    if formula.op == "eq" and all(atom.op == "indicator" for atom in formula.args[0].atoms()):
        return any(node.op == "E" for node in nodes_in(formula))
    return formula is TRUE or (formula.op == "all" and not formula.args[0].args[0].integer and has_draw(formula))


def _is_sure(formula: Node) -> bool:
    if formula.op != "all" or stated_dependence(formula):
        return False
    var = formula.args[0].args[0]
    return not var.integer and any(member.args[-1].atom is var for member in _outside_means(formula))


def _outside_means(term: Poly | Node) -> Iterator[Node]:
    if isinstance(term, Node) and term.op == "at":
        yield term
    if isinstance(term, Poly) or term.op not in ("E", "integrable", "independent"):
        yield from (member for part in parts(term) for member in _outside_means(part))
