"""Arguments with a small margin.

For large n, everything that has a limit is within a margin of it. The margin is an unknown that is far smaller than
each positive quantity at hand. The other methods take it from there, and a value for it is put in at the end.
"""

from __future__ import annotations

from functools import reduce
from itertools import product

from derive.kernel import Fact, combine, cut, instantiate, multiply
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, conjuncts, disjuncts, ge, gt
from derive.kernel.nodes import ONE, Monomial, Node, Poly, as_poly, by_key, linear
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, as_clause
from derive.prover.core.instances import SPARINGLY, instantiate_at, instantiate_widely, settle
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.rewriting import applied, is_explicit, share_of
from derive.prover.core.search import refuted_denial
from derive.prover.core.state import Marks
from derive.prover.core.structure import closed_nodes, has_means, nodes_in, poly_of
from derive.prover.core.totals import MEAN
from derive.prover.theories.limits.eventually import Tail, is_endless, is_eventual
from derive.prover.theories.limits.growth import Growth, GrowthOrder

# How much smaller than any other quantity the margin is, and how many of those quantities are heeded.
SMALLER, MAX_SIZES, MAX_FACTORS = 2**24, 16, 4
ROOM = 2**10  # What is within this many margins of 0 counts as small.
_APPROACHED: Marks[Node] = Marks()


