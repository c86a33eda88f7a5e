"""The commands and environments that give a paper its structure."""

from __future__ import annotations

import re

HEADINGS = {"\\part": 0, "\\chapter": 0, "\\section": 1, "\\subsection": 2, "\\subsubsection": 3}
REFERENCES = {"\\ref", "\\eqref", "\\cref", "\\Cref", "\\autoref", "\\labelcref"}
DISPLAYS = re.compile(r"(equation|align|flalign|alignat|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray)\*?")
SKIPPED = re.compile(r"(figure|wrapfigure|table|tabular\w?|tikz\w+|algorithm\w*|thebibliography|abstract|picture)\*?")
_KINDS = {
    "proof": re.compile(r"proof|^pf"),
    "theorem": re.compile(r"theorem|thm|lemma|^lem|^prop|corollary|^cor|claim|^fact|observation|restatable|conjecture"),
    "definition": re.compile(r"^def|notation"),
    "assumption": re.compile(r"^ass(um|m|$)|^condition|hypothesis"),
    "aside": re.compile(r"example|remark|^rem|exercise|problem|solution"),
}
_KEPT = {
    *HEADINGS, *REFERENCES, "\\paragraph", "\\label", "\\item", "\\par", "\\left", "\\right", "\\[", "\\]", "\\(",
    "\\)", "\\\\", "\\qed", "\\cite", "\\citep", "\\citet", "\\footnote", "\\tag", "\\text", "\\maketitle", "\\frac",
}  # fmt: skip


def block_kind(name: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(name.lower())), None)


def is_structural(command: str) -> bool:
    """Whether the reader knows the command, or the environment of `\\beginNAME`, better than its definition says."""
    if found := re.fullmatch(r"\\(?:begin|end)(.+)", command):
        return bool(block_kind(found[1]) or DISPLAYS.fullmatch(found[1]) or SKIPPED.fullmatch(found[1]))
    return command in _KEPT
