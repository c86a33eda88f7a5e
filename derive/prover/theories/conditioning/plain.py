"""A goal at the usual outcome, as a goal on plain means.

Given G, each random variable is another one, and what is known is a constant. The prover is shown just that, under new
names, and the kernel then puts the conditional laws in for them. So all that it knows of means holds given G.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Iterator
from functools import partial
from itertools import islice
from typing import Any

from derive.kernel import Fact, assume, cut, generalize, instantiate, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, eq, ge, negate
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, briefly, by_cases
from derive.prover.core.families import families, is_about_indices, members_in, read_at
from derive.prover.core.instances import settle
from derive.prover.core.moves import Proof, followed, scaled
from derive.prover.core.normal_forms import carried, simplify
from derive.prover.core.outcomes import rewritten, with_atom
from derive.prover.core.remembering import remembered
from derive.prover.core.simplex import follows
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has,
    has_draw,
    has_means,
    is_chance,
    is_closed,
    is_conditional,
    nodes_in,
    parts,
)
from derive.prover.theories.conditioning.agreement import Agreement, instances_at, says_determined, stated_dependence
from derive.prover.theories.conditioning.information import Conditional, conditional, information_of, informations_in
from derive.prover.theories.conditioning.normal_forms import (
    Simplifier,
    at_a_value,
    at_seed,
    finite_from_known_part,
    for_every_seed,
    granted_given,
    last_terms_apart,
    same_with_known_part,
)
from derive.prover.theories.conditioning.present import PRESENT
from derive.prover.theories.conditioning.unfolding import by_increments
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, Usual, outermost_informations
from derive.prover.theories.probability.laws import by_laws
from derive.prover.theories.probability.mgf import exponent_of, mgf_bounds

MAX_BOUNDS, MAX_TIMES = 3, 3


class Plain:
    """`ctx` and `term` are the usual outcome's, under the new names. `restored` takes a fact back."""

    def __init__(self, usual: Usual) -> None:
        self.usual, self._values, self._drawn = usual, dict[Node, Poly | Node](), dict[Node, Node]()
        self._sources: dict[Node, Node] = {}  # The family that each new name stands for.
        simplifier, at = Simplifier(usual.var, usual.equations, tuple(usual.informations)), usual.ctx
        facts = [simplifier.fact(at, assume(event)) for event, _ in usual.events if event.op == "integrable"]
        for fact in facts:
            at.add(fact)
        goal, self._back, helpful = _simplified(simplifier, at, usual.term)
        facts += helpful + [simplifier.fact(at, assume(event)) for event, _ in usual.events if event.op != "integrable"]
        facts += [fact for formula, fact in at.known.items() if formula.op == "integrable" and not has_draw(formula)]
        facts += _on_events(at, goal)
        facts = [part for fact in facts for part in split(fact) if not _has_served(part.formula)]
        terms = (goal, *(fact.formula for fact in facts))
        self._given = {g: o.apply(g, as_poly(usual.var)) for term in terms for g in informations_in(term)}
        self.term = self.renamed(goal)
        has_plain_means = any(_is_plain(mean, self._drawn) for mean in nodes_in(self.term) if mean.op == "E")
        facts += [fact for g in outermost_informations(goal) or usual.informations for fact in self._sure_facts(g)]
        facts = [fact for fact in facts if has_plain_means or usual.var in fact.formula.free]
        self._facts = {self.renamed(fact.formula): fact for fact in facts}
        self._facts |= {self.renamed(fact.formula): fact for fact in self._sure_facts_here()}
        self.ctx = at.emptied()
        AT_AN_OUTCOME.set(self.ctx)
        names = usual.term.free.union(*[h.free for fact in usual.plain for h in fact.hypotheses]) - {usual.var}
        for fact in usual.plain:
            if fact.hypotheses and fact.formula.free <= names and _is_kept(fact.formula, has_plain_means):
                self.ctx.add(fact, stated=True)
        self.ctx.assumed = tuple(f for f in at.assumed if f in self.ctx.known or any(var.args[1] for var in f.free))
        for formula in self._facts:
            if has_draw(self.term) or not (formula.op == "all" and has_draw(formula)):
                self.ctx.add(assume(formula))

    def _sure_facts_here(self) -> Iterator[Fact]:
        """What holds at every outcome, at the present one. Not if it is about what is only seen under means."""
        known = {family for name, family in self._sources.items() if name not in self._drawn}
        unknown = set(self._sources.values()) - known
        for fact in (fact for fact in self.usual.plain if fact.formula.op == "all"):
            f, here = fact.formula.args[0], self.usual.var
            if f.args[0].integer or here in f.free or says_determined(f) or has_draw(f):
                continue
            if is_sure(fact.formula) or not known.isdisjoint(read_at(f.args[0], f)):
                parts = split(specialize(fact, as_poly(here)))
                yield from (part for part in parts if unknown.isdisjoint(read_at(here, part.formula)))

    def _sure_facts(self, information: Node) -> Iterator[Fact]:
        """What holds at every outcome, at those that agree with the present one."""
        at, present = self.usual.ctx, as_poly(self.usual.var)
        mean = Conditional(information, present, at.session.fresh(), ZERO)
        seed = at.session.fresh()
        agreement = Agreement.on(information, mean.var, present, granted_given(at, mean, self.usual.equations))
        self._given.setdefault(information, o.apply(information, present))
        if (member := agreement.known.atom) and member.op == "at" and len(member.args) > 2:  # Its family is not known.
            yield generalize(seed, at_seed(at, mean, seed, agreement.agreed))
        indices = (node.args[1] for node in nodes_in(self.usual.term) if node.op == "at" and len(node.args) == 3)
        times = list(dict.fromkeys(filter(is_closed, indices)))[:MAX_TIMES]
        for fact in self.usual.plain:
            if is_sure(fact.formula) and self.usual.var not in fact.formula.free:
                # A member may be known at one time and not at others, so each time in sight is taken by itself too.
                members = (part for time in times for part in instances_at(at, fact, [time], [as_poly(mean.var)]))
                for part in {f.formula: f for f in (specialize(fact, as_poly(mean.var)), *members)}.values():
                    if mean.var in (there := agreement.fact(at, part)).formula.free:
                        yield from filter(None, [for_every_seed(at, seed, at_seed(at, mean, seed, there))])

    def renamed(self, term: Any) -> Any:
        def change(atom: Node) -> Any:
            outcome = atom.args[-1].atom if atom.op in ("at", "member") else None
            if outcome is self.usual.var:
                name, indices = self._name(atom, None), [*map(self.renamed, atom.args[1:-1])]
                return o.BUILD[atom.op](name, *indices) if indices else as_poly(name)
            if not outcome or outcome.op != "draw" or self._given.get(outcome.args[0]) != outcome.args[1]:
                return None
            return o.BUILD[atom.op](self._name(atom, outcome), *map(self.renamed, atom.args[1:-1]), outcome.args[2])

        return rewritten(self.usual.ctx, term, self.usual.var, change)

    def _name(self, member: Node, draw: Node | None) -> Node:
        """The same one each time, so that what is worked out about it is shared."""
        family, mark = member.args[0], (draw.args[1].key + draw.args[0].key if draw else self.usual.var.key)
        name = variable(f"{family.args[0]}|{abs(mark + family.key)}", family.integer, family.args[2] - (not draw))
        if name not in self._values:
            places = [self.usual.ctx.session.fresh() for _ in range(name.args[2])]
            indices = [*map(as_poly, places[: family.args[2] - 1])]
            outcome = o.draw(draw.args[0], draw.args[1], as_poly(places[-1])) if draw else as_poly(self.usual.var)
            value = o.BUILD[member.op](family, *indices, outcome)
            for place in reversed(places):
                value = o.function(place, value)
            self._values[name], self._sources[name] = value, family
            self._drawn.update({name: draw.args[0]} if draw else {})
        return name

    def is_fixed(self, p: Poly) -> bool:
        return self._values.keys().isdisjoint(p.free)

    def restored(self, fact: Fact) -> Fact:
        proofs = [self._facts[formula] for formula in fact.hypotheses if formula in self._facts]
        return cut(instantiate(fact, self._values), *proofs)

    def lower_bound(self, exact: bool) -> Poly:
        """The term, a number, less those multiples of the hypotheses that take conditional means out of it."""
        own = outermost_informations(self.usual.term)
        drawn = {name for name, information in self._drawn.items() if information in own}
        settle(self.ctx)
        known = [fact.formula for fact in self.ctx.stated if fact.formula.op in (("eq",) if exact else ("eq", "ge"))]
        sure = (f.args[0].args for f in self._facts if f.op == "all" and f.args[0].args[1].op == "eq")
        known += [eq(o.expectation(o.function(var, body.args[0]))) for var, body in sure if len(families(body)) == 1]
        known = [formula for formula in known if formula.args]
        means = {
            atom
            for formula in known
            for atom in formula.args[0].atoms()
            if atom.op == "E" and not drawn.isdisjoint(atom.free)
        }
        ranked = sorted(means, key=lambda mean: (-len(next(iter(mean.args[-1].args[1].terms))), mean.key))
        p = self._without(self.term, ranked, known)
        for mean in [a for a in p.atoms() if not has_draw(a) and has_means(a)]:
            value = self._without(simplify(self.ctx, as_poly(mean)).poly, ranked, [f for f in known if f.op == "eq"])
            if not has_means(value):  # A law has given it.
                p = with_atom(self.ctx, p, mean, value)
        return o.substitute(p, self._values)

    def _without(self, p: Poly, means: list[Node], known: list[Node]) -> Poly:
        for mean in means:
            for formula in (formula for formula in known if (mean,) in formula.args[0].terms):
                q = formula.args[0]
                weight = divide(p, (mean,))[0] * (1 / q.terms[mean,])
                if weight.terms and (formula.op == "eq" or briefly(self.ctx, ge(weight))):
                    p -= weight * q
                    p -= divide(p, (mean,))[0] * (1 / q.terms[mean,]) * q * int(formula.op == "eq")
        return p

    def proof(self) -> Proof:
        """Of the usual outcome's term, a formula, at that outcome."""
        ctx = self.ctx
        if samples := ctx.session.samples:
            samples.define(self._values, self._facts)
        if not ctx.may_hold(self.term):
            return None
        if not (clause := _guarded_hypothesis(ctx, self.term)):
            return self._back(self.restored((yield from _needed(ctx, self.term))))
        proofs = {}
        for case in clause.formula.args:
            proofs[case] = yield from _needed(ctx.cached(Context.assuming, case) or ctx, self.term)
        return (fact := by_cases(clause, self.term, proofs.get)) and self._back(self.restored(fact))


