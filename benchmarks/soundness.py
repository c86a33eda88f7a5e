"""Looks for wrong verdicts on random claims: python -m benchmarks.soundness [--count N] [--integrals | --matrices]

No claim may be both proved and refuted, neither side may crash, and Z3 must agree on the polynomial claims. Given a
referee, the exact evaluator must agree with it. Prints a JSON line for each fault, then the counts. Exits 1 on a fault.
"""

from __future__ import annotations

import argparse
import gc
import importlib.util
import json
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import polynomial_peer
from benchmarks.random_claims import Claim, random_array_claim, random_claim, random_integral
from derive.proofs.budget import OutOfTime
from derive.proofs.race import describe
from derive.prover import attempts
from derive.refuter import Values, evaluate, holds, search
from derive.terms import InputError, Statement, Sym, parse_statement

# The stages of the prover that a claim gets, and how often. None is all of them.
EFFORTS = {1: 880, 2: 100, 3: 15, None: 5}
FIRST_STAGES, STAGES_IF_PROVED, THEORY_STAGES = 1, 3, 2
PEER_SHARE = 0.5  # of the claims go to Z3, and as many are evaluated at random values
SECONDS = 2
_REALS = (0, 0, 1, 1, -1, 2, "1/2", "-3/2", "sqrt(2)", "log(2)")


def faults(claim: Claim, counts: Counter[str], referee: Any = None, stages: int = 0) -> Iterator[str]:
    rng = Random(claim["id"])
    try:
        statement = parse_statement(claim["claim"], claim["given"], claim["let"])
    except InputError:
        counts["malformed"] += 1
        return
    searching = search(statement)
    counterexample = next(filter(None, islice(searching, FIRST_STAGES)), None)
    (effort,) = [stages] if stages else rng.choices(list(EFFORTS), list(EFFORTS.values()))
    counts[f"prover stages: {effort or 'all'}"] += 1
    certificate = next(filter(None, islice(attempts(statement), effort)), None)
    if certificate and not counterexample:
        counterexample = next(filter(None, islice(searching, STAGES_IF_PROVED)), None)
    counts["refuted" if counterexample else "proved" if certificate else "open"] += 1
    if certificate and counterexample:
        yield f"proved, and refuted by {counterexample}"
    if (certificate or counterexample) and rng.random() < PEER_SHARE:
        truth = polynomial_peer.is_true(claim)
        counts["compared with Z3"] += truth is not None
        if truth is bool(counterexample):
            yield f"Z3 says {truth}"
    if referee and not any(symbol.type.dimension for symbol in statement.symbols):
        if rng.random() < PEER_SHARE:
            yield from _disagreements(claim, statement, _random_values(statement, rng), counts, referee)
        with suppress(ValueError, SyntaxError):  # The referee refuses huge exponents, and some words.
            if counterexample and referee.judge(claim, counterexample.to_json()) is not False:
                yield f"the referee rejects {counterexample}"


def _disagreements(
    claim: Claim, statement: Statement, data: dict[str, Any], counts: Counter[str], referee: Any
) -> Iterator[str]:
    values, model = Values.of(data), referee.Model(data)
    for text in (claim["claim"], *claim["given"]):
        with suppress(ValueError, SyntaxError):
            ours = holds(statement.given.get(text) or parse_statement(text, (), claim["let"]).claim, values)
            theirs = model.holds(text)
            counts["cannot tell" if ours is None else "compared with the referee"] += 1
            if ours is not None and ours != theirs:
                yield f"the referee says {theirs} of {text} at {json.dumps(data)}"


def _random_values(statement: Statement, rng: Random) -> dict[str, Any]:
    sizes = {size for symbol in statement.symbols for size in symbol.type.sizes}
    data: dict[str, Any] = {symbol.name: rng.randint(1, 3) for symbol in statement.symbols if symbol in sizes}
    known = Values.of(data)

    def draw(symbol: Sym, axes: tuple[Any, ...]) -> Any:
        if axes:
            return [draw(symbol, axes[1:]) for _ in range(evaluate(axes[0], known))]
        if symbol.type.below:
            return rng.randrange(evaluate(symbol.type.below, known))
        return rng.randint(-1, 3) if symbol.type.kind == "int" else rng.choice(_REALS)

    def drawn(random: bool) -> dict[str, Any]:
        return {s.name: draw(s, s.type.shape) for s in statement.symbols if s.type.random == random and s not in sizes}

    weights = rng.choice([["1"], ["1/2", "1/2"], ["1/3", "2/3"], ["1/4"] * 4])
    return data | drawn(False) | {"outcomes": [{"p": p, "values": drawn(True)} for p in weights]}


def _load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location("referee", path)
    if not (spec and spec.loader and path.is_file()):
        sys.exit(f"{path} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _ring(*_: object) -> None:
    raise OutOfTime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first claim")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--referee", type=Path, help="another evaluator: a Python file with `Model` and `judge`")
    parser.add_argument("--matrices", action="store_true", help="draw claims on vectors, matrices and convexity")
    parser.add_argument("--integrals", action="store_true", help="draw claims on integrals, series and derivatives")
    args = parser.parse_args()
    referee = args.referee and _load(args.referee)
    counts: Counter[str] = Counter()
    gc.set_threshold(50_000)  # Collections would take a fifth of the time.
    signal.signal(signal.SIGVTALRM, _ring)
    draw = random_integral if args.integrals else random_array_claim if args.matrices else random_claim
    for claim in map(draw, range(args.first, args.first + args.count)):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS, SECONDS)  # It repeats, as a finaliser may swallow it.
            found = list(faults(claim, counts, referee, THEORY_STAGES * (draw is not random_claim)))
        except OutOfTime as error:
            places = [Path(frame.filename).stem for frame in traceback.extract_tb(error.__traceback__)]
            print(json.dumps({"slow": " > ".join(dict.fromkeys(places[1:])), **claim}), flush=True)
            counts["slow"] += 1
            continue
        except Exception as error:
            found = [describe(error)]
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        counts["faults"] += len(found)
        for fault in found:
            print(json.dumps({"fault": fault, **claim}), flush=True)
    print(json.dumps({"claims": args.count, **dict(sorted(counts.items())), "seconds": round(time.process_time())}))
    return 1 if counts["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
