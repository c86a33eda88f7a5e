"""Normal forms that hold under conditions: the simplifier.

It cancels x/x and sqrt(x)**2, expands logarithms and roots of products, turns powers into exponentials, decides
abs, max and indicators where signs allow, unfolds definitions, and does all this inside sums and expectations.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine, congruence, cut
from derive.kernel import operators as o
from derive.kernel.formulas import negate
from derive.kernel.nodes import ONE, Monomial, Node, Poly, as_poly, linear
from derive.prover.core.context import Context, for_all
from derive.prover.core.instances import settle
from derive.prover.core.outcomes import usual_outcome
from derive.prover.core.structure import common_factor, divide, nodes_in, poly_of, quotient
from derive.prover.core.totals import MEAN
from derive.prover.theories.counting.normal_forms import of_comb, of_power
from derive.prover.theories.probability.independence import mean_normal_form
from derive.prover.theories.probability.laws import mean_from_table

MAX_TRIAL_DIVISOR, MAX_FACTORED = 200, 2**34  # Each prime factor costs a level of recursion.


class Equal(NamedTuple):
    """`fact` says that the old polynomial minus `poly` is 0."""

    poly: Poly
    fact: Fact

    def then(self, step: Callable[[Poly], Equal]) -> Equal:
        after = step(self.poly)
        return self if after.fact is TRUTH else Equal(after.poly, combine([(1, self.fact), (1, after.fact)]))


def solved_for(atom: Node | Monomial, fact: Fact | None) -> Equal | None:
    """An equation as a rewriting of the atom or monomial, if that is one of its terms."""
    monomial = (atom,) if isinstance(atom, Node) else atom
    if fact is None or fact.formula.op != "eq" or not (coefficient := fact.formula.args[0].terms.get(monomial)):
        return None
    scaled = fact if coefficient == 1 else combine([(1 / coefficient, fact)])
    return Equal(poly_of(monomial) - scaled.formula.args[0], scaled)


def simplify(ctx: Context, p: Poly) -> Equal:
    ctx.mention(p)
    settle(ctx)
    steps = [(c, monomial, _of_monomial(ctx, monomial)) for monomial, c in p.terms.items()]
    if not any(step for _, _, step in steps):
        return Equal(p, TRUTH)
    poly = linear([(c, step.poly if step else poly_of(monomial)) for c, monomial, step in steps])
    return Equal(poly, combine([(c, step.fact) for c, _, step in steps if step]))


def simplified_fact(ctx: Context, fact: Fact) -> Fact:
    """A comparison (ge, gt or eq) in normal form."""
    step = simplify(ctx, fact.formula.args[0])
    return fact if step.fact is TRUTH else combine([(1, fact), (-1, step.fact)])


def learn_normal_forms(ctx: Context, again: bool = False) -> bool:
    """Add that each new monomial equals its normal form, or each `again`, with what is known by now."""
    added = False
    for monomial in list(ctx.monomials):
        if (again or ("normal", monomial) not in ctx.done) and not ctx.is_outer(*monomial):
            ctx.done.add(("normal", monomial))
            if step := _of_monomial(ctx, monomial):
                added |= _learn(ctx, step)
    return added


def _learn(ctx: Context, step: Equal) -> bool:
    ctx.done.add(("not a definition", step.fact.formula))
    return ctx.add(step.fact)


def _of_monomial(ctx: Context, monomial: Monomial) -> Equal | None:
    return ctx.remembered(("normal", monomial), _rewritten, monomial)


def _rewritten(ctx: Context, monomial: Monomial) -> Equal | None:
    ctx.session.spend(2)
    step = _of_atom(ctx, monomial[0]) if len(monomial) == 1 else _of_product(ctx, monomial)
    step = step and step.then(lambda p: simplify(ctx, p))
    return step if step and step.fact.formula.op == "eq" else None


def _within(monomial: Monomial, part: Monomial, step: Equal | None) -> Equal | None:
    if step is None or (rest := quotient(monomial, part)) is None:
        return None
    return Equal(poly_of(rest) * step.poly, combine([(poly_of(rest), step.fact)]))


def _of_product(ctx: Context, monomial: Monomial) -> Equal | None:
    for atom in monomial:
        if atom.op == "inverse" and (lead := next(iter(atom.args[0].terms))) and quotient(monomial, lead) is not None:
            part = next(iter((poly_of(lead) * as_poly(atom)).terms))
            if step := _within(monomial, part, solved_for(part, ctx.rule("inverse", x=atom.args[0]))):
                return step
        elif atom.op in ("sqrt", "abs", "at") and monomial.count(atom) > 1:
            fact = _of_two_values(ctx, atom) if atom.op == "at" else ctx.rule(f"{atom.op}_square", x=atom.args[0])
            if step := _within(monomial, (atom, atom), solved_for((atom, atom), fact)):
                return step
    for atom in monomial:
        if step := _of_monomial(ctx, (atom,)):
            return _within(monomial, (atom,), step)
    return None


def _of_two_values(ctx: Context, atom: Node) -> Fact | None:
    """The square of a sign or of a coin is linear in it."""
    for clause in ctx.clauses:
        cases = [case.args[0] for case in clause.formula.args if case.op == "eq"]
        if len(clause.formula.args) == len(cases) == 2 and all(case.atoms() == [atom] for case in cases):
            return ctx.rule("one_factor_zero", x=cases[0], y=cases[1])
    return None


def _of_atom(ctx: Context, atom: Node) -> Equal | None:
    if definition := definitions(ctx).get(atom):
        return definition
    if atom.op == "var":
        return None
    if step := _of_arguments(ctx, atom):
        return step
    rule = RULES.get(atom.op)
    return rule and solved_for(atom, ctx.about(atom, rule, *atom.args))


def replaced(ctx: Context, build: Callable[[Poly], Poly], old: Poly, step: Equal) -> Equal:
    """build(old), rewritten by a step for `old`."""
    hole = ctx.session.fresh(old.integer and step.poly.integer)
    return Equal(build(step.poly), congruence(o.function(hole, build(as_poly(hole))), old, step.poly, step.fact))


def _of_arguments(ctx: Context, atom: Node) -> Equal | None:
    inside = atom.op == "indicator" and atom.args[0].op in ("ge", "eq")
    node = atom.args[0] if inside else atom
    for k, argument in enumerate(node.args):
        if isinstance(argument, Poly) and (step := simplify(ctx, argument)).fact is not TRUTH:
            _learn(ctx, step)  # What is known of the old argument then carries over.

            def build(p: Poly, k: int = k) -> Poly:
                built = o.BUILD[node.op](*node.args[:k], p, *node.args[k + 1 :])
                return o.indicator(built) if inside else built

            return solved_for(atom, replaced(ctx, build, argument, step).fact)
    return None


def definitions(ctx: Context) -> dict[Node, Equal]:
    """The equations that give a name, a family's member, a sum or an expectation in other terms, with no cycle."""
    count, table = ctx.memo.get("definitions", (0, {}))
    for fact in ctx.comparisons[count:]:
        if fact.formula.op == "eq" and ("not a definition", fact.formula) not in ctx.done:
            _define(table, fact)
    ctx.memo["definitions"] = len(ctx.comparisons), table
    return table


