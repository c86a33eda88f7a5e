"""Signs, from the structure of a term: the quick prover of side conditions.

It combines linear arithmetic with the signs of products, roots, quotients, logarithms and sums, and it clears
denominators and common factors. It never splits into cases.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.kernel import Fact, KernelError, assume, combine, discharge, enclose, multiply, resolve, split, square
from derive.kernel.formulas import ge, gt, ne, negate
from derive.kernel.nodes import ONE, Monomial, Node, Poly, as_poly
from derive.prover.core.context import BRIEFLY, QUICK, TOTALS, Context, briefly
from derive.prover.core.instances import settle
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks
from derive.prover.core.structure import common_factor, divide, poly_of

_SOUGHT: Marks[Monomial] = Marks()
_SIGNED: Marks[Monomial] = Marks()


class Positive(NamedTuple):
    """`fact` says that `poly` is at least 0, or above it if `strict`."""

    poly: Poly
    strict: bool
    fact: Fact


def compare(p: Poly, strict: bool) -> Node:
    return gt(p) if strict else ge(p)


def times(a: Positive, b: Positive) -> Positive:
    poly, strict = a.poly * b.poly, a.strict and b.strict
    facts = [a.fact, b.fact]
    if all(fact.formula.op in ("ge", "gt") for fact in facts):
        facts.append(multiply(a.fact, b.fact))
    # A positive integer p is known as p - 1 >= 0, so the product of the facts is not always the fact of the product.
    fact = follows(compare(poly, strict), *reversed(facts))
    if fact is None:
        return times(*(_weakly(side) for side in (a, b)))
    return Positive(poly, strict, fact)


def _weakly(a: Positive) -> Positive:
    return Positive(a.poly, False, follows(ge(a.poly), a.fact) or a.fact)


def multiplied(ctx: Context, weight: Poly, fact: Fact | None, effort: int = QUICK, strict: bool = False) -> Fact | None:
    """An equation times any weight, or an inequality times one that is not negative. It stays `strict` if it can."""
    if fact is None or weight == ONE or not fact.formula.args:
        return fact
    if fact.formula.op == "eq":
        return combine([(weight, fact)])
    positive = ctx.prove(gt(weight)) if strict and fact.formula.op == "gt" else None
    if not (known := positive or (briefly(ctx, ge(weight)) if effort == BRIEFLY else ctx.prove(ge(weight), effort))):
        return None
    return times(Positive(weight, bool(positive), known), Positive(fact.formula.args[0], bool(positive), fact)).fact


def sign(ctx: Context, p: Poly) -> Positive | None:
    """That p or -p is positive, or failing that nonnegative."""
    for strict in (True, False):
        for side in (p, -p):
            if fact := ctx.prove(compare(side, strict)):
                return Positive(side, strict, fact)
    return None


def _linear_sign(ctx: Context, p: Poly) -> Positive | None:
    for side in (p, -p):
        if fact := ctx.entails(gt(side)):
            return Positive(side, True, fact)
        if fact := ctx.entails(ge(side)):
            return Positive(side, False, fact)
    return None


def atom_sign(ctx: Context, atom: Node) -> Positive | None:
    return ctx.cached(_atom_sign, atom)


def _atom_sign(ctx: Context, atom: Node) -> Positive | None:
    found = _linear_sign(ctx, as_poly(atom))
    if atom.op not in ("var", "at") and (atom.op == "exp" or not (found and found.strict)):
        ctx.add(ctx.about(atom, _by_operator, atom))
        found = _linear_sign(ctx, as_poly(atom))
    elif not (found and found.strict) and (totals := _defining_totals(ctx, atom)):
        for monomial in totals:
            monomial_sign(ctx, monomial)
        found = _linear_sign(ctx, as_poly(atom))
    if not atom.free and (fact := _enclosure(as_poly(atom))):
        ctx.add(fact)
        found = _linear_sign(ctx, as_poly(atom))
    return found


def _defining_totals(ctx: Context, atom: Node) -> list[Monomial]:
    """The other side of an equation that gives the atom as a sum."""
    equations = (fact.formula.args[0] for fact in ctx.stated if fact.formula.op == "eq" and fact.formula.height)
    sides = (p.terms for p in equations if len(p.terms) == 2 and (atom,) in p.terms)
    return [monomial for terms in sides for monomial in terms if any(other.op == "sum" for other in monomial)]


def _enclosure(p: Poly, bits: int = 48) -> Fact | None:
    try:
        return enclose(p, {}, bits)[2]
    except KernelError:
        return None


def _by_operator(ctx: Context, atom: Node) -> Fact | None:
    rule = ctx.knowledge.signs.get(atom.op)
    return rule(ctx, *atom.args) if rule else ctx.first_lemma("sign", atom)


def monomial_sign(ctx: Context, monomial: Monomial) -> Positive | None:
    if len(monomial) == 1:
        return atom_sign(ctx, monomial[0])
    return ctx.cached(_product_sign, monomial)


def _product_sign(ctx: Context, monomial: Monomial) -> Positive | None:
    total = None
    for atom in dict.fromkeys(monomial):
        count, found = monomial.count(atom), atom_sign(ctx, atom)
        if found:
            factors = [found] * count
        elif count % 2 == 0:
            factors = [_square_sign(ctx, atom)] * (count // 2)
        else:
            return None
        for factor in factors:
            total = times(total, factor) if total else factor
    ctx.add(total and total.fact)
    return total


def _square_sign(ctx: Context, atom: Node) -> Positive:
    p = as_poly(atom)
    nonzero = ne(p) in ctx.known or ne(-p) in ctx.known or (atom.op == "inverse" and ne(atom.args[0]) in ctx.known)
    if nonzero and (fact := ctx.rule("square_positive", x=p)):
        return Positive(p * p, True, fact)
    return Positive(p * p, False, square(p))


def learn_signs(ctx: Context, again: bool = False, means: bool = False) -> bool:
    """Add the sign of each new product and compound atom, or of each that is still open, `again`."""
    before = len(ctx.known)
    # Each sign costs a search of all the facts, and the bounds and cases of abs and max can do without it.
    linear = ("var", "at", "abs", "max") if len(ctx.monomials) > 30 else ("var", "at")
    for monomial in list(ctx.monomials):
        compound = len(monomial) > 1 or monomial[0].op not in linear
        if compound and not (_SIGNED if again else _SOUGHT).has(ctx, monomial):
            _SOUGHT.add(ctx, monomial)
            found = (
                None if ctx.is_outer(*monomial) or (not means and _is_dear(monomial)) else monomial_sign(ctx, monomial)
            )
            if found and (found.strict or len(monomial) == 1):
                _SIGNED.add(ctx, monomial)
    return len(ctx.known) > before


def _is_dear(monomial: Monomial) -> bool:
    """The sign of a mean needs its integrability, and so waits until nothing else is left to try."""
    return any(atom.op == "E" or (atom.op == "sum" and atom.height > 1) for atom in monomial)


def _is_hopeless(ctx: Context, p: Poly) -> bool:
    """Whether the smaller side has a mean among its terms, or a positive term that no fact bounds."""
    smaller = [monomial for monomial, c in p.terms.items() if c < 0 and monomial]
    if len(p.terms) > 1 and any(map(_is_dear, smaller)):
        return True
    return any(monomial not in ctx.simplex.index and all(map(_looks_positive, monomial)) for monomial in smaller)


def _looks_positive(atom: Node) -> bool:
    return all(map(_looks_positive, atom.args[-1].args[1].atoms())) if atom.op in TOTALS else atom.op == "exp"


def by_signs(ctx: Context, goal: Node) -> Fact | None:
    """A comparison, quickly."""
    p = goal.args[0]
    ctx.mention(p)
    settle(ctx)
    if fact := ctx.entails(goal):
        return fact
    if goal.op == "ne":
        if known := ctx.known.get(ne(-p)):
            return _from_denial(goal, lambda zero: _contradict(known, zero))
        side = ctx.prove(gt(p)) or ctx.prove(gt(-p))
        return follows(goal, side) if side else _nonzero_product(ctx, p)
    if all(len(monomial) < 2 and all(a.op in ("var", "at") for a in monomial) for monomial in p.terms):
        named = [atom for atom in p.atoms() if len(p.terms) == 1 and _defining_totals(ctx, atom)]
        return ctx.entails(goal) if named and atom_sign(ctx, named[0]) else None
    if not p.free and goal.op != "eq":
        return next((f for bits in (64, 512) if (f := (e := _enclosure(p, bits)) and _from_ball(goal, e))), None)
    if any(atom.op in TOTALS for atom in p.atoms()) and _is_hopeless(ctx, p):
        return None
    for monomial in p.terms:
        if monomial:
            monomial_sign(ctx, monomial)
    if (fact := ctx.entails(goal)) or goal.op == "eq" or len(p.terms) == 1:
        return fact
    return without_factor(ctx, p, goal.op == "gt") or _by_clearing(ctx, p, goal.op == "gt") or _by_bounds(ctx, goal)


def _from_ball(goal: Node, enclosure: Fact) -> Fact | None:
    return follows(goal, *split(enclosure))


def _from_denial(goal: Node, refute: Callable[[Fact], Fact | None]) -> Fact | None:
    falsehood = refute(assume(denial := negate(goal)))
    return falsehood and discharge(denial, falsehood)


def _contradict(unequal: Fact, *facts: Fact) -> Fact | None:
    equal = follows(negate(unequal.formula), *facts)
    return equal and resolve(unequal, equal)


def _nonzero_product(ctx: Context, p: Poly) -> Fact | None:
    if len(p.terms) > 1:
        return None
    ((monomial, coefficient),) = p.terms.items()
    if len(monomial) == 1 and coefficient == 1:
        return ctx.rule("inverse_nonzero", x=monomial[0].args[0]) if monomial[0].op == "inverse" else None
    return ctx.rule("product_nonzero", x=as_poly(monomial[0]), y=Poly({monomial[1:]: coefficient}))


def without_factor(ctx: Context, p: Poly, strict: bool, effort: int = QUICK) -> Fact | None:
    shared = common_factor(p)
    if not shared or not (factor := monomial_sign(ctx, shared)) or factor.strict < strict:
        return None
    rest = divide(p, shared)[0] * (1 if factor.poly == poly_of(shared) else -1)
    fact = ctx.prove(compare(rest, strict), effort)
    return fact and follows(compare(p, strict), times(factor, Positive(rest, strict, fact)).fact)


def cleared(ctx: Context, p: Poly, atom: Node) -> tuple[Poly, Positive, Fact] | None:
    """(q, w, the fact q*w - p == 0), where w is the inverse `atom` or its negative, is positive, and q has it less."""
    found = atom_sign(ctx, atom)
    cancels = found and found.strict and ctx.rule("inverse", x=atom.args[0])
    if not (found and cancels):
        return None
    direction = 1 if found.poly == as_poly(atom) else -1
    share, rest = divide(p, (atom,))
    return (share + rest * atom.args[0]) * direction, found, combine([(rest, cancels)])


def _by_clearing(ctx: Context, p: Poly, strict: bool) -> Fact | None:
    for atom in p.atoms():
        if atom.op == "inverse" and (step := cleared(ctx, p, atom)):
            q, weight, equal = step
            fact = ctx.prove(compare(q, strict))
            return fact and follows(compare(p, strict), times(weight, Positive(q, strict, fact)).fact, equal)
    return None


def _by_bounds(ctx: Context, goal: Node) -> Fact | None:
    """A factor that is at least 1, or at most 1, can be dropped from a nonnegative product."""
    learned = False
    for monomial, coefficient in goal.args[0].terms.items():
        while len(monomial) > 1:
            for k, atom in enumerate(monomial):
                gap, rest = (as_poly(atom) - ONE) * (1 if coefficient > 0 else -1), monomial[:k] + monomial[k + 1 :]
                bound = ctx.prove(ge(gap)) if atom.op == "inverse" else ctx.entails(ge(gap))
                if bound and (other := monomial_sign(ctx, rest)) and other.poly == poly_of(rest):
                    learned |= ctx.add(times(Positive(gap, False, bound), other).fact)
                    monomial = rest
                    break
            else:
                break
    return ctx.entails(goal) if learned else None
