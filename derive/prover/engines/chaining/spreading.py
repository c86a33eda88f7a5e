"""A goal about totals, as the total of a goal about their terms.

A function of totals is spread over the terms by its tangent, which is exact in total: that is the idea of Jensen's and
Hölder's inequalities. Hypotheses on totals are subtracted, each times one of a few likely multipliers. The samples
say which choice leaves a term that is never negative. It stops at three hypotheses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from math import prod
from typing import Any, NamedTuple

from gmpy2 import mpq

from derive.kernel import TRUTH, Fact, KernelError, combine, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, eq, ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import Context
from derive.prover.core.families import share_a_family
from derive.prover.core.instances import settle
from derive.prover.core.moves import Proof, Reduction, needing, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import divided, exact_quotient
from derive.prover.core.shapes import leaves, put
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, common_factor, divide, nodes_in, poly_of, terms_of, varying_part
from derive.prover.core.totals import Total, operators_in
from derive.prover.engines.chaining.facts import Known, known_facts
from derive.prover.engines.termwise import spread

TERMWISE, DOUBTFUL = 0.4, 1.5
MAX_TOTALS, MAX_HYPOTHESES, MAX_CHOICES, MAX_FOUND = 3, 5, 60_000, 2
_SHARES = [mpq(*pair) for pair in ((1, 1), (1, 2), (2, 1), (1, 3), (2, 3), (1, 4), (3, 4), (3, 1), (3, 2), (4, 1))]


class Spread(NamedTuple):
    """`fact` says that a polynomial, less the total of `body`, less `rest`, is 0."""

    body: Poly
    rest: Poly
    fact: Fact


class Multiple(NamedTuple):
    known: Known
    weight: Poly
    spread: Spread


class Density(NamedTuple):
    """`of` shares out among the terms what stands outside the total. `known` says that the shares add up."""

    of: Callable[[Poly], Poly]
    known: Known | None


def spreads(ctx: Context, total: Total, p: Poly) -> Iterator[Spread]:
    """With the totals merged as they stand, and, if p is not linear in them, by its tangent."""
    var = total.inside(ctx)[1]
    if plain := total.merge(ctx, p, var):
        yield Spread(*plain)
    atoms = [atom for atom in leaves(p) if total.holds(atom) and not ctx.is_outer(atom)]
    if any(atom in nodes_in(size) for size in closed_nodes(ge(p), "abs") for atom in atoms):
        return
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


def by_spreading(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p = goal.args[0]
    hypotheses = [known for known in known_facts(ctx) if _totals_in(ctx, known.poly) and not known.derived]
    hypotheses = [known for known in hypotheses if known.equal or (len(known.poly.terms) > 1 and goal.op != "eq")]
    hypotheses.sort(key=lambda known: (not known.equal, -len(known.poly.free & p.free)))
    near = [known for known in hypotheses if share_a_family(known.poly, p)]
    totals = _totals_in(ctx, p) or [total for known in near if not known.equal for total in _totals_in(ctx, known.poly)]
    for total in list(dict.fromkeys(totals))[:MAX_TOTALS]:
        related = [known for known in hypotheses if any(map(total.holds, leaves(known.poly)))][:MAX_HYPOTHESES]
        if total.ends and len(list(_densities(ctx, total, related))) > 1:
            evenly = total.total(total.inside(ctx)[1], o.inverse(total.mass)) - 1
            related.append(Known(evenly, partial(needing, ctx, eq(evenly)), equal=True, derived=True))
        starts = list(spreads(ctx, total, p)) or [Spread(ZERO, p, TRUTH)]
        related += _single_indices(ctx, total, starts[0])
        for start in starts:
            yield from islice(_term_by_term(ctx, goal, total, start, related), 2 * MAX_FOUND)


def _term_by_term(ctx: Context, goal: Node, total: Total, start: Spread, related: list[Known]) -> Iterator[Reduction]:
    found_for = {known: found for known in related for found in spreads(ctx, total, known.poly)}
    own = {known: _weights(ctx, total, start, found) for known, found in found_for.items()}
    shared = _levels(ctx, total, [start.body, *[found.body for found in found_for.values()]])
    options = [
        Multiple(known, weight, found_for[known])
        for known, weights in own.items()
        for weight in dict.fromkeys([*weights, *shared])
    ]
    # Samples seldom show what is wrong with sharing out a total, or with ruling out a rare event.
    keeps_a_total = any(total.holds(a) and not ctx.is_outer(a) for a in {*leaves(start.rest)} - {*leaves(start.body)})
    is_a_tail = not total.ends and [a.op for a in start.body.atoms()] == ["indicator"] and goal.op != "eq"
    for density in _densities(ctx, total, related):
        for chosen in islice(_choices(total.inside(ctx)[0], start, options, density), MAX_FOUND):
            left = _less(start, chosen)
            if left.body.terms and (start.body.terms or not all(multiple.known.equal for multiple in chosen)):
                proof = partial(_termwise, ctx, goal, total, start, chosen, density)
                hardest = (eq if goal.op == "eq" else ge)(left.body + density.of(left.rest))
                # A goal that only comes back, times a weight, is no nearer.
                if start.body.terms or not _is_a_multiple(ctx, hardest, goal):
                    cost = TERMWISE + 0.3 * len(chosen) + DOUBTFUL * (keeps_a_total or (is_a_tail and not chosen))
                    yield Reduction(hardest, proof, cost, "term by term", total.inside(ctx)[1])


def _is_a_multiple(ctx: Context, formula: Node, goal: Node) -> bool:
    p, q = (simplify(ctx, each.args[0]).poly if each.args else ZERO for each in (formula, goal))
    return bool(p.terms and q.terms and exact_quotient(p, q))


def _single_indices(ctx: Context, total: Total, start: Spread) -> list[Known]:
    """That an index set apart, as in "for all i != k", or that the goal reads, is counted once."""
    inner, var = total.inside(ctx)
    inner.mention(start.body)
    settle(inner)
    gaps = [case.args[0] for clause in inner.clauses for case in clause.formula.args if case.op == "eq"]
    tests = (node.args[0] for fact in inner.stated for node in closed_nodes(fact.formula, "indicator"))
    gaps += [test.args[0] for test in tests if test.op == "eq"]
    members = (node for node in closed_nodes(start.rest, "at") if node.args[0] in start.body.free)
    gaps += [as_poly(var) - index for member in members for index in member.args[1:]]
    gaps = [gap for gap in gaps if gap.integer and gap.terms.get((var,)) in (1, -1)]
    counts = list(dict.fromkeys(total.total(var, o.indicator(eq(gap))) - 1 for gap in gaps))[:2]
    return [Known(count, partial(needing, ctx, eq(count)), True) for count in counts if ctx.may_hold(eq(count))]


def _densities(ctx: Context, total: Total, hypotheses: list[Known]) -> Iterator[Density]:
    """Evenly, and by the weights that a hypothesis adds up."""
    yield Density(partial(spread, mass=total.mass), None)
    for known in hypotheses:
        merged = total.merge(ctx, known.poly, total.inside(ctx)[1]) if known.equal and not known.derived else None
        if merged and merged.rest.value and len(merged.body.terms) == 1 and merged.fact.formula is TRUE:
            yield Density((merged.body * (-1 / merged.rest.value)).__mul__, known)


def _totals_in(ctx: Context, p: Poly) -> list[Total]:
    return [total for q in (p, *map(as_poly, leaves(p))) for total in operators_in(ctx, q)]


def _less(start: Spread, chosen: Sequence[Multiple]) -> Spread:
    body = start.body - linear((1, m.weight * m.spread.body) for m in chosen)
    rest = start.rest - linear((1, m.weight * m.spread.rest) for m in chosen)
    return Spread(body, rest, start.fact)


def _termwise(
    ctx: Context, goal: Node, total: Total, start: Spread, chosen: Sequence[Multiple], density: Density
) -> Proof:
    (inner, var), left = total.inside(ctx), _less(start, chosen)
    body = left.body + density.of(left.rest)
    strict = goal.op == "gt" and 0 not in inner.signs(body)
    fact = yield inner, eq(body) if goal.op == "eq" else gt(body) if strict else ge(body)
    facts = [total.lift_strictly(ctx, fact, body) if strict else total.lift(ctx, fact, body), start.fact]
    for known, weight, merged in chosen:
        facts.append((yield from scaled(ctx, weight, known.poly, (yield from known.proof()))))
        facts.append(combine([(weight, merged.fact)]))
    lost = left.rest - total.total(var, body - left.body)
    if density.known and (one := (yield from density.known.proof())):
        facts.append(combine([(left.rest, one)]))
    else:
        facts.append((yield ctx, eq(lost) if goal.op == "eq" else ge(lost)))
    return None if None in facts else follows(goal, *filter(None, facts))


def _choices(inner: Context, start: Spread, options: list[Multiple], density: Density) -> Iterator[list[Multiple]]:
    """The multiples of hypotheses that leave no negative term at any sample, those with the fewest first."""
    session, samples = inner.session, inner.session.samples

    def term(merged: Spread) -> Poly:
        return merged.body + density.of(merged.rest)

    if inner.may_hold(ge(term(start))):
        yield []
    options = [option for option in options if option.known is not density.known]
    if not samples or not options:
        return
    table = samples.table([term(start), *[q for m in options for q in (m.weight, term(m.spread))]], inner.assumed)
    session.spend(samples.work())
    groups: dict[Poly, list[tuple[Multiple, Any]]] = {}
    for share in (share * sign for share in _SHARES for sign in (1, -1)):
        for option, weights, terms in zip(options, table[1::2], table[2::2], strict=True):
            if option.known.equal or (weights * float(share) >= 0).all():
                scaled_option = option._replace(weight=option.weight * share)
                groups.setdefault(option.known.poly, []).append((scaled_option, weights * terms * float(share)))
    for number in (1, 2, 3) if table.size else ():
        for some in combinations(groups.values(), number):
            some = tuple(group[: int(MAX_CHOICES ** (1 / number))] for group in some)
            session.spend(10 + prod(map(len, some)) // 200)
            for places in samples_below(table[0], [[row for _, row in group] for group in some]):
                yield [group[k][0] for group, k in zip(some, places, strict=True)]


def samples_below(top: Any, groups: list[list[Any]]) -> Iterator[tuple[int, ...]]:
    """A choice of one row from each group that add up to at most the top one, if there is any."""
    import numpy as np

    rows = [np.array(group) for group in groups]
    # A row is of no use if it passes the top even beside the least of each other group.
    spare = top - sum(row.min(0) for row in rows) + 1e-6 * (1e-2 + abs(top) + sum(abs(row).max(0) for row in rows))
    useful = [np.flatnonzero((row - row.min(0) <= spare).all(1)) for row in rows]
    alive = np.array(np.meshgrid(*useful, indexing="ij")).reshape(len(groups), -1)
    start, step = 0, 2
    columns = np.random.default_rng(0).permutation(len(top))
    while start < len(columns) and alive.size:
        some = columns[start : start + step]
        parts = [row[:, some][places] for row, places in zip(rows, alive, strict=True)]
        room = top[some] - sum(parts) + 1e-6 * (1e-2 + abs(top[some]) + sum(map(abs, parts)))
        alive, start, step = alive[:, (room >= 0).all(1)], start + step, 4 * step
    if alive.size:
        yield tuple(alive[:, alive.sum(0).argmin()])


def _weights(ctx: Context, total: Total, start: Spread, known: Spread) -> list[Poly]:
    """What cancels a term of the goal, inside the total or outside it."""
    var = total.inside(ctx)[1]
    found = []
    for part in [start.rest, *terms_of(start.rest)[:4]] if known.rest.terms and start.rest.terms else ():
        shared = common_factor(Poly({**part.terms, **known.rest.terms}))  # It may be 0, so it is cancelled first.
        top, bottom = (divide(q, shared)[0] for q in (part, known.rest))
        found += [divided(top, bottom)] * (0 not in ctx.signs(bottom))
    for ours, theirs in ((start.body, known.body), (start.rest, known.rest)):
        for monomial, c in theirs.terms.items():
            share = divide(ours, monomial)[0] * (1 / c) if monomial else ZERO
            fixed = share - varying_part(share, var)
            found += [fixed, *terms_of(fixed)[:3]]
    return list(
        dict.fromkeys(weight * (1 if weight.leading() > 0 else -1) for weight in [*found, ONE] if weight.terms)
    )[:8]


def _levels(ctx: Context, total: Total, bodies: list[Poly]) -> list[Poly]:
    """The constant factors inside the terms' conditions, as c in "if p[i] >= c*q[i]", and their reciprocals."""
    var = total.inside(ctx)[1]
    tests = [a.args[0].args[0] for body in bodies for a in body.atoms() if a.op == "indicator" and a.args[0].op == "ge"]
    factors = [poly_of(tuple(a for a in monomial if var not in a.free)) for test in tests for monomial in test.terms]
    return [level for factor in dict.fromkeys(factors) if factor.free for level in (o.inverse(factor), factor)][:4]
