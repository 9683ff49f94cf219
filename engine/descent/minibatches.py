"""Gradients over a few rows at a time, for the methods that sample."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.objective import Objective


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
