"""LaTeX for formulas, theorems and proofs, on amsmath, amssymb and amsthm alone.

formula, names, indexing, ordering, layout   one formula: its notation, its order, its brackets and its line breaks
declarations, setting, prose                 the sentences of a statement
tacit, domains                               what claim text leaves unsaid
reasons, proof                               what each step needs, and the sentences of a proof
page, text                                   LaTeX or Markdown markup, and users' words kept as text
drafts, assembly                             one theorem on its own; then several, with what they share and cite
document, macros                             what callers ask for: a fragment, a document, a notebook cell or a bound
"""

from derive.render.latex.assembly import assembled
from derive.render.latex.document import latex, markdown, standalone_document, statement_of
from derive.render.latex.drafts import Gist, TypesetTheorem, drafted
from derive.render.latex.formula import Printer
from derive.render.latex.layout import plain
from derive.render.latex.page import Notebook, Page
from derive.render.latex.text import escape

__all__ = [
    "Gist",
    "Notebook",
    "Page",
    "Printer",
    "TypesetTheorem",
    "assembled",
    "drafted",
    "escape",
    "latex",
    "markdown",
    "plain",
    "standalone_document",
    "statement_of",
]  # fmt: skip
