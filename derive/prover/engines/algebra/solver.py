"""The last resort: Z3, on the very formulas of which the kernel is then told that they cannot all hold."""

from __future__ import annotations

from typing import Any

from derive.kernel import Fact, on_solvers_word, resolve
from derive.kernel.formulas import either, negate
from derive.kernel.nodes import Node
from derive.prover.engines.algebra.constraints import Constraint, given
from derive.prover.engines.algebra.systems import System
from derive.prover.engines.algebra.transcript import Transcript

RESOURCES = 400_000  # Z3's own count of work, which is the same on every run.


def by_solver(system: System, transcript: Transcript) -> Constraint | None:
    constraints = system.constraints
    facts = [transcript.fact(c) for c in constraints]
    system.session.spend(4000)
    if not all(fact.formula.args for fact in facts) or not _contradictory([fact.formula for fact in facts]):
        return None

    def falsehood(*_: Fact) -> Fact:
        return resolve(on_solvers_word(either(*[negate(fact.formula) for fact in facts])), *facts)

    return given(system.ring.constant(0), "gt", falsehood, *constraints)


def _contradictory(comparisons: list[Node]) -> bool:
    """Whether no real values of the atoms meet them all."""
    import z3

    context = z3.Context()
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set("rlimit", RESOURCES)
    names: dict[Node, Any] = {}
    for comparison in comparisons:
        terms = []
        for monomial, coefficient in comparison.args[0].terms.items():
            factors = [names.setdefault(atom, z3.Real(f"x{len(names)}", context)) for atom in monomial]
            terms.append(z3.Product(z3.RealVal(str(coefficient), context), *factors))
        value = z3.Sum(terms)
        solver.add({"ge": value >= 0, "gt": value > 0, "eq": value == 0}[comparison.op])
    return bool(solver.check() == z3.unsat)
