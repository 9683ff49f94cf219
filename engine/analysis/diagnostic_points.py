"""The points of the diagnostic plots."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from math import isqrt
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Flags, Floats, Ints
from engine.model.distributions import normal_quantiles
from engine.text.translation import _

Guide = Literal["zero", "diagonal", "cook", "none"]

MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Scatter:
    """A place for each row of the table, NaN for none."""

    title: str
    x_name: str
    y_name: str
    x: Floats
    y: Floats
    drawn: Ints
    """All the rows that have a place, or a stable sample with the extremes."""
    guide: Guide


def residual_scatters(analysis: Analysis) -> list[Scatter]:
    """Those that are defined: a penalised or perfect fit has no standardised residuals."""
    influence, rows = analysis.diagnostics.influence, analysis.design.rows

    def per_row(values: Floats) -> Floats:
        placed = np.full(len(analysis.table), np.nan)
        placed[rows] = values
        return placed

    standardised = influence.standardised
    known = np.flatnonzero(standardised == standardised)
    quantiles = np.full(len(rows), np.nan)
    quantiles[known[np.argsort(standardised[known])]] = normal_quantiles((np.arange(len(known)) + 0.5) / len(known))
    fitted, actual, sized = analysis.fitted, analysis.design.target, _("standardised residual")
    scatter = partial(scatter_of, used=analysis.design.used)
    scatters = [
        scatter(_("Residuals against fitted"), _("fitted"), _("residual"), fitted, analysis.residuals, "zero"),
        scatter(_("Actual against fitted"), _("fitted"), _("actual"), fitted, actual, "diagonal"),
        scatter(_("Normal Q–Q"), _("normal quantile"), sized, per_row(quantiles), per_row(standardised), "diagonal"),
        scatter(
            _("Leverage and Cook's distance"),
            _("leverage"),
            sized,
            per_row(influence.leverages),
            per_row(standardised),
            "cook",
        ),
    ]
    return scatters if len(known) else scatters[:2]


def cook_contour(distance: float, terms: int, leverages: Floats) -> Floats:
    """The standardised residual at which a row of each leverage has this Cook's distance."""
    return np.sqrt(distance * terms * (1 - leverages) / leverages)


def scatter_of(
    title: str, x_name: str, y_name: str, x: Floats, y: Floats, guide: Guide, used: Flags, most: int = MOST_POINTS
) -> Scatter:
    """The fitted rows are sampled apart from the excluded ones, which must not stand in for their extremes."""
    placed = np.isfinite(x + y)
    fitted, excluded = _sample(np.flatnonzero(placed & used), x, y, most), np.flatnonzero(placed & ~used)
    return Scatter(title, x_name, y_name, x, y, np.union1d(fitted, _sample(excluded, x, y, most // 4)), guide)


def _sample(rows: Ints, x: Floats, y: Floats, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    outline = _outline(x[rows], y[rows], isqrt(2 * most // 3))
    return rows[np.union1d(outline, np.random.default_rng(0).choice(len(rows), most - len(outline), replace=False))]


def _outline(x: Floats, y: Floats, side: int) -> Ints:
    """The extremes, and a point from each square of a grid that has any. Extremes alone would look like clusters."""
    ends, squares = [], np.zeros(len(x), np.int64)
    for values in (x, y):
        ends += [low := values.argmin(), high := values.argmax()]
        shares = (values - values[low]) / (values[high] - values[low] or 1)
        squares = side * squares + (shares * (side - 0.001)).astype(np.int64)
    chosen = np.full(side * side, -1)
    chosen[squares] = np.arange(len(x))
    return np.append(chosen[chosen >= 0], ends)
