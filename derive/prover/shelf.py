"""The library's theorems as recorded proofs, so that the prover can apply one without loading or checking the library.

`python -m theorems._record` writes them, and the theorems' statements as text.
The kernel replays a record before it is used.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from derive.kernel import Certificate, Fact, KernelError, assume, record, replay
from derive.kernel.nodes import Node
from derive.prover import library
from derive.prover.core.usable import Usable, outline, stated
from derive.prover.lemma_archive import recorded_proof, write_archive
from derive.prover.lemmas import LEMMAS
from derive.terms import Statement, declare, parse, type_to_text

SHELF = Path(__file__).with_name("theorems.zip")
STATEMENTS = Path(__file__).with_name("statements.jsonl")
_CONTENTS = "contents"


@cache
def shelved() -> list[Usable]:
    return [
        Usable(name, Counter(needs), partial(_statement, name), partial(fact_of, name))
        for name, needs in (recorded_proof(_CONTENTS, SHELF) or {}).items()
    ]


@cache
def statements() -> dict[str, Statement]:
    """Every theorem as it reads, for finding one by its form."""
    found = {}
    for line in map(json.loads, STATEMENTS.read_text(encoding="utf-8").splitlines()):
        symbols = declare(line["let"])
        given = {text: parse(text, symbols) for text in line["given"]}
        found[line["id"]] = Statement(parse(line["claim"], symbols), given)
    return found


def write_statements(theorems: Mapping[str, Statement]) -> None:
    with STATEMENTS.open("w", encoding="utf-8") as file:
        for name, statement in theorems.items():
            let = {symbol.name: type_to_text(symbol.type) for symbol in statement.symbols}
            given = [*map(str, statement.given.values())]
            print(json.dumps({"id": name, "let": let, "given": given, "claim": str(statement.claim)}), file=file)


@cache
def _statement(name: str) -> tuple[Node, list[Node]]:
    conclusion, *premises = (replay(rows).formula for rows in recorded_proof(f"statement of {name}", SHELF))
    return conclusion, premises


@cache
def fact_of(name: str) -> Fact | None:
    with suppress(KernelError):
        return replay(recorded_proof(name, SHELF), _known)
    return None


def _known(label: str) -> Fact:
    if not (fact := library.proved(label) if label in LEMMAS else fact_of(label.removeprefix("theorem "))):
        raise KernelError(f"no fact is known as {label!r}")
    return fact


def shelve(certificates: Mapping[str, Certificate]) -> None:
    """A theorem that cites anything is left out, as no record can hold a citation."""
    contents: dict[str, Counter[str]] = {}
    members: dict[str, Any] = {_CONTENTS: contents}
    facts = {f"theorem {name}": certificate.fact for name, certificate in certificates.items()}
    for name, certificate in certificates.items():
        if not certificate.fact.cites:
            conclusion, premises = stated(certificate)
            others = {
                label: fact for label, fact in facts.items() if fact.derivation is not certificate.fact.derivation
            }
            contents[name] = Counter(dict(sorted(outline(conclusion, *premises).items())))
            members[f"statement of {name}"] = [record(assume(formula)) for formula in (conclusion, *premises)]
            members[name] = record(certificate.fact, library.LOADED | others)
    write_archive(members, SHELF)
