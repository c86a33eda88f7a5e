"""A formula, a theorem or a whole document, for a LaTeX file or for a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from derive.proofs import Result, Theorem
from derive.proofs.steps import Define, Step
from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.page import Notebook, Page, listed
from derive.render.latex.proof import ProofWriter, terms_of
from derive.render.latex.theorem import Prose, flaw, label
from derive.terms import TRUE, InputError, Statement, Sym, Term, free_symbols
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


def markdown(thing: Theorem | Result) -> str:
    """What a notebook shows. A theorem is only stated, and its result also has the proof."""
    if isinstance(thing, Theorem):
        return written(thing.check(), Notebook(), False)
    return written(thing, Notebook(), True)


def standalone_document(body: str) -> str:
    return f"{PREAMBLE}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"


def written(result: Result, page: Page, proof: bool, notation: Notation = None) -> str:
    """A theorem environment, in which what all its parts assume is said once."""
    results = result.parts or (result,)
    if not all(one.statement or one.claim for one in results):
        cause = page.text(result.message or "")
        return page.remark(f"{page.text(result.name or '')} {page.strong(flaw(result.verdict))}: {cause}")
    theorem, parts = result.theorem, [_Part.of(one) for one in results]
    terms = [term for part in parts for term in part.terms(proof)]
    prose = Prose(_printer(terms, theorem.notation if theorem else None, notation), page)
    headings = [page.text(f"({(one.name or '').rpartition('.')[2]})") for one in result.parts]
    marks = [f" {page.strong(flaw(one.verdict))}" * (not one) for one in result.parts]
    body, proses = _stated(parts, prose, [heading + mark for heading, mark in zip(headings, marks, strict=True)])
    heading = page.text((theorem and theorem.title) or result.name or "claim")
    if mark := flaw(result.verdict):
        heading += f": {page.strong(mark)}"
    if reference := theorem and theorem.reference:
        heading += f"; cited from {page.text(reference)}"
    blocks = [page.theorem(heading, label(result.name) if result.name else "", body)]
    if proof and not reference:
        arguments = [
            ProofWriter(own, one).whole(part.steps, part.statement.claim)
            for own, one, part in zip(proses, results, parts, strict=True)
        ]
        argument = "\n".join(map(page.item, headings, arguments)) if headings else arguments[0]
        blocks.append(page.proof("Incomplete proof" if mark else "Proof", argument, complete=not mark))
    return "\n\n".join([*blocks, *_remarks(result, page)])


def statement_of(theorem: Theorem, page: Page) -> str:
    """The bare statement, unchecked."""
    parts = [_Part.of(Result("unknown", theorem=leaf)) for leaf in theorem.leaves]
    prose = Prose(_printer([term for part in parts for term in part.terms(False)], theorem.notation), page)
    return _stated(parts, prose, [page.text(f"({key})") for key in theorem.parts])[0]


class _Part(NamedTuple):
    statement: Statement
    definitions: tuple[Define, ...] = ()
    steps: tuple[Step, ...] = ()
    quiet: frozenset[str] = frozenset()

    @staticmethod
    def of(result: Result) -> _Part:
        if theorem := result.theorem:
            return _Part(theorem.written, theorem.definitions, theorem.proof, theorem.implicit)
        return _Part(result.statement or Statement(result.claim or TRUE))

    def symbols(self) -> list[Sym]:
        used = [s for known in self.definitions for s in free_symbols(known.value) if s not in known.parameters]
        defined = {definition.symbol for definition in self.definitions}
        return [symbol for symbol in dict.fromkeys((*self.statement.symbols, *used)) if symbol not in defined]

    def terms(self, proof: bool) -> list[Term]:
        steps = terms_of((*self.definitions, *self.steps * proof))
        return [*self.symbols(), *self.statement.given.values(), self.statement.claim, *steps]


def _stated(parts: Sequence[_Part], prose: Prose, headings: Sequence[str]) -> tuple[str, list[Prose]]:
    """The statement, and for each part the names by which its proof refers to hypotheses."""
    first = parts[0]
    symbols = [symbol for symbol in first.symbols() if all(symbol in part.symbols() for part in parts)]
    given = {
        key: term
        for key, term in first.statement.given.items()
        if all(part.statement.given.get(key) == term for part in parts)
    }
    meanings = [{(known.head, known.value) for known in part.definitions} for part in parts]
    shared = set.intersection(*meanings)
    definitions = [known for known in first.definitions if (known.head, known.value) in shared]
    sentences = prose.setting(symbols, definitions, given, first.quiet)
    proses, opening = [], "Then" if sentences and not headings else "We have"
    for k, part in enumerate(parts):
        proses.append(own := prose.continued())
        setting = own.setting(
            [symbol for symbol in part.symbols() if symbol not in symbols],
            [known for known in part.definitions if (known.head, known.value) not in shared],
            {key: term for key, term in part.statement.given.items() if key not in given},
            part.quiet,
        )
        text = "\n".join([*setting, "Then" if setting else opening, own.shown(part.statement.claim)])
        sentences.append(prose.page.item(headings[k], text) if headings else text)
    return "\n".join(sentences), proses


def _result(thing: Any) -> Result | None:
    found = thing.check() if isinstance(thing, Theorem) else getattr(thing, "result", thing)
    return found if isinstance(found, Result) else None


def _printer(terms: Iterable[Term], *notations: Notation) -> Printer:
    chosen = {str(name): tex for notation in notations for name, tex in (notation or {}).items()}
    if wrong := [name for name, tex in chosen.items() if not isinstance(tex, str)]:
        raise InputError(f"the notation for {wrong[0]} must be LaTeX in a string")
    return Printer(terms, chosen)


def _remarks(result: Result, page: Page) -> list[str]:
    """What the verdict rests on besides the kernel, and why it failed."""
    remarks = []
    if result.cites and not (result.theorem and result.theorem.reference):
        facts = listed([page.text(f"{fact.name} ({fact.reference})") for fact in result.cites])
        remarks.append(f"This rests on the cited {'facts' if result.cites[1:] else 'fact'} {facts}.")
    if result.evidence == "solver":
        remarks.append("One step rests on the word of the solver Z3.")
    for one in (result, *result.parts):
        remarks += [f"Counterexample: {page.text(str(one.counterexample))}."] if one.counterexample else []
    return [page.remark(" ".join(remarks))] if remarks else []
