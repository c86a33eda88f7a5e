"""Turns the last run of a tape into exact values for every name of the statement."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from math import exp, isfinite, log, sqrt
from typing import Any

from derive.refuter.exact import numbers
from derive.refuter.exact.assignment import Outcome, Table
from derive.refuter.exact.errors import CannotTell
from derive.refuter.exact.numbers import mpq
from derive.refuter.exact.real import Number, Real
from derive.refuter.exact.values import Values
from derive.refuter.exact.writing import simplified
from derive.refuter.ground.graph import GraphNode
from derive.refuter.ground.tape import Tape
from derive.refuter.rounding import convergents, simple_fraction
from derive.terms import Statement, Sym

MAX_EXPRESSION = 400
_CHOICES = ("if", "select", "lookup", "nearest", "nearest positive", "otherwise", "min", "max")


class Completion:
    """An unknown on an edge, or given by a formula, gets that expression's exact value, such as `sqrt(log(2))`.

    `known` gives the exact numbers that some raw floats stand for.
    """

    def __init__(self, tape: Tape, known: Mapping[float, Number], landmarks: Mapping[float, GraphNode]) -> None:
        self.tape, self.known, self.landmarks, self.space = tape, known, landmarks, tape.problem.space
        self.found: dict[GraphNode, Number] = {}

    def approximate(self, node: GraphNode) -> float:
        return self.tape.slots[self.tape.slot_of[node]] if node.value is None else node.value

    def exact(self, node: GraphNode) -> Number:
        if node not in self.found:
            self.found[node] = self.compute(node)
        return self.found[node]

    def compute(self, node: GraphNode) -> Number:
        if node.op == "number":
            return mpq(node.data)
        if node not in self.tape.slot_of and node.value is None:
            return self.apply(node)
        x = self.approximate(node)
        if not isfinite(x):
            raise CannotTell("a value is not finite")
        if fraction := simple_fraction(x):
            return mpq(*fraction)
        if node.op in ("unknown", "raw"):
            plan = self.tape.plan
            if node in plan.formulas:
                return simplified(self.exact(plan.formulas[node]))
            edges = [limit.edge for limit in plan.limits.get(node, ()) if self.approximate(limit.edge) == x]
            if edges:
                return simplified(self.exact(edges[0]))
            return self.known[x] if x in self.known else self.landmark(x)
        if node.op in _CHOICES:
            return self.exact(next(arg for arg in node.args[node.op == "if" :] if self.approximate(arg) == x))
        return self.apply(node)

    def landmark(self, x: float) -> Number:
        """A constant of the problem, up to a sign or a factor of 2, or else the float's decimal."""
        for value, node in self.landmarks.items():
            if value and abs(x / value) in (1, 2, 0.5):
                return numbers.multiply(mpq(x / value), self.exact(node))
        return mpq(repr(x))

    def apply(self, node: GraphNode) -> Number:
        args = [self.exact(arg) for arg in node.args]
        value = numbers.divide(1, *args) if node.op == "inv" else numbers.FUNCTIONS[node.op](*args)
        if type(value) is Real and value.size > MAX_EXPRESSION:
            raise CannotTell("a value is too long to write down")
        return value

    def value(self, symbol: Sym, outcome: tuple[int, ...], index: tuple[int, ...] = ()) -> Any:
        extent = self.space.extent(symbol)
        if len(index) == len(extent):
            node = self.space.cell(symbol, index)
            for factor, position in enumerate(outcome):
                node = self.space.fix(node, factor, position)
            return self.exact(node)
        members = [self.value(symbol, outcome, (*index, k)) for k in range(extent[len(index)])]
        if not isinstance(symbol.type.shape[len(index)], str):
            return members
        return Table({k: member for k, member in enumerate(members) if member != members[-1]}, members[-1])

    def values(self, statement: Statement) -> Values:
        fixed = {symbol.name: self.value(symbol, ()) for symbol in statement.symbols if not symbol.type.random}
        random = [symbol for symbol in statement.symbols if symbol.type.random]
        outcomes: dict[str, Outcome] = {}
        for outcome in product(range(self.space.outcomes), repeat=self.space.factors) if random else ():
            p = numbers.multiply(*(self.exact(w[k]) for w, k in zip(self.space.weights, outcome, strict=True)))
            taken = {symbol.name: self.value(symbol, outcome) for symbol in random}
            same = outcomes.get(key := repr(taken))
            outcomes[key] = Outcome(numbers.add(p, same.p) if same else p, taken)
        witnesses = {name: list(map(self.exact, points)) for name, points in self.tape.problem.witnesses.items()}
        return Values(fixed, tuple(Outcome(simplified(o.p), o.values) for o in outcomes.values()), witnesses)


def closed_forms(x: float, within: float = 1e-5) -> Iterator[Number]:
    """Simple irrational numbers near x, at which a strict inequality may touch or a denominator vanish."""

    def fractions(y: float) -> list[Number]:
        near = (
            (p, q) for p, q in convergents(y, 100) if abs(p * q) < 10_000 and abs(p / q - y) < within * (1 + abs(y))
        )
        return [mpq(p, q) for p, q in near][:1]

    if not 1e-6 < abs(x) < 1e6:
        return
    side = 1 if x > 0 else -1
    yield from (numbers.multiply(side, numbers.exp(q)) for q in fractions(log(abs(x))))
    yield from (numbers.log(q) for q in fractions(exp(min(x, 9))) if q)
    yield from (numbers.multiply(side, numbers.power(q, mpq(1, 3))) for q in fractions(abs(x) ** 3))
    yield from (numbers.multiply(q, numbers.PI) for q in fractions(x / float(numbers.PI)))
    for centre in (0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2, -2, 3, -3):
        for q in fractions((x - centre) ** 2):
            if sqrt(q) % 0.5:
                yield numbers.add(mpq(centre), numbers.multiply(1 if x > centre else -1, numbers.sqrt(q)))
                return
