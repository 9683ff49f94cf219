"""The points of the diagnostic plots."""

from __future__ import annotations

from dataclasses import dataclass
from math import isqrt
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats, Ints
from engine.model.distributions import normal_quantiles
from engine.text.translation import _

Guide = Literal["zero", "diagonal", "cook", "none"]

MOST_POINTS = 1500
_MOST_VARIABLES = 5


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


@dataclass(frozen=True, eq=False)
class ScatterMatrix:
    names: list[str]
    correlations: Floats
    scatters: dict[tuple[int, int], Scatter]
    """By row and column, below the diagonal."""
    left_out: int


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
    scatters = [
        _scatter(_("Residuals against fitted"), _("fitted"), _("residual"), fitted, analysis.residuals, "zero"),
        _scatter(_("Actual against predicted"), _("predicted"), _("actual"), fitted, actual, "diagonal"),
        _scatter(_("Normal Q–Q"), _("normal quantile"), sized, per_row(quantiles), per_row(standardised), "diagonal"),
        _scatter(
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


def scatter_matrix(analysis: Analysis) -> ScatterMatrix:
    """The target, and the numeric features that are most correlated with it."""
    design, correlations = analysis.design, analysis.diagnostics.correlations
    plain = {term: index for index, term in design.encoding.plain_terms.items()}
    terms = sorted(sorted(plain, key=lambda term: -np.nan_to_num(abs(correlations[term, -1])))[: _MOST_VARIABLES - 1])
    names = [*(design.encoding.names[term] for term in terms), analysis.target.name]
    scaled = [design.encoding.inputs[plain[term]].scaled(design.inputs[plain[term]]) for term in terms]
    known = np.where(design.to_predict | design.left_out, np.nan, 0.0)
    values = [column + known for column in (*scaled, design.target)]
    scatters = {
        (row, column): _scatter("", names[column], names[row], values[column], values[row], "none", MOST_POINTS // 3)
        for row in range(len(names))
        for column in range(row)
    }
    return ScatterMatrix(names, correlations[np.ix_([*terms, -1], [*terms, -1])], scatters, len(plain) - len(terms))


def _scatter(
    title: str, x_name: str, y_name: str, x: Floats, y: Floats, guide: Guide, most: int = MOST_POINTS
) -> Scatter:
    drawn = np.flatnonzero(np.isfinite(x + y))
    if len(drawn) > most:
        outline = _outline(x[drawn], y[drawn], isqrt(2 * most // 3))
        spread = np.random.default_rng(0).choice(len(drawn), most - len(outline), replace=False)
        drawn = drawn[np.union1d(outline, spread)]
    return Scatter(title, x_name, y_name, x, y, drawn, guide)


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
