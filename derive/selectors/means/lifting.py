"""Takes the means out of a claim. Each becomes a name, which stands for an estimate or for an end of its interval.

The terms made here are for the batch evaluator. Its batch axis runs over the samples, and its axis of outcomes
over the selector's answers to one sample and over the indices of a mean such as `P(jhat == j)`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from derive.selectors.guarantee import NAMES, names_in
from derive.selectors.means.enclosures import Ends, Uncertain, decide, enclose
from derive.selectors.means.rewriting import MEANS, in_plain_means, tolerant
from derive.terms import (
    ZERO,
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    Type,
    free_symbols,
    indicator,
    op,
    substitute,
)

_OUTCOME = Type("int", random=True)
# What a law must say about its support, for the range of a mean: the ends of each column, and the largest deviation.
LEAST, MOST = (Sym(f"the {word} loss", NAMES["R"].type) for word in ("least", "greatest"))
WIDEST = Sym("the widest deviation")


@dataclass(frozen=True)
class LiftedMean:
    """`body` averages to the mean if the inner ones are at their estimates, and `ends` bound it if they are in their
    intervals. Whatever the sample, it lies within `limits`. It can be estimated after `level` passes over samples."""

    written: Term
    name: str
    indices: tuple[Sym, ...]
    sizes: tuple[Term, ...]
    body: Term
    ends: Ends | None
    limits: Ends
    level: int
    is_conditional: bool
    is_chance: bool


class LiftedClaim:
    """`drawn` are the names that change with the sample. A claim `is_sure` if one of them is outside every mean over
    samples: it must then hold for each sample."""

    def __init__(self, claim: Term, drawn: Collection[str], is_randomised: bool) -> None:
        self.drawn, self.means = drawn, list[LiftedMean]()
        self.plain = in_plain_means(claim, is_randomised)
        self._uncertain: dict[Sym, Callable[..., Ends]] = {}
        self._lifted: dict[tuple[Term, tuple[Term, ...]], Term] = {}
        outer = self._lift(self.plain, {})
        self.claim = _by_outcome(tolerant(outer))
        self.surely, self.possibly = map(_by_outcome, decide(tolerant(outer), self._uncertain))
        is_relation = isinstance(outer, Op) and outer.name in ("le", "lt", "ge", "gt", "eq", "ne")
        self.sides = tuple(map(_by_outcome, outer.args)) if isinstance(outer, Op) and is_relation else ()
        way = -1 if isinstance(outer, Op) and outer.name in ("ge", "gt") else 1
        self.gap = op("add", self.sides[::way][1], op("neg", self.sides[::way][0])) if self.sides else ZERO
        conditional = {mean.name for mean in self.means if mean.is_conditional}
        self.is_sure = bool(names_in(outer) & {*drawn, *conditional})
        chances = (mean for mean in self.means if mean.is_chance and not mean.indices and not mean.level)
        # The first event whose chance is taken, if it has no means in it. How near it comes steers a search.
        self.event = next((mean.body.args[0] for mean in chances if isinstance(mean.body, Op) and not mean.ends), None)
        self.repeats = bool(conditional)
        self.passes = self._level(outer) + self.is_sure
        self.reads_losses = any("L" in names_in(term) for term in (outer, *(mean.body for mean in self.means)))

    def _level(self, term: Term) -> int:
        names = names_in(term)
        return max((mean.level + (not mean.is_conditional) for mean in self.means if mean.name in names), default=0)

    def _lift(self, term: Term, sizes: dict[Sym, Term | None]) -> Term:
        """`sizes` has a number that each enclosing variable stays below."""
        if isinstance(term, Bind):
            largest = {NAMES["jhat"]: NAMES["M"], NAMES["jstar"]: NAMES["M"]} | {v: s for v, s in sizes.items() if s}
            lo, hi = (end and self._lift(end, sizes) for end in (term.lo, term.hi))
            inner = {**sizes, term.var: hi and substitute(hi, largest)}
            return replace(
                term, lo=lo, hi=hi, condition=self._lift(term.condition, inner), body=self._lift(term.body, inner)
            )
        if not isinstance(term, Op):
            return term
        if term.name not in MEANS:
            return Op(term.name, tuple(self._lift(arg, sizes) for arg in term.args))
        used = {var: size for var, size in sizes.items() if var in free_symbols(term)}
        shape = tuple(size for size in used.values() if size and names_in(size) <= {"n", "M"})
        if len(shape) < len(used):
            raise InputError(f"{term} cannot be tested: the variables around it must run over ranges set by n and M")
        if (term, shape) not in self._lifted:
            self._lifted[term, shape] = self._add(term, tuple(used), shape, sizes)
        return self._lifted[term, shape]

    def _add(
        self, mean: Op, variables: tuple[Sym, ...], shape: tuple[Term, ...], sizes: dict[Sym, Term | None]
    ) -> Term:
        is_chance, is_conditional = mean.name.startswith("P"), mean.name.endswith("given")
        part = self._lift(mean.args[0], sizes)
        body, name = tolerant(indicator(part) if is_chance else part), f"mean {len(self.means)}"
        is_nested = any(symbol in self._uncertain for symbol in free_symbols(body))
        over_samples = not mean.operators.isdisjoint(("E", "P"))
        limits = enclose(tolerant(mean), _support(self.drawn if over_samples else {"jhat"}))
        indices = {var: Sym(f"index {k}", _OUTCOME) for k, var in enumerate(variables)}

        def finished(term: Term) -> Term:
            return _by_outcome(substitute(term, indices))

        low, high = map(finished, enclose(body, self._uncertain))
        least, most = map(finished, limits)
        ends = (low, high) if is_nested else None
        self.means.append(
            LiftedMean(
                mean,
                name,
                variables,
                shape,
                finished(body),
                ends,
                (least, most),
                self._level(body),
                is_conditional,
                is_chance,
            )
        )

        def member(label: str, *places: Term) -> Term:
            symbol = Sym(label, Type(shape=shape))
            return op("at", symbol, *places) if places else symbol

        self._uncertain[Sym(name, Type(shape=shape))] = lambda *at: (
            member(f"{name} low", *at),
            member(f"{name} high", *at),
        )
        return member(name, *variables)


def _by_outcome(term: Term) -> Term:
    return substitute(term, {NAMES["jhat"]: Sym("jhat", _OUTCOME)})


def _support(drawn: Collection[str]) -> Uncertain:
    def column(*indices: Term) -> Ends:
        return op("at", LEAST, indices[-1]), op("at", MOST, indices[-1])

    ends: dict[str, Callable[..., Ends]] = {"L": column, "Rhat": column, "R": column, "delta": lambda: (ZERO, WIDEST)}
    ends |= dict.fromkeys(("jhat", "jstar"), lambda: (ZERO, NAMES["M"]))
    return {NAMES[name]: ends[name] for name in drawn}
