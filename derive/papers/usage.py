"""How a paper uses each symbol: as a function or a factor, with indices or powers, as a number, vector or set.

Every use is a vote, cast in a region of the paper. A question is settled by the smallest region around it that voted.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.papers.chance import signs_of_chance
from derive.papers.items import Unread
from derive.papers.layout import Clause
from derive.papers.notation import font_of, name_in_latex
from derive.papers.syntax import BINDERS, EMPTY, FUNCTIONS, Node, bound_names, free_names, nodes, parse

Region = tuple[int, ...]
_DECLARATIONS = {
    **{sort: {"sort": sort} for sort in ("vector", "matrix", "set")},
    "scalar": {"sort": "scalar", "brackets": "factor", "superscript": "power"}
    | dict.fromkeys(("bare", "alone", "variable"), "yes"),
    "function": {"brackets": "function"},
    "superscript": {"superscript": "index"},
}
_USUAL_FUNCTIONS = set("fghϕφψℓ")
_ARROW = "\u20d7"


def letter_of(name: str) -> str:
    """The plain letter under a name's font, accents and marks."""
    return unicodedata.normalize("NFKD", name)[0] if name[0] not in "ℓϵϕϑ" else name[0]


@dataclass(frozen=True)
class Atom:
    """A symbol with its scripts, and the arguments that it is applied to."""

    name: str
    below: tuple[Node, ...] = ()
    above: tuple[Node, ...] = ()
    arguments: tuple[Node, ...] | None = None

    @property
    def key(self) -> str:
        """A function may give a vector for a vector, and a number for an inner product, so `⊤` tells the two apart."""
        applied = "" if self.arguments is None else "(⊤" if all(map(_is_inner_product, self.arguments)) else "("
        return self.name + "_" * bool(self.below) + applied


def atom_of(node: Node) -> Atom | None:
    if node.kind == "symbol":
        return Atom(node.text)
    if node.kind == "call" and (head := atom_of(node.kids[0])):
        return replace(head, arguments=listed(node.kids[1].kids[0]))
    if node.kind == "scripts" and (base := atom_of(node.kids[0])) and base.arguments is None:
        below = [index for kid in node.kids[1:] if kid.kind == "_" for index in _indices(kid.kids[0])]
        return Atom(base.name, (*base.below, *below), (*base.above, *(kid for kid in node.kids[1:] if kid.kind != "_")))
    return None


def listed(node: Node) -> tuple[Node, ...]:
    return tuple(each for kid in node.kids for each in listed(kid)) if node.kind == "list" else (node,)


def _indices(script: Node) -> Iterator[Node]:
    """In a subscript, `ij` is two indices. Where commas part the indices, `Km` is a product."""
    for index in listed(script):
        plain = index.kind == "run" and all(kid.kind in ("symbol", "number", "scripts") for kid in index.kids)
        plain &= script.kind != "list" or len(set(map(_is_capital, index.kids))) < 2
        yield from (
            index.kids if plain and not any(kid.kids and kid.kids[0].kind == "group" for kid in index.kids) else [index]
        )


def bracket_of(node: Node) -> Node | None:
    """The brackets that may hold a function's arguments, under any scripts."""
    group = node.kids[0] if node.kind == "scripts" else node
    return group if group.kind == "group" and group.text in ("()", "[]") else None


def is_transposed(node: Node) -> bool:
    """`T` is a transpose too, unless it stands on a number or on what holds one, as in `(1 - p)^T`."""
    if node.kind != "scripts" or node.kids[-1].kind != "^" or node.kids[-1].text not in ("⊤", "T"):
        return False
    base = node.kids[0]
    terms = base.kids[0].kids if base.kind == "group" and base.kids[0].kind == "sum" else (base,)
    return node.kids[-1].text == "⊤" or not any(term.kind == "number" or term.text in ("e", "γ", "β") for term in terms)


