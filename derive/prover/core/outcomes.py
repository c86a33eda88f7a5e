"""Reasoning at one outcome, where events of probability 1 may be taken to hold."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

from derive.kernel import TRUTH, Fact, assume, conjoin, cut, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, either, eq, ge, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, Rational, as_poly, linear, variable
from derive.prover.core.context import LINEAR, Context, with_proofs
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.null_events import Almost, concluded_almost, restated, stated_in, throughout
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import is_chance, leaves_of_logic, nodes_in, range_of, varying_part

MAX_INDICATORS = 4
_ANY = variable("#any", serial=1)
_STATED: Memo[tuple[Fact, Node], list[Almost]] = Memo()


class AtOutcome(NamedTuple):
    """`ctx` assumes `events`, which are about the outcome `var` and hold almost surely."""

    ctx: Context
    var: Node
    events: tuple[Almost, ...] = ()

    @builtins.property
    def usual(self) -> Node:
        return both(*[almost.event for almost in self.events])

    def mean(self, p: Poly) -> Poly:
        return o.expectation(o.function(self.var, p))

    def chance(self, event: Node) -> Poly:
        return self.mean(o.indicator(event))

    def variable(self, p: Poly) -> Node:
        return o.function(self.var, p)

    def property(self, event: Node) -> Node:
        """The event, as the value of a lemma's random property."""
        return o.function(self.ctx.session.fresh(), o.function(self.var, event))

    def is_sure(self, fact: Fact) -> bool:
        return not any(self.var in hypothesis.free for hypothesis in fact.hypotheses)


def any_outcome(ctx: Context) -> AtOutcome:
    return AtOutcome(*ctx.at_any_outcome())


def usual_outcome(ctx: Context) -> AtOutcome:
    return ctx.cached(_outermost_usual_outcome) or any_outcome(ctx)


def _outermost_usual_outcome(ctx: Context) -> AtOutcome | None:
    return ctx.session.once(_usual_outcome, _usual_outcome, ctx)


def _usual_outcome(ctx: Context) -> AtOutcome | None:
    if not any(states_an_event(formula) or _mentions_a_law(formula) for formula in ctx.known):
        return None
    plain = any_outcome(ctx)
    found = (*stated_events(ctx, plain.var), *_null_events(ctx, plain))
    events = tuple({almost.event: almost for almost in found}.values())
    return AtOutcome(plain.ctx.assuming(*[almost.event for almost in events]), plain.var, events) if events else None


def stated_events(ctx: Context, outcome: Node) -> Iterator[Almost]:
    """What the hypotheses say to hold almost surely, but for the instances of what they say throughout a range."""
    settle(ctx)
    table, covered = _STATED.of(ctx.session), set[Node]()
    for fact in [fact for fact in (*ctx.universals, *ctx.clauses, *ctx.comparisons) if states_an_event(fact.formula)]:
        if fact.hypotheses and (fact.formula in fact.hypotheses or covered.isdisjoint(fact.hypotheses)):
            if (fact, outcome) not in table:
                (alone := ctx.emptied()).add(fact)
                table[fact, outcome] = list(stated_in(alone, outcome, fact, partial(null_event, outcome)))
            yield from table[fact, outcome]
            if table[fact, outcome] and fact.formula.op == "all" and fact.formula in fact.hypotheses:
                covered.add(fact.formula)


def null_event(outcome: Node, ctx: Context, fact: Fact) -> Iterator[Almost]:
    if fact.hypotheses and (event := event_of(outcome, fact.formula)):
        yield Almost(event, partial(restated, ctx, outcome, event, fact))


@lru_cache(maxsize=5_000)
def event_of(outcome: Node, formula: Node) -> Node | None:
    """The event that a comparison says to hold almost surely."""
    if formula.op not in ("eq", "ge") or not all(len(m) == 1 and is_chance(m[0]) for m in formula.args[0].terms if m):
        return None
    for sign in (1, -1) if formula.op == "eq" else (1,):
        if (found := _as_bound(outcome, formula.args[0] * sign)) and found[1] == ZERO:
            return negate(found[0])
    return None


@lru_cache(maxsize=5_000)
def states_an_event(formula: Node) -> bool:
    return any(event_of(_ANY, part) for part in leaves_of_logic(formula))


