"""One theorem, written out as far as it can be without knowing what else the text holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from derive.proofs import Budget, Result, Theorem
from derive.proofs.steps import Define, Step, abbreviated, meanings
from derive.render.latex.citations import Citations, Mention, identity, in_words, label, numeral, title_of
from derive.render.latex.formula import Printer
from derive.render.latex.page import Page, listed
from derive.render.latex.proof import ProofWriter, terms_of
from derive.render.latex.prose import Prose, flaw, pieces
from derive.render.latex.reasons import ReasonFinder
from derive.render.latex.setting import Setting, sentences
from derive.render.latex.tacit import positive_sizes
from derive.terms import ONE, TRUE, InputError, Num, Statement, Sym, Term, free_symbols, op
from derive.terms.conditioning import is_almost_sure

Notation = Mapping[Any, str] | None


class Gist(NamedTuple):
    """What the parts of a derived theorem say together: under `given`, `claim`, `words` and the formulas `after`.

    `goals` names what each part shows, for its proof. A part beyond these only puts in a value.
    """

    given: tuple[Term, ...]
    claim: Term
    words: str
    after: tuple[Term, ...]
    goals: tuple[str, ...]
    closing: str = ""
    is_equivalence: bool = False  # Then `claim` is also a hypothesis.


@dataclass(frozen=True)
class TypesetTheorem:
    """Only text, so that it can come from another process. With no `heading`, it is no more than its `remarks`."""

    heading: str = ""
    label: str = ""
    identity: str = ""
    setting: Setting = ()
    claims: str = ""
    proof: str = ""
    remarks: str = ""
    mentions: tuple[Mention, ...] = ()


class _Part(NamedTuple):
    """`typed` has every name that the checked statement gives a type, whether or not it is written."""

    result: Result
    statement: Statement
    typed: tuple[Sym, ...]
    definitions: tuple[Define, ...] = ()
    steps: tuple[Step, ...] = ()

    @staticmethod
    def of(result: Result) -> _Part:
        if theorem := result.theorem:
            return _Part(result, theorem.written, theorem.statement.symbols, theorem.definitions, theorem.proof)
        statement = result.statement or Statement(result.claim or TRUE)
        return _Part(result, statement, statement.symbols)

    def sizes(self) -> set[Term]:
        return {size for symbol in self.typed for size in symbol.type.sizes}

    def symbols(self) -> list[Sym]:
        written = free_symbols(*self.statement.given.values(), self.statement.claim, *self.result.assumes)
        used = [s for known in self.definitions for s in free_symbols(known.value) if s not in known.parameters]
        # A family that does not occur still says of a size such as 2*m that it is a positive integer.
        telling = [s for s in self.typed if not all(isinstance(size, Sym | Num) for size in s.type.sizes)]
        defined = {definition.symbol for definition in self.definitions}
        return [symbol for symbol in free_symbols(*written, *used, *telling) if symbol not in defined]

    def hypotheses(self) -> list[Term]:
        return pieces(*positive_sizes(self.typed), *self.statement.given.values(), *self.assumes())

    def assumes(self) -> list[Term]:
        return [abbreviated(condition, self.definitions) for condition in self.result.assumes]

    def terms(self, proof: bool) -> list[Term]:
        steps = terms_of((*self.definitions, *self.steps * proof))
        return [*self.symbols(), *self.hypotheses(), self.statement.claim, *steps]


def drafted(
    result: Result,
    page: Page,
    proof: bool = False,
    notation: Notation = None,
    gist: Gist | None = None,
    budget: Budget = Budget(),  # noqa: B008
) -> TypesetTheorem:
    """`budget` limits the search for each step's reasons."""
    results, theorem = result.parts or (result,), result.theorem
    if not all(one.statement or one.claim for one in results):
        cause = page.text(result.message or "")
        return TypesetTheorem(remarks=f"{page.text(result.name or '')} {page.strong(flaw(result.verdict))}: {cause}")
    reference, mark = theorem and theorem.reference, flaw(result.verdict)
    writer = _Writer(list(map(_Part.of, results)), page, proof and not reference, notation, gist if result else None)
    heading = page.text(title_of(theorem) if theorem else in_words(result.name or "claim"))
    heading += f": {page.strong(mark)}" if mark else ""
    heading += f"; cited from {page.text(reference)}" if reference else ""
    draft = TypesetTheorem(
        heading, label(result.name or ""), identity(theorem) if theorem else "", writer.shared, writer.claims()
    )
    if proof and not reference:
        citations = Citations(page)
        argument = page.proof("Incomplete proof" if mark else "Proof", writer.proof(citations, budget), not mark)
        draft = replace(draft, proof=argument, mentions=tuple(citations.mentions))
    return replace(draft, remarks=_remarks(result, page))


def unchecked(theorem: Theorem, page: Page) -> TypesetTheorem:
    """The bare statement."""
    writer = _Writer([_Part.of(Result("proved", theorem=leaf)) for leaf in theorem.leaves], page, False, None, None)
    return TypesetTheorem(setting=writer.shared, claims=writer.claims())


