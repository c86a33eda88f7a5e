"""The grammar of one side of a relation. What needs to know the symbols is left to `meaning`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

from derive.papers.math.brackets import ends_in_operand
from derive.papers.math.compounds import as_letter, is_compound, renamed, stands_apart
from derive.papers.math.ellipses import written_out
from derive.papers.math.items import Item, Items, Unread, show, walk
from derive.papers.math.notation import RELATIONS, font_of
from derive.papers.math.spellings import (
    LARGE,
    SMALL,
    approach_of,
    joined,
    known_in,
    limits_of,
    respelled,
    scripted_length,
    split,
    with_small_joins,
)


@dataclass(frozen=True, slots=True)
class MathNode:
    """`kind` is one of:

    number; symbol; scripts (a base, then `_`, `^` and `!` nodes); group; frac and the other forms; run (factors side by
    side); product and sum (with their signs in `text`); join (by one of ∧ ∨ ∪ ∩); relation; list; such (`a : b`);
    quantifier (domain, body); not; operator (subscript, superscript, operand); empty; raw (`text` says why).
    """

    kind: str
    text: str = ""
    kids: tuple[MathNode, ...] = ()
    items: Items = field(default=(), compare=False)
    height: int = field(init=False, compare=False)
    # Kept by `atom_of` and by `free_names`.
    atom: list[Any] = field(default_factory=list, init=False, compare=False, repr=False)
    names: frozenset[str] | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "height", 1 + max((kid.height for kid in self.kids), default=0))


EMPTY = MathNode("empty")
MAX_ITEMS, MAX_OPERATORS, MAX_HEIGHT = 400, 30, 100
# The brackets that are put around a sum's terms when its variable runs on past a plus sign.
STRETCHED = "⟮⟯"
EXTREMES = {"max", "min", "sup", "inf"}
BINDERS = {*EXTREMES, *"∑∏⋃⋂∫", "argmin", "argmax", "lim", "limsup", "liminf"}
FUNCTIONS = {"log", "ln", "lg", "exp", "cosh", "sinh", "tanh", "sin", "cos", "tan", "arctan", "arcsin", "arccos", "det"}
MEANS = {"𝔼": "E", "𝐄": "E", "ℙ": "P", "Pr": "P", "Prob": "P", "𝐏": "P", "Var": "Var", "var": "Var", "𝕍": "Var"}
_DECORATIONS = {"′", "*", "†", "+", "-", "⊥", "∘", *"‡♯♭♮∙⋄#"}
_RAISED, _LOWERED = str.maketrans("+-*", "⁺⁻⋆"), str.maketrans("+-*", "₊₋⁎")
_NESTING = {*BINDERS, *FUNCTIONS, *MEANS, "∇", "¬", "∀", "∃"}
_JOINS = [("∨", "or"), ("∪",), ("∖",), ("△",), ("∧", "and"), ("∩",)]


@lru_cache(maxsize=20_000)
def parse(items: Items) -> MathNode:
    """Never fails: what has no grammar here becomes a raw node."""
    items = tuple(item for item in items if item.text and item.kind not in ("layout", "label", "reference"))
    try:
        if len(items) > MAX_ITEMS or sum(item.text in _NESTING for item in items) > MAX_OPERATORS:
            raise Unread(f"a side of more than {MAX_ITEMS} symbols or {MAX_OPERATORS} operators")
        if (node := replace(_statement(items), items=items) if items else EMPTY).height <= MAX_HEIGHT:
            return node
    except Unread as reason:
        return MathNode("raw", str(reason), items=items)
    except RecursionError:
        pass
    return MathNode("raw", "a formula that is nested too deeply", items=items)


def _statement(items: Items) -> MathNode:
    if items[0].text in ("∀", "∃"):
        return _quantifier(items)
    if k := next((k for k, pair in enumerate(pairwise(items)) if pair[0].text == pair[1].text == "∣"), 0):
        return _statement((*items[:k], replace(items[k], text="∥"), *items[k + 2 :]))
    bar = next((k for k, pair in enumerate(pairwise(items)) if (pair[0].text, pair[1].kind) == ("∣", "script")), 0)
    if bar and not any(item.text in ("+", "-", *RELATIONS) for item in items[1:bar]):
        # `F(x)|_a^b` is `[F(x)]_a^b`.
        return _statement((Item("group", "[]", (items[:bar],)), *items[bar + 1 :]))
    for kind, signs in (("list", "∥"), ("such", "∣:"), ("list", (",", ";"))):
        pieces, found = split(items, signs)
        if found:
            return MathNode(kind, found, tuple(map(parse, pieces)))
    if any(item.text in SMALL or item.text in LARGE for item in items):
        items = with_small_joins(items)
        if union := _over_relation(items):
            return union
    for joiners in _JOINS:
        pieces, found = split(items, joiners)
        if joiners[0] in LARGE and (run := written_out(LARGE[joiners[0]], pieces)):
            return _statement(joined([*pieces[: run[0]], run[2], *pieces[run[1] :]], joiners[0]))
        if found and len({any(item.text in RELATIONS for item in piece) for piece in pieces}) == 1:
            return MathNode("join", joiners[0], tuple(map(parse, pieces)))
    if items[0].text in ("¬", "not"):
        return MathNode("not", kids=(parse(items[1:]),))
    pieces, found = split(items, RELATIONS)
    return MathNode("relation", found, tuple(map(parse, pieces))) if found else _sum(items)


def _over_relation(items: Items) -> MathNode | None:
    """`⋃_k X_k > t` is a union of events, where `⋃_k A_k = B` is an equation between sets."""
    start = scripted_length(items)
    signs = [item.text for item in items if item.text in RELATIONS or any(item.text in joiners for joiners in _JOINS)]
    if items[0].text not in SMALL or len(signs) != 1 or signs[0] not in ("<", "≤", ">", "≥"):
        return None
    below, above = limits_of(items)
    return MathNode("operator", items[0].text, (parse(below), parse(above), parse(items[start:])), items)


def _quantifier(items: Items) -> MathNode:
    stops = [k for k, item in enumerate(items) if item.kind == "word" or item.text in (".", ":")]
    # In `∃ i, j |a_{ij}| > 0` the last comma parts two variables, and ends nothing.
    stops = (
        stops or [k for k, item in enumerate(items) if item.text == "," and not _starts_with_index(items[k + 1 :])][-1:]
    )
    if not stops:
        raise Unread("a quantifier whose range has no clear end")
    start = next((k for k in range(stops[0], len(items)) if items[k].kind != "word" and items[k].text not in ".:,"), 0)
    if not start or {item.text for item in items[stops[0] : start]} - {*".:,", "st", "such", "that", "with"}:
        raise Unread("words inside a formula")
    return MathNode("quantifier", items[0].text, (parse(items[1 : stops[0]]), parse(items[start:])))


def _starts_with_index(items: Items) -> bool:
    if len(items) < 2 or items[0].kind != "letter" or items[1].kind not in ("letter", "group"):
        return False
    return any(item.text == "_" and items[0].text in show(item.parts[0]) for item in walk(items[1:]))


def _sum(items: Items) -> MathNode:
    cuts = [k for k, item in enumerate(items) if item.text in ("+", "-") and k and ends_in_operand(items[:k])]
    for start in (k for k, item in enumerate(items) if item.text == "∫"):
        end = start + _integral_length(items[start + 1 :], 0)
        cuts = [k for k in cuts if not start < k < end]
    spans = list(pairwise([0, *cuts, len(items)]))
    signs = "".join("-" if items[start].text == "-" else "+" for start, _ in spans)
    pieces = [items[start + (items[start].text in ("+", "-")) : end] for start, end in spans]
    if (run := written_out("∑", pieces)) and len(set(signs[run[0] : run[1]])) == 1:
        start, end = spans[run[0]][1] - len(pieces[run[0]]), spans[run[1] - 1][1]
        return _sum((*items[:start], *run[2], *items[end:]))
    terms = list(map(_product, pieces))
    for position, term in enumerate(terms[:-1]):
        for binder in _open_binders(term):
            names = bound_names(binder.kids[0])
            # A family `w_t` that stands before the binder too is not its variable `w`.
            families = {name for earlier in terms[:position] for name in free_names(earlier) - bare_names(earlier)}
            # A binder of the same variable starts anew.
            again = (k for k, each in enumerate(terms) if k > position and names & _bound_by(each))
            later = [
                k
                for k in range(position + 1, next(again, len(terms)))
                if names & free_names(terms[k]) - (families - bare_names(terms[k])) or "arg" in binder.text
            ]
            if later:
                start = next(k for k, item in enumerate(items) if k >= spans[position][0] and item == binder.items[0])
                start, end = start + scripted_length(items[start:]), spans[later[-1]][1]
                return _sum((*items[:start], Item("group", STRETCHED, (items[start:end],)), *items[end:]))
    return terms[0] if signs == "+" else MathNode("sum", signs, tuple(terms), items)


def bare_names(node: MathNode) -> set[str]:
    """The symbols that occur without a subscript."""
    if node.kind == "symbol":
        return {node.text}
    indexed = node.kind == "scripts" and node.kids[0].kind == "symbol" and node.kids[1].kind == "_"
    return {name for kid in node.kids[indexed:] for name in bare_names(kid)}


def _bound_by(term: MathNode) -> set[str]:
    bound = {name for binder in _open_binders(term) for name in bound_names(binder.kids[0])} - free_names(term)
    draws = (node.kids[0] for node in nodes(term) if node.kind == "operator" and node.kids[0].text == "∼")
    return bound.union(*map(bound_names, draws))


def _open_binders(term: MathNode) -> Iterator[MathNode]:
    """The binders whose operands run to the end of the term."""
    if term.kind in ("run", "product"):
        yield from _open_binders(term.kids[-1])
    elif term.kind == "operator" and term.kids[2].text != STRETCHED:
        yield from [term] * (term.text in BINDERS and term.text != "∫")
        yield from _open_binders(term.kids[2])


def _product(items: Items) -> MathNode:
    if items and items[0].text in ("+", "-"):
        return _sum(items)
    if any(item.text == "…" for item in items):
        items = _with_products(items)
    items = respelled(items)
    runs, signs, rest = [], "", items
    while True:
        factors = []
        while rest and rest[0].text not in ("·", "×", "*", ".", "/", "÷", "⊙"):
            factor, length = _factor(rest)
            factors.append(replace(factor, items=rest[:length]))
            rest = rest[length:]
        if not factors:
            raise Unread("an operator without an operand")
        spelled = tuple(item for factor in factors for item in factor.items)
        runs.append(factors[0] if len(factors) == 1 else MathNode("run", "", tuple(factors), spelled))
        if not rest:
            return MathNode("product", signs, tuple(runs), items) if signs else runs[0]
        signs, rest = signs + {"/": "/", "÷": "/", "⊙": "⊙"}.get(rest[0].text, "·"), rest[1:]


def _with_products(items: Items) -> Items:
    """Each factor beside the dots is one symbol or bracket with its scripts, or an operator with its bracket."""
    solid = [item for item in items if item.text not in ("·", "×")]
    starts = [k for k, item in enumerate(solid) if item.kind != "script" and not (k and _is_head(solid[k - 1], item))]
    pieces = [tuple(solid[start:end]) for start, end in pairwise([*starts, len(solid)])]
    if not (run := written_out("∏", pieces)) or any(item.text == "/" for item in items):
        return items
    return (*solid[: starts[run[0]]], *run[2], *(item for piece in pieces[run[1] :] for item in piece))


def _is_head(item: Item, following: Item) -> bool:
    return following.kind == "group" and (item.text in MEANS or item.text in FUNCTIONS)


def differential(items: Items, position: int) -> int:
    """The length of the `dx` or `dμ(x)` that starts here, or 0."""
    rest = items[position + 1 :]
    if items[position].text != "d" or not rest or rest[0].kind != "letter":
        return 0
    length = scripted_length(rest)
    length += rest[length:][:1] == (Item("sign", "′"),)
    return 1 + length + (rest[length:][:1] != () and rest[length].text == "()" and rest[0].text in "μνπρℙPQFGH")


def _integral_length(rest: Items, default: int) -> int:
    """How far an integral runs: to the differential that matches it."""
    open_integrals = 1
    for position, item in enumerate(rest):
        open_integrals += item.text == "∫"
        in_fraction = item.text == "frac" and len(top := item.parts[0]) > 1 and differential(top, len(top) - 2) == 2
        if length := differential(rest, position) or int(in_fraction and show(item.parts[1][:1]) != "d"):
            open_integrals -= 1
            if not open_integrals:
                is_first = all(each.kind == "script" for each in rest[:position]) and not in_fraction
                goes_on = rest[position + length :][:1] and rest[position + length].text not in "+-"
                return default if is_first and goes_on else position + length
    return default


def inside_of(node: MathNode) -> MathNode:
    return node.kids[0] if node.kind == "group" and node.text in ("()", "[]", "{}", STRETCHED) else node


def _operator_name(items: Items) -> str | None:
    text, length = items[0].text, scripted_length(items)
    operand = items[length] if length < len(items) else None
    if text in ("Σ", "Π") and length == 3 and operand and any(item.text == "=" for item in limits_of(items)[0]):
        return "∑" if text == "Σ" else "∏"
    if text == "𝐄" and operand and operand.text == text:
        return "E"
    if text in BINDERS or text in FUNCTIONS or text == "∇":
        return text
    if operand and operand.kind == "group":
        if text in ("E", "Exp") and (operand.text == "[]" or length == 1):
            return "E"
        event = takewhile(lambda item: item.text != "∣", operand.parts[0])
        if text in ("P", "𝒫") and any(item.text in RELATIONS or item.text in (*"∪∩∖∨∧", *SMALL) for item in event):
            return "P"
    return MEANS.get(text) if operand and (operand.kind == "group" or text in ("𝔼", "Var", "var")) else None


@lru_cache(maxsize=2_000)
def _factor(items: Items) -> tuple[MathNode, int]:
    """The first factor, and how many items it takes."""
    if name := _operator_name(items):
        return _operator(name, items)
    first = items[0]
    if first.text == "1" and show(items[1:2]) in ("^T", "^⊤"):
        base = MathNode("symbol", "𝟏")
    elif first.kind == "number":
        base = MathNode("number", first.text)
    elif first.kind in ("letter", "name") and first.text != "mod":
        base = MathNode("symbol", first.text)
    elif first.text == "()" and first.parts[0] and all(item.text in "*†" for item in first.parts[0]):
        base = MathNode("symbol", f"⋆{show(first.parts[0])[1:]}" if first.parts[0][0].text == "*" else "†")
    elif first.text == "||" and show(limits_of(items)[0]) in ("1", "2", "∞", "F", "op"):
        base = MathNode("group", "‖‖", (parse(first.parts[0]),))
    elif first.kind in ("group", "form", "table"):
        base = MathNode(first.kind, first.text, tuple(map(parse, first.parts)) if first.kind != "table" else ())
    else:
        raise Unread(_complaint(first))
    return _scripts(replace(base, items=items[:1]), items, 1)


def _complaint(item: Item) -> str:
    if item.kind == "unknown":
        return f"the unknown command {item.text}" if item.text[0] == "\\" else item.text
    named = {"…": "an ellipsis", "∞": "infinity", "mod": "modular arithmetic", "∂": "a derivative", "∣": "a lone bar"}
    return "words inside a formula" if item.kind == "word" else named.get(item.text, f"the sign {item.text}")


def _scripts(base: MathNode, items: Items, length: int) -> tuple[MathNode, int]:
    """Accents, stars, primes and words are part of a symbol's name."""
    scripts: list[MathNode] = []
    marks: list[str] = []
    while length < len(items) and (items[length].kind == "script" or items[length].text in ("′", "!")):
        item, length = items[length], length + 1
        inside = item.parts[0] if item.parts else (item,)
        if (base.text, item.text, show(inside)) == ("χ", "^", "2") and "∥" in show(items[length : length + 1]):
            marks, inside = ["²"], ()
        if base.kind == "symbol" and item.text == "^" and re.fullmatch(r"[*′]([23T⊤]|-1)", show(inside)):
            # `x^{*2}` is a power of `x^*`.
            marks, inside = [*marks, inside[0].text.translate(_RAISED)], inside[1:]
        if item.text == "^" and len(inside) == 2 and inside[0].text == "()" and inside[1].text in ("T", "⊤"):
            scripts.append(MathNode("^", show(inside[:1]), (parse(inside[:1]),), inside[:1]))
            inside = inside[1:]
        if item.text == "^" and show(inside) in ("-T", "-⊤"):
            scripts.append(MathNode("^", "-1", (parse(minus := (inside[0], Item("number", "1"))),), minus))
            inside = inside[1:]
        if show((item,)) == "^-" and items[length:] and items[length].kind == "number":
            raise Unread("an exponent that lacks its braces")
        if base.kind == "symbol" and all(each.text in _DECORATIONS for each in inside):
            marks += [each.text.translate(_LOWERED if item.text == "_" else _RAISED) for each in inside]
        elif base.kind == "symbol" and (all(each.kind in ("name", "word") for each in inside) or show(inside) == "0-1"):
            marks.append(item.text + "".join(each.text for each in inside))
        elif inside:
            scripts.append(MathNode(item.text, show(inside), (parse(inside),), inside))
    scripts.sort(key=lambda script: script.kind != "_")
    base = replace(base, text=base.text + "".join(sorted(marks, key=lambda mark: mark[0] in "_^")))
    return (MathNode("scripts", "", (base, *scripts), items[:length]) if scripts else base), length


