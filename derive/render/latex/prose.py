"""The words and formulas of one theorem, and the ways in which its proof refers to them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from derive.render.latex.declarations import Declaration, declared, independent
from derive.render.latex.domains import presupposed
from derive.render.latex.formula import ADD, AND, SIGNS, Printer
from derive.render.latex.layout import AT_RELATION, AT_WORD, LINE_WIDTH, width
from derive.render.latex.page import Page, Row
from derive.render.latex.setting import Clause, Setting
from derive.render.latex.tacit import SURELY, outcomes_of
from derive.terms import TRUE, Bind, Op, Sym, Term, free_symbols, is_random, sort_of, substitute
from derive.terms.conditioning import is_almost_sure
from derive.terms.text import chain_links
from derive.terms.variables import Replacement

if TYPE_CHECKING:
    from derive.proofs.steps import Define

_WIDEST_INLINE, _WIDEST_REPEATED = 0.33 * LINE_WIDTH, 0.24 * LINE_WIDTH
_TURNED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
FLAWS = {"refuted": "REFUTED", "vacuous": "VACUOUS"}


def flaw(verdict: str | None) -> str:
    """The mark of anything but a checked proof."""
    return "" if verdict == "proved" else FLAWS.get(verdict or "", "NOT PROVED")


def pieces(*hypotheses: Term) -> list[Term]:
    """What they say, one thing at a time. A chain such as 0 < p < 1 is one thing."""
    found: list[Term] = []
    for term in hypotheses:
        is_joined = isinstance(term, Op) and term.name == "and" and not chain_links(term)
        found += pieces(*term.args) if is_joined and isinstance(term, Op) else [term] * (term != TRUE)
    return list(dict.fromkeys(found))


class Prose:
    """With `numbers`, a displayed hypothesis has a number, for a proof to refer to."""

    def __init__(self, printer: Printer, page: Page, numbers: bool = False) -> None:
        self.printer, self.page, self.numbers = printer, page, numbers
        self.references: dict[Term, str] = {}
        self.keys = count(1)
        self.meanings: dict[Sym, Replacement] = {}  # Of the defined names.
        self.almost_sure: set[Term] = set()  # The pieces of hypotheses that are not also given at every outcome.
        self.is_explicit = False

    def note_hypotheses(self, hypotheses: Sequence[Term]) -> None:
        """A hypothesis that has a conditional mean holds almost surely as a whole."""
        sure = [term for term in hypotheses if not is_almost_sure(substitute(term, self.meanings))]
        random = (piece for piece in pieces(*hypotheses) if is_random(substitute(piece, self.meanings)))
        self.almost_sure.update(set(random).difference(pieces(*sure)))

    def note_claims(self, claims: Sequence[Term]) -> None:
        """Beside a claim that is said to hold at every outcome, a bare hypothesis would seem to be almost sure."""
        self.is_explicit = any(self.outcomes(part, claim) == SURELY for claim in claims for part in pieces(claim))

    def outcomes(self, term: Term, whole: Term | None = None) -> str:
        return outcomes_of(substitute(term, self.meanings), whole and substitute(whole, self.meanings))

    def inline(self, term: Term, outcomes: str = "") -> str:
        return self.page.math(self.printer.sentence(term, False, outcomes))

    def is_short(self, term: Term, room: float = _WIDEST_INLINE, outcomes: str = "") -> bool:
        tex = self.printer.sentence(term, False, outcomes)
        return width(tex) <= room and r"\begin" not in tex

    def shown(self, term: Term, note: str = "", stop: str = ".", key: int | None = None) -> str:
        """A display of a claim. A long inequality is broken at its sign."""
        if isinstance(term, Op) and term.name in SIGNS and (note or width(self.printer.write(term)) > LINE_WIDTH):
            left, right = (self.printer.write(side, ADD) for side in term.args)
            return self.page.chain(left, [Row(f"{SIGNS[term.name]} {right}{stop}", note, key)])
        if len(parts := pieces(term)) > 1:
            *others, last = map(self.printer.sentence, parts)
            line = r",\quad ".join(others) + rf" \quad\text{{and}}\quad {last}{stop}"
            if width(line) <= 0.8 * LINE_WIDTH and not any(map(self.is_open, parts)):
                return self.page.display(Row(line, note, key))
            return self.page.stack([*(Row(f"{tex},") for tex in others), Row(last + stop, note, key)])
        return self.page.display(Row(self.printer.sentence(term) + stop, note, key))

    def claim(self, term: Term, may_be_inline: bool = False) -> str:
        """What a theorem concludes. Within a proof, a formula may be about one outcome; here it is about them all."""
        parts = {part: self.outcomes(part, term) for part in pieces(term)}
        if not any(parts.values()):
            return self.mention(term) if may_be_inline else f"\n{self.shown(term)}"
        if isinstance(term, Op) and term.name in SIGNS:
            return "\n" + self.shown(term, stop=rf" {AT_WORD}\quad\text{{{parts[term]}}}.")
        lines = [self.printer.sentence(part, outcomes=outcomes) for part, outcomes in parts.items()]
        rows = [Row(tex + ",."[k == len(lines)]) for k, tex in enumerate(lines, 1)]
        return "\n" + (self.page.stack(rows) if rows[1:] else self.page.display(rows[0]))

    def is_open(self, term: Term) -> bool:
        """Whether a word in it, such as "or" or "for all", could be taken to reach over its neighbours in a list."""
        is_general = isinstance(term, Bind) and "for all" in self.printer.sentence(term)
        return sort_of(term) == "condition" and (is_general or self.printer.piece(term, False).level < AND)

    def mention(self, term: Term, stop: str = ".", key: int | None = None) -> str:
        """A claim, in the sentence if it is short and needs no number."""
        if self.is_short(term) and not key:
            return f" {self.inline(term)}{stop}"
        return f"\n{self.shown(term, stop=stop, key=key)}"

    def setting(
        self,
        symbols: Sequence[Sym] = (),
        definitions: Sequence[Define] = (),
        hypotheses: Iterable[Term] = (),
        sizes: Collection[Term] = (),
        known: Sequence[Term] | None = None,
    ) -> Setting:
        """A hypothesis that is a sign, or independence, goes with its symbol: "let t > 0 be a real number".

        In a statement, `known` has the hypotheses that were said before. What a proof supposes presupposes nothing.
        """
        ordered = sorted(symbols, key=lambda s: (s not in sizes, not (s.type.shape or s.type.random or s.type.below)))
        bare = {symbol: declared(symbol, self.printer, self.page, symbol in sizes) for symbol in ordered}
        declarations, others = dict(bare), []
        for term in (hypotheses := pieces(*hypotheses)):
            symbol = next(reversed(free_symbols(term)), None)
            if (
                symbol in bare
                and declarations[symbol] == bare[symbol]
                and (fuller := self.folded(term, symbol, bare[symbol]))
            ):
                declarations[symbol] = fuller
            else:
                others.append(term)
        tacit = {} if known is None else dict(zip(hypotheses, self.presupposed(hypotheses, known), strict=True))
        supposed = [self.hypothesis(term, len(others) == 1, tacit.get(term, frozenset())) for term in others]
        return (*declarations.values(), *map(self.definition, definitions), *supposed)

    def presupposed(self, hypotheses: Sequence[Term], known: Sequence[Term]) -> list[frozenset[str]]:
        meant = ([substitute(term, self.meanings) for term in terms] for terms in (hypotheses, known))
        return presupposed(*meant) if hypotheses else []

    def folded(self, term: Term, symbol: Sym, bare: Declaration) -> Declaration | None:
        if term == Op("independent", (symbol,)):
            self.references[term] = "independence"
            return independent(bare, symbol)
        links: Sequence[Term] = chain_links(term) or (term,)
        if symbol.type.random or symbol.type.shape or symbol.type.below or not self.is_short(term):
            return None
        if not all(isinstance(link, Op) and link.name in _TURNED and symbol in link.args for link in links):
            return None
        if any(side != symbol and free_symbols(side) for link in links if isinstance(link, Op) for side in link.args):
            return None
        is_turned = isinstance(term, Op) and term.name in _TURNED and term.args[1] == symbol
        facing = Op(_TURNED[term.name], term.args[::-1]) if is_turned and isinstance(term, Op) else term
        self.references[term] = self.inline(facing)
        return replace(bare, written=self.inline(facing), limited=True)

    def hypothesis(self, term: Term, is_alone: bool, tacit: frozenset[str]) -> Clause:
        # A proof repeats a hypothesis that has no number, so that one must be shorter still.
        outcomes = "almost surely" if term in self.almost_sure else self.outcomes(term)
        outcomes = outcomes or SURELY * (self.is_explicit and is_random(substitute(term, self.meanings)))
        fits = self.is_short(term, _WIDEST_REPEATED if self.numbers else _WIDEST_INLINE, outcomes)
        inline = self.inline(term, outcomes) if fits and (is_alone or not self.is_open(term)) else ""
        key = next(self.keys) if self.numbers and not inline else None
        is_independence = isinstance(term, Op | Bind) and term.name == "independent"
        self.references[term] = self.page.reference(key) if key else "independence" if is_independence else inline
        return Clause("", _names(term), inline, self.printer.sentence(term, outcomes=outcomes), key, tacit)

    def definition(self, definition: Define) -> Clause:
        head = f"{self.printer.small(definition.head)} {AT_RELATION}="
        small, large = (f"{head} {self.printer.write(definition.value, display=display)}" for display in (False, True))
        is_short = width(small) <= _WIDEST_INLINE and r"\begin" not in small
        needs = _names(definition.value) - {parameter.name for parameter in definition.parameters}
        return Clause(definition.symbol.name, needs, self.page.math(small) if is_short else "", large)


def _names(term: Term) -> frozenset[str]:
    return frozenset(symbol.name for symbol in free_symbols(term))
