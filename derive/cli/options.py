"""The options that several commands share."""

from __future__ import annotations

import os

import click

from derive.proofs.budget import DEFAULT_TIMEOUT

MAX_TIMEOUT = 1e6


class Expression(click.Command):
    """A command whose argument may begin with a minus sign, as in `derive prove "-x**2 <= 0"`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        names = {name for option in options for name in option.opts}
        valued = {name for option in options if not option.is_flag for name in option.opts}
        # A leading space hides the sign from click, and means nothing to the claim language.
        hidden = [
            f" {arg}" if arg[:1] == "-" and arg[:2] != "--" and arg not in names and before not in valued else arg
            for before, arg in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, hidden)


def _declarations(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    let: dict[str, str] = {}
    for value in values:
        names, colon, declared = value.partition(":")
        if not colon or not names.strip():
            raise click.BadParameter(f'{value!r} must be a name and a type, as in "R: real[M]"')
        for name in names.replace(",", " ").split():
            if let.setdefault(name, declared.strip()) != declared.strip():
                raise click.BadParameter(f"{name!r} has two types: {let[name]!r} and {declared.strip()!r}")
    return let


def _note_json(ctx: click.Context, param: click.Parameter, value: bool) -> bool:
    ctx.meta["json"] = value
    return value


def _seconds(ctx: click.Context, param: click.Parameter, value: float) -> float:
    if not value > 0:
        raise click.BadParameter("it must be a positive number of seconds")
    return min(value, MAX_TIMEOUT)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


json_option = click.option("--json", "as_json", is_flag=True, callback=_note_json, help="Print only JSON lines.")
given_option = click.option("--given", multiple=True, metavar="H", help="A hypothesis. May be repeated.")
let_option = click.option(
    "--let",
    multiple=True,
    metavar='"R: real[M]"',
    callback=_declarations,
    help="The type of a name that is not a real number. May be repeated.",
)
timeout_option = click.option(
    "--timeout", default=DEFAULT_TIMEOUT, show_default=True, metavar="S", callback=_seconds, help="Seconds for a step."
)
certified_option = click.option("--certified", is_flag=True, help="Accept only kernel certificates, not Z3's word.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), default=_cores, metavar="N", help="Worker processes.  [default: all cores]"
)
