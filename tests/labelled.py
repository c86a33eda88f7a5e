"""The model-labelled claims in benchmarks/claims."""

import json
from pathlib import Path

from derive.terms import parse_statement

FOLDER = Path(__file__).parent.parent / "benchmarks" / "claims"


def claims(*names):
    paths = [FOLDER / f"{name}.jsonl" for name in names] or sorted(FOLDER.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def statement_of(claim):
    return parse_statement(claim["claim"], claim.get("given", ()), claim.get("let"))
