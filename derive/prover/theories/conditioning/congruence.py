"""Rewrites the parts of a term that hold one variable, under every operator and binder, and the facts about it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from derive.kernel import TRUTH, Fact, assume, conjoin, discharge, generalize, resolve, specialize, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, both, either, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context, by_cases
from derive.prover.core.normal_forms import Equal, carried, replaced_argument, solved_for
from derive.prover.core.rewriting import atom_by_atom, with_equal_terms
from derive.prover.core.totals import MEAN


class AtomRewriter(ABC):
    """A subclass says what an atom becomes, and `parts` takes the rest apart."""

    var: Node

    @abstractmethod
    def atom(self, ctx: Context, atom: Node) -> Equal | None: ...

    def touches(self, term: Poly | Node) -> bool:
        return self.var in term.free

    def rewritten(self, ctx: Context, p: Poly) -> Equal:
        if not self.touches(p):
            return Equal(p, TRUTH)
        ctx.session.spend(1 + len(p.terms))
        return atom_by_atom(p, lambda a: self.atom(ctx, a) if self.touches(a) and a is not self.var else None)

    def again(self, ctx: Context, atom: Node, fact: Fact | None) -> Equal | None:
        """The atom by this equation, and then rewritten further."""
        return (step := solved_for(atom, fact)) and step.then(lambda p: self.rewritten(ctx, p))

    def parts(self, ctx: Context, atom: Node) -> Equal | None:
        return self._arguments(ctx, atom) or self._inside(ctx, atom)

    def _arguments(self, ctx: Context, atom: Node) -> Equal | None:
        node = atom.args[0] if atom.op == "indicator" else atom
        for k, argument in enumerate(node.args):
            if isinstance(argument, Poly) and (step := self.rewritten(ctx, argument)).poly != argument:
                if atom.op == "draw" and self.var in step.poly.free:  # What is given changes as a whole or not at all.
                    continue

                return self.again(ctx, atom, replaced_argument(ctx, node, k, step))
        return None

    def _inside(self, ctx: Context, atom: Node) -> Equal | None:
        match atom.op:
            case "sum" | "prod" | "code" | "greatest" if all(self.var not in arg.free for arg in atom.args[2:-1]):
                return self._over_a_range(ctx, atom)
            case "E":
                seed = ctx.session.fresh()
                step = self.rewritten(ctx, o.apply(atom.args[0], as_poly(seed)))
                return solved_for(atom, MEAN.lift_identity(ctx, seed, step.fact))
            case "sup" if self.var not in atom.args[0].free:
                member = ctx.session.fresh()
                belongs = o.apply(atom.args[0], as_poly(member))
                step = self.rewritten(ctx.assuming(belongs), o.apply(atom.args[1], as_poly(member)))
                return solved_for(atom, None if step.fact is TRUTH else with_equal_terms(ctx, atom, member, step))
        return None

    def each_term(self, ctx: Context, lo: Poly, hi: Poly, f: Node) -> tuple[Node, Equal]:
        """An index, and the term there rewritten. The fact assumes no more of the index than that it is in range."""
        inner, index = ctx.for_each(lo, hi)
        return index, self.rewritten(inner, o.apply(f, as_poly(index)))

    def _over_a_range(self, ctx: Context, atom: Node) -> Equal | None:
        lo, hi, *_, f = atom.args
        index, step = self.each_term(ctx, lo, hi, f)
        if step.poly == o.apply(f, as_poly(index)) or (atom.op == "code" and self.var in step.poly.free):
            return None
        return solved_for(atom, with_equal_terms(ctx, atom, index, step))

    def fact(self, ctx: Context, fact: Fact) -> Fact:
        """The fact with its terms rewritten, as far as that can be done."""
        formula = fact.formula
        if self.var not in formula.free:
            return fact
        if formula.op in COMPARISONS:
            step = self.rewritten(ctx, formula.args[0])
            return fact if step.fact is TRUTH else carried(o.BUILD[formula.op](step.poly), fact, step.fact) or fact
        if formula.op == "and":
            return conjoin(*[self.fact(ctx, part) for part in split(fact)])
        if formula.op == "all":
            var = ctx.session.fresh(formula.args[0].args[0].integer)
            return generalize(var, self.fact(ctx, specialize(fact, as_poly(var))))
        if formula.op == "or":
            return self._clause(ctx, fact)
        return self.predicate(ctx, fact)

    def predicate(self, ctx: Context, fact: Fact) -> Fact:
        return fact

    def _clause(self, ctx: Context, fact: Fact) -> Fact:
        guards = [part for part in fact.formula.args if self.var not in part.free]
        denial = both(*map(negate, guards))
        inner, rest = ctx.assuming(denial) if guards else ctx, resolve(fact, *split(assume(denial)))
        if rest.formula.op != "or":
            return discharge(denial, self.fact(inner, rest))
        cases = {part: self.fact(inner, assume(part)) for part in rest.formula.args}
        goal = either(*[case.formula for case in cases.values()])
        found = rest.formula is not FALSE and by_cases(rest, goal, _weakened(cases, goal))
        return discharge(denial, found) if found else fact


def _weakened(cases: dict[Node, Fact], goal: Node) -> Callable[[Node], Fact]:
    return lambda part: weaken(cases[part], goal)