def mean_of_sure(ctx: Context, at: AtOutcome, p: Poly, fact: Fact | None) -> Fact | None:
    """From p >= 0, or p == 0, at every outcome: the same of its mean."""
    if fact is None:
        return None
    name = "mean_zero" if fact.formula is eq(p) else "mean_nonnegative"
    instance = ctx.instance(name, X=at.variable(p))
    return with_proofs(ctx, instance, generalize(at.var, fact))


def integrable_as(ctx: Context, var: Node, p: Poly, q: Poly, same: Fact, finite: Fact | None = TRUTH) -> Fact | None:
    """That p is integrable, as q is. They are the same at the outcome `var`, which is any."""
    equal = follows(eq(p - q), same)
    instance = ctx.instance("integrable_equal", X=o.function(var, p), Y=o.function(var, q))
    return equal and with_proofs(ctx, instance, generalize(var, equal), finite)


def almost_surely(ctx: Context, at: AtOutcome, fact: Fact | None) -> Fact | None:
    """From a fact at the usual outcome: that its negation has probability 0."""
    if fact is None:
        return None
    whole = conjoin(*[assume(almost.event) for almost in at.events])
    return concluded_almost(ctx, at.var, cut(fact, whole) if len(at.events) > 1 else fact, at.events)


def _vanishing(ctx: Context, at: AtOutcome, p: Poly, *facts: Fact | None) -> Fact | None:
    """That the mean of p, which is nonnegative, is 0, from facts that bound it by 0."""
    known = ctx.child()
    for fact in (*facts, mean_of_sure(ctx, at, p, at.ctx.prove(ge(p), LINEAR))):
        known.add(fact)
    return known.entails(eq(at.mean(p)))


def as_bound(at: AtOutcome, p: Poly) -> tuple[Node, Poly, Rational] | None:
    """(A, b, c) with c > 0, such that p is c*(b - P(A))."""
    return _as_bound(at.var, p)


def _as_bound(outcome: Node, p: Poly) -> tuple[Node, Poly, Rational] | None:
    body = linear((c, _inside(outcome, m)) for m, c in p.terms.items() if is_weighted_chance(m))
    atoms = body.atoms()
    if not 0 < len(atoms) <= MAX_INDICATORS:
        return None
    cases: dict[Rational, list[Node]] = {}
    for truths in product((True, False), repeat=len(atoms)):
        true = {atom for atom, truth in zip(atoms, truths, strict=True) if truth}
        value = sum(c for monomial, c in body.terms.items() if true.issuperset(monomial))
        cases.setdefault(value, []).append(both(*[a.args[0] if a in true else negate(a.args[0]) for a in atoms]))
    if len(cases) != 2:
        return None
    low, high = sorted(cases)
    event = either(*cases[low]) if len(cases[low]) <= len(cases[high]) else negate(either(*cases[high]))
    return event, p * (1 / (high - low)) + o.expectation(o.function(outcome, o.indicator(event))), high - low


def is_weighted_chance(monomial: tuple[Node, ...]) -> bool:
    return sum(map(is_chance, monomial)) == 1 and all(is_chance(a) or a.op == "indicator" for a in monomial)


def _inside(outcome: Node, monomial: tuple[Node, ...]) -> Poly:
    return o.product(o.apply(a.args[0], as_poly(outcome)) if a.op == "E" else as_poly(a) for a in monomial)


def _null_events(ctx: Context, at: AtOutcome, about: Node | None = None) -> Iterator[Almost]:
    """The events to which a law gives probability 1, such as that a variable takes one of the values that it lists."""
    settle(ctx)
    covered: set[Node] = set()
    for universal in list(ctx.universals):
        if _mentions_a_law(universal.formula) and (about is None or about in universal.formula.free):
            for found in _null_throughout(ctx, at, universal):
                covered |= universal.hypotheses
                yield found
    facts = [fact for fact in ctx.comparisons if fact.hypotheses and _mentions_a_law(fact.formula)]
    facts = [fact for fact in facts if covered.isdisjoint(fact.hypotheses)]
    equations = [fact.formula.args[0] for fact in facts if _fixes_a_chance(fact.formula)]
    values: dict[Poly, list[Poly]] = {}
    misses = []
    for p in (p for p in equations if about is None or about in p.free):
        body = linear((c, o.apply(m[0].args[0], as_poly(at.var)) if m else ONE) for m, c in p.terms.items())
        misses += [body, -body]
    for hit in (o.apply(mean.args[0], as_poly(at.var)) for fact in facts for mean in _chances_of_values(fact.formula)):
        if about is None or about in hit.free:
            values.setdefault(o.primitive(varying_part(hit.atoms()[0].args[0].args[0], at.var))[1], []).append(hit)
    misses += [1 - linear((1, p) for p in dict.fromkeys(group)) for group in values.values() if len(group) > 1]
    for miss in dict.fromkeys(misses):
        if (event := _where_zero(miss)) and ctx.entails(ge(-at.mean(miss))):
            unusual = o.indicator(negate(event))
            bound = mean_of_sure(ctx, at, miss - unusual, at.ctx.prove(ge(miss - unusual), LINEAR))
            if bound and (null := _vanishing(ctx, at, unusual, bound)):
                yield Almost(event, partial(restated, ctx, at.var, event, null))


