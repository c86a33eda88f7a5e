"""How a paper uses each symbol: as a function or a factor, with indices or powers, as a number, vector or set.

Every use is a vote, cast in a region of the paper. A question is settled by the smallest region around it that voted.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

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
    subjects,
)
from derive.papers.math.chance import signs_of_chance, varying_names
from derive.papers.math.items import Unread, show
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import font_of, name_in_latex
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

Region = tuple[int, ...]
_DECLARATIONS = {
    **{sort: {"sort": sort} for sort in ("vector", "matrix", "set", "other")},
    "scalar": {"sort": "scalar", "brackets": "factor", "superscript": "power"}
    | dict.fromkeys(("bare", "alone", "variable"), "yes"),
    "function": {"brackets": "function"},
    "superscript": {"superscript": "index"},
}
_NAMED_FUNCTIONS = ("KL", "TV", "tr", "Tr")
_USUAL_FUNCTIONS = set("fghϕφψℓ")
_PREFIX = re.compile("[dδE𝐄𝕍]|[A-Za-z]{2,}")
_NUMBERS_BY_CUSTOM = set("αγδεϵηλρστdkmnt")


class Usage:
    def __init__(self, clauses: Iterable[MathClause]) -> None:
        self.votes: dict[tuple[str, str, Region], Counter[str]] = defaultdict(Counter)
        self.ranges: dict[tuple[str, Region], dict[MathNode, set[str]]] = defaultdict(dict)
        self.entries: dict[tuple[str, Region], MathNode] = {}
        self.logs_are_binary = False
        self.counts = Counter[str]()
        self.pairs = Counter[tuple[str, str]]()
        self.declared: dict[tuple[str, str, Region], str] = {}
        # The sorts that a block or a formula needs in order to be well formed, where the votes do not give them.
        self.settled: dict[tuple[str, Region], str] = {}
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
            for sign in (sign for sign in clause.relations if sign.text == "→" and sign.parts):
                # The `n → ∞` on an arrow.
                if (approach := parse(sign.parts[0])).kind == "relation":
                    self.note_relation(approach, clause.region)
            if formula.text in ("=", "≔") and not any(each.text in BINDERS for each in nodes(formula)):
                for name in free_names(formula.kids[1]) if formula.kids[0].kind == "symbol" else ():
                    self.vote("stands for", f"{formula.kids[0].text} {name}", "yes", clause.region)
            for node in nodes(formula):
                if node.kind == "symbol":
                    self.first_use.setdefault((node.text.rstrip("′"), clause.region[0]), clause)
                self.note_shapes(node, clause.region)

    def vote(self, question: str, key: str, answer: str, region: Region, weight: int = 1) -> None:
        for length in range(len(region) + 1):
            self.votes[question, key, region[:length]][answer] += weight

    def declare(self, key: str, kind: str, region: Region) -> None:
        """The author's word, for a block or a chapter, which no vote outweighs."""
        for question, answer in _DECLARATIONS[kind].items():
            self.declared[question, key.rstrip("(") if kind == "function" else key, region] = answer

    def is_declared(self, key: str, region: Region) -> bool:
        return any(("sort", key.removesuffix("⊤"), region[:length]) in self.declared for length in (4, 1))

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

    def note_shapes(self, node: MathNode, region: Region) -> None:
        if node.kind == "operator" and node.text in BINDERS:
            if node.kids[0].text == "=" and node.kids[0].kids[1].text in ("0", "1"):
                self.vote("start", "", node.kids[0].kids[1].text, ())
                self.vote("last", show(node.kids[1].items), node.kids[0].kids[1].text, region)
            if re.match(r"\w = 0|0 ≤", show(node.kids[0].items)):
                self.vote("from zero", "", "yes", region)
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
            self.vote("any norm", "", "yes", region)
        if node.kind == "scripts" and node.kids[0].text == "‖‖" and node.kids[1].text.strip() == "F":
            self.vote("frobenius", "", "yes", region)
        if node.kind == "scripts" and node.kids[0].text == "⟨⟩" and node.kids[1].kind == "_":
            self.vote("inner product", node.kids[1].text.replace(" ", ""), "yes", region)
        if node.kind == "operator" and node.text == "P" and node.items[0].text == "P":
            self.vote("probability", "P", "yes", region)
        if (
            node.kind == "operator"
            and node.text == "∫"
            and differential(items := node.kids[2].items, max(len(items) - 2, 0))
        ):
            self.vote("integrated", items[-1].text, "yes", region)
            self.vote("topic", "densities", "yes", region)
        if node.kind == "scripts" and node.kids[0].text == "e":
            if node.kids[-1].text in ("T", "⊤"):
                self.vote("assigned", "e", "yes", region)
            self.note_operand(node.kids[-1].kids[0], None, region)
        if node.kind == "run":
            self.note_run(node.kids, region)
        if node.kind == "operator" and node.text in ("log", "ln") and node.kids[0] == EMPTY:
            self.note_operand(inside_of(node.kids[2]), None, region)
            self.vote("logarithm", f"{node.text} {inside_of(node.kids[2]).text}", "yes", region)
        if node.kind == "relation":
            self.note_relation(node, region)
        if node.kind == "symbol":
            self.counts[node.text] += 1
            if _PREFIX.fullmatch(node.text):
                self.vote("used", node.text, "yes", region)
            if node.text[1:] in ("\u0307", "\u0308"):
                self.vote("depends", f"{node.text[0]} t", "yes", region)
        for name, kind in signs_of_chance(node):
            self.vote(kind, name, "yes", region)
        for first, second in pairwise(node.kids if node.kind == "run" else ()):
            if first.kind == "symbol" and (atom := atom_of(second)) and (first.text + atom.name[0]).isupper():
                self.pairs[first.text, atom.name[0]] += 1
        for kid, after in pairwise((*node.kids, EMPTY)) if node.kind != "scripts" else ():
            if kid.kind == "symbol" and kid.text == "Δ" and not (node.kind == "run" and bracket_of(after)):
                self.vote("increment", "", "yes" if node.kind == "run" and atom_of(after) else "no", region)
        if node.kind == "scripts" and (atom := atom_of(node)):
            if any("i" in free_names(index) for index in atom.below):
                self.vote("index", "i", "yes", region)
            if any(index.text == "0" for index in atom.below) and self.answer("indexed", atom.name, region, 2):
                self.vote("from zero", "", "yes", region)
            if any(index.kind != "number" for index in atom.below):
                self.vote("indexed", atom.name, "yes", region)
            if atom.below and font_of(show(atom.below[0].items) or " ") == "SCRIPT":
                self.vote("script subscript", atom.name, "yes", region)
            if atom.below and not is_multiple(node.kids[1].kids[0]):
                self.vote("indices", atom.name, "one" if len(atom.below) == 1 else "several", region)
            if len(atom.below) == 2 and not atom.above and all(index.kind == "symbol" for index in atom.below):
                self.entries.setdefault((atom.name, region[:4]), node)
            if any(re.fullmatch(r"\(\w\)", script.text) for script in atom.above):
                self.vote("bracketed index", atom.name, "yes", region)
            if any(script.text in ("0", "1") for script in atom.above):
                self.vote("superscript", atom.key, "index", region)
                self.vote("superscripts", atom.name, "yes", region)
        if node.kind in ("run", "sum", "product", "form", "relation"):
            for position, kid in enumerate(node.kids):
                if (atom := atom_of(kid)) and not (node.kind == "run" and _is_function(node.kids[position + 1 :])):
                    self.vote("alone", atom.key, "yes", region)
        if node.kind in ("run", "sum", "product", "form") or (
            node.kind == "relation" and set(node.text) <= set("≤≥<>")
        ):
            for kid, following in zip(node.kids, (*node.kids[1:], None), strict=True):
                self.note_operand(kid, following if node.kind == "run" else None, region)

    def note_run(self, factors: Sequence[MathNode], region: Region) -> None:
        for first, second in pairwise(factors):
            if _may_be_prefix(first, second):
                self.vote("prefix", first.text, "yes", region)
            if second.text == "()" and (atom := atom_of(first)):
                for argument in listed(second.kids[0]):
                    self.note_iterate(argument, region)
                    if argument.kind == "symbol":
                        self.vote("depends", f"{atom.name} {argument.text}", "yes", region)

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
                self.vote("function of", f"{atom.name} {atom.arguments[0].text}", "yes", region)
            self.inputs[atom.name, region[:2]] |= varying_names(right) - {each.text for each in atom.arguments or ()}
            for name in free_names(right):
                self.vote("depends", f"{atom.name} {name}", "yes", region)

    def law_number(self, name: str, law: str) -> int:
        if law not in self.laws[name]:
            self.laws[name].append(law)
        return self.laws[name].index(law)

    def approach(self, body: MathNode, region: Region) -> MathNode | None:
        """The `n → ∞` of the block, if it is the only one about a symbol of the body."""
        found = [self.approaches.get((name, region[:4])) for name in free_names(body)]
        return next(filter(None, found)) if sum(map(bool, found)) == 1 and body.kind != "symbol" else None

    def is_probability(self, inside: MathNode, region: Region) -> bool:
        """Whether a plain `P` of this is the probability of an event."""
        first = inside.kids[0] if inside.kind == "such" else inside
        atoms = list(_events(first))
        is_set = first.text == "the sign ∅" or (
            atoms
            and all(atom and self.answer("sort", atom.key.replace("\u0304", ""), region, 1) == "set" for atom in atoms)
        )
        is_usual = (
            self.answer("probability", "P", region, widest=2) and is_capital(first) and first.text not in "UVWXYZ"
        )
        return bool(is_set or is_usual) and not (self.answer("bound", "P", region, widest=2))

    def may_be_set(self, atom: Atom, region: Region) -> bool:
        """Between bars, a capital is a number only if the section computes with it, and never calls it a set."""
        if not letter_of(atom.name).isupper() or atom.arguments is not None:
            return self.answer("sort", atom.key, region, widest=2) == "set"
        kin = {atom.key, atom.name.rstrip("′⋆⁎"), letter_of(atom.name)}
        if font_of(atom.name) == "SCRIPT" or any(
            self.votes.get(("sort", key, region[:2]), Counter())["set"] for key in kin
        ):
            return self.answer("sort", atom.key, region, widest=4) != "scalar"
        is_number = self.answer("sort", atom.key, region, widest=2) or self.answer("factor", atom.key, region, widest=2)
        return not is_number and letter_of(atom.name) not in "WXYZ" and not self.chance(atom.name, region)

    def note_operand(self, node: MathNode, following: MathNode | None, region: Region) -> None:
        if not (atom := atom_of(node)):
            return
        group = following and bracket_of(following)
        for script in atom.above if group and _only_arguments(group.kids[0]) else ():
            self.vote("labelled", f"{atom.name} {script.text}", "yes", region)
        if not group:
            self.vote("brackets", atom.key, "factor", region)
            if following:
                self.vote("factor", atom.key, "yes", region)
            if not atom.above:
                self.vote("bare", atom.key, "yes", region)
        elif _only_arguments(group.kids[0]) and not is_transposed(node) and following is group:
            self.vote("brackets", atom.key, "function", region, 3)

    def applies(self, head: MathNode, group: MathNode, region: Region) -> bool:
        """Whether `head(group)` is a function's value, and no product."""
        atom, inside = atom_of(head), group.kids[0]
        if not atom or is_transposed(head) or any(script.kind == "!" for script in atom.above):
            return False
        if inside.kind in ("list", "such", "relation", "join") or self.is_operator(head, region):
            return True
        if head.text == "Δ" and self.answer("increment", "", region[:1]) == "yes":
            return True
        if atom.name in ("e", "π") and atom.above and not _only_arguments(inside):
            return False
        if inside.kind == "run" and self.answer("sort", atom.key, region, widest=2) == "matrix":
            return False
        answer = self.answer("brackets", atom.key, region)
        # A product needs a sign from nearby, and a letter that usually names a function needs one from its own block.
        widest = 4 if atom.name[0] in _USUAL_FUNCTIONS else 0 if letter_of(atom.name) in _NUMBERS_BY_CUSTOM else 2
        if answer == "factor" and not self.answer("brackets", atom.key, region, widest):
            answer = None
        if _only_arguments(inside) and answer != "factor" and (inside.kind != "run" or answer == "function"):
            return True
        if is_multiple(inside) and not self.answer("brackets", atom.key, region):
            return True
        if answer is None and (len(atom.name) > 2 or atom.name in _NAMED_FUNCTIONS or atom.name[0] in _USUAL_FUNCTIONS):
            return True
        if answer == "both" and (inside.kind == "run" or atom.name[0] in _USUAL_FUNCTIONS):
            return atom.name[0] in _USUAL_FUNCTIONS or self.sort(atom, region) != "scalar"
        if answer in (None, "both"):
            raise _ambiguous(atom, "(…) may be a product or a function's value", "function", "scalar")
        return answer == "function"

    def factors(self, node: MathNode, region: Region) -> list[MathNode]:
        """The factors of a run, each function joined to its arguments."""
        found: list[MathNode] = []
        for position, kid in enumerate(node.kids if node.kind == "run" else (node,)):
            group = bracket_of(kid)
            if found and self.is_operator(found[-1], region) and not (group and kid is node.kids[-1]):
                later = bracket_of(node.kids[position + 1]) if group else None
                if later and _only_arguments(later.kids[0]):
                    raise Unread("a function's value that may be applied again")
                items = tuple(item for each in node.kids[position:] for item in each.items)
                operand = MathNode("group", "()", (parse(items),), items)
                return [*found[:-1], MathNode("call", "()", (found[-1], operand), found[-1].items + items)]
            if found and group and found[-1].kind != "call" and self.applies(found[-1], group, region):
                head = found.pop()
                call = MathNode("call", group.text, (head, group), head.items + group.items)
                kid = call if kid is group else MathNode("scripts", "", (call, *kid.kids[1:]), head.items + kid.items)
            elif found and group and _is_applied_again(found[-1], group):
                if kid is not group or (found[1:] and is_capital(found[-2])):
                    raise Unread("a function's value that may be applied again")
                kid = MathNode("opaque", show(items := found.pop().items + kid.items), items=items)
            elif found and group and found[-1].kind in ("call", "opaque") and _only_arguments(group.kids[0]):
                raise Unread("a function's value that may be applied again")
            elif found and self.is_initial(found[-1], kid, region):
                first = found.pop()
                named = replace(base := kid.kids[0] if kid.kids else kid, text=first.text + base.text)
                kid = replace(
                    replace(kid, kids=(named, *kid.kids[1:])) if kid.kids else named, items=first.items + kid.items
                )
            found.append(kid)
        return found

    def is_operator(self, node: MathNode, region: Region) -> bool:
        """It need not be linear, so it is a function of all that follows it."""
        atom = atom_of(node)
        if not atom or atom.arguments is not None or not is_capital(node) or self.is_declared(atom.key, region):
            return False
        if self.answer("linear", atom.name, region, widest=2):
            return False
        is_usual = (
            letter_of(atom.name) in "TM" and self.is_about("fixed_points", region) and not self.is_number(atom, region)
        )
        return not is_transposed(node) and (is_usual or bool(self.answer("operator", atom.name, region, widest=1)))

    def is_initial(self, first: MathNode, second: MathNode, region: Region) -> bool:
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

    def is_only_a_prefix(self, name: str, region: Region) -> bool:
        """Whether the section never has it but before another symbol."""
        total, first = (self.votes.get((each, name, region[:2]), Counter())["yes"] for each in ("used", "prefix"))
        return total == first and not self.answer("variable", name, region)

    def refuse_operators(self, factors: Sequence[MathNode], region: Region) -> None:
        """A capital that its chapter only ever puts before a function, as in `D_i f(x)`, may act on that function."""
        unsure = [atom for atom in map(atom_of, factors) if atom and not self.is_number(atom, region)]
        if len(unsure) > 1 and self.is_about("algebra", region):
            raise _ambiguous(unsure[0], " may be a member of a group or a ring", "scalar")
        for first, second in pairwise(factors):
            atom = atom_of(first)
            if atom and _may_be_prefix(first, second) and self.is_only_a_prefix(first.text, region):
                raise _ambiguous(atom, " may be a factor, or act on what follows", "scalar")
            inside = first.kids[1] if first.kind == "call" else first.kids[0] if first.kind == "scripts" else first
            parts = nodes(inside) if inside.text in ("()", "[]") else ()
            if any(
                each.kind == "symbol" and self.is_operator(each, region) and _stands_bare(each, inside)
                for each in parts
            ):
                raise Unread(f"{show(first.items)} is made of an operator, and so is no factor")
            if not atom or atom.arguments is not None or not is_capital(first) or not _is_function([second]):
                continue
            if not self.answer("alone", atom.key, region, widest=1) and self.sort(atom, region) == "scalar":
                raise _ambiguous(atom, " may be a factor, or an operator on the function after it", "scalar")

    def chance(self, name: str, region: Region) -> str | None:
        """Whether the section treats the symbol as random or as fixed. What is made of something random is random."""
        reached = [name]
        for each in reached:
            if self.answer("random", each, region, widest=2):
                return "random"
            reached += sorted(self.inputs.get((each, region[:2]), set()) - set(reached))
        return "fixed" if self.answer("fixed", name, region, widest=2) else None

    def is_about(self, topic: str, region: Region, widest: int = 2) -> bool:
        return bool(self.answer("topic", topic, region, widest))

    def is_number(self, atom: Atom, region: Region) -> bool:
        """Whether the section shows it to be one, or custom does. That nothing shows another sort is not enough."""
        is_customary = letter_of(atom.name) in _NUMBERS_BY_CUSTOM
        return is_customary or self.answer("sort", atom.key, region, widest=2) == "scalar"

    def is_said_array(self, atom: Atom | None, region: Region) -> bool:
        return atom is not None and self.answer("said", atom.key, region, widest=2) in ("vector", "matrix")

    def is_function(self, name: str, region: Region) -> bool:
        return name[0] in _USUAL_FUNCTIONS or self.is_applied(name, region)

    def is_applied(self, name: str, region: Region) -> bool:
        return bool(self.votes.get(("brackets", name, region[:2]), Counter())["function"])

    def has_imaginary_unit(self, region: Region) -> bool:
        """An `i` that is a factor, where nothing nearby counts with it."""
        is_counted = self.answer("bound", "i", region, 4) or self.answer("index", "i", region, 4)
        is_factor = self.answer("factor", "i", region, widest=4) or self.is_about("complex", region)
        return bool(is_factor) and not is_counted and not self.is_declared("i", region)

    def has_unknown_base(self, region: Region) -> bool:
        """Nobody writes `log e` of a natural logarithm, or `ln 2` beside one."""
        signs = (self.answer("logarithm", each, region, widest) for each, widest in (("log e", 2), ("ln 2", 4)))
        return any(signs) or self.is_about("bits", region)

    def sort(self, atom: Atom, region: Region) -> str:
        """One of scalar, vector, matrix, set, and other (such as a complex number)."""
        if is_of_a_matrix(atom):
            return "scalar"
        if settled := self.settled.get((atom.key, region)) or self.settled.get((atom.key, region[:4])):
            return settled
        if atom.name == "diag" or atom == Atom("𝟏"):
            return "matrix" if atom.name == "diag" else "vector"
        plain = letter_of(atom.name)
        answer = self.answer("sort", atom.key, region, 3) or self.answer("likely sort", atom.key, region, 4)
        near = answer or self.answer("sort", atom.key, region, 2) or self.answer("likely sort", atom.key, region, 3)
        answer = answer or self.answer("sort", atom.key, region, 1) or near
        only_far = answer == "vector" and near != "vector" and atom.key.endswith("_")
        if only_far and self.answer("sort", atom.name, region, 1) == "vector":
            raise _ambiguous(atom, " with a subscript may be a coordinate or a vector", "scalar", "vector")
        if font_of(atom.name) == "BOLD" and plain.isalpha() and answer in (None, "both"):
            is_entry = atom.arguments and all(
                each.kind in ("symbol", "number") and not font_of(each.text) and each.text not in "tsxyz"
                for each in atom.arguments
            )
            return "scalar" if is_entry else "vector" if plain.islower() else "matrix"
        if font_of(atom.name) == "BOLD" and plain.isupper() and answer == "scalar" and atom == Atom(atom.name):
            # A matrix may stand in `exp` or under a root, which elsewhere mark a number.
            is_declared = self.is_declared(atom.key, region)
            return (
                "matrix"
                if self.votes.get(("sort", atom.key, region[:1]), Counter())["matrix"] and not is_declared
                else answer
            )
        if answer == "both":
            raise _ambiguous(atom, " is used both as a number and as a vector, matrix or set", "scalar", "vector")
        return answer or ("set" if font_of(atom.name) == "SCRIPT" and atom.arguments is None else "scalar")

    def is_constant_pi(self, region: Region) -> bool:
        """A policy or a permutation is indexed, applied or bound somewhere near."""
        uses = [("bound", "π"), ("indexed", "π"), ("sort", "π(")]
        varies = any(self.answer(question, key, region, widest=1) for question, key in uses)
        varies |= any(self.answer(question, "π", region, widest=2) for question in ("assigned", "variable"))
        return not varies and self.answer("brackets", "π", region, widest=1) == "factor"

    def counts_from_zero(self, last: MathNode, region: Region) -> bool:
        """Whether `[n]` is 0, ..., n - 1, as it is where nearly all sums start at 0, and none runs from 1 to `n`."""
        return self.answer("start", "", ()) == "0" and self.answer("last", show(last.items), region, 1) != "1"

    def usual_range(self, name: str, region: Region, formula: MathNode) -> MathNode | None:
        """The range that nearby sums give a variable, if they all give the same.

        Outside the block, a sum counts only if it runs over one of the formula's own families.
        """
        own = _indexed_by(name, formula)
        for length in range(len(region), 1, -1):
            found = self.ranges.get((name, region[:length]), {})
            if spans := [span for span, families in found.items() if length >= 4 or not own or own & families]:
                return spans[0] if len(spans) == 1 else None
        return None


