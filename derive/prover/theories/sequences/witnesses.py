"""Goals of the form "for some k", and integers taken by their remainders.

The goal is denied, and the denial is used at the places that matter: for an integer, the ends of its range and the
step at which one of its conditions turns true; for a real, the roots of its conditions and the points between them.
The witnesses of what is known are tried first.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import lcm

from derive.kernel import Fact, assume, choose, congruence, discharge, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, TRUE, both, conjuncts, either, eq, ge, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, by_cases, opened
from derive.prover.core.instances import instantiate_at
from derive.prover.core.rewriting import affine, applied, at_value, learned, without_abs, witnessed
from derive.prover.core.search import refuted_denial
from derive.prover.core.structure import closed_nodes, ends_of, nodes_in, range_of
from derive.prover.theories.limits.convergence import prove_by_a_tail
from derive.prover.theories.limits.eventually import is_eventual

MAX_MODULUS, MAX_ROOTS = 6, 4


def prove_existence(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort < NORMAL:
        return None
    way = _by_crossing if goal.args[0].args[0].integer else _by_roots
    return (
        ctx.session.within(BUDGETS[effort], _by_known_witnesses, ctx, goal, effort)
        or prove_by_a_tail(ctx, goal, effort)
        or ctx.session.within(BUDGETS[effort], way, ctx, goal, effort)
        or _by_greatest(ctx, goal, effort)
    )


def _by_greatest(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Some index passes a level if the best one does, which is a comparison for the search: the pigeonhole."""
    var, body = opened(ctx, goal.args[0])
    if effort == NORMAL or not (ends := range_of(negate(goal))):
        return None
    tests = set(conjuncts(body)) - set(conjuncts(within(as_poly(var), *ends)))
    if len(tests) != 1 or (test := tests.pop()).op not in ("ge", "gt"):
        return None
    every, f = o.function(var, TRUE), o.function(var, test.args[0])
    attained = ctx.rule("max_attained", NORMAL, a=ends[0], b=ends[1], j=ends[0], S=every, f=f)
    if not attained or not (fact := ctx.prove(o.BUILD[test.op](o.greatest(*ends, every, f)), effort)):
        return None
    known = ctx.child()
    learned(known, [fact, attained])
    return _at_one_of(known, goal, [choose(attained)[0]], LINEAR) if attained.formula.op == "any" else None


def _by_known_witnesses(ctx: Context, goal: Node, effort: int) -> Fact | None:
    known = [choose(fact)[0] for formula, fact in ctx.known.items() if formula.op == "any" and not is_eventual(formula)]
    fitting = [value for value in known if value.integer or not goal.args[0].args[0].integer]
    return _at_one_of(ctx, goal, fitting[-MAX_ROOTS:], effort)


def _by_roots(ctx: Context, goal: Node, effort: int) -> Fact | None:
    var, body = opened(ctx, goal.args[0])
    sides = (side for part in conjuncts(body) if part.op in COMPARISONS for side in without_abs(part.args[0]))
    lines = [affine(side, var) for side in sides]
    roots = list({-line[1] * o.inverse(line[0]): None for line in lines if line})[:MAX_ROOTS]
    between = [(x + y) * o.inverse(as_poly(2)) for x, y in combinations(roots, 2)]
    return _at_one_of(ctx, goal, [*roots, *between, *[root + step for root in roots for step in (1, -1)]], effort)


def _at_one_of(ctx: Context, goal: Node, values: list[Poly], effort: int) -> Fact | None:
    for value in values:
        parts = conjuncts(o.apply(goal.args[0], value))
        if FALSE not in parts and ctx.prove(both(*parts), effort):
            return witnessed(goal, value, *filter(None, [ctx.prove(part, effort) for part in parts]))
    return None


def _by_crossing(ctx: Context, goal: Node, effort: int) -> Fact | None:
    var, body = opened(ctx, goal.args[0])
    parts = [part for part in conjuncts(body) if var in part.free]
    if 1 not in (ends := ends_of(var, parts)):
        return None
    lo, hi = ends[1], ends[-1] - 1 if -1 in ends else None
    conditions = [part for part in parts if not ends_of(var, [part])]
    conditions += [ge(node.args[0]) for node in nodes_in(body) if node.op == "abs" and var in node.free]
    for condition in (side for part in conditions for side in (part, negate(part))):
        denied = ctx.assuming(negate(goal))
        denial = denied.known[negate(goal)]
        for last in _places_where(denied, var, condition, lo, hi, effort):
            crossing = applied(
                denied.assuming(start := negate(at_value(condition, var, lo))),
                "first_crossing",
                effort=effort,
                S=o.function(var, condition),
                a=lo,
                b=last,
            )
            if crossing and (fact := _from_crossing(denied, denial, crossing, start, [lo, hi], effort)):
                return discharge(negate(goal), fact)
    return None


def _places_where(ctx: Context, var: Node, condition: Node, lo: Poly, hi: Poly | None, effort: int) -> Iterator[Poly]:
    """An index at which the condition holds: the last, the one after it, or any if the range has no end."""
    if hi is not None:
        yield from [last for last in (hi, hi + 1) if ctx.prove(at_value(condition, var, last), effort)][:1]
    elif some := prove_by_a_tail(ctx, o.exists(var, both(ge(as_poly(var) - lo), condition)), NORMAL + 1):
        ctx.add(some)
        yield choose(some)[0]


def _from_crossing(ctx: Context, denial: Fact, crossing: Fact, start: Node, ends: list, effort: int) -> Fact | None:
    def refuted(case: Node) -> Fact | None:
        inner, places = ctx.assuming(case), [end for end in ends if end is not None]
        if case is start and crossing.formula.op == "any":
            inner.add(crossing)
            places += [choose(crossing)[0] + step for step in (0, 1)]
        for place in places:
            instantiate_at(inner, denial, place)
        return refuted_denial(inner, FALSE, effort)

    return on_each_side(start, FALSE, refuted) if start.op in COMPARISONS else refuted(start) if start is TRUE else None


def by_remainders(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Put q*m + r for an integer that is divided by q in a product, or that is an exponent of -1."""
    moduli: dict[Node, int] = {}
    for node in closed_nodes(goal, "floor"):
        for monomial, c in node.args[0].terms.items():
            if len(monomial) > 1 and all(atom.op == "var" and atom.integer for atom in monomial):
                moduli.update({atom: lcm(moduli.get(atom, 1), int(c.denominator)) for atom in monomial})
    for n, q in moduli.items():
        if 1 < q <= MAX_MODULUS:
            whole = o.floor(as_poly(n) * o.inverse(as_poly(q))) * q
            values = {eq(whole + r - as_poly(n)): whole + r for r in range(q)}

            def case(equal: Node, n: Node = n, values: dict[Node, Poly] = values) -> Fact | None:
                fact = ctx.assuming(equal).prove(at_value(goal, n, values[equal]), effort)
                return fact and resolve(congruence(o.function(n, goal), values[equal], as_poly(n), assume(equal)), fact)

            return (cases := ctx.prove(either(*values), LINEAR)) and by_cases(cases, goal, case)
    return None
