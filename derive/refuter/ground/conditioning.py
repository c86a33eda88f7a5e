"""Conditional means on a finite space, outcome by outcome.

Two real unknowns are taken to differ, as they do at almost every point. So it is the shape, by `views`, that makes
outcomes agree, and a hypothesis on a conditional mean stays linear in the values.
"""

from __future__ import annotations

from itertools import combinations, product

from derive.refuter.ground.graph import GraphNode
from derive.refuter.ground.space import UnknownSpace


class Information:
    """Which outcomes agree on some values."""

    def __init__(self, space: UnknownSpace, known: list[GraphNode]) -> None:
        self.space, self.graph = space, space.graph
        self.outcomes = list(product(range(space.outcomes), repeat=space.factors))
        self.keys = list(zip(*map(self.values, known), strict=True)) or [()] * len(self.outcomes)
        self.weights = [self.graph.make("mul", *map(list.__getitem__, space.weights, at)) for at in self.outcomes]

    def values(self, node: GraphNode) -> list[GraphNode]:
        found = [node]
        for factor in range(self.space.factors):
            found = [self.space.fix(old, factor, k) for old in found for k in range(self.space.outcomes)]
        return found

    def agree(self, first: tuple[GraphNode, ...], second: tuple[GraphNode, ...]) -> GraphNode:
        self.graph.work += 1
        differing = [(a, b) for a, b in zip(first, second, strict=True) if a is not b]
        if any(self._is_real(a) and self._is_real(b) for a, b in differing):
            return self.graph.false
        return self.graph.make("all", *[self.graph.make("eq", *pair) for pair in differing])

    def _is_real(self, node: GraphNode) -> bool:
        return node.op == "unknown" and not self.space.unknowns[node.unknowns.bit_length() - 1].whole

    def mean(self, node: GraphNode) -> GraphNode:
        graph, make, values, means = self.graph, self.graph.make, self.values(node), {}
        for key in dict.fromkeys(self.keys):
            shares = [
                (make("if", self.agree(key, other), weight, graph.zero), value)
                for other, weight, value in zip(self.keys, self.weights, values, strict=True)
            ]
            shares = [(weight, value) for weight, value in shares if weight is not graph.zero]
            if len({value for _, value in shares}) == 1:
                means[key] = shares[0][1]
            else:
                total = make("add", *[self.space.weighted(weight, value) for weight, value in shares])
                means[key] = graph.divide(total, make("add", *[weight for weight, _ in shares]))
        return self.space.tabulated({at: means[key] for at, key in zip(self.outcomes, self.keys, strict=True)})

    def determines(self, nodes: list[GraphNode]) -> GraphNode:
        make, conditions = self.graph.make, []
        for node in nodes:
            first: dict[tuple[GraphNode, ...], GraphNode] = {}
            for key, value in zip(self.keys, self.values(node), strict=True):
                if first.setdefault(key, value) is not value:
                    conditions.append(make("eq", value, first[key]))
            for a, b in combinations(first, 2):
                if (agree := self.agree(a, b)) is not self.graph.false:
                    conditions.append(make("not", make("and", agree, make("not", make("eq", first[a], first[b])))))
        return make("all", *conditions)
