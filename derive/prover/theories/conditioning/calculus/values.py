"""A function of a variable with two values is linear in it. Beside the event that it has one, it is taken there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from derive.kernel import Fact, assume, combine, congruence
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.nodes import Monomial, Node, Poly, as_poly
from derive.prover.core.cases import indicator_values, two_values, zero_where
from derive.prover.core.context import LINEAR, Context, by_cases
from derive.prover.core.normal_forms import Equal, replaced, solved_for
from derive.prover.core.outcomes import with_atom
from derive.prover.core.simplex import excluded_middle, follows
from derive.prover.core.structure import has_draw, is_closed, nodes_in, poly_of, quotient, varying_part

MAX_SWITCHES = 4


class Switch(NamedTuple):
    """In each case of the clause, the atom has a value, by the fact that is given with that."""

    atom: Node
    clause: Fact
    cases: dict[Node, Equal]

    @property
    def values(self) -> list[Poly]:
        return [step.poly for step in self.cases.values()]


def switch_of(ctx: Context, atom: Node) -> Switch | None:
    if atom.op == "indicator":
        values = indicator_values(ctx, test := atom.args[0]).items()
        return Switch(atom, excluded_middle(test), {case: Equal(as_poly(int(case is test)), f) for case, f in values})
    for clause in two_values(ctx, atom) if atom.op == "at" else ():
        found = {case: step for case in clause.formula.args if (step := solved_for(atom, assume(case)))}
        if len({step.poly.value for step in found.values()} - {None}) == 2:
            return Switch(atom, clause, found)
    return None


def switches_in(ctx: Context, outcome: Node, atom: Node) -> list[Switch]:
    inside = (node for node in nodes_in(atom)[:-1] if outcome in node.free and is_closed(node))
    return [found for node in inside if node.op in ("at", "indicator") and (found := switch_of(ctx, node))]


def linear_in(ctx: Context, atom: Node, switch: Switch) -> Equal | None:
    (low, high), x = switch.values, as_poly(switch.atom)

    def gap(value: Poly) -> Poly:
        first, second, own = (with_atom(ctx, as_poly(atom), switch.atom, y) for y in (low, high, value))
        return own - first - (value - low) * o.inverse(high - low) * (second - first)

    shape = o.function(hole := ctx.session.fresh(x.integer), gap(as_poly(hole)))

    def in_case(case: Node) -> Fact | None:
        return follows(eq(gap(x)), congruence(shape, x, *switch.cases[case]))

    return solved_for(atom, by_cases(switch.clause, eq(gap(x)), in_case))


def by_two_values(ctx: Context, outcome: Node, atom: Node) -> Equal | None:
    if has_draw(atom) or atom.op in ("code", "sum", "prod", "greatest", "sup"):
        return None
    switches = switches_in(ctx, outcome, atom)
    return linear_in(ctx, atom, switches[0]) if 0 < len(switches) <= MAX_SWITCHES else None


def levels_in(outcome: Node, monomial: Monomial) -> Iterator[tuple[Node, Node, Equal]]:
    """(indicator, member, its value there), for each factor that gives a random member a fixed value."""
    for atom in (atom for atom in monomial if atom.op == "indicator" and atom.args[0].op == "eq"):
        moving = varying_part(atom.args[0].args[0], outcome)
        is_a_member = len(moving.terms) == 1 and (member := moving.atoms()[0]).op == "at"
        if is_a_member and (step := solved_for(member, assume(atom.args[0]))) and outcome not in step.poly.free:
            yield atom, member, step


def of_product(ctx: Context, outcome: Node, monomial: Monomial) -> Equal | None:
    return _at_its_level(ctx, outcome, monomial) or _without_a_corner(ctx, outcome, monomial)


def _at_its_level(ctx: Context, outcome: Node, monomial: Monomial) -> Equal | None:
    for hit, member, value in levels_in(outcome, monomial):
        others = [atom for atom in monomial if atom is not hit]
        moved = poly_of(tuple(atom for atom in others if member in nodes_in(atom) and not has_draw(atom)))
        if moved.value is None:
            step = replaced(ctx, partial(with_atom, ctx, moved, member), as_poly(member), value)
            rest = poly_of(tuple(atom for atom in others if atom not in moved.atoms()))
            if fact := zero_where(ctx, hit.args[0], moved - step.poly, step.fact):
                return solved_for(monomial, combine([(rest, fact)]))
    return None


def _without_a_corner(ctx: Context, outcome: Node, monomial: Monomial) -> Equal | None:
    """Of two switches that cannot have some pair of values, as where one event implies another."""
    random = [atom for atom in dict.fromkeys(monomial) if outcome in atom.free and not atom.height]
    for first, second in combinations([found for atom in random if (found := switch_of(ctx, atom))], 2):
        if fact := ctx.cached(_corner, outcome, first.atom, second.atom):
            rest = quotient(monomial, (first.atom, second.atom)) or ()
            return solved_for(monomial, combine([(poly_of(rest), fact)]))
    return None


def _corner(ctx: Context, outcome: Node, *atoms: Node) -> Fact | None:
    """A product of two factors, each linear in one of the switches, is 0."""
    ours, theirs = ({node for node in nodes_in(atom) if node.op == "at" and outcome in node.free} for atom in atoms)
    ties = [f for f in ctx.stated if (own := set(nodes_in(f.formula))) & ours and own & theirs and not f.formula.height]
    first, second = (switch_of(ctx, atom) for atom in atoms)
    if not (ties or ours & theirs) or not first or not second:
        return None
    near = ctx.only(lambda formula: not formula.height)
    for (u, v), (x, y) in zip(
        product(first.cases, second.cases), product(first.values[::-1], second.values[::-1]), strict=True
    ):
        if near.assuming(u, v).conflict():
            return near.rule("one_factor_zero", LINEAR, x=as_poly(first.atom) - x, y=as_poly(second.atom) - y)
    return None
