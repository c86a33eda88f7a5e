"""That two random variables have one law: by the hypotheses, or entry by entry where the entries are independent."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial

from derive.kernel import TRUTH, Fact, cut, generalize, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge
from derive.kernel.meanings import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import LINEAR, SIDE_WORK, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.simplex import follows
from derive.prover.core.structure import is_closed, nodes_in
from derive.prover.theories.conditioning.agreement import families
from derive.prover.theories.conditioning.laws import transferred
from derive.prover.theories.conditioning.likeness import by_switch, switch_in
from derive.prover.theories.conditioning.normal_forms import same_law
from derive.prover.theories.conditioning.separation import members_in


@lru_cache(maxsize=2_000)
def stated_law(formula: Node, closed: bool = True) -> tuple[Node, Node] | None:
    """(x, y), if the formula says that they have one law."""
    if formula.op != "all" or formula.args[0].args[0].integer or (closed and not is_closed(formula)):
        return None
    level, outcome = (variable(name, serial=1) for name in ("#level", "#outcome"))
    body = o.apply(formula.args[0], as_poly(level))
    terms = sorted(body.args[0].terms.items(), key=lambda term: -term[1]) if body.op == "eq" else []
    if [c for _, c in terms] != [1, -1] or not all(len(m) == 1 and m[0].op == "E" for m, _ in terms):
        return None
    events = [o.apply(m[0].args[0], as_poly(outcome)).atom for m, _ in terms]
    gaps = [e.args[0].args[0] for e in events if e and e.op == "indicator" and e.args[0].op == "ge"]
    sides = [as_poly(level) - gap * (1 / gap.terms[level,]) for gap in gaps if gap.terms.get((level,), 0) > 0]
    if len(sides) != 2 or any(level in side.free for side in sides):
        return None
    return o.function(outcome, sides[0]), o.function(outcome, sides[1])


def joint_laws(ctx: Context) -> Iterator[tuple[Fact, Node, Node]]:
    """The hypotheses that give two samples one law, each in both directions."""
    for formula, fact in list(ctx.known.items()):
        if (pair := stated_law(formula)) and any(n.op == "code" for n in nodes_in(formula)):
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
        is_inside = _random(x) <= families(first) and _random(y) <= families(second)
        if is_inside and (found := transferred(ctx, law, first, second, *below)):
            return (fact := follows(o.apply(goal.args[0], as_poly(level)), found.equal)) and generalize(level, fact)
    return None


def _random(x: Node) -> set[Node]:
    return {member.args[0] for member in members_in(x.args[1], x.args[0])}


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
