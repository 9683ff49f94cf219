"""The cost as descent sees it: a function of θ, the coefficients of the scaled features."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from engine.arrays import Flags, Floats
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit

TOLERANCE = 1e-8
"""Converged means this close to the optimum, in standard deviations of the target."""


@dataclass(frozen=True, eq=False)
class Objective:
    """Without a penalty, J(θ) = least_cost + ½‖root·(θ − optimum)‖². θ has an entry for each term that is not dropped.

    Methods that take `thetas` work on one θ or on rows of them.
    """

    design: Design
    exact: Fit
    centres: Floats
    scales: Floats
    root: Floats
    hessian: Floats
    pull: Floats
    """Minus the gradient at θ = 0."""
    optimum: Floats
    ridge: Floats | None
    """The penalty is ½·Σ ridge·θ², which `hessian` includes."""
    lasso: Floats | None
    """The penalty is Σ lasso·|θ|, which the gradient leaves to `shrunk`."""

    def gradient(self, theta: Floats) -> Floats:
        return self.hessian @ theta - self.pull

    def shrunk(self, theta: Floats, alpha: float) -> Floats:
        """The lasso's proximal step, which can land on exactly 0."""
        return theta if self.lasso is None else np.sign(theta) * np.maximum(np.abs(theta) - alpha * self.lasso, 0)

    def penalty(self, theta: Floats) -> float:
        if self.ridge is not None:
            return float(self.ridge @ theta**2) / 2
        return 0.0 if self.lasso is None else float(self.lasso @ np.abs(theta))

    @cached_property
    def least_cost(self) -> float:
        return self.exact.rmse**2 / 2 + self.penalty(self.optimum)

    def gaps(self, thetas: Floats) -> Floats:
        """J − J*, as a sum of terms that are never negative: expanding J would cancel near the optimum."""
        misses = thetas - self.optimum
        gaps = self.prediction_changes(misses) ** 2 / 2
        if self.ridge is not None:
            gaps += misses**2 @ self.ridge / 2
        if self.lasso is not None:
            gaps += (self.lasso * np.abs(thetas) + self._slopes_at_optimum * thetas).sum(axis=-1)
        return gaps

    @cached_property
    def _slopes_at_optimum(self) -> Floats:
        assert self.lasso is not None
        resting = np.clip(self.gradient(self.optimum), -self.lasso, self.lasso)
        return np.where(self.optimum == 0, resting, -self.lasso * np.sign(self.optimum))

    def prediction_changes(self, moves: Floats) -> Floats:
        """The root mean square change of the predictions when θ moves by so much."""
        changes = moves @ self.root.T
        return np.asarray(np.sqrt(np.einsum("...i,...i", changes, changes)))

    def certified(self, thetas: Floats, gaps: Floats) -> Flags:
        """Whether both the predictions and each standardised coefficient are within tolerance of the optimum's."""
        close = gaps <= (self.tolerance + self._rounding) ** 2 / 2
        # Among dependent terms the lasso has many optima, all with the same predictions.
        if close.any() and (self.lasso is None or len(self.root) == len(self.optimum)):
            distances = np.abs(thetas - self.optimum) * self.exact.deviations[self.exact.free] / self.scales
            close &= distances.max(axis=-1) <= self.tolerance + self._rounding * (not self.centres.any())
        return close

    @property
    def target_size(self) -> float:
        return hypot(self.exact.moments.target_mean, self.exact.moments.target_spread) or 1.0

    @property
    def tolerance(self) -> float:
        """In the target's units. A flat target has no spread, so its size serves."""
        return TOLERANCE * (self.exact.moments.target_spread or self.target_size)

    @property
    def _rounding(self) -> float:
        """A large mean limits what the intercept can resolve, and the slopes too unless centring parts them from it."""
        return 4e-15 * self.target_size

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, ascending, and its eigenvectors as rows. From the root, small ones stay true."""
        _left, singular, vectors = np.linalg.svd(
            self.root if self.ridge is None else np.vstack([self.root, np.diag(np.sqrt(self.ridge))])
        )
        return np.append(singular, np.zeros(len(vectors) - len(singular)))[::-1] ** 2, vectors[::-1]

    @property
    def curvatures(self) -> Floats:
        return self.axes[0]

    @cached_property
    def flattest(self) -> float:
        """The least curvature that is not 0."""
        return float(self.curvatures[self.curvatures > 0][0])

    @property
    def spread_of_curvature(self) -> float:
        """The condition number, less the flat axes among dependent terms, along which descent has nowhere to go."""
        return float(self.curvatures[-1]) / self.flattest

    @property
    def condition(self) -> float:
        return float(self.curvatures[-1]) / float(self.curvatures[0]) if self.curvatures[0] else np.inf

    @property
    def alpha_limit(self) -> float:
        """The learning rate above which batch descent diverges: 2 / λmax."""
        return float(2 / self.curvatures[-1])

    def coefficients(self, thetas: Floats) -> Floats:
        """θ in the user's units, with 0 for the dropped terms."""
        slopes = thetas / self.scales
        coefficients = np.zeros((*thetas.shape[:-1], len(self.exact.coefficients)))
        coefficients[..., self.exact.free] = slopes
        coefficients[..., 0] -= slopes @ self.centres
        return coefficients

    def fit_at(self, theta: Floats) -> Fit:
        return replace(self.exact, coefficients=self.coefficients(theta))

    def theta(self, coefficients: Floats) -> Floats:
        slopes = coefficients[..., self.exact.free]
        theta = slopes * self.scales
        theta[..., 0] += slopes @ self.centres
        return theta

    @cached_property
    def scaled_rows(self) -> Floats:
        """Each fitted row's scaled terms and then its target, times √(weight / mean weight)."""
        moments, start = self.exact.moments, 0
        rows = np.empty((moments.count, len(self.optimum) + 1))
        for block in self.design.blocks():
            terms = self.design.matrix(block)[self.exact.free]
            terms -= self.centres[:, None]
            terms /= self.scales[:, None]
            out = rows[start : (start := start + len(block))]
            out[:, :-1], out[:, -1] = terms.T, block.target
            if block.weights is not None:
                out *= np.sqrt(block.weights * moments.count / moments.weight)[:, None]
        return rows

    @cached_property
    def longest_row(self) -> float:
        """The curvature of the steepest single row's cost."""
        features = self.scaled_rows[:, :-1]
        return float(np.einsum("ij,ij->i", features, features).max() + (0 if self.ridge is None else self.ridge.max()))

    def scaled_ranges(self) -> tuple[Floats, Floats]:
        low, high = (ends[self.exact.free] for ends in self.design.extremes)
        return (low - self.centres) / self.scales, (high - self.centres) / self.scales


