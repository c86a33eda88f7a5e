"""`derive list` and `derive show`."""

from __future__ import annotations

from functools import partial

import click

import theorems
from derive.cli.answers import Settings, answer, loss
from derive.cli.options import certified_option, json_option, timeout_option
from derive.cli.output import PROVED, CommandOutput, emit, emit_json, show, use_colour
from derive.cli.pool import Lost, Pool
from derive.cli.targets import theorems_in
from derive.proofs import Theorem
from derive.render.terminal import printable
from derive.terms import InputError, type_to_text


@click.command("list")
@click.argument("words", nargs=-1)
@json_option
def list_library(words: tuple[str, ...], as_json: bool) -> int:
    """List the theorems in the library by subject, without checking them. With WORDS, only those that they describe.

    \b
    Examples:
      derive list
      derive list fast rate
      derive list --json
    """
    found = theorems.find(" ".join(words)) if words else theorems.names()
    if not found:
        raise InputError(f"no theorem in the library is described by {' '.join(words)!r}. Try fewer words")
    width, gap = max(map(len, found)), ""
    for subject, names in theorems.subjects().items():
        listed = [theorems.load(name) for name in names if name in found]
        if as_json:
            for theorem in listed:
                emit_json({"id": theorem.name, "title": theorem.title, "subject": subject, **_stated(theorem)})
        elif listed:
            emit("\n".join([gap + subject, *(f"  {theorem.name:{width}}  {theorem.title}" for theorem in listed)]))
            gap = "\n"
    return PROVED


@click.command("show")
@click.argument("name")
@timeout_option
@certified_option
@json_option
def show_theorem(name: str, timeout: float, certified: bool, as_json: bool) -> int:
    """Show a theorem: its statement, its checked proof, and what it rests on.

    \b
    Examples:
      derive show penalized_bound
      derive show my_bound.py:lemma_2
    """
    settings = Settings(timeout, certified, as_json, use_colour())
    with Pool() as pool:
        [(_, found)] = pool.map(partial(_answers, settings), [name])
    return show([loss(name, found, settings)] if isinstance(found, Lost) else found, as_json)


def _answers(settings: Settings, name: str) -> list[CommandOutput]:
    answers = []
    for theorem in theorems_in(name):
        result = theorem.check_within(settings.start())
        uses = list(dict.fromkeys(earlier.name for earlier in theorem.rests_on()))
        shown = answer(result, settings, id=theorem.name, title=theorem.title, **_stated(theorem), uses=uses)
        if uses and not settings.as_json:
            shown = shown._replace(text=f"{shown.text}\n  uses   {printable(', '.join(uses))}")
        answers.append(shown)
    return answers


def _stated(theorem: Theorem) -> dict[str, object]:
    if theorem.parts:
        return {"statement": {key: _stated(part)["statement"] for key, part in theorem.parts.items()}}
    statement = theorem.statement
    let = {symbol.name: type_to_text(symbol.type) for symbol in statement.symbols}
    given = {name: str(term) for name, term in statement.given.items()}
    return {"statement": {"let": let, "given": given, "claim": str(statement.claim)}}
