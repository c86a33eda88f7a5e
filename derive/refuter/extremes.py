"""Tries values with the exact evaluator alone: numbers too large for floats, and margins too thin for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from random import Random

from derive.refuter.exact import numbers
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.judge import evaluate
from derive.refuter.exact.numbers import mpq
from derive.refuter.exact.real import Number
from derive.refuter.exact.values import Values
from derive.refuter.ground.shapes import Outline
from derive.terms import RELATIONS, Op, Statement, Sym, subterms

COUNT = 300
_MODERATE = (*range(1, 10), 12, 16, 20)
_VAST = (30, 50, 100, 200, 280)


def extreme_values(outline: Outline, rng: Random, beyond_floats: bool) -> Iterator[Values]:
    """Only for statements in plain numbers. The values get more extreme as they come."""
    symbols = outline.statement.symbols
    if outline.families or outline.random or not symbols:
        return
    numerals = [mpq(numeral) for numeral in sorted(outline.numerals)]
    plain = list(dict.fromkeys([0, 1, 2, mpq(1, 2), *numerals, *(1 / x for x in numerals if x)]))
    ladder = [sign * x for sign in (1, -1) for x in plain[:12]]
    for edge in islice(_edges(outline.statement), 6):
        with suppress(CannotTell):
            ladder += [edge, numbers.add(edge, 1), numbers.multiply(edge, 2), numbers.divide(edge, 2)]
    for power in _VAST if beyond_floats else _MODERATE:
        large, small = 10**power, mpq(1, 10**power)
        ladder += [large, -large, small, -small, 1 - small, 1 + small, rng.choice(plain) + rng.choice((small, -small))]
    if beyond_floats:
        ladder += [10**1000, *(numbers.exp(side * 10**power) for side in (1, -1) for power in _MODERATE)]
    repeats = 1 if len(symbols) == 1 else -(-COUNT // len(ladder))
    for reach, extreme in enumerate(ladder):
        for _ in range(repeats):
            point = [rng.choice(plain if rng.random() < 0.6 else ladder[reach // 2 : reach + 1]) for _ in symbols]
            point[rng.randrange(len(point))] = extreme
            yield Values(
                {s.name: _whole(x) if s.type.kind == "int" else x for s, x in zip(symbols, point, strict=True)}
            )


def _edges(statement: Statement) -> Iterator[Number]:
    """The constants with which the hypotheses compare something."""
    for part in (part for hypothesis in statement.given.values() for part in subterms(hypothesis)):
        for side in part.args if isinstance(part, Op) and part.name in RELATIONS else ():
            if not any(isinstance(inner, Sym) for inner in subterms(side)):
                with suppress(Undefined, CannotTell):
                    yield evaluate(side, Values({}))


def _whole(x: Number) -> int:
    return 1 if type(x) is numbers.Real else -numbers.floor(-x)
