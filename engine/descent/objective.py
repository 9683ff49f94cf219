"""The cost as descent sees it: a function of θ, the coefficients of the scaled features."""

from __future__ import annotations

from dataclasses import dataclass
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
    """J(θ) = least_cost + ½‖root·(θ − optimum)‖². θ has an entry for each term that is not dropped.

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

    def gradient(self, theta: Floats) -> Floats:
        return self.hessian @ theta - self.pull

    @cached_property
    def least_cost(self) -> float:
        return self.exact.rmse**2 / 2

    def gaps(self, thetas: Floats) -> Floats:
        """J − J*, as a sum of squares: expanding the quadratic form would cancel near the optimum."""
        return self.prediction_changes(thetas - self.optimum) ** 2 / 2

    def prediction_changes(self, moves: Floats) -> Floats:
        """The root mean square change of the predictions when θ moves by so much."""
        changes = moves @ self.root.T
        return np.asarray(np.sqrt(np.einsum("...i,...i", changes, changes)))

    def certified(self, thetas: Floats, gaps: Floats) -> Flags:
        """Whether both the predictions and each standardised coefficient are within tolerance of the optimum's."""
        close = gaps <= self.tolerance**2 / 2
        if close.any():
            close &= (np.abs(thetas - self.optimum) * self._standard_sizes).max(axis=-1, initial=0) <= self.tolerance
        return close

    @cached_property
    def tolerance(self) -> float:
        """In the target's units, with a floor at rounding level so that a flat target converges too."""
        summary = self.exact.summary
        size = hypot(summary.target_mean, summary.target_spread) or 1.0
        return TOLERANCE * (summary.target_spread or size) + 1e-13 * size

    @cached_property
    def _standard_sizes(self) -> Floats:
        return standard_deviations(self.exact) / self.scales

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, ascending, and its eigenvectors as rows. From the root, small ones stay true."""
        _left, singular, vectors = np.linalg.svd(self.root)
        return np.append(singular, np.zeros(len(vectors) - len(singular)))[::-1] ** 2, vectors[::-1]

    @property
    def curvatures(self) -> Floats:
        return self.axes[0]

    @property
    def condition(self) -> float:
        return float(self.curvatures[-1] / self.curvatures[0]) if self.curvatures[0] else np.inf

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

    def theta(self, coefficients: Floats) -> Floats:
        slopes = coefficients[self.exact.free]
        theta = slopes * self.scales
        theta[0] += slopes @ self.centres
        return theta

    def scaled_ranges(self) -> tuple[Floats, Floats]:
        low, high = (ends[self.exact.free] for ends in self.design.extremes)
        return (low - self.centres) / self.scales, (high - self.centres) / self.scales


def standard_deviations(fit: Fit) -> Floats:
    """Of each free term: about its mean or, without an intercept, about zero. 0 for the intercept."""
    spreads, means = fit.summary.spreads[fit.free], fit.summary.means[fit.free]
    return spreads if fit.intercept else np.hypot(spreads, means)


def build_objective(design: Design, exact: Fit, scaling: Scaling) -> Objective:
    summary, free = exact.summary, exact.free
    centres, scales = _centres_and_scales(design, exact, scaling)
    root = summary.factor[:, free] / sqrt(summary.weight)
    optimum = exact.coefficients[free] * scales
    if exact.intercept:
        # The factor's first row is the means. Going by way of the user's intercept would cancel when they are large.
        root[0] = summary.means[free] - centres
        optimum[0] = summary.target_mean - root[0, 1:] @ exact.coefficients[free[1:]]
    root /= scales
    pull = summary.projection / sqrt(summary.weight) @ root
    return Objective(design, exact, centres, scales, root, root.T @ root, pull, optimum)


def _centres_and_scales(design: Design, exact: Fit, scaling: Scaling) -> tuple[Floats, Floats]:
    free, count = exact.free, exact.summary.count
    if scaling == "none":
        scales = np.ones(len(free))
    elif scaling in ("standard", "sample"):
        scales = standard_deviations(exact) * (sqrt(count / max(count - 1, 1)) if scaling == "sample" else 1)
    else:
        low, high = (ends[free] for ends in design.extremes)
        largest = np.maximum(-low, high)
        scales = largest if scaling == "max" else np.where(high > low, high - low, largest)
    centred = exact.intercept and scaling not in ("none", "max")
    centres = exact.summary.means[free] * centred
    if exact.intercept:
        centres[0], scales[0] = 0, 1
    return centres, scales
