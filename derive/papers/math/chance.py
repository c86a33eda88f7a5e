"""What a single formula shows about which of its symbols are random."""

from __future__ import annotations

from collections.abc import Iterator

from derive.papers.math.items import show
from derive.papers.math.syntax import BINDERS, EMPTY, MEANS, MathNode, bound_names, free_names, nodes


def signs_of_chance(node: MathNode) -> Iterator[tuple[str, str]]:
    """Names, each with "random" or "fixed"."""
    if _is_mean(node):
        below, _, operand = node.kids
        inside = operand.kids[0] if operand.kind == "group" else operand
        inside = inside.kids[0] if inside.kind == "such" else inside
        if node.text == "P":
            inside = inside.kids[0] if inside.kind == "relation" else EMPTY
        if len(heads := _heads(inside)) == 1:
            yield heads.pop(), "random"
        elif inside.kind == "run" and below == EMPTY:
            yield show(inside.items), "random"  # As a whole, such as `L(h)`.
        yield from ((name, "random") for name in bound_names(below))
    elif node.kind == "relation" and node.text == "∼":
        yield from ((name, "random") for name in _heads(node.kids[0]))
    elif node.kind == "relation" and any(map(_is_all_means, node.kids)):
        outside = _outside_means(node)
        # Something under each mean is random.
        doubtful = [heads for each in nodes(node) if _is_mean(each) and (heads := _heads(each)) <= outside]
        yield from ((name, "fixed") for name in outside.difference(*doubtful) if _is_plain(name))
    elif node.kind == "operator" and node.text in BINDERS:
        counted = bound_names(node.kids[0]) & set("ijkt") | (
            free_names(node.kids[1]) if node.kids[1].kind == "symbol" else set()
        )
        yield from ((name, "fixed") for name in counted if name in ("M", "K") or _is_plain(name))


def varying_names(node: MathNode) -> set[str]:
    """The names that make a formula random if they are: all but those under a mean that is given nothing."""
    if _is_mean(node) and "such" not in map(_kind, nodes(node)):
        return set()
    if node.kind == "symbol":
        return {node.text}
    own = bound_names(node.kids[0]) if node.kind == "operator" else set()
    return {name for kid in node.kids for name in varying_names(kid)} - own


def _is_mean(node: MathNode) -> bool:
    return node.kind == "operator" and node.text in MEANS.values()


def _is_plain(name: str) -> bool:
    return len(name) == 1 and name.islower()


def _heads(node: MathNode) -> set[str]:
    """The names, less the plain indices. In `R_{ĵ}`, either of the two may be what is random."""
    if node.kind == "symbol":
        return {node.text}
    if node.kind == "_":
        return {name for name in free_names(node) if not _is_plain(name)}
    kids = node.kids[2:] if node.kind == "operator" else node.kids
    return {name for kid in kids for name in _heads(kid)}


def _is_all_means(side: MathNode) -> bool:
    """A conditional mean is random itself, and so may be one that has a subscript."""
    if any(_is_mean(each) and (each.kids[0] != EMPTY or "such" in map(_kind, nodes(each))) for each in nodes(side)):
        return False
    return _scales_a_mean(side)


def _scales_a_mean(node: MathNode) -> bool:
    return _is_mean(node) or (all if node.kind == "sum" else any)(map(_scales_a_mean, node.kids))


def _kind(node: MathNode) -> str:
    return node.kind


def _outside_means(node: MathNode) -> set[str]:
    if node.kind == "symbol":
        return {node.text}
    if _is_mean(node) or (node.kind == "scripts" and node.kids[1].kind == "_"):
        return set()
    return {name for kid in node.kids for name in _outside_means(kid)}
