"""What a search for a model finds."""

from dataclasses import dataclass
from math import nan
from typing import Literal

from engine.model.spec import Feature, ModelSpec
from engine.problems import Problem

COMPUTED = "computed_from_target"
"""The code of the note on a column that was plainly worked out from the target."""


@dataclass(frozen=True)
class HeldOut:
    """The error to expect on new rows. NaN where it could not be validated."""

    rmse: float = nan
    """In the target's own units."""
    log_loss: float = nan
    """Only for yes or no."""
    log_rmse: float = nan
    """Only for a log target: that of the logarithms."""

    @property
    def figure(self) -> float:
        """The one to quote."""
        return self.log_loss if self.log_loss >= 0 else self.rmse


@dataclass(frozen=True)
class Step:
    spec: ModelSpec
    error: HeldOut

    @property
    def size(self) -> int:
        """The number of features and products."""
        return len(self.spec.parts)


@dataclass(frozen=True)
class Validation:
    kind: Literal["random", "time", "cluster"] = "random"
    column: str = ""
    """The name of the date or of the clusters."""
    folds: int = 0
    rows: int = 0
    """How many were searched."""
    sampled: bool = False
    """Whether those are only a sample of the usable rows."""


@dataclass(frozen=True)
class Suggestion:
    steps: tuple[Step, ...]
    """Ever larger models. The first has only the insisted features, if any, and the last is the suggested one."""
    before: HeldOut
    """Of the model that was passed in, on the same held-out rows."""
    validation: Validation
    problems: tuple[Problem, ...] = ()

    @property
    def spec(self) -> ModelSpec:
        return self.steps[-1].spec

    @property
    def error(self) -> HeldOut:
        return self.steps[-1].error

    @property
    def found(self) -> bool:
        """Whether any feature predicts better than none."""
        return bool(self.spec.parts)


@dataclass(frozen=True)
class Gain:
    share: float
    """Of the error on new rows that would go: of the log-loss for yes or no, and else of the root of the deviance."""
    feature: Feature
    """The form that gains that much, with any blanks filled."""
