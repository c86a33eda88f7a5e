"""Casts the votes on which symbols are numbers, vectors, matrices and sets, from what stands around them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.papers.math.atoms import (
    Atom,
    atom_of,
    is_capital,
    is_moment,
    is_slope_along,
    is_transposed,
    listed,
    without_last_script,
)
from derive.papers.math.evidence import whole
from derive.papers.math.items import Unread, show
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import FUNCTIONS, MathNode, free_names, nodes
from derive.papers.math.usage import Usage
from derive.papers.math.votes import Region

# The sort of a space's members, by how the space is written.
_SPACES = [
    (r"ℂ|ℍ$|𝔽_|ℤ(_[a-z2-9]$|/)", "other"),
    (r"(ℝ|\{.*\}|\[.*\])[^^]*\^.*×|[Mℳ𝕄]_.*(\(ℝ\)|×)|(GL|SL|SO|Sym|Mat|End)[_(]", "matrix"),
    (r"[𝕊𝐒𝒮S](_\{?\++\}?\^|\^.*_\{?\+)|[𝕊𝐒]\^.$", "matrix"),
    (r"(ℝ|\{.*\}|\[.*\])[^^]*\^(?![+*])", "vector"),
]
_ARROW = "\u20d7"


def vote_on_sorts(usage: Usage, clauses: Sequence[MathClause]) -> None:
    for note in (_note_sorts, _spread_sorts):
        for clause in clauses:
            parts = list(nodes(whole(clause)))
            # The transpose in `∇f(x)^⊤` is the gradient's, and says nothing of `f`.
            skipped = [node.kids[2] for node in parts if node.text == "∇" and node.kind == "operator"]
            skipped += [
                node.kids[0] for node in parts if node.kind == "scripts" and is_moment(node, node.kids[1].items)
            ]
            for node in parts:
                if node not in skipped:
                    note(usage, node, clause.region)


def _note_sorts(usage: Usage, node: MathNode, region: Region) -> None:
    kids = node.kids
    match node.kind, node.text:
        case "symbol", name if _ARROW in name:
            _mark(usage, node, "vector", region)
        case "group", "‖‖" | "⟨⟩":
            for kid in listed(kids[0]):
                _mark(usage, kid, "vector", region)
        case "scripts", _ if kids[0].text == "‖‖" and kids[1].text in ("F", "op"):
            _mark(usage, kids[0].kids[0], "matrix", region, 9)
        case "scripts", _ if kids[0].text == "‖‖" and kids[1].kind == "_" and kids[1].text.endswith("^{-1}"):
            _mark(usage, kids[1].kids[0], "matrix", region, 3)
        case "scripts", _ if kids[-1].text == "-1" and any(_open_capitals(usage, kids[0], region)):
            usage.vote("topic", "matrices", "yes", region)
        case "sum", _ if all(map(is_capital, kids)) and any(kid.items[0].text == "I" for kid in kids):
            usage.vote("topic", "matrices", "yes", region)
            for name in free_names(node):
                usage.vote("linear", name, "yes", region)
        case "run", _:
            _note_transposes(usage, node, region)
            _note_coordinates(usage, node, region)
        case "product", signs if set(signs) == {"⊙"}:
            for kid in kids:
                _mark(usage, kid, "vector", region)
        case "form", "frac" | "sqrt":
            _mark(usage, kids[-1], "scalar", region)
        case "operator", name if name in FUNCTIONS and name != "det":
            _mark(usage, kids[2], "scalar", region)
        case "operator", "∑" | "∏" if kids[1].kind == "symbol":
            _mark(usage, kids[1], "scalar", region)
        case "list", _ if [show(kid.items) for kid in kids[:1] + kids[-2:-1]] == ["1", "…"]:
            _mark(usage, kids[-1], "scalar", region)
        case "operator", "P":
            for event in nodes(kids[2]):
                for kid in event.kids if event.kind == "join" or event is kids[2] else ():
                    if not ((atom := atom_of(kid)) and usage.answer("random", atom.name, region, widest=2)):
                        _mark(usage, kid, "set", region)
        case "relation", "∈":
            _note_membership(usage, kids[0], kids[1], region)
        case "relation", signs if set(signs) <= set("<≤≥>") or set(signs) <= set("⪯⪰≺≻") or signs == "⊂":
            for kid in kids:
                _mark(usage, kid, "set" if signs == "⊂" else "scalar" if signs[0] in "<≤≥>" else "matrix", region)
        case "relation", "=" | "≔" if kids[1].text in ("{}", "∪", "∩"):
            _mark(usage, kids[0], "set", region)


def _note_membership(usage: Usage, members: MathNode, space: MathNode, region: Region) -> None:
    _mark(usage, space, "set", region)
    written = show(space.items).replace(" ", "")
    if sort := next((sort for pattern, sort in _SPACES if re.match(pattern, written)), None):
        for member in listed(members):
            if atom := atom_of(member):
                usage.vote("dimension", atom.key, written.partition("^")[2], region)
                usage.vote("said", atom.name if sort == "other" else atom.key, sort, region)
            if atom and (sort == "other" or (sort == "matrix" and is_capital(member))):
                usage.declare(atom.key, sort, region[:4])
            is_plain = is_capital(member) or "×" in written or sort == "other"
            _mark(usage, member, sort if is_plain else "vector", region, 3)


def _note_coordinates(usage: Usage, node: MathNode, region: Region) -> None:
    """Two vectors cannot stand side by side, so `v_i v_j` are numbers."""
    for first, second in pairwise(node.kids):
        left, right = atom_of(first), atom_of(second)
        plain = left and right and left.below and left.key == right.key and not (left.above or right.above)
        if plain and not is_capital(first) and not any(map(is_transposed, node.kids)):
            _mark(usage, first, "scalar", region)


def _note_transposes(usage: Usage, node: MathNode, region: Region) -> None:
    factors = _safe_factors(usage, node, region)
    if is_slope_along(factors) and free_names(factors[-1]) & free_names(factors[-2]):
        _mark(usage, factors[-1], "vector", region)
    for position, factor in enumerate(factors):
        if is_transposed(factor):
            usage.vote("topic", "matrices", "yes", region)
            _mark(usage, without_last_script(factor), "vector", region)
            later = factors[position + 1 :]
            # What follows is matrices, up to a vector.
            for each in later[: next((k + 1 for k, kid in enumerate(later) if not is_capital(kid)), len(later))]:
                _mark(usage, each, "vector", region)


def _spread_sorts(usage: Usage, node: MathNode, region: Region) -> None:
    """The terms of a sum, and the sides of an equation, are of one sort."""
    if node.kind == "sum" or (node.kind == "relation" and set(node.text) <= set("=≔")):
        sorts = {evident_sort(usage, kid, region) for kid in node.kids} - {None}
        if len(sorts) == 1 and (sort := sorts.pop()):
            for kid in node.kids:
                if not evident_sort(usage, kid, region):
                    _mark(usage, kid, sort, region, 0)
    if node.kind == "run" and usage.is_about("matrices", region, widest=1):
        _note_products(usage, node, region)
    dotted = node.kids if node.kind == "product" and set(node.text) == {"·"} else ()
    for first, second in pairwise(_safe_factors(usage, node, region) if node.kind == "run" else dotted):
        # What is proved of a matrix holds of a number too.
        terms = first.kids[0].kids if first.text in ("()", "[]") and first.kids[0].kind == "sum" else (first,)
        atoms = [atom for atom in map(atom_of, terms) if atom and len(atom.below) < 2 and atom.arguments is None]
        if len(atoms) < len(terms) or not all(map(is_capital, terms)):
            continue
        is_open = not any(usage.answer("sort", atom.key, region, widest=2) == "scalar" for atom in atoms)
        if is_open and evident_sort(usage, second, region) == "vector":
            _mark(usage, first if atom_of(first) else first.kids[0], "matrix", region, 0)


def _note_products(usage: Usage, node: MathNode, region: Region) -> None:
    """Where matrices are spoken of, capitals that multiply each other commute only if they are shown to be numbers."""
    factors = [list(_open_capitals(usage, factor, region)) for factor in _safe_factors(usage, node, region)]
    if len({atom.key for atoms in factors for atom in atoms}) > 1 and sum(map(bool, factors)) > 1:
        for atom in (atom for atoms in factors for atom in atoms):
            usage.vote("likely sort", atom.key, "matrix", region)


def _open_capitals(usage: Usage, node: MathNode, region: Region) -> Iterator[Atom]:
    if atom := atom_of(node):
        is_known = usage.answer("sort", atom.key, region, widest=2) or usage.answer("random", atom.name, region, 2)
        is_entry = len(atom.below) > 1 and all(index.kind == "symbol" for index in atom.below)
        if is_capital(node) and not (is_known or is_entry or atom.arguments or len(atom.name) > 2):
            yield atom
    elif node.kind in ("sum", "run") or node.text == "()" or (node.kind == "scripts" and node.kids[1].kind == "^"):
        for kid in _safe_factors(usage, node, region) if node.kind == "run" else node.kids:
            yield from _open_capitals(usage, kid, region)


def evident_sort(usage: Usage, node: MathNode, region: Region) -> str | None:
    if node.kind == "sum":
        return next(filter(None, (evident_sort(usage, kid, region) for kid in node.kids)), None)
    *others, last = _safe_factors(usage, node, region) or [node]
    if last.text == "∇":
        is_scaled = all(each.text == "frac" or _is_rate(usage, atom_of(each), region) for each in others)
        return "vector" if last.kids[1].kind == "empty" and is_scaled else None
    if any(map(is_transposed, others)):
        return None
    if is_transposed(last):
        return "matrix" if others and evident_sort(usage, others[-1], region) == "vector" else None
    if last.kind == "product" and set(last.text) == {"⊙"}:
        return evident_sort(usage, last.kids[-1], region)
    if last.kind == "such":
        return evident_sort(usage, last.kids[0], region)
    if last.text in ("∑", "E") and last.kind == "operator":
        return evident_sort(usage, last.kids[2], region)
    if last.kind == "group" and last.text in ("()", "[]"):
        return evident_sort(usage, last.kids[0], region)
    if not (atom := atom_of(last)):
        return None
    answer = usage.answer("sort", atom.key, region, widest=2)
    return answer if answer in ("vector", "matrix") else None


def _is_rate(usage: Usage, atom: Atom | None, region: Region) -> bool:
    return atom is not None and not atom.above and usage.is_number(atom, region)


def _safe_factors(usage: Usage, node: MathNode, region: Region) -> Sequence[MathNode]:
    try:
        return usage.factors(node, region)
    except Unread:
        return ()


def _mark(usage: Usage, node: MathNode, sort: str, region: Region, weight: int = 1) -> None:
    """Notes that an expression is of a sort, for what that says of its symbols. Weight 0 is only a hint."""
    factors = _safe_factors(usage, node, region)
    if not factors:
        return
    last = factors[-1]
    if len(factors) > 1 and sort == "scalar":
        plain = not any(is_transposed(each) or each.text == "∇" for each in factors)
        # `Ax ≤ b` compares entries.
        plain = plain and not any(
            is_capital(first) and usage.is_said_array(atom_of(second), region) for first, second in pairwise(factors)
        )
        for factor in factors if plain else ():
            _mark(usage, factor, sort, region)
    elif len(factors) > 1 and sort == "vector":
        _mark(usage, last, sort, region, weight)
    elif len(factors) > 1:
        return
    elif atom := atom_of(last):
        if is_transposed(last) or (sort == "set" and atom.name in ("ℝ", "ℕ", "ℤ")):
            return
        if not weight and sort == "matrix" and not is_capital(last):
            return
        if not weight:
            usage.vote("likely sort", atom.key, sort, region)
        else:
            is_matrix = is_capital(last) and not (last.kind == "call" and usage.is_operator(last.kids[0], region))
            is_column = usage.answer("said", atom.key, region, widest=2) == "vector"
            is_matrix &= not is_column or bool(usage.answer("inverted", atom.name, region, widest=2))
            is_matrix &= not usage.is_random_point(atom, region)
            usage.vote("sort", atom.key, "matrix" if sort == "vector" and is_matrix else sort, region, weight)
            if sort in ("vector", "matrix"):
                usage.vote("topic", "arrays", "yes", region)
    elif last.kind == "sum" or (last.kind == "group" and last.text == "()"):
        for kid in last.kids if sort != "set" else ():
            _mark(usage, kid, sort, region, weight)
    elif last.text in ("frac", "∑") and sort != "set":
        _mark(usage, last.kids[0 if last.text == "frac" else 2], sort, region, weight)
