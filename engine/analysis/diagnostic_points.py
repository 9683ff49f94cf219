"""The points of the diagnostic plots."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from math import isqrt
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Flags, Floats, Ints
from engine.model.assessment.ranking import Calibration, Ranking
from engine.model.distributions import normal_quantiles
from engine.model.target import outcomes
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
    dated: bool = False
    """Whether x is a date."""


@dataclass(frozen=True, eq=False)
class ProbabilityPoints:
    """What the plots of a yes/no model show."""

    outcomes: tuple[str, str]
    ranking: Ranking
    roc: tuple[Floats, Floats, Floats]
    calibration: Calibration
    bins: Calibration

    @classmethod
    def of(cls, analysis: Analysis) -> ProbabilityPoints | None:
        if analysis.spec.family != "logistic":
            return None
        ranking, bins = analysis.ranking, min(max(isqrt(analysis.fit.count), 2), 50)
        return cls(
            outcomes(analysis.table, analysis.spec),
            ranking,
            ranking.roc(),
            ranking.calibration(),
            ranking.calibration(bins),
        )


def residual_scatters(analysis: Analysis) -> list[Scatter]:
    """Those that suit the family and are defined: a penalised or perfect fit has no standardised residuals."""
    scatters = [] if analysis.spec.family == "logistic" else _against_fitted(analysis)
    if analysis.series:
        time, against_fitted = analysis.series.time, scatters[0]
        names = _("Residuals against time"), time.name, against_fitted.y_name
        against_time = scatter_of(*names, time.values, against_fitted.y, "zero", analysis.design.used)
        scatters = [replace(against_time, dated=time.kind == "date"), against_fitted]
    influence, design = analysis.diagnostics.influence, analysis.design
    standardised = influence.standardised
    if analysis.series and np.isfinite(standardised).any():  # Whitening would hide the odd periods.
        standardised = (errors := scatters[0].y[design.rows]) / (errors.std() or np.nan)
    known = np.flatnonzero(standardised == standardised)
    if not len(known) or analysis.fit.penalty != "none":
        return scatters

    def scatter(title: str, x_name: str, y_name: str, x: Floats, y: Floats, guide: Guide) -> Scatter:
        places = np.full((2, len(analysis.table)), np.nan)
        places[:, design.rows] = x, y
        return scatter_of(title, x_name, y_name, places[0], places[1], guide, design.used)

    sized = _("standardised residual")
    if analysis.spec.family == "linear":
        quantiles = np.full(len(standardised), np.nan)
        quantiles[known[np.argsort(standardised[known])]] = normal_quantiles((np.arange(len(known)) + 0.5) / len(known))
        third = scatter(_("Normal Q–Q"), _("normal quantile"), sized, quantiles, standardised, "diagonal")
    else:
        distances = influence.cooks_distances
        third = scatter(
            _("Influence of each row"),
            _("row"),
            _("Cook's distance"),
            (design.rows + 1).astype(float),
            distances,
            "zero",
        )
    if analysis.series:
        return [*scatters, third]
    leverage = scatter(
        _("Leverage and Cook's distance"), _("leverage"), sized, influence.leverages, standardised, "cook"
    )
    return [*scatters, third, leverage]


def _against_fitted(analysis: Analysis) -> list[Scatter]:
    """The residuals are on the scale on which they should scatter evenly."""
    design, fitted = analysis.design, analysis.fitted
    x_name, y_name, x, y = _("fitted"), _("residual"), fitted, analysis.residuals
    with np.errstate(all="ignore"):
        if analysis.spec.log_target:
            x_name, y_name, x = _("fitted logarithm"), _("residual of the logarithm"), np.log(fitted)
            y = design.target - x
        elif analysis.spec.family == "poisson":
            y_name, y = _("Pearson residual"), y / np.sqrt(fitted)
    scatter = partial(scatter_of, used=design.used)
    return [
        scatter(_("Residuals against fitted"), x_name, y_name, x, y, "zero"),
        scatter(_("Actual against fitted"), _("fitted"), _("actual"), fitted, design.observed, "diagonal"),
    ]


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
