"""Sentences and displays, for a LaTeX file or for a notebook."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from derive.render.latex.layout import LINE_WIDTH, break_lines, plain, width
from derive.render.latex.text import escape

# What a display may fill, with a margin for the estimate of its width.
_ROOM = 0.95 * LINE_WIDTH
_QUAD, _WIDEST_LEFT_SIDE, _LONGEST_NOTE = 10, 0.3 * LINE_WIDTH, 44


class Row(NamedTuple):
    """A formula of a display, with the note beside it or else the key of its number."""

    tex: str
    note: str = ""
    key: int | None = None


# Until the text is finished, a key stands between private characters.
_KEY = re.compile("\ue100(.*?)\ue101")


def _marked(key: object) -> str:
    return f"\ue100{key}\ue101"


def renamed(text: str, prefix: str, aliases: Mapping[int, str]) -> str:
    """With one theorem's keys made its own, apart from those that stand for another's."""
    return _KEY.sub(lambda key: _marked(aliases.get(int(key[1]), prefix + key[1])), text)


class Page:
    """LaTeX. Every method takes finished LaTeX, except `text`, which makes it from a user's words."""

    def text(self, words: str) -> str:
        return escape(words)

    def note_text(self, words: str) -> str:
        """The same, for a note beside a formula."""
        return escape(words)

    def math(self, tex: str) -> str:
        return f"${plain(tex)}$"

    def strong(self, content: str) -> str:
        return rf"\textbf{{{content}}}"

    def emphasis(self, content: str) -> str:
        return rf"\emph{{{content}}}"

    def quoted(self, words: str) -> str:
        return f"``{words}''"

    def reference(self, key: int | None) -> str:
        return rf"\eqref{{{_marked(key)}}}"

    def theorem_reference(self, label: str) -> str:
        return rf"Theorem~\ref{{thm:{label}}}"

    def finished(self, text: str) -> str:
        """With each key as a label. They are counted within each theorem."""
        keys = list(dict.fromkeys(_KEY.findall(text)))
        owners = [key.rpartition(":")[0] for key in keys]
        labels = {key: f"eq:{owners[k]}:{owners[: k + 1].count(owners[k])}" for k, key in enumerate(keys)}
        return _KEY.sub(lambda key: labels[key[1]], text)

    def paragraph(self, heading: str, body: str) -> str:
        return f"\\begin{{sloppypar}}\\medskip\\noindent{self.strong(heading)} {body}\n\\end{{sloppypar}}"

    def theorem(self, heading: str, label: str, body: str) -> str:
        key = rf"\label{{thm:{label}}}" if label else ""
        return f"\\begin{{theorem}}[{heading}]{key}\\sloppy\n{body}\n\\end{{theorem}}"

    def item(self, heading: str, body: str) -> str:
        return f"\n\\medskip\\noindent\\textup{{{heading}}} {body}"

    def remark(self, words: str) -> str:
        return f"\\begin{{flushleft}}\\small\n{words}\n\\end{{flushleft}}"

    def proof(self, heading: str, body: str, complete: bool) -> str:
        start = r"\begin{proof}" + (f"[{heading}]" if heading != "Proof" else "") + r"\sloppy\allowdisplaybreaks"
        start += "" if complete else r"\renewcommand{\qedsymbol}{}"
        return f"{start}\n% derive: complete\n{body}\n\\end{{proof}}"

    def display(self, row: Row) -> str:
        """One formula."""
        if row.key and width(row.tex) <= _ROOM:
            return f"\\begin{{equation}}\\label{{{_marked(row.key)}}}\n  {plain(row.tex)}\n\\end{{equation}}"
        if not row.note and width(row.tex) <= _ROOM:
            return f"\\[\n  {plain(row.tex)}\n\\]"
        return self.stack([row])

    def stack(self, rows: Sequence[Row]) -> str:
        """Formulas under one another, flush left."""
        return self.aligned([line for row in rows for line in _broken(row, "&", _ROOM)])

    def chain(self, start: str, links: Sequence[Row]) -> str:
        """Each link begins with its relation sign."""
        room = _ROOM - width(start)
        is_compact = width(start) <= _WIDEST_LEFT_SIDE or len(links) == 1
        if is_compact and all(width(link.tex) <= room for link in links):
            first, *others = (line for link in links for line in _broken(link, "&", room))
            return self.aligned([first._replace(tex=f"{plain(start)} {first.tex}"), *others])
        lines = [line for link in links for line in _broken(link, r"&\quad ", _ROOM - _QUAD)]
        return self.aligned([*_broken(Row(start), "&", _ROOM), *lines])

    def aligned(self, lines: Sequence[Row]) -> str:
        name, unnumbered = ("align", r" \notag") if any(line.key for line in lines) else ("align*", "")
        ends = [
            rf" \label{{{_marked(line.key)}}}" if line.key else self.beside(line.note) if line.note else unnumbered
            for line in lines
        ]
        body = " \\\\\n".join(f"  {line.tex}{end}" for line, end in zip(lines, ends, strict=True))
        return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"

    def beside(self, note: str) -> str:
        # amsmath moves a tag down to a line of its own when the formula leaves it no room.
        if len(re.sub(r"\\[A-Za-z]+|[\\{}$\ue100-\ue104]", "", note)) > _LONGEST_NOTE:
            note = rf"\parbox[t]{{0.6\linewidth}}{{\raggedleft {note}}}"
        return rf" \tag*{{\footnotesize {note}}}"


