"""Solves a relation for one unknown, by undoing the operations around it.

The results only steer the search, so where a sign is unknown they take the common case.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from derive.refuter.ground.graph import Graph, GraphNode

_INVERSES = {"exp": "log", "log": "exp", "inv": "inv"}


class Limit(NamedTuple):
    """The unknown is at most `edge` where `direction` is positive, and at least `edge` where it is negative."""

    direction: GraphNode
    edge: GraphNode
    strict: bool


class _Tangled(Exception):
    pass


class Isolator:
    def __init__(self, graph: Graph, positive: set[GraphNode], rng: Random) -> None:
        self.graph, self.make, self.positive, self.rng = graph, graph.make, positive, rng
        self.minus_one = graph.number(-1)
        self.signs: dict[GraphNode, int] = {}

    def sign(self, node: GraphNode) -> int:
        """0 if it is not evident."""
        if node.value is not None:
            return (node.value > 0) - (node.value < 0)
        if node in self.positive or node.op in ("exp", "sqrt", "abs", "cosh"):
            return 1
        if node not in self.signs:
            signs = [self.sign(arg) for arg in node.args] if node.op in ("mul", "inv", "neg") else [0]
            self.signs[node] = 0 if 0 in signs else (-1) ** (signs.count(-1) + (node.op == "neg"))
        return self.signs[node]

    def polynomial(self, node: GraphNode, bit: int, cores: list[GraphNode], degree: int) -> list[GraphNode]:
        """Coefficients, constant first, in the one subterm that holds the unknown. `cores` receives that subterm."""
        graph, make = self.graph, self.make
        if not node.unknowns & bit:
            return [node]
        graph.work += 1
        if node.op == "neg":
            return [make("neg", c) for c in self.polynomial(node.args[0], bit, cores, degree)]
        if node.op == "add":
            parts = [self.polynomial(arg, bit, cores, degree) for arg in node.args]
            return [make("add", *[p[k] for p in parts if k < len(p)]) for k in range(max(map(len, parts)))]
        times = int(node.args[1].value or 0) if node.op == "pow" and node.args[1].value in range(2, degree + 1) else 0
        if node.op == "mul" or times:
            factors = node.args[:1] * times or node.args
            found = [make("mul", *[arg for arg in factors if not arg.unknowns & bit])]
            for arg in factors:
                if arg.unknowns & bit:
                    found = self.product(found, self.polynomial(arg, bit, cores, degree), degree)
            return found
        if node.op == "if" and not node.args[0].unknowns & bit:
            branches = [self.polynomial(arg, bit, cores, degree) for arg in node.args[1:]]
            return [make("if", node.args[0], *pair) for pair in zip_longest(*branches, fillvalue=graph.zero)]
        if (cores and cores[0] is not node) or node.op == "if":
            raise _Tangled
        cores.append(node)
        return [graph.zero, graph.one]

    def product(self, a: list[GraphNode], b: list[GraphNode], degree: int) -> list[GraphNode]:
        if len(a) + len(b) - 2 > degree:
            raise _Tangled
        terms: list[list[GraphNode]] = [[] for _ in range(len(a) + len(b) - 1)]
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                if x is not self.graph.zero and y is not self.graph.zero:
                    terms[i + j].append(self.make("mul", x, y))
        return [self.make("add", *parts) for parts in terms]

    def linear(self, left: GraphNode, right: GraphNode, bit: int) -> tuple[GraphNode, GraphNode, GraphNode]:
        """A core, its coefficient in `left - right`, and its value where the sides are equal."""
        for side, other, slope in ((left, right, self.graph.one), (right, left, self.minus_one)):
            if side.op not in ("add", "mul", "neg") and not other.unknowns & bit:
                return side, slope, other
        cores: list[GraphNode] = []
        constant, slope = self.polynomial(self.graph.subtract(left, right), bit, cores, 1)
        if slope.value == 0:
            raise _Tangled
        edge = constant if slope.value == -1 else self.graph.divide(self.make("neg", constant), slope)
        return cores[0], slope, edge

    def undo(self, core: GraphNode, edge: GraphNode, bit: int) -> tuple[GraphNode, GraphNode, int]:
        """An operand, its value where the core is `edge`, and 1 or -1 if the core rises or falls with it."""
        graph, make = self.graph, self.make
        match core.op, core.args:
            case "exp" | "log" | "inv", (inner,):
                return inner, make(_INVERSES[core.op], edge), -1 if core.op == "inv" else 1
            case "sqrt", (inner,):
                return inner, make("mul", edge, make("abs", edge)), 1
            case "pow", (base, exponent) if not exponent.unknowns & bit:
                root = make("sqrt", edge) if exponent.value == 2 else make("pow", edge, make("inv", exponent))
                even = exponent.value is not None and exponent.value % 2 == 0
                return make("abs", base) if even else base, root, self.sign(exponent) or 1
            case "pow", (base, exponent) if not base.unknowns & bit:
                rate = make("log", base)
                return exponent, graph.divide(make("log", edge), rate), self.sign(rate) or self.rng.choice((1, -1))
        raise _Tangled

    def limits(self, relation: GraphNode, unknown: GraphNode) -> list[Limit] | None:
        try:
            return self.below(relation.args[0], relation.args[1], unknown.unknowns, relation.op == "lt")
        except _Tangled:
            return None

    def below(self, left: GraphNode, right: GraphNode, bit: int, strict: bool) -> list[Limit]:
        core, slope, edge = self.linear(left, right, bit)
        if core.op == "unknown":
            return [Limit(slope, edge, strict)]
        direction = self.sign(slope) or self.rng.choice((1, -1))
        if core.op in ("abs", "max", "min"):
            members = [core.args[0], self.make("neg", core.args[0])] if core.op == "abs" else core.args
            parts = [member for member in members if member.unknowns & bit]
            if (direction > 0) == (core.op == "min"):
                parts = [self.rng.choice(parts)]
        else:
            inner, edge, trend = self.undo(core, edge, bit)
            parts, direction = [inner], direction * trend
        pairs = [(part, edge) if direction > 0 else (edge, part) for part in parts]
        return [limit for small, large in pairs for limit in self.below(small, large, bit, strict)]

    def roots(self, equation: GraphNode, unknown: GraphNode) -> tuple[list[GraphNode], bool] | None:
        """Values of the unknown that solve the equation, and whether they need radicals."""
        left, right = equation.args
        for solve in (self.linear_roots, self.quadratic_roots, self.cubic_root):
            try:
                return solve(left, right, unknown.unknowns), solve != self.linear_roots
            except _Tangled:
                continue
        return None

    def linear_roots(self, left: GraphNode, right: GraphNode, bit: int) -> list[GraphNode]:
        core, _, edge = self.linear(left, right, bit)
        if core.op == "unknown":
            return [edge]
        if core.op == "abs":
            return [x for side in (edge, self.make("neg", edge)) for x in self.linear_roots(core.args[0], side, bit)]
        if core.op in ("min", "max"):
            return self.linear_roots(next(arg for arg in core.args if arg.unknowns & bit), edge, bit)
        return self.linear_roots(*self.undo(core, edge, bit)[:2], bit)

    def quadratic_roots(self, left: GraphNode, right: GraphNode, bit: int) -> list[GraphNode]:
        graph, make = self.graph, self.make
        cores: list[GraphNode] = []
        coefficients = self.polynomial(graph.subtract(left, right), bit, cores, 2)
        if len(coefficients) < 3:
            raise _Tangled
        c, b, a = coefficients
        radical = make("sqrt", graph.subtract(make("mul", b, b), make("mul", graph.number(4), a, c)))
        below = make("mul", graph.number(2), a)
        values = [graph.divide(graph.subtract(r, b), below) for r in (radical, make("neg", radical))]
        return [root for value in values for root in self.linear_roots(cores[0], value, bit)]

    def cubic_root(self, left: GraphNode, right: GraphNode, bit: int) -> list[GraphNode]:
        """Cardano's formula, for constant coefficients and one real root. Three real roots have no real radicals."""
        graph, make = self.graph, self.make
        cores: list[GraphNode] = []
        coefficients = self.polynomial(graph.subtract(left, right), bit, cores, 3)
        if len(coefficients) < 4 or any(c.value is None for c in coefficients) or not coefficients[3].value:
            raise _Tangled

        def times(numerator: int, denominator: int, *factors: GraphNode) -> GraphNode:
            return make("mul", graph.number(Fraction(numerator, denominator)), *factors)

        d, c, b = (graph.divide(coefficient, coefficients[3]) for coefficient in coefficients[:3])
        p = make("add", times(1, 3, c), times(-1, 9, b, b))
        q = make("add", times(-1, 27, b, b, b), times(1, 6, b, c), times(-1, 2, d))
        radical = make("sqrt", make("add", make("mul", q, q), make("mul", p, p, p)))
        if not (radical.value or 0) > 0:
            raise _Tangled
        u = times(self.sign(q) or 1, 1, make("pow", make("add", make("abs", q), radical), times(1, 3)))
        return self.linear_roots(cores[0], make("add", u, times(-1, 1, p, make("inv", u)), times(-1, 3, b)), bit)
