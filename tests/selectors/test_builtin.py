"""The built-in selectors, the strategies, and the adapter for scikit-learn."""

import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

from derive import InputError
from derive.selectors import builtin, check_selector, empirical, from_refit, loss_matrices, penalties, problems, risks

EXCESS = "R[jhat] - R[jstar] <= 2*delta"
QUICK = settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
FEW = st.integers(1, 6)


@pytest.mark.parametrize("selector", builtin.GUARANTEES)
def test_each_keeps_its_guarantee_and_needs_it(selector, brief):
    assert check_selector(selector, builtin.GUARANTEES[selector], calls=2000).verdict == "held"
    if selector is not empirical:
        assert check_selector(selector, EXCESS, calls=2000).verdict == "violated"


@QUICK
@given(st.data(), loss_matrices(FEW, FEW, bound=4))
def test_strategies_compose(data, L):
    assert L.dtype == np.float64 and 0 <= L.min() <= L.max() <= 4
    assert data.draw(penalties(L.shape[1])).min() >= 0
    for risk, column in zip(data.draw(risks(L, deviation="1/10", bound=4)), L.T, strict=True):
        assert abs(risk - sum(map(Fraction, column)) / len(L)) <= Fraction(1, 10)


@QUICK
@given(problems(FEW, st.integers(2, 6), gap="1/5", deviation="1/11"))
def test_problems_meet_the_hypotheses_that_they_aim_at(problem):
    best, second = sorted(problem.R)[:2]
    assert best >= 0 and second - best >= Fraction(1, 5) and max(problem.R) <= 1
    assert problem.delta <= Fraction(1, 11)
    assert empirical(problem.L) == problem.jstar


def test_strategies_shrink_to_round_numbers():
    L = find(loss_matrices(FEW, FEW), lambda L: empirical(L) == 1, settings=settings(QUICK, database=None))
    assert L.shape == (1, 2) and set(L.flat) <= {0, 0.25, 0.5, 0.75, 1}


def test_a_gap_that_cannot_be():
    with pytest.raises(InputError, match="gap"):
        find(problems(2, 2, gap=2), lambda _: True)


@pytest.mark.filterwarnings("ignore")
def test_the_adapter_shows_a_refit_what_grid_search_does(brief):
    from sklearn.datasets import make_classification
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    example = Path(__file__).parents[2] / "examples" / "selectors" / "grid_search.py"
    shallowest_good_tree = runpy.run_path(str(example))["shallowest_good_tree"]
    # A depth of -1 fails to fit, and each grid lacks some parameters of the others.
    grids = [
        {"max_depth": [-1, 1, 2], "criterion": ["gini"]},
        {"max_depth": [3, 8], "ccp_alpha": [0.0], "min_samples_leaf": [1]},
    ]
    tree = DecisionTreeClassifier(random_state=0)
    search = GridSearchCV(tree, grids, cv=4, refit=shallowest_good_tree, return_train_score=True)
    real = search.fit(*make_classification(120, 6, random_state=0)).cv_results_
    L = 1 - np.array([real[f"split{i}_test_score"] for i in range(4)])
    made = from_refit(lambda results: results, real["params"], score=lambda L: 1 - L)(L)
    assert list(made) == list(real) and made.pop("params") == real["params"]
    for key, column in made.items():
        assert (type(column), column.dtype) == (type(real[key]), real[key].dtype)
        if key.startswith("param_"):
            assert column.tolist() == real[key].tolist()
        elif "_test_" in key:
            np.testing.assert_allclose(column, real[key], atol=1e-12)
        else:
            assert (np.isnan(column) == np.isnan(real[key])).all() and len(set(column[1:])) > 1
    assert not any("train" in key for key in from_refit(lambda results: results, train_scores=False)(L))

    selector = from_refit(shallowest_good_tree, lambda j: {"max_depth": j + 1})
    assert selector(L) == search.best_index_
    assert check_selector(selector, f"{EXCESS} + 0.02", calls=500).verdict == "held"
    assert check_selector(selector, EXCESS, calls=500).verdict == "violated"


def test_a_refit_meets_failed_fits_unless_it_is_spared(brief):
    naive = from_refit(lambda results: np.argmax(results["mean_test_score"]))
    assert check_selector(naive, EXCESS, calls=300).verdict == "violated"
    assert check_selector(naive, EXCESS, calls=300, failures=False).verdict == "held"


def test_a_refit_must_return_what_scikit_learn_accepts(brief):
    report = check_selector(from_refit(lambda results: np.array(results["rank_test_score"].argmin())), EXCESS, calls=50)
    assert report.verdict == "error" and "best_index_ returned is not an integer" in report.findings[0].message


def test_a_crash_in_a_refit_is_blamed_on_its_own_line(brief):
    def crashes(results):
        return np.nanargmax(results["mean_test_score"][:0])

    (finding,) = check_selector(from_refit(crashes), EXCESS, calls=50).findings
    assert finding.message.endswith(f" at test_builtin.py:{crashes.__code__.co_firstlineno + 1}")
