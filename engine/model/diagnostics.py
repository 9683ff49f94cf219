"""Figures that test what a model assumes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

import numpy as np

from engine.arrays import Floats
from engine.model.assessment.counts import CountChecks
from engine.model.design import BLOCK_ROWS, Design
from engine.model.distributions import chi_squared_tail, normal_below, quadratic_form_below_zero
from engine.model.families.gaussian import Gaussian
from engine.model.fit import Fit
from engine.model.influence import Influence, to_orthonormal, weighted_rows, weighted_terms
from engine.model.spec import ModelSpec
from engine.model.terms.layout import INTERCEPT, Term

_MOST_ROWS_EXACT = 200


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """The residuals are weighted ones. A perfect fit has none, and its tests are NaN."""

    design: Design
    influence: Influence

    @property
    def fit(self) -> Fit:
        return self.influence.fit

    @property
    def testable(self) -> bool:
        residuals, fit = self.influence.residuals, self.fit
        return fit.residual_squares > 0 and bool(residuals @ residuals) and fit.count > len(fit.factorisation.kept)

    @cached_property
    def counts(self) -> CountChecks:
        return CountChecks.of(self.design, self.influence)

    @cached_property
    def durbin_watson(self) -> float:
        """NaN also where the rows are sorted by yes and no, as neighbours must then miss alike."""
        if not self.testable or np.count_nonzero(np.diff(self.design.target[self.design.rows])) == 1:
            return nan
        residuals = self.influence.residuals
        return float((np.diff(residuals) ** 2).sum() / (residuals @ residuals))

    @cached_property
    def durbin_watson_p(self) -> float:
        """The chance of so low a value from independent errors, which depends on the terms' values.

        With eᵀAe the sum of squared differences, d is lower when eᵀ(A − d·I)e < 0. In the space of the residuals that
        is a sum of independent z², weighted by A's eigenvalues less d. For many rows a normal distribution serves.
        """
        if np.isnan(self.durbin_watson) or self.fit.freedom < 2:
            return nan
        if self.fit.count <= _MOST_ROWS_EXACT:
            coordinates = weighted_rows(self.design, self.fit, self.design.block(self.design.rows))[0]
            steps = np.diff(np.linalg.qr(coordinates.T, mode="complete")[0][:, len(coordinates) :], axis=0)
            return quadratic_form_below_zero(np.linalg.eigvalsh(steps.T @ steps) - self.durbin_watson)
        mean, variance = self._durbin_watson_moments()
        return normal_below((self.durbin_watson - mean) / np.sqrt(variance))

    def _durbin_watson_moments(self) -> tuple[float, float]:
        """The mean is tr(MA) / ν and the variance 2·(tr((MA)²) / ν − mean²) / (ν + 2), for ν degrees of freedom.

        These follow because d is independent of its denominator eᵀe. With M = I − QQᵀ, tr(MA) = tr(A) − tr(QᵀAQ) and
        tr((MA)²) = tr(A²) − 2‖AQ‖² + ‖QᵀAQ‖², where tr(A) = 2(m − 1) and tr(A²) = 2(3m − 4).
        A row of A is (−1, 2, −1) and one of A² is (1, −4, 6, −4, 1), but at the ends.
        """
        count, freedom = self.fit.count, self.fit.freedom
        own, next_to, two_apart = self._lagged_products()
        ends = weighted_rows(self.design, self.fit, self.design.block(self.design.rows[[0, -1, 1, -2]]))[0]
        outer, inner = ends[:, :2], ends[:, 2:]
        qaq = 2 * own - next_to - next_to.T - outer @ outer.T
        aq_squares = np.trace(6 * own - 8 * next_to + 2 * two_apart) + (outer * (2 * inner - 4 * outer)).sum()
        mean = (2 * (count - 1) - np.trace(qaq)) / freedom
        second = (2 * (3 * count - 4) - 2 * aq_squares + (qaq**2).sum()) / freedom
        return mean, 2 * (second - mean**2) / (freedom + 2)

    def _lagged_products(self) -> list[Floats]:
        """Σ q·q′ᵀ over the rows q of Q, where q′ comes 0, 1 and 2 rows later."""
        design, transform = self.design, to_orthonormal(self.design, self.fit)
        totals = np.zeros((3, transform.size, transform.size))
        for start in range(0, len(design.rows), BLOCK_ROWS):
            (block,) = design.blocks(design.rows[start : start + BLOCK_ROWS + 2], BLOCK_ROWS + 2)
            rows = transform.projected(weighted_terms(design, self.fit, block)[0])
            for lag, total in enumerate(totals):
                count = max(0, min(BLOCK_ROWS, len(block) - lag))
                rows.part(slice(count)).add_products(total, rows.part(slice(lag, lag + count)))
        return [transform.restored(total) for total in totals]

    @cached_property
    def breusch_pagan(self) -> tuple[float, float]:
        """Koenker's (1981) form, m·R² of the squared residuals on the terms and an intercept, and its p-value."""
        if not self.testable:
            return nan, nan
        squares, encoding = np.zeros(len(self.design.used)), self.design.encoding
        squares[self.design.rows] = self.influence.residuals**2 / self.fit.residual_squares
        encoding = replace(encoding, terms=(Term(INTERCEPT), *encoding.terms[encoding.intercept :]))
        auxiliary = Gaussian().fit(replace(self.design, encoding=encoding, target=squares, weights=None), ModelSpec())
        statistic = auxiliary.count * auxiliary.r_squared if len(auxiliary.free) > 1 else nan
        return statistic, chi_squared_tail(statistic, len(auxiliary.free) - 1)

    @cached_property
    def shape(self) -> tuple[float, float]:
        """The residuals' skewness and excess kurtosis."""
        centred = self.influence.residuals - self.influence.residuals.mean()
        if not (self.testable and np.ptp(centred) and centred.std()):
            return nan, nan
        centred /= centred.std()
        squares = centred**2
        return float(squares @ centred) / len(centred), float(squares @ squares) / len(centred) - 3

    @property
    def jarque_bera(self) -> tuple[float, float]:
        """For normal residuals the skewness has the variance 6 / m and the kurtosis 24 / m, so this is χ² with 2."""
        skewness, kurtosis = self.shape
        statistic = self.fit.count / 6 * (skewness**2 + kurtosis**2 / 4)
        return statistic, chi_squared_tail(statistic, 2)
