"""A claim with its hypotheses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.terms.errors import InputError
from derive.terms.text import type_to_text
from derive.terms.tree import Sym, Term, expect
from derive.terms.variables import free_symbols, is_random


@dataclass(frozen=True)
class Statement:
    """True if the claim is defined and holds for all values of the symbols that meet every hypothesis.

    `given` maps each hypothesis's name to it. `declared` lists names that have a type, whether or not they occur.
    """

    claim: Term
    given: Mapping[str, Term] = field(default_factory=dict)
    declared: tuple[Sym, ...] = ()
    symbols: tuple[Sym, ...] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        expect("condition", self.claim, "the claim")
        for name, hypothesis in self.given.items():
            expect("condition", hypothesis, f"the hypothesis {name}")
        by_name: dict[str, Sym] = {}
        for symbol in free_symbols(*self.declared, *self.given.values(), self.claim):
            if (other := by_name.setdefault(symbol.name, symbol)) != symbol:
                raise InputError(f"{symbol} has two types: {type_to_text(other.type)} and {type_to_text(symbol.type)}")
            if any(map(is_random, symbol.type.sizes)):
                raise InputError(f"the size of {symbol} is random")
        object.__setattr__(self, "symbols", tuple(by_name.values()))
