"""How far a logistic or Poisson cost departs from its quadratic expansion, over a slice of one or two coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import pi, sqrt

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.descent.generalised import GeneralisedObjective

_ANGLES, _RADII = 72, 32
_LEAST_LOG_RADIUS, _LOG_RADIUS_STEP = -3.0, 0.27
_MOST_DIRECT = 400
"""Up to this many points are worked out one by one, and more are read from a table."""


class SampledSlice:
    """The expansion is that of all the rows. The ratio of the true rise to it comes from the objective's sample.

    The table of that ratio is polar, in coordinates where the expansion is round, so that it resolves any canyon.
    """

    def __init__(self, objective: GeneralisedObjective, anchor: Floats, shown: Sequence[int]) -> None:
        root, misses = objective.root / sqrt(objective.mean_variance), anchor - objective.optimum
        _left, singular, vectors = np.linalg.svd(np.vstack([root[:, shown], np.zeros(len(shown))]), full_matrices=False)
        self._to_round = np.maximum(singular, 1e-12 * singular[0])[:, None] * vectors
        to_centre = np.linalg.lstsq(root[:, shown], -root @ misses)[0]
        misses[list(shown)] += to_centre
        self._centre, self._least_square = anchor[list(shown)] + to_centre, float(((root @ misses) ** 2).sum())
        self._objective, rows = objective, objective.sample
        self._change_at_centre = misses @ rows.terms
        self._changes = np.linalg.inv(self._to_round).T @ rows.terms[list(shown)]

    def departures(self, axes: Sequence[Floats]) -> Floats:
        """What to add to the expansion where the shown coefficients have these values, which broadcast together."""
        moves = [values - centre for values, centre in zip(axes, self._centre, strict=True)]
        places = [np.asarray(sum(map(np.multiply, row, moves))) for row in self._to_round]
        squares = np.asarray(sum(place**2 for place in places))
        if squares.size <= _MOST_DIRECT or len(places) == 1:
            logs = self._log_ratios(np.column_stack([place.ravel() for place in places])).reshape(squares.shape)
        else:
            logs = self._looked_up(places, squares)
        return np.asarray((self._least_square + squares) * (self._objective.mean_variance / 2) * (np.exp(logs) - 1))

    def _log_ratios(self, places: Floats) -> Floats:
        family, rows = self._objective.family, self._objective.sample
        eta, changes = rows.eta(self._objective.optimum), self._change_at_centre + places @ self._changes
        mean = family.mean(eta)
        deviances = family.deviances(np.minimum(eta + changes, 1e300), rows.target) - family.deviances(eta, rows.target)
        rises = deviances @ rows.weights - 2 * changes @ ((mean - rows.target) * rows.weights)
        weights = family.variance(mean) * rows.weights
        expanded, floor = changes**2 @ weights, 1e-9 * weights.sum()  # Below the floor the rises are rounding error.
        ratios = np.where(expanded > floor, rises / np.maximum(expanded, floor), 1)
        return np.asarray(np.log(np.fmin(ratios, 1e250).clip(1e-12)))

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        """By radius and angle. The last angle is the first again."""
        angles = np.linspace(-pi, pi, _ANGLES + 1)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        radii = np.exp(_LEAST_LOG_RADIUS + _LOG_RADIUS_STEP * np.arange(_RADII))
        return np.array([self._log_ratios(radius * circle) for radius in radii], np.float32).ravel()

    def _looked_up(self, places: Sequence[Floats], squares: Floats) -> Floats:
        """Bilinearly, and beyond the last radius along its slope. Single precision halves the time."""
        across, up = (place.astype(np.float32) for place in places)
        angles = np.nan_to_num((np.arctan2(up, across) + pi) * (_ANGLES / (2 * pi)), copy=False)
        radii = (np.log(np.fmin(squares, 1e30).astype(np.float32) + 1e-30) / 2 - _LEAST_LOG_RADIUS) / _LOG_RADIUS_STEP
        inward = np.exp(np.minimum(radii, 0) * _LOG_RADIUS_STEP)
        ring, spoke = np.floor(radii).clip(0, _RADII - 2), np.floor(angles).clip(0, _ANGLES - 1)
        first, turn, table = (ring * (_ANGLES + 1) + spoke).astype(np.intp), angles - spoke, self._table
        inner, outer = (
            table[start:].take(first) * (1 - turn) + table[start + 1 :].take(first) * turn for start in (0, _ANGLES + 1)
        )
        logs = inner + (outer - inner) * (radii - ring).clip(0)
        return np.asarray(logs * inward + table[:_ANGLES].mean() * (1 - inward), np.float64)
