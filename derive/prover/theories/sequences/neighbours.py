"""Sums over nearby ranges, and nearby factorials and powers, in terms of each other.

Sums are shifted or reflected until their indices agree, and then cut at each other's ends and wherever a condition on
the index changes. A piece of fixed length unrolls, which peels the first or last terms. It stops where the order of
the ends is not known.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import BRIEFLY, Context
from derive.prover.core.normal_forms import Equal, solved_for
from derive.prover.core.plans import carry_out, simplified
from derive.prover.core.rewriting import Rewriter, affine, cut_in_two, exact_quotient, learned
from derive.prover.core.state import Marks
from derive.prover.core.structure import closed_nodes, is_closed, nodes_in
from derive.prover.core.totals import over
from derive.prover.theories.sums.nesting import transposed

MAX_STEP, MAX_CUTS = 8, 8
STEPPED = ("sum", "prod", "factorial", "comb", "power")
_ALIGNED: Marks[int] = Marks()


class Anchor(NamedTuple):
    """A place in a summand that holds slope*index + offset."""

    place: tuple
    slope: Poly
    offset: Poly


def aligned(ctx: Context, polys: list[Poly], one_range: bool = False) -> list[Equal]:
    """The polynomials in shared atoms. With `one_range`, sums of different terms are cut at each other's ends too."""
    steps = [Equal(p, TRUTH) for p in polys]
    for rule in (_reindexing, partial(_stepping, one_range=one_range)):
        atoms = list({atom: None for step in steps for atom in closed_nodes(step.poly, *STEPPED)})
        rewrite = Rewriter(ctx, partial(rule, ctx, atoms))
        steps = [step.then(rewrite) for step in steps]
    return steps


def own_sums(ctx: Context, p: Poly, op: str = "sum") -> list[Node]:
    """The sums, or the products, that a move at this depth may work on."""
    return [atom for atom in p.atoms() if atom.op == op and not ctx.is_outer(atom)]


def peeled(ctx: Context, p: Poly, i: Node) -> Equal:
    """The sums that end just past the index, with their last terms taken out, also where they stand in other sums."""

    def rule(atom: Node) -> Fact | None:
        if atom.op == "sum" and atom.args[1] == as_poly(i) + 1:
            return ctx.rule("sum_split", a=atom.args[0], m=as_poly(i), b=atom.args[1], f=atom.args[2])
        if atom.op != "sum" or atom.height < 2 or i not in atom.free:
            return None
        inner, var = over(atom).inside(ctx)
        step = peeled(inner, body := o.apply(atom.args[2], as_poly(var)), i)
        return over(atom).lift(ctx, step.fact, body - step.poly) if step.poly != body else None

    return Rewriter(ctx, rule)(p)


def learn_neighbours(ctx: Context) -> bool:
    """Add the equations between the context's own atoms."""
    atoms = [atom for atom in ctx.atoms if atom.op in STEPPED]
    if not atoms or not _ALIGNED.add(ctx, len(atoms)):
        return False
    generation = max(ctx.atoms[atom] for atom in atoms)
    steps = aligned(ctx, [as_poly(atom) for atom in atoms if ctx.atoms[atom] <= ctx.reach + 1])
    return learned(ctx, [step.fact for step in steps], generation + 1)


@lru_cache(maxsize=5_000)
def anchor_of(f: Node) -> Anchor | None:
    var, body = f.args
    found = []
    for node in nodes_in(body):
        if node.op in ("at", "inverse", "sqrt", "log", "factorial", "power"):
            for k, argument in enumerate(node.args):
                if isinstance(argument, Poly) and (line := affine(argument, var)) and line[0].value:
                    name = node.args[0].key if node.op == "at" else 0
                    if is_closed(line[1]):
                        found.append(Anchor((node.op != "at", node.op, name, k, abs(line[0].value)), *line))
    return min(found, key=lambda anchor: (anchor.place, _plainness(anchor)), default=None)


def _plainness(anchor: Anchor) -> tuple:
    return -anchor.slope.leading(), bool(anchor.offset.free), anchor.offset.terms.get((), 0), anchor.offset.key


def _reindexing(ctx: Context, atoms: list[Node], atom: Node) -> Fact | None:
    if atom.op == "sum" and (swapped := _triangle(ctx, atom)):
        return swapped
    if atom.op != "sum" or atom not in atoms or not (own := anchor_of(atom.args[2])):
        return None
    anchors = [anchor for other in atoms if other.op == "sum" and (anchor := anchor_of(other.args[2]))]
    target = min((anchor for anchor in anchors if anchor.place == own.place), key=_plainness)
    lo, hi, f = atom.args
    if target.slope != own.slope:
        reflected = solved_for(atom, ctx.instance("sum_reflect", a=lo, b=hi, f=f))
        if reflected is None:
            return None
        atoms += [other for other in reflected.poly.atoms() if other.op == "sum"]
        return reflected.fact
    shift = (target.offset - own.offset) * o.inverse(own.slope)
    if shift.value == -1 and (kept := ctx.rule("sum_of_next", a=lo, b=hi, f=_moved(f, shift))):
        return kept  # This keeps the range, which the hypotheses are likely to be about.
    return ctx.instance("sum_shift", a=lo, b=hi, k=shift, f=f) if shift.terms else None


