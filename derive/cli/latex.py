"""`derive latex`: theorems and their proofs, ready for a paper."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

import theorems
from derive.cli.answers import Settings, answer
from derive.cli.check import files_under
from derive.cli.options import certified_option, jobs_option, json_option, timeout_option
from derive.cli.output import OPEN, emit, emit_json, worst, write_whole
from derive.cli.pool import Lost, Pool
from derive.cli.targets import theorems_in
from derive.proofs import Result
from derive.render import latex as typesetting
from derive.render.terminal import printable
from derive.terms import InputError


class _Printed(NamedTuple):
    name: str
    verdict: str
    code: int
    tex: str


def _notation(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if any(not name.strip() or not tex.strip() for name, _, tex in pairs):
        raise click.BadParameter(r"it must be a name and its LaTeX, as in 'Rhat=\hat L'")
    return {name.strip(): tex.strip() for name, _, tex in pairs}


@click.command()
@click.argument("targets", nargs=-1, metavar="[NAME | PATH]...")
@click.option("--proof", is_flag=True, help="Also print each proof, with a reason beside each step.")
@click.option("--standalone", is_flag=True, help="Print a whole document, not a fragment.")
@click.option("--notation", multiple=True, metavar="NAME=TEX", callback=_notation, help="How to set a symbol.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Write the LaTeX to a file.")
@timeout_option
@jobs_option
@certified_option
@json_option
def latex(
    targets: tuple[str, ...],
    proof: bool,
    standalone: bool,
    notation: dict[str, str],
    output: Path | None,
    timeout: float,
    jobs: int,
    certified: bool,
    as_json: bool,
) -> int:
    """Print theorems as LaTeX. With no argument, print the library.

    Each theorem is checked, and whatever is not proved is marked. A .py file is run, as by `derive check`.

    \b
    Examples:
      derive latex penalized_bound
      derive latex my_bound.py --proof --standalone -o my_bound.tex
      derive latex erm_bound --notation 'Rhat=\\hat L' --notation R=L
    """
    settings = Settings(timeout, certified, as_json=True, colour=False)  # No report is printed, only its exit code.
    sources = [source for target in targets for source in _sources(target)] if targets else theorems.names()
    printed: dict[tuple[str, str], _Printed] = {}
    with Pool(jobs) as pool:
        for source, found in pool.map(partial(_printed, proof, notation, settings), sources):
            if isinstance(found, Lost):
                lost = Result("unknown" if found.timed_out else "error", name=source, message=found.reason)
                found = [_Printed(source, lost.verdict, OPEN, typesetting.latex(lost))]
            printed |= {(one.name, one.tex): one for one in found}
    if not printed:
        raise InputError(f"found no theorem in {', '.join(targets)}")
    wrap = typesetting.standalone_document if standalone else str
    document = wrap("\n\n".join(one.tex for one in printed.values()))
    if output:
        write_whole(output, document + "\n")
    for one in printed.values():
        if as_json:
            emit_json({"id": one.name, "verdict": one.verdict, "latex": wrap(one.tex)})
        elif one.verdict != "proved":
            click.echo(printable(f"derive: {one.name} is not proved ({one.verdict}), and is marked so"), err=True)
    if not output and not as_json:
        emit(document)
    return worst(one.code for one in printed.values())


def _sources(target: str) -> list[str]:
    path = Path(target)
    if target and path.is_dir():
        return [str(file) for file in files_under(path) if file.suffix == ".py"]
    if path.is_file() and path.suffix != ".py":
        raise InputError(f"{target}: only the theorems of a .py file can be printed")
    return [target]


def _printed(proof: bool, notation: dict[str, str], settings: Settings, source: str) -> list[_Printed]:
    settings.start()
    results = [(theorem.name, theorem.check_within(settings.start())) for theorem in theorems_in(source)]
    return [
        _Printed(
            name,
            result.verdict,
            answer(result, settings).code,
            typesetting.latex(result, proof=proof, notation=notation),
        )
        for name, result in results
    ]
