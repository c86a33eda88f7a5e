"""What a passage says against a guess, in any formula or sentence, whether or not that is taken as a fact."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from derive.papers.math.atoms import atom_of, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import CELL, ROW, Items, show, walk
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import MathNode, nodes, parse
from derive.papers.math.votes import Region
from derive.papers.prose.facts import Doubt, PaperStep, signed_in

# A passage is a subsection, but no further than this many formulas either way.
_REACH = 60
_SIGN_FUNCTIONS = ("sign", "sgn")


class Doubts:
    def __init__(self, clauses: Iterable[MathClause]) -> None:
        self.found: dict[Region, list[tuple[int, Doubt]]] = defaultdict(list)
        for clause in clauses:
            parts = (part for formula in _formulas(clause) for part in nodes(formula))
            self.found[clause.region[:3]] += [(clause.region[4], each) for part in parts for each in _raised_by(part)]

    def about(self, step: PaperStep) -> frozenset[Doubt]:
        region = step.clause.region
        return frozenset(doubt for number, doubt in self.found[region[:3]] if abs(number - region[4]) <= _REACH)


def _formulas(clause: MathClause) -> Iterator[MathNode]:
    """The formula, and the cells of its tables."""
    yield whole(clause)
    for table in (item.parts[0] for side in clause.sides for item in walk(side) if item.kind == "table"):
        yield from map(parse, _cells(table))


def _cells(table: Items) -> Iterator[Items]:
    cuts = [k for k, item in enumerate(table) if item.text in (ROW, CELL, ",", ".") or item.kind == "word"]
    return (table[start + 1 : end] for start, end in pairwise([-1, *cuts, len(table)]))


def _raised_by(node: MathNode) -> Iterator[Doubt]:
    yield from (Doubt("negative", name) for name in signed_in(node, is_quantified=False))
    for head, group in pairwise(node.kids) if node.kind == "run" else ():
        if head.text in _SIGN_FUNCTIONS and group.text == "()" and (atom := atom_of(group.kids[0])):
            yield Doubt("negative", atom.name)
    if node.kind != "relation" or len(node.text) != len(node.kids) - 1:
        return
    for sign, (left, right) in zip(node.text, pairwise(node.kids), strict=True):
        low, high = (right, left) if sign in "≥>" else (left, right)
        if sign in "≤<≥>" and low.kind == "number" and re.match("[1-9]", low.text):
            yield from (Doubt("above one", atom.name) for atom in subjects(high))
        elif (sign in "≤≥" and low.text == "0") or (sign == "∈" and show(right.items).startswith("[0,")):
            yield from (Doubt("zero", atom.name) for atom in subjects(left if sign == "∈" else high))
        elif sign == "=" and re.fullmatch(r"[-±] ?[\d.]+", show(right.items)):
            yield from (Doubt("negative", atom.name) for atom in subjects(left))
