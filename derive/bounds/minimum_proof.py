"""The claims that make a point a minimum, and the steps that lead the prover to them.

A sum of powers lies above its tangent in log(x). A rational function exceeds its minimum by a multiple of a square.
For anything else the prover's own calculus does well enough.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy as sp

from derive.bounds import lemmas
from derive.bounds.conditions import FLIPPED
from derive.bounds.questions import Claim, Question, divisor_signs
from derive.bounds.roots import by_power
from derive.bounds.space import Space
from derive.bounds.tidy import product
from derive.proofs import Theorem, cases, have, suppose, use
from derive.terms import Op, Sym, Term, conjunction, num, op, parse, substitute, subterms


class DomainPiece(NamedTuple):
    """The optimum where `condition` holds and no earlier piece's does."""

    condition: Term
    at: Term
    value: Term
    point: sp.Expr
    is_stationary: bool


class _Plan(NamedTuple):
    bound: list[Any]
    attained: list[Any]


def minimum_claims(
    question: Question, space: Space, bound: Op, at: Term, core: sp.Expr, pieces: Sequence[DomainPiece]
) -> dict[str, Claim]:
    """`bound` compares the objective with its best value. The objective grows with `core`, or for a maximum falls."""
    there = {space.unknown: at}
    allowed = [substitute(term, there) for term in question.given.values() if space.depends(term)]
    attained = conjunction(*allowed, op("eq", substitute(bound.args[0], there), bound.args[1]))
    plans = [
        _by_square(space, bound, core, piece) or _by_tangents(question, space, bound, core, piece)
        if piece.is_stationary
        else None
        for piece in pieces
    ]
    plan = plans[0]
    if not pieces[1:]:
        plan = plan or _by_logarithms(space, bound)
    elif any(plans):
        plan = _in_cases(space, bound, pieces, plans)
    signs = divisor_signs(space, bound, at)
    return {
        "bound": Claim(bound, proofs=[[*signs, *plan.bound], []] if plan else [[]]),
        "attained": Claim(attained, proofs=[[*signs, *map(have, allowed), *plan.attained], []] if plan else [[]]),
    }


def _in_cases(space: Space, bound: Op, pieces: Sequence[DomainPiece], plans: Sequence[_Plan | None]) -> _Plan:
    below, there = [], []
    earlier: list[Term] = []
    for piece, plan in zip(pieces, plans, strict=True):
        case = conjunction(*earlier, piece.condition)
        steps = [_squared(space, test) for test in (*earlier, piece.condition)] if plan is None else []
        steps = [step for step in steps if step]
        below.append(
            suppose(case, *steps, *(plan.bound if plan else ()), have(op(bound.name, bound.args[0], piece.value)))
        )
        value = op("eq", substitute(bound.args[0], {space.unknown: piece.at}), piece.value)
        there.append(suppose(case, *(plan.attained if plan else ()), have(value)))
        earlier.append(op("not", piece.condition))
    return _Plan([cases(*below)], there)


def _squared(space: Space, test: Term) -> Any:
    """A comparison with a root in it, as one between the squares."""
    while isinstance(test, Op) and test.name == "not":
        [test] = test.args
    if (
        not isinstance(test, Op)
        or test.name not in FLIPPED
        or not any(getattr(part, "name", "") == "sqrt" for part in subterms(test))
    ):
        return None
    sides = [space.lift(side) for side in test.args]
    if any(not space.signs(side) <= {0, 1} for side in sides):
        return None
    return use(lemmas.squaring, dict(zip("abuv", (*test.args, *(space.lower(side**2) for side in sides)), strict=True)))


def _by_logarithms(space: Space, bound: Op) -> _Plan | None:
    """A product of powers and exponentials, such as a Chernoff bound, is compared by its logarithm."""
    sides = [space.lift(side, whole_sums=False) for side in bound.args]
    if not sides[0].is_Mul or not sides[0].has(sp.exp) or any(space.signs(side) != {1} for side in sides):
        return None
    factors = [[factor.as_base_exp() for factor in sp.Mul.make_args(side)] for side in sides]
    if any(space.signs(base) != {1} for side in factors for base, _ in side):
        return None
    logs = [space.writer.term(sp.Add(*(power * sp.log(base) for base, power in side))) for side in factors]
    step = use(lemmas.logarithms, dict(zip("abuv", (*bound.args, *logs), strict=True)))
    return _Plan([have(op(bound.name, *logs)), step], [])


