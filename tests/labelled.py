"""The model-labelled claims in benchmarks/claims."""

import json
import os
from pathlib import Path
from zlib import crc32

from derive.terms import parse_statement

FOLDER = Path(__file__).parent.parent / "benchmarks" / "claims"
EXHAUSTIVE = "EXHAUSTIVE" in os.environ


def claims(*names):
    paths = [FOLDER / f"{name}.jsonl" for name in names] or sorted(FOLDER.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def is_drawn(name, one_in):
    """A fixed share of many like cases keeps the suite short. With `EXHAUSTIVE` set, all are tried."""
    return EXHAUSTIVE or crc32(name.encode()) % one_in == 0


def statement_of(claim):
    return parse_statement(claim["claim"], claim.get("given", ()), claim.get("let"))