class Usage:
    def __init__(self, clauses: Iterable[Clause]) -> None:
        self.votes: dict[tuple[str, str, Region], Counter[str]] = defaultdict(Counter)
        self.ranges: dict[tuple[str, Region], dict[Node, set[str]]] = defaultdict(dict)
        self.entries: dict[tuple[str, Region], Node] = {}
        self.counts = Counter[str]()
        self.pairs = Counter[tuple[str, str]]()
        self.declared: dict[tuple[str, str, Region], str] = {}
        trees = [(clause.region, whole(clause)) for clause in clauses]
        for note in (self.note_shapes, self.note_sorts, self.spread_sorts):
            for region, tree in trees:
                # The transpose in `∇f(x)^⊤` is the gradient's, and says nothing of `f`.
                skipped = [node.kids[2] for node in nodes(tree) if node.text == "∇" and node.kind == "operator"]
                for node in nodes(tree):
                    if note == self.note_shapes or node not in skipped:
                        note(node, region)

    def vote(self, question: str, key: str, answer: str, region: Region, weight: int = 1) -> None:
        for length in range(len(region) + 1):
            self.votes[question, key, region[:length]][answer] += weight

    def declare(self, key: str, kind: str, region: Region) -> None:
        """The author's word, for a block or a chapter, which no vote outweighs."""
        for question, answer in _DECLARATIONS[kind].items():
            self.declared[question, key.rstrip("(") if kind == "function" else key, region] = answer

    def answer(self, question: str, key: str, region: Region, widest: int = 0) -> str | None:
        """None if nothing voted, and "both" if the votes are split."""
        for length in (4, 1) if self.declared else ():
            if declared := self.declared.get((question, key.removesuffix("⊤"), region[:length])):
                return declared
        for length in range(len(region), widest - 1, -1):
            if votes := self.votes.get((question, key, region[:length])):
                (best, count), *others = votes.most_common()
                return best if count >= 3 * sum(other for _, other in others) else "both"
        return None

    def note_shapes(self, node: Node, region: Region) -> None:
        if node.kind == "operator" and node.text in BINDERS:
            if node.kids[0].text == "=" and node.kids[0].kids[1].text in ("0", "1"):
                self.vote("start", "", node.kids[0].kids[1].text, ())
            if node.text == "∑" and node.kids[0].text == "∈" and node.kids[0].kids[1].kind == "symbol":
                self.vote("summed", node.kids[0].kids[1].text, "yes", region)
            for name in bound_names(node.kids[0]):
                self.vote("bound", letter_of(name), "yes", region)
                if node.text == "∑" and node.kids[0].text == "=":
                    self.vote("counted", name, "yes", region)
                if node.kids[0].kind == "relation":
                    span, families = replace(node, text="", kids=node.kids[:2]), _indexed_by(name, node.kids[2])
                    for length in range(1, len(region) + 1):
                        self.ranges[name, region[:length]].setdefault(span, set()).update(families)
        if node.kind == "scripts" and node.kids[0].text == "‖‖" and node.kids[1].text == "*":
            self.vote("dual norm", "", "yes", region)
        if node.kind == "symbol":
            self.counts[node.text] += 1
        for kid in node.kids if node.text != "||" else ():
            if kid.kind == "symbol":
                self.vote("outside bars", kid.text, "yes", region)
        for name, kind in signs_of_chance(node):
            self.vote(kind, name, "yes", region)
        for first, second in pairwise(node.kids if node.kind == "run" else ()):
            if first.kind == "symbol" and (atom := atom_of(second)) and (first.text + atom.name[0]).isupper():
                self.pairs[first.text, atom.name[0]] += 1
        for kid, after in pairwise((*node.kids, EMPTY)) if node.kind != "scripts" else ():
            if kid.kind == "symbol" and kid.text == "Δ" and not (node.kind == "run" and bracket_of(after)):
                self.vote("increment", "", "yes" if node.kind == "run" and atom_of(after) else "no", region)
        if node.kind == "scripts" and (atom := atom_of(node)):
            if any(index.kind != "number" for index in atom.below):
                self.vote("indexed", atom.name, "yes", region)
            if len(atom.below) == 2 and not atom.above and all(index.kind == "symbol" for index in atom.below):
                self.entries.setdefault((atom.name, region[:4]), node)
            if any(script.text in ("0", "1") for script in atom.above):
                self.vote("superscript", atom.key, "index", region)
                self.vote("superscripts", atom.name, "yes", region)
        if node.kind in ("run", "sum", "product", "form", "relation"):
            for position, kid in enumerate(node.kids):
                if (atom := atom_of(kid)) and not (node.kind == "run" and _is_function(node.kids[position + 1 :])):
                    self.vote("alone", atom.key, "yes", region)
        if node.kind in ("run", "sum", "product", "form") or node.text in ("≤", "≥", "<", ">"):
            for kid, following in zip(node.kids, (*node.kids[1:], None), strict=True):
                self.note_operand(kid, following if node.kind == "run" else None, region)

    def note_operand(self, node: Node, following: Node | None, region: Region) -> None:
        if not (atom := atom_of(node)):
            return
        group = following and bracket_of(following)
        if not group:
            self.vote("brackets", atom.key, "factor", region)
            if not atom.above:
                self.vote("bare", atom.key, "yes", region)
        elif _only_arguments(group.kids[0]) and not is_transposed(node) and following is group:
            self.vote("brackets", atom.key, "function", region, 3)

    def applies(self, head: Node, group: Node, region: Region) -> bool:
        """Whether `head(group)` is a function's value, and no product."""
        atom, inside = atom_of(head), group.kids[0]
        if not atom or is_transposed(head) or any(script.kind == "!" for script in atom.above):
            return False
        if inside.kind in ("list", "such", "relation", "join"):
            return True
        if atom.name in ("e", "π") and atom.above and not _only_arguments(inside):
            return False
        answer = self.answer("brackets", atom.key, region)
        if _only_arguments(inside) and answer != "factor" and (inside.kind != "run" or answer == "function"):
            return True
        if answer is None and (len(atom.name) > 2 or atom.name[0] in _USUAL_FUNCTIONS):
            return True
        if answer == "both" and (inside.kind == "run" or atom.name[0] in _USUAL_FUNCTIONS):
            return atom.name[0] in _USUAL_FUNCTIONS or self.sort(atom, region) != "scalar"
        if answer in (None, "both"):
            raise _ambiguous(atom, "(…) may be a product or a function's value", "function", "scalar")
        return answer == "function"

    def factors(self, node: Node, region: Region) -> list[Node]:
        """The factors of a run, each function joined to its arguments."""
        found: list[Node] = []
        for kid in node.kids if node.kind == "run" else (node,):
            group = bracket_of(kid)
            if found and group and found[-1].kind != "call" and self.applies(found[-1], group, region):
                head = found.pop()
                call = Node("call", group.text, (head, group), head.items + group.items)
                kid = call if kid is group else Node("scripts", "", (call, *kid.kids[1:]), head.items + kid.items)
            elif found and group and found[-1].kind == "call" and _only_arguments(group.kids[0]):
                raise Unread("a function's value that may be applied again")
            elif found and self.is_initial(found[-1], kid, region):
                first = found.pop()
                named = replace(base := kid.kids[0] if kid.kids else kid, text=first.text + base.text)
                kid = replace(
                    replace(kid, kids=(named, *kid.kids[1:])) if kid.kids else named, items=first.items + kid.items
                )
            found.append(kid)
        return found

    def is_initial(self, first: Node, second: Node, region: Region) -> bool:
        """A capital that only ever stands before one other, as in `SR`, is no factor. Nor is the `Δ` of `Δx`."""
        if first.kind != "symbol" or not (atom := atom_of(second)):
            return False
        if first.text == "Δ":
            return self.answer("increment", "", region[:1]) == "yes"
        if self.pairs[first.text, atom.name[0]] == self.counts[first.text] > 1:
            return True
        is_labelled = re.fullmatch(r"[A-Z]_[A-Za-z]{2,}", atom.name) and re.fullmatch("[A-Z]", first.text)
        only_here = self.counts[atom.name] <= self.pairs[first.text, atom.name[0]]
        if is_labelled and only_here and not self.answer("variable", first.text, region):
            raise _ambiguous(Atom(first.text), f" may be a factor, or part of the name {atom.name}", "scalar")
        return False

    def refuse_operators(self, factors: Sequence[Node], region: Region) -> None:
        """A capital that its chapter only ever puts before a function, as in `D_i f(x)`, may act on that function."""
        for first, second in pairwise(factors):
            atom = atom_of(first)
            if not atom or atom.arguments is not None or not _is_capital(first) or not _is_function([second]):
                continue
            if not self.answer("alone", atom.key, region, widest=1) and self.sort(atom, region) == "scalar":
                raise _ambiguous(atom, " may be a factor, or an operator on the function after it", "scalar")

    def chance(self, name: str, region: Region) -> str | None:
        """Whether the section treats the symbol as random or as fixed."""
        return next((kind for kind in ("random", "fixed") if self.answer(kind, name, region, widest=2)), None)

    def sort(self, atom: Atom, region: Region) -> str:
        """One of scalar, vector, matrix and set."""
        if atom.name == "diag":
            return "matrix"
        plain = letter_of(atom.name)
        answer = self.answer("sort", atom.key, region, 3) or self.answer("likely sort", atom.key, region, 4)
        near = answer or self.answer("sort", atom.key, region, 2) or self.answer("likely sort", atom.key, region, 3)
        answer = answer or self.answer("sort", atom.key, region, 1) or near
        only_far = answer == "vector" and near != "vector" and atom.key.endswith("_")
        if only_far and self.answer("sort", atom.name, region, 1) == "vector":
            raise _ambiguous(atom, " with a subscript may be a coordinate or a vector", "scalar", "vector")
        if font_of(atom.name) == "BOLD" and plain.isalpha() and answer in (None, "both"):
            return "vector" if plain.islower() else "matrix"
        if answer == "both":
            raise _ambiguous(atom, " is used both as a number and as a vector, matrix or set", "scalar", "vector")
        return answer or ("set" if font_of(atom.name) == "SCRIPT" and atom.arguments is None else "scalar")

    def note_sorts(self, node: Node, region: Region) -> None:
        kids = node.kids
        match node.kind, node.text:
            case "symbol", name if _ARROW in name:
                self.mark(node, "vector", region)
            case "group", "‖‖" | "⟨⟩":
                for kid in listed(kids[0]):
                    self.mark(kid, "vector", region)
            case "scripts", _ if kids[0].text == "‖‖" and kids[1].text in ("F", "op"):
                self.mark(kids[0].kids[0], "matrix", region, 9)
            case "run", _:
                self.note_transposes(node, region)
                self.note_coordinates(node, region)
            case "product", signs if set(signs) == {"⊙"}:
                for kid in kids:
                    self.mark(kid, "vector", region)
            case "form", "frac" | "sqrt":
                self.mark(kids[-1], "scalar", region)
            case "operator", name if name in FUNCTIONS and name != "det":
                self.mark(kids[2], "scalar", region)
            case "operator", "P":
                for event in nodes(kids[2]):
                    for kid in event.kids if event.kind == "join" or event is kids[2] else ():
                        if not ((atom := atom_of(kid)) and self.answer("random", atom.name, region, widest=2)):
                            self.mark(kid, "set", region)
            case "relation", "∈":
                self.note_membership(kids[0], kids[1], region)
            case "relation", signs if set(signs) <= set("<≤≥>") or set(signs) <= set("⪯⪰≺≻") or signs == "⊂":
                for kid in kids:
                    self.mark(kid, "set" if signs == "⊂" else "scalar" if signs[0] in "<≤≥>" else "matrix", region)
            case "relation", "=" | "≔" if kids[1].text in ("{}", "∪", "∩"):
                self.mark(kids[0], "set", region)

    def note_membership(self, members: Node, space: Node, region: Region) -> None:
        self.mark(space, "set", region)
        if space.kind == "scripts" and space.kids[0].text in ("ℝ", "{}", "[]") and space.kids[-1].kind == "^":
            for member in listed(members):
                self.mark(member, "matrix" if "×" in space.kids[-1].text else "vector", region, 3)

    def note_coordinates(self, node: Node, region: Region) -> None:
        """Two vectors cannot stand side by side, so `v_i v_j` are numbers."""
        for first, second in pairwise(node.kids):
            left, right = atom_of(first), atom_of(second)
            plain = left and right and left.below and left.key == right.key and not (left.above or right.above)
            if plain and not _is_capital(first) and not any(map(is_transposed, node.kids)):
                self.mark(first, "scalar", region)

    def note_transposes(self, node: Node, region: Region) -> None:
        factors = self.safe_factors(node, region)
        for position, factor in enumerate(factors):
            if is_transposed(factor):
                self.mark(without_last_script(factor), "vector", region)
                later = factors[position + 1 :]
                # What follows is matrices, up to a vector.
                for each in later[: next((k + 1 for k, kid in enumerate(later) if not _is_capital(kid)), len(later))]:
                    self.mark(each, "vector", region)

    def spread_sorts(self, node: Node, region: Region) -> None:
        """The terms of a sum, and the sides of an equation, are of one sort."""
        if node.kind == "sum" or (node.kind == "relation" and set(node.text) <= set("=≔")):
            sorts = {self.evident_sort(kid, region) for kid in node.kids} - {None}
            if len(sorts) == 1 and (sort := sorts.pop()):
                for kid in node.kids:
                    if not self.evident_sort(kid, region):
                        self.mark(kid, sort, region, 0)
        dotted = node.kids if node.kind == "product" and set(node.text) == {"·"} else ()
        for first, second in pairwise(self.safe_factors(node, region) if node.kind == "run" else dotted):
            # What is proved of a matrix holds of a number too.
            atom = atom_of(first)
            if not atom or len(atom.below) > 1 or atom.arguments is not None or not _is_capital(first):
                continue
            if not self.answer("sort", atom.key, region, widest=2) and self.evident_sort(second, region) == "vector":
                self.mark(first, "matrix", region, 0)

    def evident_sort(self, node: Node, region: Region) -> str | None:
        if node.kind == "sum":
            return next(filter(None, (self.evident_sort(kid, region) for kid in node.kids)), None)
        *others, last = self.safe_factors(node, region) or [node]
        if last.text == "∇":
            return "vector" if last.kids[1].kind == "empty" and not others else None
        if any(map(is_transposed, others)):
            return None
        if is_transposed(last):
            return "matrix" if others and self.evident_sort(others[-1], region) == "vector" else None
        if last.kind == "product" and set(last.text) == {"⊙"}:
            return self.evident_sort(last.kids[-1], region)
        if last.text in ("∑", "E") and last.kind == "operator":
            return self.evident_sort(last.kids[2], region)
        if last.kind == "group" and last.text in ("()", "[]"):
            return self.evident_sort(last.kids[0], region)
        if not (atom := atom_of(last)):
            return None
        answer = self.answer("sort", atom.key, region, widest=2)
        return answer if answer in ("vector", "matrix") else None

    def safe_factors(self, node: Node, region: Region) -> Sequence[Node]:
        try:
            return self.factors(node, region)
        except Unread:
            return ()

    def mark(self, node: Node, sort: str, region: Region, weight: int = 1) -> None:
        """Notes that an expression is of a sort, for what that says of its symbols. Weight 0 is only a hint."""
        factors = self.safe_factors(node, region)
        if not factors:
            return
        last = factors[-1]
        if len(factors) > 1 and sort == "scalar":
            plain = not any(is_transposed(each) or each.text == "∇" for each in factors)
            for factor in factors if plain else ():
                self.mark(factor, sort, region)
        elif len(factors) > 1 and sort == "vector":
            self.mark(last, sort, region, weight)
        elif len(factors) > 1:
            return
        elif atom := atom_of(last):
            if is_transposed(last) or (sort == "set" and atom.name in ("ℝ", "ℕ", "ℤ")):
                return
            if not weight:
                self.vote("likely sort", atom.key, sort, region)
            else:
                self.vote(
                    "sort", atom.key, "matrix" if sort == "vector" and _is_capital(last) else sort, region, weight
                )
        elif last.kind == "sum" or (last.kind == "group" and last.text == "()"):
            for kid in last.kids if sort != "set" else ():
                self.mark(kid, sort, region, weight)
        elif last.text in ("frac", "∑") and sort != "set":
            self.mark(last.kids[0 if last.text == "frac" else 2], sort, region, weight)

    def is_constant_pi(self, region: Region) -> bool:
        """A policy or a permutation is indexed, applied or bound somewhere near."""
        uses = [("bound", "π"), ("indexed", "π"), ("sort", "π(")]
        varies = any(self.answer(question, key, region, widest=1) for question, key in uses)
        return not varies and self.answer("brackets", "π", region, widest=1) == "factor"

    def counts_from_zero(self) -> bool:
        """Whether `[n]` is 0, ..., n - 1, as it is where nearly all sums start at 0."""
        return self.answer("start", "", ()) == "0"

    def usual_range(self, name: str, region: Region, formula: Node) -> Node | None:
        """The range that nearby sums give a variable, if they all give the same.

        Outside the block, a sum counts only if it runs over one of the formula's own families.
        """
        own = _indexed_by(name, formula)
        for length in range(len(region), 1, -1):
            found = self.ranges.get((name, region[:length]), {})
            if spans := [span for span, families in found.items() if length >= 4 or not own or own & families]:
                return spans[0] if len(spans) == 1 else None
        return None


