"""Rows too far from the fit for chance, also where several of them hide one another.

Suspects are set aside one by one, and then taken back, the least deviant first, until all that are left are significant
against the fit without them: Rosner's (1983) generalised ESD test, applied to residuals.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import Design
from engine.model.distributions import t_quantile
from engine.model.influence import ALONE, Influence, weighted_rows
from engine.model.sweep import sweep

_MOST_SUSPECTS = 30
_ROUNDING = 1e-13
"""The share of the residual sum of squares below which what is left of it is rounding error."""


def outlying_rows(design: Design, influence: Influence, level: float) -> Ints:
    """Ascending positions among the fitted rows. About the share `level` of healthy datasets have any."""
    count, freedom = influence.fit.count, influence.fit.freedom
    sizes = np.nan_to_num(np.abs(influence.standardised))
    depth = max(1, min(freedom // 3, max(5, count // 5), _MOST_SUSPECTS))
    pool = np.union1d(_largest(sizes, 2 * depth), _largest(influence.leverages, 2 * depth))
    # Bonferroni: each of the count − k remaining rows is tested at its share of the level.
    limits = np.array([t_quantile(1 - level / 2 / (count - k), freedom - k - 1) for k in range(depth)])

    by_residual, by_leverage = (_Deletions.of(design, influence, pool) for _start in range(2))
    by_leverage.search(limits, by_leverage=True)  # Errors in a feature attract the fit, and have small residuals.
    for deletions in (by_residual, by_leverage):
        deletions.search(limits)
    outliers = pool[min(by_residual, by_leverage, key=lambda deletions: deletions.score(limits)).aside]
    if 0 < len(outliers) <= max(3, count // 10):  # More than this are heavy tails, not typing errors.
        return outliers

    # Each residual against the fit without its row, which has a t distribution.
    studentised = sizes * np.sqrt((freedom - 1) / np.maximum(freedom - sizes**2, 1e-12))
    distances = np.nan_to_num(influence.cooks_distances)
    worst = distances.argmax()
    if distances[worst] > 1 and studentised[worst] > t_quantile(1 - level / 2 / min(count, 5), freedom - 1):
        return np.array([worst])
    return np.flatnonzero((studentised > limits[0]) & (sizes == sizes.max()))[:_MOST_SUSPECTS]


def _largest(values: Floats, count: int) -> Ints:
    return np.argpartition(values, -min(count, len(values)))[-count:]


@dataclass(eq=False)
class _Deletions:
    """The fit without some rows of a pool. To set a row aside is to give it a term of its own, which is one sweep.

    Sweeping the same row again takes it back.
    """

    matrix: Floats
    """[[I − H, e], [eᵀ, 1]] over the pool, with the residuals e scaled to unit length, swept on the rows set aside."""
    aside: Flags
    freedom: int

    @classmethod
    def of(cls, design: Design, influence: Influence, pool: Ints) -> _Deletions:
        fit, block = influence.fit, design.block(design.rows[pool])
        coordinates = weighted_rows(design, fit, block)[0]
        matrix = np.eye(len(pool) + 1)
        matrix[:-1, :-1] -= coordinates.T @ coordinates
        matrix[-1, :-1] = matrix[:-1, -1] = influence.residuals[pool] / np.sqrt(fit.residual_squares)
        return cls(matrix, np.zeros(len(pool), bool), fit.freedom)

    def search(self, limits: Floats, by_leverage: bool = False) -> None:
        """`limits` has the critical t for the first row set aside, the second, and so on."""
        while self.aside.sum() < len(limits):
            complements = self.matrix.diagonal()[:-1]
            free = np.flatnonzero(~self.aside & (complements > 1 - ALONE))
            if not len(free):
                break
            worst = (-complements[free] if by_leverage else self._squares(free)).argmax()
            sweep(self.matrix, self.aside, free[[worst]])
        while len(suspects := np.flatnonzero(self.aside)):
            squares = self._squares(suspects)
            if squares.min() * (self.freedom - len(suspects)) > limits[len(suspects) - 1] ** 2 * self._remaining:
                break
            sweep(self.matrix, self.aside, suspects[[squares.argmin()]])

    def score(self, limits: Floats) -> float:
        """The logarithm of the residual sum of squares, plus what a critical t would remove for each row set aside."""
        charges = np.log1p(limits**2 / (self.freedom - 1 - np.arange(len(limits))))
        return float(np.log(self._remaining) + charges[: self.aside.sum()].sum())

    @property
    def _remaining(self) -> float:
        return float(max(self.matrix[-1, -1], _ROUNDING))

    def _squares(self, rows: Ints) -> Floats:
        """By how much each row would change the residual sum of squares, if it were set aside or taken back."""
        return np.asarray(self.matrix[rows, -1] ** 2 / np.abs(self.matrix[rows, rows]))
