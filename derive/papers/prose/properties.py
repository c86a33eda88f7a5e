"""What words such as "convex" and "orthogonal" say, as formulas that hold for all values of `x` and `y`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from derive.papers.math.brackets import grouped
from derive.papers.math.items import Item, Items, read_items
from derive.papers.math.syntax import MathNode, parse
from derive.papers.tex.tokens import tokenize

_GAP = r"F(y) - F(x) - \langle \nabla F(x), y - x \rangle"
_MIX = r"F(t \cdot x + (1 - t) \cdot y) %s t \cdot F(x) + (1 - t) \cdot F(y)"
# `F` is the subject, and `C` and `D` the formulas that go with the word.
MEANINGS = {
    "convex": (rf"{_GAP} \ge 0", r"\langle \nabla F(x) - \nabla F(y), x - y \rangle \ge 0", _MIX % r"\le"),
    "concave": (rf"{_GAP} \le 0", _MIX % r"\ge"),
    "strongly convex": (
        rf"{_GAP} \ge \frac{{C}}{{2}} \|y - x\|^2",
        r"\langle \nabla F(x) - \nabla F(y), x - y \rangle \ge C \cdot \|x - y\|^2",
    ),
    "smooth": (rf"|{_GAP}| \le \frac{{C}}{{2}} \|y - x\|^2", r"\|\nabla F(x) - \nabla F(y)\| \le C \cdot \|x - y\|"),
    "lipschitz": (
        r"|F(x) - F(y)| \le C \cdot \|x - y\|",
        r"\|F(x) - F(y)\| \le C \cdot \|x - y\|",
        r"\|\nabla F(x)\| \le C",
    ),
    "increasing": (r"x > y \vee F(x) \le F(y)",),
    "decreasing": (r"x > y \vee F(x) \ge F(y)",),
    "strictly increasing": (r"x \ge y \vee F(x) < F(y)",),
    "strictly decreasing": (r"x \ge y \vee F(x) > F(y)",),
    "nonnegative function": (r"F(x) \ge 0",),
    "bounded function": (r"|F(x)| \le C",),
    "function into": (r"F(x) \in C",),
    "even function": ("F(-x) = F(x)",),
    "minimiser": (r"F(C) \le F(x)",),
    "stationary": (r"\nabla F(C) = 0",),
    "subgradient": (r"F(y) \ge F(C) + \langle D, y - C \rangle",),
    "maximiser": (r"F(C) \ge F(x)",),
    "symmetric": (r"F^\top = F",),
    "semidefinite": (r"F \succeq 0",),
    "definite": (r"F \succ 0",),
    "invertible": (r"\det(F) \ne 0",),
    "orthonormal columns": (r"F^\top F = I",),
    "orthonormal rows": (r"F F^\top = I",),
    "idempotent": ("F F = F",),
    "unit": (r"\|F\| = 1",),
    "values": (r"F \in C",),
    "between": (r"F \ge C", r"F \le D"),
    "bounded": (r"F \in [-C, C]",),
    "mean": (r"\mathbb{E}[F] = C",),
    "variance": (r"\mathrm{Var}(F) = C",),
    "deviation": (r"\mathrm{Var}(F) = C^2",),
    "standard": (r"\mathbb{E}[F] = 0", r"\mathrm{Var}(F) = 1"),
    "uncorrelated": (r"\mathbb{E}[F \cdot C] = \mathbb{E}[F] \cdot \mathbb{E}[C]",),
    "distinct": (r"F \ne C",),
    "sign": (r"F \in \{-1, 1\}", r"\mathbb{E}[F] = 0"),
    "poisson": (r"\mathbb{E}[F] = C", r"\mathrm{Var}(F) = C"),
    "binomial": (r"\mathbb{E}[F] = C \cdot D", r"\mathrm{Var}(F) = C \cdot D \cdot (1 - D)"),
    "eigenvector": (r"C F = D \cdot F",),
    "coin": (r"F \in \{0, 1\}", r"\mathbb{E}[F] = C"),
}  # fmt: skip
OF_MATRICES = (
    "symmetric",
    "semidefinite",
    "definite",
    "invertible",
    "orthonormal columns",
    "orthonormal rows",
    "idempotent",
)
POINTS = ("x\u030a", "y\u030a")
SHARE = "t\u030a"
_FOR_NUMBERS = {
    r"\\langle (.*?), (.*?) \\rangle": r"(\1) \\cdot (\2)",
    r"\\nabla F": "F'",
    r"\\\|": "|",
}


@cache
def written(latex: str) -> Items:
    return grouped(read_items(tokenize(latex, "")))


def filled(items: Items, values: Mapping[str, Items]) -> Items:
    return tuple(
        each
        for item in items
        for each in values.get(item.text) or [replace(item, parts=tuple(filled(part, values) for part in item.parts))]
    )


def formulas(said: MathNode) -> Iterator[tuple[MathNode, str]]:
    """Each formula that a property stands for, with the sort of `x` and `y` in it."""
    subject, *others = said.kids
    values = {"F": subject.items} | {name[0]: (Item("letter", name),) for name in (*POINTS, SHARE)}
    for name, other in zip("CD", others, strict=False):
        values[name] = (Item("group", "()", (other.items,)),) if other.kind == "sum" else other.items
    for text in MEANINGS[said.text]:
        yield parse(filled(written(text), values)), "vector"
        if "F(x)" in text:
            for pattern, replacement in _FOR_NUMBERS.items():
                text = re.sub(pattern, replacement, text)
            yield parse(filled(written(text), values)), "scalar"