def _on_events(ctx: Context, goal: Poly | Node) -> Iterator[Fact]:
    """A mean given an integer is one on an event, where the hypotheses have the chances of its values."""
    stated = [
        atom
        for formula in ctx.assumed
        for atom in nodes_in(formula)
        if atom.op == "E" and is_chance(atom) and not has_draw(atom)
    ]
    for mean in filter(is_conditional, closed_nodes(goal, "E")):
        information = information_of(mean)
        if information.args[1].integer and any(families(atom) <= families(information) for atom in stated):
            yield from filter(None, [at_a_value(ctx, mean.args[0])])


def _needed(ctx: Context, goal: Node) -> Generator[tuple[Context, Node], Fact, Fact]:
    if fact := ctx.cached(_by_mgf, goal) or ctx.cached(_by_a_law, goal):
        return fact
    return (yield (ctx.session.samples and ctx.cached(_with_consequences, goal)) or ctx, goal)


def _guarded_hypothesis(ctx: Context, goal: Node) -> Fact | None:
    """One that bounds a mean of the goal only where what is known meets a condition."""
    means = set(closed_nodes(goal, "E"))
    for clause in (clause for clause in ctx.clauses if len(clause.formula.args) == 2):
        guard, main = sorted(clause.formula.args, key=lambda case: case.height)
        is_on_outcomes = not guard.height and any("|" in var.args[0] for var in guard.free)
        if is_on_outcomes and main.op in COMPARISONS and not means.isdisjoint(main.args[0].atoms()):
            return clause
    return None


