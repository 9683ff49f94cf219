"""Choosing a series' scale and error process."""

from contextlib import suppress
from itertools import product

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.series.history import History
from engine.model.series.process import Filter, Process

_SLOW = np.array([*product((0.01, 0.15, 0.5, 0.97), (0, 0.08, 0.5), (0,))])
"""The processes tried for months, quarters and years, as rows of a `Process`'s fields."""
_FAST = np.array([*product((0.0003, 0.003, 0.02, 0.1, 0.4, 0.95), (0.002,), (0, 0.4, 0.75))])
"""For days and weeks, whose level moves less in a period, and whose noise may last."""
_FAST_SEASON_WALKS = 0, 0.0003, 0.002, 0.01, 0.05
_LATEST = 800
"""The choice is made on so many of the last rows."""
_FOR_LOGARITHM = 3.0
"""The log likelihood by which the target's own scale must be better."""


def _triangular(columns: Floats) -> Floats:
    """R of QR: by Cholesky's quicker way, unless a column is nearly a combination of the earlier ones."""
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        products = columns.T @ columns
        factor = np.linalg.cholesky(products).T
        if (factor.diagonal() ** 2 > 1e-5 * products.diagonal()).all():
            return np.asarray(factor)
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


def choose(history: History, logarithm: bool | None, extra: Floats | float = 0.0) -> tuple[bool, Process]:
    """Whether to take the logarithm, if that is open, and the error process. `extra` is each row's further noise."""
    periods, matrix, target = history.periods[-_LATEST:], history.matrix[:, -_LATEST:], history.target[-_LATEST:]
    extra = np.broadcast_to(extra, history.periods.shape)[-_LATEST:]
    scales = [logarithm] if logarithm is not None else [True, False] if history.target.min() > 0 else [False]
    # Over its geometric mean, the target has a likelihood that compares with its logarithm's.
    unit = np.exp(np.log(target).mean()) if scales[0] else np.abs(target).max() or 1.0
    targets = np.array([np.log(target / unit) if scale else target / unit for scale in scales])
    kept, factor = independent_terms(matrix)
    basis = np.linalg.inv(factor).T @ matrix[kept]
    residuals = targets - targets @ basis.T @ basis
    sizes, freedom = np.abs(residuals).max(axis=1), len(periods) - len(kept)
    if freedom < 2 or sizes.min() < 1e-12:
        return scales[0 if freedom < 2 else int((sizes < 1e-12).argmax())], Process(0.5)
    known, columns = periods - periods[0], np.vstack([basis, residuals / sizes[:, None]])

    def costs_of(grid: Floats) -> Floats:
        """Minus the restricted log likelihood, by scale and process."""
        filtered = Filter(grid, history.cycle, known, known[-1] + 1, extra)
        white = filtered.whitened(columns).swapaxes(0, 1)
        products, count = white @ white.swapaxes(1, 2), len(kept)
        products += 1e-12 * products * np.eye(len(columns))
        factors = np.linalg.cholesky(products)
        determinants = np.log(factors.diagonal(0, 1, 2)[:, :count]).sum(axis=1)
        determinants += np.log(filtered.deviations[:, known]).sum(axis=1)
        return np.asarray(determinants + freedom * np.log(np.linalg.norm(factors[:, count:, count:], axis=2) * sizes).T)

    fast = history.year > 12
    grid = _FAST if fast else _SLOW
    if history.cycle == 1:
        grid = np.unique(grid * [1, 0, 1], axis=0)
    costs = costs_of(grid)
    scale = int(costs[-1].min() + _FOR_LOGARITHM < costs[0].min())
    chosen = _mean(grid, costs[scale])
    if fast and history.cycle > 1:
        grid = np.array([(chosen[0], steps, chosen[2]) for steps in _FAST_SEASON_WALKS])
        chosen = _mean(grid, costs_of(grid)[scale])
    return scales[scale], Process(*chosen.tolist())


def _mean(grid: Floats, costs: Floats) -> Floats:
    """Weighted by likelihood, so that the forecasts do not jump when one value is edited."""
    return np.asarray(np.average(grid, axis=0, weights=np.exp(costs.min() - costs)))
