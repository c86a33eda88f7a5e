"""Cuts a row of items, and rewrites a short or unusual spelling as the one that the grammar knows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from unicodedata import normalize

from derive.papers.math.brackets import ends_in_operand
from derive.papers.math.items import Item, Items, show
from derive.papers.math.notation import font_of

TRACES = {"tr", "Tr", "trace"}
_ONE_SIDED = {"\\uparrow": "-", "\\nearrow": "-", "\\downarrow": "+", "\\searrow": "+"}
_PARTIALS = {f"∂_{variable}" for variable in "stxyzαβθλμσ"}
_FUNCTIONS = "fghϕφψℓσ"
SMALL = {"⋃": "∪", "⋂": "∩"}
LARGE = {small: large for large, small in SMALL.items()}


def split(items: Items, signs: Collection[str]) -> tuple[list[Items], str]:
    cuts = [k for k, item in enumerate(items) if item.kind in ("sign", "word") and item.text in signs]
    return [items[a + 1 : b] for a, b in pairwise([-1, *cuts, len(items)])], "".join(items[k].text for k in cuts)


def scripted_length(items: Items) -> int:
    return next((k for k in range(1, len(items)) if items[k].kind != "script"), len(items))


def limits_of(items: Items) -> list[Items]:
    """The subscript and superscript of the operator that the items start with."""
    scripts = items[1 : scripted_length(items)]
    return [next((item.parts[0] for item in scripts if item.text == sign), ()) for sign in "_^"]


def joined(pieces: list[Items], sign: str) -> Items:
    return tuple(item for piece in pieces for item in (Item("sign", sign), *piece))[1:]


def with_small_joins(items: Items) -> Items:
    """With no subscript, a large sign between two sets only joins them. With one, a small sign is large."""
    return tuple(
        replace(item, kind="sign", text=SMALL[item.text])
        if item.text in SMALL and k and ends_in_operand(items[:k]) and after.kind != "script"
        else replace(item, text=LARGE[item.text])
        if item.text in LARGE and after.text == "_"
        else item
        for k, (item, after) in enumerate(zip(items, (*items[1:], items[-1]), strict=True))
    )


def respelled(items: Items) -> Items:
    """Gives `∂_x f`, `df/dx`, `tr AB`, `#S` and `(f + g)(x)` their longer forms."""
    texts = [item.text for item in items]
    if show(items[:2]) in _PARTIALS and items[2:] and items[2].kind != "script":
        return (Item("form", "frac", (items[:1], (items[0], *items[1].parts[0]))), *items[2:])
    is_slope = len(items) > 4 and texts[0] == texts[-2] and texts[0] in ("d", "∂") and items[1].kind == "letter"
    if is_slope and texts[-3] == "/" and texts.count("/") == 1:
        return (Item("form", "frac", (items[:-3], items[-2:])),)
    for k, (head, operand) in enumerate(pairwise(items)):
        if head.text == operand.text == "()" and (value := _at_a_point(head.parts[0], operand)):
            return (
                respelled((*items[:k], replace(head, parts=(value,)), *items[k + 2 :])) if _opens(items[:k]) else items
            )
        top, bottom = head.parts if head.text == "frac" else ((), ())
        is_slope = len(bottom) > 1 and len(top) > 1 and top[0] == bottom[0] and top[0].text in ("d", "∂")
        if (
            is_slope
            and top[-1].kind == "letter"
            and operand.text == "()"
            and bottom[1:2] in split(operand.parts[0], ",;")[0]
        ):
            # `(df/dx)(x)` is `df(x)/dx`.
            return respelled((*items[:k], replace(head, parts=((*top, operand), bottom)), *items[k + 2 :]))
        if head.text in (*TRACES, "P") and operand.text == "{}":
            return respelled((*items[: k + 1], replace(operand, text="()"), *items[k + 2 :]))
        if head.text in TRACES and ((operand.kind == "letter" and operand.text != "e") or operand.text == "∇"):
            # A number that follows gives the same value inside the trace as outside it.
            ends = (j for j in range(k + 1, len(items)) if items[j].kind in ("name", "sign") and texts[j] not in "∇′")
            end = next(ends, len(items))
            if "I" not in normalize("NFKC", "".join(texts[k + 2 : end])):
                return respelled((*items[: k + 1], Item("group", "()", (items[k + 1 : end],)), *items[end:]))
        if head.text in ("#", "♯", "card") and operand.kind in ("letter", "group"):
            end = k + 1 + scripted_length(items[k + 1 :])
            is_bare = operand.text == "()" and end == k + 2
            if (is_bare or operand.text == "{}" or font_of(operand.text) == "SCRIPT") and "()" not in texts[end:][:1]:
                size = Item("group", "||", (operand.parts[0] if is_bare else items[k + 1 : end],))
                return respelled((*items[:k], size, *items[end:]))
    return items


def _opens(before: Items) -> bool:
    """Whether a bracket here is no function's argument, as it may be in `T(f + g)(x)`."""
    last = next((item for item in reversed(before) if item.kind != "script"), None)
    return last is None or last.kind in ("sign", "number", "form") or last.text in ("σ", "ε", "ϵ")


def _at_a_point(functions: Items, point: Item) -> Items:
    """`(f - g)(x)` is `f(x) - g(x)`, and `(ϕ ∘ f)(x)` is `ϕ(f(x))`."""
    pieces, signs = split(functions, "+-∘")
    if not signs or not all(
        piece and piece[0].kind == "letter" and scripted_length(piece) == len(piece) for piece in pieces
    ):
        return ()
    if set(signs) == {"∘"} and all(piece[0].text[0] in _FUNCTIONS for piece in pieces):
        return reduce(lambda inner, piece: (*piece, replace(point, parts=(inner,))), pieces[::-1], point.parts[0])
    is_point = all(scripted_length(each) == len(each) for each in split(point.parts[0], ",")[0])
    if "∘" in signs or not is_point or not all(piece[0].text[0] in "fgh" for piece in pieces):
        return ()
    return (*(each for item in functions for each in ((point, item) if item.kind == "sign" else (item,))), point)


def approach_of(below: Items) -> Items:
    """`n → ∞` for a bare counter or `n ↑ ∞`, and `h → 0^+` for `h ↓ 0`."""
    arrow = Item("sign", "→")
    if len(below) == 1 and below[0].text in tuple("kmnN"):
        return (*below, arrow, Item("sign", "∞"))
    if len(below) < 3 or not (side := _ONE_SIDED.get(below[1].text)):
        return below
    mark = [Item("script", "^", ((Item("sign", side),),))] * (below[-1].text != "∞")
    return (below[0], arrow, *below[2:], *mark)


def known_in(below: Items, above: Items) -> Items:
    """What `E^𝒢`, `E_{ℱ_t}` and `E_{∣Y}` are given. `E_𝒢` may be a mean over a graph."""
    script = () if below and above else below + above
    if script[:1] and script[0].text == "∣":
        return script[1:]
    is_one = script[:1] and script[0].text in "ℱ𝒢" and scripted_length(script) == len(script)
    return script if is_one and (above or script[1:] or script[0].text == "ℱ") else ()
