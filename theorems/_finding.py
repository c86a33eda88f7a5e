"""Matches the words of a query with the words that describe a theorem."""

import re
from difflib import get_close_matches

_IGNORED = {"a", "an", "and", "for", "in", "of", "on", "s", "the", "to", "with"}
# Endings that differ between forms of one word, as in "minimiser" and "minimization".
_ENDING = re.compile(r"(?<=\w{4})(is(ation|er|ed|es|e|ing)|ations?|ies|ing|ed|es|s|y|e)$")


def stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _IGNORED
    return {_ENDING.sub("", word.replace("iz", "is")) for word in words}


def matches(wanted: set[str], text: str, loosely: bool) -> bool:
    """Whether each wanted stem begins a word of the text, or, if `loosely`, is nearly one."""
    known = stems(text.replace("-", "")) | stems(text)
    return all(
        any(word.startswith(stem) for word in known) or (loosely and get_close_matches(stem, known, 1, 0.8))
        for stem in wanted
    )
