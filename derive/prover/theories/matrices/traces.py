"""Traces and Frobenius norms: the sums in which no vector stands at the end of a product of matrices."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, islice, product

from derive.kernel import Fact, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families
from derive.prover.core.moves import Estimate, Proof, Reduction, cancelled, later
from derive.prover.core.structure import divide, poly_of
from derive.prover.core.totals import RangeSum
from derive.prover.engines.termwise import spread
from derive.prover.theories.matrices.algebra import algebra_of
from derive.prover.theories.matrices.forms import Form, as_code, concluded, leader, unit
from derive.prover.theories.matrices.networks import NetworkIndex, nested, network, product_of, sides
from derive.prover.theories.matrices.orders import by_forms, forms, matrix_of

MAX_CUTS, MAX_FOUND, MAX_FORMS = 32, 2, 6


def is_trace(atom: Node) -> bool:
    net = network((atom,))
    return atom.op == "sum" and net.is_plain and not sides(atom) and bool(_loops(atom))


def _loops(atom: Node) -> list[NetworkIndex]:
    """The indices that stand in just two places."""
    net = network((atom,))
    places = [argument for factor in net.factors for argument in factor.args[1:]]
    return [index for index in net.indices if places.count(as_poly(index.var)) == 2 and not index.lo.terms]


def _opened(ctx: Context, atom: Node, size: Poly, code: Node) -> Iterator[Poly]:
    """Each form x'Mx, at the vector with this code, such that the atom is the trace of M."""
    net = network((atom,))
    for index in (index for index in _loops(atom) if index.hi == size):
        old, new = as_poly(index.var), o.fresh("#k", True, *net.factors)
        k, factor = next((k, factor) for k, factor in enumerate(net.factors) if old in factor.args[1:])
        place = factor.args.index(old, 1)
        moved = o.BUILD[factor.op](*factor.args[:place], as_poly(new), *factor.args[place + 1 :])
        ends = o.coordinate(as_poly(code), old) * o.coordinate(as_poly(code), as_poly(new))
        body = product_of(net.factors[:k] + net.factors[k + 1 :]) * moved * ends
        yield algebra_of(ctx).reduced(ctx, nested((*net.indices, index._replace(var=new)), body)).poly


def by_diagonals(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """An inequality between traces, from the same between the matrices. The samples say where to open each trace."""
    p, code = goal.args[0], ctx.session.fresh()
    traces = [atom for atom in p.atoms() if is_trace(atom)] if goal.op == "ge" else []
    for size in dict.fromkeys(index.hi for atom in traces for index in _loops(atom)):
        values = {atom: list(dict.fromkeys(_opened(ctx, atom, size, code))) for atom in traces}
        groups: dict[tuple[Node, ...], Poly] = {}
        for monomial, c in p.terms.items():
            key = tuple(atom for atom in monomial if values.get(atom))
            groups[key] = groups.get(key, ZERO) + divide(poly_of(monomial), key)[0] * c
        i = ctx.session.fresh(integer=True)
        length = o.summation(ZERO, size, o.function(i, o.power(o.coordinate(as_poly(code), as_poly(i)), as_poly(2))))
        rest = spread(groups.pop((), ZERO), size) * length
        options = [
            [weight * divide(poly_of(key), (atom,))[0] * value for atom in dict.fromkeys(key) for value in values[atom]]
            for key, weight in groups.items()
        ]
        choices = (sum(choice, rest) for choice in islice(product(*options), MAX_CUTS))
        for q in islice((q for q in choices if ctx.may_hold(ge(q))), MAX_FOUND):
            yield Reduction(ge(q), partial(_on_the_diagonal, ctx, p, size, code, q), 0.3, "premise on the diagonal")


def _on_the_diagonal(ctx: Context, p: Poly, size: Poly, code: Node, q: Poly) -> Proof:
    fact, total = (yield ctx, ge(q)), RangeSum((ZERO, size))
    values = {code: as_code(unit(as_poly(total.inside(ctx)[1])))}
    return (whole := total.lift(ctx, instantiate(fact, values), o.substitute(q, values))) and concluded(ctx, p, whole)


def by_trace_products(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The trace of a product of two semidefinite matrices is not negative."""
    if not any(is_trace(atom) and len(network((atom,)).factors) > 1 for atom in p.atoms()):
        return
    near = [form for form in forms(ctx, [p]) if not form.is_euclidean and families(form.fact.formula) & p.free][
        :MAX_FORMS
    ]
    for first, second in combinations_with_replacement(near, 2):
        if first.size == second.size:
            values = {"n": first.size, "MA": matrix_of(ctx, first), "MB": matrix_of(ctx, second)}
            instance = ctx.instance("trace_of_semidefinite", **values)
            q = (
                algebra_of(ctx).reduced(ctx, instance.formula.args[0]).poly
                if instance and instance.formula.args
                else ZERO
            )
            if (lead := leader(q)) and lead[0] in p.atoms():
                proof = later(_of_product, ctx, q, (first, second), values)
                yield from cancelled(ctx, p, q, as_poly(lead[0]), proof, 0.9, "trace of a product")


def _of_product(ctx: Context, q: Poly, pair: tuple[Form, Form], values: dict[str, Poly | Node]) -> Fact | None:
    return concluded(ctx, q, by_forms(ctx, pair, "trace_of_semidefinite", **values))
