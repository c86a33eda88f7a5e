"""Nonlinear steps: the comparisons at hand, as polynomials in opaque atoms, go to `algebra`.

That happens at the leaves of the general search, and at once for a claim that is about plain numbers alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from derive.kernel import Fact, assume, conjoin, cut, weaken
from derive.kernel.formulas import COMPARISONS, FALSE, conjuncts
from derive.kernel.lowering import Meaning
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context
from derive.prover.core.normal_forms import REWRITINGS, simplified_fact
from derive.prover.core.relevance import groups, without_loose
from derive.prover.core.shapes import ALGEBRAIC, is_arithmetic, is_nonlinear, leaves, outer_atoms
from derive.prover.core.signs import Positive, atom_sign
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.engines.algebra.strategy import by_algebra, refuted
from derive.prover.engines.numbers import by_numbers

HIGH_DEGREE, AS_WRITTEN_WORK = 24, 1200
_PROVED = Memo[tuple[Node, ...], Fact]()


def by_products(ctx: Context, effort: int) -> Fact | None:
    """Falsehood, from the comparisons in normal form."""
    if _is_linear(ctx):
        return None
    return _contradiction(ctx, [simplified_fact(ctx, fact) for fact in _essentials(ctx)], effort)


def by_products_as_written(ctx: Context) -> Fact | None:
    """Falsehood, quickly, before the search buries the comparisons under cases and normal forms."""
    if _is_linear(ctx):
        return None
    facts = [fact for fact in _essentials(ctx) if not REWRITINGS.has(ctx, fact.formula)]
    return ctx.session.within(AS_WRITTEN_WORK, _contradiction, ctx, facts, LINEAR)


def _is_linear(ctx: Context) -> bool:
    return all(len(m) == 1 and m[0].op not in ("sqrt", "inverse") for m in ctx.monomials)


def _essentials(ctx: Context) -> list[Fact]:
    """The comparisons, with the signs of the factors in place of that of a product, and no bounds on constant roots."""
    found = []
    for fact in list(ctx.comparisons):
        op, p = fact.formula.op, fact.formula.args[0]
        if not p.free and all(atom.op == "sqrt" for atom in p.atoms()) and not fact.hypotheses:
            continue
        signs = [atom_sign(ctx, atom) for atom in p.atoms()] if op != "eq" and len(p.terms) == 1 and not p.atom else []
        known = [sign for sign in signs if sign and (sign.strict or op == "ge")]
        if known and len(known) == len(signs) and _agrees(p, known):
            found += [sign.fact for sign in known]
        else:
            found.append(fact)
    return found


def _agrees(term: Poly, signs: list[Positive]) -> bool:
    """Whether factors with these signs make the term nonnegative."""
    ((monomial, coefficient),) = term.terms.items()
    negatives = sum(monomial.count(sign.poly.atoms()[0]) for sign in signs if not sign.poly.atom)
    return (coefficient > 0) == (negatives % 2 == 0)


def _contradiction(ctx: Context, facts: list[Fact], effort: int) -> Fact | None:
    distinct = {fact.formula: fact for fact in facts}
    if FALSE in distinct:
        return distinct[FALSE]
    supposed = next((known.formula for known in reversed(ctx.comparisons) if known.formula in known.hypotheses), None)
    for group in _groups([fact for fact in distinct.values() if fact.formula.args]):
        linear = all(fact.formula.args and not is_nonlinear(fact.formula) for fact in group)
        centre = [fact for fact in group if supposed in fact.hypotheses]
        if not linear and (falsehood := refuted(ctx, group, effort, centre)):
            return falsehood
    return None


def _groups(facts: list[Fact]) -> Iterator[list[Fact]]:
    return groups(without_loose(facts, ALGEBRAIC), ALGEBRAIC)


def is_nonlinear_algebra(formulas: list[Node]) -> bool:
    return all(map(is_algebraic, formulas)) and any(map(is_nonlinear, formulas))


def algebraic_contradiction(ctx: Context, hypotheses: list[Node]) -> Fact | None:
    """Falsehood, if the algebraic hypotheses plainly contradict each other."""
    if FALSE in hypotheses:
        return assume(FALSE)
    parts = _groups([assume(formula) for formula in hypotheses if formula.args])
    return next((falsehood for group in parts if (falsehood := refuted(ctx, group, LINEAR, []))), None)


def is_algebraic(formula: Node) -> bool:
    """Whether it is about plain numbers, with no operator that `algebra` cannot unfold."""
    return is_arithmetic(formula) and all(leaf.op == "var" for leaf in leaves(formula, ALGEBRAIC))


def _as_written(ctx: Context, hypotheses: list[Node], goal: Node, effort: int) -> Fact | None:
    """An algebraic goal from the hypotheses as they are written, with none of the search's preparations."""
    facts = [assume(formula) for formula in dict.fromkeys(hypotheses) if formula.args and is_arithmetic(formula)]
    proofs, table = [], _PROVED.of(ctx.session)
    for part in conjuncts(goal):
        if not (proof := table.get(key := (part, *hypotheses)) or by_algebra(ctx, part, facts, effort)):
            return None
        table[key] = proof
        proofs.append(proof)
    return conjoin(*proofs)


