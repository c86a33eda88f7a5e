"""The moves of the search for a chain, and the pieces that they are built from.

A move's proof is a generator. It yields each goal that it needs, with its context, and is sent a fact for it. So the
search sees a move's outcome first, and pays for its proof only if that outcome is worth following.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact, combine, cut
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.cases import unless
from derive.prover.core.context import Context, by_cases, in_order
from derive.prover.core.instances import settle
from derive.prover.core.remembering import shared
from derive.prover.core.rewriting import exact_quotient, share_of
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import terms_of

MAX_POWER = 3
Proof = Generator[tuple[Context, Node], Fact, Fact | None]
Lazy = Callable[[], Proof]


class Estimate(NamedTuple):
    """A lower bound on a polynomial. The proof ends in a comparison from which that follows linearly."""

    value: Poly
    proof: Lazy
    cost: float
    reason: str


class Reduction(NamedTuple):
    """A way to prove a goal. `hardest` is the main one of the goals that the proof yields, by which it is ranked."""

    hardest: Node
    proof: Lazy
    cost: float
    reason: str
    bound: Node | None = None  # The variable of the binder that it opens, if any.


def later(make: Callable[..., Fact | None], *arguments: object) -> Lazy:
    """The proof of a move that needs no goal, and is built only if the move is taken."""

    def proof() -> Proof:
        return make(*arguments)
        yield

    return proof


def at_hand(fact: Fact | None) -> Lazy:
    return later(lambda: fact)


def established(ctx: Context, instance: Fact | None, *proofs: Fact | None) -> Proof:
    """The conclusion of a lemma's instance. The premises that are not among `proofs` become goals."""
    if instance is None or None in proofs:
        return None
    found = {proof.formula: proof for proof in proofs if proof}
    for premise in in_order(instance.hypotheses - found.keys()):
        found[premise] = yield ctx, premise
    return cut(instance, *found.values())


def scaled(ctx: Context, weight: Poly, q: Poly, fact: Fact | None) -> Proof:
    """From a fact that gives q >= 0, or is q == 0: the same of weight*q."""
    if fact is None:
        return None
    if fact.formula.op == "eq" and fact.formula.args[0] == q:
        return combine([(weight, fact)])
    strict = fact.formula.op == "gt" and (positive := ctx.prove(gt(weight))) and (known := follows(gt(q), fact))
    if not strict:
        known = follows(ge(q), fact)
        positive = known and (yield ctx, ge(weight))
    if not (known and positive):
        return None
    return times(Positive(weight, bool(strict), positive), Positive(q, bool(strict), known)).fact


def subtracted(
    ctx: Context, p: Poly, q: Poly, weight: Poly, fact: Lazy, cost: float, reason: str, equal: bool = False
) -> Iterator[Estimate]:
    """p - weight*q, where the fact says that q is at least 0, or is 0 if `equal`."""

    def proof() -> Proof:
        return (yield from scaled(ctx, weight, q, (yield from fact())))

    if weight.terms and (equal or may_be_nonnegative(ctx, weight)):
        yield Estimate(p - weight * q, proof, cost, reason)


