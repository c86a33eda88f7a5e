"""The kernel's proof of a constraint, from its reasons. Nested sums become one step, and unused steps cost nothing."""

from __future__ import annotations

from functools import reduce
from operator import mul
from typing import Any, NamedTuple

from derive.kernel import TRUTH, Fact, antisymmetry, assume, combine, discharge, multiply, square
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, ge, negate
from derive.kernel.nodes import ONE, Monomial, Node, Poly, Rational, as_poly, by_key, linear
from derive.prover.engines.algebra.constraints import Constraint, Polynomial, constant_of, to_rational

_UNIT = ONE.terms[()]


class Written(NamedTuple):
    """`fact` compares `scale` times the polynomial with 0, at least as strictly, or is truth or falsehood."""

    fact: Fact
    scale: Rational = _UNIT


class Transcript:
    def __init__(self, atoms: list[Node]) -> None:
        self.atoms = atoms
        self._integers = frozenset(slot for slot, atom in enumerate(atoms) if atom.integer)
        self._merging = any(atom.op in ("exp", "indicator") for atom in atoms)
        self._monomials: dict[tuple, Monomial] = {}
        self._written: dict[Constraint, Written] = {}

    def fact(self, c: Constraint) -> Fact:
        return self._of(c).fact

    def poly(self, p: Polynomial) -> Poly:
        if self._merging:
            factors = ([as_poly(atom) for atom in self._monomial(exponents)] for exponents in p.monoms())
            return linear([(to_rational(c), reduce(mul, f, ONE)) for f, c in zip(factors, p.coeffs(), strict=True)])
        return Poly({self._monomial(exponents): to_rational(c) for exponents, c in p.terms()})

    def _monomial(self, exponents: tuple) -> Monomial:
        if (found := self._monomials.get(exponents)) is None:
            atoms = [atom for atom, count in zip(self.atoms, exponents, strict=True) if count for _ in range(count)]
            found = self._monomials[exponents] = tuple(sorted(atoms, key=by_key))
        return found

    def _scale(self, c: Constraint) -> Rational:
        """The kernel reads p > 0 as p - 1 >= 0 where p is an integer, so such a polynomial is made a fraction."""
        if self._integers and c.op != "eq" and c.degrees and c.degrees.keys() <= self._integers:
            return 1 / to_rational(2 * sum(map(abs, c.poly.coeffs())))
        return _UNIT

    def _of(self, c: Constraint) -> Written:
        if (found := self._written.get(c)) is None:
            found = self._written[c] = self._write(c)
        return found

    def _write(self, c: Constraint) -> Written:
        match c.rule:
            case "given":
                make, *premises = c.grounds
                return Written(make(*map(self.fact, premises)))
            case "case":
                scale = self._scale(c)
                return Written(assume(o.BUILD[c.op](self.poly(c.poly) * scale)), scale)
            case "square":
                return Written(square(self.poly(c.grounds[0])))
            case "later":
                return self._of(c.spelled_out())
            case "denied":
                case, scale = self._of(c.grounds[0])
                return Written(discharge(case.formula, self.fact(c.grounds[1])), scale)
            case "product":
                return self._product(*c.grounds)
            case "enclosed":
                return self._enclosed(*c.grounds)
        return self._sum(c)

    def _product(self, first: Constraint, second: Constraint) -> Written:
        a, b = self._factor(first), self._factor(second)
        for c, one, other in ((first, a, b), (second, b, a)):
            if one.fact.formula is FALSE or other.fact.formula is FALSE:
                return one if one.fact.formula is FALSE else other
            if one.fact.formula is TRUE:
                value = self.poly(c.poly).value
                return Written(other.fact, other.scale / value) if value else Written(TRUTH)
        return Written(multiply(a.fact, b.fact), a.scale * b.scale)

    def _factor(self, c: Constraint) -> Written:
        fact, scale = written = self._of(c)
        if fact.formula.op == "eq":
            return self._nonnegative(written)
        if fact.formula.op == "gt" and scale > (small := self._scale(c)):
            return Written(combine([(small / scale, fact)]), small)
        return written

    @staticmethod
    def _nonnegative(written: Written, weight: Rational = _UNIT) -> Written:
        """A comparison, times a weight, as exactly "at least 0"."""
        fact = written.fact
        if fact.formula.op == "ge" and weight == 1:
            return written
        denial = negate(ge(fact.formula.args[0] * weight))
        return Written(discharge(denial, combine([(weight, fact), (1, assume(denial))])), written.scale * weight)

    def _enclosed(self, first: Constraint, second: Constraint) -> Written:
        a, b = self._of(first), self._of(second)
        if not (a.fact.formula.args and b.fact.formula.args):
            return b if b.fact.formula is FALSE else a
        above, below = self._nonnegative(a), self._nonnegative(b, a.scale / b.scale)
        return Written(antisymmetry(above.fact, below.fact, above.fact.formula.args[0]), a.scale)

    def _sum(self, c: Constraint) -> Written:
        scale, weights = self._scale(c), self._flattened(c)
        parts, slack = [], False
        for part, weight in weights.items():
            fact, own = Written(TRUTH) if part.rule == "constant" else self._of(part)
            if fact.formula is FALSE:
                return Written(fact)
            if fact.formula is TRUE:
                slack = slack or part.op != "eq"
            elif weight:
                factor = to_rational(weight) if hasattr(weight, "denominator") else self._weight(weight)
                parts.append((factor if own == scale else factor * (scale / own), fact))
        if not slack or c.poly.is_constant():
            return Written(combine(parts), scale)
        # The kernel adds no constants, so the sum with one follows by contradiction.
        goal = o.BUILD[c.op](self.poly(c.poly) * scale)
        if goal is TRUE or goal is FALSE:
            return Written(TRUTH if goal is TRUE else combine(parts))
        denial = negate(goal)
        return Written(discharge(denial, combine([*parts, (1, assume(denial))])), scale)

    def _weight(self, weight: Polynomial) -> Poly | Rational:
        return to_rational(constant_of(weight)) if weight.is_constant() else self.poly(weight)

    def _flattened(self, c: Constraint) -> dict[Constraint, Any]:
        """The weight of each constraint under the sum that is not a sum itself."""
        order: dict[Constraint, Any] = {}

        def visit(node: Constraint) -> None:
            if node not in order:
                for _, part in terms_of(node):
                    visit(part)
                order[node] = 0

        def terms_of(node: Constraint) -> Any:
            if node.rule == "later":
                return ((1, node.spelled_out()),)
            return node.grounds if node.rule == "sum" else ()

        visit(c)
        order[c] = 1
        for node in reversed(order):
            for weight, part in terms_of(node):
                order[part] += order[node] * weight
        return {node: weight for node, weight in order.items() if node.rule not in ("sum", "later")}
