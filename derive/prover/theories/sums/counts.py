"""Facts that the search learns about counts, probabilities and sums of nonnegative terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.state import Marks
from derive.prover.core.totals import over

_BOUNDED: Marks[Node] = Marks()
_COMPARED: Marks[Poly] = Marks()


def event_of(atom: Node) -> Node | None:
    """The condition that a count or a probability is about, with its bound variable."""
    body = atom.args[-1].args[1].atom if atom.op in ("sum", "E") else None
    return body.args[0] if body and body.op == "indicator" else None


def counts_in_pairs(ctx: Context) -> bool:
    """Two counts or probabilities whose conditions exclude, imply or exhaust each other."""
    for first, second in combinations([atom for atom in ctx.atoms if event_of(atom) and not ctx.is_outer(atom)][:6], 2):
        if (total := over(first)) == over(second):
            for a, b, c in ((1, -1, 0), (-1, 1, 0), (-1, -1, 1), (1, 1, -1)):
                whole = as_poly(first) * a + as_poly(second) * b + total.mass * c
                if ctx.simplex.value(whole) < 0 and _COMPARED.add(ctx, whole):
                    inner, var = total.inside(ctx)
                    f, g = (o.apply(atom.args[-1], as_poly(var)) for atom in (first, second))
                    gap = f * a + g * b + c
                    fact = total.lift(ctx, inner.prove(ge(gap), LINEAR), gap)
                    if fact and fact.formula.args and ctx.add(simplified_fact(ctx, fact)):
                        return True
    return False


def terms_below_sums(ctx: Context) -> bool:
    """A sum of nonnegative terms is at least each of them. The signs of the sums have been learned by now."""
    added = False
    for atom in list(ctx.atoms):
        if atom.op == "sum" and not _BOUNDED.has(ctx, atom) and ctx.entails(ge(as_poly(atom))):
            _BOUNDED.add(ctx, atom)
            lo, hi, f = atom.args
            if any(family in f.free for family, _ in ctx.indices):
                added |= ctx.add(ctx.rule("terms_below_sum", a=lo, b=hi, f=f), 1)
    return added


def signs_of_sums(ctx: Context, _: Node) -> Iterator[Fact | None]:
    """The signs of the sums in the hypotheses, which give those of the names that bound them."""
    sums = {atom: None for fact in ctx.stated if fact.formula.op != "or" for atom in fact.formula.args[0].atoms()}
    return (ctx.prove(ge(as_poly(atom))) for atom in sums if atom.op == "sum")
