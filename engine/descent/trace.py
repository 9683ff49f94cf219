"""A descent's history, in bounded memory."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

_MOST_STEPS = 65_536
_MOST_NUMBERS = 4_000_000


@dataclass(frozen=True, eq=False)
class Steps:
    """Steps in ascending order, with where each one arrived."""

    numbers: Ints
    costs: Floats
    gaps: Floats
    """How far each cost is above the least possible one."""
    states: Floats
    """For each step, θ and then whatever the method remembers."""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def thetas(self) -> Floats:
        return self.states[:, 0]

    @property
    def arrays(self) -> tuple[Ints, Floats, Floats, Floats]:
        return self.numbers, self.costs, self.gaps, self.states

    def take(self, indices: Ints | slice) -> Steps:
        return Steps(self.numbers[indices], self.costs[indices], self.gaps[indices], self.states[indices])


class Trace:
    """Keeps every step up to a bound, then thins them evenly on a log scale, keeping the extremes."""

    def __init__(self, first: Steps) -> None:
        shape = first.states.shape[1:]
        size = min(_MOST_STEPS, _MOST_NUMBERS // first.states[0].size)
        self._store = Steps(np.empty(size, np.int64), np.empty(size), np.empty(size), np.empty((size, *shape)))
        self._length = 0
        self.extend(first)

    @property
    def steps(self) -> Steps:
        """A view that holds until the next `extend`."""
        return self._store.take(slice(self._length))

    def extend(self, steps: Steps) -> None:
        room = len(self._store) // 2
        for start in range(0, len(steps), room):
            some = steps.take(slice(start, start + room))
            if self._length + len(some) > len(self._store):
                old = self.steps
                thinned = old.take(thinned_indices(np.log1p(old.numbers), old.gaps, room // 4))
                self._length = 0
                self._append(thinned)
            self._append(some)

    def cut_after(self, number: int) -> None:
        self._length = int(np.searchsorted(self.steps.numbers, number, "right"))

    def _append(self, steps: Steps) -> None:
        for store, array in zip(self._store.arrays, steps.arrays, strict=True):
            store[self._length : self._length + len(steps)] = array
        self._length += len(steps)


def thinned_indices(x: Floats, y: Floats, bins: int) -> Ints:
    """The indices that keep a curve's shape: its ends, and the lowest and highest point in each even bin of x."""
    if len(x) <= 2 * bins:
        return np.arange(len(x))
    starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], bins, endpoint=False)))
    lengths = np.diff(starts, append=len(x))
    kept = [np.array([0, len(x) - 1])]
    for extreme in (np.minimum, np.maximum):
        hits = np.flatnonzero(y == np.repeat(extreme.reduceat(y, starts), lengths))
        kept.append(hits[np.searchsorted(hits, starts)])
    return np.unique(np.concatenate(kept))
