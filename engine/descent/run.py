"""The one loop of descent: it steps, watches the cost, and says why it stopped."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.descent.settings import DescentSettings
from engine.descent.setup import OVERFLOW, RunSetup
from engine.descent.trace import Steps
from engine.model.fit import Fit
from engine.progress import checkpoint

Status = Literal["converged", "stopped_by_rule", "step_limit", "diverged"]

PREDICTION_RULE = 1e-3
BLOCK_STEPS = 4096


@dataclass(frozen=True, eq=False)
class Run:
    setup: RunSetup
    state: Floats
    """θ, then a row for each thing that the method remembers."""
    gap: float
    step: int = 0
    status: Status | None = None
    """None while there is further to go."""

    @classmethod
    def begin(cls, objective: Objective, settings: DescentSettings, coefficients: Floats | None = None) -> Run:
        """Stand at these coefficients in the user's units; at θ = 0 without them, or if their cost overflows."""
        with np.errstate(over="ignore", invalid="ignore"):
            theta = np.zeros_like(objective.optimum) if coefficients is None else objective.theta(coefficients)
            gap = float(objective.gaps(theta))
        if coefficients is not None and not gap < OVERFLOW:
            return cls.begin(objective, settings)
        return cls.at_start(RunSetup(objective, settings, theta))

    @classmethod
    def at_start(cls, setup: RunSetup) -> Run:
        state = np.vstack([setup.start, np.zeros((setup.method.memories, len(setup.start)))])
        return cls(setup, state, float(setup.objective.gaps(setup.start)))

    @property
    def objective(self) -> Objective:
        return self.setup.objective

    @property
    def theta(self) -> Floats:
        return np.asarray(self.state[0])

    @property
    def cost(self) -> float:
        return self.objective.least_cost + self.gap

    @cached_property
    def fit(self) -> Fit:
        return self.objective.fit_at(self.theta)

    @property
    def is_exact(self) -> bool:
        """Whether it is certified to stand at the exact answer, even if it is to go on."""
        return bool(self.objective.certified(self.theta[None], np.array([self.gap]))[0])

    def here(self) -> Steps:
        return self._steps(self.step, self.state[None], np.array([self.gap]))

    def advance(self, count: int) -> tuple[Run, Steps]:
        """Take `count` steps, or fewer if the run ends first."""
        setup, objective, settings = self.setup, self.objective, self.setup.settings
        with np.errstate(over="ignore", invalid="ignore"):
            states = setup.advance(self.state, self.step, min(count, settings.steps - self.step))
            thetas = states[:, 0]
            gaps = objective.gaps(thetas)
            ends = ~(gaps <= setup.ceiling)
            if settings.stop == "converged":
                ends |= objective.certified(thetas, gaps)
            elif settings.stop == "prediction":
                ends |= objective.prediction_changes(np.vstack([self.theta, thetas[:-1]]), thetas) < PREDICTION_RULE
        last = int(ends.argmax()) if ends.any() else len(ends) - 1
        if not gaps[last] < OVERFLOW:  # Stay at the last place that can be drawn and printed.
            run, steps = self.advance(last) if last else (self, self._steps(self.step, states[:0], gaps[:0]))
            return replace(run, status="diverged"), steps
        run = Run(setup, states[last].copy(), float(gaps[last]), self.step + last + 1)
        if ends[last] or run.step == settings.steps:
            run = replace(run, status=run._verdict(bool(ends[last]), gaps[last - 1] if last else self.gap))
        return run, self._steps(self.step + 1, states[: last + 1], gaps[: last + 1])

    def to_the_end(self) -> Iterator[tuple[Run, Steps]]:
        run = self
        while run.status is None:
            checkpoint()
            run, steps = run.advance(min(BLOCK_STEPS, 256 + 4 * run.step if run.setup.is_affine else 8 + run.step // 4))
            yield run, steps

    def ended(self) -> Run:
        return deque((run for run, _steps in self.to_the_end()), maxlen=1)[0] if self.status is None else self

    def _verdict(self, stopped: bool, previous_gap: float) -> Status:
        if self.is_exact:
            return "converged"
        unstable = self.setup.alpha_at(self.step) > self.setup.alpha_limit
        if self.gap > self.setup.ceiling or (unstable and self.gap > previous_gap):
            return "diverged"
        return "stopped_by_rule" if stopped else "step_limit"

    def _steps(self, first: int, states: Floats, gaps: Floats) -> Steps:
        return Steps(np.arange(first, first + len(gaps)), self.objective.least_cost + gaps, gaps, states)
