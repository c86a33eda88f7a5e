"""The time that `derive prove` takes on a linear claim, as a ratio to that of importing SymPy."""

from __future__ import annotations

import resource
import subprocess
import sys
from statistics import median

RUNS = 15
DERIVE = [sys.executable, "-m", "derive", "prove", "a <= c", "--given", "a <= b", "--given", "b <= c"]
SYMPY = [sys.executable, "-c", "import sympy"]


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    pairs = [(processor_seconds(DERIVE), processor_seconds(SYMPY)) for _ in range(RUNS)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(f"derive prove {ours:.3f} s, import sympy {theirs:.3f} s, ratio {ours / theirs:.2f}")
