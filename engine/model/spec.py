"""Which model is asked for, and the edits to it. Columns are named by id, so a model survives renaming.

These classes are stored in a project file as they are, so a new field needs a default.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from math import inf
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

Penalty = Literal["none", "ridge", "lasso"]
Errors = Literal["classic", "hc3"]
FamilyName = Literal["linear", "logistic", "poisson"]
Missing = Literal["drop", "fill"]

MOST_DEGREE = 20
MOST_SPLINE = 50
MOST_LAG = 100_000


@dataclass(frozen=True)
class Feature:
    column: int
    degree: int = 1
    log: bool = False
    reference: str | None = None
    """For a category, the level that has no term; the first if None."""
    spline: int = 0
    """The number of terms of a natural cubic spline, which then stands in place of the powers."""
    category: bool = False
    """Whether numbers or dates are read as levels, as texts always are."""
    lag: int = 0
    """The value is taken from so many rows above."""
    lowest: int = 1
    """The powers run from this one to `degree`."""
    pool: int = 0
    """Levels with fewer fitted rows become one level, which a new row's unseen level or blank also takes."""
    tame: bool = False
    """Whether a value beyond the fitted range counts as the nearer end of that range."""

    def __post_init__(self) -> None:
        if not (isinstance(self.degree, Integral) and 1 <= self.degree <= MOST_DEGREE):
            raise ValueError(f"degree must be 1 to {MOST_DEGREE}, not {self.degree!r}")
        for name, most in (("spline", MOST_SPLINE), ("lag", MOST_LAG), ("pool", inf)):
            if not (isinstance(value := getattr(self, name), Integral) and 0 <= int(value) <= most):
                raise ValueError(f"{name} must be 0 to {most}, not {value!r}")
        if not (isinstance(self.lowest, Integral) and 1 <= self.lowest <= MOST_DEGREE):
            raise ValueError(f"lowest must be 1 to {MOST_DEGREE}, not {self.lowest!r}")


@dataclass(frozen=True)
class Product:
    factors: tuple[Feature, ...]
    """Every term of each is multiplied. They need not be among the model's features."""
    place: int | None = None
    """How many features stand before it, if a formula has it before the last."""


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
    products: tuple[Product, ...] = ()
    missing: Missing = "drop"
    log_target: bool = False
    family: FamilyName = "linear"
    exposure: int | None = None
    """For counts, the column to which the mean is proportional."""
    cluster: int | None = None
    """The column by which the standard errors are clustered."""
    lags: int | None = None
    """For Newey–West errors, or None to choose them from the number of rows."""

    def __post_init__(self) -> None:
        choices = {"penalty": get_args(Penalty), "errors": get_args(Errors)}
        choices |= {"family": get_args(FamilyName), "missing": get_args(Missing)}
        for name, known in (choices | dict.fromkeys(("intercept", "interactions"), (True, False))).items():
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be one of {', '.join(map(repr, known))}, not {value!r}")
        if not (isinstance(self.level, Real) and 0 < self.level < 1):
            raise ValueError(f"level must lie between 0 and 1, not {self.level!r}")
        if not (self.strength is None or (isinstance(self.strength, Real) and self.strength >= 0)):
            raise ValueError(f"strength must be a number of 0 or more, not {self.strength!r}")

    @property
    def columns(self) -> set[int]:
        """The ids of all the columns that it uses."""
        factors = (factor.column for product in self.products for factor in product.factors)
        roles = self.target, self.weights, self.exposure, self.cluster
        return {column for column in (*roles, *self.feature_columns, *factors) if column is not None}

    @property
    def feature_columns(self) -> list[int]:
        return [feature.column for feature in self.features]

    @property
    def level_text(self) -> str:
        return f"{100 * self.level:g}%"

    def predicting(self, column: int) -> Self:
        """The new target stops being a feature or the weights."""
        return replace(self.without(column), target=column)

    def using(self, columns: Iterable[int]) -> Self:
        """With these features, in this order. Those that it already has keep their options."""
        known = {feature.column: feature for feature in self.features}
        return replace(self, features=tuple(known.get(column) or Feature(column) for column in columns))

    def adding(self, column: int) -> Self:
        return self.using([*self.feature_columns, column])

    def with_options(self, columns: Collection[int], **options: Any) -> Self:
        """With these fields of `Feature` set for the features that have these columns."""
        return replace(self, features=tuple(replace(f, **options) if f.column in columns else f for f in self.features))

    def with_degree(self, degree: int) -> Self:
        return self.with_options(self.columns, degree=degree)

    def with_next_power(self, columns: Collection[int]) -> Self:
        return replace(self, features=tuple(replace(f, degree=f.degree + (f.column in columns)) for f in self.features))

    def with_penalty(self, penalty: Penalty) -> Self:
        """Its strength is left to cross-validation, as ridge's and lasso's are on different scales."""
        return replace(self, penalty=penalty, strength=None)

    def weighted_by(self, column: int | None) -> Self:
        """The column of weights stops being a feature."""
        return replace(self, weights=column, features=tuple(f for f in self.features if f.column != column))

    def without(self, column: int) -> Self:
        return replace(
            self,
            target=None if self.target == column else self.target,
            weights=None if self.weights == column else self.weights,
            exposure=None if self.exposure == column else self.exposure,
            cluster=None if self.cluster == column else self.cluster,
            features=tuple(feature for feature in self.features if feature.column != column),
            products=tuple(p for p in self.products if all(factor.column != column for factor in p.factors)),
        )


def as_level(number: float) -> float:
    """0.9 and 90 mean the same."""
    return number if number < 1 else number / 100
