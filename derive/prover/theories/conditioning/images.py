"""A mean is the average of its images under the symmetries, and that may be simple, or have a sign, at each outcome."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, either, eq, gt, negate, within
from derive.kernel.meanings import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.context import BUDGETS, NORMAL, Context, for_all
from derive.prover.core.families import members_in
from derive.prover.core.moves import followed
from derive.prover.core.normal_forms import Equal, replaced, simplify, solved_for
from derive.prover.core.outcomes import integrable_as, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, range_of, values_of
from derive.prover.core.totals import MEAN, RangeSum
from derive.prover.theories.conditioning.likeness import alike
from derive.prover.theories.conditioning.separation import leaves_of
from derive.prover.theories.conditioning.symmetries import Kinship, Symmetry, range_of_family, transposition
from derive.prover.theories.sums.ranks import by_ranks


class Average(NamedTuple):
    """`fact` says that a mean, less that of the random variable, is 0."""

    variable: Node
    fact: Fact


def over_images(ctx: Context, mean: Node, symmetries: list[Symmetry]) -> Average | None:
    """The context learns what each image gives."""
    x = mean.args[0]
    found = {symmetry.image(ctx, x): symmetry for symmetry in symmetries}
    transfers = [transfer for symmetry in found.values() if (transfer := symmetry.applied(ctx, x))]
    for transfer in transfers:
        ctx.add(transfer.finite)
        ctx.add(transfer.equal, stated=True)
    share = o.inverse(as_poly(1 + len(transfers)))
    total = linear((1, o.apply(f, as_poly(OUTCOME))) for f in (x, *[transfer.variable for transfer in transfers]))
    fact = combine([(share, transfer.equal) for transfer in transfers])
    return Average(o.function(OUTCOME, total * share), fact) if transfers else None


def over_members(ctx: Context, mean: Node) -> Average | None:
    """Where the mean singles out one member of an exchangeable family, each could have that place."""
    leaves = list(leaves_of(ctx, mean.args[0]) or ())
    inner, var = ctx.at_any_outcome()
    members = [leaf.atom for leaf in leaves if leaf.atom and leaf.atom.op == "at" and len(leaf.atom.args) == 3]
    if len(members) != 1 or (name := members[0].args[0]) not in Kinship(ctx, {name}).kin:
        return None
    if not (ends := range_of_family(ctx, name, leaves)):
        return None
    step = _as_counts(inner, o.apply(mean.args[0], as_poly(var))).then(partial(simplify, inner))
    step = step.then(partial(_over_all, inner, ends))
    x, singled = o.function(var, step.poly), o.at(name, members[0].args[1], as_poly(var))
    if not any(len(member.args) > 2 and member is not singled.atom for member in members_in(step.poly, var)):
        return None
    each, i = ctx.for_each(*ends)
    body = with_atom(ctx, step.poly, singled.atoms()[0], o.at(name, as_poly(i), as_poly(var)))
    symmetry = transposition(ctx, name, ends, as_poly(i), members[0].args[1])
    same = alike(each, eq((image := o.apply(symmetry.image(ctx, x), as_poly(var))) - body))
    ctx.add(integrable_as(ctx, var, step.poly, o.apply(mean.args[0], as_poly(var)), step.fact))
    if not same or not (transfer := symmetry.applied(each, x)):
        return None
    finite = integrable_as(each, var, body, image, same, transfer.finite)
    ctx.add(finite and for_all(i, *ends, finite))
    facts = [MEAN.lift_identity(ctx, var, step.fact), transfer.equal, MEAN.lift_identity(ctx, var, same)]
    equal = follows(eq(as_poly(mean) - MEAN.total(var, body)), *filter(None, facts))
    count, total = ends[1] - ends[0], RangeSum(ends)
    terms = o.function(i, o.function(var, body))
    parts = [
        (o.inverse(count), equal and total.lift_identity(ctx, i, equal)),
        (-o.inverse(count), ctx.instance("mean_sum", a=ends[0], b=ends[1], Z=terms)),
        (-as_poly(mean) * o.inverse(count), ctx.rule("sum_count", a=ends[0], b=ends[1])),
        (-as_poly(mean), ctx.rule("inverse", x=count)),
    ]
    if not all(fact for _, fact in parts):
        return None
    variable = o.function(var, total.total(i, body) * o.inverse(count))
    return Average(variable, combine([(weight, fact) for weight, fact in parts if fact]))


def _as_counts(ctx: Context, p: Poly) -> Equal:
    """That all members pass a test, as a count of those that fail."""
    for atom in closed_nodes(p, "indicator"):
        if atom.args[0].op == "all" and (ends := range_of(atom.args[0])):
            index = ctx.session.fresh(integer=True)
            guards = disjuncts(negate(within(as_poly(index), *ends)))
            test = either(
                *[part for part in disjuncts(o.apply(atom.args[0].args[0], as_poly(index))) if part not in guards]
            )
            if step := solved_for(atom, ctx.instance("all_as_count", a=ends[0], b=ends[1], S=o.function(index, test))):
                return _put(ctx, p, atom, step).then(partial(_as_counts, ctx))
    return Equal(p, TRUTH)


def _over_all(ctx: Context, ends: tuple[Poly, Poly], p: Poly) -> Equal:
    """A sum that stops just short of an end of the range, as the whole less the rest."""
    for atom in closed_nodes(p, "sum"):
        lo, hi, f = atom.args
        middle = hi if lo == ends[0] else lo if hi == ends[1] else None
        is_short = middle is not None and (hi - lo - ends[1] + ends[0]).value
        if is_short and (step := solved_for(atom, ctx.rule("sum_split", a=ends[0], m=middle, b=ends[1], f=f))):
            return _put(ctx, p, atom, step).then(partial(_over_all, ctx, ends))
    return Equal(p, TRUTH)


def _put(ctx: Context, p: Poly, atom: Node, step: Equal) -> Equal:
    return replaced(ctx, partial(with_atom, ctx, p, atom), as_poly(atom), step)


def at_each_outcome(ctx: Context, goal: Node, averages: dict[Node, Average], effort: int) -> Fact | None:
    """The goal, with each of these means put as its average, from the same inequality at each outcome."""
    p, inner, var = goal.args[0], *MEAN.inside(ctx)
    shift = combine([(divide(p, (mean,))[0], average.fact) for mean, average in averages.items()])
    if shift.formula.op != "eq":
        return None
    merged = MEAN.merge(ctx, p - shift.formula.args[0], var)
    body = merged.body + merged.rest if merged else p - shift.formula.args[0]
    if any(atom.op == "E" for atom in body.atoms()):
        return None
    each = o.BUILD[goal.op](body)
    ranked = (followed(move.proof(), effort) for move in (by_ranks(inner, each) if each.args else ()))
    lifted = MEAN.lift(ctx, next(filter(None, ranked), None) or inner.prove(each, effort), body)
    return lifted and follows(goal, lifted, shift, *[merged.fact] if merged else [])


def without_cases(ctx: Context, average: Average) -> Iterator[Fact]:
    """The images may be the two cases of one formula, as max(d, 0)**2 and max(-d, 0)**2 are of d**2."""
    inner, var = MEAN.inside(ctx)
    body = o.apply(average.variable, as_poly(var))
    for atom in [atom for atom in closed_nodes(body, "abs", "max", "indicator") if var in atom.free][:1]:
        test = atom.args[0]
        gap = linear(zip((1, -1), values_of(atom), strict=True)) if atom.op != "indicator" else test.args[0]
        if isinstance(gap, Poly) and not any(
            closed_nodes(formula := simplify(inner.assuming(gt(gap)), body).poly, "abs", "max", "indicator")
        ):
            same = ctx.session.within(BUDGETS[NORMAL] // 2, inner.prove, eq(body - formula), NORMAL)
            if lifted := MEAN.lift(ctx, same, body - formula):
                yield combine([(1, average.fact), (1, lifted)])
