"""Bounds on a random quantity that do not depend on the outcome."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce

from derive.kernel import TRUTH, Fact, choose, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, ge
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, Rational, as_poly
from derive.prover.core.context import LINEAR, QUICK, Context, for_all, with_proofs
from derive.prover.core.families import families, read_at
from derive.prover.core.instances import settle
from derive.prover.core.outcomes import usual_outcome
from derive.prover.core.signs import Positive, sign, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import (
    divide,
    has_fixed_range,
    has_means,
    is_chance,
    is_unfiltered,
    parts,
    poly_of,
    range_of,
    root_in,
    varying_part,
)
from derive.prover.core.totals import MEAN, members_of
from derive.prover.theories.extrema.stated_bounds import ANY_BOUND, stated_bound

Ceiling = tuple[Poly, Fact]


def levels_of(ctx: Context, var: Node, p: Poly) -> Iterator[Poly]:
    """Fixed values that the context compares p with, and then those that it compares anything with."""
    formulas = [fact.formula for fact in ctx.comparisons]
    formulas += [part for clause in ctx.clauses for part in disjuncts(clause.formula) if part.op == "eq"]
    lead, others = next(iter(p.terms)), []
    for q in (formula.args[0] for formula in formulas if var in formula.free):
        moving = varying_part(q, var)
        if lead in moving.terms and moving == p * (scale := moving.terms[lead] / p.terms[lead]):
            yield (moving - q) * (1 / scale)
        elif len(moving.terms) == 1 and len(monomial := next(iter(moving.terms))) == 1:
            level = (moving - q) * (1 / moving.terms[monomial])
            if monomial[0].op == "abs" and lead in (u := monomial[0].args[0]).terms:
                yield from (
                    (varying_part(u, var) - u + side) * (p.terms[lead] / u.terms[lead]) for side in (level, -level)
                )
            others += [level]
        elif moving.terms.keys() == {lead + lead} and (level := (moving - q) * (1 / moving.terms[lead + lead])) == ONE:
            others += [ONE, -ONE]
    yield from others[:6] if all(var in atom.free for atom in p.atoms()) else ()


def upper_bound(ctx: Context, var: Node, p: Poly) -> Ceiling | None:
    """(b, the fact b - p >= 0), for the least b in sight."""
    return ctx.cached(_upper_bound, var, p)


def _upper_bound(ctx: Context, var: Node, p: Poly) -> Ceiling | None:
    is_of_a_sample = any(atom.op == "at" and atom.height for atom in p.atoms())  # No index leads to its hypotheses.
    if len(p.terms) == 1 and (is_of_a_sample or ANY_BOUND.is_set(ctx)) and (stated := stated_bound(ctx, var, p)):
        return stated
    ctx.mention(p)
    settle(ctx)
    moving = varying_part(p, var)
    fixed = tuple(atom for atom in moving.atoms() if var not in atom.free) if len(moving.terms) == 1 else ()
    if fixed and (weight := sign(ctx, poly_of(fixed))) and (found := _scaled_bound(ctx, var, moving, fixed, weight)):
        return found[0] + p - moving, found[1]
    levels = [level + p - moving for level in dict.fromkeys(levels_of(ctx, var, moving))] if moving.terms else [p]
    if len(moving.terms) > 1:
        parts = [upper_bound(ctx, var, poly_of(monomial) * c) for monomial, c in moving.terms.items()]
        levels += [reduce(Poly.__add__, [part[0] for part in parts if part], p - moving)] if all(parts) else []
    best = None
    for effort in (QUICK, LINEAR):
        for level in levels if best is None else ():
            if (best is None or ctx.prove(ge(best[0] - level))) and (fact := ctx.prove(ge(level - p), effort)):
                best = level, fact
    if best or len(moving.terms) != 1 or p != moving or (len(p.atoms()) == 1 and p.atoms()[0].op == "at"):
        return best
    for level in (ZERO, *(size[:1] if (size := magnitude(ctx, var, p)) else ())):
        if size:
            ctx.add(size[1])
        if fact := ctx.prove(ge(level - p), LINEAR):
            return level, fact
    return None


def _scaled_bound(ctx: Context, var: Node, p: Poly, fixed: Monomial, weight: Positive) -> Ceiling | None:
    rest = divide(p, fixed)[0] * (1 if weight.poly == poly_of(fixed) else -1)
    if not (bound := upper_bound(ctx, var, rest)):
        return None
    return bound[0] * weight.poly, times(weight, Positive(bound[0] - rest, False, bound[1])).fact


def magnitude(ctx: Context, var: Node, p: Poly) -> Ceiling | None:
    """(b, the fact b - abs(p) >= 0), for some b."""
    return ctx.cached(_magnitude, var, p) if var in p.free else (o.absolute(p), TRUTH)


def _magnitude(ctx: Context, var: Node, p: Poly) -> Ceiling | None:
    (monomial, c), *others = p.terms.items()
    if others or c != 1 or len(monomial) > 1:
        x = poly_of(monomial) * c if others else as_poly(c) if c != 1 else as_poly(monomial[0])
        y = p - x if others else poly_of(monomial if c != 1 else monomial[1:])
        if not (first := magnitude(ctx, var, x)) or not (second := magnitude(ctx, var, y)):
            return _between(ctx, var, p) if others else None
        name, bound = ("sum", first[0] + second[0]) if others else ("product", first[0] * second[0])
        instance = ctx.instance(f"magnitude_of_{name}", x=x, y=y, u=first[0], v=second[0])
        return (fact := with_proofs(ctx, instance, first[1], second[1])) and (bound, fact)
    atom = monomial[0]
    if atom.op == "exp":
        name = "magnitude_of_exp" if (size := magnitude(ctx, var, atom.args[0])) else "magnitude_of_exp_below"
        if inside := size or upper_bound(ctx, var, atom.args[0]):
            fact = with_proofs(ctx, ctx.instance(name, x=atom.args[0], u=inside[0]), inside[1])
            return fact and (o.exp(inside[0]), fact)
    if atom.op == "abs" and (size := magnitude(ctx, var, atom.args[0])):
        fact = with_proofs(ctx, ctx.instance("magnitude_of_abs", x=atom.args[0], u=size[0]), size[1])
        return fact and (size[0], fact)
    if atom.op == "inverse":
        floors = [-top[0] for top in [upper_bound(ctx, var, -atom.args[0])] if top]
        for floor in [*floors, ONE]:
            if fact := ctx.rule("magnitude_of_inverse", LINEAR, x=atom.args[0], u=floor):
                return o.inverse(floor), fact
    if atom.op in ("sqrt", "max", "floor"):
        sizes = [magnitude(ctx, var, argument) for argument in atom.args]
        if all(sizes):
            facts: list[Fact | None] = [size[1] for size in sizes if size]
            facts += [ctx.rule("sqrt_below_magnitude", x=atom.args[0])] if atom.op == "sqrt" else []
            bound = reduce(Poly.__add__, [size[0] for size in sizes if size], ONE)
            return _bounded(ctx, bound, p, *facts)
    if atom.op == "sup" and var not in atom.args[0].free:
        return _magnitude_of_sup(ctx, var, atom) or _between(ctx, var, p)
    if atom.op == "E" and ANY_BOUND.is_set(ctx):
        return _magnitude_of_mean(ctx, var, atom) or _between(ctx, var, p)
    plain = atom.op == "sum" or (atom.op == "greatest" and is_unfiltered(atom))
    if plain and has_fixed_range(atom, var):
        lo, hi, *_, f = atom.args
        name = "magnitude_of_total" if atom.op == "sum" else "magnitude_of_greatest"
        inner, index = ctx.for_each(lo, hi)
        if size := magnitude(inner, var, o.apply(f, as_poly(index))):
            g = o.function(index, size[0])
            fact = with_proofs(ctx, ctx.instance(name, a=lo, b=hi, f=f, g=g), for_all(index, lo, hi, size[1]))
            return fact and (o.summation(lo, hi, g), fact)
    return _between(ctx, var, p)


def _magnitude_of_mean(ctx: Context, var: Node, atom: Node) -> Ceiling | None:
    outcome = ctx.session.fresh()
    size = magnitude(ctx, var, o.apply(atom.args[0], as_poly(outcome)))
    if not size or outcome in size[0].free:
        return None
    fact = with_proofs(ctx, ctx.instance("magnitude_of_mean", X=atom.args[0], u=size[0]), generalize(outcome, size[1]))
    return fact and (size[0], fact)


def _magnitude_of_sup(ctx: Context, var: Node, atom: Node) -> Ceiling | None:
    (members, f), member = atom.args, ctx.session.fresh()
    belongs, inhabited = o.apply(members, as_poly(member)), ctx.prove(o.quantifier("any", members), LINEAR)
    ANY_BOUND.set(ctx := ctx.child())
    each = inhabited and magnitude(ctx.assuming(belongs), member, o.apply(f, as_poly(member)))
    if not inhabited or not each or not (size := magnitude(ctx, var, each[0])):
        return None
    one, chosen = choose(inhabited) if inhabited.formula.op == "any" else (ZERO, inhabited)
    instance = ctx.instance("magnitude_of_sup", S=members, f=f, y=one, x=each[0])
    fact = with_proofs(ctx, instance, *split(chosen), generalize(member, discharge(belongs, each[1])))
    sides = split(ctx.instance("abs_bounds", x=each[0]) or TRUTH)
    return (proof := fact and follows(ge(size[0] - o.absolute(as_poly(atom))), fact, size[1], *sides)) and (
        size[0],
        proof,
    )


def _between(ctx: Context, var: Node, p: Poly) -> Ceiling | None:
    if not (above := upper_bound(ctx, var, p)) or not (below := upper_bound(ctx, var, -p)):
        return None
    bound = o.maximum(above[0], below[0])
    return (
        fact := with_proofs(ctx, ctx.instance("magnitude_between", x=p, u=above[0], v=below[0]), above[1], below[1])
    ) and (bound, fact)


def _bounded(ctx: Context, bound: Poly, p: Poly, *facts: Fact | None) -> Ceiling | None:
    known = ctx.child() if facts else ctx
    for fact in facts:
        known.add(fact)
    return (proof := known.prove(ge(bound - o.absolute(p)), LINEAR)) and (bound, proof)


def is_confined(ctx: Context, p: Poly, outcome: Node) -> bool:
    """Whether hypotheses speak of the values of each random family in p, and not only of its moments."""
    read = read_at(outcome, p)
    return all(any(formula.op == "all" and _is_about_values(formula, x) for formula in ctx.known) for x in read)


@lru_cache(maxsize=5_000)
def _is_about_values(term: Poly | Node, family: Node) -> bool:
    if family not in term.free or (isinstance(term, Node) and term.op in ("integrable", "independent")):
        return False
    if isinstance(term, Node) and term.op in ("at", "E"):
        return term.op == "at" or is_chance(term)
    return any(_is_about_values(part, family) for part in parts(term))


def ranges_of_means(ctx: Context, _: Node) -> Iterator[Fact]:
    """What is set equal to the mean of a bounded variable has the same bounds."""
    for fact in [*ctx.comparisons, *ctx.universals]:
        if fact.hypotheses and has_means(fact.formula):
            yield from _ranges_in(ctx, fact)


def _ranges_in(ctx: Context, fact: Fact) -> Iterator[Fact]:
    if fact.formula.op == "all" and (ends := range_of(fact.formula)):
        inner, index = ctx.for_each(*ends)
        for found in (found for member in members_of(inner, fact, index) for found in _ranges_in(inner, member)):
            each = for_all(index, *ends, found)
            yield from [each] if index in found.formula.free else members_of(ctx, each, ends[0])
    elif fact.formula.op == "eq" and len((p := fact.formula.args[0]).terms) == 2 and () not in p.terms:
        at, means = usual_outcome(ctx), [atom for atom in p.atoms() if atom.op == "E"]
        for side in (1, -1) if len(means) == 1 and (means[0],) in p.terms else ():
            x, value = (o.apply(means[0].args[0], as_poly(at.var)) * side, root_in(p, means[0]))
            top = (is_chance(means[0]) or is_confined(ctx, x, at.var)) and upper_bound(at.ctx, at.var, x)
            if top and (lifted := MEAN.lift(ctx, top[1], top[0] - x)):
                yield from filter(None, [follows(ge(top[0] - value * side), lifted, fact)])


def range_of_index(ctx: Context, outcome: Node, index: Poly) -> tuple[Poly, Poly] | None:
    if index.atom and index.atom.op == "at" and (declared := _declared_range(ctx, index.atom)):
        return declared
    above, below = (upper_bound(ctx, outcome, index * sign) if families(index) else None for sign in (1, -1))
    return (-below[0], above[0] + 1) if above and below and above[0].integer and below[0].integer else None


def _declared_range(ctx: Context, member: Node) -> tuple[Poly, Poly] | None:
    """By the first sure bound on each side, which is its type's."""
    ends: dict[Rational, Poly] = {}
    for f in (fact.formula.args[0] for fact in ctx.universals if member.args[0] in fact.formula.free):
        if len(member.args) == 2 and f.args[1].op == "ge":
            slope, rest = divide(o.apply(f, member.args[1]).args[0], (member,))
            if slope.value in (1, -1) and rest.integer and not families(rest):
                ends.setdefault(slope.value, rest)
    return (-ends[1], ends[-1] + 1) if len(ends) == 2 else None
