"""What the cache saves: the processor time of `derive check` with it, as a ratio to a first check.

python -m benchmarks.second_check
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS = 60
LONG_THEOREM = """\
from derive import Theorem, have
claims = [f"log(1 + x/{{k}}) >= x/{{k}} - x**2/{{2*k*k - (k == 30)*{edit}}}" for k in range(1, {steps} + 1)]
Theorem("long", given={{"h": "x >= 0"}}, claim=claims[0], proof=[have(claim, by="h", name=claim) for claim in claims])
"""


def seconds(folder: str, *arguments: str) -> float:
    before = os.times()
    command = [sys.executable, "-m", "derive", "check", "--jobs", "1", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        first, second = seconds(folder), seconds(folder)
        print(f"the library: {first:.2f} s, then {second:.2f} s, ratio {first / second:.1f}")
        times = []
        for edit in (0, 0, 1):
            Path(folder, "long.py").write_text(LONG_THEOREM.format(steps=STEPS, edit=edit), encoding="utf-8")
            times.append(seconds(folder, "long.py"))
        print("{} steps: {:.2f} s, then {:.2f} s, and {:.2f} s with one edited".format(STEPS, *times))