def _events(node: MathNode) -> Iterator[Atom | None]:
    """The symbols that `AB`, `A, B` or `A - B` is made of, and None for any other part."""
    if node.kind in ("run", "list", "join", "not") or node.text in ("+-", "()", "\u0304"):
        yield from (atom for kid in node.kids for atom in _events(kid))
    else:
        yield atom_of(node)


def _indexed_by(index: str, node: MathNode) -> set[str]:
    """The letters that have this index in a script."""
    scripted = [each for each in nodes(node) if each.kind == "scripts" and each.kids[0].kind == "symbol"]
    return {letter_of(each.kids[0].text) for each in scripted if any(index in free_names(k) for k in each.kids[1:])}


def _ambiguous(atom: Atom, reason: str, *kinds: str) -> Unread:
    symbol = name_in_latex(atom.name) + "_i" * bool(atom.below) + "(x)" * (atom.arguments is not None)
    return Unread(atom.name + reason, " or ".join(f"% derive: {kind} ${symbol}$" for kind in kinds))


def whole(clause: MathClause) -> MathNode:
    sides = tuple(map(parse, clause.sides))
    return (
        MathNode("relation", "".join(sign.text for sign in clause.relations), sides) if clause.relations else sides[0]
    )


def _only_arguments(inside: MathNode) -> bool:
    """Nobody brackets a lone symbol, a numeral or a row of symbols in a product."""
    if inside.kind == "scripts":
        return (atom_of(inside) is not None and not inside.kids[-1].text.isdecimal()) or inside.kids[-1].kind == "_"
    if inside.kind == "run":
        return all(atom_of(kid) or (kid.text == "()" and _only_arguments(kid.kids[0])) for kid in inside.kids)
    return inside.kind in ("symbol", "number", "list", "such", "relation")


