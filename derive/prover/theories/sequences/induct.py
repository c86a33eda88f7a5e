"""Induction on a size or an index.

The goal about n becomes a claim about every m from a lower bound up to n, so the hypotheses stay as they are. In the
step, last terms are peeled and the claim at m is cancelled against the claim at m + 1. Where the claim is too weak to
carry itself, it is strengthened by the term that its own base or step shows to be missing. It stops at one variable.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice

from derive.kernel import Fact, assume, congruence, conjoin, cut, discharge, resolve, specialize, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, conjuncts, either, eq, ge, negate
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.induction import by_induction, step_hypothesis
from derive.prover.core.moves import Proof, Reduction
from derive.prover.core.normal_forms import simplify
from derive.prover.core.plans import Plan, cancelling, carry_out, directly, rewritten, simplified, subtracting
from derive.prover.core.rewriting import Rewriter, affine, at_value, first_of, fixed_and_random, is_explicit, shifted
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag, Memo
from derive.prover.core.structure import closed_nodes, nodes_in, terms_with
from derive.prover.theories.sequences.neighbours import aligned
from derive.prover.theories.sequences.recurrences import lags, learn_signs_of_states, states_in
from derive.prover.theories.sequences.strengthening import general_forms, slacks

INSIDE = Flag()
_INDUCTIONS: Memo[Node, list[tuple[int, InductionPlan]]] = Memo()
RECURSIVE = ("prod", "factorial", "comb", "at", "sum", "greatest", "E", "power", "exp")
MAX_PLANS = 3
RELATIONS = ("ge", "gt", "eq")
# The effort from which each kind of goal is worth an induction.
EVIDENT, LIKELY, UNLIKELY = NORMAL, NORMAL + 1, NORMAL + 2


def by_automatic_induction(ctx: Context, goal: Node, effort: int, isolated: bool = False) -> Fact | None:
    """With `isolated`, the base and the step see only the facts near them, so that failure is quick."""
    if INSIDE.is_set(ctx) or ctx.session.lemmas_before or (isolated and ctx.bound in goal.free):
        return None
    if (isolated or effort == NORMAL) and any(closed_nodes(goal, "E")) and not states_in(ctx, goal):
        return None
    if goal not in (inductions := _INDUCTIONS.of(ctx)):
        inductions[goal] = [
            (least, InductionPlan(ctx, goal, var, start))
            for var, least in _variables(ctx, goal).items()
            for start in _starts(ctx, goal, var)
        ]
    ready = [(least, induction) for least, induction in inductions[goal] if least <= effort]
    attempts = [induction for _, induction in ready]
    attempts += [other for least, induction in ready if least < effort for other in induction.variants]
    return first_of(ctx, [partial(attempt.run, effort, isolated) for attempt in attempts if attempt.may_hold()])


def by_inductions(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The same claims, of those that hold at the samples, with the base and the step left to the search."""
    ranges = (node.args[1] for node in nodes_in(goal) if node.op in ("sum", "prod") and not ctx.is_outer(node))
    ends = goal.free if ctx.bound is None else {var for end in ranges for var in end.free}
    for var, least in _variables(ctx, goal).items() if not INSIDE.is_set(ctx) else ():
        for start in _starts(ctx, goal, var)[-1:] if least < UNLIKELY and var in ends else ():
            plain = InductionPlan(ctx, goal, var, start)
            claims = (each for each in (plain, *plain.variants) if not each.skip and each.may_hold())
            for induction in islice(claims, MAX_PLANS):
                cost = 1.0 + (least > EVIDENT)
                yield Reduction(goal, partial(induction.proof, False), cost, "induction")
                yield Reduction(goal, partial(induction.proof, True), cost + 2.5, "induction")


def _variables(ctx: Context, goal: Node) -> dict[Node, int]:
    """The integers to try, each with the least effort."""
    found: dict[Node, int] = {}

    def note(position: Poly, least: int) -> None:
        for var in position.atoms():
            if var.op == "var" and var.integer and var.args[0] != "#" and var is not ctx.bound:
                found[var] = min(least, found.get(var, least))

    for node in nodes_in(goal):
        match None if ctx.is_outer(node) else node.op:
            case "sum":
                note(node.args[1], EVIDENT if _is_sequential(ctx, node) else UNLIKELY)
            case "prod":
                note(node.args[1], EVIDENT)
            case "factorial" | "comb":
                note(node.args[0], EVIDENT)
            case "power":
                note(node.args[1], LIKELY)
            case "exp":
                note(terms_with(node.args[0], lambda atom: atom.op == "log"), LIKELY)
            case "at" if node.args[0] in lags(ctx):
                for index in node.args[1:]:
                    note(index, EVIDENT)
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _is_sequential(ctx: Context, total: Node) -> bool:
    """Whether the order of the terms matters: they use the index as a number, look ahead, or follow a recurrence."""
    var, body = total.args[2].args
    members = [node for node in nodes_in(body) if node.op == "at" and var in node.free]
    indices = [index for node in members for index in node.args[1:] if var in index.free]
    return (
        any(var in atom.free and is_explicit(atom, var) for atom in body.atoms())
        or any(node.op in ("sum", "prod", "greatest") and var in node.args[1].free for node in nodes_in(body))
        or any(node.args[0] in lags(ctx) for node in members)
        or any(index != as_poly(var) for index in indices)
    )


