"""What would help a step that was left unknown."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from derive.terms import TRUE, Bind, Op, Term, to_text

Kind = Literal["obstacle", "undefined", "holds", "needs", "middle", "lemma", "enough", "theorem", "reasons"]


class Hint(NamedTuple):
    """Each kind says what was checked.

    holds     the formulas, which are parts of the step, are proved
    obstacle  the formula is the rest of the step, and is neither proved nor refuted
    undefined the formula is a condition of the step's being defined, or a part of it, and that is not shown
    needs     the step is proved from the formulas, and they can be met
    middle    the step is proved as two links, through this term
    lemma     the formulas are proved, and the step is proved from them
    enough    the step is proved from the formula, for which no counterexample was found
    reasons   the step is proved with the `by=` in `step`
    theorem   the theorem gives the step, if the formulas hold
    """

    kind: Kind
    formulas: tuple[Term, ...]
    theorem: str | None = None
    step: str | None = None  # What to write: the `use` that takes the theorem at the right values, or a `by=`.

    @property
    def is_obstacle(self) -> bool:
        return self.kind in ("obstacle", "undefined")

    def words(self, formula: Callable[[Term], str] = to_text, code: Callable[[str], str] = str) -> str:
        listed = "; ".join(map(formula, self.formulas))
        match self.kind:
            case "obstacle":
                return f"could not show: {listed}"
            case "reasons":
                return f"goes through with {code(self.step or '')}"
            case "undefined" if isinstance(part := self.formulas[0], Bind) and part.name in ("sup", "inf"):
                return f"could not show that this is finite (bound its values in an earlier step): {listed}"
            case "undefined":
                return f"could not show that it is defined: {listed}"
            case "holds":
                return f"this much holds: {listed}"
            case "needs":
                finite = [_integrable(condition, formula) for condition in self.formulas]
                return f"needs {'; '.join(finite)}" if all(finite) else f"holds if {listed}"
            case "middle":
                return f"goes through with this middle term: {listed}"
            case "lemma":
                return f"goes through after {'these steps' if self.formulas[1:] else 'this step'}: {listed}"
            case "enough":
                return f"it is enough to show: {listed}"
        return f"follows from {code(self.step or '')}" + f", if {listed}" * bool(listed)

    def to_json(self) -> dict[str, Any]:
        named = {key: value for key, value in (("theorem", self.theorem), ("step", self.step)) if value}
        return {"kind": self.kind, "formulas": list(map(to_text, self.formulas)), **named, "text": self.words()}

    def __repr__(self) -> str:
        return self.words()


def _integrable(condition: Term, formula: Callable[[Term], str]) -> str:
    inner, variables = condition, list[str]()
    while isinstance(inner, Bind) and inner.name == "all" and inner.condition == TRUE:
        variables.append(formula(inner.var))
        inner = inner.body
    if isinstance(inner, Op) and inner.name == "integrable":
        return f"{formula(inner.args[0])} to be integrable" + f" for each {' and '.join(variables)}" * bool(variables)
    return ""