def _by_tangents(question: Question, space: Space, bound: Op, f: sp.Expr, piece: DomainPiece) -> _Plan | None:
    x, term, groups = space.x, space.writer.term, by_power(f, space.x)
    constant = groups.pop(sp.S.One, sp.S.Zero)
    powers = sorted(
        ((*varying.as_base_exp(), c) for varying, c in groups.items()), key=lambda power: -1 in space.signs(power[1])
    )
    if len(powers) != 2 or space.signs(x) != {1} or any(base != x or p.has(x) for base, p, _ in powers):
        return None
    (_, p, a), (_, minus_q, b) = powers
    if not space.signs(a) | space.signs(b) <= {0, 1}:
        return None
    values = {"a": term(a), "b": term(b), "p": term(p), "q": term(-minus_q), "s": piece.at}
    values["w"] = space.lower(space.put(a * x**p, piece.point) / -minus_q)
    table = {Sym(key): value for key, value in values.items()} | {Sym("x"): space.unknown}

    def instance(text: str) -> Term:
        return substitute(parse(text, {}), table)

    # Beyond square roots, each identity is put to the prover in its easiest form.
    steps, forms = [], []
    if any(not (2 * power.exp).is_Integer for power in piece.point.atoms(sp.Pow)):
        sides = (("a*s**p", "q*w"), ("b*s**(-q)", "p*w"))
        steps = [use(lemmas.equal_logs, a=instance(left), b=instance(right)) for left, right in sides]
    if not (p.is_Rational and minus_q.is_Rational) and sp.expand_power_base(space.lift(bound.args[0])) == f:
        standard, least = (op("add", instance(side), term(constant)) for side in ("a*x**p + b*x**(-q)", "(p + q)*w"))
        forms = [
            Theorem(
                "standard_form",
                title="the laws of powers",
                given=dict(question.given),
                claim=op("eq", bound.args[0], standard),
            )
        ]
        steps.append(have(op("eq", least, piece.value)))
    below, there = (
        [*(use(form, {space.unknown.name: x}) for form in forms), *steps] for x in (space.unknown, piece.at)
    )
    return _Plan(
        [*below, use(lemmas.two_powers, values, x=space.unknown)], [*there, use(lemmas.balanced_powers, values)]
    )


def _by_square(space: Space, bound: Op, f: sp.Expr, piece: DomainPiece) -> _Plan | None:
    x, term, point, at = space.x, space.writer.term, piece.point, piece.at
    if not f.is_rational_function(x) or any(power.exp.q > 2 for power in point.atoms(sp.Pow) if power.exp.is_Rational):
        return None
    least = space.simplest(space.put(f, point))
    top, bottom = sp.fraction(sp.together(f))
    scale, bottom = bottom.as_independent(x, as_Add=False)
    if len(signs := space.signs(bottom)) != 1:
        return None
    bottom, top = min(signs) * bottom, min(signs) * top / scale
    # Two rounds of Horner's rule divide by (x - point)**2.
    coefficients = sp.Poly(top - (m := sp.Dummy()) * bottom, x).all_coeffs()
    for _ in range(2):
        coefficients = [
            sum(c * point ** (k - i) for i, c in enumerate(coefficients[: k + 1])) for k in range(len(coefficients) - 1)
        ]
    quotient = sp.Add(*(space.simplest(c.xreplace({m: least})) * x**k for k, c in enumerate(reversed(coefficients))))
    if not coefficients or not space.signs(quotient) <= {0, 1}:
        return None
    values = {"f": term(f), "m": term(least), "d": term(bottom), "q": term(quotient)}
    if bound.name == "ge" and space.lift(bound.args[0]) == f:
        values |= {"f": bound.args[0], "m": piece.value}  # In the order in which the statement has them.
    values["w"] = op("add", space.unknown, op("neg", at))
    there = {key: substitute(value, {space.unknown: at}) for key, value in values.items()}
    excess = op("add", values["f"], op("neg", values["m"]))
    square = op("eq", product([values["d"], excess]), product([values["q"], op("pow", values["w"], num(2))]))
    return _Plan([have(square), use(lemmas.completed_square, values)], [use(lemmas.vanishing_square, there)])
