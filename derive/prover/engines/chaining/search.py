"""Best-first search over goals and the moves between them. It resumes where it stopped when given more work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, antisymmetry, conjoin, discharge, generalize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, both, disjuncts, either, eq, ge, gt, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, TOTALS, Context, opened
from derive.prover.core.families import families
from derive.prover.core.moves import Estimate, Proof, Reduction, lower_bounds
from derive.prover.core.normal_forms import FOLDED, Equal, simplify
from derive.prover.core.session import OUTERMOST
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import closed_nodes, is_conditional, nodes_of, parts, range_of
from derive.prover.engines.numbers import by_numbers

# The work for listing a goal's moves, for one stretch of a move's proof, and for a first try at a goal.
EXPANDING_WORK, PROVING_WORK, GLANCING_WORK, NUMBERS_WORK = 14_000, 8_000, 600, 4_000
HEAD_START = 3_000  # The first goals are seldom simpler than the claim, which the other methods have failed on.
OUTER_TOTAL, URGENT = 0.3, -1000.0
COST_WEIGHT, PROGRESS, TWO_SIDES = 0.6, 2.5, 2.0
_WEIGHTS = {"var": 0.03, "at": 0.1, "function": 0.0, "sum": 0.7, "E": 0.7, "prod": 0.8, "greatest": 0.7, "sup": 0.7}
_SEARCHES: Memo[Node, ChainSearch] = Memo()


@lru_cache(maxsize=5_000)
def size(formula: Node, bound: Node | None) -> float:
    """How far the goal looks from being proved. A total from outside the innermost binder is only a number."""
    nodes: dict[Node, None] = {}

    def is_open(node: Node) -> bool:
        if node.op == "sum" and node.args[2].args[1].value:
            return False  # It is a count, which the normal form will put in.
        return node.op not in TOTALS or ((not bound or bound in node.free) and not is_conditional(node))

    def visit(term: Poly | Node) -> None:
        for part in parts(term) if isinstance(term, Poly) or is_open(term) else ():
            if isinstance(part, Poly) or part not in nodes:
                visit(part)
        if isinstance(term, Node):
            nodes[term] = None

    visit(formula)
    opened = [node for node in nodes if is_open(node)]
    terms = sum(len(argument.terms) for node in opened for argument in node.args if isinstance(argument, Poly))
    named = {node.args[0] for node in nodes if node.op == "at"}
    return (
        sum(_WEIGHTS.get(node.op, 0.06) for node in opened)
        + OUTER_TOTAL * (len(nodes) - len(opened))
        + 0.03 * terms
        + 0.3 * len(named)
    )


@dataclass(eq=False)
class Goal:
    ctx: Context
    formula: Node
    cost: float
    waiting: list[Attempt] = field(default_factory=list)
    proof: Fact | None = None
    is_root: bool = False
    rank: float = 0.0

    def is_wanted(self, seen: set[Goal]) -> bool:
        if self.proof or self in seen:
            return False
        seen.add(self)
        return self.is_root or any(attempt.goal.is_wanted(seen) for attempt in self.waiting)


@dataclass(eq=False)
class Attempt:
    """A move's proof of a goal, under way."""

    goal: Goal
    proof: Proof
    cost: float
    reason: str


class Task(NamedTuple):
    rank: float
    position: int
    goal: Goal
    work: int
    action: Callable[[], None]


@dataclass
class Queue:
    share: int
    work: int = 0
    entries: list[Task] = field(default_factory=list)
    positions: Iterator[int] = field(default_factory=count)

    def push(self, rank: float, goal: Goal, work: int, action: Callable[..., None], *arguments: object) -> None:
        heappush(self.entries, Task(rank, next(self.positions), goal, work, partial(action, *arguments)))


