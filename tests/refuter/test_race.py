import gc
import sys
from itertools import repeat

import pytest

from derive.proofs.budget import ALLOCATIONS_BETWEEN_COLLECTIONS, Budget, OutOfTime, check_time
from derive.proofs.race import Race, refuter_share
from derive.terms import parse_statement

PATIENT = Budget(timeout=600)


def crashing():
    raise ZeroDivisionError("in the prover")
    yield


def test_a_false_claim_does_not_wait_for_the_prover():
    race = Race(repeat(None), lambda: parse_statement("log(x) < x/exp(1)", ["x > 0"]), PATIENT)
    assert race.counterexample.to_json() == {"x": "exp(1)"}


def test_a_likely_claim_that_is_proved_at_once_never_meets_the_refuter():
    race = Race(iter(["a proof"]), lambda: 1 / 0, PATIENT, likely=True)
    assert (race.proof, race.crash) == ("a proof", None)


def test_a_crash_on_one_side_leaves_the_other_running():
    race = Race(crashing(), lambda: parse_statement("x > 0"), PATIENT, likely=True)
    assert race.counterexample
    assert "ZeroDivisionError: in the prover" in race.crash


def test_an_open_claim_says_how_hard_a_counterexample_was_sought():
    statement = parse_statement("max(a[j] for j in range(M)) >= a[0]", (), {"a": "real[M]"})
    race = Race(iter(()), lambda: statement, PATIENT, stages=8)
    assert race.searched.startswith("no counterexample among ")
    assert "with sizes up to" in race.searched


def test_the_refuter_leads_at_first_and_then_leaves_the_prover_most_of_the_time():
    assert 0.003 < refuter_share(0.003) < 0.01
    assert refuter_share(5) == 1


def test_the_order_does_not_depend_on_what_has_been_imported(monkeypatch):
    monkeypatch.delitem(sys.modules, "derive.refuter", raising=False)
    assert Race(iter(["never asked for"]), lambda: parse_statement("x > x"), PATIENT).counterexample


def test_a_limit_holds_inside_a_longer_one_and_leaves_the_collector_as_it_was():
    threshold = gc.get_threshold()
    with pytest.raises(OutOfTime), PATIENT.limited(-1), PATIENT.limited():
        assert gc.get_threshold()[0] >= ALLOCATIONS_BETWEEN_COLLECTIONS
        check_time()
    check_time()
    assert gc.get_threshold() == threshold
