"""How a descent is asked to run."""

from dataclasses import dataclass
from typing import Literal

from engine.text.translation import N_

Scaling = Literal["none", "max", "range", "standard", "sample"]
Rate = Literal["auto", "constant", "decaying"]
Stop = Literal["converged", "prediction", "never"]

SCALING_NAMES: dict[Scaling, str] = {
    "none": N_("unscaled"),
    "max": N_("by maximum"),
    "range": N_("by range"),
    "standard": N_("standard"),
    "sample": N_("sample SD"),
}


@dataclass(frozen=True)
class DescentSettings:
    method: str = "batch"
    scaling: Scaling = "standard"
    alpha: float | None = None
    """The learning rate in scaled coordinates, or None to choose it from the data."""
    steps: int = 1_000_000
    stop: Stop = "converged"
    rate: Rate = "auto"
    """Auto decays only where the method is noisy and α was left to the data."""
    momentum: float | None = None
    """β, or None to choose it from the data."""
    batch_size: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not all(value is None or value > 0 for value in (self.steps, self.alpha, self.batch_size)):
            raise ValueError("steps, alpha and batch_size must be above 0")
        if not (0 <= (self.momentum or 0) < 1 and self.seed >= 0):
            raise ValueError("momentum must be at least 0 and below 1, and seed cannot be negative")
