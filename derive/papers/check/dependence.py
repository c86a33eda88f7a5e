"""What words say that a symbol depends on: on another, or on the outcome, if it is picked as the best of several."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import free_names
from derive.papers.math.usage import Usage
from derive.papers.prose.outline import Sentence

_PICKED = re.compile(
    r"(be|is|denotes?) (the|an?) (\w+ ){1,2}(of|with|that|which|whose|having|at|where|for) (\w+ ){0,4}"
    r"(largest|smallest|highest|lowest|greatest|best|worst|m(ax|in)im\w+) (?!(true|expected|mean) )"
    r"|(\w+ ){0,4}m(ax|in)imi[sz]\w+ (of )?(the )?(empirical|sample|observed|\w\u0302)"
    r"|(be|is|denotes?) the (first|last|top|winn\w+|selected|chosen) (index|time|round|step|arm|model|one)\b"
)
_CALLED_PICKED = re.compile(r"the (winner|(top|winning|selected|chosen) \w+) $")
_DEPENDS = re.compile(r"(?:(?!no |not )\w+ ){0,5}(depend\w* (only )?(up)?on|a function of|varies with) (only )?")


def vote_on_dependence(usage: Usage, sentences: Iterable[Sentence]) -> None:
    for parts in (sentence.parts for sentence in sentences):
        for k, part in enumerate(parts):
            # A star marks the true optimum.
            if isinstance(part, MathClause) and (node := whole(part)).kind == "symbol" and len(node.text) == 1:
                if _is_picked(parts[:k], parts[k + 1 :]):
                    usage.vote("random", node.text, "yes", part.region)
                for other in _depended_on(parts[k + 1 :]):
                    usage.vote("depends", (node.text, other), "yes", part.region)


def _is_picked(before: Sequence[Part], after: Sequence[Part]) -> bool:
    later = (show(each.sides[0]) if isinstance(each, MathClause) else each for each in after)
    return bool(_PICKED.match(_spaced(later)) or _CALLED_PICKED.search(_spaced(before)))


def _depended_on(after: Sequence[Part]) -> Iterable[str]:
    """The names in the next formula, if the words up to it say that the symbol depends on them."""
    for k, part in enumerate(after):
        if isinstance(part, MathClause):
            return free_names(whole(part)) if _DEPENDS.fullmatch(_spaced(after[:k])) else ()
    return ()


def _spaced(parts: Iterable[object]) -> str:
    return "".join(f"{word} " for word in parts if isinstance(word, str))
