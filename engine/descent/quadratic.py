"""The objective of least squares. What only works on a quadratic cost asks whether an objective is this one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.objective import Objective, centres_and_scales, penalties
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit


@dataclass(frozen=True, eq=False)
class QuadraticObjective(Objective):
    """Without a penalty, J(θ) = J* + ½‖root·(θ − optimum)‖², so a step costs the same at any number of rows."""

    linear: Floats
    """Minus the gradient at θ = 0."""

    @cached_property
    def least_cost(self) -> float:
        return self.exact.rmse**2 / 2 + self.penalty(self.optimum)

    def gaps(self, thetas: Floats) -> Floats:
        return self.expanded_gaps(thetas)

    def gradient(self, theta: Floats) -> Floats:
        return self.hessian @ theta - self.linear

    def batch_gradient(self, places: Ints, size: int, theta: Floats) -> Floats:
        rows = self.scaled_rows.take(places, axis=0)
        features = rows[:, :-1]
        # On a few numbers `dot` takes half the time of `@`, and this runs at every step.
        gradient: Floats = (features.dot(theta) - rows[:, -1]).dot(features) / size
        return gradient if self.ridge is None else gradient + self.ridge * len(rows) / size * theta

    def curved(self, theta: Floats, direction: Floats) -> Floats:
        return self.hessian @ direction

    def lowest_along(self, theta: Floats, direction: Floats, gradient: Floats) -> float:
        return float(-(gradient @ direction) / (direction @ self.hessian @ direction or np.inf))

    def prediction_changes(self, before: Floats, after: Floats) -> Floats:
        return np.asarray(np.linalg.norm((after - before) @ self.root.T, axis=-1))

    @property
    def steepest(self) -> float:
        return float(self.curvatures[-1])

    @property
    def target_size(self) -> float:
        return hypot(self.exact.moments.target_mean, self.exact.moments.target_spread) or 1.0

    @property
    def theta_size(self) -> float:
        return self.target_size / sqrt(self.steepest)

    @property
    def eta_spread(self) -> float:
        """A flat target has no spread, so its size serves."""
        return self.exact.moments.target_spread or self.target_size

    @property
    def rounding(self) -> float:
        return 4e-15 * self.target_size

    @cached_property
    def row_curvature(self) -> float:
        """A row's Hessian is x·xᵀ, whose one eigenvalue above 0 is ‖x‖²."""
        features = self.scaled_rows[:, :-1]
        return float(np.einsum("ij,ij->i", features, features).max() + (0 if self.ridge is None else self.ridge.max()))

    @cached_property
    def scaled_rows(self) -> Floats:
        """Each fitted row's scaled terms and then its target, times √(weight / mean weight)."""
        moments, start = self.exact.moments, 0
        rows = np.empty((moments.count, len(self.optimum) + 1))
        for block in self.design.blocks():
            terms = self.scaled(self.design.matrix(block))
            out = rows[start : (start := start + len(block))]
            out[:, :-1], out[:, -1] = terms.T, block.target
            if block.weights is not None:
                out *= np.sqrt(block.weights * moments.count / moments.weight)[:, None]
        return rows


def quadratic_objective(design: Design, exact: Fit, scaling: Scaling) -> QuadraticObjective:
    moments, cost, free = exact.moments, exact.quadratic, exact.free
    assert cost is not None
    centres, scales = centres_and_scales(design, exact, scaling)
    root = cost.factor[:, free] / sqrt(moments.weight)
    optimum = exact.coefficients[free] * scales
    if exact.intercept:
        # The factor's first row is the means. Going by way of the user's intercept would cancel when they are large.
        root[0] = moments.means[free] - centres
        optimum[0] = (moments.target_mean - root[0, 1:] @ exact.coefficients[free[1:]]) * scales[0]
        root[0] *= moments.constant
    root /= scales
    linear = cost.effects / sqrt(moments.weight) @ root
    ridge, lasso = penalties(exact, scales)
    slopes = root.T @ (root @ optimum) - linear
    return QuadraticObjective(design, exact, centres, scales, root, optimum, slopes, 1.0, ridge, lasso, linear)
