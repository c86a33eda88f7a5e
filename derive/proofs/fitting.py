"""Guesses the values at which a theorem would give a claim, by laying the one over the other as they are written.

A part that does not fit is passed over, so a guess may be wrong: `advice` puts each to the prover.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.proofs.narrowing import addends, joined
from derive.proofs.source import Source
from derive.proofs.steps import Define
from derive.terms import (
    INT,
    ONE,
    REAL,
    ZERO,
    Bind,
    Op,
    Statement,
    Sym,
    Term,
    children,
    free_symbols,
    fresh_name,
    is_random,
    op,
    sort_of,
    substitute,
    subterms,
)
from derive.terms.text import chain_links

_ARITHMETIC = frozenset({"add", "mul", "neg", "div", "true", "at", "entry", "point"})
_NOWHERE = Source("", 0)
Local = Mapping[Term, Sym]  # The theorem's bound variables, with those of the claim that they stand for.


def likeness(ours: Term, theirs: Term) -> float:
    """From 0 to 1: how many operators the two share, alone and one inside another."""
    a, b = _form(ours), _form(theirs)
    return 2 * (a & b).total() / max(a.total() + b.total(), 1)


def _form(term: Term) -> Counter[object]:
    parts = [part for part in subterms(term) if _kind(part)]
    inside = [(_kind(part), _kind(inner)) for part in parts for child in children(part) for inner in _nearest(child)]
    return Counter([*map(_kind, parts), *inside])


def _nearest(term: Term) -> list[Term]:
    return [term] if _kind(term) else [inner for child in children(term) for inner in _nearest(child)]


def _kind(term: Term) -> str:
    """Arithmetic is written in too many ways to tell anything, and a comparison may face either way."""
    name = getattr(_facing(term), "name", "") if term.operators else ""
    return "" if name in _ARITHMETIC else name


def _facing(term: Term) -> Term:
    if isinstance(term, Op) and term.name in ("lt", "ge", "gt"):
        return op("le", *(term.args if term.name == "lt" else term.args[::-1]))
    return term


def pieces(*hypotheses: Term) -> Iterator[Term]:
    """What they say, one thing at a time. A chain is one thing, and a bound on a maximum is one on each value."""
    for term in hypotheses:
        match term:
            case Op("and", parts) if not chain_links(term):
                yield from pieces(*parts)
            case Bind("all"):
                yield from (replace(term, body=part) for part in pieces(term.body))
            case Op("le", (Bind("max") as top, bound)) if top.var not in free_symbols(bound):
                yield replace(top, name="all", body=op("le", top.body, bound))
            case _:
                yield term


def guesses(theorem: Statement, claim: Term, given: Sequence[Term]) -> Iterator[tuple[Define, ...]]:
    """A value for each of the theorem's names. Either the claims have the first word, or their subjects do."""
    theirs, ours = list(pieces(*theorem.given.values())), list(pieces(*given))
    nearest = [(one, max(ours, key=lambda other: likeness(one, other))) for one in theirs if ours]
    hypotheses = sorted((pair for pair in nearest if likeness(*pair) > 0.6), key=lambda pair: -_form(pair[0]).total())
    seen = []
    for pairs in (
        [(theorem.claim, claim), *hypotheses],
        [*_subjects(theorem.claim, claim), *hypotheses, (theorem.claim, claim)],
    ):
        overlay = _Overlay(theorem.symbols)
        for pattern, target in pairs:
            overlay.lay(pattern, target, {})
        values = overlay.completed(free_symbols(claim, *given))
        if values and (key := [(value.head, value.value) for value in values]) not in seen:
            seen.append(key)
            yield values


def _subjects(pattern: Term, target: Term) -> list[tuple[Term, Term]]:
    """What the theorem is about, such as a probability or a sum, with the part of the claim that is most like it."""
    subjects = (part for part in subterms(pattern) if isinstance(part, Bind) or _kind(part) in ("P", "E"))
    subject = max(
        subjects, key=lambda part: (_kind(part) == "P", _kind(part) == "E", _form(part).total()), default=None
    )
    twins = [part for part in subterms(target) if subject and _kind(part) == _kind(subject)]
    return [(subject, max(twins, key=lambda twin: likeness(subject, twin)))] if subject and twins else []


