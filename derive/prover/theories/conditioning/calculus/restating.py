"""A problem with every mean in normal form. What is left of conditioning in it is then only some random numbers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

from derive.kernel import TRUTH, Fact, cut
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, ge
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, all_proved, in_order
from derive.prover.core.families import families, independent_families
from derive.prover.core.knowledge import Run
from derive.prover.core.normal_forms import carried, simplify
from derive.prover.core.null_events import null
from derive.prover.core.outcomes import almost_surely, event_of, states_an_event, usual_outcome
from derive.prover.core.session import OUTERMOST
from derive.prover.core.signs import Positive, cleared, times
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import (
    closed_nodes,
    has,
    has_draw,
    has_means,
    is_chance,
    is_closed,
    is_conditional,
    nodes_in,
)
from derive.prover.core.totals import MEAN
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.conditioning.averages import is_about_means
from derive.prover.theories.conditioning.calculus import expansions, laws, towers
from derive.prover.theories.conditioning.calculus.hypotheses import (
    at_hand,
    means_of_bounds,
    normal_form,
    restated_hypothesis,
    total_chances,
)
from derive.prover.theories.conditioning.calculus.rewriter import MeanCalculus, Progress, Ways
from derive.prover.theories.conditioning.calculus.sites import Later, Site, mark_basic_families
from derive.prover.theories.conditioning.normal_forms import IN_ITS_OWN_RIGHT, kind_of
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME
from derive.prover.theories.probability.independence import has_independence
from derive.prover.theories.probability.laws import says_identical

Claims = Callable[[Context, Node], Run | None]
NORMALISING_WORK = 20_000
WAYS = Ways(
    given=(
        expansions.peeled,
        laws.dropped,
        towers.down_a_tower,
        towers.up_a_tower,
        expansions.over_terms,
        expansions.over_values,
        laws.given_less,
        laws.given_as_its_like,
        expansions.in_order,
    ),
    plain=(
        towers.down_a_tower,
        expansions.on_events,
        towers.up_a_tower,
        laws.in_factors,
        expansions.over_terms,
        expansions.over_values,
        laws.as_its_like,
        expansions.in_order,
    ),
    ranged=(expansions.over_all_values, expansions.out_of_a_maximum),
)
EXACT = WAYS._replace(plain=(*WAYS.plain, laws.over_factors))  # A bound is better found on the whole of a product.
_TRIED: Marks[Node] = Marks()
_EFFORTS: Memo[int, None] = Memo()  # Those that have been reached.


def with_normal_means(claims: Claims) -> Claims:
    """The restated problem goes first, except in a long search. On the claim it costs the other methods no work."""

    def restated(ctx: Context, goal: Node, effort: int) -> Fact | None:
        session, before = ctx.session, ctx.session.work
        _EFFORTS.of(session)[effort] = None
        if session.depth >= OUTERMOST:
            problem = ctx.cached(_restated, goal) if effort >= NORMAL else None
            return problem.prove(effort, 0) if problem else None
        session.limit += (extra := NORMALISING_WORK + _work_for(goal, effort))
        problem = ctx.cached(_restated, goal)
        fact = problem.prove(effort, 1) if problem else None
        session.limit += session.work - before - extra
        return fact

    def run(ctx: Context, goal: Node, effort: int) -> Fact | None:
        written = ctx.cached(_as_written, goal) or ctx
        # Most strict goals say that a claim is defined, and are plain. Where the normal form helps, it does so early.
        if goal.op == "gt" or effort > (NORMAL + 1 if goal.op == "eq" else NORMAL):
            return written.prove(goal, effort) or (restated(ctx, goal, effort) if effort >= NORMAL else None)
        return restated(ctx, goal, effort) or written.prove(goal, effort)

    return lambda ctx, goal: run if _is_due(ctx, goal) else claims(ctx, goal)


def _work_for(goal: Node, effort: int) -> int:
    """For the restated problem. An equation is two inequalities, and the first try is cheap enough to have as much."""
    return BUDGETS[effort] if effort > NORMAL and goal.op != "eq" else 2 * BUDGETS[max(effort, NORMAL)]


def _as_written(ctx: Context, goal: Node) -> Context:
    ctx = ctx.child()
    for node in (goal, ge(goal.args[0]), ge(-goal.args[0]), *nodes_in(goal)):
        _TRIED.add(ctx, node)
    return ctx


def _is_due(ctx: Context, goal: Node) -> bool:
    """On the claim, and on a step of a chain that has brought in a new moment."""
    session = ctx.session
    if session.lemmas_before or _TRIED.has(ctx, goal) or goal.op == "ne" or not is_about_means(ctx, goal):
        return False
    is_in_a_chain = session.depth == OUTERMOST + 1 and NORMAL + 1 in _EFFORTS.of(session)
    new = (mean for mean in closed_nodes(goal, "E") if not is_chance(mean) and not _TRIED.has(ctx, mean))
    if session.depth >= OUTERMOST and not (is_in_a_chain and any(new)):
        return False
    formulas = (goal, *ctx.assumed)
    divisors = (atom for f in formulas for n in nodes_in(f) if n.op == "inverse" for atom in n.args[0].atoms())
    return any(map(has_draw, formulas)) or has_independence(ctx) or any(map(is_chance, divisors))


def _restated(ctx: Context, goal: Node) -> Restated | None:
    problem = Restated(ctx, goal)
    return problem if ctx.session.within(NORMALISING_WORK, problem.is_simpler) else None


class Restated:
    def __init__(self, ctx: Context, goal: Node) -> None:
        self.goal, self.site = goal, Site.of(ctx)
        self.calculus = MeanCalculus(
            self.site, Progress(_indices_with_laws(ctx, goal)), EXACT if goal.op == "eq" else WAYS
        )
        self.event = event_of(self.site.var, goal) if has_draw(goal) else None
        self.sources = [
            fact for formula, fact in ctx.known.items() if formula in fact.hypotheses or _is_a_sign(formula)
        ]
        self.facts: dict[Node, Later] = {}

    def is_simpler(self) -> bool:
        """Put the goal in normal form and, unless that settles it, the hypotheses."""
        if (old := self.event or self.goal).op not in COMPARISONS:
            return False
        calculus = self.calculus
        self.step = normal_form(calculus, old.args[0])
        self.new = o.BUILD[old.op](self.step.poly)
        if self.new is TRUE:
            return True
        if not (self.event or self.site.is_sure(self.step.fact)):
            return False
        for fact in sorted(self.sources, key=_is_almost_sure):
            if _is_almost_sure(fact) and not calculus.progress.steps:
                return False  # Those hypotheses have served for nothing.
            self.facts |= dict(restated_hypothesis(calculus, fact))
            self.facts |= dict(means_of_bounds(calculus, fact) if not self.event else ())
        if not calculus.progress.steps and old.op != "gt":
            return False
        self.facts |= dict(total_chances(calculus, (self.new, *self.site.outer.assumed)))
        return True

    @cached_property
    def _opaque(self) -> Context:
        """It has only the restated hypotheses, and does not look into a conditional mean."""
        ctx = self.site.outer.emptied()
        AT_AN_OUTCOME.set(ctx)
        kept = [f for f in self._with_finite if self._is_compound or not _is_about_laws(f)]
        ctx.assumed = ()
        mark_basic_families(ctx, self.site.outer.assumed)
        for mean in (
            node for f in (self.new, *kept) for node in nodes_in(f) if node.op == "E" and is_conditional(node)
        ):
            IN_ITS_OWN_RIGHT.add(ctx, kind_of(mean))
        return ctx.assuming(*kept)

    @property
    def _is_compound(self) -> bool:
        """Whether some mean is still of a sum, a product or a maximum, on which independence may bear."""
        bodies = (mean.args[0].args[1] for mean in nodes_in(self.new) if mean.op == "E")
        return any(has(body, "sum", "prod", "greatest", "all") for body in bodies)

    @cached_property
    def _whole(self) -> Context:
        ctx = self.site.outer.assuming(*self._with_finite)
        return _as_written(ctx, self._wanted) if self._wanted.args else ctx

    @cached_property
    def _with_finite(self) -> dict[Node, Later]:
        site = self.site
        for mean in closed_nodes(self.new, "E"):
            site.keep_promises(o.apply(mean.args[0], as_poly(site.var)))
        return self.facts | dict(at_hand(fact) for f, fact in site.outer.known.items() if f.op == "integrable")

    @property
    def _wanted(self) -> Node:
        return null(self.site.var, self.new) if self.event else self.new

    def prove(self, effort: int, lift: int) -> Fact | None:
        """`lift` is 1 on the claim itself: the new goal is that in other words, and so counts as no deeper."""
        session, work = self.site.outer.session, _work_for(self.goal, effort)
        if effort < NORMAL and self.new is not TRUE:
            return None
        session.depth -= lift
        try:
            fact = TRUTH if self.new is TRUE else session.within(work, self._new_goal, effort)
        finally:
            session.depth += lift
        if not fact or not self.event:
            return fact and carried(self.goal, fact, self.step.fact)
        known = self.site.granted(self.new, lambda: fact) if self.new is not TRUE else TRUTH
        return (usual := self.site.closed(carried(self.event, known, self.step.fact))) and follows(self.goal, usual)

    def _new_goal(self, effort: int) -> Fact | None:
        session, facts = self.site.outer.session, self._with_finite
        if samples := session.samples:
            samples.define({}, facts if self._is_unconditional else ())
        ways = [partial(self._at_an_outcome, by_numbers, NORMAL + 1)] * (effort == NORMAL)
        ways.append(
            partial(self._at_an_outcome, Context.prove, effort)
            if self.event
            else partial(self._opaque.prove, self.new, effort)
        )
        if effort == NORMAL + 1 and has_means(self.new) and self.step.fact is not TRUTH:
            ways.insert(
                0 if has_draw(self.new) or self._is_compound else 1, partial(self._whole.prove, self._wanted, NORMAL)
            )
        if not (fact := next(filter(None, (way() for way in ways)), None)):
            return None
        proofs = all_proved(
            [formula for formula in in_order(fact.hypotheses) if formula in facts], lambda f: facts[f]()
        )
        return None if proofs is None else cut(fact, *proofs)

    @property
    def _is_unconditional(self) -> bool:
        """Whether the hypotheses are the statement's, with no case assumed."""
        return set(self.site.outer.assumed) <= self.site.outer.session.hypotheses

    def _at_an_outcome(self, way: Run, effort: int) -> Fact | None:
        ctx, at = self._opaque, usual_outcome(self._opaque)
        if self.event:
            return almost_surely(ctx, at, way(at.ctx, o.substitute(self.new, {self.site.var: as_poly(at.var)}), effort))
        if self.new.op not in ("ge", "gt"):
            return None
        step = simplify(ctx, self.new.args[0])
        fact = _by_outcomes(ctx, o.BUILD[self.new.op](step.poly), way, effort) if step.poly.value is None else None
        return fact and follows(self.new, fact, step.fact)


