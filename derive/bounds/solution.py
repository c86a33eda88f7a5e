"""Solves a relation for one quantity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from derive.bounds.answers import Answer, NoAnswer, judged
from derive.bounds.conditions import (
    ALWAYS,
    DENIED,
    FLIPPED,
    NEVER,
    Condition,
    Relation,
    guarded,
    junction,
    mapped,
    relations,
    replaced,
)
from derive.bounds.domain import needs
from derive.bounds.isolation import Isolation, Reason
from derive.bounds.questions import Claim, Question, divisor_signs
from derive.bounds.relaxation import (
    Relaxation,
    at_most_zero,
    by_freezing,
    by_largest_share,
    by_one_term,
    by_rational_bounds,
    by_shares,
    by_tangent,
)
from derive.bounds.space import narrowed_to
from derive.proofs import have, suppose, use
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values, holds
from derive.terms import FALSE, TRUE, ZERO, InputError, Op, Sym, Term, conjunction, conjuncts, free_symbols, op
from derive.terms.reader import Expression, Given

if TYPE_CHECKING:
    from derive.render.latex import Gist

MAX_STAGES, MAX_RELATIONS, MAX_RELAXATIONS = 24, 24, 8
_OPPOSITES = DENIED | {"eq": "ne", "ne": "eq"}
_MEANINGS = {
    "exact": "exact: it holds just when the relation does",
    "sufficient": "sufficient: it implies the relation. No exact condition was found in closed form",
    "necessary": "necessary: the relation implies it. No exact condition was found in closed form",
}


@dataclass(frozen=True, repr=False)
class Solution(Answer):
    """`kind` says whether `condition` is "exact", "sufficient" or "necessary"."""

    kind: str = "exact"
    edge: Term | None = None

    @property
    def condition(self) -> Any:
        return self.sympy("condition")

    @property
    def threshold(self) -> Any:
        """The right side of the condition, such as the radius in `t >= radius`."""
        from derive.terms.symbolic import to_sympy

        if self.edge is None:
            raise NoAnswer(f"the condition {self.terms['condition']} has no single threshold")
        return to_sympy(self.edge, self.originals)

    @property
    def gist(self) -> Gist | None:
        from derive.render.latex import Gist

        if list(self.theorem.parts) != ["sufficient", "necessary"]:
            return None
        relation, condition = (part.written.claim for part in self.theorem.leaves)
        given = tuple(term for term in self.theorem["necessary"].written.given.values() if term != relation)
        goals = "the relation", "the condition"
        return Gist(given, relation, "if and only if", (condition,), goals, is_equivalence=True)

    @property
    def headline(self) -> Term:
        condition = self.terms["condition"]
        return condition.args[1] if isinstance(condition, Op) and condition.name in FLIPPED else condition

    @property
    def caveat(self) -> str:
        """A LaTeX comment for the headline, which would otherwise pass for exact."""
        return f"% {self.kind}, but not shown to be exact\n" * (self.kind != "exact")

    def details(self) -> dict[str, Any]:
        return {"kind": self.kind, "exact": self.kind == "exact" and self.verdict == "proved"}


def solve(
    relation: Expression,
    unknown: Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    necessary: bool = False,
) -> Solution:
    """The condition on `unknown` under which the relation holds. Raises NoAnswer, with the reason, if none is found.

    With no exact condition it gives a sufficient one or, if `necessary`, one that the relation implies.
    """
    return solved(Question.read([relation, unknown], given, let, Budget(timeout)), necessary)


def implied(question: Question) -> Solution:
    return solved(question, necessary=True)


def solved(question: Question, necessary: bool = False) -> Solution:
    goal, name = question.terms
    x = question.unknown(name, goal)

    def propose(lessons: Sequence[Values]) -> Solution:
        for fallback in ["necessary"] if necessary else ["sufficient", "necessary"]:
            derivation = _Derivation(question, goal, x, lessons, fallback)
            if derivation.narrowed and necessary:
                raise narrowed_to(derivation.narrowed[0])
            if not (derivation.narrowed and fallback == "necessary") and (found := derivation.solution()):
                return found
        raise NoAnswer(f"no closed form was found for {x} in {goal}")

    return judged(propose)


class _Stage(NamedTuple):
    """`reasons` and `steps` relate it to the stage before."""

    condition: Condition
    reasons: tuple[Reason, ...] = ()
    steps: tuple[Any, ...] = ()
    is_exact: bool = True


class _Derivation:
    """`fallback` is the kind of condition to settle for."""

    def __init__(self, question: Question, goal: Term, x: Sym, lessons: Sequence[Values], fallback: str) -> None:
        self.question, self.goal, self.x, self.fallback = question, goal, x, fallback
        self.posed, self.domain, self.narrowed, self.space = question.posed([x], goal, lessons)
        self.isolation = Isolation(self.space)
        self.relaxations = 0

    def lift(self, term: Term) -> Condition:
        match term:
            case Op("and", parts):
                return junction("and", *map(self.lift, parts))
            case Op("or", (first, *others)):
                # A later part is reached only where the earlier ones are false, so only there must it be defined.
                later = [conjunction(*(need for _, need in needs(part)), part) for part in others]
                return junction("or", *map(self.lift, (first, *later)))
            case Op("ne", sides):
                return self.lift(op("or", op("lt", *sides), op("gt", *sides)))
            case Op("not", (Op(name, sides),)) if name in _OPPOSITES:
                return self.lift(op(_OPPOSITES[name], *sides))
            case Op(name, (left, right)) if name in FLIPPED:
                relation = Relation(self.space.lift(left), name, self.space.lift(right))
                # SymPy may have solved it already, as it does exp(log(x)) <= 1.
                if left == self.x or not self.isolation.is_solved(relation):
                    self.isolation.written[relation] = term
                return relation
        raise InputError(f"{term} cannot be solved: expected an equation or an inequality, such as exp(-n*t) <= delta")

    def unsolved(self, condition: Condition) -> list[Relation]:
        return [relation for relation in relations(condition) if not self.isolation.is_solved(relation)]

    def completed(self, stages: list[_Stage]) -> list[_Stage] | None:
        """The stages, continued until the unknown stands alone."""
        start = len(stages) - 1
        while self.unsolved(last := stages[-1].condition):
            following = mapped(last, self.isolation.step)
            is_stuck = any(following == stage.condition for stage in stages)
            if is_stuck or len(stages) > MAX_STAGES or len(list(relations(following))) > MAX_RELATIONS:
                return next(filter(None, map(self.attempted, self.relaxed(stages, start))), None)
            stages = [*stages, _Stage(following, self.reasons(last))]
        return stages

    def attempted(self, stages: list[_Stage]) -> list[_Stage] | None:
        """A relaxation is no use if it needs another sign, or ends in a condition that says nothing."""
        with suppress(NoAnswer):
            if found := self.completed(stages):
                last = self.isolation.term(found[-1].condition)
                useless = op("not", last) if self.fallback == "sufficient" else last
                return None if self.posed.implies(useless) else found
        return None

    def reasons(self, condition: Condition) -> tuple[Reason, ...]:
        return tuple(
            reason._replace(provided=junction("and", *guards, reason.provided))
            for relation, guards in guarded(condition, self.space.x)
            for reason in self.isolation.reasons[relation]
        )

    def shown(self, claim: Term, known: Term, stage: _Stage) -> list[Any]:
        steps = list(stage.steps)
        for reason in stage.reasons:
            if reason.provided == ALWAYS:
                steps.append(reason.step(known, claim))
            else:
                steps.append(suppose(self.isolation.term(reason.provided), use(reason.lemma, reason.values)))
        if claim in (known, TRUE):
            return []
        is_cited = steps and not stage.steps and all(reason.provided == ALWAYS for reason in stage.reasons)
        return [have(claim, by=steps) if is_cited else have(claim, proof=steps)]

    def relaxed(self, stages: list[_Stage], start: int) -> Iterator[list[_Stage]]:
        """Ways to go on from one of the stages since `start`. Sums are best split before terms have been mixed."""
        places = range(start, len(stages))
        for relaxation in (by_tangent, by_freezing, by_shares, by_largest_share, by_rational_bounds, by_one_term):
            for place in places[::-1] if relaxation in (by_tangent, by_freezing) else places:
                if self.relaxations < MAX_RELAXATIONS and (found := self.relax(stages[place].condition, relaxation)):
                    self.relaxations += 1
                    yield [*stages[: place + 1], found]
                    break

    def relax(self, condition: Condition, relaxation: Relaxation) -> _Stage | None:
        found = {}
        for relation in self.unsolved(condition):
            relaxed = relaxation(self.space, at_most_zero(relation)) if relation.name != "eq" else None
            if relaxed and relaxed.kind == self.fallback:
                found[relation] = relaxed
        following = mapped(condition, lambda part: found[part].condition if part in found else part)
        steps = tuple(step for relaxed in found.values() for step in relaxed.steps)
        return _Stage(following, steps=steps, is_exact=False) if found else None

    def shortened(self, condition: Condition) -> Condition:
        """Without the relations that the hypotheses, or the other relations, already decide."""
        for relation in list(relations(condition)):
            for verdict in (ALWAYS, NEVER):
                shorter = replaced(condition, relation, verdict)
                if shorter != condition and self.agree(condition, shorter):
                    return self.shortened(shorter)
        return condition

    def agree(self, first: Condition, second: Condition) -> bool:
        a, b = map(self.isolation.term, (first, second))
        if any(holds(a, values) != holds(b, values) for values in self.space.samples):
            return False
        same = op("and", op("or", op("not", a), b), op("or", op("not", b), a))
        return not self.posed.breaks(same) and self.posed.implies(same)

    def within_domain(self, core: Term) -> Term:
        """The condition, with as much of the domain as it does not imply."""
        if core == FALSE or not self.domain:
            return core
        kept = list(map(self.isolated, self.domain))
        for need in list(kept):
            others = list(kept)
            others.remove(need)
            kept = others if self.question.assuming(core, *others).implies(need) else kept
        condition = _merged(conjunction(*kept, *conjuncts(core)), self.x) if kept else core
        is_empty = all(holds(core, values) is False for values in self.space.samples)
        return FALSE if is_empty and self.posed.implies(op("not", core)) else condition

    def isolated(self, need: Op) -> Term:
        """`x - 1 >= 0` as `x >= 1`."""
        with suppress(NoAnswer):
            left, right = map(self.space.lift, need.args)
            found: Condition = Relation(left, "eq" if need.name == "ne" else need.name, right)
            for _ in range(MAX_STAGES):
                if not isinstance(found, Relation) or (following := self.isolation.step(found)) == found:
                    break
                found = following
            if isinstance(found, Relation) and not self.unsolved(found):
                return op("ne" if need.name == "ne" else found.name, *self.isolation.sides(found))
        positive, question = op("gt", self.x, ZERO), self.question
        is_a_sign = question.assuming(need).implies(positive) and question.assuming(positive).implies(need)
        return positive if is_a_sign else need

    def solution(self) -> Solution | None:
        question, stages = self.question, self.completed([_Stage(self.lift(self.goal))])
        if not stages:
            return None
        kind = "exact" if all(stage.is_exact for stage in stages) and not self.narrowed else self.fallback
        core = _merged(self.isolation.term(self.shortened(stages[-1].condition)), self.x)
        condition = self.within_domain(core)
        if kind != "exact" and condition == (FALSE if kind == "sufficient" else TRUE):
            return None
        terms = [self.isolation.term(stage.condition) for stage in stages]
        links = [(old, new, stage) for (old, new), stage in zip(pairwise(terms), stages[1:], strict=True)]
        claims, signs = {}, divisor_signs(self.space, self.goal)
        if kind != "necessary" and condition != FALSE:
            proof = [*signs, *map(have, self.domain), *self.shown(terms[-1], condition, stages[0])]
            proof += [step for old, new, stage in reversed(links) for step in self.shown(old, new, stage)]
            claims["sufficient"] = Claim(self.goal, [condition] * (condition != TRUE), [proof, []])
        if kind != "sufficient" and condition != TRUE:
            proof = [*map(have, self.domain), *signs] + [
                step for old, new, stage in links for step in self.shown(new, old, stage)
            ]
            if condition == FALSE:
                denial = [suppose(self.goal, *proof, claim=FALSE)]
                claims["impossible"] = Claim(op("not", self.goal), self.domain, [[], denial])
            else:
                claims["necessary"] = Claim(condition, [self.goal], [proof, []])
        theorem, result = question.established("solution", claims)
        remark = _MEANINGS[kind]
        if self.narrowed:
            remark = f"sufficient: it implies the relation. Only values with {conjunction(*self.narrowed)} were sought"
        remark = remark if result else f"not proved to be {kind}"
        edge = self.threshold(condition, core)
        return Solution({"condition": condition}, theorem, result, question.originals, (remark,), kind, edge)

    def threshold(self, condition: Term, core: Term) -> Term | None:
        """The condition's only end, or else the one that the relation sets rather than the domain.

        Of two that it sets, the upper counts only if it alone limits a positive quantity.
        """
        x = self.x
        own, whole = ([_facing(part, x) for part in conjuncts(term)] for term in (core, condition))
        if not all(_is_an_end(part, x) or (part not in own and _is_a_hole(part, x)) for part in (*own, *whole)):
            return None
        if not (chosen := [part for part in own or whole * (len(whole) == 1) if _is_an_end(part, x)]):
            return None
        side = chosen[-1].name[0]
        if chosen[0].name[0] != side:
            is_at_most_zero = [self.question.implies(op("le", end.args[1], ZERO)) for end in chosen]
            if any(found != (end.name[0] != side) for end, found in zip(chosen, is_at_most_zero, strict=True)):
                return None
        ends = [part.args[1] for part in whole if _is_an_end(part, x) and part.name[0] == side]
        return op("max" if side == "g" else "min", *ends) if ends[1:] else next(iter(ends), None)


def _is_a_hole(term: Term, x: Sym) -> bool:
    return isinstance(term, Op) and term.name == "ne" and _is_bound_on(term, x)


def _is_an_end(term: Term, x: Sym) -> TypeGuard[Op]:
    return isinstance(term, Op) and term.name in FLIPPED and _is_bound_on(term, x)


def _is_bound_on(relation: Op, x: Sym) -> bool:
    return relation.args[0] == x and x not in free_symbols(relation.args[1])


def _facing(term: Term, x: Sym) -> Term:
    """`a <= x` as `x >= a`."""
    if isinstance(term, Op) and term.name in FLIPPED and term.args[1] == x:
        return op(FLIPPED[term.name], x, term.args[0])
    return term


def _merged(term: Term, x: Sym) -> Term:
    """`x >= a and x >= b` as `x >= max(a, b)`, and `x >= a and x <= b` as a chain."""
    if not isinstance(term, Op) or term.name not in ("and", "or"):
        return term
    flat = conjuncts(term) if term.name == "and" else term.args
    parts = [_facing(_merged(part, x), x) for part in flat]
    ends: dict[str, list[Term]] = {}
    others = []
    for bound in parts:
        if isinstance(bound, Op) and bound.name in ("le", "lt", "ge", "gt") and _is_bound_on(bound, x):
            ends.setdefault(bound.name, []).append(bound.args[1])
        else:
            others.append(bound)
    bounds = [
        op(name, x, op("max" if (name[0] == "g") == (term.name == "and") else "min", *found) if found[1:] else found[0])
        for name, found in sorted(ends.items(), reverse=term.name == "or")
    ]
    if term.name == "and" and [bound.name[0] for bound in bounds] == ["g", "l"]:
        low, high = bounds
        is_a_point = (low.name, high.name) == ("ge", "le") and low.args == high.args
        bounds = [op("eq", *low.args) if is_a_point else op("and", op(FLIPPED[low.name], low.args[1], x), high)]
    parts = [*others, *bounds]
    return op(term.name, *parts) if len(parts) > 1 else parts[0]