def _define(table: dict[Node, Equal], fact: Fact) -> None:
    p = fact.formula.args[0]
    lone = [m[0] for m in p.terms if len(m) == 1]
    ranks = {"var": 0, "at": 1} | (dict.fromkeys(("sum", "E"), 2) if len(p.terms) <= 1 + (() in p.terms) else {})
    if len(lone) == len(p.terms) == 2 and any(hypothesis.op == "all" for hypothesis in fact.hypotheses):
        ranks["E"] = -1  # Many means share one value, which is then the simpler term.
    candidates = sorted((a for a in lone if a.op in ranks), key=lambda a: (ranks[a.op], a.integer))
    # Of x[i] == y, for an arbitrary i, it is x[i] that is defined.
    newest = max(p.free, key=lambda var: var.args[1], default=None)
    varying = [atom for atom in p.atoms() if newest and newest.args[1] and newest in atom.free]
    if len(varying) == 1 and varying[0] in lone and varying[0].op in ("at", "E"):
        candidates.insert(0, varying[0])
    for a, b in permutations([atom for atom in lone if atom.op == "sum"], 2):
        if a.args[::2] == b.args[::2] and ((a.args[1] - b.args[1]).value or 0) > 0:
            candidates.insert(0, a)  # A longer sum, by a shorter one and its last terms.
    for atom in (atom for atom in candidates if atom not in table):
        step = solved_for(atom, fact)
        if step and (step.poly.integer or not atom.integer) and not _reaches(table, step.poly, atom):
            table[atom] = step
            return


