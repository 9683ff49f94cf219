"""What the solvers need of a family, and what they find."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.model.design import Block, Design
from engine.model.factorisation import Factorisation, Moments
from engine.model.fit import Family
from engine.problems import Refusal
from engine.text.translation import _

MOST_STEPS = 100
MOST_HALVINGS = 60


class Likelihood(Family):
    @abstractmethod
    def variance(self, mean: Floats) -> Floats:
        """Of a row with this mean. With a canonical link it is also the derivative of the mean by η."""

    @abstractmethod
    def pearson(self, eta: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Each row's standard deviation, which is never 0, and its residual in units of that."""

    @abstractmethod
    def sides(self, target: Floats) -> Floats:
        """1 where a row fits best at η = ∞, −1 where it does at −∞, and else 0."""

    @abstractmethod
    def saturated(self, target: Floats) -> Floats:
        """Each row's log-likelihood where its mean is its target."""

    def working(self, eta: Floats, block: Block) -> tuple[Floats, Floats]:
        deviations, residuals = self.pearson(eta, block.target)
        return deviations**2 if block.weights is None else deviations**2 * block.weights, residuals / deviations

    def null_intercept(self, design: Design) -> float:
        """Of the model without features, whose total is the target's. It is 0 where there is no intercept."""
        if not design.encoding.intercept:
            return 0.0
        totals = np.zeros(2)
        for block in design.blocks():
            exposures = np.broadcast_to(np.exp(design.encoding.offset(block.inputs)), len(block))
            totals += total(block.target, block.weights), total(exposures, block.weights)
        return float(self.link(np.asarray(totals[0] / totals[1])))


@dataclass(frozen=True)
class Sums:
    """Weighted sums over the rows."""

    deviance: float = 0.0
    pearson: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, family: Likelihood, eta: Floats, block: Block) -> Sums:
        parts = (
            family.deviances(eta, block.target),
            family.pearson(eta, block.target)[1] ** 2,
            (block.target - family.mean(eta)) ** 2,
        )
        return cls(*(total(part, block.weights) for part in parts))

    def __add__(self, other: Sums) -> Sums:
        return Sums(self.deviance + other.deviance, self.pearson + other.pearson, self.squares + other.squares)


@dataclass(frozen=True, eq=False)
class Optimum:
    coefficients: Floats
    factorisation: Factorisation
    """With the working weights."""
    sums: Sums
    moments: Moments
    """With the user's weights only."""

    @classmethod
    def of(cls, coefficients: Floats, factorisation: Factorisation, sums: Sums, moments: Moments) -> Optimum:
        return cls(coefficients, replace(factorisation, effects=factorisation.factor @ coefficients), sums, moments)


def total(values: Floats, weights: Floats | None) -> float:
    return float(values.sum() if weights is None else values @ weights)


def converged(size: float, previous: float, tolerance: float) -> bool:
    """By the sizes of the last two steps. A tiny one that does not shrink is rounding error."""
    return size < tolerance or 0.9 * previous < size < 1e-6


def not_converged() -> Refusal:
    message = _("Newton's method found no optimum in double precision. Use fewer terms, or a stronger penalty.")
    return Refusal("no_optimum", message)
