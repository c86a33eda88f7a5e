"""Terms as LaTeX formulas, in the order written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.render.formula import as_row
from derive.render.latex.indexing import pinned_ranges, range_of
from derive.render.latex.layout import (
    AT_PRODUCT,
    AT_RELATION,
    AT_SUM,
    AT_WORD,
    LINE_WIDTH,
    beside,
    bracket,
    break_lines,
    join,
    plain,
    sealed,
    width,
)
from derive.render.latex.names import Notation, is_compound, script
from derive.render.latex.ordering import Ordering
from derive.render.latex.text import escape
from derive.terms import ONE, TRUE, ZERO, Bind, Num, Op, Sym, Term, free_symbols, num, op, subterms
from derive.terms.applying import value_at
from derive.terms.conditioning import is_almost_sure
from derive.terms.means import is_never_negative
from derive.terms.shapes import is_array
from derive.terms.text import chain_links, is_itself, to_text
from derive.terms.tree import CONDITIONAL, OVER_INTERVALS, SAMPLES
from derive.terms.variables import apart_from

QUANTIFIER, OR, AND, COMPARE, ADD, NEGATE, SLASH, PRODUCT, POWER, ATOM = range(10)

SIGNS = {"lt": "<", "le": r"\le", "eq": "=", "ne": r"\ne", "ge": r"\ge", "gt": ">", "identical": r"\overset{d}{=}"}
_DENIED = {"lt": "ge", "le": "gt", "eq": "ne", "ne": "eq", "ge": "lt", "gt": "le"}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_APPLIED = {
    "E": (r"\mathbb{E}", "[", "]"),
    "P": (r"\mathbb{P}", "(", ")"),
    "Var": (r"\operatorname{Var}", "(", ")"),
    "min": (r"\min", r"\{", r"\}"),
    "max": (r"\max", r"\{", r"\}"),
}
_NORMS = {"norm": "", "norm_1": "_1", "norm_oo": r"_\infty", "opnorm": r"_{\mathrm{op}}"}
_RAISED = {"transpose": r"^{\top}", "inv": "^{-1}"}
_OF_MATRIX = {"trace": r"\operatorname{tr}", "det": r"\det"}
_PROPERTIES = {
    "equal": "{} " + AT_RELATION + "= {}",
    "psd": "{} " + AT_RELATION + r"\succeq 0",
    "pd": "{} " + AT_RELATION + r"\succ 0",
    "convex": r"{} \text{{ is convex}}",
    "strongly_convex": r"{} \text{{ is }} {}\text{{-strongly convex}}",
    "smooth": r"{} \text{{ is }} {}\text{{-smooth}}",
    "lipschitz": r"{} \text{{ is }} {}\text{{-Lipschitz}}",
    "gradient": r"{} = \nabla {}({})",
    "subgradient": r"{} \in \partial {}({})",
    "projection": r"{0} \in \Pi_{{{2}}}({1})",
}
_ARROWS = {"converges": r"\to", "converges_in_probability": r"\xrightarrow{\mathbb{P}}"}
_CONSTANTS = {"pi": r"\pi", "true": r"\text{true}", "false": r"\text{false}"}
# No line can end inside a fraction, a radical or an exponent, so wider ones take another form.
_WIDEST_UNBROKEN, _WIDEST_EXPONENT, _WIDEST_SLASH = 0.7 * LINE_WIDTH, 72, 50
_WIDEST_CASE = 0.6 * LINE_WIDTH


class Piece(NamedTuple):
    tex: str
    level: int
    closed: str | None = None  # the form to use before a factor that it would otherwise swallow, as \log n would


class Printer:
    """Writes the formulas of one text, which must all be among `terms` so that they number their indices alike."""

    FACTOR = SLASH

    def __init__(
        self,
        terms: Iterable[Term],
        notation: Mapping[str, str] | None = None,
        from_zero: bool = False,
        reorder: bool = False,
    ) -> None:
        terms = list(terms)
        self.pinned = pinned_ranges(terms, from_zero)
        rows = (part for term in terms for part in subterms(term) if isinstance(part, Op) and part.name == "entry")
        # How many indices give a vector or a matrix of each family that is used in that way.
        self.row_indices = {row.args[0]: len(row.args) - 1 for row in rows if is_array(row.shape)}
        arguments = (pair for term in terms for pair in _arguments(term))
        self.sample_places = {place for arg, place in arguments if isinstance(arg, Op | Bind) and arg.name in SAMPLES}
        self.on_samples = {function for function, _ in self.sample_places}
        self.wholes = {family for term in terms for family in _as_wholes(term)}
        self.pieces: dict[tuple[Term, bool], Piece] = {}
        self.ordering = Ordering(terms if reorder else ())
        names = Notation(terms, notation or {})
        self.e_is_taken = any(name.written() == "e" for name in names.names.values())
        self.differential = r"\mathrm{d}" if any(name.written() == "d" for name in names.names.values()) else "d "
        self.identity = r"\mathbf{I}" if any(name.base[:2] in ("I", "I_") for name in names.names.values()) else "I"
        self.member = names.member

    def write(self, term: Term, at_least: int = QUANTIFIER, display: bool = True) -> str:
        """The formula, with its places to break. Outside a display, fractions take a slash."""
        piece = self.piece(term, display)
        return piece.tex if piece.level >= at_least else bracket(piece.tex, display=display)

    def small(self, term: Term, at_least: int = QUANTIFIER) -> str:
        return plain(self.write(term, at_least, display=False))

    def sentence(self, term: Term, display: bool = True, outcomes: str = "") -> str:
        """A formula that stands alone, where "for all" may follow it. `outcomes` says at which it holds."""
        ranges, space = [], r"\quad" if display else r"\ "
        outcomes = outcomes and rf" {AT_WORD}{space}\text{{{outcomes}}}"
        while isinstance(term, Bind) and term.name == "all" and not self.extremum(term, display):
            term = apart_from(term)
            ranges.append(self.domain_in_words(term))
            term = term.body
        if not ranges:
            return self.write(term, OR if outcomes else QUANTIFIER, display) + outcomes
        over = f",{AT_RELATION}\\ ".join(ranges)
        return rf"{self.write(term, OR, display)}{outcomes} {AT_WORD}{space}\text{{for all }} {over}"

    def piece(self, term: Term, display: bool) -> Piece:
        if (term, display) not in self.pieces:
            self.pieces[term, display] = self.compose(term, display)
        return self.pieces[term, display]

    def compose(self, term: Term, display: bool) -> Piece:
        match term:
            case Num(value):
                return self.numeral(value, display)
            case Sym():
                return self.symbol(term, [])
            case Bind():
                return self.binder(apart_from(term), display)
        return self.on_arrays(term, display) or self.number(term, display) or self.condition(term, display)

    def symbol(self, symbol: Sym, indices: list[str]) -> Piece:
        tex = self.member(symbol, indices)
        bare = self.member(symbol, [])
        return Piece(tex, ADD if is_compound(bare) else POWER if re.search(r"\^|frac", bare) else ATOM)

    def numeral(self, value: Fraction, display: bool) -> Piece:
        if value < 0:
            return Piece("-" + self.numeral(-value, display).tex, NEGATE)
        text = to_text(Num(value))
        if "/" in text:
            return self.quotient(num(value.numerator), num(value.denominator), display)
        if long := re.fullmatch(r"([1-9]\d*?)(0{6,})|0\.(0{4,})(\d+)", text):
            digits, power = (long[1], len(long[2])) if long[1] else (long[4], 2 - len(text))
            tens = "10" + script("^", str(power))
            return Piece(tens, POWER) if digits == "1" else Piece(rf"{digits}\cdot {tens}", PRODUCT)
        return Piece(text, ATOM)

    def on_arrays(self, term: Op, display: bool) -> Piece | None:
        def transposed(tex: str) -> str:
            return tex + _RAISED["transpose"]

        def as_row(vector: Term) -> str:
            if isinstance(vector, Op) and vector.name == "matmul" and len(vector.args[0].shape) == 1:
                return beside(as_row(vector.args[0]), self.factor(vector.args[1], PRODUCT, display))
            return transposed(self.write(vector, ATOM, display))

        match term.name, term.args:
            case "point", (vector,):
                return self.piece(vector, display)
            case "entry", (Sym() as family, *indices):
                return self.symbol(family, [self.small(index) for index in indices])
            case "entry", (array, *indices):
                below = script("_", ",".join(map(self.small, indices)))
                return Piece(bracket(self.write(array, display=display), display=display) + below, ATOM)
            case "eye", (size,):
                return Piece(self.identity + script("_", self.small(size)), ATOM)
            case name, (array,) if name in _NORMS:
                kind = "_F" if name == "norm" and len(array.shape) == 2 else _NORMS[name]
                return Piece(bracket(self.write(array, display=display), r"\lVert", r"\rVert", display) + kind, ATOM)
            case "inner", arrays:
                inside = f",{AT_SUM} ".join(self.write(array, display=display) for array in arrays)
                return Piece(bracket(inside, r"\langle", r"\rangle", display), ATOM)
            case name, (matrix,) if name in _RAISED:
                return Piece(self.write(matrix, ATOM, display) + _RAISED[name], POWER)
            case name, (matrix,) if name in _OF_MATRIX:
                return Piece(_OF_MATRIX[name] + bracket(self.write(matrix, display=display), display=display), PRODUCT)
            case "outer", (x, y):
                return Piece(
                    beside(self.factor(x, PRODUCT, display), transposed(self.write(y, ATOM, display))), PRODUCT
                )
            case "matmul", (left, right) if len(left.shape) == 2:
                return self.product((left, right), display)
            case "matmul", _:
                tex = as_row(term)
                return Piece(transposed(bracket(tex, display=display)), POWER) if term.shape else Piece(tex, SLASH)
            case name, args if name in _PROPERTIES:
                level = POWER if name in ("strongly_convex", "smooth", "lipschitz") else ADD
                return Piece(_PROPERTIES[name].format(*(self.write(arg, level, display) for arg in args)), COMPARE)
        return None

    def number(self, term: Op, display: bool) -> Piece | None:
        match term.name, term.args:
            case name, _ if name in _CONSTANTS:
                return Piece(_CONSTANTS[name], ATOM)
            case "at", (Sym() as family, *indices) if family.type.kind != "set" or len(family.shape) > 1:
                return self.symbol(family, [self.small(index) for index in indices])
            case "add", parts:
                return self.sum(parts, display)
            case "neg", (operand,):
                inner = self.piece(operand, display)
                return Piece("-" + self.write(operand, SLASH, display), NEGATE, inner.closed and "-" + inner.closed)
            case "mul", factors:
                return self.product(factors, display)
            case "div", (top, bottom):
                return self.quotient(top, bottom, display)
            case "sqrt", (operand,):
                if width(inside := self.write(operand, display=display)) > _WIDEST_UNBROKEN:
                    return Piece(bracket(inside, display=display) + "^{1/2}", POWER)
                return Piece(rf"\sqrt{{{plain(inside)}}}", POWER)
            case "pow", (base, exponent):
                return Piece(self.write(base, ATOM, display) + script("^", self.small(exponent)), POWER)
            case "exp", (Num(value),) if value == 1 and not self.e_is_taken:
                return Piece("e", ATOM)
            case "exp", (exponent,) if not self.e_is_taken and self.is_short(exponent, _WIDEST_EXPONENT):
                return Piece("e" + script("^", self.small(exponent)), POWER)
            case (("exp" | "log" | "cosh" | "sinh" | "tanh") as name, (operand,)):
                return self.function(f"\\{name}", operand, display)
            case name, (operand,) if name in _FENCES:
                return Piece(bracket(self.write(operand, display=display), *_FENCES[name], display), ATOM)
            case name, operands if name in _APPLIED:
                head, left, right = _APPLIED[name]
                inside = f",{AT_SUM} ".join(self.write(operand, display=display) for operand in operands)
                return Piece(head + bracket(inside, left, right, display), POWER)
            case "sample", (members,):
                return self.piece(members, display)
            case "tuple", parts:
                inside = f",{AT_SUM} ".join(self.write(part, display=display) for part in parts)
                return Piece(bracket(inside, display=display), ATOM)
            case "determined", (quantity, *known):
                field = bracket(self.information(known, display), display=display)
                measurable = rf"{AT_WORD}\text{{ is }} \sigma{field}\text{{-measurable}}"
                measurable += rf" {AT_WORD}\text{{ up to a null event}}" * any(map(is_almost_sure, term.args))
                return Piece(f"{self.write(quantity, ADD, display)} {measurable}", COMPARE)
            case "integrable_given", (quantity, *known):
                mean = self.write(Op("E_given", (Op("abs", (quantity,)), *known)), display=display)
                return Piece(rf"{mean} {AT_RELATION}< \infty", COMPARE)
            case name, (quantity, *known) if name in CONDITIONAL:
                head, left, right = _APPLIED[CONDITIONAL[name]]
                given = self.information(known, display)
                inside = rf"{self.write(quantity, display=display)} {AT_RELATION}\mid {given}"
                return Piece(head + bracket(inside, left, right, display), POWER)
            case "factorial", (operand,):
                return Piece(self.write(operand, ATOM, display) + "!", POWER)
            case "comb", (top, bottom):
                return Piece(rf"\binom{{{self.small(top)}}}{{{self.small(bottom)}}}", ATOM)
            case "if", (test, then, otherwise) if (then, otherwise) == (ONE, ZERO):
                return Piece(r"\mathbf{1}" + bracket(self.write(test, display=display), r"\{", r"\}", display), POWER)
            case "if", _:
                return self.cases(term, display)
        return None

    def is_short(self, term: Term, room: float) -> bool:
        tex = self.small(term)
        return not re.search(r"\\(sum|int|prod|max|min|sup|inf|begin)", tex) and width(f"_{{{tex}}}") <= room

    def function(self, head: str, operand: Term, display: bool) -> Piece:
        display = display and not (self.is_short(operand, _WIDEST_SLASH) and self.small(operand).count("/") <= 1)
        inner = self.piece(operand, display)
        closed = head + bracket(inner.tex, display=display)
        if inner.level == ATOM and head != r"\exp":
            return Piece(join(head, inner.tex), PRODUCT, closed)
        return Piece(closed, PRODUCT)

    def sum(self, parts: Sequence[Term], display: bool) -> Piece:
        parts, tex = self.ordering.arranged(parts), ""
        for k, part in enumerate(parts):
            # A later addend that has a free j must not seem to stand under a sum or a maximum over j.
            later = {symbol.name for symbol in free_symbols(*parts[k + 1 :])}
            is_crowded = any(isinstance(inner, Bind) and inner.var.name in later for inner in subterms(part))
            addend = (self.factor if is_crowded else self.write)(part, NEGATE if k else ADD, display)
            sign = f" {AT_SUM}- " if addend.startswith("-") else f" {AT_SUM}+ "
            tex = sealed(tex) + sign + addend.removeprefix("-") if k else addend
        return Piece(tex, ADD)

    def factor(self, term: Term, at_least: int, display: bool) -> str:
        """A term that more of a product follows."""
        piece = self.piece(term, display)
        return piece.closed or piece.tex if piece.level >= at_least else bracket(piece.tex, display=display)

    def product(self, factors: tuple[Term, ...], display: bool) -> Piece:
        first, *middle, last = factors
        leading = self.piece(first, display).level
        tex = self.factor(first, NEGATE if leading == NEGATE and "/" not in self.small(first) else PRODUCT, display)
        for factor in middle:
            tex = beside(tex, self.factor(factor, PRODUCT, display))
        closed = beside(tex, self.factor(last, PRODUCT, display))
        tex = beside(tex, self.write(last, PRODUCT, display))
        return Piece(tex, NEGATE if tex.startswith("-") else PRODUCT, closed if closed != tex else None)

    def quotient(self, top: Term, bottom: Term, display: bool) -> Piece:
        above, below = self.piece(top, False), self.small(bottom)
        if above.level == NEGATE and display and (positive := _without_sign(top)):
            return self.piece(op("neg", op("div", positive, bottom)), display)
        if not display or width(below) > _WIDEST_UNBROKEN:
            is_log = isinstance(bottom, Op) and bottom.name == "log"
            divisor = self.factor(bottom, PRODUCT if is_log else POWER, display)
            tex = (
                f"{sealed(self.factor(top, POWER if above.level == SLASH else NEGATE, display))}{AT_PRODUCT}/{divisor}"
            )
            return Piece(tex, NEGATE if tex.startswith("-") else SLASH)
        is_mean = isinstance(top, Bind) and top.name in ("sum", "prod") and "\\sum" not in below
        if is_mean or width(above.tex) > _WIDEST_UNBROKEN:
            return self.product((op("div", ONE, bottom), top), display)
        return Piece(rf"\frac{{{plain(above.tex)}}}{{{below}}}", PRODUCT)

    def cases(self, term: Term, display: bool) -> Piece:
        pairs = []
        while isinstance(term, Op) and term.name == "if":
            test, then, term = term.args
            pairs.append([self.write(then, display=False), rf"\text{{if }} {self.write(test, display=False)}"])
        pairs.append([self.write(term, display=False), r"\text{otherwise}"])
        rows = [plain(" & ".join(pair)) for pair in pairs]
        if sum(max(map(width, column)) for column in zip(*pairs, strict=True)) > _WIDEST_UNBROKEN:
            # Each condition goes below its value.
            lines = ([line for tex in pair for line in break_lines(tex, _WIDEST_CASE, _WIDEST_CASE)] for pair in pairs)
            rows = [r" \\ \qquad {}".join(case) for case in lines]
        return Piece(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", ADD)

    def condition(self, term: Op, display: bool) -> Piece:
        def side(part: Term) -> str:
            return self.write(part, ADD, display)

        if links := chain_links(term) or ([term] if term.name in SIGNS else None):
            rest = "".join(f" {AT_RELATION}{SIGNS[link.name]} {side(link.args[1])}" for link in links)
            return Piece(side(links[0].args[0]) + rest, COMPARE)
        match term.name, term.args:
            case "or", (Op("not", (premise,)), conclusion):
                parts = self.write(premise, AND, display), self.write(conclusion, AND, display)
                return Piece(rf" {AT_WORD}\Rightarrow ".join(parts), QUANTIFIER)
            case (("and" | "or") as word, operands):
                tex = rf" {AT_WORD}\text{{ {word} }} ".join(self.write(part, COMPARE, display) for part in operands)
                return Piece(tex, AND if word == "and" else OR)
            case "not", (Op(name, sides),) if name in _DENIED:
                return self.condition(Op(_DENIED[name], sides), display)
            case "not", (operand,):
                return Piece(r"\text{not }" + self.write(operand, ATOM, display), COMPARE)
            case "at", (members, member):
                return Piece(rf"{side(member)} \in {side(members)}", COMPARE)
            case "integrable", (variable,):
                measure = "norm" if variable.shape else "abs"
                size = variable if is_never_negative(variable) else op(measure, variable)
                return Piece(rf"{side(op('E', size))} {AT_RELATION}< \infty", COMPARE)
            case "standard_normal", (variable,):
                return Piece(rf"{side(variable)} {AT_RELATION}\sim \mathcal{{N}}(0,1)", COMPARE)
            case name, (Bind() as sequence, limit) if name in _ARROWS:
                sequence = apart_from(sequence, limit)
                tail = rf"{AT_WORD}\text{{ as }} {self.small(sequence.var)}\to\infty"
                return Piece(f"{side(sequence.body)} {AT_RELATION}{_ARROWS[name]} {side(limit)} {tail}", COMPARE)
            case "independent", (Sym() as family,) if family.type.shape:
                parts_of = "rows" if len(family.type.shape) > 1 else "members"
                return Piece(rf"\text{{the {parts_of} of }} {side(family)} {AT_WORD}\text{{ are independent}}", COMPARE)
            case "independent", (*others, last):
                first = f",{AT_SUM} ".join(map(side, others)) + rf" {AT_WORD}\text{{ and }} " * bool(others)
                return Piece(first + side(last) + rf" {AT_WORD}\text{{ are independent}}", COMPARE)
        inside = f",{AT_SUM} ".join(self.write(operand, display=display) for operand in term.args)
        return Piece(rf"\operatorname{{{escape(term.name)}}}" + bracket(inside, display=display), POWER)

    def information(self, known: Sequence[Term], display: bool) -> str:
        """What is given. The first members of a family are listed, as in X_1, ..., X_t."""

        def written(term: Term) -> str:
            match term:
                case Bind("generator", var, _, _, Op("true"), Op("at", (Sym() as family, index))) if index == var:
                    first, last = (self.member(family, [end]) for end in self.ends(term))
                    return rf"{first},\dots,{last}"
            return self.write(term, display=display)

        return f",{AT_SUM} ".join(map(written, known))

    def ends(self, binder: Bind) -> tuple[str, str]:
        return self.limits(binder.lo, binder.hi, range_of(binder) in self.pinned)

    def limits(self, lo: Term | None, hi: Term | None, is_pinned: bool) -> tuple[str, str]:
        """The first and the last value of a range, where it has them."""
        if not is_pinned:
            return "1", self.small(hi) if hi else ""
        return self.small(lo) if lo else "", self.small(_less_one(hi)) if hi else ""

    def domain(self, binder: Bind, separator: str, after_range: str = "") -> str:
        """What a binder runs over, and then the parts of its condition."""
        var, (first, last) = self.small(binder.var), self.ends(binder)
        tests = [] if binder.condition == TRUE else [binder.condition]
        if isinstance(binder.condition, Op) and binder.condition.name == "and" and not chain_links(binder.condition):
            tests = list(binder.condition.args)
        parts = [self.small(test, COMPARE) for test in tests]
        if binder.lo and binder.hi == op("add", binder.lo, ONE) and range_of(binder) in self.pinned:
            parts.insert(0, f"{var}={first}")
        elif first and last and not _is_subscript(binder):
            parts.insert(0, rf"{var}\in\{{{first},\dots,{last}\}}")
        elif first and last:
            parts.insert(0, join(first, r"\le", var, r"\le", last))
        elif binder.var.type.kind == "int":
            limit = join(r"\ge", first) if first else join(r"\le", last) if last else ""
            parts.insert(0, rf"{var}\in\mathbb{{Z}}" + (f"_{{{limit}}}" if limit else ""))
        elif self.stands_for_samples(binder):
            parts.insert(0, rf"{var}\text{{ (a number or a sample)}}")
        elif var in "ijkmn" or not (tests and isinstance(tests[0], Op) and _is_about(tests[0], binder.var)):
            power = "".join(script("^", self.small(size)) for size in binder.var.shape)
            parts.insert(0, rf"{var}\in\mathbb{{R}}{power}")
        return (after_range or separator).join(filter(None, (parts[0], separator.join(parts[1:]))))

    def domain_in_words(self, binder: Bind) -> str:
        """After a comma, a filter would read as a second variable."""
        return self.domain(binder, rf" {AT_SUM}\text{{ and }} ", rf" {AT_SUM}\text{{ with }} ")

    def stands_for_samples(self, binder: Bind) -> bool:
        """One real number codes a sample, so a variable in a sample's place runs over those too."""
        return any(place in self.sample_places for arg, place in _arguments(binder.body) if arg == binder.var)

    def under(self, binder: Bind) -> str:
        rows = self.domain(binder, r"\\ ")
        return rf"_{{\substack{{{rows}}}}}" if r"\\ " in rows else f"_{{{rows}}}"

    def extremum(self, binder: Bind, display: bool) -> Piece | None:
        r"""`all(f(k) <= f(j) for j in range(M))`, for an index `k`, as k\in\arg\min."""
        match binder:
            case Bind("all", var, lo, hi, test, Op("le" | "ge" as sign, (best, other))) if (lo, test) == (ZERO, TRUE):
                for index in free_symbols(best):
                    is_index = hi and index.type.below == hi and not index.type.shape
                    if is_index and var in free_symbols(other) and value_at(other, {var: index}) == best:
                        head = rf"\operatorname*{{arg\,{'min' if sign == 'le' else 'max'}}}{self.under(binder)}"
                        body = self.write(other, SLASH, display)
                        return Piece(rf"{self.small(index)} \in {head} {AT_PRODUCT}{body}", COMPARE)
        return None

    def calculus(self, term: Bind, display: bool) -> Piece:
        var, body = self.small(term.var), term.body
        if term.name == "derivative":
            others = (name for name in free_symbols(body) if name != term.var and "reals" not in name.shape)
            sign = r"\partial " if any(others) else self.differential
            tex = rf"\frac{{{sign.strip()}}}{{{sign}{var}}}"
            tex += bracket(self.write(body, display=display), "[", "]", display)
            at = "" if term.lo is None or term.lo == term.var else script("_", f"{var}={self.small(term.lo)}")
            return Piece(tex + at, PRODUCT)
        lo, hi = self.small(term.lo) if term.lo else r"-\infty", self.small(term.hi) if term.hi else r"\infty"
        body = body if term.condition == TRUE else op("mul", op("if", term.condition, ONE, ZERO), body)
        if term.name == "measurable":
            where = rf"{AT_WORD}\text{{ is measurable in }} {var}\in({lo},{hi})"
            return Piece(f"{self.write(body, ADD, display)} {where}", COMPARE)
        body = op("abs", body) if term.name == "has_integral" else body
        tex = rf"\int_{{{lo}}}^{{{hi}}} {AT_PRODUCT}{self.factor(body, SLASH, display)}\,{self.differential}{var}"
        if term.name == "integral":
            return Piece(tex, PRODUCT, bracket(tex, display=display))
        return Piece(rf"{tex} {AT_RELATION}< \infty", COMPARE)

    def binder(self, term: Bind, display: bool) -> Piece:
        if term.name in OVER_INTERVALS or term.name == "derivative":
            return self.calculus(term, display)
        if term.name == "summable":
            sizes = Bind("series", term.var, term.lo, None, term.condition, op("abs", term.body))
            return Piece(rf"{self.write(sizes, display=display)} {AT_RELATION}< \infty", COMPARE)
        if term.name in ("all", "any"):
            sign, domain = r"\forall" if term.name == "all" else r"\exists", self.domain_in_words(term)
            tex = rf"{sign}\,{domain}\colon {AT_WORD}{self.write(term.body, display=display)}"
            return self.extremum(term, display) or Piece(tex, QUANTIFIER)
        if row := as_row(term):
            return self.piece(row, display)
        if term.name in ("sequence", "generator", "independent", "array"):
            tex = bracket(self.write(term.body, display=display), display=display) + self.under(term)
            if term.name != "independent":
                return Piece(tex, POWER)
            return Piece(rf"{tex} {AT_WORD}\text{{ are independent}}", COMPARE)
        limits = self.under(term)
        name = "sum" if term.name == "series" else term.name
        if name in ("sum", "prod") and term.condition == TRUE:
            first, last = self.ends(term)
            last = last or r"\infty"
            limits = f"_{{{self.small(term.var)}={first}}}{script('^', last)}"
        tex = f"\\{name}{limits} {AT_PRODUCT}{self.write(term.body, SLASH, display)}"
        return Piece(tex, PRODUCT, bracket(tex, display=display))


