"""Solves a relation for one quantity."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.bounds.answers import Answer, NoAnswer, judged
from derive.bounds.isolation import ALWAYS, FLIPPED, NEVER, Condition, Isolation, Relation, junction, mapped, relations
from derive.bounds.questions import Question, conjuncts
from derive.bounds.relaxation import relax
from derive.bounds.space import Space
from derive.proofs import have, part
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values, holds
from derive.terms import FALSE, TRUE, InputError, Op, Sym, Term, conjunction, op
from derive.terms.reader import Expression, Given

MAX_STAGES, MAX_RELATIONS = 24, 24
_MEANINGS = {
    "exact": "exact: it holds just when the relation does",
    "sufficient": "sufficient: it implies the relation. No exact condition was found in closed form",
    "necessary": "necessary: the relation implies it. No exact condition was found in closed form",
}


@dataclass(frozen=True, repr=False)
class Solution(Answer):
    """`kind` says whether `condition` is "exact", "sufficient" or "necessary"."""

    kind: str = "exact"

    @property
    def condition(self) -> Any:
        return self.sympy("condition")

    @property
    def threshold(self) -> Any:
        """The right side of the condition, such as the radius in `t >= radius`."""
        from derive.terms.symbolic import to_sympy

        last = list(conjuncts(self.terms["condition"]))[-1]
        if not isinstance(last, Op) or last.name not in FLIPPED:
            raise NoAnswer(f"the condition {self.terms['condition']} has no single threshold")
        return to_sympy(last.args[1], self.originals)

    def details(self) -> dict[str, Any]:
        return {"kind": self.kind, "exact": self.kind == "exact"}


def solve(
    relation: Expression,
    unknown: Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Solution:
    """The condition on `unknown` under which the relation holds. Raises NoAnswer, with the reason, if none is found."""
    return solved(Question.read([relation, unknown], given, let, Budget(timeout)))


def solved(question: Question) -> Solution:
    goal, name = question.terms
    x = question.unknown(name, goal)
    return judged(lambda lessons: _Derivation(question, goal, x, lessons).solution())


class _Derivation:
    def __init__(self, question: Question, goal: Term, x: Sym, lessons: Sequence[Values]) -> None:
        self.question, self.goal, self.x, self.kind = question, goal, x, "exact"
        self.posed, self.domain, self.space = question.posed(x, goal, lessons)
        self.isolation = Isolation(self.space)
        self.stages = [_lift(self.space, goal)]
        while unsolved := [part for part in relations(self.stages[-1]) if not self.isolation.is_solved(part)]:
            following = mapped(self.stages[-1], self.isolation.step)
            if following in self.stages:
                following = self.relaxed(unsolved)
            if len(self.stages) > MAX_STAGES or len(list(relations(following))) > MAX_RELATIONS:
                raise NoAnswer(f"no closed form was found for {x} in {goal}")
            self.stages.append(following)
        self.stages.append(mapped(self.stages[-1], self.settled))

    def relaxed(self, unsolved: list[Relation]) -> Condition:
        """Relaxes the relations that are stuck, or else their earlier forms."""
        while True:
            found = {
                part: relax(self.space, part)
                for part in unsolved
                if self.isolation.step(part) == part or len(unsolved) == 1
            }
            kinds = {relaxed.kind if relaxed else None for relaxed in found.values()} | {self.kind} - {"exact"}
            if found and len(kinds) == 1 and (kind := kinds.pop()):
                self.kind = kind
                self.isolation.facts += [fact for relaxed in found.values() if relaxed for fact in relaxed.facts]
                return mapped(self.stages[-1], lambda part: relaxed.condition if (relaxed := found.get(part)) else part)
            raise NoAnswer(f"no closed form was found for {self.x} in {self.isolation.term(unsolved[0])}")

    def settled(self, relation: Relation) -> Condition:
        """What the hypotheses already decide is left out."""
        term = self.isolation.term(relation)
        seen = {holds(term, values) for values in self.space.samples}
        if seen == {True} and self.posed.implies(term):
            return ALWAYS
        return NEVER if seen == {False} and self.posed.implies(op("not", term)) else relation

    def solution(self) -> Solution:
        question, stages = self.question, list(dict.fromkeys(map(self.isolation.term, self.stages[1:])))
        last = self.isolation.term(self.stages[-1])
        core = _merged(last, self.x)
        kept = [need for need in self.domain if core != FALSE and not question.assuming(core).implies(need)]
        condition = conjunction(*kept, core)
        facts = [have(fact) for fact in dict.fromkeys(self.isolation.facts)]
        middle = [stage for stage in stages if stage not in (condition, self.goal, TRUE, FALSE)]
        parts = {}
        if self.kind != "necessary" and condition != FALSE:
            steps = [*map(have, self.domain), *facts, *map(have, reversed(middle))]
            parts["sufficient"] = part(self.goal, given=[condition] * (condition != TRUE), proof=steps)
        if condition == FALSE:
            parts["impossible"] = part(op("not", self.goal), given=self.domain, proof=facts)
        elif self.kind != "sufficient" and condition != TRUE:
            parts["necessary"] = part(condition, given=[*self.domain, self.goal], proof=[*facts, *map(have, middle)])
        if condition == FALSE and self.kind == "sufficient":
            raise NoAnswer(f"no closed form was found for {self.x} in {self.goal}")
        theorem = question.theorem("solution", parts)
        result = question.judge(theorem)
        return Solution(
            {"condition": condition}, theorem, result, question.originals, (_MEANINGS[self.kind],), self.kind
        )


def _lift(space: Space, term: Term) -> Condition:
    match term:
        case Op("and" | "or" as name, parts):
            return junction(name, *(_lift(space, part) for part in parts))
        case Op(name, (left, right)) if name in FLIPPED:
            return Relation(space.lift(left), name, space.lift(right))
    raise InputError(f"{term} cannot be solved: expected an equation or an inequality, such as 2*exp(-n*t**2) <= delta")


def _merged(term: Term, x: Sym) -> Term:
    """`x >= a and x >= b` as `x >= max(a, b)`, and `x >= a and x <= b` as a chain."""
    if not isinstance(term, Op) or term.name not in ("and", "or"):
        return term
    parts = [_merged(part, x) for part in term.args]
    ends: dict[str, list[Term]] = {}
    others = []
    for bound in parts:
        if isinstance(bound, Op) and bound.name in ("le", "lt", "ge", "gt") and bound.args[0] == x:
            ends.setdefault(bound.name, []).append(bound.args[1])
        else:
            others.append(bound)
    bounds = [
        op(name, x, op("max" if (name[0] == "g") == (term.name == "and") else "min", *found) if found[1:] else found[0])
        for name, found in sorted(ends.items(), reverse=term.name == "or")
    ]
    if term.name == "and" and [bound.name[0] for bound in bounds] == ["g", "l"]:
        bounds[0] = op(FLIPPED[bounds[0].name], bounds[0].args[1], x)
    parts = [*others, *bounds]
    return op(term.name, *parts) if len(parts) > 1 else parts[0]
