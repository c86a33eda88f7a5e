"""A goal about totals, as the total of a goal about their terms.

A function of totals is spread over the terms by its tangent, which is exact in total: that is the idea of Jensen's and
Hölder's inequalities. Hypotheses on totals are subtracted, each times one of a few likely multipliers. The samples
say which choice leaves a term that is never negative. It stops at three hypotheses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from math import prod
from typing import Any, NamedTuple

from gmpy2 import mpq

from derive.kernel import Fact, KernelError, combine, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import Context
from derive.prover.core.moves import Proof, Reduction, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import varying_part
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide
from derive.prover.core.totals import Total, is_total, operators_in
from derive.prover.engines.analysis.shapes import leaves, put
from derive.prover.engines.chaining.facts import Known, known_facts

TERMWISE = 0.4
MAX_HYPOTHESES, MAX_CHOICES, MAX_FOUND = 5, 60_000, 2
_SHARES = [mpq(*pair) for pair in ((1, 1), (1, 2), (2, 1), (1, 3), (2, 3), (1, 4), (3, 4))]


class Spread(NamedTuple):
    """`fact` says that a polynomial, less the total of `body`, less `rest`, is 0."""

    body: Poly
    rest: Poly
    fact: Fact


class Multiple(NamedTuple):
    known: Known
    weight: Poly
    spread: Spread


def spreads(ctx: Context, total: Total, p: Poly) -> Iterator[Spread]:
    """With the totals merged as they stand, and, if p is not linear in them, by its tangent."""
    var = total.inside(ctx)[1]
    if plain := total.merge(ctx, p, var):
        yield Spread(*plain)
    atoms = [atom for atom in leaves(p) if total.holds(atom) and not ctx.is_outer(atom)]
    holes = {atom: as_poly(ctx.session.fresh()) for atom in atoms}
    shape = put(p, holes)
    back = {hole.atoms()[0]: as_poly(atom) for atom, hole in holes.items()}
    try:
        slopes = [derivative(shape, hole).value for hole in back]
    except KernelError:  # A total stands under an operator that has no derivative.
        return
    if all(slope.free.isdisjoint(back) for slope in slopes):
        return
    body, rest, facts = ZERO, p, []
    for atom, slope in zip(atoms, slopes, strict=True):
        if not (found := total.body_of(ctx, atom, var)):
            return
        weight = simplify(ctx, o.substitute(slope, back)).poly
        body, rest = body + weight * found[0], rest - weight * as_poly(atom)
        facts.append((weight, found[1]))
    step = simplify(ctx, rest)
    yield Spread(body, step.poly, combine([*facts, (1, step.fact)]))


def over_terms(p: Poly, mass: Poly) -> Poly:
    """p over the number of terms, with no quotient where that divides it."""
    if mass.value is not None or not mass.terms:
        return p * o.inverse(mass)
    lead, scale = next(iter(mass.in_order().terms.items()))
    share = divide(p, lead)[0] * (1 / scale)
    return share + (p - share * mass) * o.inverse(mass)


def by_spreading(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p = goal.args[0]
    hypotheses = [
        known for known in known_facts(ctx) if any(is_total(a) and not ctx.is_outer(a) for a in leaves(known.poly))
    ]
    hypotheses = [known for known in hypotheses if len(known.poly.terms) > 1 or known.equal]
    own = [total for q in (p, *map(as_poly, leaves(p))) for total in operators_in(ctx, q)]
    for total in list(dict.fromkeys(own))[:3]:
        related = [known for known in hypotheses if any(map(total.holds, leaves(known.poly)))]
        related.sort(key=lambda known: (not known.equal, -len(known.poly.free & p.free)))
        for start in spreads(ctx, total, p):
            for chosen in islice(_choices(ctx, total, start, related[:MAX_HYPOTHESES]), MAX_FOUND):
                left = _less(start, chosen)
                body = left.body + over_terms(left.rest, total.mass)
                proof = partial(_termwise, ctx, goal, total, start, chosen, body)
                yield Reduction(ge(body), proof, TERMWISE + 0.3 * len(chosen), "term by term")


def _less(start: Spread, chosen: Sequence[Multiple]) -> Spread:
    body = start.body - linear((1, m.weight * m.spread.body) for m in chosen)
    rest = start.rest - linear((1, m.weight * m.spread.rest) for m in chosen)
    return Spread(body, rest, start.fact)


def _termwise(ctx: Context, goal: Node, total: Total, start: Spread, chosen: Sequence[Multiple], body: Poly) -> Proof:
    inner, var = total.inside(ctx)
    strict = goal.op == "gt" and 0 not in inner.signs(body)
    fact = yield inner, gt(body) if strict else ge(body)
    facts = [total.lift_strictly(ctx, fact, body) if strict else total.lift(ctx, fact, body), start.fact]
    for known, weight, spread in chosen:
        facts += [
            (yield from scaled(ctx, weight, known.poly, (yield from known.proof()))),
            combine([(weight, spread.fact)]),
        ]
    left = _less(start, chosen)
    rest = left.rest - total.total(var, body - left.body)
    return None if None in facts else follows(goal, *filter(None, facts), (yield ctx, ge(rest)))


def _choices(ctx: Context, total: Total, start: Spread, hypotheses: list[Known]) -> Iterator[list[Multiple]]:
    """The multiples of hypotheses that leave no negative term at any sample, those with the fewest first."""
    inner, samples = total.inside(ctx)[0], ctx.session.samples

    def term(spread: Spread) -> Poly:
        return spread.body + over_terms(spread.rest, total.mass)

    if inner.may_hold(ge(term(start))):
        yield []
    options = [
        Multiple(known, weight, spread)
        for known in hypotheses
        for spread in list(spreads(ctx, total, known.poly))[-1:]
        for weight in _weights(ctx, total, start, spread)
    ]
    if not samples or not options:
        return
    table = samples.table([term(start), *[q for m in options for q in (m.weight, term(m.spread))]], inner.assumed)
    ctx.session.spend(samples.work())
    groups: dict[Poly, list[tuple[Multiple, Any]]] = {}
    for option, weights, terms in zip(options, table[1::2], table[2::2], strict=True):
        for share in (share * sign for share in _SHARES for sign in (1, -1)):
            if option.known.equal or (weights * float(share) >= 0).all():
                scaled_option = option._replace(weight=option.weight * share)
                groups.setdefault(option.known.poly, []).append((scaled_option, weights * terms * float(share)))
    for number in (1, 2, 3) if table.size else ():
        for some in combinations(groups.values(), number):
            some = tuple(group[: int(MAX_CHOICES ** (1 / number))] for group in some)
            ctx.session.spend(10 + prod(map(len, some)) // 200)
            for places in samples_below(table[0], [[row for _, row in group] for group in some]):
                yield [group[k][0] for group, k in zip(some, places, strict=True)]


def samples_below(top: Any, groups: list[list[Any]]) -> Iterator[tuple[int, ...]]:
    """A choice of one row from each group that add up to at most the top one, if there is any."""
    import numpy as np

    rows = [np.array(group) for group in groups]
    alive = np.indices([len(group) for group in groups]).reshape(len(groups), -1)
    start, step = 0, 8
    columns = np.random.default_rng(0).permutation(len(top))
    while start < len(columns) and alive.size:
        some = columns[start : start + step]
        parts = [row[:, some][places] for row, places in zip(rows, alive, strict=True)]
        room = top[some] - sum(parts) + 1e-8 * (1e-2 + abs(top[some]) + sum(map(abs, parts)))
        alive, start, step = alive[:, (room >= 0).all(1)], start + step, 4 * step
    if alive.size:
        yield tuple(alive[:, alive.sum(0).argmin()])


def _weights(ctx: Context, total: Total, start: Spread, known: Spread) -> list[Poly]:
    """What cancels a term of the goal, inside the total or outside it."""
    var = total.inside(ctx)[1]
    found = []
    if known.rest.terms and 0 not in ctx.signs(known.rest):
        parts = [start.rest, *[Poly({m: c}) for m, c in start.rest.terms.items()][:4]]
        found += [exact_quotient(part, known.rest) or part * o.inverse(known.rest) for part in parts if part.terms]
    for ours, theirs in ((start.body, known.body), (start.rest, known.rest)):
        for monomial, c in theirs.terms.items():
            share = divide(ours, monomial)[0] * (1 / c) if monomial else ZERO
            found += [share - varying_part(share, var)]
    found = [simplify(ctx, weight).poly for weight in [*found, ONE] if weight.terms]
    return list(dict.fromkeys(weight * (1 if weight.leading() > 0 else -1) for weight in found if weight.terms))[:6]
