"""How many labelled claims `derive check` settles, and how fast beside Z3.

    python -m benchmarks.settle [FILE.jsonl]... [--disguised]

Z3 is given the claims in plain numbers and arithmetic. With --disguised, each true claim is also checked with its names
changed, its hypotheses reversed, its terms moved to one side, and ten irrelevant hypotheses added.
"""

from __future__ import annotations

import argparse
import ast
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import Any

from derive.terms import parse_statement

Claim = dict[str, Any]
FOLDER = Path(__file__).parent / "claims"
STANDARD = [FOLDER / f"{name}.jsonl" for name in ("algebra", "analysis", "families", "probability", "traps", "errata")]
NOISE = [
    "u1_ > 0", "u2_ <= u1_ + 1", "u3_*u1_ >= 2", "abs(u4_) <= 3", "u5_**2 <= u1_",
    "exp(u6_) >= u2_", "u7_ == u1_ + u4_", "u8_ != 0", "max(u8_, u9_) <= 5", "sqrt(u1_) <= u9_",
]  # fmt: skip


def answers(claims: list[Claim]) -> list[Claim]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.jsonl"
        lines = (
            json.dumps({key: claim[key] for key in ("id", "let", "given", "claim") if key in claim}) for claim in claims
        )
        path.write_text("\n".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "derive", "check", str(path), "--json", "--timeout", "5", "--jobs", "1"]
        output = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    return [json.loads(line) for line in output.splitlines()]


def outcome(claim: Claim, answer: Claim) -> str:
    if answer["verdict"] in ("unknown", "error"):
        return answer["verdict"]
    return "settled" if answer["verdict"] == ("proved" if claim["truth"] else "refuted") else "wrong"


def disguised(claim: Claim) -> Claim:
    given = claim.get("given", [])
    names = {symbol.name for symbol in parse_statement(claim["claim"], given, claim.get("let")).symbols}
    renamed = {name: f"v{k}_" for k, name in enumerate(sorted(names, reverse=True))}

    def rewritten(text: str) -> str:
        return re.sub(r"\b[^\W\d]\w*\b(?!\()", lambda found: renamed.get(found[0], found[0]), text)

    return {
        **claim,
        "let": {renamed[name]: rewritten(kind) for name, kind in claim.get("let", {}).items()},
        "given": [*NOISE[:5], *[rewritten(_on_one_side(text)) for text in reversed(given)], *NOISE[5:]],
        "claim": rewritten(_on_one_side(claim["claim"])),
    }


def _on_one_side(text: str) -> str:
    match ast.parse(text, mode="eval").body:
        case ast.Compare(left, [relation], [right]):
            return ast.unparse(ast.Compare(ast.BinOp(left, ast.Sub(), right), [relation], [ast.Constant(0)]))
    return text


def beside_z3(pairs: list[tuple[Claim, Claim]]) -> None:
    from benchmarks.polynomial_peer import is_true

    is_true({"claim": "x*x >= 0"})
    ratios = []
    for claim, answer in pairs:
        start = perf_counter()
        if is_true(claim) is not None and outcome(claim, answer) == "settled":
            ratios.append((perf_counter() - start) / answer["seconds"])
    if ratios:
        print(f"Z3 takes {geometric_mean(ratios):.2f} times as long, on the {len(ratios)} claims that both settle")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=STANDARD)
    parser.add_argument("--disguised", action="store_true")
    options, pairs = parser.parse_args(), []
    for path in options.files:
        claims = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        found = list(zip(claims, answers(claims), strict=True))
        missed = [claim["id"] for claim, answer in found if outcome(claim, answer) != "settled"]
        print(f"{path.stem}: {len(claims) - len(missed)} of {len(claims)}", *missed)
        pairs += found
    outcomes = Counter(outcome(*pair) for pair in pairs)
    print(dict(outcomes), dict(Counter(answer["evidence"] for _, answer in pairs if answer["verdict"] == "proved")))
    beside_z3(pairs)
    if options.disguised:
        proved = [disguised(claim) for claim, answer in pairs if answer["verdict"] == "proved"]
        lost = [answer["id"] for answer in answers(proved) if answer["verdict"] != "proved"]
        print(f"disguised: {len(lost)} of {len(proved)} proofs lost", *lost)
    return int("wrong" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
