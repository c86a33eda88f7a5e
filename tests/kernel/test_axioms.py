import re

import pytest
from models import Model

from derive.kernel import AXIOMS, axiom
from derive.kernel.axioms import statement_of_rule
from derive.kernel.lowering import lower, surely

WANTED, TRIES = 25, 3000


def verdicts(fact):
    found = (Model(seed).holds(fact) for seed in range(TRIES))
    return [verdict for _, verdict in zip(range(WANTED), (v for v in found if v is not None), strict=False)]


# No finite model has an integral or a series: test_integration.py tries these axioms on explicit functions.
@pytest.mark.parametrize(
    "name", [n for n, text in AXIOMS.items() if not re.search("integral|summable|measurable", n + text)]
)
def test_each_axiom_holds_in_random_finite_models(name):
    assert verdicts(axiom(name)) == [True] * WANTED


class Rule:
    def __init__(self, text):
        statement = statement_of_rule(text)
        self.formula = lower(statement.claim).value
        self.hypotheses = [part for term in statement.given.values() for part in surely(lower(term).value)]


@pytest.mark.parametrize(
    "text",
    [
        "⊢ x*(1/x) == 1",
        "⊢ exp(log(x)) == x",
        "⊢ E(X*Y) == E(X)*E(Y)",
        "⊢ sum(1 for i in range(a, b)) == b - a",
        "⊢ redrawn(X, Y, x) == X",
        "⊢ P(all(P(X <= t, given=Y) == P(X <= t) for t in reals)) == 1",
        "⊢ sample(f(i) for i in range(a, b)) == sample(g(i) for i in range(a, b))",
        "a in S; a <= n ⊢ n in S",
        "⊢ converges((f(i) for i in naturals), f(9))",
    ],
)
def test_the_models_expose_an_axiom_without_its_premise(text):
    assert any(Model(seed).holds(Rule(text)) is False for seed in range(300))
