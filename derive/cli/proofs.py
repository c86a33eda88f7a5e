"""Checks theorems, from the library or from Python files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from derive.cli.answers import Settings, answer, loss, refusal
from derive.cli.output import CommandOutput
from derive.cli.pool import Lost, Pool, limit
from derive.cli.targets import split_target, theorems_in
from derive.terms import InputError

# A file is given at least this many seconds to load, however short the limit on a step.
LOADING_TIME = 30


class _Task(NamedTuple):
    target: str
    position: int
    name: str


def check_theorems(targets: Iterable[Path | str], pool: Pool, settings: Settings) -> Iterator[CommandOutput]:
    """Files are run in the workers alone, first to list their theorems, so that a fault costs one file or theorem.

    A target is text if the user named it, and a path if it was found in a folder, where it need not hold a theorem.
    """
    tasks: list[_Task | CommandOutput] = []
    for given, names in pool.map(partial(_names, settings), targets):
        target = str(given)
        if isinstance(names, Lost):
            tasks.append(refusal(target, f"{target} could not be loaded: {names.reason}", settings))
        elif not names and not isinstance(given, Path):
            tasks.append(refusal(target, f"found nothing to check in {target}: it makes no Theorem", settings))
        else:
            tasks += (
                [names] if isinstance(names, CommandOutput) else [_Task(target, *pair) for pair in enumerate(names)]
            )
    for task, found in pool.map(partial(_answer, settings), tasks):
        yield loss(getattr(task, "name", None), found, settings) if isinstance(found, Lost) else found


def _names(settings: Settings, given: Path | str) -> list[str] | CommandOutput:
    target = str(given)
    if split_target(target)[0] is None:
        return [target]
    try:
        with limit(max(settings.timeout, LOADING_TIME)):
            return [theorem.name for theorem in theorems_in(target)]
    except InputError as error:
        return refusal(target, str(error), settings)


def _answer(settings: Settings, task: _Task | CommandOutput) -> CommandOutput:
    if isinstance(task, CommandOutput):
        return task
    try:
        with limit(max(settings.timeout, LOADING_TIME)):
            theorem = theorems_in(task.target)[task.position]
        return answer(theorem.check_within(settings.start()), settings)
    except InputError as error:
        return refusal(task.name, str(error), settings)
