"""Made-up data whose truth is known. The class is stored in a project file as it is, so a new field needs a default."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, erf, floor, pi, sin, sqrt

import numpy as np

from engine.arrays import Floats
from engine.data.column import Column
from engine.data.table import Table
from engine.model.families import family_of
from engine.model.spec import FamilyName, Feature, ModelSpec
from engine.text.translation import _

MOST_FEATURES = 5
TARGET = MOST_FEATURES
"""The target's column id. The features' ids count from 0."""
REACH = 2.0
"""Each feature is uniform between this and its negative."""
MOST_ROWS, MOST_SAMPLES, SEEDS = 100_000, 100_000, 10**9
_MOST_SIZE = 1e6
_MOST_LOG_COUNT = 30
_DECIMALS = 3


@dataclass(frozen=True)
class Generator:
    """η = intercept + Σ slope·x + square·x₁² + cube·x₁³, which is the mean, its log odds or its logarithm."""

    family: FamilyName = "linear"
    intercept: float = 1.0
    slopes: tuple[float, ...] = (2.0, 1.0)
    square: float = 0.0
    cube: float = 0.0
    noise: float = 2.0
    """The standard deviation of a linear target about its mean."""
    rows: int = 40
    correlation: float = 0.0
    """Of each feature with the next."""
    outliers: int = 0
    """So many of the first rows do not follow the truth."""
    seed: int = 1
    samples: int = 0
    """How many samples are on show: that of `seed`, and those of the seeds before it."""

    def __post_init__(self) -> None:
        ranges = {
            "slopes": (len(self.slopes), 1, MOST_FEATURES),
            "coefficients": (float(np.abs(self._coefficients).max()), 0, _MOST_SIZE),
            "noise": (self.noise, 0, _MOST_SIZE),
            "rows": (self.rows, 3, MOST_ROWS),
            "correlation": (self.correlation, -1, 1),
            "outliers": (self.outliers, 0, self.rows),
            "seed": (self.seed, 0, SEEDS - 1),
            "samples": (self.samples, 0, MOST_SAMPLES),
        }
        for name, (value, low, high) in ranges.items():
            if not low <= value <= high:
                message = _("“{name}” must be from {low:,} to {high:,}, not {value:,}.")
                raise ValueError(message.format(name=name, low=low, high=round(high), value=value))
        if self.family == "poisson" and self._predictor_range[1] > _MOST_LOG_COUNT:
            raise ValueError(_("These coefficients would give counts too large to draw."))

    @property
    def spec(self) -> ModelSpec:
        """The model that has every slope, and no curve."""
        return ModelSpec(TARGET, tuple(map(Feature, range(len(self.slopes)))), family=self.family)

    def predictor(self, features: Mapping[int, Floats | float]) -> Floats:
        """The true η, given features by column id. Any other is at its mean, 0."""
        first = features.get(0, 0.0)
        plane = sum(slope * features.get(column, 0.0) for column, slope in enumerate(self.slopes))
        return np.asarray(self.intercept + plane + self.square * first**2 + self.cube * first**3)

    def mean(self, features: Mapping[int, Floats | float]) -> Floats:
        return family_of(self.spec).mean(self.predictor(features))

    def coefficient_of(self, powers: Mapping[int, int]) -> float:
        """The true coefficient of a product of features, given by column id with their powers."""
        terms = [{}, *({column: 1} for column in range(len(self.slopes))), {0: 2}, {0: 3}]
        return next((value for term, value in zip(terms, self._coefficients, strict=True) if term == powers), 0.0)

    @property
    def spans(self) -> dict[int, tuple[float, float]]:
        """By column id, round ranges that hold nearly every sample, so that axes can stand still."""
        low, high = family_of(self.spec).mean(np.array(self._predictor_range))
        margin = 2.5 * (sqrt(high) if self.family == "poisson" else self.noise) / len(self.slopes)
        step = 5 * 10.0 ** floor(np.log10(max(high - low + 2 * margin, 1e-3) / 5))
        low = 0 if self.family == "poisson" else floor((low - margin) / step) * step
        spans = dict.fromkeys(range(len(self.slopes)), (-REACH, REACH))
        return spans if self.family == "logistic" else spans | {TARGET: (low, ceil((high + margin) / step) * step)}

    def table(self) -> Table:
        """A row's random numbers depend on the seed alone, so that a slider moves the points and draws no new ones."""
        random = np.random.default_rng(self.seed)
        *normals, error, shift = random.standard_normal((self.rows, MOST_FEATURES + 2)).T
        # Normal variables with this correlation become uniform ones with the correlation that was asked for.
        linked = 2 * sin(pi * self.correlation / 6)
        for k in range(1, len(self.slopes)):
            normals[k] = linked * normals[k - 1] + sqrt(max(1 - linked**2, 0)) * normals[k]
        features = {k: (REACH * _uniform(normals[k])).round(_DECIMALS) for k in range(len(self.slopes))}
        mean, odd = self.mean(features), np.arange(self.rows) < self.outliers
        far = odd * (5 + np.abs(shift))
        if self.family == "linear":
            target = mean + self.noise * error + np.sign(shift) * far * max(self.noise, 0.5)
        elif self.family == "logistic":
            target = 1.0 * (((1 + _uniform(error)) / 2 < mean) != odd)
        else:
            target = random.poisson(mean) + np.rint(far * np.sqrt(mean + 1))
        columns = [Column(k, f"x{k + 1}", values) for k, values in features.items()]
        columns.append(Column(TARGET, _("y (made up)"), target.round(_DECIMALS)))
        return Table(tuple(columns), np.arange(self.rows), np.zeros(self.rows, bool))

    @property
    def _coefficients(self) -> tuple[float, ...]:
        return self.intercept, *self.slopes, self.square, self.cube

    @property
    def _predictor_range(self) -> tuple[float, float]:
        along, others = self.predictor({0: np.linspace(-REACH, REACH, 41)}), REACH * sum(map(abs, self.slopes[1:]))
        return float(along.min() - others), float(along.max() + others)


def usual_generator(family: FamilyName, features: int = 2) -> Generator:
    """With coefficients and rows that give a clear picture."""
    slopes = (2.0, 1.0, 0.0, -1.0, 0.5)[:features]
    if family == "poisson":
        return Generator(family, 1.0, tuple(slope / 4 for slope in slopes))
    return Generator(family, 0.0, slopes, rows=150) if family == "logistic" else Generator(slopes=slopes)


def _uniform(normal: Floats) -> Floats:
    """From −1 to 1."""
    return np.fromiter(map(erf, (normal / sqrt(2)).tolist()), float)
