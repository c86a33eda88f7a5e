"""`derive simulate`."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from derive.cli.options import json_option
from derive.cli.output import emit, emit_json, exit_code, write_whole
from derive.cli.selector import define_option, load_named, load_selector, refit_option, seed_option
from derive.terms import InputError

PICTURES = (".png", ".svg", ".pdf")


def _sizes(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int] | None:
    if value is None:
        return None
    sizes = value.replace(",", " ").split()
    if not all(size.isdecimal() for size in sizes):
        raise click.BadParameter("it must be whole numbers, as in 10,100,1000")
    return list(map(int, sizes))


@click.command()
@click.argument("targets", metavar="[FILE.py:NAME]...", nargs=-1)
@click.option("--law", metavar="LAW", help="shrinking-gap (the default), tied-coin, or FILE.py:NAME of a Law.")
@click.option("--risks", metavar="R0,R1,...", help="In place of a law: independent 0/1 losses with these means.")
@click.option("--claim", metavar="C", help="The bound to watch.  [default: the slow rate, or the law's own]")
@define_option
@click.option("--alpha", default="0.05", show_default=True, help="The chance with which the claim may fail.")
@click.option(
    "--sizes", metavar="N,N,...", callback=_sizes, help="The values of n.  [default: 4 to 4096, or the law's own]"
)
@click.option("--trials", type=int, help="Draws for each n.  [default: 2000, or the law's own]")
@click.option("--repeats", default=100, show_default=True, help="Calls on each draw, for a mean given=L.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw it as a .png, .svg or .pdf file.")
@seed_option
@refit_option
@json_option
def simulate(
    targets: tuple[str, ...],
    law: str | None,
    risks: str | None,
    plot: Path | None,
    refit: bool,
    as_json: bool,
    **options: Any,
) -> int:
    """Estimate how often a selector breaks a bound, its excess risk, and how often it finds the best index.

    Several selectors are compared on the same draws.

    \b
    Examples:
      derive simulate --law shrinking-gap --plot gap.png
      derive simulate mine.py:select --risks 0.4,0.45,0.5 --alpha 0.1
      derive simulate empirical hold_out --risks 0.4,0.5 --claim "E(R[jhat] - R[jstar]) <= 1/sqrt(n)"
    """
    from derive.selectors.simulation import laws, trials
    from derive.selectors.simulation.plot import blank_figure

    if law is not None and risks is not None:
        raise InputError("give --law or --risks, not both")
    if plot:
        if plot.suffix.lower() not in PICTURES or not plot.parent.is_dir():
            raise InputError(f"{plot}: a plot needs an existing folder, and a name that ends in {', '.join(PICTURES)}")
        blank_figure()  # A missing matplotlib should not cost a long run.
    if risks is not None:
        chosen = laws.bernoulli_losses(risks.replace(",", " ").split())
    else:
        chosen = load_named(law or "shrinking-gap", laws.LAWS, "law")
    selectors = [load_selector(target, refit) for target in targets or ["empirical"]]
    with _progress_bar(chosen, options) as advance:
        result = trials.compare(selectors, chosen, progress=advance, **options)
    if as_json:
        for simulation in result.simulations:
            emit_json(simulation.to_json())
    else:
        emit(str(result))
    if plot:
        result.figure().savefig(picture := io.BytesIO(), format=plot.suffix[1:].lower(), dpi=150)
        write_whole(plot, picture.getvalue())
    return exit_code(result.verdict)


@contextmanager
def _progress_bar(law: Any, options: dict[str, Any]) -> Iterator[Callable[[int], object]]:
    trials, sizes = options["trials"] or getattr(law, "trials", 1), options["sizes"] or getattr(law, "sizes", ())
    total, stream = trials * len(sizes), sys.stderr
    with click.progressbar(length=max(total, 1), label="simulating", file=stream, hidden=not stream.isatty()) as bar:
        yield bar.update