class Margin:
    def __init__(self, ctx: Context) -> None:
        self.ctx, self.var = ctx, ctx.session.fresh()
        self.margin = as_poly(self.var)
        self.sizes = _positive_quantities(ctx)
        self.factors: list[Poly] = []
        self.bounds: dict[Node, tuple[Poly, Poly]] = {}
        outer = ctx.assuming(gt(self.margin))
        for universal in ctx.universals:
            if _takes_a_margin(universal.formula):
                instantiate_at(outer, universal, self.margin)
                SPARINGLY.add(outer, universal.formula.args[0])
        self.tail = Tail(outer)
        self.growth = Growth(self.tail)

    def eventually(self, goal: Node, effort: int) -> Fact | None:
        if not (here := self.tail.opened(goal)):
            return None
        self._prepare(here)
        return self._with_a_value(self.tail.closed(goal, self.tail.ctx.prove(here, effort)))

    def contradiction(self, effort: int) -> Fact | None:
        n = as_poly(self.tail.n)
        for fact in list(self.growth.given) if effort > NORMAL else ():
            for index in (2 * n, 2 * n + 1):
                self._approach(self.growth.limit(o.apply(fact.formula.args[0], index)))
        self._prepare(FALSE)
        return self._with_a_value(self.tail.outside(refuted_denial(self.tail.ctx, FALSE, effort)))

    def _prepare(self, goal: Node) -> None:
        tail, n = self.tail, self.tail.n
        tail.ctx.mention(goal)
        for universal in list(tail.ctx.universals):
            if is_endless(universal.formula):
                instantiate_at(tail.ctx, universal, as_poly(n))
        for fact in self.growth.given:
            tail.ctx.mention(o.apply(fact.formula.args[0], as_poly(n)))
        settle(tail.ctx)
        if instantiate_widely(tail.ctx):
            settle(tail.ctx)
        for fact in [fact for fact in tail.ctx.comparisons if n in fact.formula.free]:
            if any(hypothesis.op in ("all", "any") for hypothesis in fact.hypotheses):
                self._divide(fact)
        settle(tail.ctx)
        chances = [p for p in map(as_poly, closed_nodes(goal, "E")) if _is_chance(p) and n in p.free]
        chances += [known.scaled for known in self.growth.known() if goal is FALSE and _is_chance(known.scaled)]
        monomials = [m for m in (*tail.ctx.monomials, *self._at_an_outcome(chances)) if n in poly_of(m).free]
        for known in self.growth.known():
            self._approach(known)
        for p in dict.fromkeys(map(poly_of, monomials)):
            self._approach(self.growth.limit(p) if p.atom is not n else None)
        self._shrink([*self.factors, *map(self._factor, monomials)])
        self._outgrow(goal, monomials)
        for chance in chances:
            self._bound(chance)
        tail.ctx = tail.ctx.child()

    def _approach(self, found: GrowthOrder | None) -> None:
        if found and _APPROACHED.add(self.tail.ctx, found.fact.formula):
            f = self.tail.sequence(found.scaled)
            self.tail.learn(self.tail.rule("limit_near", found.fact, f=f, x=found.limit, y=self.margin))

    def _divide(self, fact: Fact) -> None:
        """A comparison over the coefficient of each of its unknowns, where that varies with n."""
        n, p = self.tail.n, fact.formula.args[0]
        keys = {poly_of(tuple([atom for atom in m if not is_explicit(atom, n)])): None for m in p.terms}
        if list(keys) == [ONE]:
            if any(len(m) != 1 or m[0] is not n for m in p.terms if n in poly_of(m).free):
                Growth(self.tail, given=False).positive(-p)  # It may be false for large n.
            return
        plain = Poly({m: c for m, c in p.terms.items() if all(is_explicit(atom, n) for atom in m)})
        for share in (plain if key == ONE else share_of(p, key)[0] for key in keys):
            if n in share.free and is_explicit(share, n) and not self.growth.limit(share):
                for side in (share, -share):
                    if self.growth.positive(side) and (sign := self.tail.ctx.prove(gt(o.inverse(side)))):
                        scaled = combine([(o.inverse(side), fact)]) if fact.formula.op == "eq" else multiply(fact, sign)
                        self.tail.ctx.add(simplified_fact(self.tail.ctx, scaled))
                        break

    def _shrink(self, factors: list[Poly]) -> None:
        """Assume that the margin, even times any of these factors, is below the positive quantities."""
        factors += [known.limit for known in self.growth.known() if known.limit.value is None]
        factors = [factor for factor in dict.fromkeys(factors) if factor != ONE and self.var not in factor.free]
        pairs = [(ONE, size) for size in (ONE, *self.sizes, *[size * size for size in self.sizes[:1]])]
        pairs += [(factor, size) for factor in factors[:MAX_FACTORS] for size in (ONE, *self.sizes[:2])]
        self._assume(pairs)

    def _assume(self, pairs: list[tuple[Poly, Poly]]) -> None:
        for factor, size in pairs:
            weight = o.absolute(factor) * SMALLER
            self.bounds[ge(size - weight * self.margin)] = weight, size
        self.tail.ctx = self.tail.ctx.assuming(*self.bounds)

    def _outgrow(self, goal: Node, monomials: list[Monomial]) -> None:
        """What grows without bound passes the constant part of the goal."""
        n = self.tail.n
        for known in self.growth.known():
            for side in (1, -1) if is_explicit(known.scaled, n) else ():
                Growth(self.tail, given=False).positive((known.scaled - known.limit) * side - 1)
        for p in (part.args[0] for part in conjuncts(goal) if part.op in ("ge", "gt")):
            level = Poly({m: c for m, c in p.terms.items() if n not in poly_of(m).free})
            for term in map(poly_of, monomials):
                if is_explicit(term, n) and not self.growth.limit(term):
                    self.growth.positive(term - (o.absolute(level) + 1) * SMALLER)

    def _at_an_outcome(self, chances: list[Poly]) -> list[Monomial]:
        """The terms that come up once an outcome is fixed, without their random parts."""
        if not chances:
            return []
        inner, outcome = self.tail.ctx.child(), self.ctx.session.fresh()
        for chance in chances:
            inner.mention(_pointwise(inner, chance, outcome))
        settle(inner)
        self.factors += [
            self._factor(monomial, outcome) for monomial in inner.monomials if outcome in poly_of(monomial).free
        ]
        return [tuple([atom for atom in monomial if outcome not in atom.free]) for monomial in inner.monomials]

    def _bound(self, chance: Poly) -> None:
        """Bound the probability of an event, or of its complement, by those that tend to 0, or by a moment."""
        ctx = self.tail.ctx
        means = [p for p in map(as_poly, ctx.atoms) if p.atoms()[0].op == "E" and self.tail.n in p.free]
        events = [*filter(_is_chance, means), *[k.scaled for k in self.growth.known() if _is_chance(k.scaled)]]
        sides = dict.fromkeys(side for event in events for side in (event, 1 - event))
        rare = linear((1, side) for side in sides if ctx.entails(ge(self.margin * ROOM - side)))
        for side in (chance, 1 - chance):
            ctx.add(self._in_the_mean(side, LINEAR))
        for effort in (LINEAR, NORMAL):
            if any(ctx.add(self._in_the_mean(rare - side, effort)) for side in (chance, 1 - chance)):
                return
        moments = [mean for mean in means if not _is_chance(mean) and ctx.entails(ge(self.margin * ROOM - mean))]
        levels = [power for size in self.sizes[1:2] for power in (size, size * size)]
        for moment, level, side in product(moments, levels, (1 - chance, chance)):
            if markov := self._in_the_mean(moment - level * side):
                self._assume([(ONE, level * self.sizes[0])])
                self.tail.ctx.add(markov)
                self.tail.ctx.add(self.tail.ctx.rule("positive_factor", x=level, y=self.sizes[0] - 2 * side))
                return

    def _in_the_mean(self, p: Poly, effort: int = NORMAL) -> Fact | None:
        """That p >= 0, by the search alone at one outcome."""
        inner, outcome = MEAN.inside(ctx := self.tail.ctx)
        inner.mention(body := _pointwise(ctx, p, outcome))
        settle(inner)
        for monomial in list(inner.monomials):
            random = poly_of(tuple([atom for atom in monomial if outcome in atom.free]))
            if (factor := self._factor(monomial, outcome)) != ONE and random != ONE:
                inner.add(as_clause(inner.instance("small_multiple", x=random, y=factor, z=self.margin)))
        return MEAN.lift(ctx, ctx.session.within(BUDGETS[LINEAR], refuted_denial, inner, ge(body), effort), body)

    def _factor(self, monomial: Monomial, *outcome: Node) -> Poly:
        """The part that is the same at every index and outcome."""
        return poly_of(tuple([atom for atom in monomial if atom.free.isdisjoint((self.tail.n, *outcome))]))

    def _with_a_value(self, fact: Fact | None) -> Fact | None:
        if fact is None:
            return None
        used = [self.bounds[h] for h in sorted(fact.hypotheses, key=by_key) if h in self.bounds]
        shares = [size * o.inverse(o.absolute(factor) + 1) for factor, size in used]
        least = -reduce(o.maximum, [-share for share in shares], -ONE)
        ctx = self.ctx.child()
        for share in shares:
            ctx.add(ctx.prove(gt(share)))
        proofs = [positive := ctx.prove(gt(least), NORMAL)]
        proofs += [applied(ctx, "margin_below", positive, effort=NORMAL, x=x, y=y, z=least) for x, y in used]
        return None if None in proofs else cut(instantiate(fact, {self.var: least}), *filter(None, proofs))


