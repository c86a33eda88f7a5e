"""Checks the proofs in a paper's own LaTeX or Markdown. Each folder imports only those above it.

tex      files and macros, to tokens
math     tokens to formulas, and formulas to terms
prose    which formulas are steps, and the facts that each may use
check    a verdict for each step
report   text and HTML
"""

from derive.papers.check.findings import Paper, StepFinding

__all__ = ["Paper", "StepFinding"]
