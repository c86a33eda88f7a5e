"""Means from laws: of a variable with a few values, of a random index, and of two variables with one distribution."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial

from derive.kernel import TRUTH, Fact, combine, congruence
from derive.kernel import operators as o
from derive.kernel.formulas import conjuncts, eq
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, by_key, variable
from derive.prover.core.context import LINEAR, NORMAL, Context, by_cases
from derive.prover.core.families import members_in, share_a_family
from derive.prover.core.instances import settle
from derive.prover.core.moves import Estimate, at_hand, cancelled
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.outcomes import AtOutcome, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.structure import is_chance, is_closed, nodes_in, nodes_of, root_in, varying_part
from derive.prover.core.totals import MEAN, RangeSum, swapped
from derive.prover.theories.probability.choices import choices_in, options_of, shape_of
from derive.prover.theories.probability.events import means_in
from derive.prover.theories.probability.independence import has_independence


def mean_from_law(ctx: Context, at: AtOutcome, body: Poly) -> Fact | None:
    """The normal form of the mean of a function of variables that have a few values, or of one index with a law."""
    atoms = members_in(body, at.var)
    if not atoms or not all(map(is_closed, atoms)):
        return None
    if all(map(partial(_few_values, at), atoms)) and all(atom.op in ("at", "indicator") for atom in body.atoms()):
        return next((fact for atom in atoms if (fact := _by_values(ctx, at, body, atom))), None)
    for atom in (atom for atom in body.atoms() if atom.op == "at" and _is_a_switch(ctx, atom)):
        if _few_values(at, atom):
            return _by_values(ctx, at, body, atom)
    if len(atoms) == 1 and any(not is_closed(value) for value in _levels(atoms[0], *ctx.assumed, *ctx.atoms)):
        return _by_index(ctx, at, body, atoms[0])
    return None


def _is_a_switch(ctx: Context, atom: Node) -> bool:
    """Whether some other variable's mean is taken where this one has a value, as it is given that event."""
    means = (node for term in (*ctx.assumed, *ctx.atoms) for node in nodes_in(term) if node.op == "E")
    return any(not is_chance(mean) and _levels(atom, mean) for mean in means if atom.args[0] in mean.free)


