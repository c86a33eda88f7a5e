"""Unrolls a statement at one shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any, cast

from derive.refuter.exact.domains import is_tabular
from derive.refuter.ground import matrices
from derive.refuter.ground.conditioning import Information
from derive.refuter.ground.floats import whole
from derive.refuter.ground.graph import Graph, GraphNode, GraphTooLarge, descendants
from derive.refuter.ground.shapes import Cell, Layout, Outline, mentions_independence, size_value
from derive.refuter.ground.space import UnknownSpace
from derive.terms import TRUE, Bind, Num, Op, Sym, Term, free_symbols
from derive.terms.calculus import by_the_rules
from derive.terms.conditioning import is_given_an_event
from derive.terms.coordinates import listed, unfolded, unfolds
from derive.terms.shapes import PROPERTIES
from derive.terms.tree import CONDITIONAL, OVER_INTERVALS, SAMPLES

_REDUCTIONS = {"sum": "add", "prod": "mul", "min": "min", "max": "max", "inf": "min", "sup": "max"}
_MIRRORED = {"ge": "le", "gt": "lt"}
Bound = dict[str, GraphNode]
_free = lru_cache(maxsize=1024)(free_symbols)


@dataclass(frozen=True)
class GroundProblem:
    """Find values of the space's unknowns that meet the hypotheses, at which the claim is false or undefined."""

    space: UnknownSpace
    hypotheses: list[GraphNode]
    claim: GraphNode
    witnesses: dict[str, list[GraphNode]]


def unroll(outline: Outline, shape: Layout, graph: Graph) -> GroundProblem | None:
    """None if the shape itself breaks a hypothesis."""
    statement = outline.statement
    if any(size_value(size, dict(shape.chosen), 1) < 1 for size in outline.compound_sizes):
        return None
    factor_of = _factors(outline, shape, graph) if "independent" in outline.operators else {}
    space = UnknownSpace(graph, shape, factor_of, shape.outcomes, outline.observed)
    unroller = _Unroller(space)
    hypotheses = []
    for hypothesis in statement.given.values():
        node = space.surely(unroller.node(hypothesis, {}))
        if node.value is None:
            hypotheses.append(node)
            space.learn_means(node)
        elif not node.value > 0:
            return None
    claim = space.surely(unroller.node(statement.claim, {}))
    for symbol in statement.symbols:
        for index in space.indices(symbol):
            space.versions(space.cell(symbol, index))
    hypotheses += [condition for condition in dict.fromkeys(space.conditions) if condition.value is None]
    return GroundProblem(space, hypotheses, claim, unroller.witnesses)


def _factors(outline: Outline, shape: Layout, graph: Graph) -> dict[Cell, int]:
    """Cells share a factor if no assumed independence separates them."""
    probe = _Unroller(UnknownSpace(graph.scratch(), replace(shape, tied=None, symmetric=False, parities=()), {}, 1))
    for hypothesis in outline.statement.given.values():
        if mentions_independence(hypothesis):
            probe.node(hypothesis, {})
    graph.work += probe.graph.work
    signatures: dict[Cell, list[tuple[int, int]]] = {}
    for number, groups in enumerate(probe.independences):
        for position, group in enumerate(groups):
            for node in descendants(*group):
                if node.op == "cell":
                    signatures.setdefault(node.data[0], []).append((number, position))
    factors: dict[tuple, int] = {}
    return {cell: factors.setdefault(tuple(signature), len(factors)) for cell, signature in signatures.items()}


