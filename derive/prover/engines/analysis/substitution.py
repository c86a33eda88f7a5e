"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, assume, combine, congruence, cut, instantiate, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import Node, Poly, as_poly, by_key
from derive.prover.core import floats
from derive.prover.core.normal_forms import Equal, solved_for
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.shapes import is_linear, line, outer_atoms, transcendentals, variables
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, poly_of
from derive.prover.engines.analysis.expansion import as_product, denominator_of, rewritten_by
from derive.prover.engines.analysis.factoring import factored
from derive.prover.engines.analysis.region import Inequality, Region, Trial

FAR, FAR_EXPONENT = 400.0, 20.0


def _substituted(region: Region, goal: Inequality, x: Node, new: Poly, back: Poly, *known: Node) -> Fact | None:
    """The goal with `new` for x. `back` is the new x in terms of the old, and `known` holds of the new one."""
    equal = region.prove(eq(as_poly(x) - o.substitute(new, {x: back})))
    return equal and _through(region, goal, x, new, back, equal, known)


def _through(
    region: Region,
    goal: Inequality,
    x: Node,
    new: Poly,
    back: Poly,
    equal: Fact,
    known: tuple[Node, ...] = (),
    solved: Node | None = None,
) -> Fact | None:
    old, same = as_poly(x), o.substitute(new, {x: back})
    region.session.spend(10 * len(region.hypotheses))
    sources = {o.substitute(h, {x: new}): h for h in region.hypotheses if h is not solved}
    fact = region.atlas.region([*known, *sources]).show(Inequality(o.substitute(goal.p, {x: new}), goal.strict))
    if fact is None:
        return None
    carried = [
        resolve(congruence(o.function(x, sources[h]), old, same, equal), assume(sources[h]))
        for h in sorted(fact.hypotheses, key=by_key)
        if h in sources and x in sources[h].free
    ]
    fact = region.establish(instantiate(fact, {x: back}), *carried)
    return fact and follows(goal.formula, fact, congruence(o.function(x, goal.p), old, same, equal))


