"""Which numbers of rows and columns to try, and what trying them will cost."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.refuter.batch import Batch as Floats
from derive.selectors.guarantee import names_in
from derive.selectors.search.matrices import pick
from derive.selectors.space import MAX_CELLS, SMALL_M, SMALL_N, TOLERANCE, Indices, LossSpace
from derive.terms import Bind, Num, Term, children, conjunction

Dimensions = tuple[int, int]
_ROUND_SIZES = (50, 100, 100, 200, 250, 500, 1000, 1000, 2000, 5000)
_LISTED_SHAPES, _MOST_EDGES = 4096, 5
# A matrix that leaves the processor's cache costs more for each entry than any smaller one suggests.
_CACHED_CELLS, _SECONDS_A_CELL = 1_000_000, 2e-8


def size(rng: Generator, limit: int, least: int) -> int:
    """A size up to `limit`: tiny, anywhere, at the top, or next to a power of two."""
    u = rng.random()
    choices = (
        least + 3 * u, least + 3 * u, (limit + 1) ** u, least + limit * u / 3, 1 + limit * u, 1 + limit * u,
        limit + 1 - limit * u**3 / 2, 2 ** int(1 + u * limit.bit_length()) + pick(rng, (-1, 0, 1, 1)),
    )  # fmt: skip
    return max(1, min(int(pick(rng, choices)), limit))


def shape(rng: Generator, max_n: int, max_m: int) -> Dimensions:
    n, M = size(rng, max_n, 1), size(rng, max_m, 2)
    return (min(M, max_n), M) if rng.random() < 0.04 else (n, M)


def deck(rng: Generator, limit: int) -> Iterator[int]:
    """Every size up to `limit` in turn, so that a fault at one size is not left to luck."""
    while True:
        yield from (rng.permutation(limit) + 1).tolist()


def around(rng: Generator, edge: int) -> int:
    """A size at which a threshold, or blocks, of this size would show."""
    further = int(edge * (1 + 2 * rng.random()))
    return pick(rng, (edge - 1, edge, edge, edge + 1, edge + 1, edge + 1, edge + 2, 2 * edge, 2 * edge + 1, further))


def large_size(rng: Generator, small: int, limit: int, edges: Sequence[int]) -> int:
    """A size beyond `small`: around one of `edges`, a power of two or a round number, anywhere, or at the top."""
    fitting, u = [edge for edge in edges if small // 2 < edge <= limit], rng.random()
    if limit <= small:
        return size(rng, limit, 2)
    if fitting and rng.random() < 0.55:
        return min(around(rng, pick(rng, fitting)), limit)
    anywhere = int(small * (limit / small) ** u) + 1
    power = 1 << anywhere.bit_length() - 1
    round_size = min(_ROUND_SIZES, key=lambda other: abs(other - anywhere))
    choices = (around(rng, power), around(rng, power), around(rng, round_size), anywhere, limit, limit - int(8 * u))
    return max(1, min(pick(rng, choices), limit))


def large_shape(rng: Generator, space: LossSpace, edges: Sequence[int], both: bool) -> Dimensions:
    """Many rows or many columns, or `both`. One of `edges` may also be a number of entries."""
    n, M = large_size(rng, SMALL_N, space.max_n, edges), large_size(rng, SMALL_M, space.max_m, edges)
    if not both:
        few = pick(rng, (2, 2, 2, 3, 4, size(rng, SMALL_M, 2), around(rng, pick(rng, [4, *edges]))))
        is_tall = space.max_m <= SMALL_M or (space.max_n > SMALL_N and rng.random() < 0.55)
        n, M = (n, min(few, 2 * SMALL_M)) if is_tall else (1 if rng.random() < 0.25 else min(few, 2 * SMALL_N), M)
    elif (areas := [edge for edge in edges if edge > SMALL_N * SMALL_M]) and rng.random() < 0.5:
        area = around(rng, pick(rng, areas))
        M = max(pick(rng, (2, M)), area // space.max_n + 1)
        n = area // M + 1
    return _inside(space, n, M)


def landmarks(space: LossSpace, edges: Sequence[int], both: bool) -> list[Dimensions]:
    """The large shapes that are too telling to leave to chance: just past each of `edges`, and the largest."""
    rows = [edge for edge in edges if SMALL_N // 2 < edge < space.max_n][-_MOST_EDGES:]
    columns = [edge for edge in edges if SMALL_M // 2 < edge < space.max_m][-_MOST_EDGES:]
    if both:
        shapes = [
            (edge // M + 1, M) for edge in edges[-_MOST_EDGES:] for M in [math.isqrt(edge // 8) + 1] if M > 16
        ] * 2
        shapes += [(2 * rows[-1] + 1, 2 * columns[-1] + 1)] * 2 if rows and columns else []
        shapes += [(1025, 257), (space.max_n, space.max_m)]
    else:
        steps = ((1, 1), (1, 0), (2, 0), (2, 1))
        shapes = [(space.max_n, 4), (3, space.max_m)]
        for times, more in steps:
            shapes += [(times * edge + more, 3) for edge in rows] + [(3, times * edge + more) for edge in columns]
    return [_inside(space, n, M) for n, M in shapes]


def _inside(space: LossSpace, n: int, M: int) -> Dimensions:
    M = min(M, space.max_m)
    return min(n, space.max_n, MAX_CELLS // M), M


def loop_size(term: Term, n: int, M: int, spans: dict[str, int] | None = None) -> int:
    """About how many members the deepest loops of a term run through."""
    spans = spans or {"n": n, "M": M, "jhat": M, "jstar": M}
    if not isinstance(term, Bind):
        return max((loop_size(part, n, M, spans) for part in children(term)), default=1)
    ends = [spans.get(name, 1) for name in names_in(term.hi)] if term.hi else []
    span = max(int(term.hi.value) if isinstance(term.hi, Num) else 1, 1, *ends)
    return span * max(loop_size(part, n, M, spans | {term.var.name: span}) for part in (term.condition, term.body))


class AllowedShapes:
    """The shapes that meet the hypotheses about sizes. There may be millions, so only some are listed."""

    def __init__(self, hypotheses: Sequence[Term], space: LossSpace) -> None:
        self.hypotheses, self.space = hypotheses, space
        self._known: dict[Dimensions, bool] = {}
        self.listed = self._list() if hypotheses else np.ones((1, 2), dtype=np.int64)

    def _meets(self, hypotheses: Sequence[Term], n: Any, M: Any) -> Any:
        floats = Floats({"n": n, "M": M, "B": float(self.space.bound)})
        return floats.holds(conjunction(*hypotheses), TOLERANCE) & (np.multiply(n, M) <= MAX_CELLS)

    def _list(self) -> Indices:
        """Every n with some M, and every M with some n. The smallest come first."""
        axes = []
        for name, other, limit in (("n", "M", self.space.max_n), ("M", "n", self.space.max_m)):
            sizes, alone = np.arange(1, limit + 1), [h for h in self.hypotheses if other not in names_in(h)]
            axes.append(sizes[self._meets(alone, *((sizes, 1) if name == "n" else (1, sizes)))])
        ns, Ms = axes
        pairs = [np.stack(np.meshgrid(*sizes), axis=-1).reshape(-1, 2) for sizes in self._grids(ns, Ms)]
        every = np.concatenate(pairs)
        every = every[self._meets(self.hypotheses, *every.T)] if len(every) else every
        every = np.unique(_thinned(every[every.prod(axis=1).argsort(kind="stable")], _LISTED_SHAPES), axis=0)
        return every[every.prod(axis=1).argsort(kind="stable")]

    def _grids(self, ns: Indices, Ms: Indices) -> list[tuple[Indices, Indices]]:
        if all(not names_in(hypothesis) >= {"n", "M"} for hypothesis in self.hypotheses):
            return [(_thinned(ns, 2 * SMALL_N), _thinned(Ms, 2 * SMALL_M))]
        return [(ns[:SMALL_N], Ms[:SMALL_M]), (_thinned(ns, 20_000), _thinned(Ms, 12)), (_thinned(ns, 24), Ms)]

    def __bool__(self) -> bool:
        return bool(len(self.listed))

    def allows(self, n: int, M: int) -> bool:
        if self.hypotheses and (n, M) not in self._known:
            self._known[n, M] = bool(self._meets(self.hypotheses, n, M)[0])
        return self._known.get((n, M), True)

    def has_width(self, M: int) -> bool:
        return self.space.max_m >= M and (not self.hypotheses or M in self.listed[:, 1])

    def small(self, rng: Generator) -> Dimensions:
        """One of the smallest that are listed."""
        cells = self.listed.prod(axis=1)
        return tuple(self.listed[rng.integers((cells <= max(SMALL_N * SMALL_M, 2 * cells[0])).sum())].tolist())

    def near(self, n: int, M: int) -> Dimensions:
        if self.allows(n, M):
            return n, M
        closest = self.listed[abs(np.log(self.listed / (n, M))).sum(axis=1).argmin()].tolist()
        return next(pair for pair in ((n, closest[1]), (closest[0], M), tuple(closest)) if self.allows(*pair))


def _thinned(items: Indices, count: int) -> Indices:
    """At most `count` of them: the first half in a row, and the others at growing distances."""
    if len(items) <= count:
        return items
    later = np.geomspace(count // 2, len(items) - 1, count // 2).round().astype(np.int64)
    return items[np.union1d(np.arange(count // 2), later)]


class ShapeCosts:
    """Foresees the time of one case from the shapes that were tried, so that no call outlasts the search."""

    def __init__(self) -> None:
        self._times: dict[Dimensions, tuple[int, int, float]] = {}
        self._too_large: list[Dimensions] = []

    def note(self, n: int, M: int, seconds: float) -> None:
        self._times[n.bit_length(), M.bit_length()] = n, M, seconds

    def rule_out(self, n: int, M: int) -> None:
        self._too_large.append((n // 2, M // 2))

    def foreseen(self, n: int, M: int, power: int = 1) -> float:
        """If the time grows as this power of each size."""
        if any(n > rows and columns < M for rows, columns in self._too_large):
            return float("inf")
        times = list(self._times.values())
        if power == 1 and times:
            # The time for each entry is best told from the shapes that have nearly as many.
            enough = min(n * M, max(rows * columns for rows, columns, _ in times)) / 8
            times = [(rows, columns, t) for rows, columns, t in times if rows * columns >= enough]
        seconds = min((t * (max(n / rows, 1) * max(M / columns, 1)) ** power for rows, columns, t in times), default=0)
        return max(seconds, (n * M > _CACHED_CELLS) * n * M * _SECONDS_A_CELL)

    def within(self, n: int, M: int, seconds: float) -> Dimensions:
        """The shape, or a smaller one on the way to it, at which even a quadratic selector takes no longer."""
        while (n > SMALL_N or M > SMALL_M) and self.foreseen(n, M, 2) > seconds:
            n, M = (n // 2 + 1, M) if n * SMALL_M > M * SMALL_N else (n, M // 2 + 1)
        return n, M
