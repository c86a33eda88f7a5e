"""Users' text, set so that it stays text."""

from __future__ import annotations

import unicodedata

_LOWER = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_VARIANTS = "psi omega epsilon vartheta varphi varrho varsigma ell"
LETTERS = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχ" "ΓΔΘΛΞΠΣΥΦΨΩ" "ψωϵϑϕϱςℓ",
        f"{_LOWER} {_UPPER} {_VARIANTS}".split(),
        strict=True,
    )
)  # fmt: skip
_SIGNS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "−": "-", "±": r"\pm", "×": r"\times", "·": r"\cdot",
    "→": r"\to", "⇒": r"\Rightarrow", "∞": r"\infty", "∈": r"\in", "√": r"\surd", "∑": r"\sum", "∀": r"\forall",
    "∃": r"\exists", "²": "^2", "³": "^3", "<": "<", ">": ">", "|": "|", "\\": r"\backslash", "~": r"\sim",
}  # fmt: skip
_ESCAPES = {
    **{char: f"\\{char}" for char in "_%&#${}"},
    **{char: f"$\\{name}$" for char, name in LETTERS.items()},
    **{char: f"${sign}$" for char, sign in _SIGNS.items()},
    "^": r"\^{}", '"': "''", "`": "{`}", "[": "{[}", "]": "{]}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``",
    "”": "''", "…": r"\dots{}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}",
    "Œ": r"\OE{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "§": r"\S{}",
}  # fmt: skip
# The combining marks that TeX's own fonts have.
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)


def escape(text: str) -> str:
    """LaTeX that prints the text, in text mode, with no package."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if not char.isprintable():
        return _code_point(char)
    base, *marks = list(unicodedata.normalize("NFD", char))
    if base.isascii() and all(mark in _ACCENTS for mark in marks) and (base.isalpha() or char == base):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    # pdfTeX has no glyph for it and would stop. XeTeX and LuaTeX, which define \Umathcode, take it as it is.
    return rf"\ifdefined\Umathcode {char}\else{_code_point(char)}\fi{{}}"


def _code_point(char: str) -> str:
    return f"{{[U+{ord(char):04X}]}}"
