"""A formula, a theorem or a whole document, for a LaTeX file or for a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from derive.proofs import Result, Theorem
from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.page import Notebook, Page, listed
from derive.render.latex.proof import ProofWriter, terms_of
from derive.render.latex.theorem import Prose, flaw, label
from derive.terms import InputError, Statement, Term
from derive.terms.reader import Reader

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,amsthm}
\newtheorem{theorem}{Theorem}"""

Notation = Mapping[Any, str] | None


def latex(
    thing: Any,
    *,
    proof: bool = False,
    standalone: bool = False,
    notation: Notation = None,
    let: Mapping[str, str] | None = None,
) -> str:
    """An expression as a formula. A theorem, a result, an answer or a list of these as theorem environments.

    Theorems are checked, and whatever is not proved is marked. `notation` maps names to LaTeX.
    """
    things = thing if isinstance(thing, list | tuple) else [thing]
    results = list(map(_result, things))
    if results and None not in results:
        body = "\n\n".join(written(result, Page(), proof, notation) for result in results if result is not None)
    elif things is thing:
        raise InputError("a list to be printed must hold theorems or results, and at least one")
    else:
        term = Reader(let, [thing]).term(thing)
        prose = Prose(_printer([term], notation), Page())
        body = prose.shown(term, stop="") if standalone else plain(prose.printer.sentence(term))
    return standalone_document(body) if standalone else body


def markdown(thing: Theorem | Result, proof: bool = True) -> str:
    """What a notebook shows. A theorem is only stated, and its result also has the proof."""
    if isinstance(thing, Theorem):
        return written(thing.check(), Notebook(), False)
    return written(thing, Notebook(), proof)


def standalone_document(body: str) -> str:
    return f"{PREAMBLE}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"


def written(result: Result, page: Page, proof: bool, notation: Notation = None) -> str:
    """Each part is a theorem of its own."""
    title = result.theorem.title if result.theorem else ""
    parts = [
        (part, title and f"{title}, {(part.name or '').rpartition('.')[2].replace('_', ' ')}") for part in result.parts
    ]
    return "\n\n".join(_environment(one, heading, page, proof, notation) for one, heading in parts or [(result, title)])


def _result(thing: Any) -> Result | None:
    found = thing.check() if isinstance(thing, Theorem) else getattr(thing, "result", thing)
    return found if isinstance(found, Result) else None


def _printer(terms: Iterable[Term], *notations: Notation) -> Printer:
    chosen = {str(name): tex for notation in notations for name, tex in (notation or {}).items()}
    if wrong := [name for name, tex in chosen.items() if not isinstance(tex, str)]:
        raise InputError(f"the notation for {wrong[0]} must be LaTeX in a string")
    return Printer(terms, chosen)


def _environment(result: Result, title: str, page: Page, proof: bool, notation: Notation) -> str:
    theorem = result.theorem
    statement = theorem.written if theorem else result.statement or (result.claim and Statement(result.claim))
    if statement is None:
        return f"{page.strong(flaw(result.verdict) or 'Proved')}. {page.text(result.message or '')}"
    definitions, steps = (theorem.definitions, theorem.proof * proof) if theorem else ((), ())
    terms = [*statement.given.values(), statement.claim, *terms_of(definitions), *terms_of(steps)]
    prose = Prose(_printer([*statement.symbols, *terms], theorem and theorem.notation, notation), page)
    body = prose.statement(statement, definitions, theorem.implicit if theorem else ())
    heading = page.text(title or result.name or "claim")
    if mark := flaw(result.verdict):
        heading += f": {page.strong(mark)}"
    if theorem and theorem.reference:
        heading += f"; cited from {page.text(theorem.reference)}"
    blocks = [page.theorem(heading, label(result.name) if result.name else "", body)]
    if proof and not (theorem and theorem.reference):
        argument = ProofWriter(prose, result).whole(steps, statement.claim)
        blocks.append(page.proof("Incomplete proof" if mark else "Proof", argument, complete=not mark))
    return "\n\n".join([*blocks, *_remarks(result, page)])


def _remarks(result: Result, page: Page) -> list[str]:
    """What the verdict rests on besides the kernel, and why it failed."""
    remarks = []
    if result.cites and not (result.theorem and result.theorem.reference):
        facts = listed([page.text(f"{fact.name} ({fact.reference})") for fact in result.cites])
        remarks.append(f"This rests on the cited {'facts' if result.cites[1:] else 'fact'} {facts}.")
    if result.evidence == "solver":
        remarks.append("One step rests on the word of the solver Z3.")
    if result.counterexample:
        remarks.append(f"Counterexample: {page.text(str(result.counterexample))}.")
    return [page.remark(" ".join(remarks))] if remarks else []
