"""That an expectation is finite: by linearity, boundedness, domination, a finite choice, and independent products."""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel import TRUTH, Fact, assume, combine, congruence, discharge, generalize, resolve, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, disjuncts, either, eq, ge, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, by_key, linear
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import LINEAR, Context, by_cases, opened, with_proofs
from derive.prover.core.families import families
from derive.prover.core.instances import guesses, instantiate_at, settle
from derive.prover.core.normal_forms import simplify, solved_for
from derive.prover.core.outcomes import AtOutcome, almost_surely, any_outcome, integrable_as, usual_outcome
from derive.prover.core.remembering import remembered
from derive.prover.core.rewriting import by_random_factor, exact_quotient
from derive.prover.core.state import Marks
from derive.prover.core.structure import (
    divide,
    has,
    has_draw,
    has_fixed_range,
    is_closed,
    nodes_in,
    nodes_of,
    poly_of,
    quotient,
    range_of,
    root_of,
    varying_part,
)
from derive.prover.core.totals import over
from derive.prover.theories.probability.choices import integrable_by_choice
from derive.prover.theories.probability.comparisons import (
    MAX_WORK,
    integrable_between,
    integrable_by_comparisons,
    integrable_terms,
    shared_part,
    shown_integrable,
)
from derive.prover.theories.probability.independence import factored, independent_terms, summand
from derive.prover.theories.probability.ranges import is_confined, magnitude

_Row = tuple[Poly, dict[Poly, Poly]]  # A variable, and the multiples of known ones that were added to make it.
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
    if fact := _by_hypotheses(ctx, at, p) or _by_linearity(ctx, at, p, known_only=True):
        return fact
    if _is_plain(at, p):
        return _by_given_terms(ctx, at, p) or _alone(ctx, at, p) or _by_linearity(ctx, at, p)
    is_partly_known = any(len(q.terms) > 1 and shared_part(at, q, p) == q for q in _known(ctx, at))
    ways = (_by_given_terms, _by_linearity)[:: -1 if is_partly_known else 1]
    return next((fact for way in ways if (fact := way(ctx, at, p))), None)


