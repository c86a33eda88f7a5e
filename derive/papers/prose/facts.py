"""The steps of a paper, and the facts that they may rest on."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from derive.papers.math.atoms import Atom, atom_of, listed, subjects
from derive.papers.math.items import Item, Items, show
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import MathNode, bound_names, free_names, inside_of, nodes, parse
from derive.papers.math.votes import Region
from derive.papers.tex.tokens import Place

# A fact lasts until a break of its level or a higher one. Paragraphs and items lie between these.
CHAPTER, SECTION, SENTENCE = 0, 2, 10


class Doubt(NamedTuple):
    """Something near a step lets the symbol be so."""

    may_be: Literal["negative", "zero", "above one"]
    name: str


@dataclass(frozen=True, eq=False)
class PaperFact:
    """`kind` is hypothesis, definition, step, or stated (asserted where it is not checked).

    A fact that is not `sure` holds on some event only. `over` are its quantifiers, and `provided` its own hypotheses.
    """

    node: MathNode
    region: Region
    place: Place
    kind: str
    until: int
    sure: bool
    role: str = ""
    defines: str | None = None
    over: tuple[MathNode, ...] = ()
    provided: tuple[PaperFact, ...] = ()
    step: PaperStep | None = None
    comment: bool = False
    # The links of a chain, if this joins its ends.
    links: tuple[PaperFact, ...] = ()
    # The names that may be given other values.
    general: tuple[str, ...] = ()
    # The arguments and indices that no word singles out, so that it probably holds at other values too.
    arbitrary: tuple[str, ...] = ()
    # The indices that words such as "for some" single out.
    singled: frozenset[str] = frozenset()

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        defined = definition_of(self.node) if self.defines else None
        return defined[1] if defined else ()

    @cached_property
    def names(self) -> set[str]:
        quantified = {name for domain in self.over for name in bound_names(domain)}
        if self.defines and (body := self.node.kids[1]).text == "{}" and body.kids[0].kind == "such":
            # The variable of a set-builder.
            first, *_, last = body.kids[0].kids
            quantified |= bound_names(first) or (bound_names(last) if last.text == "∈" else set())
        free = free_names(self.node).union(*(fact.names for fact in self.provided))
        return free - quantified - set(self.parameters)

    @cached_property
    def keys(self) -> set[str]:
        return {_key(atom) for node in nodes(self.node) if (atom := atom_of(node)) and atom.name in self.names}


@dataclass(eq=False)
class PaperStep:
    """One relation of a chain. `kind` is display, inline, or conclusion (of a theorem, checked after its proof)."""

    clause: MathClause
    position: int
    node: MathNode
    kind: str
    facts: tuple[PaperFact, ...]
    kinds: Mapping[str, str]
    complete: bool
    sure: bool
    # Formulas nearby that were not taken as facts, though they may be meant so.
    ignored: tuple[PaperFact, ...] = ()
    # Words that qualify it, and that the reading leaves out.
    hedge: str = ""
    # What earlier theorems conclude, and whether the sentence refers to each.
    results: tuple[tuple[PaperFact, bool], ...] = ()
    # The lone formulas of its sentence, which may be values to try.
    tried: tuple[MathNode, ...] = ()
    names_a_result: bool = False
    words: str = ""
    # Which item of its block's list it stands in, from 1.
    item: int = 0
    # What its sentence refers to, or says itself.
    cited: tuple[PaperFact, ...] = ()
    # Update rules from outside its scope that fit it.
    borrowed: tuple[PaperFact, ...] = ()
    doubts: frozenset[Doubt] = frozenset()

    @property
    def place(self) -> Place:
        return self.clause.relations[self.position].place

    @property
    def sides(self) -> list[Items]:
        return [side.items for side in self.node.kids]

    def as_fact(self, premises: Iterable[PaperFact]) -> PaperFact:
        """What the step says once the premises are out of scope."""
        names = free_names(self.node)
        over = [fact for fact in premises if fact.role == "each" and bound_names(fact.node) & names]
        provided = tuple(fact for fact in premises if fact.role != "each" and fact.kind in ("hypothesis", "definition"))
        domains = tuple(fact.node for fact in over)
        return PaperFact(
            self.node, self.clause.region, self.place, "step", CHAPTER, self.sure, "", None, domains, provided, self
        )


def is_slope(side: MathNode) -> bool:
    return side.kind != "sum" and bool(re.match(r"∇|frac\([d∂]|.′[^(]*\(", show(side.items)))


def derivatives(facts: Sequence[PaperFact]) -> Iterator[PaperFact]:
    """The definitions of `f′` and `f″`, where `f` has one and they have none."""
    defined = {fact.defines for fact in facts}
    for fact in (each for each in facts if each.defines):
        is_open = all(set(each.text) <= set("<>") or each.kids[-1].text == "()" for each in fact.over)
        if not is_open or fact.node.text == "≕" or fact.node.kids[0].kind != "run":
            continue
        head, body = fact.node.kids
        variable = head.kids[1].kids[0]
        for order in (1, 2) if variable.text in fact.parameters else ():
            primed = parse((head.items[0], *[Item("sign", "′")] * order, *head.items[1:]))
            slope = MathNode("operator", "d", (variable, MathNode("number", str(order)), body), body.items)
            node = MathNode("relation", "≔", (primed, slope), fact.node.items)
            if (found := definition_of(node)) and found[0] not in defined:
                yield replace(fact, node=node, defines=found[0])


def slot_names(node: MathNode) -> set[str]:
    """The free names in arguments and indices."""
    applied = (each for each in nodes(node) if each.kind in ("run", "scripts"))
    slots = [
        slot
        for each in applied
        for head, slot in pairwise(each.kids)
        if atom_of(head) and (each.kind == "scripts" or slot.text == "()")
    ]
    return {name for slot in slots for name in free_names(slot)} & free_names(node)


def ends_of(links: Sequence[PaperFact]) -> PaperFact | None:
    """`a < d`, from `a <= b = c < d`."""
    signs = {link.node.text for link in links} - {"="}
    if len(links) < 2 or not (signs <= set("<≤") or signs <= set(">≥")):
        return None
    sign = next(each for each in "<>≤≥=" if each in signs or each == "=")
    node = MathNode("relation", sign, (links[0].node.kids[0], links[-1].node.kids[1]))
    return replace(
        links[-1], node=node, links=tuple(links), over=tuple(dict.fromkeys(o for link in links for o in link.over))
    )


def without(
    facts: Iterable[PaperFact], dropped: Collection[PaperFact], names: set[str], inherited: Collection[PaperFact]
) -> Iterator[PaperFact]:
    """The facts once these names are free again: what was shown of them holds for all values that meet the premises."""
    premises: list[PaperFact] = []
    for fact in facts:
        if fact in dropped and fact not in inherited and fact.kind in ("hypothesis", "definition"):
            premises.append(fact)
        elif fact.kind == "step" and premises and not any(old.names & names for old in inherited):
            ranges = {name: each.node for each in reversed(premises) for name in bound_names(each.node) & names}
            over = dict.fromkeys(_range_of(name, ranges.get(name)) for name in sorted(names))
            yield replace(fact, over=(*over, *fact.over), provided=(*premises, *fact.provided))
        elif fact not in dropped:
            yield fact


def _range_of(name: str, premise: MathNode | None) -> MathNode:
    return premise if premise and premise.text == "∈" else MathNode("symbol", name)


def _key(atom: Atom) -> str:
    return atom.name + "_" * bool(atom.below) + "".join(index.text for index in atom.below if index.kind == "number")


def is_update(relation: MathNode) -> bool:
    """A rule such as `x_{t+1} = x_t - g_t`, which sets up an algorithm and is no step of a proof."""
    if relation.text not in ("=", "≔") or len(found := subjects(relation.kids[0])) != 1:
        return False
    members = [atom for node in nodes(relation) for atom in subjects(node) if atom.name == found[0].name]
    times = [time for atom in members for time in (*atom.below, *(atom.arguments or ()))]
    times += [inside_of(script.kids[0]) for atom in members for script in atom.above]
    is_shifted = any(time.kind == "sum" and time.kids[-1].text == "1" for time in times)
    return is_shifted and found[0].name in free_names(relation.kids[1])


def is_assignment(node: MathNode) -> bool:
    """As in `x = x - g`, `x := 2x` and `x ← y`."""
    is_shifted = node.text == "=" and node.kids[1].kind == "sum" and node.kids[0] == node.kids[1].kids[0]
    return is_shifted or node.text == "←" or (node.text == "≔" and node.kids[0] in nodes(node.kids[1]))


def definition_of(relation: MathNode) -> tuple[str, tuple[str, ...]] | None:
    """The symbol that an equation can define, and the variables that the definition holds for all values of."""
    if relation.text not in ("=", "≔", "≕"):
        return None
    head, body = reversed(relation.kids) if relation.text == "≕" else relation.kids
    applied = head.kind == "run" and len(head.kids) == 2 and head.kids[1].text == "()"
    atom = atom_of(head.kids[0] if applied else head)
    if not atom or body.kind == "list" or any(script.kids[0].kind in ("number", "form") for script in atom.above):
        return None
    if any((inner := atom_of(node)) and inner.name == atom.name and _key(inner) == _key(atom) for node in nodes(body)):
        return None
    above = [script.kids[0].kids[0] if script.kids[0].text == "()" else script.kids[0] for script in atom.above]
    slots = [*atom.below, *above, *(listed(head.kids[1].kids[0]) if applied else ())]
    plain = [slot.text for slot in slots if slot.kind == "symbol" and len(slot.text) == 1]
    return _key(atom), tuple(name for name in dict.fromkeys(plain) if name in free_names(body))


def whole_names(facts: Iterable[PaperFact]) -> frozenset[str]:
    """The symbols that are said to be integers."""
    said = (fact.node for fact in facts if fact.node.text == "∈" and show(fact.node.kids[1].items)[:1] in ("ℕ", "ℤ"))
    return frozenset(name for node in said for name in bound_names(node))


def signed_names(facts: Iterable[PaperFact]) -> frozenset[str]:
    return frozenset(name for fact in facts for name in signed_in(fact.node, fact.role == "each"))


def signed_in(node: MathNode, is_quantified: bool) -> Iterator[str]:
    """The symbols that a formula lets be negative: `x \\in [-1, 1]`, `|x| \\le 1`, "for all" `x \\ne 0`."""
    if node.kind == "property" and (node.text, node.kids[-1].text) in (("mean", "0"), ("sign", "0")):
        yield from (atom.name for atom in subjects(node.kids[0]))
    if node.kind != "relation" or len(node.text) != len(node.kids) - 1:
        return
    for sign, (left, right) in zip(node.text, pairwise(node.kids), strict=True):
        low, high = (right, left) if sign in "≥>" else (left, right)
        space = show(right.items)
        if sign == "∈" and (space == "ℝ" or (space == "ℤ" and is_quantified) or re.match(r"[(\[{][-±]", space)):
            signed = left
        elif sign in "≤<≥>" and low.text == "||":
            signed = low.kids[0]
        elif sign in "≤<≥>" and low.kind == "sum" and low.text == "-":
            signed = high
        elif sign in "≤<≥>" and (high.text == "0" or (high.kind == "sum" and high.text == "-")):
            signed = low
        elif (sign == "≠" and space == "0" and is_quantified) or re.match(r"∼(N|𝒩|Normal|Rad)", sign + space):
            signed = node.kids[0] if node.text[0] in "=≔" and sign == "∼" else left
        else:
            continue
        yield from (atom.name for atom in subjects(signed))
