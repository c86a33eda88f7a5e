"""How time and memory grow with a batch and with the hypotheses, and what SymPy input costs beside text."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from time import process_time

from derive import prove


def batch(count: int) -> tuple[float, int]:
    """The processor seconds, and the largest process's memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.jsonl"
        claims = ({"given": [f"0 <= x{k} <= {k}"], "claim": f"x{k}**2 <= {k}*x{k} - {k % 2}"} for k in range(count))
        path.write_text("\n".join(map(json.dumps, claims)), encoding="utf-8")
        command = [sys.executable, "-m", "derive", "check", str(path), "--json", "--jobs", "1"]
        usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def timed(task: Callable[[int], object], repeats: int = 20) -> float:
    """Each repeat has new names, so that none finds its work done."""
    task(-1)
    start = process_time()
    if not all(task(k) for k in range(repeats)):
        raise SystemExit("a claim was not proved")
    return (process_time() - start) / repeats


def hypotheses(count: int) -> float:
    def task(run: int) -> object:
        x = [f"x{k}_{run + 1}" for k in range(count + 1)]
        return prove(f"{x[0]} <= {x[-1]} + {count}", [f"{a} <= {b} + 1" for a, b in pairwise(x)])

    return timed(task)


def sympy_and_text() -> tuple[float, float]:
    import sympy as sp

    symbols = {run: sp.symbols(f"a{run + 1} b{run + 1} c{run + 1}") for run in range(-1, 20)}
    problems = {run: [a * c <= b * c, a <= b, c >= 0] for run, (a, b, c) in symbols.items()}
    texts = {run: [str(part).replace("a", "d") for part in parts] for run, parts in problems.items()}
    first, second = (timed(lambda run, p=p: prove(p[run][0], p[run][1:])) for p in (problems, texts))
    return first, second


if __name__ == "__main__":
    (small, small_memory), (large, large_memory) = batch(1_000), batch(10_000)
    print(f"10,000 claims against 1,000: {large / small:.1f} times the time, {large_memory} against {small_memory} MiB")
    few, many = hypotheses(20), hypotheses(200)
    print(f"200 hypotheses against 20: {many / few:.1f} times the time ({1000 * many:.0f} ms)")
    symbolic, text = sympy_and_text()
    print(f"SymPy input against text: {symbolic / text:.1f} times the time ({1000 * symbolic:.1f} ms)")