class _Unroller:
    def __init__(self, space: UnknownSpace) -> None:
        self.space, self.graph, self.make = space, space.graph, space.graph.make
        self.independences: list[list[list[GraphNode]]] = []
        self.witnesses: dict[str, list[GraphNode]] = {}
        self.arrays: dict[Any, list[Any]] = {}

    def node(self, term: Term, bound: Bound) -> GraphNode:
        if isinstance(term, Sym):
            return bound.get(term.name) or self.space.cell(term, ())
        if isinstance(term, Num):
            return self.graph.number(term.value)
        if isinstance(term, Bind):
            return self.binder(term, bound)
        if unfolds(term):
            return self.node(unfolded(term), bound)
        if term.name in matrices.OPERATORS:
            return self.of_matrix(term, bound)
        if term.name == "entry":
            return self.entry(self.array(term.args[0], bound), [self.node(index, bound) for index in term.args[1:]])
        if term.name in PROPERTIES:
            raise GraphTooLarge  # No table is convex or smooth.
        if term.name == "at" and isinstance(family := term.args[0], Sym):
            member = self.member(family, (), [self.node(index, bound) for index in term.args[1:]])
            return self.make("lt", self.graph.zero, member) if family.type.kind == "set" else member
        if term.name == "independent":
            return self.independent(self.groups(term, bound))
        if term.name in CONDITIONAL or term.name == "determined":
            return self.conditioned(term, bound)
        if term.name == "identical":
            return self.identical(*[self.entries(part, bound) for part in term.args])
        if (
            term.name in SAMPLES or term.name == "point"
        ):  # As the argument of a function, which has its default value there.
            return self.graph.number(10**9)
        return self.apply(term.name, [self.node(arg, bound) for arg in term.args])

    def entries(self, term: Term, bound: Bound) -> list[GraphNode]:
        """The values in a sample. Where its length is random, whether each is there is one of them."""
        match term:
            case Sym() if term.type.shape:
                return [self.space.cell(term, index) for index in self.space.indices(term)]
            case Op(name, parts) if name in SAMPLES:
                return [entry for part in parts for entry in self.entries(part, bound)]
            case Op("point", (vector,)):
                return self.array(vector, bound)
            case Bind("generator"):
                found, make, zero = [], self.make, self.graph.zero
                for point, there in self.points(term, bound) or ():
                    inner = {**bound, term.var.name: point}
                    there = make("and", there, self.node(term.condition, inner))
                    if there.value is None or there.value > 0:
                        values = [self.graph.one] * (there.value is None) + self.entries(term.body, inner)
                        found += [make("if", there, value, zero) for value in values]
                return found
        return [self.node(term, bound)]

    def conditioned(self, term: Op, bound: Bound) -> GraphNode:
        graph, make, (quantity, *known) = self.graph, self.make, term.args
        if is_given_an_event(term):
            event = self.node(known[0], bound)

            def mean(node: GraphNode) -> GraphNode:
                return graph.divide(self.space.mean(make("if", event, node, graph.zero)), self.chance(event))
        else:
            information = Information(self.space, [entry for part in known for entry in self.entries(part, bound)])
            if term.name == "determined":
                return information.determines(self.entries(quantity, bound))
            mean = information.mean
        x = self.node(quantity, bound)
        match CONDITIONAL[term.name]:
            case "P":
                return mean(make("if", x, graph.one, graph.zero))
            case "Var":
                return mean(make("pow", graph.subtract(x, mean(x)), graph.number(2)))
            case "integrable":
                return self.apply("integrable", [x])
        return mean(x)

    def identical(self, first: list[GraphNode], second: list[GraphNode]) -> GraphNode:
        def chance(entries: list[GraphNode], values: GraphNode) -> GraphNode:
            return self.chance(make("all", *[make("eq", *pair) for pair in zip(entries, values.args, strict=True)]))

        make = self.make
        if len(first) != len(second):
            return self.graph.false
        rows = self.space.versions(make("row", *first))
        return make("all", *[make("eq", chance(first, row), chance(second, row)) for row in rows])

    def array(self, term: Term, bound: Bound) -> list[Any]:
        if (key := (term, *[bound.get(symbol.name) for symbol in _free(term)])) not in self.arrays:
            if isinstance(term, Op) and term.name == "inv":
                self.arrays[key] = self.of_matrix(term, bound)
            else:
                rows = cast(Bind, listed(term))
                points, read = self.points(rows, bound), self.array if rows.body.shape else self.node
                if not points or any(included is not self.graph.true for _, included in points):
                    raise GraphTooLarge
                self.arrays[key] = [read(rows.body, {**bound, rows.var.name: point}) for point, _ in points]
        return self.arrays[key]

    def entry(self, item: Any, indices: list[GraphNode]) -> GraphNode:
        if not indices:
            return item
        if indices[0].value in range(len(item)):
            return self.entry(item[int(indices[0].value or 0)], indices[1:])
        return self.make("select", indices[0], *[self.entry(member, indices[1:]) for member in item])

    def of_matrix(self, term: Op, bound: Bound) -> Any:
        rows = self.array(term.args[0], bound)
        return matrices.of_matrix(term.name, rows, self.graph, lambda name, *args: self.apply(name, list(args)))

    def apply(self, name: str, args: list[GraphNode]) -> GraphNode:
        graph, space, make = self.graph, self.space, self.make
        match name:
            case "div":
                return graph.divide(*args)
            case "le" | "lt" | "eq":
                return make(name, *self.balanced(*args))
            case "ge" | "gt":
                return self.apply(_MIRRORED[name], args[::-1])
            case "ne":
                return make("not", self.apply("eq", args))
            case "or":
                return make("not", make("and", *[make("not", arg) for arg in args]))
            case "true" | "false" | "standard_normal":
                return graph.true if name == "true" else graph.false
            case "E":
                return space.mean(args[0])
            case "P":
                return self.chance(args[0])
            case "Var":
                return space.mean(make("pow", graph.subtract(args[0], space.mean(args[0])), graph.number(2)))
            case "integrable":
                return space.surely(make("le", args[0], args[0]))
            case "converges" | "converges_in_probability":
                return make("eq", *args) if name == "converges" else space.surely(make("eq", *args))
        return make(name, *args)

    def balanced(self, left: GraphNode, right: GraphNode) -> tuple[GraphNode, GraphNode]:
        """`a - b` against 0 becomes `a` against `b`, whose slack has a scale."""
        if right is self.graph.zero and left.op == "add":
            minus = [arg.args[0] for arg in left.args if arg.op == "neg"]
            return self.make("add", *[arg for arg in left.args if arg.op != "neg"]), self.make("add", *minus)
        return self.balanced(right, left)[::-1] if left is self.graph.zero and right.op == "add" else (left, right)

    def chance(self, event: GraphNode) -> GraphNode:
        return self.space.mean(self.make("if", event, self.graph.one, self.graph.zero))

    def member(self, family: Sym, known: tuple[int, ...], indices: Sequence[GraphNode]) -> GraphNode:
        if not indices:
            return self.space.cell(family, known)
        axis, length = family.type.shape[len(known)], self.space.extent(family)[len(known)]
        key = indices[0].value
        if key is None:
            members = [self.member(family, (*known, k), indices[1:]) for k in range(length)]
            return self.make("lookup" if isinstance(axis, str) else "select", indices[0], *members)
        if key.is_integer() and 0 <= key < length:
            return self.member(family, (*known, int(key)), indices[1:])
        if (axis == "reals" and key == key) or (axis == "naturals" and key.is_integer() and key > 0):
            return self.member(family, (*known, length - 1), indices[1:])
        return self.graph.undefined

    def points(self, term: Bind, bound: Bound) -> list[tuple[GraphNode, GraphNode]] | None:
        """The points of the domain, each with the condition that it belongs. None if the range is undefined."""
        graph, size = self.graph, self.space.shape.size
        if term.var.shape:
            raise GraphTooLarge
        lo, hi = (self.node(end, bound) if end else None for end in (term.lo, term.hi))
        try:
            first, stop = (whole(end.value) if end and end.value is not None else None for end in (lo, hi))
        except (ValueError, OverflowError):
            return None
        if first is None or stop is None:
            first = (-1 if stop is None else stop - size - 2) if first is None else first
            stop = max(first, 0) + size + 3 if stop is None else stop
        if stop - first > graph.limit - graph.work:
            raise GraphTooLarge
        points = [graph.number(k) for k in range(first, stop)]
        if not ((lo and hi) or is_tabular(term)):
            if term.var.type.kind == "real":
                points = [self.space.unknown((term.var.name + " ", (), ()), term.var.name, "scalar")]
            self.witnesses[term.var.name] = list(dict.fromkeys(self.witnesses.get(term.var.name, []) + points))
        if all(end is None or end.value is not None for end in (lo, hi)):
            return [(point, graph.true) for point in points]
        return [(k, self.make("and", self.make("le", lo or k, k), self.make("lt", k, hi) if hi else graph.true))
                for k in points]  # fmt: skip

    def binder(self, term: Bind, bound: Bound) -> GraphNode:
        graph, make = self.graph, self.make
        if term.name == "derivative":
            return self.node(by_the_rules(term), bound)
        if term.name in (*OVER_INTERVALS, "series", "summable"):
            raise GraphTooLarge
        if (points := self.points(term, bound)) is None:
            return graph.undefined
        if term.name == "independent":
            return self.independent([self.entries(term.body, {**bound, term.var.name: k}) for k, _ in points])
        members, filtered = [], term.condition != TRUE
        for point, included in points[-1:] if term.name == "sequence" else points:
            inner = {**bound, term.var.name: point}
            if filtered:
                included = make("and", included, self.node(term.condition, inner))
            if included.value is None or not included.value < 0:
                members.append((included, self.node(term.body, inner)))
        match term.name:
            case "sequence":
                return members[0][1]
            case "all":
                return make("all", *[self.implication(test, body) for test, body in members])
            case "any":
                return make("not", make("all", *[self.implication(test, make("not", body)) for test, body in members]))
        absent = {"sum": graph.zero, "prod": graph.one}.get(term.name)
        if absent is None:
            absent = graph.undefined
            for test, body in members:
                absent = make("if", test, body, absent)
        return make(_REDUCTIONS[term.name], *[x if t is graph.true else make("if", t, x, absent) for t, x in members])

    def implication(self, test: GraphNode, body: GraphNode) -> GraphNode:
        return body if test is self.graph.true else self.make("not", self.make("and", test, self.make("not", body)))

    def groups(self, term: Op, bound: Bound) -> list[list[GraphNode]]:
        match term.args:
            case (Sym() as family,) if family.type.shape:
                members = self.entries(family, bound)
                width = len(members) // self.space.extent(family)[0]
                return [members[start : start + width] for start in range(0, len(members), width)]
        return [self.entries(part, bound) for part in term.args]

    def independent(self, groups: list[list[GraphNode]]) -> GraphNode:
        self.independences.append(groups)
        make = self.make
        rows = [make("row", *group) for group in groups if any(node.factors for node in group)]
        if self.space.outcomes == 1 or not any(a.factors & b.factors for a, b in combinations(rows, 2)):
            return self.graph.true
        equations = []
        for outcome in self.space.versions(make("row", *rows)):
            events = [
                make("all", *[make("eq", *pair) for pair in zip(row.args, fixed.args, strict=True)])
                for row, fixed in zip(rows, outcome.args, strict=True)
            ]
            equations.append(make("eq", self.chance(make("all", *events)), make("mul", *map(self.chance, events))))
        return make("all", *equations)
