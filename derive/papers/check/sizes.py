"""Gives each axis of each vector and matrix a size of its own, but for those that the formulas force to agree.

With one size for all, an `n` by `p` matrix would be square, and `XᵀX = I` would give `XXᵀ = I`. Without an identity or
an inverse that does no harm, as all could be padded with zeros.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import count

from derive.papers.math.values import DIMENSION
from derive.terms import INT, Bind, Op, Sym, Term, subterms

Axes = list[Hashable]
_SQUARE = ("inv", "det", "trace", "psd", "pd")
_SAME_SHAPE = ("add", "neg", "mul", "div", "if", "E", "equal", "inner")


def with_own_sizes(terms: Sequence[Term]) -> list[Term]:
    if not any(
        isinstance(part, Op) and part.name in ("eye", "inv", "det") for term in terms for part in subterms(term)
    ):
        return list(terms)
    sizes = _Sizes()
    return [build() for build in [sizes.visit(term)[1] for term in terms]]


class _Sizes:
    def __init__(self) -> None:
        self.parents: dict[Hashable, Hashable] = {}
        self.names: dict[Hashable, Sym] = {}
        self.serials = count()

    def root(self, axis: Hashable) -> Hashable:
        return self.root(self.parents[axis]) if axis in self.parents else axis

    def join(self, first: Axes, second: Axes) -> None:
        for one, other in zip(first, second, strict=False):
            if self.root(one) != self.root(other):
                self.parents[self.root(one)] = self.root(other)

    def size(self, axis: Hashable) -> Sym:
        return self.names.setdefault(self.root(axis), Sym(DIMENSION.name + "′" * len(self.names), INT))

    def visit(self, term: Term) -> tuple[Axes, Callable[[], Term]]:
        """The term's axes, and a way to build it anew once all sizes are known."""
        if isinstance(term, Sym):
            axes: Axes = [(term, k) for k in range(term.shape.count(DIMENSION))]
            indices = term.shape[: len(term.shape) - len(axes)]
            return axes, lambda: Sym(term.name, replace(term.type, shape=(*indices, *map(self.size, axes))))
        if isinstance(term, Bind):
            return self.binder(term)
        if not isinstance(term, Op):
            return [], lambda: term
        if term.name == "eye":
            serial = next(self.serials)
            return [serial, serial], lambda: Op("eye", (self.size(serial),))
        parts = [self.visit(part) for part in term.args]
        axes = self.operator(term, [each for each, _ in parts])
        return axes if term.shape else [], lambda: Op(term.name, tuple(build() for _, build in parts))

    def operator(self, term: Op, parts: list[Axes]) -> Axes:
        first = next(filter(None, parts), [])
        if term.name in _SAME_SHAPE:
            for other in parts:
                self.join(first, other)
        elif term.name in _SQUARE:
            self.join(first[:1], first[1:])
        elif term.name == "matmul":
            self.join(first[-1:], parts[1])
            return first[:-1] + parts[1][1:]
        elif term.name in ("at", "entry") and (places := len(parts[0]) - len(term.shape)) > 0:
            self.join(parts[0], list(term.args[-places:]))
        return first[::-1] if term.name == "transpose" else first + parts[1] if term.name == "outer" else first

    def binder(self, term: Bind) -> tuple[Axes, Callable[[], Term]]:
        lo, hi = (self.visit(end)[1] if end else lambda: None for end in (term.lo, term.hi))
        var, condition, (axes, body) = map(self.visit, (term.var, term.condition, term.body))

        def build() -> Term:
            end = self.size(term.var) if term.name == "array" else hi()
            return Bind(term.name, var[1](), lo(), end, condition[1](), body())  # type: ignore[arg-type]

        return [term.var, *axes] if term.name == "array" else axes if term.shape else [], build
