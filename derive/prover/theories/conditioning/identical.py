"""That two random variables have one law: by the hypotheses, or entry by entry where the entries are independent."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, Fact, cut, generalize, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge
from derive.kernel.meanings import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, SIDE_WORK, Context, for_all, with_proofs
from derive.prover.core.families import families, read_at
from derive.prover.core.instances import settle
from derive.prover.core.simplex import follows
from derive.prover.core.structure import has
from derive.prover.theories.conditioning.laws import transferred
from derive.prover.theories.conditioning.likeness import by_switch, switch_in
from derive.prover.theories.conditioning.normal_forms import same_law
from derive.prover.theories.probability.laws import stated_law


def joint_laws(ctx: Context) -> Iterator[tuple[Fact, Node, Node]]:
    """The hypotheses that give two samples one law, each in both directions."""
    for formula, fact in list(ctx.known.items()):
        if (pair := stated_law(formula)) and has(formula, "code"):
            yield fact, *pair
            if back := ctx.instance("identical_symmetric", X=pair[0], Y=pair[1]):
                yield cut(back, fact), pair[1], pair[0]


def prove_identical(ctx: Context, goal: Node, effort: int) -> Fact | None:
    return identical(ctx, goal) if effort == LINEAR and stated_law(goal) else None


def identical(ctx: Context, goal: Node) -> Fact | None:
    return TRUTH if goal is TRUE else ctx.known.get(goal) or ctx.cached(_identical, goal)


def _identical(ctx: Context, goal: Node) -> Fact | None:
    if not (pair := stated_law(goal)):
        return None
    if switch := switch_in(goal):
        return by_switch(ctx, goal, switch, identical)
    x, y = (o.apply(side, as_poly(OUTCOME)) for side in pair)
    return (
        _by_hypotheses(ctx, goal)
        or _as_functions(ctx, goal, *pair)
        or _by_entries(ctx, x, y)
        or _by_values(ctx, goal, x, y)
    )


def _by_hypotheses(ctx: Context, goal: Node) -> Fact | None:
    """Having one law is symmetric and transitive."""
    ctx.mention(goal)
    settle(ctx)
    level = ctx.session.fresh()
    laws = [specialize(fact, as_poly(level)) for fact in ctx.universals if stated_law(fact.formula)]
    return (fact := follows(o.apply(goal.args[0], as_poly(level)), *laws)) and generalize(level, fact)


def _as_functions(ctx: Context, goal: Node, x: Node, y: Node) -> Fact | None:
    """They are one function of two samples that have one law."""
    level, var = ctx.session.fresh(), ctx.session.fresh()
    below = [o.function(var, o.indicator(ge(as_poly(level) - o.apply(side, as_poly(var))))) for side in (x, y)]
    for law, first, second in joint_laws(ctx):
        is_inside = read_at(*x.args) <= families(first) and read_at(*y.args) <= families(second)
        if is_inside and (found := transferred(ctx, law, first, second, *below)):
            return (fact := follows(o.apply(goal.args[0], as_poly(level)), found.equal)) and generalize(level, fact)
    return None


def _by_entries(ctx: Context, x: Poly, y: Poly) -> Fact | None:
    if not x.atom or not y.atom or x.atom.op != "code" or y.atom.op != "code" or x.atom.args[:2] != y.atom.args[:2]:
        return None
    lo, hi = x.atom.args[:2]
    inner, index = ctx.for_each(lo, hi)
    ours, theirs = (o.function(OUTCOME, o.apply(side.args[2], as_poly(index))) for side in (x.atom, y.atom))
    if not (each := identical(inner, same_law(ours, theirs))):
        return None
    instance = ctx.instance("sample_law", a=lo, b=hi, Z=o.function(index, ours), U=o.function(index, theirs))
    return with_proofs(ctx, instance, for_all(index, lo, hi, each))


def _by_values(ctx: Context, goal: Node, x: Poly, y: Poly) -> Fact | None:
    """Two variables that take the same two values, and have one mean."""
    for low in (-1, 0) if all(len(side.terms) == 1 and not side.height for side in (x, y)) else ():
        sides = {"X": o.function(OUTCOME, x), "Y": o.function(OUTCOME, y)}
        if fact := ctx.session.within(SIDE_WORK, partial(ctx.rule, "identical_two_valued", LINEAR, x=low, **sides)):
            return fact if fact.formula is goal else None
    return None
