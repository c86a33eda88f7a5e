"""LaTeX for formulas, theorems and proofs, on amsmath, amssymb and amsthm alone.

formula, names, indexing, layout   one formula: its notation, its brackets and its line breaks
declarations, theorem, proof       the sentences around formulas
page, text                         LaTeX or Markdown markup, and users' words kept as text
document                           what callers ask for: a formula, a fragment, a document or a notebook cell
"""

from derive.render.latex.document import latex, markdown, standalone_document, statement_of
from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.page import Notebook
from derive.render.latex.text import escape

__all__ = ["Notebook", "Printer", "escape", "latex", "markdown", "plain", "standalone_document", "statement_of"]