def _with_consequences(ctx: Context, goal: Node) -> Context:
    """The search for a chain begins with these, but only for the claim itself."""
    known = ctx.child()
    for fact in [fact for draw in ctx.knowledge.consequences for fact in draw(known, goal)] if goal.args else ():
        known.add(fact, stated=True)
    return known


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


def _by_a_law(ctx: Context, goal: Node) -> Fact | None:
    """Nor does a mean over the values of one variable."""
    for value, proof, *_ in islice(by_laws(ctx, goal.args[0]), 1) if goal.op in ("ge", "eq") else ():
        if rest := ctx.session.within(BUDGETS[LINEAR], ctx.prove, o.BUILD[goal.op](value), NORMAL):
            return (fact := followed(proof(), NORMAL)) and follows(goal, rest, fact)
    return None


def _simplified(
    simplifier: Simplifier, ctx: Context, term: Any
) -> tuple[Any, Callable[[Fact], Fact | None], list[Fact]]:
    """(the term with its conditional means in normal form, the way back to a fact of the term, facts to help)."""
    if isinstance(term, Poly):
        return last_terms_apart(ctx, simplifier.rewritten(ctx, term)).poly, lambda fact: fact, []
    if term.op in COMPARISONS:
        step = by_increments(ctx, term.args[0], simplifier.var).then(partial(simplifier.rewritten, ctx))
        step = last_terms_apart(ctx, step)
        return o.BUILD[term.op](step.poly), lambda fact: carried(term, fact, step.fact), []
    if term.op == "integrable" and (mean := conditional(ctx, term.args[0])):
        other, equal = same_with_known_part(ctx, mean, term.args[0], simplifier.usual)
        return o.integrable(other), partial(finite_from_known_part, ctx, term.args[0], other, equal), []
    return term, lambda fact: fact, [simplifier.rewritten(ctx, as_poly(mean)).fact for mean in closed_nodes(term, "E")]


