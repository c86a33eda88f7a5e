"""Rigorous enclosures of a term on a box, by ball arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from derive.kernel.formulas import TRUE, both, ge
from derive.kernel.nodes import KernelError, Node, Poly, Rational, as_poly, exact
from derive.kernel.precision import working_precision
from derive.kernel.rules import Fact, _fact

Box = Mapping[Node, tuple[Rational, Rational]]
MAX_BINARY_EXPONENT = 100_000


def enclose(p: Poly, box: Box, bits: int = 64) -> tuple[Rational, Rational, Fact]:
    """(lo, hi, the fact lo <= p <= hi), under the hypotheses that each atom of the box lies between its two ends.

    Raises KernelError if some part of p has no finite enclosure there.
    """
    from flint import arb, fmpq

    def number(value: Rational) -> Any:
        return arb(fmpq(int(value.numerator), int(value.denominator)))

    def of_poly(poly: Poly) -> Any:
        total = arb(0)
        for monomial, coefficient in poly.terms.items():
            term = number(coefficient)
            for atom in monomial:
                term *= of_atom(atom)
            total += term
        return total

    def of_atom(atom: Node) -> Any:
        if atom not in balls:
            if atom.op not in operations:
                raise KernelError(f"{atom} has no enclosure")
            balls[atom] = operations[atom.op](*map(of_poly, atom.args))
        # Checked at every atom, as a later operation can hide a failure: nan**0 is 1.
        if not balls[atom].is_finite():
            raise KernelError(f"{atom} is not defined and bounded on the whole box")
        return balls[atom]

    operations: dict[str, Any] = {
        "exp": arb.exp, "log": arb.log, "abs": abs, "max": arb.max, "floor": arb.floor, "pi": arb.pi,
        "inverse": lambda x: 1 / x,
        "sqrt": lambda x: x.sqrt() if x > 0 else arb(0).union(x.abs_upper().sqrt()),
        "power": lambda x, y: (x.log() * y).exp(),
    }  # fmt: skip
    ends = {atom: (exact(lo), exact(hi)) for atom, (lo, hi) in box.items()}
    with working_precision(bits):
        balls = {atom: number(lo).union(number(hi)) for atom, (lo, hi) in ends.items()}
        ball = of_poly(p)
        lo, hi = _rational(ball.lower()), _rational(ball.upper())
    hypotheses = {side for atom, (a, b) in ends.items() for side in (ge(as_poly(atom) - a), ge(b - as_poly(atom)))}
    by = "enclose", p, bits, *[part for atom, (a, b) in ends.items() for part in (as_poly(atom), a, b)]
    return lo, hi, _fact(both(ge(p - lo), ge(hi - p)), frozenset(hypotheses - {TRUE}), by=by)


def _rational(point: Any) -> Rational:
    mantissa, exponent = map(int, point.man_exp()) if point.is_finite() else (0, MAX_BINARY_EXPONENT + 1)
    if abs(exponent) > MAX_BINARY_EXPONENT:
        raise KernelError("the enclosure is out of range")
    return mantissa * mpq(2) ** exponent
