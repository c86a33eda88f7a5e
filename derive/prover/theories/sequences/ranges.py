"""Moves on the range of a sum: onto its neighbours' or a recurrence's, by columns, or cut at a threshold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from derive.kernel import Fact
from derive.kernel.formulas import ge, gt, negate
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.moves import (
    Estimate,
    Reduction,
    at_hand,
    by_instance,
    in_cases,
    is_local,
    may_be_nonnegative,
    subtracted,
)
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import Rewriter, affine, exact_quotient, is_explicit
from derive.prover.core.simplex import excluded_middle
from derive.prover.core.structure import closed_nodes, divide, is_closed, nodes_of
from derive.prover.engines.chaining.facts import known_facts
from derive.prover.theories.sequences.closed_forms import in_closed_form
from derive.prover.theories.sequences.neighbours import STEPPED, aligned, anchor_of, cut_at, own_sums, turning_points
from derive.prover.theories.sequences.recurrences import offsets_of, step_ranges
from derive.prover.theories.sums.nesting import row_of, transposed


def by_ranges(ctx: Context, p: Poly) -> Iterator[Estimate]:
    if any(is_local(ctx, atom) for atom in closed_nodes(p, *STEPPED)):
        for step, cost, reason in _rewritings(ctx, p):
            if step.poly != p and (step := step.then(partial(simplify, ctx))).poly != p:
                yield Estimate(step.poly, at_hand(step.fact), cost, reason)


def _rewritings(ctx: Context, p: Poly) -> Iterator[tuple[Equal, float, str]]:
    sums = own_sums(ctx, p)
    yield in_closed_form(ctx, p), 0.2, "closed form"
    yield aligned(ctx, [p])[0], 0.3, "neighbours"
    if len({atom.args[:2] for atom in sums}) > 1:
        yield aligned(ctx, [p], one_range=True)[0], 0.8, "one range"
    stated = (atom for fact in ctx.stated for atom in closed_nodes(fact.formula, "sum") if atom not in sums)
    if kin := [as_poly(atom) for atom in dict.fromkeys(stated) if any(atom.args[2] is own.args[2] for own in sums)]:
        yield aligned(ctx, [p, *kin[:2]])[0], 0.8, "a hypothesis's range"
    for ends in dict.fromkeys(ends for atom in sums for ends in step_ranges(ctx, as_poly(atom))):
        yield Rewriter(ctx, partial(_onto, ctx, ends))(p), 0.2, "a recurrence's range"
    for atom in sums:
        lo, hi, f = atom.args
        if (anchor := anchor_of(f)) and anchor.slope.leading() < 0:
            yield Rewriter(ctx, {atom: ctx.instance("sum_reflect", a=lo, b=hi, f=f)}.get)(p), 0.4, "reflecting"
        if row_of(atom):
            turns = (transposed(ctx, atom, ends) for ends in (*{s.args[:2]: None for s in sums[::-1]}, ()))
            yield Rewriter(ctx, {atom: next(filter(None, turns), None)}.get)(p), 0.6, "by columns"


def _onto(ctx: Context, ends: tuple[Poly, Poly], atom: Node) -> Fact | None:
    """A sum over nearly this range is shifted onto it, or has its other terms taken out."""
    if atom.op != "sum" or None in (gaps := [(own - end).value for own, end in zip(atom.args, ends, strict=False)]):
        return None
    a, b, f = atom.args
    return ctx.instance("sum_shift", a=a, b=b, k=a - ends[0], f=f) if gaps[0] == gaps[1] else cut_at(ctx, atom, [*ends])


def by_one_term(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A sum of nonnegative terms is at least its first, and the one at an index that the goal has for the family."""
    members = nodes_of(p, "at")
    for atom in (atom for atom in own_sums(ctx, p) if may_be_nonnegative(ctx, divide(p, (atom,))[0])):
        (a, b, f), places = atom.args, offsets_of(atom.args[2].args[1], atom.args[2].args[0])
        seen = (member.args[k + 1] for member in members for family, k in places if member.args[0] is family)
        for j, cost in ({a: 2.5} | {index: 0.8 for index in seen if is_closed(index)}).items():
            yield from by_instance(ctx, p, ctx.instance("term_below_sum", a=a, b=b, f=f, j=j), atom, cost, "one term")


def by_slow_factors(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Beside a geometric factor, a root of the index is raised to a line, whose sum has a closed form."""
    if (i := ctx.bound) and i.integer and any(atom.op == "exp" and i in atom.free for atom in p.atoms()):
        for atom in (atom for atom in p.atoms() if atom.op == "sqrt" and affine(atom.args[0], i)):
            yield from by_instance(ctx, p, ctx.instance("sqrt_below_line", x=atom.args[0]), atom, -0.5, "line")


def by_thresholds(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A hypothesis that holds only for some of the indices bounds those terms, and leaves the others as they are."""
    for known in known_facts(ctx) if ctx.bound and ctx.bound.integer else ():
        for test in (atom for atom in known.poly.atoms() if atom.op == "indicator" and atom not in p.atoms()):
            if test.args[0].op == "ge" and any(ctx.prove(ge(1 + test.args[0].args[0] * side)) for side in (1, -1)):
                continue  # It only leaves out an end of the range.
            where, elsewhere = divide(known.poly, (test,))
            plain = where if not elsewhere.terms else elsewhere if where == -elsewhere else ZERO
            for member in (a for a in plain.atoms() if a.op == "at" and is_local(ctx, a) and a in p.atoms()):
                if weight := exact_quotient(divide(p, (member,))[0], divide(plain, (member,))[0]):
                    yield from subtracted(ctx, p, known.poly, weight, known.proof, -0.3, "threshold", known.equal)


def by_order_of_ends(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A sum has a first and a last term only if it is not empty, and is cut only at places whose order is known."""
    for atom in [*own_sums(ctx, goal.args[0]), *own_sums(ctx, goal.args[0], "prod")]:
        (a, b, f), cuts = atom.args, list(turning_points(atom.args[2]))
        var, body = f.args
        if atom.op == "prod" or cuts or is_explicit(body, var) or any(k - {0} for k in offsets_of(body, var).values()):
            for x, y in combinations([*cuts, a, b], 2):
                if not ctx.prove(gt(y - x)) and not ctx.prove(ge(x - y)) and not (cuts and ctx.prove(ge(y - x))):
                    proof = partial(in_cases, ctx, excluded_middle(ge(x - y)), goal, negate(ge(x - y)), ge(x - y))
                    yield Reduction(goal, proof, 0.6, "order of ends")
                    return
