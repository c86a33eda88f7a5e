"""The Efron-Stein inequality with no copy: each variable in turn is left out of a guess at the function."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, generalize, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, for_all, with_proofs
from derive.prover.core.script import induction, lemma, use
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, divide, has_draw, nodes_in, range_of
from derive.prover.theories.conditioning.agreement import stated_dependence
from derive.prover.theories.conditioning.information import given, informations_in
from derive.prover.theories.probability.ranges import magnitude
from derive.prover.theories.sums.lemmas import EACH

_APPLIED = Flag()
_FINE, _COARSE, _GUESS = "E(X, given=W)", "E(X, given=Y)", "E(U(0), given=Y)"
_BEFORE = "(Z(l) for l in range(a, {}))".format
_OTHERS = "(Z(l) for l in range(a, b) if l != {})".format
_PREMISES = (
    f"independent(Z(i) {EACH}); integrable(X**2); all(integrable((X - U(i))**2) {EACH}); "
    f"all(determined(U(i), by={_OTHERS('i')}) {EACH})"
)

LEMMAS = {
    "integrable_square_of_bounded": lemma(
        "abs(X) <= x ⊢ integrable(X**2)",
        use("magnitude_of_product", x="X", y="X", u="x", v="x"),
        use("integrable_dominated", X="X**2", Y="x*x"),
    ),
    "mean_against_known": lemma(
        "integrable(X**2); integrable(W**2); determined(W, by=Y) ⊢ E(X*W) == E(E(X, given=Y)*W)",
        "integrable(X) and integrable(X*W)",
        use("given_equal", X="X*W", W="E(X, given=Y)*W"),
    ),
    "gain_below_error": lemma(
        f"integrable(X**2); integrable(U(0)**2); determined(Y, by=W); E(U(0), given=W) == {_GUESS} ⊢ "
        f"E({_FINE}**2) - E({_COARSE}**2) <= E((X - U(0))**2)",
        use("given_square"),
        use("given_square", Y="W"),
        use("given_square", X="U(0)"),
        *[use("mean_against_known", W=known, Y="W") for known in (_FINE, _COARSE, _GUESS)],
        *[use("mean_against_known", W=known) for known in (_COARSE, _GUESS)],
        use("mean_against_known", X="U(0)", W=_COARSE),
        use("mean_against_known", X="U(0)", W=_FINE, Y="W"),
        use("mean_almost_zero", X=f"(E(U(0), given=W) - {_GUESS})*{_FINE}"),
        use("square_nonnegative", x=f"X - U(0) - {_FINE} + {_COARSE}"),
        use("mean_nonnegative", X=f"(X - U(0) - {_FINE} + {_COARSE})**2"),
    ),
    "gains_below_errors": lemma(
        f"a <= n; n <= b; {_PREMISES} ⊢ "
        f"E(E(X, given={_BEFORE('n')})**2) - E(X)**2 <= sum(E((X - U(i))**2) for i in range(a, n))",
        induction(
            "n",
            "a",
            "integrable((X - U(n))**2)",
            use("integrable_product", Y="X - U(n)"),
            "integrable(U(n)**2)",
            "integrable(U(n))",
            use(
                "given_less",
                X="U(n)",
                W="Z(n)",
                Y=f"sample{_BEFORE('n')}",
                Z=f"r -> (sample{_OTHERS('n')} if r == 0 else 0) + (sample{_BEFORE('n + 1')} if r == 1 else 0)",
            ),
            use("gain_below_error", U="r -> U(n)", Y=f"sample{_BEFORE('n')}", W=f"sample{_BEFORE('n + 1')}"),
            use("sum_split", m="n", b="n + 1", f="i -> E((X - U(i))**2)"),
        ),
    ),
    "efron_stein": lemma(
        f"a <= b; {_PREMISES}; determined(X, by={_BEFORE('b')}) ⊢ Var(X) <= sum(E((X - U(i))**2) {EACH})",
        use("gains_below_errors", n="b"),
        use("mean_zero", X=f"E(X, given={_BEFORE('b')})**2 - X**2"),
    ),
}


def by_efron_stein(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The goal, with that bound on a variance in it."""
    if _APPLIED.is_set(ctx) or not (known := ctx.cached(_with_the_bound, goal)):
        return None
    return known.prove(goal, effort)


def _with_the_bound(ctx: Context, goal: Node) -> Context | None:
    p = goal.args[0]
    variables = [atom.args[0] for m in p.terms for atom in m if atom.op == "E" and m.count(atom) == 2]
    samples = [formula.args for formula in ctx.known if formula.op == "independent" and formula.args[1].value is None]
    if not variables or not samples:
        return None
    _APPLIED.set(known := ctx.child())
    for x, (lo, hi, rows) in ((x, family) for x in variables[:1] for family in samples):
        index, column = ctx.session.fresh(integer=True), as_poly(ctx.session.fresh(integer=True))
        member = o.function(index, o.apply(rows, as_poly(index), column, column))
        for guess in dict.fromkeys(_guesses(ctx, goal, x, (lo, hi), index)) if column.atom not in member.free else ():
            known.add(_bounded_errors(known, x, guess, index, (lo, hi)))
            if known.add(
                known.rule("efron_stein", NORMAL, a=lo, b=hi, X=x, Z=member, U=o.function(index, guess)), stated=True
            ):
                return known
    return None


def _bounded_errors(ctx: Context, x: Node, guess: Node, index: Node, ends: tuple[Poly, Poly]) -> Fact | None:
    """An error may be bounded where neither of its two parts is."""
    each, i = ctx.for_each(*ends)
    inner, var = each.at_any_outcome()
    error = o.apply(x, as_poly(var)) - o.substitute(o.apply(guess, as_poly(var)), {index: as_poly(i)})
    size = None if has_draw(error) else magnitude(inner, var, error)
    instance = size and ctx.instance("integrable_square_of_bounded", X=o.function(var, error), x=size[0])
    fact = size and with_proofs(each, instance, generalize(var, size[1]))
    return fact and for_all(i, *ends, fact)


def _guesses(ctx: Context, goal: Node, x: Node, ends: tuple[Poly, Poly], index: Node) -> Iterator[Node]:
    """What a hypothesis makes a function of the other variables, a mean given them, or what the goal sets against x."""
    for universal in (fact for fact in ctx.universals if range_of(fact.formula) == ends):
        for part in disjuncts(specialize(universal, as_poly(index)).formula):
            if (found := stated_dependence(part)) and _leaves_out(found[1], index):
                yield found[0]
    var = ctx.session.fresh()
    for total in (atom for atom in closed_nodes(goal, "sum") if atom.args[:2] == ends):
        term = o.apply(total.args[2], as_poly(index))
        yield from (o.function(var, given(x, g, var)) for g in informations_in(term) if _leaves_out(g, index))
        for mean in (atom for atom in term.atoms() if atom.op == "E"):
            other = divide(o.apply(mean.args[0], as_poly(var)), next(iter(o.apply(x, as_poly(var)).terms)))[0]
            yield from [o.function(var, other)] if index in other.free else []


def _leaves_out(information: Node, index: Node) -> bool:
    return any(node.op == "eq" and index in node.free for node in nodes_in(information))
