"""A proof as prose and aligned chains, with each step's reason, and a mark on each step that is not proved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.proofs import Result
from derive.proofs.steps import Assume, Cases, Chain, Define, Have, Induction, Obtain, Reasons, Step, Use
from derive.render.latex.declarations import declarations
from derive.render.latex.formula import ADD, SIGNS
from derive.render.latex.page import Row, listed
from derive.render.latex.theorem import Prose, flaw
from derive.terms import INT, ONE, TRUE, Bind, Sym, Term, Type, conjunction, free_symbols, op, sort_of, substitute
from derive.terms.applying import for_all


def terms_of(steps: Sequence[Step]) -> Iterator[Term]:
    """Every term that the steps print."""
    for step in steps:
        match step:
            case Define():
                # A parameter is a label in whatever range it is used for.
                ranges = {p: Sym(f"{step.symbol} {p}", INT) for p in step.parameters if p.type == INT}
                labels = {p: Sym(p.name, Type("int", below=size)) for p, size in ranges.items()}
                sides = substitute(step.head, labels), substitute(step.value, labels)
                yield from [op("eq", *sides)] if set(map(sort_of, sides)) == {"number"} else sides
            case Use(theorem):
                yield from (instance(step, form.claim) for form in (theorem.statement, theorem.written))
                yield from terms_of([*_settings(step), *theorem.definitions])
            case Chain(links):
                yield from (term for link in links for term in (link.claim, *terms_of(_uses(link.by))))
            case Have(claim, by, inner):
                yield from (claim, *terms_of(inner), *terms_of(_uses(by)))
            case Assume(variables, given, inner, goal):
                yield from (*variables, *given.values(), *terms_of(inner), goal or TRUE)
            case Cases(cases, claim):
                yield from (claim, *terms_of(cases))
            case Obtain(variable, condition):
                yield from (variable, condition)
            case Induction(variable, start, claim, base, inner):
                yield from (op("ge", variable, start), claim, *terms_of(base), *terms_of(inner))


def instance(step: Use, claim: Term) -> Term:
    return substitute(claim, {value.symbol: value.replacement({}) for value in step.values})


def _uses(by: Reasons) -> list[Use]:
    return [reason for reason in by or () if isinstance(reason, Use)]


def _settings(step: Use) -> list[Define]:
    """The values that are not just the same name again."""
    return [value for value in step.values if str(value.head) != str(value.value)]


class ProofWriter:
    def __init__(self, prose: Prose, result: Result) -> None:
        self.prose, self.page, self.printer, self.result = prose, prose.page, prose.printer, result
        self.definitions = list(result.theorem.definitions if result.theorem else ())
        self.results = {inner.step: inner for inner in result.walk() if inner.step is not None}

    def whole(self, steps: Sequence[Step], claim: Term) -> str:
        conclusion = self.result.steps[-1] if self.result.steps else self.result
        reasons = listed(self.reasons(None, conclusion))
        if mark := flaw(conclusion.verdict):
            ending = f"It remains to show\n{self.prose.shown(claim, self.page.strong(mark))}"
        elif steps:
            ending = "The claim follows."
        else:
            ending = f"The claim follows from {reasons}." if reasons else "This is a direct calculation."
        return "\n".join(filter(None, (self.steps(steps), ending)))

    def steps(self, steps: Sequence[Step]) -> str:
        openings = ["We have", *("Then" if isinstance(step, Define | Obtain) else "Next," for step in steps)]
        written = [self.step(step, opening) for step, opening in zip(steps, openings, strict=False)]
        return "\n".join("\n" * bool(k and steps[k].name) + text for k, text in enumerate(written))

    def step(self, step: Step, opening: str) -> str:
        if step.name:
            self.prose.references[step.name] = self.page.note_text(step.name)
        heading = f"{self.page.emphasis(f'Step {self.page.text(step.name)}.')} " if step.name else ""
        reasons = [link.by for link in step.links] if isinstance(step, Chain) else [getattr(step, "by", None)]
        # What a theorem gives is shown before the step that rests on it, if it is a single relation.
        uses = [use for by in reasons for use in _uses(by) if getattr(use.theorem.written.claim, "name", "") in SIGNS]
        uses = [use for use in uses if not isinstance(step, Have) or self.given_by(use) != step.claim]
        recalled = [f"{self.citation(use)}{self.prose.mention(self.given_by(use))}\n" for use in uses]
        return "".join([heading, *recalled, self.body(step, "So" if recalled else "We have" if heading else opening)])

    def body(self, step: Step, opening: str) -> str:
        prose, printer = self.prose, self.printer
        match step:
            case Define():
                self.definitions.append(step)
                return prose.definitions([step])
            case Chain(links):
                rows = [
                    Row(f"{SIGNS[link.relation]} {printer.write(link.right, ADD)}", self.note(link, link.by))
                    for link in links
                ]
                rows[-1] = rows[-1]._replace(tex=rows[-1].tex + ".")
                return f"{opening}\n{self.page.chain(printer.write(links[0].left, ADD), rows)}"
            case Have(claim, by, ()):
                return f"{opening}\n{prose.shown(claim, self.note(step, by))}"
            case Have(claim, _, inner):
                return f"We show that{prose.mention(claim)}\n{self.steps(inner)}\n{self.close(step, 'This shows that')}"
            case Assume():
                return f"{self.assume(step)}\n{self.close(step, 'Hence', self.generalized(step))}"
            case Cases(cases):
                parts = [f"\n{self.page.emphasis(f'Case {k}.')} {self.case(case)}" for k, case in enumerate(cases, 1)]
                return "\n".join([*parts, "\n" + self.close(step, "In every case,")])
            case Obtain(variable, condition, by):
                chosen = f"Let {declarations([variable], printer, self.page)} such that"
                return f"{chosen}\n{prose.shown(condition, self.note(step, by))}"
            case Induction(variable, start, claim, base, inner):
                in_range = op("ge", variable, start)
                prose.references[str(in_range)] = prose.inline(in_range)
                first, following = prose.inline(op("eq", variable, start)), prose.inline(op("add", variable, ONE))
                parts = [
                    f"We show by induction on {prose.inline(in_range)} that{prose.mention(claim)}",
                    f"{self.page.emphasis('Base case,')} {first}. {self.steps(base) or 'This is direct.'}",
                    f"{self.page.emphasis('Step,')} from {prose.inline(variable)} to {following}. {self.steps(inner)}",
                    self.close(step, "By induction,"),
                ]
                return "\n\n".join(parts)
            case Use():
                return self.close(step, self.citation(step), self.given_by(step))
        raise TypeError(f"no LaTeX for a step of type {type(step).__name__}")

    def citation(self, step: Use) -> str:
        settings = []
        for value in _settings(step):
            letters = {
                p: Sym(p.name if p.name.isalpha() else letter, p.type)
                for p, letter in zip(value.parameters, "ijklmnopq", strict=False)
            }
            new, old = (self.page.math(self.printer.small(substitute(t, letters))) for t in (value.value, value.head))
            settings.append(f"{new} for {old}")
        using = f", with {listed(settings)}," if settings else ""
        name = self.sibling(step)
        source = (
            f"Part ({self.page.text(name)})"
            if name
            else f"Theorem {self.page.emphasis(self.page.text(step.theorem.name))}"
        )
        return f"{source}{using} gives"

    def sibling(self, step: Use) -> str:
        """Its name, if it is another part of the theorem being proved."""
        whole, _, name = step.theorem.name.rpartition(".")
        return name if whole and whole == (self.result.name or "").rpartition(".")[0] else ""

    def given_by(self, step: Use) -> Term:
        """The theorem's claim at these values, in its own abbreviations if they mean the same here."""
        ours = {(str(known.head), str(known.value)) for known in self.definitions}
        changed = {value.symbol for value in _settings(step)}
        is_shared = all(
            (str(theirs.head), str(theirs.value)) in ours
            and not changed & set(free_symbols(theirs.value)) - set(theirs.parameters)
            for theirs in step.theorem.definitions
        )
        return instance(step, (step.theorem.written if is_shared else step.theorem.statement).claim)

    def assume(self, step: Assume) -> str:
        parts = [f"Let {declarations(step.variables, self.printer, self.page)}."] if step.variables else []
        parts += [self.prose.suppose(step.given)] if step.given else []
        return "\n".join([*parts, self.steps(step.steps)]).strip()

    def generalized(self, step: Assume) -> Term:
        """What the block shows, with defined names left as they were written."""
        claim = step.claim or self.shown_by(step.steps[-1])
        return for_all(step.variables, conjunction(*step.given.values()), claim)

    def shown_by(self, step: Step) -> Term:
        match step:
            case Assume():
                return self.generalized(step)
            case Use():
                return self.given_by(step)
            case Induction(variable, start, claim):
                return Bind("all", variable, start, None, TRUE, claim)
            case Chain() | Have() | Cases():
                return step.claim
        raise TypeError(f"a step of type {type(step).__name__} shows nothing")

    def case(self, step: Assume) -> str:
        return f"{self.assume(step)} {self.mark(step) or 'This is direct.' * (not step.steps)}".strip()

    def mark(self, step: Step) -> str:
        mark = flaw(self.results[step].verdict if step in self.results else None)
        return mark and self.page.strong(mark)

    def close(self, step: Step, words: str, claim: Term | None = None) -> str:
        """The sentence that says what a step has shown."""
        claim = claim or getattr(step, "claim", None) or (self.results[step].claim if step in self.results else None)
        if claim is None:
            return f"{words} this step. {self.mark(step)}".strip()
        if mark := self.mark(step):
            return f"{words}\n{self.prose.shown(claim, mark)}"
        return words + self.prose.mention(claim)

    def note(self, step: Step, by: Reasons) -> str:
        if mark := self.mark(step):
            return " ".join([mark, *(f"({reason})" for reason in self.reasons(by or (), self.results.get(step)))])
        reasons = self.reasons(by, self.results[step])
        return f"by {', '.join(reasons)}" if reasons else "by calculation"

    def reference(self, name: str) -> str:
        """The checker knows a step with no name by its line in the source, which a reader of the page does not have."""
        if name in self.prose.references:
            return self.prose.references[name]
        name = re.sub(r" \(step \d+\)$", "", name)
        return "the above" if re.fullmatch(r"line \d+", name) else self.page.note_text(name)

    def reasons(self, by: Reasons, result: Result | None) -> list[str]:
        """Those that the author gave, or else those that the checker used."""
        names = by if by is not None else result.used if result else ()
        found = (
            self.reference(name)
            if isinstance(name, str)
            else self.page.note_text(self.sibling(name) or name.theorem.name)
            for name in names
        )
        return list(filter(None, dict.fromkeys(found)))
