"""The examples in the README and the manual run, and print what they say."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from derive.kernel import AXIOMS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands():
    for page in PAGES:
        for block in blocks(page, "console"):
            for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                command, _, output = example.partition("\n")
                if command.startswith("derive "):
                    yield pytest.param(command, output, id=f"{page.stem}: {command[:60]}")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem)
def test_python_examples(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": page.stem}
    for block in blocks(page, "python"):
        if ">>>" not in block:
            exec(compile(block, page.name, "exec"), names)
            continue
        test, report = doctest.DocTestParser().get_doctest(block, names, page.name, page.name, 0), []
        outcome = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
        assert not outcome.failed, "".join(report)
        names.update(test.globs)


@pytest.mark.parametrize(("command", "expected"), list(commands()))
def test_command_examples(command, expected, tmp_path):
    for folder in ("examples", "benchmarks", "theorems"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    arguments = [sys.executable, "-m", *shlex.split(command)]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    printed = done.stdout if done.returncode != 2 else done.stderr
    assert "Traceback" not in done.stderr
    assert doctest.OutputChecker().check_output(expected, printed, FLAGS) if expected else done.returncode != 2, printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(
        r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL
    )
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_trust_page_lists_the_axioms():
    (listed,) = blocks(ROOT / "docs" / "trust.md", "text")
    assert listed == "".join(f"{name:<21} {text}\n" for name, text in AXIOMS.items())


@pytest.mark.parametrize("folder", ["kernel", "terms"])
def test_the_trusted_files_are_as_small_as_the_trust_page_says(folder):
    page = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    limit = int(re.search(rf"`derive/{folder}`.*?under ([\d,]+) lines", page)[1].replace(",", ""))
    files = (ROOT / "derive" / folder).glob("*.py")
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in files) < limit
