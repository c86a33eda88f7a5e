"""Where nothing random is multiplied, the means of the hypotheses say all, and each is a member of a real sequence."""

from __future__ import annotations

from derive.kernel import Fact, assume, cut, instantiate, specialize, split
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly, by_key, variable
from derive.prover.core.context import BUDGETS, LINEAR, Context, for_all
from derive.prover.core.families import families
from derive.prover.core.normal_forms import carried, simplify
from derive.prover.core.outcomes import AtOutcome, mean_of_sure, rewritten, states_an_event, with_atom
from derive.prover.core.remembering import remembered
from derive.prover.core.structure import closed_nodes, has_draw, has_means, nodes_in, range_of
from derive.prover.core.totals import members_of
from derive.prover.theories.conditioning.averages import AVERAGED, averages_of
from derive.prover.theories.conditioning.plain import is_on_ranges, is_sure
from derive.prover.theories.conditioning.present import PRESENT, mean_of
from derive.prover.theories.sequences.recurrences import followed

_TIME = variable("#time", True, serial=1)


class MeanSequences:
    """`ctx` and `goal` have a name for each kind of mean, so that what is known of recurrences applies."""

    def __init__(self, ctx: Context, goal: Node, facts: list[Fact]) -> None:
        self.ctx, self._values, self._goal = ctx.emptied(), dict[Node, Poly | Node](), goal
        AVERAGED.set(self.ctx)
        self._step = simplify(ctx.emptied(), goal.args[0])
        self.goal = self._renamed(o.BUILD[goal.op](self._step.poly))
        self._facts = {self._renamed(fact.formula): fact for fact in facts}
        for formula in self._facts:
            self.ctx.add(assume(formula))

    def _renamed(self, formula: Node) -> Node:
        for family in sorted(families(formula), key=by_key):
            formula = rewritten(self.ctx, formula, family, self._name)  # type: ignore[arg-type, assignment]
        return formula

    def _name(self, mean: Node) -> Poly | None:
        if mean.op != "E":
            return as_poly(mean) if mean.op == "at" else None
        body = o.apply(mean.args[0], as_poly(PRESENT))
        members = [node for node in closed_nodes(body, "at") if len(node.args) == 3 and PRESENT in node.free]
        times = sorted((member.args[1] for member in members), key=lambda time: time.terms.get((), 0))[:1]
        for member in members:
            moved = o.at(member.args[0], as_poly(_TIME) + member.args[1] - times[0], member.args[2])
            body = with_atom(self.ctx, body, member, moved)
        value = o.function(_TIME, mean_of(body)) if times else mean_of(body)
        if any(var.args[1] for var in value.free) or any(PRESENT in time.free for time in times):
            return as_poly(mean)
        self._values[name := variable(f"mean|{abs(value.key)}", False, len(times))] = value
        return o.at(name, *times) if times else as_poly(name)

    def is_unrelated(self) -> bool:
        """Whether the goal has a mean of which no fact speaks."""
        return any(all(name not in f.free for f in self._facts) for name in self._values if name in self.goal.free)

    def prove(self, effort: int) -> Fact | None:
        if samples := self.ctx.session.samples:
            samples.define(self._values, self._facts)
        if not (fact := self.ctx.prove(self.goal, effort)):
            return None
        proofs = [self._facts[formula] for formula in fact.hypotheses]
        return carried(self._goal, cut(instantiate(fact, self._values), *proofs), self._step.fact)


def as_sequences(ctx: Context, goal: Node) -> MeanSequences | None:
    """Of the context that `with_averages` gave, if the means follow a recurrence."""
    bodies = (node.args[0].args for node in nodes_in(goal) if node.op == "E")
    if has_draw(goal) or not all(_is_additive(body, var) for var, body in bodies):
        return None
    sources = [fact for fact in ctx.known.values() if has_draw(fact.formula) and states_an_event(fact.formula)]
    sources = [fact for fact in sources if fact.formula in fact.hypotheses and fact.formula.op != "and"]
    means = [remembered(ctx, averages_of, fact) for fact in sources]
    facts = [fact for found in means for fact in found or ()]
    if (
        not all(means)
        or any(has_draw(fact.formula) for fact in facts)
        or not any(followed(fact.formula) for fact in facts if fact.formula.op == "all")
    ):
        return None
    wanted = families(goal).union(*[families(fact.formula) for fact in facts])
    for sure in (fact for fact in ctx.universals if is_sure(fact.formula) and families(fact.formula) & wanted):
        facts += _means_of_sure(ctx, specialize(sure, as_poly(PRESENT)))
    facts += [
        fact
        for f, fact in ctx.known.items()
        if (f in fact.hypotheses or fact in ctx.stated or f.op == "all") and _is_on_numbers(f)
    ]
    twin = MeanSequences(ctx, goal, facts)
    if twin.is_unrelated():
        return None
    steps = [formula for formula in twin.ctx.known if formula.op == "all" and followed(formula)]
    return None if any(has_means(formula) for formula in (twin.goal, *steps)) else twin


def _is_on_numbers(formula: Node) -> bool:
    if formula.op == "all" and is_on_ranges(formula):
        return False
    others = (
        n.op in ("draw", "integrable", "independent") or (n.op == "all" and not n.args[0].args[0].integer)
        for n in nodes_in(formula)
    )
    return not any(others)


def _means_of_sure(ctx: Context, fact: Fact) -> list[Fact]:
    """Of the linear comparisons that a fact has at the present outcome, which is any."""
    if (formula := fact.formula).op == "and":
        return [mean for part in split(fact) for mean in _means_of_sure(ctx, part)]
    if formula.op == "all" and (ends := range_of(formula)):
        inner, index = ctx.for_each(*ends)
        means = (mean for part in members_of(inner, fact, index) for mean in _means_of_sure(inner, part))
        return [for_all(index, *ends, mean) for mean in means]
    if formula.op not in ("ge", "eq") or PRESENT not in formula.free or not _is_additive(formula.args[0], PRESENT):
        return []
    mean = ctx.session.within(BUDGETS[LINEAR], mean_of_sure, ctx, AtOutcome(ctx, PRESENT), formula.args[0], fact)
    return [mean] if mean else []


def _is_additive(p: Poly, outcome: Node) -> bool:
    for random in ([atom for atom in monomial if outcome in atom.free] for monomial in p.terms):
        if len(random) > 1 or any(outcome in part.free for atom in random for part in atom.args[1:-1]):
            return False
        if (
            random
            and random[0].op != "at"
            and not (random[0].op == "sum" and _is_additive(random[0].args[2].args[1], outcome))
        ):
            return False
    return True
