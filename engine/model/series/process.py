"""The errors of a regression over time: noise, a random walk of the level, and a random walk of each season.

With B the step back and s the cycle, the difference D = (1 − φB)(1 − Bˢ) turns each of the three into a short moving
average. So D·V·Dᵀ is banded, and its Cholesky factor L gives what a Kalman filter would: L⁻¹·D whitens. A period
without a value gets noise so large that it tells nothing, which keeps the band as narrow as the cycle.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints

_UNKNOWN = 1e9
"""The variance of a period without a value. What it still tells, and what rounding loses, are both about 1e-7."""


class Process(NamedTuple):
    """Variances, as multiples of the whitened residuals' own."""

    walk: float
    """Of the level's steps. The noise has 1 − walk."""
    season_walk: float = 0.0
    """Of each season's steps from one cycle to the next."""
    persistence: float = 0.0
    """φ: the share of one period's noise that stays in the next."""


@cache
def _lapack() -> Any:
    from scipy.linalg import lapack  # noqa: PLC0415 (slow to load, and only a series needs it)

    return lapack


@lru_cache(maxsize=64)
def _moving_averages(cycle: int, persistence: float) -> Floats:
    """w[j]·w[j + k] for D's weights w; and its sums up to j for those of the noise, the walk and the seasons' walks."""
    weights = np.zeros((4, cycle + 2))
    weights[0, [0, cycle]] = 1, -1
    weights[1] = weights[0]
    weights[2, :cycle] = weights[3, 0] = 1
    weights[[0, 2, 3], 1:] -= persistence * weights[[0, 2, 3], :-1]
    places = np.arange(cycle + 2)
    products: Floats = weights[:, :, None] * np.hstack([weights, 0 * weights])[:, places[:, None] + places]
    products[1:] = products[1:].cumsum(axis=1)
    return products


class Filter:
    """Some processes, as rows of their fields, over `length` periods. Those at the ascending `known` have values.

    `extra` is further noise of each known period.
    """

    def __init__(self, processes: Floats, cycle: int, known: Ints, length: int, extra: Floats | float = 0.0) -> None:
        self.cycle, self.known, self.length = cycle, known, length
        walks, season_walks, self.persistence = processes.T
        self.extra = np.full(length, _UNKNOWN)
        self.extra[known] = extra
        averages = np.array([_moving_averages(cycle, persistence) for persistence in self.persistence.tolist()])
        differences, bands = averages[:, 0], averages[:, 1:]
        variances = np.column_stack([1 - walks, walks, season_walks])
        places, width = np.arange(length), cycle + 2
        band = np.einsum("pc,pcjk->pjk", variances, bands).take(places.clip(max=width - 1), axis=1)
        if self.extra.any():
            band += np.append(np.zeros(width), self.extra)[width + places[:, None] - np.arange(width)] @ differences
        # The processes are factorised as one matrix, in which none touches the next.
        band[:, -width:] *= places[-width:, None] + np.arange(width) < length
        self.factor: Floats = _lapack().dpbtrf(band.reshape(-1, width).T, lower=1, overwrite_ab=1)[0]
        self.deviations = self.factor[0].reshape(-1, length)

    @property
    def variances(self) -> Floats:
        """Of each period's error given the earlier values, without its extra noise, for each process."""
        return np.asarray(self.deviations**2 - self.extra)

    def standardised(self, values: Floats) -> Floats:
        """L⁻¹·D of each row of values at the known periods, by row, process and period."""
        spread = np.zeros((len(values), self.length))
        spread[:, self.known] = values
        spread[:, self.cycle :] -= spread[:, : -self.cycle].copy()
        differences = np.repeat(spread[:, None], len(self.persistence), axis=1)
        if self.persistence.any():
            differences[..., 1:] -= self.persistence[:, None] * spread[:, None, :-1]
        solved, _info = _lapack().dtbtrs(self.factor, differences.reshape(len(values), -1).T, "L", overwrite_b=1)
        return np.asarray(solved.T.reshape(differences.shape))

    def whitened(self, values: Floats) -> Floats:
        """The same at the known periods alone."""
        standardised = self.standardised(values)
        return standardised if len(self.known) == self.length else standardised.take(self.known, axis=2)

    def unexplained(self, whitened: Floats) -> Floats:
        """V⁻¹·e, from one process's whitened e: each error less what all the others make of it, over its variance."""
        spread = np.zeros(self.length)
        spread[self.known] = whitened
        solved: Floats = _lapack().dtbtrs(self.factor, spread, "L", "T")[0]
        solved[:-1] -= self.persistence[0] * solved[1:]
        solved[: -self.cycle] -= solved[self.cycle :].copy()
        return solved[self.known]

    def expected(self, values: Floats) -> Floats:
        """What the earlier values make of each period, by row, process and period."""
        expected = self.standardised(values) * -self.deviations
        expected[..., self.known] += values[:, None]
        return np.asarray(expected)

    def variance_of_sum(self, weights: Floats) -> float:
        """Of one process's errors in the last periods times these weights, given the earlier values: |Lᵀ·D⁻ᵀ·w|²."""
        count, sums = len(weights), weights.copy()
        for lag, share in (self.cycle, 1.0), (1, self.persistence[0]):
            for place in range(count - lag - 1, -1, -1):
                sums[place] += share * sums[place + lag]
        band = self.factor[:, -count:]
        shifted = np.append(sums, np.zeros(len(band)))[np.arange(len(band))[:, None] + np.arange(count)]
        return float(((band * shifted).sum(axis=0) ** 2).sum())
