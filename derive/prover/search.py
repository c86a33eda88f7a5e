"""Refuting a context: linear arithmetic, with lemmas and case splits that its solutions call for.

While the comparisons have a solution, the search adds what that solution violates: a clause to split on, the cases of
abs or max, congruence, monotonicity, or a cut between two integers. Irrelevant facts are satisfied, and cost little.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, permutations

from derive.kernel import Fact, assume, combine, discharge, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, conjuncts, eq, ge, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.aggregates.counts import counts_in_pairs, terms_below_logs, terms_below_sums
from derive.prover.aggregates.suprema import learn_suprema
from derive.prover.context import BUDGETS, LINEAR, NORMAL, TOTALS, Context, as_clause
from derive.prover.instances import instantiate_universals, instantiate_widely, settle
from derive.prover.membership import learn_membership
from derive.prover.normal_forms import Equal, learn_normal_forms, replaced
from derive.prover.products import by_products, by_products_as_written
from derive.prover.series.closed_forms import learn_closed_forms
from derive.prover.series.counting import learn_cases_of_combs, learn_signs_of_powers
from derive.prover.series.neighbours import learn_neighbours
from derive.prover.series.recurrences import learn_recurrences
from derive.prover.signs import learn_signs
from derive.prover.simplex import excluded_middle, holds
from derive.prover.structure import nodes_in

LARGE_CONTEXT = 24
MAX_DEPTH, MAX_OPEN_DEPTH, MAX_INTEGER_CUTS = 60, 12, 6


def refute(ctx: Context, effort: int, depth: int = 0) -> Fact | None:
    """Falsehood, if the context is contradictory. The context is changed."""
    while not (conflict := ctx.conflict()):
        if settle(ctx) or any(learn(ctx) for least, learn in EAGER if least <= effort):
            continue
        if effort >= NORMAL and "products as written" not in ctx.done:
            ctx.done.add("products as written")
            if falsehood := by_products_as_written(ctx):
                return falsehood
            continue
        if clause := _violated_clause(ctx):
            return _split(ctx, clause, effort, depth) if depth < MAX_DEPTH else None
        if not any(learn(ctx) for least, learn in LAZY if least <= effort):
            return _nonlinear(ctx, effort, depth) if effort >= NORMAL else None
    return conflict


def _nonlinear(ctx: Context, effort: int, depth: int) -> Fact | None:
    """Products of the facts; failing that, of the facts once the clauses that merely happen to hold are decided."""
    clause = _open_clause(ctx) if depth < MAX_OPEN_DEPTH else None
    if not clause or "deciding clauses" not in ctx.done:
        falsehood = by_products(ctx, effort)
        if falsehood or not clause:
            return falsehood
    ctx.done.add("deciding clauses")
    return _split(ctx, clause, effort, depth)


def _open_clause(ctx: Context) -> Fact | None:
    factors = {atom for m in ctx.monomials if len(m) > 1 for atom in m if atom.op != "indicator"}
    factors.update(inner for atom in ctx.atoms if atom.op in _MONOTONE for inner in (atom, *atom.args[0].atoms()))
    for clause in ctx.clauses if factors else ():
        cases = [part for case in clause.formula.args for part in conjuncts(case) if part.op in COMPARISONS]
        if any(not factors.isdisjoint(case.args[0].atoms()) for case in cases) and not any(
            case in ctx.known or ctx.entails(case) for case in clause.formula.args
        ):
            return clause
    return None


def refuted_denial(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The goal, by this search alone."""
    settle(ctx)
    if effort == LINEAR and len(ctx.known) > LARGE_CONTEXT and (fact := _among_its_own_atoms(ctx, goal)):
        return fact
    if any(atom.op in TOTALS for atom in ctx.atoms):
        learn_signs(ctx)  # Here and not in the child, so that the next goal finds it done.
    denial = negate(goal)
    falsehood = ctx.session.within(BUDGETS[effort] * ctx.session.size, refute, ctx.assuming(denial), effort)
    return falsehood and discharge(denial, falsehood)


