"""Sentences and displays, for a LaTeX file or for a notebook."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.render.latex.layout import LINE_WIDTH, break_lines, plain, width
from derive.render.latex.text import escape

# What a display may fill, with a margin for the estimate of its width.
_ROOM = 0.95 * LINE_WIDTH
_QUAD, _WIDEST_LEFT_SIDE, _LONGEST_NOTE = 10, 0.3 * LINE_WIDTH, 44


class Row(NamedTuple):
    """A formula of a display, and the note beside it."""

    tex: str
    note: str = ""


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
        body = " \\\\\n".join(f"  {line.tex}{self.beside(line.note) if line.note else ''}" for line in lines)
        return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"

    def beside(self, note: str) -> str:
        # amsmath moves a tag down to a line of its own when the formula leaves it no room.
        if len(re.sub(r"\\[A-Za-z]+|[\\{}$]", "", note)) > _LONGEST_NOTE:
            note = rf"\parbox[t]{{0.6\linewidth}}{{\raggedleft {note}}}"
        return rf" \tag*{{\footnotesize {note}}}"


class Notebook(Page):
    """Markdown, with formulas for MathJax or KaTeX."""

    def text(self, words: str) -> str:
        # MathJax would find a dollar sign even after a backslash, so that one is replaced by its full-width twin.
        return re.sub(r"[\\`*_\[\]<>&#|~]", lambda sign: f"\\{sign[0]}", " ".join(words.split())).replace("$", "＄")

    def note_text(self, words: str) -> str:
        # Full-width signs look alike, and mean nothing to Markdown, HTML or any TeX.
        return re.sub(r"[#$%&*<>\\^_`{}~]", lambda sign: chr(ord(sign[0]) + 0xFEE0), " ".join(words.split()))

    def strong(self, content: str) -> str:
        return f"**{content}**"

    def emphasis(self, content: str) -> str:
        return f"*{content}*"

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
        body = " \\\\\n".join(f"{line.tex}{self.beside(line.note) if line.note else ''}" for line in lines)
        return f"\n$$\\begin{{aligned}}\n{body}\n\\end{{aligned}}$$\n"

    def beside(self, note: str) -> str:
        parts = note.replace("**", "").split("$")
        return " && " + "".join(part if k % 2 else rf"\text{{{part}}}" for k, part in enumerate(parts) if part)


def _broken(row: Row, lead: str, room: float) -> list[Row]:
    first, *others = break_lines(row.tex, room, room - 2 * _QUAD)
    lines = [Row(lead + first), *(Row(rf"{lead}\qquad {{}}{line}") for line in others)]
    return [*lines[:-1], lines[-1]._replace(note=row.note)]


def listed(items: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
