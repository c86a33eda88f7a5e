"""A theorem's statement, and the names by which its proof refers to hypotheses."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING

from derive.render.latex.declarations import declarations
from derive.render.latex.formula import ADD, SIGNS, Printer
from derive.render.latex.layout import AT_RELATION, LINE_WIDTH, width
from derive.render.latex.page import Page, Row, listed
from derive.terms import InputError, Op, Sym, Term, free_symbols, parse, to_text
from derive.terms.text import chain_links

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

    def continued(self) -> Prose:
        """For one part of a theorem, whose own hypotheses the other parts do not see."""
        inner = copy(self)
        inner.references = dict(self.references)
        return inner

    def inline(self, term: Term) -> str:
        return self.page.math(self.printer.sentence(term, display=False))

    def is_short(self, term: Term) -> bool:
        return width(self.printer.sentence(term, display=False)) <= _WIDEST_INLINE

    def shown(self, term: Term, note: str = "", stop: str = ".") -> str:
        """A display of a claim. A long inequality is broken at its sign."""
        if isinstance(term, Op) and term.name in SIGNS and (note or width(self.printer.write(term)) > LINE_WIDTH):
            left, right = (self.printer.write(side, ADD) for side in term.args)
            return self.page.chain(left, [Row(f"{SIGNS[term.name]} {right}{stop}", note)])
        if isinstance(term, Op) and term.name == "and" and not chain_links(term):
            *others, last = (self.printer.sentence(part) for part in term.args)
            line = r",\quad ".join(others) + rf" \quad\text{{and}}\quad {last}{stop}"
            if width(line) <= 0.8 * LINE_WIDTH and "for all" not in line:
                return self.page.display(Row(line, note))
            return self.page.stack([*(Row(f"{tex},") for tex in others), Row(last + stop, note)])
        return self.page.display(Row(self.printer.sentence(term) + stop, note))

    def mention(self, term: Term, stop: str = ".") -> str:
        """A claim, in the sentence if it is short."""
        return f" {self.inline(term)}{stop}" if self.is_short(term) else f"\n{self.shown(term, stop=stop)}"

    def setting(
        self, symbols: Sequence[Sym], definitions: Sequence[Define], given: Mapping[str, Term], quiet: Collection[str]
    ) -> list[str]:
        """The sentences before a claim. `quiet` names the hypotheses that the author did not name."""
        sentences = [f"Let {declarations(symbols, self.printer, self.page)}."] if symbols else []
        sentences += [self.definitions(definitions)] if definitions else []
        return sentences + ([self.suppose(given, quiet)] if given else [])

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


def _is_own_text(name: str, term: Term) -> bool:
    with suppress(InputError):
        return name == to_text(term) or parse(name, {symbol.name: symbol for symbol in free_symbols(term)}) == term
    return False
