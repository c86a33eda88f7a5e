"""Rewriting atoms by equations, and applying a lemma to facts at hand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from derive.kernel import TRUTH, Fact, assume, combine, discharge, generalize, resolve, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, negate
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly, linear
from derive.prover.core.context import BRIEFLY, LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.normal_forms import Equal, replaced_argument, solved_for
from derive.prover.core.structure import divide, is_unfiltered, nodes_in, poly_of, terms_of, terms_with, varying_part

Rule = Callable[[Node], Fact | None]
_CONGRUENCES = {"prod": "product_congruence", "code": "sample_equal", "greatest": "greatest_congruence"}


def applied(ctx: Context, name: str, /, *proofs: Fact | None, effort: int = BRIEFLY, **values: Any) -> Fact | None:
    """The conclusion of a lemma, whose premises are among these facts or can be proved."""
    return None if None in proofs else with_proofs(ctx, ctx.instance(name, **values), *proofs, effort=effort)


def learned(ctx: Context, facts: Iterable[Fact | None], generation: int = 0) -> bool:
    """Add all of the facts. Returns whether any is new."""
    return sum(ctx.add(fact, generation) for fact in facts) > 0


def first_of(ctx: Context, attempts: Sequence[Callable[[], Fact | None]]) -> Fact | None:
    """The first success. Each attempt but the last may take two thirds of the work that is left."""
    for k, attempt in enumerate(attempts, 1):
        left = ctx.session.limit - ctx.session.work
        if fact := ctx.session.at_most(left if k == len(attempts) else 2 * left // 3, attempt):
            return fact
    return None


def atom_by_atom(p: Poly, step_of: Callable[[Node], Equal | None]) -> Equal:
    polys, facts = [], []
    for monomial, coefficient in p.terms.items():
        done = as_poly(coefficient)
        for k, atom in enumerate(monomial):
            if step := step_of(atom):
                facts.append((done * poly_of(monomial[k + 1 :]), step.fact))
            done *= step.poly if step else as_poly(atom)
        polys.append((1, done))
    return Equal(linear(polys), combine(facts) if facts else TRUTH)


class Rewriter:
    """Applies a rule, which gives an equation for an atom, everywhere outside binders and for as long as it can."""

    def __init__(self, ctx: Context, rule: Rule) -> None:
        self.ctx, self.rule = ctx, rule
        self.steps: dict[Node, Equal | None] = {}

    def __call__(self, p: Poly) -> Equal:
        if not [atom for atom in p.atoms() if self._of_atom(atom)]:
            return Equal(p, TRUTH)
        self.ctx.session.spend(sum(bool(self.steps[atom]) for monomial in p.terms for atom in monomial))
        return atom_by_atom(p, self.steps.get)

    def _of_atom(self, atom: Node) -> Equal | None:
        if atom not in self.steps:
            self.steps[atom] = None  # A rewriting that comes back to this atom stops there.
            if atom.op != "var" and (step := solved_for(atom, self.rule(atom)) or self._of_arguments(atom)):
                self.steps[atom] = step.then(self)
        return self.steps[atom]

    def _of_arguments(self, atom: Node) -> Equal | None:
        for k, argument in enumerate(atom.args):
            if isinstance(argument, Poly) and (step := self(argument)).poly != argument:
                return solved_for(atom, replaced_argument(self.ctx, atom, k, step))
        return None


def with_equal_terms(ctx: Context, atom: Node, var: Node, step: Equal) -> Fact | None:
    """That a sum, product, list, maximum or supremum is the same with its term, at the variable, rewritten."""
    *place, f = atom.args
    g, ends = o.function(var, step.poly), dict(zip("abS", place, strict=False))
    if atom.op == "sup":
        each = generalize(var, discharge(o.apply(place[0], as_poly(var)), step.fact))
        return applied(ctx, "sup_affine", each, effort=NORMAL, S=place[0], g=f, f=g, u=1, v=0)
    if atom.op == "sum":
        instance = ctx.instance("sum_zero", f=o.function(var, o.apply(f, as_poly(var)) - step.poly), **ends)
    elif atom.op == "greatest" and is_unfiltered(atom):
        instance = ctx.instance("greatest_affine", a=place[0], b=place[1], g=f, f=g, u=1, v=0)
    else:
        instance = ctx.instance(_CONGRUENCES[atom.op], f=f, g=g, **ends)
    return with_proofs(ctx, instance, for_all(var, place[0], place[1], step.fact), effort=NORMAL)


def cut_in_two(ctx: Context, total: Node, middle: Poly, effort: int = LINEAR) -> Fact | None:
    """A sum or a product, as its parts before and from an index."""
    (lo, hi, f), name = total.args, "sum_split" if total.op == "sum" else "product_split"
    return applied(ctx, name, effort=effort, a=lo, m=middle, b=hi, f=f)


def affine(p: Poly, var: Node) -> tuple[Poly, Poly] | None:
    """(slope, offset), if p is slope*var + offset with a slope that is not 0."""
    slope, offset = divide(p, (var,))
    return (slope, offset) if slope.terms and var not in slope.free and var not in offset.free else None


def at_value(term: Any, var: Node, value: Poly | int) -> Any:
    return o.substitute(term, {var: as_poly(value)})


def shifted(term: Any, var: Node, by: Poly | int) -> Any:
    return at_value(term, var, as_poly(var) + by)


def without_abs(p: Poly) -> list[Poly]:
    """What is nonnegative where p is: p itself or, if p bounds an absolute value from above, both sides of that."""
    for monomial, c in p.terms.items():
        if c < 0 and len(monomial) == 1 and monomial[0].op == "abs":
            rest, x = p - as_poly(monomial[0]) * c, monomial[0].args[0]
            return [p, rest + x * c, rest - x * c]
    return [p]


def is_explicit(term: Poly | Node, var: Node) -> bool:
    """Whether the term is a formula in the variable, with no family or inner range that depends on it."""
    return not any(node.op in ("at", "member", "function") and var in node.free for node in nodes_in(term))


def share_of(p: Poly, key: Poly) -> tuple[Poly, Poly]:
    """(q, r) with p = q*key + r, for a product of atoms. An exponential divides one that has all of its terms."""
    (monomial,) = key.terms
    share, rest = divide(p, tuple([atom for atom in monomial if atom.op != "exp"]))
    exponent = next((atom.args[0] for atom in monomial if atom.op == "exp"), None)
    if exponent is None:
        return share, rest
    share = terms_with(share, lambda a: a.op == "exp" and exponent.terms.items() <= a.args[0].terms.items())
    share = share * o.exp(-exponent)
    return share, p - share * key


def fixed_and_random(var: Node, monomial: Monomial) -> tuple[Poly, Poly]:
    """(the factor that does not depend on the variable, the rest)."""
    fixed = o.product(as_poly(a) for a in monomial if var not in a.free)
    random = o.product(as_poly(a) for a in monomial if var in a.free and a.op != "exp")
    for exponent in (a.args[0] for a in monomial if a.op == "exp" and var in a.free):
        moving = varying_part(exponent, var)
        fixed, random = fixed * o.exp(exponent - moving), random * o.exp(moving)
    return fixed, random


def by_shape(p: Poly, x: Node) -> dict[Poly, Poly]:
    """The polynomial as a sum of products that vary with x, each with its constant coefficient."""
    weights: dict[Poly, Poly] = {}
    for monomial, c in p.terms.items():
        fixed, shape = fixed_and_random(x, monomial)
        weights[shape] = weights.get(shape, ZERO) + fixed * c
    return weights


def by_random_factor(outcome: Node, p: Poly) -> dict[Poly, Poly]:
    """The same, without the constant."""
    weights = by_shape(p, outcome)
    weights.pop(ONE, None)
    return weights


def pieces_of(monomial: Monomial) -> list[Poly]:
    """The powers of its atoms, with an exponential taken apart."""
    pieces = [poly_of((atom,) * monomial.count(atom)) for atom in dict.fromkeys(monomial) if atom.op != "exp"]
    return pieces + [o.exp(term) for atom in monomial if atom.op == "exp" for term in terms_of(atom.args[0])]


def witnessed(goal: Node, value: Poly, *facts: Fact) -> Fact | None:
    """ "For some x, A(x)", from the conjuncts of A(value)."""
    denial = negate(goal)
    falsehood = resolve(specialize(assume(denial), value), *facts)
    return discharge(denial, falsehood) if falsehood.formula is FALSE else None


def exact_quotient(p: Poly, q: Poly) -> Poly | None:
    """p/q, if that is a polynomial."""

    def leading(poly: Poly) -> tuple[Node, ...]:
        return max(poly.terms, key=lambda m: (sum(a.op != "exp" for a in m), [a.key for a in m[::-1] if a.op != "exp"]))

    lead, quotient = leading(q), ONE * 0
    atoms = Poly({tuple([a for a in lead if a.op != "exp"]): ONE.terms[()]})
    unit = o.inverse(share_of(Poly({lead: q.terms[lead]}), atoms)[0])
    for _ in range(4 * len(p.terms) + 4):
        if not p.terms:
            return quotient
        top = leading(p)
        if not (share := share_of(Poly({top: p.terms[top]}), atoms)[0] * unit).terms:
            return None
        quotient, p = quotient + share, p - share * q
    return None


def divided(p: Poly, q: Poly) -> Poly:
    """p/q, with no inverse where q divides p."""
    return (exact_quotient(p, q) if p.terms else p) or p * o.inverse(q)
