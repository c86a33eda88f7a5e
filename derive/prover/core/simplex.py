"""Linear arithmetic over monomials: an exact, incremental simplex that explains each conflict to the kernel.

The method is Dutertre and de Moura's: every comparison bounds one variable, and a row that cannot be repaired lists
the multipliers. A strict bound is moved by `MARGIN`, so a conflict that rests on a narrower gap is not one.

In a large tableau, a row that a pivot has just solved is set aside as it stands, and comes back only if its variable
breaks a bound. Along a chain of comparisons, a pivot then changes one row and not all of them.
"""

from __future__ import annotations

from gmpy2 import mpq

from derive.kernel import Fact, antisymmetry, assume, combine, discharge, resolve, weaken
from derive.kernel.formulas import FALSE, TRUE, ge, negate
from derive.kernel.nodes import Monomial, Node, Poly, Rational

MARGIN = mpq(1, 2**170)
LARGE = 16
_ZERO, _ONE = mpq(0), mpq(1)
# The value, the fact, and the weight that turns the fact into "variable - value >= 0" (or the reverse, for an upper).
Bound = tuple[Rational, Fact, Rational]


class Simplex:
    __slots__ = ("aside", "conflict", "index", "lower", "pivots", "rows", "suspects", "upper", "values")

    def __init__(self) -> None:
        self.index: dict[Monomial | frozenset, int] = {}
        self.rows: dict[int, dict[int, Rational]] = {}  # Copies share rows, so a row is replaced and never changed.
        self.aside: dict[int, dict[int, Rational]] = {}  # Each is in terms of later ones, and of the tableau.
        self.values: list[Rational] = []
        self.lower: dict[int, Bound] = {}
        self.upper: dict[int, Bound] = {}
        self.suspects: set[int] = set()
        self.conflict: Fact | None = None
        self.pivots = 0

    def copy(self) -> Simplex:
        other = Simplex.__new__(Simplex)
        other.index, other.rows, other.values = self.index.copy(), self.rows.copy(), self.values.copy()
        other.lower, other.upper, other.suspects = self.lower.copy(), self.upper.copy(), self.suspects.copy()
        other.aside, other.conflict, other.pivots = self.aside.copy(), self.conflict, 0
        return other

    def value(self, p: Poly) -> Rational:
        """The polynomial's value in the current solution, where a monomial that is not constrained is 0."""
        total, index, values = _ZERO, self.index, self.values
        for monomial, coefficient in p.terms.items():
            if not monomial:
                total += coefficient
            elif (x := index.get(monomial)) is not None:
                total += coefficient * values[x]
        return total

    def add(self, fact: Fact) -> None:
        """Require a comparison (ge, gt or eq). Truth changes nothing, and falsehood is a conflict."""
        formula = fact.formula
        if formula is FALSE:
            self.conflict = fact
        if formula is TRUE or self.conflict:
            return
        terms = formula.args[0].terms
        x, scale = self._variable_for(terms)
        level = ((MARGIN if formula.op == "gt" else _ZERO) - terms.get((), _ZERO)) / scale
        if (scale > 0 or formula.op == "eq") and (x not in self.lower or self.lower[x][0] < level):
            self.lower[x] = (level, fact, 1 / scale)
        if (scale < 0 or formula.op == "eq") and (x not in self.upper or self.upper[x][0] > level):
            self.upper[x] = (level, fact, -1 / scale)
        below, above = self.lower.get(x), self.upper.get(x)
        if below and above and below[0] > above[0]:
            self._explain([(_ONE, below), (_ONE, above)])
        elif x in self.rows or x in self.aside:
            self.suspects.add(x)
        elif below and self.values[x] < below[0]:
            self._move(x, below[0])
        elif above and self.values[x] > above[0]:
            self._move(x, above[0])

    def check(self) -> Fact | None:
        """Falsehood, if the comparisons cannot all hold. Otherwise `values` satisfies them."""
        recalled: set[int] = set()
        while self.suspects and not self.conflict:
            self._repair(recalled)
            if self.aside and not self.conflict and (x := self._broken_aside()) is not None:
                self.rows[x] = self._expanded(self.aside.pop(x))
                self.suspects.add(x)
                recalled.add(x)
        return self.conflict

    def _broken_aside(self) -> int | None:
        """Brings the values of the rows that were set aside up to date, and gives the one furthest out of bounds."""
        values, lower, upper = self.values, self.lower, self.upper
        worst, most = None, _ZERO
        for x, row in reversed(self.aside.items()):
            value = values[x] = sum([a * values[y] for y, a in row.items()])
            self.pivots += len(row) // 4
            excess = max(lower[x][0] - value if x in lower else _ZERO, value - upper[x][0] if x in upper else _ZERO)
            if excess > most:
                worst, most = x, excess
        return worst

    def _expanded(self, form: dict[int, Rational]) -> dict[int, Rational]:
        """The form in terms of the variables that have no row."""
        row = form.copy()
        for x, solved in self.aside.items():
            if x in row:
                _add_multiple(row, row.pop(x), solved)
                self.pivots += len(solved)
        for x in [x for x in row if x in self.rows]:
            _add_multiple(row, row.pop(x), self.rows[x])
        return row

    def _repair(self, recalled: set[int]) -> None:
        values, lower, upper, suspects = self.values, self.lower, self.upper, self.suspects
        while suspects and not self.conflict:
            x = min(suspects)
            suspects.discard(x)
            if x not in self.rows:
                continue
            if (bound := lower.get(x)) and values[x] < bound[0]:
                rising = True
            elif (bound := upper.get(x)) and values[x] > bound[0]:
                rising = False
            else:
                continue
            row, large = self.rows[x], len(self.rows) + len(self.aside) > LARGE
            free = [y for y in row if y not in lower and y not in upper][:3] if large else []
            best = min(free, key=self._column_size, default=None)
            if best is None:
                stops = {y: (upper if (a > 0) == rising else lower).get(y) for y, a in row.items()}
                # Bland's rule, which cannot cycle.
                best = min([y for y, stop in stops.items() if not stop or stop[0] != values[y]], default=None)
            if best is None:
                self._explain([(_ONE, bound), *[(abs(row[y]), stop) for y, stop in stops.items() if stop]])
            else:
                self._move(best, values[best] + (bound[0] - values[x]) / row[best])
                self._pivot(x, best)
                if large and best not in recalled:
                    self.aside[best] = self.rows.pop(best)

    def _column_size(self, x: int) -> int:
        return sum([x in row for row in self.rows.values()])

    def _variable_for(self, terms: dict[Monomial, Rational]) -> tuple[int, Rational]:
        """(x, c) such that the polynomial is c*x plus a constant."""
        index = self.index
        form = []
        for monomial, coefficient in terms.items():
            if monomial:
                if (x := index.get(monomial)) is None:
                    x = index[monomial] = len(self.values)
                    self.values.append(_ZERO)
                form.append((x, coefficient))
        if len(form) == 1:
            return form[0]
        scale = form[0][1]
        if scale != 1:
            form = [(x, c / scale) for x, c in form]
        if (slack := index.get(key := frozenset(form))) is None:
            slack = index[key] = len(self.values)
            row = self.rows[slack] = self._expanded(dict(form))
            self.values.append(sum([c * self.values[x] for x, c in row.items()]))
        return slack, scale

    def _move(self, x: int, target: Rational) -> None:
        values = self.values
        step, values[x] = target - values[x], target
        if self.aside:
            self.suspects.add(x)
        for basic, row in self.rows.items():
            if x in row:
                values[basic] += row[x] * step
                self.suspects.add(basic)

    def _pivot(self, leaving: int, entering: int) -> None:
        rows = self.rows
        row = rows.pop(leaving)
        factor = -1 / row[entering]
        solved = {y: a * factor for y, a in row.items() if y != entering}
        solved[leaving] = -factor
        for basic, other in rows.items():
            if entering in other:
                rows[basic] = other = other.copy()
                _add_multiple(other, other.pop(entering), solved)
                self.pivots += len(solved)
        rows[entering] = solved
        self.suspects.add(entering)

    def _explain(self, bounds: list[tuple[Rational, Bound]]) -> None:
        total = combine([(weight * scale, fact) for weight, (_, fact, scale) in bounds])
        if total.formula is FALSE:
            self.conflict = total