def _triangle(ctx: Context, atom: Node) -> Fact | None:
    """Turn a double sum over a triangle, so that its inner range ends at the outer index."""
    lo, hi, f = atom.args
    var, body = f.args
    if not any(inner.op == "sum" and var in inner.args[0].free and inner.args[1] == hi for inner in body.atoms()):
        return None
    return transposed(ctx, atom, (lo, hi))


def _moved(f: Node, shift: Poly) -> Node:
    var = o.fresh("#index", True, f, shift)
    return o.function(var, o.apply(f, as_poly(var) + shift))


def _stepping(ctx: Context, atoms: list[Node], atom: Node, one_range: bool) -> Fact | None:
    match atom.op:
        case "sum" | "prod":
            ranges = [a.args for a in atoms if a.op in ("sum", "prod") and (one_range or a.args[2] is atom.args[2])]
            return cut_at(ctx, atom, [*turning_points(atom.args[2]), *[end for args in ranges for end in args[:2]]])
        case "factorial" if _is_above(atom, [*atoms, *_factorials_of(atoms)]):
            return ctx.rule("factorial_step", k=atom.args[0] - 1)
        case "power" if atom.args[1].integer and _is_above(atom, atoms):
            return ctx.rule("power_step", x=atom.args[0], k=atom.args[1] - 1)
        case "comb" if any(other.op in ("comb", "factorial") and other is not atom for other in atoms):
            return _of_comb(ctx, atom, atoms)
    return None


def _is_above(atom: Node, others: Iterable[Node]) -> bool:
    """Whether another atom is the same but for a slightly smaller last argument."""
    alike = (other for other in others if other.op == atom.op and other.args[:-1] == atom.args[:-1])
    return any(0 < ((atom.args[-1] - other.args[-1]).value or 0) <= MAX_STEP for other in alike)


def _factorials_of(atoms: list[Node]) -> Iterator[Node]:
    for n, k in (atom.args for atom in atoms if atom.op == "comb"):
        yield from (atom for p in (n, k, n - k) for atom in o.factorial(p).atoms())


def _of_comb(ctx: Context, atom: Node, atoms: list[Node]) -> Fact | None:
    """In factorials. Where the lower index may pass the upper one, in terms of a neighbour."""
    n, k = atom.args
    combs = [other for other in atoms if other.op == "comb"]
    if all(ctx.prove(ge(other.args[0] - other.args[1])) for other in combs):
        return ctx.rule("comb_quotient", n=n, k=k)
    gaps = {((n - other.args[0]).value, (k - other.args[1]).value) for other in combs}
    if (1, 0) in gaps:
        return ctx.rule("pascal", n=n - 1, k=k - 1)
    if (1, 1) in gaps:
        return ctx.rule("comb_absorption", n=n - 1, k=k - 1)
    return ctx.rule("comb_next", n=n, k=k - 1) if (0, 1) in gaps else None


def turning_points(f: Node) -> Iterator[Poly]:
    """The first index past each threshold at which an indicator, a maximum or an absolute value in the term turns."""
    var, body = f.args
    for node in nodes_in(body):
        gap = node.args[0] - node.args[1] if node.op == "max" else node.args[0] if node.op in ("ge", "abs") else None
        if gap is not None and len(gap.terms) == 2 and sum(gap.terms.values()) == 0 and () in gap.terms:
            gap = gap.atoms()[0].args[0] if gap.atoms()[0].op == "exp" else gap  # exp(x) passes 1 where x passes 0.
        if gap is not None and (line := affine(gap, var)) and is_closed(line[1]):
            root = exact_quotient(-line[1], line[0])
            if root is not None and (line[0].value or root.integer):
                yield -o.floor(-root) if node.op != "ge" or line[0].leading() > 0 else o.floor(root) + 1


def cut_at(ctx: Context, atom: Node, points: list[Poly]) -> Fact | None:
    lo, hi, _ = atom.args
    inner = [point for point in dict.fromkeys(points) if point not in (lo, hi)][:MAX_CUTS]
    for point in sorted(inner, key=lambda point: (hi - point).value is None):
        if ctx.prove(ge(point - lo)) and ctx.prove(ge(hi - point)) and not _is_end(ctx, point, lo, hi):
            return cut_in_two(ctx, atom, point, BRIEFLY)
    return None


def _is_end(ctx: Context, point: Poly, lo: Poly, hi: Poly) -> bool:
    """Cutting at a point that only has another name would go round in circles."""
    return any(
        (end - point).value is None and ctx.entails(ge(gap)) for end, gap in ((lo, lo - point), (hi, point - hi))
    )


def by_neighbours(ctx: Context, goal: Node, effort: int, merging: bool = False) -> Fact | None:
    """With `merging`, only where that leaves fewer sums and products, or there are none."""

    def count(formula: Node) -> int:
        return len(list(closed_nodes(formula, "sum", "prod")))

    if not any(closed_nodes(goal, *STEPPED)):
        return None
    own = list(closed_nodes(goal, "sum", "prod"))
    kin = [a for a in ctx.atoms if a not in own and any(a.op == b.op and a.args[2] is b.args[2] for b in own)]
    ways = [([], False), ([], True), *[([as_poly(atom) for atom in kin[:2]], False)] * (bool(kin) and not merging)]
    for others, one_range in ways:
        step = aligned(ctx, [goal.args[0], *others], one_range)[0]
        if step.poly != goal.args[0]:
            plan = simplified(ctx, goal, step)
            plans = [plan] * (not merging or count(plan.goal) < max(count(goal), 1))
            if fact := carry_out(plans, effort, isolated=merging and not count(plan.goal)):
                return fact
    return None
