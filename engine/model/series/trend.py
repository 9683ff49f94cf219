"""How much of a trend goes on past the last known period, by how steady it has been."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.model.series.history import History

_FEWEST_PARTS = 3
_HALF_STEADY_WANDER, _HALF_STEADY_T = 0.3, 2.5
"""Either alone halves the steadiness."""
_WHOLLY_DOUBTED_WANDER = 0.15


class Continuation(NamedTuple):
    """Shares of the past slope."""

    carried: float
    """From a half, as most real trends stop, turn or quicken, to all of one that has kept to its line."""
    doubted: float
    """The deviation of the slope to come."""


def continuation(history: History, residuals: Floats, extra: Floats | float, rise: float, error: float) -> Continuation:
    """`rise` is the size of the trend over the whole history, and `error` its standard error over its estimate.

    The history is cut into years, but into at least three parts, of about two rows or more.
    The wander is the deviation of their mean residuals, over the trend's rise in one part. It is raised for less than
    a year, in which a steady rise may be the season's. Rows with `extra` noise count for less.
    """
    if not (rise > 0 and error < 1e3):
        return Continuation(0.5, 1.0)
    elapsed = history.periods - history.periods[0]
    span = int(elapsed[-1]) + 1
    count = max(_FEWEST_PARTS, min(int(span / history.year), len(elapsed) // 2))
    parts = np.unique(elapsed * count // span, return_inverse=True)[1]
    if parts[-1] + 1 < _FEWEST_PARTS:  # A line passes through any two.
        return Continuation(0.5, 1.0)
    weights = np.ones(len(parts)) / (1 + extra)
    means = np.bincount(parts, weights * residuals) / np.bincount(parts, weights)
    wander = min(1e3, float(means.std()) * count / rise * max(1, history.year / span))
    steadiness = 1 / (1 + (wander / _HALF_STEADY_WANDER) ** 4 + (_HALF_STEADY_T * error) ** 4)
    return Continuation((1 + steadiness) / 2, max(1 - steadiness, min(1.0, wander / _WHOLLY_DOUBTED_WANDER)))
