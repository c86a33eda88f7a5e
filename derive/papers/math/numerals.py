"""Numerals as they are typeset: with separators of thousands, or with a decimal comma."""

from __future__ import annotations

import re

_COMMA = r"(?:\{,\}|,\\!)"
_THOUSANDS = r"[1-9]\d{0,2}(?:%s\d{3})+(?:\.\d+)?(?!\d)"
# `1e-3` may hold Euler's number, and the points of `1.000.000` may be products.
_AMBIGUOUS = re.compile(r"\d+(?:\.\d+)?[eE]-?\d+|\d+(?:\.\d+){2,}")
_GROUPED = re.compile(_THOUSANDS % rf"(?:{_COMMA}|\\,)")
_GROUPED_OR_LISTED = re.compile(_THOUSANDS % "," + r"(?!,[\d.])")
_DECIMAL = re.compile(rf"(\d+)(?:(?:\.|\{{\.\}}|{_COMMA})(\d+(?:\\,\d+)*))?")


def numeral(text: str, may_be_list: bool) -> tuple[str, str | None]:
    """The numeral that the text starts with, and its plain form if that is certain."""
    if found := _AMBIGUOUS.match(text):
        return found[0], None
    if found := _GROUPED.match(text) or (None if may_be_list else _GROUPED_OR_LISTED.match(text)):
        return found[0], re.sub(r"[^\d.]", "", found[0])
    found = _DECIMAL.match(text)
    assert found
    return found[0], found[1] + ("." + found[2].replace("\\,", "") if found[2] else "")
