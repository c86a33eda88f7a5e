"""From kernel formulas to polynomial constraints: each atom becomes a variable, which its definition ties to others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import AXIOMS, Fact, assume, cut, discharge, resolve, split
from derive.kernel.formulas import FALSE, conjuncts, disjuncts, ge, gt, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import indicator_value
from derive.prover.core.context import Context
from derive.prover.core.shapes import ALGEBRAIC, is_open
from derive.prover.core.simplex import excluded_middle, follows, trichotomy
from derive.prover.engines.algebra.constraints import Constraint, Polynomial, given, ring, to_number
from derive.prover.engines.algebra.transcript import Transcript


class Alternative(NamedTuple):
    """A formula as it is supposed, and what it comes to. Whatever rests on it has `token` among its cases."""

    formula: Node
    token: Constraint
    constraints: list[Constraint]
    clauses: list[Disjunction]


class Disjunction(NamedTuple):
    """One of the alternatives holds. It is `minor` if it only says that two numbers differ."""

    source: Constraint
    alternatives: list[Alternative]
    minor: bool

    def refuted(self, absurdities: list[Constraint]) -> Constraint:
        """From an absurd constraint under each alternative."""

        def fact(clause: Fact, *falsehoods: Fact) -> Fact:
            return resolve(
                clause, *[discharge(a.formula, f) for a, f in zip(self.alternatives, falsehoods, strict=True)]
            )

        result = given(self.source.poly * 0, "gt", fact, self.source, *absurdities)
        return result.resting_on(*result.cases.difference([alternative.token for alternative in self.alternatives]))

    def constraints(self) -> Iterator[Constraint]:
        for alternative in self.alternatives:
            yield from alternative.constraints
            for clause in alternative.clauses:
                yield from clause.constraints()


class Abstraction:
    """The atoms with no definition have the first slots."""

    def __init__(self, ctx: Context, facts: Iterable[Fact], atoms: Iterable[Node]) -> None:
        self.ctx = ctx
        self.atoms = sorted(atoms, key=lambda atom: is_open(atom, ALGEBRAIC))
        self.ring = ring(len(self.atoms))
        self.transcript = Transcript(self.atoms)
        self.zero = self.ring.constant(0)
        self.integers = frozenset(slot for slot, atom in enumerate(self.atoms) if atom.integer)
        self.defined = [slot for slot, atom in enumerate(self.atoms) if is_open(atom, ALGEBRAIC)]
        self.has_floor = any(atom.op == "floor" for atom in self.atoms)
        self._slots = {atom: slot for slot, atom in enumerate(self.atoms)}
        self._has_lemmas = not ctx.session.lemmas_before or bool(ctx.instance("max_of_ordered"))
        self.constraints: list[Constraint] = []
        self.clauses: list[Disjunction] = []
        for fact in facts:
            self._read(fact.formula, partial(_itself, fact), (), self.constraints, self.clauses)

    def falsehood(self, absurd: Constraint) -> Fact | None:
        fact = self.transcript.fact(absurd)
        return fact if fact.formula is FALSE else None

    def polynomial(self, p: Poly) -> Polynomial:
        terms, slots, size = {}, self._slots, len(self.atoms)
        for monomial, coefficient in p.terms.items():
            exponents = [0] * size
            for atom in monomial:
                exponents[slots[atom]] += 1
            terms[tuple(exponents)] = to_number(coefficient)
        return self.ring.from_dict(terms)

    def _read(self, formula: Node, fact: partial, rests: tuple, constraints: list, clauses: list[Disjunction]) -> None:
        for k, part in enumerate(parts := conjuncts(formula)):
            make = partial(_conjunct, fact, k) if len(parts) > 1 else fact
            if part.op == "ne":
                p = part.args[0]
                cases = negate(ge(-p)), negate(ge(p))
                clauses.append(self._clause(cases, partial(_unequal, make), rests, minor=True))
            elif part.op == "or":
                clauses.append(self._clause(disjuncts(part), make, rests))
            else:
                constraints.append(given(self.polynomial(part.args[0]), part.op, make).resting_on(*rests))

    def _clause(self, formulas: Iterable[Node], fact: partial, rests: tuple, minor: bool = False) -> Disjunction:
        alternatives = []
        for formula in formulas:
            found = Alternative(formula, Constraint(self.zero, "ge"), [], [])
            self._read(formula, partial(assume, formula), (found.token,), found.constraints, found.clauses)
            alternatives.append(found)
        return Disjunction(given(self.zero, "ge", fact).resting_on(*rests), alternatives, minor)

    def bounds(self, slot: int) -> list[Constraint]:
        """What holds of the atom with no condition."""
        atom, x = self.atoms[slot], self.ring.gen(slot)
        if atom.op == "sqrt":
            return [given(x, "ge", partial(self._instance, "sqrt_nonnegative", atom.args))]
        if atom.op not in ("abs", "max", "floor"):
            return []
        a, b, me = atom.args[0], atom.args[-1], as_poly(atom)
        if atom.op == "floor":
            name, formulas = "floor", [ge(a - me), gt(me + 1 - a)]
        else:
            name, formulas = f"{atom.op}_bounds", [ge(me - a), ge(me - b if atom.op == "max" else me + a)]
        return [given(self.polynomial(f.args[0]), f.op, partial(self._bound, name, atom.args, f)) for f in formulas]

    def test(self, slot: int) -> Polynomial:
        """The polynomial on whose sign the definition turns."""
        atom = self.atoms[slot]
        return self.polynomial(atom.args[0] - atom.args[1] if atom.op == "max" else atom.args[0])

    def equation(self, slot: int, test: Polynomial, sign: Constraint) -> Constraint | None:
        """The atom's value, where its test or the negative of that is nonnegative, or for an inverse positive."""
        atom, x, above = self.atoms[slot], self.ring.gen(slot), sign.poly == test
        args = atom.args if above else atom.args[::-1]
        if atom.op == "inverse":
            name, poly = "inverse", x * test - 1
        elif atom.op == "abs":
            name, poly = "abs_of_nonnegative" if above else "abs_of_nonpositive", x - sign.poly
        elif atom.op == "max":
            name, poly = "max_of_ordered", x - self.polynomial(args[0])
        else:
            name, poly = "sqrt_square", x * x - test
        if (atom.op == "sqrt" and not above) or not (name in AXIOMS or self._has_lemmas):
            return None
        return given(poly, "eq", partial(self._instance, name, args), sign)

    def indicator_cases(self, slot: int) -> Disjunction:
        formula = self.atoms[slot].args[0]
        clause = self._clause((formula, negate(formula)), partial(excluded_middle, formula), ())
        for value, case in zip((1, 0), clause.alternatives, strict=True):
            fact = partial(indicator_value, self.ctx, formula, value == 1)
            case.constraints.append(given(self.ring.gen(slot) - value, "eq", fact).resting_on(case.token))
        return clause

    def _instance(self, name: str, args: tuple[Poly, ...], premise: Fact | None = None) -> Fact:
        fact: Fact = self.ctx.instance(name, **dict(zip("xy", args, strict=False)))  # type: ignore[assignment]
        proofs = [follows(hypothesis, premise) for hypothesis in fact.hypotheses] if premise else []
        return cut(fact, *filter(None, proofs))

    def _bound(self, name: str, args: tuple[Poly, ...], formula: Node) -> Fact:
        return next(part for part in split(self._instance(name, args)) if part.formula is formula)


def _itself(fact: Fact) -> Fact:
    return fact


def _conjunct(fact: partial, k: int) -> Fact:
    return split(fact())[k]


def _unequal(fact: partial) -> Fact:
    return trichotomy(fact())
