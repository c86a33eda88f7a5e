"""LaTeX output."""

from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.text import escape

__all__ = ["Printer", "escape", "plain"]
