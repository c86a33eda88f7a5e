"""Bounds from what is known: a hypothesis cancels a term, or a term is dropped."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact, assume, resolve, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, both, conjuncts, eq, ge, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families, is_about_indices, share_a_family
from derive.prover.core.moves import Estimate, Lazy, Proof, at_hand, cancelled, is_local, needing, on_condition
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.remembering import shared
from derive.prover.core.rewriting import without_abs
from derive.prover.core.shapes import leaves
from derive.prover.core.structure import divide, nodes_in, poly_of, terms_of
from derive.prover.core.totals import is_total, over

HYPOTHESIS, PLAIN_BOUND, DROPPING, EQUATION = 0.8, 1.6, 2.0, 1.8
MAX_SOLVED_TERMS, MAX_COMPARED = 4, 6


class Known(NamedTuple):
    """The proof gives that `poly` is at least 0, or is 0 if `equal`."""

    poly: Poly
    proof: Lazy
    equal: bool = False
    derived: bool = False  # It is a consequence of a hypothesis, or a guess.
    defining: bool = False  # The normal form applies it already.


def known_facts(ctx: Context) -> list[Known]:
    """The stated comparisons in normal form. One that holds under a condition is multiplied by its indicator."""
    return ctx.cached(_listed, len(ctx.stated)) or []


def _listed(ctx: Context, _: int) -> list[Known]:
    found = [known for fact in ctx.stated for known in shared(ctx, _forms, fact)]
    found += _between(ctx, found)
    return list({(known.poly, known.equal): known for known in found}.values())


def bounded_members(ctx: Context, facts: list[Known]) -> dict[Node, tuple[Poly, Poly]]:
    """The members of families that have a bound on each side, with those bounds."""
    sides: dict[tuple[Node, bool], Poly] = {}
    for q in (known.poly for known in facts if not known.equal and len(known.poly.terms) <= 2):
        members = [atom for atom in q.atoms() if atom.op != "var" and is_local(ctx, atom)]
        if len(members) == 1 and members[0].op == "at" and (c := q.terms.get((members[0],))):
            sides.setdefault((members[0], c > 0), as_poly(members[0]) - q * (1 / c))
    return {x: (low, sides[x, False]) for (x, below), low in sides.items() if below and (x, False) in sides}


def fixed_bounds(inner: Context, i: Node, atom: Node, *slopes: int) -> list[Poly]:
    """The hypotheses' bounds on the atom that do not depend on the index: from above for slope -1, else from below."""
    lines = (divide(known.poly, (atom,)) for known in known_facts(inner) if not known.derived)
    return [-rest * slope for slope, rest in lines if slope.value in slopes and rest.terms and i not in rest.free][:2]


def _between(ctx: Context, facts: list[Known]) -> list[Known]:
    products = [(as_poly(x) - low) * (high - as_poly(x)) for x, (low, high) in bounded_members(ctx, facts).items()]
    return [Known(product, partial(needing, ctx, ge(product)), derived=True) for product in products]


def _forms(ctx: Context, fact: Fact) -> Iterator[Known]:
    formula = fact.formula
    if formula.op == "and":
        yield from (known for part in split(fact) for known in _forms(ctx, part))
    elif formula.op == "or":
        yield from _conditional(ctx, fact)
    elif formula.op == "eq":
        normal = simplified_fact(ctx, fact)
        kept = normal if normal.formula.args else fact
        yield Known(kept.formula.args[0], at_hand(kept), equal=True, defining=kept is not normal)
    elif formula.op in ("ge", "gt") and (normal := simplified_fact(ctx, fact)).formula.args:
        yield Known(q := normal.formula.args[0], at_hand(normal))
        for consequence in _consequences(ctx, q):
            if ctx.may_hold(ge(consequence)):
                yield Known(consequence, partial(_implied, ctx, normal, consequence), derived=True)


def _consequences(ctx: Context, q: Poly) -> Iterator[Poly]:
    """What q >= 0 may say of the inside of an absolute value, a square, a root or a logarithm."""
    yield from without_abs(q)[1:]
    for monomial, c in q.terms.items() if len(q.terms) <= MAX_SOLVED_TERMS else ():
        for atom in dict.fromkeys(monomial):
            power = (atom,) * monomial.count(atom)
            if not (atom.free and is_local(ctx, atom)) or (len(power), atom.op) in ((1, "var"), (1, "at")):
                continue
            weight, rest = divide(q, power)
            if len(weight.terms) > 1 or atom in nodes_in(rest) or not rest.terms:
                continue
            level, inside, side = -rest * o.inverse(weight), atom.args[0], 1 if c > 0 else -1
            if len(power) == 2 and atom.op == "inverse":
                yield (o.sqrt(o.inverse(level)) - inside) * side
            elif len(power) == 2:
                yield from (
                    (as_poly(atom) - o.sqrt(level)) * side,
                    *[o.sqrt(level) - o.absolute(as_poly(atom))] * (c < 0),
                )
            elif len(power) == 1 and atom.op in _UNDONE and families(atom):
                yield _UNDONE[atom.op](inside, level) * side


_UNDONE: dict[str, Callable[[Poly, Poly], Poly]] = {
    "abs": lambda x, level: x * x - level * level,
    "sqrt": lambda x, level: x - level * level,
    "log": lambda x, level: x - o.exp(level),
    "inverse": lambda x, level: o.inverse(level) - x,
}


