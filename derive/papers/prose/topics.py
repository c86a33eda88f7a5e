"""What a passage speaks of, where that takes the usual meaning from some notation."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.papers.math.items import show
from derive.papers.math.layout import MathClause
from derive.papers.math.usage import Usage
from derive.papers.prose.outline import Event, Sentence
from derive.papers.prose.roles import words_of
from derive.papers.prose.wording import BINARY_LOGARITHMS, COUNTABLE

_TOPICS = {
    # Capitals may not commute.
    "matrices": r"matri(?:x|ces)|operators?|eigen\w+|transpose\w*",
    # Nothing may commute.
    "algebra": r"(?:be|is) an? (?:\w+ )?(?:group|ring)(?! of)|subgroups?|homomorphisms?|cosets?|quaternions?",
    # Bars may be a modulus.
    "complex": r"complex (?:numbers?|plane|conjugate|valued|roots?|eigenvalues?|power)|imaginary|fourier|hermitian",
    # That a variable has some value may have probability 0.
    "densities": r"densit(?:y|ies)|pdfs?|gaussians?|normal(?:ly)? (?:distribut\w+|random)|continuous random",
    # In `p(y | x)`, both may be states of one chain.
    "kernels": r"transitions?|detailed balance|proposals?|reversible|markov chains?|kernels?",
    # `T v` may be the value of a map that is not linear.
    "fixed_points": r"bellman|contractions?|value iteration",
    # The norm of a matrix with no subscript is this one.
    "operator_norm": r"(?:operator|spectral) norms?",
    # Double bars may not obey the triangle inequality.
    "quasi_norms": r"(?:quasi|pseudo) ?norms?|not a norm",
    # A logarithm may be binary.
    "bits": r"(?<!a )bits|bit of (?:information|entropy)",
}
_ANY_TOPIC = re.compile("|".join(rf"\b(?P<{topic}>{words})\b" for topic, words in _TOPICS.items()))


def vote_on_topics(usage: Usage, events: Iterable[Event]) -> None:
    """Words have no region, so a topic is that of the next formula."""
    waiting: set[tuple[str, str]] = set()
    for parts in (event.parts for event in events if isinstance(event, Sentence)):
        words = words_of(parts)
        waiting.update(("topic", str(found.lastgroup)) for found in _ANY_TOPIC.finditer(words))
        waiting.update([("countable", "")] * bool(COUNTABLE.search(words)))
        if "base" in parts or "binary" in parts:
            spelled = (show(part.sides[0]) if isinstance(part, MathClause) else str(part) for part in parts)
            usage.logs_are_binary |= bool(BINARY_LOGARITHMS.search(" ".join(spelled)))
        if clause := next((part for part in parts if isinstance(part, MathClause)), None):
            while waiting:
                usage.vote(*waiting.pop(), "yes", clause.region)
