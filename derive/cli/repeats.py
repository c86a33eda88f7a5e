"""An option that takes one value is given once. Left to itself, click keeps the last and drops the others."""

from __future__ import annotations

from collections.abc import Sequence

import click

from derive.terms import InputError


def refuse_repeats(command: click.Command, words: Sequence[str]) -> None:
    options = [param for param in command.params if isinstance(param, click.Option) and not param.is_flag]
    valued = {name: option for option in options for name in option.opts}
    seen: dict[click.Option, str] = {}
    rest = iter(words)
    for word in iter(lambda: next(rest, "--"), "--"):
        name, joined, value = word.partition("=") if word.startswith("--") else (word[:2], word[2:], word[2:])
        if option := valued.get(name):
            value = value if joined else next(rest, "")
            if not option.multiple and seen.setdefault(option, value) != value:
                raise InputError(f"{name} is given twice, as {seen[option]!r} and as {value!r}, but takes one value")
