"""The quickest sums of squares: each term of the wrong sign is paid for by two others, as in 2ab <= a**2 + b**2."""

from __future__ import annotations

from derive.prover.engines.algebra.constraints import Constraint, Number, squared, total
from derive.prover.engines.algebra.systems import System

MAX_TERMS = 120
Exponents = tuple[int, ...]


def by_binomials(system: System, c: Constraint) -> Constraint | None:
    """An absurd constraint, if the negative of this strict one is such a sum."""
    if c.op != "gt" or len(c.poly) > MAX_TERMS:
        return None
    system.session.spend(len(c.poly))
    ring = system.ring
    unsigned = [k for k in c.degrees if not (sign := system.sign(ring.gen(k))) or sign.poly != ring.gen(k)]
    funds: dict[Exponents, Number] = {}
    debts: dict[Exponents, Number] = {}
    for powers, value in c.poly.terms():
        exponents = tuple(map(int, powers))
        (funds if value < 0 and all(exponents[k] % 2 == 0 for k in unsigned) else debts)[exponents] = -value
    squares, rest = [], -c.poly
    for middle, debt in debts.items():
        if not (payment := _payment(funds, middle, debt)):
            return None
        a, b, share = payment
        funds[a], funds[b] = funds[a] - share, funds[b] - debt * debt / (4 * share)
        common = tuple(map(min, a, b))
        root_a, root_b = (
            ring.from_dict({tuple((x - y) // 2 for x, y in zip(e, common, strict=True)): 1}) for e in (a, b)
        )
        if not (weight := system.sign(ring.from_dict({common: share}))):
            return None
        squares.append((1, part := weight * squared(root_a + root_b * (debt / (2 * share)))))
        rest -= part.poly
    if not (sign := system.sign(rest)) or sign.poly != rest:
        return None
    return total((1, c), (1, sign), *squares)


def _payment(
    funds: dict[Exponents, Number], middle: Exponents, debt: Number
) -> tuple[Exponents, Exponents, Number] | None:
    """Two terms whose geometric mean is the middle one, and how much to take of the first."""
    for a, held in funds.items():
        b = tuple([2 * m - e for m, e in zip(middle, a, strict=True)])
        if a != b and b in funds and 4 * held * funds[b] >= debt * debt:
            return a, b, min(held, max(abs(debt) / 2, debt * debt / (4 * funds[b])))
    return None
