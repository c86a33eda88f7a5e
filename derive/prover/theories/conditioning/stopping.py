"""Random times. What stands at one is a sum over fixed times, of steps that count until it has come."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from derive.kernel import Fact, assume
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, eq, ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.moves import Lazy, Proof, Reduction, followed, needing
from derive.prover.core.normal_forms import Equal, carried, solved_for
from derive.prover.core.null_events import Almost, concluded_almost, null
from derive.prover.core.outcomes import integrable_as
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_chance, nodes_in, varying_part
from derive.prover.core.totals import MEAN, RangeSum, swapped
from derive.prover.theories.conditioning.agreement import stated_test
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.present import PRESENT, mean_of, merged
from derive.prover.theories.conditioning.processes import by_steps
from derive.prover.theories.conditioning.towers import GIVEN
from derive.prover.theories.conditioning.usual import grows, outside_information
from derive.prover.theories.probability.choices import shape_of
from derive.prover.theories.probability.events import means_in
from derive.prover.theories.probability.laws import by_laws
from derive.prover.theories.probability.ranges import range_of_index


@dataclass(frozen=True)
class Unstopping(AtomRewriter):
    """`times` are the random integers that end a sum, or that are stopping times and pick a member."""

    var: Node
    times: frozenset[Node]

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if self.times.isdisjoint(atom.free) or atom.op in ("draw", "code") or _tests_a_time(atom, self.times):
            return None
        if atom.op == "sum" and self.var in atom.args[1].free and self.var not in atom.args[0].free:
            ends = self._range(ctx, atom.args[1])
            values = {"a": atom.args[0], "j": atom.args[1], "f": atom.args[2]}
            return ends and solved_for(atom, ctx.rule("sum_to_a_time", LINEAR, b=ends[1], **values))
        if atom.op == "at" and self.var in atom.args[1].free and len(atom.args) > 2:
            return self._at(ctx, atom, atom.args[1], lambda k: o.at(atom.args[0], k, *atom.args[2:]))
        if atom.op == "at" and atom.args[0] in self.times:
            return self._at(ctx, atom, as_poly(atom), lambda k: k)
        if atom.op == "max" and atom.integer and _capped(self.var, -as_poly(atom)):
            return self._at(ctx, atom, -as_poly(atom), lambda k: -k)
        return self.parts(ctx, atom)

    def _range(self, ctx: Context, time: Poly) -> tuple[Poly, Poly] | None:
        """The least value and the greatest."""
        shift = time - varying_part(time, self.var)
        time, cap = _capped(self.var, time - shift) or (time - shift, None)
        ends = range_of_index(ctx, self.var, time)
        return ends and (ends[0] + shift, (ends[1] - 1 if cap is None else cap) + shift)

    def _at(self, ctx: Context, atom: Node, time: Poly, value: Callable[[Poly], Poly]) -> Equal | None:
        shift = time - varying_part(time, self.var)
        if not (ends := self._range(ctx, time - shift)):
            return None
        capped, place = _capped(self.var, time - shift), ctx.session.fresh(integer=True)
        values = {"a": ends[0], "b": ends[1], "f": o.function(place, value(as_poly(place) + shift))}
        name = "value_at_a_capped_time" if capped else "value_at_a_time"
        return solved_for(atom, ctx.rule(name, LINEAR, j=capped[0] if capped else time - shift, **values))


def _capped(outcome: Node, time: Poly) -> tuple[Poly, Poly] | None:
    """(a random time, a fixed one), if this is the earlier of the two."""
    if not (atom := (-time).atom) or atom.op != "max":
        return None
    fixed, random = sorted(atom.args, key=lambda p: outcome in p.free)
    return None if outcome in fixed.free else (-random, -fixed)


def _tests_a_time(atom: Node, times: frozenset[Node]) -> bool:
    test = atom.args[0] if atom.op == "indicator" else atom
    members = (a for a in test.args[0].atoms() if a.op == "at") if test.op in COMPARISONS else ()
    return any(member.args[0] in times for member in members)


def _times_in(ctx: Context, p: Poly) -> frozenset[Node]:
    nodes = list(outside_information(p))
    ends = [node.args[1] for node in nodes if node.op == "sum"]
    picks = [node.args[1] for node in nodes if node.op == "at" and len(node.args) > 2]
    members = (node for time in (*ends, *picks) for node in outside_information(time) if node.op == "at")
    random = [node for node in members if len(node.args) == 2 and PRESENT in node.free and node.integer]
    is_an_end = {node.args[0] for end in ends for node in nodes_in(end) if node.op == "at"}.__contains__
    return frozenset(m.args[0] for m in random if is_an_end(m.args[0]) or stated_test(ctx, o.at(m.args[0], ZERO)))


def _unstopped(ctx: Context, p: Poly) -> Equal | None:
    step = Unstopping(PRESENT, times).rewritten(ctx.child(), p) if (times := _times_in(ctx, p)) else None
    return step if step and step.poly != p else None


def when_stopped(ctx: Context, goal: Node) -> Iterator[Reduction]:
    body, rest = merged(goal.args[0])
    is_on_events = all(map(is_chance, means_in(ctx, goal.args[0]))) and not any(closed_nodes(body, "sum"))
    if is_on_events:
        return
    if not (step := _unstopped(ctx, body)):
        yield from _with_the_last_value(ctx, goal, body)
        return
    yield from _by_its_value(ctx, goal, body + rest)

    def proof(stepwise: bool) -> Proof:
        known = ctx.child()
        known.add(integrable_as(ctx, PRESENT, step.poly, body, step.fact))
        move = next(by_steps(known, left), None) if stepwise else None
        if stepwise and not move:
            return None
        fact = yield from move.proof() if move else needing(known, left)
        equal = MEAN.lift_identity(ctx, PRESENT, step.fact)
        return fact and equal and follows(goal, fact, equal)

    left = o.BUILD[goal.op](mean_of(step.poly) + rest)
    yield from (Reduction(goal, partial(proof, not k), GIVEN * k, "stopped") for k in range(2))


def _with_the_last_value(ctx: Context, goal: Node, body: Poly) -> Iterator[Reduction]:
    """A goal on a stopping time and on where a process starts has dropped where it ends, for its sign."""
    members = [node for node in closed_nodes(body, "at") if PRESENT in node.free]
    times = [
        as_poly(node) for node in members if len(node.args) == 2 and node.integer and stated_test(ctx, as_poly(node))
    ]
    stepped = (node for f in ctx.universals if grows(f.formula) for node in nodes_in(f.formula) if node.op == "at")
    processes = dict.fromkeys(
        node.args[0] for node in stepped if len(node.args) == 3 and node.args[1].terms.get(()) and has_draw(node)
    )

    def proof(dropped: Poly, left: Node) -> Proof:
        return follows(goal, (yield ctx, ge(dropped)), (yield ctx, left))

    for family in processes if goal.op == "ge" and len(times) == 1 else ():
        first, last = (o.at(family, time, as_poly(PRESENT)) for time in (ZERO, times[0]))
        dropped = mean_of(last * (divide(body, tuple(first.atoms()))[0] if family in body.free else ONE))
        if ctx.may_hold(ge(dropped)) and ctx.may_hold(left := ge(goal.args[0] - dropped)):
            yield Reduction(left, partial(proof, dropped, left), GIVEN, "last value")


def _by_its_value(ctx: Context, goal: Node, body: Poly) -> Iterator[Reduction]:
    """On the event that the time is k, given what is known then. That serves where the goal has something later."""
    times = [o.at(name, as_poly(PRESENT)) for name in _times_in(ctx, body)]
    others = (atom for atom in body.atoms() if PRESENT in atom.free and families(times[0]).isdisjoint(atom.free))
    is_later = any(not any(n.op == "at" and n.args[1] == ZERO for n in nodes_in(atom)) for atom in others)
    if len(times) != 1 or not is_later or not (ends := range_of_index(ctx.child(), PRESENT, time := times[0])):
        return
    total, shape = RangeSum(ends), shape_of(ctx, body, time.atoms()[0])
    inner, k = total.inside(ctx)
    term = o.indicator(eq(time - as_poly(k))) * o.apply(shape, as_poly(k))

    def proof() -> Proof:
        each = yield inner, hardest
        instance = ctx.instance("sum_by_value", a=ends[0], b=ends[1], j=time, x=time, g=shape)
        whole = with_proofs(ctx.child(), instance)
        facts = whole and MEAN.lift_identity(ctx, PRESENT, whole), swapped(ctx, MEAN, PRESENT, total, k, term)
        return None if None in facts else follows(goal, *filter(None, (*facts, total.lift(ctx, each, mean_of(term)))))

    if inner.may_hold(hardest := o.BUILD[goal.op](mean_of(term))):
        yield Reduction(hardest, proof, GIVEN, "value of the time", k)


def stopped_means(ctx: Context, goal: Node) -> Iterator[Fact]:
    """Optional stopping, for a member at a stopping time that the goal speaks of only through events."""
    means = means_in(ctx, goal.args[0])
    bodies = [o.apply(mean.args[0], as_poly(PRESENT)) for mean in means] if all(map(is_chance, means)) else []
    members = {
        m: None for body in bodies for m in closed_nodes(body, "at") if len(m.args) == 3 and _times_in(ctx, as_poly(m))
    }
    for member in members:
        gain = mean_of(as_poly(member) - o.at(member.args[0], ZERO, as_poly(PRESENT)))
        steps = (move for wanted in (eq(gain), ge(gain), ge(-gain)) for move in islice(when_stopped(ctx, wanted), 1))
        proofs = (ctx.session.within(3 * BUDGETS[NORMAL], followed, move.proof(), NORMAL) for move in steps)
        if stopped := next(filter(None, proofs), None):
            laws = (followed(law.proof(), NORMAL) for law in by_laws(ctx, mean_of(as_poly(member))))
            yield from (stopped, *islice(filter(None, laws), 1))


def almost_when_stopped(ctx: Context, event: Node) -> Iterator[Lazy]:
    def proof(step: Equal) -> Proof:
        fact = yield ctx, null(PRESENT, left := o.BUILD[event.op](step.poly))
        return concluded_almost(ctx, PRESENT, carried(event, assume(left), step.fact), [Almost(left, lambda: fact)])

    if step := _unstopped(ctx, event.args[0]):
        yield partial(proof, step)
