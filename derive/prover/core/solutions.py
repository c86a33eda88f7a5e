"""Points that meet formulas about plain numbers, in floating point, and the same on every run.

The leaves are drawn one at a time. Those that formulas are linear in come last, so that each formula is a bound on its
last leaf and few draws are wasted. Many points lie close to such bounds, which is where a wrong step fails.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from derive.kernel.formulas import conjuncts
from derive.kernel.nodes import Node, NodeOp, Poly, by_key
from derive.prover.core.floats import Point, meets, moved, slack, value
from derive.prover.core.shapes import ELEMENTARY, Operators, leaves, line, outer_atoms

DESCENT, SECANT_STEPS, PATIENCE = 30, 24, 24
STRETCHES = (1, 1, 1, 1, 1, 0.1, 10, 1e2, 1e3, 1e5, 1e8)  # How far out to draw, try after try.
WIDE, CLEAR_MARGIN = 30, 1e-5


class Turn(NamedTuple):
    """A leaf, and the formulas that it is the last of: as (relation, slope, rest) where they are linear in it."""

    leaf: Node
    lines: list[tuple[NodeOp, Poly, Poly]]
    others: list[Node]


def solutions(
    formulas: Sequence[Node],
    names: Sequence[Node],
    draws: int,
    through: Operators = ELEMENTARY,
    limitless: bool = False,
) -> Iterator[Point]:
    """What so many draws find. `names` has all the leaves of the formulas.

    If `limitless`, some points lie so far out that even logarithms are large.
    """
    slow = _only_under_logarithms(formulas) if limitless else set()
    random, plain = Random(len(formulas)), [formula for formula in formulas if formula.op not in ("and", "or")]
    unsure = [formula for formula in formulas if formula.op not in ("ge", "eq") or not leaves(formula, through)]
    cases: dict[Node, list[Node]] = {}  # A case is aimed at only for a clause that a point has broken.
    turns: list[Turn] | None = None
    found = failures = 0
    for draw in range(draws):
        if turns is None:
            chosen = [*plain, *[part for case in cases.values() for part in case]]
            turns, failures = _turns(chosen, names, through, random, blur=min(draw / 4, 3)), 0
        point = _draw(turns, random, slow if draw % 2 else set())
        broken = [] if point is None else [formula for formula in unsure if not meets(formula, point)]
        if point is not None and not broken:
            found, failures = found + 1, failures - 1
            yield point
        elif draw > PATIENCE and not found:
            return
        elif (failures := failures + 1) > 2:
            turns = None
        again = [random.choice(list(cases))] if cases and (point is None or random.random() < 0.3) else []
        for clause in [formula for formula in (*broken, *again) if formula not in plain]:
            cases[clause], turns = _one_case(clause, random), None


def is_satisfiable(formulas: Sequence[Node], draws: int, through: Operators = ELEMENTARY) -> bool:
    """Whether a point is found. The last formula, which denies a goal, must hold by more than rounding."""
    names = list({leaf: None for formula in formulas for leaf in leaves(formula, through)})
    points = solutions(formulas, names, draws, through)
    return any(all(_clearly(f, point) for f in formulas if f.op != "ge" or f is formulas[-1]) for point in points)


def _only_under_logarithms(formulas: Sequence[Node]) -> set[Node]:
    """The leaves under logarithms, or none if rounding would spoil some function at huge values."""
    atoms = [atom for formula in formulas for atom in outer_atoms(formula) if atom.free]
    if any(a.op in ("exp", "power") or (a.op in ("log", "inverse") and len(a.args[0].terms) > 1) for a in atoms):
        return set()
    return {leaf for atom in atoms if atom.op == "log" for leaf in leaves(atom.args[0])}


def _clearly(formula: Node, point: Point) -> bool:
    if formula.op in ("and", "or"):
        return (all if formula.op == "and" else any)(_clearly(part, point) for part in formula.args)
    if formula.op == "eq" or (formula.op == "ge" and all(atom.integer for atom in formula.args[0].atoms())):
        return meets(formula, point)
    return (
        meets(formula, point)
        and abs(slack(formula.args[0], point)) > CLEAR_MARGIN
        and value(formula.args[0], point) != 0
    )


def _one_case(formula: Node, random: Random) -> list[Node]:
    if formula.op == "or" and formula.args:
        return _one_case(random.choice(formula.args), random)
    return (
        [case for part in conjuncts(formula) for case in _one_case(part, random)] if formula.op == "and" else [formula]
    )


def _turns(formulas: list[Node], names: Sequence[Node], through: Operators, random: Random, blur: float) -> list[Turn]:
    """From the last to the first, the leaf whose formulas are the easiest to meet, give or take the blur."""
    waiting: dict[Node, dict[Node, tuple[Poly, Poly] | None]] = {leaf: {} for leaf in names}
    for formula in formulas:
        for leaf in leaves(formula, through):
            waiting[leaf][formula] = None if formula.op == "ne" else line(formula.args[0], leaf)

    def difficulty(leaf: Node) -> float:
        total, equations = blur * random.random(), 0
        for formula, found in waiting[leaf].items():
            equations += formula.op == "eq"
            if formula.op != "ne" and len(leaves(formula, through)) > 1:
                total += 2 if not found else 0.1 if found[0].value else 0.3
            else:
                total += 0.2
        return total + (0 if not equations else 4 * equations if equations > 1 or leaf.integer else -1)

    turns = []
    while waiting:
        due = waiting.pop(leaf := min(waiting, key=difficulty))
        lines = [(formula.op, *found) for formula, found in due.items() if found]
        turns.append(Turn(leaf, lines, [formula for formula, found in due.items() if not found]))
        for formula in due:
            for other in leaves(formula, through):
                waiting.get(other, {}).pop(formula, None)
    return turns[::-1]


def _draw(turns: list[Turn], random: Random, slow: set[Node]) -> Point | None:
    point: Point = {}
    extreme, far = random.random() < 0.4, random.random() < 0.25
    for leaf, lines, others in turns:
        if not (ends := _range(lines, point, leaf.integer)):
            return None
        for stretch in STRETCHES[: None if others else 1]:
            reach = stretch * 10 ** random.uniform(-2, 4) if far else stretch
            x = _between(*ends, reach, random, extreme and stretch == 1 and random.random() < (0.4 if far else 0.7))
            if leaf in slow and stretch == 1 and ends[0] >= 0 and random.random() < 0.4:
                x = ends[0] + 10 ** (random.uniform(10, 60) * (1 if ends[1] == math.inf else -1))
            for equation in (f.args[0] for f in others if f.op == "eq"):
                x = _root(equation, point, leaf, x)
            if (
                extreme
                and stretch == 1
                and (curved := [f for f in others if f.op in ("ge", "gt")])
                and random.random() < 0.5
            ):
                x = _root(random.choice(curved).args[0], point, leaf, x) * random.choice((0.999, 1.001))
            if not math.isfinite(x):
                continue
            trial = point | {leaf: float(round(x)) if leaf.integer else x}
            if ends[0] <= trial[leaf] <= ends[1] and all(meets(formula, trial) for formula in others):
                point = trial
                break
        else:
            return None
    return point


def _range(lines: list[tuple[NodeOp, Poly, Poly]], point: Point, integer: bool) -> tuple[float, float] | None:
    lo, hi = -math.inf, math.inf
    for relation, slope, rest in lines:
        rate, level = value(slope, point), value(rest, point)
        if rate == 0 and (level > 0 if relation == "gt" else level == 0 or (level > 0 and relation == "ge")):
            continue
        if not (abs(rate) > 0 and math.isfinite(root := -level / rate)):
            return None
        lo = max(lo, root) if relation == "eq" or rate > 0 else lo
        hi = min(hi, root) if relation == "eq" or rate < 0 else hi
    if integer:
        lo, hi = (end if math.isinf(end) else float(whole(end)) for end, whole in ((lo, math.ceil), (hi, math.floor)))
    return (lo, hi) if lo <= hi else None


def _root(p: Poly, point: Point, leaf: Node, x: float) -> float:
    """A value of the leaf that is closer to a root of p, by the secant method. It backs off where p has no value."""
    before = x * 1.001 + 1e-6
    old = value(p, point | {leaf: before})
    for _ in range(SECANT_STEPS if old == old else 0):
        if (new := value(p, point | {leaf: x})) != new:
            x = before / 4 if x * before < 0 else (x + before) / 2
        elif new and new != old:
            x, before, old = x - new * (x - before) / (new - old), x, new
        else:
            break
    return x


def _between(lo: float, hi: float, stretch: float, random: Random, extreme: bool) -> float:
    kind, u = random.random(), random.random()
    ends = [(end, inwards) for end, inwards in ((lo, 1), (hi, -1)) if math.isfinite(end)]
    if extreme and any(end for end, _ in ends):
        end, inwards = random.choice([pair for pair in ends if pair[0]])
        return end + inwards * min(abs(end), hi - lo) * 10 ** (-1.5 - 2 * u)
    if WIDE < hi - lo < math.inf and random.random() < 0.6:  # Much happens near 0, or near the end closest to it.
        lo, hi = max(lo, min(hi, 0) - WIDE * u), min(hi, max(lo, 0) + WIDE * u)
    if hi - lo < math.inf:
        share = u if kind < 0.6 else 10 ** (-1 - 2 * u)
        return lo + (hi - lo) * share if kind < 0.8 else hi - (hi - lo) * share
    distance = stretch * (3 * u if kind < 0.5 else 10 ** (4 * u - 2.3))
    if kind > 0.75 and WIDE < min(abs(lo), abs(hi)) < math.inf:
        distance *= min(abs(lo), abs(hi))
    return lo + distance if lo > -math.inf else hi - distance if hi < math.inf else random.choice((distance, -distance))


def below_zero(p: Poly, points: list[Point], formulas: Sequence[Node]) -> Point | None:
    """A point where p is negative, found by moving one variable at a time from the point with the least slack."""
    names, random = sorted(p.free, key=by_key), Random(0)
    if not (points and names):
        return None
    least, best = min(((slack(p, point), point) for point in points), key=lambda pair: pair[0])
    for _ in range(DESCENT):
        x, step = random.choice(names), random.gauss(0, 1)
        trial = moved(best, x, best[x] * random.choice((3, 30)) ** step if random.random() < 0.6 else best[x] + step)
        if all(meets(f, trial) for f in formulas if x in f.free) and (found := slack(p, trial)) < least:
            if found < 0:
                return trial
            least, best = found, trial
    return None


def corners(formulas: Sequence[Node], point: Point) -> list[Point]:
    """The point, with one variable moved to a constant bound that is allowed, or all of them to their lower bounds."""
    found, lowest = [], point
    for formula in formulas:
        if formula.op == "ge" and len(formula.free) == 1:
            (x,) = formula.free
            if (parts := line(formula.args[0], x)) and abs(slope := value(parts[0], {})) > 0:
                bound = -value(parts[1], {}) / slope
                found.append(moved(point, x, bound))
                lowest = moved(lowest, x, bound) if slope > 0 else lowest
    return [corner for corner in [*found, lowest] if corner is not point and all(meets(f, corner) for f in formulas)]
