"""How a paper uses each symbol: as a function or a factor, with indices or powers, as a number, vector or set."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.papers.math.atoms import (
    Atom,
    Key,
    Use,
    atom_of,
    bracket_of,
    is_capital,
    is_multiple,
    is_of_a_matrix,
    is_transposed,
    letter_of,
)
from derive.papers.math.evidence import Evidence, indexed_by, may_be_prefix, only_arguments, starts_with_function
from derive.papers.math.items import Unread, show
from derive.papers.math.notation import font_of, name_in_latex
from derive.papers.math.syntax import MathNode, free_names, nodes, parse
from derive.papers.math.votes import Region

_NAMED_FUNCTIONS = ("KL", "TV", "tr", "Tr")
_USUAL_FUNCTIONS = set("fghϕφψℓΓ")
_LAW = re.compile(r"[N𝒩PℙQFμν]([_^][^(]*)?\(")
_NUMBERS_BY_CUSTOM = set("αγδεϵηλρστdkmnt")


class Usage(Evidence):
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
            and all(
                atom
                and self.answer("sort", replace(atom, name=atom.name.replace("\u0304", "")).key, region, 1) == "set"
                for atom in atoms
            )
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
        if font_of(atom.name) == "SCRIPT" or any(self.tally("sort", key, region[:2])["set"] for key in kin):
            return self.answer("sort", atom.key, region, widest=4) != "scalar"
        is_number = self.answer("sort", atom.key, region, widest=2) or self.answer("factor", atom.key, region, widest=2)
        return not is_number and letter_of(atom.name) not in "WXYZ" and not self.chance(atom.name, region)

    def applies(self, head: MathNode, group: MathNode, region: Region) -> bool:
        """Whether `head(group)` is a function's value, and no product."""
        atom, inside = atom_of(head), group.kids[0]
        if not atom or is_transposed(head) or any(script.kind == "!" for script in atom.above):
            return False
        if inside.kind in ("list", "such", "relation", "join") or self.is_operator(head, region):
            return True
        is_class = any(item.text == "∘" for item in inside.items) and font_of(inside.items[-1].text) == "SCRIPT"
        if is_class or (atom.name == "Π" and [is_capital(index) for index in atom.below] == [True]):
            return True
        if head.text == "Δ" and self.answer("increment", "", region[:1]) == "yes":
            return True
        if atom.name in ("e", "π") and atom.above and not only_arguments(inside):
            return False
        if inside.kind == "run" and self.answer("sort", atom.key, region, widest=2) == "matrix":
            return False
        answer = self.answer("brackets", atom.key, region)
        # A product needs a sign from nearby, and a letter that usually names a function needs one from its own block.
        widest = 4 if atom.name[0] in _USUAL_FUNCTIONS else 0 if letter_of(atom.name) in _NUMBERS_BY_CUSTOM else 2
        if answer == "factor" and not self.answer("brackets", atom.key, region, widest):
            answer = None
        if only_arguments(inside) and answer != "factor" and (inside.kind != "run" or answer == "function"):
            return True
        if is_multiple(inside) and not self.answer("brackets", atom.key, region):
            return True
        if answer is None and (len(atom.name) > 2 or atom.name in _NAMED_FUNCTIONS or atom.name[0] in _USUAL_FUNCTIONS):
            return True
        if answer == "both" and (inside.kind == "run" or atom.name[0] in _USUAL_FUNCTIONS):
            return atom.name[0] in _USUAL_FUNCTIONS or self.sort(atom, region) != "scalar"
        if answer is None and self.answer("sort", atom.key, region, widest=1) == "matrix":
            return False
        if answer in (None, "both"):
            raise _ambiguous(atom, "(…) may be a product or a function's value", "function", "scalar")
        return answer == "function"

    def factors(self, node: MathNode, region: Region) -> list[MathNode]:
        """The factors of a run, each function joined to its arguments."""
        found: list[MathNode] = []
        for position, kid in enumerate(node.kids if node.kind == "run" else (node,)):
            group = bracket_of(kid)
            is_whole = group and (kid is node.kids[-1] or (kid is group and group.kids[0].kind in ("symbol", "number")))
            if found and self.is_operator(found[-1], region) and not is_whole:
                later = bracket_of(node.kids[position + 1]) if group else None
                if later and only_arguments(later.kids[0]):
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
            elif found and group and found[-1].kind in ("call", "opaque") and only_arguments(group.kids[0]):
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
        if name == "d" and self.is_about("differentials", region):
            return True
        total, first = (self.tally(each, name, region[:2])["yes"] for each in ("used", "prefix"))
        return total == first and not self.answer("variable", name, region)

    def refuse_operators(self, factors: Sequence[MathNode], region: Region) -> None:
        """A capital that its chapter only ever puts before a function, as in `D_i f(x)`, may act on that function."""
        unsure = [atom for atom in map(atom_of, factors) if atom and not self.is_number(atom, region)]
        if len(unsure) > 1 and self.is_about("algebra", region):
            raise _ambiguous(unsure[0], " may be a member of a group or a ring", "scalar")
        for first, second in pairwise(factors):
            atom = atom_of(first)
            if atom and may_be_prefix(first, second) and self.is_only_a_prefix(first.text, region):
                raise _ambiguous(atom, " may be a factor, or act on what follows", "scalar")
            if first.text == "d" and _LAW.match(show(second.items)) and not self.is_declared("d", region):
                raise _ambiguous(Atom("d"), " may be a factor, or make a density of the law after it", "scalar")
            is_applied = atom and is_capital(first) and self.tally("brackets", atom.key, region)["function"]
            if atom and is_applied and atom_of(second) and self.sort(atom, region) == "scalar":
                raise _ambiguous(atom, " is a function in this formula, and may act on what follows", "scalar")
            inside = first.kids[1] if first.kind == "call" else first.kids[0] if first.kind == "scripts" else first
            parts = nodes(inside) if inside.text in ("()", "[]") else ()
            if any(
                each.kind == "symbol" and self.is_operator(each, region) and _stands_bare(each, inside)
                for each in parts
            ):
                raise Unread(f"{show(first.items)} is made of an operator, and so is no factor")
            if not atom or atom.arguments is not None or not is_capital(first) or not starts_with_function([second]):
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

    def is_random_point(self, atom: Atom, region: Region) -> bool:
        """A random capital is no matrix in a section that has none."""
        if self.is_about("matrices", region) or self.answer("said", atom.key, region, widest=1):
            return False
        return letter_of(atom.name) in "XYZ" and bool(self.answer("random", atom.name, region, widest=2))

    def is_said_array(self, atom: Atom | None, region: Region) -> bool:
        return atom is not None and self.answer("said", atom.key, region, widest=2) in ("vector", "matrix")

    def is_function(self, name: str, region: Region) -> bool:
        return name[0] in _USUAL_FUNCTIONS or self.is_applied(name, region)

    def is_applied(self, name: str, region: Region) -> bool:
        return bool(self.tally("brackets", name, region[:2])["function"])

    def has_imaginary_unit(self, region: Region) -> bool:
        """An `i` that is a factor, where nothing nearby counts with it."""
        is_counted = self.answer("bound", "i", region, 4) or self.answer("index", "i", region, 4)
        is_factor = self.answer("factor", "i", region, widest=4) or self.is_about("complex", region)
        return bool(is_factor) and not is_counted and not self.is_declared("i", region)

    def has_unknown_base(self, region: Region) -> bool:
        """Nobody writes `log e` of a natural logarithm, or `ln 2` beside one."""
        signs = (
            self.answer("logarithm", each, region, widest) for each, widest in ((("log", "e"), 2), (("ln", "2"), 4))
        )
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
        answer = answer or self.sort_in_chapter(atom, region) or near
        only_far = answer == "vector" and near != "vector" and atom.key == Use(atom.name, 1)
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
            return "matrix" if self.tally("sort", atom.key, region[:1])["matrix"] and not is_declared else answer
        if answer == "both" and atom.key not in tuple("ijn"):
            raise _ambiguous(atom, " is used both as a number and as a vector, matrix or set", "scalar", "vector")
        return (
            "scalar"
            if answer == "both"
            else answer or ("set" if font_of(atom.name) == "SCRIPT" and atom.arguments is None else "scalar")
        )

    def sort_in_chapter(self, atom: Atom, region: Region) -> str | None:
        """A later section makes no array of a symbol in one that has no sign of arrays."""
        answer = self.answer("sort", atom.key, region, 1)
        if answer not in ("vector", "matrix") or self.is_about("matrices", region) or self.is_about("arrays", region):
            return answer
        return answer if any(self.tally("sort", atom.key, (region[0], k)) for k in range(region[1] + 1)) else None

    def is_constant_pi(self, region: Region) -> bool:
        """A policy or a permutation is indexed, applied or bound somewhere near."""
        uses: list[tuple[str, Key]] = [("bound", "π"), ("indexed", "π"), ("sort", Use("π", is_applied=True))]
        varies = any(self.answer(question, key, region, widest=1) for question, key in uses)
        varies |= any(self.answer(question, "π", region, widest=2) for question in ("assigned", "variable"))
        return not varies and self.answer("brackets", "π", region, widest=1) == "factor"

    def counts_from_zero(self, last: MathNode, region: Region) -> bool:
        """Whether `[n]` is 0, ..., n - 1, as it is where nearly all sums start at 0, and none runs from 1 to `n`."""
        return self.answer("start", "", ()) == "0" and self.answer("last", show(last.items), region, 1) != "1"

    def usual_range(self, name: str, region: Region, formula: MathNode) -> MathNode | None:
        """The range that nearby sums give a variable, if they all give the same.

        A series, or a sum outside the block, counts only if it runs over one of the formula's own families.
        """
        own = indexed_by(name, formula)
        for length in range(len(region), 1, -1):
            found = self.ranges.get((name, region[:length]), {})
            near = [span for span in found if length >= 4 and "∞" not in show(span.kids[1].items)]
            if spans := [span for span, families in found.items() if span in near or not own or own & families]:
                # A sum from 2 or from `k` leaves some out on purpose.
                is_partial = spans[0].kids[0].text == "=" and spans[0].kids[0].kids[1].text not in ("0", "1")
                return spans[0] if len(spans) == 1 and not is_partial else None
        return None


