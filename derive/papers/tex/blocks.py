"""The commands and environments that give a paper its structure."""

from __future__ import annotations

import re

from derive.papers.tex.tokens import Stream, spell

HEADINGS = {"\\part": 0, "\\chapter": 0, "\\section": 1, "\\subsection": 2, "\\subsubsection": 3}
REFERENCES = {"\\ref", "\\eqref", "\\cref", "\\Cref", "\\autoref", "\\labelcref"}
DISPLAYS = re.compile(
    r"(equation|(fl)?align|x{0,2}alignat|gather|multline|(sub|IEEE)?eqnarray|displaymath|dmath|dgroup|empheq"
    r"|aligned(at)?|gathered|multlined|split|(Disp)?WithArrows)\*?"
)
# What Markdown does not show. Its macros still count.
HIDDEN = "derivehidden"
SKIPPED = re.compile(r"(figure|wrapfigure|table|tabular\w?|tikz\w+|algorithm\w*|thebibliography|abstract|picture)\*?")
_KINDS = {
    "proof": re.compile(r"proof|^pf"),
    "theorem": re.compile(
        r"theorem|thm|lemma|^(custom|my|rep)?(lem|prop|cor)|corollary|claim|^fact|^result|observation|restatable|conjecture|^result"
    ),
    "definition": re.compile(r"^def|notation"),
    "assumption": re.compile(r"^ass(um|m|$)|^asm|^condition|hypothesis"),
    "aside": re.compile(r"example|remark|^rem|exercise|problem|question|solution|^(rmk|eg|ex|exa|exmp|sol)\*?$"),
}
_KEPT = {
    *HEADINGS, *REFERENCES, "\\paragraph", "\\label", "\\item", "\\par", "\\left", "\\right", "\\[", "\\]", "\\(",
    "\\)", "\\\\", "\\qed", "\\cite", "\\citep", "\\citet", "\\footnote", "\\tag", "\\text", "\\maketitle", "\\frac",
}  # fmt: skip


def skip_settings(environment: str, stream: Stream) -> None:
    """Takes the arguments that lay out a display's columns."""
    if environment.startswith("empheq") or any(spell(stream.pending[:-4:-1]) == f"[{each}]" for each in "tbc"):
        stream.optional()
    if re.match(r"x*align(ed)?at|IEEE|empheq|(sub)?array|tabular$", environment):
        stream.argument()


def block_kind(name: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(name.lower())), None)


def is_structural(command: str) -> bool:
    """Whether the reader knows the command, or the environment of `\\beginNAME`, better than its definition says."""
    if found := re.fullmatch(r"\\(?:begin|end)(.+)", command):
        return bool(block_kind(found[1]) or DISPLAYS.fullmatch(found[1]) or SKIPPED.fullmatch(found[1]))
    return command in _KEPT