def by_chaining(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if ctx.session.depth > OUTERMOST or ctx.session.lemmas_before or not goal.free:
        return None
    if goal not in (searches := _SEARCHES.of(ctx)):
        searches[goal] = ChainSearch(ctx, goal)
    return searches[goal].run()


class ChainSearch:
    expanding_work = EXPANDING_WORK

    def __init__(self, ctx: Context, formula: Node) -> None:
        self.session = ctx.session
        self.moves, self.finishers = Queue(share=2), Queue(share=1, work=HEAD_START)
        self.root = Goal(ctx.child(), formula, 0.0, is_root=True)
        # A total is better left under its name where that stands in a logarithm, a root or a divisor.
        for node in nodes_of(formula, "log", "sqrt", "inverse"):
            for var in node.free:
                FOLDED.add(self.root.ctx, var)
        self.root.ctx.lasting, self.root.ctx.search = {}, self
        for fact in (fact for draw in ctx.knowledge.consequences for fact in draw(self.root.ctx, formula)):
            self.root.ctx.add(fact, stated=True)
        self.goals = {(ctx.assumed, formula): self.root}
        self.moves.push(0, self.root, self.expanding_work, self.open, self.root)

    def size(self, formula: Node, bound: Node | None) -> float:
        return size(formula, bound)

    def run(self) -> Fact | None:
        """The two queues take turns by work, as one try of the other methods costs as much as many moves."""
        session = self.session
        while not self.root.proof and (queues := [queue for queue in (self.moves, self.finishers) if queue.entries]):
            queue = min(queues, key=lambda queue: queue.work / queue.share)
            if self.moves.entries and self.moves.entries[0].rank == URGENT:
                queue = self.moves
                session.limit = max(session.limit, session.work + queue.entries[0].work)  # It is nearly done.
            elif session.limit - session.work < queue.entries[0].work:
                break
            entry, before = heappop(queue.entries), session.work
            if entry.goal.is_wanted(set()):
                session.at_most(entry.work, entry.action)
            queue.work += session.work - before
        return self.root.proof

    def open(self, goal: Goal) -> None:
        """Queue the ways to finish the goal, and the moves from it."""
        formula, ctx = goal.formula, goal.ctx.child()
        ctx.lasting = goal.ctx.lasting  # The next goals have most of these totals too.
        is_comparison = formula.op in ("ge", "gt", "eq")
        if (
            is_comparison
            and goal.cost
            and (fact := self.session.at_most(NUMBERS_WORK, by_numbers, ctx, formula, NORMAL))
        ):
            return self.settle(goal, fact)
        if proof := _taken_apart(goal.ctx, formula):
            self.advance(Attempt(goal, proof, goal.cost + TWO_SIDES * (formula.op == "eq"), "logic"), None)
        if is_comparison and (step := simplify(ctx, formula.args[0])).fact is not TRUTH:
            # Multiplying out makes a goal look larger, but leaves it no further from being proved.
            growth = max(self.size(ge(step.poly), ctx.bound) - self.size(formula, ctx.bound), 0) / COST_WEIGHT
            cost = goal.cost and goal.cost - growth
            self.advance(Attempt(goal, _rewritten(goal, step), cost, "normal form"), None)
            if not goal.is_root and not goal.waiting[0].reason.startswith("premise"):
                return
        if (not proof or formula.op == "eq") and goal.cost:  # The other methods are tried on the root in any case.
            self.queue_finishers(goal)
        if not is_comparison or goal.proof:
            return
        for reduce in ctx.knowledge.reductions:
            for reduction in reduce(ctx, formula):
                self.consider(goal, reduction)
        seen = {formula.args[0]}
        for estimate in lower_bounds(ctx, formula.args[0]):
            if estimate.value not in seen:
                seen.add(estimate.value)
                if ctx.may_hold(left := (eq if formula.op == "eq" else ge)(estimate.value)):
                    self.consider(
                        goal, Reduction(left, partial(_bounded, goal, estimate), estimate.cost, estimate.reason)
                    )

    def queue_finishers(self, goal: Goal) -> None:
        plain = all(goal.ctx.is_outer(atom) for atom in closed_nodes(goal.formula, *TOTALS, "greatest", "sup"))
        ways = [
            (1.0 if plain else 0.0, Context.prove, NORMAL, BUDGETS[NORMAL] * (1 if plain else 3) // 4),
            (0.5 if plain else 1.0, by_numbers, NORMAL + 1, BUDGETS[NORMAL + 1]),
            (4.0, Context.prove, NORMAL + 1, 2 * BUDGETS[NORMAL + 1]),
        ]
        for delay, way, effort, work in ways:
            self.finishers.push(goal.rank + delay, goal, work, self.finish, goal, way, effort)

    def finish(self, goal: Goal, way: Callable[[Context, Node, int], Fact | None], effort: int) -> None:
        if fact := way(goal.ctx.child(), goal.formula, effort):
            self.settle(goal, fact)

    def consider(self, goal: Goal, move: Reduction) -> None:
        cost = goal.cost + move.cost
        rank = COST_WEIGHT * cost + self.size(move.hardest, move.bound or goal.ctx.bound)
        self.moves.push(rank, goal, PROVING_WORK, self.advance, Attempt(goal, move.proof(), cost, move.reason), None)

    def advance(self, attempt: Attempt, fact: Fact | None) -> None:
        """Send the fact to the proof, and go on until it needs a goal that takes a search."""
        is_under_way = fact is not None
        while True:
            try:
                ctx, formula = attempt.proof.send(fact)  # type: ignore[arg-type]
            except StopIteration as end:
                return self.settle(attempt.goal, end.value) if end.value else self.give_up(attempt)
            if not formula.args or formula in ctx.known:
                fact = ctx.prove(formula, LINEAR)
            elif known := self.met_before(ctx, formula):
                if not (fact := known.proof):
                    known.waiting.append(attempt)
            elif not ctx.may_hold(formula):
                return self.give_up(attempt)
            elif not (fact := self.glance(ctx, formula)):
                goal = self.goals[ctx.assumed, formula] = Goal(ctx, formula, attempt.cost, [attempt])
                goal.rank = COST_WEIGHT * goal.cost + self.size(formula, ctx.bound)
                self.moves.push(URGENT if is_under_way else goal.rank - 1, goal, self.expanding_work, self.open, goal)
            if not fact:
                return

    def met_before(self, ctx: Context, formula: Node) -> Goal | None:
        """Here, or outside the innermost binder if the formula has lost its variable."""
        is_left = ctx.bound and ctx.bound not in formula.free and ctx.assumed and ctx.bound in ctx.assumed[-1].free
        outside = self.goals.get((ctx.assumed[:-1], formula)) if is_left else None
        return self.goals.get((ctx.assumed, formula), outside)

    def give_up(self, attempt: Attempt) -> None:
        attempt.proof.close()

    def glance(self, ctx: Context, formula: Node) -> Fact | None:
        if formula.op == "any" and formula.height == 1 and not families(formula):
            return self.session.at_most(NUMBERS_WORK, ctx.child().prove, formula, NORMAL)  # That a range is not empty.
        is_side_condition = formula.op == "integrable"
        return self.session.at_most(
            PROVING_WORK if is_side_condition else GLANCING_WORK, ctx.child().prove, formula, LINEAR
        )

    def settle(self, goal: Goal, fact: Fact) -> None:
        if goal.proof:
            return
        goal.proof = fact
        for attempt in goal.waiting:
            attempt.cost -= PROGRESS  # What is left of a move that has come this far goes before the others.
            self.moves.push(URGENT, attempt.goal, 2 * PROVING_WORK, self.advance, attempt, fact)


def _rewritten(goal: Goal, step: Equal) -> Proof:
    return follows(goal.formula, (yield goal.ctx, o.BUILD[goal.formula.op](step.poly)), step.fact)


def _bounded(goal: Goal, estimate: Estimate) -> Proof:
    """Most bounds lead nowhere, so each is proved last, unless there are no samples to vouch for it."""
    ctx, value = goal.ctx, estimate.value
    first = None
    if not ctx.session.samples and not (first := (yield from estimate.proof())):
        return None
    strict = goal.formula.op == "gt" and not (first and first.formula.op == "gt") and 0 not in ctx.signs(value)
    rest = yield ctx, eq(value) if goal.formula.op == "eq" else gt(value) if strict and value.terms else ge(value)
    if not (fact := first or (yield from estimate.proof())):
        return None
    if (proof := follows(goal.formula, rest, fact)) or goal.formula.op != "eq":
        return proof
    return follows(goal.formula, rest, fact, (yield ctx, ge(value - goal.formula.args[0])))


def _taken_apart(ctx: Context, formula: Node) -> Proof | None:
    ways: dict[str, Callable[[Context, Node], Proof]] = {"and": _each, "all": _every, "or": _some, "eq": _both_ways}
    return ways[formula.op](ctx, formula) if formula.op in ways else None


def _each(ctx: Context, formula: Node) -> Proof:
    facts = []
    for part in formula.args:
        facts.append((yield ctx, part))
    return conjoin(*facts)


def _every(ctx: Context, formula: Node) -> Proof:
    if ends := range_of(formula):
        inner, var = ctx.for_each(*ends)
        body = o.apply(formula.args[0], as_poly(var))
        fact = yield inner, either(*[part for part in disjuncts(body) if negate(part) not in inner.known])
        return generalize(var, weaken(discharge(within(as_poly(var), *ends), fact), body))
    if formula.args[0].args[0].integer:
        inner, (var, _) = ctx.child(), opened(ctx, formula.args[0])
    else:
        inner, var = ctx.at_any_outcome()
    return generalize(var, (yield inner, o.apply(formula.args[0], as_poly(var))))


def _some(ctx: Context, formula: Node) -> Proof:
    """The most involved alternative, where the others fail."""
    main = max(
        formula.args, key=lambda part: (part.op not in COMPARISONS or not part.args[0].integer, size(part, None))
    )
    others = both(*[negate(part) for part in formula.args if part is not main])
    return weaken(discharge(others, (yield ctx.assuming(others), main)), formula)


def _both_ways(ctx: Context, formula: Node) -> Proof:
    p = formula.args[0]
    return antisymmetry((yield ctx, ge(p)), (yield ctx, ge(-p)), p)
