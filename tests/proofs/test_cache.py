"""A second check searches only what changed, and says what a first one would, whatever is in the cache."""

import json
import os
import random
import subprocess
import sys
from itertools import repeat
from pathlib import Path

import pytest

from derive import Theorem, cases, chain, cited, for_any, have, induction, obtain, use
from derive.kernel import assume, on_solvers_word, record
from derive.proofs import cache_folder, memory, race
from derive.proofs.budget import Budget
from derive.proofs.cache_folder import BLOCK_BYTES, CacheFolder
from derive.proofs.memory import StepMemory
from derive.proofs.race import Race
from derive.prover import Scope
from derive.refuter import search
from derive.terms import parse_statement


@pytest.fixture
def folder(tmp_path):
    return CacheFolder(str(tmp_path / ".derive_cache"))


@pytest.fixture
def searches(monkeypatch):
    """The claims that the prover is set on."""
    claims, attempts = [], Scope.attempts

    def counted(scope, claim, by=None):
        claims.append(str(claim))
        yield from attempts(scope, claim, by)

    monkeypatch.setattr(Scope, "attempts", counted)
    return claims


def report(theorem, folder):
    def timeless(data):
        return {key: value for key, value in data.items() if key != "seconds"}

    result = theorem.check_within(Budget(600, explain=False, cache=folder))
    return json.loads(json.dumps(result.to_json()), object_hook=timeless)


def entries(folder):
    return sorted(Path(folder.path).glob("[0-9a-f]*"))


def logarithms(second="x - 1", given="x > 0", by="h"):
    steps = [
        have("tangent", f"log(x) <= {second}"),
        have("exp(y) >= 1 + y"),
        chain("log(x)").le("x", by="tangent").le("z", by=by),
    ]
    return Theorem("t", given={"positive": given, "h": "x <= z", "idle": "y <= z"}, claim="log(x) <= z", proof=steps)


def with_citation():
    fact = cited("outside", "a book", given="u >= 0", claim="u**3 + 1 >= u")
    return Theorem("c", given="a >= 1", claim="a**3 + 2 >= a", proof=[use(fact, u="a")])


def blocks():
    steps = [
        cases("x >= 0", "x < 0", claim="abs(x) >= x"),
        for_any("t", have("t*t + x*x >= 2*t*x")),
        induction("n", "2**n >= n + 1"),
    ]
    return Theorem("b", claim="abs(x) + 1 > x", proof=steps)


def witness():
    return Theorem("w", given="any(t > x for t in reals if t < y)", claim="x < y", proof=obtain("t", "x < t < y"))


THEOREMS = {
    "proved": logarithms,
    "a false step": lambda: logarithms("x - 2"),
    "a wrong reason": lambda: logarithms(by="idle"),
    "an undefined step": lambda: logarithms(given="x != 0"),
    "a citation": with_citation,
    "blocks": blocks,
    "no proof": lambda: Theorem("n", given="x > 0", claim="x + 1/x >= 2"),
    "false": lambda: Theorem("f", claim="x*x > 0"),
    "vacuous": lambda: Theorem("v", given=["x > 1", "x < 0"], claim="y*y >= 0", proof=have("y*y >= 0")),
}


@pytest.mark.parametrize("make", THEOREMS.values(), ids=THEOREMS)
def test_a_second_check_gives_the_same_report_with_no_search(make, folder, searches):
    expected = report(make(), None)
    assert report(make(), folder) == expected
    searches.clear()
    assert report(make(), folder) == expected
    assert searches == []


def test_a_mean_that_was_proved_finite_stays_so(folder, monkeypatch):
    def theorem():
        return Theorem("m", let={"X": "random"}, given="0 <= X <= 1", claim="E(X + 1) == E(X) + 1")

    expected = report(theorem(), folder)
    monkeypatch.setattr("derive.prover.scope.finite_proofs", lambda *_: [])
    assert report(theorem(), None)["assumes"]
    assert report(theorem(), folder) == expected


def test_a_witness_is_obtained_again(folder):
    assert report(witness(), folder) == report(witness(), folder) == report(witness(), None)


def test_only_an_edited_step_is_searched(folder, searches):
    def theorem(slack, *first):
        steps = [have(f"exp(x{k}) >= x{k} - {slack if k == 7 else 0}") for k in range(20)]
        return Theorem("long", claim=" and ".join(f"exp(x{k}) > 0" for k in range(20)), proof=[*first, *steps])

    report(theorem(0), folder)
    searches.clear()
    assert report(theorem(1, have("x0*x0 >= 0")), folder)["verdict"] == "proved"
    assert searches == ["x0*x0 >= 0", "exp(x7) >= x7 - 1"]


def test_a_stale_entry_does_not_outlive_a_hypothesis_or_a_reason(folder):
    for name in ("proved", "an undefined step", "a wrong reason", "a false step", "proved"):
        assert report(THEOREMS[name](), folder) == report(THEOREMS[name](), None), name


def test_a_counterexample_does_not_outlive_a_mended_hypothesis(folder):
    def theorem(given):
        return Theorem("t", given=given, claim="x*x + 1 >= x", proof=have("x*x >= x"))

    assert report(theorem("x >= 0"), folder)["steps"][0]["verdict"] == "refuted"
    assert report(theorem("x >= 1"), folder)["verdict"] == "proved"


