"""Chains of equalities and inequalities."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from derive.proofs.citing import By, read_reasons
from derive.proofs.context import Vocabulary
from derive.proofs.drafts import Draft
from derive.proofs.source import Source, at, caller
from derive.proofs.steps import Chain, Link, overall
from derive.terms import InputError, Term
from derive.terms.reader import Expression
from derive.terms.shapes import is_array, result_shape


class _Written(NamedTuple):
    relation: str
    right: Expression
    by: By
    source: Source


class chain(Draft):
    """`chain(a).le(b).lt(c, by="gap")` shows a < c. Each method gives a longer chain, and leaves this one as it is."""

    def __init__(self, start: Expression, name: str | None = None) -> None:
        super().__init__(self._chain)
        self._start, self._name = start, name
        self._relation = "eq"
        # Chains that begin alike share a list, of which each owns a prefix, so that a link costs constant time.
        self._shared: list[_Written] = []
        self._length = 0

    def eq(self, right: Expression, by: By = None) -> chain:
        return self._then("eq", right, by)

    def le(self, right: Expression, by: By = None) -> chain:
        return self._then("le", right, by)

    def lt(self, right: Expression, by: By = None) -> chain:
        return self._then("lt", right, by)

    def ge(self, right: Expression, by: By = None) -> chain:
        return self._then("ge", right, by)

    def gt(self, right: Expression, by: By = None) -> chain:
        return self._then("gt", right, by)

    def _then(self, relation: str, right: Expression, by: By) -> chain:
        link, longer = _Written(relation, right, by, caller()), chain(self._start, self._name)
        with at(link.source):
            longer._relation = overall((self._relation, relation))
        self._shared.append(link)
        ours = self._shared[self._length] is link
        longer._shared = self._shared if ours else [*self._shared[: self._length], link]
        longer.source, longer._length = self.source, self._length + 1
        return longer

    def contents(self) -> Iterable[Any]:
        return [self._start, *((link.right, link.by) for link in self._shared[: self._length])]

    def _chain(self, context: Vocabulary, source: Source) -> Chain:
        if not self._length:
            raise InputError("a chain needs at least one link, as in chain(a).le(b)")
        left, links = _side(context, self._start), []
        for relation, written, by, line in self._shared[: self._length]:
            with at(line):
                right = _side(context, written)
                if left.shape or right.shape:
                    if relation != "eq":
                        raise InputError("only eq links vectors or matrices. For A ⪯ B, have psd(B - A)")
                    result_shape("equal", (left, right))
                links.append(Link(relation, left, right, read_reasons(by, context, line), source=line))
            left = right
        return Chain(tuple(links), name=self._name, source=source)


def _side(context: Vocabulary, value: Expression) -> Term:
    term = context.term(value)
    return term if is_array(term.shape) else context.number(value)
