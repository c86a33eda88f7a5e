"""`derive check` on a paper, as a user runs it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

PAPER = r"""\input{lost}
Hence \[ 2x \le x^2 + 1 \]
and so \[ \log(y^2) = 2 \log y. \]
So \[ z^2 \le z. \]
So \[ 1 + 1 = 3. \]
So \[ a \le O(\text{<script>alert(1)</script>}). \]
"""
VERDICTS = ["proved", "conditional", "unsupported", "refuted", "unread"]
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


def run(folder, *arguments):
    command = [sys.executable, "-m", "derive", "check", "--jobs", "1", "--timeout", "120", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.tex").write_text(PAPER)
    return folder


@pytest.fixture(scope="module")
def done(folder):
    return run(folder, "paper.tex", "--all", "--html", "report.html")


def test_messages_name_file_and_line(done):
    first, second, third, refuted, last = zip("23456", VERDICTS, strict=True)
    assert re.findall(r"(?m)^paper.tex:(\d): (\w+): ", done.stdout) == [refuted, first, second, third, last]
    assert "paper.tex:1: warning: the included file lost is missing" in done.stderr
    assert done.returncode == 1


def test_json(folder):
    lines = [json.loads(line) for line in run(folder, "paper.tex", "--json").stdout.splitlines()]
    assert [(line["file"], line["line"], line["verdict"]) for line in lines] == [
        ("paper.tex", number, verdict) for number, verdict in enumerate(VERDICTS, 2)
    ]
    assert lines[1]["conditions"] == ["y > 0"]


def test_the_page_loads_nothing_and_keeps_text_as_text(folder, done):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'class="step (\w+)"', page) == VERDICTS
    assert not re.search(r"<script|src=|href=|url\(|@import", page)


def test_a_failed_run_leaves_the_old_page(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\def\a{\a}\a")
    (tmp_path / "report.html").write_text("old")
    failed = run(tmp_path, "paper.tex", "--html", "report.html")
    assert (failed.returncode, (tmp_path / "report.html").read_text()) == (2, "old")
    assert "paper.tex:1: the macro \\a expands to itself" in failed.stderr


def test_the_page_never_replaces_a_source(folder):
    assert run(folder, "paper.tex", "--html", "paper.tex").returncode == 2
    assert (folder / "paper.tex").read_text() == PAPER


# Run in the browser, on a copy of the page that may run it.
PROBE = """<script>
const steps = [...document.querySelectorAll(".step")], box = element => element.getBoundingClientRect();
document.getElementById("all").open = true;
const colours = new Set(steps.map(step => getComputedStyle(step).borderLeftColor)).size;
const [base, power] = document.querySelector(".step msup").children;
const raised = box(power).bottom < box(base).bottom;
document.getElementById("show-proved").click();
document.title = JSON.stringify({colours, raised, shown: steps.filter(step => box(step).height).length});
</script>"""


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_the_page_in_a_browser(folder, done):
    page = (folder / "report.html").read_text(encoding="utf-8")
    probed = folder / "probed.html"
    probed.write_text(
        page.replace("default-src 'none'", "default-src 'none'; script-src 'unsafe-inline'") + PROBE, "utf-8"
    )
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}/profile", *offline]
    dom = subprocess.run([BROWSER, *options, "--dump-dom", probed.as_uri()], capture_output=True, text=True, check=True)
    assert json.loads(re.search("<title>(.*?)</title>", dom.stdout)[1]) == {"colours": 5, "raised": True, "shown": 4}


NOTE = r"""So \[ a x + b = a y + b. \]
So \[ (u + v)^3 = u^3 + v^3. \]
\input{part}
"""


@pytest.fixture(scope="module")
def note(tmp_path_factory):
    folder = tmp_path_factory.mktemp("note")
    (folder / "note.tex").write_text(NOTE)
    (folder / "part.tex").write_text("So \\[ 0 \\le z^2. \\]\nSo \\[ (p - q)^2 = p^2 + 2pq + q^2. \\]\n")
    return folder


def test_the_report_opens_with_the_likeliest_slip(note):
    done = run(note, "note.tex", "--html", "note.html")
    assert re.findall(r"(?m)^(\S+): (\w+): ", done.stdout) == [("part.tex:2", "suspect"), ("note.tex:2", "suspect")]
    assert r"source: So \[ (p - q)^2 = p^2 + 2pq + q^2. \]" in done.stdout
    assert "\n4 steps: 2 suspect, 1 proved, 1 unsupported\n" in done.stdout
    assert "note.tex:1: 1 step: follows if x == y\n    add: % derive: given $x = y$" in done.stdout
    assert done.returncode == 1
    assert re.findall(r'class="slip suspect".*?</b> (\S+)</header>', (note / "note.html").read_text("utf-8")) == [
        "part.tex:2",
        "note.tex:2",
    ]


def test_only_some_steps(note):
    done = run(note, "note.tex", "--json", "--only", "part.tex:1-1", "--only", "./note.tex:1")
    assert [(line["file"], line["line"]) for line in map(json.loads, done.stdout.splitlines())] == [
        ("note.tex", 1),
        ("part.tex", 1),
    ]
    assert done.returncode == 3


@pytest.mark.parametrize(
    ("only", "message"),
    [("prat.tex", "prat.tex is no file of the paper"), ("part.tex:2-1", "before the first"), ("part.tex:9", "no step")],
)
def test_a_bad_selection_is_refused(note, only, message):
    done = run(note, "note.tex", "--only", only)
    assert done.returncode == 2 and message in done.stderr
