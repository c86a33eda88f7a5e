"""The shapes of formulas that the model knows by sight."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from unicodedata import normalize

from derive.papers.math.atoms import Atom, atom_of, is_capital, letter_of
from derive.papers.math.items import Item, Items, Unread, show
from derive.papers.math.syntax import MathNode, free_names, nodes, parse


def drawn_from(node: MathNode) -> tuple[str, MathNode] | None:
    """The variable of `E_{z ~ q}[f]` or `⟨f⟩_{q(z)}`, and `q(z) f`. A divergence `KL(q(z) ∥ p(z))` is such a mean."""
    if node.kind == "call" and "KL" in show(node.kids[0].items) and len(pair := node.kids[1].kids[0].kids) == 2:
        ratio = Item("form", "frac", (pair[0].items, pair[1].items))
        law, body = pair[0], parse((Item("name", "log"), ratio))
    elif node.kind == "operator" and node.text == "E":
        law, body = node.kids[0], node.kids[2]
    elif node.kind == "scripts" and node.kids[0].text == "⟨⟩" and node.kids[1].kind == "_":
        law, body = node.kids[1].kids[0], node.kids[0].kids[0]
    else:
        return None
    variable, density = (each.items for each in law.kids) if law.text == "∼" else ((), law.items)
    if density and density[-1].text == "()":
        variable = variable or density[-1].parts[0][:1]
    elif variable:
        density += (Item("group", "()", (variable,)),)
    if [item.kind for item in variable] != ["letter"] or density[-1].parts[0][:1] != variable:
        return None
    return variable[0].text, MathNode("product", "·", (parse(density), body))


def joint_members(node: MathNode) -> list[MathNode]:
    is_word = node.kind == "run" and all(map(is_capital, node.kids))
    is_several = is_word or node.kind == "list" or node.text in ("∩", "∧")
    return [each for kid in node.kids for each in joint_members(kid)] if is_several else [node]


def nested_sums(below: MathNode, above: MathNode, total: MathNode) -> MathNode | None:
    """A sum over `i, j = 1` or over `i, j`, as one sum within another."""
    if below.kind != "list" or below.kids[0].kind != "symbol" or len(below.kids) != 2:
        return None
    first, last = below.kids
    if last.kind not in ("symbol", "relation") or last.text not in (last.items[0].text, "=", "∈"):
        return None
    inner = replace(total, kids=(last, above, total.kids[2]))
    return replace(total, kids=(parse((*first.items, *last.items[1:])), above, inner))


def floor_in(fact: MathNode) -> tuple[str, float] | None:
    """The `x` and the 1 of `x > 1`."""
    if fact.kind == "relation" and fact.text in "≥>" and [kid.kind for kid in fact.kids] == ["symbol", "number"]:
        return (fact.kids[0].text, float(fact.kids[1].text)) if re.fullmatch(r"[1-9]\d?", fact.kids[1].text) else None
    return None


def function_in(fact: MathNode) -> str | None:
    """The `f` of `f(x) = ...`, if the right side has the `x`."""
    head = fact.kids[0] if fact.text in ("=", "≔") else fact
    if head is fact or head.kind != "run" or [kid.kind for kid in head.kids] != ["symbol", "group"]:
        return None
    return head.kids[0].text if head.kids[1].kids[0].text in free_names(fact.kids[1]) else None


def variable_of(integrand: Items) -> Items:
    """The `x` of a closing `dx`."""
    start = len(integrand) - 2 - (integrand[-1].text == "_" if integrand else 0)
    if start < 0 or integrand[start].text != "d" or integrand[start + 1].kind != "letter":
        raise Unread("an integral with no plain variable")
    return integrand[start + 1 :]


def is_identity(atom: Atom) -> bool:
    """`I_n`, where `I_j` or `I_1` may be an indicator or a quantity of the paper's own."""
    return letter_of(atom.name) == "I" and [index.text for index in atom.below] in (["n"], ["d"], ["p"], ["m"], ["N"])


def may_be_operator(atom: Atom) -> bool:
    return bool(re.match("[A-Za-z]{2}|[Π𝟙𝕀]", atom.name) or (atom.name == "Σ" and any(map(free_names, atom.below))))


def is_plain_power(script: MathNode) -> bool:
    return script.kind != "^" or script.text in ("⊤", "T", "2", "-1", "1/2", "-1/2")


def is_derivative(fraction: MathNode) -> bool:
    return all(kid.items[:1] and kid.items[0].text in ("d", "∂") for kid in fraction.kids)


def second_differential(node: MathNode) -> Items:
    """The `x` of `d^2 .../dx^2`."""
    if node.text != "frac" or not is_derivative(node):
        return ()
    top, bottom = (kid.items for kid in node.kids)
    return bottom[1:2] if top[2:] and len(bottom) == 3 and show(top[1:2]) == show(bottom[2:]) == "^2" else ()


def first_differential(node: MathNode) -> Items:
    """The `x` of `d.../dx`, with its scripts."""
    if node.kind != "form" or node.text != "frac":
        return ()
    top, bottom = (kid.items for kid in node.kids)
    is_first = (
        bool(top) and len(bottom) > 1 and top[0].text == bottom[0].text in ("d", "∂") and show(top[1:2])[:1] != "^"
    )
    is_variable = is_first and bottom[1].kind == "letter" and all(item.kind == "script" for item in bottom[2:])
    return bottom[1:] if is_variable else ()


def density_of(atom: Atom) -> str:
    """The `z` of `q(z)` or `q(z | x)`."""
    if letter_of(atom.name) not in "pqπPQ" or len(arguments := atom.arguments or ()) != 1:
        return ""
    variable = arguments[0].kids[0] if arguments[0].text == "∣" else arguments[0]
    return variable.text if variable.kind == "symbol" else ""


def averages_in(sums: Iterable[MathNode]) -> Iterator[tuple[str, MathNode]]:
    """The name `x̄`, and its formula, for each `x_i` that is summed from 1."""
    for total in (each for each in sums if show(each.kids[0].items[1:]) == "= 1" and each.kids[1].kind == "symbol"):
        below, above, body = total.kids
        for member in nodes(body):
            if (atom := atom_of(member)) and atom.below == below.kids[:1] and not atom.arguments:
                plain = replace(member, kids=(member.kids[0], *(kid for kid in member.kids if kid.kind == "_")))
                mean = MathNode("form", "frac", (MathNode("operator", "∑", (below, above, plain)), above))
                yield from ((normalize(form, atom.name + "\u0304"), mean) for form in ("NFC", "NFD"))
