"""The theorem that a point is a minimum, and the steps that lead the prover to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from derive.bounds.questions import Question
from derive.bounds.space import Space
from derive.proofs import Theorem
from derive.terms import Term, conjunction, op, substitute


class Piece(NamedTuple):
    """The optimum where `condition` holds and no earlier piece's does."""

    condition: Term
    at: Term
    value: Term
    point: sp.Expr


def minimum_theorem(
    question: Question, space: Space, objective: Term, sense: int, pieces: Sequence[Piece], at: Term, value: Term
) -> Theorem:
    x = space.unknown
    allowed = [substitute(term, {x: at}) for term in question.given.values() if space.depends(term)]
    claims = {
        "bound": op("ge" if sense > 0 else "le", objective, value),
        "attained": conjunction(*allowed, op("eq", substitute(objective, {x: at}), value)),
    }
    return question.theorem("minimum" if sense > 0 else "maximum", claims)
