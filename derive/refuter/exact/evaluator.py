"""The value of a term at given values, with definedness as the claim language has it.

A condition evaluates to the set of results that remain possible, out of true, false and undefined. That lets one
witness show that an `all` over the reals is not true, without saying whether it is false or undefined.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, cast

from derive.refuter.exact import numbers
from derive.refuter.exact.assignment import Assignment, Formula, Table
from derive.refuter.exact.domains import deciding_points
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.formulas import SYMBOLS, as_vector, finite_form, roles, template
from derive.refuter.exact.integrands import VARIABLE, Integrand, applied, constant
from derive.refuter.exact.matrices import OF_MATRIX
from derive.refuter.exact.numbers import add, compare, integer, multiply, negate
from derive.refuter.exact.real import Number, Real
from derive.terms import TRUE, ZERO, Bind, InputError, Num, Op, Sym, Term, children, free_symbols, is_random, sort_of
from derive.terms.calculus import by_the_rules, is_settled_by_the_rules
from derive.terms.conditioning import as_value, is_given_an_event
from derive.terms.coordinates import is_coordinate, listed, unfolded, unfolds
from derive.terms.shapes import PROPERTIES
from derive.terms.tree import CONDITIONAL, SAMPLES

MAX_STEPS = 5_000_000
FIRST_CODE = numbers.mpq(10**40, 7)  # Of a sample. It is far from the keys of any table.

YES, NO, UNDEFINED = 1, 2, 4
ANYTHING = YES | NO | UNDEFINED
SIGNS = {"lt": (-1,), "le": (-1, 0), "eq": (0,), "ne": (-1, 1), "ge": (0, 1), "gt": (1,)}
_REDUCTIONS = {"sum": "add", "prod": "mul", "min": "min", "max": "max", "inf": "min", "sup": "max"}

Bound = dict[Sym, Number]
_free = lru_cache(maxsize=1024)(free_symbols)


def _opposite(results: int) -> int:
    return results & UNDEFINED | (NO if results & YES else 0) | (YES if results & NO else 0)


def _every(members: Iterable[int]) -> int:
    """The conjunction of members that must all be defined."""
    may_hold, may_fail, may_be_undefined = YES, 0, 0
    for results in members:
        if results == UNDEFINED:
            return UNDEFINED
        may_hold &= results
        may_fail |= results & NO
        may_be_undefined |= results & UNDEFINED
    return may_hold | may_fail | may_be_undefined


class Evaluator:
    """`bound` holds the values of bound variables, and `outcome` is a position among the outcomes.

    `steps` is the work that is left. A step takes a few microseconds.
    """

    def __init__(self, values: Assignment, steps: int = MAX_STEPS) -> None:
        self.values, self.steps = values, steps
        self.weights = [outcome.p for outcome in values.outcomes] or [1]
        self.names = [values.fixed | outcome.values for outcome in values.outcomes] or [values.fixed]
        self.outcomes = range(len(self.weights))
        self.means: dict[Any, tuple[Any, Term]] = {}
        self.totals: dict[Any, Number] = {}
        self.arrays: dict[Any, list[Any]] = {}
        self.samples: list[list[Number]] = []
        self.kinds = {name: kind for name, value in values.fixed.items() if (kind := _kind(value))}

    def spend(self, steps: int) -> None:
        if steps > self.steps:
            raise CannotTell("the ranges are too long, or the numbers too large")
        self.steps -= steps

    def number(self, term: Term, bound: Bound, outcome: int) -> Number:
        if isinstance(term, Num):
            value = term.value
            return value.numerator if value.denominator == 1 else numbers.mpq(value.numerator, value.denominator)
        if isinstance(term, Sym):
            return bound[term] if bound and term in bound else self.named(term, outcome)
        try:
            if isinstance(term, Bind) and term.name == "derivative":
                return self.derivative(term, bound, outcome)
            if isinstance(term, Bind) and term.name in ("integral", "series"):
                if (key := (term, outcome * is_random(term), *map(bound.get, _free(term)))) not in self.totals:
                    self.totals[key] = self.total(term, bound, outcome)
                return self.totals[key]
            if isinstance(term, Bind):
                members = [self.number(term.body, inner, outcome) for inner in self.members(term, bound, outcome)]
                return numbers.FUNCTIONS[_REDUCTIONS[term.name]](*members)
            if unfolds(term):
                return self.number(unfolded(term), bound, outcome)
            if term.name in OF_MATRIX:
                return self.of_matrix(term, bound, outcome)
            if term.name == "point":
                return self.code(self.array(term.args[0], bound, outcome))
            if function := numbers.FUNCTIONS.get(term.name):
                value = function(*[self.number(arg, bound, outcome) for arg in term.args])
                self.spend(numbers.weight(value))
                return value
            if term.name in ("at", "entry"):
                return self.member(term, bound, outcome)
            if term.name == "if":
                return self.number(term.args[1 if self.decide(term.args[0], bound, outcome) else 2], bound, outcome)
            if term.name in SAMPLES:
                return self.code(self.listed(term, bound, outcome))
            if (key := (id(term), *bound.items())) not in self.means:
                self.means[key] = self.moments(term, bound), term  # holding the term keeps its id its own
            return self.means[key][0][outcome]
        except Undefined as error:
            error.term = error.term or term
            raise

    def derivative(self, term: Bind, bound: Bound, outcome: int) -> Number:
        self.number(term.body, {**bound, term.var: self.number(term.lo or term.var, bound, outcome)}, outcome)
        try:
            return self.number(by_the_rules(term), bound, outcome)
        except Undefined:
            if is_settled_by_the_rules(term):
                raise Undefined("the same slope on both sides", term) from None
            raise CannotTell(f"the rules of calculus are silent on {term} here") from None

    def total(self, term: Bind, bound: Bound, outcome: int) -> Number:
        """An enclosure of an integral or a series."""
        from derive.refuter.exact import quadrature

        def value_at(point: Number) -> Number:
            return self.number(body, {**bound, term.var: point}, outcome)

        body = term.body if term.condition == TRUE else Op("if", (term.condition, term.body, ZERO))
        lo, hi = (end and self.number(end, bound, outcome) for end in (term.lo, term.hi))
        if term.var.type.kind == "int":
            if (first := integer(lo)) is None:
                raise Undefined("a range whose ends are integers", term)
            self.spend(max(-first, 0))
            value_at(first)
            return quadrature.series(self.integrand(body, term.var, bound, outcome), first, value_at)
        if (direction := 1 if lo is None or hi is None else compare(hi, lo)) == 0:
            return 0
        lo, hi = (lo, hi)[::direction]
        for point in _inner_points(lo, hi):  # Balls cannot show that the body is undefined, but one point can.
            value_at(point)
        return multiply(
            direction, quadrature.integral(self.integrand(body, term.var, bound, outcome), lo, hi, self.spend)
        )

    def integrand(self, term: Term, var: Sym, bound: Bound, outcome: int) -> Integrand:
        self.spend(1)
        if term == var:
            return VARIABLE
        try:
            if var not in _free(term):
                return constant((self.decide if sort_of(term) == "condition" else self.number)(term, bound, outcome))
        except Undefined:
            return Integrand("undefined", (VARIABLE,))
        match term:
            case Op("E" | "P", (quantity,)):
                values = [self.integrand(quantity, var, bound, w) for w in self.outcomes]
                return applied("add", *map(partial(applied, "mul"), map(constant, self.weights), values))
            case Op(name, args) if name in numbers.FUNCTIONS or name in (*SIGNS, "if", "and", "or", "not"):
                return applied(name, *[self.integrand(arg, var, bound, outcome) for arg in args])
            case Bind("derivative"):
                return self.integrand(by_the_rules(term), var, bound, outcome)
            case Bind("sum" | "prod" | "min" | "max") if var not in free_symbols(*children(term)[:-1]):
                if members := list(self.members(term, bound, outcome)):
                    parts = [self.integrand(term.body, var, inner, outcome) for inner in members]
                    return applied(_REDUCTIONS[term.name], *parts)
        raise CannotTell(f"{term} is not enclosed as a function of {var}")

    def named(self, symbol: Sym, outcome: int) -> Any:
        try:
            return self.names[outcome][symbol.name]
        except KeyError:
            raise InputError(f"no value is given for {symbol}") from None

    def member(self, term: Op, bound: Bound, outcome: int) -> Number:
        family, *places = term.args
        indices = [self.number(place, bound, outcome) for place in places]
        item: Any = self.array(family, bound, outcome)
        for axis, index, place in zip(family.shape, indices, places, strict=False):
            if isinstance(item, Formula):
                return self.by_formula(item, "value", {"x": place}, bound, outcome)
            if axis != "reals":
                index = integer(index)
                if index is None or index < 0 or (axis != "naturals" and index >= len(item)):
                    raise Undefined("an index in range", term)
            item = item[index]
        return item

    def by_formula(self, formula: Formula, name: str, arguments: dict[str, Term], bound: Bound, outcome: int) -> Number:
        """The formula's value at a point, or 1 or 0 for whether it has a property."""
        values = dict(formula.parameters)
        for key, term in arguments.items():
            is_vector = key in SYMBOLS
            values[key] = (
                self.array(as_vector(term), bound, outcome) if is_vector else self.number(term, bound, outcome)
            )
        size = max((len(value) for value in values.values() if isinstance(value, list)), default=1)
        self.spend(20 * size)
        inner, text = Evaluator(Assignment({**values, "d": size})), template(formula.kind, name)
        return (inner.decide if sort_of(text) == "condition" else inner.number)(text, {}, 0)

    def has_property(self, term: Op, bound: Bound, outcome: int) -> bool:
        subject = (arguments := roles(term)).pop("f")
        item = self.member(subject, bound, outcome) if isinstance(subject, Op) else self.array(subject, bound, outcome)
        if not isinstance(item, Formula):
            raise CannotTell(f"{term.name} is evaluated only for a formula")
        return bool(self.by_formula(item, term.name, arguments, bound, outcome))

    def listed(self, sample: Op, bound: Bound, outcome: int) -> list[Any]:
        match sample.args:
            case (Sym() as family,):
                return self.named(family, outcome)
            case (Bind() as each,):
                return [self.number(each.body, inner, outcome) for inner in self.members(each, bound, outcome)]
        return [self.number(part, bound, outcome) for part in sample.args]

    def code(self, values: list[Any]) -> Number:
        """A number for the list. Any will do, so long as lists that differ have different ones."""
        values = [self.code(value) if isinstance(value, list) else value for value in values]
        self.spend(len(self.samples))
        for position, other in enumerate(self.samples):
            if len(other) == len(values) and not any(map(compare, other, values)):
                return FIRST_CODE + position
        self.samples.append(values)
        return FIRST_CODE + len(self.samples) - 1

    def array(self, term: Term, bound: Bound, outcome: int) -> list[Any]:
        """A family's members. Each factor of a product of matrices is worked out only once."""
        if isinstance(term, Sym):
            return list(bound[term]) if term in bound else self.named(term, outcome)
        if (key := (term, outcome, *map(bound.get, _free(term)))) not in self.arrays:
            if isinstance(term, Op) and term.name == "inv":
                self.arrays[key] = self.of_matrix(term, bound, outcome)
            else:
                rows = cast(Bind, listed(term))
                read = self.array if rows.body.shape else self.number
                self.arrays[key] = [read(rows.body, inner, outcome) for inner in self.members(rows, bound, outcome)]
        return self.arrays[key]

    def of_matrix(self, term: Op, bound: Bound, outcome: int) -> Any:
        rows = self.array(term.args[0], bound, outcome)
        self.spend(len(rows) ** 2 * 2 ** min(len(rows), 10))
        try:
            return OF_MATRIX[term.name](rows)
        except Undefined as error:
            error.term = term
            raise

    def moments(self, term: Op, bound: Bound) -> list[Number]:
        """The value of a mean, a variance or a probability at each outcome."""
        if (name := CONDITIONAL.get(term.name, term.name)) not in ("E", "Var", "P"):
            raise CannotTell(f"{term.name} is not evaluated")
        evaluate, (quantity, *known) = self.decide if name == "P" else self.number, term.args
        if not known:
            return [_moment(name, self.weights, self.law(evaluate, quantity, bound))] * len(self.outcomes)

        def within(block: list[int]) -> Number:
            if not block:
                raise Undefined("an event of positive probability", term)
            scale = numbers.FUNCTIONS["div"](1, add(*[self.weights[w] for w in block]))
            weights = [multiply(self.weights[w], scale) for w in block]
            return _moment(name, weights, [evaluate(quantity, bound, w) for w in block])

        if is_given_an_event(term):
            happens = self.law(self.decide, known[0], bound)
            return [within([w for w in self.outcomes if happens[w]])] * len(self.outcomes)
        labels = _labels(self.law(self.number, as_value(*known), bound))
        values = {label: within([w for w in self.outcomes if labels[w] == label]) for label in set(labels)}
        return [values[label] for label in labels]

    def law(self, evaluate: Callable[[Term, Bound, int], Any], term: Term, bound: Bound) -> list[Any]:
        self.spend(len(self.outcomes))
        return [evaluate(term, bound, outcome) for outcome in self.outcomes]

    def points(self, term: Bind, bound: Bound, outcome: int) -> tuple[Iterable[Number], bool]:
        """Points of the binder's domain, and whether they decide it."""
        if term.var.shape:
            size, tried = self.number(term.var.shape[0], bound, outcome), self.values.witnesses.get(term.var.name, [])
            return [tuple(point) for point in tried if isinstance(point, list) and len(point) == size], False
        lo, hi = (end and integer(self.number(end, bound, outcome)) for end in (term.lo, term.hi))
        if (term.lo is not None and lo is None) or (term.hi is not None and hi is None):
            raise Undefined("a range whose ends are integers", term)
        if isinstance(lo, int) and isinstance(hi, int):
            if hi < 1 and (term.name == "array" or is_coordinate(term.var)):
                raise Undefined("a size of at least 1", term.hi)
            self.spend(max(hi - lo, 0))
            return range(lo, hi), True
        points, deciding = deciding_points(term, lo, hi, self.values)
        deciding &= self.kinds.keys().isdisjoint(symbol.name for symbol in _free(term))  # A formula has no default.
        self.spend(points.stop - points.start if isinstance(points, range) else len(points))
        return points, deciding

    def members(self, term: Bind, bound: Bound, outcome: int) -> Iterator[Bound]:
        points, deciding = self.points(term, bound, outcome)
        if not deciding:
            raise CannotTell(f"{term.var} runs over infinitely many values")
        filtered = term.condition != TRUE
        for point in points:
            inner = {**bound, term.var: point}
            if not filtered or self.decide(term.condition, inner, outcome):
                yield inner

    def decide(self, term: Term, bound: Bound, outcome: int) -> int:
        """1 or 0."""
        results = self.results(term, bound, outcome)
        if results == UNDEFINED:
            raise self.undefined
        if results not in (YES, NO):
            raise CannotTell(f"cannot tell whether {term}")
        return int(results == YES)

    def surely(self, term: Term, random: bool = True) -> bool | None:
        """Whether the condition is defined and true at every outcome."""
        verdict: bool | None = True
        for outcome in self.outcomes if random else [0]:
            results = self.results(term, {}, outcome)
            if not results & YES:
                return False
            verdict = verdict if results == YES else None
        return verdict

    def results(self, term: Term, bound: Bound, outcome: int) -> int:
        try:
            match term:
                case Bind("all" | "any"):
                    return self.quantifier(term, bound, outcome)
                case Bind("has_integral" | "summable" | "measurable"):
                    return self.converges(term, bound, outcome)
                case Op("not", (part,)):
                    return _opposite(self.results(part, bound, outcome))
                case Op("and" | "or" as name, parts):
                    onward = YES if name == "and" else NO
                    possible = onward
                    for part in parts:
                        if possible & onward:
                            possible = possible & ~onward | self.results(part, bound, outcome)
                    return possible
            return YES if self.atom(term, bound, outcome) else NO
        except Undefined as error:
            self.undefined = error
            return UNDEFINED
        except (CannotTell, RecursionError):
            return ANYTHING

    def converges(self, term: Bind, bound: Bound, outcome: int) -> int:
        try:
            self.total(term, bound, outcome)
        except Undefined as error:
            if error.term:
                raise
            return ANYTHING if term.name == "measurable" else NO | UNDEFINED
        return YES

    def quantifier(self, term: Bind, bound: Bound, outcome: int) -> int:
        """`any` is `not all(not ...)`."""
        if (term.var.shape or (self.kinds and term.hi is None)) and (finite := finite_form(term, self.kinds)):
            return self.results(finite, bound, outcome)
        view = _opposite if term.name == "any" else int
        filtered = term.condition != TRUE

        def member(point: Number) -> int:
            inner = {**bound, term.var: point}
            included = self.results(term.condition, inner, outcome) if filtered else YES
            body = view(self.results(term.body, inner, outcome)) if included & YES else 0
            return body | included & UNDEFINED | (YES if included & NO else 0)

        points, deciding = self.points(term, bound, outcome)
        return view(_every([_every(map(member, points)), YES if deciding else ANYTHING]))

    def atom(self, term: Term, bound: Bound, outcome: int) -> bool:
        match term:
            case Op(name, (left, right)) if name in SIGNS:
                return compare(self.number(left, bound, outcome), self.number(right, bound, outcome)) in SIGNS[name]
            case Op() if unfolds(term):
                return bool(self.decide(unfolded(term), bound, outcome))
            case Op(name) if name in OF_MATRIX:
                return self.of_matrix(term, bound, outcome)
            case Op(name) if name in PROPERTIES:
                return self.has_property(term, bound, outcome)
            case Op("true" | "false" as name):
                return name == "true"
            case Op("at"):
                return self.member(term, bound, outcome) == 1
            case Op("independent", (Sym() as family,)) if family.type.shape:
                return self.independent(_rows([self.named(family, other) for other in self.outcomes]))
            case Op("independent", parts):
                return self.independent([self.law(self.number, part, bound) for part in parts])
            case Bind():
                members = self.members(term, bound, outcome)
                return self.independent([self.law(self.number, term.body, inner) for inner in members])
            case Op("identical", (first, second)):
                labels = _labels(self.law(self.number, first, bound) + self.law(self.number, second, bound))
                excess = _masses(labels, self.weights + [negate(weight) for weight in self.weights])
                return all(compare(mass, 0) == 0 for mass in excess.values())
            case Op("determined" | "integrable_given" as name, (quantity, *known)):
                values, labels = (_labels(self.law(self.number, x, bound)) for x in (quantity, as_value(*known)))
                return name != "determined" or len(set(zip(labels, values, strict=True))) == len(set(labels))
            case Op("standard_normal" | "integrable" as name, (variable,)):
                self.law(self.number, variable, bound)
                return name == "integrable"  # the variable takes finitely many values
            case Op(name, (Bind() as sequence, limit)):
                outcomes = [outcome] if name == "converges" else self.outcomes
                # Only a sequence that is constant from its last deciding point on gets this far.
                places = list(self.members(sequence, bound, outcome))
                ends = [[self.number(sequence.body, inner, w) for inner in places][-1] for w in outcomes]
                limits = [self.number(limit, bound, w) for w in outcomes]
                return not any(map(compare, ends, limits))
        raise InputError(f"{term} is not a condition")

    def independent(self, laws: list[list[Any]]) -> bool:
        """The products of the marginals add up to 1, so it is enough to check the combinations that occur."""
        labels = [_labels(law) for law in laws]
        marginals = [_masses(column, self.weights) for column in labels]
        joint = _masses(list(zip(*labels, strict=True)), self.weights) if laws else {}
        return all(compare(p, multiply(*map(dict.__getitem__, marginals, key))) == 0 for key, p in joint.items())


