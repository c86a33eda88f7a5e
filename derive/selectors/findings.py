"""What a check of a selector gives back."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from derive.selectors.space import Array, Mask, as_fractions
from derive.terms import Term

# With fewer telling cases or laws than this, a report says that it has little to go on.
FEW_CASES, FEW_LAWS = 100, 10
# The chance that a whole search calls a true guarantee in probability violated.
FALSE_ALARM = 1e-6


def plain(value: Any) -> Any:
    """Fractions, in nested lists, as the integers and strings of JSON."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    return None if value is None else int(value) if value.denominator == 1 else str(value)


@dataclass(frozen=True, eq=False)
class Example:
    """One input, exactly, with the answer that it got. Parts that play no role are None.

    `losses` are what the selector saw. A candidate with a NaN among them counts as losing `top` on every row.
    """

    losses: Array
    top: float
    pen: list[Fraction] | None = None
    R: list[Fraction] | None = None
    seed: int | None = None
    jhat: int | None = None
    jstar: int | None = None

    @cached_property
    def L(self) -> list[list[Any]]:
        """Fractions, and None where a fit failed."""
        return as_fractions(self.losses)

    @cached_property
    def unfit(self) -> Mask:
        return np.asarray(np.isnan(self.losses).any(axis=0))

    @cached_property
    def scored(self) -> Array:
        return np.where(self.unfit, self.top, self.losses) if self.unfit.any() else self.losses

    @cached_property
    def Rhat(self) -> list[Fraction]:
        n = len(L := self.scored)
        ticks = L * 2.0 ** (52 - math.frexp(n * self.top)[1])
        if (ticks == np.rint(ticks)).all():  # Then no sum rounds.
            return [total / n for total in as_fractions(np.ones(n) @ L)]
        return [sum(column, Fraction()) / n for column in as_fractions(L.T)]

    def but(self, **changes: Any) -> Example:
        """With other risks or indices, and all that has been worked out from the losses."""
        other = replace(self, **changes)
        vars(other).update(vars(self) | changes)
        return other

    def to_json(self) -> dict[str, Any]:
        """What it takes to run the case again."""
        different, places = np.unique(self.losses, return_inverse=True)
        L = np.array(plain(as_fractions(different)), dtype=object)[places.reshape(self.losses.shape)].tolist()
        parts = {"R": self.R, "pen": self.pen, "seed": self.seed}
        return {"L": L} | {name: plain(value) for name, value in parts.items() if value is not None}


@dataclass(frozen=True)
class LawExample:
    """A law, and the number `n` of rows drawn from it.

    Each of `rows` has the chance `p`. If the candidates' losses are independent, `columns` has the chance of each loss
    of each, and `rows` is None where they would be many. `L` is a sample, for a claim about each one.
    """

    n: int
    rows: list[list[Fraction]] | None
    p: list[Fraction] | None
    columns: list[dict[Fraction, Fraction]] | None
    R: list[Fraction]
    pen: list[Fraction] | None
    jstar: int
    parameters: Mapping[str, Fraction]
    L: list[list[Fraction]] | None

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"n": self.n}
        if self.rows:
            line |= {"rows": plain(self.rows), "p": plain(self.p)}
        else:
            line["columns"] = [{"values": plain([*law]), "p": plain([*law.values()])} for law in self.columns or ()]
        line |= {name: plain(value) for name, value in (("pen", self.pen), ("L", self.L)) if value}
        if self.parameters:
            line["parameters"] = {name: plain(value) for name, value in self.parameters.items()}
        return line


@dataclass(frozen=True)
class MeanEstimate:
    """An estimate of the mean, probability or variance `term`. An end of its interval may be infinite."""

    term: str
    estimate: float
    low: float
    high: float
    is_approximate: bool = False

    def to_json(self) -> dict[str, Any]:
        numbers = {"estimate": self.estimate, "low": self.low, "high": self.high}
        line = {name: number if math.isfinite(number) else None for name, number in numbers.items()}
        return {"term": self.term, **line, "approximate": self.is_approximate}


@dataclass(frozen=True)
class Evidence:
    """`draws` calls of the selector: on every possible sample if it `is_exhaustive`, and otherwise on fresh ones.

    It `is_exact` if the claim was judged in exact arithmetic. `error` bounds the chance that an interval misses.
    """

    draws: int
    is_exhaustive: bool
    is_exact: bool = False
    means: tuple[MeanEstimate, ...] = ()
    error: float = 0.0

    def to_json(self) -> dict[str, Any]:
        line = {"exact": self.is_exact, "draws": self.draws, "error": 0 if self.is_exhaustive else self.error}
        return line | {"means": [mean.to_json() for mean in self.means]}


@dataclass(frozen=True)
class Repair:
    """The least term to add to the larger side, and the least factor for it, that survived a search."""

    added: Fraction
    factor: Fraction | None


@dataclass(frozen=True)
class BrokenStep:
    """The first step of a theorem's proof that is false on the example."""

    theorem: str
    claim: Term
    by: tuple[str, ...]
    place: str
    message: str


@dataclass(frozen=True)
class SelectorFinding:
    """`kind` is "violation", "crash", "nan", "not an integer", "out of range", "changed input", "inconsistent" or
    "no return". The tightest case of a guarantee that held is of kind "tightest". For a law, `closeness`
    is the share that it used up of the slack which the claim leaves when nothing goes wrong. `nearness` is that
    share for the event in its `P`, on the nearest draw."""

    kind: str
    message: str
    example: Example | LawExample | None
    sides: tuple[str, str] | None = None
    step: BrokenStep | None = None
    repair: Repair | None = None
    evidence: Evidence | None = None
    closeness: float | None = None
    nearness: float | None = None

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"kind": self.kind, "message": self.message}
        if self.example:
            jhat = self.example.jhat if isinstance(self.example, Example) else None
            line |= {"example": self.example.to_json(), "jhat": jhat, "jstar": self.example.jstar}
        line |= {
            "sides": self.sides,
            "evidence": self.evidence and self.evidence.to_json(),
            "closeness": self.closeness,
        }
        if step := self.step:
            line["step"] = {"theorem": step.theorem, "claim": str(step.claim), "by": step.by, "source": step.place}
        if repair := self.repair:
            line["repair"] = {"added": plain(repair.added), "factor": repair.factor and plain(repair.factor)}
        return {key: value for key, value in line.items() if value is not None}