def cancelled(
    ctx: Context, p: Poly, q: Poly, key: Poly, fact: Lazy, cost: float, reason: str, equal: bool = False
) -> Iterator[Estimate]:
    """p, less the multiple of q that takes the key out of it, or out of as many of its terms as have the right sign."""
    wanted, offered = share_of(p, key)[0], share_of(q, key)[0]
    if not wanted.terms or not offered.terms:
        return
    ctx.session.spend(3 + len(p.terms) * len(q.terms) // 4)
    shares = [wanted]
    if len(wanted.terms) > 1 and (not equal or key.height):
        side = -1 if equal and ctx.may_hold(ge(-wanted * offered)) else 1
        terms = terms_of(wanted)
        shares.append(linear((1, term) for term in terms if may_be_nonnegative(ctx, term * offered * side)))
    if offered.value and share_of(wanted, key)[0].terms:  # A power of the key goes all at once.
        for _ in range(MAX_POWER):
            shares[0] += share_of(p - shares[0] * q * (1 / offered.value), key)[0]
        shares.append(wanted)
    for share in dict.fromkeys(shares):
        if (weight := exact_quotient(share, offered)) is not None:
            yield from subtracted(ctx, p, q, weight, fact, cost, reason, equal)
        elif 0 not in ctx.signs(offered):
            weight = share * o.inverse(offered)
            for estimate in subtracted(ctx, p, q, weight, fact, cost + 0.3, reason, equal):
                yield _tidied(ctx, estimate, offered, share * key)


def by_instance(ctx: Context, p: Poly, lemma: Fact | None, atom: Node, cost: float, reason: str) -> Iterator[Estimate]:
    """The atom cancelled against an instance of a lemma, if its premises hold at the samples."""
    if lemma and lemma.formula.args and all(map(ctx.may_hold, in_order(lemma.hypotheses))):
        proof = partial(established, ctx, lemma)
        yield from cancelled(ctx, p, lemma.formula.args[0], as_poly(atom), proof, cost, reason)


def _tidied(ctx: Context, estimate: Estimate, divisor: Poly, multiple: Poly) -> Estimate:
    """The estimate, with divisor/divisor put to 1 in this multiple of it."""

    def proof() -> Proof:
        one = yield from established(ctx, ctx.instance("inverse", x=divisor))
        fact = yield from estimate.proof()
        return one and fact and combine([(1, fact), (-multiple, one)])

    return estimate._replace(value=estimate.value + multiple * (divisor * o.inverse(divisor) - 1), proof=proof)


def may_be_nonnegative(ctx: Context, p: Poly) -> bool:
    """Without samples, only a proof of the other sign rules it out."""
    return ctx.may_hold(ge(p)) if ctx.session.samples or p.value is not None else not ctx.prove(ge(-p))


def lower_bounds(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Each bound that one move gives, at any depth."""
    if p.value is None:
        ctx.mention(p)
        settle(ctx)
        yield from shared(ctx, _estimates, p)


def _estimates(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for move in ctx.knowledge.estimates:
        yield from move(ctx, p)


def is_local(ctx: Context, term: Poly | Node) -> bool:
    """What does not depend on the innermost binder is dealt with outside it."""
    return ctx.bound is None or ctx.bound in term.free


def needing(ctx: Context, goal: Node) -> Proof:
    """The proof that leaves its goal to the search."""
    return (yield ctx, goal)


def in_cases(ctx: Context, clause: Fact, goal: Node, *cases: Node) -> Proof:
    """The goal under each alternative of the clause, in this order."""
    proofs = {}
    for case in cases:
        proofs[case] = yield ctx.assuming(case), goal
    return by_cases(clause, goal, proofs.get)


def on_condition(ctx: Context, condition: Node, p: Poly, fact: Fact | None) -> Proof:
    """From p >= 0 or p == 0 under the assumed condition: the same of p times its indicator."""
    if fact is None:
        return None
    if not (fact := (fact.formula.op == "eq" and follows(eq(p), fact)) or follows(ge(p), fact)):
        return None
    name = "zero_where" if fact.formula is eq(p) else "nonnegative_where"
    clause = unless(condition, fact.formula, fact)
    return (yield from established(ctx, ctx.instance(name, S=lambda _: condition, z=0, x=p), clause))


def followed(
    proof: Proof, effort: int, prove: Callable[[Context, Node, int], Fact | None] = Context.prove
) -> Fact | None:
    """A move's proof with no search for a chain: each goal that it needs is left to the methods."""
    try:
        ctx, goal = next(proof)
        while fact := prove(ctx, goal, effort):
            ctx, goal = proof.send(fact)
    except StopIteration as end:
        return end.value
    return None
