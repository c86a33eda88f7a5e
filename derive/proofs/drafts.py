"""Steps as their author wrote them. They can be read only inside a theorem, which gives their names a meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from derive.proofs.context import Vocabulary
from derive.proofs.source import Source, at, caller
from derive.proofs.steps import Define, Step, shows
from derive.terms import InputError
from derive.terms.reader import Expression, is_sympy

# A step, or a list of steps.
Proof = Any


class Draft:
    """`read` makes the step. `contents` holds its expressions and the drafts inside it, in lists or alone."""

    def __init__(self, read: Callable[[Vocabulary, Source], Step | None], *contents: Any) -> None:
        self.source = caller()
        self._read, self._contents = read, contents

    def contents(self) -> Iterable[Any]:
        return self._contents

    def read(self, context: Vocabulary) -> Step | None:
        with at(self.source):
            step = self._read(context, self.source)
            if step and step.name is not None:
                context.name_fact(step.name, shows(step))
            return step


def expressions(contents: Any) -> Iterator[Expression]:
    if isinstance(contents, Draft):
        contents = list(contents.contents())
    if isinstance(contents, dict):
        contents = list(contents.values())
    if isinstance(contents, list | tuple):
        for item in contents:
            yield from expressions(item)
    else:
        yield contents


def define_in(context: Vocabulary, head: Expression, value: Expression, source: Source) -> Define | None:
    if in_sympy := [side for side in (head, value) if is_sympy(side)]:
        from derive.terms.symbolic.guards import check_parameters

        _, names, axis = context.head(head)
        check_parameters(names, axis == "naturals", *in_sympy)
    return context.define(head, value, source)


def flattened(proof: Proof) -> list[Any]:
    if isinstance(proof, list | tuple | Iterator):
        return [step for item in proof for step in flattened(item)]
    return [] if proof is None else [proof]


def read_steps(drafts: Iterable[Any], context: Vocabulary) -> tuple[Step, ...]:
    steps = []
    for draft in drafts:
        if not isinstance(draft, Draft):
            raise InputError(
                f"{str(draft)[:80]!r} is not a step. Write have(...) for a claim, or use(...) for a theorem"
            )
        steps.append(draft.read(context))
    return tuple(step for step in steps if step)
