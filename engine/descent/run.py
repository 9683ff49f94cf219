"""The one loop of descent: it steps, watches the cost, and says why it stopped."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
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
_SWINGING_STEPS = 100
"""From here on, a rising cost at an unstable rate ends a run."""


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

    @property
    def deviance(self) -> float:
        """From the cost, as the fit would need a pass over the rows."""
        return 2 * self.objective.exact.moments.weight * (self.cost - self.objective.penalty(self.theta))

    @cached_property
    def fit(self) -> Fit:
        return self.objective.fit_at(self.theta)

    @property
    def is_exact(self) -> bool:
        """Whether it is certified to stand at the exact answer, even if it is to go on."""
        return bool(self.objective.certified(self.theta[None], np.array([self.gap]))[0])

    @property
    def diverges(self) -> bool:
        """Whether it has diverged, or is under way at a rate that is too high."""
        return self.status == "diverged" if self.status else self.setup.alpha_at(self.step) > self.setup.alpha_limit

    def here(self) -> Steps:
        return Steps(np.array([self.step]), np.array([self.cost]), np.array([self.gap]), self.state[None])

    def advance(self, count: int) -> tuple[Run, Steps]:
        """Take `count` steps, or fewer if the run ends first."""
        setup, objective, settings = self.setup, self.objective, self.setup.settings
        with np.errstate(over="ignore", invalid="ignore"):
            every = setup.advance(self.state, self.step, min(count, settings.steps - self.step))
            numbers = np.arange(self.step + 1, self.step + 1 + len(every))
            kept = slice(None) if setup.stride == 1 else setup.kept(numbers)
            states, numbers = every[kept], numbers[kept]
            thetas = states[:, 0]
            gaps = objective.gaps(thetas)
            ends = ~(gaps <= setup.ceiling)
            if not objective.is_quadratic:  # Too high a rate swings for ever there, without blowing up.
                rising = np.diff(gaps, prepend=self.gap) > objective.gap_tolerance
                ends |= rising & (numbers >= _SWINGING_STEPS) & (setup.alpha_at(settings.steps) > setup.alpha_limit)
            if settings.stop == "converged":
                ends |= objective.certified(thetas, gaps)
            elif settings.stop == "prediction":
                before = np.vstack([self.theta, every[:-1, 0]])[kept]
                ends |= objective.prediction_changes(before, thetas) < PREDICTION_RULE
        last = int(ends.argmax()) if ends.any() else len(ends) - 1
        steps = Steps(numbers, objective.least_cost + gaps, gaps, states)
        if not gaps[last] < OVERFLOW:  # Stay at the last place that can be drawn and printed.
            run = Run(setup, states[last - 1].copy(), float(gaps[last - 1]), int(numbers[last - 1])) if last else self
            return replace(run, status="diverged"), steps.take(slice(last))
        run = Run(setup, states[last].copy(), float(gaps[last]), int(numbers[last]))
        if ends[last] or run.step == settings.steps:
            run = replace(run, status=run._verdict(bool(ends[last]), gaps[last - 1] if last else self.gap))
        return run, steps.take(slice(last + 1))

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


def single_steps(runs: Sequence[Run]) -> list[tuple[Run, Steps | None]]:
    """One more step of each run that has not ended."""
    return [(run, None) if run.status else run.advance(1) for run in runs]
