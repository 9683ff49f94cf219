"""The one loop of descent: it steps, watches the cost, and says why it stopped."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.descent.leap import Leap
from engine.descent.methods import METHODS
from engine.descent.objective import Objective
from engine.descent.settings import DescentSettings
from engine.descent.trace import Steps
from engine.model.fit import Fit
from engine.progress import checkpoint

Status = Literal["converged", "stopped_by_rule", "step_limit", "diverged"]

PREDICTION_RULE = 1e-3
BLOCK_STEPS = 4096
_BLOW_UP = 1e4
"""A gap this many times the first one has diverged, and has been seen to."""


@dataclass(frozen=True, eq=False)
class Course:
    """What stays the same throughout a run."""

    objective: Objective
    settings: DescentSettings
    start: Floats

    @cached_property
    def alpha(self) -> float:
        return self.settings.alpha or METHODS[self.settings.method].default_alpha(self.objective)

    @cached_property
    def ceiling(self) -> float:
        first, from_zero = self.objective.gaps(np.array([self.start, 0 * self.start]))
        return _BLOW_UP * float(max(first, from_zero, self.objective.least_cost))

    @property
    def unstable(self) -> bool:
        return self.alpha > self.objective.alpha_limit

    def states(self, state: Floats, count: int) -> Floats:
        if count > 2 * len(state) + 16:
            return self._leap.states(state, count)
        states = np.empty((count, len(state)))
        for index in range(count):
            states[index] = state = self._update(state, self.objective)
        return states

    def _update(self, state: Floats, objective: Objective) -> Floats:
        return METHODS[self.settings.method].update(state, objective, self.alpha)

    @cached_property
    def _leap(self) -> Leap:
        return Leap(self._update, self.objective, len(self.start))


@dataclass(frozen=True, eq=False)
class Run:
    course: Course
    theta: Floats
    gap: float
    step: int = 0
    status: Status | None = None
    """None while there is further to go."""

    @classmethod
    def begin(cls, objective: Objective, settings: DescentSettings, coefficients: Floats | None = None) -> Run:
        """Stand at θ = 0, or at these coefficients in the user's units."""
        with np.errstate(over="ignore", invalid="ignore"):
            theta = np.zeros_like(objective.optimum) if coefficients is None else objective.theta(coefficients)
            return cls(Course(objective, settings, theta), theta, float(objective.gaps(theta)))

    @property
    def objective(self) -> Objective:
        return self.course.objective

    @property
    def cost(self) -> float:
        return self.objective.least_cost + self.gap

    @cached_property
    def fit(self) -> Fit:
        return replace(self.objective.exact, coefficients=self.objective.coefficients(self.theta))

    def here(self) -> Steps:
        return self._steps(self.step, self.theta[None], np.array([self.gap]))

    def advance(self, count: int) -> tuple[Run, Steps]:
        """Take `count` steps, or fewer if the run ends first."""
        course, objective, settings = self.course, self.objective, self.course.settings
        with np.errstate(over="ignore", invalid="ignore"):
            thetas = course.states(self.theta, min(count, settings.steps - self.step))
            gaps = objective.gaps(thetas)
            ends = ~(gaps <= course.ceiling)
            if settings.stop == "converged":
                ends |= objective.certified(thetas, gaps)
            elif settings.stop == "prediction":
                ends |= objective.prediction_changes(np.diff(thetas, axis=0, prepend=[self.theta])) < PREDICTION_RULE
            last = int(ends.argmax()) if ends.any() else len(ends) - 1
            if not gaps[last] < 1e300:  # Stay at the last place that can be drawn and printed.
                run, steps = self.advance(last) if last else (self, self._steps(self.step, thetas[:0], gaps[:0]))
                return replace(run, status="diverged"), steps
        run = Run(course, thetas[last].copy(), float(gaps[last]), self.step + last + 1)
        if ends[last] or run.step == settings.steps:
            run = replace(run, status=run._verdict(bool(ends[last]), gaps[last - 1] if last else self.gap))
        return run, self._steps(self.step + 1, thetas[: last + 1], gaps[: last + 1])

    def to_the_end(self) -> Iterator[tuple[Run, Steps]]:
        run = self
        while run.status is None:
            checkpoint()
            run, steps = run.advance(min(BLOCK_STEPS, 256 + run.step * 4))
            yield run, steps

    def ended(self) -> Run:
        return deque((run for run, _steps in self.to_the_end()), maxlen=1)[0] if self.status is None else self

    def _verdict(self, stopped: bool, previous_gap: float) -> Status:
        if self.objective.certified(self.theta[None], np.array([self.gap]))[0]:
            return "converged"
        if self.gap > self.course.ceiling or (self.course.unstable and self.gap > previous_gap):
            return "diverged"
        return "stopped_by_rule" if stopped else "step_limit"

    def _steps(self, first: int, thetas: Floats, gaps: Floats) -> Steps:
        numbers = np.arange(first, first + len(gaps))
        return Steps(numbers, self.objective.least_cost + gaps, gaps, thetas)
