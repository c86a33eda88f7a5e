"""Known values and bounds for the sums, products, factorials and binomial coefficients of a goal.

Each is cancelled against the goal in turn, or, where it stands inside another term, added to what is known.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.plans import Plan, cancelling, carry_out, directly
from derive.prover.core.rewriting import is_explicit, learned, share_of, without_abs
from derive.prover.core.signs import Positive, times
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import closed_nodes, nodes_in, poly_of
from derive.prover.core.totals import SumOver
from derive.prover.theories.sequences.closed_forms import in_closed_form
from derive.prover.theories.sequences.integrals import against_integral
from derive.prover.theories.sequences.neighbours import aligned, restated
from derive.prover.theories.sequences.recurrences import lags, learn_recurrences, ranged, states_in, unrolled

ESTIMATED = ("sum", "prod", "factorial", "comb")
ROUNDED = ("max", "floor")
MAX_PLANS, MAX_NESTING = 6, 3
_PLANS: Memo[Node, list[Plan]] = Memo()
_NESTING: Marks[int] = Marks()
_ESTIMATED: Marks[Node] = Marks()


def by_estimates(ctx: Context, goal: Node, effort: int, isolated: bool = False) -> Fact | None:
    if isolated and any(closed_nodes(goal, "E")) and not states_in(ctx, goal):
        return None
    if goal not in (plans := _PLANS.of(ctx)):
        nesting = sum(_NESTING.has(ctx, k) for k in range(MAX_NESTING))
        plans[goal] = list(_plans(ctx, goal, nesting))[:MAX_PLANS] if nesting < MAX_NESTING else []
    if fact := carry_out(plans[goal], effort, isolated):
        return fact
    for inner, rest, finish in plans[goal] if isolated else ():
        has_new_sums = set(closed_nodes(rest, "sum", "prod")) - set(closed_nodes(goal, "sum", "prod"))
        if has_new_sums and (fact := by_estimates(inner, rest, effort, isolated)):
            return finish(fact)
    return None


def _plans(ctx: Context, goal: Node, nesting: int) -> Iterator[Plan]:
    p = goal.args[0]
    atoms = [*closed_nodes(goal, *ESTIMATED)]
    atoms += [atom for atom in ctx.atoms if atom.op in ESTIMATED and not atoms and not atom.free.isdisjoint(goal.free)]
    atoms = [atom for atom in atoms if not _ESTIMATED.has(ctx, atom) and not ctx.is_outer(atom)]
    atoms = [atom for atom in atoms if _has_estimates(ctx, atom)]
    counters = {var for var in goal.free if var.integer and var is not ctx.bound}
    states = states_in(ctx, goal) or [
        state for atom in ctx.atoms if not counters.isdisjoint(atom.free) for state in states_in(ctx, atom)
    ]
    if not atoms and (not states or ctx.bound in goal.free):
        return
    inner = ctx.child()
    _NESTING.add(inner, nesting)
    inner.mention(goal)
    facts = [(atom, fact) for atom in atoms[:3] for fact in _estimates(inner, atom, _sides(ctx, p, atom)) if fact]
    facts += [(atom, fact) for fact in unrolled(inner) for atom in (*states, *atoms)]
    facts += [(state, fact) for state in states for fact in _by_earlier_members(inner, state)]
    for atom, _ in facts:
        _ESTIMATED.add(inner, atom)
    tidied = {fact: _tidied(inner, fact, p) for _, fact in facts}
    plans = {}
    for atom, fact in facts:
        if atom in p.atoms():
            plans.update({plan.goal: plan for plan in cancelling(inner, goal, tidied[fact], as_poly(atom))})
    yield from sorted(plans.values(), key=lambda plan: plan.goal.height)[: MAX_PLANS - 1]
    richer = inner.child()
    if learned(richer, tidied.values()):
        yield directly(richer, goal)


def _has_estimates(ctx: Context, atom: Node) -> bool:
    """Of the sums, only those in which the index counts as a number, in the terms or in what is known of them."""
    if atom.op != "sum":
        return not any(node.op == "E" for node in nodes_in(atom))
    var, body = atom.args[2].args
    if _counts(body, var) or not lags(ctx).keys().isdisjoint(body.free):
        return True
    if any(node.op == "sum" and var in node.args[1].free for node in nodes_in(body)):
        return True
    families = {node.args[0] for node in nodes_in(body) if node.op == "at"}
    known = (ranged(fact.formula) for fact in ctx.universals if not families.isdisjoint(fact.formula.free))
    return any(_counts(side, steps.var) for steps in known if steps for side in steps.sides)


def _counts(p: Poly, var: Node) -> bool:
    return any(var in atom.free and is_explicit(atom, var) for atom in p.atoms())


def _by_earlier_members(ctx: Context, state: Node) -> Iterator[Fact]:
    for fact in list(ctx.comparisons) if not _ESTIMATED.has(ctx, state) else ():
        atoms = fact.formula.args[0].atoms()
        if state in atoms and any(atom.op == "sum" and state.args[0] in atom.free for atom in atoms):
            yield fact


def _tidied(ctx: Context, fact: Fact, p: Poly) -> Fact:
    """The comparison in normal form, and in the atoms of p where it can be."""
    if fact.formula.op not in ("ge", "gt", "eq") or not (fact := simplified_fact(ctx, fact)).formula.args:
        return fact
    fact = restated(fact, in_closed_form(ctx, fact.formula.args[0]))
    if not fact.formula.args:
        return fact
    kept, step = aligned(ctx, [p, fact.formula.args[0]])
    fact = restated(fact, step) if kept.poly == p else fact
    return simplified_fact(ctx, fact) if fact.formula.args else fact


def _sides(ctx: Context, p: Poly, atom: Node) -> tuple[bool, ...]:
    """Whether p >= 0 calls for a bound on the atom from above, or from below."""
    share = share_of(p, as_poly(atom))[0]
    return (True, False) if not share.terms else (False,) if ctx.prove(ge(share)) else (True,)


def _estimates(ctx: Context, atom: Node, sides: tuple[bool, ...]) -> Iterator[Fact | None]:
    if atom.op == "factorial":
        for name in ("factorial_above", "factorial_below"):
            yield ctx.rule(name, k=atom.args[0])
        for x in [other.args[0] for other in ctx.atoms if other.op == "exp" and other.free.isdisjoint(atom.free)]:
            yield ctx.rule("power_below_exponential", x=x, k=atom.args[0])
    elif atom.op == "comb":
        n, k = atom.args
        yield from (ctx.rule(name, n=n, k=k) for name in ("comb_below_power", "comb_below_head", "comb_below_row"))
        yield ctx.rule("comb_above_ratio", n=n, k=k)
    elif atom.op == "prod":
        yield from _of_product(ctx, *atom.args)
    elif (term := atom.args[2].args[1].atom) and term.op == "comb":
        yield from _of_binomials(ctx, atom, term)
    else:
        for above in sides:
            yield from against_integral(ctx, atom, above)
        yield from _by_bounds_on_terms(ctx, atom)


def _of_product(ctx: Context, a: Poly, b: Poly, f: Node) -> Iterator[Fact | None]:
    for name in ("product_below_exponential", "product_above_deficits", "product_at_least_one"):
        yield ctx.rule(name, LINEAR, a=a, b=b, f=f)
    yield ctx.rule("product_as_exponential", LINEAR, a=a, b=b, f=f)
    if within_unit := ctx.rule("product_within_unit", LINEAR, a=a, b=b, f=f):
        yield within_unit
        families = {node.args[0] for node in nodes_in(f) if node.op == "at"}
        for j in {index: None for (family, _), seen in ctx.indices.items() if family in families for index in seen}:
            yield ctx.rule("product_below_factor", LINEAR, a=a, b=b, f=f, j=j)
    inner, i = ctx.for_each(a, b)
    for bound, upper in _constant_bounds(inner, i, o.apply(f, as_poly(i))):
        constant = o.function(i, bound)
        yield ctx.rule("product_monotone", LINEAR, a=a, b=b, f=f if upper else constant, g=constant if upper else f)


def _constant_bounds(inner: Context, i: Node, term: Poly) -> Iterator[tuple[Poly, bool]]:
    """Bounds on a term that do not depend on its index, and whether each is an upper one."""
    inner.mention(term)
    settle(inner)
    for monomial, c in term.terms.items():
        for q in [fact.formula.args[0] for fact in inner.comparisons if i in poly_of(monomial).free]:
            if monomial in q.terms and i not in (bound := term - q * (c / q.terms[monomial])).free and bound.free:
                yield bound, c * q.terms[monomial] < 0


def _of_binomials(ctx: Context, total: Node, term: Node) -> Iterator[Fact | None]:
    """The first coefficients of a row."""
    lo, hi, f = total.args
    if lo.terms or term.args[1].atom is not f.args[0] or f.args[0] in term.args[0].free:
        return
    n, k = term.args[0], hi - 1
    yield ctx.rule("binomial_head", n=n, k=k)
    logs = [monomial for atom in ctx.atoms if atom.op == "exp" for monomial in atom.args[0].terms]
    tilts = {as_poly(a) * sign: None for monomial in logs for a in monomial if a.op == "log" for sign in (1, -1)}
    yield from (ctx.rule("binomial_head_tilted", n=n, k=k, z=z) for z in (ONE * 0, *tilts))
    yield ctx.rule("binomial_head_below_power", n=n, k=k)


def _by_bounds_on_terms(ctx: Context, total: Node) -> Iterator[Fact | None]:
    """Add up what is known of the unknown part of a term, times the rest of it, where that leaves explicit sums."""
    over = SumOver(total.args[:2])
    inner, i = over.inside(ctx)
    term = o.apply(total.args[2], as_poly(i))
    inner.mention(term)
    settle(inner)
    key = o.product(as_poly(atom) for atom in term.atoms() if atom.op in ROUNDED or not is_explicit(atom, i))
    weight = share_of(term, key)[0]
    if key == ONE or not (sign := inner.prove(gt(weight)) or inner.prove(ge(weight))):
        return
    if states_in(inner, key):
        learn_recurrences(inner)
    for fact in [fact for fact in inner.comparisons if fact.formula.op != "eq"]:
        for side in without_abs(fact.formula.args[0]):
            share, rest = share_of(simplify(inner, side).poly, key)
            is_useful = share.value and is_explicit(rest, i) and i in (rest * weight).free
            if is_useful and (bound := inner.prove(ge(side), LINEAR)):
                known = Positive(share * key + rest, False, simplified_fact(inner, bound))
                weighted = times(Positive(weight, False, sign), known)
                yield over.lift(ctx, weighted.fact, weighted.poly)
