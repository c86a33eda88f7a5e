"""What the search adds to a context whose comparisons still have a solution."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, permutations

from derive.kernel import Fact, assume, combine, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, eq, ge
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, as_clause
from derive.prover.core.instances import instantiate_universals, instantiate_widely
from derive.prover.core.membership import learn_membership
from derive.prover.core.normal_forms import Equal, learn_normal_forms, replaced
from derive.prover.core.signs import learn_signs
from derive.prover.core.simplex import excluded_middle
from derive.prover.theories.counting.normal_forms import learn_cases_of_combs, learn_signs_of_powers
from derive.prover.theories.extrema.suprema import learn_suprema
from derive.prover.theories.sequences.closed_forms import learn_closed_forms
from derive.prover.theories.sequences.neighbours import learn_neighbours
from derive.prover.theories.sequences.recurrences import learn_recurrences
from derive.prover.theories.sums.counts import counts_in_pairs, terms_below_logs, terms_below_sums
from derive.prover.theories.sums.rearranging import learn_rearrangements

MAX_INTEGER_CUTS = 6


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
MONOTONE = {"exp": 1, "log": 1, "sqrt": 1, "inverse": -1}


def _monotonicity(ctx: Context) -> bool:
    value, added = ctx.simplex.value, False
    for (op, *_), atoms in _by_operator(ctx).items():
        if op in MONOTONE:
            ctx.session.spend(len(atoms) ** 2 // 2)
            for a, b in permutations(atoms, 2):
                x, y = a.args[0], b.args[0]
                gap, rise = value(y - x), value(as_poly(b) - as_poly(a)) * MONOTONE[op]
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
    (NORMAL, learn_rearrangements),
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
