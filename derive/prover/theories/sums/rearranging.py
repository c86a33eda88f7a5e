"""Terms that differ only by how nested sums are written, or by what is moved across a maximum or a supremum.

Each is brought to one form, from the inside out and under any operator. A maximum or a supremum loses its constant
terms and its positive constant factors. It stops at the conditions of those, which are left as they are written.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import combinations, product

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, gt, within
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, Context
from derive.prover.core.families import families
from derive.prover.core.normal_forms import Equal, replaced_argument
from derive.prover.core.plans import rewritten
from derive.prover.core.rewriting import Rewriter, applied, learned, with_equal_terms
from derive.prover.core.state import Marks
from derive.prover.core.structure import closed_nodes, common_factor, divide, nodes_in, parts, poly_of, varying_part
from derive.prover.core.totals import over
from derive.prover.theories.sums.nesting import from_zero, oriented, reordered, row_of

EXTREMES = ("sup", "greatest")
BINDERS = ("sum", "prod", "E", *EXTREMES)
_COMPARED: Marks[tuple[Node, Node]] = Marks()


def by_rearranging(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """It goes on only if two of the goal's terms turn out to be one, or to be sums over one range."""
    before = list(closed_nodes(goal, *BINDERS))
    ranges = {over(atom) for atom in before if atom.op == "sum"}
    is_shifted = len(ranges) == 2 and len({total.mass for total in ranges}) == 1
    if not is_shifted and not any(_may_agree(a, b) for a, b in combinations(before, 2)):
        return None
    rewrite = Rewriter(ctx, partial(_of_atom, ctx))
    step = rewrite(goal.args[0])
    forms = [node for atom in before for node in rewrite(as_poly(atom)).poly.atoms() if node.op in BINDERS]
    if step.poly == goal.args[0] or (len(set(forms)) == len(forms) and not is_shifted):
        return None
    simpler, back = rewritten(goal, step)
    share = 3 if len(set(forms)) == len(forms) else 1
    return (fact := ctx.session.at_most(BUDGETS[effort] // share, ctx.prove, simpler, effort)) and back(fact)


def by_rearranged_facts(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A sum that a hypothesis has in another order."""
    own = [atom for atom in goal.args[0].atoms() if atom.op == "sum" and atom.height > 1]
    stated = (fact.formula.args[0] for fact in ctx.comparisons if fact.hypotheses) if own else ()
    others = dict.fromkeys(atom for p in stated for atom in p.atoms() if atom.op == "sum" and atom not in own)
    if not (equations := list(_equations(ctx, product(own, others)))):
        return None
    known = ctx.child()
    return known.prove(goal, LINEAR) if learned(known, equations) else None


def learn_rearrangements(ctx: Context) -> bool:
    """Add the equations between the context's own totals that its solution breaks."""
    atoms = [atom for atom in ctx.atoms if atom.op in ("sum", "E") and atom.height > 1 and not ctx.is_outer(atom)]
    values = {atom: ctx.simplex.value(as_poly(atom)) for atom in atoms}
    pairs = [(a, b) for a, b in combinations(atoms, 2) if values[a] != values[b] and _COMPARED.add(ctx, (a, b))]
    return learned(ctx, _equations(ctx, pairs))


def _equations(ctx: Context, pairs: Iterable[tuple[Node, Node]]) -> Iterator[Fact]:
    steps = (rearranged(ctx, as_poly(a) - as_poly(b)) for a, b in pairs if _may_agree(a, b))
    return (step.fact for step in steps if not step.poly.terms)


def rearranged(ctx: Context, p: Poly) -> Equal:
    """The canonical form."""
    return Rewriter(ctx, partial(_of_atom, ctx))(p)


def as_scaled(ctx: Context, p: Poly, var: Node) -> tuple[Poly, Poly, Poly]:
    """(u, f, v) with p = u*f + v, where u is positive and only f has the variable."""
    if not (moving := varying_part(p, var)).terms:
        return ONE, moving, p
    fixed = tuple(a for a in common_factor(moving) if var not in a.free and ctx.prove(gt(as_poly(a))))
    content = abs(o.primitive(moving)[0])
    return poly_of(fixed) * content, divide(moving, fixed)[0] * (1 / content), p - moving


def _may_agree(a: Node, b: Node) -> bool:
    if a in nodes_in(b) or b in nodes_in(a):
        return False
    if _extremes(a) & _extremes(b):
        return not _families(a).isdisjoint(_families(b))
    return a.free == b.free and min(a.height, b.height) > 1 and _outline(a) == _outline(b)


def _outline(atom: Node) -> tuple[int, set[str]]:
    """What no change of order alters."""
    return _degree(atom), {node.op for node in nodes_in(atom)}


def _degree(term: Poly | Node) -> int:
    if isinstance(term, Poly):
        return max((sum(map(_degree, monomial)) for monomial in term.terms), default=0)
    return 1 if term.op == "at" else sum(map(_degree, parts(term)))


def _extremes(atom: Node) -> set[str]:
    return {node.op for node in nodes_in(atom) if node.op in EXTREMES}


def _families(atom: Node) -> frozenset[Node]:
    return families(atom) or frozenset([TRUE])


def _of_atom(ctx: Context, atom: Node, factors: Collection[Node] = ()) -> Fact | None:
    """The sums among the `factors` of a total's term are put in order together with that total."""
    if atom.op in EXTREMES:
        return _of_extreme(ctx, atom)
    if atom.op == "indicator" and atom.args[0].op in ("ge", "eq"):
        step = rearranged(ctx, p := atom.args[0].args[0])
        return replaced_argument(ctx, atom.args[0], 0, step) if step.poly != p else None
    if atom.op not in BINDERS:
        return None
    if row_of(atom) and (turned := oriented(ctx, atom)) and turned.formula.args:
        return turned
    inner, var = over(atom).inside(ctx) if atom.height > 1 else (ctx, atom.args[-1].args[0])
    body = o.apply(atom.args[-1], as_poly(var))
    sums = [factor for factor in body.atoms() if factor.op == "sum" and atom.op != "prod"]
    if atom.height < 2 or (step := Rewriter(inner, partial(_of_atom, inner, factors=sums))(body)).poly == body:
        return (
            None if atom.op == "prod" else from_zero(ctx, atom) or (None if atom in factors else reordered(ctx, atom))
        )
    return (
        over(atom).lift(ctx, step.fact, body - step.poly)
        if atom.op != "prod"
        else with_equal_terms(ctx, atom, var, step)
    )


def _of_extreme(ctx: Context, atom: Node) -> Fact | None:
    *ends, members, g = atom.args
    var = ctx.session.fresh(integer=bool(ends))
    belongs = both(within(as_poly(var), *ends) if ends else TRUE, o.apply(members, as_poly(var)))
    body = o.apply(g, as_poly(var))
    step = rearranged(ctx.assuming(belongs) if body.height else ctx, body)
    scale, core, shift = as_scaled(ctx, step.poly, var)
    if core == body or not core.terms:
        return None
    values = {"S": members, "g": g, "f": o.function(var, core), "u": scale, "v": shift}
    each = generalize(var, discharge(belongs, step.fact))
    name = "sup_affine" if not ends else "greatest_affine" if members.args[1] is TRUE else "greatest_affine_where"
    return applied(ctx, name, each, **dict(zip("ab", ends, strict=False)), **values)
