"""What a guarantee's own wording suggests about the risks that could break it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from derive.refuter.batch import Batch as Floats
from derive.selectors.guarantee import INPUTS, NAMES, has_means, names_in
from derive.selectors.search.matrices import pick
from derive.selectors.search.preconditions import input_arrays
from derive.selectors.space import Array, CaseBatch, LossSpace
from derive.terms import RELATIONS, ZERO, Bind, Num, Op, Term, children, free_symbols, op, sort_of, substitute, subterms


class Hints:
    """`landmarks` are the numbers that it mentions, as shares of the largest loss."""

    def __init__(self, claim: Term, hypotheses: Sequence[Term], space: LossSpace) -> None:
        self.space, terms = space, [claim, *hypotheses]
        numbers = {part.value for term in terms for part in subterms(term) if isinstance(part, Num)}
        shares = sorted(float(min(abs(number) / Fraction(space.top), Fraction(1))) for number in numbers if number) or [
            1.0
        ]
        self.landmarks = np.array([share / parts for share in shares for parts in (1, 1, 2)])
        self.estimates = list(dict.fromkeys(estimate for term in terms for estimate in _estimates(term)))
        self.limits = list(dict.fromkeys(limit for term in hypotheses for limit in _limits(term)))

    def centres(self, batch: CaseBatch, rng: Generator) -> Array:
        """The means, or other estimates of the risks that it mentions, such as hold-out means."""
        if not self.estimates or rng.random() < 0.25:
            return batch.means
        values = self._by_column(pick(rng, self.estimates), batch)
        return np.where(np.isnan(values), batch.means, values)

    def radii(self, batch: CaseBatch, rng: Generator) -> Array | None:
        """How far from its centre a hypothesis lets each risk lie, as `abs(Rhat[j] - R[j]) <= pen[j]` does."""
        return np.nan_to_num(self._by_column(pick(rng, self.limits), batch)) if self.limits else None

    def _by_column(self, term: Term, batch: CaseBatch) -> Array:
        if not (index := names_in(term) - INPUTS):
            values = Floats(input_arrays(batch, self.space)).value(term)[:, None]
        else:
            # Each column is made a case of its own, so that one evaluation serves them all.
            L, pen = batch.L.transpose(0, 2, 1).reshape(-1, batch.n, 1), batch.pen.reshape(-1, 1)
            columns = input_arrays(CaseBatch(L, pen, batch.seeds, pen), self.space) | {"M": batch.M, index.pop(): 0}
            values = Floats(columns).value(term).reshape(batch.means.shape)
        return np.broadcast_to(np.clip(abs(values) / self.space.top, 0, 1), batch.means.shape)


def _about_one_column(term: Term) -> bool:
    others = [symbol for symbol in free_symbols(term) if symbol.name not in INPUTS]
    return len(others) <= 1 and all(symbol.type.kind == "int" for symbol in others)


def _estimates(term: Term) -> Iterator[Term]:
    """Each `x` in an `abs(x - R[j])` that is a function of the losses."""
    for part in subterms(term):
        if isinstance(part, Op) and part.name == "abs" and {"R", "L"} <= names_in(part):
            estimate = substitute(part, {NAMES["R"]: lambda _: ZERO})
            if _about_one_column(estimate):
                yield estimate


def _limits(term: Term) -> Iterator[Term]:
    """The sides of relations that depend on the input alone, where the other side is about the risks."""
    match term:
        case Op(name, sides) if name in RELATIONS and names_in(term) & {"R", "delta"}:
            yield from (side for side in sides if side != ZERO and _about_one_column(side))
        case Op("and" | "or" | "not", parts):
            yield from (limit for part in parts for limit in _limits(part))
        case Bind(body=body):
            yield from _limits(body)


def thresholds(term: Term, known: set[str]) -> Iterator[Term]:
    """The parts of each side of a relation that the sizes and the parameters fix."""

    def is_fixed(part: Term) -> bool:
        return sort_of(part) == "number" and names_in(part) <= known and not has_means(part)

    def fixed_parts(side: Term) -> Iterator[Term]:
        if is_fixed(side):
            yield side
        elif isinstance(side, Op) and side.name in ("add", "neg", "min", "max"):
            if parts := [part for part in side.args if is_fixed(part)]:
                yield op("add", *parts) if parts[1:] else parts[0]
        elif isinstance(side, Bind):
            yield from fixed_parts(side.body)

    if isinstance(term, Op) and term.name in RELATIONS:
        yield from (part for side in term.args for part in fixed_parts(side))
    for child in children(term):
        yield from thresholds(child, known)