def _reaches(table: dict[Node, Equal], p: Poly, atom: Node) -> bool:
    """Whether unfolding p can bring the atom back, or another member of its family under a binder."""
    for node in nodes_in(p):
        if node is atom or (node.op == "function" and atom.op == "at" and atom.args[0] in node.free):
            return True
        if node in table and _reaches(table, table[node].poly, atom):
            return True
    return False


def _factors(p: Poly) -> tuple[Poly, Poly] | None:
    """p as a product of a prime or an atom, and the rest."""
    content = abs(o.primitive(p)[0]) if p.terms else 1
    for whole, build in ((content.numerator, as_poly), (content.denominator, lambda k: o.inverse(as_poly(k)))):
        if whole > 1:
            divisors = range(2, MAX_TRIAL_DIVISOR) if whole < MAX_FACTORED else ()
            factor = build(next((k for k in divisors if whole % k == 0), whole))
            return (factor, p * o.inverse(factor)) if p != factor else None
    if p.terms and not p.atom and (shared := common_factor(p)):
        return as_poly(shared[0]), divide(p, shared[:1])[0]
    return None


def _reciprocal_of(p: Poly) -> Poly | None:
    if p.value is not None:
        return o.inverse(p) if 0 < p.value < 1 else None
    return p.atom.args[0] if p.atom and p.atom.op == "inverse" else None


def _of_log(ctx: Context, x: Poly) -> Fact | None:
    if pair := _factors(x):
        return ctx.rule("log_product", x=pair[0], y=pair[1])
    if denominator := _reciprocal_of(x):
        return ctx.rule("log_inverse", x=denominator)
    return ctx.rule("log_sqrt", x=x.atom.args[0]) if x.atom and x.atom.op == "sqrt" else None


def _of_sqrt(ctx: Context, x: Poly) -> Fact | None:
    if len(x.terms) == 1 and (twice := [a for a in x.atoms() if next(iter(x.terms)).count(a) > 1]):
        root = as_poly(twice[0])
        rest = divide(x, (twice[0], twice[0]))[0]
        return ctx.rule("sqrt_of_square", x=root) if rest == ONE else ctx.rule("sqrt_product", x=root * root, y=rest)
    if pair := _factors(x):
        return ctx.rule("sqrt_product", x=pair[0], y=pair[1]) or ctx.rule("sqrt_product", x=pair[1], y=pair[0])
    if denominator := _reciprocal_of(x):
        return ctx.rule("sqrt_inverse", x=denominator)
    return ctx.rule("sqrt_exp", x=x.atom.args[0]) if x.atom and x.atom.op == "exp" else None


def _of_exp(ctx: Context, x: Poly) -> Fact | None:
    """Whole multiples of a logarithm come out of the exponent as a power, and a half as a root."""
    for monomial, c in x.terms.items():
        if len(monomial) == 1 and monomial[0].op == "log" and c.denominator <= 2 and abs(c) <= o.MAX_EXPONENT:
            name, share = ("exp_half_log", c / abs(c.numerator)) if c.denominator == 2 else ("exp_log", c / abs(c))
            if share < 0:
                name, share = ("exp_minus_log", -1) if c.denominator == 1 else (name, -share)
            if fact := ctx.rule(name, x=monomial[0].args[0]):
                return combine([(o.exp(x - poly_of(monomial) * share), fact)])
    return None


