"""A maximum, an absolute value or a random index takes one of some values, and a function of it is one of theirs."""

from __future__ import annotations

from typing import NamedTuple

from derive.kernel import TRUTH, Fact, assume, congruence, discharge, generalize, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, both, conjuncts, either, eq, ge, negate, within
from derive.kernel.nodes import Node, Poly, as_poly, by_key
from derive.prover.core.cases import cases_of
from derive.prover.core.context import LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.families import read_at
from derive.prover.core.instances import settle
from derive.prover.core.moves import followed, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import AtOutcome, usual_outcome, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has,
    has_fixed_range,
    is_conditional,
    is_unfiltered,
    range_of,
    values_of,
)
from derive.prover.core.totals import MEAN
from derive.prover.theories.extrema.each_value import by_each_value
from derive.prover.theories.probability.ranges import range_of_index


class Options(NamedTuple):
    """The atom is `values` at `witness`, an index of the range that meets the condition."""

    lo: Poly
    hi: Poly
    condition: Node
    values: Node
    witness: Poly


def choices_in(at: AtOutcome, p: Poly) -> list[Node]:
    """The outer ones first."""
    return [atom for atom in closed_nodes(p, "greatest", "at", "abs", "max") if at.var in atom.free][::-1]


def shape_of(ctx: Context, p: Poly, atom: Node) -> Node:
    """p as a function of the atom."""
    hole = ctx.session.fresh(atom.integer)
    return o.function(hole, with_atom(ctx, p, atom, as_poly(hole)))


def options_of(at: AtOutcome, atom: Node) -> Options | None:
    index = as_poly(var := at.ctx.session.fresh(integer=True))
    at.ctx.mention(as_poly(atom))
    settle(at.ctx)
    if atom.op == "greatest" and has_fixed_range(atom, at.var):
        lo, hi, condition, f = atom.args
        attains = both(within(index, lo, hi), o.apply(condition, index), eq(o.apply(f, index) - as_poly(atom)))
        return Options(lo, hi, condition, f, o.some(o.function(var, attains)))
    if atom.op != "at":
        return None
    for formula in [formula for formula in at.ctx.known if formula.op == "any" and atom.free <= formula.free]:
        witness, ends = o.some(formula.args[0]), range_of(negate(formula))
        if ends and at.ctx.entails(eq(as_poly(atom) - witness)):
            return Options(*ends, o.function(var, TRUE), o.function(var, index), witness)
    ends = range_of_index(at.ctx, at.var, as_poly(atom)) if atom.integer else None
    return ends and Options(*ends, o.function(var, TRUE), o.function(var, index), as_poly(atom))


