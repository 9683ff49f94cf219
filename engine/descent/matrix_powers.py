"""Many steps at once, for an update rule that is an affine map."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.descent.quadratic import QuadraticObjective


class MatrixPowers:
    """A step is [state, 1] · M. With the first n states known, Mⁿ gives the next n in one product."""

    def __init__(self, update: Callable[[Floats, Objective], Floats], objective: QuadraticObjective, size: int) -> None:
        # Without the cost's linear term the rule is linear, so unit vectors give M's rows free of cancellation.
        homogeneous = replace(objective, linear=np.zeros_like(objective.linear))
        matrix = np.eye(size + 1)
        matrix[:size, :size] = [update(unit, homogeneous) for unit in np.eye(size)]
        matrix[size, :size] = update(np.zeros(size), objective)
        self._powers = {1: matrix}

    def states(self, state: Floats, count: int) -> Floats:
        """The `count` states that follow `state`."""
        states = np.empty((count + 1, len(state) + 1))
        states[0] = *state, 1
        known = 1
        while known <= count:
            if known not in self._powers:
                self._powers[known] = self._powers[known // 2] @ self._powers[known // 2]
            more = min(known, count + 1 - known)
            np.matmul(states[:more], self._powers[known], out=states[known : known + more])
            known *= 2
        return states[1:, :-1]
