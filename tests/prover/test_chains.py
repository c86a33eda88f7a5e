"""Steps that join several ideas are proved with no hint, by moves that the samples screen."""

from itertools import islice

import numpy as np
import pytest
from labelled import claims, statement_of
from proving import certificate_of, proves

from derive.kernel.formulas import TRUE
from derive.kernel.lowering import lower
from derive.kernel.nodes import as_poly, variable
from derive.kernel.operators import coordinate
from derive.prover import Scope, attempts
from derive.prover.core.context import NORMAL
from derive.prover.core.samples import Samples
from derive.prover.core.session import OutOfWork
from derive.refuter.samples import draw
from derive.terms import parse_statement

STEPS = {claim["id"]: claim for claim in claims("steps", "round1", "round2", "round3", "round4", "practice2")}
# One step for each kind of move. `benchmarks/settle.py` runs them all.
BY_KIND = {
    "tangents of logarithms": "kl-of-mixtures",
    "a hypothesis inside a monotone context": "change-of-measure-pulls",
    "hypotheses with weights, term by term": "typical-set-code-length",
    "cases of a filter": "two-point-test-errors",
    "a total on both sides": "eg-small-loss",
    "telescoping": "strongly-convex-telescope",
    "counting": "pulls-past-threshold",
    "ranks": "weighted-rank-mass",
    "Hoeffding's lemma under weights": "hedge-round-by-hoeffding",
    "x log x where x may be 0": "entropy-at-most-log-support",
    "a multiplier that leaves no slack": "doob-moment-after-holder",
}
ORTHONORMAL = "all(sum(f[i, x]*f[j, x] for x in range(N)) == (1 if i == j else 0) for i in range(m) for j in range(m))"
PARSEVAL = "sum(sum(a[i]*f[i, x] for i in range(m))**2 for x in range(N)) == sum(a[i]**2 for i in range(m))"


@pytest.mark.parametrize("name", BY_KIND.values(), ids=BY_KIND)
@pytest.mark.sampled
def test_a_step_from_a_real_proof_has_a_certificate(name):
    certificate = next(filter(None, attempts(statement_of(STEPS[name]), solver=False)), None)
    assert certificate
    assert not certificate.vacuous


def test_the_log_sum_inequality_takes_its_other_sum_from_a_hypothesis():
    assert proves(
        "all(p[i] >= 0 and q[i] > 0 for i in range(n)); sum(p[i] for i in range(n)) == 1;"
        "sum(q[i] for i in range(n)) <= c ⊢ sum(p[i]*log(p[i]/q[i]) for i in range(n) if p[i] > 0) >= -log(c)",
        p="real[n]",
        q="real[n]",
    )


def test_a_count_is_positive_if_a_sum_with_its_filter_is():
    given = "sum(p[i] for i in range(n) if b[i] == 1) > 0"
    assert proves(f"{given} ⊢ sum(1 for i in range(n) if b[i] == 1) >= 1", p="real[n]", b="real[n]")


def test_definitions_that_unfold_for_ever_are_no_crash():
    stages = attempts(statement_of(STEPS["krichevsky-trofimov-wealth-recursion"]))
    assert not any(stage and stage.vacuous for stage in islice(stages, 2))


def test_the_deviations_of_a_bounded_class_have_a_supremum():
    gap = "sup(sum(g(f, Z[i]) for i in range(n))/n - E(g(f, Y)) for f in F)"
    given = "f0 in F; all(abs(g(f, z)) <= B for f in F for z in reals)"
    assert proves(f"{given} ⊢ {gap} <= 2*B", F="set", g="real[reals,reals]", Z="random[n]", Y="random")


def test_samples_meet_a_hypothesis_that_only_the_refuter_can_evaluate():
    given, claim = ["all(identical(e[k], e[0]) for k in range(K))"], "Var(sum(e[k] for k in range(K))/K) <= Var(e[0])"
    batches = list(draw(parse_statement(claim, given, {"e": "random[K]"})))
    assert batches
    for batch in batches:
        (members,) = (values for symbol, values in batch.values.items() if symbol.name == "e")
        means = (members * batch.weights[:, None]).sum(-1)
        assert np.allclose(means, means[:, :1], atol=1e-6 * abs(members).max())


def test_cross_terms_that_vanish_are_dropped():
    assert proves(f"{ORTHONORMAL} ⊢ {PARSEVAL}", f="real[m,N]", a="real[m]")


def test_a_term_is_shared_out_by_weights_that_add_up_to_at_most_one():
    assert proves(
        "all(sum(m[i, j] for j in range(k)) <= 1 and y[i] >= 0 for i in range(n));"
        "all(m[i, j] >= 0 and c[i, j] <= y[i] for i in range(n) for j in range(k))"
        " ⊢ sum(m[i, j]*c[i, j] for i in range(n) for j in range(k)) <= sum(y[i] for i in range(n))",
        m="real[n,k]",
        c="real[n,k]",
        y="real[n]",
    )


