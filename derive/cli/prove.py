"""`derive prove`: one claim from the command line."""

from __future__ import annotations

from functools import partial

import click

from derive.cli.answers import Settings, answer, loss
from derive.cli.options import Expression, certified_option, given_option, json_option, let_option, timeout_option
from derive.cli.output import CommandOutput, show, use_colour
from derive.cli.pool import Lost, Pool
from derive.proofs.claims import check_within
from derive.terms import parse_statement


@click.command(cls=Expression)
@click.argument("claim")
@given_option
@let_option
@timeout_option
@certified_option
@json_option
def prove(
    claim: str, given: tuple[str, ...], let: dict[str, str], timeout: float, certified: bool, as_json: bool
) -> int:
    """Prove or refute one claim.

    \b
    Examples:
      derive prove "2*a*b <= a**2 + b**2"
      derive prove "x**2 <= x" --given "0 <= x <= 1"
      derive prove "R[k] <= max(R[j] for j in range(M))" --let "R: real[M]" --let "k: index[M]"
    """
    settings = Settings(timeout, certified, as_json, use_colour())
    with Pool() as pool:
        [(_, found)] = pool.map(partial(_answer, given, let, settings), [claim])
    return show([loss(None, found, settings) if isinstance(found, Lost) else found], as_json)


def _answer(given: tuple[str, ...], let: dict[str, str], settings: Settings, claim: str) -> CommandOutput:
    budget = settings.start()
    return answer(check_within(parse_statement(claim, given, let), budget), settings)
