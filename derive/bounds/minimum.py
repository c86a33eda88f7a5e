"""The minimum of a bound over a free parameter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from derive.bounds.answers import Answer, NoAnswer, judged
from derive.bounds.candidates import Search, piecewise
from derive.bounds.minimum_proof import minimum_claims
from derive.bounds.questions import Question
from derive.bounds.space import narrowed_to
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values
from derive.terms import Sym, Term, is_random, op
from derive.terms.reader import Expression, Given
from derive.terms.tree import expect


class Minimum(Answer):
    """`value` is the least value (the greatest, from `maximize`), and it is taken at `at`."""

    @property
    def at(self) -> Any:
        return self.sympy("at")

    @property
    def value(self) -> Any:
        return self.sympy("value")


def minimize(
    expression: Expression,
    over: Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Minimum:
    """The minimum over the values of `over` that meet `given`. Raises NoAnswer, with the reason, if there is none."""
    return least(Question.read([expression, over], given, let, Budget(timeout)))


def maximize(
    expression: Expression,
    over: Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Minimum:
    """The same for a maximum, such as a Chernoff exponent."""
    return greatest(Question.read([expression, over], given, let, Budget(timeout)))


def least(question: Question) -> Minimum:
    return _optimum(question, sense=1)


def greatest(question: Question) -> Minimum:
    return _optimum(question, sense=-1)


def highest_point(question: Question, objective: Term, x: Sym) -> tuple[Term, Term]:
    """Where the maximum seems to be, and its value, with no proof."""
    posed, _, _, space = question.posed(x, objective, ())
    return piecewise(Search(posed, space, objective, -1).pieces())


def _optimum(question: Question, sense: int) -> Minimum:
    objective, over = question.terms
    expect("number", objective, "what is optimised")
    x = question.unknown(over, objective)
    if x.type.kind == "int":
        raise NoAnswer(f"no closed form: {x} is an integer. As a real number, it gives a bound on the integer optimum")

    def propose(lessons: Sequence[Values]) -> Minimum:
        posed, domain, narrowed, space = question.posed(x, objective, lessons)
        if narrowed:
            raise narrowed_to(narrowed[0])
        search = Search(posed, space, objective, sense)
        pieces = search.pieces()
        at, value = piecewise(pieces)
        if is_random(at):
            raise NoAnswer(f"the best {x} would be {at}, but {x} is not random. Should a mean be taken?")
        claims = minimum_claims(posed, space, op("ge" if sense > 0 else "le", objective, value), at, search.f, pieces)
        theorem, result = posed.established("minimum" if sense > 0 else "maximum", claims)
        remarks = tuple(f"where {condition}, so that it is defined" for condition in domain)
        return Minimum({"at": at, "value": value}, theorem, result, question.originals, remarks)

    return judged(propose)