def test_a_contradiction_is_proved_although_no_sample_meets_the_hypotheses():
    given = "all(x[i] > 1 for i in range(n)); sum(x[i]**2 for i in range(n)) <= n"
    assert certificate_of(f"{given} ⊢ False", x="real[n]")


def test_samples_meet_the_hypotheses_and_refute_only_what_is_false():
    def meaning(text):
        return lower(parse_statement(text, [], let).claim).value

    let = {"p": "real[n]", "n": "int"}
    given = ["all(p[i] >= 0 for i in range(n))", "sum(p[i] for i in range(n)) == 1"]
    claim = "sum(p[i]**2 for i in range(n)) <= 1"
    samples = Samples(parse_statement(claim, given, let), list(map(meaning, given)), meaning(claim))
    assert samples
    assert not samples.refute(meaning("n*sum(p[i]**2 for i in range(n)) >= 1"), ())
    assert samples.refute(meaning("n*sum(p[i]**2 for i in range(n)) <= 1"), ())
    assert not samples.refute(meaning("p[0] == 1"), [meaning("n == 1")])


def test_a_sure_fact_bounds_its_constants_and_the_means_of_its_terms():
    assert proves("abs(X) <= b ⊢ b >= 0", X="random")
    assert proves(
        "all(N[i] >= 0 for i in range(k)); sum(N[i] for i in range(k)) == n"
        " ⊢ sum(sqrt(E(N[i])) for i in range(k)) <= sqrt(k*n)",
        N="random[k]",
    )


def test_a_variable_is_independent_of_each_part_of_a_tuple():
    let = dict.fromkeys("XYZ", "random")
    assert proves("independent(X, (Y, Z)) ⊢ E(X*Y) == E(X)*E(Y)", **let)
    assert proves("independent(X, (Y, Z)) ⊢ P(X > 0 and Y > Z) == P(X > 0)*P(Y > Z)", **let)


def test_a_goal_that_comes_after_the_budget_is_overdrawn_is_only_out_of_work():
    scope = Scope(parse_statement("exp(x) > x"))
    ctx, session = scope.ledger.everything(), scope.ledger.session
    session.limit = session.work - 1
    with pytest.raises(OutOfWork):
        ctx.prove(scope.problem.claim, NORMAL)


def test_a_quadratic_form_is_bounded_by_the_magnitudes_of_its_factors():
    [claim] = [claim for claim in claims("steps") if claim["id"] == "covariance-error-on-l1-ball"]
    assert any(attempts(statement_of(claim)))


@pytest.mark.parametrize(
    ("step", "let"),
    [
        (
            "c > 0; sum(a[j]**2 for j in range(d)) <= 2*log(c) ⊢ prod(cosh(a[j]) for j in range(d)) <= c",
            {"a": "real[d]"},
        ),
        (
            "sum((a[j] - b[j])**2 for j in range(d)) <= d*r**2 ⊢ "
            "sum((max(a[j], 0) - max(b[j], 0))**2 for j in range(d))/d <= r**2",
            {"a": "real[d]", "b": "real[d]"},
        ),
        (
            "all(E(Q[t + 1]**2 - Q[t]**2) <= 1 - E(Q[t]) for t in range(T - 1)) ⊢ "
            "sum(E(Q[t]) for t in range(T - 1)) <= T + E(Q[0]**2)",
            {"Q": "random[T]"},
        ),
        (
            "all(f(t*x + (1 - t)*y) >= t*f(x) + (1 - t)*f(y)"
            " for x in reals for y in reals for t in reals if 0 <= t <= 1) ⊢ E(f(X)) <= f(E(X))",
            {"f": "real[reals]", "X": "random"},
        ),
    ],
    ids=["logarithms of both sides", "a multiplier whose factor may be 0", "squares of states have means", "concave"],
)
def test_small_moves(step, let):
    assert proves(step, **let)


def test_what_is_known_of_every_later_index_adds_up_before_any_chain():
    tail = "P(abs(sum(X[i] for i in range(n))/n) >= sqrt(log(2*n/delta)/n))"
    claim = f"sum({tail} for n in range(1, N)) <= sum(delta/n**2 for n in range(1, N))"
    given = ["0 < delta < 1", f"all({tail} <= delta/n**2 for n in count(1))"]
    assert any(islice(attempts(parse_statement(claim, given, {"X": "random[naturals]", "N": "int"})), 2))


def test_a_coordinate_at_an_integer_code_is_not_sampled():
    samples = Samples(parse_statement("E(X) <= E(X) + x[0]**2", [], {"X": "random", "x": "real[d]"}), [], TRUE)
    code, index = (as_poly(variable(name, integer=True)) for name in "ci")
    assert samples.signs(coordinate(code, index), ()) == set()
