"""The time that a fresh `derive` command takes, as a ratio to that of importing SymPy."""

from __future__ import annotations

import subprocess
import sys
from statistics import median
from time import perf_counter

RUNS = 7
COMMANDS = {
    "a linear claim": ["prove", "a <= c", "--given", "a <= b", "--given", "b <= c"],
    "four theorems": ["check", "penalized_bound", "gap_recovery", "slow_rate_oracle", "expected_excess_risk"],
}


def seconds(*arguments: str) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return perf_counter() - start


if __name__ == "__main__":
    for name, command in COMMANDS.items():
        pairs = [(seconds("-m", "derive", *command), seconds("-c", "import sympy")) for _ in range(RUNS)]
        ours, theirs = map(median, zip(*pairs, strict=True))
        print(f"{name}: {ours:.2f} s, import sympy {theirs:.2f} s, ratio {ours / theirs:.2f}")
