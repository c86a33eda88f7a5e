"""Points in floating point that meet a statement's hypotheses. The prover steers by them; nothing rests on them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from derive.refuter.descent import descend, random_moves
from derive.refuter.exact.domains import is_tabular
from derive.refuter.examples import has_total
from derive.refuter.explorer import Explorer
from derive.refuter.ground.shapes import Cell, Layout
from derive.refuter.ground.tape import UNMET, Tape
from derive.refuter.hunt import Hunt
from derive.terms import FALSE, Bind, Op, Statement, Sym, Term, conjunction, conjuncts, free_symbols, op, subterms

SIZES = (2, 3, 1, 4, 3, 2, 5, 6, 8, 12, 20, 40)
ENOUGH_SHAPES, DRAWS, DESCENTS = 4, 36, 4
UNROLLING_WORK, SHAPE_WORK, ALL_WORK = 150_000, 450_000, 2_200_000
MAX_OUTCOMES, HORIZON = 64, 9
_ARITHMETIC = ("add", "sub", "mul", "div", "neg", "pow", "sqrt", "log")


class SampleBatch(NamedTuple):
    """Points of one shape. Each array has an axis for the points, one for each index, and last one for the outcome."""

    values: dict[Sym, np.ndarray]
    weights: np.ndarray
    largest: int  # Of the sizes and the ends of ranges.


def draw(statement: Statement) -> Iterator[SampleBatch]:
    """Varied points, many on the edges of the hypotheses, and some where the claim is nearly tight.

    There are none if a hypothesis ranges over the reals or over all integers, as no point can be held to that.
    """
    parts = [part for hypothesis in statement.given.values() for part in subterms(hypothesis)]
    if any(isinstance(part, Bind) and not (part.lo and part.hi) and not is_tabular(part) for part in parts):
        return
    given = {name: _with_values(term) for name, term in statement.given.items()}
    claim = FALSE if has_total(statement.claim) else statement.claim
    explorer, batches = Explorer(Statement(claim, given, statement.symbols)), list[SampleBatch]()
    chooses = any(symbol.type.shape for symbol in explorer.outline.chosen)
    long = [(2, horizons)] if (horizons := _horizons(statement)) else []
    is_timed = bool(horizons)  # Given nothing, a process stands still, so its long shape is not blind.
    for size, names in (
        *long,
        *[(size, set()) for size in (SIZES[len(long) :] if explorer.outline.sized else (1,) * ENOUGH_SHAPES)],
    ):
        before = len(batches)
        for as_indices in (bool(names), not names) if chooses else (False,):
            if len(batches) == before:
                shape = _shape(explorer, size, names, as_indices)
                shape = replace(
                    shape, blind=explorer.outline.only_observed if len(batches) % 2 == is_timed else frozenset()
                )
                if size in (3, 4) and explorer.outline.observed and "independent" not in explorer.outline.operators:
                    shape = replace(
                        shape, outcomes=8, head_start=4 - size, blind=frozenset()
                    )  # Else time stands still.
                explorer.spend(explorer.open(shape, UNROLLING_WORK), partial(_collect, batches))
        if len(batches) == ENOUGH_SHAPES or explorer.work > ALL_WORK:
            break
    yield from batches


def _with_values(term: Term) -> Term:
    """A variable whose probabilities are given for several values takes only those. No draw would hit on them."""
    if isinstance(term, Bind) and term.name == "all":
        return replace(term, body=_with_values(term.body))
    sides = (side for part in conjuncts(term) if isinstance(part, Op) and part.name == "eq" for side in part.args)
    events = [side.args[0] for side in sides if isinstance(side, Op) and side.name == "P" and len(side.args) == 1]
    tests = [event for event in events if isinstance(event, Op) and event.name == "eq"]
    is_a_law = len(tests) > 1 and len({test.args[0] for test in tests}) == 1
    return conjunction(op("or", *tests), term) if is_a_law else term


def _horizons(statement: Statement) -> set[str]:
    """The ends of the ranges whose order matters. Too many wrong bounds hold over a few steps, so one shape is long."""
    found = set()
    for bind in (part for term in (statement.claim, *statement.given.values()) for part in subterms(term)):
        if isinstance(bind, Bind) and bind.hi:
            parts = list(subterms(bind.body))
            numbers = [arg for part in parts if isinstance(part, Op) and part.name in _ARITHMETIC for arg in part.args]
            if bind.var in (*numbers, *[end for part in parts if isinstance(part, Bind) for end in (part.lo, part.hi)]):
                found |= {symbol.name for symbol in free_symbols(bind.hi)}
    return found


def _shape(explorer: Explorer, size: int, long: Collection[str], as_indices: bool) -> Layout:
    """Sizes that are this one or a little less, so that they differ, and no ties between members.

    With `as_indices`, the members of families of integers are within every size, and mostly 0.
    """
    outline, rng = explorer.outline, explorer.rng
    drawn = outline.draw(size, rng)
    names = sorted(outline.sizes, key=lambda _: rng.random())
    wanted: dict[Cell, int] = {(name, ()): max(size - k, min(size, 2)) for k, name in enumerate(names)}
    wanted |= {(name, ()): HORIZON for name in long}
    if as_indices:
        cells = (cell for cell, _ in outline.refit(drawn, wanted).chosen if cell[1])
        wanted |= {cell: rng.choice([0, rng.randrange(min(wanted.values(), default=1))]) for cell in list(cells)}
    shape = outline.refit(drawn, {**dict(drawn.chosen), **wanted}) if outline.sized else drawn
    outcomes = 1 if not outline.random else 2 if "independent" in outline.operators and size > 1 else 3 + size % 2
    return replace(shape, outcomes=outcomes, symmetric=False, tied=None, disjoint=False, parities=())


def _collect(batches: list[SampleBatch], hunt: Hunt) -> None:
    space, rng, points = hunt.problem.space, hunt.rng, []
    if space.outcomes**space.factors > MAX_OUTCOMES:
        return
    for noise in (0.0, 1.5):
        tape = hunt.tape(noise)
        drawn = []
        for _ in range(min(DRAWS, SHAPE_WORK // (6 * tape.cost) + 2)):
            raw = hunt.sampler.draw(0.5) if rng.random() < 0.5 else [rng.gauss(0.4, 1) for _ in tape.unknowns]
            drawn.append((score := tape.sample(raw, rng), raw))
            points += [tape.values()] * (score <= UNMET)
        points += _walk(hunt, tape, [raw for score, raw in drawn if score <= UNMET], len(drawn))
        drawn.sort(key=lambda start: start[0] if start[0] > 1e-9 else UNMET)
        for _, raw in drawn[:DESCENTS:2]:
            for _ in range(3):  # The points on the way are less degenerate than the last.
                raw = descend(tape, hunt.sampler, raw, SHAPE_WORK // (5 * DESCENTS * tape.cost))[1]
                if tape.run(raw) <= UNMET:
                    points.append(tape.values())
    if points:
        batches.append(_batch(hunt, np.unique(np.array(points, dtype=float).reshape(len(points), -1), axis=0)))


def _walk(hunt: Hunt, tape: Tape, met: list[list[float]], draws: int) -> list[list[float]]:
    """Where few draws meet the hypotheses, the others are made up for by jumps from those, a number at a time."""
    points: list[list[float]] = []
    for _ in range(2 * (draws - len(met)) if met and tape.free and 2 * len(met) < draws else 0):
        tape.run(raw := met[start := hunt.rng.randrange(len(met))].copy())
        for position, value in random_moves(tape, hunt.sampler, tape.values(), 0):
            raw[position] = value
        if tape.run(raw) <= UNMET:
            met[start] = raw
            points.append(tape.values())
    return points


def _batch(hunt: Hunt, points: np.ndarray) -> SampleBatch:
    space = hunt.problem.space
    outcomes = list(product(range(space.outcomes), repeat=space.factors))
    columns = {unknown.node: points[:, k] for k, unknown in enumerate(space.unknowns)}

    def column(symbol: Sym, index: tuple[int, ...], outcome: tuple[int, ...]) -> np.ndarray:
        node = space.cell(symbol, index)
        for factor, position in enumerate(outcome):
            node = space.fix(node, factor, position)
        return columns[node] if node in columns else np.full(len(points), np.nan if node.value is None else node.value)

    values = {}
    for symbol in hunt.statement.symbols:
        if "reals" not in symbol.type.shape:
            at = outcomes if symbol.type.random else [()]
            cells = [column(symbol, index, outcome) for index in space.indices(symbol) for outcome in at]
            shape = (len(points), *space.extent(symbol), *[len(at)] * symbol.type.random)
            values[symbol] = np.stack(cells, axis=1).reshape(shape)
    laws = [[columns[node] for node in law[:-1]] for law in space.weights]
    laws = [[*law, np.ones(len(points)) - sum(law)] for law in laws]
    weights = np.stack([prod(law[k] for law, k in zip(laws, outcome, strict=True)) for outcome in outcomes], axis=1)
    sizes = [length for symbol in values for length in space.extent(symbol)]
    return SampleBatch(values, weights, max([1, *sizes, *[abs(int(value)) for _, value in space.shape.chosen]]))