@pytest.mark.parametrize("name", ["proved", "a false step", "a wrong reason", "vacuous"])
def test_damaged_and_swapped_entries_cost_only_time(name, folder):
    for other in ("proved", "false", name):
        expected = report(THEOREMS[other](), folder)
    rng, contents = random.Random(0), [path.read_bytes() for path in entries(folder)]
    junk = [b"", b"\xff\0", b"null", b"[[], []]", b'{"x": []}', b"[" * 10**5, b'["[9, true]", "0"]', b'{"x": "1/0"}']
    for _ in range(4):
        for path in entries(folder):
            path.write_bytes(rng.choice([rng.choice(contents), rng.choice(junk), path.read_bytes()[:-9]]))
        found = report(THEOREMS[name](), folder)
        assert [step["verdict"] for step in found["steps"]] == [step["verdict"] for step in expected["steps"]]
        assert found["verdict"] == expected["verdict"]


@pytest.mark.parametrize("claim", ["x > 0", "0*log(x) == 0"])
def test_a_forged_proof_is_not_believed(claim, folder, monkeypatch):
    scope = Scope(parse_statement(claim))
    goal, defined = (record(assume(formula)) for formula in (scope.problem.claim, scope.problem.defined))
    truth = [["conjoin"]]
    word = [*goal[:-1], ["outside", len(goal) - 2]]
    for forged in ([goal, defined], [goal, None], [goal, truth], [truth, truth], [word, defined]):
        monkeypatch.setattr(CacheFolder, "read", lambda *_, forged=forged: forged)
        assert not any(StepMemory(Budget(cache=folder)).proofs(scope, scope.statement.claim, iter([None])))


def test_a_step_on_the_solvers_word_is_not_kept(folder):
    scope = Scope(parse_statement("x > 0"))
    claim, step = scope.statement.claim, StepMemory(Budget(cache=folder))
    shown = scope.shown(claim, on_solvers_word(scope.problem.claim), assume(scope.problem.defined))
    assert next(step.proofs(scope, claim, iter([shown]))) is shown
    assert next(step.proofs(scope, claim, iter([None]))) is None


def test_a_note_holds_only_for_its_question_options_and_installation(folder, monkeypatch):
    budget = Budget(cache=folder)
    StepMemory(budget, "step", context=1).remember(["open"], "question")
    assert StepMemory(budget, "step", context=1).recall("question") == ["open"]
    assert StepMemory(budget, "step", context=1).recall("other") is None
    assert StepMemory(budget, "step", context=2).recall("question") is None
    assert StepMemory(budget._replace(certified=True), "step", context=1).recall("question") is None
    monkeypatch.setattr(memory, "_installation", lambda: "another")
    assert StepMemory(budget, "step", context=1).recall("question") is None


def test_a_search_goes_on_past_the_stages_that_are_known_to_fail(folder):
    statement = parse_statement("x > 0")
    step, found = StepMemory(Budget(cache=folder), statement), next(filter(None, search(statement)))
    assert next(step.refutations(statement, iter([None, None, found]))) is None
    assert list(step.refutations(statement, iter([None, None, found]))) == [None, None, found]
    *failed, confirmed = step.refutations(statement, iter([]))
    assert (failed, confirmed.to_json()) == ([None, None], found.to_json())


@pytest.mark.parametrize(("processor_seconds", "remembered"), [(1, True), (0, False)])
def test_running_out_of_time_is_remembered_unless_the_machine_was_busy(
    processor_seconds, remembered, folder, monkeypatch
):
    def run(stages, timeout):
        budget = Budget(timeout, cache=folder)
        return Race(stages, lambda: parse_statement("x >= x"), budget, likely=True, memory=StepMemory(budget))

    with monkeypatch.context() as patched:
        patched.setattr(memory, "thread_time", iter(range(0, 10**9, 1) if processor_seconds else repeat(0)).__next__)
        patched.setattr(race, "check_time", lambda: (_ for _ in ()).throw(race.OutOfTime))
        assert run(iter(["a proof"]), 1.5).timed_out
    assert run(iter(["a proof"]), 1.5).timed_out == remembered
    assert run(iter(["a proof"]), 600).proof


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    Path(folder.path).write_text("a file is in the way")
    assert report(logarithms(), folder) == report(logarithms(), None)
    folder.prune()


def test_pruning_keeps_the_entries_used_last_and_all_other_files(folder):
    names = [f"{k:032x}" for k in range(5)]
    for age, name in enumerate(names):
        folder.write(name, age)
        os.utime(Path(folder.path, name), (age, age))
    assert folder.read(names[0]) == 0
    folder.prune(2 * BLOCK_BYTES)
    assert sorted(os.listdir(folder.path)) == [".gitignore", names[0], names[4]]


def test_an_entry_that_is_too_large_is_dropped(folder, monkeypatch):
    monkeypatch.setattr(cache_folder, "MAX_ENTRY_BYTES", 10)
    folder.write("0" * 32, "a long piece of text")
    assert folder.read("0" * 32) is None


def test_the_command_keeps_a_cache_for_theorems_unless_told_not_to(tmp_path):
    (tmp_path / "t.py").write_text("from derive import Theorem\nTheorem('t', claim='exp(x) > x')\n")
    (tmp_path / "c.jsonl").write_text('{"claim": "exp(x) > x"}\n')

    def start(*arguments):
        command = [sys.executable, "-m", "derive", "check", *arguments]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)

    assert [run.wait() for run in [start("t.py", "--no-cache"), start("c.jsonl")]] == [0, 0]
    assert not (tmp_path / ".derive_cache").exists()
    assert [run.wait() for run in [start("t.py"), start("t.py")]] == [0, 0]
    assert entries(CacheFolder(str(tmp_path / ".derive_cache")))
    assert "*" in (tmp_path / ".derive_cache" / ".gitignore").read_text().splitlines()


def test_a_linked_folder_is_not_used(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CacheFolder.here() == CacheFolder(os.path.abspath(".derive_cache"))
    (tmp_path / ".derive_cache").symlink_to(tmp_path)
    assert CacheFolder.here() is None
