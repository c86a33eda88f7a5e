"""A sum against the rise of a level, where each term is compared with one step of it.

The level is an antiderivative, at the index or at a running sum, or a potential that the goal has at its first or last
state. The samples say which may serve, and the step goes back to the search.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, permutations, product

from gmpy2 import mpq

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, ne
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import Context, briefly, for_all
from derive.prover.core.instances import settle
from derive.prover.core.moves import (
    Estimate,
    Lazy,
    Proof,
    Reduction,
    cancelled,
    established,
    is_local,
    may_be_nonnegative,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import affine, at_value, exact_quotient, is_explicit, shifted, terms_with
from derive.prover.core.shapes import leaves, put
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, is_closed, nodes_in, poly_of
from derive.prover.core.totals import Total, operators_in, over
from derive.prover.engines.chaining.facts import known_facts
from derive.prover.theories.sequences.neighbours import aligned, own_sums, peeled
from derive.prover.theories.sequences.recurrences import Place, lags, neighbouring, offsets_of, step_ranges, terms_at

HALF = as_poly(mpq(1, 2))
# A running sum that lacks its latest term lags behind the integral, by a factor that depends on how large terms are.
_LAGGING = [ONE, (o.sqrt(2 * ONE) + 1) * HALF, 3 * HALF, 2 * ONE, HALF]


def _telescoped(
    ctx: Context, ends: tuple[Poly, ...], i: Node, term: Poly, level: Poly, apart: bool = False
) -> tuple[Poly, Lazy] | None:
    """The sum of the term less the rise of the level, and a proof that this is at least 0, if the samples allow.

    With `apart`, the first term is left as it is, and the level starts after it.
    """
    (start, b), f, g = ends, o.function(i, level), o.function(i, term)
    inner, var = ctx.for_each(a := start + int(apart), b)
    step = at_value(term + level - shifted(level, i, 1), i, as_poly(var))

    def proof() -> Proof:
        plain = aligned(inner, [step])[0].then(lambda p: peeled(inner, p, var))
        each = follows(ge(step), (yield inner, ge(plain.poly)), plain.fact)
        instance = ctx.instance("telescoped", a=a, b=b, f=f, g=g)
        fact = yield from established(ctx, instance, each and for_all(var, a, b, each))
        first = yield from established(ctx, ctx.instance("sum_split", a=start, m=a, b=b, f=g))
        return fact and first and combine([(1, fact), (1, first)])

    if not (ctx.may_hold(ge(b - a)) and inner.may_hold(ge(step))):
        return None
    return o.summation(start, b, g) - o.summation(start, a, g) + o.apply(f, a) - o.apply(f, b), proof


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
                if bound := _telescoped(ctx, atom.args[:2], i, term * side, level * side, apart):
                    last = level == integral - term and ctx.prove(ge(at_value(term * -side, i, atom.args[1])))
                    q = bound[0] + (last.formula.args[0] if last and last.formula.args else 0)
                    yield from cancelled(
                        ctx, p, q, as_poly(atom), partial(_plus, last or TRUTH, bound[1]), cost, "integral"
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
                found = (_telescoped(ctx, total.ends, i, term, level * factor) for factor in factors)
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
        for largest in _fixed_bounds(inner, i, rise.atom, -1) if rise.atom and before == base else ():
            yield weight * (integrals[0] - largest * o.power(before, y)), [ONE]


def _fixed_bounds(inner: Context, i: Node, atom: Node, *slopes: int) -> list[Poly]:
    """The hypotheses' bounds on the atom that do not depend on the index: from above for slope -1, else from below."""
    lines = (divide(known.poly, (atom,)) for known in known_facts(inner) if not known.derived)
    return [-rest * slope for slope, rest in lines if slope.value in slopes and rest.terms and i not in rest.free][:2]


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
                for q, proof in filter(None, (_telescoped(ctx, total.ends, i, term, level) for level in levels)):
                    yield Estimate(p - q, proof, -0.5, "normaliser")


def _own_terms(ctx: Context, p: Poly, total: Total) -> Poly:
    """The term of the sums of p over this range, merged."""
    own = Poly({m: c for m, c in p.terms.items() if sum(a.op == "sum" and over(a) == total for a in m) == 1})
    merged = total.merge(ctx, own, total.inside(ctx)[1])
    return merged.body if merged and not merged.fact.formula.args else ZERO


