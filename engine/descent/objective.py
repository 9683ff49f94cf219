"""The cost as a function of θ, the coefficients of the scaled features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit

TOLERANCE = 1e-8
"""Converged means this close to the optimum, in standard deviations of the target, or in log-odds or log-counts."""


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
    slopes: Floats
    """The unpenalised cost's gradient at the optimum, which only a penalty keeps from 0."""
    mean_variance: float
    """The mean curvature of a row's cost in its linear predictor η, at the optimum."""
    ridge: Floats | None
    """The penalty is ½·Σ ridge·θ²."""
    lasso: Floats | None
    """The penalty is Σ lasso·|θ|, which the gradients leave to `shrunk`."""

    @property
    def is_quadratic(self) -> bool:
        return self.exact.quadratic is not None

    @property
    @abstractmethod
    def least_cost(self) -> float:
        """J*, the cost at the optimum."""

    @abstractmethod
    def gaps(self, thetas: Floats) -> Floats:
        """J − J*."""

    @abstractmethod
    def gradient(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def batch_gradient(self, places: Ints, size: int, theta: Floats) -> Floats:
        """Over the fitted rows at these places, divided by the full batch `size` even if they are fewer."""

    @abstractmethod
    def curved(self, theta: Floats, direction: Floats) -> Floats:
        """The Hessian at θ, times the direction."""

    @abstractmethod
    def lowest_along(self, theta: Floats, direction: Floats, gradient: Floats) -> float:
        """The multiple of the direction that leads from θ to the least cost."""

    @abstractmethod
    def prediction_changes(self, before: Floats, after: Floats) -> Floats:
        """The root mean square change of the predictions from each θ to the other."""

    @property
    @abstractmethod
    def steepest(self) -> float:
        """The greatest curvature anywhere or, unless that `is_bounded`, at the optimum."""

    @property
    def is_bounded(self) -> bool:
        return True

    @property
    @abstractmethod
    def theta_size(self) -> float:
        """A move of θ that changes the linear predictor η by about its own size."""

    @property
    @abstractmethod
    def eta_spread(self) -> float:
        """What a change of η is measured against."""

    @property
    @abstractmethod
    def rounding(self) -> float:
        """A large mean limits what the intercept can resolve, and the slopes too unless the features are centred."""

    @property
    @abstractmethod
    def row_curvature(self) -> float:
        """The greatest curvature of a single row's cost."""

    def shrunk(self, theta: Floats, alpha: float) -> Floats:
        """The lasso's proximal step (soft thresholding), which can land on exactly 0."""
        return theta if self.lasso is None else np.sign(theta) * np.maximum(np.abs(theta) - alpha * self.lasso, 0)

    def penalty(self, theta: Floats) -> float:
        return float(self.penalties_at(theta))

    def penalties_at(self, thetas: Floats) -> Floats:
        if self.ridge is not None:
            return thetas**2 @ self.ridge / 2
        return np.zeros(thetas.shape[:-1]) if self.lasso is None else np.abs(thetas) @ self.lasso

    def expanded_gaps(self, thetas: Floats) -> Floats:
        """J − J* by the quadratic expansion about the optimum, which for squared error is exact.

        It is a sum of terms that are never negative, since subtracting J* would cancel near the optimum.
        With d = θ − θ*, the smooth part rises by g·d + ½·dᵀHd, where g is its gradient at θ*. Without the lasso g is 0.
        With it g·θ* = −Σ lasso·|θ*|, so g·d and the penalty's rise together make Σ (lasso·|θ| + g·θ).
        """
        misses = thetas - self.optimum
        changes = misses @ self.root.T
        gaps = np.asarray(np.einsum("...i,...i", changes, changes) / 2)
        if self.ridge is not None:
            gaps += misses**2 @ self.ridge / 2
        if self.lasso is not None:  # g is made to meet the optimality conditions exactly.
            at_zero = np.clip(self.slopes, -self.lasso, self.lasso)
            slopes = np.where(self.optimum == 0, at_zero, -self.lasso * np.sign(self.optimum))
            gaps += (self.lasso * np.abs(thetas) + slopes * thetas).sum(axis=-1)
        return gaps

    def expanded_slice(self, anchor: Floats, shown: Sequence[int], axes: Sequence[Floats]) -> Floats:
        """The same at θ = `anchor`, but with one or two entries `shown` taken from `axes`, which broadcast together."""
        moves = [values - anchor[index] for values, index in zip(axes, shown, strict=True)]
        slopes = self.hessian[list(shown)] @ (anchor - self.optimum)
        total = self.expanded_gaps(anchor)
        for index, slope, move in zip(shown, slopes, moves, strict=True):
            rise = (slope + self.hessian[index, index] * move / 2) * move
            if self.lasso is not None:
                start, at_optimum = anchor[index], self.slopes[index]
                rise += at_optimum * move + self.lasso[index] * (np.abs(start + move) - abs(start))
            total = total + rise
        if len(moves) == 2:
            total += self.hessian[tuple(shown)] * moves[0] * moves[1]
        return total

    @cached_property
    def hessian(self) -> Floats:
        """At the optimum, with the ridge penalty's."""
        return self.root.T @ self.root + (0 if self.ridge is None else np.diag(self.ridge))

    def certified(self, thetas: Floats, gaps: Floats) -> Flags:
        """Whether both the predictions and each standardised coefficient are within tolerance of the optimum's."""
        close = gaps <= self.gap_tolerance
        # Among dependent terms the lasso has many optima, all with the same predictions.
        if close.any() and (self.lasso is None or len(self.root) == len(self.optimum)):
            distances = np.abs(thetas - self.optimum) * self.exact.deviations[self.exact.free] / self.scales
            close &= distances.max(axis=-1) <= self.tolerance + self.rounding * (not self.centres.any())
        return close

    @property
    def tolerance(self) -> float:
        """In the units of η."""
        return TOLERANCE * self.eta_spread

    @property
    def gap_tolerance(self) -> float:
        return (self.tolerance + self.rounding) ** 2 / 2 * self.mean_variance

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The eigenvalues of the Hessian at the optimum, ascending, and its eigenvectors as rows.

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
        """The learning rate above which batch descent cannot settle at the optimum: 2 / λmax."""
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
        theta[..., 0] += slopes @ self.centres * self.scales[0]
        return theta

    def scaled(self, matrix: Floats) -> Floats:
        """The scaled terms of some rows, given as columns. A centre is a multiple of the intercept's column."""
        terms = matrix[self.exact.free]
        terms -= self.centres[:, None] * (1 if self.exact.moments.constant == 1 else terms[0])
        terms /= self.scales[:, None]
        return terms

    def scaled_ranges(self) -> tuple[Floats, Floats]:
        low, high = (ends[self.exact.free] for ends in self.design.extremes)
        return (low - self.centres) / self.scales, (high - self.centres) / self.scales

    @cached_property
    def reach(self) -> Floats:
        """Each scaled term's greatest size, so that a move of θ changes no row's η by more than reach·|move|."""
        low, high = self.scaled_ranges()
        return np.maximum(-low, high)


def penalties(exact: Fit, scales: Floats) -> tuple[Floats | None, Floats | None]:
    """`ridge` and `lasso`. They are on standardised coefficients, so the scaling cannot move the optimum."""
    sizes = exact.deviations[exact.free] / scales
    ridge = exact.strength * sizes**2 if exact.penalty == "ridge" else None
    return ridge, exact.strength * sizes if exact.penalty == "lasso" else None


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
        centres[0], scales[0] = 0, 1 if scaling == "none" else exact.moments.constant
    return centres, scales
