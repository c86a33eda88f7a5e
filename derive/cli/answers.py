"""Turns results into what is printed."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derive.cli.output import BAD_INPUT, REFUTED, CommandOutput, exit_code
from derive.cli.worker import Lost, limit, limit_gaps
from derive.proofs import Budget, Result
from derive.proofs.cache_folder import CacheFolder

MIN_GAP = 2.0


class Settings(NamedTuple):
    timeout: float
    certified: bool
    as_json: bool
    colour: bool
    brief: bool = False  # One line for what is proved.
    root: Path | None = None  # The folder that a paper's includes may come from.
    html: Path | None = None
    cache: CacheFolder | None = None
    only: tuple[str, ...] = ()  # The files and lines of a paper that are checked.
    every_step: bool = False

    def start(self) -> Budget:
        """Start the clock in a worker. Reading and reporting are limited too, since they can meet huge numbers."""
        limit_gaps(max(self.timeout, MIN_GAP))
        return Budget(self.timeout, self.certified, guard=limit, cache=self.cache)


def code_of(result: Result) -> int:
    """A refuted step counts, even if its theorem is only unknown."""
    return REFUTED if any(step.verdict == "refuted" for step in result.walk()) else exit_code(result.verdict)


def answer(result: Result, settings: Settings, **fields: object) -> CommandOutput:
    """`fields` replace those of the JSON line."""
    code = code_of(result)
    if settings.as_json:
        return CommandOutput(json.dumps({**fields, **result.to_json(), **fields}), code, result.verdict)
    from derive.render.formula import formula
    from derive.render.terminal import headline, printable, report

    if result and settings.brief:
        cites = f", citing {', '.join(citation.name for citation in result.cites)}" * bool(result.cites)
        assumes = f", assuming {'; '.join(map(formula, result.assumes))}" * bool(result.assumes)
        line = headline(replace(result, source=None), settings.colour) + printable(assumes + cites)
        return CommandOutput(line, code, result.verdict)
    return CommandOutput(report(result, settings.colour), code, result.verdict)


def refusal(name: str | None, message: str, settings: Settings, **fields: object) -> CommandOutput:
    return answer(Result("error", name=name, message=message), settings, **fields)._replace(code=BAD_INPUT)


def loss(name: str | None, lost: Lost, settings: Settings, **fields: object) -> CommandOutput:
    if lost.timed_out:
        message = f"ran out of time after {settings.timeout:g} s"
        return answer(Result("unknown", name=name, message=message, seconds=settings.timeout), settings, **fields)
    return answer(Result("error", name=name, message=lost.reason), settings, **fields)
