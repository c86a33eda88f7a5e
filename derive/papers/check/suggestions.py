"""The `% derive:` comment that would settle a step, in the author's notation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count

from derive.papers.math.names import (
    HOLE,
    OPAQUE,
)
from derive.papers.math.notation import name_in_latex
from derive.render.latex import latex
from derive.terms import Bind, Op, Term, free_symbols, subterms


def _pattern_in_latex(pattern: str) -> str:
    if pattern.startswith("|"):
        return f"|{_pattern_in_latex(pattern[1:-1])}|"
    name, rest = re.fullmatch(r"(.+?)((?:\^?[\[(].*)?)", pattern).groups()  # type: ignore[union-attr]
    rest = re.sub(r"\[(.*?)\]", r"_{\1}", re.sub(r"\^\[(.*?)\]", r"^{(\1)}", rest))
    head = name if name == HOLE else name_in_latex(name)
    numbers = count(1)
    return re.sub(HOLE, lambda _: f"#{next(numbers)}", (f"{{{head}}}" if "_" in head and "_" in rest else head) + rest)


def given_comment(conditions: Sequence[Term], every: bool = False) -> str | None:
    """For the conditions that are plain relations between the author's symbols. With `every`, only if all are."""
    written = []
    for condition in conditions:
        names = [symbol.name for symbol in free_symbols(condition)]
        plain = not any(isinstance(part, Bind) for part in subterms(condition)) and isinstance(condition, Op)
        if plain and not any(re.search(f"^[(]|[{OPAQUE}{{?@~∋]|^dim$|range of", name) for name in names):
            written.append(f"${latex(condition, notation={name: _pattern_in_latex(name) for name in names})}$")
    return f"% derive: given {', '.join(written)}" if len(written) >= (len(conditions) if every else 1) else None
