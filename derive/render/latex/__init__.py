"""LaTeX for formulas, theorems and proofs, on amsmath, amssymb and amsthm alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.text import escape
from derive.terms import Term

__all__ = ["Printer", "escape", "latex", "plain"]


def latex(thing: Term, *, notation: Mapping[str, Any] | None = None) -> str:
    return plain(Printer([thing], notation).sentence(thing))
