"""Many steps of stochastic descent on squared error at once."""

from math import isqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.quadratic import QuadraticObjective

MOST_TERMS = 10
"""With more, a step's matrix takes longer than the Python that it saves."""


def single_row_steps(objective: QuadraticObjective, theta: Floats, places: Ints, rates: Floats) -> Floats:
    """θ after each step. A step is a linear map of (θ, −1), so stretches of them are composed side by side."""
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
