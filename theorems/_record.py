"""Records the library's proofs, from which the prover applies its theorems unasked.

python -m theorems._record
"""

import theorems
from derive.prover.shelf import SHELF, shelve, write_statements

if __name__ == "__main__":
    leaves = [leaf for name in theorems.names() for leaf in theorems.load(name).leaves]
    certificates = {leaf.name: found for leaf in leaves if (found := leaf.check(timeout=120).certificate)}
    shelve(certificates)
    write_statements({leaf.name: leaf.statement for leaf in leaves if leaf.name in certificates})
    print(f"{len(certificates)} of {len(leaves)} theorems and parts are proved, and recorded in {SHELF}")