def _starts(ctx: Context, goal: Node, var: Node) -> list[Poly]:
    """The lower bounds in the goal's other integers, and the best one that is a number."""
    named: list[Poly] = []
    numbers = [as_poly(1), as_poly(0)]
    for fact in ctx.comparisons:
        line = affine(fact.formula.args[0], var) if var in fact.formula.free and fact.formula.op != "eq" else None
        if line and (line[0].value or 0) > 0:
            bound = -line[1] * o.inverse(line[0])
            if bound.value is not None:
                numbers.append(-o.floor(-bound))
            elif bound.integer and bound.free <= goal.free and len(named) < 2:
                named.append(bound)
    numbers.sort(key=lambda number: -(number.value or 0))
    return named + [number for number in numbers if ctx.prove(ge(as_poly(var) - number))][:1]


class InductionPlan:
    """One attempt, which keeps its contexts from one effort to the next."""

    def __init__(self, ctx: Context, goal: Node, n: Node, start: Poly, claim: Node | None = None, skip: int = 0):
        """`claim` is about n, and implies the goal. Its first `skip` steps are checked one by one."""
        self.outer, self.goal, self.n, self.start, self.skip = ctx, goal, n, start, skip
        self.m = ctx.session.fresh(integer=True)
        self.claim = at_value(claim or goal, n, as_poly(self.m))
        self.beyond = negate(ge(as_poly(n) - as_poly(self.m)))
        self.hypothesis = step_hypothesis(self.m, start, either(self.beyond, self.claim))
        self.in_reach = negate(shifted(self.beyond, self.m, 1))

    @cached_property
    def ctx(self) -> Context:
        ctx = self.outer.child()
        INSIDE.set(ctx)
        return ctx

    @cached_property
    def inner(self) -> Context:
        m = as_poly(self.m)
        return self.ctx.assuming(ge(m - self.start - self.skip), self.in_reach, *conjuncts(self.claim))

    @cached_property
    def bases(self) -> list[list[Plan]]:
        return [[self._base(self.start + k)] for k in range(self.skip + 1)]

    def _base(self, value: Poly) -> Plan:
        beyond, claim = at_value(self.beyond, self.m, value), at_value(self.claim, self.m, value)
        if claim.op not in RELATIONS:
            return directly(self.ctx, either(beyond, claim))
        ctx = self.ctx.assuming(reached := negate(beyond))
        plan = simplified(ctx, claim, aligned(ctx, [claim.args[0]])[0])
        return plan.then(lambda fact: weaken(discharge(reached, fact), either(beyond, claim)))

    @cached_property
    def steps(self) -> list[list[Plan]]:
        return [list(self._plans(part)) for part in conjuncts(self.claim)]

    def may_hold(self) -> bool:
        return self.ctx.may_hold(either(negate(ge(as_poly(self.m) - self.start)), self.beyond, self.claim))

    def run(self, effort: int, isolated: bool) -> Fact | None:
        facts = []
        for stage in (lambda: self.bases, lambda: self.steps):
            for plans in stage():
                if not (fact := carry_out(plans, effort, isolated)):
                    return None
                facts.append(fact)
        return carry_out(self._endings(facts), effort)

    def proof(self, keeping: bool) -> Proof:
        """The hypothesis of the induction is cancelled against the step, or if `keeping` is only known in it."""
        step = yield from _by_first(self.steps[0][-1:] if keeping else self.steps[0][:-1] or self.steps[0])
        base = step and (yield from _by_first(self.bases[0]))
        return step and base and (yield from _by_first(self._endings([base, step])))

    def _endings(self, facts: list[Fact]) -> list[Plan]:
        """Ways to the goal, from the bases and the parts of the step."""
        step = self._step(facts[self.skip + 1 :], facts[1 : self.skip + 1])
        every = by_induction(self.ctx, self.m, self.start, either(self.beyond, self.claim), facts[0], step)
        if not (started := self.ctx.prove(ge(as_poly(self.n) - self.start))):
            return []
        reached = resolve(specialize(every, as_poly(self.n)), started)
        if reached.formula is self.goal:
            return [Plan(self.ctx, TRUE, lambda _: reached)]
        if reached.formula.op in RELATIONS and (plans := list(subtracting(self.ctx, self.goal, reached, ONE))):
            return plans
        return [Plan(self.ctx.assuming(reached.formula), self.goal, lambda fact: cut(fact, reached))]

    def _step(self, parts: list[Fact], firsts: list[Fact]) -> Fact:
        """From the step proper: the guarded claim at m + 1, under the hypothesis of the induction."""
        m, guarded = as_poly(self.m), either(self.beyond, self.claim)
        following = shifted(guarded, self.m, 1)
        given = split(assume(self.hypothesis))
        if not (reachable := follows(negate(self.beyond), assume(self.in_reach))):
            raise AssertionError("m + 1 <= n gives m <= n")
        claim = resolve(next(fact for fact in given if fact.formula is guarded), reachable)
        step = weaken(discharge(self.in_reach, cut(conjoin(*parts), *split(claim))), following)
        for k in reversed(range(self.skip)):
            step = _or_at(self.ctx, step, self.m, self.start + k, firsts[k])
        return cut(step, *[fact for fact in given if fact.formula is ge(m - self.start)])

    def _plans(self, claim: Node) -> Iterator[Plan]:
        ctx, following = self.inner, shifted(claim, self.m, 1)
        if claim.op not in RELATIONS or following.op not in RELATIONS:
            yield directly(ctx, following)
            return
        ctx.mention(following)
        learn_signs_of_states(ctx, both(claim, following))
        before, after = (
            step.then(lambda p: simplify(ctx, p)) for step in aligned(ctx, [claim.args[0], following.args[0]])
        )
        known = before.applied_to(assume(claim))
        ctx.add(known)
        ctx.add(after.fact)
        steps = self._recurrences(before.poly, after.poly)
        equations = {state: fact for state, fact in steps if fact.formula.op == "eq"}
        goal, back = rewritten(following, after.then(Rewriter(ctx, equations.get)).then(partial(simplify, ctx)))
        plans = [directly(ctx, goal)]
        for state, fact in steps:
            plans = [*cancelling(ctx, goal, fact, as_poly(state)), *plans]
        keys = {fixed_and_random(self.m, tuple(a for a in m if a.op in RECURSIVE))[1]: None for m in before.poly.terms}
        ranked = sorted((key for key in keys if key != ONE), key=_rank)
        shorter = [
            inner.then(plan.finish)
            for plan in plans
            for key in ranked
            for inner in cancelling(ctx, plan.goal, known, key)
        ]
        shorter = [*list({plan.goal: plan for plan in shorter}.values())[:MAX_PLANS]]
        shorter += (
            subtracting(ctx, goal, known, ONE) if known.formula.args and goal.args and ctx.session.samples else ()
        )
        for plan in [*shorter, plans[-1]]:
            yield plan.then(back)

    def _recurrences(self, before: Poly, after: Poly) -> list[tuple[Node, Fact]]:
        """What the hypotheses say of each new member in terms of the ones before it."""
        ctx, old = self.inner, set(nodes_in(before))
        found = []
        for state in states_in(ctx, after):
            if state not in old and self.m in state.free:
                earlier = shifted(as_poly(state), self.m, -1).atom
                facts = (fact for fact in ctx.comparisons if any(h.op == "all" for h in fact.hypotheses))
                facts = (fact for fact in facts if state in fact.formula.args[0].atoms())
                found += [(state, fact) for fact in facts if earlier in nodes_in(fact.formula)][:2]
        return found

    @cached_property
    def variants(self) -> list[InductionPlan]:
        """The same goal from a stronger claim, or with the first steps apart."""
        goal, n = self.goal, self.n
        claims = []
        if goal.op in ("ge", "gt"):
            claims = [
                o.BUILD[goal.op](goal.args[0] - slack)
                for slack in dict.fromkeys(slacks(goal.args[0], n))
                if slack.terms
            ]
        if any(lags(self.outer).get(member.args[0], 0) > 1 for member in closed_nodes(goal, "at")):
            claims.append(both(goal, either(ge(self.start - as_poly(n)), shifted(goal, n, -1))))
        claims += general_forms(self.outer, goal, n)
        found = [InductionPlan(self.outer, goal, n, self.start, claim, int(claim.op == "and")) for claim in claims]
        if self.start.value is not None:
            found += [InductionPlan(self.outer, goal, n, self.start, skip=skip) for skip in (1, 3)]
        return found


def _by_first(plans: list[Plan]) -> Proof:
    plan = next((plan for plan in plans if plan.ctx.may_hold(plan.goal)), None)
    return plan and plan.finish((yield plan.ctx, plan.goal))


def _rank(key: Poly) -> tuple[int, int]:
    return min(RECURSIVE.index(atom.op) for atom in key.atoms()), -key.height


def _or_at(ctx: Context, step: Fact, m: Node, value: Poly, known: Fact) -> Fact:
    """The step from `value` on, given that it holds past `value` and that its conclusion is `known` at `value`."""
    later, here = ge(as_poly(m) - value - 1), ge(as_poly(m) - value)
    equal = follows(eq(value - as_poly(m)), assume(here), assume(negate(later)))
    if equal is None:
        raise AssertionError("no integer lies between two neighbours")
    carried = resolve(congruence(o.function(m, step.formula), value, as_poly(m), equal), known)
    denial = assume(negate(step.formula))
    past = discharge(negate(later), resolve(carried, denial))
    return discharge(denial.formula, resolve(cut(step, past), denial))
