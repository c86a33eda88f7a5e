"""`derive check` points at the faulty step of each wrong argument in examples/mistakes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[2] / "examples" / "mistakes").glob("*.py"))


def leaves(result):
    steps = result.get("steps", [])
    return [leaf for step in steps for leaf in leaves(step)] if steps else [result]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_mistake_is_the_first_step_that_fails(path):
    command = [sys.executable, "-m", "derive", "check", str(path), "--json", "--timeout", "12"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    (marked,) = [
        k for k, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1) if "# The mistake" in line
    ]
    failed = [
        (step["line"], step["verdict"]) for step in leaves(json.loads(done.stdout)) if step["verdict"] != "proved"
    ]
    assert done.returncode == 1
    assert failed[0] == (marked, "refuted")
