"""What the search adds to a context whose comparisons still have a solution."""

from __future__ import annotations

from itertools import combinations, permutations

from derive.kernel import Fact, assume, combine, congruence, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, eq, ge, gt
from derive.kernel.nodes import Monomial, Node, Poly, as_poly
from derive.prover.core.cases import cases_of, indicator_values
from derive.prover.core.context import QUICK, Context, as_clause, with_proofs
from derive.prover.core.instances import instantiate_universals
from derive.prover.core.normal_forms import Equal, replaced
from derive.prover.core.simplex import excluded_middle
from derive.prover.core.state import Marks

MAX_INTEGER_CUTS = 6
ORDERED = ("exp", "log", "sqrt", "inverse")  # The operators whose values are compared in pairs.
_SPLIT: Marks[tuple[Node, Monomial]] = Marks()
_PAIRED: Marks[tuple[str, Node, Node]] = Marks()
_LEARNED: Marks[Node] = Marks()
_CUTS: Marks[int] = Marks()


def learn_atom_cases(ctx: Context) -> bool:
    added = False
    for atom, generation in list(ctx.atoms.items()):
        if atom.op in ("abs", "max", "indicator") and _SPLIT.add(ctx, (atom, ())):
            if atom.op == "indicator":
                for value in indicator_values(ctx, atom.args[0]).values():
                    added |= ctx.add(as_clause(value), generation)
            else:
                added |= ctx.add(cases_of(ctx, atom))
    return added


def learn_indicator_products(ctx: Context) -> bool:
    """A product with an indicator in it is 0, or is the product of the other factors."""
    added = False
    for monomial in list(ctx.monomials):
        for k, atom in enumerate(monomial if len(monomial) > 1 else ()):
            if atom.op == "indicator" and _SPLIT.add(ctx, (atom, monomial)):
                rest = o.product(map(as_poly, monomial[:k] + monomial[k + 1 :]))
                for value in indicator_values(ctx, atom.args[0]).values():
                    added |= ctx.add(as_clause(combine([(rest, value)])))
    return added


def learn_choices_in_products(ctx: Context) -> bool:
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
                    if _SPLIT.add(ctx, (fact.formula, monomial)):
                        added |= ctx.add(combine([(rest, fact)]))
    return added


def _by_operator(ctx: Context) -> dict[tuple, list[Node]]:
    groups: dict[tuple, list[Node]] = {}
    for atom in ctx.atoms:
        if atom.op != "var":
            groups.setdefault((atom.op, *[arg for arg in atom.args if not isinstance(arg, Poly)]), []).append(atom)
    return groups


def learn_congruences(ctx: Context) -> bool:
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
            if (
                value(as_poly(a)) != value(as_poly(b))
                and _PAIRED.add(ctx, ("", a, b))
                and ctx.add(_congruence(ctx, a, b))
            ):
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
        return with_proofs(ctx, equal, effort=QUICK)
    return as_clause(equal)


def learn_orders(ctx: Context) -> bool:
    """The monotone lemmas, for the pairs of atoms at which the solution breaks them."""
    value, added = ctx.simplex.value, False
    for (op, *_), atoms in _by_operator(ctx).items():
        triggers = ctx.knowledge.lemmas.triggers("monotone", op) if op in ORDERED and len(atoms) > 1 else ()
        ctx.session.spend(len(atoms) ** 2 // 2 if triggers else 0)
        for a, b in permutations(atoms, 2) if triggers else ():
            x, y = a.args[0], b.args[0]
            gap, rise = value(y - x), value(as_poly(b) - as_poly(a)) * triggers[0].side
            if gap >= 0 and (rise < 0 or (rise == 0 and gap > 0)):
                for name in (t.name for t in triggers if (t.conclusion.op == "gt") == (rise == 0)):
                    if _PAIRED.add(ctx, (name, a, b)):
                        added |= ctx.add(_guarded(ctx, ctx.instance(name, x=x, y=y), y - x))
    return added


def _guarded(ctx: Context, instance: Fact | None, gap: Poly) -> Fact | None:
    """The lemma as a clause on the order of its arguments, if its other premises hold."""
    if instance is None:
        return None
    for premise in [h for h in instance.hypotheses if h in (ge(gap), gt(gap))]:
        ctx.add(ctx.prove(premise))
        instance = discharge(premise, instance)
    return with_proofs(ctx, instance, effort=QUICK)


def learn_lemmas(ctx: Context) -> bool:
    """The lemmas that ask to be added wherever their term occurs."""
    added = False
    for atom in [atom for atom in ctx.atoms if ctx.knowledge.lemmas.triggers("learn", atom.op)]:
        if _LEARNED.add(ctx, atom):
            for name, values in ctx.knowledge.lemmas.find("learn", atom):
                added |= ctx.add(fact := ctx.rule(name, **values), int(bool(fact and fact.formula.op == "all")))
    return added


def learn_integer_cuts(ctx: Context) -> bool:
    cuts = next((k for k in range(MAX_INTEGER_CUTS) if not _CUTS.has(ctx, k)), None)
    if cuts is None:
        return False
    for monomial in ctx.monomials:
        if len(monomial) == 1 and monomial[0].integer:
            value = ctx.simplex.value(p := as_poly(monomial[0]))
            if value.denominator != 1:
                _CUTS.add(ctx, cuts)
                return ctx.add(excluded_middle(ge(p - (value.numerator // value.denominator + 1))))
    return False


def reach_further(ctx: Context) -> bool:
    if ctx.reach >= 2 or not ctx.universals:
        return False
    ctx.reach = 2
    instantiate_universals(ctx)
    return True


def learn_membership(ctx: Context) -> bool:
    """Where the current solution makes a member and a non-member equal, add that they differ."""
    members = [formula for formula in ctx.known if formula.op == "member" and len(formula.args) == 2]
    others = [formula.args[0] for formula in ctx.known if formula.op == "not"] if members else []
    for (group, x), other in ((member.args, other) for member in members for other in others):
        if other.op == "member" and other.args[0] is group and not ctx.simplex.value(x - other.args[1]):
            y, hole = other.args[1], ctx.session.fresh()
            if (equal := eq(x - y)) is not FALSE:
                belongs = o.function(hole, o.BUILD["member"](group, as_poly(hole)))
                if ctx.add(discharge(equal, congruence(belongs, x, y, assume(equal)))):
                    return True
    return False
