"""One `refit` callable, used by scikit-learn's GridSearchCV and then tested as a selector."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from derive.selectors import check_selector, from_refit


def shallowest_good_tree(results):
    """The shallowest tree whose accuracy is within 0.02 of the best. A fit that failed scores NaN."""
    means, depths = results["mean_test_score"], results["param_max_depth"]
    good = np.flatnonzero(means >= np.nanmax(means) - 0.02)
    return int(good[depths[good].argmin()])


if __name__ == "__main__":
    grid = {"max_depth": [1, 2, 3, 5, 8]}
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, refit=shallowest_good_tree)
    print("GridSearchCV chose", search.fit(*load_iris(return_X_y=True)).best_params_)

    selector = from_refit(shallowest_good_tree, lambda j: {"max_depth": j + 1}, score=lambda L: 1 - L)
    print(check_selector(selector, "R[jhat] - R[jstar] <= 2*delta + 0.02"))