def _add_multiple(row: dict[int, Rational], factor: Rational, other: dict[int, Rational]) -> None:
    for y, a in other.items():
        if y not in row:
            row[y] = factor * a
        elif total := row[y] + factor * a:
            row[y] = total
        else:
            del row[y]


def entailed(simplex: Simplex, goal: Node) -> Fact | None:
    """The comparison, if it is a linear consequence of what the simplex holds."""
    if conflict := simplex.check():
        return weaken(conflict, goal)
    if goal.op not in ("ge", "gt", "eq", "ne"):
        return None
    p = goal.args[0]
    value = simplex.value(p)
    if not holds(goal.op, value) or any(monomial and monomial not in simplex.index for monomial in p.terms):
        return None
    if goal.op == "eq":
        above = entailed(simplex, ge(p))
        below = above and entailed(simplex, ge(-p))
        return above and below and antisymmetry(above, below, p)
    trial, denial = simplex.copy(), negate(goal)
    trial.add(assume(denial))
    conflict = trial.check()
    simplex.pivots += trial.pivots
    return conflict and discharge(denial, conflict)


def holds(op: str, value: Rational) -> bool:
    return value >= 0 if op == "ge" else value > 0 if op == "gt" else (value == 0) == (op == "eq")


def follows(goal: Node, *facts: Fact) -> Fact | None:
    """The goal, if it is a linear consequence of these comparisons alone."""
    simplex = Simplex()
    for fact in facts:
        if fact.formula is goal:
            return fact
        simplex.add(fact)
    if goal is TRUE or simplex.conflict:
        return weaken(simplex.conflict or assume(TRUE), goal)
    if goal.op in ("ge", "gt"):
        simplex.add(assume(denial := negate(goal)))
        return (conflict := simplex.check()) and discharge(denial, conflict)
    return entailed(simplex, goal)


def excluded_middle(formula: Node) -> Fact:
    """The formula, or its negation."""
    return discharge(formula, assume(formula))


def trichotomy(unequal: Fact) -> Fact:
    """From p != 0: p > 0 or p < 0."""
    p = unequal.formula.args[0]
    above, below = ge(p), ge(-p)
    return discharge(above, discharge(below, resolve(unequal, antisymmetry(assume(above), assume(below), p))))
