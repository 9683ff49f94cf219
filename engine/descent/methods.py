"""The update rules. Each is a pure function from a state to the next; `Run` owns stepping and stopping.

A state is θ followed by whatever else the rule remembers, all starting at 0. To add an optimiser, write its
function and give it a line in METHODS.

Along an eigenvector of the Hessian with curvature λ, and with a = α·λ, the distance to the optimum shrinks a step by
the roots z of:

    plain       z = 1 − a                              |z| < 1 while a < 2
    momentum    z² − (1 + β − a)·z + β = 0             while a < 2 + 2β; a double root at β = (1 − √a)²
    Nesterov    z² − (1 − a)·((1 + β)·z − β) = 0       while a < (2 + 2β) / (1 + 2β); at β = (1 − √a) / (1 + √a)

Each limit is the a at which z = −1. A double root is critical damping: the quickest approach with no oscillation.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.text.translation import N_

State = Sequence[Floats]
ADAM_BETAS, ADAM_EPSILON = (0.9, 0.999), 1e-8


@dataclass(slots=True)
class Step:
    """What a rule may use."""

    objective: Objective
    gradient: Callable[[Floats], Floats]
    """Over all rows or, for a method that samples, over this step's."""
    alpha: float
    beta: float
    number: int
    """From 1."""
    reach: Floats | None = None
    """Given where α and β are to be cut, so that neither's part of a step changes any row's η by more than 1."""

    def cut(self, factor: float, move: Floats) -> float:
        return factor if self.reach is None else factor / max(1, factor * self.reach.dot(np.abs(move)))


def plain(state: State, step: Step) -> State:
    (theta,) = state
    gradient = step.gradient(theta)
    rate = step.cut(step.alpha, gradient)
    return (step.objective.shrunk(theta - rate * gradient, rate),)


def momentum(state: State, step: Step) -> State:
    theta, velocity = state
    gradient = step.gradient(theta)
    velocity = step.cut(step.beta, velocity) * velocity - step.cut(step.alpha, gradient) * gradient
    return theta + velocity, velocity


def nesterov(state: State, step: Step) -> State:
    theta, velocity = state
    (moved,) = plain([theta + step.cut(step.beta, velocity) * velocity], step)
    return moved, moved - theta


def adam(state: State, step: Step) -> State:
    """Kingma and Ba (2015)."""
    (theta, mean, square), (beta1, beta2) = state, ADAM_BETAS
    gradient = step.gradient(theta)
    mean, square = beta1 * mean + (1 - beta1) * gradient, beta2 * square + (1 - beta2) * gradient**2
    size = np.sqrt(square / (1 - beta2**step.number)) + ADAM_EPSILON
    return theta - step.alpha * mean / (1 - beta1**step.number) / size, mean, square


def conjugate(state: State, step: Step) -> State:
    """Each direction d is made conjugate to the last (dᵀH·last = 0), and followed to the lowest point along it."""
    theta, direction = state
    gradient, curved = step.gradient(theta), step.objective.curved(theta, direction)
    direction = (gradient @ curved) / (direction @ curved or np.inf) * direction - gradient
    return theta + step.objective.lowest_along(theta, direction, gradient) * direction, direction


def _inverse_curvature(objective: Objective, rows: int) -> float:
    """1 / λmax. A batch can curve more steeply than all the rows: its steepest row adds its share."""
    steepest = objective.steepest
    if rows < objective.exact.count:
        steepest += max(objective.row_curvature - steepest, 0) / rows
    return 1 / steepest


def _adam_alpha(objective: Objective, _rows: int) -> float:
    """Adam moves each θ by about α a step whatever the gradient, so α is in θ's own units."""
    return 0.1 * objective.theta_size


@dataclass(frozen=True)
class Method:
    label: str
    update: Callable[[State, Step], State]
    memories: int = 0
    default_alpha: Callable[[Objective, int], float] | None = _inverse_curvature
    """From the rows in a step; None for a method that needs no rate."""
    default_beta: Callable[[float], float] | None = None
    """From √(α·λmin): the β that damps the flattest axis critically. None without momentum."""
    stable_under: Callable[[float], float] | None = None
    """From β, the limit of α·λmax. Only for a rule that is affine in its state, so that `MatrixPowers` can step it."""
    rows: Callable[[int], int] | None = None
    """From the number of rows, how many a step looks at; None for all."""
    does_lasso: bool = False


METHODS = {
    "batch": Method(N_("batch"), plain, stable_under=lambda _beta: 2, does_lasso=True),
    "minibatch": Method(N_("mini-batch"), plain, rows=lambda count: min(256, max(2, count // 4))),
    "stochastic": Method(N_("stochastic"), plain, rows=lambda _count: 1),
    "momentum": Method(
        N_("momentum"), momentum, 1, default_beta=lambda root: (1 - root) ** 2, stable_under=lambda beta: 2 + 2 * beta
    ),
    "nesterov": Method(
        N_("Nesterov"),
        nesterov,
        1,
        default_beta=lambda root: (1 - root) / (1 + root),
        stable_under=lambda beta: (2 + 2 * beta) / (1 + 2 * beta),
        does_lasso=True,
    ),
    "adam": Method(N_("Adam"), adam, 2, _adam_alpha),
    "conjugate": Method(N_("conjugate gradient"), conjugate, 1, None),
}


def usable_methods(objective: Objective) -> dict[str, Method]:
    return {name: method for name, method in METHODS.items() if objective.lasso is None or method.does_lasso}
