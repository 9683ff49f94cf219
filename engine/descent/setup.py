"""What stays the same throughout a run: the objective, the settings with their defaults filled in, and the start."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, sqrt
from typing import overload

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.matrix_powers import MatrixPowers
from engine.descent.methods import METHODS, Method, Step, usable_methods
from engine.descent.minibatches import MOST_TERMS, Batches, single_row_steps
from engine.descent.objective import Objective
from engine.descent.quadratic import QuadraticObjective
from engine.descent.settings import DescentSettings
from engine.problems import Refusal, Remedy
from engine.text.translation import _

_BLOW_UP = 1e4
"""A gap this many times the first one has visibly diverged."""
OVERFLOW = 1e300


@dataclass(frozen=True, eq=False)
class RunSetup:
    objective: Objective
    settings: DescentSettings
    start: Floats

    def __post_init__(self) -> None:
        if self.settings.method not in usable_methods(self.objective):
            message = _("The lasso has corners, which only batch and Nesterov descent can step over.")
            remedy = Remedy(_("Use Nesterov"), replace(self.settings, method="nesterov", alpha=None))
            raise Refusal("method_refuses_lasso", message, remedies=(remedy,))

    @property
    def method(self) -> Method:
        return METHODS[self.settings.method]

    @cached_property
    def rows(self) -> int:
        """How many a step looks at."""
        count = self.objective.exact.count
        if self.method.rows is None:
            return count
        chosen = self.settings.batch_size if self.settings.method == "minibatch" else None
        return min(count, chosen or self.method.rows(count))

    @property
    def is_noisy(self) -> bool:
        """Whether a step sees only some of the rows."""
        return self.rows < self.objective.exact.count

    @cached_property
    def batches(self) -> Batches | None:
        return Batches(self.objective, self.rows, self.settings.seed) if self.method.rows else None

    @property
    def steps_per_pass(self) -> int:
        return self.batches.per_epoch if self.batches else 1

    @cached_property
    def usual_alpha(self) -> float:
        """The rate from the data; NaN for a method that needs none."""
        return self.method.default_alpha(self.objective, self.rows) if self.method.default_alpha else np.nan

    @cached_property
    def alpha(self) -> float:
        """At the first step."""
        return self.settings.alpha if self.settings.alpha and self.method.default_alpha else self.usual_alpha

    @cached_property
    def beta(self) -> float:
        if self.method.default_beta is None:
            return 0.0
        if self.settings.momentum is not None:
            return self.settings.momentum
        # Past the usual rate β stays as it is, so that the limit of the rate does not move as it is approached.
        return self.method.default_beta(min(1.0, sqrt(min(self.alpha, self.usual_alpha) * self.objective.flattest)))

    @property
    def builds_momentum(self) -> bool:
        """Whether β grows as (k − 1) / (k + 2). At full size from the start, it lets a log-loss swing for long."""
        automatic = self.settings.momentum is None and self.settings.alpha is None
        return automatic and self.settings.method == "momentum" and not self.objective.is_quadratic

    @cached_property
    def half_life(self) -> float:
        """The steps after which the rate has halved: it is α / (1 + steps / half_life)."""
        rate, default, noisy = self.settings.rate, self.method.default_alpha, self.is_noisy
        if default is None or rate == "constant" or (rate == "auto" and not (noisy and self.settings.alpha is None)):
            return inf
        # With a half-life τ the flattest axis shrinks as steps ** −(α·λmin·τ); this makes that power 4.
        usual = self.alpha if self.method.stable_under or noisy else 1 / self.objective.steepest
        return max(4 / (usual * self.objective.flattest), 10.0)

    @overload
    def alpha_at(self, number: int) -> float: ...
    @overload
    def alpha_at(self, number: Ints) -> Floats: ...
    def alpha_at(self, number: int | Ints) -> float | Floats:
        return self.alpha / (1 + (number - 1) / self.half_life)

    @property
    def alpha_limit(self) -> float:
        """The rate above which this method diverges, if that is known."""
        stable_under = self.method.stable_under
        return stable_under(self.beta) / float(self.objective.curvatures[-1]) if stable_under else np.nan

    @property
    def is_stable(self) -> bool:
        """Whether the steps are safe. Where the curvature has no bound, only the automatic steps are."""
        return self.alpha < self.alpha_limit if self.objective.is_bounded else self.settings.alpha is None

    @cached_property
    def stride(self) -> int:
        """Every so many steps are kept, so that the passes for their costs take no longer than the steps do."""
        return 1 if self.objective.is_quadratic else max(1, self.objective.exact.count // (1000 + 8 * self.rows))

    def kept(self, numbers: Ints) -> Ints:
        """The places of those steps, of the last one, and of the powers of two, which show the quick start."""
        return np.flatnonzero((numbers % self.stride == 0) | (numbers & (numbers - 1) == 0) | (numbers == numbers[-1]))

    @cached_property
    def ceiling(self) -> float:
        """The gap past which the run has diverged. Momentum can swing far out and still be stable."""
        if self.is_stable:
            return OVERFLOW
        first, from_zero = self.objective.gaps(np.array([self.start, 0 * self.start]))
        return min(OVERFLOW, _BLOW_UP * float(max(first, from_zero, self.objective.least_cost)))

    @cached_property
    def reach(self) -> Floats | None:
        """No one rate is safe where the curvature has no bound, so one from the data is cut far from the optimum."""
        cuts = self.method.stable_under or self.method.rows
        return self.objective.reach if cuts and not (self.objective.is_bounded or self.settings.alpha) else None

    def step(self, number: int) -> Step:
        gradient = self.batches.gradient(number) if self.batches else self.objective.gradient
        beta = min(self.beta, (number - 1) / (number + 2)) if self.builds_momentum else self.beta
        return Step(self.objective, gradient, self.alpha_at(number), beta, number, self.reach)

    @property
    def is_affine(self) -> bool:
        """Whether every step is the same affine map of the state."""
        smooth_quadratic = self.objective.is_quadratic and self.objective.lasso is None
        return smooth_quadratic and self.method.stable_under is not None and self.half_life == inf

    def advance(self, state: Floats, done: int, count: int) -> Floats:
        """The `count` states that follow `state`, which was reached in `done` steps."""
        if self.is_affine and count > 2 * state.size + 16:
            return self._matrix_powers.states(state.ravel(), count).reshape(count, *state.shape)
        one_row = self.batches if self.rows == 1 and state.size <= MOST_TERMS and count > 64 else None
        if one_row and isinstance(self.objective, QuadraticObjective):
            rates = self.alpha_at(np.arange(done + 1, done + count + 1))
            return single_row_steps(self.objective, state[0], one_row.single_rows(done, count), rates)[:, None]
        states, now, update = [], tuple(state), self.method.update
        for number in range(done + 1, done + count + 1):
            now = tuple(update(now, self.step(number)))
            states.append(now)
        return np.array(states)

    @cached_property
    def _matrix_powers(self) -> MatrixPowers:
        def update(state: Floats, objective: Objective) -> Floats:
            step = Step(objective, objective.gradient, self.alpha, self.beta, 1)
            return np.concatenate(self.method.update(list(state.reshape(-1, len(self.start))), step))

        assert isinstance(self.objective, QuadraticObjective)
        return MatrixPowers(update, self.objective, (1 + self.method.memories) * len(self.start))
