"""Reads `% derive:` comments."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.papers.math.atoms import Atom, subjects
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import parse
from derive.papers.math.votes import Region
from derive.papers.prose.descriptions import KINDS
from derive.papers.prose.outline import Comment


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
    clauses = [part for part in rest if isinstance(part, MathClause)]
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
