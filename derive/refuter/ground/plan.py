"""Plans how to build values that meet the hypotheses, where blind draws would almost never do so.

Each unknown starts from a raw number and may get a rule: an equation gives its value, a minimiser is looked up,
and inequalities confine it between edges that earlier unknowns decide. What an unknown's edges imply about the
earlier ones is passed back to them, as in Fourier-Motzkin elimination. A plan only steers: the hypotheses are
still checked at every point.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from operator import or_
from random import Random

from derive.refuter.ground.graph import GraphNode, bits
from derive.refuter.ground.isolate import Isolator, Limit
from derive.refuter.ground.space import WEIGHTS, Unknown, UnknownSpace

_LATENESS = {"weight": 0.0, "random": 1.0, "member": 1.3, "scalar": 2.0}
_BESIDE = (1, 1, 1, Fraction(99, 100), Fraction(99, 100), Fraction(101, 100))
MAX_PAIRS = 6
MAX_TRIALS = 12


@dataclass
class SamplingPlan:
    """An unknown has a `formula` in other unknowns and its own raw number, or else `limits` on its raw number."""

    formulas: dict[GraphNode, GraphNode] = field(default_factory=dict)
    limits: dict[GraphNode, list[Limit]] = field(default_factory=dict)
    determined: set[GraphNode] = field(default_factory=set)


def make_plan(
    space: UnknownSpace,
    conditions: list[GraphNode],
    rng: Random,
    noise: float,
    jumps: Sequence[GraphNode] = (),
    ignored: int = 0,
) -> SamplingPlan:
    """More `noise` varies the order in which the unknowns are settled. `jumps` are relations to keep on the brink.

    Relations that involve one of the `ignored` unknowns are left to the caller.
    """
    planner = _Planner(space, rng, noise)
    planner.jumps = list(jumps)
    for condition in conditions:
        planner.take(condition)
    planner.relations = [relation for relation in planner.relations if not relation.unknowns & ignored]
    planner.choose_indices()
    planner.solve_equations()
    planner.follow_jumps()
    planner.confine()
    return planner.plan


class _Planner:
    def __init__(self, space: UnknownSpace, rng: Random, noise: float) -> None:
        self.graph, self.make, self.unknowns, self.rng = space.graph, space.graph.make, space.unknowns, rng
        self.isolator = Isolator(space.graph, {p for weights in space.weights for p in weights}, rng)
        self.noise = noise
        shift = {name: noise * rng.random() for name in dict.fromkeys(u.name for u in self.unknowns)}
        if noise and space.outcomes > 1 and rng.random() < (0.6 if space.shape.disjoint else 0.25):
            shift[WEIGHTS] = _LATENESS["scalar"] + noise  # the probabilities then fit themselves to the values
        turn = rng.choice((1e-4, -1e-4)) if noise > 1 else 1e-4
        self.lateness = [_LATENESS[u.role] + shift[u.name] + turn * k for k, u in enumerate(self.unknowns)]
        self.relations: list[GraphNode] = []
        self.jumps: list[GraphNode] = []
        self.plan = SamplingPlan()

    def involved(self, mask: int) -> list[Unknown]:
        """Those best settled last come first."""
        return [self.unknowns[k] for k in sorted(bits(mask), key=self.lateness.__getitem__, reverse=True)]

    def raw(self, unknown: GraphNode) -> GraphNode:
        return self.graph.leaf("raw", unknown)

    def take(self, condition: GraphNode) -> None:
        if not condition.unknowns:
            return
        if condition.op in ("all", "and"):
            for part in condition.args:
                self.take(part)
        elif condition.op in ("le", "lt", "eq"):
            self.relations.append(condition)
        elif condition.op == "not" and condition.args[0].op in ("all", "and"):
            options = self.options(condition)
            if len({option.unknowns for option in options}) == 1 and all(option.op == "eq" for option in options):
                self.relations.append(self.make("row", *options))
            elif self.rng.random() < 0.7:
                self.take(self.rng.choice(options))

    def options(self, condition: GraphNode) -> list[GraphNode]:
        if condition.op == "not" and condition.args[0].op in ("all", "and"):
            return [option for part in condition.args[0].args for option in self.options(self.make("not", part))]
        return [condition]

    def define(self, unknown: GraphNode, formula: GraphNode, stand_in: GraphNode) -> None:
        self.plan.formulas[unknown] = formula
        rewritten = self.graph.substitute(self.relations + self.jumps, unknown, stand_in)
        self.relations, self.jumps = rewritten[: len(self.relations)], rewritten[len(self.relations) :]

    def choose_indices(self) -> None:
        indices = [unknown for unknown in self.unknowns if unknown.below]
        every = sum(index.node.unknowns for index in indices)
        for index in indices:
            own = [r for r in self.relations if r.unknowns & every == index.node.unknowns and r.op != "row"]
            own = [r for r in own if not self.is_a_law(r)]
            self.relations = [relation for relation in self.relations if relation not in own]
            positions = map(self.graph.number, range(index.below or 0))
            fits = [self.make("all", *self.graph.substitute(own, index.node, k)) for k in positions]
            formula = self.make("best", self.raw(index.node), *fits)
            self.define(index.node, formula, formula)

    def is_a_law(self, relation: GraphNode) -> bool:
        """That a real unknown is a probability. No choice of an index meets that, and it can be solved afterwards."""
        weights = sum(unknown.node.unknowns for unknown in self.unknowns if unknown.role == "weight")
        reals = {unknown.node for unknown in self.involved(relation.unknowns & ~weights) if not unknown.whole}
        return relation.op == "eq" and bool(relation.unknowns & weights) and not reals.isdisjoint(relation.args)

    def solve_equations(self) -> None:
        def urgency(equation: GraphNode) -> float:
            return equation.unknowns.bit_count() + (self.noise > 1) * 3 * self.rng.random()

        equations = sorted((r for r in self.relations if r.op in ("eq", "row")), key=urgency, reverse=True)
        self.relations = [r for r in self.relations if r.op in ("le", "lt")] + equations
        for _ in equations:
            equation = self.relations.pop()
            options = equation.args if equation.op == "row" else (equation,)
            if options[0].args[0] is not options[0].args[1] and (solved := self.solve(options)):
                unknown, roots = solved
                if len(roots) > 1:
                    formula = self.make("nearest", self.raw(unknown), *roots)
                    self.define(unknown, formula, formula)
                else:
                    self.define(unknown, self.make("otherwise", roots[0], self.raw(unknown)), roots[0])
                    self.plan.determined.add(unknown)

    def solve(self, options: tuple[GraphNode, ...]) -> tuple[GraphNode, list[GraphNode]] | None:
        """Prefers a real unknown that stands alone on one side, then one that needs no square root."""
        candidates = self.involved(options[0].unknowns)
        alone = options[0].args if self.noise <= 1 or self.rng.random() < 0.6 else ()
        candidates.sort(key=lambda unknown: (unknown.whole, unknown.node not in alone))
        fallback = None
        for unknown in candidates[:MAX_TRIALS]:
            found = [self.isolator.roots(o, unknown.node) for o in options if o.unknowns & unknown.node.unknowns]
            solved = unknown.node, [root for roots in found if roots for root in roots[0]]
            if solved[1] and not any(roots and roots[1] for roots in found):
                return solved
            fallback = fallback or (solved if solved[1] else None)
        return fallback

    def follow_jumps(self) -> None:
        """Puts a threshold at, or just beside, a point where a probability jumps. In between, nothing is gained."""
        mask = reduce(or_, (jump.unknowns for jump in self.jumps), 0)
        scalars = [unknown.node for unknown in self.involved(mask) if unknown.role == "scalar" and not unknown.whole]
        if not scalars:
            return
        unknown = self.rng.choice(scalars)
        found = [self.isolator.roots(jump, unknown) for jump in self.jumps if jump.unknowns & unknown.unknowns]
        if roots := dict.fromkeys(root for roots in found if roots for root in roots[0]):
            beside = self.graph.number(self.rng.choice(_BESIDE))
            pick = "nearest positive" if self.rng.random() < 0.75 else "nearest"
            formula = self.make("mul", beside, self.make(pick, self.raw(unknown), *roots))
            self.define(unknown, formula, formula)

    def confine(self) -> None:
        relations = [r for r in dict.fromkeys(self.relations) if r.unknowns and r.args[0] is not r.args[1]]
        known: dict[tuple[GraphNode, GraphNode], list[Limit] | None] = {}
        allowance = 4 + 2 * len(relations)

        def limits_on(unknown: GraphNode) -> list[list[Limit] | None]:
            found = []
            for relation in relations:
                if relation.unknowns & unknown.unknowns:
                    if (relation, unknown) not in known:
                        known[relation, unknown] = self.isolator.limits(relation, unknown)
                    found.append(known[relation, unknown])
            return found

        while relations:
            self.graph.work += len(relations) // 4
            mask = reduce(or_, (relation.unknowns for relation in relations))
            candidates = [unknown.node for unknown in self.involved(mask)[:MAX_TRIALS]]
            unknown = next((node for node in candidates if None not in limits_on(node)), None)
            unknown = unknown or min(candidates, key=lambda node: limits_on(node).count(None))
            limits = list(dict.fromkeys(limit for found in limits_on(unknown) for limit in found or ()))
            self.plan.limits[unknown] = limits
            implied = self.implied(limits)[: max(allowance, 0)]
            allowance -= len(implied)
            relations = [relation for relation in relations if not relation.unknowns & unknown.unknowns] + implied

    def implied(self, limits: list[Limit]) -> list[GraphNode]:
        lows, highs = ([x for x in limits if self.isolator.sign(x.direction) == side] for side in (-1, 1))
        if len(lows) * len(highs) > MAX_PAIRS:
            return []
        return [
            self.make("lt" if low.strict or high.strict else "le", low.edge, high.edge)
            for low in lows
            for high in highs
            if low.edge.unknowns | high.edge.unknowns
        ]
