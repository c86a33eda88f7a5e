"""What earlier runs found about one step, and why it can be relied on.

A proof counts once the kernel has replayed it, and it fits today's claim and hypotheses. A counterexample counts once
the exact evaluator has confirmed it. A note says that a search found nothing, which cannot be checked: so it is kept
under the whole question, and is sealed with a key that is particular to this installation's files.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from hashlib import blake2b
from itertools import islice, repeat
from pathlib import Path
from time import thread_time
from typing import TYPE_CHECKING, Any, TypeVar

from derive.kernel import Certificate, Fact, KernelError, certify, record, replay
from derive.proofs.budget import Budget, OutOfTime
from derive.prover import Scope, Shown, library
from derive.prover.core.context import NORMAL
from derive.terms import Statement, Term, type_to_text

if TYPE_CHECKING:
    from derive.refuter import Counterexample

Found = TypeVar("Found")


class StepMemory:
    """`place` tells the step from others. It should hold nothing that an edit elsewhere changes, such as a line number.

    Notes hold only in one `context`, which stands for all else that the step may draw on. A part of a place or of a
    question is a statement, a term, text or a number. With no cache in the budget, nothing is recalled or kept.
    """

    def __init__(self, budget: Budget, *place: object, context: object = None) -> None:
        self._budget, self._folder, self._context = budget, budget.cache, context
        self._place = _digest(*place) if budget.cache else ""
        self._start = thread_time()

    def attempts(self, scope: Scope, claim: Term, by: Collection[str] | None = None) -> Iterator[Shown | None]:
        """As `Scope.attempts`."""
        return self.proofs(scope, claim, scope.attempts(claim, by), by)

    def proofs(
        self,
        scope: Scope,
        claim: Term,
        stages: Iterator[Shown | None],
        by: Collection[str] | None = None,
        theorem: Fact | None = None,
    ) -> Iterator[Shown | None]:
        """What the stages would yield. They show the claim from the reasons in `by`, or are a use of the theorem."""
        if not self._folder:
            return stages
        name, given = f"proof {by is None}", {"the theorem": theorem} if theorem else {}
        question = name, scope.ledger.fingerprint(by), claim, theorem and theorem.formula.key

        def keep(shown: Shown) -> None:
            if shown.theorems:  # A record would not say which theorem was found.
                return
            with suppress(KernelError):  # Z3's word is not kept, so it is asked for again.
                known = library.LOADED | given
                self._write(name, [fact and record(fact, known) for fact in shown.local or ()])

        def resumed() -> Iterator[Shown | None]:
            yield from self._resumed(question, stages, partial(self._proof, name, scope, claim, by, given), keep)
            if (obstacle := self.recall("obstacle", *question)) is None:
                self.remember(obstacle := scope.stuck_on() or "", "obstacle", *question)
            scope.stuck_on = lambda: obstacle or None

        return resumed()

    def certify(self, scope: Scope, shown: Shown) -> Certificate:
        """The search for a contradiction takes the same effort whether the proof was found or replayed."""
        question = "no contradiction found", scope.statement
        certificate = scope.certify(shown, 0 if (known := self.recall(*question)) else NORMAL)
        if not (known or certificate.vacuous):
            self.remember(True, *question)
        return self._with_finite_means(scope, certificate) if self._folder else certificate

    def _with_finite_means(self, scope: Scope, certificate: Certificate) -> Certificate:
        """The short search that proves means finite gets less far after a replay, so its proofs are kept too."""
        name = _digest("finite means", scope.statement)
        if certificate.assumes and isinstance(records := self._read(name), list):
            with suppress(KernelError, MemoryError, OutOfTime), self._budget.limited(self._budget.timeout / 2):
                earlier = certify(scope.problem, certificate.fact, [replay(rows, library.proved) for rows in records])
                if len(earlier.assumes) <= len(certificate.assumes):
                    return earlier
        if certificate.finite:
            with suppress(KernelError):
                self._write(name, [record(fact, library.LOADED) for fact in certificate.finite])
        return certificate

    def refutations(
        self, statement: Statement, stages: Iterator[Counterexample | None]
    ) -> Iterator[Counterexample | None]:
        """What the stages of the search for a counterexample to the statement would yield."""
        if not self._folder:
            return stages
        earlier = partial(self.counterexample, lambda: statement)
        return self._resumed(("refutation", statement), stages, earlier, self.keep_counterexample)

    def counterexample(self, statement: Callable[[], Statement]) -> Counterexample | None:
        if (data := self._read("counterexample")) is None:
            return None
        from derive.refuter import Values, confirm

        today = statement()
        # The evaluator takes its values on trust to be well formed, so damaged ones can make it raise anything.
        with suppress(Exception, OutOfTime), self._budget.limited(self._budget.timeout / 2):
            values = Values.of(data)
            named = {*values.fixed, *(name for outcome in values.outcomes for name in outcome.values)}
            return confirm(today, values) if named <= {symbol.name for symbol in today.symbols} else None
        return None

    def keep_counterexample(self, found: Counterexample) -> None:
        if self._folder:
            self._write("counterexample", found.to_json())

    def recall(self, *question: object) -> Any:
        """The note on this question, or None."""
        if not self._folder:
            return None
        match self._read(name := self._note_name(question)):
            case [str(text), seal] if seal == _digest(_installation(), self._place, name, text):
                return json.loads(text)
        return None

    def remember(self, note: Any, *question: object) -> None:
        """Keep a note in plain data. It must never be what makes a verdict "proved" or "refuted"."""
        if self._folder:
            name, text = self._note_name(question), json.dumps(note)
            self._write(name, [text, _digest(_installation(), self._place, name, text)])

    def had_its_time(self) -> bool:
        """A step that ran out of time on a busy machine deserves another try."""
        return thread_time() - self._start > self._budget.timeout / 2

    def _note_name(self, question: tuple[object, ...]) -> str:
        return _digest("note", self._budget.certified, self._context, *question)

    def _resumed(
        self,
        question: tuple[object, ...],
        stages: Iterator[Found | None],
        earlier: Callable[[], Found | None],
        keep: Callable[[Found], None],
    ) -> Iterator[Found | None]:
        """The stages that are known to fail are not run, unless a later one is wanted."""
        failed, ended = self.recall(*question) or (0, False)
        yield from repeat(None, failed)
        if ended:
            return
        if found := earlier():
            yield found
            return
        skipped = next(filter(None, islice(stages, failed)), None)
        for found in [skipped] if skipped else stages:
            if found:
                keep(found)
                yield found
                return
            self.remember([failed := failed + 1, False], *question)
            yield None
        self.remember([failed, True], *question)

    def _proof(
        self, name: str, scope: Scope, claim: Term, by: Collection[str] | None, given: Mapping[str, Fact]
    ) -> Shown | None:
        if not isinstance(records := self._read(name), list) or len(records) != 2:
            return None
        meaning, ledger = scope.lower(claim), scope.ledger
        # Half of the time is left for the search, whatever a record makes the kernel do.
        with suppress(KernelError, MemoryError, OutOfTime), self._budget.limited(self._budget.timeout / 2):
            known = partial(_known, given)
            # A use of a theorem may leave its definedness for later.
            defined = None if given and records[1] is None else replay(records[1], known)
            if defined and not (defined.formula is meaning.defined and ledger.offers(defined.hypotheses, None)):
                return None
            fact = replay(records[0], known)
            reasons = fact.hypotheses - defined.hypotheses if defined else fact.hypotheses
            if fact.formula is meaning.value and ledger.offers(reasons, by):
                return scope.shown(claim, fact, defined, by)
        return None

    def _read(self, name: str) -> Any:
        return self._folder.read(_digest(self._place, name)) if self._folder else None

    def _write(self, name: str, data: Any) -> None:
        if self._folder:
            self._folder.write(_digest(self._place, name), data)


def _known(given: Mapping[str, Fact], label: str) -> Fact:
    return given.get(label) or library.proved(label)


def _digest(*parts: object) -> str:
    return blake2b(ascii([*map(_spelled, parts)]).encode(), digest_size=16).hexdigest()


def _spelled(part: object) -> object:
    if not isinstance(part, Statement):
        return str(part)
    types = [(symbol.name, type_to_text(symbol.type)) for symbol in part.symbols]
    return str(part.claim), [*map(str, part.given.values())], types


@cache
def _installation() -> str:
    """It changes with any file of this package, and cannot be told from the version."""
    sources = (
        os.stat(os.path.join(folder, name))
        for folder, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith(".py")
    )
    return _digest(sorted((source.st_ino, source.st_size, source.st_mtime_ns) for source in sources))