def by_equation(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Remove a variable that an equation among the hypotheses gives."""
    for h in region.hypotheses:
        if h.op == "eq" and not h.free.isdisjoint(goal.p.free) and ("solving", h) not in region.atlas.marks:
            with region.atlas.marked("solving", h):
                solved = _solved(region, h)
            if solved:
                yield partial(
                    _through, region, goal, solved[0], solved[1].poly, as_poly(solved[0]), solved[1].fact, (), h
                )
                return


def _solved(region: Region, equation: Node) -> tuple[Node, Equal] | None:
    p, fact = equation.args[0], assume(equation)
    plain = any((found := line(p, x)) and found[0].value for x in p.free)
    if not plain and any(atom.op == "inverse" for atom in p.atoms()):
        product = as_product(region, p)
        below = o.product(d for f, k in product.factors if (d := denominator_of(f)) for _ in range(k))
        above = product._replace(factors=[(f, k) for f, k in product.factors if not denominator_of(f)]).poly
        if not (cleared := region.prove(eq(above - p * below))):
            return None
        p, fact = above, combine([(below, fact), (1, cleared)])
    inequalities = [h for h in region.hypotheses if h.op in ("ge", "gt")]
    for x in sorted(variables(p), key=lambda x: (len(divide(p, (x,))[0].free), sum(x in h.free for h in inequalities))):
        if (found := line(p, x)) and (cancels := region.rule("inverse", x=found[0])):
            reciprocal = o.inverse(found[0])
            return x, Equal(-found[1] * reciprocal, combine([(reciprocal, fact), (-as_poly(x), cancels)]))
    return None


def by_shifting(region: Region, goal: Inequality) -> Iterator[Trial]:
    """t = 1 - x where a denominator has a power of 1 - x, which the kernel has multiplied out."""
    for atom in (atom for term in (goal.formula, *region.hypotheses) for atom in _denominators(term)):
        for factor, count in factored(atom.args[0]).factors:
            if (
                count > 1
                and len(factor.terms) == 2
                and len(factor.free & goal.p.free) == len(factor.free) == 1
                and is_linear(factor)
            ):
                yield partial(_shifted, region, goal, factor * (region.side_of(factor) or 1))
                return


def _denominators(term: Poly | Node) -> list[Node]:
    """Those that are products of sums."""
    sums = (atom for atom in outer_atoms(term) if atom.op == "inverse" and len(atom.args[0].terms) > 2)
    return [atom for atom in sums if sum(count for _, count in factored(atom.args[0]).factors) > 1]


def _shifted(region: Region, goal: Inequality, back: Poly) -> Fact | None:
    def apart(p: Poly) -> Equal:
        """With each denominator in its factors, so that going there and back gives the same term."""
        for atom in _denominators(p):
            first = factored(u := atom.args[0]).factors[0][0]
            rest = exact_quotient(u, first)
            if rest and (value := solved_for(atom, region.rule("inverse_factored", z=u, x=first, y=rest))):
                return rewritten_by(region, p, atom, value).then(apart)
        return Equal(p, TRUTH)

    (x,), (p, equal) = back.free, apart(goal.p)
    facts = [combine([(1, assume(h)), (-1, apart(h.args[0]).fact)]) for h in region.hypotheses if h.op != "ne"]
    inner, new = (
        region.atlas.region(fact.formula for fact in facts),
        (as_poly(x) - back.terms[()]) * (1 / back.terms[x,]),
    )
    fact = _substituted(inner, Inequality(p, goal.strict), x, new, back)
    return fact and follows(goal.formula, cut(fact, *facts), equal)


def by_scaling(region: Region, goal: Inequality) -> Iterator[Trial]:
    """x = t*y for log(1 + x/y), and the like, in a goal with no other variable."""
    inner = [u for atom in transcendentals(goal.p) for part in outer_atoms(as_poly(atom)) for u in _arguments(part)]
    monomials = {m for u in inner for m in u.terms if m and all(_base(a).op == "var" for a in m)}
    monomials = {m for m in monomials if len(m) > 1}
    if len(goal.p.free) == 2 and len(monomials) == 1 and any(len(u.terms) > 1 for u in inner):
        (monomial,) = monomials
        for x in [atom for atom in monomial if atom.op == "var" and monomial.count(atom) == 1][:1]:
            scale = divide(poly_of(monomial), (x,))[0]
            if len(scale.atoms()) == 1 and region.signs(scale) == region.signs(as_poly(x)) == {1}:
                yield partial(
                    _substituted, region, goal, x, as_poly(x) * o.inverse(scale), as_poly(x) * scale, gt(as_poly(x))
                )


def _arguments(atom: Node) -> tuple[Poly, ...]:
    return () if atom.op == "var" else atom.args


def _base(atom: Node) -> Node:
    return (atom.op == "inverse" and atom.args[0].atom) or atom


def by_substitution(region: Region, goal: Inequality) -> Iterator[Trial]:
    """x = exp(t) for real powers of x, x = t**2 for its root; x = 1/t or x = log(t) to bring infinity to 0."""
    atoms = outer_atoms(goal.p)
    for x in variables(goal.p):
        old, positive, own = as_poly(x), region.signs(as_poly(x)) - {0} == {1}, transcendentals(goal.p, x)
        if positive and any(a.op == "exp" and o.log(old).atom in a.args[0].atoms() for a in atoms):
            yield partial(_substituted, region, goal, x, o.exp(old), o.log(old))
        elif positive and o.sqrt(old).atom in atoms:
            yield partial(_substituted, region, goal, x, old * old, o.sqrt(old), ge(old))
        elif own and ("inverted", x) not in region.atlas.marks:
            exponents = [atom.args[0] for atom in own if atom.op == "exp"]
            for sign in _tight_infinities(region, goal.p, x, FAR_EXPONENT if exponents else FAR):
                if not exponents and positive:
                    yield partial(_inverted, region, goal, x, o.inverse(old), o.inverse(old))
                elif exponents and all(u.free == {x} and (found := line(u, x)) and found[0].integer for u in exponents):
                    yield partial(_inverted, region, goal, x, o.log(old) * -sign, o.exp(old * -sign))


def _tight_infinities(region: Region, p: Poly, x: Node, far: float) -> Iterator[int]:
    """The directions in which x is unbounded, and the terms of p cancel more and more."""
    for sign in (1, -1):
        for point in islice(region.points(p), 4):
            near, end = (floats.moved(point, x, sign * distance) for distance in (far / 4, far))
            if all(floats.meets(h, end) for h in region.hypotheses):
                if floats.value(p, end) == 0 or floats.slack(p, end) < floats.slack(p, near) / 2:
                    yield sign
                break


def _inverted(region: Region, goal: Inequality, x: Node, new: Poly, back: Poly) -> Fact | None:
    with region.atlas.marked("inverted", x):
        return region.prove(gt(back)) and _substituted(region, goal, x, new, back, gt(as_poly(x)))
