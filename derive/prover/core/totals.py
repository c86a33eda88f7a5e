"""A sum over one range, the expectation, an integral or a series, as one kind of thing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from derive.kernel import TRUTH, Fact, combine, conjunct, discharge, generalize, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, conjuncts, eq, ge, gt, negate
from derive.kernel.integration import between
from derive.kernel.nodes import ONE, ZERO, Node, NodeOp, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, for_all, opened, with_proofs
from derive.prover.core.outcomes import almost_surely, mean_of_sure, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import divide, has_fixed_range, is_closed, is_conditional, poly_of

Relation = Literal["eq", "ge", "gt"]


class Total(ABC):
    """An operator that is linear and monotone in a function: a sum over one range, or the expectation.

    A new kind gives the five members that are abstract here, and a row in `KINDS` and in `swapped`.
    """

    ends: tuple[Poly, ...]  # Those of its range, if that is finite.

    @property
    @abstractmethod
    def mass(self) -> Poly:
        """The total of 1."""

    @abstractmethod
    def inside(self, ctx: Context) -> tuple[Context, Node]:
        """A context about one term, and the variable that stands for its place."""

    @abstractmethod
    def total(self, var: Node, body: Poly) -> Poly: ...

    @abstractmethod
    def _lifted(self, ctx: Context, relation: Relation, fact: Fact, p: Poly) -> Fact | None:
        """From p in this relation to 0 inside: so is its total. Side conditions are proved here."""

    @abstractmethod
    def lift_identity(self, ctx: Context, var: Node, fact: Fact) -> Fact | None:
        """From p == 0, for any value of the variable: the total of p is 0."""

    def lift(self, ctx: Context, fact: Fact | None, p: Poly | None = None) -> Fact | None:
        """From p >= 0, p > 0 or p == 0 inside: the total of p is at least 0, or is 0."""
        if fact is None or (p is None and not fact.formula.args):
            return None
        p = fact.formula.args[0] if p is None else p
        if fact.formula is eq(p):
            return self._lifted(ctx, "eq", fact, p)
        return (weak := follows(ge(p), fact)) and self._lifted(ctx, "ge", weak, p)

    def lift_strictly(self, ctx: Context, fact: Fact | None, p: Poly) -> Fact | None:
        """From p > 0 inside: the total of p is above 0."""
        return self._lifted(ctx, "gt", fact, p) if fact and fact.formula is gt(p) else None

    def holds(self, atom: Node) -> bool:
        """Whether the atom is such a total, or is one once the order of summation is changed."""
        if not is_total(atom):
            return False
        return over(atom) == self or self._nested(atom) is not None

    def _nested(self, atom: Node) -> Node | None:
        if isinstance(self, Endless) or isinstance(over(atom), Endless):
            return None
        var, body = atom.args[-1].args
        inner = [a for a in next(iter(body.terms)) if self.holds(a)]
        movable = len(inner) == 1 and all(var not in end.free and is_closed(end) for end in self.ends)
        return inner[0] if movable and (self.ends or atom.op == "sum") else None

    def body_of(self, ctx: Context, atom: Node, var: Node) -> tuple[Poly, Fact] | None:
        """(f(var), the fact that the atom minus the total of f is 0)."""
        if over(atom) == self:
            return o.apply(atom.args[-1], as_poly(var)), TRUTH
        outer = over(atom)
        inner_ctx, index = outer.inside(ctx)
        merged = self.merge(inner_ctx, term := o.apply(atom.args[-1], as_poly(index)), var)
        if merged is None or merged.rest.terms:
            return None
        regrouped = outer.lift(ctx, merged.fact, term - self.total(var, merged.body))
        exchanged = swapped(ctx, outer, index, self, var, merged.body)
        if not regrouped or not exchanged:
            return None
        body = outer.total(index, merged.body)
        fact = follows(eq(as_poly(atom) - self.total(var, body)), regrouped, exchanged)
        return (body, fact) if fact else None

    def merge(self, ctx: Context, p: Poly, var: Node) -> Merged | None:
        body, rest, facts = ZERO, ZERO, []
        for monomial, c in p.terms.items():
            k = next((k for k, atom in enumerate(monomial) if self.holds(atom)), None)
            found = None if k is None else self.body_of(ctx, monomial[k], var)
            if k is None or found is None:
                rest += poly_of(monomial) * c
            else:
                weight = poly_of(monomial[:k] + monomial[k + 1 :]) * c
                body += weight * found[0]
                facts.append((weight, found[1]))
        return Merged(body, rest, combine(facts)) if facts else None


class Merged(NamedTuple):
    """`fact` says that a polynomial minus the total of `body`, minus `rest`, is 0."""

    body: Poly
    rest: Poly
    fact: Fact


@dataclass(frozen=True)
class RangeSum(Total):
    ends: tuple[Poly, ...]

    @property
    def mass(self) -> Poly:
        return self.ends[1] - self.ends[0]

    def inside(self, ctx: Context) -> tuple[Context, Node]:
        return ctx.for_each(*self.ends)

    def total(self, var: Node, body: Poly) -> Poly:
        return o.summation(self.ends[0], self.ends[1], o.function(var, body))

    def _lifted(self, ctx: Context, relation: Relation, fact: Fact, p: Poly, var: Node | None = None) -> Fact | None:
        (lo, hi), var = self.ends, var or self.inside(ctx)[1]
        name = {"eq": "sum_zero", "ge": "sum_nonnegative", "gt": "sum_positive"}[relation]
        return with_proofs(ctx, ctx.instance(name, a=lo, b=hi, f=o.function(var, p)), for_all(var, lo, hi, fact))

    def lift_identity(self, ctx: Context, var: Node, fact: Fact) -> Fact | None:
        return fact if fact.formula is TRUE else self._lifted(ctx, "eq", fact, fact.formula.args[0], var)


@dataclass(frozen=True)
class Mean(Total):
    ends: tuple[Poly, ...] = ()

    @property
    def mass(self) -> Poly:
        return ONE

    def inside(self, ctx: Context) -> tuple[Context, Node]:
        return usual_outcome(ctx)[:2]

    def total(self, var: Node, body: Poly) -> Poly:
        return o.expectation(o.function(var, body))

    def _lifted(self, ctx: Context, relation: Relation, fact: Fact, p: Poly) -> Fact | None:
        at = usual_outcome(ctx)
        if relation == "gt":
            sure = generalize(at.var, fact) if at.is_sure(fact) else None
            return with_proofs(ctx, ctx.instance("mean_positive", X=at.variable(p)), sure)
        if at.is_sure(fact):
            return mean_of_sure(ctx, at, p, fact)
        instance = ctx.instance("mean_almost_zero" if relation == "eq" else "mean_almost_nonnegative", X=at.variable(p))
        return with_proofs(ctx, instance, almost_surely(ctx, at, fact))

    def lift_identity(self, ctx: Context, var: Node, fact: Fact) -> Fact | None:
        if fact.formula is TRUE:
            return fact
        return with_proofs(
            ctx, ctx.instance("mean_zero", X=o.function(var, fact.formula.args[0])), generalize(var, fact)
        )


@dataclass(frozen=True)
class Endless(Total):
    """An integral or a series. It is monotone only where it converges."""

    place: Any  # The first argument of its atoms.
    ends: tuple[Poly, ...] = ()
    op: ClassVar[str]
    convergence: ClassVar[str]

    @abstractmethod
    def values(self, f: Node) -> dict[str, Any]:
        """The values for a lemma about this total of f."""

    @abstractmethod
    def holding(self, var: Node) -> Node:
        """That the variable is in the range."""

    @property
    def mass(self) -> Poly:
        """0 where it is infinite."""
        return ZERO

    def inside(self, ctx: Context) -> tuple[Context, Node]:
        if self not in (opened := _OPENED.of(ctx)):
            var = ctx.session.fresh(self.op == "series")
            opened[self] = inner, _ = ctx.assuming(self.holding(var)), var
            inner.bound = var
        return opened[self]

    def total(self, var: Node, body: Poly) -> Poly:
        return o.BUILD[self.op](self.place, o.function(var, body))

    def converges(self, var: Node, body: Poly) -> Node:
        return o.BUILD[self.convergence](self.place, o.function(var, body))

    def throughout(self, var: Node, fact: Fact | None) -> Fact | None:
        return fact and generalize(var, discharge(self.holding(var), fact))

    def vanishing(self, ctx: Context, var: Node, fact: Fact | None, p: Poly) -> Fact | None:
        """From p == 0 inside: the total of p converges, and is 0."""
        instance = ctx.instance(f"{self.op}_zero", **self.values(o.function(var, p)))
        return with_proofs(ctx, instance, self.throughout(var, fact))

    def _lifted(self, ctx: Context, relation: Relation, fact: Fact, p: Poly) -> Fact | None:
        var = self.inside(ctx)[1]
        if relation == "eq":
            both_facts, zero = self.vanishing(ctx, var, fact, p), eq(self.total(var, p))
            return TRUTH if zero is TRUE else both_facts and conjunct(both_facts, zero)
        name = f"{self.op}_{'nonnegative' if relation == 'ge' else 'positive'}"
        instance = ctx.instance(name, **self.values(o.function(var, p)), **self.example(relation))
        return with_proofs(ctx, instance, self.throughout(var, fact), ctx.prove(self.converges(var, p), NORMAL))

    def example(self, relation: Relation) -> dict[str, Poly]:
        return {}

    def lift_identity(self, ctx: Context, var: Node, fact: Fact) -> Fact | None:
        return None


@dataclass(frozen=True)
class SeriesFrom(Endless):
    op, convergence = "series", "summable"

    def values(self, f: Node) -> dict[str, Any]:
        return {"a": self.place, "f": f}

    def holding(self, var: Node) -> Node:
        return ge(as_poly(var) - self.place)


@dataclass(frozen=True)
class IntegralOver(Endless):
    op, convergence = "integral", "has_integral"

    @classmethod
    def between(cls, lo: Poly | None, hi: Poly | None) -> IntegralOver:
        x = o.fresh("#point", False, *filter(None, (lo, hi)))
        return cls(o.function(x, between(as_poly(x), lo, hi)))

    @property
    def span(self) -> tuple[Poly | None, Poly | None] | None:
        """The ends, where None is infinite, if the set is an open interval."""
        var, formula = self.place.args
        ends: dict[int, Poly] = {}
        for part in conjuncts(formula):
            slope, rest = divide(part.args[0], (var,)) if part.op == "gt" else (ZERO, ZERO)
            if slope.value not in (1, -1) or var in rest.free or slope.value in ends:
                return None
            ends[slope.value] = -rest * slope
        return ends.get(1), ends.get(-1)

    @property
    def mass(self) -> Poly:
        lo, hi = self.span or (None, None)
        return ZERO if lo is None or hi is None else hi - lo

    def inside(self, ctx: Context) -> tuple[Context, Node]:
        inner, var = super().inside(ctx)
        if ctx.session.samples and (span := self.span):
            ctx.session.samples.scatter(var, span)
        return inner, var

    def values(self, f: Node) -> dict[str, Any]:
        return {"S": self.place, "f": f}

    def holding(self, var: Node) -> Node:
        return o.apply(self.place, as_poly(var))

    def example(self, relation: Relation) -> dict[str, Poly]:
        """An interval inside the set, for a strict bound."""
        lo, hi = self.span or (None, None)
        lo = lo or (hi or ONE) - 1
        return {"y": lo, "z": hi or lo + 1} if relation == "gt" else {}


_OPENED: Memo[Endless, tuple[Context, Node]] = Memo()
KINDS: dict[NodeOp, Callable[[tuple[Any, ...]], Total]] = {
    "sum": RangeSum,
    "prod": RangeSum,
    "E": Mean,
    "integral": lambda args: IntegralOver(args[0]),
    "series": lambda args: SeriesFrom(args[0]),
}
MEAN = Mean()


def is_total(atom: Node) -> bool:
    return atom.op in KINDS and atom.op != "prod" and not is_conditional(atom)


def over(atom: Node) -> Total:
    """The total that the atom is. For a product, it is the sum over the same range."""
    return KINDS[atom.op](atom.args[:-1])


def swapped(ctx: Context, first: Total, i: Node, second: Total, j: Node, body: Poly) -> Fact | None:
    """That the first total of the second, minus the second of the first, is 0."""
    flipped = not first.ends
    if flipped:
        first, i, second, j = second, j, first, i
    f, (a, b) = o.function(i, o.function(j, body)), first.ends
    if second.ends:
        return ctx.instance("sum_swap", a=a, b=b, m=second.ends[0], n=second.ends[1], h=f)
    fact = ctx.instance("mean_sum", a=a, b=b, Z=f)
    return fact if flipped or not fact else combine([(-1, fact)])


def sum_outside(ctx: Context, f: Node, among: int = 1) -> Fact | None:
    """A sum comes out of the mean of f: the first of its factors that is one, if there are at most so many."""
    seed, body = opened(ctx, f)
    (monomial,) = body.terms if len(body.terms) == 1 else [()]
    sums = [atom for atom in monomial if atom.op == "sum" and has_fixed_range(atom, seed)]
    if not 0 < len(sums) <= among:
        return None
    index, term = opened(ctx, sums[0].args[2])
    terms = o.function(index, o.function(seed, divide(body, (sums[0],))[0] * term))
    return ctx.instance("mean_sum", a=sums[0].args[0], b=sums[0].args[1], Z=terms)


def operators_in(ctx: Context, p: Poly) -> list[Total]:
    """The totals that the polynomial holds: those that cover most of it first, and then the outer ones."""
    found: dict[Total, None] = {}
    level = [atom for atom in p.atoms() if not ctx.is_outer(atom)]
    while level := [atom for atom in level if is_total(atom)]:
        found.update((over(atom), None) for atom in level if all(map(is_closed, atom.args[:-1])))
        level = [inner for atom in level for inner in atom.args[-1].args[1].atoms()]
    return sorted(found, key=lambda total: -sum(map(total.holds, p.atoms())))


def members_of(ctx: Context, universal: Fact, index: Node | Poly) -> list[Fact]:
    """What a quantified fact says at an index in its range: comparisons, and further quantified facts.

    A comparison that holds under a condition is multiplied by the condition's indicator.
    """
    instance = specialize(universal, as_poly(index))
    if instance.formula.op == "or":
        denials = [ctx.prove(negate(part)) for part in instance.formula.args if part.height == 0]
        instance = resolve(instance, *filter(None, denials))
    return [fact for part in split(instance) if (fact := _without_condition(ctx, part))]


def _without_condition(ctx: Context, fact: Fact) -> Fact | None:
    if fact.formula.op != "or" or not fact.formula.args:
        return fact if fact.formula.op in ("ge", "gt", "eq", "all") else None
    main = max(fact.formula.args, key=lambda part: part.height)
    if main.op not in ("ge", "gt"):
        return None
    condition = both(*[negate(part) for part in fact.formula.args if part is not main])
    known = ctx.child()
    known.add(fact)
    return known.prove(ge(o.indicator(condition) * main.args[0]), LINEAR)
