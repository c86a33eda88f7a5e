"""`derive list` and `derive show`."""

from __future__ import annotations

import json
from functools import partial

import click

import theorems
from derive.cli.answers import Settings, answer, loss
from derive.cli.options import Expression, certified_option, given_option, json_option, let_option, timeout_option
from derive.cli.output import PROVED, CommandOutput, emit, emit_json, show, use_colour
from derive.cli.pool import Lost, Pool, limit
from derive.cli.proofs import LOADING_TIME
from derive.cli.targets import theorems_in
from derive.proofs import Theorem
from derive.proofs.budget import DEFAULT_TIMEOUT
from derive.render.formula import formula
from derive.render.terminal import printable
from derive.terms import InputError, parse_statement, type_to_text

MAX_ALIKE = 4


@click.command("list", cls=Expression)
@click.argument("words", nargs=-1, metavar="[WORDS | CLAIM]")
@given_option
@let_option
@json_option
def list_library(words: tuple[str, ...], given: tuple[str, ...], let: dict[str, str], as_json: bool) -> int:
    """List the theorems in the library by subject. Or find those that WORDS describe, or that would give a CLAIM.

    \b
    Examples:
      derive list
      derive list fast rate
      derive list "P(X - E(X) >= t) <= exp(-2*t**2)" --let "X: random" --given "0 <= X <= 1"
    """
    if given or let or {*"".join(words)} & {*"<>=≤≥"}:
        return _list_for(" ".join(words), given, let, as_json)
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


def _list_for(claim: str, given: tuple[str, ...], let: dict[str, str], as_json: bool) -> int:
    with Pool() as pool:
        [(_, found)] = pool.map(partial(_fits, given, let, as_json), [claim])
    if isinstance(found, Lost):
        raise InputError(f"the search for {claim!r} failed: {found.reason}")
    if not found:
        raise InputError(f"no theorem in the library gives or resembles {claim!r}. Try words")
    emit("\n".join(found))
    return PROVED


def _fits(given: tuple[str, ...], let: dict[str, str], as_json: bool, claim: str) -> list[str]:
    """The lines to print."""
    from derive.proofs.advice import resembling, theorems_for

    budget = Settings(DEFAULT_TIMEOUT, False, as_json, False).start()
    statement = parse_statement(claim, given, let)
    fits = {hint.theorem or "": hint for hint in theorems_for(statement, budget)}
    alike = [name for name in resembling(statement.claim, [*statement.given.values()]) if name not in fits][:MAX_ALIKE]
    with limit(LOADING_TIME):
        loaded = {name: theorems.load(name) for name in (*fits, *alike)}
    lines, width = [], max(map(len, loaded), default=0)
    for heading, names in (("Would give the claim", list(fits)), ("Alike in form, and not checked", alike)):
        lines += [heading] * bool(names and not as_json)
        for name in names:
            title, fit = (loaded[name].whole or loaded[name]).title, fits.get(name)
            needs = fit.formulas if fit else ()
            if as_json:
                how = {"gives": bool(fit), **({"step": fit.step, "needs": list(map(str, needs))} if fit else {})}
                lines.append(json.dumps({"id": name, "title": title, **how, **_stated(loaded[name])}))
            else:
                details = [*([f"by {fit.step}"] if fit else ()), *(f"if {formula(need)}" for need in needs)]
                lines += [f"  {name:{width}}  {title}", *(f"    {printable(detail)}" for detail in details)]
    return lines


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
