"""Gives a formula's value as a term, or says why it has no certain one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import prod

from derive.papers.math import calculus, densities, linear, logic, means, operators, ranges
from derive.papers.math.atoms import (
    Atom,
    atom_of,
    bracket_of,
    is_capital,
    is_multiple,
    is_of_a_matrix,
    is_transposed,
    letter_of,
    listed,
    without_last_script,
)
from derive.papers.math.coordinates import note_coordinates
from derive.papers.math.items import Item, Items, Unread, show, walk
from derive.papers.math.notation import font_of
from derive.papers.math.sorts import evident_sort
from derive.papers.math.symbols import HOLE, Symbols, form_of, holes, member
from derive.papers.math.syntax import (
    EMPTY,
    STRETCHED,
    TRACES,
    MathNode,
    bound_names,
    free_names,
    inside_of,
    nodes,
    parse,
)
from derive.papers.math.values import (
    IDENTITY,
    RANKS,
    RowVector,
    Value,
    added,
    entrywise,
    mapped,
    product,
    rank,
    transposed,
    untransposed,
)
from derive.terms import ONE, ZERO, InputError, Num, Op, Sym, Term, indicator, num, op

_INDICATORS = {"𝟙", "𝟏", "𝕀", "𝐈", "I", "Ind", "1", "ℐ", "χ", "ind"}
# These are indicators only of a relation.
_PLAIN_ONES = {"1", "I", "ℐ", "χ"}
# These depend on a variable's distribution, and not on its value.
_OF_DISTRIBUTIONS = {"sd", "std", "cov", "corr", "median"}
_AMOUNTS = set("αβγδεϵηθλμρσ")
_OPERATOR_WORDS = {"Let", "Set", "Define", "Tr", "Trace", "Diag", "Rank", "Vol", "Var", "Cov", "Re", "Im", "Pr", "Ent"}
_VAGUE = {"const", "constant", "cst", "cte", "stuff", "something"}
_ROUNDING = {"⌊⌋": "floor", "⌈⌉": "ceil"}
_NOT_NUMBERS = {"list": "a list", "such": "a condition", "relation": "a relation", "quantifier": "a quantifier"}
_NOT_NUMBERS |= {"table": "a matrix of entries", "empty": "a side with no formula", "not": "a negation"}
_UNIT = re.compile(r"[a-z]+|[kMGm]?(?:Hz|[AJKNVWB])")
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
                return self.run(node)
            case "product":
                return self.product(node)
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

    def run(self, node: MathNode) -> Value:
        for position, kid in enumerate(node.kids[:-1]):
            following = node.kids[position + 1]
            if calculus.is_quotient(kid) and following.text == "()":
                raise Unread("a bracket after a derivative, which may be a factor or a point")
            is_bracketed_mean = kid.kind == "operator" and kid.text == "E" and kid.kids[2].text == "()"
            if is_bracketed_mean and kid.kids[2].kids[0].kind == "sum" and bracket_of(following):
                raise Unread("a factor that may stand inside or outside a mean")
            if not calculus.is_quotient(kid) and (found := calculus.leibniz(kid)):
                before, rest = node.kids[:position], node.kids[position + 1 :]
                if rest[0].kind == "group" and any(found[0][0][0].text in free_names(each) for each in rest[1:]):
                    raise Unread("a factor that may stand inside or outside a derivative")
                slope = calculus.differentiated(self, _run_of(rest), found[0])
                return product([*([self.value(_run_of(before))] if before else []), slope])
        factors: list[MathNode] = []
        for kid in node.kids:
            if factors and factors[-1].text in _INDICATORS and kid.kind == "group" and _is_event(factors[-1], kid):
                factors[-1] = MathNode("group", "⟦⟧", kid.kids, factors[-1].items + kid.items)
            elif factors and kid.kind == "number" and factors[-1].kind == "number":
                raise Unread("two numerals side by side")
            elif factors and _is_mixed_number(factors[-1], kid):
                raise Unread(f"{factors[-1].text} before a fraction may be a mixed number or a product")
            elif factors and kid.text == "{}" and (atom := atom_of(factors[-1])) and _takes_braces(atom):
                factors.append(replace(kid, text="()"))
            else:
                factors.append(kid)
        factors = self.usage.factors(replace(node, kids=tuple(factors)), self.region)
        if len(factors) > 1 and any(_is_word(factor) for factor in factors[:-1]):
            raise Unread("a named operator without brackets")
        if any(_may_be_big_operator(factor, factors[k + 1 :]) for k, factor in enumerate(factors)):
            raise Unread("Σ or Π with an index, which may stand for \\sum or \\prod")
        if any(_pushes_forward(*pair) for pair in pairwise(factors)):
            raise Unread("a pushforward")
        self.usage.refuse_operators(factors, self.region)
        values = self.multiplied(factors)
        last = factors[-1].items[0]
        is_name = len(factors) > 1 and last.kind == "name" and factors[-1].kind in ("symbol", "scripts")
        if is_name and _UNIT.fullmatch(last.text) and not set().union(*map(free_names, factors[:-1])) - {"π"}:
            raise Unread(f"{last.text} may be a unit")
        bold = [k for k, each in enumerate(factors) if each.kind == "symbol" and font_of(each.text) == "BOLD"]
        if sum(not rank(values[k]) for k in bold) > 1:
            raise Unread("bold symbols that are compared as numbers, and multiplied as matrices or vectors may be")
        arrays = [position for position, value in enumerate(values) if rank(value)]
        for position in range(arrays[0], len(factors)) if arrays else ():
            # A number is written before the arrays that it scales.
            if position not in arrays and (atom := atom_of(factors[position])) and not _is_plain_number(atom):
                is_between = position < arrays[-1] and letter_of(atom.name).isupper()
                is_operand = is_capital(factors[position - 1]) and rank(values[position - 1]) > 0
                if is_between or is_operand or not self.usage.is_number(atom, self.region):
                    raise Unread(f"{atom.name} stands after a vector or a matrix, and may be one too")
        if arrays and any(factor.kids[-1].text == "T" for factor in factors[: arrays[0]] if factor.kind == "scripts"):
            raise Unread("a superscript T that may be a power or a transpose")
        if len(factors) > 1 and isinstance(values[-2], RowVector) and is_transposed(factors[-2]) and rank(values[-1]):
            pair = without_last_script(factors[-2]), factors[-1]
            note_coordinates(self, untransposed(product(values[-2:])), *pair)
        return product(values)

    def multiplied(self, factors: Sequence[MathNode]) -> list[Value]:
        """An opaque part that holds vectors or matrices may be one itself, and so must keep its place."""
        values = [self.value(factor) for factor in factors]
        pairs = zip(factors, values, strict=True)
        unsure = [node for node, value in pairs if not rank(value) and _is_opaque(value) and self.holds_arrays(node)]
        if unsure and len(unsure) + sum(bool(rank(value)) for value in values) > 1:
            raise Unread(f"{show(unsure[0].items)} may be a number, a vector or a matrix")
        return values

    def holds_arrays(self, node: MathNode) -> bool:
        if node.text in ("||", "⟨⟩", "P", "det"):
            return False
        if any(item.kind == "unknown" or item.text in ("⊤", "′", "T") for item in walk(node.items)):
            return True
        sorts = {
            self.usage.answer("sort", name + end, self.region, 1) for name in free_names(node) for end in ("", "_")
        }
        return bool(sorts & {"vector", "matrix", "both"})

    def product(self, node: MathNode) -> Value:
        result = self.value(node.kids[0])
        if "⊙" in node.text and any(sum(map(self.is_array, self.usage.factors(k, self.region))) > 1 for k in node.kids):
            raise Unread("whether a matrix product or ⊙ comes first")
        heads = (each for kid in node.kids[:-1] if kid.kind == "run" for each in kid.kids[:-1])
        if any(not calculus.is_quotient(each) and calculus.leibniz(each) for each in heads):
            raise Unread("a factor that may stand inside or outside a derivative")
        if set(node.text) == {"·"}:
            self.multiplied(node.kids)
        is_starred = any(item.text == "*" for item in node.items)
        if is_starred and any(
            kid.kind == "symbol" and self.usage.is_function(kid.text, self.region) for kid in node.kids
        ):
            raise Unread("a star that may be a convolution")
        for sign, kid in zip(node.text, node.kids[1:], strict=True):
            if sign == "⊙":
                result = entrywise(partial(op, "mul"), result, linear.array(self, kid))
                continue
            if sign == "·":
                right = self.value(kid)
                dotted = all(rank(v) == 1 and not isinstance(v, RowVector) for v in (result, right))
                if dotted and any(item.text in ("×", "*") for item in node.items):
                    raise Unread("a product of vectors that need not be the inner one")
                result = product([transposed(result) if dotted else result, right])
                continue
            first, *others = self.usage.factors(kid, self.region)
            if others and others[0].text not in ("∑", "∏"):
                raise Unread(f"how much of {show(kid.items)} is under the slash")
            result = product([mapped(result, partial(_over, self.number(first))), *map(self.value, others)])
        return result

    def is_array(self, node: MathNode) -> bool:
        return bool(rank(self.value(node)))

    def form(self, node: MathNode) -> Value:
        first, last = node.kids[0], node.kids[-1]
        match node.text:
            case "frac":
                if calculus.is_quotient(node):
                    return self.or_opaque(node, lambda: calculus.quotient(self, node))
                if calculus.leibniz(node) or self.may_be_variation(first.items, last.items):
                    raise Unread("a derivative with no clear operand")
                return mapped(self.value(first), partial(_over, self.number(last)))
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
        (inside,) = node.kids
        if node.text == "[]" and (inside.kind == "number" or inside.text == "frac") and not free_names(inside):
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
        if base.kind == "group" and scripts[0].text == "+" and not self.is_array(base):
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
        is_indicator = atom.name in _INDICATORS - _PLAIN_ONES or (
            atom.name in _PLAIN_ONES and any(each.kind == "relation" for index in atom.below for each in nodes(index))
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
            return self.or_opaque(node, lambda: indicator(ranges.membership(self, *atom.arguments, *atom.below)))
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
        sort = self.sort(atom)
        if atom.arguments and (atom.name.lower() in _OF_DISTRIBUTIONS or (atom.name, node.text) == ("P", "[]")):
            return self.opaque(node.items, sort)
        if atom.name in ("N", "𝒩") and [each.text in ("0", "μ") for each in atom.arguments or ()][:2] == [True, False]:
            raise Unread("a distribution")
        if atom.name.lower() in _VAGUE:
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
        """The name of the function that an atom is a value of, its arguments, and the powers that are left over."""
        pattern, below, powers = atom.name + self.drawn.get(atom.name, ""), list(atom.below), list(atom.above)
        arguments: list[Term] = []
        joined = MathNode("run", "", atom.below, tuple(item for index in below for item in index.items))
        if is_multiple(joined) and self.usage.votes["indices", atom.name, self.region[:2]].keys() == {"one"}:
            below = [joined]
        if (
            below
            and all(index.kind == "number" for index in below)
            and not self.usage.answer("indexed", atom.name, self.region)
        ):
            pattern, below = f"{pattern}_{','.join(index.text for index in below)}", []
        elif atom.name in ("μ", "σ") and [index.text for index in below] in (["X"], ["Y"], ["Z"]):
            # It is a number that belongs to the variable, and no function of the variable's value.
            pattern, below = f"{pattern}_{below[0].text}", []
        has_parts = sort in ("vector", "matrix", "point") or atom.arguments is not None
        is_vector = atom.arguments is None and not atom.below and bool(self.variable(atom.name).shape)
        is_other = self.is_namesake(atom)
        if (
            not is_vector
            and not is_other
            and self.is_point(atom.name)
            and ((has_parts and not atom.below) or (atom.name in self.bound and (atom.below or has_parts)))
        ):
            pattern, arguments = HOLE + pattern.removeprefix(atom.name), [self.variable(atom.name)]
        upper: list[MathNode] = []
        while powers and self.is_index(atom, powers[0], sort):
            script = powers.pop(0).kids[0]
            upper += listed(script.kids[0] if script.text == "()" else script)
        if upper and not arguments and atom.name in self.bound and not is_other:
            pattern, arguments = HOLE, [self.variable(atom.name)]
        for form, indices in (("[{}]", below), ("^[{}]", upper), ("({})", atom.arguments or ())):
            # `X_{(1)}` is the least of the sample, and not its first member.
            is_ranked = indices is below and any(
                each.text in ("()", "[]") and len(listed(each.kids[0])) == 1 for each in below
            )
            pattern += form.format(f"({holes(len(indices))})" if is_ranked else holes(len(indices))) if indices else ""
            arguments += (
                self.opaque(each.items) if indices is below and _may_be_two(each) else self.argument(each)
                for each in indices
            )
        return pattern, arguments, powers

    def is_namesake(self, atom: Atom) -> bool:
        """Whether `x_k` under a binder of `x` is a point of its own, as in `min_x ‖x - x_k‖`, and no part of `x`."""
        if atom.name not in self.bound or atom.arguments is not None or not (atom.below or atom.above):
            return False
        terms = (node.kids for node in nodes(self.formula) if node.kind == "sum")
        bare = MathNode("symbol", atom.name)
        return any(bare in kids and atom in map(atom_of, kids) for kids in terms) or (
            bool(self.bound[atom.name].shape) and self.is_vector(atom)
        )

    def is_index(self, atom: Atom, script: MathNode, sort: str) -> bool:
        """An index is the safer reading: whatever is proved of `x[k]` holds of `x**k` too."""
        inside = script.kids[0]
        if script.kind == "!" or (self.bound.get(atom.name) and not self.is_point(atom.name)):
            return False
        if inside.text == "()":
            # Nobody counts with `1 - α`.
            is_amount = inside.kids[0].kind == "sum" and any(name in _AMOUNTS for name in free_names(inside))
            # Nor on a symbol that is compared as a number, and never has a lone index in brackets.
            is_number = self.usage.answer("sort", atom.key, self.region, widest=2) == "scalar" and not atom.below
            is_number = is_number and bool(self.usage.answer("bare", atom.key, self.region, widest=2))
            is_amount |= is_number and not self.usage.answer("bracketed index", atom.name, self.region, widest=1)
            return not is_amount and not any(each.kind in ("form", "product", "operator") for each in nodes(inside))
        has_indices = (
            self.usage.answer("superscript", Atom(atom.name, atom.below).key, self.region, widest=2) == "index"
        )
        if inside.kind == "number":
            if has_indices and inside.text not in ("0", "1"):
                raise Unread(f"{atom.name}^{inside.text} may have an index or a power")
            return bool(has_indices)
        if inside.kind in ("form", "product", "operator") or inside.text.startswith("-"):
            return False
        if inside.kind == "sum" and _AMOUNTS & free_names(inside):
            return False
        # A policy is no exponent, and nor is what labels the same letter where that is applied.
        has_indices |= any(letter_of(name) == "π" for name in free_names(inside)) and inside.kind != "run"
        has_indices |= bool(self.usage.answer("labelled", f"{atom.name} {script.text}", self.region, widest=1))
        has_indices |= bool(self.usage.answer("superscripts", atom.name, self.region, widest=2))
        has_indices |= inside.text != "T" and bool(self.usage.answer("iterate", atom.key, self.region, widest=2))
        is_coordinate = bool(atom.below) and self.usage.answer("sort", atom.name, self.region, widest=2) == "vector"
        has_indices |= is_coordinate and not self.usage.answer("bare", atom.key, self.region, widest=5)
        if has_indices or sort != "scalar" or atom.arguments is not None or inside.kind == "list":
            return True
        return not self.usage.answer("bare", atom.key, self.region, widest=2) or (
            bool(atom.below) and letter_of(atom.name).isupper()
        )

    def argument(self, node: MathNode) -> Term:
        """A number or a vector is passed as itself, and anything else by a real number that names it."""
        try:
            inside = node.kids[0] if node.text == "()" else node
            if inside.kind == "such" or (inside.kind == "list" and inside is not node):
                shape = f" {inside.text[0]} ".join(holes(len(listed(kid))) for kid in inside.kids)
                return member(
                    f"({shape.replace(' ,', ',')})",
                    [self.argument(each) for kid in inside.kids for each in listed(kid)],
                )
            factors = self.usage.factors(node, self.region)
            if len(factors) == 1 and (atom := atom_of(factors[0])) and not is_transposed(factors[0]):
                if atom == Atom(atom.name) and (atom.name != "e" or "e" in self.bound):
                    return self.variable(atom.name)
                if self.is_vector(atom):
                    return self.passed(node)
                pattern, arguments, powers = self.pattern(atom, self.sort(atom) if atom.above else "point")
                if not powers:
                    return member(pattern, arguments)
            return self.passed(node)
        except Unread:
            return self.opaque(node.items)

    def passed(self, node: MathNode) -> Term:
        value = self.value(node)
        if isinstance(value, RowVector) or rank(value) == 2:
            raise Unread("a matrix as an argument")
        return value


def _is_plain_number(atom: Atom) -> bool:
    """A vector has no square."""
    return is_of_a_matrix(atom) or (letter_of(atom.name).islower() and [each.text for each in atom.above] == ["2"])


def _takes_braces(head: Atom) -> bool:
    return len(head.name) > 2


def _is_opaque(value: Value) -> bool:
    """So is what a sum, a product, a power or a mean makes of such a part."""
    if isinstance(value, Op) and value.name in ("add", "neg", "mul", "E"):
        return any(map(_is_opaque, value.args))
    if isinstance(value, Op) and value.name in ("at", "pow", "div"):
        return _is_opaque(value.args[0])
    return isinstance(value, Sym) and form_of(value) == "opaque"


def _may_be_two(index: MathNode) -> bool:
    """`it + 1` may be `i` and `t + 1`."""
    return (
        index.kind == "sum" and index.kids[0].kind == "run" and all(kid.kind == "symbol" for kid in index.kids[0].kids)
    )


def _run_of(factors: Sequence[MathNode]) -> MathNode:
    return parse(tuple(item for factor in factors for item in factor.items))


def _integer(value: Value) -> int | None:
    match value:
        case Num(number) if number.denominator == 1:
            return int(number)
        case Op("neg", (Num(number),)) if number.denominator == 1:
            return -int(number)
    return None


def _is_mixed_number(whole: MathNode, fraction: MathNode) -> bool:
    return fraction.text == "frac" and all(each.text.isdecimal() for each in (whole, *fraction.kids))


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


def _over(bottom: Term, top: Term) -> Term:
    return op("div", top, bottom)


def _names_an_event(index: MathNode) -> bool:
    """As in `1_A`, where `1_n` is a vector."""
    atom = atom_of(index)
    return inside_of(index).kind in ("relation", "join") or (atom is not None and letter_of(atom.name) in "ABE")


def _is_event(head: MathNode, group: MathNode) -> bool:
    """After a plain `1` or `I`, only a relation makes an indicator."""
    return group.text in ("()", "[]", "{}") and (
        head.text not in _PLAIN_ONES or group.kids[0].kind in ("relation", "join")
    )


def _may_be_big_operator(node: MathNode, after: Sequence[MathNode]) -> bool:
    atom = atom_of(node.kids[0] if node.kind == "call" else node)
    if not atom or atom.name not in ("Σ", "Π"):
        return False
    indices = {name for index in atom.below for name in bound_names(index)}
    operands = [*after, *node.kids[1:]] if node.kind == "call" else after
    has_range = any(index.kind == "relation" for index in atom.below)
    return has_range or any(indices & free_names(each) for each in operands)


def _pushes_forward(first: MathNode, second: MathNode) -> bool:
    """`X_* P` is the law of `X`, while `x_* y` is a product."""
    starred = any(item.text == "_" and item.parts and show(item.parts[0]).endswith("*") for item in first.items)
    atom = atom_of(second)
    return starred and first.items[0].text != "‖‖" and atom is not None and letter_of(atom.name) in "PQμνξ"


def _is_word(node: MathNode) -> bool:
    return (
        node.kind == "symbol"
        and node.text.isascii()
        and node.text.isalpha()
        and (node.text.islower() or node.text in _OPERATOR_WORDS)
        and len(node.text) > 1
    )
