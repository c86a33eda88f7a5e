"""The steps of a written proof that combine earlier ones: a theorem's instance, induction, and a chain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from derive import terms
from derive.kernel import (
    Certificate,
    KernelError,
    Problem,
    cut,
    instantiate,
    resolve,
    specialize,
)
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, negate
from derive.kernel.lowering import OUTCOME, symbol_of
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL
from derive.prover.core.goals import MAX_EFFORT
from derive.prover.core.induction import by_induction, step_hypothesis
from derive.prover.core.instances import instantiate_at
from derive.prover.core.simplex import follows
from derive.prover.scope import Scope, Shown
from derive.terms import INT, REAL, Bind, InputError, Sym, Term, op
from derive.terms.applying import value_at
from derive.terms.variables import Replacement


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
    table = {symbol_of(symbol): _lower_value(scope, symbol, value) for symbol, value in values.items()}
    try:
        instance = instantiate(certificate.fact, table)
    except KernelError:
        wrong = ", ".join(symbol.name for symbol in values if symbol.type.kind == "int")
        raise InputError(f"the theorem needs integers for {wrong}, and one value is not an integer") from None
    ctx, proofs = scope.ledger.everything(), []
    for premise, name in Problem(certificate.statement).hypotheses.items():
        if premise in certificate.fact.hypotheses:
            if not (proof := scope.prove(ctx, goal := o.substitute(premise, table), MAX_EFFORT)):
                missing = f"its hypothesis {name or ''}: {scope.obstacle(ctx, goal)}".replace(" :", ":")
                scope.stuck_on = partial(str, missing)
                return None
            proofs.append(proof)
    claim = terms.substitute(certificate.statement.claim, values)
    conclusion, meaning = cut(instance, *proofs), scope.lower(claim)
    ctx = ctx.child()
    ctx.add(conclusion)
    if not (fact := scope.prove(ctx, meaning.value, NORMAL)):
        scope.stuck_on = partial(str, claim)
        return None
    return scope.shown(claim, fact, scope.prove(ctx, meaning.defined, LINEAR))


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
    fact = by_induction(ctx, fresh, first, formula, base.fact, following)
    return scope.restated(general, fact, tuple(dict.fromkeys(base.used + step.used)))


def join_links(scope: Scope, steps: Sequence[Shown]) -> Shown:
    """The ends of a chain, from its links."""
    links: list[Any] = [step.claim for step in steps]
    first, relation, fact = links[0].args[0], "eq", None
    for step, link in zip(steps, links, strict=True):
        relation = link.name if relation == "eq" or link.name in ("lt", "gt") else relation
        claim = op(relation, first, link.args[1])
        if not (fact := follows(scope.lower(claim).value, *[fact] if fact else [], step.fact)):
            raise KernelError(f"the links do not give {claim}")
    used = tuple(dict.fromkeys(name for step in steps for name in step.used))
    return Shown(claim, fact, None, used, any(step.supposed for step in steps))  # type: ignore[arg-type]


def _lower_value(scope: Scope, symbol: Sym, value: Replacement) -> Poly | Node:
    shape = symbol.type.shape
    parameters = [Sym(f"parameter {k}", REAL if axis == "reals" else INT) for k, axis in enumerate(shape)]
    if shape and isinstance(value, Sym):
        value = partial(op, "at", value)
    body = scope.lower(value(*parameters) if callable(value) else value).value
    for var in reversed([*map(symbol_of, parameters), *[OUTCOME] * symbol.type.random]):
        body = o.function(var, body)
    return body


def _as_replacement(symbol: Sym, value: Replacement) -> Replacement:
    rank = len(value.type.shape) if isinstance(value, Sym) else len(symbol.type.shape) if callable(value) else 0
    if rank != len(symbol.type.shape):
        raise InputError(f"{symbol} has {len(symbol.type.shape)} indices in the theorem, and {value} has {rank}")
    return value
