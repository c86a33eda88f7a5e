"""`derive minimize`, `maximize`, `solve`, `bound` and `order`: new bounds, each with its checked theorem."""

from __future__ import annotations

import gc
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import click

from derive.cli.answers import Settings, loss
from derive.cli.options import Expression, certified_option, given_option, json_option, let_option, timeout_option
from derive.cli.output import OPEN, PROVED, CommandOutput, exit_code, show, use_colour, write_whole
from derive.cli.pool import Lost, Pool
from derive.cli.typesetting import bound_option, macro_option, output_option
from derive.terms import InputError

_over_option = click.option(
    "--over", multiple=True, required=True, metavar="X", help="A free parameter. May be repeated."
)
_proof_option = click.option("--proof", is_flag=True, help="Also print the theorem and its checked proof.")
_latex_option = click.option("--latex", "as_latex", is_flag=True, help="Print the theorem as LaTeX.")


def _derivation(command: Callable[..., int]) -> click.Command:
    for option in (
        given_option,
        let_option,
        _proof_option,
        _latex_option,
        bound_option,
        macro_option,
        output_option,
        timeout_option,
        certified_option,
        json_option,
    ):
        command = option(command)
    return click.command(cls=Expression)(command)


@_derivation
@click.argument("expression")
@_over_option
def minimize(expression: str, over: tuple[str, ...], **options: Any) -> int:
    """Minimise a bound over free parameters, and prove that it is the minimum.

    \b
    Examples:
      derive minimize "a/x + b*x" --over x --given "x > 0" --given "a > 0" --given "b > 0"
      derive minimize "lam**2*s**2/2 - lam*t" --over lam --given "s > 0"
      derive minimize "x**2 + x*y + y**2 - x" --over x --over y
      derive minimize "100/n + 3*n" --over n --let "n: int" --given "n >= 1"
    """
    return _run("minimum:least", [expression, *over], **options)


@_derivation
@click.argument("expression")
@_over_option
def maximize(expression: str, over: tuple[str, ...], **options: Any) -> int:
    """The same for a maximum, such as a Chernoff exponent.

    \b
    Examples:
      derive maximize "lam*t - mu*(exp(lam) - 1)" --over lam --given "t > 0" --given "mu > 0"
    """
    return _run("minimum:greatest", [expression, *over], **options)


@_derivation
@click.argument("relation")
@click.option("--for", "unknown", required=True, metavar="X", help="The quantity to solve for.")
@click.option("--necessary", is_flag=True, help="With no exact condition, give one that the relation implies.")
def solve(relation: str, unknown: str, necessary: bool, **options: Any) -> int:
    """Solve a bound for one quantity: exactly, or else by a sufficient condition.

    \b
    Examples:
      derive solve "2*exp(-2*n*t**2) <= delta" --for n --given "t > 0" --given "delta > 0"
      derive solve "n >= a*log(n)" --for n --given "a > 0"
    """
    return _run("solution:implied" if necessary else "solution:solved", [relation, unknown], **options)


@_derivation
@click.argument("expression")
@click.option("--using", multiple=True, required=True, metavar="TERM", help="A term of the bound. May be repeated.")
def bound(expression: str, using: tuple[str, ...], **options: Any) -> int:
    """Find the least upper bound that is a sum of multiples of the terms, and an instance that attains it.

    \b
    Examples:
      derive bound "(a + b)**2" --using "a**2" --using "b**2"
      derive bound "x - y" --using d --given "abs(x - u) <= d" --given "abs(y - v) <= d" --given "u <= v"
    """
    return _run("best:best_bound", [expression, *using], **options)


@click.command(cls=Expression)
@click.argument("expression")
@click.option("--in", "variable", required=True, metavar="X", help="The quantity that grows.")
@given_option
@let_option
@timeout_option
@json_option
def order(expression: str, variable: str, **options: Any) -> int:
    """Describe a bound's leading order. This proves nothing.

    \b
    Examples:
      derive order "sqrt(2*log(2*M/delta)/n) + log(M)/n" --in n
    """
    return _run("order:described", [expression, variable], **options)


class _Form(NamedTuple):
    """How an answer is printed."""

    proof: bool = False
    as_latex: bool = False
    bound: bool = False
    macro: str | None = None

    @property
    def is_alone(self) -> bool:
        return self.bound or self.macro is not None


def _run(
    method: str,
    expressions: Sequence[str],
    given: tuple[str, ...],
    let: dict[str, str],
    timeout: float,
    as_json: bool,
    certified: bool = False,
    output: Path | None = None,
    **chosen: Any,
) -> int:
    settings, form = Settings(timeout, certified, as_json, use_colour() and not output), _Form(**chosen)
    if form.is_alone and form.proof:
        raise InputError("a bound alone has no proof: leave out --proof")
    # SymPy is loaded here, so that none of the worker's time goes on it. None of it is garbage, so none is searched.
    gc.disable()
    derivation = resolve_name(f"derive.bounds.{method}")
    gc.freeze()
    gc.enable()
    with Pool() as pool:
        [(_, found)] = pool.map(partial(_answer, derivation, given, let, settings, form), [expressions])
    found = loss(None, found, settings) if isinstance(found, Lost) else found
    if found.code != PROVED and (output or form.is_alone) and not as_json:
        click.echo(found.text, err=True)  # A file that a paper reads gets only what is proved.
        return found.code
    if output and found.code == PROVED:
        write_whole(output, found.text + "\n")
        return PROVED
    return show([found], as_json)


def _answer(
    derivation: Callable[..., Any],
    given: tuple[str, ...],
    let: dict[str, str],
    settings: Settings,
    form: _Form,
    expressions: Sequence[str],
) -> CommandOutput:
    from derive.bounds import NoAnswer, Order
    from derive.bounds.questions import Question
    from derive.render.latex import Page, assembled, drafted, latex
    from derive.render.terminal import printable, report

    try:
        found = derivation(Question.read(expressions, given, let, settings.start()))
    except NoAnswer as refusal:
        line = json.dumps({"verdict": "unknown", "message": str(refusal)})
        return CommandOutput(line if settings.as_json else printable(f"no answer: {refusal}"), OPEN, "unknown")
    code, typeset = PROVED if isinstance(found, Order) else exit_code(found.verdict), {}
    if form.is_alone and code == PROVED:
        typeset = {"formula": latex(found, bound=True, macro=form.macro)}
    elif form.as_latex and not form.is_alone:
        draft = drafted(found.result, Page(), form.proof, None, getattr(found, "gist", None), settings.start())
        typeset = {"theorem": assembled([draft], Page())}
    if settings.as_json:
        text = json.dumps(found.to_json() | typeset)
    elif typeset:
        [text] = typeset.values()
    else:
        text = "\n".join(map(printable, repr(found).split("\n")))
        text += f"\n\n{report(found.result, settings.colour)}" if form.proof or code != PROVED else ""
    return CommandOutput(text, code, found.verdict)
