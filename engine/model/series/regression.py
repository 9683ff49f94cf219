"""Generalised least squares over time, and its forecasts."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import nan, pi, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.distributions import t_quantile
from engine.model.series.choice import choose, independent_terms
from engine.model.series.history import History
from engine.model.series.process import Filter, Process
from engine.model.series.trend import Continuation, continuation

_ODD, _LEAST_FREEDOM = 2.5, 8
_GROSS = 10.0
"""Further noise beyond this has misled the choice of the process too."""
_MOST_SLIPS, _SET_ASIDE = 1, 1e4
"""So few gross misses get this much noise while the rest is judged. More are likely to recur, and widen the limits."""
_REACH = 400
"""Past this many periods, the errors' forecast only repeats, and its variance grows evenly."""
_TOTAL_REACH = 4000


@dataclass(frozen=True, eq=False)
class SeriesForecast:
    """In the target's own units, but for the last three."""

    value: Floats
    low: Floats
    high: Floats
    mean_low: Floats
    mean_high: Floats
    scaled: Floats
    """The value on the fitted scale: `Regression.carried` times the terms, plus the errors' own forecast."""
    variance: Floats
    """Of the error in `scaled`."""
    shared: Floats
    """What one deviation in each independent source adds to that error: the coefficients, and the slope to come."""


