"""Cauchy-Schwarz as a move, for any total: against a square that the goal or a hypothesis adds up, or against 1."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge
from derive.kernel.nodes import ONE, ZERO, Poly, as_poly, by_key
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.moves import Estimate, Proof, cancelled, established, is_local
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.structure import closed_nodes, common_factor, divide, poly_of, root_of, terms_with
from derive.prover.core.totals import Total, is_total, operators_in, over
from derive.prover.engines.chaining.facts import known_facts
from derive.prover.theories.sums.convexity import discriminant, total_of_square

COST, MAX_SQUARES = 1.0, 4


def by_cauchy_schwarz(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for y, role in _inner_products(ctx, p):
        for total in operators_in(ctx, y)[:1]:
            var = total.inside(ctx)[1]
            if not (merged := total.merge(ctx, y, var)) or merged.rest.terms or merged.fact.formula is not TRUE:
                continue
            for weight, g in _squares(ctx, total, p, against_one=role == y * y):
                if f := exact_quotient(merged.body, weight * g):
                    yield from _bounds(ctx, p, role, total, weight, f, g)


def _inner_products(ctx: Context, p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Combinations y of totals on the smaller side, each with the way that p holds it: as y, abs(y) or its square."""
    totals = [atom for atom in p.atoms() if is_total(atom) and is_local(ctx, atom) and not ctx.is_outer(atom)]
    for atom in p.atoms():
        if atom.op == "abs" and is_local(ctx, atom) and any(map(is_total, atom.args[0].atoms())):
            yield atom.args[0], as_poly(atom)
    products = Poly({m: c for m, c in p.terms.items() if sum(atom in totals for atom in m) == 2})
    if products.terms:
        square = divide(products, tuple(atom for atom in common_factor(products) if atom not in totals))[0]
        roots = [root_of(-square), *[as_poly(atom) for atom in totals if divide(p, (atom, atom))[0].terms]]
        yield from ((root, root * root) for root in dict.fromkeys(roots) if root)
    linear_part = Poly({m: c for m, c in p.terms.items() if sum(atom in totals for atom in m) == 1})
    groups = [as_poly(atom) for atom in totals if atom in linear_part.atoms()]
    for family in dict.fromkeys(var for atom in totals for var in sorted(atom.free, key=by_key) if var.args[2]):
        if (group := terms_with(linear_part, lambda atom: atom in totals and family in atom.free)).terms:  # noqa: B023
            groups.append(o.primitive(divide(group, tuple(a for a in common_factor(group) if a not in totals))[0])[1])
    yield from ((group, group) for group in dict.fromkeys(groups))


def _squares(ctx: Context, total: Total, p: Poly, against_one: bool) -> list[tuple[Poly, Poly]]:
    """(w, g) such that the total of w*g**2 is in sight."""
    inner, var = total.inside(ctx)
    stated = [known.poly for known in known_facts(ctx) if not known.derived]
    roots = [node.args[0] for q in (p, *stated) for node in closed_nodes(q, "sqrt")]
    found: dict[tuple[Poly, Poly], None] = {}
    for q in (*roots, *stated, p):
        if not any(total.holds(atom) and over(atom) == total for atom in q.atoms()):
            continue
        own = terms_with(q, lambda atom: is_total(atom) and over(atom) == total)
        body = merged.body if (merged := total.merge(ctx, own, var)) else ZERO
        for part in (body, *map(poly_of, body.terms)) if body.terms else ():
            shared = common_factor(part)
            part = divide(part, tuple(atom for atom in shared if var not in atom.free))[0]
            weight = tuple(atom for atom in dict.fromkeys(shared) if var in atom.free and shared.count(atom) % 2)
            square = divide(part, weight)[0]
            if (g := root_of(square) or root_of(-square)) and inner.may_hold(ge(poly_of(weight))):
                found[poly_of(weight), g] = None
                if g == ONE and (q is not p or roots):
                    found[ONE, o.sqrt(poly_of(weight))] = None
                elif g != ONE:
                    found[poly_of(weight), ONE] = None
    return list(found)[:MAX_SQUARES] + [(ONE, ONE)] * (against_one and (ONE, ONE) not in found)


def _bounds(ctx: Context, p: Poly, role: Poly, total: Total, weight: Poly, f: Poly, g: Poly) -> Iterator[Estimate]:
    var = total.inside(ctx)[1]
    x, y, z = (total.total(var, weight * a * b) for a, b in ((f, f), (f, g), (g, g)))
    if (ratio := exact_quotient(f, g)) and var not in ratio.free:  # That is a case of equality.
        return

    def proof(wanted: Poly) -> Proof:
        squared = discriminant(ctx, [total], weight, f, g, tidy=False)
        if role == y * y:
            return squared
        signs = [total_of_square(ctx, [total], weight, vector, tidy=False) for vector in (f, g)]
        fact = yield from established(
            ctx, ctx.instance("product_below_roots", x=x, y=y, z=z), squared, *filter(None, signs)
        )
        known = ctx.child()
        return known.prove(ge(wanted), LINEAR) if known.add(fact) else None

    key = poly_of(max(role.terms, key=len))
    roots = o.sqrt(x) * o.sqrt(z)
    for q in [x * z - role] if role == y * y else [roots - role, *[roots + role] * (role == y)]:
        yield from cancelled(ctx, p, q, key, partial(proof, q), COST, "Cauchy-Schwarz")
