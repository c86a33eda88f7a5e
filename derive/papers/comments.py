"""Reads `% derive:` comments."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.papers.atoms import Atom
from derive.papers.descriptions import KINDS, subjects
from derive.papers.layout import Clause, Part
from derive.papers.outline import Comment
from derive.papers.syntax import parse
from derive.papers.usage import Region


@dataclass
class Said:
    given: list[Part] = field(default_factory=list)
    kind: str = ""
    atoms: list[Atom] = field(default_factory=list)
    region: Region = ()
    complete: bool = False
    complaint: str = ""


def read_comment(comment: Comment) -> Said:
    word, *rest = comment.parts or [""]
    clauses = [part for part in rest if isinstance(part, Clause)]
    if word == "complete" and not rest:
        return Said(complete=True)
    if word == "given" and clauses:
        return Said(given=rest)
    if isinstance(word, str) and word in KINDS and word != "independent":
        atoms = [atom for clause in clauses for atom in subjects(parse(clause.sides[0]))]
        if atoms:
            return Said(kind=KINDS[word], atoms=atoms, region=clauses[0].region)
    return Said(
        complaint="this comment is not understood. Write `given $x > 0$`, `complete`, or a kind and its symbols, "
        "as in `random $X$` (the kinds are random, fixed, scalar, vector, matrix, set, function and superscript)"
    )