def _may_be_prefix(first: MathNode, second: MathNode) -> bool:
    """As the `d` of `dx`, or a name before an operand that has no brackets."""
    is_operand = (
        atom_of(second) or second.kind in ("form", "operator") or (second.kind == "group" and len(first.text) == 1)
    )
    return first.kind == "symbol" and bool(_PREFIX.fullmatch(first.text) and (is_operand or second.text == "||"))


def _stands_bare(symbol: MathNode, inside: MathNode) -> bool:
    """Whether an operator is applied to nothing there."""
    heads = (kid for run in nodes(inside) if run.kind == "run" for kid in run.kids[:-1])
    return all(symbol not in nodes(head) for head in heads)


def _is_applied_again(head: MathNode, group: MathNode) -> bool:
    """As in `(f + g)(x)`, `|f|(x)` and `T(f)(x)`."""
    is_whole = head.kind == "call" or (head.text in ("()", "[]", "||") and head.kids[0].kind != "number")
    is_point = group.kids[0].kind in ("symbol", "list") or (head.kind == "call" and atom_of(group.kids[0]) is not None)
    return is_whole and is_point


def _is_function(factors: Sequence[MathNode]) -> bool:
    """Whether the factors start with a function, applied or not."""
    atom = atom_of(factors[0]) if factors else None
    if not atom:
        return False
    applied = len(factors) > 1 and (group := bracket_of(factors[1])) is not None and _only_arguments(group.kids[0])
    return applied or atom.arguments is not None or atom.name[0] in "fg"
