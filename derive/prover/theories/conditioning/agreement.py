"""Rewrites a term at one outcome as a term at another, given that the two agree on some values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from derive.kernel import (
    TRUTH,
    Fact,
    assume,
    combine,
    congruence,
    cut,
    discharge,
    generalize,
    instantiate,
    resolve,
    specialize,
    split,
    weaken,
)
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, both, disjuncts, either, eq, ge, gt, negate, within
from derive.kernel.nodes import ZERO, Node, NodeOp, Poly, as_poly, variable
from derive.prover.core.cases import indicator_values, on_each_side, zero_where
from derive.prover.core.context import LINEAR, SIDE_WORK, Context, for_all, with_proofs
from derive.prover.core.families import families, members_in, read_at
from derive.prover.core.instances import guesses
from derive.prover.core.normal_forms import Equal, replaced, solved_for
from derive.prover.core.outcomes import with_atom
from derive.prover.core.reducing import among_indices
from derive.prover.core.remembering import remembered
from derive.prover.core.rewriting import affine, cut_in_two
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, is_closed, nodes_in, short_range, varying_part
from derive.prover.core.totals import RangeSum
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.probability.ranges import range_of_index

MAX_DEPTH = 3
_HERE, _THERE = variable("#here", serial=1), variable("#there", serial=1)


@dataclass(frozen=True)
class Agreement(AtomRewriter):
    """`agreed` says that `known`, at the outcome `var`, is `other`. That is the same at `target`, if there is one.

    `usual` are events at the target, which may be assumed at `var` too.
    """

    var: Node
    known: Poly
    other: Poly
    agreed: Fact
    target: Poly | None = None
    usual: tuple[Node, ...] = ()
    depth: int = 0

    @staticmethod
    def on(information: Node, var: Node, target: Poly, usual: tuple[Node, ...] = ()) -> Agreement:
        """It assumes that the two outcomes agree on the information."""
        known, other = o.apply(information, as_poly(var)), o.apply(information, target)
        return Agreement(var, known, other, assume(eq(known - other)), target, usual)

    def whole(self, ctx: Context, p: Poly) -> Fact | None:
        """That p has the same value at the target."""
        return (step := self._as_it_was(p, self.rewritten(ctx, p))) and step.fact

    def rewritten(self, ctx: Context, p: Poly) -> Equal:
        if len((moving := varying_part(p, self.var)).terms) > 1 and (step := self._looked_up(ctx, moving)):
            return Equal(p - moving + step.poly, step.fact)
        plain = super().rewritten(ctx, p)
        return plain if self.var not in plain.poly.free else self._by_cases(ctx, p) or plain

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if step := self._looked_up(ctx, as_poly(atom)):
            return step
        step = self.parts(ctx, atom)
        if step and self.var not in step.poly.free:
            return step
        if (time := self._of_a_time(ctx, atom)) and (time := self._as_it_was(as_poly(atom), time)):
            return time
        ways = (self._one_apart, self._at_any_index, self._every_member, self._one_or_another, self._under_a_quantifier)
        step = self._last_apart(ctx, atom) or step or next(filter(None, (way(ctx, atom) for way in ways)), None)
        return step and (self._as_it_was(as_poly(atom), step) or step)

    def _as_it_was(self, p: Poly, step: Equal) -> Equal | None:
        """A term that is known may have been taken apart to see that. At the target the same steps put it together."""
        if not self.target or self.var in step.poly.free:
            return None
        if step.poly == (there := o.substitute(p, {self.var: self.target})):
            return step
        fact = follows(eq(p - there), step.fact, instantiate(step.fact, {self.var: self.target}))
        return fact and Equal(there, fact)

    def _by_cases(self, ctx: Context, p: Poly) -> Equal | None:
        """A filter on an index may leave out just the terms that are not known."""
        if not (switch := self._switch(varying_part(p, self.var))):
            return None
        share, rest = divide(p, (switch,))
        value, facts = ZERO, []
        for case, part in ((switch.args[0], share + rest), (negate(switch.args[0]), rest)):
            step = self.rewritten(ctx.assuming(case), part)
            if self.var in step.poly.free:
                return None
            value += o.indicator(case) * step.poly
            facts.append(zero_where(ctx, case, part - step.poly, step.fact))
        return Equal(value, combine([(1, fact) for fact in facts if fact])) if all(facts) else None

    def _reads(self, p: Poly) -> frozenset[Node]:
        return read_at(self.var, p)

    def _switch(self, p: Poly) -> Node | None:
        fixed = (a for a in p.atoms() if a.op == "indicator" and not families(a) and not a.height)
        return next((atom for atom in fixed if atom.args[0].op in COMPARISONS and atom.args[0].args[0].integer), None)

    def _last_apart(self, ctx: Context, atom: Node) -> Equal | None:
        """A sum or a product that runs beyond what is known."""
        if atom.op not in ("sum", "prod") or self.var in atom.args[0].free | atom.args[1].free:
            return None
        lo, hi, f = atom.args
        for end in (node.args[1] for node in nodes_in(self.known) if node.op == "code" and is_closed(node.args[1])):
            beyond = (hi - end).value
            if beyond is None and lo != end and end.value is None and _of_indices(ctx, within(end, lo, hi + 1)):
                return self.again(ctx, atom, cut_in_two(ctx, atom, end)) if hi != end else None
            if beyond is not None and 0 <= beyond <= 2 and _of_indices(ctx, gt(hi - lo)):
                shorter = o.BUILD[atom.op](lo, hi - 1, f)
                if beyond or self.var not in self.rewritten(ctx, shorter).poly.free:
                    return self.again(ctx, atom, cut_in_two(ctx, atom, hi - 1))
        return None

    def _one_apart(self, ctx: Context, atom: Node) -> Equal | None:
        """A sum over members that are all known but one."""
        for known in closed_nodes(self.known, "code") if atom.op == "sum" else ():
            (lo, hi, f), (inner, index) = atom.args, ctx.for_each(*atom.args[:2])
            switch, term = self._switch(o.apply(known.args[2], as_poly(index))), o.apply(f, as_poly(index))
            if switch and switch.args[0].op == "eq" and (line := affine(switch.args[0].args[0], index)):
                others = self._by_cases(inner, term * (1 - as_poly(switch)))
                each = others and RangeSum((lo, hi)).lift(ctx, others.fact, term * (1 - as_poly(switch)) - others.poly)
                if each and (one := ctx.rule("sum_single", LINEAR, a=lo, b=hi, j=-line[1] * line[0], f=f)):
                    return solved_for(atom, combine([(1, each), (1, one)]))
        return None

    def _of_a_time(self, ctx: Context, atom: Node) -> Equal | None:
        """An event on a stopping time, which the hypothesis may have in another form, or not at the very ends."""
        test = atom.args[0] if atom.op == "indicator" else atom
        if test.op not in ("ge", "eq") or not test.args[0].integer or not self.target or self.depth >= MAX_DEPTH - 1:
            return None
        moving = varying_part(p := test.args[0], self.var)
        if test.op == "ge" and len(moving.terms) == 1 and (larger := moving.atoms()[0]).op == "max":
            cases = [ge(p - moving + x * moving.leading()) for x in larger.args]
            value = o.indicator(either(*cases) if moving.leading() > 0 else both(*cases))
            return self.again(ctx, atom, ctx.emptied().prove(eq(as_poly(atom) - value), LINEAR))
        if len(moving.terms) != 1 or not (form := stated_test(ctx, moving)) or abs(moving.leading()) != 1:
            return None
        deeper = replace(self, depth=self.depth + 1)
        if test.op == "eq" and form == "ge":
            return deeper.again(ctx, atom, ctx.instance("hit_by_bounds", k=p))
        if test.op == "eq" or not (ends := range_of_index(ctx, self.var, time := moving * moving.leading())):
            return None
        first_late = (time - p) if moving == time else p + time + 1
        if form == "eq":
            fact = ctx.rule("bound_by_hits", LINEAR, a=ends[0], b=first_late, j=time)
            same = fact and solved_for(atom, fact)
            return same and same.then(lambda q: deeper.rewritten(ctx, q))
        goal, inside = (
            eq(as_poly(atom) - (there := o.substitute(as_poly(atom), {self.var: self.target}))),
            within(first_late, ends[0] + 1, ends[1]),
        )

        def in_case(case: Node) -> Fact | None:
            on = ctx.assuming(case)
            return (
                (step := deeper._looked_up(on, as_poly(atom))) and follows(goal, step.fact)
                if case is inside
                else on.prove(goal, LINEAR)
            )

        return (fact := on_each_side(inside, goal, in_case)) and Equal(there, fact)

    def _at_any_index(self, ctx: Context, atom: Node) -> Equal | None:
        """A member at a random index, of a family that is known."""
        k = (
            next((k for k, index in enumerate(atom.args[1:-1], 1) if self.var in index.free), 0)
            if atom.op == "at"
            else 0
        )
        if not k or atom.args[-1].atom is not self.var or not (ends := range_of_index(ctx, self.var, atom.args[k])):
            return None
        inner, place = ctx.for_each(*ends)
        step = self.rewritten(inner, o.at(*atom.args[:k], as_poly(place), *atom.args[k + 1 :]))
        if step.fact is TRUTH or not (inside := ctx.prove(within(atom.args[k], *ends), LINEAR)):
            return None
        return solved_for(atom, resolve(specialize(for_all(place, *ends, step.fact), atom.args[k]), *split(inside)))

    def _one_or_another(self, ctx: Context, atom: Node) -> Equal | None:
        """A member that is either one that is known by itself, or is among the others that are."""
        if atom.op != "at" or len(atom.args) != 3 or not self.target or self.depth or self.var in atom.args[1].free:
            return None
        singles = (n.args[1] for n in closed_nodes(self.known, "at") if n.args[::2] == atom.args[::2])
        index, there = atom.args[1], o.substitute(as_poly(atom), {self.var: self.target})
        goal, deeper = eq(as_poly(atom) - there), replace(self, depth=1)
        for single in (single for single in singles if (single - index).value is None):
            place, same = ctx.session.fresh(integer=True), eq(index - single)
            gap = o.function(
                place,
                o.at(atom.args[0], as_poly(place), atom.args[2]) - o.at(atom.args[0], as_poly(place), self.target),
            )
            others = deeper.whole(ctx.assuming(negate(same)), as_poly(atom))
            if others and (own := deeper.whole(ctx, o.at(atom.args[0], single, atom.args[2]))):
                cases = {same: follows(goal, own, congruence(gap, index, single, assume(same))), negate(same): others}
                return (fact := on_each_side(same, goal, cases.get)) and Equal(there, fact)
        return None

    def _every_member(self, ctx: Context, atom: Node) -> Equal | None:
        if atom.op != "indicator" or atom.args[0].op != "all" or not self.target:
            return None
        index, f = ctx.session.fresh(integer=True), atom.args[0].args[0]
        if not f.args[0].integer or not (each := self.whole(ctx, o.indicator(o.apply(f, as_poly(index))))):
            return None
        instance = ctx.instance("indicator_of_all", S=f, T=o.substitute(f, {self.var: self.target}))
        return solved_for(atom, with_proofs(ctx, instance, generalize(index, each)))

    def _under_a_quantifier(self, ctx: Context, atom: Node) -> Equal | None:
        for member in closed_nodes(atom, "at") if atom.op == "indicator" and atom.args[0].op == "all" else ():
            if member.args[-1].atom is self.var and (step := self._looked_up(ctx, as_poly(member))):
                return self.again(
                    ctx, atom, replaced(ctx, partial(with_atom, ctx, as_poly(atom), member), as_poly(member), step).fact
                )
        return None

    def _looked_up(self, ctx: Context, wanted: Poly) -> Equal | None:
        """From what is agreed on, or from a hypothesis that makes it a function of something else."""
        if step := self._among(ctx, self.known, self.other, self.agreed, wanted):
            return step
        if not self.target or self.depth >= MAX_DEPTH or not self._reads(wanted):
            return None
        deeper, at = replace(self, depth=self.depth + 1), self.target.atom
        sources = [(fact.formula, partial(instances_at, ctx, fact)) for fact in ctx.universals]
        sources += [(o.forall(at, event), partial(_assumed, ctx, at, event)) for event in self.usual if at]
        for formula, instances in sources:
            for places, subject in dependences(formula):
                if self._reads(wanted) <= read_at(_HERE, subject):
                    for indices in _indices(
                        places, o.substitute(subject, {_HERE: as_poly(self.var)}), wanted, self.var
                    ):
                        if step := deeper._by_hypothesis(ctx, partial(instances, indices), wanted):
                            return step
        return None

    def _by_hypothesis(self, ctx: Context, at: Callable[[list[Poly]], Iterator[Fact]], wanted: Poly) -> Equal | None:
        here, there = as_poly(self.var), self.target or ZERO
        for fact in at([there, here]):
            parts = {part.op: part.args[0] for part in disjuncts(fact.formula) if part.op in ("eq", "ne")}
            if "eq" not in parts or len(parts) != len(disjuncts(fact.formula)):
                continue
            if self.var in parts["eq"].free:  # It says that something is determined.
                known = varying_part(parts["eq"], self.var)
                if _may_hold(known, wanted):
                    same = self.whole(ctx, varying_part(parts["ne"], self.var)) if "ne" in parts else TRUTH
                    if same and (step := self._among(ctx, known, known - parts["eq"], resolve(fact, same), wanted)):
                        return step
            elif wanted.atom and "ne" not in parts:  # It is an equation that holds at both outcomes.
                for step in filter(None, (solved_for(wanted.atom, equation) for equation in at([here]))):
                    if wanted.atom not in nodes_in(step.poly) and (rest := self.whole(ctx, step.poly)):
                        value = o.substitute(wanted, {self.var: there})
                        if found := follows(eq(wanted - value), step.fact, rest, fact):
                            return Equal(value, found)
        return None

    def _among(self, ctx: Context, known: Poly, other: Poly, fact: Fact, wanted: Poly) -> Equal | None:
        """`fact` says that known is other. What is wanted may be that, or an entry of it."""
        if not self._reads(wanted) <= families(known) or fact.formula.op != "eq":
            return None
        moving, (lead, c) = varying_part(known, self.var), next(iter(wanted.terms.items()))
        if lead in moving.terms and moving * (scale := c / moving.terms[lead]) == wanted:
            return Equal((other - known + moving) * scale, combine([(scale, fact)]))
        if known.atom and known.atom.op == "code":
            return self._entry(ctx, known.atom, other.atom, fact, wanted)
        if switch := self._switch(known):
            for case, instance in indicator_values(ctx, switch.args[0]).items():
                if value := with_proofs(ctx, instance, _of_indices(ctx, case)):
                    gap = as_poly(switch) - int(case is switch.args[0])
                    ours, theirs = (divide(side, (switch,))[0] for side in (known, other))
                    decided = combine([(1, fact), (theirs - ours, follows(eq(gap), value) or value)])
                    return self._among(ctx, known - ours * gap, other - theirs * gap, decided, wanted)
        return None

    def _entry(self, ctx: Context, ours: Node, theirs: Node | None, fact: Fact, wanted: Poly) -> Equal | None:
        lo, hi, f = ours.args
        if not theirs or theirs.op != "code" or theirs.args[:2] != (lo, hi):
            return None
        place = ctx.session.fresh(integer=True)
        places = [k for (k,) in _indices((place,), o.apply(f, as_poly(place)), wanted, self.var)]
        for k in dict.fromkeys(places + (short_range(lo, hi) or [])):
            if self._reads(wanted) <= families(entry := o.apply(f, k)) and (
                inside := _of_indices(ctx, within(k, lo, hi))
            ):
                each = ctx.instance("sample_entries", a=lo, b=hi, f=f, g=theirs.args[2])
                same = each and resolve(specialize(cut(each, fact), k), inside, *split(inside))
                if same and (step := self._among(ctx, entry, o.apply(theirs.args[2], k), same, wanted)):
                    return step
        return None


def stated_test(ctx: Context, time: Poly) -> NodeOp | None:
    """The comparison, if a hypothesis says that each such event on the time is determined by something."""
    stated = (fact.formula for fact in ctx.universals if says_determined(fact.formula))
    subjects = (subject for formula in stated for places, subject in dependences(formula) if places)
    tests = (atom.args[0] for subject in subjects for atom in subject.atoms() if atom.op == "indicator")
    return max(
        (test.op for test in tests if test.op in ("ge", "eq") and families(test) == families(time)), default=None
    )


def _of_indices(ctx: Context, goal: Node) -> Fact | None:
    """Most of these goals are false, and a search among all the facts would be slow to give up."""
    if families(goal):
        return ctx.session.within(SIDE_WORK, ctx.prove, goal, LINEAR)
    return among_indices(ctx).prove(goal, LINEAR)


def _may_hold(known: Poly, wanted: Poly) -> bool:
    return any(atom.op == "code" or atom in wanted.atoms() for atom in known.atoms())


def _assumed(ctx: Context, var: Node, event: Node, indices: list[Poly], outcomes: list[Poly]) -> Iterator[Fact]:
    return instances_at(ctx, assume(o.substitute(event, {var: outcomes[0]})), indices, [])


def _indices(places: tuple[Node, ...], pattern: Poly, wanted: Poly, outcome: Node) -> Iterator[list[Poly]]:
    """Values for the places at which the pattern may hold what is wanted."""
    if not places:
        yield []
        return
    targets = wanted.atoms()[:1]
    targets += [flip for a in targets if a.op == "indicator" for flip in [negate(a.args[0])]]
    targets += [eq(-test.args[0]) for a in targets[:1] if a.op == "indicator" and (test := a.args[0]).op == "eq"]
    pairs = [
        (n, t) for n in nodes_in(pattern) for t in targets if n.op == t.op and (n.op != "at" or n.args[0] is t.args[0])
    ]
    values = dict.fromkeys(value for node, target in pairs for value in guesses(places[0], node, target))
    for value in values:
        if value.integer and is_closed(value) and value.free.isdisjoint((outcome, *places)):
            rest = _indices(places[1:], o.substitute(pattern, {places[0]: value}), wanted, outcome)
            yield from ([value, *others] for others in rest)


@lru_cache(maxsize=2_000)
def dependences(formula: Node) -> tuple[tuple[tuple[Node, ...], Poly], ...]:
    """What a hypothesis makes a function of other things: each with its indices, and at the outcome `_HERE`."""

    def visit(part: Node, places: tuple[Node, ...], outcomes: int) -> Iterator[tuple[tuple[Node, ...], Poly]]:
        if part.op == "all" and part.args[0].args[0].integer:
            place = variable("#place", True, serial=len(places) + 1)
            yield from visit(o.apply(part.args[0], as_poly(place)), (*places, place), outcomes)
        elif part.op == "all" and outcomes < 2:
            yield from visit(o.apply(part.args[0], as_poly((_HERE, _THERE)[outcomes])), places, outcomes + 1)
        elif part.op == "and" or (part.op == "or" and sum(inner.op not in ("ge", "ne") for inner in part.args) == 1):
            yield from (found for inner in part.args for found in visit(inner, places, outcomes))
        elif part.op == "eq" and members_in(part, _HERE):
            yield places, varying_part(part.args[0], _HERE)

    return tuple(visit(formula, (), 0))


def _guards(clause: Node) -> list[Node]:
    """The conditions on indices. Those may be random, unless what they guard is an inequality too."""
    guards = [part for part in clause.args if part.op == "ge" or not families(part)]
    return guards if len(guards) < len(clause.args) else [part for part in guards if not families(part)]


def instances_at(ctx: Context, fact: Fact, indices: list[Poly], outcomes: list[Poly]) -> Iterator[Fact]:
    """The parts of a quantified fact at these values, where its conditions on the indices can be shown."""
    formula = fact.formula
    if formula.op == "and":
        yield from (found for part in split(fact) for found in instances_at(ctx, part, indices, outcomes))
    elif formula.op == "all":
        if formula.args[0].args[0].integer and indices:
            yield from instances_at(ctx, specialize(fact, indices[0]), indices[1:], outcomes)
        elif not formula.args[0].args[0].integer and outcomes:
            yield from instances_at(ctx, specialize(fact, outcomes[0]), indices, outcomes[1:])
    elif formula.op == "or" and (guards := _guards(formula)):
        denials = [_of_indices(ctx, negate(guard)) for guard in guards]
        if all(denials):
            yield from instances_at(ctx, resolve(fact, *filter(None, denials)), indices, outcomes)
    elif formula is not TRUE:
        yield fact


def is_determined(ctx: Context, x: Node, information: Node) -> Fact | None:
    """That the random variable is a function of the information, as the kernel writes it."""
    return remembered(ctx, _determined, x, information)


def _determined(ctx: Context, x: Node, information: Node) -> Fact | None:
    var, target = ctx.session.fresh(), ctx.session.fresh()
    agreement = Agreement.on(information, var, as_poly(target))
    same = agreement.whole(ctx, p := o.apply(x, as_poly(var)))
    clause = either(negate(agreement.agreed.formula), eq(p - o.apply(x, as_poly(target))))
    return same and generalize(target, generalize(var, weaken(discharge(agreement.agreed.formula, same), clause)))


def stated_dependence(formula: Node) -> tuple[Node, Node] | None:
    """(x, what it is a function of), if the formula says so."""
    body = formula
    for var in (_THERE, _HERE):
        if body.op != "all" or body.args[0].args[0].integer:
            return None
        body = o.apply(body.args[0], as_poly(var))
    parts = {part.op: part.args[0] for part in disjuncts(body) if part.op in ("eq", "ne")}
    if "eq" not in parts or len(parts) != len(disjuncts(body)) or _THERE not in parts["eq"].free:
        return None
    x, known = (o.function(_HERE, varying_part(parts.get(op, ZERO), _HERE)) for op in ("eq", "ne"))
    return None if _THERE in x.free | known.free else (x, known)


@lru_cache(maxsize=5_000)
def says_determined(formula: Node) -> bool:
    return any(node.op == "all" and stated_dependence(node) for node in nodes_in(formula))


def prove_determined(ctx: Context, goal: Node, effort: int) -> Fact | None:
    fact = is_determined(ctx, *found) if effort == LINEAR and (found := stated_dependence(goal)) else None
    return fact if fact and fact.formula is goal else None
