"""A place at which random terms are rewritten: one outcome, and the almost sure events that may be assumed there."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from derive.kernel import TRUTH, Fact, assume, instantiate, resolve, specialize, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import either, eq, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.normal_forms import BASIC, MEANS_KEPT, Equal, simplify
from derive.prover.core.null_events import Almost, concluded_almost, null, restated, throughout
from derive.prover.core.outcomes import integrable_as, usual_outcome
from derive.prover.core.structure import has, has_draw, nodes_in
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.information import given

Information = Node | None  # None stands for a plain mean.
Later = Callable[[], Fact | None]
FINITE_WORK = 2_500


def is_pointwise(formula: Node) -> bool:
    others = (node.op in ("E", "integrable", "independent") for node in nodes_in(formula))
    return not (any(others) or says_determined(formula))


def mark_basic_families(ctx: Context, hypotheses: Iterable[Node]) -> None:
    """Independence, dependence and conditional means are stated of these, so an equation had better define another."""
    for formula in hypotheses:
        nodes = [
            node for node in nodes_in(formula) if node.op in ("independent", "E") and (node.op != "E" or has_draw(node))
        ]
        for family in families(formula) if says_determined(formula) else {var for n in nodes for var in families(n)}:
            if not has(formula, "integrable"):
                BASIC.add(ctx, family)


@dataclass
class Site:
    """`here` is about the outcome `var`, and `outer` about none. A fact from `here` may assume the `events`.

    An event is proved only once a fact that assumes it is closed, and a variable shown integrable only when asked.
    """

    outer: Context
    here: Context
    var: Node
    events: dict[Node, Almost]
    indices: tuple[Node, ...] = ()
    promised: dict[Poly, Later] = field(default_factory=dict)

    @staticmethod
    def of(ctx: Context) -> Site:
        at = usual_outcome(ctx)
        MEANS_KEPT.set(here := ctx.emptied())
        mark_basic_families(here, ctx.assumed)
        for fact in [fact for formula, fact in ctx.known.items() if formula in fact.hypotheses]:
            for part in split(fact):
                here.add(part if is_pointwise(part.formula) else None, stated=True)
        events = {almost.event: Almost(almost.event, cache(almost.proof)) for almost in at.events}
        for event in events:
            here.add(assume(event))
        return Site(ctx.child(), here, at.var, events)

    @cached_property
    def _numbers(self) -> Context:
        MEANS_KEPT.set(ctx := self.outer.only(lambda formula: not is_pointwise(formula) or not families(formula)))
        return ctx

    def without_quotients(self, p: Poly) -> Equal:
        """A number, with each chance cancelled against itself as a divisor."""
        divisors = {
            a for m in p.terms for x in m if x.op == "inverse" for a in x.args[0].atoms() if a.op == "E" and a in m
        }
        return simplify(self._numbers, p) if divisors else Equal(p, TRUTH)

    def variable(self, p: Poly) -> Node:
        return o.function(self.var, p)

    def mean(self, p: Poly, information: Information) -> Poly:
        return given(self.variable(p), information, self.var) if information else o.expectation(self.variable(p))

    def drawn(self, information: Information) -> tuple[Node, Poly]:
        """The variable that a mean is taken over, and the outcome that it stands for."""
        seed = self.outer.session.fresh()
        if not information:
            return seed, as_poly(seed)
        return seed, o.draw(information, o.apply(information, as_poly(self.var)), as_poly(seed))

    def granted(self, event: Node, proof: Later) -> Fact:
        """The event at this outcome. The proof gives that it holds almost surely."""
        self.events.setdefault(event, Almost(event, cache(lambda: restated(self.outer, self.var, event, proof()))))
        return assume(event)

    def is_sure(self, fact: Fact) -> bool:
        return not any(self.var in hypothesis.free for hypothesis in fact.hypotheses)

    def closed(self, fact: Fact | None) -> Fact | None:
        return concluded_almost(self.outer, self.var, fact, list(self.events.values()))

    def surely(self, fact: Fact) -> Fact | None:
        """Of a fact that is not about the outcome."""
        if self.is_sure(fact):
            return fact
        (known := self.outer.emptied()).add(usual := self.closed(fact))
        return usual and known.prove(fact.formula, LINEAR)

    def under_mean(self, p: Poly, step: Equal, information: Information) -> Equal | None:
        """Variables that are almost surely equal have one mean, and one is integrable if the other is."""
        ctx, gap, value = self.outer, self.variable(p - step.poly), self.mean(step.poly, information)
        self.promised.setdefault(step.poly, partial(self._finite_as, p, step))
        if self.is_sure(step.fact):
            seed, outcome = self.drawn(information)
            fact = MEAN.lift_identity(ctx, seed, instantiate(step.fact, {self.var: outcome}))
        elif not information:
            fact = with_proofs(ctx, ctx.instance("mean_almost_zero", X=gap), self.closed(step.fact))
        else:
            fact = self.granted(
                eq(self.mean(p, information) - value),
                lambda: with_proofs(
                    ctx, ctx.instance("given_almost_zero", X=gap, Y=information), self.closed(step.fact)
                ),
            )
        return fact and Equal(value, fact)

    def _finite_as(self, p: Poly, step: Equal) -> Fact | None:
        if not (finite := self.finite(p, search=len(p.terms) == 1)):
            return None
        if self.is_sure(step.fact):
            return integrable_as(self.outer, self.var, step.poly, p, step.fact, finite)
        instance = self.outer.instance("integrable_almost_same", X=self.variable(p), Y=self.variable(step.poly))
        return with_proofs(self.outer, instance, finite, self.closed(step.fact))

    def finite(self, p: Poly, search: bool = True) -> Fact | None:
        ctx, goal = self.outer, o.integrable(self.variable(p))
        if goal not in ctx.known and p in self.promised:
            ctx.add(self.promised.pop(p)())
        if goal in ctx.known or not search:
            return ctx.known.get(goal)
        if any(atom.op != "indicator" and self.var in atom.free for atom in p.atoms()):
            self.keep_promises(p)
        ctx.add(fact := ctx.session.within(FINITE_WORK, ctx.prove, goal, LINEAR))
        return fact

    def finite_factor(self, x: Poly, other: Poly) -> Fact | None:
        """Of an integrable product of independent factors."""
        instance = self.outer.instance("integrable_factor", X=self.variable(other), Y=self.variable(x))
        return self.outer.session.within(FINITE_WORK, partial(with_proofs, effort=NORMAL), self.outer, instance)

    def keep_promises(self, p: Poly) -> None:
        """Show those variables integrable that have a random factor in common with p."""
        atoms = {atom for atom in p.atoms() if self.var in atom.free and families(atom)}
        for q in [q for q in self.promised if not atoms.isdisjoint(q.atoms())]:
            self.finite(q, search=False)

    def for_each(self, lo: Poly, hi: Poly) -> tuple[Site, Node]:
        outer, index = self.outer.child().for_each(lo, hi)
        here = self.here.assuming(within(as_poly(index), lo, hi))
        here.bound = index
        return Site(outer, here, self.var, dict(self.events), (*self.indices, index)), index

    def assuming(self, case: Node) -> Site:
        return Site(self.outer.assuming(case), self.here.assuming(case), self.var, dict(self.events), self.indices)

    def from_each(self, inner: Site, lo: Poly, hi: Poly, fact: Fact) -> Fact:
        """A fact of `for_each`, under events of this site."""
        if not self._lacks_events(fact):
            return fact
        index = inner.indices[-1]
        each = Almost(fact.formula, partial(inner.closed, fact))
        always = self.granted(*throughout(self.outer, self.var, index, lo, hi, each))
        return resolve(specialize(always, as_poly(index)), *split(assume(within(as_poly(index), lo, hi))))

    def from_case(self, inner: Site, case: Node, fact: Fact) -> Fact:
        """A fact of `assuming`, under events of this site."""
        if not self._lacks_events(fact):
            return fact
        event = either(negate(case), fact.formula)

        def in_case(side: Node) -> Fact | None:
            return inner.closed(weaken(fact if side is case else assume(side), event))

        proof = partial(on_each_side, case, null(self.var, event), in_case)
        return resolve(self.granted(event, proof), assume(case))

    def _lacks_events(self, fact: Fact) -> bool:
        return any(self.var in hypothesis.free and hypothesis not in self.events for hypothesis in fact.hypotheses)