def _operator(name: str, items: Items) -> tuple[MathNode, int]:
    start = scripted_length(items)
    below, above = limits_of(items)
    rows = tuple(Item("sign", ",") if item.kind == "layout" else item for item in below)
    rest = items[start:]
    if name == "∫" and len(rest) > 2 and differential(rest, 0) == 2 and _integral_length(rest, 0) == 0:
        # `∫ dx f(x)`, which runs to the end of its term.
        rest = (*rest[2:], *rest[:2]) if all(item.text != "∫" for item in rest) else rest
    if not rest:
        raise Unread(f"{name} without an operand")
    if name in EXTREMES and not below and rest[0].text == "{}" and limits_of(rest)[0]:
        # `max {a_i}_{i=1}^n`.
        end = scripted_length(rest)
        return _operator(name, (items[0], *rest[1:end], rest[0]))[0], start + end
    if name == "lim":
        rows = approach_of(rows)
    if name in ("∑", "∏", *EXTREMES) and (long_name := _compound_variable(name, rows, above, rest)):
        index = as_letter(long_name)
        rest, scripts = renamed(rest, long_name, index), {"_": renamed(rows, long_name, index), "^": above}
        node, taken = _operator(name, (items[0], *(Item("script", k, (part,)) for k, part in scripts.items()), *rest))
        return replace(node, items=items), start + len(renamed(rest[: taken - 3], index, long_name))
    if name == "E" and not below and show(above) in ("2", "1/2") and scripted_length(rest) == 1 and rest[0].parts:
        return _factor((Item("group", "()", ((items[0], rest[0]),)), items[1]))[0], start + 1
    known = known_in(below, above) if name in MEANS.values() else ()

    def applied(operand: MathNode) -> MathNode:
        inside = inside_of(operand).items
        if name == "E" and split(inside, ";∣")[1] == ";" and (test := split(inside, ";")[0])[1][1:]:
            # `E[X; X > t]` is a mean over an event.
            cut = (Item("group", "()", (test[0],)), Item("sign", "·"), Item("group", "⟦⟧", (test[1],)))
            operand = parse((Item("group", "[]", (cut,)),)) if parse(test[1]).text in tuple("<≤>≥") else operand
        if known:
            bar = Item("sign", "," if inside_of(operand).text == "∣" else "∣")
            given = parse((Item("group", "[]", ((*inside, bar, *known),)),))
            return MathNode("operator", name, (EMPTY, EMPTY, given), items)
        return MathNode("operator", name, (parse(rows), parse(above), operand), items)

    bracketed = rest[0].kind == "group" and rest[0].text in ("()", "[]", "{}")
    if name == "∫" and (length := _integral_length(rest, 0)):
        return applied(parse(rest[:length])), start + length
    if name == "∇" and rest[0].kind in ("letter", "name"):
        length = _factor(rest)[1]
        if rest[length:] and rest[length].text == "()":
            # Scripts after the arguments are the gradient's.
            end = start + length + 1
            return _scripts(replace(applied(_product(rest[: length + 1])), items=items[:end]), items, end)
    if name in BINDERS and (below or not bracketed or name not in EXTREMES):
        length = _reach(name, bound_names(parse(rows)), rest)
    elif bracketed:
        group = _factor(rest[:1])[0]
        raised = len(rest) > 1 and (rest[1].text == "^" or (name == "E" and show(rest[1:2]) == "_+"))
        # Round brackets may be there only to raise what they hold, as in `E (XY)^2`.
        compound = group.kids[0].kind in (
            ("sum", "run", "product", "form", "operator") if group.text == "()" else ("sum",)
        )
        # Around a lone symbol, they can only hold the argument.
        is_lone = name == "Var" and group.kids[0].kind in ("symbol", "number")
        if not raised or is_lone or name in ("exp", "sin", "cos", "P", *EXTREMES) or (name == "E" and not compound):
            return _scripts(replace(applied(group), items=items[: start + 1]), items, start + 1)
        if (name != "E" and not (name == "∇" and below)) or group.text != "()" or group.kids[0].kind != "sum":
            raise Unread(f"a power that may stand inside or outside {name}")
        length = _factor(rest)[1]
    else:
        length = _bare_operand(name, rest)
    return applied(_product(rest[:length])), start + length