def _indexed_by(index: str, node: Node) -> set[str]:
    """The letters that have this index in a script."""
    scripted = [each for each in nodes(node) if each.kind == "scripts" and each.kids[0].kind == "symbol"]
    return {letter_of(each.kids[0].text) for each in scripted if any(index in free_names(k) for k in each.kids[1:])}


def _ambiguous(atom: Atom, reason: str, *kinds: str) -> Unread:
    symbol = name_in_latex(atom.name) + "_i" * bool(atom.below) + "(x)" * (atom.arguments is not None)
    return Unread(atom.name + reason, " or ".join(f"% derive: {kind} ${symbol}$" for kind in kinds))


def whole(clause: Clause) -> Node:
    sides = tuple(map(parse, clause.sides))
    return Node("relation", "".join(sign.text for sign in clause.relations), sides) if clause.relations else sides[0]


def _only_arguments(inside: Node) -> bool:
    """Nobody brackets a lone symbol, a numeral or a row of symbols in a product."""
    if inside.kind == "scripts":
        return (atom_of(inside) is not None and not inside.kids[-1].text.isdecimal()) or inside.kids[-1].kind == "_"
    if inside.kind == "run":
        return all(atom_of(kid) or (kid.text == "()" and _only_arguments(kid.kids[0])) for kid in inside.kids)
    return inside.kind in ("symbol", "number", "list", "such", "relation")


def _is_inner_product(node: Node) -> bool:
    if node.kind != "run":
        return node.text == "⟨⟩"
    return is_transposed(node.kids[0]) and not _is_capital(node.kids[0]) and not _is_capital(node.kids[-1])


def _is_function(factors: Sequence[Node]) -> bool:
    """Whether the factors start with a function, applied or not."""
    atom = atom_of(factors[0]) if factors else None
    if not atom:
        return False
    applied = len(factors) > 1 and (group := bracket_of(factors[1])) is not None and _only_arguments(group.kids[0])
    return applied or atom.arguments is not None or atom.name[0] in "fg"


def _is_capital(node: Node) -> bool:
    atom = atom_of(node)
    return atom is not None and letter_of(atom.name.removeprefix("Δ") or "Δ").isupper()


def without_last_script(node: Node) -> Node:
    return node.kids[0] if len(node.kids) == 2 else replace(node, kids=node.kids[:-1])
