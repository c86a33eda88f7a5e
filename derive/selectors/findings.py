"""What a check of a selector gives back."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from derive.terms import Term

# With fewer telling cases than this, a report says that it has little to go on.
FEW_CASES = 100


def plain(value: Any) -> Any:
    """Fractions, in nested lists, as the integers and strings of JSON."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    return int(value) if value.denominator == 1 else str(value)


@dataclass(frozen=True)
class Example:
    """One input, exactly, with the answer that it got. Parts that play no role are None."""

    L: list[list[Fraction]]
    pen: list[Fraction] | None = None
    R: list[Fraction] | None = None
    seed: int | None = None
    jhat: int | None = None
    jstar: int | None = None

    @property
    def Rhat(self) -> list[Fraction]:
        return [sum(column, Fraction()) / len(self.L) for column in zip(*self.L, strict=True)]

    def to_json(self) -> dict[str, Any]:
        """What it takes to run the case again."""
        parts = {"L": self.L, "R": self.R, "pen": self.pen, "seed": self.seed}
        return {name: plain(value) for name, value in parts.items() if value is not None}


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
    "no return". The tightest case of a guarantee that held is of kind "tightest"."""

    kind: str
    message: str
    example: Example | None
    sides: tuple[str, str] | None = None
    step: BrokenStep | None = None
    repair: Repair | None = None

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"kind": self.kind, "message": self.message}
        if self.example:
            line |= {"example": self.example.to_json(), "jhat": self.example.jhat, "jstar": self.example.jstar}
        line["sides"] = self.sides
        if step := self.step:
            line["step"] = {"theorem": step.theorem, "claim": str(step.claim), "by": step.by, "source": step.place}
        if repair := self.repair:
            line["repair"] = {"added": plain(repair.added), "factor": repair.factor and plain(repair.factor)}
        return {key: value for key, value in line.items() if value is not None}
