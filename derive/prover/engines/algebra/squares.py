"""Positivstellensatz certificates: a strict constraint, plus sums of squares times products of constraints, is 0.

The squares come from `semidefinite`. Where every solution is singular, as when the inequality is tight somewhere, its
range is rounded to small fractions and the search repeats within that. Then all is rounded, and repaired exactly.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

from derive.prover.engines.algebra.constraints import (
    Constraint,
    Number,
    Polynomial,
    positive_constant,
    squared,
    to_number,
    total,
)
from derive.prover.engines.algebra.systems import System

MAX_ENTRIES, MAX_MONOMIALS, MAX_REDUCTIONS = 2500, 500, 4
PRIME = 2**61 - 1
Exponents = tuple[int, ...]


class Block(NamedTuple):
    """The constraint, times a sum of squares of combinations of the basis."""

    weight: Constraint
    basis: list[Polynomial]


def by_squares(system: System, extra_degree: int = 0) -> Constraint | None:
    constraints = system.constraints
    one = positive_constant(system.ring.constant(1))
    degree = max(c.order[0] for c in constraints)
    degree += degree % 2 + extra_degree
    inequalities = [c for c in constraints if c.op != "eq"]
    strict = max((c for c in inequalities if c.op == "gt"), key=lambda c: c.order, default=one)
    goal = strict if strict.order[0] > 1 else one
    others = [c for c in inequalities if c is not goal]
    caps = {slot: max(c.degrees.get(slot, 0) for c in constraints) for slot in system.slots}
    caps = {slot: cap + cap % 2 + extra_degree for slot, cap in caps.items()}
    multiples = [
        c.times(system.ring.from_dict({exponents: 1}))
        for c in constraints
        if c.op == "eq"
        for exponents in _monomials(system, c, degree, caps, 1)
    ]
    for most in range(1, min(max(len(others), 1), 3) + 1):
        weights = [one, *others, *[a * b for a, b in combinations(others, 2) if most > 1]]
        weights += [a * b * c for a, b, c in combinations(others, 3) if most > 2]
        bases = [list(_monomials(system, weight, degree, caps, 2)) for weight in weights]
        if sum(len(basis) ** 2 for basis in bases) > 10 * MAX_ENTRIES or len(multiples) > MAX_MONOMIALS:
            return None
        blocks = _pruned(system, weights, bases, [goal, *multiples])
        if blocks and (absurd := _certificate(system, goal, blocks, multiples)):
            return absurd
    return None


def _monomials(
    system: System, weight: Constraint, degree: int, caps: dict[int, int], power: int
) -> Iterator[Exponents]:
    """Those whose power, times the weight, keeps within the degree and within each variable's cap."""
    room = {slot: (cap - weight.degrees.get(slot, 0)) // power for slot, cap in caps.items()}
    found = [(0,) * system.ring.nvars()] if min(room.values()) >= 0 and weight.order[0] <= degree else []
    for slot, most in room.items():
        system.session.spend(len(found) // 4)
        left = (degree - weight.order[0]) // power
        found = [(*e[:slot], k, *e[slot + 1 :]) for e in found for k in range(min(most, left - sum(e)) + 1)]
    return iter(found)


def _pruned(
    system: System, weights: list[Constraint], bases: list[list[Exponents]], fixed: list[Constraint]
) -> list[Block]:
    """Without the monomials whose squares nothing could cancel."""
    wanted = {tuple(map(int, exponents)) for c in fixed for exponents in c.poly.monoms()}
    terms = [[(tuple(map(int, e)), value > 0) for e, value in weight.poly.terms()] for weight in weights]
    while True:
        sources: dict[Exponents, list[tuple[int, Exponents, bool | None]]] = defaultdict(list)
        for k, basis in enumerate(bases):
            system.session.spend(len(basis) ** 2 * len(terms[k]) // 12)
            for a, b in combinations_with_replacement(basis, 2):
                for e, positive in terms[k]:
                    sources[tuple(map(sum, zip(a, b, e, strict=True)))].append((k, a, positive if a == b else None))
        useless = {
            (k, a)
            for monomial, found in sources.items()
            if monomial not in wanted and {side for *_, side in found} in ({True}, {False})
            for k, a, _ in found
        }
        if not useless:
            polys = [[system.ring.from_dict({a: 1}) for a in basis] for basis in bases]
            return [Block(weight, basis) for weight, basis in zip(weights, polys, strict=True) if basis]
        bases = [[a for a in basis if (k, a) not in useless] for k, basis in enumerate(bases)]


def _certificate(
    system: System, goal: Constraint, blocks: list[Block], multiples: list[Constraint]
) -> Constraint | None:
    from derive.prover.engines.algebra import semidefinite

    for _ in range(MAX_REDUCTIONS):
        if not blocks or sum(len(block.basis) ** 2 for block in blocks) > MAX_ENTRIES:
            return None
        equations = _Equations(system, goal, blocks, multiples)
        if len(equations.rows) > MAX_MONOMIALS or not (matrices := equations.solved()):
            return None
        ranges = semidefinite.ranges(matrices)
        if all(len(rows) == len(block.basis) for rows, block in zip(ranges, blocks, strict=True)):
            return equations.rounded(matrices)
        blocks = [
            Block(weight, [sum(p * _simplest(x) for p, x in zip(basis, row, strict=True)) for row in rows.tolist()])
            for (weight, basis), rows in zip(blocks, ranges, strict=True)
            if len(rows)
        ]
    return None


def _simplest(x: float) -> Number:
    """A fraction near x, with as small a denominator as the accuracy of a singular solution suggests."""
    exact = Fraction(x)
    near = (exact.limit_denominator(limit) for limit in (1, 12, 100, 1000))
    return to_number(next((f for f in near if abs(f - x) * f.denominator < 2e-3), exact.limit_denominator(10**4)))


class _Equations:
    """One for each monomial. The unknowns are the multiples' weights, and then each block's upper triangle."""

    def __init__(self, system: System, goal: Constraint, blocks: list[Block], multiples: list[Constraint]) -> None:
        self.session, self.goal, self.blocks, self.multiples = system.session, goal, blocks, multiples
        self.places = [
            (k, i, j)
            for k, block in enumerate(blocks)
            for i, j in combinations_with_replacement(range(len(block.basis)), 2)
        ]
        products = (blocks[k].weight.poly * blocks[k].basis[i] * blocks[k].basis[j] for k, i, j in self.places)
        self.rows: dict[tuple, int] = {}
        self.columns = [
            [(self.rows.setdefault(exponents, len(self.rows)), value) for exponents, value in p.terms()]
            for p in [*[c.poly for c in multiples], *products, -goal.poly]
        ]
        self.session.spend(sum(map(len, self.columns)) // 2)

    def solved(self) -> list[Any] | None:
        import numpy as np

        from derive.prover.engines.algebra import semidefinite

        table = np.zeros((len(self.rows), len(self.columns)))
        for k, entries in enumerate(self.columns):
            for row, value in entries:
                if value.height_bits() > 200:
                    return None
                table[row, k] = float(value)
        tensors = [np.zeros((len(table), len(basis), len(basis))) for _, basis in self.blocks]
        for column, (k, i, j) in enumerate(self.places, len(self.multiples)):
            tensors[k][:, i, j] = tensors[k][:, j, i] = table[:, column]
        cost = 12 * len({len(basis) for _, basis in self.blocks}) + len(table) * len(self.places) // 400
        return semidefinite.solve(
            tensors, table[:, : len(self.multiples)], table[:, -1], lambda: self.session.spend(cost)
        )

    def rounded(self, matrices: list[Any]) -> Constraint | None:
        from flint import fmpq, fmpq_mat

        table, first = fmpq_mat(len(self.rows), len(self.columns)), len(self.multiples)
        for k, entries in enumerate(self.columns):
            for row, value in entries:
                table[row, k] = value
        rows, columns = _independent(table)
        self.session.spend(len(self.rows) * len(self.columns) // 100 + len(rows) ** 2 // 20)
        if len(self.columns) - 1 in columns:
            return None
        corner = fmpq_mat(len(rows), len(rows), [table[row, column] for row in rows for column in columns])
        guesses = [0.0] * first + [matrices[k][i, j] * (1 if i == j else 2) for k, i, j in self.places]
        for bits in (4, 12, 24, 40):
            values = [fmpq(round(x * 2**bits), 2**bits) for x in guesses] + [fmpq(-1)]
            errors = table * fmpq_mat(len(values), 1, values)
            repairs = corner.solve(fmpq_mat(len(rows), 1, [errors[row, 0] for row in rows]), "dixon")
            for column, repair in zip(columns, repairs.entries(), strict=True):
                values[column] -= repair
            self.session.spend(len(values) * max(value.height_bits() for value in values) // 200)
            if (parts := self._squares(values[first:-1])) is not None:
                equations = [(value, c) for value, c in zip(values, self.multiples, strict=False) if value]
                return result if (result := total((1, self.goal), *parts, *equations)).absurd else None
        return None

    def _squares(self, values: list[Number]) -> list[tuple[Number, Constraint]] | None:
        """Each block as a sum, by completing squares. None if one is not positive semidefinite."""
        entries = {
            place: value if place[1] == place[2] else value / 2
            for place, value in zip(self.places, values, strict=True)
        }
        parts = []
        for k, (weight, basis) in enumerate(self.blocks):
            squares = []
            self.session.spend(len(basis) ** 3 // 50)
            for i, root in enumerate(basis):
                pivot, later = entries[k, i, i], [j for j in range(i + 1, len(basis)) if entries[k, i, j]]
                if pivot < 0 or (later and not pivot):
                    return None
                for j, l in combinations_with_replacement(later, 2):
                    entries[k, j, l] -= entries[k, i, j] * entries[k, i, l] / pivot
                if pivot:
                    squares.append((pivot, squared(sum([basis[j] * (entries[k, i, j] / pivot) for j in later], root))))
            if squares:
                parts.append((1, total(*squares) * weight))
        return parts


def _independent(table: Any) -> tuple[list[int], list[int]]:
    """The first rows and the first columns that give the table its rank. Modulo a prime, no entry grows."""
    from flint import nmod_mat

    residues = nmod_mat(table.numer_denom()[0], PRIME)
    return _pivots(residues.transpose()), _pivots(residues)


def _pivots(matrix: Any) -> list[int]:
    echelon, rank = matrix.rref()
    found, column = [], 0
    for row in range(rank):
        while echelon[row, column] == 0:
            column += 1
        found.append(column)
    return found
