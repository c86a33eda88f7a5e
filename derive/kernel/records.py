"""A proof as plain data, and its replay.

A record is a list of rows, each of which makes one value from earlier ones, given by their positions:

    ["rational", "3/4"]
    ["var", name, serial, arity, integer]
    ["poly", [coefficient, factor, ...], ...]    a coefficient is text, as in "3/4"
    [constructor or rule, argument, ...]         as listed in `signatures`
    ["axiom", name]
    ["known", label]                             a fact that the caller of `replay` supplies

Its last row is the fact proved. Nothing in it is believed: terms are built by the normalising constructors, and facts
by the rules. So a forged record proves something true, or nothing. The caller checks that it is what was wanted.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from gmpy2 import mpq, mpz

from derive.kernel.axioms import axiom
from derive.kernel.nodes import KernelError, Node, Poly, Rational, as_poly, exact, linear, variable
from derive.kernel.operators import product
from derive.kernel.rules import Fact
from derive.kernel.signatures import CONSTRUCTORS, RULES, Signature

Record = list[list[Any]]
_SIGNATURES: dict[str, Signature] = dict([*CONSTRUCTORS.items(), *RULES.items()])


def record(fact: Fact, known: Mapping[str, Fact] | None = None) -> Record:
    """The proof, down to the `known` facts. Raises KernelError if it rests on another fact from outside."""
    labels = {id(other.derivation): label for label, other in (known or {}).items()}
    rows: dict[tuple, int] = {}
    positions: dict[Any, int] = {}

    def key(value: Any) -> Any:
        return (id(value),) if type(value) is tuple else value  # Hashing a derivation would walk all of it.

    # A proof can be deeper than Python's stack.
    waiting: list[Any] = [fact.derivation]
    while waiting:
        value = waiting[-1]
        if key(value) in positions:
            waiting.pop()
        elif id(value) not in labels and (missing := [part for part in _parts(value) if key(part) not in positions]):
            waiting += missing
        else:
            row = ("known", labels[id(value)]) if id(value) in labels else _row(value, lambda x: positions[key(x)])
            positions[key(value)] = rows.setdefault(row, len(rows))
    return [[list(item) if type(item) is tuple else item for item in row] for row in rows]


def _parts(value: Any) -> Any:
    if type(value) is tuple:
        if value[0] not in RULES and value[0] != "axiom":
            raise KernelError("the proof rests on a citation or on a solver's word")
        return () if value[0] == "axiom" else value[1:]
    if type(value) is Node:
        return () if value.op == "var" else value.args
    return value.atoms() if type(value) is Poly else ()


def _row(value: Any, position: Callable[[Any], int]) -> tuple:
    if type(value) is tuple:
        return value if value[0] == "axiom" else (value[0], *map(position, value[1:]))
    if type(value) is Node:
        return (
            ("var", *value.args, bool(value.integer)) if value.op == "var" else (value.op, *map(position, value.args))
        )
    if type(value) is Poly:
        return "poly", *[(str(exact(c)), *map(position, monomial)) for monomial, c in value.in_order().terms.items()]
    return "rational", str(exact(value))


def _nothing(label: str) -> Fact:
    raise KernelError(f"no fact is known as {label!r}")


def replay(rows: Any, known: Callable[[str], Fact] = _nothing) -> Fact:
    """The fact that the record proves. Whatever is wrong with the data, this raises KernelError."""
    values: list[Any] = []
    try:
        for kind, *items in rows:
            if signature := _SIGNATURES.get(kind):
                values.append(signature.applied([values[position] for position in items]))
            else:
                values.append(_read(kind, items, values, known))
    except (TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise KernelError(f"row {len(values)} of the record is malformed: {error}") from None
    if not values or type(values[-1]) is not Fact:
        raise KernelError("the record does not end in a fact")
    return values[-1]


def _read(kind: str, items: list[Any], values: list[Any], known: Callable[[str], Fact]) -> Any:
    match kind, items:
        case "poly", _:
            return linear([(_rational(c), product([_factor(values[k]) for k in factors])) for c, *factors in items])
        case "rational", [text]:
            return _rational(text)
        case "var", [str(name), serial, arity, bool(integer)] if _is_count(serial) and _is_count(arity):
            return variable(name, integer, arity, serial)
        case "axiom", [str(name)]:
            return axiom(name)
        case "known", [str(label)]:
            return known(label)
    raise KernelError(f"row {len(values)} of the record is of no known kind")


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


@lru_cache(maxsize=1024)
def _rational(text: str) -> Rational:
    numerator, _, denominator = str.partition(text, "/")
    return mpq(mpz(numerator), mpz(denominator or 1))


def _factor(value: Any) -> Poly:
    if type(value) is not Poly and not (type(value) is Node and value.op == "var" and not value.args[2]):
        raise KernelError("a factor is not a number")
    return as_poly(value)
