"""A theorem's function of a vector, at a value that is written in the vector's entries.

The kernel passes a vector as its code, and no rewrite reads an entry back from that. So the theorem is first taken at a
new name for the function, with the assumption that it has the written values. Such a function is then shown to exist.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

from derive.kernel import Fact, assume, choose, conjoin, cut, generalize, instantiate, specialize, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, eq
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import Context, by_cases, with_proofs
from derive.prover.core.normal_forms import Equal, carried
from derive.prover.core.outcomes import rewritten
from derive.prover.core.rewriting import witnessed
from derive.prover.theories.conditioning.congruence import AtomRewriter
from derive.prover.theories.conditioning.likeness import agreeing, alike


@dataclass(frozen=True)
class VectorFunction(AtomRewriter):
    """`var` is the new name. `value` takes the `arguments`, and reads the one at `place` by its coordinates."""

    var: Node
    arguments: tuple[Node, ...]
    place: int
    size: Poly
    value: Poly

    @property
    def named(self) -> Node:
        """The new name, as the function's value in the theorem."""
        body: Any = o.at(self.var, *map(as_poly, self.arguments))
        return reduce(lambda inner, var: o.function(var, inner), self.arguments[::-1], body)

    @property
    def _vector(self) -> Node:
        return self.arguments[self.place]

    def _code(self, vector: Poly) -> Poly:
        index = o.fresh("#entry", True, vector)
        return o.code(ZERO, self.size, o.function(index, o.coordinate(vector, as_poly(index))))

    @property
    def _definition(self) -> Node:
        given = [self._code(as_poly(var)) if var is self._vector else as_poly(var) for var in self.arguments]
        return reduce(
            lambda body, var: o.forall(var, body), self.arguments[::-1], eq(o.at(self.var, *given) - self.value)
        )

    def _at(self, atom: Node) -> list[Poly] | None:
        if (
            atom.op != "at"
            or atom.args[0] is not self.var
            or not (code := atom.args[1 + self.place].atom)
            or code.op != "code"
        ):
            return None
        return [o.BUILD["vector"](code.args[2]) if k == self.place else x for k, x in enumerate(atom.args[1:])]

    def atom(self, ctx: Context, atom: Node) -> Equal | None:
        if arguments := self._at(atom):
            return self.again(ctx, atom, reduce(specialize, arguments, assume(self._definition)))
        return self.parts(ctx, atom)

    def written_out(self, ctx: Context, term: Any) -> Any:
        def change(atom: Node) -> Poly | None:
            arguments = self._at(atom)
            values = dict(zip(self.arguments, arguments or (), strict=False))
            return self.written_out(ctx, o.substitute(self.value, values)) if arguments else None

        return rewritten(ctx, term, self.var, change)

    def converted(self, ctx: Context, formula: Node, fact: Fact, back: bool) -> Fact | None:
        """From the formula, the same written out, or else the way `back`."""
        goal = formula if back else self.written_out(ctx, formula)

        def start(part: Node) -> Node:
            return self.written_out(ctx, part) if back else part

        if self.var not in formula.free:
            return fact
        if formula.op in COMPARISONS:
            return carried(goal, fact, self.rewritten(ctx, formula.args[0]).fact)
        if formula.op == "and":
            parts = [self.converted(ctx, part, cut(assume(start(part)), *split(fact)), back) for part in formula.args]
            return conjoin(*filter(None, parts)) if all(parts) else None
        if formula.op == "or":
            sources = {start(part): part for part in formula.args}

            def in_case(case: Node) -> Fact | None:
                found = self.converted(ctx, sources[case], assume(case), back) if case in sources else None
                return found and weaken(found, goal)

            return by_cases(fact, goal, in_case)
        if formula.op not in ("all", "integrable") or fact.formula.op != formula.op:
            return None
        var = ctx.session.fresh(formula.args[0].args[0].integer)
        inside = o.apply(formula.args[0], as_poly(var))
        if formula.op == "all":
            each = self.converted(ctx, inside, specialize(fact, as_poly(var)), back)
            return each and generalize(var, each)
        step = self.rewritten(ctx, inside)
        name = "integrable_equal" if back else "integrable_same"
        instance = ctx.instance(name, X=formula.args[0], Y=o.function(var, step.poly))
        return with_proofs(ctx, instance, fact, generalize(var, step.fact))

    def realized(self, ctx: Context, fact: Fact) -> Fact | None:
        """The fact without the assumption: the function takes its value at any vector with the given code."""
        other, coded = ctx.session.fresh(), ctx.session.fresh()
        ours, theirs = self._code(as_poly(other)), self._code(as_poly(self._vector))
        has_code = o.function(other, eq(ours - as_poly(coded)))
        there = o.substitute(self.value, {self._vector: as_poly(other)})
        # The prover finds its instances by the members of families, so each vector is a family for the while.
        index, names = (
            ctx.session.fresh(integer=True),
            {v: variable("#listed", False, 1, v.args[1]) for v in (other, self._vector)},
        )
        listed = {v: o.BUILD["vector"](o.function(index, o.at(name, as_poly(index)))) for v, name in names.items()}
        first, second, gap = (o.substitute(term, listed) for term in (ours, theirs, there - self.value))
        entries = {name: o.function(index, o.coordinate(as_poly(v), as_poly(index))) for v, name in names.items()}
        same = (each := alike(agreeing(ctx, first, second), eq(gap))) and instantiate(each, entries)
        exists = witnessed(o.exists(other, eq(ours - theirs)), as_poly(self._vector))
        if not same or not exists:
            return None
        witness, chosen = choose(exists)
        definition = cut(instantiate(same, {other: witness}), chosen)
        function: Any = o.substitute(there, {other: o.some(has_code)})
        for var in reversed(self.arguments):
            definition, function = (
                generalize(var, definition),
                o.function(coded if var is self._vector else var, function),
            )
        return cut(instantiate(fact, {self.var: function}), definition)