def _by_outcomes(ctx: Context, goal: Node, way: Run, effort: int, likely: Poly | None = None) -> Fact | None:
    """An inequality of means from that at each outcome, once it is multiplied by the chances that it divides by.

    A strict one must be strict on the event whose chance, `likely`, that was.
    """
    p, at = goal.args[0], usual_outcome(ctx)
    for atom in (atom for atom in p.atoms() if atom.op == "inverse" and has_means(atom) and not likely):
        if step := cleared(ctx, p, atom):
            q, weight, equal = step
            fact = _by_outcomes(ctx, o.BUILD[goal.op](q), way, effort, atom.args[0]) if q.value is None else None
            return fact and follows(goal, times(weight, Positive(q, goal.op == "gt", fact)).fact, equal)
    if not (merged := MEAN.merge(ctx, p, at.var)) or (goal.op == "gt" and not likely):
        return None
    body = merged.body + merged.rest
    each = ctx.session.within(BUDGETS[NORMAL], way, at.ctx, ge(body), effort)
    if not each or not likely or goal.op == "ge":
        return (fact := MEAN.lift(ctx, each, body)) and follows(goal, fact, merged.fact)
    if not (hit := MEAN.merge(ctx, likely, at.var)):
        return None
    (known := ctx.child()).add(ctx.rule("mean_strict", NORMAL, X=at.variable(body), Y=at.variable(hit.body + hit.rest)))
    known.add(merged.fact)
    return known.prove(goal, LINEAR)


