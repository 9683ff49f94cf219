"""Which model is asked for. Columns are named by id, so a model survives renaming."""

from dataclasses import dataclass, replace
from typing import Literal

Penalty = Literal["none", "ridge", "lasso"]
Errors = Literal["classic", "hc3"]

MOST_DEGREE = 20


@dataclass(frozen=True)
class Feature:
    column: int
    degree: int = 1
    log: bool = False
    reference: str | None = None
    """For a category, the level that has no term; the first if None."""

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= MOST_DEGREE:
            raise ValueError(f"degree must be 1 to {MOST_DEGREE}")


@dataclass(frozen=True)
class ModelSpec:
    target: int | None = None
    features: tuple[Feature, ...] = ()
    intercept: bool = True
    interactions: bool = False
    weights: int | None = None
    penalty: Penalty = "none"
    strength: float | None = None
    """λ, or None to choose it by cross-validation."""
    errors: Errors = "classic"
    level: float = 0.95

    def __post_init__(self) -> None:
        if not (0 < self.level < 1 and (self.strength is None or self.strength >= 0)):
            raise ValueError("level must lie between 0 and 1, and strength cannot be negative")

    @property
    def columns(self) -> set[int]:
        """The ids of all the columns that it uses."""
        return {
            column for column in (self.target, self.weights, *(f.column for f in self.features)) if column is not None
        }

    @property
    def level_text(self) -> str:
        return f"{100 * self.level:g}%"

    def adding(self, column: int) -> "ModelSpec":
        return replace(self, features=(*self.features, Feature(column)))

    def with_feature(self, feature: Feature) -> "ModelSpec":
        """With `feature` in the place of the one that has its column."""
        return replace(self, features=tuple(feature if old.column == feature.column else old for old in self.features))

    def with_degree(self, degree: int) -> "ModelSpec":
        return replace(self, features=tuple(replace(feature, degree=degree) for feature in self.features))

    def weighted_by(self, column: int | None) -> "ModelSpec":
        """The column of weights stops being a feature."""
        return replace(self, weights=column, features=tuple(f for f in self.features if f.column != column))

    def without(self, column: int) -> "ModelSpec":
        return replace(
            self,
            target=None if self.target == column else self.target,
            weights=None if self.weights == column else self.weights,
            features=tuple(feature for feature in self.features if feature.column != column),
        )


def as_level(number: float) -> float:
    """0.9 and 90 mean the same."""
    return number if number < 1 else number / 100
