"""The report on a claim or a theorem, as text for a terminal."""

from __future__ import annotations


def printable(text: str) -> str:
    """The text with control characters escaped, so that a name from a file cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