def algebraic_proofs(
    ctx: Context, usable: list[Node], everything: list[Node], meaning: Meaning, effort: int
) -> tuple[Fact, Fact] | None:
    """A claim and its definedness, if it is about plain numbers alone."""
    goal, conditions = meaning.value, conjuncts(meaning.defined)
    if not goal.args or FALSE in conditions or not all(map(is_arithmetic, (goal, *conditions))):
        return None
    if not all(map(is_algebraic, (goal, *conditions))):
        return _analytic_proofs(ctx, usable, everything, meaning) if effort == LINEAR else None
    if effort == LINEAR and not _needs_algebra(usable, goal):
        return None
    proofs = []
    for condition in conditions:
        if not (proof := _plainly(everything, condition) or _as_written(ctx, everything, condition, effort)):
            return None
        proofs.append(proof)
    fact = _as_written(ctx, [*usable, *conditions], goal, effort)
    return (cut(fact, *proofs), conjoin(*proofs)) if fact else None


def _analytic_proofs(
    ctx: Context, usable: list[Node], everything: list[Node], meaning: Meaning
) -> tuple[Fact, Fact] | None:
    if not meaning.value.free or any(var.args[2] for var in meaning.value.free):
        return None
    known, allowed = (ctx.assuming(*filter(is_arithmetic, formulas)) for formulas in (everything, usable))
    defined = ctx.session.within(BUDGETS[NORMAL], _in_parts, known, meaning.defined)
    fact = defined and ctx.session.within(BUDGETS[NORMAL], _in_parts, allowed, meaning.value)
    return (fact, defined) if fact and defined else None


def _in_parts(ctx: Context, goal: Node) -> Fact | None:
    if goal.op == "and":
        facts = list(takewhile(bool, (_in_parts(ctx, part) for part in goal.args)))
        return conjoin(*filter(None, facts)) if len(facts) == len(goal.args) else None
    if goal.op == "or":
        simplest = sorted(goal.args, key=lambda part: part.op == "and")
        found = (weaken(fact, goal) for part in simplest if (fact := _in_parts(ctx, part)))
        return next(found, None) or ctx.prove(goal, LINEAR)
    return ctx.prove(goal) or by_numbers(ctx, goal, NORMAL)


def _plainly(hypotheses: list[Node], condition: Node) -> Fact | None:
    """The condition, if it is linear and follows from the comparisons on its own atoms."""
    if condition in hypotheses:
        return assume(condition)
    if condition.op not in COMPARISONS or is_nonlinear(condition):
        return None
    atoms = set(outer_atoms(condition, ALGEBRAIC))
    return follows(
        condition,
        *[assume(h) for h in hypotheses if h.op in ("ge", "gt") and atoms.issuperset(outer_atoms(h, ALGEBRAIC))],
    )


def _needs_algebra(hypotheses: list[Node], goal: Node) -> bool:
    """Enclosures are quicker for constants, signs for very high powers, and the simplex for what is linear."""
    if not goal.free or (goal.op in COMPARISONS and max(map(len, goal.args[0].terms)) > HIGH_DEGREE):
        return False
    if is_nonlinear(goal):
        return True
    atoms = set(outer_atoms(goal, ALGEBRAIC))
    return any(
        is_algebraic(h) and is_nonlinear(h) and not atoms.isdisjoint(outer_atoms(h, ALGEBRAIC)) for h in hypotheses
    )
