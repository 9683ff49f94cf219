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
        self._filling = np.full(-objective.exact.count % size, -1)
        self._drawn: tuple[int, Ints] = -1, np.empty(0, np.int64)

    def rows(self, number: int) -> Ints:
        """Those of a step, by their place among the fitted rows."""
        epoch, place = divmod(number - 1, self.per_epoch)
        rows: Ints = self._draw(epoch)[place]
        return rows if rows[-1] >= 0 else rows[rows >= 0]

    def _draw(self, epoch: int) -> Ints:
        """The rows of each step of an epoch; −1 fills up a short last batch."""
        drawn, steps = self._drawn
        if drawn != epoch:
            order = np.random.default_rng([self._seed, epoch]).permutation(self._objective.exact.count)
            self._drawn = epoch, (steps := np.concatenate([order, self._filling]).reshape(-1, self._size))
        return steps

    @property
    def are_small(self) -> bool:
        """Whether a step's matrix costs less to make than the step does to take in Python."""
        width = len(self._objective.optimum) + 1
        return width <= 20 and width * self._size <= 1100

    def gradient_maps(self, done: int, count: int) -> Floats:
        """For each of the next steps, the matrix that takes [θ, 1] to its gradient."""
        objective, starts = self._objective, range(done - done % self.per_epoch, done + count, self.per_epoch)
        places = np.concatenate(
            [self._draw(start // self.per_epoch)[max(done - start, 0) : done + count - start] for start in starts]
        )
        rows = objective.scaled_rows.take(places, axis=0)
        rows[places < 0] = 0
        maps: Floats = rows[..., :-1].mT @ rows / self._size
        maps[..., -1] *= -1
        if objective.ridge is not None:
            maps[..., :-1] += (places >= 0).mean(axis=1)[:, None, None] * np.diag(objective.ridge)
        return maps

    def gradient(self, number: int) -> Callable[[Floats], Floats]:
        return partial(self._gradient, self._objective.scaled_rows.take(self.rows(number), axis=0))

    def _gradient(self, rows: Floats, theta: Floats) -> Floats:
        features = rows[:, :-1]
        # A short last batch is divided by the full size too, so that its rows count no more than the others.
        gradient = (features @ theta - rows[:, -1]) @ features / self._size
        return (
            gradient
            if self._objective.ridge is None
            else gradient + self._objective.ridge * len(rows) / self._size * theta
        )
