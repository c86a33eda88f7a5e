"""What the notation `p(x | y)` says by itself: the chain rule, and that the order of the variables is free."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.papers.math.atoms import Atom, atom_of, letter_of, listed
from derive.papers.math.items import show
from derive.papers.math.names import member
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode, nodes
from derive.terms import ZERO, Term, op


def chain_rule(meaning: Symbols, atom: Atom, value: Term) -> Iterator[Term]:
    """A kernel such as `p(x′ | x)` has no joint law that is symmetric, so each variable needs a letter of its own."""
    if letter_of(atom.name) not in "pP" or not atom.arguments or atom.above or meaning.is_fact or value.shape:
        return
    head, *given = atom.arguments[0].kids if atom.arguments[0].text == "∣" else (MathNode("list", "", atom.arguments),)
    known = [each for part in given for each in listed(part)]
    variables = [*listed(head), *known]
    letters = {letter_of(found.name) for each in variables if (found := atom_of(each))}
    has_bars = any(each.kind == "such" and each.text == "∣" for each in nodes(meaning.formula))
    if len(letters) < len(variables) or not has_bars or meaning.usage.is_about("kernels", meaning.region):
        return

    def joint(parts: Sequence[MathNode]) -> Term:
        ordered = tuple(sorted(parts, key=lambda each: show(each.items)))
        return member(*meaning.pattern(replace(atom, arguments=ordered), "scalar")[:2])

    if known:
        meaning.offered.append(op("gt", joint(known), ZERO))
        yield op("eq", op("mul", value, joint(known)), joint(variables))
    elif value != joint(variables):
        yield op("eq", value, joint(variables))
