"""A whole theorem, at the values that make it fit the goal and the hypotheses.

Its names get their values by matching its conclusion against the goal, and its hypotheses against the known ones. A
number that is still open is tried as each name of the goal. It stops at one theorem for a goal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, product

from derive.kernel import Fact, conjoin, cut, instantiate, split
from derive.kernel import operators as o
from derive.kernel.formulas import FORMULAS, conjuncts
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import Node, Poly, as_poly, by_key
from derive.prover.core.context import BUDGETS, NORMAL, Context, briefly, in_order, with_proofs
from derive.prover.core.matching import Bindings, has_holes, matches, placeholder
from derive.prover.core.normal_forms import simplify
from derive.prover.core.session import OUTERMOST
from derive.prover.core.structure import is_closed, nodes_in
from derive.prover.core.usable import Usable, outline

MAX_INSTANCES, MAX_GUESSES = 3, 12
_PLAIN = {*FORMULAS, "var", "at", "function", "indicator"}


def by_theorems(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The user's own are tried on every goal, and the library's on the claim itself."""
    session = ctx.session
    library = session.library() if effort > NORMAL and session.depth <= OUTERMOST else ()
    present = outline(goal, *ctx.assumed) if library else Counter()
    fitting = [theorem for theorem in library if theorem.needs <= present]
    fitting.sort(key=lambda theorem: (_distance(theorem.statement()[0], goal), -theorem.needs.total()))
    for theorem in (*session.theorems, *fitting):
        share = BUDGETS[effort] // 2
        if fact := session.once(by_theorems, session.within, share, _by_theorem, ctx, goal, theorem):
            return fact
    return None


def _distance(conclusion: Node, goal: Node) -> int:
    """By how many operators the two differ. Only the first few theorems get any work."""
    ours, theirs = (Counter(n.op for n in nodes_in(f) if n.op not in (*FORMULAS, "var")) for f in (conclusion, goal))
    return (ours - theirs).total() + (theirs - ours).total()


def _by_theorem(ctx: Context, goal: Node, theorem: Usable) -> Fact | None:
    conclusion, premises = theorem.statement()
    names = {var for formula in (conclusion, *premises) for var in formula.free} - {OUTCOME}
    holes = {var: placeholder(var) if var.args[2] else as_poly(placeholder(var)) for var in names}
    patterns = [o.substitute(formula, holes) for formula in sorted(premises, key=lambda p: (-len(nodes_in(p)), p.key))]
    wanted, tried = o.substitute(conclusion, holes), set()
    for found in _values(ctx, goal, wanted, patterns):
        instance, needs = o.substitute(wanted, found), [o.substitute(pattern, found) for pattern in patterns]
        if instance in tried or not instance.args or not all(map(ctx.may_hold, (instance, *needs))):
            continue
        tried.add(instance)
        is_of_use = all(briefly(ctx, need) for need in in_order(needs)) and not _is_trivial(ctx, instance)
        proof = ctx.assuming(instance).prove(goal, NORMAL) if is_of_use else None
        if proof and (general := theorem.fact()):
            fact = instantiate(general, {var: found[placeholder(var)] for var in names})
            ctx.session.applied[theorem.name] = general
            parts = with_proofs(ctx, fact, effort=NORMAL)
            return parts and (whole := _restricted(parts, instance)) and cut(proof, whole)
        if len(tried) == MAX_INSTANCES:
            break
    return None


def _is_trivial(ctx: Context, instance: Node) -> bool:
    """An identity that the normal form knows would only make the search that has failed run again."""
    return instance.op == "eq" and not simplify(ctx, instance.args[0]).poly.terms


def _restricted(fact: Fact, formula: Node) -> Fact | None:
    """The fact's conclusion has its definedness beside it."""
    proof = conjoin(*[part for part in split(fact) if part.formula in conjuncts(formula)])
    return proof if proof.formula is formula else None


def _values(ctx: Context, goal: Node, conclusion: Node, premises: list[Node]) -> Iterator[Bindings]:
    own = [node for node in nodes_in(conclusion) if node.op not in _PLAIN and is_closed(node) and has_holes(node)]
    theirs = [node for node in nodes_in(goal) if is_closed(node)]
    pairs: list[tuple[Node, Node] | tuple[Poly, Poly]] = [(part, goal) for part in conjuncts(conclusion)]
    pairs += [(as_poly(a), as_poly(b)) for a in reversed(own) for b in reversed(theirs) if a.op == b.op]
    starts = (found for pattern, target in pairs for found in islice(matches(pattern, target), 2))
    for start in chain(starts, [{}] * any(premise.height for premise in premises)):
        for found in _extended(ctx, premises, start):
            yield from _completed(ctx, goal, [conclusion, *premises], found)


def _extended(ctx: Context, premises: list[Node], found: Bindings) -> Iterator[Bindings]:
    """A hypothesis that nothing matches is passed over, as it may still be provable."""
    ctx.session.spend(10)
    premises = [premise for premise in premises if any(map(has_holes, premise.free - found.keys()))]
    if not premises:
        yield found
        return
    first, matched = premises[0], False
    for known in [formula for formula in ctx.known if formula.op == first.op and first.height]:
        ctx.session.spend(10)
        for more in islice(matches(first, known, found), 2):
            matched = True
            yield from _extended(ctx, premises[1:], more)
    if not matched:
        yield from _extended(ctx, premises[1:], found)


def _completed(ctx: Context, goal: Node, formulas: list[Node], found: Bindings) -> Iterator[Bindings]:
    left = sorted({var for formula in formulas for var in formula.free if has_holes(var)} - found.keys(), key=by_key)
    names = sorted({var for formula in (goal, *ctx.assumed) for var in formula.free if not var.args[2]}, key=by_key)
    names.sort(key=lambda var: var not in goal.free)
    choices = [[as_poly(name) for name in names if name.integer == var.integer and not var.args[2]] for var in left]
    for values in islice(product(*choices), MAX_GUESSES):
        ctx.session.spend(30)
        yield {**found, **dict(zip(left, values, strict=True))}
