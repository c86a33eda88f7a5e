"""How a lemma is used, and the index that finds the lemmas for a term by its operator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Literal, NamedTuple

from derive.kernel import operators as o
from derive.kernel.axioms import statement_of_rule
from derive.kernel.formulas import conjuncts
from derive.kernel.lowering import OUTCOME, lower, symbol_of
from derive.kernel.nodes import Node, NodeOp, Poly, as_poly, variable
from derive.prover.core.matching import Bindings, as_pattern, has_holes, matches, placeholder
from derive.terms import INT, REAL, Sym, parse

Kind = Literal["always", "sign", "rewrite", "monotone", "learn", "bound"]
Values = dict[str, Poly | Node]
NEEDED = placeholder(variable("needed"))
MAX_MATCHES = 8


class LemmaUsage(NamedTuple):
    kind: Kind
    pattern: str
    beside: tuple[str, ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    cost: float = 0.0


def always(pattern: str) -> LemmaUsage:
    """The lemma has no premise that could fail, and is added wherever the term occurs."""
    return LemmaUsage("always", pattern)


def sign(pattern: str) -> LemmaUsage:
    """It gives the sign of the term. The first whose premises hold is taken, strict ones before the others."""
    return LemmaUsage("sign", pattern)


def rewrite(pattern: str, **values: str) -> LemmaUsage:
    """It is an equation that gives the term in simpler ones, and is part of the normal form."""
    return LemmaUsage("rewrite", pattern, values=tuple(values.items()))


def monotone(pattern: str) -> LemmaUsage:
    """It compares the term with itself at a larger `x`, called `y`, or at a larger function `f`, called `g`."""
    return LemmaUsage("monotone", pattern)


def learn(pattern: str, **values: str) -> LemmaUsage:
    """The search by cases adds it where the term occurs and the premises hold, once simpler facts have failed."""
    return LemmaUsage("learn", pattern, values=tuple(values.items()))


def bound(pattern: str, *beside: str, cost: float = 2.0, **values: str) -> LemmaUsage:
    """The search for a chain may bound the term by it, anywhere in a goal. Its premises become goals.

    The patterns `beside` must match other terms of the goal or the hypotheses. `values` gives the names that no
    pattern has, in terms of the others and of `needed`: the value of the term at which the goal is an equality.
    """
    return LemmaUsage("bound", pattern, beside, tuple(values.items()), cost)


def read_value(name: str, text: str, symbols: Mapping[str, Sym]) -> Any:
    """The value for a name of a lemma. A function is written "i -> body", and a random variable as an expression."""
    names, _, body = text.rpartition("->")
    parameters = [Sym(p.strip(), INT if p.strip() in ("i", "l") else REAL) for p in names.split(",") if p.strip()]
    value = lower(parse(body, {**symbols, **{parameter.name: parameter for parameter in parameters}})).value
    for var in reversed([*map(symbol_of, parameters), *[OUTCOME] * (name in symbols and symbols[name].type.random)]):
        value = o.function(var, value)
    return value


class Trigger:
    """One usage of one lemma, read when it is first needed."""

    def __init__(self, name: str, text: str, usage: LemmaUsage, symbols: Mapping[str, Sym]) -> None:
        self.name, self.usage, self._text, self._symbols = name, usage, text, symbols
        self.atom = self._atom_of(usage.pattern)
        self.is_closing = any("needed" in text for _, text in usage.values)
        # Most patterns are an operator applied to names, and those need no search.
        names = [_name_of(argument) for argument in self.atom.args]
        self._names = names if all(names) and len(set(names)) == len(names) else None

    def _atom_of(self, text: str) -> Node:
        return max(as_pattern(read_value("", text, self._symbols)).atoms(), key=lambda a: (a.op != "var", a.height))

    @cached_property
    def conclusion(self) -> Node:
        return as_pattern(lower(statement_of_rule(self._text, self._symbols).claim).value)

    @cached_property
    def side(self) -> int:
        """1 if the lemma bounds the term from above, -1 if from below, and 0 if it may do either."""
        parts = [part for part in conjuncts(self.conclusion) if part.op in ("ge", "gt", "eq")]
        weights = [part.args[0].terms.get((self.atom,), 0) * (part.op != "eq") for part in parts]
        return 0 if len(weights) != 1 or not weights[0] else 1 if weights[0] < 0 else -1

    @cached_property
    def _beside(self) -> list[Node]:
        return [self._atom_of(text) for text in self.usage.beside]

    @cached_property
    def _values(self) -> list[tuple[str, Any]]:
        return [(name, as_pattern(read_value(name, text, self._symbols))) for name, text in self.usage.values]

    def at(self, atom: Node, others: Sequence[Node] = (), needed: Poly | None = None) -> Iterator[Values]:
        """Values at which the lemma speaks of the atom. `others` are the terms in sight."""
        if self._names and not self.usage.beside and not self.usage.values:
            yield dict(zip(filter(None, self._names), atom.args, strict=True))
            return
        for found in islice(self._joint(matches(as_poly(self.atom), as_poly(atom)), self._beside, others), MAX_MATCHES):
            given = {**found, NEEDED: needed} if needed is not None else found
            extra = {name: o.substitute(value, given) for name, value in self._values}
            if not any(map(has_holes, extra.values())):
                yield {**{var.args[0][1:]: value for var, value in found.items()}, **extra}

    def _joint(self, found: Iterable[Bindings], patterns: list[Node], others: Sequence[Node]) -> Iterator[Bindings]:
        for known in found:
            if not patterns:
                yield known
                continue
            alike = (other for other in others if other.op == patterns[0].op)
            more = (both for other in alike for both in matches(as_poly(patterns[0]), as_poly(other), known))
            yield from self._joint(more, patterns[1:], others)


def _name_of(argument: Poly | Node) -> str | None:
    """The name, if the argument is a real variable, an end of a range, or a function that is only named."""
    if isinstance(argument, Poly):
        atom = argument.atom
        return atom.args[0][1:] if atom and atom.op == "var" else None
    if argument.op != "function":
        return None
    var, body = argument.args
    member = body.atom if isinstance(body, Poly) else body
    plain = member and member.op in ("at", "member") and member.args[1:] == (as_poly(var),)
    return member.args[0].args[0][1:] if member and plain else None


class LemmaIndex:
    def __init__(self, entries: Iterable[tuple[str, str, LemmaUsage]], symbols: Mapping[str, Sym]) -> None:
        self._entries, self._symbols = list(entries), symbols
        self._tables: dict[Kind, dict[NodeOp, list[Trigger]]] = {}

    def triggers(self, kind: Kind, op: NodeOp) -> Sequence[Trigger]:
        if (table := self._tables.get(kind)) is None:
            table = {}
            entries = [entry for entry in self._entries if entry[2].kind == kind]
            for entry in sorted(entries, key=lambda entry: kind == "sign" and "=" in entry[1].split("⊢")[1]):
                trigger = Trigger(*entry, self._symbols)
                table.setdefault(trigger.atom.op, []).append(trigger)
            self._tables[kind] = table
        return table.get(op, ())

    def find(self, kind: Kind, atom: Node) -> Iterator[tuple[str, Values]]:
        """The lemmas that are used in this way at the atom, each with the values of its names."""
        return ((trigger.name, values) for trigger in self.triggers(kind, atom.op) for values in trigger.at(atom))
