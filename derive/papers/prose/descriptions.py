"""Facts that are written in words: "a positive integer $n$", "$X_1, \\dots, X_n$ are independent"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.papers.math.atoms import Atom, subjects
from derive.papers.math.brackets import grouped
from derive.papers.math.items import read_items
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import MathNode, parse
from derive.papers.tex.tokens import tokenize

_RANGES = {
    r"positive integers?": r"\mathbb{N}_+",
    r"(non ?negative integer|natural number)s?": r"\mathbb{N}",
    r"integers?": r"\mathbb{Z}",
    r"non ?negative": r"[0, \infty)",
    r"positive(?! semi| definite)": r"(0, \infty)",
}
KINDS = {
    "random": "random", "independent": "random", "iid": "random", "fixed": "fixed", "constant": "fixed",
    "integer": "fixed", "integers": "fixed",
    "constants": "fixed", "deterministic": "fixed", "vector": "vector", "vectors": "vector", "matrix": "matrix",
    "matrices": "matrix", "scalar": "scalar", "scalars": "scalar", "set": "set", "sets": "set",
    "function": "function", "functions": "function", "superscript": "superscript",
}  # fmt: skip
_ADJECTIVES = (
    r"(?:(?:an?|some|any|the|all|mutually|strictly|real|valued|fixed|independent|iid|positive|non ?negative|random) )*"
)
_NOUN = r"(?:integer|natural number|number|real|constant|variable|vector|index|indices|matrix|scalar)s?"
_AFTER = re.compile(rf"(?:(?:be|is|are) {_ADJECTIVES}|(?=\w){_ADJECTIVES})(?:{_NOUN} )?(?:in $)?")
_WEAKER = re.compile(
    r"(wise|conditionally|linearly|not|necessarily) independent|independent .*\b(of|from|given|cond\w+) "
)
_BETWEEN = ("and ", ", ", ", and ")
_BEFORE = re.compile(rf"(?<!\w){_ADJECTIVES}{_NOUN} $")


@dataclass(frozen=True)
class Description:
    clause: MathClause
    atoms: tuple[Atom, ...]
    kinds: frozenset[str]
    fact: MathNode | None


def _written(latex: str) -> MathNode:
    return parse(grouped(read_items(tokenize(latex, ""))))


def descriptions(parts: list[Part]) -> Iterator[Description]:
    positions = [k for k, part in enumerate(parts) if isinstance(part, MathClause)]
    clauses = [part for part in parts if isinstance(part, MathClause)]
    gaps = [
        "".join(f"{word} " for word in parts[start + 1 : end] if isinstance(word, str))
        for start, end in zip([-1, *positions], [*positions, len(parts)], strict=True)
    ]
    for k, clause in enumerate(clauses):
        subject = parse(clause.sides[0])
        if (
            gaps[k].endswith("rows of ")
            and gaps[k + 1].startswith("are independent ")
            and not _WEAKER.search(gaps[k + 1])
        ):
            yield Description(clause, (), frozenset(), MathNode("rows", "", (parse(clause.sides[0][:1]),)))
        after = _AFTER.match(gaps[k + 1])
        before = _BEFORE.search(gaps[k])
        following = after[0] if after else ""
        if not re.search(rf"\b(be|is|are|{_NOUN})\b", following) or re.search(r"\b(if|when|of|whether) $", gaps[k]):
            following = ""
        if not following and gaps[k + 1] in _BETWEEN and k + 1 < len(clauses) and not clause.relations:
            # "Let $n$ and $M$ be positive integers".
            shared = _AFTER.match(next((gap for gap in gaps[k + 1 :] if gap not in _BETWEEN), ""))
            following = shared[0] if shared and re.match(rf"are |be (?!an? |the )|.*{_NOUN}(?<=s) ", shared[0]) else ""
        said = (before[0] if before else "") + following
        if not said or not (names := subjects(subject)):
            continue
        kinds = frozenset(KINDS[word] for word in said.split() if word in KINDS)
        yield Description(clause, names, kinds - {"vector"} if following.endswith("in ") else kinds, None)
        spaces = [_written(space) for words, space in _RANGES.items() if re.search(rf"\b{words}\b", said)][:1]
        last = next((j for j in range(k + 1, len(gaps)) if gaps[j] not in _BETWEEN), k + 1)
        if following.endswith("in ") and last < len(clauses) and not clauses[last].relations:
            spaces.append(parse(clauses[last].sides[0]))
        for space in spaces:
            yield Description(clause, names, frozenset(), MathNode("relation", "∈", (subject, space)))
        if re.search(r"\b(independent|iid)\b", said) and not _WEAKER.search(f"{gaps[k]}◦ {gaps[k + 1]}"):
            yield Description(clause, names, frozenset(), MathNode("independent", "", (subject,)))
