"""A sum against an integral: over the index, over a running sum, or of the logarithm of a total of weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from gmpy2 import mpq

from derive.kernel import TRUTH
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context, briefly
from derive.prover.core.moves import Estimate, cancelled, may_be_nonnegative
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import affine, at_value, exact_quotient, is_explicit, shifted
from derive.prover.core.shapes import leaves, put
from derive.prover.core.structure import closed_nodes, divide, is_closed, nodes_in, poly_of, terms_with
from derive.prover.core.totals import Total, over
from derive.prover.engines.chaining.facts import fixed_bounds
from derive.prover.theories.sequences.neighbours import aligned, own_sums
from derive.prover.theories.sequences.recurrences import lags
from derive.prover.theories.sequences.telescoping import plus, telescoped

HALF = as_poly(mpq(1, 2))
# A running sum that lacks its latest term lags behind the integral, by a factor that depends on how large terms are.
_LAGGING = [ONE, (o.sqrt(2 * ONE) + 1) * HALF, 3 * HALF, 2 * ONE, HALF]


def by_integrals(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """For a power or the logarithm of a linear function of the index, which may be held above a number."""
    for atom in own_sums(ctx, p):
        inner, i = over(atom).inside(ctx)
        term = o.apply(atom.args[2], as_poly(i))
        floors = {a: max(a.args, key=lambda x: i in x.free) for a in closed_nodes(term, "max")}
        if not is_explicit(term, i) or not (found := _integral(ctx, i, put(term, floors))):
            continue
        positive = inner.assuming(gt(as_poly(i) + found[1])) if floors else inner
        integral = simplify(positive, found[0]).poly
        for side in (side for side in (1, -1) if may_be_nonnegative(ctx, divide(p, (atom,))[0] * side)):
            for level, apart, cost in _placings(ctx, atom.args[0] + found[1], i, term, integral, found[2], side < 0):
                if bound := telescoped(ctx, atom.args[:2], i, term * side, level * side, apart):
                    last = level == integral - term and ctx.prove(ge(at_value(term * -side, i, atom.args[1])))
                    q = bound[0] + (last.formula.args[0] if last and last.formula.args else 0)
                    yield from cancelled(
                        ctx, p, q, as_poly(atom), partial(plus, last or TRUTH, bound[1]), cost, "integral"
                    )


def _placings(
    ctx: Context, first: Poly, i: Node, term: Poly, integral: Poly, rising: bool, above: bool
) -> Iterator[tuple[Poly, bool, float]]:
    """A term is compared with the integral after it, before it, or around it. The first may have none before it."""
    behind, from_zero = shifted(integral, i, -1), not any(a.op in ("log", "exp", "inverse") for a in integral.atoms())
    if rising == above:
        yield integral, False, 0.4
    elif ctx.prove((ge if from_zero else gt)(first - 1)):
        yield from ((behind, False, 0.4), (behind, True, 1.2))
    else:
        yield from ((behind, True, 0.4), (integral - term, False, 0.6))
    if above and not rising:
        yield put(integral, {i: as_poly(i) - HALF}), True, 2.5


def _integral(ctx: Context, i: Node, term: Poly) -> tuple[Poly, Poly, bool] | None:
    """(an antiderivative, x, whether the term rises), for a function of i + x."""
    if term.atom and term.atom.op == "log" and (line := affine(term.atom.args[0], i)) and line[0] == ONE:
        return term.atom.args[0] * term - as_poly(i), line[1], True
    powers = _powers(i, term) or []
    lines = [affine(base, i) for base, _ in powers]
    offsets = {line[1] * o.inverse(line[0]) if line and line[0].leading() > 0 else None for line in lines}
    if len(offsets) != 1 or (x := offsets.pop()) is None:
        return None
    if (y := sum((y for _, y in powers), ZERO)) == -ONE:
        line = affine(o.inverse(term), i)
        return line and (o.log(as_poly(i) + x) * o.inverse(line[0]), x, False)
    falling = briefly(ctx, ge(-y))
    if not briefly(ctx, ne(y + 1)) or not (falling or briefly(ctx, ge(y))):
        return None
    return (as_poly(i) + x) * term * o.inverse(y + 1), x, not falling


def by_running_sums(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Each term is the latest step of a running sum, or of a sequence, times a power of where that has got to."""
    for total in dict.fromkeys(map(over, own_sums(ctx, p))):
        inner, i = total.inside(ctx)
        runs = partial(_runs, ctx, i)
        body = _own_terms(ctx, p, total)
        heights = (
            tuple(a for a in m if a not in leaves(as_poly(a)) and any(map(runs, leaves(as_poly(a)))))
            for m in body.terms
        )
        for height in filter(None, dict.fromkeys(heights)):
            share, powers = divide(body, height)[0], _powers(i, poly_of(height))
            if (
                not powers
                or len({base for base, _ in powers}) > 1
                or not (y := sum((y for _, y in powers), ZERO)).value
            ):
                continue
            term = share * poly_of(height)
            for level, factors in _levels(inner, i, share, powers[0][0], y, runs):
                found = (telescoped(ctx, total.ends, i, term, level * factor) for factor in factors)
                for k, (q, proof) in enumerate(islice(filter(None, found), 2)):
                    yield Estimate(p - q, proof, 0.2 + 1.5 * k, "running sum")


