"""Predictions for the rows whose target is blank, and how far each can be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import Block, Design
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.influence import ALONE, leverages_of
from engine.problems import Problem
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext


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
    """A category has a level that no fitted row has, so there is no value."""


NO_FORECASTS = Forecasts(
    np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0), np.empty(0, bool), np.empty(0, bool)
)


def forecast(design: Design, inference: Inference) -> Forecasts:
    fit, rows = inference.fit, np.flatnonzero(design.to_predict)
    values, errors, unusual = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows), bool)
    greatest = max(_greatest_leverage(fit, design, block) for block in design.blocks()) or 1.0
    start = 0
    with np.errstate(over="ignore", invalid="ignore"):
        for block in design.blocks(rows):
            these, matrix = slice(start, start := start + len(block)), design.matrix(block)
            coordinates = fit.factorisation.orthonormal(matrix)
            values[these] = fit.predict(matrix)
            errors[these] = inference.errors_at(coordinates)
            unusual[these] = leverages_of(coordinates) > greatest * (1 + 1e-6)
            unusual[these] |= _out_of_range(design, block) | _breaks_a_dependency(fit, matrix, coordinates)
        weights = 1.0 if design.weights is None else np.where(design.weights[rows] > 0, design.weights[rows], np.nan)
        # A new row's own variance, s² / weight, adds to that of the fitted value.
        margins = inference.critical_t * np.hypot(errors, fit.residual_se / np.sqrt(weights))
    unseen = np.isnan(sum((inputs[rows] for inputs in design.inputs), np.zeros(len(rows))))
    values[unseen] = np.nan
    return Forecasts(rows, values, margins, inference.critical_t * errors, unusual & ~unseen, unseen)


def forecast_problems(design: Design, forecasts: Forecasts) -> Iterator[Problem]:
    if len(rows := forecasts.rows[forecasts.extrapolated]):
        message = ngettext(
            "Row {rows} lies beyond the fitted rows, in a value or in its combination of values. Its forecast assumes "
            "that the pattern carries on, which the interval does not allow for.",
            "Rows {rows} lie beyond the fitted rows, in a value or in their combination of values. Their forecasts "
            "assume that the pattern carries on, which the intervals do not allow for.",
            len(rows),
        )
        yield Problem("extrapolation", message.format(rows=listing(rows + 1)))
    if len(rows := forecasts.rows[forecasts.unseen]):
        sources = zip(design.encoding.inputs, design.inputs, strict=True)
        names = tuple(source.name for source, values in sources if np.isnan(values[rows]).any())
        message = ngettext(
            "Row {rows} has no forecast: no fitted row has its value of {names}.",
            "Rows {rows} have no forecast: no fitted row has their value of {names}.",
            len(rows),
        )
        levels = next(source.levels for source in design.encoding.inputs if source.name == names[0])
        known = _("The fitted rows have {levels}.").format(levels=listing(quoted(levels)))
        message = message.format(rows=listing(rows + 1), names=listing(quoted(names)))
        yield Problem("unseen_category", f"{message} {known}", names)
    if design.weights is not None and len(rows := forecasts.rows[~(design.weights[forecasts.rows] > 0)]):
        message = _("A forecast needs a weight of its own to get a prediction interval (row {rows}).")
        yield Problem("no_weight", message.format(rows=listing(rows + 1)), severity="note")


def _greatest_leverage(fit: Fit, design: Design, block: Block) -> float:
    """Not counting a row that alone decides a coefficient, as a level's only row does: it would hide extrapolation."""
    leverages = leverages_of(fit.factorisation.orthonormal(design.matrix(block)))
    return float(leverages[leverages * (1 if block.weights is None else block.weights) < ALONE].max(initial=0))


def _out_of_range(design: Design, block: Block) -> Flags:
    """Leverage alone would pass a value beyond the short side of a skewed feature."""
    outside = np.zeros(len(block), bool)
    for term, values, low, high in zip(
        design.encoding.terms, design.encoding.values(block.inputs), *design.extremes, strict=True
    ):
        if len(term.factors) == 1:
            outside |= (values < low) | (values > high)
    return outside


def _breaks_a_dependency(fit: Fit, matrix: Floats, coordinates: Floats) -> Flags:
    """The fitted rows say nothing of a row in which a dropped term does not follow from the others."""
    dropped = list(fit.factorisation.dependencies)
    misses = np.abs(fit.factorisation.factor[:, dropped].T @ coordinates - matrix[dropped])
    return np.asarray((misses > 1e-6 * fit.moments.sizes[dropped, None]).any(axis=0))
