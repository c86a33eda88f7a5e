"""Normal forms that hold under conditions: the simplifier.

It cancels x/x and sqrt(x)**2, expands logarithms and roots of products, turns powers into exponentials, decides
abs, max and indicators where signs allow, unfolds definitions, and does all this inside sums and expectations.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, permutations
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, assume, combine, congruence, discharge, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, ne, negate
from derive.kernel.nodes import Monomial, Node, Poly, as_poly, linear
from derive.prover.core.cases import two_values, zero_where
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag, Marks, Memo
from derive.prover.core.structure import has_means, is_conditional, nodes_in, poly_of, quotient

REWRITINGS: Marks[Node] = Marks()  # The equations that give a normal form, and so are no hypothesis and no definition.
_LEARNED: Marks[Monomial] = Marks()
FOLDED: Marks[Node] = Marks()  # The names and families that are not replaced by the totals which define them.
BASIC: Marks[Node] = Marks()  # The families that an equation defines only if it has no other to define.
MEANS_KEPT = Flag()  # No mean is rewritten, and no equation that holds one is a definition.
_NONZERO = Flag()
_GUARDED = ("log", "inverse", "indicator")
_DEFINITIONS: Memo[None, tuple[int, dict[Node, Equal]]] = Memo()


class Equal(NamedTuple):
    """`fact` says that the old polynomial minus `poly` is 0."""

    poly: Poly
    fact: Fact

    def then(self, step: Callable[[Poly], Equal]) -> Equal:
        after = step(self.poly)
        return self if after.fact is TRUTH else Equal(after.poly, combine([(1, self.fact), (1, after.fact)]))

    def applied_to(self, comparison: Fact) -> Fact:
        """A comparison of the old polynomial, as one of the new."""
        return comparison if self.fact is TRUTH else combine([(1, comparison), (-1, self.fact)])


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
    return simplify(ctx, fact.formula.args[0]).applied_to(fact)


def learn_normal_forms(ctx: Context, again: bool = False) -> bool:
    """Add that each new monomial equals its normal form, or each `again`, with what is known by now."""
    added = False
    for monomial in list(ctx.monomials):
        is_due = not ctx.is_outer(*monomial) and (_LEARNED.add(ctx, monomial) or again)
        if is_due and (step := _of_monomial(ctx, monomial)):
            added |= _learn(ctx, step)
    return added


def _learn(ctx: Context, step: Equal) -> bool:
    REWRITINGS.add(ctx, step.fact.formula)
    return ctx.add(step.fact)


def _of_monomial(ctx: Context, monomial: Monomial) -> Equal | None:
    return ctx.cached(_rewritten, monomial)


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
    return next(filter(None, (_where_not_zero(ctx, monomial, atom) for atom in dict.fromkeys(monomial))), None)


def _where_not_zero(ctx: Context, monomial: Monomial, factor: Node) -> Equal | None:
    """The other factors matter only where this one is not 0. So p*log(p*q) comes apart, and a filter can be used."""
    x, rest = as_poly(factor), quotient(monomial, (factor,)) or ()
    is_filter = factor.op == "indicator" and factor.args[0].op in ("ge", "eq")
    names = {node for node in nodes_in(factor.args[0] if is_filter else factor) if node.op in ("at", "sum")}
    names = names if is_filter else {factor}
    guarded = [atom for atom in rest if atom.op in _GUARDED or (is_filter and factor.args[0].op == "eq")]
    if _NONZERO.is_set(ctx) or not any(names.intersection(nodes_in(atom)) for atom in guarded):
        return None
    if is_filter:
        condition = factor.args[0]
    elif factor.op not in ("at", "sum") or ctx.entails(gt(x)):
        return None
    else:
        condition = gt(x) if ctx.prove(ge(x)) else ne(x)
    _NONZERO.set(inner := ctx.assuming(condition))
    if not (step := _of_monomial(inner, rest)):
        return None
    y = step.fact.formula.args[0]
    if is_filter:
        return solved_for(monomial, zero_where(ctx, condition, y, step.fact))
    instance = ctx.instance("zero_unless_positive" if condition is gt(x) else "one_factor_zero", x=x, y=y)
    return solved_for(monomial, with_proofs(ctx, instance, discharge(condition, step.fact)))


def _of_two_values(ctx: Context, atom: Node) -> Fact | None:
    """The square of a sign or of a coin is linear in it."""
    for first, second in (clause.formula.args for clause in two_values(ctx, atom)):
        return ctx.rule("one_factor_zero", x=first.args[0], y=second.args[0])
    return None


def _of_atom(ctx: Context, atom: Node) -> Equal | None:
    if definition := definitions(ctx).get(atom):
        return definition
    if atom.op in ("var", "draw"):  # What is given stays as it is written, so that its outcome can be read off.
        return None
    if atom.op == "E" and MEANS_KEPT.is_set(ctx):
        return None
    if step := _of_arguments(ctx, atom):
        return step
    return None if atom.op == "at" else solved_for(atom, ctx.about(atom, _by_operator, atom))


def _by_operator(ctx: Context, atom: Node) -> Fact | None:
    rule = ctx.knowledge.normal_forms.get(atom.op)
    return (rule and rule(ctx, *atom.args)) or ctx.first_lemma("rewrite", atom)


def replaced(ctx: Context, build: Callable[[Poly], Poly], old: Poly, step: Equal) -> Equal:
    """build(old), rewritten by a step for `old`."""
    hole = ctx.session.fresh(old.integer and step.poly.integer)
    return Equal(build(step.poly), congruence(o.function(hole, build(as_poly(hole))), old, step.poly, step.fact))


def replaced_argument(ctx: Context, node: Node, k: int, step: Equal) -> Fact:
    """The equation for an atom, or for the indicator of a comparison, whose argument at k the step rewrites."""

    def build(p: Poly) -> Poly:
        built = o.BUILD[node.op](*node.args[:k], p, *node.args[k + 1 :])
        return built if isinstance(built, Poly) else o.indicator(built)

    return replaced(ctx, build, node.args[k], step).fact


def _of_arguments(ctx: Context, atom: Node) -> Equal | None:
    node = atom.args[0] if atom.op == "indicator" and atom.args[0].op in ("ge", "eq") else atom
    for k, argument in enumerate(node.args):
        if isinstance(argument, Poly) and (step := simplify(ctx, argument)).fact is not TRUTH:
            _learn(ctx, step)  # What is known of the old argument then carries over.
            return solved_for(atom, replaced_argument(ctx, node, k, step))
    return None


def definitions(ctx: Context) -> dict[Node, Equal]:
    """The equations that give a name, a family's member, a sum or an expectation in other terms, with no cycle."""
    count, table = _DEFINITIONS.of(ctx).get(None, (0, {}))
    for fact in ctx.comparisons[count:]:
        is_kept = MEANS_KEPT.is_set(ctx) and has_means(fact.formula)
        if fact.formula.op == "eq" and not REWRITINGS.has(ctx, fact.formula) and not is_kept:
            _define(ctx, table, fact)
    _DEFINITIONS.of(ctx)[None] = len(ctx.comparisons), table
    return table


