"""A model over time, fitted to a table: its rows by date, and their fitted values and forecasts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.table import Table
from engine.model.cross_validation import Folds
from engine.model.default_model import usual_horizon
from engine.model.design import Design
from engine.model.families import family_of
from engine.model.families.whitened import check_range, whitened_design, whitened_fit
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.prediction.forecasts import Forecasts, out_of_range
from engine.model.series.backtest import Backtest, backtest
from engine.model.series.dated_design import DatedDesign, dated_design
from engine.model.series.problems import series_problems
from engine.model.series.regression import Regression, SeriesForecast, fit_series
from engine.model.spec import ModelSpec
from engine.model.target import fitted_target
from engine.problems import Problem


@dataclass(frozen=True, eq=False)
class Series(DatedDesign):
    """Its `spec` has `log_target` settled."""

    regression: Regression
    """Its history's rows, and those of `backtest`, are places in `past`."""

    @classmethod
    def of(cls, table: Table, spec: ModelSpec) -> Series:
        dated = dated_design(table, spec)
        history = dated.history()
        check_range(dated.design, history.matrix, history.target)
        regression = fit_series(history, _logarithm(spec))
        spec = replace(spec, log_target=regression.logarithm)
        target = fitted_target(dated.target, spec, dated.design.used)
        dated = replace(dated, spec=spec, design=replace(dated.design, target=target))
        return cls(**vars(dated), regression=regression)

    @cached_property
    def fit(self) -> Fit:
        whitened = self.regression.whitened
        design = whitened_design(self.design.encoding, whitened, self.past, len(self.table))
        kept = self.regression.kept
        return whitened_fit(family_of(self.spec), design, whitened, kept, self.regression.coefficients)

    @property
    def whitened_by_date(self) -> Design:
        """For the tests that ask which residuals are neighbours."""
        count = len(self.past)
        return whitened_design(self.design.encoding, self.regression.whitened, np.arange(count), count)

    @cached_property
    def problems(self) -> list[Problem]:
        return list(series_problems(self))

    @property
    def floor(self) -> float:
        """Below which no forecast on the fitted scale goes."""
        return -np.inf if self.spec.log_target else float(self.regression.unscaled(np.array(-np.inf)))

    @cached_property
    def forecast_rows(self) -> Ints:
        """Those of `future` whose features are all given."""
        return self.future[self.design.to_predict[self.future]]

    @cached_property
    def fitted(self) -> Floats:
        """For each row of the table: in the past, from the periods before it; in the future, the forecast."""
        fitted = np.full(len(self.table), np.nan)
        fitted[self.past] = self.regression.unscaled(self.regression.fitted)
        fitted[self.forecast_rows] = self.forecast.value
        return fitted

    @cached_property
    def forecast(self) -> SeriesForecast:
        """For `forecast_rows`."""
        rows = self.forecast_rows
        return self._forecast(self.periods[rows], self.design.matrix(self.design.block(rows)))

    def remainder(self, terms: Ints, rows: Ints) -> Floats:
        """On the fitted scale, these future rows' forecasts less these terms times their estimates."""
        matrix = self.design.matrix(self.design.block(rows))
        matrix[terms] = np.nan_to_num(matrix[terms])
        return self._forecast(self.periods[rows], matrix).scaled - self.fit.coefficients[terms] @ matrix[terms]

    def total_limits(self, rows: Ints) -> tuple[float, float]:
        """Of the sum of these rows' forecasts, which lie past the last known period."""
        matrix = self.design.matrix(self.design.block(rows))
        return self.regression.total_limits(self.periods[rows].astype(np.int64), matrix, self.spec.level)

    def _forecast(self, periods: Floats, matrix: Floats) -> SeriesForecast:
        return self.regression.forecast(np.nan_to_num(periods).astype(np.int64), matrix, self.spec.level)

    def forecasts(self, inference: Inference | None = None) -> Forecasts:
        """For `forecast_rows`. `inference` has other coefficients than the exact ones, such as descent's."""
        rows = self.forecast_rows
        return replace(self.forecast_at(self.periods[rows], self.design.block(rows).inputs, inference), rows=rows)

    def forecast_at(self, periods: Floats, inputs: Sequence[Floats], inference: Inference | None = None) -> Forecasts:
        """For any rows, given an array for each input. A period of the history keeps its fitted value's errors."""
        regression, history, count = self.regression, self.regression.history, len(periods)
        matrix, unseen = self.design.encoding.matrix(inputs, count), np.isnan(sum(inputs, periods))
        matrix[:, unseen] = np.nan
        found = self._forecast(periods, matrix)
        figures = np.array([found.value, found.low, found.high, found.mean_low, found.mean_high])
        places = np.searchsorted(history.periods, periods).clip(max=len(history.periods) - 1)
        fitted = regression.fitted[places] + regression.coefficients @ (matrix - history.matrix[:, places])
        shifts = np.where(history.periods[places] == periods, fitted - found.scaled, 0)
        if inference:
            shifts += (inference.fit.coefficients - regression.coefficients) @ matrix
            figures[1:] *= 1 if np.isfinite(inference.covariance).all() else np.nan
        if shifts.any():
            scaled = self.fit.family.link(figures)
            scaled[0] = found.scaled
            figures = np.where(shifts == 0, figures, regression.unscaled(scaled + shifts))
        beyond = out_of_range(self.design, inputs)
        values, low, high, mean_low, mean_high = figures
        return Forecasts(np.arange(count), values, low, high, mean_low, mean_high, beyond & ~unseen, unseen)

    @property
    def horizon(self) -> int:
        """How many periods past the last fitted one the forecasts reach; without any, the usual number."""
        ahead = self.periods[self.future[-1]] - self.periods[self.past[-1]] if len(self.future) else 0
        return int(ahead) or usual_horizon(self.calendar)

    @cached_property
    def backtest(self) -> Backtest | None:
        """None if the history is too short."""
        return self.backtest_of(self)

    def backtest_of(self, other: Series) -> Backtest | None:
        """From this series' starting dates. It looks no further ahead than a lag of the target is known."""
        lags = [basis.lag for basis in self.design.encoding.inputs if basis.column == self.spec.target]
        known, excluded = self.periods[self.past], self.periods[self.excluded]
        history, horizon = other.regression.history, min([self.horizon, *lags])
        near = (known[0] - horizon < excluded) & (excluded < known[-1] + horizon)
        recorded = np.union1d(known, excluded[near]).astype(np.int64)
        # A calendar counts from its first period in use.
        shift = other.calendar.numbers(self.calendar.values(recorded[:1]))[0] - recorded[0]
        return backtest(history, horizon, _logarithm(self.spec), self.spec.level, recorded + int(shift))

    @property
    def is_tested(self) -> bool:
        """Whether `backtest` has been worked out."""
        return "backtest" in vars(self)

    def validated_rmse(self, folds: Folds) -> float:
        """For folds in time order, in the target's own units."""
        history, misses = self.regression.history, []
        for held_out in folds.rows[1:]:
            rows = np.flatnonzero(np.isin(self.past, held_out))
            earlier = fit_series(history.before(rows[0]), _logarithm(self.spec))
            misses.append(earlier.forecast(history.periods[rows], history.matrix[:, rows]).value - history.target[rows])
        return float(np.sqrt(np.mean(np.concatenate(misses) ** 2)))


def _logarithm(spec: ModelSpec) -> bool | None:
    return None if spec.auto_log else spec.log_target
