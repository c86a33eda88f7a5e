"""Five-fold cross-validation of ridge regression, as a law to simulate selectors under."""

from functools import partial

import numpy as np

from derive.selectors import cross_validation

TRUTH = np.full(10, 0.25)
# The simplest model comes first, which is the one that `one_standard_error` prefers.
PENALTIES = [300, 100, 30, 10, 3, 0.1]


def data(rng, n):
    X = rng.standard_normal((n, len(TRUTH)))
    return X, X @ TRUTH + rng.standard_normal(n)


class Ridge:
    def __init__(self, X, y, penalty):
        self.weights = np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)

    def predict(self, X):
        return X @ self.weights


def risk(model):
    """The features and the noise are standard normal, so the risk is known exactly."""
    return 1 + np.square(model.weights - TRUTH).sum()


estimators = [partial(Ridge, penalty=penalty) for penalty in PENALTIES]
law = cross_validation("five-fold ridge regression", data, estimators, risk=risk)
