"""Records the proof of each lemma that has no valid record, and drops the records of lemmas that are gone.

    python -m derive.prover.refresh

A lemma works without this, but is then proved by search in every process that uses it.
"""

from __future__ import annotations

from derive.kernel import Fact, Record, record
from derive.prover.lemma_archive import ARCHIVE, recorded_proof, write_archive
from derive.prover.lemmas import LEMMAS
from derive.prover.library import proved, replayed


def current_proofs() -> dict[str, Record]:
    earlier: dict[str, Fact] = {}
    proofs: dict[str, Record] = {}
    for name, lemma in LEMMAS.items():
        proof = recorded_proof(lemma.text)
        if not replayed(name, proof):
            proof = record(proved(name), earlier)
            print(f"{name}: {'recorded' if replayed(name, proof) else 'its record does not replay'}")
        earlier[name] = proved(name)
        proofs.setdefault(lemma.text, proof)
    return proofs


if __name__ == "__main__":
    write_archive(current_proofs())
    print(f"{len(LEMMAS)} lemmas in {ARCHIVE}")
