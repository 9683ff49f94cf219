"""Predictions for rows that were not fitted, and how far each can be trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import BLOCK_ROWS, Design
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.influence import leverages_of
from engine.progress import checkpoint


@dataclass(frozen=True, eq=False)
class Forecasts:
    rows: Ints
    values: Floats
    margins: Floats
    """Half the prediction interval: where the row's own value will lie."""
    mean_margins: Floats
    """Half the confidence interval: where the mean of many such rows lies."""
    extrapolated: Flags
    unseen: Flags
    """There is no value: a category has a level that no fitted row has, or another input is NaN."""

    @property
    def limits(self) -> dict[str, Floats]:
        """Of the prediction interval and of the mean's, by their names in JSON."""
        own, mean = self.margins, self.mean_margins
        offsets = {"low": -own, "high": own, "mean_low": -mean, "mean_high": mean}
        return {name: self.values + offset for name, offset in offsets.items()}


NO_FORECASTS = Forecasts(
    np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0), np.empty(0, bool), np.empty(0, bool)
)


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
    design, fit = inference.design, inference.fit
    count = len(inputs[0]) if inputs else count  # A model with no features has no array to tell it.
    values, errors, unusual = np.empty(count), np.empty(count), np.empty(count, bool)
    with np.errstate(over="ignore", invalid="ignore"):
        for these in block_slices(count):
            some = [column[these] for column in inputs]
            matrix = design.encoding.matrix(some, len(values[these]))
            coordinates = fit.factorisation.orthonormal(matrix)
            values[these] = fit.predict(matrix, design.encoding.offset(some))
            errors[these] = inference.errors_at(coordinates)
            unusual[these] = leverages_of(coordinates) > inference.greatest_leverage * (1 + 1e-6)
            unusual[these] |= _out_of_range(design, matrix) | _breaks_a_dependency(fit, matrix, coordinates)
        margins = inference.critical_t * np.hypot(errors, own_errors(inference, weights, count))
    unseen = np.isnan(sum(inputs, np.zeros(count)))
    values[unseen] = np.nan
    return Forecasts(np.arange(count), values, margins, inference.critical_t * errors, unusual & ~unseen, unseen)


def own_errors(inference: Inference, weights: Floats | None, count: int) -> Floats:
    """Each new row's standard deviation about its mean, s / √weight; NaN without a weight where one is needed."""
    if inference.design.weights is None or weights is None:
        weights = np.full(count, 1.0 if inference.design.weights is None else np.nan)
    return np.asarray(inference.fit.residual_se / np.sqrt(np.where(weights > 0, weights, np.nan)))


def block_slices(count: int) -> Iterator[slice]:
    for start in range(0, count, BLOCK_ROWS):
        checkpoint(start / count)
        yield slice(start, start + BLOCK_ROWS)


def _out_of_range(design: Design, matrix: Floats) -> Flags:
    """Leverage alone would pass a value beyond the short side of a skewed feature."""
    alone = [place for place, term in enumerate(design.encoding.terms) if len(term.factors) == 1]
    low, high = (ends[alone, None] for ends in design.extremes)
    return np.asarray(((matrix[alone] < low) | (matrix[alone] > high)).any(axis=0))


def _breaks_a_dependency(fit: Fit, matrix: Floats, coordinates: Floats) -> Flags:
    """The fitted rows say nothing of a row in which a dropped term does not follow from the others."""
    dropped = list(fit.factorisation.dependencies)
    misses = np.abs(fit.factorisation.factor[:, dropped].T @ coordinates - matrix[dropped])
    return np.asarray((misses > 1e-6 * fit.moments.sizes[dropped, None]).any(axis=0))
