"""What the shapes of a paper's formulas show about its symbols, cast as votes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from derive.papers.math.atoms import (
    Atom,
    Key,
    atom_of,
    bracket_of,
    is_multiple,
    is_transposed,
    letter_of,
    listed,
    subjects,
)
from derive.papers.math.chance import signs_of_chance, varying_names
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import font_of
from derive.papers.math.syntax import (
    BINDERS,
    EMPTY,
    MathNode,
    bound_names,
    differential,
    free_names,
    inside_of,
    nodes,
    parse,
)
from derive.papers.math.votes import Region, Votes

_PREFIX = re.compile("[dδE𝐄𝕍]|[A-Za-z]{2,}")
_NORMS = {"*": "any norm", "op": "operator norm"}
# A letter, and what parts its arguments.
_ENTROPY = re.compile("[HhI]∣|I,*;,*")
# The ranges that let an exponent be less than 1.
_BELOW_ONE = re.compile(r"0[<≤]([pqr])|([pqr])(?:[<≤]1$|[>≥]0$|∈[(\[\]]0,|=(?:0|1/|frac\(1,))")


class Evidence(Votes):
    def __init__(self, clauses: Iterable[MathClause]) -> None:
        super().__init__()
        self.ranges: dict[tuple[str, Region], dict[MathNode, set[str]]] = defaultdict(dict)
        self.entries: dict[tuple[str, Region], MathNode] = {}
        self.logs_are_binary = False
        self.counts = Counter[str]()
        self.pairs = Counter[tuple[str, str]]()
        # The sorts that a block or a formula needs in order to be well formed, where the votes do not give them.
        self.settled: dict[tuple[Key, Region], str] = {}
        self.laws: dict[str, list[str]] = defaultdict(list)
        self.approaches: dict[tuple[str, Region], MathNode] = {}
        self.first_use: dict[tuple[str, int], MathClause] = {}
        self.inputs: dict[tuple[str, Region], set[str]] = defaultdict(set)
        self.clauses = list(clauses)
        for clause in self.clauses:
            if not clause.relations or clause.relations[0].text in "∈→":
                for atom in subjects(parse(clause.sides[0][:1])) if len(clause.sides[0]) != 2 else ():
                    self.vote("named", atom.name, "yes", clause.region)
            if not clause.relations and "+" in show(clause.sides[0]):
                self.note_iterate(whole(clause), clause.region)
            formula = whole(clause)
            if any(show(side) == "|e|" for side in clause.sides):  # Nobody takes the size of Euler's number.
                self.vote("assigned", "e", "yes", clause.region)
            for sign in (sign for sign in clause.relations if sign.text == "→" and sign.parts):
                # The `n → ∞` on an arrow.
                if (approach := parse(sign.parts[0])).kind == "relation":
                    self.note_relation(approach, clause.region)
            if formula.text in ("=", "≔") and not any(each.text in BINDERS for each in nodes(formula)):
                # `i = j` and `Y = y` are tests.
                is_formula = formula.kids[0].kind == "symbol" != formula.kids[1].kind
                for name in free_names(formula.kids[1]) if is_formula else ():
                    self.vote("stands for", (formula.kids[0].text, name), "yes", clause.region)
            for node in nodes(formula):
                if node.kind == "symbol":
                    self.first_use.setdefault((node.text.rstrip("′"), clause.region[0]), clause)
                self.note_shapes(node, clause.region)

    def note_shapes(self, node: MathNode, region: Region) -> None:
        match node.kind:
            case "symbol":
                self.note_symbol(node.text, region)
            case "scripts":
                self.note_scripts(node, region)
            case "operator":
                self.note_operator(node, region)
            case "run":
                self.note_run(node.kids, region)
            case "relation":
                self.note_relation(node, region)
        if node.kind in ("symbol", "number", "scripts"):
            return
        for name, kind in signs_of_chance(node):
            self.vote(kind, name, "yes", region)
        is_run, is_arithmetic = node.kind == "run", node.kind in ("run", "sum", "product", "form")
        for position, (kid, after) in enumerate(pairwise((*node.kids, EMPTY))):
            if not (atom := atom_of(kid)):
                continue
            if kid.text == "Δ" and not (is_run and bracket_of(after)):
                self.vote("increment", "", "yes" if is_run and atom_of(after) else "no", region)
            if (is_arithmetic or node.kind == "relation") and not (
                is_run and starts_with_function(node.kids[position + 1 :])
            ):
                self.vote("alone", atom.key, "yes", region)
            if is_arithmetic or (node.kind == "relation" and set(node.text) <= set("≤≥<>")):
                self.note_operand(kid, after if is_run and after is not EMPTY else None, region)

    def note_symbol(self, name: str, region: Region) -> None:
        self.counts[name] += 1
        if _PREFIX.fullmatch(name):
            self.vote("used", name, "yes", region)
        if name[1:] in ("\u0307", "\u0308"):
            self.vote("depends", (name[0], "t"), "yes", region)

    def note_operator(self, node: MathNode, region: Region) -> None:
        below, above, operand = node.kids
        if node.text == "P" and node.items[0].text == "P":
            self.vote("probability", "P", "yes", region)
        if node.text == "∫" and differential(operand.items, max(len(operand.items) - 2, 0)):
            self.vote("integrated", operand.items[-1].text, "yes", region)
            self.vote("topic", "densities", "yes", region)
        if node.text in ("log", "ln") and below == EMPTY:
            self.note_operand(inside_of(operand), None, region)
            self.vote("logarithm", (node.text, inside_of(operand).text), "yes", region)
        if node.text not in BINDERS:
            return
        if below.text == "=" and (start := below.kids[1].text) in ("0", "1"):
            self.vote("start", "", start, ())
            self.vote("last", show(above.items), start, region)
        if re.match(r"\w = 0|0 ≤", show(below.items)):
            self.vote("from zero", "", "yes", region)
        if node.text == "∑" and below.text == "∈" and below.kids[1].kind == "symbol":
            self.vote("summed", below.kids[1].text, "yes", region)
        for name in bound_names(below):
            self.vote("bound", letter_of(name), "yes", region)
            if node.text == "∑" and below.text == "=":
                self.vote("counted", name, "yes", region)
            if below.kind == "relation":
                span, families = MathNode("operator", "", (below, above)), indexed_by(name, operand)
                for length in range(1, len(region) + 1):
                    self.ranges[name, region[:length]].setdefault(span, set()).update(families)

    def note_scripts(self, node: MathNode, region: Region) -> None:
        base, first, last = node.kids[0], node.kids[1], node.kids[-1]
        if base.text == "‖‖" and (kind := _NORMS.get(first.text)):
            self.vote(kind, "", "yes", region)
        if base.text == "⟨⟩" and first.kind == "_":
            self.vote("inner product", first.text.replace(" ", ""), "yes", region)
        if base.text == "e":
            if last.text in ("T", "⊤"):
                self.vote("assigned", "e", "yes", region)
            self.note_operand(last.kids[0], None, region)
        for name in free_names(node) if last.text == "-1" else ():
            self.vote("inverted", name, "yes", region)
        if not (atom := atom_of(node)):
            return
        if any("i" in free_names(index) for index in atom.below):
            self.vote("index", "i", "yes", region)
        if any(index.text == "0" for index in atom.below):
            self.vote("from zero", letter_of(atom.name), "yes", region)
        if any(index.kind != "number" for index in atom.below):
            self.vote("indexed", atom.name, "yes", region)
        if atom.below and font_of(show(atom.below[0].items) or " ") == "SCRIPT":
            self.vote("script subscript", atom.name, "yes", region)
        if atom.below and not is_multiple(first.kids[0]):
            self.vote("indices", atom.name, "one" if len(atom.below) == 1 else "several", region)
        if len(atom.below) == 2 and not atom.above and all(index.kind == "symbol" for index in atom.below):
            self.entries.setdefault((atom.name, region[:4]), node)
        if any(re.fullmatch(r"\(\w\)", script.text) for script in atom.above):
            self.vote("bracketed index", atom.name, "yes", region)
        if any(script.text in ("0", "1") for script in atom.above):
            self.vote("superscript", atom.key, "index", region)
            self.vote("superscripts", atom.name, "yes", region)

    def note_run(self, factors: Sequence[MathNode], region: Region) -> None:
        for first, second in pairwise(factors):
            if first.text == "d" and re.fullmatch("[WBXY]_[ts]", show(second.items)):
                self.vote("topic", "differentials", "yes", region)
            if first.kind == "symbol" and (atom := atom_of(second)) and (first.text + atom.name[0]).isupper():
                self.pairs[first.text, atom.name[0]] += 1
            if first.kind == second.kind == "symbol" and first.text.isupper() and second.text in tuple("uvwxyz"):
                self.vote("acts", first.text, "yes", region)
            if may_be_prefix(first, second):
                self.vote("prefix", first.text, "yes", region)
            is_entropy = second.text == "()" and _ENTROPY.fullmatch(first.text + second.kids[0].text)
            if is_entropy and letter_of(show(second.kids[0].items)).isupper():
                self.vote("entropy", first.text, "yes", region)
            if second.text == "()" and (atom := atom_of(first)):
                for argument in listed(second.kids[0]):
                    self.note_iterate(argument, region)
                    if argument.kind == "symbol":
                        self.vote("depends", (atom.name, argument.text), "yes", region)

    def note_iterate(self, node: MathNode, region: Region) -> None:
        """Of what an equation gives, or a function takes: `x^{k+1}` there is a member of a sequence."""
        atom = atom_of(node)
        if atom and [re.fullmatch(r"[ijknt]( ?[-+] ?1)?", script.text) is not None for script in atom.above] == [True]:
            self.vote("iterate", atom.key, "yes", region)

    def note_relation(self, node: MathNode, region: Region) -> None:
        left, right = node.kids[:2]
        if node.text == "∈" and right.text in ("()", "(]", "[)") and right.kids[0].kind == "list":
            for each in listed(left):
                self.note_operand(each, None, region)
        for (low, high), sign in zip(pairwise(node.kids), node.text, strict=False):
            if sign in "<≤≪>≥≫" and low.kind == high.kind == "symbol" and not {low.text, high.text} & set("ijkst"):
                self.vote("below another", (low if sign in "<≤≪" else high).text, "yes", region)
        if small := _BELOW_ONE.match(_spelled(node)):
            self.vote("below one", small[small.lastindex or 0], "yes", region)
        if node.text in ("=", "≔", "∈") and right.text in ("argmin", "argmax") and right.kids:
            self.note_optimum(left, right, region)
        if node.text == "∼" and re.match(r"N|𝒩|Exp|Gam|Beta", show(right.items)):
            self.vote("topic", "densities", "yes", region)
        if node.text[0] in "=≔" and "+" in show(left.items):
            self.note_iterate(left, region)
            # So are the rates in its update, as in `x^{k+1} = x^k - α^k g`.
            for each in nodes(right) if (atom := atom_of(left)) and self.answer("iterate", atom.key, region, 5) else ():
                if each.kind == "scripts" and each.kids[0].text in tuple("αβηλτts"):
                    self.note_iterate(each, region)
        for each in node.kids[1:-1] if set(node.text) <= set("<≤") else listed(left) if node.text == "∈" else ():
            if each.text in ("π", "e") and (node.text == "∈" or node.kids[-1].text == "1"):
                self.vote("assigned", each.text, "yes", region)
        if node.text[0] in "=≔" and left.kind == "symbol":
            self.vote("assigned", left.text, "yes", region)
            if re.fullmatch(r"[ℕℤ].*|\{.*…\}", show(right.items).replace(" ", "")):
                self.vote("infinite", left.text, "yes", region)
        if node.text == "→" and left.text == ":" and show(left.kids[1].items) == show(right.items):
            for atom in subjects(left.kids[0]):
                self.vote("operator", atom.name, "yes", region)
        if node.text == "→" and left.kind == "symbol":
            self.vote("tends", left.text, show(right.items).replace(" ", "").strip("+^"), region)
            self.approaches[left.text, region[:4]] = node
        for atom in subjects(left) if node.text[0] in "=≔" else ():
            if atom.arguments and [each.kind for each in atom.arguments] == ["symbol"]:
                self.vote("defined", atom.name, "yes", region)
                self.vote("function of", (atom.name, atom.arguments[0].text), "yes", region)
            own = {each.text for each in atom.arguments or ()} | {each.text for each in atom.below} & set("ijk")
            self.inputs[atom.name, region[:2]] |= varying_names(right) - own
            for name in free_names(right):
                self.vote("depends", (atom.name, name), "yes", region)

    def note_optimum(self, point: MathNode, search: MathNode, region: Region) -> None:
        """It is random if its objective is: if that has an estimate, or stands under a mean somewhere."""
        names = varying_names(search)
        for atom in subjects(point):
            self.inputs[atom.name, region[:2]] |= {*names, show(inside_of(search.kids[2]).items)}
            if any("\u0302" in name for name in names):
                self.vote("random", atom.name, "yes", region)

    def note_operand(self, node: MathNode, following: MathNode | None, region: Region) -> None:
        if not (atom := atom_of(node)):
            return
        group = following and bracket_of(following)
        for script in atom.above if group and only_arguments(group.kids[0]) else ():
            self.vote("labelled", (atom.name, script.text), "yes", region)
        if not group:
            self.vote("brackets", atom.key, "factor", region)
            if following:
                self.vote("factor", atom.key, "yes", region)
            if not atom.above:
                self.vote("bare", atom.key, "yes", region)
        elif atom == Atom(atom.name) and atom.name in "αγη" and group.kids[0].kind == "run":
            return  # A step size may stand before a bracketed product.
        elif only_arguments(group.kids[0]) and not is_transposed(node) and following is group:
            self.vote("brackets", atom.key, "function", region, 3)


def _spelled(relation: MathNode) -> str:
    sides = (show(kid.items).replace(" ", "") for kid in relation.kids)
    return "".join(side + sign for side, sign in zip_longest(sides, relation.text, fillvalue=""))


def indexed_by(index: str, node: MathNode) -> set[str]:
    """The letters that have this index in a script."""
    scripted = [each for each in nodes(node) if each.kind == "scripts" and each.kids[0].kind == "symbol"]
    return {letter_of(each.kids[0].text) for each in scripted if any(index in free_names(k) for k in each.kids[1:])}


def whole(clause: MathClause) -> MathNode:
    if not clause.parsed or any(a is not b for a, b in zip_longest(clause.sides, clause.parsed[0])):
        clause.parsed = tuple(clause.sides), tuple(map(parse, clause.sides))
    sides = clause.parsed[1]
    return (
        MathNode("relation", "".join(sign.text for sign in clause.relations), sides) if clause.relations else sides[0]
    )


def only_arguments(inside: MathNode) -> bool:
    """Nobody brackets a lone symbol, a numeral or a row of symbols in a product."""
    if inside.kind == "scripts":
        return (atom_of(inside) is not None and not inside.kids[-1].text.isdecimal()) or inside.kids[-1].kind == "_"
    if inside.kind == "run":
        return all(atom_of(kid) or (kid.text == "()" and only_arguments(kid.kids[0])) for kid in inside.kids)
    return inside.kind in ("symbol", "number", "list", "such", "relation")


def may_be_prefix(first: MathNode, second: MathNode) -> bool:
    """As the `d` of `dx`, or a name before an operand that has no brackets."""
    is_operand = (
        atom_of(second) or second.kind in ("form", "operator") or (second.kind == "group" and len(first.text) == 1)
    )
    return first.kind == "symbol" and bool(_PREFIX.fullmatch(first.text) and (is_operand or second.text == "||"))


def starts_with_function(factors: Sequence[MathNode]) -> bool:
    """Whether the factors start with a function, applied or not."""
    atom = atom_of(factors[0]) if factors else None
    if not atom:
        return False
    applied = len(factors) > 1 and (group := bracket_of(factors[1])) is not None and only_arguments(group.kids[0])
    return applied or atom.arguments is not None or atom.name[0] in "fg"
