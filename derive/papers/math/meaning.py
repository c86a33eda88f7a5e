"""Gives a formula's value as a term, or says why it has no certain one."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import prod

from derive.papers.math import (
    calculus,
    densities,
    families,
    information,
    linear,
    logic,
    means,
    operators,
    products,
    ranges,
)
from derive.papers.math.atoms import Atom, atom_of, is_capital, is_transposed, letter_of, listed, without_last_script
from derive.papers.math.items import UNSURE, Item, Items, Unread, show
from derive.papers.math.names import member
from derive.papers.math.products import INDICATORS, PLAIN_ONES
from derive.papers.math.sorts import evident_sort
from derive.papers.math.spellings import TRACES
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import EMPTY, STRETCHED, MathNode, free_names, inside_of, nodes
from derive.papers.math.values import (
    IDENTITY,
    RANKS,
    RowVector,
    Value,
    added,
    divided,
    mapped,
    rank,
    transposed,
    untransposed,
)
from derive.terms import ONE, ZERO, InputError, Num, Op, Term, indicator, num, op

# These depend on a variable's distribution, and not on its value.
_OF_DISTRIBUTIONS = {"sd", "std", "cov", "corr", "median", "bias"}
_DIVERGENCE = re.compile(r"([dD]_)?(KL|kl|TV)")
_VAGUE = {"const", "constant", "cst", "cte", "stuff", "something"}
_ROUNDING = {"⌊⌋": "floor", "⌈⌉": "ceil"}
_NOT_NUMBERS = {"list": "a list", "such": "a condition", "relation": "a relation", "quantifier": "a quantifier"}
_NOT_NUMBERS |= {"table": "a matrix of entries", "empty": "a side with no formula", "not": "a negation"}
MAX_DIGITS = 100


class Interpreter(Symbols):
    def number(self, node: MathNode) -> Term:
        value = self.value(node)
        if isinstance(value, RowVector) or value.shape:
            raise Unread(f"{show(node.items)} is used as a vector or a matrix elsewhere, and here as a number")
        return value

    def condition(self, node: MathNode) -> Term:
        return logic.condition(self, node)

    def count(self, term: Term) -> Term:
        ranges.require_integer(self, term)
        return term

    def or_opaque(self, node: MathNode, read: Callable[[], Value]) -> Value:
        """For a part that surely has a value, whatever its inside means."""
        implied, stretched = len(self.implied), set(self.stretched)
        try:
            return read()
        except (Unread, InputError):
            self.implied[implied:], self.stretched = [], stretched
            return self.opaque(node.items, evident_sort(self.usage, node, self.region) or "scalar")

    def value(self, node: MathNode) -> Value:
        kids = node.kids
        match node.kind:
            case "number":
                if len(node.text) > MAX_DIGITS:
                    raise Unread(f"a numeral of more than {MAX_DIGITS} digits")
                return Num(Fraction(Decimal(node.text)))
            case "symbol" | "scripts" | "call":
                return self.scripted(node)
            case "sum":
                values = [self.value(kid) for kid in kids]
                signed = [
                    mapped(v, partial(op, "neg")) if s == "-" else v for s, v in zip(node.text, values, strict=True)
                ]
                return added(signed)
            case "run":
                return products.side_by_side(self, node)
            case "product":
                return products.with_signs(self, node)
            case "group":
                return self.group(node)
            case "form":
                return self.form(node)
            case "operator":
                return operators.applied(self, node)
            case "opaque":
                return self.opaque(node.items)
            case "table" if node.text.rstrip("*") in ("cases", "dcases"):
                return logic.cases(self, node.items[0].parts[0])
            case "join" if node.text in "∧∨" and all(kid.kind != "sum" for kid in kids):
                if any(each.text == "∨∧"[node.text == "∨"] or "\u0304" in each.text for each in nodes(node)):
                    raise Unread("∧ and ∨ that may join truth values or numbers")
                return op("min" if node.text == "∧" else "max", *map(self.number, kids))
        raise Unread(node.text if node.kind == "raw" else _NOT_NUMBERS.get(node.kind, "sets"))

    def form(self, node: MathNode) -> Value:
        first, last = node.kids[0], node.kids[-1]
        match node.text:
            case "frac":
                if calculus.is_quotient(node):
                    return self.or_opaque(node, lambda: calculus.quotient(self, node))
                if calculus.leibniz(node) or self.may_be_variation(first.items, last.items):
                    raise Unread("a derivative with no clear operand")
                return divided(self.value(first), self.number(last))
            case "sqrt":
                return op("sqrt", self.number(first))
            case "root":
                return _root(self.number(first), self.number(last))
            case "binom":
                return _binomial(self.count(self.number(first)), self.count(self.number(last)))
        raise Unread("an accent over a whole expression")

    def may_be_variation(self, top: Items, bottom: Items) -> bool:
        """As `δf/δx` may. Nobody leaves a factor at the head of both lines of a fraction."""
        if not top or len(bottom) < 2 or top[0] != bottom[0] or bottom[1].kind != "letter":
            return False
        return top[0].text in ("δ", "D", "𝐝", "𝒹") and not self.usage.is_declared(top[0].text, self.region)

    def group(self, node: MathNode) -> Value:
        inside = node.kids[0]
        if node.text == UNSURE:
            written = replace(node, items=inside.items)
            return self.or_opaque(written, lambda: self.guessed(inside.items, self.number(node.kids[1])))
        is_constant = (inside.kind == "number" or inside.text == "frac") and not free_names(inside)
        is_share = inside.text == "/" and [kid.kind for kid in inside.kids] == ["symbol", "number"]
        if node.text == "[]" and (is_constant or is_share):
            raise Unread("square brackets that may round a number down")
        if node.text == "[]" and inside.kind == "relation" and set(inside.text) <= set("<≤=≠≥>"):
            return self.group(replace(node, text="⟦⟧"))
        is_value = inside.kind in ("sum", "run", "product", "form", "operator") or (
            inside.kind == "scripts" and inside.kids[-1].kind == "^" and inside.kids[-1].text.isdecimal()
        )
        if node.text in ("()", "[]", STRETCHED) or (node.text == "{}" and is_value):
            return self.value(inside)
        if node.text in _ROUNDING:
            return op(_ROUNDING[node.text], self.number(inside))
        if node.text == "||":
            return self.size(node)
        if node.text == "‖‖":
            return self.norm(node, ())
        if node.text == "⟦⟧":
            return self.or_opaque(node, lambda: indicator(logic.event(self, inside)))
        if node.text == "⟨⟩" and len(listed(inside)) == 2:
            return self.or_opaque(node, lambda: linear.inner(self, node))
        raise Unread("sets")

    def size(self, node: MathNode) -> Term:
        """The absolute value of a number, or the number of members of a set."""
        if ranges.is_written_set(node.kids[0]) and (head := node.kids[0].kids[0].kids[0]).text in ("∈", "≤", "≤≤"):
            with suppress(Unread, InputError):
                if head.text == "∈" and not ranges.integer_range(self, head.kids[1]):
                    raise Unread("a set that need not be finite")
                test = node.kids[0].kids[0].kids[1]
                return ranges.bind(self, "sum", head, EMPTY, lambda: indicator(logic.event(self, test)))
        first, *others = self.usage.factors(node.kids[0], self.region) if atom_of(node.kids[0]) else (EMPTY,)
        if (atom := atom_of(first)) and not others and self.usage.may_be_set(atom, self.region):
            if self.sort(atom) == "set":
                return ranges.cardinality(self, first)
            if atom.name not in self.bound and not atom.above:
                # It shows no more than that this is not negative.
                pattern, arguments, _ = self.pattern(atom, "point")
                return member(f"|{pattern}|", arguments)
        try:
            is_complex = self.usage.is_about("complex", self.region) or self.usage.has_imaginary_unit(self.region)
            is_complex |= any(self.usage.answer("said", name, self.region, 1) == "other" for name in free_names(node))
            if is_complex and free_names(node):
                raise Unread("a modulus")
            if re.search(r"frac\(∂\^2", show(node.items)) and self.usage.is_about("matrices", self.region, widest=1):
                return self.opaque(node.items)  # It may be the determinant of a Hessian.
            # Beside an inner product, bars around a vector give its length.
            if any(each.text == "⟨⟩" for each in nodes(self.formula)) and rank(value := self.value(node.kids[0])) == 1:
                return op("norm", untransposed(value))
            return op("abs", self.number(node.kids[0]))
        except Unread:
            # Around a matrix they may be its determinant, which can be negative.
            is_matrix = self.usage.is_about("matrices", self.region) and any(map(is_capital, nodes(node)))
            return self.opaque(node.items) if is_matrix else op("abs", self.opaque(node.items))

    def norm(self, group: MathNode, below: Items) -> Term:
        try:
            return linear.norm(self, group, below)
        except (Unread, InputError):
            return op("abs", self.opaque((*group.items, *[Item("script", "_", (below,))] * bool(below))))

    def scripted(self, node: MathNode) -> Value:
        if node.kind == "scripts" and node.kids[0].text in ("[]", "()") and (ends := calculus.between_ends(self, node)):
            return ends
        if is_transposed(node):
            inner_value = self.value(without_last_script(node))
            if rank(inner_value) or node.kids[-1].text == "⊤":
                return transposed(inner_value)
            raise Unread("a superscript T that may be a power or a transpose")
        if atom := atom_of(node):
            return self.atom(atom, node)
        base, *scripts = node.kids
        if (
            base.text == "()"
            and all(each.kind == "′" or each.text in ("′", "′′") for each in scripts)
            and len(names := free_names(base) - {"e"}) == 1
        ):
            return calculus.differentiated(
                self, base, [(Item("letter", names.pop()),)] * sum(len(each.text) for each in scripts)
            )
        if base.text in ("‖‖", "⟨⟩"):
            below = scripts.pop(0).items if scripts[0].kind == "_" else ()
            if base.text == "‖‖":
                return self.raised(self.norm(base, below), scripts, node)
            return self.or_opaque(node, lambda: self.raised(linear.inner(self, base, below), scripts, node))
        if base.kind == "group" and scripts[0].text == "+" and not rank(self.value(base)):
            return self.raised(op("max", self.number(base), num(0)), scripts[1:], node)
        if scripts[0].kind == "_":
            if base.text == "1" and len(scripts) == 1 and _names_an_event(scripts[0].kids[0]):
                return self.or_opaque(node, lambda: indicator(logic.event(self, scripts[0].kids[0])))
            if base.kind == "number":
                raise Unread("a subscript on a numeral")
            return self.opaque(node.items, evident_sort(self.usage, node, self.region) or "scalar")
        return self.raised(self.value(base), scripts, node)

    def raised(self, value: Value, scripts: list[MathNode], node: MathNode) -> Value:
        if any(first.kind == second.kind == "!" for first, second in pairwise(scripts)):
            if len(scripts) == 2 and (n := _integer(value)) is not None and 0 <= n <= MAX_DIGITS:
                return num(prod(range(n, 0, -2)))
            return self.opaque(node.items)
        for script in scripts:
            if isinstance(value, RowVector) or rank(value) == 1:
                raise Unread("a power of a vector")
            if value.shape:
                base = tuple(item for item in node.items if item.parts != (script.items,) or item.text != "^")
                if len(scripts) > 1 or not (found := linear.power(self, value, script.text, base)):
                    return self.opaque(node.items, "matrix")
                value = found
            elif script.kind == "!":
                value = op("factorial", self.count(value))
            else:
                exponent = self.number(script.kids[0])
                value = op("exp", exponent) if value == op("exp", ONE) else op("pow", value, exponent)
        return value

    def atom(self, atom: Atom, node: MathNode) -> Value:
        is_indicator = atom.name in INDICATORS - PLAIN_ONES or (
            atom.name in PLAIN_ONES and any(each.kind == "relation" for index in atom.below for each in nodes(index))
        )
        if is_indicator and atom.name in ("𝕀", "𝐈") and "×" in show(node.items) and atom == Atom(atom.name, atom.below):
            return IDENTITY
        if is_indicator and atom.below and atom.arguments:
            # `𝟙_A(x)` tests whether `x` is in `A`.
            if (
                len(atom.below) > 1
                or len(atom.arguments) > 1
                or atom.above
                or "relation" in (each.kind for each in nodes(atom.below[0]))
            ):
                return self.opaque(node.items)
            point = atom.arguments[0]
            return self.or_opaque(node, lambda: indicator(ranges.membership(self, point, atom.below[0])))
        if (
            is_indicator
            and len(atom.below) == 1
            and not atom.above
            and not (atom.below[0].kind == "symbol" and self.is_vector(atom))
        ):
            return self.or_opaque(node, lambda: indicator(logic.event(self, atom.below[0])))
        is_plain_power = all(script.text == "2" for script in atom.above)
        if (
            atom == Atom("e", (), atom.above)
            and "e" not in self.bound
            and not self.usage.answer("variable", "e", self.region)
            and not self.usage.answer("bracketed index", "e", self.region, widest=2)
            and not (is_plain_power and self.usage.answer("assigned", "e", self.region, widest=2))
        ):
            return self.raised(op("exp", ONE), list(atom.above), node)
        if atom == Atom("π", (), atom.above) and self.usage.is_constant_pi(self.region) and "π" not in self.bound:
            return self.raised(op("pi"), list(atom.above), node)
        holds_i = atom == Atom("i", (), atom.above) or "i" in self.usage.inputs.get((atom.name, self.region[:2]), ())
        if holds_i and "i" not in self.bound and self.usage.has_imaginary_unit(self.region):
            raise Unread("i may be the imaginary unit", "% derive: scalar $i$")
        if atom.name == "𝟎" and not atom.above:
            return ZERO
        if atom.arguments and not atom.below and not atom.above and (known := self.known_function(atom, node)):
            return self.or_opaque(node, known)
        if node.kind == "call" and (entropy := information.quantity(self, *node.kids)):
            return entropy
        sort = self.sort(atom)
        if atom.arguments and (atom.name.lower() in _OF_DISTRIBUTIONS or (atom.name, node.text) == ("P", "[]")):
            return self.opaque(node.items, sort)
        if atom.name in ("N", "𝒩") and [each.text in ("0", "μ") for each in atom.arguments or ()][:2] == [True, False]:
            raise Unread("a distribution")
        if atom.name.lower() in _VAGUE and (
            self.is_fact or not all(atom.name in free_names(s) for s in self.formula.kids)
        ):
            raise Unread(f"{atom.name} may stand for another value in each place")
        if sort == "other":
            raise Unread(f"{atom.name} is no real number, vector or matrix")
        if sort == "set" or atom.name in ("ℝ", "ℕ", "ℤ"):
            raise Unread("sets")
        is_bare_point = atom.name in self.points and atom.arguments is None and not atom.below and sort == "scalar"
        if is_bare_point and self.usage.answer("brackets", atom.name, self.region, widest=4) == "function":
            raise Unread(f"the function {atom.name} is used as a number")
        if sort == "matrix" and letter_of(atom.name) == "I" and atom == Atom(atom.name, atom.below):
            return IDENTITY
        if (
            atom == Atom("I")
            and self.usage.is_about("matrices", self.region)
            and not self.usage.is_declared("I", self.region)
        ):
            raise Unread("I may be the identity matrix, where all else is a number", "% derive: scalar $I$")
        if (
            atom.arguments
            and sort == "scalar"
            and [s.text for s in atom.above] == ["-1"]
            and not self.is_point(atom.name)
        ):
            # An inverse or a reciprocal, it is some function.
            atom = replace(atom, name=atom.name + "⁻¹", above=())
        pattern, arguments, powers = self.pattern(atom, sort)
        if atom == Atom(atom.name, above=tuple(powers)) and not arguments and sort != "matrix":
            value: Term = self.variable(atom.name)
        else:
            value = member(pattern, arguments, RANKS.get(sort, 0))
        self.implied += densities.chain_rule(self, atom, value)
        self.offered += linear.eigenvalue_bound(self, atom, value)
        if atom.arguments and sort == "scalar" and _DIVERGENCE.fullmatch(atom.name) and not self.is_fact:
            self.implied.append(op("ge", value, ZERO))
        if powers and atom.arguments is not None and sort == "scalar" and powers[0].text != "2":
            return self.opaque(node.items)
        return self.raised(value, powers, node)

    def known_function(self, atom: Atom, node: MathNode) -> Callable[[], Value] | None:
        assert atom.arguments
        group = node.kids[1]
        if atom.name in TRACES:
            return lambda: linear.of_matrix(self, "trace", group.kids[0])
        if atom.name.lower() == "cov" and [each.text for each in atom.arguments] == ["∣"]:
            pair, given = listed(atom.arguments[0].kids[0]), atom.arguments[0].kids[-1]
            return (lambda: means.covariance(self, pair[0], pair[-1], given)) if len(pair) <= 2 else None
        if atom.name.lower() == "cov" and len(pair := atom.arguments) <= 2:
            return lambda: means.covariance(self, pair[0], pair[-1])
        if atom.name == "P" and self.usage.is_probability(group.kids[0], self.region):
            return lambda: means.mean(self, MathNode("operator", "P", (EMPTY, EMPTY, group), node.items))
        return None

    def pattern(self, atom: Atom, sort: str) -> tuple[str, list[Term], list[MathNode]]:
        return families.pattern(self, atom, sort)

    def argument(self, node: MathNode) -> Term:
        return families.argument(self, node)


def _integer(value: Value) -> int | None:
    match value:
        case Num(number) if number.denominator == 1:
            return int(number)
        case Op("neg", (Num(number),)) if number.denominator == 1:
            return -int(number)
    return None


def _root(radicand: Term, degree: Term) -> Term:
    """An odd root is defined for negative numbers, where a power is not."""
    if (_integer(degree) or 0) % 2 and isinstance(radicand, Op) and radicand.name == "neg":
        return op("neg", _root(radicand.args[0], degree))
    if (_integer(degree) or 0) % 2 and isinstance(radicand, Num) and radicand.value < 0:
        return op("neg", _root(Num(-radicand.value), degree))
    return op("pow", radicand, op("div", ONE, degree))


def _binomial(top: Term, bottom: Term) -> Term:
    n, k = _integer(top), _integer(bottom)
    if n is not None and k is not None and n >= 0 and not 0 <= k <= n:
        return num(0)
    if n is not None and n < 0:
        raise Unread("a binomial coefficient of a negative number")
    return op("comb", top, bottom)


def _names_an_event(index: MathNode) -> bool:
    """As in `1_A`, where `1_n` is a vector."""
    atom = atom_of(index)
    return inside_of(index).kind in ("relation", "join") or (atom is not None and letter_of(atom.name) in "ABE")