def by_laws(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A mean, split by the value of one variable."""
    for mean in means_in(ctx, p):
        at = usual_outcome(ctx)
        body = o.apply(mean.args[0], as_poly(at.var))
        atoms = [atom for atom in choices_in(at, body) if atom.op == "at"]
        atoms += [atom for atom in _splitting(ctx, at, body) if atom not in atoms]
        facts = [_by_values(ctx, at, body, a) if _few_values(at, a) else _by_index(ctx, at, body, a) for a in atoms[:3]]
        for fact in filter(None, facts):
            if fact.formula.op == "eq":
                cost = 0.5 if has_independence(ctx) else 1.0
                yield from cancelled(ctx, p, fact.formula.args[0], as_poly(mean), at_hand(fact), cost, "law", True)


def _splitting(ctx: Context, at: AtOutcome, body: Poly) -> Iterator[Node]:
    """The random indices at each of whose values a hypothesis speaks of the mean."""
    means = (node for formula in ctx.assumed if formula.op == "all" for node in nodes_in(formula) if node.op == "E")
    for mean in (mean for mean in means if share_a_family(mean, body)):
        for family in (var for var in sorted(mean.free - body.free, key=by_key) if var.integer and var.args[2] == 1):
            if _levels(index := o.at(family, as_poly(at.var)).atoms()[0], mean):
                yield index


def total_probabilities(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """The probabilities of the values of a random index add up to 1."""
    terms = (goal, *ctx.assumed)
    atoms = (node for term in terms for node in nodes_in(term) if node.op == "at" and len(node.args) == 2)
    for atom in {atom.args[0]: atom for atom in atoms if not all(map(is_closed, _levels(atom, *terms)))}.values():
        at = usual_outcome(ctx)
        index = o.at(atom.args[0], as_poly(at.var)).atoms()[0]
        yield (fact := _by_index(ctx, at, ONE, index)) and simplified_fact(ctx, fact)


def _levels(atom: Node, *terms: Node) -> list[Poly]:
    """The values at which the terms speak of the probability that a member of the atom's family has one."""
    bodies = (mean.args[0].args[1] for term in terms for mean in nodes_in(term) if mean.op == "E")
    tests = (a.args[0] for body in bodies for a in body.atoms() if a.op == "indicator" and a.args[0].op == "eq")
    return [
        as_poly(member) - test.args[0] * (1 / c)
        for test in tests
        for member in test.args[0].atoms()
        if member.op == "at" and member.args[0] is atom.args[0] and len(member.args[-1].free) == 1
        if (c := test.args[0].terms.get((member,)))
        and len(varying_part(test.args[0], *member.args[-1].free).terms) == 1
    ]


def _few_values(at: AtOutcome, atom: Node) -> tuple[Fact, list[Poly]] | None:
    """A clause that gives the atom one of a few fixed values, and those."""
    at.ctx.mention(as_poly(atom))
    settle(at.ctx)
    for clause in at.ctx.clauses:
        gaps = [next((c.args[0] for c in conjuncts(case) if c.op == "eq"), ZERO) for case in clause.formula.args]
        if all(list(varying_part(gap, at.var).terms) == [(atom,)] for gap in gaps):
            return clause, [root_in(gap, atom) for gap in gaps]
    return None


def _by_values(ctx: Context, at: AtOutcome, body: Poly, atom: Node) -> Fact | None:
    """In the probabilities that the hypotheses speak of; if there are none, two values leave the atom's own mean."""
    (clause, values), x = _few_values(at, atom) or (TRUTH, []), as_poly(atom)
    spoken, shape = _levels(atom, *ctx.assumed), shape_of(ctx, body, atom)
    asked = [value for value in _levels(atom, *ctx.atoms) if value.value is None]
    base, *others = sorted(values, key=lambda value: (value in spoken, value in asked, value.value or 0))
    shares = [o.indicator(eq(x - value)) for value in others]
    if len(others) == 1 and others[0] not in spoken and (width := (others[0] - base).value):
        shares = [(x - base) * (1 / width)]
    steps = (
        share * (o.apply(shape, value) - o.apply(shape, base)) for share, value in zip(shares, others, strict=True)
    )
    goal = eq(gap := body - sum(steps, o.apply(shape, base)))

    def in_case(case: Node) -> Fact | None:
        on, value, at_value = at.ctx.assuming(case), values[clause.formula.args.index(case)], shape_of(ctx, gap, atom)
        equal, zero = on.prove(eq(x - value)), on.prove(eq(o.apply(at_value, value)), NORMAL)
        return equal and zero and follows(goal, congruence(at_value, x, value, equal), zero)

    return MEAN.lift(ctx, by_cases(clause, goal, in_case), gap) if gap.terms else None


def _by_index(ctx: Context, at: AtOutcome, body: Poly, atom: Node) -> Fact | None:
    tests = (factor.args[0] for factor in body.atoms() if factor.op == "indicator" and factor.args[0].op == "eq")
    if any(list(varying_part(test.args[0], at.var).terms) == [(atom,)] for test in tests):
        return None
    if not (found := options_of(at, atom)):
        return None
    (lo, hi, _, _, witness), shape, index = found, shape_of(ctx, body, atom), ctx.session.fresh(integer=True)
    fact = MEAN.lift(ctx, at.ctx.rule("sum_by_value", LINEAR, a=lo, b=hi, j=witness, x=atom, g=shape))
    term = o.indicator(eq(as_poly(atom) - as_poly(index))) * o.apply(shape, as_poly(index))
    exchanged = swapped(ctx, MEAN, at.var, RangeSum((lo, hi)), index, term)
    return fact and exchanged and combine([(1, fact), (1, exchanged)])


@lru_cache(maxsize=2_000)
def stated_law(formula: Node, closed: bool = True) -> tuple[Node, Node] | None:
    """(x, y), if the formula says that they have one law."""
    if formula.op != "all" or formula.args[0].args[0].integer or (closed and not is_closed(formula)):
        return None
    level, outcome = (variable(name, serial=1) for name in ("#level", "#outcome"))
    body = o.apply(formula.args[0], as_poly(level))
    terms = sorted(body.args[0].terms.items(), key=lambda term: -term[1]) if body.op == "eq" else []
    if [c for _, c in terms] != [1, -1] or not all(len(m) == 1 and m[0].op == "E" for m, _ in terms):
        return None
    events = [o.apply(m[0].args[0], as_poly(outcome)).atom for m, _ in terms]
    gaps = [e.args[0].args[0] for e in events if e and e.op == "indicator" and e.args[0].op == "ge"]
    sides = [root_in(gap, level) for gap in gaps if gap.terms.get((level,), 0) > 0]
    if len(sides) != 2 or any(level in side.free for side in sides):
        return None
    return o.function(outcome, sides[0]), o.function(outcome, sides[1])


@lru_cache(maxsize=2_000)
def says_identical(formula: Node) -> bool:
    return any(stated_law(node, closed=False) for node in nodes_of(formula, "all"))