def _implied(ctx: Context, fact: Fact, p: Poly) -> Proof:
    known = ctx.child()
    known.add(fact)
    return (yield known, ge(p))


def _conditional(ctx: Context, clause: Fact) -> Iterator[Known]:
    cases = clause.formula.args
    if any(case in ctx.known for case in cases) or any(p.op not in COMPARISONS for c in cases for p in conjuncts(c)):
        return
    if denials := [denial for case in cases if (denial := ctx.entails(negate(case)))]:
        yield from _forms(ctx, resolve(clause, *denials))
        return
    for main in sorted(cases, key=lambda case: -len(nodes_in(case)))[:2]:
        if not is_about_indices(main):
            inner = ctx.assuming(condition := both(*[negate(case) for case in cases if case is not main]))
            for known in _forms(inner, resolve(clause, *split(assume(condition)))) if main.op != "ne" else ():
                yield known._replace(
                    poly=o.indicator(condition) * known.poly, proof=partial(_where, ctx, condition, known)
                )


def _where(ctx: Context, condition: Node, known: Known) -> Proof:
    return (yield from on_condition(ctx, condition, known.poly, (yield from known.proof())))


def _conjectures(ctx: Context, p: Poly) -> Iterator[Known]:
    """Comparisons that hold at the samples: of a hypothesis's total with the goal's, or with one of its own terms."""
    if not ctx.session.samples:
        return
    stated = (atom for known in known_facts(ctx) if not known.derived for atom in leaves(known.poly))
    totals = [a for a in dict.fromkeys((*p.atoms(), *stated)) if is_total(a) and not ctx.is_outer(a)][:MAX_COMPARED]
    gaps = [as_poly(a) - as_poly(b) for a in totals if a in p.atoms() for b in totals if _are_akin(a, b)]
    members = [atom for atom in p.atoms() if atom.op == "at" and is_local(ctx, atom)]
    for total in (total for total in totals if total.op == "sum"):
        indices = {index: None for member in members if member.args[0] in total.free for index in member.args[1:]}
        terms = (o.apply(total.args[2], index) for index in indices if index.integer)
        gaps += [as_poly(total) - term for term in terms if not set(members).isdisjoint(term.atoms())]
    for gap in gaps:
        signs = ctx.signs(gap)
        if signs == {0}:
            yield Known(gap, partial(needing, ctx, eq(gap)), equal=True, derived=True)
        elif len(signs - {0}) == 1:
            gap *= sum(signs)
            yield Known(gap, partial(needing, ctx, ge(gap)), derived=True)


def _are_akin(a: Node, b: Node) -> bool:
    return a is not b and over(a).holds(b) and share_a_family(a, b)


def _keys(p: Poly, q: Poly) -> list[Poly]:
    """The terms of q, and the atoms, that p has too. A bare name counts only where q is linear in it."""
    atoms, terms = set(p.atoms()), [monomial for monomial in q.terms if monomial]
    has_exp = any(atom.op == "exp" for atom in atoms)
    keys = [poly_of(m) for m in terms if all(a in atoms or (has_exp and a.op == "exp") for a in m)]
    for monomial in terms:
        main = max(monomial, key=lambda atom: (atom.height, atom.op == "at", len(nodes_in(atom))))
        keys += [as_poly(atom) for atom in monomial if atom in atoms and (atom is main or atom.op == "at")]
    return list(dict.fromkeys(keys))


def by_facts(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for known in (*known_facts(ctx), *_conjectures(ctx, p)):
        q = known.poly
        if known.defining or not is_local(ctx, q) or (len(q.terms) == 1 and not known.equal):
            continue
        cost = EQUATION if known.equal else HYPOTHESIS if sum(map(bool, q.terms)) > 1 or q.height else PLAIN_BOUND
        for key in _keys(p, q):
            naming: int = all(atom.op == "var" for atom in key.atoms())
            if naming and len({fact.hypotheses for fact in ctx.stated if key.atom in fact.formula.free}) == 1:
                naming = -1  # Nothing else is known of it, so this step cannot be avoided.
            yield from cancelled(
                ctx, p, q, key, known.proof, cost + 0.7 * naming + 0.5 * known.derived, "hypothesis", known.equal
            )


def by_dropping(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Without the terms that share a factor, if they add up to something nonnegative; or without a filter."""
    groups = terms_of(p)
    groups += [divide(p, (atom,))[0] * as_poly(atom) for atom in p.atoms() if atom.op != "var"]
    for group in dict.fromkeys(groups):
        if is_local(ctx, group) and group != p and _is_nonnegative(ctx, group):
            yield Estimate(p - group, partial(needing, ctx, ge(group)), DROPPING, "dropping")
    for atom in p.atoms():
        if atom.op == "indicator" and is_local(ctx, atom):
            q = 1 - as_poly(atom)
            yield from cancelled(ctx, p, q, as_poly(atom), partial(needing, ctx, ge(q)), DROPPING, "no filter")


def _is_nonnegative(ctx: Context, p: Poly) -> bool:
    return ctx.may_hold(ge(p)) if ctx.session.samples else bool(ctx.prove(ge(p)))