def plainly(ctx: Context, outcome: Node, term: Poly | Node) -> Plain | None:
    return remembered(ctx, _plainly, outcome, term)


def _plainly(ctx: Context, outcome: Node, term: Poly | Node) -> Plain:
    return Plain(Usual(ctx, outcome, term))


def almost_sure(ctx: Context, event: Node) -> Proof:
    """That the event, at the outcome `PRESENT`, fails with probability 0."""
    plain = plainly(ctx, PRESENT, event)
    fact = (yield from plain.proof()) if plain else None
    return plain.usual.closed(fact) if plain and fact else None


def almost_sure_by(ctx: Context, event: Node, facts: list[Fact]) -> Proof:
    """The same, with these facts as further hypotheses."""
    last = yield from almost_sure(ctx.assuming(*[fact.formula for fact in facts]), event)
    return last and cut(last, *facts)


def proved_almost_surely(ctx: Context, event: Node, effort: int) -> Fact | None:
    return followed(almost_sure(ctx, event), effort)


def _is_plain(mean: Node, drawn: Collection[Node]) -> bool:
    var = mean.args[0].args[0]
    return any(member.args[0] not in drawn for member in members_in(mean, var))


def _is_kept(formula: Node, has_plain_means: bool) -> bool:
    if has_draw(formula) or is_on_ranges(formula) or says_determined(formula) or says_determined(negate(formula)):
        return False
    if any(node.op == "some" and not node.integer for node in nodes_in(formula)):
        return False
    return has_plain_means or not (_is_on_means(formula) or is_sure(formula))


def _is_on_means(formula: Node) -> bool:
    return has(formula, "E", "integrable", "independent") and not is_sure(formula)


def _has_served(formula: Node) -> bool:
    """Whether it is a law that let something be dropped, or an event that let something be taken out."""
    if formula.op == "eq" and all(atom.op == "indicator" for atom in formula.args[0].atoms()):
        return has_means(formula)
    return formula is TRUE or (formula.op == "all" and not formula.args[0].args[0].integer and has_draw(formula))


def is_sure(formula: Node) -> bool:
    if formula.op != "all" or stated_dependence(formula):
        return False
    var = formula.args[0].args[0]
    return not var.integer and any(member.args[-1].atom is var for member in _outside_means(formula))


def _outside_means(term: Poly | Node) -> Iterator[Node]:
    if isinstance(term, Node) and term.op == "at":
        yield term
    if isinstance(term, Poly) or term.op not in ("E", "integrable", "independent"):
        yield from (member for part in parts(term) for member in _outside_means(part))


def is_on_ranges(formula: Node) -> bool:
    """Such as that every index in a hypothesis is in range."""
    return (
        formula.op == "all"
        and is_about_indices(formula)
        and all(n.op not in ("at", "member") for n in nodes_in(formula))
    )
