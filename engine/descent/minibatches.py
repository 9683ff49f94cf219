"""Gradients over a few rows at a time, for the methods that sample."""

from collections.abc import Callable
from functools import partial
from math import isqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.objective import Objective
from engine.descent.quadratic import QuadraticObjective

MOST_TERMS = 10
"""For `single_row_steps`. With more, a step's matrix takes longer than the Python that it saves."""


class Batches:
    """Every row once an epoch, in an order that depends only on the seed and the epoch, so any step can be redone."""

    def __init__(self, objective: Objective, size: int, seed: int) -> None:
        self._objective, self._size, self._seed = objective, size, seed
        self.per_epoch = -(-objective.exact.count // size)
        self._shuffled: tuple[int, Ints] = -1, np.empty(0, np.int64)

    def rows(self, number: int) -> Ints:
        """Those of a step, by their place among the fitted rows."""
        epoch, place = divmod(number - 1, self.per_epoch)
        return self._order(epoch)[place * self._size : (place + 1) * self._size]

    def single_rows(self, done: int, count: int) -> Ints:
        """Where a batch is one row: those of the `count` steps that follow the first `done`."""
        first, place = divmod(done, self.per_epoch)
        orders = [self._order(epoch) for epoch in range(first, (done + count - 1) // self.per_epoch + 1)]
        return np.concatenate([orders[0][place : place + count], *(order[:count] for order in orders[1:])])[:count]

    def _order(self, epoch: int) -> Ints:
        known, order = self._shuffled
        if known != epoch:
            order = np.random.default_rng([self._seed, epoch]).permutation(self._objective.exact.count)
            self._shuffled = epoch, order
        return order

    def gradient(self, number: int) -> Callable[[Floats], Floats]:
        return partial(self._objective.batch_gradient, self.rows(number), self._size)


def single_row_steps(objective: QuadraticObjective, theta: Floats, places: Ints, rates: Floats) -> Floats:
    """θ after each step on squared error. A step is a linear map of (θ, −1), so stretches are composed side by side."""
    count, size, length = len(places), len(theta), isqrt(len(places))
    rates = np.pad(rates, (0, -count % length)).reshape(-1, length).T
    rows = objective.scaled_rows[np.pad(places, (0, -count % length)).reshape(-1, length).T]
    moves = rates[..., None] * rows[..., :-1]
    maps, now = np.empty((*rates.shape, size, size + 1)), np.tile(np.eye(size + 1), (rates.shape[1], 1, 1))
    for step in range(length):
        misses = rows[step, :, None] @ now
        if objective.ridge is not None:
            now[:, :-1] *= 1 - rates[step, :, None, None] * objective.ridge[:, None]
        now[:, :-1] -= moves[step, :, :, None] * misses
        maps[step] = now[:, :-1]
    starts = [np.append(theta, -1)]
    for stretch in now[:-1]:
        starts.append(stretch.dot(starts[-1]))
    return np.asarray(np.einsum("scij,cj->csi", maps, np.array(starts)).reshape(-1, size)[:count])
