"""Random finite models of the kernel's terms, with an evaluator that shares no code with the kernel."""

import itertools
import math
import random
from fractions import Fraction
from functools import cache

from mpmath import mp, mpf

from derive.kernel.nodes import Poly

REALS = [mpf(k) / 2 for k in range(-6, 9)]
WEIGHTS = [mpf(w) / 8 for w in (1, 1, 3, 3)]  # A product of two independent coins.
OUTCOMES = range(len(WEIGHTS))
SETTLED = 4  # Beyond this, either way, a function repeats with period 2.


# A seed that draws an outcome lies between 0 and 1. These intervals refine those of every conditional law.
_CUTS = sorted({Fraction(k, total) for total in range(1, 9) for k in range(total + 1)})
SEEDS = [(float(a + b) / 2, b - a) for a, b in itertools.pairwise(_CUTS)]


def is_zero(x):
    return abs(x) < mpf(10) ** -30


def floor(x):
    return int(mp.floor(x + mpf(10) ** -30))


def power(x, y):
    if is_zero(y - floor(y)):
        return mpf(0) if is_zero(x) and floor(y) < 0 else x ** floor(y)
    return x**y if x > 0 and not is_zero(x) else mpf(0)


def counting(formula):
    return lambda *xs: formula(*map(floor, xs)) if all(is_zero(x - floor(x)) and floor(x) >= 0 for x in xs) else 0


ARBITRARY = mpf(7)
PLAIN = {
    "inverse": lambda x: 0 if is_zero(x) else 1 / x, "abs": abs, "max": max, "floor": floor, "exp": mp.exp,
    "sqrt": lambda x: 0 if x < 0 or is_zero(x) else mp.sqrt(x), "power": power, "pi": lambda: +mp.pi,
    "log": lambda x: ARBITRARY if x < 0 or is_zero(x) else mp.log(x), "indicator": int,
    "factorial": counting(math.factorial), "comb": counting(math.comb), "not": lambda a: not a,
    "ge": lambda x: x > 0 or is_zero(x), "gt": lambda x: x > 0 and not is_zero(x),
    "eq": is_zero, "ne": lambda x: not is_zero(x),
}  # fmt: skip


