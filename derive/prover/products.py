"""Nonlinear steps: the comparisons at hand, as polynomials in opaque atoms, go to `algebra`."""

from __future__ import annotations

from derive.kernel import Fact, assume, conjoin, cut, discharge, split
from derive.kernel.formulas import FALSE, conjuncts, negate
from derive.kernel.lowering import Meaning
from derive.kernel.nodes import Node
from derive.prover.algebra.abstraction import DEFINED, is_arithmetic
from derive.prover.algebra.relevance import atoms_of, groups, is_nonlinear, without_loose
from derive.prover.algebra.strategy import refuted
from derive.prover.context import LINEAR, Context
from derive.prover.normal_forms import simplified_fact


def by_products(ctx: Context, effort: int) -> Fact | None:
    """Falsehood, at a leaf of the search."""
    if all(len(m) == 1 and m[0].op not in ("sqrt", "inverse") for m in ctx.monomials):
        return None
    simplified = {(fact := simplified_fact(ctx, known)).formula: fact for known in list(ctx.comparisons)}
    return simplified.get(FALSE) or algebraic_contradiction(ctx, list(simplified.values()), effort)


def is_algebraic(formula: Node) -> bool:
    """Whether it is about plain numbers, with no operator that `algebra` cannot unfold."""
    return is_arithmetic(formula) and all(atom.op in DEFINED or atom.op == "var" for atom in atoms_of(formula))


def by_algebra(ctx: Context, hypotheses: list[Node], goal: Node, effort: int) -> Fact | None:
    """An algebraic goal from the hypotheses as they are written, with none of the search's preparations."""
    facts = [assume(formula) for formula in hypotheses if formula.args and is_arithmetic(formula)]
    proofs = []
    for part in conjuncts(goal):
        if not (proof := ctx.session.memo.get(key := ("algebra", part, *hypotheses))):
            denial = assume(negate(part))
            group = groups([*without_loose([*facts, denial]), denial])[0][:-1]
            if denial not in group or not (falsehood := refuted(ctx, group, effort)):
                return None
            proof = ctx.session.memo[key] = discharge(denial.formula, falsehood)
        proofs.append(proof)
    return conjoin(*proofs)


def algebraic_proofs(
    ctx: Context, usable: list[Node], everything: list[Node], meaning: Meaning, effort: int
) -> tuple[Fact, Fact] | None:
    """A claim and its definedness, if it is one for `by_algebra`. Linear arithmetic has the first try at its own."""
    goal, conditions = meaning.value, conjuncts(meaning.defined)
    if not goal.args or not all(map(is_algebraic, (goal, *conditions))) or FALSE in conditions:
        return None
    if effort == LINEAR and not is_nonlinear(goal) and not _needs_products(usable, goal):
        return None
    defined = by_algebra(ctx, everything, meaning.defined, effort)
    fact = defined and by_algebra(ctx, [*usable, *conditions], goal, effort)
    return (cut(fact, *split(defined)), defined) if fact and defined else None


def _needs_products(hypotheses: list[Node], goal: Node) -> bool:
    atoms = set(atoms_of(goal))
    return any(is_algebraic(h) and is_nonlinear(h) and not atoms.isdisjoint(atoms_of(h)) for h in hypotheses)


def algebraic_contradiction(ctx: Context, facts: list[Fact], effort: int = LINEAR) -> Fact | None:
    for group in groups(without_loose([fact for fact in facts if fact.formula.args])):
        if any(is_nonlinear(fact.formula) for fact in group) and (falsehood := refuted(ctx, group, effort)):
            return falsehood
    return None
