"""Shows that an expression in roots, exp, log and pi is exactly zero, which no ball can show.

The expression is expanded into a rational combination of monomials in atoms. Every atom is a positive real, so
the laws of powers and logarithms hold for all rational exponents, and each step is an identity. The form is not
canonical: "not shown to be zero" says nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import reduce
from itertools import starmap
from math import prod
from typing import Any

import gmpy2
from gmpy2 import mpq

from derive.kernel.precision import working_precision

MAX_WORK = 20_000
MAX_EXPONENT = 10_000
MAX_SQUARINGS = 4
PRECISION = 256

Monomial = tuple[tuple[int, Any], ...]  # (atom, exponent), in the order of the atoms
Form = dict[Monomial, Any]
ONE: Form = {(): mpq(1)}


class _GiveUp(Exception):
    pass


def is_zero(real: Any) -> bool:
    try:
        with working_precision(PRECISION):
            expander = _Expander()
            return expander.vanishes(expander.form(real))
    except _GiveUp:
        return False


def expanded(real: Any, rebuild: Mapping[str, Callable[..., Any]]) -> Any:
    """The same number multiplied out, made with the functions in `rebuild`; or None if that is too much work."""

    def of_form(form: Form) -> Any:
        return rebuild["add"](
            *(rebuild["mul"](c, *starmap(of_power, monomial)) for monomial, c in sorted(form.items()))
        )

    def of_power(atom: int, exponent: Any) -> Any:
        kind, content = expander.atoms[atom]
        if kind == "exp":
            return rebuild["exp"](of_form({content: exponent}))
        if kind == "log":
            base = rebuild["abs"](rebuild["log"](of_power(content, 1)))
        else:
            base = rebuild["pi"]() if kind == "pi" else of_form(dict(content)) if kind == "sum" else content
        return rebuild["pow"](base, exponent)

    try:
        with working_precision(PRECISION):
            expander = _Expander()
            return of_form(expander.form(real))
    except _GiveUp:
        return None


def _add(*forms: Form) -> Form:
    total: Form = {}
    for form in forms:
        for monomial, coefficient in form.items():
            total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _scale(form: Form, factor: Any) -> Form:
    return {monomial: coefficient * factor for monomial, coefficient in form.items() if factor}


def _arb(rational: Any) -> Any:
    from flint import arb

    return arb(int(rational.numerator)) / int(rational.denominator)


def _sign(ball: Any) -> int:
    if ball > 0 or ball < 0:
        return 1 if ball > 0 else -1
    raise _GiveUp


def _integer_factors(n: Any) -> list[tuple[Any, int]]:
    """Small primes, and what is left. That need not be prime."""
    factors, prime = [], 2
    while n > 1 and prime < 1000:
        n, times = gmpy2.remove(n, prime)
        factors += [(prime, times)] * (times > 0)
        prime = gmpy2.next_prime(prime)
    times = 1
    while n > 1 and gmpy2.is_square(n):
        n, times = gmpy2.isqrt(n), 2 * times
    return factors + [(n, times)] * (n > 1)


class _Expander:
    """An atom is pi, an `integer`, a `sum` (a positive form), `exp` of a monomial, or `log`: |log| of an atom."""

    def __init__(self) -> None:
        self.numbering: dict[tuple[str, Hashable], int] = {}
        self.atoms: list[tuple[str, Any]] = []
        self.balls: list[Any] = []
        self.forms: dict[Any, Form] = {}
        self.work = 0

    def atom(self, kind: str, content: Hashable, ball: Any) -> int:
        if (kind, content) not in self.numbering:
            self.numbering[kind, content] = len(self.atoms)
            self.atoms.append((kind, content))
            self.balls.append(ball)
        return self.numbering[kind, content]

    def ball(self, form: Form) -> Any:
        terms = (prod((self.balls[a] ** _arb(e) for a, e in monomial), start=_arb(c)) for monomial, c in form.items())
        return sum(terms, _arb(0))

    def form(self, x: Any) -> Form:
        if getattr(x, "name", "") == "enclosure":
            raise _GiveUp
        if hasattr(x, "denominator"):
            return _scale(ONE, mpq(x))
        if x not in self.forms:
            self.forms[x] = self.apply(x.name, [self.form(arg) for arg in x.args])
        return self.forms[x]

    def apply(self, name: str, args: list[Form]) -> Form:
        match name, args:
            case "add", _:
                return _add(*args)
            case "mul", _:
                return reduce(self.multiply, args)
            case "exp", [x]:
                return self.exp(x)
            case "log", [x]:
                return self.log(x)
            case "pow", [base, exponent] if set(exponent) <= {()}:
                return self.power(base, exponent.get((), mpq(0)))
            case "pow", [base, exponent]:
                return self.exp(self.multiply(exponent, self.log(base)))
        return self.monomial([(self.atom("pi", None, _arb(0).pi()), mpq(1))])

    def monomial(self, powers: list[tuple[int, Any]]) -> Form:
        """The product, with whole powers of integers and positive whole powers of sums multiplied out."""
        self.work += 1
        exponents: dict[int, Any] = {}
        for atom, exponent in powers:
            exponents[atom] = exponents.get(atom, 0) + exponent
        coefficient, sums = mpq(1), []
        for atom, exponent in exponents.items():
            (kind, content), whole = self.atoms[atom], int(exponent // 1)
            if kind == "integer" or (kind == "sum" and whole > 0):
                if abs(whole) * (content.bit_length() if kind == "integer" else 100) > MAX_EXPONENT:
                    raise _GiveUp
                exponents[atom] -= whole
                if kind == "integer":
                    coefficient *= mpq(content) ** whole
                else:
                    sums += [dict(content)] * whole
        if self.work > MAX_WORK:
            raise _GiveUp
        return reduce(self.multiply, sums, {tuple(sorted(p for p in exponents.items() if p[1])): coefficient})

    def multiply(self, a: Form, b: Form) -> Form:
        return _add(*(_scale(self.monomial([*m, *n]), c * d) for m, c in a.items() for n, d in b.items()))

    def factors(self, form: Form) -> list[tuple[int, Any]]:
        """Powers of atoms whose product is the absolute value of the form."""
        sign = _sign(self.ball(form))
        first = min(form)
        scale, powers = abs(form[first]), list(first)
        if len(form) > 1:
            unit = _scale(form, sign / scale)
            powers = [(self.atom("sum", frozenset(unit.items()), self.ball(unit)), mpq(1))]
        for part, direction in ((scale.numerator, 1), (scale.denominator, -1)):
            powers += [(self.atom("integer", n, _arb(n)), mpq(k * direction)) for n, k in _integer_factors(part)]
        return powers

    def power(self, base: Form, exponent: Any) -> Form:
        negative = exponent % 2 == 1 and _sign(self.ball(base)) < 0
        return _scale(self.monomial([(a, e * exponent) for a, e in self.factors(base)]), -1 if negative else 1)

    def log(self, form: Form) -> Form:
        if self.ball(form).contains(1) and self.vanishes(_add(form, {(): mpq(-1)})):
            return {}
        return _add(*(_scale(self.log_of_atom(atom), exponent) for atom, exponent in self.factors(form)))

    def log_of_atom(self, atom: int) -> Form:
        kind, content = self.atoms[atom]
        if kind == "exp":
            return {content: mpq(1)}
        ball = self.balls[atom].log()
        return {((self.atom("log", atom, abs(ball)), mpq(1)),): mpq(_sign(ball))}

    def exp(self, form: Form) -> Form:
        powers = []
        for monomial, coefficient in form.items():
            match monomial:
                case ((atom, 1),) if self.atoms[atom][0] == "log":
                    inner = self.atoms[atom][1]
                    powers.append((inner, coefficient * _sign(self.balls[inner].log())))
                case _:
                    powers.append((self.atom("exp", monomial, self.ball({monomial: 1}).exp()), coefficient))
        return self.monomial(powers)

    def vanishes(self, form: Form, squarings: int = MAX_SQUARINGS) -> bool:
        """Clears the sums out of the denominators, and then out of square roots, outermost first."""
        while below := [a for monomial in form for a, e in monomial if e < 0 and self.atoms[a][0] == "sum"]:
            form = self.multiply(form, {((max(below), mpq(1)),): mpq(1)})
        roots = {p for monomial in form for p in monomial if p[1] == mpq(1, 2) and self.atoms[p[0]][0] == "sum"}
        if not (roots and squarings):
            return not form
        rooted = {monomial: c for monomial, c in form.items() if max(roots) in monomial}
        rest = _add(form, _scale(rooted, -1))
        # Two numbers of opposite signs cancel exactly if their squares are equal.
        opposite = bool(rest) and self.ball(rooted) * self.ball(rest) < 0
        squares = _add(self.multiply(rooted, rooted), _scale(self.multiply(rest, rest), -1))
        return opposite and self.vanishes(squares, squarings - 1)
