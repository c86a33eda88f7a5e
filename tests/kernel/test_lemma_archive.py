"""Lemmas load by replay, and one with no valid record is proved by search."""

import pytest

from derive.kernel import assume, record
from derive.prover import library
from derive.prover.lemma_archive import recorded_proof, write_archive
from derive.prover.lemmas import LEMMAS

FIRST, SECOND = list(LEMMAS)[:2]


def test_every_record_that_is_shipped_replays():
    proofs = {name: proof for name, lemma in LEMMAS.items() if (proof := recorded_proof(lemma.text))}
    stale = [name for name, proof in proofs.items() if not library.replayed(name, proof)]
    assert proofs
    assert not stale, "run: python -m derive.prover.refresh"


def test_a_lemma_with_a_wrong_record_is_proved_by_search(monkeypatch):
    conclusion = library.proved(FIRST).formula
    for wrong in (
        None,
        [["conjoin"]],
        record(assume(conclusion)),
        [["known", FIRST]],
        [["known", SECOND]],
        [["known", ""]],
    ):
        monkeypatch.delitem(library.LOADED, FIRST)
        monkeypatch.setattr(library, "recorded_proof", lambda _, wrong=wrong: wrong)
        assert library.replayed(FIRST, wrong) is None
        assert library.proved(FIRST).formula is conclusion


def test_an_archive_gives_back_its_records(tmp_path):
    write_archive({"⊢ True": [["conjoin"]]}, path := tmp_path / "lemmas.zip")
    assert (recorded_proof("⊢ True", path), recorded_proof("⊢ False", path)) == ([["conjoin"]], None)


@pytest.mark.parametrize("content", [None, b"", b"not an archive"])
def test_a_missing_or_damaged_archive_has_no_records(content, tmp_path):
    if content is not None:
        (tmp_path / "lemmas.zip").write_bytes(content)
    assert recorded_proof("⊢ True", tmp_path / "lemmas.zip") is None
