"""Random vectors: a bound on a norm bounds each entry, and an equation between means holds entry by entry."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.kernel import Fact, combine, cut, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.knowledge import Run
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import has_means, nodes_in
from derive.prover.core.totals import operators_in
from derive.prover.theories.matrices.algebra import algebra_of
from derive.prover.theories.matrices.equations import Equation, bodies, is_stated
from derive.prover.theories.matrices.forms import roots
from derive.prover.theories.matrices.networks import PLACE
from derive.prover.theories.matrices.orders import forms

_ENTRY_BOUNDS: Memo[Fact, list[Fact]] = Memo()


def with_bounded_entries(prove_integrable: Run) -> Run:
    def prove(ctx: Context, goal: Node, effort: int) -> Fact | None:
        if (fact := prove_integrable(ctx, goal, effort)) or effort or not ctx.session.vectors:
            return fact
        table = _ENTRY_BOUNDS.of(ctx.session)
        sources = [fact for fact in ctx.universals if is_stated(fact) and _has_root(fact.formula)]
        for source in (source for source in sources if source not in table):
            table[source] = [bound for body in bodies(ctx, Equation(source)) for bound in _entries(ctx, body)]
        if not (bounds := [bound for source in sources for bound in table[source] if bound.formula not in ctx.known]):
            return None
        # As hypotheses, so that the failure without them is not remembered.
        fact = prove_integrable(ctx.assuming(*[bound.formula for bound in bounds]), goal, effort)
        return fact and cut(fact, *bounds)

    return prove


def _has_root(formula: Node) -> bool:
    return any(node.op == "sqrt" and node.height for node in nodes_in(formula))


def _entries(ctx: Context, bound: Equation) -> Iterator[Fact]:
    """The same bound as on the norm, for each entry, under the same quantifiers."""
    terms = bound.fact.formula.args[0].terms if bound.fact.formula.op == "ge" else {}
    blank = ctx.emptied()
    for (root,), c in ((m, c) for m, c in terms.items() if len(m) == 1 and m[0].op == "sqrt" and c < 0):
        for form in (form for form in forms(blank, [root.args[0]]) if form.is_euclidean):
            for vector in roots(blank, form, root.args[0], True):
                inner, k = blank.for_each(form.size * 0, form.size)
                entry = inner.rule("entry_below_norm", n=form.size, vx=o.function(PLACE, vector), j=as_poly(k))
                if entry and root in entry.formula.args[0].atoms():
                    fact = generalize(k, discharge(inner.assumed[-1], combine([(1, bound.fact), (-c, entry)])))
                    for guard in bound.guards:
                        fact = discharge(guard, fact)
                    for var in reversed(bound.variables):
                        fact = generalize(var, fact)
                    yield fact


def with_entries_first(choose: Callable[[Context, Node], Run | None]) -> Callable[[Context, Node], Run | None]:
    """A method that takes over goals on means gets an equation between inner products one entry at a time."""

    def chosen(ctx: Context, goal: Node) -> Run | None:
        if not (run := choose(ctx, goal)) or not ctx.session.vectors or goal.op != "eq":
            return run

        def by_entries(ctx: Context, goal: Node, effort: int) -> Fact | None:
            step = algebra_of(ctx).reduced(ctx, goal.args[0]) if effort == NORMAL else None
            fact = step and entry_by_entry(ctx, step.poly)
            return follows(goal, fact, step.fact) if step and fact else run(ctx, goal, effort)

        return by_entries

    return chosen


def entry_by_entry(ctx: Context, p: Poly) -> Fact | None:
    """That sums of means are 0, if their terms are."""
    if not any(atom.op == "sum" and has_means(atom) for atom in p.atoms()):
        return None
    for total in [total for total in operators_in(ctx, p) if total.ends][:1]:
        inner, var = total.inside(ctx)
        if (merged := total.merge(ctx, p, var)) and not merged.rest.terms:
            fact = total.lift(ctx, inner.prove(eq(merged.body), NORMAL), merged.body)
            return fact and follows(eq(p), fact, merged.fact)
    return None
