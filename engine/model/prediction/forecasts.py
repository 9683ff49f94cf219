"""Predictions for rows that were not fitted, and how far each can be trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import BLOCK_ROWS, Design
from engine.model.distributions import count_quantiles
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.influence import leverages_of
from engine.model.prediction.unknown_levels import level_spreads
from engine.progress import checkpoint


@dataclass(frozen=True, eq=False)
class Forecasts:
    """In the target's own units; for yes or no, probabilities."""

    rows: Ints
    values: Floats
    low: Floats
    high: Floats
    """The prediction interval: where the row's own value will lie. Yes or no has none."""
    mean_low: Floats
    mean_high: Floats
    """The confidence interval: where the mean of many such rows lies."""
    extrapolated: Flags
    unseen: Flags
    """There is no value: a category has a level that no fitted row has, or another input is NaN."""

    def places_of(self, rows: Ints | int) -> Ints:
        """Of some of `rows`, which over time go by date and need not ascend."""
        return np.asarray(self._order[np.searchsorted(self.rows, rows, sorter=self._order)])

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.rows, kind="stable")

    @property
    def limits(self) -> dict[str, Floats]:
        """By their names in JSON."""
        return {"low": self.low, "high": self.high, "mean_low": self.mean_low, "mean_high": self.mean_high}


_NONE = np.empty(0)
NO_FORECASTS = Forecasts(np.empty(0, np.int64), _NONE, _NONE, _NONE, _NONE, _NONE, _NONE > 0, _NONE > 0)


def forecast(design: Design, inference: Inference) -> Forecasts:
    """For the rows whose target is blank."""
    rows = np.flatnonzero(design.to_predict)
    block = design.block(rows)
    return replace(forecast_at(inference, block.inputs, block.weights, len(rows)), rows=rows)


def forecast_at(
    inference: Inference, inputs: Sequence[Floats], weights: Floats | None = None, count: int = 1
) -> Forecasts:
    """For any rows, given an array for each of the encoding's inputs as `Basis.read` gives them.

    A weighted model needs `weights` for the prediction interval. The first call passes over the fitted rows, unless
    `inference.greatest_leverage` and `design.extremes` were computed ahead.
    """
    design, fit, posterior = inference.design, inference.fit, inference.posterior
    count = len(inputs[0]) if inputs else count  # A model with no features has no array to tell it.
    etas, errors, unusual = np.empty(count), np.empty(count), np.empty(count, bool)
    unseen = np.isnan(sum(inputs, np.zeros(count)))
    with np.errstate(over="ignore", invalid="ignore"):
        for these in block_slices(count):
            some = [column[these] for column in inputs]
            matrix = design.encoding.matrix(some, len(etas[these]))
            coordinates = fit.factorisation.orthonormal(matrix)
            etas[these] = fit.coefficients @ matrix + design.encoding.offset(some)
            errors[these] = posterior.errors_at(matrix) if posterior else inference.errors_at(coordinates)
            errors[these] = np.hypot(errors[these], level_spreads(inference, some))
            unusual[these] = leverages_of(coordinates) > inference.greatest_leverage * (1 + 1e-6)
            unusual[these] |= out_of_range(design, some) | _breaks_a_dependency(fit, matrix, coordinates)
        etas[unseen] = np.nan
        low, high = prediction_limits(inference, etas, errors, weights)
        mean_low, mean_high = mean_limits(inference, etas, errors)
    return Forecasts(np.arange(count), fit.family.mean(etas), low, high, mean_low, mean_high, unusual & ~unseen, unseen)


def mean_limits(inference: Inference, etas: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """From the linear predictor η, with any exposure in it, and η's standard errors."""
    margins, mean = inference.critical_t * errors, inference.fit.family.mean
    return mean(etas - margins), mean(etas + margins)


def prediction_limits(
    inference: Inference, etas: Floats, errors: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """As `mean_limits`, for a new row's own value."""
    own, family = own_errors(inference, weights, len(etas)), inference.spec.family
    if family == "linear":
        return mean_limits(inference, etas, np.hypot(errors, own))
    low, high = np.full((2, len(etas)), np.nan)
    for these in block_slices(len(etas)) if family == "poisson" else ():
        low[these], high[these] = _count_limits(inference, etas[these], errors[these], own[these] ** 2)
    return low, high


def _count_limits(inference: Inference, etas: Floats, errors: Floats, dispersions: Floats) -> tuple[Floats, Floats]:
    """Whole numbers. On each side, the count's distance from its mean and the mean's own margin add in squares."""
    means, (mean_low, mean_high) = inference.fit.family.mean(etas), mean_limits(inference, etas, errors)
    tail = (1 - inference.spec.level) / 2
    below = np.maximum(means - count_quantiles(tail, means, dispersions), 0)
    above = np.maximum(count_quantiles(1 - tail, means, dispersions) - means, 0)
    # μ − h is taken as (μ² − h²) / (μ + h), in which a small lower limit of a great mean does not cancel.
    total = np.maximum(means + np.hypot(below, means - mean_low), 1e-300)
    low: Floats = mean_low * ((2 * means - mean_low) / total) - below * (below / total)
    return np.rint(low.clip(0)) + 0.0, np.round(means + np.hypot(above, mean_high - means))


def own_errors(inference: Inference, weights: Floats | None, count: int) -> Floats:
    """Each new row's standard deviation about its mean, s / √weight; NaN without a weight where one is needed.

    For a count it is still to be multiplied by the root of the mean.
    """
    if weights is None:
        weights = np.full(count, 1.0 if inference.design.weights is None else np.nan)
    deviation = inference.posterior.deviation if inference.posterior else inference.fit.residual_se
    return np.asarray(deviation / np.sqrt(np.where(weights > 0, weights, np.nan)))


def block_slices(count: int) -> Iterator[slice]:
    for start in range(0, count, BLOCK_ROWS):
        checkpoint(start / count)
        yield slice(start, start + BLOCK_ROWS)


def out_of_range(design: Design, inputs: Sequence[Floats]) -> Flags:
    """Leverage alone would pass a value beyond the short side of a skewed feature."""
    return np.asarray(np.any([design.beyond_range(index, values) for index, values in enumerate(inputs)], axis=0))


def _breaks_a_dependency(fit: Fit, matrix: Floats, coordinates: Floats) -> Flags:
    """The fitted rows say nothing of a row in which a dropped term does not follow from the others."""
    dropped = list(fit.factorisation.dependencies)
    misses = np.abs(fit.factorisation.factor[:, dropped].T @ coordinates - matrix[dropped])
    return np.asarray((misses > 1e-6 * fit.moments.sizes[dropped, None]).any(axis=0))
