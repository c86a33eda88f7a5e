"""The steps of a written proof that combine earlier ones: a theorem's instance, induction, and a chain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from derive import terms
from derive.kernel import (
    Certificate,
    Fact,
    KernelError,
    Problem,
    assume,
    cut,
    discharge,
    generalize,
    instantiate,
    resolve,
    specialize,
    split,
    weaken,
)
from derive.kernel import operators as o
from derive.kernel.conditioning import together
from derive.kernel.formulas import COMPARISONS, disjuncts, negate, within
from derive.kernel.lowering import OUTCOME, symbol_of
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import LINEAR, NORMAL, Context
from derive.prover.core.families import families
from derive.prover.core.goals import MAX_EFFORT
from derive.prover.core.induction import by_induction, step_hypothesis
from derive.prover.core.instances import instantiate_at
from derive.prover.core.simplex import follows
from derive.prover.core.structure import nodes_in, range_of
from derive.prover.scope import Scope, Shown
from derive.prover.theories.conditioning.freezing import averaged
from derive.prover.theories.conditioning.separation import sources_apart
from derive.prover.theories.conditioning.theorems import almost_applied, at_outcomes
from derive.prover.vector_functions import VectorFunction
from derive.terms import INT, REAL, Bind, InputError, Sym, Term, Type, op
from derive.terms.applying import value_at
from derive.terms.conditioning import GIVEN, at_values, holds_fixed, is_almost_sure
from derive.terms.variables import Replacement

STAGE_WORK = 500_000


def apply_theorem(
    scope: Scope, certificate: Certificate, values: Mapping[Sym, Replacement] | None = None
) -> Shown | None:
    """An earlier theorem at these values, if its hypotheses can be proved here."""
    named = {s: scope.symbols[s.name] for s in certificate.statement.symbols if s.name in scope.symbols}
    values = {
        symbol: value
        for symbol, value in {**named, **(values or {})}.items()
        if value != symbol or scope.is_witness(symbol)
    }
    values = {symbol: _as_replacement(symbol, value) for symbol, value in values.items()}
    spelled = {
        s: _of_a_vector(scope, s, value, values) for s, value in values.items() if s.type.dimension and callable(value)
    }
    table: o.Values = {
        symbol_of(symbol): spelled[symbol].named if symbol in spelled else _lower_value(scope, symbol, value)
        for symbol, value in values.items()
    }
    ctx, outcome = scope.ledger.everything(), scope.ledger.session.fresh()
    table = _at_one_outcome(scope, certificate.statement.symbols, values, table, outcome)
    try:
        instance = instantiate(certificate.fact, table)
    except KernelError:
        wrong = ", ".join(symbol.name for symbol in values if symbol.type.kind == "int")
        raise InputError(f"the theorem needs integers for {wrong}, and one value is not an integer") from None
    if GIVEN in values:
        conclusion = scope.ledger.session.within(STAGE_WORK, almost_applied, ctx, outcome, instance, MAX_EFFORT)
        scope.stuck_on = partial(str, f"its hypotheses, given {values[GIVEN]}")
    else:
        conclusion = _discharged(scope, certificate, instance, table, list(spelled.values()))
    if not conclusion:
        return None
    claim = at_values(certificate.statement.claim, values)
    means = [
        averaged(ctx, outcome, part)
        for part in split(conclusion)
        if part.formula.op in COMPARISONS and GIVEN not in values
    ]
    meaning, conclusion = (
        scope.lower(claim),
        generalize(outcome, conclusion) if outcome in conclusion.formula.free else conclusion,
    )
    ctx = ctx.child()
    for known in means if any(means) and all(means) else (conclusion, *means):
        ctx.add(known)
    is_averaged = GIVEN in values or holds_fixed(certificate.statement, values)
    if not (
        fact := ctx.entails(meaning.value) or scope.prove(ctx, meaning.value, MAX_EFFORT if is_averaged else NORMAL)
    ):
        scope.stuck_on = partial(str, claim)
        return None
    return scope.shown(claim, fact, scope.prove(ctx, meaning.defined, LINEAR))


def _discharged(
    scope: Scope, certificate: Certificate, instance: Fact, table: o.Values, functions: list[VectorFunction]
) -> Fact | None:
    ctx, proofs = scope.ledger.everything(), []
    for premise, name in Problem(certificate.statement).hypotheses.items():
        if premise in certificate.fact.hypotheses:
            forms = [o.substitute(premise, table)]
            for function in functions:
                forms.append(function.written_out(ctx, forms[-1]))
            goal = forms.pop()
            scope.stuck_on = partial(_hypothesis, scope, ctx, name, goal)  # Beforehand, as the time may run out.
            if not (proof := scope.prove(ctx, goal, MAX_EFFORT)):
                return None
            for function in reversed(functions):
                if not (proof := function.converted(ctx, forms.pop(), proof, back=True)):
                    return None
            proofs.append(proof)
    scope.stuck_on = lambda: None
    fact: Fact | None = cut(instance, *proofs)
    for function in functions:
        fact = fact and function.converted(ctx, fact.formula, fact, back=False)
    for function in functions:
        fact = fact and function.realized(ctx, fact)
    return fact


def _hypothesis(scope: Scope, ctx: Context, name: str | None, goal: Node) -> str:
    """One with no name comes from a type, or says that a mean is finite."""
    return f"its hypothesis {name or scope.obstacle(ctx, goal)}"


def _at_one_outcome(
    scope: Scope, symbols: Sequence[Sym], values: Mapping[Sym, Replacement], table: o.Values, outcome: Node
) -> o.Values:
    """A theorem on random variables has its fixed names at one outcome, where their values are random.

    Its random names are then taken given the information, or else with the variables in those values held there.
    """
    ctx, random = scope.ledger.everything(), [symbol_of(symbol) for symbol in symbols if symbol.type.random]
    fixed = {name: value for name, value in table.items() if name not in (*random, symbol_of(GIVEN))}
    if GIVEN not in values and not (random and any(OUTCOME in value.free for value in fixed.values())):
        return table
    moved: dict[Node, Any] = {name: o.substitute(value, {OUTCOME: as_poly(outcome)}) for name, value in fixed.items()}  # type: ignore[type-var]
    if GIVEN in values:
        information: Any = table[symbol_of(GIVEN)]
        drawn = partial(o.draw, information, o.apply(information, as_poly(outcome)))
        return moved | {name: at_outcomes(ctx, name, table.get(name), drawn) for name in random}  # type: ignore[arg-type]
    if _reads_other_members(ctx, fixed, [table[name] for name in random if name in table]):
        return moved | {name: table[name] for name in random if name in table}
    members = (node for value in moved.values() for node in nodes_in(value) if node.op == "at")
    names = {member.args[0] for member in members if member.args[-1].atom is outcome}
    held = {name: at_outcomes(ctx, name, None, lambda _: as_poly(outcome)) for name in names}
    return moved | {name: o.substitute(table[name], held) for name in random if name in table}  # type: ignore[type-var]


def _reads_other_members(ctx: Context, fixed: o.Values, random: list[Any]) -> bool:
    """Whether the random names read the same families as the fixed ones, but only members independent of theirs."""
    held = [value for value in fixed.values() if OUTCOME in value.free]
    if not any(families(x) & families(y) for x in held for y in random):
        return False
    places: list[Node] = []

    def body(value: Any, left: int) -> Poly:
        while not isinstance(value, Poly) and (not left or not isinstance(value.args[1], Poly)):
            places.append(ctx.session.fresh(value.args[0].integer))
            value = o.apply(value, as_poly(places[-1]))
        return o.apply(value, as_poly(OUTCOME)) if left else value

    x, y = (o.function(OUTCOME, together(*[body(value, k) for value in side])) for k, side in enumerate((held, random)))
    return sources_apart(ctx, x, y, frozenset(places)) is not None


def instance_at(scope: Scope, general: Bind, value: Term) -> Shown | None:
    """A "for all" that holds here, at the value. What is not known to be in range stays as a condition."""
    ctx = scope.ledger.everything()
    fact = scope.prove(ctx, scope.lower(general).value, NORMAL)
    if not fact or fact.formula.op != "all":
        return None
    point = scope.lower(value).value
    instance = specialize(fact, o.BUILD["vector"](point) if value.shape else point)
    body = disjuncts(scope.lower(value_at(general.body, {general.var: value})).value)
    in_range = [scope.prove(ctx, negate(part), NORMAL) for part in disjuncts(instance.formula) if part not in body]
    return scope.shown(terms.TRUE, resolve(instance, *filter(None, in_range)), None)


def induct(scope: Scope, variable: Sym, start: Term, claim: Term, base: Shown, step: Shown) -> Shown:
    """The claim for every value of the variable from `start` on. `step` is as `leave` gives it."""
    general = Bind("all", Sym(variable.name, INT), start, None, terms.TRUE, claim)
    if base.supposed or step.supposed:
        return scope.suppose(general)
    var, first, formula = symbol_of(variable), scope.lower(start).value, scope.lower(claim).value
    fresh = scope.ledger.session.fresh(integer=True)
    formula = o.substitute(formula, {var: as_poly(fresh)})
    hypothesis = step_hypothesis(fresh, first, formula)
    ctx = scope.ledger.alone(step.fact)
    ctx = ctx.assuming(hypothesis)
    for universal in ctx.universals[:1]:
        instantiate_at(ctx, universal, as_poly(fresh))
    following = scope.prove(ctx, o.substitute(formula, {fresh: as_poly(fresh) + 1}), NORMAL)
    if not following:
        raise KernelError("the step does not lead from the claim to the next")
    # 2**n is exp(n*log(2)), which at n = 1 has another form than 2**1.
    at_start = o.substitute(formula, {fresh: first})
    began = base.fact if base.fact.formula is at_start else scope.prove(scope.ledger.alone(base.fact), at_start, NORMAL)
    if not began:
        raise KernelError("the base is not the claim at the start")
    fact = by_induction(ctx, fresh, first, formula, began, following)
    return scope.restated(general, fact, tuple(dict.fromkeys(base.used + step.used)))


def join_links(scope: Scope, steps: Sequence[Shown]) -> Shown:
    """The ends of a chain, from its links."""
    links: list[Any] = [step.claim for step in steps]
    first, relation, fact = links[0].args[0], "eq", None
    almost_surely = any(map(is_almost_sure, links))
    for step, link in zip(steps, links, strict=True):
        relation = link.name if relation == "eq" or link.name in ("lt", "gt") else relation
        claim = op("equal" if first.shape or link.args[1].shape else relation, first, link.args[1])
        goal, known = scope.lower(claim).value, [*filter(None, [fact]), step.fact]
        fact = _joined_almost_surely(scope, goal, known) if almost_surely else _joined(goal, known)
        if not fact:
            raise KernelError(f"the links do not give {claim}")
    used = tuple(dict.fromkeys(name for step in steps for name in step.used))
    return Shown(claim, fact, None, used, any(step.supposed for step in steps))  # type: ignore[arg-type]


def _joined(goal: Node, links: list[Fact]) -> Fact | None:
    """By linear arithmetic, on each entry where the links are between vectors or matrices."""
    if goal.op != "all" or not (ends := range_of(goal)):
        return follows(goal, *links)
    var = o.fresh("#entry", True, goal, *[part for link in links for part in (link.formula, *link.hypotheses)])
    inside, body = within(as_poly(var), *ends), o.apply(goal.args[0], as_poly(var))
    ranges = split(assume(inside))
    entries = [resolve(specialize(link, as_poly(var)), *ranges) for link in links if link.formula.op == "all"]
    fact = _joined(resolve(assume(body), *ranges).formula, entries)
    return fact and generalize(var, weaken(discharge(inside, fact), body))


def _joined_almost_surely(scope: Scope, goal: Node, links: list[Fact]) -> Fact | None:
    sure = [generalize(OUTCOME, link) if OUTCOME in link.formula.free else link for link in links]
    known = scope.ledger.alone(*[assume(link.formula) for link in sure])
    fact = scope.prove(known, goal, NORMAL) or scope.prove(known.child(), goal, MAX_EFFORT)
    return fact and cut(fact, *sure)


def _lower_value(scope: Scope, symbol: Sym, value: Replacement) -> Poly | Node:
    shape = symbol.type.shape
    parameters = [Sym(f"parameter {k}", REAL if axis == "reals" else INT) for k, axis in enumerate(shape)]
    if shape and isinstance(value, Sym):
        value = partial(op, "at", value)
    body = scope.lower(value(*parameters) if callable(value) else value).value
    for var in reversed([*map(symbol_of, parameters), *[OUTCOME] * symbol.type.random]):
        body = o.function(var, body)
    return body


def _of_a_vector(scope: Scope, symbol: Sym, value: Any, values: Mapping[Sym, Replacement]) -> VectorFunction:
    size, fresh = terms.substitute(symbol.type.dimension or terms.ZERO, values), scope.ledger.session.fresh
    place, index = symbol.type.shape.index("reals"), fresh(integer=True)
    parameters = [
        Sym(f"parameter {k}", Type(shape=(size,)) if k == place else INT) for k in range(len(symbol.type.shape))
    ]
    body = scope.lower(value(*[op("point", x) if x.shape else x for x in parameters])).value
    if OUTCOME in body.free:
        raise InputError(f"{symbol} is a fixed function of a vector, so its value must not be random")
    arguments = tuple(fresh(integer=k != place) for k in range(len(parameters)))
    entries = o.function(index, o.coordinate(as_poly(arguments[place]), as_poly(index)))
    given = {symbol_of(x): entries if x.shape else as_poly(var) for x, var in zip(parameters, arguments, strict=True)}
    name = variable(symbol.name, False, len(arguments), serial=index.args[1])
    return VectorFunction(name, arguments, place, o.floor(scope.lower(size).value), o.substitute(body, given))


def _as_replacement(symbol: Sym, value: Replacement) -> Replacement:
    rank = len(value.type.shape) if isinstance(value, Sym) else len(symbol.type.shape) if callable(value) else 0
    if rank != len(symbol.type.shape):
        raise InputError(f"{symbol} has {len(symbol.type.shape)} indices in the theorem, and {value} has {rank}")
    return value
