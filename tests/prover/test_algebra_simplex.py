import random

import pytest

from derive.kernel import assume
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, gt
from derive.kernel.nodes import as_poly, linear, variable
from derive.prover.core.simplex import Simplex, holds

X = [as_poly(variable(f"x{k}")) for k in range(201)]


@pytest.mark.parametrize("seed", range(20))
def test_each_check_ends_in_a_solution_or_in_falsehood(seed):
    draw, simplex, added = random.Random(seed), Simplex(), []
    for _ in range(120):
        form = linear((draw.choice([-2, -1, 1, 3]), x) for x in draw.sample(X[:20], draw.choice([1, 2, 3])))
        added.append(o.BUILD[draw.choice(["ge"] * 8 + ["gt"] * 8 + ["eq"])](form + draw.randint(-2, 9)))
        simplex = simplex.copy()
        simplex.add(assume(added[-1]))
        if draw.random() < 0.5:
            continue
        if conflict := simplex.check():
            assert conflict.formula is FALSE and conflict.hypotheses <= set(added)
            return
        assert all(holds(formula.op, simplex.value(formula.args[0])) for formula in added)


def test_the_work_on_a_chain_grows_with_its_length():
    def work(length):
        simplex = Simplex()
        for k in range(length):
            simplex.add(assume(gt(X[k + 1] - X[k])))
        assert simplex.check() is None
        return simplex.pivots

    assert work(200) <= 20 * work(40)
