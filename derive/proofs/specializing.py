"""A theorem at given values: its hypotheses are checked there, and its bound is worked out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from derive.proofs.citing import applied, read_values, use
from derive.proofs.claims import check
from derive.proofs.context import Vocabulary
from derive.proofs.result import Result, Verdict
from derive.proofs.sides import bound_of
from derive.proofs.source import caller
from derive.terms import ONE, ZERO, InputError, Num, Statement, Term, free_symbols, op, substitute
from derive.terms.reader import Expression, Reader

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem


@dataclass(frozen=True, repr=False)
class Specialization:
    """`theorem` is the instance, proved from the original. Its hypotheses are those that the values left open."""

    theorem: Theorem
    originals: tuple[Any, ...]

    @property
    def result(self) -> Result:
        return self.theorem.check()

    @property
    def verdict(self) -> Verdict:
        return self.theorem.verdict

    @property
    def claim(self) -> Any:
        return self._sympy(self.theorem.statement.claim)

    @property
    def given(self) -> dict[str, Any]:
        return {name: self._sympy(term) for name, term in self.theorem.statement.given.items()}

    @property
    def bound(self) -> Any:
        """As `Theorem.bound`, but only once the instance is proved."""
        if not self.result:
            raise InputError(f"{self.theorem.name} is {self.verdict}, so it gives no bound")
        bound = bound_of(self.theorem.statement.claim)
        if bound is None:
            raise InputError(f"the claim of {self.theorem.name} is not an inequality, so it has no bound")
        return self._sympy(bound)

    def _sympy(self, term: Term) -> Any:
        from derive.terms.symbolic import to_sympy

        return to_sympy(term, self.originals)

    def __repr__(self) -> str:
        return repr(self.result)


def specialize(theorem: Theorem, values: Mapping[Any, Expression]) -> Specialization:
    if theorem.parts:
        raise InputError(f"{theorem.name} has parts: choose one, as in {theorem.name}[{next(iter(theorem.parts))!r}]")
    original = theorem.statement
    pairs = [applied(key, value) for key, value in values.items()]
    reader = Reader(None, [*original.symbols, *(value for _, value in pairs)])
    defined = read_values(theorem, pairs, Vocabulary(reader, {}), caller())
    table = {value.symbol: value.replacement({}) for value in defined}
    given: dict[str, Term] = {}
    for name, hypothesis in [*_typing(original), *original.given.items()]:
        instance = substitute(hypothesis, table)
        if free_symbols(instance):
            given |= {name: instance} if name in original.given else {}
        elif not (result := check(Statement(instance), explain=False)):
            failure = "break" if result.verdict == "refuted" else "could not be shown to meet"
            raise InputError(f"these values {failure} a hypothesis of {theorem.name}, {name}: {instance}")
    claim = substitute(original.claim, table)
    given |= reader.unstated(given, claim)
    label = ", ".join(f"{value.head} = {value.value}" for value in defined)
    # Every name is given its value, since a family's type changes with its size.
    others = {s.name: substitute(s, table) for s in original.symbols if s not in table}
    step = use(theorem, {**others, **{str(value.head): value.value for value in defined}})
    special = type(theorem)(
        f"{theorem.name} at {label}", given=given, claim=claim, proof=step, notation=theorem.notation
    )
    unchanged = [named for name, named in theorem.originals.items() if others.get(name) in original.symbols]
    return Specialization(special, (*unchanged, *reader.originals.values()))


def _typing(statement: Statement) -> list[tuple[str, Term]]:
    """What the types of the scalar names say."""
    facts: list[tuple[str, Term]] = []
    for symbol in statement.symbols:
        facts += [(f"{size} is a size", op("ge", size, ONE)) for size in symbol.type.sizes if not isinstance(size, Num)]
        if symbol.type.kind == "int" and not symbol.type.shape:
            facts.append((f"{symbol} is an integer", op("eq", op("floor", symbol), symbol)))
            if below := symbol.type.below:
                facts.append((f"{symbol} is an index", op("and", op("ge", symbol, ZERO), op("lt", symbol, below))))
    return list(dict(facts).items())
