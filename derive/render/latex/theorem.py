"""A theorem's statement, and the names by which its proof refers to hypotheses."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from derive.render.latex.declarations import declarations
from derive.render.latex.formula import ADD, SIGNS, Printer
from derive.render.latex.layout import AT_RELATION, LINE_WIDTH, width
from derive.render.latex.page import Page, Row, listed
from derive.terms import InputError, Op, Statement, Term, free_symbols, parse, to_text

if TYPE_CHECKING:
    from derive.proofs.steps import Define

_WIDEST_INLINE = 0.3 * LINE_WIDTH
FLAWS = {"refuted": "REFUTED", "vacuous": "VACUOUS"}


def flaw(verdict: str | None) -> str:
    """The mark of anything but a checked proof."""
    return "" if verdict == "proved" else FLAWS.get(verdict or "", "NOT PROVED")


def label(name: str) -> str:
    """A key for \\label, which takes few characters."""
    key = re.sub(r"[^A-Za-z0-9_.]", "-", name)
    return key if key == name else f"{key}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


class Prose:
    """The words and formulas of one theorem."""

    def __init__(self, printer: Printer, page: Page) -> None:
        self.printer, self.page = printer, page
        self.references: dict[str, str] = {}
        self.numbered = 0

    def inline(self, term: Term) -> str:
        return self.page.math(self.printer.sentence(term, display=False))

    def is_short(self, term: Term) -> bool:
        return width(self.printer.sentence(term, display=False)) <= _WIDEST_INLINE

    def shown(self, term: Term, note: str = "", stop: str = ".") -> str:
        """A display of a claim. A long inequality is broken at its sign."""
        if isinstance(term, Op) and term.name in SIGNS and (note or width(self.printer.write(term)) > LINE_WIDTH):
            left, right = (self.printer.write(side, ADD) for side in term.args)
            return self.page.chain(left, [Row(f"{SIGNS[term.name]} {right}{stop}", note)])
        return self.page.display(Row(self.printer.sentence(term) + stop, note))

    def mention(self, term: Term, stop: str = ".") -> str:
        """A claim, in the sentence if it is short."""
        return f" {self.inline(term)}{stop}" if self.is_short(term) else f"\n{self.shown(term, stop=stop)}"

    def statement(self, statement: Statement, definitions: Sequence[Define] = (), quiet: Collection[str] = ()) -> str:
        """`quiet` names the hypotheses that the author did not name."""
        defined = {definition.symbol for definition in definitions}
        used = [term for definition in definitions for term in _outside(definition)]
        symbols = [symbol for symbol in dict.fromkeys((*statement.symbols, *used)) if symbol not in defined]
        sentences = [f"Let {declarations(symbols, self.printer)}."] if symbols else []
        sentences += [self.definitions(definitions)] if definitions else []
        sentences += [self.suppose(statement.given, quiet)] if statement.given else []
        return "\n".join([*sentences, "Then" if sentences else "We have", self.shown(statement.claim)])

    def definitions(self, definitions: Sequence[Define]) -> str:
        def written(definition: Define, display: bool) -> str:
            value = self.printer.write(definition.value, display=display)
            return f"{self.printer.small(definition.head)} {AT_RELATION}= {value}"

        if all(width(written(definition, False)) <= _WIDEST_INLINE for definition in definitions):
            return f"Write {listed([self.page.math(written(definition, False)) for definition in definitions])}."
        return "Write\n" + self.stack([Row(written(definition, True)) for definition in definitions])

    def stack(self, rows: Sequence[Row]) -> str:
        """Formulas that end a sentence."""
        rows = [row._replace(tex=row.tex + ",."[k == len(rows)]) for k, row in enumerate(rows, 1)]
        return self.page.stack(rows) if len(rows) > 1 else self.page.display(rows[0])

    def suppose(self, given: Mapping[str, Term], quiet: Collection[str] = (), opening: str = "Suppose that") -> str:
        inline, rows = [], []
        for name, term in given.items():
            unnamed = name in quiet or _is_own_text(name, term)
            if unnamed and self.is_short(term):
                self.references[name] = "" if name in quiet else self.inline(term)
                inline.append(self.inline(term))
                continue
            self.numbered += unnamed
            self.references[name] = f"H{self.numbered}" if unnamed else self.page.note_text(name)
            rows.append(Row(self.printer.sentence(term), f"({self.references[name]})"))
        if not rows:
            return f"{opening} {listed(inline)}."
        return f"{opening}{' ' * bool(inline)}{', '.join(inline)}{' and' * bool(inline)}\n{self.stack(rows)}"


def _outside(definition: Define) -> list:
    return [symbol for symbol in free_symbols(definition.value) if symbol not in definition.parameters]


def _is_own_text(name: str, term: Term) -> bool:
    with suppress(InputError):
        return name == to_text(term) or parse(name, {symbol.name: symbol for symbol in free_symbols(term)}) == term
    return False
