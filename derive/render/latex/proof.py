"""A proof as prose and aligned chains, with each step's reason, and a mark on each step that is not proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.proofs import Result
from derive.proofs.steps import Assume, Cases, Chain, Define, Have, Induction, Obtain, Reasons, Step, Use
from derive.render.latex.declarations import declarations
from derive.render.latex.formula import ADD, SIGNS
from derive.render.latex.page import Row, listed
from derive.render.latex.theorem import Prose, flaw
from derive.terms import ONE, Term, op


def terms_of(steps: Sequence[Step]) -> Iterator[Term]:
    """Every term that the steps print."""
    for step in steps:
        match step:
            case Define():
                yield op("eq", step.head, step.value)
            case Chain(links):
                yield from (link.claim for link in links)
            case Have(claim, _, inner):
                yield from (claim, *terms_of(inner))
            case Assume(variables, given, inner, goal):
                yield from (*variables, *given.values(), *terms_of(inner), *[goal] * (goal is not None))
            case Cases(cases, claim):
                yield from (claim, *terms_of(cases))
            case Obtain(variable, condition):
                yield from (variable, condition)
            case Induction(variable, start, claim, base, inner):
                yield from (op("ge", variable, start), claim, *terms_of(base), *terms_of(inner))


class ProofWriter:
    def __init__(self, prose: Prose, result: Result) -> None:
        self.prose, self.page, self.printer, self.result = prose, prose.page, prose.printer, result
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
        return "\n".join(self.step(step, "Next," if k else "We have") for k, step in enumerate(steps))

    def step(self, step: Step, opening: str) -> str:
        if step.name:
            self.prose.references[step.name] = self.page.note_text(step.name)
        heading = f"{self.page.emphasis(f'Step {self.page.text(step.name)}.')} " if step.name else ""
        return heading + self.body(step, "We have" if heading else opening)

    def body(self, step: Step, opening: str) -> str:
        prose, printer = self.prose, self.printer
        match step:
            case Define():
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
                return f"{self.assume(step)}\n{self.close(step, 'Hence')}"
            case Cases(cases):
                parts = [f"\n{self.page.emphasis(f'Case {k}.')} {self.case(case)}" for k, case in enumerate(cases, 1)]
                return "\n".join([*parts, "\n" + self.close(step, "In every case,")])
            case Obtain(variable, condition, by):
                chosen = f"Let {declarations([variable], printer)} such that"
                return f"{chosen}\n{prose.shown(condition, self.note(step, by))}"
            case Induction(variable, start, claim, base, inner):
                first, following = prose.inline(op("eq", variable, start)), prose.inline(op("add", variable, ONE))
                parts = [
                    f"We show by induction on {prose.inline(op('ge', variable, start))} that{prose.mention(claim)}",
                    f"{self.page.emphasis('Base case,')} {first}. {self.steps(base) or 'This is direct.'}",
                    f"{self.page.emphasis('Step,')} from {prose.inline(variable)} to {following}. {self.steps(inner)}",
                    self.close(step, "By induction,"),
                ]
                return "\n\n".join(parts)
            case Use(theorem, values):
                settings = [self.setting(value) for value in values]
                using = f", with {listed(settings)}," if settings else ""
                return self.close(step, f"Theorem {self.page.emphasis(self.page.text(theorem.name))}{using} gives")
        raise TypeError(f"no LaTeX for a step of type {type(step).__name__}")

    def setting(self, value: Define) -> str:
        return self.page.math(f"{self.printer.small(value.head)} := {self.printer.small(value.value)}")

    def assume(self, step: Assume) -> str:
        parts = [f"Let {declarations(step.variables, self.printer)}."] if step.variables else []
        parts += [self.prose.suppose(step.given)] if step.given else []
        return "\n".join([*parts, self.steps(step.steps)]).strip()

    def case(self, step: Assume) -> str:
        return f"{self.assume(step)} {self.mark(step)}".strip()

    def mark(self, step: Step) -> str:
        mark = flaw(self.results[step].verdict if step in self.results else None)
        return mark and self.page.strong(mark)

    def close(self, step: Step, words: str) -> str:
        """The sentence that says what a step has shown."""
        claim = getattr(step, "claim", None) or (self.results[step].claim if step in self.results else None)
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

    def reasons(self, by: Reasons, result: Result | None) -> list[str]:
        """Those that the author gave, or else those that the checker used."""
        names = by if by is not None else result.used if result else ()
        found = (
            self.prose.references.get(name, self.page.note_text(name))
            if isinstance(name, str)
            else self.page.note_text(name.theorem.name)
            for name in names
        )
        return list(filter(None, dict.fromkeys(found)))