def _of_inverse(ctx: Context, x: Poly) -> Fact | None:
    if x.atom and x.atom.op == "sqrt":
        return ctx.rule("inverse_sqrt", x=x.atom.args[0])
    if shared := (common_factor(x) if len(x.terms) > 1 else ()):
        return ctx.rule("inverse_factored", z=x, x=poly_of(shared), y=divide(x, shared)[0])
    return None


def _of_abs(ctx: Context, x: Poly) -> Fact | None:
    if fact := ctx.rule("abs_of_nonnegative", x=x) or ctx.rule("abs_of_nonpositive", x=x):
        return fact
    return ctx.rule("abs_product", x=pair[0], y=pair[1]) if (pair := _factors(x)) else None


def _of_indicator(ctx: Context, formula: Node) -> Fact | None:
    for name, side in (("indicator_true", formula), ("indicator_false", negate(formula))):
        if (proof := ctx.prove(side)) and (fact := ctx.instance(name, S=lambda _: formula, x=0)):
            return cut(fact, proof)
    return None


def _pointwise(ctx: Context, lo: Poly, hi: Poly, f: Node) -> tuple[Node, Node, Fact] | None:
    """(the function's normal form g, f - g, the fact that f - g is 0 throughout the range)."""
    inner, var = ctx.for_each(lo, hi)
    step = simplify(inner, body := o.apply(f, as_poly(var)))
    if step.fact is TRUTH:
        return None
    return o.function(var, step.poly), o.function(var, body - step.poly), for_all(var, lo, hi, step.fact)


def _of_sum(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    if f.args[1] == ONE:
        return ctx.rule("sum_count", a=lo, b=hi)
    if found := _pointwise(ctx, lo, hi, f):
        return (fact := ctx.instance("sum_zero", a=lo, b=hi, f=found[1])) and cut(fact, found[2])
    var, body = f.args
    for atom in body.atoms():
        if atom.op == "indicator" and atom.args[0].op == "eq":
            slope, rest = divide(atom.args[0].args[0], (var,))
            if slope.value in (1, -1) and var not in rest.free and rest.integer:
                others = o.function(var, divide(body, (atom,))[0])
                return ctx.rule("sum_single", a=lo, b=hi, j=-rest * slope, f=others)
    return ctx.rule("sum_empty", a=lo, b=hi, f=f)


def _of_prod(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    if found := _pointwise(ctx, lo, hi, f):
        return (fact := ctx.instance("product_congruence", a=lo, b=hi, f=f, g=found[0])) and cut(fact, found[2])
    if f.args[0] not in f.args[1].free:
        return ctx.rule("product_constant", a=lo, b=hi, x=f.args[1])
    return ctx.rule("product_empty", a=lo, b=hi, f=f)


def _of_mean(ctx: Context, f: Node) -> Fact | None:
    at = usual_outcome(ctx)
    step = simplify(at.ctx, body := o.apply(f, as_poly(at.var)))
    if step.fact is not TRUTH:
        return MEAN.lift(ctx, step.fact, body - step.poly)
    return mean_normal_form(ctx, at, f) or mean_from_table(ctx, at, f)


# For each operator: an equation that has the atom as one of its terms, and simpler terms beside it.
RULES: dict[str, Callable[..., Fact | None]] = {
    "log": _of_log,
    "sqrt": _of_sqrt,
    "exp": _of_exp,
    "inverse": _of_inverse,
    "abs": _of_abs,
    "max": lambda ctx, x, y: ctx.rule("max_of_ordered", x=x, y=y) or ctx.rule("max_of_ordered", x=y, y=x),
    "power": of_power,
    "comb": of_comb,
    "indicator": _of_indicator,
    "sum": _of_sum,
    "prod": _of_prod,
    "E": _of_mean,
}
