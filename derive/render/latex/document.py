"""A formula, a theorem or a whole document, for a LaTeX file or for a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from derive.proofs import Result, Theorem
from derive.render.latex.assembly import assembled, stated
from derive.render.latex.drafts import Notation, drafted, printer_for, unchecked
from derive.render.latex.layout import plain
from derive.render.latex.macros import NamedFormula, alone, bounds_of
from derive.render.latex.page import Notebook, Page
from derive.render.latex.prose import Prose
from derive.render.terminal import advice
from derive.terms import InputError
from derive.terms.reader import Reader

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,amsthm}
\newtheorem{theorem}{Theorem}"""


def latex(
    thing: Any,
    *,
    proof: bool = False,
    standalone: bool = False,
    notation: Notation = None,
    let: Mapping[str, str] | None = None,
    bound: bool = False,
    macro: str | None = None,
) -> str:
    """An expression as a formula. A theorem, a result, an answer or a list of these as theorem environments.

    Theorems are checked, and whatever is not proved is marked. `notation` maps names to LaTeX. `bound` gives only the
    bound of what is proved, as a formula, and `macro` gives it as the definition of a command of that name.
    """
    things = thing if isinstance(thing, list | tuple) else [thing]
    pairs = [(result, one) for one in things if (result := _result(one)) is not None]
    if things is thing and not 0 < len(pairs) == len(things):
        raise InputError("a list to be printed must hold theorems or results, and at least one")
    if (bound or macro is not None) and (proof or standalone):
        raise InputError("a bound alone has no proof and is no document: leave out proof and standalone")
    if not pairs:
        term = Reader(let, [thing]).term(thing)
        prose = Prose(printer_for([term], notation), Page())
        tex = plain(prose.printer.sentence(term))
        return standalone_document(prose.shown(term, stop="")) if standalone else alone([NamedFormula("", tex)], macro)
    if bound or macro is not None:
        bounds = [
            found._replace(comment=getattr(one, "caveat", "") + found.comment)
            for result, one in pairs
            for found in bounds_of(result, notation, getattr(one, "headline", None))
        ]
        if not bounds:
            raise InputError("the claim is not an inequality, so there is no bound to print")
        return alone(bounds, macro)
    drafts = [drafted(result, Page(), proof, notation, getattr(one, "gist", None)) for result, one in pairs]
    return standalone_document(assembled(drafts, Page())) if standalone else assembled(drafts, Page())


def markdown(thing: Theorem | Result) -> str:
    """What a notebook shows. A theorem is only stated, and its result also has the proof."""
    result, page = thing.check() if isinstance(thing, Theorem) else thing, Notebook()
    text = assembled([drafted(result, page, proof=result is thing)], page)
    return "\n\n".join([text, *_findings(result, page)])


def _findings(result: Result, page: Page) -> Iterator[str]:
    """What the terminal says under each step that is not proved: its values, its repair, its obstacle and its hints."""
    for one in result.walk():
        if one or not (one.claim and (one.stuck_on or one.advice or one.counterexample or one.message)):
            continue
        theorem, terms = result.theorem, [one.claim, *filter(None, [one.repair])]
        terms += [term for hint in one.hints for term in hint.formulas]
        prose = Prose(printer_for(terms, theorem.notation if theorem else None, from_zero=True), page)
        is_step = one is not result and one not in result.parts
        lines = [
            one.message and page.text(one.message),
            is_step and one.counterexample and page.text(f"counterexample: {one.counterexample}"),
            one.repair and f"holds if {prose.inline(one.repair)}",
            *advice(one, prose.inline, page.text, page.text),
            one.searched and page.text(one.searched),
        ]
        if items := [f"- {line}" for line in lines if line]:
            place = f"Line {one.source.line}, " if is_step and one.source else ""
            subject = prose.inline(one.claim) if is_step else page.text(one.name or "The claim")
            yield "\n".join([f"{place}{subject}: {page.strong(one.verdict)}", "", *items])


def standalone_document(body: str) -> str:
    return f"{PREAMBLE}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"


def statement_of(theorem: Theorem, page: Page) -> str:
    """The bare statement, unchecked."""
    draft = unchecked(theorem, page)
    return stated(draft.setting, draft.claims, page)


def _result(thing: Any) -> Result | None:
    found = thing.check() if isinstance(thing, Theorem) else getattr(thing, "result", thing)
    return found if isinstance(found, Result) else None
