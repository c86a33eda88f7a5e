"""Unfolding definitions and splitting clauses, until only polynomial constraints are left for `decision`.

The defined atoms are taken from the inside out. An equation that gives a variable is solved at once, which clears
denominators and removes abs and max, and a constraint joins the system only when all of its atoms have had their turn.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from derive.prover.core.shapes import ALGEBRAIC, is_nonlinear, outer_atoms
from derive.prover.engines.algebra.abstraction import Abstraction, Disjunction
from derive.prover.engines.algebra.constraints import Constraint, Polynomial, denied, total, weakly
from derive.prover.engines.algebra.descent import Descent
from derive.prover.engines.algebra.elimination import leading, modulo
from derive.prover.engines.algebra.systems import System

MAX_WAITING, MAX_DEPTH = 40, 100


class Pivot(NamedTuple):
    slot: int
    equation: Constraint
    lead: Constraint  # The sign of the slot's coefficient.


class Branch(NamedTuple):
    """`turn` counts the defined atoms that have been unfolded."""

    system: System
    solved: tuple[Pivot, ...]
    waiting: list[Constraint]
    clauses: list[Disjunction]
    turn: int

    def reduced(self, c: Constraint) -> Constraint:
        for slot, equation, lead in self.solved:
            if slot in c.degrees:
                c = modulo(c, equation, slot, lead)
        return c

    def plus(self, constraints: Iterable[Constraint], preferred: int | None = None) -> Branch:
        equations: list[Constraint] = []
        others: list[Constraint] = []
        for c in constraints:
            (equations if c.op == "eq" else others).append(c)
        system, solved = self.system.plus(map(self.reduced, others)), self.solved
        for equation in equations:
            equation = self._replace(solved=solved).reduced(equation)
            if not (step := _solved(system, equation, preferred)):
                system = system.plus([equation])
                continue
            solved = (*solved, step)
            if system.holding(step.slot):
                system = system.replaced(map(self._replace(solved=(step,)).reduced, system.constraints))
        return Branch(system, solved, self.waiting, self.clauses, self.turn)


def _solved(system: System, equation: Constraint, preferred: int | None) -> Pivot | None:
    slots = [slot for slot, degree in equation.degrees.items() if degree == 1]
    for slot in [preferred] if preferred in slots else reversed(slots):
        lead = leading(equation, slot)
        if slot != preferred and (not lead.is_constant() or not system.may_solve(equation, slot)):
            continue
        if (sign := system.sign(lead)) and sign.op == "gt":
            return Pivot(slot, equation, sign)
    return None


def _under(branch: Branch, constraints: list[Constraint], preferred: int | None = None) -> Branch:
    return branch.plus(constraints, preferred) if constraints else branch


class Unfolding(Descent[Branch]):
    """`decide` refutes a system, or gives None.

    An abs or a max that is only bounded from above doubles the constraints that hold it. It is split into cases instead
    if more than `doubling` of those are nonlinear.
    """

    def __init__(self, problem: Abstraction, decide: Callable[[System], Constraint | None], doubling: int) -> None:
        super().__init__(MAX_DEPTH)
        self.problem, self.decide, self.doubling = problem, decide, doubling
        arguments = (term for slot in problem.defined for term in problem.atoms[slot].args)
        self._inner = {atom for term in arguments for atom in outer_atoms(term, ALGEBRAIC)}

    def run(self) -> Constraint | None:
        problem = self.problem
        system = System(problem.ctx.session, problem.ring, problem.integers)
        return self.refute(_under, Branch(system, (), problem.constraints, problem.clauses, 0), [])

    def _go_on(self, branch: Branch) -> Constraint | None:
        problem = self.problem
        problem.ctx.session.spend(2)
        slot = problem.defined[branch.turn] if branch.turn < len(problem.defined) else len(problem.atoms)
        ready = [c for c in branch.waiting if max(c.degrees, default=-1) < slot]
        if ready:
            branch = branch._replace(waiting=[c for c in branch.waiting if c not in ready]).plus(ready)
        if slot < len(problem.atoms):
            return self._unfold(branch._replace(turn=branch.turn + 1), slot)
        clause = min(branch.clauses, key=lambda clause: (clause.minor, len(clause.alternatives)), default=None)
        if clause and not clause.minor:
            return self._split(branch, clause)
        if absurd := self.decide(branch.system):
            return absurd
        clauses = [clause for clause in branch.clauses if not self._holds(branch, clause)]
        return self._split(branch._replace(clauses=clauses), clauses[0]) if clauses else None

    def _holds(self, branch: Branch, clause: Disjunction) -> bool:
        """Whether two numbers plainly differ."""
        for c in map(branch.reduced, clause.constraints()):
            if (found := branch.system.sign(c.poly)) and found.poly == c.poly and (c.op == "ge" or found.op == "gt"):
                return True
        return False

    def _split(self, branch: Branch, clause: Disjunction, preferred: int | None = None) -> Constraint | None:
        rest, absurdities = [other for other in branch.clauses if other is not clause], []
        for case in clause.alternatives:
            absurd = self.refute(_under, branch._replace(clauses=rest + case.clauses), case.constraints, preferred)
            if not absurd or case.token not in absurd.cases:
                return absurd
            absurdities.append(absurd)
        return clause.refuted(absurdities)

    def _unfold(self, branch: Branch, slot: int) -> Constraint | None:
        problem = self.problem
        op = problem.atoms[slot].op
        if op == "indicator":
            return self._split(branch, problem.indicator_cases(slot), slot)
        pull = self._pull(branch, slot) if op in ("abs", "max") else 0
        nonlinear = sum(self._is_nonlinear(c) for c in branch.waiting if slot in c.degrees)
        few = len(branch.waiting) < MAX_WAITING and nonlinear <= self.doubling
        if pull < 0 and few and not branch.system.sign(problem.test(slot)):
            return self._go_on(branch._replace(waiting=self._by_bounds(branch, slot)))
        if op in ("sqrt", "floor"):
            branch = branch.plus(problem.bounds(slot))
        if op == "floor":
            return self._go_on(branch)
        test = problem.test(slot)

        def where(sign: Constraint, known: bool = pull > 0) -> Constraint | None:
            # Where a maximum is only bounded from below, it does not matter that its piece is the larger.
            equation = problem.equation(slot, test, sign)
            return self.refute(_under, branch, [sign] * (not known) + ([equation] if equation else []), slot)

        sign = branch.system.sign(test)
        if sign and (sign.op == "gt" or (op != "inverse" and (op != "sqrt" or sign.poly == test))):
            return where(sign if sign.op != "eq" else weakly(sign), known=True)
        if op == "inverse":
            return self._three_ways(branch, test, where)
        # The side that is more likely to fail at once goes first, as the other can then rest on its failure.
        absurd = where(below := Constraint(-test, "gt"))
        return where(denied(below, absurd)) if absurd and below in absurd.cases else absurd

    def _three_ways(self, branch: Branch, test: Polynomial, where: Callable) -> Constraint | None:
        sides = []
        for case in (Constraint(-test, "gt"), Constraint(test, "gt")):
            absurd = where(case)
            if not absurd or case not in absurd.cases:
                return absurd
            sides.append(denied(case, absurd))
        # That the denominator is not 0 is most often a clause, which then fails at once.
        clause = next((c for c in branch.clauses if c.minor and not next(c.constraints()).poly % test), None)
        return self._split(branch.plus(sides), clause) if clause else self.refute(_under, branch, sides)

    def _is_nonlinear(self, c: Constraint) -> bool:
        terms = (term for slot in c.degrees if slot in self.problem.defined for term in self.problem.atoms[slot].args)
        return c.order[0] > 1 or any(map(is_nonlinear, terms))

    def _pull(self, branch: Branch, slot: int) -> int:
        """1 if the waiting constraints all gain from the atom's being larger, -1 if they all lose, and else 0."""
        if self.problem.atoms[slot] in self._inner:
            return 0
        if any(slot in c.degrees for clause in branch.clauses for c in clause.constraints()):
            return 0
        pulls = set()
        for c in [c for c in branch.waiting if slot in c.degrees]:
            sign = c.op != "eq" and c.degrees[slot] == 1 and branch.system.sign(slope := leading(c, slot))
            pulls.add(0 if not sign or sign.op == "eq" else 1 if sign.poly == slope else -1)
        return pulls.pop() if len(pulls) == 1 else 0 if pulls else -1

    def _by_bounds(self, branch: Branch, slot: int) -> list[Constraint]:
        """The waiting constraints without a maximum that they lose from: each of its pieces takes its place."""
        bounds, waiting = self.problem.bounds(slot), []
        for c in branch.waiting:
            if slot not in c.degrees or not (weight := branch.system.sign(leading(c, slot))):
                waiting.append(c)
                continue
            pieces = [total((1, c), (1, weight * bound)) for bound in bounds]
            both = total(*[(1, piece) for piece in pieces])
            waiting += [both, *pieces] if both.order[0] == 1 == len(both.degrees) else pieces
        return waiting
