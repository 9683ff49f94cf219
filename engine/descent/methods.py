"""The update rules. Each is a pure function from a state to the next; `Run` owns stepping and stopping."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.language import N_


@dataclass(frozen=True)
class Method:
    label: str
    update: Callable[[Floats, Objective, float], Floats]
    default_alpha: Callable[[Objective], float]


def batch(theta: Floats, objective: Objective, alpha: float) -> Floats:
    return theta - alpha * objective.gradient(theta)


METHODS = {"batch": Method(N_("Batch"), batch, lambda objective: objective.alpha_limit / 2)}