def integrable_by_choice(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    ways = ((_one_of_two if atom.op in ("abs", "max") else _one_of_a_range, atom) for atom in choices_in(at, p))
    return next((fact for way, atom in ways if (fact := way(ctx, at, atom, shape_of(ctx, p, atom)))), None)


def _one_of_two(ctx: Context, at: AtOutcome, atom: Node, shape: Node) -> Fact | None:
    y, z = values_of(atom)
    p, first, second = (o.apply(shape, value) for value in (as_poly(atom), y, z))
    cases = cases_of(ctx, atom)

    def is_either(value: Poly) -> Node:
        return either(eq(o.apply(shape, value) - first), eq(o.apply(shape, value) - second))

    chosen = with_proofs(at.ctx, ctx.instance("either_value", x=atom, y=y, z=z, S=is_either), cases)
    instance = ctx.instance("integrable_either", X=at.variable(p), Y=at.variable(first), W=at.variable(second))
    return chosen and with_proofs(ctx, instance, generalize(at.var, chosen))


def _one_of_a_range(ctx: Context, at: AtOutcome, atom: Node, shape: Node) -> Fact | None:
    if not (found := options_of(at, atom)):
        return None
    lo, hi, _, options, witness = found
    inner, index = ctx.for_each(lo, hi)
    p, option = o.apply(shape, as_poly(atom)), o.apply(shape, o.apply(options, as_poly(index)))
    denial = negate(o.exists(index, both(within(as_poly(index), lo, hi), eq(p - option))))
    if denial.op != "all" or not (each := inner.prove(o.integrable(at.variable(option)))):
        return None
    if not (equal := at.ctx.prove(eq(as_poly(atom) - (value := o.apply(options, witness))), LINEAR)):
        return None
    known = at.ctx.assuming(denial)
    known.add(congruence(shape, as_poly(atom), value, equal))
    known.add(specialize(assume(denial), witness))
    if not (falsehood := known.prove(FALSE, LINEAR)):
        return None
    variables = o.function(index, at.variable(option))
    instance = ctx.instance("integrable_selected", a=lo, b=hi, X=at.variable(p), Z=variables)
    return with_proofs(ctx, instance, for_all(index, lo, hi, each), generalize(at.var, discharge(denial, falsehood)))


def total_over_options(at: AtOutcome, p: Poly, atom: Node) -> Fact | None:
    """The instance of a lemma by which p, if it is never negative, is at most its sum over the atom's values."""
    shape = shape_of(at.ctx, p, atom)
    if atom.op in ("abs", "max"):
        return at.ctx.instance("value_of_either", x=atom, **dict(zip("yz", values_of(atom), strict=True)), g=shape)
    found = options_of(at, atom) if atom.op == "greatest" or at.var in shape.free else None
    return found and at.ctx.instance("value_below_sum", x=atom, g=shape, **dict(zip("abSfj", found, strict=True)))


def by_one_option(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The mean of a maximum is at least that of its value at an index which has been taken from its range."""
    p = goal.args[0]
    for mean in (atom for atom in p.atoms() if atom.op == "E" and not is_conditional(atom)):
        body, weight = mean.args[0].args[1].atom, divide(p, (mean,))[0]
        if body and body.op == "abs" and (fact := _by_either_sign(ctx, goal, mean, weight)):
            return fact
        if body and body.op == "sqrt" and (fact := _at_the_means(ctx, goal, mean, weight)):
            return fact
        if not body or body.op != "greatest" or not is_unfiltered(body) or not ctx.prove(ge(weight)):
            continue
        if any(atom.op == "greatest" for atom in p.atoms()):
            return by_each_value(ctx, goal, effort)  # That takes the index.
        at = usual_outcome(ctx)
        lo, hi, _, f = (top := o.apply(mean.args[0], as_poly(at.var))).atoms()[0].args
        for k in (as_poly(var) for var in sorted(goal.free, key=by_key) if var.integer and not var.args[2]):
            if not all(part in ctx.known for part in conjuncts(within(k, lo, hi))):
                continue
            room = at.mean(top - (option := o.apply(f, k)))
            if rest := ctx.prove(o.BUILD[goal.op](p - weight * room), effort):
                below = MEAN.lift(ctx, at.ctx.rule("below_greatest", a=lo, b=hi, j=k, f=f, x=option), top - option)
                return (fact := followed(scaled(ctx, weight, room, below), effort)) and follows(goal, rest, fact)
    return None


def _by_either_sign(ctx: Context, goal: Node, mean: Node, weight: Poly) -> Fact | None:
    """Against a fixed absolute value, the mean of that of a sum is at least the sum's own mean, and its negative."""
    p, at = goal.args[0], usual_outcome(ctx)
    (top,) = o.apply(mean.args[0], as_poly(at.var)).atoms()
    fixed, x = [atom for atom in p.atoms() if atom.op == "abs"], top.args[0]
    if len(fixed) != 1 or (weight.value or 0) <= 0 or not any(atom.op == "sum" for atom in x.atoms()):
        return None
    if not (finite := ctx.prove(o.integrable(at.variable(x)))):
        return None
    (known := ctx.child()).add(finite)
    for bound in split(ctx.instance("abs_bounds", x=x) or TRUTH):
        if below := MEAN.lift(known, bound, bound.formula.args[0]):
            step = simplify(known, below.formula.args[0])
            known.add(follows(ge(step.poly), below, step.fact) or below)
    step = simplify(known, p)
    fact = by_each_value(known, o.BUILD[goal.op](step.poly), LINEAR)
    return fact and follows(goal, fact, step.fact)


def _at_the_means(ctx: Context, goal: Node, mean: Node, weight: Poly) -> Fact | None:
    """Jensen's inequality for a norm, where the goal has other names for the means of the entries."""
    p, (var, body) = goal.args[0], mean.args[0].args
    roots = [atom for atom in p.atoms() if atom.op == "sqrt" and atom.height]
    names = read_at(var, body)
    if (weight.value or 0) <= 0 or len(roots) != 1 or not names or any(name.args[2] != 2 for name in names):
        return None
    j, at = ctx.session.fresh(integer=True), usual_outcome(ctx)
    means = {name: o.function(j, at.variable(at.mean(o.at(name, as_poly(j), as_poly(at.var))))) for name in names}
    image = o.substitute(o.apply(mean.args[0], as_poly(at.var)), means)
    if image.atom in roots:
        return None
    blank = ctx.emptied()
    for fact in (fact for f, fact in ctx.known.items() if has(f, "integrable")):
        blank.add(fact)
    room = as_poly(mean) - image
    rest = ctx.prove(o.BUILD[goal.op](p - weight * room), NORMAL)
    return rest and (jensen := blank.prove(ge(room), NORMAL)) and follows(goal, rest, jensen)
