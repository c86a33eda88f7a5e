"""That an expectation is finite: by linearity, boundedness, domination, a finite choice, and independent products."""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel import TRUTH, Fact, combine, generalize, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, eq, ge, negate
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, Context, opened, with_proofs
from derive.prover.core.instances import guesses, instantiate_at, settle
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import AtOutcome, almost_surely, any_outcome, usual_outcome, varying_part
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks
from derive.prover.core.structure import divide, is_closed, nodes_in, poly_of, quotient, root_of
from derive.prover.core.totals import over
from derive.prover.theories.probability.choices import integrable_by_choice
from derive.prover.theories.probability.independence import factored, independent_terms, summand
from derive.prover.theories.probability.ranges import is_confined, magnitude

MAX_WORK, MAX_PLANS = 2_000, 4
_OPENED: Marks[Node] = Marks()


def prove_integrable(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort:
        return None  # Every way is tried at once, as this is a side condition.
    body = goal.args[0].args[1]
    if all(atom.op == "indicator" for atom in body.atoms()) and body * body == body:
        return ctx.rule("integrable_indicator", X=goal.args[0]) or _by_linearity(ctx, *_opened(ctx, goal))
    if any(node.op == "some" and not is_closed(node) for node in nodes_in(goal)):
        return None  # A witness that varies with the outcome is only a step in some other argument.
    at, p = _opened(ctx, goal)
    ways = (
        _by_instance,
        _by_parts_of_known,
        _by_given_terms,
        _by_linearity,
        _by_boundedness,
        _by_choice,
        _by_structure,
        _by_normal_form,
        _by_bounded_factor,
        _by_domination,
    )
    return next((fact for way in ways if (fact := way(ctx, at, p))), None)


def _opened(ctx: Context, goal: Node) -> tuple[AtOutcome, Poly]:
    at = any_outcome(ctx)
    return at, o.apply(goal.args[0], as_poly(at.var))


def _integrable(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    return ctx.prove(o.integrable(at.variable(p)))


def _known(ctx: Context, at: AtOutcome) -> list[Poly]:
    """What the hypotheses take to be integrable."""
    return [o.apply(formula.args[0], as_poly(at.var)) for formula in ctx.known if formula.op == "integrable"]


def _parts(var: Node, monomial: Monomial) -> tuple[Poly, Poly]:
    """(the factor that is not random, the rest)."""
    fixed = o.product(as_poly(a) for a in monomial if var not in a.free)
    random = o.product(as_poly(a) for a in monomial if var in a.free and a.op != "exp")
    for exponent in (a.args[0] for a in monomial if a.op == "exp" and var in a.free):
        moving = varying_part(exponent, var)
        fixed, random = fixed * o.exp(exponent - moving), random * o.exp(moving)
    return fixed, random


def _by_random_factor(var: Node, p: Poly) -> dict[Poly, Poly]:
    weights: dict[Poly, Poly] = {}
    for monomial, c in p.terms.items():
        fixed, random = _parts(var, monomial)
        weights[random] = fixed * c + weights.get(random, 0)
    weights.pop(ONE, None)
    return weights


def _combined(ctx: Context, at: AtOutcome, p: Poly, parts: Iterable[tuple[Poly, Poly]]) -> Fact | None:
    """That p is integrable, where it is the weighted sum of the parts and of something that is not random."""
    parts = list(parts)
    total = p - linear((1, weight * x) for weight, x in parts)
    fact: Fact | None = TRUTH
    for weight, x in parts:
        instance = ctx.instance("integrable_linear", x=weight, X=at.variable(x), Y=at.variable(total))
        if not (fact := with_proofs(ctx, instance, fact, _integrable(ctx, at, x))):
            return None
        total += weight * x
    return fact


def _by_instance(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """From a hypothesis about every value of a real parameter, as of a moment generating function, or with a filter."""
    goal = o.integrable(at.variable(p))
    for universal in list(ctx.universals):
        var, body = universal.formula.args[0].args
        if not var.integer and any(node.op == "integrable" for node in nodes_in(body)):
            var, body = opened(ctx, universal.formula.args[0])
            for pattern in (node for node in nodes_in(body) if node.op == "integrable"):
                for value in filter(is_closed, dict.fromkeys(guesses(var, pattern, goal))):
                    instantiate_at(ctx, universal, value)
    settle(ctx)
    for clause in [clause for clause in ctx.clauses if any(case.op == "integrable" for case in clause.formula.args)]:
        ctx.add(
            resolve(clause, *filter(None, (ctx.prove(negate(c)) for c in clause.formula.args if c.op in COMPARISONS)))
        )
    return ctx.known.get(goal)


def _by_parts_of_known(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """What a known variable is in normal form, or is the square or the magnitude of, and the terms that it adds up."""
    families = {var for var in p.free if var.args[2]}
    while new := [q for q in _known(ctx, at) if not families.isdisjoint(q.free) and _OPENED.add(ctx, at.variable(q))]:
        for q in new:
            step, index = simplify(at.ctx, q), ctx.session.fresh(integer=True)
            ctx.add(_as_equal(ctx, at, step.poly, q, step.fact) if step.fact is not TRUTH else None)
            if root := root_of(q):
                ctx.add(ctx.rule("integrable_lower_power", X=at.variable(root), m=1, n=2))
            elif q.atom and q.atom.op == "abs":
                ctx.add(ctx.rule("integrable_dominated", X=at.variable(q.atom.args[0]), Y=at.variable(q)))
            elif (found := summand(q, at.var, index)) and at.var not in found[0].free | found[1].free:
                terms = o.function(index, at.variable(found[2]))
                ctx.add(ctx.rule("integrable_terms", a=found[0], b=found[1], Z=terms))
        settle(ctx)
    return ctx.known.get(o.integrable(at.variable(p)))


def _by_linearity(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """Term by term, or with a multiple of a known variable taken off. What leaves the fewest terms goes first."""
    weights = _by_random_factor(at.var, p)
    plans = [] if _is_plain(at, p) else [(len(weights) - 0.5, p, [(w, random) for random, w in weights.items()])]
    for q in _known(ctx, at):
        theirs = _by_random_factor(at.var, q)
        for ratio in dict.fromkeys(exact_quotient(weights[term], theirs[term]) for term in weights if term in theirs):
            if ratio is not None and q != p:
                plans.append((len(_by_random_factor(at.var, p - ratio * q)), q, [(ratio, q), (ONE, p - ratio * q)]))
    for _, q, parts in sorted(plans, key=lambda plan: plan[0])[:MAX_PLANS]:
        # Each known variable is taken off only once, so that this cannot go round in a circle.
        work = MAX_WORK * (len(parts) if q is p else 1)
        if fact := ctx.session.once(("taken off", q), ctx.session.within, work, _combined, ctx, at, p, parts):
            return fact
    return None


def _is_plain(at: AtOutcome, p: Poly) -> bool:
    return len(p.terms) == 1 and next(iter(_by_random_factor(at.var, p))) == p


def _by_given_terms(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """Where hypotheses make each of some terms integrable, that is far cheaper than a bound on their sum."""
    given = any(node.op == "integrable" for universal in ctx.universals for node in nodes_in(universal.formula))
    return _by_terms(ctx, at, p) if given else None


def _by_terms(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """The sums over one range together, with the multiples of their number of terms, which the normal form took out."""
    sums = (
        a for a in p.atoms() if a.op == "sum" and at.var in a.free and at.var not in a.args[0].free | a.args[1].free
    )
    if not (atom := next(sums, None)):
        return None
    (lo, hi, _), total, index = atom.args, over(atom), ctx.session.fresh(integer=True)
    if not (merged := total.merge(at.ctx, p, index)) or merged.fact.formula is not TRUE:
        return None
    lead, scale = next(iter(total.mass.in_order().terms.items()), ((), 0))
    share = divide(varying_part(merged.rest, at.var), lead)[0] * (1 / scale) if lead else ZERO
    fact = ctx.rule("integrable_sum", a=lo, b=hi, Z=o.function(index, at.variable(merged.body + share)))
    whole, known = total.total(index, merged.body + share), ctx.child()
    if not fact or whole == p:
        return fact
    known.add(fact)
    if share.terms and (count := ctx.rule("sum_count", a=lo, b=hi)):
        counted, whole = whole, total.total(index, merged.body) + share * total.mass
        known.add(_as_equal(known, at, whole, counted, combine([(share, count)])))
    return _combined(known, at, p, [(ONE, whole), (ONE, p - whole)])


def _by_structure(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    if not _is_plain(at, p):
        return None
    if fact := _by_terms(ctx, at, p):
        return fact
    (monomial,) = p.terms
    if p.atom and p.atom.op in ("abs", "sqrt"):
        return ctx.rule(f"integrable_{p.atom.op}", X=at.variable(p.atom.args[0]))
    if (found := factored(ctx, at, p)) or (found := independent_terms(ctx, at, p)):
        return found[1]
    if len(atoms := p.atoms()) == 2 < len(monomial):
        x, y = (at.variable(as_poly(atom)) for atom in atoms)
        if fact := ctx.rule("integrable_powers", X=x, Y=y, m=monomial.count(atoms[0]), n=monomial.count(atoms[1])):
            return fact
    if len(monomial) > 1 and monomial[::2] != monomial[1::2]:
        halves = [at.variable(poly_of(half)) for half in (monomial[::2], monomial[1::2])]
        return ctx.rule("integrable_product", X=halves[0], Y=halves[1])
    return None


def _by_boundedness(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    if not _is_plain(at, p) or not is_confined(ctx, p, at.var):
        return None
    usual = usual_outcome(ctx)
    size = magnitude(usual.ctx, at.var, p)
    return size and _dominated(
        ctx, usual, p, size[0], with_proofs(ctx, ctx.instance("magnitude_scaled", x=p, y=1, u=size[0]), size[1])
    )


def _by_bounded_factor(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    if not _is_plain(at, p):
        return None
    usual = usual_outcome(ctx)
    (monomial,) = p.terms
    bounded = tuple(atom for atom in monomial if magnitude(usual.ctx, at.var, as_poly(atom)))
    if not bounded or not (size := magnitude(usual.ctx, at.var, factor := poly_of(bounded))):
        return None
    rest = poly_of(quotient(monomial, bounded) or ())
    scaled = with_proofs(usual.ctx, ctx.instance("magnitude_scaled", x=factor, y=rest, u=size[0]), size[1])
    return _dominated(ctx, usual, p, size[0] * rest, scaled)


def _dominated(ctx: Context, at: AtOutcome, p: Poly, by: Poly, pointwise: Fact | None) -> Fact | None:
    if pointwise is None or not (larger := _integrable(ctx, at, by)):
        return None
    sure = at.is_sure(pointwise)
    instance = ctx.instance(
        "integrable_dominated" if sure else "integrable_almost_dominated", X=at.variable(p), Y=at.variable(by)
    )
    return with_proofs(
        ctx, instance, larger, generalize(at.var, pointwise) if sure else almost_surely(ctx, at, pointwise)
    )


def _by_normal_form(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    step = simplify(at.ctx, p)
    return None if step.fact is TRUTH else _as_equal(ctx, at, p, step.poly, step.fact)


def _as_equal(ctx: Context, at: AtOutcome, p: Poly, other: Poly, equation: Fact) -> Fact | None:
    equal = follows(eq(p - other), equation)
    instance = ctx.instance("integrable_equal", X=at.variable(p), Y=at.variable(other))
    return equal and with_proofs(ctx, instance, generalize(at.var, equal), _integrable(ctx, at, other))


def _by_choice(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    return (
        integrable_by_choice(ctx, at, p)
        if _is_plain(at, p) and not (p.atom and p.atom.op in ("abs", "indicator"))
        else None
    )


def _by_domination(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """Below a known integrable variable, as a lower power is below a higher one."""
    if not _is_plain(at, p):
        return None
    usual, (monomial,) = usual_outcome(ctx), p.terms
    for q in _known(ctx, at):
        for higher in q.terms if len(_by_random_factor(at.var, q)) == 1 else ():
            random = next(iter(_parts(at.var, higher)[1].terms))
            if len(set(random)) == len(set(monomial)) == 1 and monomial[0] is random[0] and len(monomial) < len(random):
                return ctx.rule(
                    "integrable_lower_power", X=at.variable(as_poly(random[0])), m=len(monomial), n=len(random)
                )
        if _by_random_factor(at.var, q) and len(monomial) <= 2:
            room = o.absolute(by := o.absolute(q) + 1) - o.absolute(p)
            if (pointwise := usual.ctx.prove(ge(room), LINEAR)) and (fact := _dominated(ctx, usual, p, by, pointwise)):
                return fact
    return None