def _compound_variable(name: str, below: Items, above: Items, rest: Items) -> Items:
    """The `m_j` of `m_j = 1`, of `1 ≤ m_j ≤ n`, of `m_j ∈ [n]`, or of `m_j` alone."""
    for piece in split(below, ",")[0]:
        sides, signs = split(piece, RELATIONS)
        if is_compound(index := sides[len(signs) == 2]) and index[1].text != "′":
            is_counted = signs in ("=", "≤≤") and (above or name in "∑∏")
            if is_counted or (signs in ("", "∈") and stands_apart(index, rest)):
                return index
    return ()


def _reach(name: str, variables: set[str], rest: Items) -> int:
    """A binder takes the rest of its term, less what plainly stands apart from its variable."""
    if name == "∏" and rest[0].text == "()" and variables & free_names(parse(rest[:1])):
        # What a recursion starts from, as in `∏ (1 - η_i) x_0`, and any norm or transpose, are no part of its factor.
        later = tuple(item for item in rest[scripted_length(rest) :] if item.text not in ("·", "×"))
        is_start = re.search(r"_0|[(]0[)]|‖|⊤", show(later)) and parse(rest[0].parts[0]).kind == "sum"
        if is_start and not variables & free_names(parse(later)):
            return scripted_length(rest)
    for position, item in enumerate(rest):
        apart = item.text in ("·", "×", "/", "⊙") or (item.text in BINDERS and name != "∑")
        if not (position and apart and variables and name != "∫" and ends_in_operand(rest[:position])):
            continue
        before, after = (
            free_names(parse(part)) for part in (rest[:position], rest[position + (item.text not in BINDERS) :])
        )
        # An inner binder that reaches further takes the outer one along.
        inner = {each for binder in _open_binders(parse(rest[:position])) for each in bound_names(binder.kids[0])}
        if variables & before and not (variables | inner) & after:
            if name == "∏":
                raise Unread("a factor that may stand inside or outside a product")
            if name in EXTREMES and item.text == "∑" and not any(each.text in ("||", "‖‖") for each in rest[position:]):
                # A negative factor would turn the one reading's largest value into the other's smallest.
                raise Unread(f"a sum that may stand inside or outside {name}")
            return position
    return len(rest)