class _Writer:
    """What all the parts assume is said once, in `shared`."""

    def __init__(self, parts: Sequence[_Part], page: Page, proof: bool, notation: Notation, gist: Gist | None) -> None:
        self.parts, self.page, self.gist = parts, page, gist
        first, theorems = parts[0], [part.result.theorem for part in parts if part.result.theorem]
        terms = [*(term for part in parts for term in part.terms(proof)), *(gist.after if gist else ())]
        printer = printer_for(
            terms,
            theorems[0].notation if theorems else None,
            notation,
            # The values of a counterexample count from 0.
            from_zero=any(part.result.counterexample for part in parts),
            reorder=any(theorem.originals for theorem in theorems),
        )
        self.prose = Prose(printer, page, numbers=proof)
        self.prose.meanings = {name: value for part in parts for name, value in meanings(part.definitions).items()}
        self.prose.note_hypotheses([term for part in parts for term in part.statement.given.values()])
        self.prose.note_claims([part.statement.claim for part in parts])
        self.symbols = [symbol for symbol in first.symbols() if all(symbol in part.symbols() for part in parts)]
        self.sizes = set.intersection(*(part.sizes() for part in parts))
        self.hypotheses = [term for term in first.hypotheses() if all(term in part.hypotheses() for part in parts)]
        if gist:
            sizes = positive_sizes([symbol for part in parts for symbol in part.typed])
            self.hypotheses = pieces(*sizes, *gist.given, *(term for part in parts for term in part.result.assumes))
            self.symbols = free_symbols(*self.symbols, *(symbol for part in parts for symbol in part.symbols()))
        self.meanings = set.intersection(*({(d.head, d.value) for d in part.definitions} for part in parts))
        definitions = [known for known in first.definitions if (known.head, known.value) in self.meanings]
        self.shared = self.prose.setting(self.symbols, definitions, self.hypotheses, self.sizes, known=())
        self.references: list[dict[Term, str]] = []
        self.own = [sentences(self.own_setting(part), page) for part in parts]

    def own_setting(self, part: _Part) -> Setting:
        shared, sizes = dict(self.prose.references), part.sizes()
        positive = [op("ge", size, ONE) for size in self.symbols if size in sizes - self.sizes]
        setting = self.prose.setting(
            [symbol for symbol in part.symbols() if symbol not in self.symbols],
            [known for known in part.definitions if (known.head, known.value) not in self.meanings],
            [term for term in (*positive, *part.hypotheses()) if term not in self.hypotheses],
            sizes,
            self.hypotheses,
        )
        self.references.append(self.prose.references)
        self.prose.references = shared
        return setting

    def claims(self) -> str:
        """What follows the word "Then"."""
        prose = self.prose
        if gist := self.gist:
            *others, last = gist.after
            stop, closing = (",", f"\n{gist.closing}.") if gist.closing else (".", "")
            after = "".join(prose.mention(term, "," if others[1:] else "") for term in others) + " and" * bool(others)
            if gist.is_equivalence and (tacit := sorted(*prose.presupposed([gist.claim], self.hypotheses))):
                closing += f"\nThe relation is taken to require that {listed(tacit)}."
            closing += "\nEach side is meant almost surely." * (gist.is_equivalence and is_almost_sure(gist.claim))
            comma = "," if gist.words.startswith("with") else ""
            return f"\n{prose.shown(gist.claim, stop=comma)}\n{gist.words}{after}{prose.mention(last, stop)}{closing}"
        if len(self.parts) == 1:
            return prose.claim(self.parts[0].statement.claim)
        items = []
        for k, (part, own) in enumerate(zip(self.parts, self.own, strict=True), 1):
            mark = f" {self.page.strong(flaw(part.result.verdict))}" * (not part.result)
            text = "\n".join([*own, "Then" if own else "We have"]) + prose.claim(
                part.statement.claim, may_be_inline=True
            )
            items.append(self.page.item(numeral(k) + mark, text))
        return "\n".join([" following hold.", *items])

    def proof(self, citations: Citations, budget: Budget) -> str:
        arguments = []
        for k, part in enumerate(self.parts):
            if self.gist and k >= len(self.gist.goals):
                arguments.append("Equality is checked by substitution.")
                continue
            self.prose.references = self.references[k]
            finder = ReasonFinder(part.result, part.statement, part.steps, budget)
            writer = ProofWriter(self.prose, part.result, finder, citations)
            argument = writer.whole(part.steps, part.statement.claim, self.gist.goals[k] if self.gist else "the claim")
            arguments.append("\n".join([*self.own[k] * bool(self.gist), argument]))
        if self.gist or len(arguments) == 1:
            return "\n\n".join(arguments)
        return "\n".join(self.page.item(numeral(k), argument) for k, argument in enumerate(arguments, 1))


def printer_for(terms: Iterable[Term], *notations: Notation, from_zero: bool = False, reorder: bool = False) -> Printer:
    chosen = {str(name): tex for notation in notations for name, tex in (notation or {}).items()}
    if wrong := [name for name, tex in chosen.items() if not isinstance(tex, str)]:
        raise InputError(f"the notation for {wrong[0]} must be LaTeX in a string")
    return Printer(terms, chosen, from_zero, reorder)


def _remarks(result: Result, page: Page) -> str:
    """What the verdict rests on besides the kernel, and why it failed."""
    remarks = []
    if result.cites and not (result.theorem and result.theorem.reference):
        facts = [
            f"{page.quoted(page.text(in_words(fact.name)))} ({page.text(fact.reference)})" for fact in result.cites
        ]
        remarks.append(f"This rests on the cited {'facts' if facts[1:] else 'fact'} {listed(facts)}.")
    if result.evidence == "solver":
        remarks.append("One step rests on the word of the solver Z3.")
    for one in (result, *result.parts):
        remarks += [f"Counterexample: {page.text(str(one.counterexample))}."] if one.counterexample else []
    return " ".join(remarks)
