"""The cost as a function of θ, the coefficients of the scaled features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit

TOLERANCE = 1e-8
"""Converged means this close to the optimum, in standard deviations of the target."""


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    """A cost J(θ), where θ has an entry for each term that is not dropped. A family's loss subclasses it.

    Methods that take `thetas` work on one θ or on rows of them.
    """

    design: Design
    exact: Fit
    centres: Floats
    scales: Floats
    root: Floats
    """A square root of the unpenalised cost's Hessian at the optimum, which is rootᵀ·root."""
    optimum: Floats
    ridge: Floats | None
    """The penalty is ½·Σ ridge·θ²."""
    lasso: Floats | None
    """The penalty is Σ lasso·|θ|, which the gradients leave to `shrunk`."""

    @property
    @abstractmethod
    def least_cost(self) -> float:
        """J*, the cost at the optimum."""

    @abstractmethod
    def gaps(self, thetas: Floats) -> Floats:
        """J − J*."""

    @abstractmethod
    def slice_gaps(self, anchor: Floats, shown: Sequence[int], axes: Sequence[Floats]) -> Floats:
        """J − J* at θ = `anchor`, but with its entries `shown` taken from `axes`, which broadcast together."""

    @abstractmethod
    def gradient(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def batch_gradient(self, places: Ints, size: int, theta: Floats) -> Floats:
        """Over the fitted rows at these places, divided by the full batch `size` even if they are fewer."""

    @property
    @abstractmethod
    def row_curvature(self) -> float:
        """The greatest curvature of a single row's cost."""

    def shrunk(self, theta: Floats, alpha: float) -> Floats:
        """The lasso's proximal step (soft thresholding), which can land on exactly 0."""
        return theta if self.lasso is None else np.sign(theta) * np.maximum(np.abs(theta) - alpha * self.lasso, 0)

    def penalty(self, theta: Floats) -> float:
        if self.ridge is not None:
            return float(self.ridge @ theta**2) / 2
        return 0.0 if self.lasso is None else float(self.lasso @ np.abs(theta))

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
        """A large mean limits what the intercept can resolve, and the slopes too unless the features are centred."""
        return 4e-15 * self.target_size

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, ascending, and its eigenvectors as rows.

        They come from the root's singular values, since forming the Hessian would lose the small ones.
        """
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
    def effective_condition(self) -> float:
        """The condition number, ignoring the zero eigenvalues of dependent terms, along which descent does not move."""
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

    def scaled_ranges(self) -> tuple[Floats, Floats]:
        low, high = (ends[self.exact.free] for ends in self.design.extremes)
        return (low - self.centres) / self.scales, (high - self.centres) / self.scales


def centres_and_scales(design: Design, exact: Fit, scaling: Scaling) -> tuple[Floats, Floats]:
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
