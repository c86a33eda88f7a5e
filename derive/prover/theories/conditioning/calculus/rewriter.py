"""The rewriting itself: terms at an outcome, the hypotheses as rules, and what is known taken out of a mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine, resolve, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, eq, ne, negate
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.instances import settle, trimmed
from derive.prover.core.normal_forms import Equal, replaced, simplify, solved_for
from derive.prover.core.outcomes import with_atom
from derive.prover.core.rewriting import by_random_factor, pieces_of
from derive.prover.core.simplex import follows
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has_draw,
    has_fixed_range,
    has_means,
    is_closed,
    is_conditional,
    nodes_in,
    parts,
    poly_of,
    quotient,
    varying_part,
)
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.agreement import is_determined
from derive.prover.theories.conditioning.calculus.sites import Information, Site
from derive.prover.theories.conditioning.calculus.values import by_two_values, of_product
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.information import Conditional, conditional, information_of
from derive.prover.theories.conditioning.normal_forms import agreeing_draw, at_a_value
from derive.prover.theories.conditioning.usual import instantiate_times, outside_information

MAX_DEPTH, CHANCE_WORK = 14, 2_500
Part = tuple[Poly, Equal]  # Some terms of a variable, and the normal form of their mean.


class Ways(NamedTuple):
    """What is tried in turn: on a conditional mean, on a plain one, and on a sum or a maximum."""

    given: Sequence[Callable[[MeanCalculus, Poly, Node], Part | None]]
    plain: Sequence[Callable[[MeanCalculus, Poly, None], Part | None]]
    ranged: Sequence[Callable[[MeanCalculus, Node], Equal | None]]


@dataclass
class Progress:
    """What the rewriters of all sites share. `steps` counts those that are more than linearity."""

    indices: frozenset[Node]  # The random indices over whose values a mean is spread.
    kept: set[Node] = field(default_factory=set)  # Conditional means to treat as if a hypothesis spoke of them.
    steps: int = 0
    depth: int = 0


@dataclass
class MeanCalculus(AtomRewriter):
    site: Site
    progress: Progress
    ways: Ways
    rules: dict[Monomial, Equal] = field(default_factory=dict)  # What hypotheses say conditional means are.
    spoken: set[Node] = field(default_factory=set)  # The others that they hold.
    read: set[Node] = field(default_factory=set)
    done: dict[Node, Equal | None] = field(default_factory=dict)
    may_split: bool = True

    def __post_init__(self) -> None:
        self.var = self.site.var

    def at(self, site: Site) -> MeanCalculus:
        return replace(self, site=site, rules={**self.rules}, spoken={*self.spoken}, read={*self.read}, done={})

    def normal(self, p: Poly) -> Equal:
        return self.rewritten(self.site.here, p)

    # Terms at the outcome

    def touches(self, term: Poly | Node) -> bool:
        return self.var in term.free or has_means(term)

    def rewritten(self, ctx: Context, p: Poly) -> Equal:
        if self.var not in p.free:
            return super().rewritten(ctx, p).then(self.site.without_quotients)
        step = self._products(p).then(partial(simplify, self.site.here)).then(partial(super().rewritten, ctx))
        return Equal(p, TRUTH) if step.poly == p else step.then(self.normal) if self._is_open(step.poly) else step

    def _is_open(self, p: Poly) -> bool:
        return self._products(p).poly != p or simplify(self.site.here, p).poly != p

    def _products(self, p: Poly) -> Equal:
        here = self.site.here
        here.mention(p)
        settle(here)
        steps = [
            (c, m, here.cached(of_product, self.var, m) or self._by_a_rule(m)) for m, c in p.terms.items() if len(m) > 1
        ]
        if not (facts := [(c, step.fact) for c, _, step in steps if step]):
            return Equal(p, TRUTH)
        self.progress.steps += 1
        return Equal(p + linear((c, step.poly - poly_of(m)) for c, m, step in steps if step), combine(facts))

    def _by_a_rule(self, monomial: Monomial) -> Equal | None:
        """A hypothesis may give a mean only on an event."""
        rests = ((quotient(monomial, lead), step) for lead, step in self.rules.items() if len(lead) > 1)
        return next((weighted(poly_of(rest), step) for rest, step in rests if rest is not None), None)

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if atom not in self.done and self.progress.depth < MAX_DEPTH:
            self.done[atom] = None  # A rewriting that comes back to this atom stops there.
            self.progress.depth += 1
            try:
                step = self._of_atom(ctx, atom)
            finally:
                self.progress.depth -= 1
            self.done[atom] = step if step and step.poly != as_poly(atom) else None
        return self.done.get(atom)

    def _of_atom(self, ctx: Context, atom: Node) -> Equal | None:
        if atom.op in ("draw", "code"):
            return None
        if atom.op == "E":
            return self._of_mean(atom)
        if step := by_two_values(self.site.here, self.var, atom) or self._named(atom):
            self.progress.steps += 1
            return step.then(self.normal)
        is_ranged = atom.op in ("sum", "prod", "greatest") and has_fixed_range(atom, self.var)
        if not is_ranged:
            return self._arguments(ctx, atom)
        return self.parts(ctx, atom) or next(filter(None, (way(self, atom) for way in self.ways.ranged)), None)

    def each_term(self, ctx: Context, lo: Poly, hi: Poly, f: Node) -> tuple[Node, Equal]:
        inner, index = self.site.for_each(lo, hi)
        step = self.at(inner).normal(o.apply(f, as_poly(index)))
        return index, step._replace(fact=self.site.from_each(inner, lo, hi, step.fact))

    def _of_mean(self, atom: Node) -> Equal | None:
        if not is_conditional(atom):
            return None if self.var in atom.free else self.mean(o.apply(atom.args[0], as_poly(self.var)))
        if self.var not in atom.free:
            return self._given_a_value(atom)
        return self._given(atom, x, information_of(atom)) if (x := self.variable_of(atom)) else None

    def variable_of(self, atom: Node) -> Poly | None:
        mean = conditional(self.site.outer, atom.args[0])
        is_plain = mean and mean.outcome.atom is self.var and self.var not in mean.body.free | mean.information.free
        return o.apply(mean.variable, as_poly(self.var)) if mean and is_plain else None

    # Hypotheses

    def stated(self, about: Poly | None = None) -> list[Fact]:
        here = self.site.here
        if about:
            here.mention(about)
        settle(here)
        facts = [trimmed(here, fact) or fact for fact in about_means(here.stated)]
        # An instance at an index that may be out of range says nothing, and would lead on to the next.
        return [f for f in facts if f.formula.op != "or" or all(self.var in part.free for part in f.formula.args)]

    def _named(self, member: Node) -> Equal | None:
        """A name for something compound that holds conditional means."""
        for fact in self.stated(as_poly(member)) if member.op == "at" else ():
            if (step := definition_in(fact)) and step[0] is member:
                return step[1]
        return None

    def _learn(self, information: Node) -> None:
        """Put the hypotheses given this in normal form, the simplest first, and solve each equation for a mean."""
        stated = (fact for fact in self.stated() if fact.formula not in self.read and not definition_in(fact))
        facts = [fact for fact in stated if information in informations_of(fact.formula)]
        self.read.update(fact.formula for fact in facts)
        for fact in sorted(facts, key=lambda fact: (fact.formula.op != "eq", len(nodes_in(fact.formula)))):
            draft = replace(self, done={})
            fact = draft.fact(self.site.here, _unguarded(self.site.here, fact))
            p = fact.formula.args[0] if fact.formula.op == "eq" else ZERO
            mean = max(filter(is_conditional, p.atoms()), key=self._size, default=None)
            terms = sorted((m for m in p.terms if mean in nodes_in(poly_of(m))), key=len)
            if mean and all(m.count(mean) == 1 for m in terms) and (step := solved_for(terms[-1], fact)):
                self.rules[terms[-1]] = step
            self.spoken.update(
                m for m in closed_nodes(fact.formula, "E") if is_conditional(m) and (m,) not in self.rules
            )

    def _size(self, mean: Node) -> tuple[int, int, int, int]:
        degree = max(map(len, mean.args[0].args[1].terms))
        length = sum(end.terms.get((), 0) for node in nodes_in(mean) if node.op == "code" for end in node.args[1:2])
        return len(families(information_of(mean))), int(length), degree * 100 + len(nodes_in(mean)), mean.key

    # Conditional means

    def _given(self, atom: Node, x: Poly, information: Node) -> Equal | None:
        site = self.site
        if step := self._taken_out(x, Equal(x, TRUTH), information):
            return step.then(self.normal)
        if (same := self.normal(x)).poly != x:
            return (step := site.under_mean(x, same, information)) and step.then(self.normal)
        if (named := self._with_names_known(x, information)) and (step := self._taken_out(x, named, information)):
            return step.then(self.normal)
        site.here.mention(as_poly(atom))
        instantiate_times(site.here, as_poly(atom))
        self._learn(information)
        if (atom,) in self.rules:
            self.progress.steps += 1
            return self.rules[atom,].then(self.normal)
        return next((found[1] for way in self.ways.given if (found := way(self, x, information))), None)

    def is_known(self, p: Poly, information: Node) -> Fact | None:
        return is_determined(self.site.outer, self.site.variable(p), information)

    def _taken_out(self, x: Poly, same: Equal, information: Node) -> Equal | None:
        """Of x, which is almost surely this other product."""
        site, (monomial,) = self.site, same.poly.terms
        facts = {piece: self.is_known(piece, information) for piece in pieces_of(monomial) if self.var in piece.free}
        step = Equal(site.mean(x, information), TRUTH) if same.poly == x else site.under_mean(x, same, information)
        if not step or not any(facts.values()):
            return None
        seed, outcome = site.drawn(information)
        agreed = agreeing_draw(site.outer, Conditional(information, as_poly(self.var), seed, ZERO), seed)
        moved, steps = o.substitute(same.poly, {self.var: outcome}), []
        rest, (done,) = list(facts), by_random_factor(self.var, same.poly).values()
        for piece, fact in facts.items():
            rest.remove(piece)
            if fact:
                equal = resolve(specialize(specialize(fact, as_poly(self.var)), outcome), agreed)
                steps.append((done * o.substitute(o.product(rest), {self.var: outcome}), equal))
            done *= piece if fact else o.substitute(piece, {self.var: outcome})
        lifted = (fact := follows(eq(moved - done), combine(steps))) and MEAN.lift_identity(site.outer, seed, fact)
        self.progress.steps += 1
        return lifted and step.then(lambda _: Equal(o.expectation(o.function(seed, done)), lifted))

    def _with_names_known(self, x: Poly, information: Node) -> Equal | None:
        """A name for a conditional mean is only almost surely known. The mean itself surely is."""
        step = Equal(x, TRUTH)
        for name in dict.fromkeys(n for n in outside_information(x) if n.op == "at" and n.args[-1].atom is self.var):
            values = filter(None, (solved_for(name, fact) for fact in self.stated())) if is_closed(name) else ()
            value = next((v for v in values if len(v.poly.terms) == 1 and self.is_known(v.poly, information)), None)
            if value and not self.is_known(as_poly(name), information):
                build = partial(_outside_draws, self.site.here, step.poly, name)
                step = step.then(lambda _: replaced(self.site.here, build, as_poly(name), value))  # noqa: B023
        return step if step.poly != x and len(step.poly.terms) == 1 else None

    def _given_a_value(self, atom: Node) -> Equal | None:
        ctx = self.site.outer
        if not (fact := at_a_value(ctx, atom.args[0])) or not fact.formula.args:
            return None
        chance = divide(fact.formula.args[0], (atom,))[0]
        likely = ctx.session.within(CHANCE_WORK, ctx.prove, ne(chance), NORMAL)
        if not (one := with_proofs(ctx, ctx.instance("inverse", x=chance), likely)):
            return None
        return self.again(ctx, atom, combine([(o.inverse(chance), fact), (-as_poly(atom), one)]))

    # Plain means, and what holds of both kinds

    def mean(self, q: Poly, information: Information = None) -> Equal:
        """The normal form of the mean of q. The terms of a plain mean go together, as only their sum may be finite."""
        site = self.site
        step, same = Equal(site.mean(q, information), TRUTH), self.normal(q)
        if same.poly != q:
            if not (moved := site.under_mean(q, same, information)):
                return step
            step, q = moved, same.poly
        if information:
            return step.then(self.normal)
        while (q := varying_part(q, self.var)).terms:
            site.outer.session.spend(20)
            if not (found := next(filter(None, (way(self, q, None) for way in self.ways.plain)), None)):
                break
            part, value = found
            gap = site.mean(part, None) - value.poly
            step, q = Equal(step.poly - gap, combine([(1, step.fact), (1, value.fact)])), q - part
        return step

    def deeper(self, q: Poly, information: Information) -> Equal:
        if self.progress.depth >= MAX_DEPTH:
            return Equal(self.site.mean(q, information), TRUTH)
        self.progress.depth += 1
        try:
            return self.mean(q, information)
        finally:
            self.progress.depth -= 1

    def terms(self, q: Poly) -> list[tuple[Poly, Poly]]:
        return list(by_random_factor(self.var, q).items())


def about_means(facts: Iterable[Fact]) -> list[Fact]:
    """Those that come from hypotheses on conditional means, and not from the axioms of an operator."""
    return [fact for fact in facts if has_draw(fact.formula) and any(map(has_draw, fact.hypotheses))]


def _unguarded(ctx: Context, fact: Fact) -> Fact:
    """An equation that holds on an event, times the indicator of that."""
    main = [part for part in disjuncts(fact.formula) if has_draw(part)]
    if fact.formula.op != "or" or len(main) != 1 or main[0].op != "eq":
        return fact
    event = both(*[negate(part) for part in fact.formula.args if part is not main[0]])
    instance = families(event) and ctx.instance("zero_where", S=lambda _: event, z=0, x=main[0].args[0])
    return with_proofs(ctx, instance or None, fact) or fact


def weighted(weight: Poly, step: Equal) -> Equal:
    return step if weight == ONE else Equal(weight * step.poly, combine([(weight, step.fact)]))


def _outside_draws(ctx: Context, p: Poly, member: Node, value: Poly) -> Poly:
    """A product with a value for the member, but not in its conditional means."""
    ((monomial, c),) = p.terms.items()
    return (
        o.product(as_poly(a) if is_conditional(a) else with_atom(ctx, as_poly(a), member, value) for a in monomial) * c
    )


def outside_means(term: Poly | Node) -> Iterator[Node]:
    """The conditional means that stand under no other mean."""
    if isinstance(term, Node) and term.op in ("E", "integrable"):
        yield from [term] if term.op == "E" and is_conditional(term) else []
    elif has_draw(term):
        yield from (mean for part in parts(term) for mean in outside_means(part))


def informations_of(term: Poly | Node, closed: bool = True) -> list[Node]:
    """Those that are the same throughout the term, or else those that vary with an index."""
    return [g for g in dict.fromkeys(map(information_of, outside_means(term))) if is_closed(g) == closed]


def definition_in(fact: Fact) -> tuple[Node, Equal] | None:
    """(a name, its value), if the fact gives it by more than one conditional mean alone, and it is in none of them."""
    if fact.formula.op != "eq":
        return None
    p, means = fact.formula.args[0], list(outside_means(fact.formula))
    if len(means) == 1 and (means[0],) in p.terms and sum(means[0] in nodes_in(poly_of(m)) for m in p.terms) == 1:
        return None
    names = [m[0] for m in p.terms if len(m) == 1 and m[0].op == "at"]
    steps = ((name, solved_for(name, fact)) for name in names if len(names) == 1)
    return next(((name, step) for name, step in steps if step and name.args[0] not in step.poly.free), None)
