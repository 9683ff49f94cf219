"""What the points' colours stand for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats, Ints
from engine.data.column import Column, Convention, Kind, plain_texts
from engine.text.format import figure
from engine.text.ticks import without_thousands_mark
from engine.text.translation import _

ColourBy = Literal["none", "residual", "influence"] | int
"""A number is a column's id."""
MOST_COLOURS = 8


@dataclass(frozen=True, eq=False)
class Shading:
    title: str
    scale: Literal["diverging", "warning", "sequential", "levels", "outcomes"]
    values: Floats
    """For each point: from 0 to 1, or the index of its label. NaN where it has none."""
    labels: tuple[str, ...]
    """The scale's two ends, or the levels."""


def shade(analysis: Analysis, by: ColourBy, rows: Ints) -> Shading | None:
    """Excluded rows do not set a scale's ends."""
    counted = analysis.table.active[rows]
    if by == "residual":
        residuals = analysis.residuals[rows]
        # Rounding errors of a perfect fit are no residuals.
        reach = float(np.nanmax(np.abs(residuals[counted]))) if analysis.fit.residual_squares else 0.0
        shares = ((1 + residuals / (reach or np.inf)) / 2).clip(0, 1)
        return Shading(_("residual"), "diverging", shares, (figure(-reach, 2), figure(reach, 2)))
    if by == "influence":
        distances = np.full(len(analysis.table), np.nan)
        distances[analysis.design.rows] = analysis.diagnostics.influence.cooks_distances
        most = float(np.fmax.reduce(distances[rows], initial=0))
        return Shading(_("Cook's distance"), "warning", distances[rows] / (most or np.inf), ("0", figure(most, 2)))
    column = analysis.table.find(by)
    if column is None or not column.present[rows[counted]].any():
        return None
    if column.kind == "text":
        return _by_level(column, rows)
    values = column.values[rows]
    low, high = float(np.nanmin(values[counted])), float(np.nanmax(values[counted]))
    labels = format_value(low, column.kind), format_value(high, column.kind)
    return Shading(column.name, "sequential", ((values - low) / (high - low or np.inf)).clip(0, 1), labels)


def format_value(value: float, kind: Kind, digits: int = 4) -> str:
    if kind == "date":
        return str(plain_texts(np.array([value]), kind, Convention())[0])[:16]
    return without_thousands_mark(figure(value, digits), value)


def _by_level(column: Column, rows: Ints) -> Shading:
    """Of too many levels, the commonest keep a colour of their own."""
    codes, names = column.levels
    codes = codes[rows]
    present, counts = np.unique(codes[codes >= 0], return_counts=True)
    crowded = len(present) > MOST_COLOURS
    kept = np.sort(present[np.argsort(-counts, kind="stable")[: MOST_COLOURS - crowded]])
    indices = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), len(kept))
    labels = (*(names[code] for code in kept), *([_("other")] if crowded else []))
    return Shading(column.name, "levels", np.where(codes >= 0, indices, np.nan), labels)