@dataclass(frozen=True, eq=False)
class Regression:
    """A history, fitted with this scale and error process."""

    history: History
    logarithm: bool
    process: Process
    extra: Floats | float = 0.0
    """Each row's further noise, which lets an odd period count for less."""

    @cached_property
    def unweighted(self) -> "Regression":
        """With the odd periods counted in full, for the checks that look for them."""
        return replace(self, extra=0.0) if np.any(self.extra) else self

    @cached_property
    def scaled(self) -> Floats:
        """The target on the fitted scale."""
        return np.log(self.history.target) if self.logarithm else self.history.target

    def unscaled(self, values: Floats) -> Floats:
        """In the target's own units. A series that was never negative stays so."""
        if self.logarithm:
            return np.asarray(np.exp(values.clip(max=700)))
        return values.clip(0) if self.history.target.min() >= 0 else values

    def _filter(self, beyond: int) -> Filter:
        known = self.history.periods - self.history.periods[0]
        return Filter(np.array([self.process]), self.history.cycle, known, int(known[-1]) + 1 + beyond, self.extra)

    @cached_property
    def _past(self) -> Filter:
        return self._filter(0)

    def whiten(self, values: Floats) -> Floats:
        """Values of the history's rows, along the last axis, such that their errors are independent and alike."""
        return self._past.whitened(np.atleast_2d(values)).reshape(values.shape)

    @cached_property
    def whitened(self) -> Floats:
        """The design's terms, and last the scaled target. Ordinary least squares on these gives `coefficients`."""
        return self.whiten(np.vstack([self.history.matrix, self.scaled]))

    @cached_property
    def _solved(self) -> tuple[Ints, Floats, Floats]:
        """The kept terms, the inverse T of their factor, and the coefficients."""
        kept, factor = independent_terms(self.whitened[:-1])
        inverse, terms = np.linalg.inv(factor), self.whitened[kept]
        coefficients = np.zeros(len(self.history.roles))
        for _pass in range(2):  # The second mends the rounding of the first.
            residuals = self.whitened[-1] - coefficients[kept] @ terms
            coefficients[kept] += inverse @ (terms @ residuals @ inverse)
        return kept, inverse.astype(np.float64), coefficients

    @property
    def kept(self) -> Ints:
        """The terms that no earlier ones explain."""
        return self._solved[0]

    @property
    def coefficients(self) -> Floats:
        """Of generalised least squares; 0 for a term that earlier ones explain."""
        return self._solved[2]

    @property
    def freedom(self) -> int:
        return len(self.scaled) - len(self.kept)

    @cached_property
    def _residuals(self) -> Floats:
        return np.asarray(self.whitened[-1] - self.coefficients @ self.whitened[:-1])

    @cached_property
    def residual_se(self) -> float:
        return sqrt(self._residuals @ self._residuals / self.freedom) if self.freedom else nan

    def odd_noise(self) -> Floats:
        """For each row, the further noise that brings it within `_ODD` deviations of what the others make of it."""
        if self.freedom < _LEAST_FREEDOM or self.residual_se <= 1e-9 * np.abs(self.scaled).max():
            return np.zeros(len(self.scaled))
        misses = self._past.unexplained(self._residuals / self.residual_se)
        deviation = np.abs(misses).mean() * sqrt(pi / 2)
        return np.asarray(((misses / deviation / _ODD) ** 2 - 1).clip(0) * self.freedom / (misses @ misses))

    def noise_of_set_aside(self) -> Floats:
        """The same for the rows with `extra` noise, measured in the deviations of the others."""
        misses = self.extra * self._past.unexplained(self._residuals) / (self.residual_se or 1.0)
        return np.asarray((misses / _ODD) ** 2)

    @cached_property
    def continuation(self) -> Continuation:
        kept, inverse, coefficients = self._solved
        history, trend = self.history, self.history.terms("trend")
        error = self.residual_se * float(np.linalg.norm(inverse[np.isin(kept, trend)]))
        slope = float(np.abs(coefficients[trend]).sum())
        residuals = self.scaled - coefficients @ history.matrix
        rise = slope * float(np.ptp(history.matrix[trend], axis=1).sum())
        return continuation(history, residuals, self.extra, rise, error / slope if slope else nan)

    @cached_property
    def carried(self) -> Floats:
        """The coefficients that forecast: the trend's share, the seasons shrunk by 1 − 1/F, and the level refitted."""
        kept, inverse, coefficients = self._solved
        carried = coefficients.copy()
        carried[self.history.terms("trend")] *= self.continuation.carried
        for role in sorted({"season", "yearly"}.intersection(self.history.roles)):
            places = np.flatnonzero([self.history.roles[term] == role for term in kept])
            own = coefficients[kept[places]]
            if own.any() and self.freedom:
                explained = own @ np.linalg.solve(inverse[places] @ inverse[places].T, own)
                carried[kept[places]] *= max(0.0, float(1 - len(own) * self.residual_se**2 / explained))
        level = self.whitened[0]
        carried[0] += level @ (self.whitened[-1] - carried @ self.whitened[:-1]) / (level @ level)
        return carried

    @cached_property
    def fitted(self) -> Floats:
        """Each row's value from the terms and the earlier rows' errors, on the fitted scale."""
        return np.asarray(self.scaled - self._residuals * self._past.deviations[0, self._past.known])

    def forecast(self, periods: Ints, matrix: Floats, confidence: float = 0.95) -> SeriesForecast:
        """For any periods and their terms, each from the errors before it. A missing term gives NaN."""
        history, process = self.history, self.process
        kept, inverse, coefficients = self._solved
        first, last, cycle = history.periods[0], history.periods[-1], history.cycle
        skipped = -(-(periods - last - _REACH).clip(0) // cycle) * cycle
        places = (periods - skipped - first).clip(0)
        filtered = self._filter(max(0, int(places.max(initial=0) + first - last)))
        errors = self.scaled - self.carried @ history.matrix
        expected = filtered.expected(np.vstack([history.matrix[kept], errors]))[:, 0, places]
        steps = skipped + (first - periods).clip(0)
        variance = filtered.variances[0, places] + steps * (process.walk + process.season_walk / cycle)
        scaled = self.carried @ matrix + expected[-1]
        quantile = t_quantile(0.5 + confidence / 2, self.freedom)
        trend = history.terms("trend")
        rise = coefficients[trend] @ (matrix[trend] - history.matrix[trend, -1:]) * (periods > last)
        estimated = self.residual_se * inverse.T @ (matrix[kept] - expected[:-1])
        shared = np.vstack([estimated, self.continuation.doubted * rise])
        variance = self.residual_se**2 * variance + (shared**2).sum(axis=0)
        row, mean = quantile * np.sqrt([variance, (variance - self.residual_se**2 * (1 - process.walk)).clip(0)])
        low, high, mean_low, mean_high = self.unscaled(scaled + np.array([-row, row, -mean, mean]))
        return SeriesForecast(self.unscaled(scaled), low, high, mean_low, mean_high, scaled, variance, shared)

    def total_limits(self, periods: Ints, matrix: Floats, confidence: float = 0.95) -> tuple[float, float]:
        """Of the sum over these distinct periods to come. NaN if they lie very far ahead."""
        history, found = self.history, self.forecast(periods, matrix, confidence)
        ahead, total = periods - history.periods[-1], float(found.value.sum())
        if ahead.max() > _TOTAL_REACH or (self.logarithm and not 0 < total < np.inf):
            return nan, nan
        weights = found.value / total if self.logarithm else np.ones(len(periods))
        by_period = np.bincount(ahead - 1, weights).astype(np.float64)
        known = np.append(history.periods, history.periods[-1] + 1 + np.arange(len(by_period))) - history.periods[0]
        extra = np.append(np.broadcast_to(self.extra, history.periods.shape), np.zeros(len(by_period)))
        filtered = Filter(np.array([self.process]), history.cycle, known, int(known[-1]) + 1, extra)
        variance = self.residual_se**2 * filtered.variance_of_sum(by_period) + ((found.shared @ weights) ** 2).sum()
        spread = t_quantile(0.5 + confidence / 2, self.freedom) * sqrt(variance)
        # A sum of log-normal values is about log-normal, with a median above the sum of theirs.
        centre = np.log(total) + (weights @ found.variance - variance) / 2 if self.logarithm else total
        low, high = self.unscaled(centre + np.array([-spread, spread])).tolist()
        return min(low, total), high


def fit_series(history: History, logarithm: bool | None = None) -> Regression:
    """Chooses the error process, the weights of odd periods and, unless it is given, the scale."""
    regression = Regression(history, *choose(history, logarithm))
    extra = regression.odd_noise()
    if (gross := extra > _GROSS).sum() > _MOST_SLIPS:
        regression = Regression(history, *choose(history, logarithm, extra))
        extra = regression.odd_noise()
    elif gross.any():
        extra = np.where(gross, _SET_ASIDE, 0.0)
        regression = Regression(history, *choose(history, logarithm, extra), extra)
        extra = regression.odd_noise() + regression.noise_of_set_aside()
    return replace(regression, extra=extra) if extra.any() else regression
