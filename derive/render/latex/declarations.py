"""What symbols stand for, in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from derive.render.latex.formula import Printer
from derive.render.latex.indexing import axis_of
from derive.render.latex.layout import join
from derive.render.latex.names import script
from derive.render.latex.page import Page, listed
from derive.terms import INT, SET, TRUE, ZERO, Bind, Sym, Term, num

_PLURALS = {"index": "indices", "matrix": "matrices", "family": "families"}


def declarations(symbols: Sequence[Sym], printer: Printer, page: Page) -> str:
    """`$n, M$ be positive integers and $t$ a real number`"""
    sizes = {size for symbol in symbols for size in symbol.type.sizes}
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for symbol in sorted(symbols, key=lambda symbol: symbol not in sizes):
        kind = ("positive integer", "") if symbol in sizes else _kind(symbol, printer, page)
        groups[kind].append(page.math(printer.small(symbol)))
    phrases: list[str] = []
    for (noun, rest), names in groups.items():
        *adjectives, head = noun.split()
        plural = " ".join([*adjectives, _PLURALS.get(head, head + "s")])
        counted = plural if len(names) > 1 else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
        phrases.append(" ".join(filter(None, (", ".join(names), "" if phrases else "be", counted, rest))))
    return listed(phrases)


def _kind(symbol: Sym, printer: Printer, page: Page) -> tuple[str, str]:
    """A noun, and the words that follow it."""
    declared, random = symbol.type, "random " * symbol.type.random
    if declared == SET:
        return "set", ""
    values = _indices(declared.below, printer) if declared.below else rf"\mathbb{{{'RZ'[declared.kind == 'int']}}}"
    if not declared.shape:
        if declared.below:
            return f"{random}index", f"in {page.math(values)}"
        return random + "integer" if declared.kind == "int" else "random variable" if random else "real number", ""
    if all(isinstance(axis, Term) for axis in declared.shape):
        noun = {1: "vector", 2: "matrix"}.get(len(declared.shape), "array")
        sizes = [printer.small(size) for size in declared.sizes[: len(declared.shape)]]
        power = script("^", join(*(part for size in sizes for part in (r"\times", size)))[len(r"\times") :].strip())
        rest = f"in {page.math(values + power)}"
    elif len(declared.shape) == 1:
        noun, rest = ("sequence", f"in {page.math(values)}") if declared.shape == ("naturals",) else ("function", "")
    else:
        noun, rest = "function" if set(declared.shape) == {"reals"} else "family", f"with values in {page.math(values)}"
    counted = [position for position, axis in enumerate(declared.shape) if axis != "reals"]
    from_zero = [position for position in counted if axis_of(symbol, position) in printer.pinned]
    if from_zero:
        places = "" if from_zero == counted else f" in place {listed([str(position + 1) for position in from_zero])}"
        rest += f" (indexed from 0{places})"
    return random + noun, rest


def _indices(size: Term, printer: Printer) -> str:
    first, last = printer.ends(Bind("all", Sym("j", INT), ZERO, size, TRUE, TRUE))
    if size == num(2):
        return rf"\{{{first},{last}\}}"
    return rf"\{{{first},\dots,{last}\}}"
