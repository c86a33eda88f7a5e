"""A symmetry of the joint law keeps a mean. So that may be another in sight, or an average of its images."""

from __future__ import annotations

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge
from derive.kernel.meanings import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context
from derive.prover.core.families import families, members_in
from derive.prover.core.instances import settle
from derive.prover.core.moves import followed, scaled
from derive.prover.core.outcomes import integrable_as, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_unfiltered, terms_with
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.identical import joint_laws
from derive.prover.theories.conditioning.images import (
    Average,
    at_each_outcome,
    over_images,
    over_members,
    without_cases,
)
from derive.prover.theories.conditioning.laws import Transfer, transferred
from derive.prover.theories.conditioning.likeness import PAIR_WORK, alike, for_equations, may_be_alike
from derive.prover.theories.conditioning.separation import leaves_of
from derive.prover.theories.conditioning.symmetries import Kinship, Symmetry, symmetries

MAX_MEANS, MAX_IMAGES = 8, 5
_EXCHANGED = Flag()


def by_exchange(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if _EXCHANGED.is_set(ctx) or effort > NORMAL + 1 or not _has_a_law(ctx, goal):
        return None
    if fact := _in_halves(ctx, goal, effort):
        return fact
    if not (found := ctx.cached(_Exchanges, goal)):
        return None
    return found.known.entails(goal) or found.by_averaging(effort) or found.by_other_methods(effort)


def _in_halves(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A maximum over a sample and its copy is at most the sum of one over each, where the larger side has no copy."""
    p, at = goal.args[0], usual_outcome(ctx)
    larger = families(Poly({m: c for m, c in p.terms.items() if c > 0}))
    for mean in _means(goal) if goal.op == "ge" else ():
        top, weight = o.apply(mean.args[0], as_poly(at.var)).atom, -divide(p, (mean,))[0]
        copies = set(Kinship(ctx, set(families(mean))).kin) & families(mean) - larger
        if not top or top.op != "greatest" or len(copies) != 1 or not is_unfiltered(top):
            continue
        lo, hi, _, f = top.args
        whole = o.apply(f, as_poly(index := ctx.session.fresh(integer=True)))
        half = terms_with(whole, lambda atom, copies=copies: not copies.isdisjoint(atom.free))  # type: ignore[misc]
        halves = {name: o.function(index, part) for name, part in (("f", half), ("g", whole - half))}
        if half != whole and (each := at.ctx.rule("greatest_of_sum", LINEAR, a=lo, b=hi, **halves)):
            room = at.mean(each.formula.args[0])
            rest = ctx.prove(ge(p - weight * room), effort)
            fact = rest and followed(scaled(ctx, weight, room, MEAN.lift(ctx, each)), effort)
            return fact and rest and follows(goal, rest, fact)
    return None


def _has_a_law(ctx: Context, goal: Node) -> bool:
    return bool(Kinship(ctx, set(families(goal)))) or any(joint_laws(ctx))


def _means(term: Node) -> list[Node]:
    return [mean for mean in closed_nodes(term, "E") if not has_draw(mean) and OUTCOME not in mean.free]


class _Exchanges:
    """`known` has the equations that make a mean of the goal into another in sight."""

    def __init__(self, ctx: Context, goal: Node) -> None:
        self.ctx, self.goal, self.known, self.is_new = ctx, goal, ctx.child(), False
        _EXCHANGED.set(self.known)
        self.known.mention(goal)
        settle(self.known)
        stated = [mean for fact in self.known.stated for mean in _means(fact.formula)]
        self.means = list(dict.fromkeys([*_means(goal), *stated]))[:MAX_MEANS]
        # The kernel has taken each mean apart, and the parts may not be integrable alone.
        finite = [
            formula.args[0]
            for formula in ctx.known
            if formula.op == "integrable" and len(formula.args[0].args[1].terms) > 1
        ]
        whole = [x for x in finite if set(o.expectation(x).atoms()) <= set(_means(goal))][:MAX_MEANS]
        self._averages: dict[Node, Average] | None = None
        self._mirrored: dict[Node, Average] = {}
        self.spare: list[tuple[Node, Symmetry]] = []
        parts = [mean.args[0] for mean in self.means]
        own = sorted(_means(goal)[:MAX_MEANS], key=lambda mean: o.integrable(mean.args[0]) not in ctx.known)
        for x, others in [(x, whole) for x in whole if len(whole) > 1] + [(mean.args[0], parts) for mean in own]:
            if self.known.entails(goal):
                break
            self._relate(x, [other for other in others if other is not x])

    def _relate(self, x: Node, others: list[Node]) -> None:
        ctx, mean = self.known, o.expectation(x)
        read = {member.args[0] for leaf in leaves_of(ctx, x) or () for member in members_in(leaf)} & families(x)
        for law, first, second in (law for law in joint_laws(ctx) if read <= families(law[1])):
            if self._learn(transfer := transferred(ctx, law, first, second, x)) and transfer:
                half = o.inverse(as_poly(2))
                both_ways = (o.apply(x, as_poly(OUTCOME)) + o.apply(transfer.variable, as_poly(OUTCOME))) * half
                self._mirrored[x] = Average(o.function(OUTCOME, both_ways), combine([(half, transfer.equal)]))
        for symmetry in symmetries(ctx, x, others):
            if (image := o.expectation(symmetry.image(ctx, x))) == mean:
                continue
            if set(closed_nodes(image, "E")) <= set(self.means):
                same = None if ctx.entails(eq(mean - image)) else TRUTH
            elif not (same := self._like_one_of(mean, image, others) if symmetry.is_whole else None):
                self.spare.append((x, symmetry))
            if same:
                ctx.add(same)
                if not ctx.prove(o.integrable(x)) or (self._learn(symmetry.applied(ctx, x)) and ctx.entails(self.goal)):
                    return

    def _like_one_of(self, mean: Poly, image: Poly, others: list[Node]) -> Fact | None:
        ctx = self.known
        means = [other for other in map(o.expectation, others) if not ctx.entails(eq(mean - other))]
        gaps = (image - other * sign for other in means for sign in (1, -1)[: min(len(other.terms), 2)])
        return next(
            filter(
                None,
                (
                    ctx.session.within(2 * PAIR_WORK, alike, ctx.cached(for_equations), eq(gap))
                    for gap in gaps
                    if may_be_alike(ctx, gap)
                ),
            ),
            None,
        )

    def _learn(self, transfer: Transfer | None) -> bool:
        if transfer:
            self.known.add(transfer.finite)
            self.is_new |= self.known.add(transfer.equal, stated=True)
        return bool(transfer)

    def by_other_methods(self, effort: int) -> Fact | None:
        return self.ctx.session.within(BUDGETS[effort], self.known.prove, self.goal, effort) if self.is_new else None

    def by_averaging(self, effort: int) -> Fact | None:
        if self._averages is None:
            self._averages = self._all_averages()
        if not self._averages:
            return None
        return self.known.entails(self.goal) or self.ctx.session.within(
            BUDGETS[effort], at_each_outcome, self.known, self.goal, self._averages, effort
        )

    def _all_averages(self) -> dict[Node, Average]:
        averages = {}
        for mean in (atom for atom in self.goal.args[0].atoms() if atom in self.means):
            swaps = [symmetry for own, symmetry in self.spare if own is mean.args[0] and not symmetry.is_whole]
            if (
                average := over_members(self.known, mean)
                or over_images(self.known, mean, swaps[:MAX_IMAGES])
                or self._mirrored.get(mean.args[0])
            ):
                self.is_new = True
                for fact in without_cases(self.known, average):
                    self.known.add(fact, stated=True)
                averages[mean] = average
        return {
            mean: average
            for mean, average in averages.items()
            if all(m == (mean,) or m.count(mean) < 2 for m in self.goal.args[0].terms)
        }


def integrable_by_exchange(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The image of an integrable variable."""
    if effort or has_draw(goal) or OUTCOME in goal.free or _EXCHANGED.is_set(ctx) or not _has_a_law(ctx, goal):
        return None
    x = goal.args[0]
    for y in [
        formula.args[0] for formula in ctx.known if formula.op == "integrable" and _shape(formula) == _shape(goal)
    ][:2]:
        for symmetry in symmetries(ctx, y, [x]):
            var = ctx.session.fresh()
            image, p = (o.apply(f, as_poly(var)) for f in (symmetry.image(ctx, y), x))
            same = ctx.session.within(PAIR_WORK, alike, ctx, eq(image - p)) if may_be_alike(ctx, image - p) else None
            if same and (found := symmetry.applied(ctx, y)):
                return integrable_as(ctx, var, p, image, same, found.finite)
    return None


def _shape(formula: Node) -> list[list[str]]:
    return sorted([atom.op for atom in monomial] for monomial in formula.args[0].args[1].terms)
