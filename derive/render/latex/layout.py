"""Brackets of the right size, an estimate of a formula's width, and line breaks.

A formula under construction carries private characters: one at each place where a line may end, with the cost of
ending it there, and a pair around whatever is bracketed. Brackets have fixed sizes, so a line may end inside them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

LINE_WIDTH = 345.0  # in points: the text of a 10 pt article

_FIRST_MARK = 0xE000
AT_WORD, AT_RELATION, AT_SUM, AT_PRODUCT = (chr(_FIRST_MARK + cost) for cost in (0, 1, 3, 12))
_IN, _OUT = chr(_FIRST_MARK + 20), chr(_FIRST_MARK + 21)
_MARK = re.compile(f"([{AT_WORD}-{_OUT}])")
_COST_OF_LINE, _COST_OF_DEPTH = 6, 4

_SIZES = {
    "bigg": re.compile(r"\\(frac|binom|int|sum|prod|bigg|begin)"),
    "Big": re.compile(r"\\(max_|min_|sup_|inf_|operatorname\*|Big)"),
    "big": re.compile(r"\\(big|sqrt|widehat)"),
}


def plain(tex: str) -> str:
    """The formula with no places to break."""
    return _MARK.sub("", tex)


def join(*parts: str) -> str:
    """The parts side by side, with a space only where a command would run into a letter."""
    tex = ""
    for part in parts:
        runs_on = plain(part[:8])[:1].isalpha() and re.search(r"\\[A-Za-z]+$", plain(tex[-40:]))
        tex += " " + part if runs_on else part
    return tex


def bracket(tex: str, left: str = "(", right: str = ")", display: bool = True) -> str:
    size = next((size for size, tall in _SIZES.items() if tall.search(tex)), "big" if left in tex else "")
    if size and display:
        left, right = f"\\{size}l{left}", f"\\{size}r{right}"
    return join(left, _IN + tex + _OUT, right)


_ENDS_IN_OPERATOR = re.compile(r"\\operatorname\{\w+\}(_\w|_\{([^{}]|\{[^{}]*\})*\})?$")


def sealed(tex: str) -> str:
    """After an operator name, TeX would space a sign as a unary one."""
    if not (name := _ENDS_IN_OPERATOR.search(tex, max(0, len(tex) - 200))):
        return tex
    before = tex[: name.start()]
    return before + r"\," * before.endswith(AT_PRODUCT) + f"{{{name[0]}}}"


def beside(left: str, right: str) -> str:
    """Two factors, with a dot or a thin space where they would be misread without."""
    if re.match(r"[0-9]", right) or (right.startswith(r"\frac") and re.search(r"[0-9}]$", left)):
        return rf"{left}{AT_PRODUCT}\cdot {right}"
    is_word = re.match(r"\\(math[rb][mbf]|textup)", right) or re.search(r"(\\(mathrm|textup|sqrt)\{[^{}]*\}|!)$", left)
    return join(left, r"\," if is_word else "", AT_PRODUCT + right)


# Widths in points, of Computer Modern at 10 pt, rounded up. A sign has its width and the space on its two sides.
_TOKEN = re.compile(r"\\[A-Za-z]+\*?|\\.|\S")
_WIDTHS = {
    token: size
    for size, tokens in {
        0: r"& \hat \widehat \bar \overline \tilde \widetilde \mathbb \mathcal \mathbf \mathrm \displaystyle \limits",
        1.7: r"\, \operatorname \operatorname*",
        2.2: r"\bigl \bigr",
        3: r"\Bigl \Bigr | \lvert \rvert ! . \prime",
        4: r"\biggl \biggr ( ) [ ] i l t \imath \jmath",
        4.8: r"j c e s o \ell \lfloor \rfloor \lceil \rceil ,",
        5.2: r"0 1 2 3 4 5 6 7 8 9 / * \{ \} a b g p q r v y z \varepsilon \delta",
        9: r"m N H K X \Delta \Omega \colon",
        11: r"M W \quad \infty",
        17: r"\log \exp \sup \inf \sum \prod \min",
        21: r"\max \cosh \sinh \tanh \qquad \dots \xrightarrow",
    }.items()
    for token in tokens.split()
}
_SIGNS = {"+": (7.8, 4.5), "-": (7.8, 4.5), r"\cdot": (2.8, 4.5), r"\times": (7.8, 4.5), r"\to": (10, 5.6)}
_SIGNS |= dict.fromkeys(("<", ">", "=", r"\le", r"\ge", r"\ne", r"\in", r"\notin", r"\sim"), (7.8, 5.6))
_SIGNS |= {r"\Rightarrow": (10, 5.6), r"\mid": (2.8, 5.6)}
_WITH_LIMITS = {r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf"}
_SCRIPT_SCALE = 0.82


def width(tex: str) -> float:
    """About how many points the formula takes in a display."""
    words = re.sub(r"\\text(?:up|bf)?\{([^{}]*)\}", lambda text: "{" + "0" * len(text[1]) + "}", plain(tex))
    return _group(iter(_TOKEN.findall(words)), in_script=False)


def _group(tokens: Iterator[str], in_script: bool) -> float:
    widest = total = scripts = 0.0
    covered = 0.0  # how much of a script lies under its operator
    for token in tokens:
        if token == "}":
            break
        if token in "_^":
            size = _SCRIPT_SCALE * _item(next(tokens, ""), tokens, in_script=True) - covered + 0.5
            total, scripts = total + max(size - scripts, 0), max(size, scripts)
        elif token == r"\\":
            widest, total = max(widest, total), 0
        else:
            total += _item(token, tokens, in_script)
            covered, scripts = _WIDTHS[token] - 3 if token in _WITH_LIMITS else 0, 0
    return max(widest, total)


def _item(token: str, tokens: Iterator[str], in_script: bool) -> float:
    if token == "{":
        return _group(tokens, in_script)
    if token in (r"\frac", r"\binom"):
        parts = [_item(next(tokens, ""), tokens, in_script) for _ in range(2)]
        return max(parts) + (2.4 if token == r"\frac" else 15)
    if token == r"\begin":
        _item(next(tokens, ""), tokens, in_script)
        return _cases(tokens)
    if token in _SIGNS:
        return _SIGNS[token][0] + _SIGNS[token][1] * (not in_script)
    return 10 if token == r"\sqrt" else _WIDTHS.get(token, 8.2 if token.isupper() else 6)


def _cases(tokens: Iterator[str]) -> float:
    inside = iter(lambda: next(tokens, r"\end"), r"\end")
    size = _group(inside, in_script=False)
    _item(next(tokens, ""), tokens, in_script=False)
    return size + 30


def break_lines(tex: str, first: float, later: float) -> list[str]:
    """The formula in lines that fit the room on the first and on later lines, ended at the weakest joints."""
    if width(tex) <= first:
        return [plain(tex)]
    pieces, costs, depth = [""], [0], 0
    for part in _MARK.split(tex):
        if part in (_IN, _OUT):
            depth += 1 if part == _IN else -1
        elif _MARK.fullmatch(part):
            pieces.append("")
            costs.append(_COST_OF_LINE + ord(part) - _FIRST_MARK + _COST_OF_DEPTH * depth)
        else:
            pieces[-1] += part
    widths = list(map(width, pieces))
    # For each piece: the least cost of the lines before it, and where the last of those starts.
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(pieces) + 1):
        choices, taken = [], 0.0
        for start in reversed(range(end)):
            taken += widths[start]
            spare = 1 - taken / (later if start else first)
            choices.append((best[start][0] + costs[start] + (spare**2 if spare >= 0 else 100 - 1000 * spare), start))
            if taken > max(first, later):
                break
        best.append(min(choices))
    lines, end = [], len(pieces)
    while end:
        start = best[end][1]
        lines.append("".join(pieces[start:end]).strip())
        end = start
    return lines[::-1]
