"""An integral or a series of means, as the mean of its value at each outcome. That of a tail is the commonest."""

from __future__ import annotations

from derive.kernel import TRUTH, Fact, KernelError, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, eq, ge
from derive.kernel.integration import exchange
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.outcomes import AtOutcome, any_outcome, integrable_as
from derive.prover.core.rewriting import affine
from derive.prover.core.shapes import put
from derive.prover.core.state import Flag
from derive.prover.core.structure import divide
from derive.prover.core.totals import MEAN
from derive.prover.theories.integrals.pieces import in_pieces
from derive.prover.theories.integrals.rules import Body, added, completed, conjoined, equation, part, times
from derive.prover.theories.integrals.series_values import whole_value
from derive.prover.theories.integrals.values import in_closed_form
from derive.prover.theories.sequences import closed_forms

EXCHANGED = Flag()  # A mean has become the integral of a tail, or the other way round, and is not to be changed back.


def means_in(body: Body) -> list[Node]:
    return [atom for atom in body.f.atoms() if atom.op == "E" and body.x in atom.free]


def tail_in(body: Body) -> tuple[Poly, Poly, Poly] | None:
    """(g, X, the tail), if the body is g*P(X > x) or g*P(X >= x). X is written at `OUTCOME`."""
    means = means_in(body)
    event = o.apply(means[0].args[0], as_poly(OUTCOME)).atom if len(means) == 1 else None
    if not event or event.op != "indicator" or event.args[0].op != "ge":
        return None
    line, (weight, rest) = affine(event.args[0].args[0], body.x), divide(body.f, (means[0],))
    if not line or not line[0].value:
        return None
    level, chance = -line[1] * o.inverse(line[0]), as_poly(means[0])
    if line[0].value < 0:
        return None if rest.terms else (weight, level, chance)
    return (rest, level, 1 - chance) if rest == -weight else None


def by_outcomes(body: Body, convergence: Fact | None = None) -> Fact | None:
    """The total converges and is a finite mean, if either is known to converge."""
    return body.ctx.cached(_by_outcomes, body, convergence or body.ctx.known.get(body.exists))


def _by_outcomes(ctx: Context, body: Body, convergence: Fact | None) -> Fact | None:
    if not means_in(body) or not (h := at_an_outcome(body, (at := any_outcome(ctx)).var)):
        return None
    here = Body.of(at.ctx, body.total, o.function(body.x, h))
    bounds = ((g, here.everywhere(both(ge(g - here.f), ge(g + here.f)))) for g in (here.f, -here.f, o.absolute(here.f)))
    g, bound = next((pair for pair in bounds if pair[1]), (ZERO, None))
    if not bound or not (exists := here.convergence()) or not (value := _closed(here)):
        return None
    size, finite = here.having(g), body.everywhere(o.integrable(at.variable(h)))
    functions = [(here.x, at.var, p) for p in (here.f, g)]
    try:
        if convergence and g == here.f:
            rule = exchange(body.total.place, TRUE, *[o.function(x, o.function(w, p)) for x, w, p in functions])
            outer: Fact | None = convergence
        else:
            rule = exchange(TRUE, body.total.place, *[o.function(w, o.function(x, p)) for x, w, p in functions])
            closed = value if g == here.f else size.convergence() and _closed(size)
            known = closed and _finite(ctx, at, closed.poly)
            outer = known and closed and _as_finite(at, size.value, closed.poly, closed.fact, known)
    except KernelError:
        return None
    pointwise = [fact and generalize(at.var, fact) for fact in (bound, exists, size.convergence())]
    if not (fact := completed(ctx, rule, outer, finite, *pointwise)):
        return None
    total = part(fact, o.integrable(at.variable(here.value)))
    order = 1 if outer is convergence else -1
    same = added(times(order, equation(fact)), MEAN.lift_identity(ctx, at.var, value.fact))
    return conjoined(part(fact, body.exists), _as_finite(at, value.poly, here.value, value.fact, total), same)


def _closed(body: Body) -> Equal | None:
    """The total, with no integral or series left that turns on the outcome."""
    known = body.ctx
    whole = (whole_value if body.x.integer else in_pieces)(body) or TRUTH
    step = Equal(body.value - (whole.formula.args[0] if whole.formula.op == "eq" else ZERO), whole)
    step = step.then(lambda p: in_closed_form(known, p)).then(lambda p: simplify(known, p))
    step = step.then(lambda p: closed_forms.in_closed_form(known, p))
    return None if any(a.op == body.total.op and not known.is_outer(a) for a in step.poly.atoms()) else step


def _finite(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """That p is integrable, perhaps as another form of a mean that the statement writes."""
    goal = o.integrable(at.variable(p))
    if fact := ctx.prove(goal, NORMAL):
        return fact
    for known in [formula for formula in ctx.known if formula.op == "integrable"]:
        for q in (o.apply(known.args[0], as_poly(at.var)) * side for side in (1, -1)):
            if same := briefly(at.ctx, eq(p - q)):
                return _as_finite(at, p, q, same, ctx.prove(o.integrable(at.variable(q)), NORMAL))
    return None


def at_an_outcome(body: Body, w: Node) -> Poly | None:
    """The body without its means, if it is the mean of that."""
    h = put(body.f, {mean: o.apply(mean.args[0], as_poly(w)) for mean in means_in(body)})
    return h if h != body.f and o.expectation(o.function(w, h)) == body.f else None


def mean_outside(body: Body) -> Poly | None:
    """For an abs or a positive part of a mean: the mean of that, which is no smaller."""
    atom, w = body.f.atom, body.ctx.session.fresh()
    inside = [u for u in atom.args if u.terms] if atom and atom.op in ("abs", "max") else []
    if not atom or len(inside) != 1 or not (h := at_an_outcome(body.having(inside[0]), w)):
        return None
    return o.expectation(o.function(w, o.absolute(h) if atom.op == "abs" else o.maximum(h, ZERO)))


def _as_finite(at: AtOutcome, p: Poly, q: Poly, same: Fact, finite: Fact | None) -> Fact | None:
    """That p is integrable, as q is. They are the same at each outcome."""
    return TRUTH if o.integrable(at.variable(p)) is TRUE else integrable_as(at.ctx, at.var, p, q, same, finite)


def by_tail_sums(body: Body, name: str) -> Fact | None:
    """A series of tails against the mean, from above or from below."""
    if not (found := tail_in(body)) or found[0] != ONE:
        return None
    level = found[1]
    if level.integer:  # Then X > k is X >= k + 1, and the lemma may be met with equality.
        reaches = found[2] == o.expectation(o.function(OUTCOME, o.indicator(ge(level - as_poly(body.x)))))
        level += int(reaches) - (name == "tail_sum_below_mean")
    return body.rule(name, X=o.function(OUTCOME, level))
