"""Asks Z3 for a point of an unrolled problem. Its answer is only a candidate.

Unknowns under `exp`, `log` and the like are frozen at a given point. Freezing more of them leaves a linear problem,
such as the best probabilities for given values, or the worst losses for given probabilities.
"""

from __future__ import annotations

from fractions import Fraction
from math import isfinite
from random import Random
from typing import Any

from derive.refuter.ground.graph import GraphNode, descendants
from derive.refuter.ground.tape import Tape
from derive.refuter.ground.unroll import GroundProblem
from derive.refuter.rounding import simple_fraction

# Z3 counts its work, so a limit on that gives the same answer on every run. The time limit is only a backstop.
BACKSTOP_MILLISECONDS = 1000
MAX_DEGREE = 8
_CONDITIONS = frozenset({"le", "lt", "eq", "not", "and", "all", "flag"})
_PIECEWISE_LINEAR = _CONDITIONS | {"add", "neg", "abs", "min", "max", "if", "select", "lookup", "floor", "ceil"}
_FORMS = {
    "add": "(+ {all})", "mul": "(* {all})", "neg": "(- {0})", "inv": "(/ 1.0 {0})", "if": "(ite {0} {1} {2})",
    "abs": "(ite (< {0} 0.0) (- {0}) {0})", "le": "(<= {all})", "lt": "(< {all})", "eq": "(= {all})",
    "not": "(not {0})", "and": "(and {all})", "all": "(and {all})",
    "floor": "(to_real (to_int {0}))", "ceil": "(- (to_real (to_int (- {0}))))",
}  # fmt: skip


def _small_power(node: GraphNode) -> bool:
    return node.op == "pow" and node.args[1].value in range(1, MAX_DEGREE + 1)


def liberate(problem: GroundProblem, linear: bool, rng: Random) -> int:
    """A bit set of unknowns, name by name in a random order, in which the problem is linear or else polynomial."""
    blocked, products = 0, []
    for node in descendants(*problem.hypotheses, problem.claim):
        if node.op == "mul":
            products += [[arg.unknowns for arg in node.args]] * linear
        elif node.args and node.op not in _PIECEWISE_LINEAR:
            algebraic = node.op in ("inv", "sqrt") or _small_power(node)
            blocked |= node.unknowns if linear or not algebraic else 0
    groups: dict[str, int] = {}
    for unknown in problem.space.unknowns:
        groups[unknown.name] = groups.get(unknown.name, 0) | unknown.node.unknowns & ~blocked
    free = 0
    for group in sorted(groups.values(), key=lambda mask: -(mask.bit_count() ** 0.5) * rng.random()):
        if all(sum(bool(factor & (free | group)) for factor in factors) < 2 for factors in products):
            free |= group
    return free


def _numeral(x: float) -> str:
    top, bottom = simple_fraction(x) or Fraction(f"{x:.14g}").as_integer_ratio()
    return f"(/ {top}.0 {bottom}.0)" if top >= 0 else f"(/ (- {-top}.0) {bottom}.0)"


def _script(tape: Tape, free: int) -> str:
    """SMT-LIB text. What does not depend on the `free` unknowns is as in the tape's last run."""
    problem, lines = tape.problem, []
    names: dict[GraphNode, str] = {}
    for node in descendants(*problem.hypotheses, problem.claim):
        if not node.unknowns & free:
            x = tape.slots[tape.slot_of[node]] if node in tape.slot_of else 0.0
            names[node] = str(x > 0).lower() if node.op in _CONDITIONS else _numeral(x if isfinite(x) else 0.0)
            continue
        name = names[node] = f"n{node.age}"
        # What is undefined is one node, which stands for a condition in some places and for a number in others.
        tests = len(node.args) if node.op in ("not", "and", "all") else int(node.op == "if")
        args = ["0.0" if arg.op == "flag" and k >= tests else names[arg] for k, arg in enumerate(node.args)]
        if node.op == "unknown":
            unknown = tape.unknowns[node.unknowns.bit_length() - 1]
            lines.append(f"(declare-const {name} Real)")
            if unknown.below:
                lines.append(f"(assert (or {' '.join(f'(= {name} {k}.0)' for k in range(unknown.below))}))")
            elif unknown.whole:
                lines.append(f"(assert (is_int {name}))")
        elif node.op == "sqrt":
            lines.append(f"(declare-const {name} Real)(assert (and (>= {name} 0.0) (= (* {name} {name}) {args[0]})))")
        elif node.op in ("min", "max"):
            beyond = ">=" if node.op == "max" else "<="
            bounds, ties = (" ".join(f"({sign} {name} {arg})" for arg in args) for sign in (beyond, "="))
            lines.append(f"(declare-const {name} Real)(assert (and {bounds} (or {ties})))")
        else:
            lines.append(f"(define-fun {name} () {'Bool' if node.op in _CONDITIONS else 'Real'} {_form(node, args)})")
    lines += [f"(assert {names[hypothesis]})" for hypothesis in problem.hypotheses]
    return "\n".join([*lines, f"(assert (not {names[problem.claim]}))"])


def _form(node: GraphNode, args: list[str]) -> str:
    if node.op == "pow":
        return f"(* 1.0 {' '.join(args[:1] * int(node.args[1].value or 1))})"
    if node.op in ("select", "lookup"):
        tests = [f"(ite (= {args[0]} {k}.0) {member} " for k, member in enumerate(args[1:-1])]
        return "".join(tests) + args[-1] + ")" * len(tests)
    return _FORMS[node.op].format(*args, all=" ".join(args))


class Solver:
    """One Z3 context, made on first use, which is not shared between threads."""

    def __init__(self) -> None:
        self.context: Any = None
        self.counted = 0

    def point(self, tape: Tape, free: int, linear: bool, limit: int) -> tuple[dict[int, Fraction] | None, int]:
        """Values for the `free` unknowns, by position, that mend the tape's last point; and Z3's count of its work."""
        import z3

        self.context = self.context or z3.Context()
        solver = z3.SimpleSolver(ctx=self.context) if linear else z3.SolverFor("QF_NRA", ctx=self.context)
        solver.set("rlimit", limit, "timeout", BACKSTOP_MILLISECONDS)
        solver.from_string(_script(tape, free))
        answer = solver.check()
        before, self.counted = self.counted, solver.statistics().get_key_value("rlimit count")
        if answer != z3.sat:
            return None, self.counted - before
        model, point = solver.model(), {}
        for position, unknown in enumerate(tape.unknowns):
            if unknown.node.unknowns & free:
                value = model.eval(z3.Real(f"n{unknown.node.age}", self.context), True)
                point[position] = (value.approx(30) if z3.is_algebraic_value(value) else value).as_fraction()
        return point, self.counted - before