def _bare_operand(name: str, rest: Items) -> int:
    """The extent of an operand without brackets, as in `\\log 2M` or `\\mathbb{E} XY`."""
    factor, length = _factor(rest)
    if factor.kind == "number" and rest[length:] and _is_named_number(rest[length]):
        length += _factor(rest[length:])[1]
    elif factor.kind == "number" and rest[length:] and rest[length].kind in ("group", "form"):
        raise Unread(f"the argument of {name} has no clear end")
    if name in ("E", "∇"):
        while rest[length:] and _goes_on(name, rest[length:]):
            length += _factor(rest[length:])[1]
            if name == "∇":
                break
    elif rest[length:] and rest[length].text == "()" and rest[0].kind == "letter":
        return length + _factor(rest[length:])[1]
    elif name in ("log", "ln") and rest[0].kind in ("letter", "number") and _starts_with_symbol(rest[length:]):
        # A product of symbols, as in `\log nd`.
        for _ in range(2):
            length += _factor(rest[length:])[1] if _starts_with_symbol(rest[length:]) else 0
        if rest[length:] and rest[length].kind == "group":
            raise Unread(f"the argument of {name} has no clear end")
    if name in ("log", "ln") and factor.kind in ("number", "form") and rest[length:] and rest[length].text in "∑∏":
        # The logarithm of an average.
        if show(rest[:length]) == f"frac(1, {show(limits_of(rest[length:])[1])})":
            return length + _factor(rest[length:])[1]
        raise Unread(f"the argument of {name} has no clear end")
    if name in ("log", "ln") and rest[length + 1 :] and rest[length].text == "/":
        top, bottom = rest[:length], rest[length + 1 :]
        if bottom[0].text in ("log", "ln", "sqrt") or (bottom == top and factor.kind == "symbol"):
            return length
        if show(top) == "1" and bottom[0].kind == "letter":  # Nobody writes the logarithm of 1.
            end = length + 1 + _factor(bottom)[1]
            if not rest[end:] or rest[end].text in ("·", "×", *FUNCTIONS):
                return end
    if name == "E" and rest[length + 1 :] and rest[length].text in ("·", "×") and _may_be_random(rest[length + 1 :]):
        raise Unread("a factor that may stand inside or outside a mean")
    goes_on = rest[length:] and (rest[length].kind == "letter" or rest[length].text == "/")
    if goes_on and name != "∇" and not _operator_name(rest[length:]):
        raise Unread(f"the argument of {name} has no clear end")
    return length


