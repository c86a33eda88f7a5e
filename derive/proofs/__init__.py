"""Checking claims and theorems. The prover and the refuter are loaded when a verdict is first needed.

claims, race, attempts    one claim: the prover against the refuter; `repair` finds a condition that would mend it
theorem                   a statement with its proof; `specializing` takes it at given values
chains, blocks, citing    the steps that an author writes; they are `drafts` until read in a `context`
steps                     the steps once read
walk, verdicts            check the steps, and judge the theorem from them
memory, cache_folder      what earlier runs found about a step, and the files that hold it
result                    what a check found
"""

from derive.proofs.blocks import cases, define, for_any, have, induction, obtain, on_event, suppose
from derive.proofs.budget import Budget, OutOfTime
from derive.proofs.chains import chain
from derive.proofs.citing import use
from derive.proofs.claims import check, prove
from derive.proofs.result import Result
from derive.proofs.theorem import Theorem, cited, part
from derive.terms.reader import Reader, read_statement

__all__ = [
    "Budget", "OutOfTime", "Reader", "Result", "Theorem", "cases", "chain", "check", "cited", "define", "for_any",
    "have", "induction", "obtain", "on_event", "part", "prove", "read_statement", "suppose", "use",
]  # fmt: skip
