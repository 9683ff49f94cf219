"""Descent on a cost that is not quadratic: the log-loss, against statsmodels' logistic regression."""

from dataclasses import fields

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.descent.methods import able_methods
from engine.descent.objective import Objective
from engine.descent.run import Run
from engine.descent.settings import DescentSettings

RANDOM = np.random.default_rng(0)
X = sm.add_constant(RANDOM.normal(size=(200, 2)))
Y = (RANDOM.random(200) < expit(X @ [0.5, 1, -1])).astype(float)
BEST = sm.Logit(Y, X).fit(disp=False)


class LogLoss(Objective):
    least_cost, row_curvature = -BEST.llf / len(Y), (X**2).sum(axis=1).max() / 4
    slice_gaps = None

    def gaps(self, thetas):
        eta = thetas @ X.T
        return (np.logaddexp(0, eta) - Y * eta).mean(axis=-1) - self.least_cost

    def gradient(self, theta):
        return self.batch_gradient(slice(None), len(Y), theta)

    def batch_gradient(self, places, size, theta):
        return (expit(X[places] @ theta) - Y[places]) @ X[places] / size


@pytest.fixture(scope="module")
def log_loss():
    linear = analyse(Table.from_columns({"a": X[:, 1], "b": X[:, 2], "y": Y})).objective("none")
    shared = {field.name: getattr(linear, field.name) for field in fields(Objective)}
    return LogLoss(**shared | {"optimum": BEST.params, "root": np.linalg.qr(X, mode="r") / np.sqrt(4 * len(Y))})


@pytest.mark.parametrize(
    ("method", "miss"), [("batch", 1e-9), ("momentum", 1e-9), ("nesterov", 1e-9), ("adam", 1e-6), ("minibatch", 0.02)]
)
def test_the_update_rules_need_no_quadratic_cost(log_loss, method, miss):
    run = Run.begin(log_loss, DescentSettings(method=method, steps=600, stop="never")).ended()
    assert run.theta == pytest.approx(BEST.params, abs=miss)


def test_conjugate_gradient_is_offered_only_for_a_quadratic_cost(log_loss):
    assert "conjugate" not in able_methods(log_loss)
