"""Jensen's inequality by the tangent at the mean, and Cauchy-Schwarz by a square that is never negative."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice

import gmpy2

from derive.kernel import Fact, generalize, square
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, with_proofs
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.signs import multiplied
from derive.prover.core.structure import divide, poly_of, quotient, root_of
from derive.prover.core.totals import MEAN, Total, over
from derive.prover.engines.termwise import concluded, hypotheses_on_totals

# For each convex or concave operator, the lemma that compares it at x with its tangent at y.
_TANGENTS = {"exp": "exp_tangent_at", "log": "log_tangent_at", "inverse": "inverse_tangent_at"}
MAX_ROOTS = 8


def jensen(ctx: Context, total: Total, bodies: list[Poly]) -> Iterator[Fact | None]:
    inner, var = total.inside(ctx)
    for monomial in (monomial for body in bodies for monomial in body.terms):
        for k, atom in enumerate(monomial):
            weight = poly_of(monomial[:k] + monomial[k + 1 :])
            if var not in atom.free:
                continue
            if atom.op == "abs":
                for side in (atom.args[0], -atom.args[0]):
                    yield total.lift(ctx, multiplied(inner, weight, inner.prove(ge(as_poly(atom) - side))))
            name, x = _TANGENTS.get(atom.op), atom.args[0]
            if atom.op == "log" and x.atom and (rest := quotient(monomial, (x.atom, atom))) is not None:
                yield _tangent(ctx, total, "x_log_x_tangent_at", x, poly_of(rest))
            elif name:
                yield _tangent(ctx, total, name, x, weight)
        for atom in dict.fromkeys(monomial):
            if (degree := monomial.count(atom)) in (3, 4):
                rest = tuple(other for other in monomial if other is not atom)
                yield _tangent(ctx, total, f"degree_{degree}_tangent_at", as_poly(atom), poly_of(rest))


def by_jensen(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that has a function of a total on one side, and the total of that function on the other."""
    atoms = goal.args[0].atoms()
    outside = {a.op for a in atoms if a.op in _TANGENTS and any(b.op in ("sum", "E") for b in a.args[0].atoms())}
    for atom in atoms if outside else ():
        if atom.op in ("sum", "E") and any(inner.op in outside for inner in atom.args[-1].args[1].atoms()):
            total = over(atom)
            body = o.apply(atom.args[-1], as_poly(total.inside(ctx)[1]))
            facts = [fact for fact in jensen(ctx, total, [body]) if fact]
            if facts and (fact := concluded(ctx, goal, *facts)):
                return fact
    return None


def _tangent(ctx: Context, total: Total, name: str, x: Poly, weight: Poly) -> Fact | None:
    inner, var = total.inside(ctx)
    mass = simplify(ctx, total.total(var, weight)).poly
    if not inner.prove(ge(weight)) or not ctx.prove(gt(mass)):
        return None
    mean = simplify(ctx, total.total(var, weight * x) * o.inverse(mass)).poly
    if name != "exp_tangent_at" and (sign := ctx.prove(gt(mean), NORMAL)):
        inner.add(sign)
    fact = total.lift(ctx, multiplied(inner, weight, inner.rule(name, x=x, y=mean)))
    return simplified_fact(ctx, fact) if fact and fact.formula.args else None


def cauchy_schwarz(ctx: Context, total: Total, bodies: list[Poly]) -> Iterator[Fact | None]:
    inner, var = total.inside(ctx)
    present = {monomial for body in (ONE, *bodies) for monomial in body.terms}

    def is_present(p: Poly) -> bool:
        return all(tuple(a for a in m if var in a.free) in present for m in simplify(inner, p).poly.terms)

    weights = [ONE, *islice((b for b in _weights(bodies) if inner.prove(ge(b))), 2)]
    for weight in weights:
        roots = [f for f in dict.fromkeys(_roots(ctx, total, var, bodies, weight)) if f.terms]
        roots = [f for f in roots if is_present(weight * f * f) or _is_root(f) or f == ONE][:MAX_ROOTS]
        for f, g in combinations(roots, 2):
            ctx.session.spend(5)
            if is_present(weight * f * g) and (var in f.free or var in g.free):
                yield discriminant(ctx, [total], weight, f, g)


def _is_root(f: Poly) -> bool:
    return any(atom.op in ("sqrt", "abs") for atom in f.atoms())


def _weights(bodies: list[Poly]) -> list[Poly]:
    """Factors that stand beside a square."""
    monomials = [monomial for body in bodies for monomial in body.terms]
    odd = [tuple(a for a in m if m.count(a) == 1 and a.op != "sqrt") for m in monomials if _has_square(m)]
    return [poly_of(monomial) for monomial in dict.fromkeys(odd) if monomial]


def _has_square(monomial: tuple[Node, ...]) -> bool:
    return len(set(monomial)) < len(monomial) or any(atom.op == "sqrt" for atom in monomial)


def _roots(ctx: Context, total: Total, var: Node, bodies: list[Poly], weight: Poly) -> Iterator[Poly]:
    """Functions whose squares may have totals in the context."""
    yield ONE
    wrapped = [a.args[0] for a in ctx.atoms if a.op == "sqrt"] + [f.formula.args[0] for f in hypotheses_on_totals(ctx)]
    for p in wrapped:
        if merged := total.merge(ctx, p, var):
            body = divide(merged.body, next(iter(weight.terms)))[0]
            yield root_of(body) or root_of(-body) or ZERO
    for monomial in (m for body in bodies for m in divide(body, next(iter(weight.terms)))[0].terms):
        if monomial and monomial[::2] == monomial[1::2]:
            yield (root := poly_of(monomial[::2]))
            if total == MEAN and weight == ONE and len(bodies) > 3:
                yield root - total.total(var, root)
        for atom in monomial:
            if atom.op in ("sqrt", "abs", "indicator"):
                yield as_poly(atom)
            if atom.op == "indicator":
                yield 1 - as_poly(atom)
            if atom.op == "inverse" and poly_of(rest := quotient(monomial, (atom,)) or ()) == poly_of(rest[::2] * 2):
                yield o.sqrt(atom.args[0])
                yield poly_of(rest[::2]) * o.inverse(o.sqrt(atom.args[0]))
        if len(monomial) == 1 and monomial[0].op == "abs" and len(monomial[0].args[0].terms) == 1:
            yield from (o.absolute(as_poly(atom)) for atom in monomial[0].args[0].atoms())


def total_of_square(ctx: Context, totals: list[Total], weight: Poly, f: Poly, tidy: bool = True) -> Fact | None:
    """That the nested totals of weight*f**2 are not negative. The term is put in normal form first if `tidy`."""
    if totals:
        return totals[0].lift(ctx, total_of_square(totals[0].inside(ctx)[0], totals[1:], weight, f, tidy))
    pointwise = multiplied(ctx, weight, square(f))
    return simplified_fact(ctx, pointwise) if tidy and pointwise and pointwise.formula.args else pointwise


def discriminant(ctx: Context, totals: list[Total], weight: Poly, f: Poly, g: Poly, tidy: bool = True) -> Fact | None:
    """Cauchy-Schwarz, squared."""
    t = ctx.session.fresh()
    if not (lifted := total_of_square(ctx, totals, weight, as_poly(t) * f + g, tidy)) or lifted.formula.op != "ge":
        return None
    slope, z = divide(lifted.formula.args[0], (t,))
    x, y = divide(slope, (t,))
    instance = ctx.instance("discriminant", x=x, y=y * gmpy2.mpq(1, 2), z=z)
    return with_proofs(ctx, instance, generalize(t, lifted))
