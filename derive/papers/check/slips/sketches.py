"""A formula as a function of floats, in a model where every vector has one entry and nothing is random.

What holds of all matrices and all random variables holds there too. So the model can compare formulas whose sorts are
not known. What it does not understand is an *unknown*: an arbitrary smooth function, which the `Point` supplies.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Protocol

from derive.papers.check.slips.differences import indices_in
from derive.papers.check.slips.edits import replaced
from derive.papers.check.slips.numerics import Function, integral, least, limit, series
from derive.papers.check.slips.patterns import Pattern
from derive.papers.check.slips.shapes import (
    averages_in,
    density_of,
    drawn_from,
    first_differential,
    floor_in,
    function_in,
    is_derivative,
    is_identity,
    is_plain_power,
    joint_members,
    may_be_operator,
    nested_sums,
    second_differential,
    variable_of,
)
from derive.papers.math.atoms import Atom, atom_of, is_capital, is_transposed, letter_of, listed, subjects
from derive.papers.math.families import is_index
from derive.papers.math.items import Item, Items, Unread, show, walk
from derive.papers.math.meaning import Interpreter
from derive.papers.math.products import INDICATORS
from derive.papers.math.syntax import EXTREMES, MathNode, bound_names, differential, free_names, inside_of, nodes, parse
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep

Bound = Mapping[str, float]
Sketch = Callable[["Point", Bound], float]
NO_VALUE = (ArithmeticError, ValueError, RecursionError)
MAX_TERMS, OUTCOME = 12, "#outcome"
# Stands for infinity.
_FAR, _SOMEWHERE = 1e9, 4

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("log", "ln"), math.log),
    "lg": math.log2,
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
_ORDERS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}
_HALF_LINES = ("> 0", "≥ 0", "∈ ℝ", "")
_TRANSPARENT = {"()", "[]", "{}", "⟮⟯"}
COVARIANCES = ("Cov", "cov", "ℂov")
_LINEAR = {"tr", "Tr", "trace", "E", "𝔼"}


class Point(Protocol):
    def unknown(self, name: str, slots: Sequence[Slot], bound: Bound) -> float: ...

    def variance(self, sketch: Sketch, bound: Bound) -> float: ...

    def members(self, domain: str) -> Sequence[float]: ...

    def slope(self, function: Function, at: float) -> float: ...


# An unknown's index or argument, with its name if it is a lone letter, or one that a numeral shifts.
Slot = tuple[Sketch, str | None]


def _unknown(name: str, slots: Sequence[Slot] = ()) -> Sketch:
    return lambda point, bound: point.unknown(name, slots, bound)


def constant(value: float) -> Sketch:
    return lambda point, bound: value


def _applied(function: Callable[..., float], *parts: Sketch) -> Sketch:
    return lambda point, bound: function(*[part(point, bound) for part in parts])


def _symbol(name: str) -> Sketch:
    return lambda point, bound: bound[name] if name in bound else point.unknown(name, (), bound)


def _product(parts: Sequence[Sketch]) -> Sketch:
    return parts[0] if len(parts) == 1 else lambda point, bound: math.prod([part(point, bound) for part in parts])


def _mean(inner: Sketch) -> Sketch:
    return lambda point, bound: sum(inner(point, {**bound, OUTCOME: at}) for at in (0.3, 0.8)) / 2


def _whole(value: float) -> int:
    if abs(value - round(value)) > 1e-9:
        raise ValueError("a limit is not whole")
    return round(value)


def _choose(top: float, bottom: float) -> float:
    return math.gamma(top + 1) / math.gamma(bottom + 1) / math.gamma(top - bottom + 1)


_NEUTRAL = {**dict.fromkeys("I𝐈𝑰", constant(1)), "𝟎": constant(0)}
_FORMS: dict[str, Callable[..., float]] = {"frac": operator.truediv, "sqrt": math.sqrt, "binom": _choose}


class Sketcher:
    """Sketches the formulas of one place in a paper, and notes the letters that their sums need to be whole.

    endless  series, improper integrals and extremes over the reals take their values
    vectors  each sum from 1 has one term, and these letters are their own entries
    random   a mean or a probability is over two outcomes, on which these letters depend
    slopes   a gradient, and a prime on a function, are derivatives
    laws     probabilities, densities and entropies obey the chain rule
    weighed  a density adds up to 1, and a mean over it is an integral against it
    customs  `x̄` is the average of the `x_i`, what a mean is given changes nothing, and a capital before a sum in
             brackets is a factor
    pattern  whatever fits it takes its value
    """

    def __init__(
        self,
        usage: Usage,
        step: PaperStep,
        log_base: float = math.e,
        endless: bool = False,
        vectors: frozenset[str] = frozenset(),
        random: frozenset[str] = frozenset(),
        slopes: bool = False,
        laws: bool = False,
        weighed: bool = False,
        customs: bool = False,
        pattern: Pattern | None = None,
    ) -> None:
        region, formula = step.clause.region, step.node
        self.spelled_out = {name for fact in step.facts if (name := function_in(fact.node))}
        self.usage, self.region, self.meaning = usage, region, Interpreter(usage, region)
        self.log_base, self.transposes = log_base, any(map(is_transposed, nodes(formula)))
        self.endless, self.vectors, self.random, self.formula = endless, vectors, random, formula
        self.slopes, self.laws, self.pattern, self.chain = slopes, laws, pattern, step.clause.sides
        self.weighed, self.customs, self.meets_a_custom = weighed, customs, False
        # A sum that gives no range has the one that its index has elsewhere in the step.
        ranged = [node for node in nodes(formula) if node.text in (*"∑∏",) and node.kids[0].kind == "relation"]
        self.sets = {node.kids[0].kids[1]: node.kids[:2] for node in ranged if node.kids[0].text == "∈"}
        ranged = [node for node in ranged if len(node.kids[0].kids) == 2 and node.kids[0].text != "≠"]
        self.ranges = {node.kids[0].kids[0]: node.kids[:2] for node in ranged}
        self.averages = dict(averages_in(ranged))
        self.floors = dict(filter(None, map(floor_in, (fact.node for fact in (*step.ignored, *step.facts)))))
        self.starts: set[str] = set()
        self.ends: set[str] = set()
        self._bound: frozenset[str] = frozenset()
        self._made: dict[tuple[int, frozenset[str]], tuple[MathNode, Sketch]] = {}

    def side(self, node: MathNode) -> Sketch:
        """Raises Unread."""
        if node.kind in ("raw", "empty", "list", "such", "relation", "table", "join"):
            raise Unread("no number")
        return self.sketch(node)

    def sketch(self, node: MathNode) -> Sketch:
        if (key := (id(node), self._bound)) not in self._made:
            try:
                self._made[key] = node, self._new(node)
            except Unread:
                self._made[key] = node, self._opaque(node.items)
        return self._made[key][1]

    def _new(self, node: MathNode) -> Sketch:
        kids = node.kids
        if self.pattern and (values := self.pattern.at(node)):
            return self._instance(self.pattern.value, values)
        # A joint law would not add up to 1, so the `q` that weighs keeps its own.
        if self.laws and not (self.weighed and show(node.items[:1]) in "qQ") and (law := self._law(node)):
            return law
        if self.weighed and (drawn := drawn_from(node)):
            return self._unnamed_integral("", drawn[0], self._within(drawn[:1], drawn[1]))
        match node.kind:
            case "number" if re.fullmatch(r"[0-9.]{1,15}", node.text) and node.text.count(".") < 2:
                return constant(float(node.text))
            case "symbol":
                return _NEUTRAL.get(node.text) or self._average(node.text) or _symbol(node.text)
            case "sum":
                signed = [
                    (1 if sign == "+" else -1, self.sketch(kid)) for sign, kid in zip(node.text, kids, strict=True)
                ]
                return lambda point, bound: sum([sign * term(point, bound) for sign, term in signed])
            case "product":
                parts = zip("·" + node.text, map(self.sketch, kids), strict=True)
                return _product([_applied(lambda x: 1 / x, part) if sign == "/" else part for sign, part in parts])
            case "run":
                return self._run(node)
            case "form":
                return self._form(node)
            case "group":
                return self._group(node)
            case "scripts" | "call":
                return self._scripts(node)
            case "operator":
                return self._operator(node)
            case "list" | "such" | "relation" | "join" | "not":
                return self._of_parts(node.kind + node.text, kids)
        raise Unread("no arithmetic")

    def _average(self, name: str) -> Sketch | None:
        self.meets_a_custom |= name in self.averages
        return self.sketch(self.averages[name]) if self.customs and name in self.averages else None

    def _instance(self, formula: MathNode, values: Mapping[str, MathNode]) -> Sketch:
        parts = {name: self.sketch(part) for name, part in values.items() if part.text != name}
        pattern, self.pattern = self.pattern, None
        try:
            inner = self._within([*parts], formula)
        finally:
            self.pattern = pattern
        return lambda point, bound: inner(point, {**bound, **{name: at(point, bound) for name, at in parts.items()}})

    def _law(self, node: MathNode) -> Sketch | None:
        """In terms of one unknown for each set of variables: their joint probability, or their joint entropy."""
        is_call = node.kind == "call" and letter_of(node.kids[0].items[0].text) in "pqPHI"
        if not is_call and (node.kind, node.text) != ("operator", "P"):
            return None
        head = show(node.kids[0].items) if is_call else "P"
        inside = inside_of(node.kids[-1])
        mutual, is_entropy = letter_of(head) == "I", letter_of(head) in "HI"
        own, given = inside.kids if inside.text == "∣" else (inside, None)
        if mutual and own.text not in (";", ":"):
            return None

        def joint(*parts: MathNode | None) -> Sketch:
            members = sorted(
                {each for part in parts if part for each in joint_members(part)}, key=lambda m: show(m.items)
            )
            name = f"{'H' if is_entropy else f'P {head}'} {len(members)}"
            return self._of_parts(name, members) if members else constant(0 if is_entropy else 1)

        if own.text == "∪" and len(own.kids) == 2 and not is_entropy:
            terms = *(joint(each, given) for each in own.kids), joint(*own.kids, given), joint(given)
            return _applied(lambda first, second, both, known: (first + second - both) / known, *terms)
        if mutual:
            terms = *(joint(each, given) for each in own.kids), joint(*own.kids, given), joint(given)
            return _applied(lambda first, second, both, known: first + second - both - known, *terms)
        return _applied(operator.sub if is_entropy else operator.truediv, joint(own, given), joint(given))

    def _opaque(self, items: Items) -> Sketch:
        letters = {item.text for item in walk(items) if item.kind == "letter"}
        return _unknown(f"«{show(items)}»", [(_symbol(name), name) for name in sorted(letters & self._bound)])

    def _of_parts(self, name: str, parts: Sequence[MathNode]) -> Sketch:
        slots: list[Slot] = []
        for part in parts:
            if part.kind == "such" and name.endswith("("):
                own, *given = ([*map(self._slot, listed(kid))] for kid in part.kids)
                slots += [*own, *(slot for each in given for slot in ((constant(len(part.text) + 8), None), *each))]
            else:
                slots.append(self._slot(part))
        return _unknown(name, slots)

    def _slot(self, part: MathNode) -> Slot:
        is_shifted = part.kind == "sum" and part.text[0] == "+" and [kid.kind for kid in part.kids[1:]] == ["number"]
        letter = part.kids[0] if is_shifted else part
        return self.sketch(part), letter.text if letter.kind == "symbol" else None

    def _run(self, node: MathNode) -> Sketch:
        for position, kid in enumerate(node.kids[:-1]):
            if kid.text == "frac" and show(kid.kids[0].items) in ("d", "∂") and is_derivative(kid):
                after = node.kids[position + 1 :]
                if not (variable := first_differential(kid)) or (after[0].text == "[]" and after[1:]):
                    raise Unread("a derivative whose variable or reach is not plain")
                body = tuple(item for each in after for item in each.items)
                return _product([*map(self.sketch, node.kids[:position]), self._derivative(body, variable)])
        factors = self._factors(node)
        for position, factor in enumerate(factors[:-1]):
            if factor.text in _LINEAR and factor.kind == "symbol":
                return _product([*map(self.sketch, factors[:position] + factors[position + 1 :])])
            if factor.text in (*"𝟙𝕀𝟏1",) and factors[position + 1].text in ("{}", "[]"):
                event, others = factors[position + 1], factors[:position] + factors[position + 2 :]
                if event.kids[0].kind in ("relation", "list", "join"):
                    return _product([self._indicator(event.kids[0]), *map(self.sketch, others)])
            if (atom := atom_of(factor)) and atom.arguments is None and may_be_operator(atom):
                rest = tuple(item for each in factors[position:] for item in each.items)
                return _product([*map(self.sketch, factors[:position]), self._opaque(rest)])
        return _product([*map(self.sketch, factors)])

    def _indicator(self, event: MathNode) -> Sketch:
        """It is 0 or 1, and so its own square."""
        if holds := _ORDERS.get(event.text):
            return _applied(lambda *sides: float(holds(*sides)), *map(self.sketch, event.kids))
        return _applied(lambda value: float(round(7 * value) % 2), self._of_parts("𝟙(", [event]))

    def _factors(self, node: MathNode) -> list[MathNode]:
        """Where the paper leaves it open, a letter is applied to a list or a symbol, and multiplies a sum."""
        with suppress(Unread):
            return self.usage.factors(node, self.region)
        found: list[MathNode] = []
        for kid in node.kids:
            head = atom_of(found[-1]) if found and kid.text == "()" else None
            if head and head.arguments is None and kid.kids[0].kind != "sum":
                kid = MathNode("call", kid.text, (found[-1], kid), found.pop().items + kid.items)
            elif head and (letter_of(head.name) in "fgh" or (head.name.isupper() and not self.customs)):
                self.meets_a_custom |= head.name.isupper()
                raise Unread("a product or a value")
            found.append(kid)
        return found

    def _derivative(self, body: Items, variable: Items) -> Sketch:
        if len(body) == 1 and body[0].text in self.spelled_out:
            body = (*body, Item("group", "()", (variable,)))
        name, inner = self._over(variable, body)
        if name not in {item.text for item in walk(replaced(body, variable, (Item("letter", name),)))}:
            raise Unread("what may depend on the variable without saying so")
        here = self.sketch(parse(variable))
        return lambda point, bound: point.slope(lambda at: inner(point, {**bound, name: at}), here(point, bound))

    def _over(self, variable: Items, body: Items) -> tuple[str, Sketch]:
        """The body as a function of a variable that may have scripts, and the name that it is given."""
        name = show(variable)
        body = replaced(body, variable, (Item("letter", name),))
        if variable[-1].text == "^" and variable[0] in walk(body):
            raise Unread("a power as the variable, beside its base")
        return name, self._within([name], parse(body)) if body else constant(1)

    def _form(self, node: MathNode) -> Sketch:
        if (variable := first_differential(node)) and node.kids[0].items == node.kids[1].items:
            return constant(1)
        if second := second_differential(node):
            first = Item("form", "frac", (node.kids[0].items[:1] + node.kids[0].items[2:], node.kids[1].items[:-1]))
            return self._derivative((first,), second)
        if variable and len(node.kids[0].items) > 1:
            return self._derivative(node.kids[0].items[1:], variable)
        if node.text == "frac" and is_derivative(node):
            raise Unread("a derivative")
        function = _FORMS.get(node.text)
        return _applied(function, *map(self.sketch, node.kids)) if function else self._of_parts(node.text, node.kids)

    def _group(self, node: MathNode) -> Sketch:
        inside = node.kids[0]
        if node.text == "⟨⟩" and inside.kind == "list" and len(inside.kids) == 2:
            return _product([*map(self.sketch, inside.kids)])
        if node.text == "||" and inside in self.sets:
            below, above = self.sets[inside]
            return self._binder("∑", below, above, MathNode("number", "1"))
        if node.text == "||" and inside.kind == "run" and is_capital(inside.kids[-1]):
            return self._determinant(inside)
        if node.text in ("||", "‖‖"):
            return _applied(abs, self.sketch(inside))
        is_mean = node.text == "⟨⟩" and inside.kind not in ("list", "such")
        return self.sketch(inside) if node.text in _TRANSPARENT or is_mean else self._of_parts(node.text, [inside])

    def _determinant(self, matrix: MathNode) -> Sketch:
        """It is multiplicative, but a number comes out of it with a power."""
        if all(map(is_capital, matrix.kids if matrix.kind in ("run", "product") else (matrix,))):
            return _applied(abs, self.sketch(matrix))
        return self._of_parts("det  ", [matrix])

    def _covariance(self, first: MathNode, second: MathNode) -> Sketch:
        parts = self.sketch(first), self.sketch(second)
        return _applied(lambda both, one, other: both - one * other, _mean(_product(parts)), *map(_mean, parts))

    def _scripts(self, node: MathNode) -> Sketch:
        base, scripts = node.kids[0], list(node.kids[1:])
        if base.text == "e" and [script.kind for script in scripts] == ["^"] and scripts[0].text not in ("⊤", "T"):
            return _applied(math.exp, self.sketch(scripts[0].kids[0]))
        if base.text == "[]" and [script.kind for script in scripts] == ["_", "^"]:
            return self._between(base.kids[0], scripts[0].kids[0], scripts[1].kids[0])
        if atom := atom_of(node):
            is_entry = atom.name in self.vectors and all(each.kind == "symbol" for each in atom.below)
            atom = replace(atom, below=()) if is_entry or is_identity(atom) else atom
            scripts = list(atom.above)
            upper: list[MathNode] = []
            sort = "scalar"
            with suppress(Unread):
                sort = self.usage.sort(atom, self.region)
            while scripts and not is_plain_power(scripts[0]) and is_index(self.meaning, atom, scripts[0], sort):
                script = scripts.pop(0).kids[0]
                upper += listed(script.kids[0] if script.text == "()" else script)
            tests = [inside_of(each) for each in (*atom.below, *(atom.arguments or ()))]
            if not atom.arguments and (average := self._average(atom.name)):
                value = average
            elif atom.name in INDICATORS and [each.kind for each in tests] == ["relation"]:
                value = self._indicator(tests[0])
            elif atom.name in _LINEAR and atom.arguments and len(atom.arguments) == 1 and not atom.below:
                value = self.sketch(atom.arguments[0])
            elif self.random and atom.name in COVARIANCES and len(atom.arguments or ()) == 2:
                value = self._covariance(*atom.arguments or ())
            elif atom.name.endswith("′") and not (atom.below or upper) and (slope_at := self._slope(atom)):
                value = slope_at
            elif (
                atom.name == "Γ"
                and "Γ" not in self.spelled_out
                and atom.arguments
                and len(atom.arguments) == 1
                and not atom.below
            ):
                value = _applied(math.gamma, self.sketch(atom.arguments[0]))
            elif letter_of(atom.name) == "I" and not (atom.below or atom.arguments) and node.kids[1].kind == "_":
                value = constant(1)
            elif parts := [*atom.below, *upper, *(atom.arguments or ())]:
                is_inverse = bool(scripts and atom.arguments and scripts[0].text == "-1" and node.kind == "call")
                scripts = scripts[is_inverse:]
                name = atom.name + "⁻¹" * is_inverse + "_" * len(atom.below) + "^" * len(upper)
                name += "(" * bool(atom.arguments)
                value = self._of_parts(name, parts + [MathNode("symbol", atom.name)] * (atom.name in self._bound))
                if self.weighed and (variable := density_of(atom)) in self._bound:
                    value = _applied(operator.truediv, value, self._unnamed_integral("", variable, value))
            else:
                value = _symbol(atom.name)
        elif node.kind == "call":
            raise Unread("no function")
        else:
            value = self.sketch(base)
            if scripts[0].kind == "_":
                label = scripts.pop(0).text
                if base.text not in ("‖‖", "||", "⟨⟩") and not (self.vectors and label in self._bound):
                    raise Unread("a subscript on a formula")
                if label != "2" and not self.vectors:
                    value = _product([value, _unknown(f"‖‖{label}")])
        for script in scripts:
            if script.kind == "!":
                value = _applied(lambda x: math.gamma(x + 1), value)
            elif script.kind != "^" or (script.kids[0].kind == "raw" and script.text not in ("⊤", "T")):
                raise Unread("a mark")
            elif script.text != "⊤" and not (script.text == "T" and (self.transposes or is_transposed(node))):
                value = _applied(math.pow, value, self.sketch(script.kids[0]))
        return value

    def _slope(self, atom: Atom) -> Sketch | None:
        """A prime is a derivative if the paper has spelled out the function under it."""
        name = atom.name
        lower = next((name[:end] for end in range(1, len(name)) if name[:end] in self.spelled_out), "")
        lower = name.rstrip("′") if self.slopes else lower
        if not lower or set(name[len(lower) :]) != {"′"} or len(atom.arguments or ()) != 1:
            return None
        argument = self.sketch((atom.arguments or ())[0])

        def value(point: Point, bound: Bound, order: int, at: float) -> float:
            if not order:
                return point.unknown(f"{lower}(", [(constant(at), None)], bound)
            return point.slope(partial(value, point, bound, order - 1), at)

        return lambda point, bound: value(point, bound, len(name) - len(lower), argument(point, bound))

    def _operator(self, node: MathNode) -> Sketch:
        name, (below, above, body) = node.text, node.kids
        if name in _FUNCTIONS and show(above.items) != "-1":
            value = _applied(_FUNCTIONS[name], self.sketch(body))
            base = constant(self.log_base) if below.kind == "empty" else self.sketch(below)
            value = _applied(lambda x, base: x / math.log(base), value, base) if name == "log" else value
            return _applied(math.pow, value, self.sketch(above)) if above.items else value
        if name == "∇" and self.slopes and not above.items:
            if below.items:
                return self._derivative(body.items, below.items)
            if (call := subjects(body)) and (found := self._slope(replace(call[0], name=call[0].name + "′"))):
                return found
        if name == "lim" and len(names := bound_names(below)) == 1:
            if self.endless:
                return self._limit(min(names), below, body)
            # Every rule on limits holds of a value at one place.
            inner, mark = self._within([*names], body), _unknown(f"over {show(below.items[1:])}")
            return lambda point, bound: 0 * mark(point, bound) + inner(point, {**bound, min(names): _SOMEWHERE})
        if name == "E":
            if body.text in _TRANSPARENT and body.kids and (inside := body.kids[0]).kind == "such":
                self.meets_a_custom = True
                given = [] if self.customs else [self._of_parts("E|", inside.kids[1:])]
                return _product([self.sketch(inside.kids[0]), *given])
            inner = self.sketch(body)
            if self.random:
                return _mean(inner)
            return inner
        if name == "Var" and self.random:
            return self._covariance(body, body)
        if name == "P" and self.random and (holds := _ORDERS.get(inside_of(body).text)):
            return _mean(_applied(holds, *map(self.sketch, inside_of(body).kids)))
        if name in EXTREMES and below.kind == "empty" and body.kind == "group" and body.kids[0].kind == "list":
            return _applied(max if name in ("max", "sup") else min, *map(self.sketch, body.kids[0].kids))
        if name == "∫":
            return self._integral(below, above, body)
        if name == "∑" and below.kind == "empty" and len(loose := indices_in(body) & set("ijk") - self._bound) == 1:
            below = parse((Item("letter", min(loose)),))
        if name in ("∑", "∏") and (outer := nested_sums(below, above, node)):
            return self.sketch(outer)
        if name == "∑" and below.text == "≠" and (span := next(filter(None, map(self.ranges.get, below.kids)), None)):
            return self._all_but(below, span, body)
        if name in ("∑", "∏", *EXTREMES) and bound_names(below):
            below, above = self.ranges.get(below, (below, above)) if name == "∑" else (below, above)
            return self._binder(name, below, above, body)
        if name == "Var" and not any(each.kind == "such" or each.text == "E" for each in nodes(body)):
            inner = self.sketch(body)
            return lambda point, bound: point.variance(inner, bound)
        if name == "det" and not above.items:
            return self._determinant(inside_of(body))
        if name in ("P", "Var", "det", "∇"):
            return self._of_parts(f"{name} {show(below.items)} {show(above.items)}", [body])
        raise Unread("an operator")

    def _all_but(self, condition: MathNode, span: Sequence[MathNode], body: MathNode) -> Sketch:
        """A sum over `j ≠ i`, with the range that either has elsewhere."""
        index, other = condition.kids
        whole = self._binder("∑", replace(span[0], kids=(index, span[0].kids[1])), span[1], body)
        if not self._limits(*span):
            raise Unread("a set less a member")
        term, at = self._within([index.text], body), self.sketch(other)
        return lambda point, bound: whole(point, bound) - term(point, {**bound, index.text: at(point, bound)})

    def _limit(self, name: str, below: MathNode, body: MathNode) -> Sketch:
        inner, end = self._within([name], body), show(below.items[2:]).lstrip("+ ")
        if end not in ("∞", "0", "0^+"):
            raise Unread("a limit at another place")
        power = -1 if end == "∞" else 1
        return lambda point, bound: limit(lambda near: inner(point, {**bound, name: near**power}))

    def _within(self, names: Sequence[str], body: MathNode) -> Sketch:
        outer, self._bound = self._bound, self._bound.union(names)
        try:
            return self.sketch(body)
        finally:
            self._bound = outer

    def _limits(self, below: MathNode, above: MathNode) -> tuple[MathNode, MathNode] | None:
        if below.kind != "relation":
            return None
        if below.text == "=" and above.kind not in ("empty", "raw") and above.text != "∞":
            return below.kids[1], above
        if below.text == "≤≤":
            return below.kids[0], below.kids[2]
        if below.text == "∈" and below.kids[1].text == "[]" and below.kids[1].kids[0].kind == "symbol":
            return MathNode("number", "1"), below.kids[1].kids[0]
        return None

    def _binder(self, name: str, below: MathNode, above: MathNode, body: MathNode) -> Sketch:
        names = sorted(bound_names(below))
        first_part = below.kids[0] if below.kind in ("list", "such") else below
        variables = (first_part.kids[1:-1] or first_part.kids[:1]) if first_part.kind == "relation" else (first_part,)
        if len(names) > 3 or any(node.kids and atom_of(node) for each in variables for node in nodes(each)):
            raise Unread("too many variables, or one with an index")
        inner = self._within(names, body)
        total: Callable = {"∑": sum, "∏": math.prod, "max": max, "sup": max}.get(name, min)  # type: ignore[assignment]

        def over(points: Sequence[float], point: Point, bound: Bound) -> Iterator[float]:
            each = product(points, repeat=len(names))
            return (inner(point, {**bound, **dict(zip(names, values, strict=True))}) for values in each)

        if (
            self.endless
            and name == "∑"
            and below.text in ("=", "≥")
            and ("∞" in show(above.items) or (below.text == "≥" and not above.items))
        ):
            self.starts |= free_names(below.kids[1])
            start = self.sketch(below.kids[1])
            return lambda point, bound: series(
                lambda at: inner(point, {**bound, names[0]: at}), _whole(start(point, bound))
            )
        if self.endless and name in EXTREMES and show(below.items[1:]) in _HALF_LINES:
            way, is_positive = (1 if total is min else -1), "0" in show(below.items)
            return lambda point, bound: way * least(lambda at: way * next(over([at], point, bound)), is_positive)
        if limits := self._limits(below, above):
            if self.vectors and limits[0].text == "1":
                if free_names(limits[1]) & free_names(body):
                    raise Unread("a sum whose length matters")
                return lambda point, bound: total(over([1], point, bound))
            self.starts |= free_names(limits[0])
            self.ends |= free_names(limits[1])
            first, last = map(self.sketch, limits)

            def counted(point: Point, bound: Bound) -> float:
                points = range(_whole(first(point, bound)), _whole(last(point, bound)) + 1)
                if points.stop - points.start > MAX_TERMS:
                    raise ValueError("too many terms")
                return total(over(points, point, bound))

            return counted
        if self.vectors and name == "∑" and below.kind == "symbol" and not above.items:
            return lambda point, bound: total(over([1], point, bound))
        # All sets have the same members and each its own weight, so that no sum is taken for a part of another.
        domain = "".join(c for c in f"{len(names)} {show(below.items)} {show(above.items)}" if c not in names)
        weight = _unknown("∫ " if self.weighed else f"over {domain}")
        if name == "∑":
            return lambda point, bound: weight(point, bound) * sum(over(point.members(""), point, bound))
        return lambda point, bound: 0 * weight(point, bound) + total(over(point.members(domain), point, bound))

    def _integral(self, below: MathNode, above: MathNode, body: MathNode) -> Sketch:
        items, ends = body.items, show(below.items) + " " + show(above.items)
        if len(items) > 3 and differential(items, len(items) - 3) == 3 and items[-1].text == "()":
            # A measure is a density.
            items = (*items[:-3], Item("sign", "·"), *items[-2:], items[-3], *items[-1].parts[0])
        variable = variable_of(items)
        name, inner = self._over(variable, items[: -1 - len(variable)])
        if above.kind == "empty" or ("∞" in ends and not self.endless):
            return self._unnamed_integral(ends, name, inner)
        first, last = self._end(below.kids[-1] if below.kind == "relation" else below), self._end(above)

        def value(point: Point, bound: Bound) -> float:
            start, end = first(point, bound), last(point, bound)
            if start > end and self.formula.text != "=":
                raise ValueError("a bound takes the ends to be in order")
            return integral(lambda at: inner(point, {**bound, name: at}), start, end)

        return value

    def _unnamed_integral(self, domain: str, name: str, inner: Sketch) -> Sketch:
        weight = _unknown("∫ " if self.weighed else f"∫ {domain}")
        return lambda point, bound: (
            weight(point, bound) * sum(inner(point, {**bound, name: at}) for at in point.members(""))
        )

    def _end(self, node: MathNode) -> Sketch:
        sign = {"∞": 1, "+ ∞": 1, "-∞": -1}.get(show(node.items))
        return constant(sign * math.inf) if sign else self.side(node)

    def _between(self, body: MathNode, below: MathNode, above: MathNode) -> Sketch:
        """`[F(x)]_a^b`, in the variable that it names, or else that of the chain's integrals."""
        if below.text == "=" and len(below.kids) == 2:
            found, below = {below.kids[0].items}, below.kids[1]
        else:
            sides = (node for side in self.chain for node in nodes(parse(side)))
            found = {variable_of(node.kids[2].items) for node in sides if node.text == "∫" and node.kids}
        if len(found) != 1:
            raise Unread("no one variable")
        name, inner = self._over(found.pop(), body.items)
        ends = self._end(above.kids[1] if above.text == "=" else above), self._end(below)

        def difference(point: Point, bound: Bound) -> float:
            last, first = (inner(point, {**bound, name: max(-_FAR, min(_FAR, end(point, bound)))}) for end in ends)
            return last - first

        if not self.endless and "∞" in show(below.items + above.items):
            raise Unread("a limit")
        return difference
