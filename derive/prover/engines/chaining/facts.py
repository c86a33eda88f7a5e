"""Bounds from what is known: a hypothesis cancels a term, a condition gives its inequality, or a term is dropped."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact, assume, cut, discharge, resolve, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, both, conjuncts, either, eq, ge, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.moves import Estimate, Lazy, Proof, at_hand, cancelled, established
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.rewriting import without_abs
from derive.prover.core.structure import divide, nodes_in, poly_of

HYPOTHESIS, PLAIN_BOUND, DROPPING, EQUATION = 0.8, 1.6, 2.0, 1.8


class Known(NamedTuple):
    """The proof gives that `poly` is at least 0, or is 0 if `equal`."""

    poly: Poly
    proof: Lazy
    equal: bool = False


def is_local(ctx: Context, term: Poly | Node) -> bool:
    """What does not depend on the innermost binder is dealt with outside it."""
    return ctx.bound is None or ctx.bound in term.free


def known_facts(ctx: Context) -> Iterator[Known]:
    """The stated comparisons in normal form. One that holds under a condition is multiplied by its indicator."""
    for fact in ctx.stated:
        formula = fact.formula
        if formula.op == "or":
            yield from _conditional(ctx, fact)
        elif formula.op == "eq":
            normal = simplified_fact(ctx, fact)
            yield Known(formula.args[0], at_hand(fact), True)
            if normal.formula.args and normal is not fact:
                yield Known(normal.formula.args[0], at_hand(normal), True)
        else:
            normal = simplified_fact(ctx, fact)
            for side in without_abs(normal.formula.args[0]) if normal.formula.args else ():
                is_whole = side == normal.formula.args[0]
                yield Known(side, at_hand(normal) if is_whole else partial(_implied, ctx, normal, side))


def _implied(ctx: Context, fact: Fact, p: Poly) -> Proof:
    known = ctx.child()
    known.add(fact)
    return (yield known, ge(p))


def _conditional(ctx: Context, clause: Fact) -> Iterator[Known]:
    cases = clause.formula.args
    if any(case in ctx.known for case in cases) or not all(
        part.op in COMPARISONS for c in cases for part in conjuncts(c)
    ):
        return
    for main in sorted(cases, key=lambda case: -len(nodes_in(case)))[:2]:
        condition = both(*[negate(case) for case in cases if case is not main])
        if any(var.args[2] or not var.integer for var in main.free):
            for part in (part for part in conjuncts(main) if part.op != "ne"):
                yield _where(ctx, condition, part, partial(resolve, clause))


def _where(ctx: Context, condition: Node, comparison: Node, proved: Callable[[Fact], Fact]) -> Known:
    """The comparison in normal form, times the indicator of a condition from which `proved` gives it."""
    inner, equal = ctx.assuming(condition), comparison.op == "eq"
    p = comparison.args[0] if equal else simplify(inner, comparison.args[0]).poly
    product = o.indicator(condition) * p

    def proof() -> Proof:
        inner.add(proved(assume(condition)))
        return (yield from on_condition(ctx, condition, p, inner.prove(eq(p) if equal else ge(p), NORMAL)))

    return Known(product, proof, equal)


def on_condition(ctx: Context, condition: Node, p: Poly, fact: Fact | None) -> Proof:
    """From p >= 0 or p == 0 under the assumed condition: the same of p times its indicator."""
    if fact is None:
        return None
    name = "zero_where" if fact.formula is eq(p) else "nonnegative_where"
    clause = weaken(discharge(condition, cut(fact, *split(assume(condition)))), either(negate(condition), fact.formula))
    return (yield from established(ctx, ctx.instance(name, S=lambda _: condition, z=0, x=p), clause))


def _conditions(ctx: Context, p: Poly) -> Iterator[Known]:
    """What an indicator of the goal says where it is 1, and where it is 0."""
    for atom in p.atoms():
        if atom.op == "indicator" and atom.args[0].op in ("ge", "eq") and is_local(ctx, atom):
            for condition in (atom.args[0], negate(atom.args[0])):
                if condition.op != "ne":
                    yield _where(ctx, condition, condition, lambda fact: fact)


def _keys(p: Poly, q: Poly) -> list[Poly]:
    """The terms of q, and the atoms, that p has too. A bare name counts only where q is linear in it."""
    atoms, terms = set(p.atoms()), [monomial for monomial in q.terms if monomial]
    has_exp = any(atom.op == "exp" for atom in atoms)
    keys = [poly_of(m) for m in terms if all(a in atoms or (has_exp and a.op == "exp") for a in m)]
    for monomial in terms:
        main = max(monomial, key=lambda atom: (atom.height, atom.op == "at", len(nodes_in(atom))))
        keys += [as_poly(atom) for atom in monomial if atom in atoms and (atom is main or atom.op == "at")]
    return list(dict.fromkeys(keys))


def by_facts(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for known in (*(ctx.cached(_listed, len(ctx.stated)) or ()), *_conditions(ctx, p)):
        q = known.poly
        if not is_local(ctx, q) or (len(q.terms) == 1 and not known.equal):
            continue
        cost = EQUATION if known.equal else HYPOTHESIS if sum(map(bool, q.terms)) > 1 or q.height else PLAIN_BOUND
        for key in _keys(p, q):
            is_name = all(atom.op == "var" for atom in key.atoms())
            yield from cancelled(ctx, p, q, key, known.proof, cost + 0.7 * is_name, "hypothesis", known.equal)


def _listed(ctx: Context, _: int) -> list[Known]:
    return list({(known.poly, known.equal): known for known in known_facts(ctx)}.values())


def by_dropping(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Without the terms that share a factor, if they add up to something nonnegative; or without a filter."""
    groups = [Poly({monomial: c}) for monomial, c in p.terms.items()]
    groups += [divide(p, (atom,))[0] * as_poly(atom) for atom in p.atoms() if atom.op != "var"]
    for group in dict.fromkeys(groups):
        if is_local(ctx, group) and (group != p or ctx.bound) and _is_nonnegative(ctx, group):
            yield Estimate(p - group, partial(_needing, ctx, ge(group)), DROPPING, "dropping")
    for atom in p.atoms():
        if atom.op == "indicator" and is_local(ctx, atom):
            q = 1 - as_poly(atom)
            yield from cancelled(ctx, p, q, as_poly(atom), partial(_needing, ctx, ge(q)), DROPPING, "no filter")


def _is_nonnegative(ctx: Context, p: Poly) -> bool:
    return ctx.may_hold(ge(p)) if ctx.session.samples else bool(ctx.prove(ge(p)))


def _needing(ctx: Context, goal: Node) -> Proof:
    return (yield ctx, goal)
