"""`derive selector`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from derive.cli.options import given_option, json_option
from derive.cli.output import PROVED, REFUTED, emit, emit_json, worst
from derive.cli.pool import Lost, Pool, limit
from derive.cli.targets import load_module, split_target, theorems_in
from derive.proofs.context import suggestion
from derive.render.terminal import printable
from derive.terms import InputError


def _definitions(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(name.strip() and text.strip() for name, _, text in pairs):
        raise click.BadParameter('it must be a name and a value, as in "epsilon=0.01" or "w[j]=1/M"')
    return {name.strip(): text for name, _, text in pairs}


define_option = click.option(
    "--define",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_definitions,
    help="A value for another name of the claim.",
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, metavar="K", help="Gives other random cases.")
refit_option = click.option("--refit", is_flag=True, help="The function is a scikit-learn `refit` callable.")


def load_named(target: str, known: dict[str, Any], what: str) -> Any:
    """The object that FILE.py:NAME names, or one of the `known` by its name."""
    path, name = split_target(target)
    if path is None and name not in known:
        raise InputError(f"{name!r} is no {what}: write FILE.py:NAME, or one of {', '.join(known)}")
    if path is None:
        return known[name]
    members = vars(load_module(path))
    if not name:
        raise InputError(f"name the {what} in the file, as in {path}:NAME")
    if name not in members:
        raise InputError(f"{path} defines no {name!r}.{suggestion(name, members)}")
    return members[name]


def load_selector(target: str, refit: bool = False) -> Callable[..., Any]:
    from derive.selectors.adapters import from_refit
    from derive.selectors.builtin import GUARANTEES

    function = load_named(target, {function.__name__: function for function in GUARANTEES}, "selector")
    return from_refit(function) if refit and split_target(target)[0] else function


def _lost(target: str, loss: Lost, as_json: bool) -> int:
    """Reports a selector that took its process down with it."""
    kind, message = ("no return", "it had to be killed") if loss.timed_out else ("crash", loss.reason)
    if as_json:
        emit_json({"verdict": "error", "selector": target, "findings": [{"kind": kind, "message": message}]})
    else:
        emit(f"{printable(target)}: error\n  ✗ {kind}: {printable(message)}")
    return REFUTED


@click.command()
@click.argument("target", metavar="FILE.py:NAME")
@click.option("--claim", metavar="C", help="A claim, a library theorem's name, or FILE.py:THEOREM.")
@given_option
@define_option
@click.option(
    "--relation",
    "relations",
    multiple=True,
    metavar="NAME",
    help="row-order, column-order, duplicate-columns, ties-first or ties-last. May be repeated.",
)
@click.option("--reference", metavar="FILE.py:NAME", help="A selector that it should agree with.")
@click.option("--seconds", type=float, metavar="S", help="The time for each search.  [default: 1, or 10 with E or P]")
@click.option("--calls", type=int, metavar="N", help="In place of a time: about N calls, with a repeatable result.")
@seed_option
@click.option("--max-n", default=10_000, show_default=True, help="The most observations.")
@click.option("--max-m", default=1000, show_default=True, help="The most candidates.")
@click.option("--bound", default="1", show_default=True, metavar="B", help="Losses lie in [0, B].")
@click.option("--bits", default=42, show_default=True, help="The finest grid is 2**-BITS of the bound.")
@click.option(
    "--failures/--no-failures", default=None, help="Some candidates fail, with NaN losses.  [default: with --refit]"
)
@click.option("--patience", default=3.0, show_default=True, metavar="S", help="A call this long is stopped.")
@refit_option
@json_option
def selector(target: str, as_json: bool, **options: Any) -> int:
    """Search for an input, or a law, on which a model selector breaks a guarantee.

    With no claim, relation or reference, it tries each guarantee of the library.

    \b
    Examples:
      derive selector mine.py:select
      derive selector mine.py:select --claim "R[jhat] - R[jstar] <= 2*delta + 0.01"
      derive selector mine.py:select --claim penalized_bound --given "n >= 2"
      derive selector mine.py:select --claim "E(R[jhat] - R[jstar]) <= sqrt(2*log(2*M)/n)"
      derive selector mine.py:select --relation row-order --reference empirical
    """
    with Pool() as pool:
        [(_, found)] = pool.map(partial(_check, **options), [target])
    if isinstance(found, Lost):
        return _lost(target, found, as_json)
    lines, text = found
    for line in lines if as_json else ():
        emit_json(line)
    if not as_json:
        emit(text)
    return worst(PROVED if line["verdict"] == "held" else REFUTED for line in lines)


def _check(
    target: str, claim: str | None, relations: tuple[str, ...], reference: str | None, refit: bool, **options: Any
) -> tuple[list[dict[str, Any]], str]:
    from derive.selectors.check import check_selector, survey
    from derive.selectors.report.summary import table
    from derive.selectors.search.relations import RELATIONS, agrees_with

    if unknown := [name for name in relations if name not in RELATIONS]:
        raise InputError(f"{unknown[0]!r} is no relation. They are {', '.join(RELATIONS)}")
    function = load_selector(target, refit)
    claims: list[Any] = [] if claim is None else theorems_in(claim) if split_target(claim)[0] else [claim]
    if claim is not None and not claims:
        raise InputError(f"{claim} defines no theorem")
    claims += [*relations, *([agrees_with(load_selector(reference))] if reference else [])]
    if claims:
        reports = [check_selector(function, one, guard=limit, **options) for one in claims]
        text = "\n\n".join(map(str, reports))
    else:
        reports = list(survey(function, guard=limit, **options))
        text = table(reports)
    return [report.to_json() for report in reports], text
