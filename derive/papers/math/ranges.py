"""The meaning of membership, and of the ranges that variables run over."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.papers.math.atoms import atom_of, listed, without_last_script
from derive.papers.math.evidence import indexed_by
from derive.papers.math.items import Item, Unread, show
from derive.papers.math.names import HOLE, member
from derive.papers.math.notation import RELATIONS
from derive.papers.math.symbols import INDEX_LETTERS, Symbols
from derive.papers.math.syntax import (
    EMPTY,
    EXTREMES,
    MathNode,
    bound_names,
    free_names,
    inside_of,
    nodes,
    parse,
    shared_range,
)
from derive.papers.math.values import equal
from derive.terms import INT, ONE, SET, TRUE, ZERO, Bind, Num, Op, Sym, Term, conjunction, num, op, substitute
from derive.terms.tree import indexed

_WHOLE_NUMBERS = {"ℤ": None} | dict.fromkeys(("ℕ", "ℕ_0", "ℕ∪{0}", "ℤ_+", "ℤ^+"), ZERO)
_WHOLE_NUMBERS |= dict.fromkeys(("ℕ_+", "ℕ^+", "ℕ^*", "ℕ∖{0}", "ℤ_{++}"), ONE)

# Whether `ℕ` starts at 0 or at 1 matters to a series.
_SERIES_OVER = re.compile(r"(ℕ|ℤ(?!_\+|\^\+))[_^].*")
_NUMERALS = re.compile(r"\{-?\d+(,(-|\+ | \+ )?\d+){1,3}\}")
_KINDS = ("ijklmn", "xyz", "uvw", "st", "ab", "pq", "fgh", "αβ", "θ")
_FOLDS = {"sum": "add", "prod": "mul", "max": "max", "sup": "max", "min": "min", "inf": "min"}


def in_range(binder: Bind, value: Term) -> Term:
    ends = [op("le", binder.lo, value)] if binder.lo else []
    ends += [op("le", value, shifted(binder.hi, -1))] if binder.hi else []
    return conjunction(*ends, substitute(binder.condition, {binder.var: value}))


def is_written_set(node: MathNode) -> bool:
    inside = node.kids[0] if node.kind == "group" else EMPTY
    is_interval = node.text in ("[]", "(]", "[)") and inside.kind == "list" and len(inside.kids) == 2
    return is_interval or (node.text == "{}" and inside.kind == "such" and len(inside.kids) == 2)


def membership(meaning: Symbols, element: MathNode, space: MathNode) -> Term:
    if (
        len(parts := listed(inside_of(element))) > 1
        and space.kind == "scripts"
        and show(space.items[-1:]) == f"^{len(parts)}"
    ):
        return conjunction(*(membership(meaning, part, parse(space.items[:-1])) for part in parts))
    if ends := integer_range(meaning, space):
        value = meaning.number(element)
        require_integer(meaning, value)
        low, high = ends
        return conjunction(*[op("le", low, value)] if low else (), *[op("le", value, high)] if high else ())
    if space.kind == "join" and space.text in "∖∩∪" and not re.search("[ℕℤℚ]", show(space.items)):
        first, *others = (membership(meaning, element, kid) for kid in space.kids)
        others = [op("not", each) for each in others] if space.text == "∖" else others
        return op("or", first, *others) if space.text == "∪" else conjunction(first, *others)
    inside = listed(space.kids[0]) if space.kind == "group" else ()
    if space.text == "{}" and all(each.kind not in ("such", "raw") for each in inside):
        options = [equal(meaning.value(element), meaning.value(each)) for each in inside]
        return op("or", *options) if len(options) > 1 else options[0]
    if space.text == "{}" and is_written_set(space) and bound_names(space.kids[0].kids[0]):
        found, value = bind(meaning, "all", space.kids[0], EMPTY, lambda: TRUE), meaning.argument(element)
        if isinstance(found, Bind) and found.body == TRUE and found.var.shape == value.shape and found.var.type != INT:
            return in_range(found, value)
    if space.text in ("()", "[]", "(]", "[)") and len(inside) == 2:
        value, (low_end, high_end) = meaning.number(element), inside
        lower = (
            []
            if "∞" in show(low_end.items)
            else [op("le" if space.text[0] == "[" else "lt", meaning.number(low_end), value)]
        )
        upper = (
            []
            if "∞" in show(high_end.items)
            else [op("le" if space.text[1] == "]" else "lt", value, meaning.number(high_end))]
        )
        return conjunction(*lower, *upper)
    written = show(space.items).replace(" ", "")
    if written in ("ℝ_+", "ℝ^+", "ℝ_{≥0}", "ℝ_{>0}", "ℝ_{++}"):
        return op("gt" if written in ("ℝ_{>0}", "ℝ_{++}") else "ge", meaning.number(element), ZERO)
    if written.startswith("ℝ") and "+" not in written and "_" not in written:
        return TRUE
    return _contains(meaning, space, meaning.argument(element))


def _set_name(meaning: Symbols, space: MathNode) -> tuple[str, list[Term]]:
    first, *others = meaning.usage.factors(space, meaning.region)
    if not others and (atom := atom_of(first)):
        pattern, arguments, powers = meaning.pattern(atom, "point")
        if not powers:
            return pattern, arguments
    match meaning.opaque(space.items):
        case Op(args=(Sym(name), *indices)):
            return name, indices
        case Sym(name):
            return name, []
    raise Unread("sets")


def _contains(meaning: Symbols, space: MathNode, element: Term) -> Term:
    pattern, arguments = _set_name(meaning, space)
    if arguments:
        return op("eq", member(f"[{pattern} ∋ {HOLE}]", [*arguments, element]), ONE)
    return indexed(Sym(f"{{{pattern}}}", SET), element)


def cardinality(meaning: Symbols, space: MathNode) -> Term:
    pattern, arguments = _set_name(meaning, space)
    size = member(f"|{pattern}|", arguments)
    require_integer(meaning, size)
    return size


def integer_range(meaning: Symbols, space: MathNode) -> tuple[Term | None, Term | None] | None:
    """The first and last members of `[n]`, `{1, ..., n}`, the naturals or the integers."""
    written = show(space.items).replace(" ", "")
    if written in _WHOLE_NUMBERS:
        return _WHOLE_NUMBERS[written], None
    if (found := re.fullmatch(r"ℕ∖\{((0,)?1(,2)?)\}", written)) and found[2]:
        return num(int(found[1][-1]) + 1), None
    if space.kind == "form" and space.text == "\u0304" and len(listed(space.kids[0])) == 2:
        return _whole_ends(meaning, listed(space.kids[0]))
    if found := re.fullmatch(r"[ℕℤ]_\{([≥>])(\d{1,9})\}", written):
        return num(int(found[2]) + (found[1] == ">")), None
    inside = listed(space.kids[0]) if space.kind == "group" else ()
    if space.text in ("[]", "⟦⟧") and [each.text for each in inside] == [":"]:
        return _whole_ends(meaning, inside[0].kids)
    if space.text == "⟦⟧" and len(inside) == 2:
        return _whole_ends(meaning, inside)
    if space.text in ("[]", "⟦⟧") and len(inside) == 1:
        last = meaning.number(inside[0])
        require_integer(meaning, last)
        return (ZERO, shifted(last, -1)) if meaning.usage.counts_from_zero(inside[0], meaning.region) else (ONE, last)
    dots = next((k for k, each in enumerate(inside) if each.items and each.items[0].text == "…"), 0)
    if space.text != "{}" or not dots:
        return None
    firsts = [meaning.number(each) for each in inside[:dots]]
    if any(after != shifted(before, 1) for before, after in pairwise(firsts)):
        raise Unread("an ellipsis")
    final = inside[-1] if dots < len(inside) - 1 else parse(inside[dots].items[1:])
    ends = firsts[0], None if final == EMPTY else meaning.number(final)
    for end in filter(None, ends):
        require_integer(meaning, end)
    return ends


def _whole_ends(meaning: Symbols, ends: Sequence[MathNode]) -> tuple[Term, Term]:
    first, last = map(meaning.number, ends)
    require_integer(meaning, op("add", first, last))
    return first, last


def implied_index(body: MathNode) -> MathNode:
    """The variable of a sum that has no subscript: the one letter that all its subscripts have in common."""
    subscripts = [free_names(node) for node in nodes(body) if node.kind == "_" and free_names(node)]
    common = set.intersection(*subscripts) & set(INDEX_LETTERS) if subscripts else set()
    return MathNode("symbol", common.pop()) if len(common) == 1 else EMPTY


def shifted(term: Term, step: int) -> Term:
    match term:
        case Num(value):
            return Num(value + step)
        case Op("add", (first, Op("neg", (Num(value),)))) if value == step:
            return first
        case Op("add", (first, Num(value))) if value == -step:
            return first
    return op("add", term, ONE if step > 0 else op("neg", ONE))


def require_integer(meaning: Symbols, term: Term) -> None:
    """What counts, or ends a range, is an integer, and so is each part of such a sum."""
    match term:
        case Sym() if term not in meaning.bound.values():
            meaning.integers.add(term)
        case Op("at", (Sym() as family, *_)):
            meaning.integers.add(family)
        case Op("add" | "neg", parts):
            for part in parts:
                require_integer(meaning, part)
        case Op("div" | "log" | "sqrt" | "exp"):
            raise Unread("a range whose end need not be an integer")


@dataclass(frozen=True)
class _Loop:
    """A variable, and the nodes that say where it runs."""

    name: str
    first: MathNode | None = None
    last: MathNode | None = None
    strict: tuple[bool, bool] = (False, False)
    space: MathNode | None = None
    unnamed: bool = False
    # The chain, such as `0 < s < 1`, that gave its ends.
    between: MathNode | None = None


def bind(meaning: Symbols, binder: str, below: MathNode, above: MathNode, body: Callable[[], Term]) -> Term:
    """`binder` over all the variables that the scripts bring in."""
    if below.kind == "group" and below.text == "{}":
        below = below.kids[0]
    below = shared_range(_as_membership(below) if above == EMPTY else below)
    if binder in ("all", "any") or (below.text == "=" and below.kids[1].kind == "list"):
        below = _domain(below)
    head, *tests = below.kids if below.kind == "such" else (below,)
    loops: list[_Loop] = []
    waiting: list[str] = []
    for piece in listed(head):
        names = bound_names(piece) - {loop.name for loop in loops}
        if piece.kind == "symbol":
            waiting.append(piece.text)
        elif piece.kind == "relation" and _is_constraint(piece) and names <= {*waiting, *_named_in(head)}:
            tests.append(piece)
        elif names and piece.kind == "relation" and _brings_variable(piece, loops):
            if _is_constraint(piece) and len(names) > 1:
                names = _varying(meaning, names)
            found, test = _loops(piece, above, sorted(names))
            loops += [*(replace(found[0], name=name) for name in waiting), *found]
            for model in tuple(test) if piece.text == "∈" else [piece] * bool(test):
                test += [replace(model, kids=(MathNode("symbol", name), *model.kids[1:])) for name in waiting]
            tests, waiting = tests + test, []
        else:
            tests.append(piece)
    # Variables that are listed together run over one range, so a nearby range for only some of them is not theirs.
    usual = [meaning.usage.usual_range(name, meaning.region, meaning.formula) for name in waiting]
    loops += [_Loop(name, unnamed=any(usual) and not all(usual)) for name in waiting]
    if not loops:
        raise Unread("a sum or an extreme with no clear variable")
    return _nest(meaning, binder, loops, tests, body)


def _as_membership(below: MathNode) -> MathNode:
    """`i ∈ {1, ..., n}` for `i = 1, ..., n`, `i = 1..n` and `i = 1:n`, and two ranges for `(i, j) ∈ [n]^2`."""
    items, comma = below.items, Item("sign", ",")
    texts = [item.text for item in items]
    if texts[:2] == ["()", "∈"] and len(names := listed(parse(items[0].parts[0]))) > 1:
        space = parse(items[2:])
        is_power = space.kind == "scripts" and space.kids[-1].kind == "^" and space.kids[-1].text == str(len(names))
        is_cross = space.kind == "product" and texts.count("×") == len(space.text)
        spaces = [without_last_script(space)] * len(names) if is_power else space.kids if is_cross else ()
        if len(spaces) == len(names) and all(name.kind == "symbol" for name in names):
            pairs = zip(names, spaces, strict=True)
            return MathNode("list", ",", tuple(MathNode("relation", "∈", pair) for pair in pairs), items)
    if len(items) < 5 or items[0].kind != "letter" or texts[1] not in ("=", "∈") or RELATIONS & set(texts[2:]):
        return below
    if texts[3] in (":", "…") and items[2].kind == "number" and "," not in texts:
        members = (items[2], comma, Item("sign", "…"), comma, *items[4:])
    elif texts[1] == "=" and "," in texts:
        members = items[2:]
    else:
        return below
    return parse((items[0], Item("sign", "∈"), Item("group", "{}", (members,))))


def _domain(node: MathNode) -> MathNode:
    """`j = 1, ..., M` is `j \\in \\{1, ..., M\\}`, and `i, j \\in S` a list that ends in a membership."""
    if node.kind != "relation" or len(node.kids) > 2:
        return node
    left, right = node.kids
    if node.text == "=" and right.kind == "list":
        return _domain(MathNode("relation", "∈", (left, MathNode("group", "{}", (right,), right.items))))
    if left.kind == "list":
        return MathNode("list", ",", (*left.kids[:-1], MathNode("relation", node.text, (left.kids[-1], right))))
    return node


def _is_constraint(piece: MathNode) -> bool:
    return len(piece.kids) == 2 and not atom_of(piece.kids[0]) and piece.kids[0].text not in (",", "()", "{}")


def _named_in(head: MathNode) -> set[str]:
    """The variables of a range that stand by themselves before a relation."""
    return {each.kids[0].text for each in listed(head) if each.kind == "relation" and each.kids[0].kind == "symbol"}


def _varying(meaning: Symbols, names: set[str]) -> set[str]:
    """Of `|x - y| ≤ r`, what has no meaning outside it. Several vary together only if they are letters of one kind."""
    own = names - free_names(meaning.formula) - meaning.bound.keys()
    if not own or (len(own) > 1 and not any({name.rstrip("′") for name in own} <= set(kind) for kind in _KINDS)):
        raise Unread("a range in which it is not clear what varies")
    return own


def _brings_variable(piece: MathNode, loops: list[_Loop]) -> bool:
    """In `k < K, t < T` both are variables, while in `k < K, t < k` the second is a test."""
    if not loops or (piece.text == "∈" and piece.kids[0].kind == "symbol"):
        return True
    return not free_names(piece) & {loop.name for loop in loops}


def _finite(end: MathNode) -> MathNode | None:
    return None if end == EMPTY or show(end.items).lstrip("+ ") == "∞" else end


def _loops(piece: MathNode, above: MathNode, names: list[str]) -> tuple[list[_Loop], list[MathNode]]:
    sides, signs = piece.kids, piece.text
    last = _finite(above)
    if len(sides) > 2 and set(signs) <= set(">≥"):
        signs = signs[::-1].translate(str.maketrans(">≥", "<≤"))
        piece = replace(piece, text=signs, kids=(sides := sides[::-1]))
    if len(sides) > 2 and set(signs) <= set("<≤") and all(side.kind == "symbol" for side in sides[1:-1]):
        inner = range(1, len(sides) - 1)
        return [
            _Loop(
                sides[k].text, sides[k - 1], _finite(sides[-1]), (signs[k - 1] == "<", signs[-1] == "<"), between=piece
            )
            for k in inner
        ], []
    subscripts = {name for node in nodes(piece) if node.kind == "_" for name in free_names(node)}
    if sides[0].kind != "symbol" or len(sides) > 2:
        if subscripts & set(names):
            raise Unread("a variable that is also a subscript in its own range")
        return list(map(_Loop, names)), [piece]
    if signs == "∈" and sides[1].text in ("∖", "∩") and not show(sides[1].items).startswith(tuple("ℕℤ")):
        first, *others = sides[1].kids
        sign = "∉" if sides[1].text == "∖" else "∈"
        return [_Loop(sides[0].text, space=first)], [MathNode("relation", sign, (sides[0], each)) for each in others]
    if signs == "∈":
        return [_Loop(sides[0].text, space=sides[1])], []
    if signs == "=" and above != EMPTY:
        return [_Loop(sides[0].text, sides[1], last)], []
    if signs == "=":
        raise Unread("a range with no end")
    if signs == "≠" and last:
        return [_Loop(sides[0].text, last=last)], [piece]
    return [_Loop(sides[0].text)], [piece]


def _nest(meaning: Symbols, binder: str, loops: list[_Loop], tests: list[MathNode], body: Callable[[], Term]) -> Term:
    loop, *inner = loops
    if loop == _Loop(loop.name) and (usual := meaning.usage.usual_range(loop.name, meaning.region, meaning.formula)):
        found = _loops(usual.kids[0], usual.kids[1], [loop.name])
        unbounded = any(test.text in ("≥", ">", "≤", "<") and test.kids[0].text == loop.name for test in tests)
        if len(found[0]) == 1 and not found[1] and not unbounded:
            loop = found[0][0]
    if loop == _Loop(loop.name) and (sibling := _sibling_range(meaning, loop, tests)):
        loop = replace(sibling, name=loop.name)
    inside_space = listed(loop.space.kids[0]) if loop.space and loop.space.kind == "group" else ()
    if loop.space and _NUMERALS.fullmatch(show(loop.space.items)) and not tests and binder in _FOLDS:
        with meaning.binding(loop.name, False, by_name=True) as variable:
            term = _nest(meaning, binder, inner, tests, body) if inner else body()
        terms = [substitute(term, {variable: value}) for value in dict.fromkeys(map(meaning.number, inside_space))]
        return op(_FOLDS[binder], *terms) if terms[1:] else terms[0]
    if loop.space and loop.space.text == "[]" and len(inside_space) == 2 and binder in ("sum", "prod"):
        loop = _Loop(loop.name, *inside_space) if loop.name in INDEX_LETTERS else loop
    if loop == _Loop(loop.name) and binder in _FOLDS and _is_count_from_one(meaning, loop, tests):
        loop, tests = _Loop(loop.name, last=tests[0].kids[1], strict=(False, tests[0].text == "<")), tests[1:]
    if (between := loop.between) and binder not in ("sum", "prod") and not _is_counter(meaning, loop):
        loop, tests = _Loop(loop.name), [*tests, between]
    if loop.last and not loop.first:
        loop = replace(
            loop, first=MathNode("number", "0" if meaning.usage.counts_from_zero(loop.last, meaning.region) else "1")
        )
    low, high = _ends(meaning, loop)
    counted = low is not None and high is not None
    widest = 1 if _is_subscript(meaning, loop) else 2
    is_index = loop.name[0] in "ijkmn" or bool(meaning.usage.answer("counted", loop.name, meaning.region, widest))
    whole = low is not None or bool(integer_range(meaning, loop.space) if loop.space else is_index)

    def inside(variable: Sym, tests: list[MathNode] = tests) -> tuple[Term, Term]:
        if inner:
            return TRUE, _nest(meaning, binder, inner, tests, body)
        return conjunction(*(meaning.condition(test) for test in tests)), body()

    # An index that is only bounded above does not run through the negative numbers.
    is_capped = all(test.text in ("≤", "<") and test.kids[0].text == loop.name for test in tests)
    unlisted = binder in ("max", "min") and whole and loop == _Loop(loop.name) and is_capped
    if binder == "sum" and (start := _start_of_series(meaning, loop, tests, low)):
        with meaning.binding(loop.name, True) as variable:
            return Bind("series", variable, start, None, *inside(variable, tests[low is None :]))
    if (binder in ("sum", "prod") and not counted) or unlisted:
        return _over_members(meaning, binder, loop, tests, inside)
    if loop.space and meaning.is_listed(loop.space.text):
        # A set that is summed over is finite, and is the same list of members for every operator.
        return _over_members(meaning, {"sup": "max", "inf": "min"}.get(binder, binder), loop, tests, inside)
    with meaning.binding(loop.name, whole) as variable:
        member_test = (
            membership(meaning, MathNode("symbol", loop.name), loop.space) if loop.space and low is None else TRUE
        )
        if binder in EXTREMES and loop == _Loop(loop.name) and not tests and loop.name in "εϵδη" and not variable.shape:
            member_test = op("gt", variable, ZERO)
        test, value = inside(variable)
    if binder in EXTREMES:
        binder = ("max" if counted else "sup") if binder in ("sup", "max") else "min" if counted else "inf"
    return Bind(binder, variable, low, high, conjunction(member_test, test), value)


def _sibling_range(meaning: Symbols, loop: _Loop, tests: list[MathNode]) -> _Loop | None:
    """The `j` of `∑_{i=1}^n ∑_{j ≠ i}` runs where `i` does."""
    names = [kid.text for kid in tests[0].kids] if tests and tests[0].text in ("≠", "<", ">") else []
    if names[:1] != [loop.name] or not set(names) <= set("ijkl") or names[1] not in meaning.bound:
        return None
    usual = meaning.usage.usual_range(names[1], meaning.region, meaning.formula)
    if not usual or usual.kids[0].text != "=" or not _finite(usual.kids[1]):
        return None
    return _Loop(names[1], usual.kids[0].kids[1], usual.kids[1]) if usual.kids[0].kids[1].text == "1" else None


def _is_count_from_one(meaning: Symbols, loop: _Loop, tests: list[MathNode]) -> bool:
    """Whether `i ≤ n` is `1 ≤ i ≤ n`, as it is where nothing nearby counts from 0."""
    if not tests or tests[0].text not in ("≤", "<") or tests[0].kids[0].text != loop.name:
        return False
    # A time is whole only if some sum counts with it or its end.
    names = (loop.name, *free_names(tests[0].kids[1]))
    is_counted = any(meaning.usage.answer("counted", name, meaning.region, widest=2) for name in names)
    is_index = loop.name in "ijk" or (loop.name in "stτ" and is_counted and _is_subscript(meaning, loop))
    if not is_index or not re.fullmatch(r"[^\W\dxy]( ?[-+] ?1)?", show(tests[0].kids[1].items)):
        return False
    families = ("", *indexed_by(loop.name, meaning.formula))
    return not any(meaning.usage.answer("from zero", name, meaning.region, widest=2) for name in families)


def _is_subscript(meaning: Symbols, loop: _Loop) -> bool:
    return any(node.kind == "_" and loop.name in free_names(node) for node in nodes(meaning.formula))


def _is_counter(meaning: Symbols, loop: _Loop) -> bool:
    """Whether a variable between two ends takes whole values only."""
    is_subscript = _is_subscript(meaning, loop)
    is_counted = meaning.usage.answer("counted", loop.name, meaning.region, widest=2)
    is_unit = bool(loop.last and loop.last.text == "1")
    return not is_unit and bool(
        loop.name[0] in "ijklℓmn" or is_counted or (is_subscript and loop.name[0] in "abhrstuv")
    )


def _start_of_series(meaning: Symbols, loop: _Loop, tests: list[MathNode], low: Term | None) -> Term | None:
    """Of a sum from `k = 1` to infinity, or over `k ≥ 1`."""
    if (loop.first and not loop.last) or (loop.space and _SERIES_OVER.fullmatch(show(loop.space.items))):
        return low
    if loop != _Loop(loop.name) or not tests or tests[0].text not in ("≥", ">") or tests[0].kids[0].text != loop.name:
        return None
    # After another index, as in `j > i`, it may run through the rest of a finite range.
    is_rest = tests[0].text == ">" and (tests[0].kids[1].text.islower() or tests[0].kids[1].kind != "symbol")
    if tests[0].kids[1].kind != "number" and (is_rest or loop.name not in INDEX_LETTERS):
        return None
    require_integer(meaning, start := meaning.number(tests[0].kids[1]))
    return shifted(start, 1) if tests[0].text == ">" else start


def _ends(meaning: Symbols, loop: _Loop) -> tuple[Term | None, Term | None]:
    """The first value, and the one after the last."""
    if loop.space:
        first, last = integer_range(meaning, loop.space) or (None, None)
        return first, last and shifted(last, 1)
    if not loop.first:
        return None, None
    first, last = meaning.number(loop.first), meaning.number(loop.last) if loop.last else None
    for end in filter(None, (first, last)):
        require_integer(meaning, end)
    return shifted(first, 1) if loop.strict[0] else first, last if loop.strict[1] or not last else shifted(last, 1)


def _over_members(
    meaning: Symbols, binder: str, loop: _Loop, tests: list[MathNode], inside: Callable[[Sym], tuple[Term, Term]]
) -> Term:
    """A sum over a finite set runs through a list of its members."""
    if loop.first or any(test.text in ("≥", ">") and test.kids[0].text == loop.name for test in tests):
        raise Unread("an infinite sum")
    if loop.space and (loop.name in free_names(loop.space) or show(loop.space.items).startswith(tuple("ℕℤℝ"))):
        raise Unread("an infinite sum")
    if loop.space and meaning.usage.answer("infinite", loop.space.text, meaning.region, widest=2):
        raise Unread("an infinite sum")
    if meaning.usage.answer("countable", "", meaning.region, widest=3):
        raise Unread("a sum that may be infinite, as the text speaks of countably many")
    pattern, arguments = _set_name(meaning, loop.space) if loop.space else (f"range of {loop.name}", [])
    size = member(f"|{pattern}|", arguments)
    require_integer(meaning, size)
    position = Sym(f"#{loop.name}", INT)
    element = member(f"{{{pattern}}}[{HOLE}]", [*arguments, position])
    with meaning.binding(loop.name, False, by_name=True) as variable:
        test, value = (substitute(part, {variable: element}) for part in inside(variable))
    if loop.space and not arguments:
        meaning.implied.append(Bind("all", position, ZERO, size, TRUE, _contains(meaning, loop.space, element)))
    return Bind(binder, position, ZERO, size, test, value)