@lru_cache(maxsize=5_000)
def _mentions_a_law(formula: Node) -> bool:
    if formula.op == "all" and not formula.args[0].args[0].integer and formula.args[0].args[1].op == "eq":
        return False  # That two variables have one law fixes no chance.
    if formula.op in ("all", "or", "and"):
        return any(map(_mentions_a_law, formula.args[0].args[1:] if formula.op == "all" else formula.args))
    return not states_an_event(formula) and bool(_fixes_a_chance(formula) or _chances_of_values(formula))


def _chances_of_values(formula: Node) -> list[Node]:
    """The probabilities in an equation that a variable takes a value which does not depend on an index."""
    means = [atom for atom in formula.args[0].atoms() if atom.op == "E"] if formula.op == "eq" else []
    tests = [(mean, hit.args[0]) for mean in means if (hit := mean.args[0].args[1].atom) and hit.op == "indicator"]
    return [mean for mean, test in tests if test.op == "eq" and len(test.args[0].atoms()) == 1]


def _fixes_a_chance(formula: Node) -> bool:
    if formula.op not in ("eq", "ge"):
        return False
    p = formula.args[0]
    return (formula.op == "eq" or p.terms.get((), 0) <= 0) and all(
        len(m) == 1 and is_chance(m[0]) for m in p.terms if m
    )


def _where_zero(miss: Poly) -> Node | None:
    """The event on which a polynomial in indicators is 0, unless it can be negative with only one of them true."""
    atoms, cases = miss.atoms(), []
    for truths in product((0, 1), repeat=len(atoms)) if len(atoms) <= MAX_INDICATORS else ():
        true = {atom for atom, truth in zip(atoms, truths, strict=True) if truth}
        value = sum(c for monomial, c in miss.terms.items() if true.issuperset(monomial))
        if value < 0 and len(true) < 2:
            return None
        if value == 0:
            exclusive = all(atom.args[0].op == "eq" for atom in atoms) and true
            cases.append(both(*[a.args[0] if a in true else TRUE if exclusive else negate(a.args[0]) for a in atoms]))
    return either(*cases) if cases else None


def _null_throughout(ctx: Context, at: AtOutcome, universal: Fact) -> Iterator[Almost]:
    if not (ends := range_of(universal.formula)):
        return
    inner, var = ctx.for_each(*ends)
    instantiate_at(inner, universal, as_poly(var))
    here = any_outcome(inner)
    for each in _null_events(inner, here, var):
        event = o.substitute(each.event, {here.var: as_poly(at.var)})
        yield throughout(ctx, at.var, var, *ends, each._replace(event=event))


def rewritten(ctx: Context, p: Poly, var: Node, change: Callable[[Node], Poly | None]) -> Poly:
    """p, with `change` applied to the outermost atoms that hold the variable and for which it has a value."""
    return _changed(ctx, p, lambda term: var in term.free, change)


def _changed(ctx: Context, term: Any, affected: Callable[[Any], bool], change: Callable[[Node], Poly | None]) -> Any:
    if not affected(term):
        return term
    if isinstance(term, Poly):
        factors = {atom: as_poly(_changed(ctx, atom, affected, change)) for atom in term.atoms()}
        return linear((c, o.product(factors[atom] for atom in monomial)) for monomial, c in term.terms.items())
    if (changed := change(term)) is not None or term.op == "var":
        return as_poly(term) if changed is None else changed
    if term.op == "function":
        inner = ctx.session.fresh(term.args[0].integer)
        return o.function(inner, _changed(ctx, o.apply(term, as_poly(inner)), affected, change))
    return o.BUILD[term.op](*[_changed(ctx, arg, affected, change) for arg in term.args])


def with_atom(ctx: Context, p: Poly, atom: Node, value: Poly) -> Poly:
    return _changed(ctx, p, lambda term: atom in nodes_in(term), lambda other: value if other is atom else None)
