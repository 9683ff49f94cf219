"""A model's coefficients in the user's units, how well they fit, and what a family of models must provide."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.cross_validation import Folds, PenaltyPath
from engine.model.design import Block, Design
from engine.model.factorisation import Factorisation, Moments, SumOfSquares
from engine.model.spec import ModelSpec, Penalty

HIGH_VIF = 10


class Family(Protocol):
    """How the target depends on the linear predictor η = X·b, and how b is estimated."""

    def mean(self, eta: Floats) -> Floats:
        """The expected target: the inverse of the link function."""

    def link(self, mean: Floats) -> Floats: ...

    def deviances(self, eta: Floats, target: Floats) -> Floats:
        """Each row's. The cost J is their weighted mean, halved."""

    def working(self, eta: Floats, block: Block) -> tuple[Floats | None, Floats]:
        """The rows' working weights (None if all are 1) and working residuals, as in IRLS."""

    def fit(self, design: Design, spec: ModelSpec) -> Fit: ...


@dataclass(frozen=True, eq=False)
class Fit(ABC):
    """Any coefficients on the fitted rows: the exact ones, descent's, or the user's own. A family subclasses it."""

    family: Family
    moments: Moments
    factorisation: Factorisation
    intercept: bool
    free: Ints
    """The terms that are estimated. The others are dropped, and have a coefficient of 0."""
    coefficients: Floats
    penalty: Penalty = "none"
    strength: float = 0.0
    searched: PenaltyPath | None = None
    """The path along which the penalty's strength was chosen, if it was."""
    whitened: Design | None = None
    """Where the errors are not independent, the rows that least squares was solved on."""

    @property
    @abstractmethod
    def residual_squares(self) -> float:
        """The weighted sum of squared residuals."""

    @property
    @abstractmethod
    def total_squares(self) -> float:
        """Of the target: about its mean or, without an intercept, about zero."""

    @property
    @abstractmethod
    def quadratic(self) -> SumOfSquares | None:
        """The unpenalised cost, if it is quadratic in the coefficients."""

    @abstractmethod
    def penalty_path(self, design: Design, spec: ModelSpec) -> PenaltyPath: ...

    @abstractmethod
    def validated_rmse(self, design: Design, folds: Folds) -> float:
        """In the target's own units, on held-out rows, when the same terms and penalty are fitted to the others."""

    def predict(self, matrix: Floats, offset: Floats | float = 0.0) -> Floats:
        """The expected target for rows of the design, given as columns of `matrix`, and their `Encoding.offset`."""
        return self.family.mean(self.coefficients @ matrix + offset)

    def predict_rows(self, design: Design, rows: Ints) -> Floats:
        """The same for the table's rows at these ascending positions; NaN where a feature is missing."""
        return self.family.mean(design.predict(self.coefficients, rows))

    @property
    def count(self) -> int:
        """The number of fitted rows."""
        return self.moments.count

    @property
    def estimates(self) -> Floats:
        """The coefficients, with NaN for the dropped terms."""
        estimates = np.full(len(self.coefficients), nan)
        estimates[self.free] = self.coefficients[self.free]
        return estimates

    @property
    def explained_squares(self) -> float:
        """By the unpenalised fit: about the target's mean or, without an intercept, about zero."""
        flat = self.intercept and not self.moments.target_spread
        return 0.0 if flat else float((self.factorisation.effects[self.intercept :] ** 2).sum())

    @property
    def deviance(self) -> float:
        """The weighted sum of the family's deviances, which for least squares are the squared residuals."""
        return self.residual_squares

    @property
    def rmse(self) -> float:
        return sqrt(self.residual_squares / self.moments.weight)

    @property
    def r_squared(self) -> float:
        return 1 - self.residual_squares / self.total_squares if self.total_squares else nan

    @property
    def freedom(self) -> int:
        """The residuals' degrees of freedom; 0 under a penalty, where counting terms does not give them."""
        return self.count - len(self.free) if self.penalty == "none" else 0

    @property
    def test_freedom(self) -> float:
        """Of the t and F tests with classic errors; infinite where they are normal and χ²."""
        return self.freedom

    @property
    def residual_se(self) -> float:
        return sqrt(self.residual_squares / self.freedom) if self.freedom > 0 else nan

    @property
    def adjusted_r_squared(self) -> float:
        if self.freedom <= 0:
            return nan
        return 1 - (1 - self.r_squared) * (self.count - self.intercept) / self.freedom

    @property
    def deviations(self) -> Floats:
        """Each term's standard deviation: about its mean or, without an intercept, about zero."""
        return self.moments.spreads if self.intercept else self.moments.sizes

    @property
    def standardised(self) -> Floats:
        """Each coefficient in standard deviations of the target for one of the term; NaN for the intercept."""
        spread = sqrt(self.total_squares / self.moments.weight) or nan
        return self.estimates * np.where(self.deviations > 0, self.deviations, nan) / spread

    @property
    def lengths(self) -> Floats:
        """The root of each term's sum of squares, centred like `deviations`, with the factorisation's weights."""
        return self.deviations * sqrt(self.moments.weight)

    @cached_property
    def vif(self) -> Floats:
        """For every term: how many times the other terms multiply its coefficient's variance, ‖x‖²·(XᵀX)⁻¹_jj."""
        qr, factors = self.factorisation, np.full(len(self.coefficients), nan)
        factors[qr.kept] = ((qr.inverse * self.lengths[qr.kept, None]) ** 2).sum(axis=1)
        factors[: self.intercept] = nan
        return factors
