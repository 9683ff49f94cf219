"""Choosing a series' scale and error process."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.series.history import History
from engine.model.series.process import Filter, Process

_WALKS = 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 0.999
_SEASON_WALKS = 0.0, 0.03, 0.15, 0.5


def takes_logarithm(target: Floats) -> bool:
    """Whether the terms multiply the target, rather than add to it."""
    return bool((target > 0).all())


def _triangular(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns, mode="r"))


def independent_terms(matrix: Floats) -> tuple[Ints, Floats]:
    """The terms that no earlier ones explain, and R of their QR factorisation."""
    kept = np.flatnonzero(matrix.any(axis=1))
    factor = _triangular(matrix[kept].T)
    while True:
        small = np.abs(factor.diagonal()) <= 1e-9 * np.abs(factor).max(axis=0)[: len(factor)]
        if not small.any():
            return kept[: len(factor)], factor[:, : len(factor)]
        kept, factor = np.delete(kept, small.argmax()), _triangular(np.delete(factor, small.argmax(), 1))


def choose_process(history: History, scaled: Floats) -> Process:
    """By restricted likelihood, for the target on its chosen scale."""
    periods, matrix = history.periods[-800:], history.matrix[:, -800:]
    kept, factor = independent_terms(matrix)
    basis = np.linalg.inv(factor).T @ matrix[kept]
    residuals = scaled[-800:] - basis @ scaled[-800:] @ basis
    freedom = len(periods) - len(kept)
    if freedom < 2 or not residuals.any():
        return Process(0.5)
    grid = [Process(a, g) for a in _WALKS for g in _SEASON_WALKS[: 4 if history.cycle > 1 else 1]]
    known = periods - periods[0]
    filtered = Filter(grid, history.cycle, known, known[-1] + 1)
    white = filtered.whitened(np.vstack([basis, residuals / np.abs(residuals).max()])).swapaxes(0, 1)
    logs = np.log(np.linalg.cholesky(white @ white.swapaxes(1, 2) + 1e-12 * np.eye(len(kept) + 1)).diagonal(0, 1, 2))
    costs = np.log(filtered.deviations[:, known]).sum(axis=1) + logs[:, :-1].sum(axis=1) + freedom * logs[:, -1]
    return grid[int(costs.argmin())]
