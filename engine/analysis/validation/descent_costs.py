"""The held-out cost along a descent. It is worked out from the history, so descent itself does nothing for it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from engine.analysis.validation.held_out import HeldOutRows
from engine.arrays import Floats, Ints
from engine.descent.history import RunHistory

_EVERY_STEP_UNTIL = 200
"""Later steps are taken a 200th of their number apart."""


@dataclass(eq=False)
class HeldOutCosts:
    held_out: HeldOutRows
    history: RunHistory
    known: dict[int, float] = field(default_factory=dict)
    """By step."""

    def missing(self) -> tuple[list[int], Floats]:
        """The steps whose cost is wanted and not known, and their coefficients, which another thread may read."""
        steps = self.history.trace.steps
        share = steps.numbers / _EVERY_STEP_UNTIL
        bins = np.where(share > 1, _EVERY_STEP_UNTIL * (1 + np.log(np.maximum(share, 1))), steps.numbers).astype(int)
        wanted = np.diff(bins, prepend=-1) > 0
        wanted[-1] = True
        places = [place for place in np.flatnonzero(wanted).tolist() if steps.numbers[place] not in self.known]
        with np.errstate(over="ignore", invalid="ignore"):
            return steps.numbers[places].tolist(), self.history.run.objective.coefficients(steps.thetas[places])

    def add(self, steps: list[int], costs: Floats) -> None:
        self.known.update(zip(steps, costs.tolist(), strict=True))

    def curve(self) -> tuple[Ints, Floats]:
        """The steps that the history still has, in order, and their costs as far as those are finite."""
        steps = np.array(sorted(step for step in self.known if step <= self.history.run.step), np.int64)
        costs = np.array([self.known[step] for step in steps.tolist()])
        return steps[np.isfinite(costs)], costs[np.isfinite(costs)]
