"""Means from laws: a variable with a few values, a random index, and two variables with one distribution."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, split
from derive.kernel import operators as o
from derive.kernel.formulas import conjuncts, disjuncts, eq
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.outcomes import Outcome, usual_outcome, varying_part, with_atom
from derive.prover.core.structure import closed_nodes, nodes_in
from derive.prover.core.totals import MEAN


def facts_from_laws(ctx: Context, bodies: list[Poly]) -> Iterator[Fact | None]:
    at = usual_outcome(ctx)
    for atom, values in finite_ranges(at).items():
        for body in (as_poly(1), as_poly(atom), *(body for body in bodies if atom in nodes_in(body))):
            yield _mean_by_values(ctx, at, body, atom, values)
    for first, second in _identical_pairs(ctx, at):
        for body in bodies:
            hole = ctx.session.fresh()
            shape = with_atom(ctx, body, first, as_poly(hole))
            if at.var not in shape.free and hole in shape.free:
                fact = ctx.rule(
                    "mean_identical",
                    NORMAL,
                    X=at.variable(as_poly(first)),
                    Y=at.variable(second),
                    f=o.function(hole, shape),
                )
                yield from split(fact) if fact else ()


def mean_from_table(ctx: Context, at: Outcome, f: Node) -> Fact | None:
    """The mean of a variable with a few values, if the hypotheses give the probability of each."""
    atom = o.apply(f, as_poly(at.var)).atom
    values = finite_ranges(at).get(atom, []) if atom and atom.op == "at" else []
    if atom and values and all(at.chance(eq(as_poly(atom) - value)).atom in ctx.atoms for value in values):
        return _mean_by_values(ctx, at, as_poly(atom), atom, values)
    return None


def _mean_by_values(ctx: Context, at: Outcome, body: Poly, atom: Node, values: list[Poly]) -> Fact | None:
    cases = [(with_atom(ctx, body, atom, value), o.indicator(eq(as_poly(atom) - value))) for value in values]
    gap = body - linear((1, result * hit) for result, hit in cases)
    if at.var in cases[0][0].free or not gap.terms:
        return None
    return MEAN.lift(ctx, at.ctx.prove(eq(gap), NORMAL), gap)


def finite_ranges(at: Outcome) -> dict[Node, list[Poly]]:
    """The random atoms that take one of a few fixed values."""
    ranges = {}
    for clause in at.ctx.clauses:
        cases = [next((c for c in conjuncts(case) if c.op == "eq"), None) for case in disjuncts(clause.formula)]
        moving = [varying_part(case.args[0], at.var) if case else as_poly(0) for case in cases]
        atoms = {atom for p in moving for atom in p.atoms()}
        atom = atoms.pop() if len(atoms) == 1 else None
        if atom and atom.op == "at" and all(list(p.terms) == [(atom,)] for p in moving):
            ranges[atom] = [(p - c.args[0]) * (1 / p.terms[atom,]) for p, c in zip(moving, cases, strict=True) if c]
    return ranges


def _identical_pairs(ctx: Context, at: Outcome) -> Iterator[tuple[Node, Poly]]:
    """Both orders of each pair with the same distribution function, where the first is an atom."""
    for universal in list(ctx.universals):
        var, body = universal.formula.args[0].args
        if not var.integer and body.op == "eq" and len(body.args[0].terms) == 2:
            level = ctx.session.fresh()
            means = list(closed_nodes(o.apply(universal.formula.args[0], as_poly(level)), "E"))
            events = [o.apply(mean.args[0], as_poly(at.var)).atom for mean in means]
            if len(events) == 2 and all(e and e.op == "indicator" and e.args[0].op == "ge" for e in events):
                gaps = [event.args[0].args[0] for event in events if event]
                sides = [as_poly(level) - gap * (1 / gap.terms[level,]) for gap in gaps if (level,) in gap.terms]
                for first, second in (sides, sides[::-1]) if len(sides) == 2 else ():
                    if first.atom:
                        yield first.atom, second