def has_limit(formula: Node) -> bool:
    return any(node.op == "tends" or (node.op == "any" and is_eventual(node)) for node in nodes_in(formula))


def _takes_a_margin(universal: Node) -> bool:
    """Whether it says something of large indices, or of a probability, for every positive real."""
    var, body = universal.args[0].args
    has_sign = any(case.op in ("ge", "gt") and var in case.args[0].atoms() for case in disjuncts(body))
    return not var.integer and has_sign and (has_limit(body) or has_means(body))


def _is_chance(p: Poly) -> bool:
    means = [atom for atom in p.atoms() if atom.op == "E"]
    return bool(means) and all(atom.op == "indicator" for mean in means for atom in mean.args[0].args[1].atoms())


def _pointwise(ctx: Context, p: Poly, outcome: Node) -> Poly:
    """A random variable whose mean is p."""
    merged = MEAN.merge(ctx, p, outcome)
    return merged.body + merged.rest if merged else p


def _positive_quantities(ctx: Context) -> list[Poly]:
    """What the hypotheses say is above 0, the latest first."""
    given = [formula for formula, fact in ctx.known.items() if formula in fact.hypotheses or _is_chosen(formula)]
    sizes = [f.args[0] if f.op == "gt" else o.absolute(f.args[0]) for f in reversed(given) if f.op in ("gt", "ne")]
    return sizes[:MAX_SIZES]


def _is_chosen(formula: Node) -> bool:
    return formula.op == "gt" and any(atom.op == "some" for atom in formula.args[0].atoms())
