"""What words say that a symbol depends on: on another, or on the outcome, if it is picked as the best of several."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause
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
            if isinstance(part, MathClause) and len(name := whole(part).text) == 1 and whole(part).kind == "symbol":
                later = (show(each.sides[0]) if isinstance(each, MathClause) else each for each in parts[k + 1 :])
                if _PICKED.match(_spaced(later)) or _CALLED_PICKED.search(_spaced(parts[:k])):
                    usage.vote("random", name, "yes", part.region)
                others = [(j, each) for j, each in enumerate(parts) if j > k and isinstance(each, MathClause)]
                if others and _DEPENDS.fullmatch(_spaced(parts[k + 1 : others[0][0]])):
                    for other in free_names(whole(others[0][1])):
                        usage.vote("depends", (name, other), "yes", part.region)


def _spaced(parts: Iterable[object]) -> str:
    return "".join(f"{word} " for word in parts if isinstance(word, str))
