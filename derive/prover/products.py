"""Nonlinear steps: multiply known comparisons in pairs, add squares, and look for a linear contradiction.

Only products that share a nonlinear monomial with the problem are made. It stops at a few hundred of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from derive.kernel import Fact, combine, multiply, square
from derive.kernel.nodes import Monomial, as_poly, times
from derive.prover.algebra.abstraction import Abstraction, with_definitions
from derive.prover.algebra.decision import Decision, Satisfiable
from derive.prover.algebra.systems import System
from derive.prover.context import NORMAL, Context
from derive.prover.normal_forms import simplified_fact
from derive.prover.simplex import Simplex
from derive.prover.structure import poly_of, quotient

MAX_FACTS, MAX_PRODUCTS = 40, 300


def by_products(ctx: Context, effort: int) -> Fact | None:
    if all(len(m) == 1 and m[0].op not in ("sqrt", "inverse") for m in ctx.monomials):
        return None
    simplified = [simplified_fact(ctx, fact) for fact in list(ctx.comparisons)]
    facts = list({fact.formula: fact for fact in simplified if fact.formula.op in ("ge", "gt", "eq")}.values())
    return ctx.session.within(1000 * 3 ** (effort - NORMAL), _decided, ctx, facts, effort) or _paired(
        ctx, simplified, facts, effort
    )


def _decided(ctx: Context, facts: list[Fact], effort: int) -> Fact | None:
    problem = Abstraction(with_definitions(ctx, facts))
    decision = Decision(ctx.session, effort > NORMAL)
    try:
        found = decision.refute(lambda: System(ctx.session, problem.ring, problem.integers, problem.constraints))
    except Satisfiable:
        return None
    return found and problem.restored(found)


def _paired(ctx: Context, simplified: list[Fact], facts: list[Fact], effort: int) -> Fact | None:
    rows = {fact.formula: fact for fact in simplified}
    wanted = {m: None for fact in facts for m in fact.formula.args[0].terms}
    for _ in range(1 if effort <= NORMAL else 2):
        for fact in list(_products(ctx, facts[-MAX_FACTS:], wanted)):
            if len(rows) < MAX_PRODUCTS and fact.formula.op in ("ge", "gt", "eq"):
                fact = simplified_fact(ctx, fact)
                rows[fact.formula] = fact
        simplex = Simplex()
        for fact in rows.values():
            simplex.add(fact)
        conflict = simplex.check()
        ctx.session.spend(simplex.pivots // 20)
        if conflict:
            return conflict
        wanted = {m: None for formula in rows if formula.args for m in formula.args[0].terms}
    return None


def _products(ctx: Context, facts: list[Fact], wanted: dict[Monomial, None]) -> Iterator[Fact]:
    def useful(a: Monomial, b: Monomial) -> bool:
        if not a or not b:
            return False
        cancels = any(x.op == "inverse" and y in x.args[0].atoms() for p, q in ((a, b), (b, a)) for x in p for y in q)
        return cancels or times(a, b) in wanted or any(x.op == "sqrt" and x in b for x in a)

    inequalities = [fact for fact in facts if fact.formula.op != "eq"]
    ctx.session.spend(len(facts) ** 2 // 4)
    for f, g in combinations_with_replacement(inequalities, 2):
        if any(useful(a, b) for a in f.formula.args[0].terms for b in g.formula.args[0].terms):
            yield multiply(f, g)
    for equation in (fact for fact in facts if fact.formula.op == "eq"):
        shares = {quotient(m, part): None for m in wanted for part in equation.formula.args[0].terms if part}
        yield from (combine([(poly_of(share), equation)]) for share in shares if share)
    roots = [m[::2] for m in wanted if m and m[::2] == m[1::2]] + [
        m for m in wanted if len(m) == 1 and m[0].op == "sqrt"
    ]
    for a, b in combinations([*roots[:8], ()], 2):
        yield from (square(poly_of(a) + poly_of(b) * as_poly(sign)) for sign in (1, -1))
