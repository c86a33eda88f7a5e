"""Rewrites Markdown and Quarto as LaTeX, line for line, so that one reader serves both."""

from __future__ import annotations

import re

from derive.papers.tex.blocks import HIDDEN

_BLOCKS = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "rem": "remark",
}  # fmt: skip
_FORMS = {"include": "\\input{%s}", "latex": "%s", "reference": "\\ref{%s}", "role": "\\ref{%s}"}
_FORMS |= dict.fromkeys(("quoted", "inline", "tagged", "escaped", "myst"), "\\(%s\\)")
_FORMS |= dict.fromkeys(("script", "doubled"), "\\[%s\\]")
# What is written so that Markdown or HTML will hand it on.
_ESCAPES = {"\\_": "_", "\\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
_ESCAPED = re.compile(r"\\(?:text|mathrm|operatorname)\w*\{[^{}]*\}|\\.|&\w+;")
_MATHJAX_MACRO = re.compile(
    r"""(?m)^[ \t]*["']?([A-Za-z]+)["']? *: *\[? *["']([^"'\n]*\\\\[^"\n]*?)["'](?: *, *(\d) *\])?,? *$"""
)
_HIDES = re.compile(
    r"(?<![\w-])(?<!overflow:)(?<!overflow: )(content-)?hidden(?![\w-])(?!.*(when|unless)-)|display:\s*none"
)
_PIECE = re.compile(
    r"""(?P<front>\A---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*$|\A\+\+\+[ \t]*\n.*?\n\+\+\+[ \t]*$)
    |^\0[^\n]*
    |^[ \t>]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)(?P<code>\n.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    |(?:<!--[ \t]*%?|^[ \t]*%)[ \t]*derive:(?P<directive>[^\n]*?)(?:-->|$)
    |<!--.*?(?:-->|\Z)|(?P<ticks>`++)(?:[^`\n]|\n(?![ \t]*\n)|(?!(?P=ticks)(?!`))`++)+?(?P=ticks)(?!`)
    |\]\([^()\n]*\)|^[ ]{0,3}\[(?!\^)[^\]\n]+\]:[^\n]*|~~(?=\S)[^\n]+?~~
    |<script\ type="math/tex(?:;\ ?mode=display">(?P<script>.*?)|">(?P<inline>.*?))</script>
    |\{%-?\s*(?P<engine>katex|math)\b[^%\n]*%\}(?P<tagged>.*?)\{%-?\s*end(?P=engine)\s*-?%\}
    |\\\\\((?P<escaped>[^\n]+?)\\\\\)|\\\\\[(?P<doubled>.+?)\\\\\]|\{math\}`(?P<myst>[^`\n]+)`
    |<(?P<literal>pre|code|script|style|textarea|template|del|s)(?:\s[^<>]*)?>.*?</(?P=literal)>
    |\{%-?\s*(?P<liquid>comment|highlight)\b.*?\{%-?\s*end(?P=liquid)\s*-?%\}
    |<(?P<tag>/?(?:div|span|p|section))(?P<attributes>\s[^<>]*)?>
    |\{\{<\s*include\s+"?(?P<include>[^\s">]+)"?\s*>\}\}
    |^[ \t]*:{3,}(?P<division>[^\n]*)
    |^(?P<level>\#{1,6})[ \t]+(?P<heading>[^\n]*)
    |(?P<alone>^[ \t>]*(?=\$\$[ \t]*$))?\$\$(?![.,;:)](?!\d))
        (?P<display>(?(alone).|(?:[^\n]|\n(?![ \t]*\n)))+?)\$\$
        (?:(?:[ \t]*\{\#|[ \t]*\((?=[\w:-]+\)[ \t]*$)|\s*:eqlabel:`)(?P<label>[\w:-]+)[^})`\n]*[})`])?
    |\$`(?P<quoted>[^`\n]+)`\$
    |(?P<latex>\$(?!\s)(?:[^$\\\n]|\\.|\n(?![ \t]*\n))+?(?<!\s)\$(?!\d)
        |\$(?![\d$])(?=[^$\n]*(?:\\[a-z]{2}|\^|_\{))(?:[^$\\\n]|\\.)+?\$(?![\d$])|\\\(.+?\\\)|\\\[.+?\\\]
        |\\begin\{(?P<name>[a-zA-Z*]+)\}.*?\\end\{(?P=name)\}
        |\\(?:eq)?ref\{[^{}\n]+\}
        |^[ \t]*\\(?:(?:re)?newcommand|providecommand|def|let|Declare[a-zA-Z]+)\b[^\n]*)
    |@(?P<reference>[a-z]+-[\w-]*\w)|(?:\{(?:eq|prf:ref)\}|:eqref:)`(?P<role>[^`\n]+)`
    |(?P<item>^[ \t]*(?:[-*+]|\d+\.)[ \t])
    |(?P<markup>\\[^a-zA-Z\n]|[\\$%{}*_>\#])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def to_latex(text: str) -> str:
    divisions: list[str] = []
    elements: list[tuple[str, bool]] = []
    # In kramdown, `$$x$$` inside a line is no display.
    has_inline_doubles = len(re.findall(r"\w \$\$ ?\\?\w+ ?\$\$[ ,.]", text)) > 1

    def rewrite(found: re.Match[str]) -> str:
        if found["division"] is not None:
            latex = _division(found["division"], divisions)
        elif found["tag"]:
            latex = _element(found["tag"], found["attributes"] or "", elements)
        elif has_inline_doubles and found["display"] and not _stands_alone(found):
            latex = _unescaped(f"\\({found['display']}\\)")
        else:
            latex = _unescaped(_piece(found, divisions))
        return latex + "%\n" * (found[0].count("\n") - latex.count("\n"))

    return _PIECE.sub(rewrite, _with_code_marked(text)).replace("\0", "")


def _unescaped(latex: str) -> str:
    """Some double the backslash before each brace, as Markdown would eat one."""
    latex = _ESCAPED.sub(lambda found: _ESCAPES.get(found[0], found[0]), latex)
    doubled = re.compile(r"(?<!\\)\\(\\[{}])")
    return doubled.sub(r"\1", latex) if len(set(doubled.findall(latex))) == 2 else latex


def macros_in(settings: str) -> str:
    """The definitions in a header, which is handed on to TeX, and those in MathJax's table of macros."""
    written = re.findall(r"(?m)^[ \t-]*(\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b.*\})[ \t]*$", settings)
    for name, body, count in _MATHJAX_MACRO.findall("".join(re.split(r"\b[Mm]acros\W? *:", settings)[1:])):
        written += [f"\\newcommand{{\\{name}}}[{count or 0}]{{", body.replace("\\\\", "\\"), "}"]
    return "".join(written)


def _line_before(found: re.Match[str]) -> str:
    return found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()] + (found["alone"] or "")


def _stands_alone(found: re.Match[str]) -> bool:
    before = _line_before(found)
    after = found.string[found.end() : found.end() + 80].partition("\n")[0]
    return "\n" in found[0] or not re.search(r"[^\W\d]", re.sub(r"<[^<>]*>", "", before + after))


def _with_code_marked(text: str) -> str:
    """Puts a NUL before each line of an indented code block. Which lines those are depends on the lists around them."""
    if not re.search(r"(?m)^[ >]*( {4}|\t)", text):
        return text
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    for block in MarkdownIt("commonmark").disable("inline").parse(text):
        if block.type == "code_block" and block.map:
            start, end = block.map
            before = next((line for line in reversed(lines[:start]) if line[:1].strip()), "")
            # MkDocs indents the text of a box.
            if not before.startswith(("!!!", "???", "=== ")):
                lines[start:end] = ["\0" + line for line in lines[start:end]]
    return "\n".join(lines)


def _element(tag: str, attributes: str, elements: list[tuple[str, bool]]) -> str:
    if not tag.startswith("/"):
        elements.append((tag, bool(_HIDES.search(attributes))))
        return f"\\begin{{{HIDDEN}}}" * elements[-1][1]
    latex = ""
    while any(name == tag[1:] for name, _ in elements):
        name, hidden = elements.pop()
        latex += f"\\end{{{HIDDEN}}}" * hidden
        if name == tag[1:]:
            break
    return latex


def _piece(found: re.Match[str], divisions: list[str]) -> str:
    if found["fence"]:
        language = found["language"].strip(" {}")
        label = re.search(r"(?m)^[ \t]*:label:[ \t]*(\S+)", found["code"])
        body = re.sub(r"(?m)^[ \t]*:\w+:.*", "", found["code"])
        if language == "math":
            return _display(body, label and label[1])
        if (block := re.match(r"prf:([a-z]+)", language)) and block[1] != "algorithm":
            # MyST sets a theorem or a proof in a fence.
            named = f"\\label{{{label[1]}}}" if label else "\\relax"
            return f"\\begin{{{block[1]}}}{named}{to_latex(body)}\\end{{{block[1]}}}"
        return found["code"] if language == "=latex" else ""
    if found["display"]:
        return _display(_unquoted(found, "display"), found["label"])
    if found["front"]:
        return macros_in(found["front"])
    if found["heading"]:
        # A heading inside a theorem's block is its title.
        return "" if any(divisions) else "\\section{}" if len(found["level"]) < 3 else "\\subsection{}"
    if found["directive"]:
        return f"\\derivecomment{{{found['directive']}}}"
    if found["tagged"] and found["tagged"].lstrip(" ").startswith("\n"):
        return _display(found["tagged"], None)
    for group, form in _FORMS.items():
        if found[group]:
            return form % _unquoted(found, group)
    return "\\item " if found["item"] else ""


def _unquoted(found: re.Match[str], group: str) -> str:
    """In a quotation, the `>` that starts each line is no relation."""
    return re.sub(r"\n[ \t]*>", "\n", found[group]) if _line_before(found).lstrip().startswith(">") else found[group]


def _display(body: str, label: str | None) -> str:
    body = re.sub(r"\n\0?[ \t]*(?=\n)", "\n%", body)
    unquoted = re.sub(r"(?m)^[ \t]*>", "", body) if re.search(r"\n[ \t]*>[ \t>]*\Z", body) else body
    return "\\[" + (f"\\label{{{label}}}" if label else "") + unquoted + "\\]"


def _division(attributes: str, divisions: list[str]) -> str:
    if not attributes.strip(" \t:"):
        name = divisions.pop() if divisions else ""
        return f"\\end{{{name}}}" if name else "\\par"
    if _HIDES.search(attributes):
        divisions.append(HIDDEN)
        return f"\\begin{{{HIDDEN}}}"
    label = re.search(r"#((\w+)-[\w-]+)", attributes)
    named = re.search("|".join(["proof", *_BLOCKS.values()]), re.sub(r'#[\w-]+|"[^"]*"', "", attributes))
    divisions.append(named[0] if named else _BLOCKS.get(label[2], "") if label else "")
    if not divisions[-1]:
        return "\\par"
    return f"\\begin{{{divisions[-1]}}}" + (f"\\label{{{label[1]}}}" if label else "\\relax")
