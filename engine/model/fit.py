"""A model's coefficients in the user's units, and how well they fit."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.summary import Summary


@dataclass(frozen=True, eq=False)
class Fit:
    """Any coefficients on summarised rows: the exact ones, descent's, or the user's own."""

    summary: Summary
    intercept: bool
    free: Ints
    """The terms that are estimated. The others are dropped, and have a coefficient of 0."""
    coefficients: Floats

    @property
    def estimates(self) -> Floats:
        """The coefficients, with NaN for the dropped terms."""
        estimates = np.full(len(self.coefficients), nan)
        estimates[self.free] = self.coefficients[self.free]
        return estimates

    @property
    def residual_squares(self) -> float:
        return self.summary.squares_at(self.coefficients)

    @property
    def total_squares(self) -> float:
        """What there was to explain: the target's squares about its mean or, without an intercept, about zero."""
        summary = self.summary
        if self.intercept and not summary.target_spread:
            return 0.0
        return summary.residual_squares + float((summary.projection[self.intercept :] ** 2).sum())

    @property
    def rmse(self) -> float:
        return sqrt(self.residual_squares / self.summary.weight)

    @property
    def r_squared(self) -> float:
        return 1 - self.residual_squares / self.total_squares if self.total_squares else nan


def least_squares_fit(summary: Summary, intercept: bool) -> Fit:
    return Fit(summary, intercept, summary.kept, summary.least_squares)