def _by_hypotheses(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    ctx.mention(goal := o.integrable(at.variable(p)))
    settle(ctx)
    return ctx.known.get(goal) or _by_instance(ctx, at, p) or _by_parts_of_known(ctx, at, p)


def _alone(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """A term by itself, and not as the difference of others."""
    count = sum(formula.op == "integrable" and formula not in fact.hypotheses for formula, fact in ctx.known.items())
    return ctx.known.get(goal := o.integrable(at.variable(p))) or remembered(ctx, _of_one_term, goal, min(count, 3))


def _of_one_term(ctx: Context, goal: Node, _derived: int) -> Fact | None:
    """The count of the facts that were derived tells the memory when there may be news."""
    at, p = _opened(ctx, goal)
    if all(atom.op == "indicator" for atom in p.atoms()):
        return ctx.rule("integrable_indicator", X=goal.args[0])
    ways = (
        _by_hypotheses,
        _at_first_and_later,
        _by_scaling,
        _on_an_event,
        _by_boundedness,
        *[_by_bounded_factor] * any(is_confined(ctx, as_poly(atom), at.var) for atom in p.atoms() if atom.op == "at"),
        _by_choice,
        _by_structure,
        _by_normal_form,
        _by_bounded_factor,
        integrable_by_comparisons,
        _by_a_higher_power,
        _alone_or_not,
    )
    return next((fact for way in ways if (fact := way(ctx, at, p))), None)


def _opened(ctx: Context, goal: Node) -> tuple[AtOutcome, Poly]:
    at = any_outcome(ctx)
    return at, o.apply(goal.args[0], as_poly(at.var))


def _known(ctx: Context, at: AtOutcome) -> list[Poly]:
    """What the hypotheses take to be integrable."""
    return [o.apply(formula.args[0], as_poly(at.var)) for formula in ctx.known if formula.op == "integrable"]


def _combined(ctx: Context, at: AtOutcome, p: Poly, shares: Iterable[tuple[Poly, Poly]]) -> Fact | None:
    """That p is integrable, where it is the weighted sum of the parts and of something that is not random."""
    shares = list(shares)
    total = p - linear((1, weight * x) for weight, x in shares)
    fact: Fact | None = TRUTH
    for weight, x in shares:
        instance = ctx.instance("integrable_linear", x=weight, X=at.variable(x), Y=at.variable(total))
        if not (fact := with_proofs(ctx, instance, fact, shown_integrable(ctx, at, x))):
            return None
        total += weight * x
    return fact


def _by_instance(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """From a hypothesis about every value of a real parameter, as of a moment generating function, or with a filter."""
    goal = o.integrable(at.variable(p))
    for universal in list(ctx.universals):
        var, body = universal.formula.args[0].args
        if not var.integer and has(body, "integrable"):
            var, body = opened(ctx, universal.formula.args[0])
            for pattern in nodes_of(body, "integrable"):
                for value in filter(is_closed, dict.fromkeys(guesses(var, pattern, goal))):
                    instantiate_at(ctx, universal, value)
        elif goal in disjuncts(body) and (ends := range_of(universal.formula)):  # It does not depend on the index.
            instantiate_at(ctx, universal, ends[0])
    settle(ctx)
    for clause in [clause for clause in ctx.clauses if any(case.op == "integrable" for case in clause.formula.args)]:
        ctx.add(
            resolve(clause, *filter(None, (ctx.prove(negate(c)) for c in clause.formula.args if c.op in COMPARISONS)))
        )
    return ctx.known.get(goal)


def _by_parts_of_known(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """What a known variable is in normal form, or is the square or the magnitude of, and the terms that it adds up."""
    own = families(p)
    while new := [q for q in _known(ctx, at) if not own.isdisjoint(q.free) and _OPENED.add(ctx, at.variable(q))]:
        for q in new:
            step, index = simplify((usual := usual_outcome(ctx)).ctx, q), ctx.session.fresh(integer=True)
            ctx.add(_as_equal(ctx, usual, step.poly, q, step.fact) if step.fact is not TRUTH else None)
            if root := root_of(q):
                ctx.add(ctx.rule("integrable_lower_power", X=at.variable(root), m=1, n=2))
            elif q.atom and q.atom.op == "abs":
                ctx.add(ctx.rule("integrable_dominated", X=at.variable(q.atom.args[0]), Y=at.variable(q)))
            elif (found := summand(q, at.var, index)) and at.var not in found[0].free | found[1].free:
                terms = o.function(index, at.variable(found[2]))
                ctx.add(integrable_terms(ctx, found[0], found[1], terms))
        settle(ctx)
    return ctx.known.get(o.integrable(at.variable(p)))


def _by_linearity(ctx: Context, at: AtOutcome, p: Poly, known_only: bool = False) -> Fact | None:
    """Gaussian elimination, by the known variables, of the terms that are not integrable by themselves."""
    known = [q for q in _known(ctx, at) if not _is_plain(at, q)]
    rows, (rest, shares) = [(q, {q: ONE}) for q in known], (p, dict[Poly, Poly]())

    def is_hard(term: Poly) -> bool:
        if known_only or term == p:
            return o.integrable(at.variable(term)) not in ctx.known
        if has_draw(term):
            return not ctx.session.within(MAX_WORK, shown_integrable, ctx, at, term)
        return not ctx.add(fact := ctx.session.within(MAX_WORK, _alone, ctx, at, term)) and not fact

    def without(term: Poly, row: _Row, pivot: _Row) -> _Row | None:
        ours, theirs = (by_random_factor(at.var, q).get(term, ZERO) for q in (row[0], pivot[0]))
        if (ratio := exact_quotient(ours, theirs)) is None:
            return None
        return row[0] - ratio * pivot[0], {q: row[1].get(q, ZERO) - ratio * pivot[1].get(q, ZERO) for q in known}

    def next_term() -> Poly | None:
        """One that a known variable takes away with all of its own terms is not even tried."""
        weights = by_random_factor(at.var, rest)
        for theirs in (by_random_factor(at.var, row[0]) for row in rows):
            ratios = {exact_quotient(weights.get(term, ZERO), weight) for term, weight in theirs.items()}
            if len(ratios) == 1 and (ratio := ratios.pop()) and ratio.terms:
                return next(iter(theirs))
        return next(filter(is_hard, weights), None)

    while hard := next_term():
        pivots = (row for row in rows if hard in by_random_factor(at.var, row[0]))
        options = [(left, pivot) for pivot in pivots if (left := without(hard, (rest, shares), pivot))]
        if not options:
            return None
        (rest, shares), pivot = min(options, key=lambda option: len(option[0][0].terms))
        rows = [left for row in rows if row is not pivot and (left := without(hard, row, pivot))]
    terms = [(weight, term) for term, weight in by_random_factor(at.var, rest).items()]
    return _combined(ctx, at, p, [*[(-share, q) for q, share in shares.items() if share.terms], *terms])


def _is_plain(at: AtOutcome, p: Poly) -> bool:
    return len(p.terms) == 1 and next(iter(by_random_factor(at.var, p))) == p


def _by_given_terms(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """Where hypotheses make each of some terms integrable, that is far cheaper than a bound on their sum."""
    given = any(has(universal.formula, "integrable") for universal in ctx.universals)
    return _by_terms(ctx, at, p) if given else None


def _by_terms(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """The sums over one range together, with the multiples of their number of terms, which the normal form took out."""
    sums = (a for a in p.atoms() if a.op == "sum" and at.var in a.free and has_fixed_range(a, at.var))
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


def _by_scaling(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    multiples = (weights for q in _known(ctx, at) if list(weights := by_random_factor(at.var, q)) == [p])
    facts = (ctx.rule("integrable_unscaled", LINEAR, x=weights[p], X=at.variable(p)) for weights in multiples)
    return next(filter(None, facts), None)


def _at_first_and_later(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """A hypothesis on each next member leaves out the first, which is integrable for a reason of its own."""
    goal = o.integrable(at.variable(p))
    for clause in (clause for clause in ctx.clauses if len(clause.formula.args) == 2 and goal in clause.formula.args):
        (guard,) = set(clause.formula.args) - {goal}
        index = next((atom for atom in guard.args[0].atoms() if atom in p.free), None) if guard.op == "ge" else None
        if not index or not (step := solved_for(index, (edge := ctx.assuming(guard)).prove(eq(guard.args[0]), LINEAR))):
            continue
        if step.poly.integer and (first := edge.prove(o.substitute(goal, {index: step.poly}))):
            same = congruence(o.function(index, goal), step.poly, as_poly(index), combine([(-1, step.fact)]))
            return by_cases(clause, goal, {goal: assume(goal), guard: resolve(same, first)}.get)
    return None


def _alone_or_not(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """A first member is the last where it is the only one, and else hypotheses on the steps speak of it."""
    goal = o.integrable(at.variable(p))
    for known in (formula for formula in list(ctx.known) if formula.op == "integrable" and goal.free < formula.free):
        size = min(known.free - goal.free, key=by_key)
        if size.integer and not size.args[2] and o.substitute(known, {size: ONE}) is goal:
            if ctx.entails(several := ge(as_poly(size) - 2)):
                continue
            one = ctx.assuming(negate(several)).prove(eq(as_poly(size) - 1), LINEAR)
            if one and (later := _of_one_term(ctx.assuming(several), goal, 0)):
                same = resolve(congruence(o.function(size, known), as_poly(size), ONE, one), ctx.known[known])
                return on_each_side(several, goal, {several: later, negate(several): same}.get)
    return None


def _on_an_event(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    if not (hit := next((atom for atom in p.atoms() if atom.op == "indicator"), None)):
        return None
    values = {"X": at.variable(rest := divide(p, (hit,))[0]), "A": at.property(event := hit.args[0])}
    if finite := shown_integrable(ctx, at, rest):
        return with_proofs(ctx, ctx.instance("integrable_where", **values), finite)
    size = not event.free.isdisjoint(rest.free - {at.var}) and magnitude(at.ctx.assuming(event), at.var, rest)
    clause = size and weaken(discharge(event, size[1]), either(negate(event), size[1].formula))
    instance = size and ctx.instance("integrable_truncated", x=size[0], **values)
    return with_proofs(ctx, instance, generalize(at.var, clause)) if instance and clause else None


def _by_structure(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    if not _is_plain(at, p):
        return None
    if fact := _by_terms(ctx, at, p):
        return fact
    (monomial,) = p.terms
    if (
        len(monomial) == 2
        and monomial[0] is monomial[1]
        and (found_sum := summand(poly_of(monomial[:1]), at.var, index := ctx.session.fresh(True)))
    ):
        lo, hi, term = found_sum
        if at.var not in lo.free | hi.free:
            return ctx.rule("integrable_square_of_sum", a=lo, b=hi, Z=o.function(index, at.variable(term)))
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
    if pointwise is None or not (larger := shown_integrable(ctx, at, by)):
        return None
    sure = at.is_sure(pointwise)
    instance = ctx.instance(
        "integrable_dominated" if sure else "integrable_almost_dominated", X=at.variable(p), Y=at.variable(by)
    )
    return with_proofs(
        ctx, instance, larger, generalize(at.var, pointwise) if sure else almost_surely(ctx, at, pointwise)
    )


def _by_normal_form(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    step = simplify((at := usual_outcome(ctx)).ctx, p)
    return None if step.fact is TRUTH else _as_equal(ctx, at, p, step.poly, step.fact)


def _as_equal(ctx: Context, at: AtOutcome, p: Poly, other: Poly, equation: Fact) -> Fact | None:
    if not at.is_sure(equation):
        return integrable_between(ctx, at, p, (other, equation), (other, equation))
    return integrable_as(ctx, at.var, p, other, equation, shown_integrable(ctx, at, other))


def _by_choice(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    return (
        integrable_by_choice(ctx, at, p)
        if _is_plain(at, p) and not (p.atom and p.atom.op in ("abs", "indicator"))
        else None
    )


def _by_a_higher_power(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    (monomial, *_), (x, *others) = p.terms, p.atoms()
    for powers in (by_random_factor(at.var, q) for q in _known(ctx, at)) if _is_plain(at, p) and not others else ():
        higher, *rest = (m for power in powers for m in power.terms) if powers else [()]
        if not rest and set(higher) == {x} and len(monomial) < len(higher):
            return ctx.rule("integrable_lower_power", X=at.variable(as_poly(x)), m=len(monomial), n=len(higher))
    return None