def _events(node: MathNode) -> Iterator[Atom | None]:
    """The symbols that `AB`, `A, B` or `A - B` is made of, and None for any other part."""
    if node.kind in ("run", "list", "join", "not") or node.text in ("+-", "()", "\u0304"):
        yield from (atom for kid in node.kids for atom in _events(kid))
    else:
        yield atom_of(node)


def _ambiguous(atom: Atom, reason: str, *kinds: str) -> Unread:
    symbol = name_in_latex(atom.name) + "_i" * bool(atom.below) + "(x)" * (atom.arguments is not None)
    return Unread(atom.name + reason, " or ".join(f"% derive: {kind} ${symbol}$" for kind in kinds))


def _stands_bare(symbol: MathNode, inside: MathNode) -> bool:
    """Whether an operator is applied to nothing there."""
    heads = (kid for run in nodes(inside) if run.kind == "run" for kid in run.kids[:-1])
    return all(symbol not in nodes(head) for head in heads)


def _is_applied_again(head: MathNode, group: MathNode) -> bool:
    """As in `(f + g)(x)`, `|f|(x)` and `T(f)(x)`."""
    is_whole = head.kind == "call" or (head.text in ("()", "[]", "||") and head.kids[0].kind != "number")
    is_point = group.kids[0].kind in ("symbol", "list") or (head.kind == "call" and atom_of(group.kids[0]) is not None)
    return is_whole and is_point