def _among_its_own_atoms(ctx: Context, goal: Node) -> Fact | None:
    """Many goals need only cases on their own parts, which a large context would bury under other cases."""
    own = set(nodes_in(goal))
    if not any(node.op in ("indicator", "abs", "max") for node in own):
        return None
    ctx.mention(goal)
    settle(ctx)
    near = ctx.only(lambda formula: formula in own or (formula.op != "all" and own.issuperset(_atoms_of(formula))))
    falsehood = ctx.session.within(BUDGETS[LINEAR] // 4, refute, near.assuming(negate(goal)), LINEAR)
    return falsehood and discharge(negate(goal), falsehood)


def _atoms_of(formula: Node) -> list[Node]:
    if formula.op in ("and", "or"):
        return [atom for part in formula.args for atom in _atoms_of(part)]
    return formula.args[0].atoms() if formula.op in COMPARISONS else [formula]


def satisfied(ctx: Context, formula: Node) -> bool:
    """Whether the formula is known, or true in the current solution."""
    if formula.op in COMPARISONS:
        return formula in ctx.known or holds(formula.op, ctx.simplex.value(formula.args[0]))
    if formula.op in ("and", "or"):
        return (all if formula.op == "and" else any)(satisfied(ctx, part) for part in formula.args)
    return formula in ctx.known


def _violated_clause(ctx: Context) -> Fact | None:
    ctx.session.spend(len(ctx.clauses) // 3)
    violated = [clause for clause in ctx.clauses if not satisfied(ctx, clause.formula)]
    return min(reversed(violated), key=lambda clause: len(clause.formula.args), default=None)


def _split(ctx: Context, clause: Fact, effort: int, depth: int) -> Fact | None:
    denials = []
    for case in sorted(clause.formula.args, key=lambda case: case.height):
        falsehood = refute(ctx.assuming(case), effort, depth + 1)
        if falsehood is None or case not in falsehood.hypotheses:
            return falsehood
        denials.append(discharge(case, falsehood))
        if case.op != "eq":
            ctx.add(denials[-1])
    return resolve(clause, *denials)


def _atom_cases(ctx: Context) -> bool:
    added = False
    for atom, generation in list(ctx.atoms.items()):
        if atom.op in ("abs", "max", "indicator") and ("cases", atom) not in ctx.done:
            ctx.done.add(("cases", atom))
            if atom.op == "indicator":
                for value in _indicator_values(ctx, atom):
                    added |= ctx.add(as_clause(value), generation)
            else:
                added |= ctx.add(ctx.instance(f"{atom.op}_cases", **dict(zip("xy", atom.args, strict=False))))
    return added


def _indicator_products(ctx: Context) -> bool:
    """A product with an indicator in it is 0, or is the product of the other factors."""
    added = False
    for monomial in list(ctx.monomials):
        for k, atom in enumerate(monomial if len(monomial) > 1 else ()):
            if atom.op == "indicator" and (key := ("cases", monomial, k)) not in ctx.done:
                ctx.done.add(key)
                rest = o.product(map(as_poly, monomial[:k] + monomial[k + 1 :]))
                for value in _indicator_values(ctx, atom):
                    added |= ctx.add(as_clause(combine([(rest, value)])))
    return added


def _choices_in_products(ctx: Context) -> bool:
    """Once it is known which value a maximum or an absolute value takes, so is its share in each product."""
    added = False
    choices = ("greatest", "abs", "max")
    equations = [  # One that has such a product itself would make ever longer ones.
        fact
        for fact in ctx.comparisons
        if fact.formula.op == "eq"
        and not any(len(m) > 1 and atom.op in choices for m in fact.formula.args[0].terms for atom in m)
    ]
    ctx.session.spend(len(equations) * len(ctx.monomials) // 100)
    for monomial in list(ctx.monomials) if equations else ():
        for k, atom in enumerate(monomial if len(monomial) > 1 else ()):
            if atom.op in choices and not ctx.is_outer(*monomial):
                rest = o.product(map(as_poly, monomial[:k] + monomial[k + 1 :]))
                for fact in [fact for fact in equations if (atom,) in fact.formula.args[0].terms][:3]:
                    if (key := ("chosen", monomial, fact.formula)) not in ctx.done:
                        ctx.done.add(key)
                        added |= ctx.add(combine([(rest, fact)]))
    return added


def _indicator_values(ctx: Context, atom: Node) -> list[Fact]:
    facts = [ctx.instance(name, S=lambda _: atom.args[0], x=0) for name in ("indicator_true", "indicator_false")]
    return [fact for fact in facts if fact]


def _by_operator(ctx: Context) -> dict[tuple, list[Node]]:
    groups: dict[tuple, list[Node]] = {}
    for atom in ctx.atoms:
        if atom.op != "var":
            groups.setdefault((atom.op, *[arg for arg in atom.args if not isinstance(arg, Poly)]), []).append(atom)
    return groups


def _congruences(ctx: Context) -> bool:
    """Equal arguments give equal values."""
    value = ctx.simplex.value
    for atoms in _by_operator(ctx).values():
        if len(atoms) < 2:
            continue
        ctx.session.spend(len(atoms))
        alike: dict[tuple, list[Node]] = {}
        for atom in atoms:
            alike.setdefault(tuple([value(arg) for arg in atom.args if isinstance(arg, Poly)]), []).append(atom)
        for a, b in (pair for group in alike.values() for pair in combinations(group, 2)):
            if value(as_poly(a)) != value(as_poly(b)) and ("congruent", a, b) not in ctx.done:
                ctx.done.add(("congruent", a, b))
                if ctx.add(_congruence(ctx, a, b)):
                    return True
    return False


def _congruence(ctx: Context, a: Node, b: Node) -> Fact | None:
    args, steps, premises = list(a.args), [], []
    for k, (old, new) in enumerate(zip(a.args, b.args, strict=True)):
        if old != new:
            if (premise := eq(old - new)) is FALSE:
                return None

            def build(p: Poly, k: int = k) -> Poly:
                return o.BUILD[a.op](*args[:k], p, *args[k + 1 :])

            steps.append(replaced(ctx, build, old, Equal(new, assume(premise))).fact)
            args[k] = new
            premises.append(premise)
    if any(step.formula is FALSE for step in steps):
        return None
    equal = combine([(1, step) for step in steps])
    if a.op != "at":  # Splitting on whether two reals are equal seldom helps.
        return ctx.establish(equal)
    return as_clause(equal)


# For each operator: the lemmas that carry "x <= y" and "x < y" to its values, and whether they keep the order.
_MONOTONE = {"exp": 1, "log": 1, "sqrt": 1, "inverse": -1}


def _monotonicity(ctx: Context) -> bool:
    value, added = ctx.simplex.value, False
    for (op, *_), atoms in _by_operator(ctx).items():
        if op in _MONOTONE:
            ctx.session.spend(len(atoms) ** 2 // 2)
            for a, b in permutations(atoms, 2):
                x, y = a.args[0], b.args[0]
                gap, rise = value(y - x), value(as_poly(b) - as_poly(a)) * _MONOTONE[op]
                if gap >= 0 and (rise < 0 or (rise == 0 and gap > 0)):
                    name = f"{op}_monotone" if rise < 0 else f"{op}_strictly_monotone"
                    if (name, a, b) not in ctx.done:
                        ctx.done.add((name, a, b))
                        added |= ctx.add(_guarded(ctx, ctx.instance(name, x=x, y=y), y - x))
    return added


def _guarded(ctx: Context, instance: Fact | None, gap: Poly) -> Fact | None:
    """The lemma as a clause on the order of its arguments, if its other premises hold."""
    if instance is None:
        return None
    for premise in [h for h in instance.hypotheses if h in (ge(gap), o.BUILD["gt"](gap))]:
        ctx.add(ctx.prove(premise))
        instance = discharge(premise, instance)
    return ctx.establish(instance)


def _tangents(ctx: Context) -> bool:
    added = False
    for atom in list(ctx.atoms):
        if atom.op in ("exp", "log") and ("tangent", atom) not in ctx.done:
            ctx.done.add(("tangent", atom))
            added |= ctx.add(ctx.rule(f"{atom.op}_tangent", x=atom.args[0]))
    return added


def _integer_cuts(ctx: Context) -> bool:
    cuts = next((k for k in range(MAX_INTEGER_CUTS) if ("cut", k) not in ctx.done), None)
    for monomial in ctx.monomials if cuts is not None else ():
        if len(monomial) == 1 and monomial[0].integer:
            value = ctx.simplex.value(p := as_poly(monomial[0]))
            if value.denominator != 1:
                ctx.done.add(("cut", cuts))
                return ctx.add(excluded_middle(ge(p - (value.numerator // value.denominator + 1))))
    return False


def _reach_further(ctx: Context) -> bool:
    if ctx.reach >= 2 or not ctx.universals:
        return False
    ctx.reach = 2
    instantiate_universals(ctx)
    return True


# Steps that add facts, each with the least effort that allows it. The eager ones run before any split.
Learner = Callable[[Context], bool]
EAGER: list[tuple[int, Learner]] = [(LINEAR, learn_signs), (NORMAL, learn_normal_forms)]
LAZY: list[tuple[int, Learner]] = [
    (LINEAR, _atom_cases),
    (LINEAR, _indicator_products),
    (LINEAR, lambda ctx: learn_signs(ctx, again=True)),
    (LINEAR, _integer_cuts),
    (LINEAR, _congruences),
    (LINEAR, learn_membership),
    (LINEAR, _monotonicity),
    (NORMAL, lambda ctx: learn_normal_forms(ctx, again=True)),
    (NORMAL, _choices_in_products),
    (NORMAL, lambda ctx: learn_signs(ctx, again=True, means=True)),
    (NORMAL, learn_neighbours),
    (NORMAL, learn_closed_forms),
    (NORMAL, learn_recurrences),
    (NORMAL, learn_signs_of_powers),
    (NORMAL, learn_cases_of_combs),
    (NORMAL, _tangents),
    (NORMAL, learn_suprema),
    (NORMAL, terms_below_logs),
    (NORMAL, terms_below_sums),
    (NORMAL, counts_in_pairs),
    (NORMAL, instantiate_widely),
    (NORMAL + 1, _reach_further),
]
