"""How a descent is asked to run."""

from dataclasses import dataclass
from typing import Literal

Scaling = Literal["none", "max", "range", "standard", "sample"]
Stop = Literal["converged", "prediction", "never"]


@dataclass(frozen=True)
class DescentSettings:
    method: str = "batch"
    scaling: Scaling = "standard"
    alpha: float | None = None
    """The learning rate in scaled coordinates, or None to choose it from the data."""
    steps: int = 1_000_000
    stop: Stop = "converged"

    def __post_init__(self) -> None:
        if self.steps < 1 or not (self.alpha is None or self.alpha > 0):
            raise ValueError("steps and alpha must be above 0")
