"""Scalar expressions that share their equal parts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import nan
from operator import attrgetter
from typing import Any

from derive.refuter.ground.floats import operations

_FLOATS = operations()
_COMMUTING = frozenset({"add", "mul", "min", "max", "all"})
_BY_AGE = attrgetter("age")
_OPPOSITES = {"le": "lt", "lt": "le"}


class GraphTooLarge(Exception):
    """The graph has outgrown its budget, or a constant has outgrown floats."""


class GraphNode:
    """`value` is the float of a constant. `unknowns` and `factors` are bit sets: what the node depends on."""

    __slots__ = ("age", "args", "data", "factors", "op", "unknowns", "value")

    def __init__(self, op: str, args: tuple[GraphNode, ...], age: int, data: Any = None) -> None:
        self.op, self.args, self.age, self.data = op, args, age, data
        self.value: float | None = None
        self.unknowns = self.factors = 0


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def descendants(*roots: GraphNode) -> list[GraphNode]:
    """The roots and all under them, operands first."""
    found, pending = set(roots), list(roots)
    while pending:
        for arg in pending.pop().args:
            if arg not in found:
                found.add(arg)
                pending.append(arg)
    return sorted(found, key=_BY_AGE)


class Graph:
    """Makes nodes. `work` counts the requests for them, and may not pass `limit`."""

    def __init__(self, limit: int) -> None:
        self.nodes: dict[Any, GraphNode] = {}
        self.work, self.limit = 0, limit
        self.zero, self.one = self.number(0), self.number(1)
        self.true, self.false, self.undefined = (self.leaf("flag", v, v) for v in (1.0, -1.0, nan))

    def scratch(self) -> Graph:
        return Graph(self.limit - self.work)

    def leaf(self, op: str, data: Any, value: float | None = None) -> GraphNode:
        self.work += 1
        if (node := self.nodes.get(key := (op, data))) is None:
            node = self.nodes[key] = GraphNode(op, (), len(self.nodes), data)
            node.value = value
        return node

    def number(self, value: int | Fraction) -> GraphNode:
        try:
            return self.leaf("number", value.numerator if value.denominator == 1 else value, float(value))
        except OverflowError:
            raise GraphTooLarge from None

    def make(self, op: str, *args: GraphNode) -> GraphNode:
        self.work += 1 + len(args) // 4
        if self.work > self.limit:
            raise GraphTooLarge
        if op in _COMMUTING:
            if op == "add" or op == "mul":
                neutral = self.zero if op == "add" else self.one
                kept: Iterable[GraphNode] = [arg for arg in args if arg is not neutral] or [neutral]
            elif op == "all":
                kept = {arg for arg in args if arg.value is None or not arg.value > 0} or [self.true]
            else:
                kept = set(args) or [self.undefined]
            args = tuple(sorted(kept, key=_BY_AGE))
            if len(args) == 1:
                return args[0]
        elif op in _SHORTCUTS and (simpler := _SHORTCUTS[op](self, *args)) is not None:
            return simpler
        if (node := self.nodes.get(key := (op, args))) is None:
            node = GraphNode(op, args, len(self.nodes))
            constant = op != "row"  # a row only groups its members
            for arg in args:
                if arg.value is None:
                    constant = False
                    node.unknowns |= arg.unknowns
                    node.factors |= arg.factors
            if constant:
                node.value = _fold(op, args)
            self.nodes[key] = node
        return node

    def subtract(self, a: GraphNode, b: GraphNode) -> GraphNode:
        return self.make("add", a, self.make("neg", b))

    def divide(self, a: GraphNode, b: GraphNode) -> GraphNode:
        return self.make("mul", a, self.make("inv", b))

    def rewrite(
        self,
        node: GraphNode,
        mask: str,
        bit: int,
        leaf: Callable[[GraphNode], GraphNode],
        done: dict[GraphNode, GraphNode],
    ) -> GraphNode:
        """Replaces the leaves that have the bit in their `unknowns` or `factors`."""
        if not getattr(node, mask) & bit:
            return node
        if node not in done:
            args = [self.rewrite(arg, mask, bit, leaf, done) for arg in node.args]
            done[node] = self.make(node.op, *args) if args else leaf(node)
        return done[node]

    def substitute(self, nodes: Iterable[GraphNode], unknown: GraphNode, value: GraphNode) -> list[GraphNode]:
        done: dict[GraphNode, GraphNode] = {}
        return [self.rewrite(node, "unknowns", unknown.unknowns, lambda _: value, done) for node in nodes]


def _fold(op: str, args: tuple[GraphNode, ...]) -> float:
    try:
        return _FLOATS[op](args[0].value if len(args) == 1 else tuple([arg.value for arg in args]))
    except (ValueError, ZeroDivisionError):
        return nan
    except OverflowError:
        raise GraphTooLarge from None


def _negation(graph: Graph, node: GraphNode) -> GraphNode | None:
    if node.op in _OPPOSITES:
        return graph.make(_OPPOSITES[node.op], *node.args[::-1])
    return node.args[0] if node.op == "not" else None


def _guarded(graph: Graph, *parts: GraphNode) -> GraphNode | None:
    kept = [part for part in parts if part.value is None or not part.value > 0] or [graph.true]
    if len(kept) == 1 or kept[0].value is not None:
        return kept[0]
    return graph.make("and", *kept) if len(kept) < len(parts) else None


def _branch(graph: Graph, test: GraphNode, then: GraphNode, otherwise: GraphNode) -> GraphNode | None:
    if test.value is None:
        return then if then is otherwise is graph.zero else None
    return then if test.value > 0 else otherwise if test.value < 0 else graph.undefined


def _selection(graph: Graph, position: GraphNode, *members: GraphNode) -> GraphNode | None:
    if position.value is None:
        return None
    return members[int(position.value)] if position.value in range(len(members)) else graph.undefined


_SHORTCUTS: dict[str, Callable[..., GraphNode | None]] = {
    "not": _negation, "and": _guarded, "if": _branch, "select": _selection,
    "neg": lambda graph, x: x.args[0] if x.op == "neg" else x if x is graph.zero else None,
    "inv": lambda graph, x: x if x is graph.one else None,
}  # fmt: skip