class Notebook(Page):
    """Markdown, with formulas for MathJax or KaTeX."""

    def text(self, words: str) -> str:
        # MathJax would find a dollar sign even after a backslash, so that one is replaced by its full-width twin.
        return re.sub(r"[\\`*_\[\]<>&#|~]", lambda sign: f"\\{sign[0]}", _in_one_line(words)).replace("$", "＄")

    def note_text(self, words: str) -> str:
        # Full-width signs look alike, and mean nothing to Markdown, HTML or any TeX.
        return re.sub(r"[#$%&*<>\\^_`{}~]", lambda sign: chr(ord(sign[0]) + 0xFEE0), _in_one_line(words))

    def strong(self, content: str) -> str:
        return f"**{content}**"

    def emphasis(self, content: str) -> str:
        return f"*{content}*"

    def quoted(self, words: str) -> str:
        return f"“{words}”"

    def reference(self, key: int | None) -> str:
        return f"({_marked(key)})"

    def finished(self, text: str) -> str:
        numbers = {key: str(number) for number, key in enumerate(dict.fromkeys(_KEY.findall(text)), 1)}
        return _KEY.sub(lambda key: numbers[key[1]], text)

    def theorem(self, heading: str, label: str, body: str) -> str:
        return f"**Theorem** ({heading}). {body}"

    def item(self, heading: str, body: str) -> str:
        return f"\n{heading} {body}"

    def remark(self, words: str) -> str:
        return words

    def proof(self, heading: str, body: str, complete: bool) -> str:
        return f"*{heading}.* {body}{' ∎' * complete}"

    def display(self, row: Row) -> str:
        return self.stack([row])

    def aligned(self, lines: Sequence[Row]) -> str:
        notes = [self.reference(line.key) if line.key else line.note for line in lines]
        body = " \\\\\n".join(line.tex + (note and self.beside(note)) for line, note in zip(lines, notes, strict=True))
        return f"\n$$\\begin{{aligned}}\n{body}\n\\end{{aligned}}$$\n"

    def beside(self, note: str) -> str:
        parts = note.replace("**", "").split("$")
        return " && " + "".join(part if k % 2 else rf"\text{{{part}}}" for k, part in enumerate(parts) if part)


def _in_one_line(words: str) -> str:
    return "".join(char if char.isprintable() else "\ufffd" for char in " ".join(words.split()))


def _broken(row: Row, lead: str, room: float) -> list[Row]:
    first, *others = break_lines(row.tex, room, room - 2 * _QUAD)
    lines = [Row(lead + first), *(Row(rf"{lead}\qquad {{}}{line}") for line in others)]
    return [*lines[:-1], lines[-1]._replace(note=row.note, key=row.key)]


def listed(items: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
