"""The rules of integration, each as one step. Convergence is asked of the context, and so proved elsewhere."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from derive.kernel import TRUTH, Fact, KernelError, combine, conjoin, conjunct, derivative, resolve, specialize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, conjuncts, disjuncts, eq, ge, gt, negate
from derive.kernel.integration import CLOSED, INFINITE, OPEN, End, change_of_variable, fundamental_theorem
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, briefly, with_premises, with_proofs
from derive.prover.core.normal_forms import Equal, replaced, simplify
from derive.prover.core.plans import by_clearing
from derive.prover.core.rewriting import at_value, share_of
from derive.prover.core.signs import sign
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks
from derive.prover.core.structure import divide, nodes_in
from derive.prover.core.totals import Endless, IntegralOver, SeriesFrom
from derive.prover.theories.integrals.forms import Powers, as_powers, coefficients, in_factors, learn_signs_of_bases
from derive.prover.theories.limits.eventually import Tail
from derive.prover.theories.limits.growth import Growth

HALF_LINE = IntegralOver.between(ZERO, None)
_AT_THE_POINT: Marks[Node] = Marks()


@lru_cache(maxsize=2_000)
def is_about_a_level(formula: Node) -> bool:
    """Whether it says something of a tail or a distribution function at every real level."""
    if formula.op != "all" or (var := formula.args[0].args[0]).integer:
        return False
    means = (node for node in nodes_in(formula) if node.op == "E" and var in node.free)
    return any(atom.op == "indicator" and var in atom.free for mean in means for atom in mean.args[0].args[1].atoms())


def _says_finite(formula: Node, integer: bool) -> bool:
    var, body = formula.args[0].args
    return var.integer == integer and any(case.op == "integrable" for case in disjuncts(body))


class Body(NamedTuple):
    """A total of `f`, which is written in the variable `x` of the context `inner`."""

    ctx: Context
    total: Any
    inner: Context
    x: Node
    f: Poly

    @classmethod
    def of(cls, ctx: Context, total: Endless, function: Node) -> Body:
        inner, x = total.inside(ctx)
        for universal in list(inner.universals) if _AT_THE_POINT.add(inner, x) else ():
            if is_about_a_level(universal.formula):
                inner.add(specialize(universal, as_poly(x)), stated=True)
            elif _says_finite(universal.formula, x.integer):
                here = specialize(universal, as_poly(x))
                outside = (negate(case) for case in disjuncts(here.formula) if case.op != "integrable")
                inner.add(resolve(here, *filter(None, (inner.prove(case, LINEAR) for case in outside))))
        f = o.apply(function, as_poly(x))
        learn_signs_of_bases(inner, f)
        return cls(ctx, total, inner, x, f)

    @property
    def function(self) -> Node:
        return o.function(self.x, self.f)

    @property
    def value(self) -> Poly:
        return self.total.total(self.x, self.f)

    @property
    def exists(self) -> Node:
        return self.total.converges(self.x, self.f)

    def having(self, f: Poly) -> Body:
        return self._replace(f=f)

    def over(self, total: Endless) -> Body:
        return Body.of(self.ctx, total, self.function)

    def at(self, point: Poly) -> Poly:
        return at_value(self.f, self.x, point)

    def normal(self) -> Equal:
        return in_factors(self.inner, self.x, self.f)

    def powers(self) -> Powers | None:
        return as_powers(self.inner, self.x, self.f)

    @property
    def span(self) -> tuple[Any, Any]:
        """The ends, where None is infinite. A set that is no interval counts as the line."""
        return (self.total.place, None) if self.x.integer else self.total.span or (None, None)

    def convergence(self, effort: int = NORMAL) -> Fact | None:
        return self.ctx.prove(self.exists, effort)

    def everywhere(self, formula: Node, effort: int = NORMAL) -> Fact | None:
        return self.total.throughout(self.x, self.inner.prove(formula, effort))

    def rule(self, name: str, /, *proofs: Fact | None, **values: Any) -> Fact | None:
        """A lemma about this total, of which these facts prove some premises."""
        if None in proofs:
            return None
        functions = {key: o.function(self.x, values[key]) for key in ("f", "g", "q") if key in values}
        return completed(
            self.ctx, self.ctx.instance(name, **{**self.total.values(self.function), **values, **functions}), *proofs
        )


def body_of(ctx: Context, node: Node) -> Body:
    """For an integral or a series, or the formula that one converges."""
    kind = SeriesFrom if node.op in ("series", "summable") else IntegralOver
    return Body.of(ctx, kind(node.args[0]), node.args[1])


def completed(ctx: Context, instance: Fact | None, *proofs: Fact | None) -> Fact | None:
    """The conclusion of a rule. A premise that is a choice may have one of its alternatives among the proofs."""

    def prove(premise: Node) -> Fact | None:
        options = (weaken(proof, premise) for proof in proofs if proof and proof.formula in disjuncts(premise))
        return next(options, None) or ctx.prove(premise, NORMAL)

    return with_premises(instance, prove, *proofs)


def part(fact: Fact | None, formula: Node) -> Fact | None:
    if formula is TRUE or fact is None:
        return fact and TRUTH
    return fact if fact.formula is formula else conjunct(fact, formula) if formula in conjuncts(fact.formula) else None


def equation(fact: Fact | None) -> Fact | None:
    """The one equation among the conjuncts."""
    return fact and part(fact, next((each for each in conjuncts(fact.formula) if each.op == "eq"), TRUE))


def comparison(fact: Fact | None) -> Fact | None:
    """The one inequality among the conjuncts."""
    return fact and part(fact, next((each for each in conjuncts(fact.formula) if each.op == "ge"), FALSE))


def added(*facts: Fact | None) -> Fact | None:
    return None if None in facts else combine([(1, fact) for fact in facts if fact])


def times(weight: Poly | int, fact: Fact | None) -> Fact | None:
    return fact and combine([(weight, fact)])


def identity(ctx: Context, p: Poly, x: Node | None = None) -> Fact | None:
    step = simplify(ctx, p) if x is None else in_factors(ctx, x, p)
    rest = by_clearing(ctx, eq(step.poly), NORMAL) or ctx.prove(eq(step.poly), NORMAL) if step.poly.terms else TRUTH
    return rest and follows(eq(p), step.fact, rest)


def vanishing(body: Body, zero: Fact | None = None) -> Fact | None:
    """That the total converges and is 0, if its body is."""
    return body.total.vanishing(body.ctx, body.x, zero or identity(body.inner, body.f, body.x), body.f)


def linearly(body: Body, parts: Iterable[tuple[Poly, Poly, Fact | None]], zero: Fact | None = None) -> Fact | None:
    """That the body converges, from (weight, function, its convergence) whose sum it is."""
    parts, name = list(parts), f"{body.total.convergence}_linear"
    if any(fact is None for _, _, fact in parts):
        return None
    rest = body.having(body.f - sum((weight * f for weight, f, _ in parts), ZERO))
    so_far, fact = rest.f, part(vanishing(rest, zero), rest.exists)
    for weight, f, known in parts:
        fact, so_far = body.rule(name, fact, known, x=weight, f=f, g=so_far), so_far + weight * f
    return fact


def is_empty(body: Body) -> bool:
    return body.total.holding(body.x) is FALSE or body.inner.conflict() is not None or _is_reversed(body)


def _is_reversed(body: Body) -> bool:
    lo, hi = body.span
    return bool(lo and hi and briefly(body.ctx, ge(lo - hi)))


def on_nothing(body: Body) -> Fact | None:
    lo, hi = body.span
    inner = body.inner.child()
    inner.add(lo and hi and briefly(body.ctx, ge(lo - hi)))
    return (falsehood := inner.conflict()) and vanishing(body, weaken(falsehood, eq(body.f)))


def _in_normal_form(body: Body) -> Fact | None:
    step = body.normal()
    return None if step.fact is TRUTH else body.total.lift(body.ctx, step.fact, body.f - step.poly)


def of_integral(ctx: Context, domain: Node, f: Node) -> Fact | None:
    body = Body.of(ctx, IntegralOver(domain), f)
    if is_empty(body):
        return equation(on_nothing(body))
    for k, end in enumerate(ends := body.total.span or ()):
        if end and (step := simplify(ctx, end)).fact is not TRUTH:

            def with_end(p: Poly, k: int = k) -> Poly:
                return o.integral(IntegralOver.between(*[p if j == k else e for j, e in enumerate(ends)]).place, f)

            return replaced(ctx, with_end, end, step).fact
    if body.f == ONE and body.total.mass.terms and ctx.prove(ge(body.total.mass)):
        return equation(by_primitive(body, as_poly(body.x)))
    return _in_normal_form(body)


def of_series(ctx: Context, lo: Poly, f: Node) -> Fact | None:
    return _in_normal_form(Body.of(ctx, SeriesFrom(lo), f))


def _sign(body: Body) -> Fact | None:
    """Not for a part of a total that is known to converge only as a whole: the search for that would be in vain."""
    known = [
        each for each in body.ctx.known if each.op == body.total.convergence and len(each.args[1].args[1].terms) > 1
    ]
    is_a_part = any(each.args[0] == body.total.place for each in known) and body.exists not in body.ctx.known
    if is_a_part or not (found := sign(body.inner, body.f)):
        return None
    strictly = found.strict and body.total.lift_strictly(body.ctx, found.fact, found.poly)
    return strictly or body.total.lift(body.ctx, found.fact, found.poly)


def sign_of_integral(ctx: Context, domain: Node, f: Node) -> Fact | None:
    return _sign(Body.of(ctx, IntegralOver(domain), f))


def sign_of_series(ctx: Context, lo: Poly, f: Node) -> Fact | None:
    return _sign(Body.of(ctx, SeriesFrom(lo), f))


def limit(ctx: Context, n: Node, p: Poly) -> Fact | None:
    """That p tends to something as n grows."""
    tail = Tail(ctx)
    found = Growth(tail).limit(at_value(p, n, as_poly(tail.n)))
    return found.fact if found and found.fact.formula.args[0] is o.function(n, p) else None


def _end(body: Body, primitive: Poly, point: Poly | None, side: int) -> tuple[End, Fact | None]:
    if point and (fact := briefly(body.ctx, at_value(derivative(primitive, body.x).continuous, body.x, point))):
        return End(CLOSED, point), fact
    n = body.ctx.session.fresh(integer=True)
    near = point - o.inverse(as_poly(n)) * side if point else as_poly(n) * side
    fact = limit(body.ctx, n, at_value(primitive, body.x, near))
    return End(OPEN if point else INFINITE, point or ZERO, fact.formula.args[1] if fact else ZERO), fact


def by_primitive(body: Body, primitive: Poly, convergence: Fact | None = None) -> Fact | None:
    """The body is the primitive's derivative: its integral converges, and is the rise.

    Unless convergence is given, the body must be nowhere negative.
    """
    try:
        slope = body.having(derivative(primitive, body.x).value)
    except KernelError:
        return None
    if not (span := body.total.span) or not (zero := identity(body.inner, slope.f - body.f, body.x)):
        return None
    if convergence:
        premise = linearly(slope, [(ONE, body.f, convergence)], zero)
    else:
        signed = body.inner.prove(ge(body.f), NORMAL)
        premise = signed and body.total.throughout(body.x, follows(ge(slope.f), signed, zero))
    if not premise or not (start := _end(body, primitive, span[0], -1))[1]:
        return None
    stop = _end(body, primitive, span[1], 1)
    theorem = fundamental_theorem(o.function(body.x, primitive), start[0], stop[0])
    if not (fact := completed(body.ctx, theorem, premise, start[1], stop[1])):
        return None
    exists = convergence or linearly(body, [(ONE, slope.f, part(fact, slope.exists))], times(-1, zero))
    gap = body.having(slope.f - body.f)
    return conjoined(exists, added(equation(fact), times(-1, equation(vanishing(gap, zero)))))


def conjoined(*facts: Fact | None) -> Fact | None:
    return None if None in facts else conjoin(*filter(None, facts))


def pieces(body: Body, point: Poly) -> list[Body]:
    lo, hi = body.total.span
    return [body.over(IntegralOver.between(*ends)) for ends in ((lo, point), (point, hi))]


def lies_within(body: Body, point: Poly) -> list[Fact] | None:
    """That the point is between the ends, or at one."""
    lo, hi = body.total.span
    facts = [briefly(body.ctx, ge(gap)) if gap else TRUTH for gap in (lo and point - lo, hi and hi - point)]
    return None if None in facts or point in (lo, hi) else [fact for fact in facts if fact]


def split_at(body: Body, point: Poly) -> Fact | None:
    """The integral converges, and is the sum of those on each side of the point."""
    if not body.total.span or not (order := lies_within(body, point)):
        return None
    (left, right), ordered = pieces(body, point), body.ctx.child()
    for fact in order:
        ordered.add(fact)
    values = {**body.total.values(body.function), "T": left.total.place, "V": right.total.place, "y": point}
    proofs = [(first := left.convergence()), first and right.convergence()]
    return with_proofs(ordered, body.ctx.instance("integral_pieces", **values), *proofs, effort=LINEAR)


def substituted(body: Body, forward: Poly, back: Poly, total: IntegralOver, known: Fact | None = None) -> Fact | None:
    """With x = forward(x), whose inverse is `back`, over a new set: both integrals converge, and they are equal."""
    g, inverse = (o.function(body.x, p) for p in (forward, back))
    theorem = change_of_variable(body.function, body.total.place, g, inverse, total.place)
    if known := known or body.ctx.known.get(body.exists):
        return completed(body.ctx, theorem, known)
    return completed(body.ctx, theorem)


def moved(body: Body, scale: Poly, shift: Poly, known: Fact | None = None) -> Fact | None:
    """The substitution of scale*x + shift for x."""
    found = sign(body.ctx, scale)
    if not body.total.span or not found or not found.strict:
        return None
    x, inverse = as_poly(body.x), o.inverse(scale)
    ends = [end and simplify(body.ctx, (end - shift) * inverse).poly for end in body.total.span]
    total = IntegralOver.between(*(ends if found.poly == scale else ends[::-1]))
    return substituted(body, scale * x + shift, (x - shift) * inverse, total, known)


def with_split_logarithm(body: Body) -> Poly | None:
    """The body, with log(1 + c/x) as log(x + c) - log(x), which the inner context then knows."""
    x = as_poly(body.x)
    for atom in body.f.atoms():
        if atom.op == "log" and len(atom.args[0].terms) > 1 and o.inverse(x).atom in atom.args[0].atoms():
            top = simplify(body.inner, atom.args[0] * x).poly
            if fact := body.inner.rule("log_of_quotient", NORMAL, z=atom.args[0], x=top, y=x):
                body.inner.add(fact)
                weight = divide(body.f, (atom,))[0]
                body.inner.add(times(weight, fact))
                return body.f - weight * fact.formula.args[0]
    return None


def power_and_exponent(body: Body) -> tuple[Poly, list[Poly]] | None:
    """(p, the coefficients of q), if the body is x**p * exp(q(x)) for a polynomial q."""
    found, x = body.powers(), as_poly(body.x)
    if not found or found.scale != ONE or found.bases.keys() - {x}:
        return None
    exponent = coefficients(found.exponent, body.x)
    return None if exponent is None else (found.bases.get(x, ZERO), exponent)


def known_bodies(body: Body) -> list[tuple[Body, Fact]]:
    """The totals of this kind that are known to converge."""
    known = [fact for formula, fact in list(body.ctx.known.items()) if formula.op == body.total.convergence]
    return [(body_of(body.ctx, fact.formula), fact) for fact in known]


def is_positive(ctx: Context, p: Poly) -> bool:
    return briefly(ctx, gt(p)) is not None


def restated(body: Body, other: Poly, weight: Poly = ONE, value: Fact | None = TRUTH) -> Fact | None:
    """The total, by that of a function which equals the body: `weight` times one whose value may be known."""
    return value and added(equation(vanishing(body.having(body.f - other))), times(weight, equation(value)))


def by_lemma(body: Body, standard: Poly, name: str, weight: Poly = ONE, /, **values: Poly) -> Fact | None:
    """From a lemma that is linear in the total of the standard function, of which the body is this multiple."""
    total = body.having(standard).value
    if len(total.terms) != 1 or not (fact := completed(body.ctx, body.ctx.instance(name, **values))):
        return None
    share = share_of(fact.formula.args[0], total)[0] * (1 / total.leading())
    if share.value is None:
        fact = added(times(o.inverse(share), fact), times(-total, body.ctx.rule("inverse", NORMAL, x=share)))
    return restated(body, standard * weight, weight if share.value is None else weight * o.inverse(share), fact)


def sum_outside(body: Body) -> Fact | None:
    """The total of a finite sum converges, and is the sum of the totals."""
    sums = [a for a in body.f.atoms() if a.op == "sum" and body.x in a.free - a.args[0].free - a.args[1].free]
    if len(body.f.terms) != 1 or len(sums) != 1:
        return None
    (lo, hi, f), i = sums[0].args, body.ctx.session.fresh(integer=True)
    term = divide(body.f, (sums[0],))[0] * o.apply(f, as_poly(i))
    values = {**body.total.values(body.function), "m": lo, "n": hi, "h": o.function(i, o.function(body.x, term))}
    return completed(body.ctx, body.ctx.instance(f"{body.total.op}_of_sum", **values))