class Model:
    """Each name gets its value on first use. Quantifiers run over samples that cover all distinct behaviour."""

    def __init__(self, seed):
        self.seed, self.values, self.codes, self.blocks = seed, {}, {}, {}

    def holds(self, fact):
        """None where the hypotheses fail."""
        with mp.workdps(50):
            return self.of(fact.formula, {}) if all(self.of(h, {}) for h in fact.hypotheses) else None

    def value(self, term, **bound):
        with mp.workdps(50):
            return self.of(term, bound)

    def lookup(self, symbol, arguments=()):
        if (exactly := (symbol, tuple(arguments))) not in self.values:
            self.values[exactly] = self.draw_value(symbol, arguments)
        return self.values[exactly]

    def draw_value(self, symbol, arguments):
        style = random.Random(f"{self.seed} {symbol}")
        pool = style.choice([[-2, -1, 0, 1, 2, 3], [0, 1], [1, 2, 3], [0], [0, 0, 0, 1], [2]])
        scale, coin = style.choice([1, 1, 2]), style.randrange(3)
        points = [Fraction(floor(2 * x), 2) for x in arguments]
        points = [x if abs(x) <= SETTLED else (1 if x > 0 else -1) * (SETTLED + 1 + int(x) % 2) for x in points]
        if len(points) == 2 and coin:  # Rows that read different coins are independent.
            points[1] = (int(points[1]) % 4 >> int(points[0]) % 2) % 2
        elif symbol.args[0] in "XYZUW" and points:
            points[-1] = int(points[-1]) % 4
        if (key := (symbol, *points)) not in self.values:
            self.values[key] = mpf(random.Random(f"{self.seed} {key}").choice(pool)) / (1 if symbol.integer else scale)
        return self.values[key]

    def domain(self, f):
        # An inner quantifier reaches further, so that "for all later indices" is never empty.
        reach = SETTLED + 3 + 3 * (f.height == 1)
        return [mpf(k) for k in range(-reach, reach + 1)] if f.args[0].integer else [*REALS, mpf(1) / 64, 5, 6, -5, -6]

    def call(self, f, bound, *arguments):
        for argument in arguments:
            var, f = f.args
            bound = {**bound, var: mpf(floor(argument) if var.integer else argument)}
        return self.of(f, bound)

    def of(self, term, bound):
        if isinstance(term, Poly):
            parts = (mpf(int(c.numerator)) / int(c.denominator) * self.product(m, bound) for m, c in term.terms.items())
            return sum(parts, mpf(0))
        op, args = term.op, term.args
        if op == "var":
            return bound[term] if term in bound else self.lookup(term)
        if op in PLAIN:
            return PLAIN[op](*[self.of(arg, bound) for arg in args])
        if op in ("at", "member"):
            value = self.lookup(args[0], [self.of(arg, bound) for arg in args[1:]])
            return value if op == "at" else value > 0
        if op == "coordinate":
            code, index = (floor(k * self.of(arg, bound)) for k, arg in zip((64, 1), args, strict=True))
            return mpf(random.Random(f"code {code} {index}").choice([-1, 0, 1]))
        if op == "opnorm":
            rows, columns = (range(floor(self.of(size, bound))) for size in args[:2])
            entries = [[self.call(args[2], bound, i, j) for j in columns] for i in rows]
            return max(mp.svd_r(mp.matrix(entries), compute_uv=False)) if rows and columns else mpf(0)
        if op in ("det", "inverse_entry"):
            return self.of_matrix(op, args, bound)
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.of(arg, bound) for arg in args)
        return self.binder(op, args, bound)

    def of_matrix(self, op, args, bound):
        span, at = range(floor(self.of(args[0], bound))), [floor(self.of(arg, bound)) for arg in args[2:]]
        rows = [[self.call(args[1], bound, i, j) for j in span] for i in span]
        if op == "det":
            return determinant(rows)
        return (mp.matrix(rows) ** -1)[*at] if set(at) <= set(span) and not is_zero(determinant(rows)) else ARBITRARY

    def product(self, monomial, bound):
        return math.prod((self.of(atom, bound) for atom in monomial), start=mpf(1))

    def binder(self, op, args, bound):
        def values(f, points):
            return (self.call(f, bound, x) for x in points)

        if op in ("sum", "prod", "greatest", "independent", "code"):
            span = range(floor(self.of(args[0], bound)), floor(self.of(args[1], bound)))
        match op:
            case "all" | "any":
                return (all if op == "all" else any)(values(args[0], self.domain(args[0])))
            case "some":
                return next((x for x in self.domain(args[0]) if self.call(args[0], bound, x)), ARBITRARY)
            case "sum" | "prod":
                return (sum if op == "sum" else math.prod)(values(args[2], span))
            case "greatest" | "sup":
                members = [x for x in (span if op != "sup" else self.domain(args[0])) if self.call(args[-2], bound, x)]
                return max(values(args[-1], members), default=ARBITRARY)
            case "code":
                listed = tuple(mp.nstr(x, 20) for x in values(args[2], span))
                return self.codes.setdefault(listed, REALS[0] + mpf(len(self.codes)) / 2)
            case "draw":
                wanted, seed = self.of(args[1], bound), self.of(args[2], bound)
                if (key := (args[0], wanted, *map(bound.get, args[0].free))) not in self.blocks:
                    block = [w for w in OUTCOMES if is_zero(self.call(args[0], bound, w) - wanted)] or [0]
                    self.blocks[key] = [w for w in block for _ in range(int(8 * WEIGHTS[w]))]
                eighths = self.blocks[key]
                return mpf(eighths[int((seed - floor(seed)) * len(eighths))])
            case "E" if is_a_seed(*args[0].args):
                return sum(self.call(args[0], bound, u) * w.numerator / w.denominator for u, w in SEEDS)
            case "E":
                return sum(w * x for w, x in zip(WEIGHTS, values(args[0], OUTCOMES), strict=True))
            case "integrable":
                return True
            case "tends":
                return all(is_zero(x - self.of(args[1], bound)) for x in values(args[0], (20, 21)))
            case "independent":
                cells = list(itertools.product(range(2), repeat=2))
                rows = [[[self.call(args[2], bound, i, *c, w) for c in cells] for w in OUTCOMES] for i in span]
                return are_independent([[mp.nstr(entry, 20) for entry in row] for row in rows])
        raise NotImplementedError(op)


@cache
def is_a_seed(var, term):
    if var not in term.free or term is var:
        return False
    if isinstance(term, Poly):
        return any(is_a_seed(var, atom) for atom in term.atoms())
    return (term.op == "draw" and term.args[2].atom is var) or any(is_a_seed(var, arg) for arg in term.args)


def determinant(rows):
    minors = ([row[:k] + row[k + 1 :] for row in rows[1:]] for k in range(len(rows)))
    return sum((-1) ** k * rows[0][k] * determinant(minor) for k, minor in enumerate(minors)) if rows else mpf(1)


def are_independent(rows):
    def chance(*pairs):
        return sum(w for k, w in enumerate(WEIGHTS) if all(row[k] == value for row, value in pairs))

    choices = itertools.product(*[[(row, value) for value in set(row)] for row in rows])
    return all(is_zero(chance(*pairs) - math.prod(chance(pair) for pair in pairs)) for pairs in choices)
