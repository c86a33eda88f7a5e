"""The formulas that a place in a written proof may use, with their names, and contexts made from some of them."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from hashlib import blake2b
from typing import NamedTuple

from derive.kernel import Fact, assume, cut
from derive.kernel.formulas import COMPARISONS
from derive.kernel.nodes import Node
from derive.prover.core.context import Context
from derive.prover.core.instances import settle
from derive.prover.core.session import Session
from derive.prover.core.structure import is_closed, nodes_in
from derive.prover.library import new_context

# Past this many formulas, a goal is first tried on the few that share a term with it.
MANY, NEAR_EACH_TERM = 40, 8


class Entry(NamedTuple):
    """A hypothesis, or else an earlier step with its `proof`. It is `free` if no step needs to give it as a reason."""

    names: tuple[str, ...]
    free: bool
    position: int
    proof: Fact | None
    supposed: bool


class Ledger:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.count = 0
        self._entries: ChainMap[Node, Entry] = ChainMap()
        # The formulas under each name, under None if they are free, and under each term that they mention.
        self._index: ChainMap[str | Node | None, tuple[Node, ...]] = ChainMap()
        self._context = new_context(session)
        self._waiting: list[Node] = []
        self._history = b""

    def inner(self) -> Ledger:
        """A ledger whose additions this one does not see."""
        inner = copy(self)
        inner._entries, inner._index = self._entries.new_child(), self._index.new_child()
        inner._waiting = self._waiting.copy()
        return inner

    def snapshot(self) -> Ledger:
        """A ledger that does not see this one's later additions either."""
        frozen = self.inner()
        frozen._entries, frozen._index = ChainMap(dict(self._entries)), ChainMap(dict(self._index))
        return frozen

    def enter(
        self, formula: Node, name: str | None, free: bool, proof: Fact | None = None, supposed: bool = False
    ) -> None:
        """A formula that is there already gains the name. A hypothesis displaces a step."""
        old = self._entries.get(formula)
        names, free = (name,) if name else (), free or _is_sign(formula)
        keys: list[str | Node | None] = [*names, *[None] * (free and not (old and old.free))]
        if old is None:
            self._entries[formula] = Entry(names, free, self.count, proof, supposed)
            self._waiting.append(formula)
            self.count += 1
            keys += _terms(formula)
        elif old.proof and not proof:
            self._entries[formula] = Entry(names + old.names, free or old.free, old.position, None, False)
        else:
            self._entries[formula] = old._replace(names=old.names + names, free=free or old.free)
        self._history = blake2b(b"%b %d %d" % (self._history, formula.key, free), digest_size=16).digest()
        for key in keys:
            self._index[key] = (*self._index.get(key, ()), formula)

    def has(self, name: str) -> bool:
        return name in self._index

    def nearest_names(self, goal: Node) -> list[str]:
        """The names that could be given as reasons: first those that share the most with the goal, then the latest."""
        scores: dict[str, tuple[float, int]] = {}
        for formula, entry in self._entries.items():
            score = len(formula.free & goal.free) / len(formula.free | goal.free or [0]), entry.position
            for name in () if entry.free else entry.names:
                scores[name] = max(scores.get(name, score), score)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def offers(self, formulas: Iterable[Node], by: Collection[str] | None) -> bool:
        """Whether `usable` holds all of these."""
        entries = map(self._entries.get, formulas)
        return all(entry and (by is None or entry.free or any(name in by for name in entry.names)) for entry in entries)

    def fingerprint(self, by: Collection[str] | None) -> str:
        """It changes if what `usable` holds does, but not with the names."""
        theorems = [[formula.key for formula in (t.statement()[0], *t.statement()[1])] for t in self.session.theorems]
        return (
            f"{self._history.hex()} {theorems} {None if by is None else [formula.key for formula in self._under(*by)]}"
        )

    def alone(self, *facts: Fact) -> Context:
        ctx = new_context(self.session)
        for fact in facts:
            ctx.add(fact)
        return ctx

    def everything(self) -> Context:
        if self._waiting:
            self._context, self._waiting = self._context.assuming(*self._waiting), []
        return self._context

    def usable(self, by: Collection[str] | None) -> Context:
        """The formulas with these names and the free ones, or with None all of them."""
        return self.everything() if by is None else self._holding(self._under(None, *by))

    def formulas(self, by: Collection[str] | None) -> list[Node]:
        """What `usable` holds."""
        return list(self._entries if by is None else dict.fromkeys(self._under(None, *by)))

    def near(self, by: Collection[str] | None, *goals: Node) -> Context | None:
        """Of many usable formulas, those that are named, and the latest on each term of the goals."""
        if self.count <= MANY:
            return None
        terms = [term for goal in goals for term in _terms(goal)]
        terms += [term.args[0] for term in terms if term.op != "var"]
        latest = (formula for term in terms for formula in self._index.get(term, ())[-NEAR_EACH_TERM:])
        ctx = self._holding([*self._under(*by or ()), *(f for f in latest if by is None or self._entries[f].free)])
        for goal in goals:  # The instances that the goal calls for bring in terms, whose facts are wanted too.
            ctx.mention(goal)
        settle(ctx)
        further = (formula for atom in ctx.atoms for formula in self._index.get(atom, ())[-NEAR_EACH_TERM:])
        return ctx.assuming(*[formula for formula in further if by is None or self._entries[formula].free])

    def behind(self, hypotheses: Iterable[Node]) -> list[Entry]:
        return sorted(filter(None, map(self._entries.get, hypotheses)), key=lambda entry: entry.position)

    def closed(self, fact: Fact) -> Fact:
        """The fact, with the earlier steps that it assumes replaced by their proofs."""
        return cut(fact, *[entry.proof for entry in self.behind(fact.hypotheses) if entry.proof])

    def _under(self, *keys: str | None) -> Iterator[Node]:
        return (formula for key in keys for formula in self._index.get(key, ()))

    def _holding(self, formulas: Iterable[Node]) -> Context:
        return self.alone(*map(assume, sorted(set(formulas), key=lambda formula: self._entries[formula].position)))


def _terms(formula: Node) -> list[Node]:
    """The names and the members of families that occur, and the families that occur under a binder."""
    nodes = (
        node for node in nodes_in(formula) if node.op in ("at", "member") or (node.op == "var" and is_closed(node))
    )
    return list(dict.fromkeys(node if is_closed(node) else node.args[0] for node in nodes))


def _is_sign(formula: Node) -> bool:
    """Whether the formula compares one name with a number."""
    if formula.op not in COMPARISONS or formula.op == "eq":
        return False
    monomials = [monomial for monomial in formula.args[0].terms if monomial]
    return len(monomials) == 1 and len(monomials[0]) == 1 and monomials[0][0].op == "var"