def _arguments(term: Term) -> Iterator[tuple[Term, tuple[Term, int]]]:
    """Each index or argument, with the family and the position that it has there."""
    for part in subterms(term):
        if isinstance(part, Op) and part.name == "at":
            yield from ((arg, (part.args[0], k)) for k, arg in enumerate(part.args[1:]))


def _as_wholes(term: Term) -> Iterator[Term]:
    """The families that are computed with as matrices."""
    for part in subterms(term):
        if isinstance(part, Op) and part.name not in ("at", "entry", "independent", "sample"):
            yield from (arg for arg in part.args if isinstance(arg, Sym) and len(arg.shape) == 2)


def _without_sign(term: Term) -> Term | None:
    match term:
        case Op("neg", (operand,)):
            return operand
        case Num(value) if value < 0:
            return Num(-value)
        case Op("mul", (first, *others)) if positive := _without_sign(first):
            return op("mul", positive, *others)
    return None


def _less_one(term: Term) -> Term:
    match term:
        case Num(value):
            return Num(value - 1)
        case Op("add", (*others, Num(value))) | Op("add", (Num(value), *others)):
            parts = others if value == 1 else [*others, Num(value - 1)]
            return op("add", *parts) if len(parts) > 1 else parts[0]
        case Op("add", (*others, Op("neg", (Num(value),)))):
            return op("add", *others, Num(-value - 1))
    return op("add", term, num(-1))


def _is_subscript(binder: Bind) -> bool:
    """Whether a reader can tell from its use that the variable is an integer."""
    members = [part for part in subterms(binder.body) if isinstance(part, Op) and part.name in ("at", "entry")]
    return binder.name in ("sum", "prod") or any(
        axis != "reals" and binder.var in free_symbols(index)
        for family, *indices in (member.args for member in members)
        if isinstance(family, Sym)
        for axis, index in zip(family.type.shape, indices, strict=False)
    )


def _is_about(test: Op, var: Sym) -> bool:
    r"""Whether the condition can stand for the range, as `t > 0` and `f \in F` can."""
    if links := chain_links(test):
        return links[0].args[1] == var
    return is_itself(test.args[-1], var) if test.name == "at" else test.name in SIGNS and test.args[0] == var
