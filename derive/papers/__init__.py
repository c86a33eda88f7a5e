"""Checks the proofs in a paper's own LaTeX or Markdown.

text to formulas   sources, markdown, tokens, macros, expansion, outline, items, brackets, layout, syntax
formulas to terms  usage and chance (what each symbol is), meaning, with logic, operators, symbols and values
context            roles (hypothesis or claim), descriptions, comments, context, facts, conclusions
checking           readings, problems, with outcomes and conditions, deciding, findings
output             wording, suggestions, messages, page, mathml
"""

from derive.papers.findings import Finding, Paper

__all__ = ["Finding", "Paper"]
