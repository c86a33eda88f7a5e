"""The limit of an expression, from its order of growth.

Each part is shown to be exp(scale) times a sequence with a limit. Scales add under products, and the largest wins in
a sum. Two scales are compared by the order of their difference, down to the tower n, log n, log log n. It stops where
leading terms cancel.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.formulas import eq, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import briefly
from derive.prover.core.instances import guesses, settle
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import is_explicit, share_of
from derive.prover.core.structure import nodes_in, poly_of, terms_with
from derive.prover.theories.limits.eventually import Tail, threshold
from derive.prover.theories.sequences.closed_forms import in_closed_form

MAX_DEPTH = 24
HALF = o.inverse(as_poly(2))


class GrowthOrder(NamedTuple):
    """`fact` says that the sequence `scaled` tends to `limit`. The expression is `scaled` times exp(`scale`)."""

    scaled: Poly
    scale: Poly
    limit: Poly
    fact: Fact


class Growth:
    def __init__(self, tail: Tail, given: bool = True) -> None:
        """It heeds the limits among the hypotheses if `given`."""
        self.tail, self.n, self.depth = tail, tail.n, 0
        self.given = [fact for formula, fact in tail.outer.known.items() if given and formula.op == "tends"]
        self.orders: dict[Poly, GrowthOrder | None] = {}

    def limit(self, p: Poly) -> GrowthOrder | None:
        """The order with the scale 0."""
        return self._rescaled(self.order(p), ZERO)

    def order(self, p: Poly) -> GrowthOrder | None:
        if p not in self.orders and self.depth < MAX_DEPTH:
            self.orders[p] = None  # An argument that comes back to p stops there.
            self.tail.outer.session.spend(10)
            self.depth += 1
            try:
                self.orders[p] = self._order(p)
            finally:
                self.depth -= 1
        return self.orders.get(p)

    def known(self) -> list[GrowthOrder]:
        """The limits among the hypotheses."""
        return [
            GrowthOrder(o.apply(f.formula.args[0], as_poly(self.n)), ZERO, f.formula.args[1], f) for f in self.given
        ]

    def positive(self, p: Poly) -> Fact | None:
        """That p > 0 in the tail."""
        if fact := self.tail.ctx.prove(gt(p)):
            return fact
        if threshold(gt(p), self.n) is not None:
            self.tail.ctx = self.tail.ctx.assuming(gt(p))
            return self.tail.ctx.prove(gt(p))
        order = self.order(p)
        return order and self.tail.learn(self._scaled_rule("order_positive", p, order))

    def _order(self, p: Poly) -> GrowthOrder | None:
        if self.n not in p.free:
            return self._made("limit_constant", p, ZERO, x=p)
        if found := next(self._by_hypotheses(p, exactly=True), None):
            return found
        normal = simplify(self.tail.ctx, p).then(partial(in_closed_form, self.tail.ctx))
        if normal.fact is not TRUTH and (found := self.order(normal.poly)):
            return self._equal(p, found, normal.fact)
        return self._by_parts(p) or next(self._by_hypotheses(p, exactly=False), None)

    def _by_parts(self, p: Poly) -> GrowthOrder | None:
        if p.atom:
            return self._of_atom(p.atom)
        if len(p.terms) > 1:
            return reduce(self._sum, (self.order(poly_of(m) * c) for m, c in p.terms.items()))
        ((monomial, c),) = p.terms.items()
        varying = [as_poly(atom) for atom in monomial if self.n in atom.free]
        constant = poly_of(tuple([atom for atom in monomial if self.n not in atom.free])) * c
        factors = varying + [constant] * (constant != ONE)
        unknown = [factor for factor in factors if not self.order(factor)]
        if len(unknown) != 1 or len(factors) == 1:
            return reduce(self._product, map(self.order, factors))
        factors.remove(unknown[0])
        return self._times_bounded(o.product(factors), unknown[0])

    def _times_bounded(self, p: Poly, other: Poly) -> GrowthOrder | None:
        if not (null := self.limit(p)) or not self.tail.outer.prove(eq(null.limit)):
            return None
        ctx, bound = self.tail.ctx, ONE
        ctx.mention(other)
        settle(ctx)
        for q in (fact.formula.args[0] for fact in ctx.comparisons if other.atom in nodes_in(fact.formula)):
            bound += o.absolute(q - terms_with(q, lambda atom: self.n in atom.free))
        f, g = self.tail.sequence(p), self.tail.sequence(other)
        return self._made("limit_times_bounded", p * other, ZERO, null.fact, f=f, g=g, x=null.limit, y=bound)

    def _made(self, name: str, p: Poly, scale: Poly, /, *proofs: Fact | None, **values: object) -> GrowthOrder | None:
        """The order of p, if that is what the lemma concludes."""
        fact, scaled = self.tail.rule(name, *proofs, **values), p * o.exp(-scale)
        if fact is None or fact.formula.args[0] is not self.tail.sequence(scaled):
            return None
        return GrowthOrder(scaled, scale, fact.formula.args[1], fact)

    def _pair(self, name: str, scaled: Poly, scale: Poly, a: GrowthOrder, b: GrowthOrder) -> GrowthOrder | None:
        f, g = self.tail.sequence(a.scaled), self.tail.sequence(b.scaled)
        return self._made(name, scaled * o.exp(scale), scale, a.fact, b.fact, f=f, g=g, x=a.limit, y=b.limit)

    def _product(self, a: GrowthOrder | None, b: GrowthOrder | None) -> GrowthOrder | None:
        return a and b and self._pair("limit_product", a.scaled * b.scaled, a.scale + b.scale, a, b)

    def _sum(self, a: GrowthOrder | None, b: GrowthOrder | None) -> GrowthOrder | None:
        pair = self._on_one_scale(a, b)
        return pair and self._pair("limit_sum", pair[0].scaled + pair[1].scaled, pair[0].scale, *pair)

    def _on_one_scale(self, a: GrowthOrder | None, b: GrowthOrder | None) -> tuple[GrowthOrder, GrowthOrder] | None:
        if a and b and (lower := self._rescaled(b, a.scale)):
            return a, lower
        return (lower, b) if a and b and (lower := self._rescaled(a, b.scale)) else None

    def _rescaled(self, order: GrowthOrder | None, scale: Poly) -> GrowthOrder | None:
        if order is None or order.scale == scale:
            return order
        ratio = self._exponential(order.scale - scale)
        return ratio and self._pair("limit_product", order.scaled * ratio.scaled, scale, order, ratio)

    def _equal(self, p: Poly, order: GrowthOrder | None, *proofs: Fact | None) -> GrowthOrder | None:
        """The order of p, which in the tail equals an expression with this order."""
        if order is None or p == (other := order.scaled * o.exp(order.scale)):
            return order
        f, g = self.tail.sequence(p), self.tail.sequence(order.scale)
        h = o.function(self.n, o.function(o.fresh("#unused", False), other))
        return self._made("order_equal", p, order.scale, order.fact, *proofs, f=f, g=g, h=h, x=order.limit)

    def _scaled_rule(self, name: str, p: Poly, order: GrowthOrder, *proofs: Fact | None) -> Fact | None:
        f, g = self.tail.sequence(p), self.tail.sequence(order.scale)
        return self.tail.rule(name, order.fact, *proofs, f=f, g=g, x=order.limit)

    def _from(
        self, name: str, p: Poly, scale: Poly, inner: Poly, order: GrowthOrder, *proofs: Fact | None
    ) -> GrowthOrder | None:
        f, g = self.tail.sequence(inner), self.tail.sequence(order.scale)
        return self._made(name, p, scale, order.fact, *proofs, f=f, g=g, x=order.limit)

    def _height(self, p: Poly) -> int | None:
        """k, if p is the k-fold logarithm of n."""
        if p.atom is self.n:
            return 0
        below = self._height(p.atom.args[0]) if p.atom and p.atom.op == "log" else None
        return None if below is None else below + 1

    def _exponential(self, d: Poly) -> GrowthOrder | None:
        """The limit of exp(d)."""
        if self.n not in d.free:
            return self.order(o.exp(d))
        rising, falling = (Poly({m: abs(c) for m, c in d.terms.items() if c * sign > 0}) for sign in (1, -1))
        up, down = self._height(rising), self._height(falling)
        if (up is not None or not rising.terms) and (down is not None or not falling.terms):
            return self._in_the_tower(rising, falling) if down is not None and (up is None or up > down) else None
        if not (order := self.order(-d)):
            return None
        if order.scale.terms and briefly(self.tail.outer, gt(order.limit)):
            slower = self._exponential(-order.scale)
            if slower and not slower.limit.terms:
                return self._from("order_diverges", o.exp(d), ZERO, -d, order, slower.fact)
        finite = self.limit(d)
        return finite and self._made("limit_exp", o.exp(d), ZERO, finite.fact, f=self.tail.sequence(d), x=finite.limit)

    def _in_the_tower(self, small: Poly, large: Poly) -> GrowthOrder | None:
        """exp(small - large) tends to 0, where `small` is 0 or stands higher in the tower."""
        p = o.exp(small - large)
        if not small.terms and large.atom is self.n:
            return self._made("index_diverges", p, ZERO)
        inner = (small if small.terms else large).atoms()[0].args[0]
        if small.terms and inner != large:
            return self._product(self._in_the_tower(small, inner), self._in_the_tower(inner, large))
        order, name = self._in_the_tower(ZERO, inner), "log_is_slower" if small.terms else "log_diverges"
        return order and self._made(name, p, ZERO, order.fact, f=self.tail.sequence(inner))

    def _of_atom(self, atom: Node) -> GrowthOrder | None:
        p = as_poly(atom)
        if self._height(p) is not None:
            growing = self._in_the_tower(ZERO, p)
            return growing and self._made("order_of_itself", p, o.log(p), growing.fact, f=self.tail.sequence(p))
        x = atom.args[0]
        if atom.op == "exp":
            one = self.order(ONE)
            return self._exponential(x) if self.limit(x) else one and one._replace(scale=x)
        if atom.op == "power":
            return self._of_power(p, *atom.args)
        if atom.op == "max":
            return self._equal(p, self.order((x + atom.args[1] + o.absolute(x - atom.args[1])) * HALF))
        if atom.op not in ("inverse", "sqrt", "abs", "log", "floor") or not (order := self.order(x)):
            return None
        match atom.op:
            case "log":
                return self._of_log(p, x, order)
            case "floor":
                slower = self._exponential(-order.scale)
                return slower and self._from("order_floor", p, order.scale, x, order, slower.fact)
            case "sqrt":
                self.positive(x)
        power = {"inverse": -ONE, "abs": ONE, "sqrt": HALF}[atom.op]
        return self._from(f"order_{atom.op}", p, order.scale * power, x, order)

    def _of_log(self, p: Poly, x: Poly, order: GrowthOrder) -> GrowthOrder | None:
        if not order.scale.terms and order.limit == ONE and (small := self.order(x - 1)):
            return self._from("order_log_near_one", p, small.scale, x - 1, small, order.fact)
        rest = self._from("order_log", p - order.scale, ZERO, x, order)
        return self._sum(self.order(order.scale), rest) if order.scale.terms else rest

    def _of_power(self, p: Poly, x: Poly, y: Poly) -> GrowthOrder | None:
        if self.positive(x):
            equal = self.tail.ctx.rule("power_positive_base", x=x, y=y)
            return self._equal(p, self.order(o.exp(y * o.log(x))), equal)
        if self.n in x.free or not y.integer or not (growing := self._exponential(-y)):
            return None
        return self._made("power_vanishes", p, ZERO, growing.fact, f=self.tail.sequence(y), x=x)

    def _by_hypotheses(self, p: Poly, exactly: bool) -> Iterator[GrowthOrder]:
        """Write p as weight*(a sequence with a known limit) + rest, which takes out one of its unknown parts."""
        for known in self._instances(p):
            if known.scaled == p:
                yield known
            for monomial in () if exactly else known.scaled.terms:
                key = poly_of(tuple([atom for atom in monomial if not is_explicit(atom, self.n)]))
                (wanted, rest), (offered, others) = share_of(p, key), share_of(known.scaled, key)
                if key != ONE and wanted.terms:
                    weight = wanted * o.inverse(offered)
                    order = self._product(self.order(weight), known)
                    if (rest := rest - weight * others).terms:
                        order = self._sum(order, self.order(rest))
                    if order := self._equal(p, order):
                        yield order

    def _instances(self, p: Poly) -> Iterator[GrowthOrder]:
        """The known limits, in normal form too, and along the subsequences that p reads."""
        for known in self.known():
            (body, _, limit, fact), f, n = known, known.fact.formula.args[0], as_poly(self.n)
            yield known
            if (normal := simplify(self.tail.ctx, body)).fact is not TRUTH:
                yield from filter(None, [self._equal(normal.poly, known)])
            patterns = [atom for atom in body.atoms() if not is_explicit(atom, self.n)]
            for index in {k: None for a in patterns for b in p.atoms() for k in guesses(self.n, a, b)}:
                if index != n and index.integer and self.n in index.free and (growing := self._exponential(-index)):
                    g = self.tail.sequence(index)
                    along = self._made(
                        "limit_subsequence", o.apply(f, index), ZERO, fact, growing.fact, f=f, g=g, x=limit
                    )
                    yield from filter(None, [along])
