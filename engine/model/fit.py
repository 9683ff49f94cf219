"""A model's coefficients in the user's units, and how well they fit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.least_squares.summary import Summary
from engine.model.spec import Penalty


@dataclass(frozen=True, eq=False)
class Fit:
    """Any coefficients on summarised rows: the exact ones, descent's, or the user's own."""

    summary: Summary
    intercept: bool
    free: Ints
    """The terms that are estimated. The others are dropped, and have a coefficient of 0."""
    coefficients: Floats
    penalty: Penalty = "none"
    strength: float = 0.0

    @property
    def estimates(self) -> Floats:
        """The coefficients, with NaN for the dropped terms."""
        estimates = np.full(len(self.coefficients), nan)
        estimates[self.free] = self.coefficients[self.free]
        return estimates

    @cached_property
    def residual_squares(self) -> float:
        return self.summary.squares_at(self.coefficients)

    @property
    def explained_squares(self) -> float:
        """By least squares: about the target's mean or, without an intercept, about zero."""
        flat = self.intercept and not self.summary.target_spread
        return 0.0 if flat else float((self.summary.projection[self.intercept :] ** 2).sum())

    @property
    def total_squares(self) -> float:
        return self.explained_squares + self.summary.residual_squares

    @property
    def rmse(self) -> float:
        return sqrt(self.residual_squares / self.summary.weight)

    @property
    def r_squared(self) -> float:
        return 1 - self.residual_squares / self.total_squares if self.total_squares else nan

    @property
    def freedom(self) -> int:
        """The residuals' degrees of freedom; 0 under a penalty, where counting terms does not give them."""
        return self.summary.count - len(self.free) if self.penalty == "none" else 0

    @property
    def residual_se(self) -> float:
        return sqrt(self.residual_squares / self.freedom) if self.freedom > 0 else nan

    @property
    def adjusted_r_squared(self) -> float:
        if self.freedom <= 0:
            return nan
        return 1 - (1 - self.r_squared) * (self.summary.count - self.intercept) / self.freedom

    @property
    def deviations(self) -> Floats:
        """Each term's standard deviation: about its mean or, without an intercept, about zero."""
        return self.summary.spreads if self.intercept else np.hypot(self.summary.spreads, self.summary.means)

    @property
    def standardised(self) -> Floats:
        """Each coefficient in standard deviations of the target for one of the term; NaN for the intercept."""
        spread = sqrt(self.total_squares / self.summary.weight) or nan
        return self.estimates * np.where(self.deviations > 0, self.deviations, nan) / spread


def least_squares_fit(summary: Summary, intercept: bool) -> Fit:
    return Fit(summary, intercept, summary.kept, summary.least_squares)