def build_objective(design: Design, exact: Fit, scaling: Scaling) -> Objective:
    moments, cost, free = exact.moments, exact.quadratic, exact.free
    assert cost is not None
    centres, scales = _centres_and_scales(design, exact, scaling)
    root = cost.factor[:, free] / sqrt(moments.weight)
    optimum = exact.coefficients[free] * scales
    if exact.intercept:
        # The factor's first row is the means. Going by way of the user's intercept would cancel when they are large.
        root[0] = moments.means[free] - centres
        optimum[0] = moments.target_mean - root[0, 1:] @ exact.coefficients[free[1:]]
    root /= scales
    pull = cost.effects / sqrt(moments.weight) @ root
    # The penalty is on standardised coefficients, so the scaling cannot move its optimum.
    sizes = exact.deviations[free] / scales
    ridge = exact.strength * sizes**2 if exact.penalty == "ridge" else None
    lasso = exact.strength * sizes if exact.penalty == "lasso" else None
    hessian = root.T @ root + (0 if ridge is None else np.diag(ridge))
    return Objective(design, exact, centres, scales, root, hessian, pull, optimum, ridge, lasso)


def _centres_and_scales(design: Design, exact: Fit, scaling: Scaling) -> tuple[Floats, Floats]:
    free, count = exact.free, exact.count
    if scaling == "none":
        scales = np.ones(len(free))
    elif scaling in ("standard", "sample"):
        scales = exact.deviations[free] * (sqrt(count / max(count - 1, 1)) if scaling == "sample" else 1)
    else:
        low, high = (ends[free] for ends in design.extremes)
        largest = np.maximum(-low, high)
        scales = largest if scaling == "max" else np.where(high > low, high - low, largest)
    centred = exact.intercept and scaling not in ("none", "max")
    centres = exact.moments.means[free] * centred
    if exact.intercept:
        centres[0], scales[0] = 0, 1
    return centres, scales