class _Overlay:
    """The first value that a name is given stands."""

    def __init__(self, names: Sequence[Sym]) -> None:
        self.names = names
        self.values: dict[Sym, Define] = {}

    def completed(self, ours: Sequence[Sym]) -> tuple[Define, ...]:
        """A size that nothing fixed is 1, and its index 0. Any other name stands for itself, if the claim has it."""
        sizes = {size for name in self.names for size in name.type.sizes if self.is_open(size)}
        for name in self.names:
            default = ZERO if name.type.below in sizes else ONE if name in sizes else None
            self.give(name, default or next((symbol for symbol in ours if symbol.name == name.name), None))
        return tuple(self.values[name] for name in self.names) if len(self.values) == len(self.names) else ()

    def is_open(self, term: Term) -> bool:
        return term in self.names and term not in self.values

    def give(self, name: Sym, value: Term | None, parameters: tuple[Sym, ...] = ()) -> None:
        if value is None or not self.is_open(name) or (is_random(value) and not name.type.random):
            return
        if len(value.shape) + len(parameters) != len(name.shape) or (value.shape and not isinstance(value, Sym)):
            return
        is_whole = all(symbol.type.kind == "int" for symbol in free_symbols(value)) and "div" not in value.operators
        if sort_of(value) != "condition" and (name.type.kind != "int" or is_whole):
            self.values[name] = Define(name, parameters, value, source=_NOWHERE)
            for size, other in zip(name.type.sizes, value.type.sizes if isinstance(value, Sym) else (), strict=False):
                self.lay(size, other, {})

    def lay(self, pattern: Term, target: Term, local: Local) -> None:
        pattern, target = _facing(pattern), _facing(target)
        match pattern, target:
            case Sym() as name, _:
                self.give(name, None if {*local.values()} & {*free_symbols(target)} else target)
            case Op("at" | "entry", (Sym() as family, *indices)), _:
                self.lay_member(family, indices, target, local)
            case Op(("add" | "mul") as name), _:
                self.lay_in_any_order(addends(pattern, name), addends(target, name), name, local)
            case Op(name, ours), Op(other, theirs) if name == other:
                for pair in zip(ours, theirs, strict=False):
                    self.lay(*pair, local)
            case Bind(name), Bind(other) if name == other:
                if pattern.hi and target.hi:
                    self.lay(pattern.hi, target.hi, local)
                self.lay(pattern.body, target.body, {**local, pattern.var: target.var})
            case _ if twin := next((part for part in subterms(target) if _kind(part) == _kind(pattern) != ""), None):
                binders = (part for part in subterms(target) if isinstance(part, Bind) and part != twin)
                if not any(binder.var in free_symbols(twin) for binder in binders):
                    self.lay(pattern, twin, local)
            case Op("abs" | "neg" | "div", (inner, *_)), _:
                self.lay(inner, target, local)
            case Bind("all"), _:
                self.lay(pattern.body, target, local)

    def lay_member(self, family: Sym, indices: list[Term], target: Term, local: Local) -> None:
        """The same member of another family, or else a formula in those indices that are bound."""
        match target:
            case Op("at" | "entry", (Sym() as other, *places)) if len(other.shape) == len(family.shape):
                pairs = list(zip(indices, places, strict=False))
                if all(local.get(index, place) == place for index, place in pairs):
                    self.give(family, other)
                    for index, place in pairs:
                        self.lay(index, place, local)
                    return
        taken = {symbol.name for symbol in free_symbols(target) if symbol not in local.values()}
        kinds = [REAL if axis == "reals" else INT for axis in family.shape]
        parameters = tuple(Sym(fresh_name(letter, taken), kind) for letter, kind in zip("ijkl", kinds, strict=False))
        slots = {local[index]: slot for index, slot in zip(indices, parameters, strict=False) if index in local}
        if {*local.values()} & {*free_symbols(target)} <= {*slots}:
            self.give(family, substitute(target, slots), parameters)

    def lay_in_any_order(self, patterns: list[Term], targets: list[Term], operator: str, local: Local) -> None:
        """Parts with operators find their like. Those that are bare names share what is left, the last taking all."""
        bare = [part for part in patterns if isinstance(part, Sym) or getattr(part, "name", "") in ("at", "entry")]
        for pattern in sorted((part for part in patterns if part not in bare), key=lambda part: -_form(part).total()):
            closeness = {target: _closeness(pattern, target) for target in targets}
            if closeness and closeness[best := max(closeness, key=closeness.__getitem__)]:
                targets.remove(best)
                self.lay(pattern, best, local)
        for pattern in sorted(bare, key=lambda part: not is_random(part)):
            alike = [target for target in targets if is_random(target) == is_random(pattern)]
            is_last = not any(is_random(other) == is_random(pattern) for other in bare[bare.index(pattern) + 1 :])
            share = alike if is_last else alike[:1]
            targets = [target for target in targets if target not in share]
            self.lay(pattern, joined(share, operator), local)


def _closeness(pattern: Term, target: Term) -> float:
    both_random = is_random(pattern) and is_random(target)
    return likeness(pattern, target) + (_head(pattern) == _head(target)) + both_random / 10


def _head(term: Term) -> str:
    return term.name if isinstance(term, Op | Bind) else type(term).__name__


def call(name: str, values: Sequence[Define]) -> str:
    """The step that takes the library's theorem at these values."""
    whole, _, part = name.partition(".")
    changed = [value for value in values if str(value.head) != str(value.value)]
    families = ", ".join(f'"{value.head}": "{value.value}"' for value in changed if value.parameters)
    others = [f'{value.head}="{value.value}"' for value in changed if not value.parameters]
    arguments = [whole + f'["{part}"]' * bool(part), *["{" + families + "}"] * bool(families), *others]
    return f"use({', '.join(arguments)})"
