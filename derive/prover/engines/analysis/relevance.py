"""Which of a context's facts bear on a goal. Its `leaves` are the terms that will become plain variables."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, conjuncts, eq, ge, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.simplex import excluded_middle
from derive.prover.core.structure import values_of
from derive.prover.engines.analysis.shapes import ELEMENTARY, leaves, line, outer_atoms, transcendentals

MAX_LEAVES, MAX_HYPOTHESES, MAX_RINGS = 12, 30, 4
_DOMAINS = {"log": "gt", "sqrt": "ge", "inverse": "ne"}


def rings(ctx: Context, p: Poly) -> Iterator[tuple[list[Node], list[Fact]]]:
    """Growing sets of leaves, from those of p on, each with the facts that are about those alone."""
    settle(ctx)
    names, comparisons = dict.fromkeys(leaves(p)), {fact: leaves(fact.formula.args[0]) for fact in _comparisons(ctx)}
    ctx.session.spend(len(comparisons) // 2)
    for ring in range(MAX_RINGS):
        if len(names) > MAX_LEAVES:
            return
        facts = [fact for fact, own in comparisons.items() if own and all(atom in names for atom in own)]
        yield list(names), _tidied(ctx, [*facts, *[fact for atom in names for fact in _range(ctx, as_poly(atom))]], p)
        if ring == 0:
            _drop_idle(comparisons, names)
        more = [atom for own in comparisons.values() if not names.keys().isdisjoint(own) for atom in own]
        if names.keys() >= set(more):
            return
        names.update(dict.fromkeys(more))


def _comparisons(ctx: Context) -> Iterator[Fact]:
    """The comparisons in normal form, without the signs and normal forms that the prover has added itself."""
    for formula, known in list(ctx.known.items()):
        if formula.op in COMPARISONS and ("not a definition", formula) not in ctx.done and not _is_derived_sign(known):
            fact = known if formula.op == "ne" else simplified_fact(ctx, known)
            if fact.formula.op in COMPARISONS:
                yield fact


def _is_derived_sign(fact: Fact) -> bool:
    p = fact.formula.args[0]
    monomials = [monomial for monomial in p.terms if monomial]
    if fact.formula in fact.hypotheses or len(monomials) != 1:
        return False
    if len(monomials[0]) == 1 and monomials[0][0].op not in ELEMENTARY:
        return not fact.hypotheses
    return all(h.op in COMPARISONS for h in fact.hypotheses) or (len(monomials[0]) > 1 and () not in p.terms)


def _drop_idle(comparisons: dict[Fact, list[Node]], wanted: dict[Node, None]) -> None:
    """Drop the bounds on a leaf that is bounded from one side only: they say nothing of the other leaves."""
    pulls: dict[Node, set[int]] = {}
    for fact, own in comparisons.items():
        for atom in own:
            found = line(fact.formula.args[0], atom) if fact.formula.op in ("ge", "gt") else None
            slope = (found and found[0].value) or 0
            pulls.setdefault(atom, set()).add((slope > 0) - (slope < 0))
    idle = {atom for atom, ways in pulls.items() if ways in ({1}, {-1}) and atom not in wanted}
    for fact in [fact for fact, own in comparisons.items() if not idle.isdisjoint(own)]:
        del comparisons[fact]


def _range(ctx: Context, p: Poly) -> Iterator[Fact]:
    """How p stands to 0 and 1, where that is evident, or the one integer that it can be."""
    if p.integer and (level := ctx.simplex.value(p)).denominator == 1 and (pinned := ctx.entails(eq(p - level))):
        yield pinned
        return
    for options in ((ge(p - ONE), gt(p), ge(p)), (gt(-p), ge(-p), gt(ONE - p), ge(ONE - p))):
        if fact := next(filter(None, map(ctx.prove, options)), None):
            yield fact


def _tidied(ctx: Context, facts: list[Fact], p: Poly) -> list[Fact]:
    """The facts and what makes p defined, the simplest first, each taken apart as far as it goes."""
    domains = (o.BUILD[_DOMAINS[atom.op]](atom.args[0]) for atom in outer_atoms(p) if atom.op in _DOMAINS and atom.free)
    waiting, found = [*facts, *filter(None, map(ctx.prove, domains))], dict[Node, Fact]()
    for fact in waiting:
        if parts := _taken_apart(ctx, fact.formula):
            waiting += parts
        elif fact.formula.op in COMPARISONS:
            found.setdefault(fact.formula, fact)
    return [found[formula] for formula in sorted(found, key=_intricacy)[:MAX_HYPOTHESES]]


def _intricacy(formula: Node) -> tuple:
    """Of two bounds on one term, the stronger comes first."""
    p, op = formula.args[0], formula.op
    return op != "eq", len(outer_atoms(p)), op == "ne", sum(map(len, p.terms)), p.terms.get((), 0), op != "gt"


def _taken_apart(ctx: Context, formula: Node) -> list[Fact] | None:
    """An equation that gives no leaf, as two inequalities; an upper bound on abs or max, as one on each case."""
    p = formula.args[0] if formula.args else ONE
    if formula.op == "eq" and transcendentals(p) and not any(line(p, atom) for atom in leaves(p)):
        return [side for goal in (ge(p), ge(-p)) if (side := ctx.prove(goal))]
    for monomial, c in p.terms.items() if formula.op in ("ge", "gt") else ():
        if c < 0 and len(monomial) == 1 and (atom := monomial[0]).op in ("abs", "max"):
            options = values_of(atom)
            rest = p - as_poly(atom) * c
            parts = [part for option in options if (part := ctx.prove(o.BUILD[formula.op](rest + option * c)))]
            return parts if len(parts) == len(options) else None
    return None


def alternatives(ctx: Context, p: Poly, names: list[Node]) -> Fact | None:
    """An open disjunction among the hypotheses that is about these leaves alone, or the cases of an indicator in p."""
    for clause in ctx.clauses:
        cases = clause.formula.args
        if any(h.op != "ne" for h in clause.hypotheses) and not any(case in ctx.known for case in cases):
            parts = [part for case in cases for part in conjuncts(case)]
            if all(part.op in COMPARISONS and set(leaves(part.args[0])) <= set(names) for part in parts):
                return clause
    test = next((atom.args[0] for atom in leaves(p) if atom.op == "indicator"), None)
    return excluded_middle(test) if test and test.op in COMPARISONS else None
