"""Kernel terms at sample points that meet the hypotheses. A goal that is false at one is not worth trying.

A term's value is an array with an axis for the points, and one for each variable that is not sampled: an index runs
over a short grid, and an outcome over the outcomes. A formula is 1 or 0. Whatever cannot be told is NaN.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from math import comb, factorial, pi
from typing import Any, NamedTuple

import numpy as np

from derive.kernel import operators as o
from derive.kernel.formulas import negate
from derive.kernel.lowering import symbol_of
from derive.kernel.nodes import Node, Poly, by_key
from derive.prover.core.rough_totals import ENDLESS, ROUGH, NotSampled, roughly, scattered
from derive.prover.core.structure import has, nodes_in, range_of
from derive.refuter.samples import SampleBatch, draw
from derive.terms import Statement

# Terms that cancel to this share of their size are taken for 0. Up to the second share, their sign cannot be told.
NOISE, DOUBT, TINY = 1e-11, 1e-7, 1e-10
EXTREME = 1e-5
ARBITRARY = 0.7  # The logarithm of a number that is not positive. The kernel assumes nothing of it.
MAX_CELLS, MAX_KEPT = 60_000, 4_000_000
Axes = tuple[Node, ...]


class Grid(NamedTuple):
    axes: Axes
    values: np.ndarray

    def on(self, axes: Axes) -> np.ndarray:
        return (
            self.values if axes == self.axes else self.values[(..., *[_ALL if v in self.axes else None for v in axes])]
        )


_ALL = slice(None)


def _counted(function: Any) -> Any:
    def total(*numbers: float) -> float:
        return float(function(*map(int, numbers))) if all(0 <= x <= 150 and x == int(x) for x in numbers) else np.nan

    return np.vectorize(total, otypes=[float])


_FUNCTIONS: dict[str, Any] = {
    "exp": lambda x: np.where(abs(x) < 300, np.exp(x), np.nan),
    "log": lambda x: np.where(x <= 0, ARBITRARY, np.log(x)),
    "inverse": lambda x: np.where(x == 0, 0.0, 1 / x),
    "sqrt": lambda x: np.sqrt(np.maximum(x, 0)),
    "abs": np.abs,
    "max": np.maximum,
    "floor": lambda x: np.floor(x + 1e-10),
    "power": np.power,
    "factorial": _counted(factorial),
    "comb": _counted(comb),
    "indicator": lambda x: x,
    "not": lambda x: 1 - x,
}


class _Points:
    """The points of one shape."""

    def __init__(self, batch: SampleBatch) -> None:
        self.given = {symbol_of(symbol): values for symbol, values in batch.values.items()}
        self.random = {symbol_of(symbol) for symbol in batch.values if symbol.type.random}
        self.weights, self.grid = batch.weights, np.arange(batch.largest + 2.0)
        self.kept: dict[Poly | Node, Grid] = {}
        self.aliases: dict[Node, Poly | Node] = {}
        self.cells = 0
        self.work = 0.0

    def axes(self, *terms: Poly | Node) -> Axes:
        axes = tuple(sorted({var for term in terms for var in term.free if var not in self.given}, key=by_key))
        cells = len(self.weights)
        for var in axes:
            cells *= len(self.grid) if var.integer else self.weights.shape[1]
        if cells > MAX_CELLS or any(var.args[2] for var in axes):
            raise NotSampled
        self.work += 1 + cells / 1500
        return axes

    def of(self, term: Poly | Node) -> Grid:
        if (found := self.kept.get(term)) is None:
            axes = self.axes(term)
            found = Grid(axes, self._sum(term, axes)[0] if isinstance(term, Poly) else self._node(term, axes))
            self.cells += found.values.size
            if self.cells > MAX_KEPT:
                self.kept, self.cells = {}, 0
            self.kept[term] = found
        return found

    def _constant(self, value: float, axes: Axes) -> np.ndarray:
        return np.full((1,) * (1 + len(axes)), value)

    def _sum(self, p: Poly, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
        """The value, and the size of the terms."""
        total = size = self._constant(0.0, axes)
        for monomial, c in p.terms.items():
            term: Any = float(c) if abs(c) < 10**300 else np.nan
            for atom in monomial:
                term = term * self.of(atom).on(axes)
            for atom in monomial:
                if atom.op == "indicator":  # A filter hides what is undefined.
                    term = np.where(self.of(atom).on(axes) == 0, 0.0, term)
            total, size = total + term, size + abs(term)
        self.work += len(p.terms) * (0.6 + total.size / 2000)
        return np.where(abs(total) < NOISE * size, 0 * total, total), size

    def sure(self, p: Poly, axes: Axes) -> np.ndarray:
        """The value, where rounding leaves no doubt of its sign."""
        value, size = self._sum(p, axes)
        doubt = ROUGH if p.height and has(p, *ENDLESS) else DOUBT
        return np.where((value != 0) & (abs(value) < doubt * size + TINY), np.nan, value)

    def _node(self, node: Node, axes: Axes) -> np.ndarray:
        match node.op:
            case "var" if node in self.given or node.integer:
                return self.given.get(node, self.grid[None])
            case "pi":
                return self._constant(pi, axes)
            case "integrable":
                return self._constant(1.0, axes)
            case "at":
                return self._member(node, axes)
            case "ge" | "gt" | "eq" | "ne":
                value = self.sure(node.args[0], axes)
                return _RELATIONS[node.op](value, 0) + 0 * value
            case "and" | "or":
                parts = [self._constant(node.op == "and", axes), *[self.of(part).on(axes) for part in node.args]]
                return _joined(np.stack(np.broadcast_arrays(*parts)), 0, node.op == "and")
            case "sum" | "prod" | "greatest" | "E" | "all" | "any" | "some" | "code":
                return self._binder(node, axes)
            case op if op in ENDLESS:
                return roughly(node, lambda term: self.of(term).on(axes))
            case "det" | "opnorm" | "inverse_entry":
                return self._of_matrix(node, axes)
            case "coordinate" if (code := node.args[0].atom) in axes and code.args[0] != "#" and not code.integer:
                return self._coordinate(code, self.of(node.args[1]).on(axes), axes)
            case op if op in _FUNCTIONS:
                return _FUNCTIONS[op](*[self.of(argument).on(axes) for argument in node.args])
        raise NotSampled

    def _member(self, node: Node, axes: Axes) -> np.ndarray:
        family, *arguments = node.args
        table, indices, inside = self.given[family], [], self._constant(True, axes)
        if family in self.random:
            if (outcome := arguments.pop().atom) and outcome.op == "draw":
                inside, outcome = self._agreeing(outcome).on(axes), outcome.args[2].atom
            if outcome not in axes or outcome.integer:
                raise NotSampled
            indices = [Grid((outcome,), np.arange(table.shape[-1])[None]).on(axes)]
        for k, argument in reversed(list(enumerate(arguments))):
            index = self.of(argument).on(axes)
            valid = (index >= 0) & (index < table.shape[k + 1]) & (index == np.floor(index))
            indices.insert(0, np.where(valid, index, 0).astype(int))
            inside = inside & valid
        return np.where(inside, table[(Grid((), np.arange(len(table))).on(axes), *indices)], np.nan)

    def _coordinate(self, code: Node, index: np.ndarray, axes: Axes) -> np.ndarray:
        """An arbitrary vector, which is another at each point."""
        which = Grid((code,), np.arange(self.weights.size).reshape(self.weights.shape)).on(axes)
        return 2 * np.sin((which + code.key % 97 + 1.3) * (index + 0.7) ** 2)

    def _of_matrix(self, node: Node, axes: Axes) -> np.ndarray:
        place = 2 if node.op == "opnorm" else 1
        sizes = [np.unique(self.of(size).values) for size in node.args[:place]]
        if any(len(size) != 1 or not 1 <= size[0] <= len(self.grid) for size in sizes):
            raise NotSampled
        rows, columns, (row, inner) = int(sizes[0][0]), int(sizes[-1][0]), node.args[place].args
        entries = self._along(inner, own := self.axes(inner))
        entries = np.moveaxis(entries, 1 + own.index(row), -2) if row in own else entries[..., None, :]
        entries = entries[(_ALL, *[_ALL if axis in own and axis is not row else None for axis in axes], _ALL, _ALL)]
        entries = np.broadcast_to(entries, (*entries.shape[:-2], *[len(self.grid)] * 2))[..., :rows, :columns]
        known = np.isfinite(entries).all((-2, -1))
        entries = np.where(known[..., None, None], entries, 0)
        stretches = np.linalg.svd(entries, compute_uv=False)
        regular = stretches[..., -1] > EXTREME * stretches[..., 0]
        if node.op != "inverse_entry":
            value = stretches[..., 0] if node.op == "opnorm" else np.where(regular, np.linalg.det(entries), np.nan)
            return np.where(known, value, np.nan)
        inverse = np.where(regular[..., None, None], np.linalg.pinv(entries), np.nan)
        i, j = (self.of(index).on(axes)[..., None] for index in node.args[2:])
        chosen = (i == np.arange(rows))[..., None] & (j == np.arange(rows))[..., None, :]
        return np.where(chosen.any((-2, -1)), np.where(chosen, inverse, 0).sum((-2, -1)), np.nan)

    def _agreeing(self, draw: Node) -> Grid:
        """The seed of a conditional law is taken for the outcome that it draws. This says where it could be."""
        information, value, seed = draw.args
        axes, there = self.axes(draw), self.of(o.apply(information, seed))
        return Grid(axes, abs(there.on(axes) - self.of(value).on(axes)) < TINY)

    def _weights(self, f: Node, axes: Axes) -> np.ndarray:
        weights = self.weights[(_ALL, *[None] * len(axes), _ALL)]
        seeded = (node for node in nodes_in(f) if node.op == "draw" and node.args[2].atom is f.args[0])
        if draw := next(seeded, None):
            if not draw.free - self.given.keys() <= {f.args[0], *axes}:
                raise NotSampled
            weights = weights * self._last(self._agreeing(draw), f.args[0], axes)
            return weights / weights.sum(-1, keepdims=True)
        return weights

    def _binder(self, node: Node, axes: Axes) -> np.ndarray:
        var = node.args[-1].args[0]
        values = self._along(node.args[-1], axes)
        if node.op == "E":
            weights = self._weights(node.args[0], axes)
            return _added(np.where(weights == 0, 0.0, values * weights))
        if node.op in ("all", "any"):
            truth = _joined(values, -1, node.op == "all")
            if not var.integer:
                return truth
            ends = range_of(node if node.op == "all" else negate(node))
            return np.where(
                (truth != (node.op == "all")) | bool(ends and self._range(*ends, axes)[1].all()), truth, np.nan
            )
        if not var.integer:
            raise NotSampled
        if node.op == "some":
            return np.where((values == 1).any(-1), (values == 1).argmax(-1), np.nan)
        inside, covered = self._range(node.args[0], node.args[1], axes)
        if node.op == "code":  # Lists that differ are most unlikely to meet.
            total = np.where(inside, np.sin(values + 1.3 * self.grid) * np.exp(-0.4 * self.grid), 0).sum(-1)
        elif node.op == "greatest":
            chosen = self._along(node.args[2], axes)
            total = np.where(inside & (chosen != 0), values + 0 * chosen, -np.inf).max(-1)
            covered = covered & (total > -np.inf)
        else:
            total = (
                _added(np.where(inside, values, 0.0)) if node.op == "sum" else np.where(inside, values, 1.0).prod(-1)
            )
        return np.where(covered, total, np.nan)

    def _along(self, f: Node, axes: Axes) -> np.ndarray:
        """The function's values, with its own variable as the last axis."""
        var, body = f.args
        return self._last(self.of(body), var, axes)

    def _last(self, inner: Grid, var: Node, axes: Axes) -> np.ndarray:
        if var not in inner.axes:
            return inner.on(axes)[..., None]
        others = tuple(axis for axis in inner.axes if axis is not var)
        values = np.moveaxis(inner.values, 1 + inner.axes.index(var), -1)
        return values[(_ALL, *[_ALL if axis in others else None for axis in axes], _ALL)]

    def _range(self, lo: Poly, hi: Poly, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
        """Which places of the grid lie in the range, and whether those are all of it."""
        a, b = self.of(lo).on(axes), self.of(hi).on(axes)
        return (a[..., None] <= self.grid) & (self.grid < b[..., None]), (b <= a) | ((a >= 0) & (b <= len(self.grid)))

    def _named(self, term: Any) -> Any:
        return o.substitute(term, {name: self.aliases[name] for name in term.free if name in self.aliases})

    def where(self, term: Poly | Node, assumed: Sequence[Node], among: Sequence[Poly] = ()) -> np.ndarray:
        """The term's values at those places where the assumptions are known to hold.

        Terms that are taken `among` the same others have their places in the same order.
        """
        if self.aliases:
            term, assumed, among = self._named(term), [*map(self._named, assumed)], [*map(self._named, among)]
        try:
            with np.errstate(all="ignore"):
                axes = self.axes(term, *assumed, *among)
                plain = among or isinstance(term, Node)
                values = self.of(term).on(axes) if plain else self.sure(term, axes)  # type: ignore[arg-type]
                holds = reduce(np.logical_and, [self.of(formula).on(axes) == 1 for formula in assumed], np.True_)
        except NotSampled:
            return np.empty(0)
        shape = (len(self.weights), *[len(self.grid) if var.integer else self.weights.shape[1] for var in axes])
        values = values if values.shape == shape else np.broadcast_to(values, shape)
        return values[np.broadcast_to(holds, shape)] if assumed else values.ravel()


_RELATIONS: dict[str, Any] = {"ge": np.greater_equal, "gt": np.greater, "eq": np.equal, "ne": np.not_equal}


def _joined(truths: np.ndarray, axis: int, every: bool) -> np.ndarray:
    return np.where((truths == (not every)).any(axis), float(not every), every + 0 * truths.sum(axis))


def _added(terms: np.ndarray) -> np.ndarray:
    total = terms.sum(-1)
    return np.where(abs(total) <= NOISE * abs(terms).sum(-1), 0 * total, total)


def _trusted(batch: SampleBatch, formulas: Iterable[Node]) -> SampleBatch:
    points, kept = _Points(batch), np.ones(len(batch.weights), dtype=bool)
    for formula in formulas:
        if len(truths := points.where(formula, ())):
            kept &= (truths.reshape(len(kept), -1) != 0).all(1)
    # Huge and tiny numbers side by side lose their signs to rounding.
    for values in batch.values.values():
        sizes = abs(values.reshape(len(kept), -1))
        kept &= ~((sizes > 1 / EXTREME) | ((sizes < EXTREME) & (sizes > 0))).any(1)
    return SampleBatch({s: values[kept] for s, values in batch.values.items()}, batch.weights[kept], batch.largest)


class Samples:
    """`granted` holds at every point by construction. Other assumptions, such as a case, select among the points."""

    def __init__(self, statement: Statement, granted: Collection[Node], claim: Node) -> None:
        named = {symbol_of(symbol) for symbol in statement.symbols}
        self._granted = {formula for formula in granted if formula.free <= named}
        # Where the claim seems to fail, either rounding is at fault or the refuter will say so.
        batches = (_trusted(batch, [*self._granted, claim]) for batch in draw(statement))
        self._batches = [_Points(batch) for batch in batches if len(batch.weights)]
        self._refuted: dict[tuple[Node, tuple[Node, ...]], bool] = {}
        self._signs: dict[tuple[Poly, tuple[Node, ...]], set[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._batches)

    def define(self, values: o.Values, granted: Iterable[Node] = ()) -> None:
        """New names, which stand for terms in the statement's, and what the hypotheses say in those names."""
        self._granted.update(granted)
        for batch in self._batches:
            batch.aliases.update(values)

    def scatter(self, var: Node, span: tuple[Poly | None, Poly | None]) -> None:
        """Give the variable of an integral a value at each point, between these ends."""
        for batch in self._batches:
            with suppress(NotSampled), np.errstate(all="ignore"):
                if var not in batch.given and not batch.axes(*filter(None, span)):
                    lo, hi = (end and batch.of(end).values for end in span)
                    batch.given[var] = scattered(lo, hi, len(batch.weights))

    def work(self) -> int:
        """The work done since the last call."""
        units = sum(batch.work for batch in self._batches)
        for batch in self._batches:
            batch.work = 0
        return int(units)

    def _selecting(self, assumed: Iterable[Node]) -> tuple[Node, ...]:
        """Not one on an integral or a series, which is a part of the claim, and at most points cannot be told."""
        cases = (formula for formula in assumed if formula not in self._granted)
        return tuple(case for case in cases if not case.height or ENDLESS.isdisjoint(n.op for n in nodes_in(case)))

    def refute(self, formula: Node, assumed: Iterable[Node]) -> bool:
        """Whether the formula is false at some point. A tie of exp or log may be rounding, and does not count."""
        if formula.op == "ne":
            return False
        if (found := self._refuted.get(key := (formula, self._selecting(assumed)))) is None:
            term, least = (formula.args[0], 0.0) if formula.op in ("ge", "gt") else (formula, 1)
            if formula.op == "gt" and not has(formula, "exp", "log", "power"):
                least = TINY
            found = self._refuted[key] = any((batch.where(term, key[1]) < least).any() for batch in self._batches)
        return found

    def signs(self, p: Poly, assumed: Iterable[Node]) -> set[int]:
        if (found := self._signs.get(key := (p, self._selecting(assumed)))) is None:
            signs = np.sign(np.concatenate([batch.where(p, key[1]) for batch in self._batches]))
            found = self._signs[key] = {sign for sign in (-1, 0, 1) if (signs == sign).any()}
        return found

    def table(self, polys: Sequence[Poly], assumed: Iterable[Node]) -> np.ndarray:
        """A row for each polynomial, and a column for each place at which all of them have a value."""
        selecting, blocks = self._selecting(assumed), [np.empty((len(polys), 0))]
        for batch in self._batches:
            rows = [batch.where(p, selecting, polys) for p in polys]
            if len({len(row) for row in rows}) == 1:
                blocks.append(np.stack(rows))
        table = np.concatenate(blocks, axis=1)
        return table[:, np.isfinite(table).all(0)]