def _runs(ctx: Context, i: Node, atom: Node) -> bool:
    """Whether it is a sum up to the index, or the member there of a family that follows a recurrence."""
    return (atom.op == "sum" or (atom.op == "at" and atom.args[0] in lags(ctx))) and i in atom.args[1].free


def _levels(
    inner: Context, i: Node, step: Poly, base: Poly, y: Poly, runs: Callable[[Node], bool]
) -> Iterator[tuple[Poly, list[Poly]]]:
    """Antiderivatives of base**y before the step is taken: with what the base adds to the running sum, and without."""
    cut = {a: o.summation(a.args[0], as_poly(i), a.args[2]) for a in leaves(base) if a.op == "sum" and runs(a)}
    cut |= {a: ZERO for a in leaves(base) if i in a.free and not runs(a)}
    for before in dict.fromkeys([put(base, cut), *[shifted(base, i, -1)] * (not cut)]):
        floored = before.atom and before.atom.op == "max"
        bare = terms_with(before.atom.args[0] + before.atom.args[1] if floored else before, runs)
        rise = aligned(inner, [shifted(bare, i, 1) - bare])[0].then(partial(simplify, inner)).poly
        weight = exact_quotient(step, rise) if rise.terms else None
        if weight is None or i in weight.free:
            if not (fixed := [m for m in step.terms if len(step.terms) == 1 and not bare.height]):
                continue
            weight = Poly({tuple(a for a in fixed[0] if i not in a.free): step.terms[fixed[0]]})
        if y == -ONE:
            integrals = [o.log(bare + 1 if floored else before)]
        elif floored:
            integrals = [bare * o.power(before, y) * o.inverse(y + 1)]
        else:
            bases = dict.fromkeys([before, *[bare] * ((y.value or 0) > -1)])
            integrals = [o.power(x, y + 1) * o.inverse(y + 1) for x in bases]
        yield from ((weight * integral, _LAGGING) for integral in integrals)
        # Or the lag is paid for once, by the largest step times the fall of the power.
        for largest in fixed_bounds(inner, i, rise.atom, -1) if rise.atom and before == base else ():
            yield weight * (integrals[0] - largest * o.power(before, y)), [ONE]


def by_normalisers(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Terms that are divided by a total of exponential weights are steps of its logarithm, over the rate."""
    for total in dict.fromkeys(map(over, own_sums(ctx, p))):
        i = total.inside(ctx)[1]
        body = _own_terms(ctx, p, total)
        for inverse in (atom for atom in body.atoms() if atom.op == "inverse" and atom.args[0].height > 1):
            exponents = (node.args[0] for node in nodes_in(inverse) if node.op == "exp")
            rates = (divide(x, (a,))[0] for x in exponents for a in x.atoms() if a.op == "sum" and _runs(ctx, i, a))
            if (rate := next(filter(is_closed, rates), None)) is not None:
                term = divide(body, (inverse,))[0] * as_poly(inverse)
                levels = (o.log(inverse.args[0]) * o.inverse(rate) * sign for sign in (1, -1))
                for q, proof in filter(None, (telescoped(ctx, total.ends, i, term, level) for level in levels)):
                    yield Estimate(p - q, proof, -0.5, "normaliser")


def _own_terms(ctx: Context, p: Poly, total: Total) -> Poly:
    """The term of the sums of p over this range, merged."""
    own = Poly({m: c for m, c in p.terms.items() if sum(a.op == "sum" and over(a) == total for a in m) == 1})
    merged = total.merge(ctx, own, total.inside(ctx)[1])
    return merged.body if merged and not merged.fact.formula.args else ZERO


def _powers(i: Node, p: Poly, y: Poly = ONE) -> list[tuple[Poly, Poly]] | None:
    """p**y as bases and their exponents, but for a constant factor."""
    if len(p.terms) > 1:
        degree, x = max(((m.count(a), a) for m in p.terms for a in m if i in a.free), key=lambda pair: pair[0])
        lead, rest = divide(p, (x,) * degree)
        if degree > 1 and lead.value:
            root = as_poly(x) + divide(rest, (x,) * (degree - 1))[0] * (1 / (degree * lead.value))
            if o.power(root, as_poly(degree)) * lead == p:
                return [(root, y * degree)]
        return [(p, y)]
    parts = []
    for atom in (atom for monomial in p.terms for atom in monomial if i in atom.free):
        if atom.op in ("sqrt", "inverse"):
            parts.append(_powers(i, atom.args[0], y * HALF if atom.op == "sqrt" else -y))
        elif atom.op == "exp":
            logs = [log for log in atom.args[0].atoms() if i in log.free]
            exponent = divide(atom.args[0], (logs[0],))[0]
            is_power = len(logs) == 1 and logs[0].op == "log" and i not in exponent.free
            parts.append(_powers(i, logs[0].args[0], y * exponent) if is_power else None)
        else:
            parts.append([(as_poly(atom), y)])
    return None if None in parts else [power for part in parts for power in part or ()]