def _define(ctx: Context, table: dict[Node, Equal], fact: Fact) -> None:
    p = fact.formula.args[0]
    lone = [m[0] for m in p.terms if len(m) == 1]
    ranks = {"var": 0, "at": 1} | (dict.fromkeys(("sum", "E"), 2) if len(p.terms) <= 1 + (() in p.terms) else {})
    if len(lone) == len(p.terms) == 2 and any(hypothesis.op == "all" for hypothesis in fact.hypotheses):
        ranks["E"] = -1  # Many means share one value, which is then the simpler term.
    candidates = sorted((a for a in lone if a.op in ranks), key=lambda a: (ranks[a.op], a.integer, p.terms[a,] != 1))
    candidates.sort(key=lambda a: a.op == "at" and BASIC.has(ctx, a.args[0]))
    # Of x[i] == y, for an arbitrary i, it is x[i] that is defined.
    newest = max(p.free, key=lambda var: var.args[1], default=None)
    varying = [atom for atom in p.atoms() if newest and newest.args[1] and newest in atom.free]
    if len(varying) == 1 and varying[0] in lone and varying[0].op in ("at", "E"):
        candidates.insert(0, varying[0])
    elif means := [atom for atom in lone if atom.op == "E" and atom in varying and len(p.terms) > 2]:
        is_apart = all(var.args[2] == 0 for a, b in combinations(means, 2) for var in a.free & b.free)  # No recurrence.
        candidates = [*[atom for atom in candidates if atom in varying], *means[:1]] if is_apart else candidates
    elif varying and newest and not newest.integer:  # Nor is a fixed number defined by what happens at one outcome.
        candidates = [atom for atom in candidates if atom in varying]
    for a, b in permutations([atom for atom in lone if atom.op == "sum"], 2):
        if a.args[::2] == b.args[::2] and ((a.args[1] - b.args[1]).value or 0) > 0:
            candidates.insert(0, a)  # A longer sum, by a shorter one and its last terms.
    if conditional := [atom for atom in lone if is_conditional(atom)]:
        candidates = sorted(conditional, key=lambda atom: -len(nodes_in(atom)))[:1]  # Its value is the simpler term.
    for atom in (atom for atom in candidates if atom not in table):
        step = solved_for(atom, fact)
        is_folded = step and step.poly.height and FOLDED.has(ctx, atom.args[0] if atom.op == "at" else atom)
        if is_folded and not any(a.op == "sum" and not a.args[1].free.isdisjoint(atom.free) for a in p.atoms()):
            return  # A running sum is unfolded even so, as its steps matter.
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


def carried(goal: Node, fact: Fact, equal: Fact) -> Fact | None:
    """One comparison from another, whose polynomial is equal to its own."""
    if goal.op == fact.formula.op == "ne":
        zero = follows(negate(fact.formula), assume(negate(goal)), equal)
        return zero and discharge(negate(goal), resolve(fact, zero))
    return follows(goal, fact, equal)
