"""From comparisons of kernel terms to polynomial constraints on plain variables, and back.

Each atom becomes a variable. A root or a reciprocal brings its defining equation, and exponentials whose exponents
are multiples of one another become powers of one variable.
"""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel import Fact, cut, instantiate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.algebra.constraints import Constraint, Polynomial, ring, slot_variable, to_number
from derive.prover.context import Context
from derive.prover.simplex import excluded_middle
from derive.prover.structure import nodes_in

ALGEBRAIC = ("sqrt", "inverse")


def is_nonlinear(p: Poly) -> bool:
    return any(len(m) > 1 or (m and m[0].op in ALGEBRAIC) for m in p.terms)


def defining_facts(ctx: Context, atom: Node) -> list[Fact]:
    """What says which number a root or a reciprocal is."""
    if (key := ("defining", atom)) not in ctx.memo:
        names = {"sqrt": ("sqrt_nonnegative", "sqrt_square"), "inverse": ("inverse",)}.get(atom.op, ())
        ctx.memo[key] = [fact for name in names if (fact := ctx.rule(name, x=atom.args[0]))]
    return ctx.memo[key]


def with_definitions(ctx: Context, facts: Iterable[Fact]) -> list[Fact]:
    found = {fact.formula: fact for fact in facts}
    queue, seen = list(found), set()
    for formula in queue:
        for atom in formula.args[0].atoms():
            if atom.op in ALGEBRAIC and atom not in seen:
                seen.add(atom)
                for fact in defining_facts(ctx, atom):
                    if fact.formula.args and found.setdefault(fact.formula, fact) is fact:
                        queue.append(fact.formula)
    return list(found.values())


class Abstraction:
    """`constraints` are assumed, and `restored` replaces them by the facts that they stand for."""

    def __init__(self, facts: list[Fact]) -> None:
        self.facts = facts
        atoms = {atom: None for fact in facts for atom in fact.formula.args[0].atoms()}
        self.atoms = sorted(atoms, key=lambda atom: len(nodes_in(atom)))  # An atom comes after those inside it.
        self.ring = ring(len(self.atoms))
        self.integers = frozenset(slot for slot, atom in enumerate(self.atoms) if atom.integer)
        self._slots = {atom: slot for slot, atom in enumerate(self.atoms)}
        self.constraints = [Constraint(self._polynomial(fact.formula.args[0]), fact.formula.op) for fact in facts]

    def _polynomial(self, p: Poly) -> Polynomial:
        terms = {}
        for monomial, coefficient in p.terms.items():
            exponents = [0] * len(self.atoms)
            for atom in monomial:
                exponents[self._slots[atom]] += 1
            terms[tuple(exponents)] = to_number(coefficient)
        return self.ring.from_dict(terms)

    def restored(self, falsehood: Fact) -> Fact:
        fact = instantiate(falsehood, {slot_variable(slot): as_poly(atom) for slot, atom in enumerate(self.atoms)})
        roundings = [excluded_middle(h.args[0]) for h in fact.hypotheses if h.op == "or"]
        return cut(fact, *self.facts, *roundings)