def by_path_lengths(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Two members of a sequence are at most as far apart as the steps between them add up to."""
    for atom in (atom for atom in p.atoms() if atom.op == "abs" and len(atom.args[0].terms) == 2):
        members = [member for member in atom.args[0].atoms() if member.op == "at" and member.args[0] in lags(ctx)]
        for first, last in permutations(members, 2):
            if (last.args[1] - first.args[1]).value is None and is_local(ctx, atom):
                path = o.at(first.args[0], as_poly(i := ctx.session.fresh(integer=True)), *first.args[2:])
                way = ctx.instance("path_length", a=first.args[1], b=last.args[1], f=o.function(i, path))
                if way and way.formula.args and all(map(ctx.may_hold, way.hypotheses)):
                    proof = partial(established, ctx, way)
                    yield from cancelled(ctx, p, way.formula.args[0], as_poly(atom), proof, -0.3, "path length")


def by_weighted_steps(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A recurrence is summed with the weights that cancel a term of the goal, and its states telescope."""
    for total in _over_steps(ctx, p):
        inner, i = total.inside(ctx)
        if not (merged := total.merge(ctx, p, i)):
            continue
        for body, places in _less_recurrences(inner, i, merged.body):
            for place, offsets in places.items():
                early, late = (terms_at(body, i, place, offset) for offset in sorted(offsets))
                term = merged.body - body + early + late
                for level, apart, cost in _weighted_levels(inner, i, place, early, late) if early.terms else ():
                    if found := _telescoped(ctx, total.ends, i, term, level, apart):
                        value = merged.rest + total.total(i, merged.body) - found[0]
                        yield Estimate(value, partial(_plus, merged.fact, found[1]), cost, "weighted steps")


def _weighted_levels(
    inner: Context, i: Node, place: Place, early: Poly, late: Poly
) -> Iterator[tuple[Poly, bool, float]]:
    """The state with its own weight or that of the step before. Under growing weights, its distance from a bound."""
    levels, apart = [shifted(late, i, -1)], len(offsets_of(late, i)) > 1
    for state in [atom for atom in early.atoms() if place in offsets_of(atom, i)][:1]:
        levels += [put(levels[0], {state: as_poly(state) - bound}) for bound in _fixed_bounds(inner, i, state, 1, -1)]
    yield from ((level, apart, -0.8) for level in levels if late.terms)
    if late.terms and (apart or -early != levels[0]):
        yield -early, False, 0.2


def _over_steps(ctx: Context, p: Poly) -> list[Total]:
    """The sums of p that have no more terms than a recurrence has steps."""
    counts = [hi - lo for lo, hi in step_ranges(ctx, p)]
    totals = [total for total in operators_in(ctx, p) if total.ends] if lags(ctx) else []
    return [total for total in totals if not counts or any(((total.mass - n).value or 0) <= 0 for n in counts)][:2]


def _plus(other: Fact, steps: Lazy) -> Proof:
    return (fact := (yield from steps())) and combine([(1, fact), (1, other)])


def _less_recurrences(inner: Context, i: Node, body: Poly) -> Iterator[tuple[Poly, dict[Place, set[int]]]]:
    """The term, as it is or less a multiple of a recurrence, and the places where that has two neighbouring indices."""
    inner.mention(body)
    settle(inner)
    yield body, neighbouring(body, i)
    for known in known_facts(inner):
        if not known.derived and (places := neighbouring(known.poly, i)):
            keys = (tuple(a for a in m if not is_explicit(a, i)) for m in known.poly.terms)
            for key in dict.fromkeys(
                key for key in keys if key and places.keys().isdisjoint(offsets_of(poly_of(key), i))
            ):
                wanted, offered = divide(body, key)[0], divide(known.poly, key)[0]
                weight = exact_quotient(wanted, offered) or wanted * o.inverse(offered)
                if wanted.terms and (known.equal or may_be_nonnegative(inner, weight)):
                    yield simplify(inner, body - weight * known.poly).poly, places


def by_potentials(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """What the goal has of the state at one end of a sum is taken at each index. The rest is shared out, or is not."""
    p = goal.args[0]
    for total in _over_steps(ctx, p) if goal.op != "eq" else ():
        (inner, i), (a, b) = total.inside(ctx), total.ends
        if not (merged := total.merge(ctx, p, i)):
            continue
        potentials = [_moved(ctx, merged.rest, end, i) * sign for end, sign in ((a, 1), (b, -1))]
        lead, scale = next(iter(total.mass.in_order().terms.items()))
        plain = merged.rest - terms_with(merged.rest, lambda atom: not lags(ctx).keys().isdisjoint(atom.free))
        rates = dict.fromkeys([-divide(plain, lead)[0] * (1 / scale), ZERO, -plain * o.inverse(total.mass)])
        for potential, rate in product(dict.fromkeys(potentials), rates):
            level = potential + rate * as_poly(i)
            left = merged.rest + at_value(level, i, b) - at_value(level, i, a)
            found = potential.terms and ctx.may_hold(ge(left)) and _telescoped(ctx, total.ends, i, merged.body, level)
            if found:

                def proof(steps: Lazy = found[1], left: Poly = left, merging: Fact = merged.fact) -> Proof:
                    fact = yield from steps()
                    return fact and follows(goal, fact, merging, (yield ctx, o.BUILD[goal.op](left)))

                step = simplify(inner, merged.body + level - shifted(level, i, 1)).poly
                yield Reduction(ge(step), proof, 0.4, "potential", i)
                break


def _moved(ctx: Context, p: Poly, end: Poly, i: Node) -> Poly:
    """The terms that are about the states next to this end alone, at the index instead."""
    families = lags(ctx).keys()

    def is_there(monomial: Monomial) -> bool:
        members = [node for node in nodes_in(poly_of(monomial)) if node.op == "at" and node.args[0] in families]
        return bool(members) and all((member.args[1] - end).value in (-1, 0, 1) for member in members)

    part = Poly({monomial: c for monomial, c in p.terms.items() if is_there(monomial)})
    values: dict[Node, Poly | Node] = {}
    for family in (n.args[0] for n in nodes_in(part) if n.op == "at" and (n.args[1] - end).value is not None):
        slots = [o.fresh(f"#index{k}", False, part, end) for k in range(family.args[2])]
        values[family] = o.at(family, as_poly(slots[0]) + as_poly(i) - end, *map(as_poly, slots[1:]))
        for slot in reversed(slots):
            values[family] = o.function(slot, values[family])
    return o.substitute(part, values)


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
