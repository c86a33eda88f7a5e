"""What words pick as the best of several may depend on the outcome, so a fact on each fixed one need not hold of it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause
from derive.papers.math.usage import Usage
from derive.papers.prose.outline import Sentence

_PICKED = re.compile(
    r"(be|is|denotes?) (the|an?) (\w+ ){1,2}(of|with|that|which|whose|having|at|where|for) (\w+ ){0,4}"
    r"(largest|smallest|highest|lowest|greatest|best|worst|m(ax|in)im\w+) (?!(true|expected|mean) )"
    r"|(\w+ ){0,4}m(ax|in)imi[sz]\w+ (of )?(the )?(empirical|sample|observed|\w\u0302)"
)


def vote_on_choices(usage: Usage, sentences: Iterable[Sentence]) -> None:
    for parts in (sentence.parts for sentence in sentences):
        for k, part in enumerate(parts):
            # A star marks the true optimum.
            if isinstance(part, MathClause) and len(name := whole(part).text) == 1 and whole(part).kind == "symbol":
                later = (show(each.sides[0]) if isinstance(each, MathClause) else each for each in parts[k + 1 :])
                if _PICKED.match("".join(f"{word} " for word in later if isinstance(word, str))):
                    usage.vote("random", name, "yes", part.region)
