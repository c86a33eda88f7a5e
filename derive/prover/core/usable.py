"""A theorem that the prover may apply by itself. Its statement and its proof are loaded only when it may fit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from derive.kernel import Certificate, Fact, Problem
from derive.kernel.nodes import Node, by_key
from derive.prover.core.families import families
from derive.prover.core.structure import nodes_in

_OUTLINED = ("independent", "E", "sum", "prod", "sup", "log", "exp", "sqrt")


class Usable(NamedTuple):
    """`needs` is the `outline` that a problem must at least have. `statement` gives the conclusion and the premises."""

    name: str
    needs: Counter[str]
    statement: Callable[[], tuple[Node, list[Node]]]
    fact: Callable[[], Fact | None]


def outline(*formulas: Node) -> Counter[str]:
    """Which operators occur, and how many families there are with each number of indices."""
    named = families(*formulas)
    operators = {node.op for formula in formulas for node in nodes_in(formula) if node.op in _OUTLINED}
    return Counter([*operators, *[f"{var.args[2]} indices, {'whole' if var.integer else 'real'}" for var in named]])


def stated(certificate: Certificate) -> tuple[Node, list[Node]]:
    return Problem(certificate.statement).claim, sorted(certificate.fact.hypotheses, key=by_key)


def usable(name: str, certificate: Certificate) -> Usable:
    """A user's theorem is worth a try on any goal."""
    statement = stated(certificate)
    return Usable(name, Counter(), lambda: statement, lambda: certificate.fact)


def rests_on(fact: Fact, theorems: Mapping[str, Fact]) -> tuple[str, ...]:
    """The names of those theorems that the fact's proof goes through."""
    seen, waiting = set(), [fact.derivation] * bool(theorems)
    while waiting:
        if id(derivation := waiting.pop()) not in seen:
            seen.add(id(derivation))
            waiting += [part for part in derivation if type(part) is tuple]
    return tuple(name for name, theorem in theorems.items() if id(theorem.derivation) in seen)
