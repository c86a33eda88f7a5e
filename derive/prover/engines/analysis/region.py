"""A few hypotheses on plain real variables, with points that meet them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from derive.kernel import TRUTH, Fact, conjoin, cut, weaken
from derive.kernel.formulas import TRUE
from derive.kernel.nodes import Node, Poly, by_key
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.signs import Positive, compare
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis import floats
from derive.prover.engines.analysis.floats import Point

POINTS = 28
Attempt = Callable[[], Fact | None]


class Goal(NamedTuple):
    """That `p` is at least 0, or above it if `strict`."""

    p: Poly
    strict: bool = False

    @property
    def formula(self) -> Node:
        return compare(self.p, self.strict)


class Atlas:
    """The regions of one proof. `show` is the search, which its own steps reach through a region."""

    def __init__(self, empty: Context, show: Callable[[Region, Node], Fact | None]) -> None:
        self.empty, self.show = empty, show
        self.regions: dict[frozenset[Node], Region] = {}
        self.depth, self.effort = 0, NORMAL
        self.marks: set[Any] = set()  # The steps under way that must not be nested.
        self.cuts = 0  # How often a step was given up for want of work or depth.

    @contextmanager
    def marked(self, *mark: Any) -> Iterator[None]:
        self.marks.add(mark)
        try:
            yield
        finally:
            self.marks.discard(mark)

    def region(self, hypotheses: Iterable[Node], parent: Region | None = None) -> Region:
        formulas = tuple(dict.fromkeys(h for h in hypotheses if h is not TRUE))
        if (key := frozenset(formulas)) not in self.regions:
            self.regions[key] = Region(self, formulas, parent)
        return self.regions[key]


class Region:
    """Whatever is proved here rests on `hypotheses` alone. A region holds all of its parent's."""

    def __init__(self, atlas: Atlas, hypotheses: tuple[Node, ...], parent: Region | None) -> None:
        self.atlas, self.hypotheses, self.parent = atlas, hypotheses, parent
        self.session = atlas.empty.session
        self.free = frozenset[Node]().union(*[h.free for h in hypotheses])
        self.memo: dict[Any, Any] = {}
        self._ctx: Context | None = None
        self._drawn: dict[frozenset[Node], tuple[list[Point], Iterator[Point]]] = {}

    @property
    def own(self) -> tuple[Node, ...]:
        return self.hypotheses[len(self.parent.hypotheses) :] if self.parent else self.hypotheses

    @property
    def ctx(self) -> Context:
        if self._ctx is None:
            self._ctx = (self.parent.ctx if self.parent else self.atlas.empty).assuming(*self.own)
        return self._ctx

    def narrowed(self, *formulas: Node) -> Region:
        return self.atlas.region((*self.hypotheses, *formulas), self)

    def points(self, *terms: Poly | Node) -> Iterator[Point]:
        """Points that give the terms a value. They are drawn as they are needed."""
        names = self.free.union(*[term.free for term in terms])
        if (key := next((known for known in self._drawn if names <= known), names)) not in self._drawn:
            self._drawn[key] = [], islice(self._new_points(names), POINTS)
        drawn, more = self._drawn[key]
        for k in range(POINTS):
            if k == len(drawn):
                self.session.work += 1 + len(self.hypotheses) // 2
                if (point := next(more, None)) is None:
                    return
                drawn.append(point)
            yield drawn[k]

    def _new_points(self, names: frozenset[Node]) -> Iterable[Point]:
        tables = self.parent._drawn.items() if self.parent else ()
        old = next((drawn for known, (drawn, _) in tables if names == known), [])
        kept = [point for point in old if all(floats.meets(h, point) for h in self.own)]
        return chain(kept, floats.samples(self.hypotheses, sorted(names, key=by_key), POINTS))

    def values(self, p: Poly) -> Iterable[float]:
        self.session.spend(2 + len(p.terms))
        return floats.values(p, self.points(p))

    def signs(self, p: Poly) -> set[int]:
        """The signs that p takes at the points."""
        if (key := ("signs", p)) not in self.memo:
            self.memo[key] = {(v > 0) - (v < 0) for v in self.values(p) if v == v}
        return self.memo[key]

    def plausible(self, p: Poly) -> bool:
        """Whether p is negative at no point."""
        return not any(v < 0 for v in self.values(p))

    def touches(self, p: Poly) -> bool:
        """Whether p fails to be positive at a point where variables take their least or greatest values."""
        if (key := ("corners", p.free - self.free)) not in self.memo:
            self.memo[key] = floats.corners(self.hypotheses, point) if (point := next(self.points(p), None)) else []
        self.session.spend(1 + len(self.memo[key]))
        return any(floats.value(p, corner, floats.ROUNDING) <= 0 for corner in self.memo[key])

    def likely(self, p: Poly) -> bool:
        """Whether p is plausible, even after a short search for a point where it is negative."""
        if not self.plausible(p):
            return False
        self.session.spend(floats.DESCENT * (2 + len(self.hypotheses) + len(p.terms) // 2) // 3)
        return not floats.descends_below_zero(p, list(self.points(p)), self.hypotheses)

    def prove(self, formula: Node) -> Fact | None:
        """A side condition."""
        if formula is TRUE:
            return TRUTH
        if formula.op == "and":
            facts = self._each(formula.args)
            return None if facts is None else conjoin(*facts)
        if fact := self.ctx.prove(formula):
            return fact
        if formula.op == "or":
            return next((weaken(fact, formula) for part in formula.args if (fact := self.prove(part))), None)
        return self.atlas.show(self, formula)

    def show(self, goal: Goal) -> Fact | None:
        return self.atlas.show(self, goal.formula)

    def signed(self, p: Poly, strict: bool) -> Positive | None:
        """That p or -p is positive, or nonnegative, whichever the points suggest."""
        if p.value is not None:
            return Positive(p if p.value > 0 else -p, True, TRUTH) if p.value else None
        signs = self.signs(p)
        for side, against in ((p, -1), (-p, 1)):
            if against not in signs and (fact := self.show(Goal(side, strict))):
                return Positive(side, strict, fact)
        return None

    def rule(self, name: str, /, *known: Fact, **values: Any) -> Fact | None:
        return self.establish(self.atlas.empty.instance(name, **values), *known)

    def establish(self, fact: Fact | None, *known: Fact) -> Fact | None:
        """The fact, with each hypothesis that is not the region's proved: from `known`, or else here."""
        if fact is None:
            return None
        proofs = self._each(sorted(fact.hypotheses.difference(self.hypotheses), key=by_key), *known)
        return None if proofs is None else cut(fact, *proofs)

    def _each(self, formulas: Iterable[Node], *known: Fact) -> list[Fact] | None:
        facts = []
        for formula in formulas:
            if not (fact := _from(formula, known) or self.prove(formula)):
                return None
            facts.append(fact)
        return facts


def _from(formula: Node, known: tuple[Fact, ...]) -> Fact | None:
    same = next((fact for fact in known if fact.formula is formula), None)
    comparisons = [fact for fact in known if fact.formula.op in ("ge", "gt", "eq")]
    return same or (follows(formula, *comparisons) if comparisons else None)
