"""Where a minimum may be, and which place wins.

The candidates are the stationary points, the kinks and the ends of the range. Instances of the hypotheses show which
of them wins, and when.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import sympy as sp

from derive.bounds.answers import NoAnswer
from derive.bounds.conditions import FLIPPED
from derive.bounds.domain import needs
from derive.bounds.feasible import SMALLER_SIDE, Feasible, FeasibleEnd, branches
from derive.bounds.forms import has_root_below
from derive.bounds.minimum_proof import DomainPiece
from derive.bounds.numeric import Point, value
from derive.bounds.questions import Question
from derive.bounds.roots import by_power, roots
from derive.bounds.space import Space
from derive.bounds.tidy import size
from derive.terms import ZERO, Op, Term, conjunction, op, substitute

_GRID = [0.0, *(sign * 2.0**k for sign in (1, -1) for k in (*range(-12, 13), -40, -20, 20, 40))]
_FINE_GRID = [sign * 2.0 ** (k / 4) for sign in (1, -1) for k in range(-400, 401)]
_EXTREME = 20


@dataclass(frozen=True, eq=False)
class _Candidate:
    at: sp.Expr
    branch: sp.Expr
    limits: tuple[FeasibleEnd, ...]  # where the objective is this branch
    stationary: bool


class Search:
    def __init__(self, question: Question, space: Space, objective: Term, sense: int) -> None:
        self.question, self.space, self.x, self.sense = question, space, space.x, sense
        whole, inner = _peeled(space, sp.expand_power_base(space.lift(objective)))
        self.f, self.whole = sense * inner, whole
        # Heights leave out the constant, whose size could hide a difference between two of them.
        self.varying = self.f.as_independent(self.x, as_Add=True)[1]
        self.feasible = Feasible(space, question.given.values())
        self.candidates = list({candidate.at: candidate for candidate in self.find()}.values())

    def find(self) -> Iterator[_Candidate]:
        pieces = branches(self.f, self.x)
        ends = [limit.slack for limit in self.feasible.limits if not limit.strict]
        ends += [limit.slack for _, limits in pieces for limit in limits]
        for end in dict.fromkeys(ends):
            yield from (_Candidate(root, self.f, (), False) for root in roots(self.space, end))
        for branch, limits in pieces:
            for root in roots(self.space, sp.diff(branch, self.x)):
                yield _Candidate(root, branch, limits, True)
        if self.f.is_rational_function(self.x) and not sp.cancel(self.f).has(self.x):
            yield from (_Candidate(at, self.f, (), False) for at in self.feasible.inner_points())

    def height(self, point: Point, x: float, exactly: bool = False) -> float:
        """Infinite where x is not allowed."""
        point = {**point, self.x: x}
        height = value(self.varying, point)
        return height if not math.isnan(height) and self.feasible.allows(point, exactly) else math.inf

    def winners(self, point: Point) -> tuple[set[_Candidate], float]:
        """The candidates that no other value of x is seen to beat, and the best other value."""
        places = {candidate: value(candidate.at, point) for candidate in self.candidates}
        heights = {candidate: self.height(point, place) for candidate, place in places.items()}
        marks = sorted({point[self.x], *(place for place in places.values() if not math.isnan(place))})
        near = [*marks, *(mark * k for mark in marks for k in (0.5, 0.99, 1.01, 2))]
        near += [(a + b) / 2 for a, b in pairwise(marks)]
        tried = {x: self.height(point, x, exactly=x not in marks) for x in (*near, *_GRID)}
        lowest, place = min((height, x) for x, height in tried.items())
        scale = max((abs(tried[x]) for x in near if tried[x] < math.inf), default=1)
        level = lowest + 1e-7 * abs(lowest) + 1e-12 * min(scale, 1)
        return {candidate for candidate, height in heights.items() if height <= level and height < math.inf}, place

    def pieces(self) -> list[DomainPiece]:
        rows = [(point, *self.winners(point)) for point in self.space.points]
        # Where floats overflow, nothing can be learned.
        rows = [row for row in rows if self.height(row[0], row[2]) < math.inf or row[1]] or rows
        # Nor can it where the winner is too near an end of the range to be told from it.
        rows = [row for row in rows if row[1] or not any(abs(number) > _EXTREME for number in row[0].values())] or rows
        if lost := [(point, place) for point, winners, place in rows if not winners]:
            raise self.why_not(lost, [point for point, winners, _ in rows if winners])
        chosen: list[_Candidate] = []
        while left := [winners for _, winners, _ in rows if not winners & set(chosen)]:
            chosen.append(
                max(
                    self.candidates,
                    key=lambda c: (
                        sum(c in winners for winners in left),
                        c.stationary,
                        not has_root_below(c.at),
                        -sp.count_ops(c.at),
                    ),
                )
            )
        chosen.sort(key=lambda candidate: not candidate.stationary)
        pieces, open_rows = [], [(point, winners) for point, winners, _ in rows]
        for k, candidate in enumerate(chosen):
            tests = self.tests(candidate, chosen[k + 1 :], open_rows)
            condition = conjunction(*(self.written(test, candidate) for test in tests))
            pieces.append(
                DomainPiece(
                    condition,
                    self.space.lower(candidate.at),
                    self.value_of(candidate),
                    candidate.at,
                    candidate.stationary,
                )
            )
            open_rows = [row for row in open_rows if not self.passes(tests, candidate, row[0])]
        return pieces

    def value_of(self, candidate: _Candidate) -> Term:
        space, f = self.space, candidate.branch
        forms, parts = [f], [part for part in by_power(f, self.x) if part != 1]
        if candidate.stationary and len(parts) == 2 and all(p.as_base_exp()[0] in (self.x, sp.E) for p in parts):
            # The slope is 0, so a multiple of it can cancel either term.
            slope = sp.diff(f, self.x)
            for part in parts:
                groups = by_power(sp.expand(f - slope * sp.powsimp(part / sp.diff(part, self.x))), self.x)
                forms.append(sp.Add(*(sp.factor(c) * varying for varying, c in groups.items())))
        if f.func in (sp.Max, sp.Min):
            heights = {arg: space.put(arg, candidate.at) for arg in f.args}
            forms += [arg for arg in f.args if space.signs(heights[arg] - space.put(f, candidate.at)) == {0}]
        return min(
            (
                space.lower(space.put(self.whole, self.sense * space.simplest(space.put(form, candidate.at))))
                for form in forms
            ),
            key=size,
        )

    def passes(self, tests: Sequence[FeasibleEnd], candidate: _Candidate, point: Point) -> bool:
        point = {**point, self.x: value(candidate.at, point)}
        return all(test.is_met(point) for test in tests)

    def tests(self, candidate: _Candidate, later: Sequence[_Candidate], rows: Sequence[tuple]) -> list[FeasibleEnd]:
        """The fewest conditions under which the candidate is the winner: it is allowed, and it beats the others."""
        beats = [
            FeasibleEnd(self.space.put(other.branch, other.at) - self.space.put(candidate.branch, candidate.at))
            for other in later
        ]
        nearer = [
            FeasibleEnd(sign * (other.at - self.x)) for other in self.candidates if other.stationary for sign in (1, -1)
        ]
        possible = [*self.feasible.limits, *candidate.limits, *nearer, *beats]
        for count in range(4):
            for tests in combinations(possible, count):
                taken = [self.passes(tests, candidate, point) for point, _ in rows]
                if all(
                    candidate in wins if took else wins & set(later)
                    for took, (_, wins) in zip(taken, rows, strict=True)
                ):
                    return list(tests)
        raise NoAnswer("no closed form: the optimum moves between too many cases")

    def written(self, test: FeasibleEnd, candidate: _Candidate) -> Term:
        space = self.space
        if test.written is not None and space.unknown in getattr(test.written, "args", ()):
            return substitute(test.written, {space.unknown: space.lower(candidate.at)})
        parts = sp.Add.make_args(sp.expand(space.put(test.slack, candidate.at), log=False).primitive()[1])
        smaller = -sp.Add(*(part for part in parts if part.could_extract_minus_sign()))
        larger = sp.Add(*(part for part in parts if not part.could_extract_minus_sign()))
        relation = op("lt" if test.strict else "le", space.lower(smaller), space.lower(larger))
        # A candidate outside the range may leave a limit undefined.
        guards = [need for _, need in needs(relation) if not self.question.implies(need)]
        return conjunction(*(op(FLIPPED.get(need.name, "ne"), *need.args[::-1]) for need in guards), relation)

    def why_not(self, lost: Sequence[tuple[Point, float]], won: list[Point]) -> NoAnswer:
        space, extreme = self.space, "minimum" if self.sense > 0 else "maximum"
        points, signs = [point for point, _ in lost], []
        parameters = [symbol for symbol in space.atoms if symbol != self.x and self.f.has(symbol)]
        while points and won and parameters:
            symbol = max(parameters, key=lambda s: sum(p[s] <= 0 for p in points) * any(p[s] > 0 for p in won))
            if not any(point[symbol] <= 0 for point in points) or not any(point[symbol] > 0 for point in won):
                break
            signs.append(op("gt", space.atoms[symbol], ZERO))
            points, won = [p for p in points if p[symbol] > 0], [p for p in won if p[symbol] > 0]
        if not points:
            return NoAnswer(f"a sign is missing: a {extreme} was found where {conjunction(*signs)}, so assume that")
        return NoAnswer(self.diagnosis(*next(pair for pair in lost if pair[0] is points[0]), extreme))

    def diagnosis(self, point: Point, place: float, extreme: str) -> str:
        """Why no candidate wins at these values of the parameters."""
        name, x = self.space.unknown, self.x
        if self.feasible.ignored:
            return f"no closed form was found for the {extreme} under {self.feasible.ignored[0]}"
        numbers = {
            symbol: sp.Rational(repr(float(n))) for symbol, n in point.items() if symbol != x and math.isfinite(n)
        }
        edges = [*(limit.slack for limit in self.feasible.limits), sp.denom(sp.together(self.f))]
        named = {root.xreplace(numbers): root for edge in edges for root in roots(self.space, edge)}
        ends = [end for end in named if end.is_real and self.height(point, float(end)) == math.inf]
        used = [symbol for symbol in numbers if any(part.has(symbol) for part in (self.whole, self.f, *edges))]
        example = ", ".join(f"{self.space.atoms[symbol]} = {point[symbol]:.6g}" for symbol in used)
        nearby = [sp.Rational(at) for at in _GRID if abs(at) <= _EXTREME and self.height(point, at) < math.inf]
        approaches = [(sp.oo, -1), (-sp.oo, 1), *((end, side) for end in ends for side in (1, -1))]
        limits = [(self.limit(point, numbers, end, side), end, side) for end, side in approaches]
        best = min(self.height(point, trial) for trial in (place, *_FINE_GRID))
        for limit, end, side in sorted(limits, key=lambda found: found[0]):
            if limit == sp.oo:
                break
            target = self.space.lower(named[end]) if end in named else f"{'+-'[side > 0]}infinity"
            where = f"as {name} tends to {target}" + f" (at {example})" * bool(example)
            inner = self.sense * (limit + (self.f - self.varying).xreplace(numbers))
            if sp.limit(self.whole.xreplace(numbers), x, inner).is_infinite:
                hint = f". Should {name} > 0 be given?" * (end == -sp.oo and self.feasible.allows({**point, x: 1.0}))
                return f"unbounded: there is no {extreme}, {where}{hint}"
            is_lowest = limit == -sp.oo or float(limit) <= best + 1e-12 * abs(best)
            is_reached = any(self.varying.xreplace({**numbers, x: at}) == limit for at in nearby)
            if is_lowest and not is_reached and not self.f.has(sp.floor, sp.ceiling):  # A step may reach it further on.
                return f"not attained, it seems: the best value that was found is only approached, {where}"
        if self.f.has(sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling) or self.feasible.limits:
            return f"no closed form was found for the {extreme}"
        slope = self.space.lower(self.sense * sp.diff(self.f, x))
        return f"no closed form was found for the {extreme}, which may be where {slope} == 0"

    def limit(self, point: Point, numbers: dict[sp.Symbol, sp.Expr], end: sp.Expr, side: int) -> sp.Expr:
        """Of the height. It is infinite if x may not approach the end from this side, or if none is found."""
        close = float(end) + side * (1e-7 * abs(float(end)) or 1e-100) if end.is_finite else -side * 1e100
        if not self.feasible.allows({**point, self.x: close}):
            return sp.oo
        try:
            found = sp.limit(self.varying.xreplace(numbers), self.x, end, "+" if side > 0 else "-")
        except (NotImplementedError, ValueError, TypeError, sp.PoleError):
            return sp.oo
        return found if found.is_comparable else sp.oo


def _peeled(space: Space, expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """An increasing function of the unknown and what it is applied to, such as c*exp(x) and the exponent."""
    x = space.x
    constant, varying = sp.powsimp(expr, combine="exp").as_independent(x, as_Add=False)
    if space.signs(constant) == {1} and (
        varying.func in (sp.exp, sp.log) or (varying.is_Pow and varying.exp == sp.S.Half)
    ):
        outer, inner = _peeled(space, varying.args[0])
        return constant * varying.func(outer, *varying.args[1:]), inner
    return x, expr


def piecewise(pieces: Sequence[DomainPiece]) -> tuple[Term, Term]:
    at, value = pieces[-1].at, pieces[-1].value
    for piece in reversed(pieces[:-1]):
        test = piece.condition
        if isinstance(test, Op) and test.name in SMALLER_SIDE and set(test.args) == {piece.at, at}:
            at = op("min" if test.args[SMALLER_SIDE[test.name]] == piece.at else "max", piece.at, at)
        else:
            at = op("if", test, piece.at, at)
        value = op("if", test, piece.value, value)
    return at, value