def _is_almost_sure(fact: Fact) -> bool:
    return has_draw(fact.formula) and states_an_event(fact.formula)


def _is_a_sign(formula: Node) -> bool:
    """Such as the claim's definedness gives."""
    return formula.op in ("gt", "ne") and has_means(formula)


def _is_about_laws(formula: Node) -> bool:
    return has(formula, "independent") or says_identical(formula)


def _indices_with_laws(ctx: Context, goal: Node) -> frozenset[Node]:
    """The random integers whose every value has its chance spoken of, or that are independent and pick something."""
    nodes = [node for formula in (goal, *ctx.assumed) for node in nodes_in(formula)]
    bodies = (node.args[0].args[1] for node in nodes if node.op == "E")
    tests = [a.args[0] for body in bodies for a in body.atoms() if a.op == "indicator" and a.args[0].op == "eq"]
    spoken = {
        member.args[0]
        for atoms in (test.args[0].atoms() for test in tests)
        for member in atoms
        if len(atoms) == 2 and member.op == "at" and any(a.op == "var" and not is_closed(a) for a in atoms)
    }
    independent = independent_families((goal, *ctx.assumed))
    places = (index for node in nodes if node.op in ("at", "sum", "prod") for index in node.args[1:-1])
    return frozenset(name for name in spoken | {n for p in places for n in families(p) & independent} if name.integer)
