"""Which model is asked for, and the edits to it. Columns are named by id, so a model survives renaming.

These classes are stored in a project file as they are, so a new field needs a default.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from math import inf
from numbers import Integral, Real
from operator import itemgetter
from typing import Any, Literal, Self, get_args

Penalty = Literal["none", "ridge", "lasso"]
Errors = Literal["classic", "hc1", "hc3", "newey-west"]
FamilyName = Literal["linear", "logistic", "poisson"]
Missing = Literal["drop", "fill"]
SeasonName = Literal["month", "quarter", "weekday", "hour"]

MOST_DEGREE = 20
MOST_SPLINE = 50
MOST_LAG = 100_000
MOST_PERIODS = 10_000
_CHOICES = {
    "penalty": get_args(Penalty),
    "errors": get_args(Errors),
    "family": get_args(FamilyName),
    "missing": get_args(Missing),
    "intercept": (True, False),
    "interactions": (True, False),
}
MOST_MARGIN = 1000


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
    clip: bool = False
    """Whether a value beyond the fitted range counts as the nearer end of that range."""
    margin: int = 0
    """With `clip`, that range is first widened at each end by so many times its width."""
    season: SeasonName | None = None
    """The part of a date that is read in its place. That is always a category."""

    def __post_init__(self) -> None:
        if self.season is not None:
            if self.season not in get_args(SeasonName):
                raise ValueError(f"season must be one of {', '.join(get_args(SeasonName))}, not {self.season!r}")
            object.__setattr__(self, "category", True)
        if not (isinstance(self.degree, Integral) and 1 <= self.degree <= MOST_DEGREE):
            raise ValueError(f"degree must be 1 to {MOST_DEGREE}, not {self.degree!r}")
        for name, most in (("spline", MOST_SPLINE), ("lag", MOST_LAG), ("pool", inf), ("margin", MOST_MARGIN)):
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
    """The column by which the standard errors are clustered, whatever `errors` says."""
    lags: int | None = None
    """For Newey–West errors, or None to choose them from the number of rows."""
    insisted: tuple[int, ...] = ()
    """The columns that a suggested model must use."""
    barred: tuple[int, ...] = ()
    """Those that it must not use."""
    searched: bool = False
    """Whether a search chose the terms on these rows, so that the p-values flatter them."""
    time: int | None = None
    """The column of dates or years that makes this a model over time. Trend and seasons then need no feature."""
    periods: int | None = None
    """How many periods to forecast past the last known target, or None for the rows with a blank target."""
    holidays: str | None = None
    """The code of the country whose public holidays have a term."""
    auto_log: bool = True
    """Whether a model over time sets `log_target` for itself."""
    target_reference: str | None = None
    """For a target of two texts, the one that counts as no. If None, or neither of them, the words decide."""

    def __post_init__(self) -> None:
        for name, known in _CHOICES.items():
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be one of {', '.join(map(repr, known))}, not {value!r}")
        if not (isinstance(self.level, Real) and 0 < self.level < 1):
            raise ValueError(f"level must lie between 0 and 1, not {self.level!r}")
        if not (self.strength is None or (isinstance(self.strength, Real) and self.strength >= 0)):
            raise ValueError(f"strength must be a number of 0 or more, not {self.strength!r}")
        if not (self.lags is None or (isinstance(self.lags, Integral) and self.lags >= 0)):
            raise ValueError(f"lags must be a whole number of 0 or more, not {self.lags!r}")
        if not (self.periods is None or (isinstance(self.periods, Integral) and 0 <= self.periods <= MOST_PERIODS)):
            raise ValueError(f"periods must be 0 to {MOST_PERIODS}, not {self.periods!r}")

    @property
    def columns(self) -> set[int]:
        """The ids of all the columns that it uses."""
        roles = self.target, self.weights, self.exposure, self.cluster, self.time
        return {column for column in (*roles, *self.feature_columns) if column is not None}

    @property
    def feature_columns(self) -> list[int]:
        """Each column that a term is made of, once. Those that occur only in products come last."""
        factors = (factor for product in self.products for factor in product.factors)
        return list(dict.fromkeys(feature.column for feature in (*self.features, *factors)))

    @property
    def multiplicative(self) -> bool:
        """Whether the terms add up to the logarithm of the forecast, so that effects are ratios."""
        return self.log_target or self.family == "poisson"

    @property
    def level_text(self) -> str:
        return f"{100 * self.level:g}%"

    @property
    def parts(self) -> list[Feature | Product]:
        """The features and products in the order of their terms. The products have no `place`."""
        end = len(self.features)
        placed: list[tuple[int, Feature | Product]]
        placed = [(end if p.place is None else p.place, Product(p.factors)) for p in self.products]
        return [part for _place, part in sorted([*placed, *enumerate(self.features)], key=itemgetter(0))]

    def with_parts(self, parts: Iterable[Feature | Product]) -> Self:
        """With these features and products, in this order, and each once."""
        features: dict[Feature, None] = {}
        products: dict[frozenset[Feature], tuple[tuple[Feature, ...], int]] = {}
        for part in parts:
            if len(factors := tuple(dict.fromkeys(factors_of(part)))) == 1:
                features[factors[0]] = None
            else:
                products.setdefault(frozenset(factors), (factors, len(features)))
        placed = (Product(factors, place if place < len(features) else None) for factors, place in products.values())
        return replace(self, features=tuple(features), products=tuple(placed))

    def predicting(self, column: int) -> Self:
        """The new target stops being a feature or the weights."""
        return (
            self
            if column == self.target
            else replace(self.without(column), target=column, log_target=False, auto_log=True, target_reference=None)
        )

    def with_log_target(self, log: bool) -> Self:
        """As the user's own choice, which a model over time then keeps to."""
        return replace(self, log_target=log, auto_log=self.time is None)

    def over_time(self, column: int) -> Self:
        """With the other columns' terms, and without the options that a model over time does not have."""
        kept = self.without_terms_of(column)
        return replace(
            kept.with_errors("classic").with_penalty("none"),
            time=column,
            family="linear",
            intercept=True,
            weights=None,
            exposure=None,
            searched=False,
            auto_log=self.auto_log if self.time is not None else not self.log_target,
        )

    def without_time(self) -> Self:
        if self.time is None:
            return self
        log = self.log_target and not self.auto_log
        return replace(self, time=None, periods=None, holidays=None, auto_log=True, log_target=log)

    def after(self, old: Self) -> Self:
        """As an edit of `old`. A searched model stays one while it keeps its target and any of its features."""
        keeps = self.target == old.target and not set(self.feature_columns).isdisjoint(old.feature_columns)
        return replace(self, searched=self.searched and keeps)

    def insisting(self, column: int, insist: bool = True) -> Self:
        """A column is never both insisted on and barred."""
        insisted, barred = {*self.insisted} - {column}, {*self.barred} - {column}
        return replace(
            self, insisted=tuple(sorted(insisted | {column} if insist else insisted)), barred=(*sorted(barred),)
        )

    def barring(self, column: int, bar: bool = True) -> Self:
        free = self.insisting(column, False)
        return replace(free, barred=tuple(sorted([*free.barred, column]))) if bar else free

    def using(self, columns: Iterable[int]) -> Self:
        """With terms of just these columns, in this order. Those that it already has keep their terms."""
        order = {column: place for place, column in enumerate(dict.fromkeys(columns))}
        kept = [part for part in self.parts if all(factor.column in order for factor in factors_of(part))]
        present = dict.fromkeys(factor.column for part in kept for factor in factors_of(part))
        if list(present) == list(order):
            return self.with_parts(kept)
        features = [part for part in kept if isinstance(part, Feature)]
        features += [Feature(column) for column in order if column not in present]
        features.sort(key=lambda feature: order[feature.column])
        return self.with_parts([*features, *(part for part in kept if isinstance(part, Product))])

    def adding(self, column: int) -> Self:
        if any(feature.column == column for feature in self.features):
            return self
        return replace(self, features=(*self.features, Feature(column)))

    def with_options(self, columns: Collection[int], **options: Any) -> Self:
        """With these fields of `Feature` set wherever these columns occur, in products too."""

        def changed(feature: Feature) -> Feature:
            return replace(feature, **options) if feature.column in columns else feature

        return self.with_parts(Product(tuple(map(changed, factors_of(part)))) for part in self.parts)

    def with_degree(self, degree: int, columns: Collection[int] | None = None) -> Self:
        """With powers 1 to `degree` of these columns, or of all. Splines, categories and products stay."""
        chosen = set(self.columns if columns is None else columns)
        raised = {
            f: replace(f, degree=degree, lowest=1) for f in self.features if f.column in chosen and _has_powers(f)
        }
        return self.with_parts(raised.get(part, part) if isinstance(part, Feature) else part for part in self.parts)

    def with_next_power(self, columns: Collection[int]) -> Self:
        """Where a column occurs several times, the one with the highest power and least lag gets the next."""
        by_degree = sorted(self.features, key=lambda feature: (feature.degree, -feature.lag))
        raised = {f.column: f for f in by_degree if f.column in columns and _has_powers(f)}.values()
        return replace(self, features=tuple(replace(f, degree=f.degree + (f in raised)) for f in self.features))

    def with_penalty(self, penalty: Penalty) -> Self:
        """Its strength is left to cross-validation, as ridge's and lasso's are on different scales."""
        return replace(self, penalty=penalty, strength=None)

    def with_errors(self, errors: Errors) -> Self:
        return replace(self, errors=errors, cluster=None, lags=self.lags if errors == "newey-west" else None)

    def with_errors_of(self, other: Self) -> Self:
        return replace(self, errors=other.errors, cluster=other.cluster, lags=other.lags)

    def clustered_by(self, column: int) -> Self:
        return replace(self.with_errors("classic"), cluster=column)

    def weighted_by(self, column: int | None) -> Self:
        """The column of weights stops being a feature."""
        return replace(self.without_terms_of(column), weights=column)

    def without_terms_of(self, column: int | None) -> Self:
        return self.with_parts(part for part in self.parts if all(f.column != column for f in factors_of(part)))

    def without(self, column: int) -> Self:
        return replace(
            (self.without_time() if self.time == column else self).without_terms_of(column),
            target=None if self.target == column else self.target,
            weights=None if self.weights == column else self.weights,
            exposure=None if self.exposure == column else self.exposure,
            cluster=None if self.cluster == column else self.cluster,
            insisted=tuple(each for each in self.insisted if each != column),
            barred=tuple(each for each in self.barred if each != column),
        )


def as_factor(feature: Feature) -> Feature:
    """A product that is not typed takes only a feature's first power, or a spline's plain column."""
    return feature if feature.degree == 1 and not feature.spline else replace(feature, degree=feature.lowest, spline=0)


def factors_of(part: Feature | Product) -> tuple[Feature, ...]:
    return part.factors if isinstance(part, Product) else (part,)


def _has_powers(feature: Feature) -> bool:
    return not (feature.spline or feature.category)


def as_level(number: float) -> float:
    """0.9 and 90 mean the same."""
    return number if number < 1 else number / 100