def _may_be_random(rest: Items) -> bool:
    is_plain = rest[0].kind in ("number", "form") or (rest[0].text.islower() and scripted_length(rest) == len(rest))
    return not is_plain and not any(_operator_name(rest[k:]) in MEANS.values() for k in range(len(rest)))


def _is_named_number(item: Item) -> bool:
    """A letter, or the size of a set."""
    return item.kind == "letter" or (item.text == "||" and font_of(show(item.parts[0]) or " ") == "SCRIPT")


def _starts_with_symbol(items: Items) -> bool:
    return bool(items) and items[0].kind == "letter" and not _operator_name(items)


def _goes_on(name: str, rest: Items) -> bool:
    """An expectation takes every factor up to the next one, and a gradient only its function's arguments."""
    if operator := _operator_name(rest):
        return name == "E" and operator not in MEANS.values()
    return rest[0].kind in (("letter", "group", "name", "form", "number") if name == "E" else ("letter", "group"))


def _counts_up(piece: MathNode) -> bool:
    return piece.text in ("≤≤", "≤<", "<≤") and (piece.kids[0].kind, piece.kids[1].kind) == ("number", "symbol")


def shared_range(domain: MathNode) -> MathNode:
    """`1 ≤ i, j ≤ n` as `1 ≤ i ≤ n, 1 ≤ j ≤ n`. Any other domain is returned as it is."""
    first, *between, last = domain.kids if domain.kind == "list" and len(domain.kids) > 1 else (EMPTY, EMPTY)
    if first.text not in ("≤", "<") or last.text not in ("≤", "<") or first.kids[0].kind != "number":
        return domain
    names = (first.kids[1], *between, last.kids[0])
    if any(name.kind != "symbol" for name in names) or len(set(names)) < len(names):
        return domain
    signs = first.text + last.text
    return replace(domain, kids=tuple(MathNode("relation", signs, (first.kids[0], n, last.kids[1])) for n in names))


