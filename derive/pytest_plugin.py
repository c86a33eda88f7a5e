"""The pytest plugin: each theorem in a collected file is a test.

pytest loads this module in every run, so it imports nothing of derive until a file has done so itself.
"""

from __future__ import annotations

import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("derive_files", "patterns of more files in which to collect theorems", type="args", default=[])
    parser.addini("derive_timeout", "seconds for each step of a theorem", default="")
    parser.addini("derive_certified", "accept only kernel certificates, not Z3's word", type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    def matches(setting: str) -> bool:
        patterns = parent.config.getini(setting)
        return any(fnmatch(str(file_path), f"*/{p}") if "/" in p else fnmatch(file_path.name, p) for p in patterns)

    # pytest itself collects test files, and files named on the command line.
    if file_path.suffix != ".py" or not matches("derive_files") or matches("python_files"):
        return None
    if file_path.name in ("__init__.py", "conftest.py") or parent.session.isinitpath(file_path):
        return None
    return pytest.Module.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Any:
    report = yield
    # With --doctest-modules a file has a second collector, which is for its docstrings alone.
    if not isinstance(collector, pytest.Module) or type(collector).__name__ == "DoctestModule":
        return report
    if "derive.proofs.theorem" in sys.modules and report.passed:
        from derive.pytest_items import theorem_items

        report.result.extend(theorem_items(collector))
    return report
