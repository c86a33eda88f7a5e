"""Lower bounds on x*log(x), where x may be 0: by its conjugate, and in a sum by the log-sum inequality."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel.nodes import Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.moves import Estimate, established, is_local, subtracted
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.script import clause, each, every, lemma, times, use
from derive.prover.core.structure import divide, nodes_in
from derive.prover.core.uses import bound
from derive.prover.theories.sums.lemmas import EACH

COST = 0.2
_MASS, _OTHER = "sum(f(l) for l in range(a, b))", "sum(g(l) for l in range(a, b))"
_ENTROPY = f"sum(f(i)*log(f(i)) {EACH})"
_LOG_SUM = f"{_ENTROPY} >= sum(f(i)*log(g(i)) {EACH}) + {_MASS}*log({_MASS}) - {_MASS}*log({_OTHER})"
_DOMINATED = f"all(f(i) >= 0 {EACH}); all(g(i) >= 0 {EACH}); all(f(i) <= 0 or g(i) > 0 {EACH})"
_RATIO = f"({_MASS}/{_OTHER})"


def _above_tangent(at: str) -> str:
    return f"f({at})*log(f({at})) - f({at})*log(g({at})) - f({at})*log({_RATIO}) - f({at}) + {_RATIO}*g({at})"


LEMMAS = {
    "entropy_conjugate": lemma(
        "x >= 0 ⊢ x*log(x) >= x*z + x - exp(z)",
        clause("x_log_x_tangent_at", y="exp(z)"),
        "x > 0 or x*log(x) == 0",
        "x > 0 or x*z == 0",
    ),
    "entropy_above_tangent": lemma(
        "x >= 0; y >= 0; x <= 0 or y > 0; u > 0 ⊢ x*log(x) >= x*log(y) + x*log(u) + x - u*y",
        every(
            "k",
            "x > 0 ⊢ x*log(x) >= x*log(y) + x*log(u) + x - u*y",
            "y > 0",
            use("x_log_x_tangent_at", y="u*y"),
            times("log(u*y) == log(u) + log(y)", "x"),
        ),
        times("u > 0", "y >= 0"),
        "x > 0 or x*log(x) - x*log(y) - x*log(u) == 0",
    ),
    "log_sum_of_positive": lemma(
        f"{_DOMINATED}; {_MASS} > 0; {_OTHER} > 0 ⊢ {_LOG_SUM}",
        each("j", f"{_above_tangent('j')} >= 0", use("entropy_above_tangent", x="f(j)", y="g(j)", u=_RATIO)),
        use("sum_nonnegative", f=f"i -> {_above_tangent('i')}"),
        times(f"log({_RATIO}) == log({_MASS}) - log({_OTHER})", _MASS),
        times(f"{_OTHER}*(1/{_OTHER}) == 1", _MASS),
    ),
    "log_sum": lemma(
        f"{_DOMINATED} ⊢ {_LOG_SUM}",
        bound(_ENTROPY, f"sum(g(i) {EACH})", cost=0.3),
        use("terms_below_sum", f="i -> f(i)"),
        use("sum_nonnegative", f="i -> f(i)"),
        clause("positive_with_another", f="i -> f(i)", g="i -> g(i)"),
        every(
            "k",
            f"{_MASS} <= 0 ⊢ {_LOG_SUM}",
            each("j", "f(j)*log(f(j)) - f(j)*log(g(j)) == 0", times("f(j) == 0", "log(f(j)) - log(g(j))")),
            use("sum_zero", f="i -> f(i)*log(f(i)) - f(i)*log(g(i))"),
            times(f"{_MASS} == 0", f"log({_MASS}) - log({_OTHER})"),
        ),
        clause("log_sum_of_positive", f="i -> f(i)", g="i -> g(i)"),
    ),
}


def by_entropy(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The least value over x, where p holds x only in x*log(x) and in the first power."""
    for log in (atom for atom in p.atoms() if atom.op == "log" and is_local(ctx, atom)):
        if x := log.args[0].atom:
            weight, rest = divide(p, (x, log))
            slope, others = divide(rest, (x,))
            if weight.terms and all(x not in nodes_in(part) for part in (weight, slope, others)):
                z = exact_quotient(-slope, weight) if slope.terms else slope
                if z is not None and (instance := ctx.instance("entropy_conjugate", x=as_poly(x), z=z - 1)):
                    proof = partial(established, ctx, instance)
                    yield from subtracted(ctx, p, instance.formula.args[0], weight, proof, COST, "entropy")