def _kind(value: Any) -> str | None:
    """Of a formula, or of a family of formulas. One that mixes kinds is of none that is known."""
    if isinstance(value, list) and value and isinstance(value[0], list | Formula | Table):
        kinds = set(map(_kind, value))
        return kinds.pop() if len(kinds) == 1 else "mixed"
    return value.kind if isinstance(value, Formula) else None


def _inner_points(lo: Number | None, hi: Number | None) -> list[Number]:
    ends = [end for end in (lo, hi) if end is not None]
    steps = [numbers.mpq(sign, 2**k) for sign in (1, -1) for k in (0, 10)]
    points = [0, 1, -1, 2, *[add(end, step) for end in ends for step in steps], multiply(numbers.HALF, add(*ends))]
    return [x for x in points if (lo is None or compare(x, lo) > 0) and (hi is None or compare(x, hi) < 0)]


def _moment(name: str, weights: list[Number], law: list[Number]) -> Number:
    mean = add(*map(multiply, weights, law))
    if name != "Var":
        return mean
    return add(*(multiply(weight, x, x) for weight, x in zip(weights, law, strict=True)), negate(multiply(mean, mean)))


def _rows(law: list[Any]) -> list[list[Any]]:
    """The law of each member of a family. A table's default counts twice, as it stands for many members."""
    if isinstance(law[0], Table):
        keys = {key for table in law for key in table.entries}
        return [[table[key] for table in law] for key in keys] + [[table.default for table in law]] * 2
    return [list(member) for member in zip(*law, strict=True)]


def _labels(law: list[Any]) -> list[Any]:
    """Labels that are equal exactly where the values are."""
    if isinstance(law[0], list | Table):
        return list(zip(*map(_labels, _rows(law)), strict=True))
    if not any(type(x) is Real for x in law):
        return law
    return [next(k for k, other in enumerate(law) if compare(x, other) == 0) for x in law]


def _masses(labels: list[Any], weights: list[Number]) -> dict[Any, Number]:
    grouped = defaultdict(list)
    for label, weight in zip(labels, weights, strict=True):
        grouped[label].append(weight)
    return {label: add(*group) for label, group in grouped.items()}
