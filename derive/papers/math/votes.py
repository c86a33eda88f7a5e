"""Each use of a symbol is a vote in a region. A question is settled by the smallest region around it that voted."""

from __future__ import annotations

from collections import Counter, defaultdict

from derive.papers.math.atoms import Key, Use

Region = tuple[int, ...]
# A vote is on a symbol, or on a pair such as a function and its variable.
Subject = Key | tuple[str, str]
_DECLARATIONS = {
    **{sort: {"sort": sort} for sort in ("vector", "matrix", "set", "other")},
    "scalar": {"sort": "scalar", "brackets": "factor", "superscript": "power"}
    | dict.fromkeys(("bare", "alone", "variable"), "yes"),
    "function": {"brackets": "function"},
    "superscript": {"superscript": "index"},
}
_NO_VOTES = Counter[str]()


class Votes:
    def __init__(self) -> None:
        self._votes: dict[tuple[str, Subject, Region], Counter[str]] = defaultdict(Counter)
        self._declared: dict[tuple[str, Subject, Region], str] = {}

    def vote(self, question: str, key: Subject, answer: str, region: Region, weight: int = 1) -> None:
        for length in range(len(region) + 1):
            self._votes[question, key, region[:length]][answer] += weight

    def tally(self, question: str, key: Subject, region: Region) -> Counter[str]:
        """The votes of exactly this region."""
        return self._votes.get((question, key, region), _NO_VOTES)

    def declare(self, key: Key, kind: str, region: Region) -> None:
        """The author's word, for a block or a chapter, which no vote outweighs."""
        if kind == "function" and isinstance(key, Use):
            key = Use(key.name, key.indices) if key.indices else key.name
        for question, answer in _DECLARATIONS[kind].items():
            self._declared[question, key, region] = answer

    def declared(self, question: str, key: Subject, region: Region) -> str | None:
        if isinstance(key, Use) and key.of_products:
            key = key._replace(of_products=False)
        return self._declared.get((question, key, region[:4])) or self._declared.get((question, key, region[:1]))

    def is_declared(self, key: Key, region: Region) -> bool:
        return self.declared("sort", key, region) is not None

    def answer(self, question: str, key: Subject, region: Region, widest: int = 0) -> str | None:
        """None if nothing voted, and "both" if the votes are split."""
        if self._declared and (declared := self.declared(question, key, region)):
            return declared
        for length in range(len(region), widest - 1, -1):
            if votes := self._votes.get((question, key, region[:length])):
                (best, count), *others = votes.most_common()
                return best if count >= 3 * sum(other for _, other in others) else "both"
        return None
