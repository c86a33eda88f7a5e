"""Rewrites Markdown and Quarto as LaTeX, line for line, so that one reader serves both."""

from __future__ import annotations

import re

_BLOCKS = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "rem": "remark",
}  # fmt: skip
_PIECE = re.compile(
    r"""(?P<front>\A---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*$)
    |^[ \t>]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)(?P<code>\n.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    |(?:<!--[ \t]*%?|^[ \t]*%)[ \t]*derive:(?P<directive>[^\n]*?)(?:-->|$)
    |(?P<hidden><!--.*?(?:-->|\Z)|`+[^`\n]*`+|\]\([^()\n]*\))
    |\{\{<\s*include\s+"?(?P<include>[^\s">]+)"?\s*>\}\}
    |^[ \t]*:{3,}(?P<division>[^\n]*)
    |^(?P<level>\#{1,6})[ \t]+(?P<heading>[^\n]*)
    |\$\$(?P<display>.+?)\$\$(?:[ \t]*\{\#(?P<label>[\w:-]+)[^}\n]*\})?
    |\$`(?P<quoted>[^`\n]+)`\$
    |(?P<latex>\$(?!\s)(?:[^$\\\n]|\\.|\n(?![ \t]*\n))+?(?<!\s)\$(?!\d)|\\\(.+?\\\)|\\\[.+?\\\]
        |\\begin\{(?P<name>[a-zA-Z*]+)\}.*?\\end\{(?P=name)\}
        |^[ \t]*\\(?:(?:re)?newcommand|providecommand|def|let|Declare[a-zA-Z]+)\b[^\n]*)
    |@(?P<reference>[a-z]+-[\w-]*\w)
    |(?P<item>^[ \t]*(?:[-*+]|\d+\.)[ \t])
    |(?P<markup>\\[^a-zA-Z\n]|[\\$%{}*_>\#])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def to_latex(text: str) -> str:
    divisions: list[str] = []

    def rewrite(found: re.Match[str]) -> str:
        latex = _division(found["division"], divisions) if found["division"] is not None else _piece(found, divisions)
        return latex + "%\n" * (found[0].count("\n") - latex.count("\n"))

    return _PIECE.sub(rewrite, text)


def _piece(found: re.Match[str], divisions: list[str]) -> str:
    if found["fence"]:
        language = found["language"].strip(" {}")
        return _display(found["code"], None) if language == "math" else found["code"] if language == "=latex" else ""
    if found["display"]:
        return _display(found["display"], found["label"])
    if found["heading"]:
        # A heading inside a theorem's block is its title.
        return (
            ""
            if any(divisions)
            else "\\" + ("chapter", "section", "subsection")[min(len(found["level"]), 3) - 1] + "{}"
        )
    if found["directive"]:
        return f"\\derivecomment{{{found['directive']}}}"
    for group, form in [("include", "\\input{%s}"), ("quoted", "$%s$"), ("latex", "%s"), ("reference", "\\ref{%s}")]:
        if found[group]:
            return form % found[group]
    return "\\item " if found["item"] else ""


def _display(body: str, label: str | None) -> str:
    unquoted = re.sub(r"(?m)^[ \t]*>", "", body) if re.search(r"\n[ \t]*>[ \t>]*\Z", body) else body
    return "\\[" + (f"\\label{{{label}}}" if label else "") + unquoted + "\\]"


def _division(attributes: str, divisions: list[str]) -> str:
    if not attributes.strip(" \t:"):
        name = divisions.pop() if divisions else ""
        return f"\\end{{{name}}}" if name else ""
    label = re.search(r"#((\w+)-[\w-]+)", attributes)
    named = re.search("|".join(["proof", *_BLOCKS.values()]), re.sub(r'#[\w-]+|"[^"]*"', "", attributes))
    divisions.append(named[0] if named else _BLOCKS.get(label[2], "") if label else "")
    if not divisions[-1]:
        return ""
    return f"\\begin{{{divisions[-1]}}}" + (f"\\label{{{label[1]}}}" if label else "\\relax")