def bound_names(domain: MathNode) -> set[str]:
    """The variables that a subscript such as `i = 1`, `1 \\le j \\le M` or `f \\in F` brings in."""
    match domain.kind:
        case "symbol":
            return {domain.text}
        case "such":
            return bound_names(domain.kids[0])
        case "list" if (chain := shared_range(domain)) is not domain:
            return bound_names(chain)
        case "list":
            count = next((k + 1 for k, kid in enumerate(domain.kids) if kid.kind == "relation"), len(domain.kids))
            memberships = [kid for kid in domain.kids[count:] if kid.text == "∈" or _counts_up(kid)]
            return {name for kid in (*domain.kids[:count], *memberships) for name in bound_names(kid)}
        case "relation":
            sides = domain.kids if domain.text.startswith("≠≠") else domain.kids[1:-1] or domain.kids[:1]
            sides = domain.kids[:-1] if domain.text == "==" else sides
            return {name for side in sides for name in (bound_names(side) or _unknowns(side))}
        case "group" if domain.text in ("()", "{}"):
            return bound_names(domain.kids[0])
    return set()


def _unknowns(side: MathNode) -> set[str]:
    """What varies in a constraint. In `‖θ - θ^*‖ ≤ r` and `Ax = b`, the centre and the matrix do not."""
    names = free_names(side)
    if len(bare := bare_names(side) & names) < 2:
        return names
    small = {name for name in bare if name[0].islower()} or bare
    return {name for name in small if len(name.rstrip("′")) == 1} or small


def free_names(node: MathNode) -> set[str]:
    if node.kind == "symbol":
        return {node.text}
    if node.names is None:
        object.__setattr__(node, "names", frozenset(_free_names(node)))
    return set(node.names or ())


def _free_names(node: MathNode) -> set[str]:
    if node.kind in ("raw", "table"):
        return {item.text for item in walk(node.items) if item.kind == "letter"}
    names = {name for kid in node.kids for name in free_names(kid)}
    if node.kind == "quantifier" or (node.kind == "operator" and node.text in BINDERS and node.text != "∫"):
        return names - bound_names(node.kids[0])
    return names


def mentions_means(node: MathNode) -> bool:
    return any(each.kind == "operator" and each.text in MEANS.values() for each in nodes(node))


def nodes(node: MathNode) -> Iterator[MathNode]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.kids[::-1]
