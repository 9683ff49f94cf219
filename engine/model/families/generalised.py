"""Logistic and Poisson regression, fitted by Newton's method. Both have their canonical link."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, nan, sqrt

import numpy as np

from engine.arrays import Floats
from engine.model.cross_validation import Folds, PenaltyPath
from engine.model.design import Block, Design
from engine.model.factorisation import Factorisation
from engine.model.families.gaussian import Gaussian
from engine.model.fit import Family, Fit
from engine.model.spec import ModelSpec

_MOST_STEPS = 50


class Generalised(Family):
    @abstractmethod
    def variance(self, mean: Floats) -> Floats:
        """Of a row with this mean. With a canonical link it is also the derivative of the mean by η."""

    @abstractmethod
    def deviances(self, eta: Floats, target: Floats) -> Floats:
        """Each row's. The cost J is their weighted mean, halved."""

    def working(self, eta: Floats, block: Block) -> tuple[Floats, Floats]:
        mean = self.mean(eta)
        variance = np.maximum(self.variance(mean), 1e-300)
        return variance if block.weights is None else variance * block.weights, (block.target - mean) / variance

    def fit(self, design: Design, spec: ModelSpec) -> GeneralisedFit:
        linear = Gaussian().fit(design, replace(spec, penalty="none"))
        basis = linear.factorisation
        effects = np.zeros(len(basis.kept))
        if spec.intercept:
            effects = basis.factor[:, 0] * self.link(np.array(linear.moments.target_mean))
        for _step in range(_MOST_STEPS):
            coefficients = np.zeros(len(linear.coefficients))
            coefficients[basis.kept] = basis.inverse @ effects
            hessian, gradient = np.zeros((len(effects), len(effects))), np.zeros(len(effects))
            for block in design.blocks():
                matrix = design.matrix(block)
                coordinates = basis.orthonormal(matrix)
                weights, residuals = self.working(coefficients @ matrix + design.encoding.offset(block.inputs), block)
                hessian += (coordinates * weights) @ coordinates.T
                gradient += coordinates @ (weights * residuals)
            step = np.linalg.solve(hessian, gradient)
            if step @ gradient < 1e-20:
                break
            effects = effects + step
        root = np.linalg.cholesky(hessian).T
        weighted = Factorisation(
            basis.kept, root @ basis.factor, basis.inverse @ np.linalg.inv(root), root @ effects, basis.dependencies
        )
        return GeneralisedFit(self, linear.moments, weighted, spec.intercept, basis.kept, coefficients, design=design)


class Binomial(Generalised):
    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + np.exp(-eta)))

    def link(self, mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(mean / (1 - mean))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, eta: Floats, target: Floats) -> Floats:
        return np.asarray(2 * np.logaddexp(0, eta * (1 - 2 * target)))


class Poisson(Generalised):
    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def link(self, mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(mean)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, eta: Floats, target: Floats) -> Floats:
        return 2 * (target * (np.log(np.where(target > 0, target, 1)) - eta - 1) + self.mean(eta))


@dataclass(frozen=True, eq=False)
class GeneralisedFit(Fit):
    """Its factorisation has the working weights of the optimum, and its moments only the user's weights.

    The sums at its coefficients take a pass over the rows.
    """

    family: Generalised
    design: Design = field(kw_only=True)

    @cached_property
    def _sums(self) -> Floats:
        sums = np.zeros(3)
        for block in self.design.blocks():
            eta = self.design.encoding.predict(self.coefficients, block.inputs, len(block))
            mean = self.family.mean(eta)
            squares = (block.target - mean) ** 2
            pearson = squares / np.maximum(self.family.variance(mean), 1e-300)
            parts = np.array([squares, self.family.deviances(eta, block.target), pearson])
            sums += parts.sum(axis=1) if block.weights is None else parts @ block.weights
        return sums

    @property
    def residual_squares(self) -> float:
        return float(self._sums[0])

    @property
    def deviance(self) -> float:
        return float(self._sums[1])

    @property
    def dispersion(self) -> float:
        """Pearson's, for counts; NaN for yes or no, which cannot scatter more than its mean allows."""
        return float(self._sums[2]) / self.freedom if isinstance(self.family, Poisson) and self.freedom > 0 else nan

    @property
    def residual_se(self) -> float:
        """Of the working residuals at a working weight of 1: what multiplies the standard errors."""
        return sqrt(self.dispersion) if self.dispersion > 1 else 1.0

    @property
    def test_freedom(self) -> float:
        return inf

    @property
    def total_squares(self) -> float:
        return self.moments.weight * self.moments.target_spread**2

    @property
    def quadratic(self) -> None:
        return None

    def penalty_path(self, design: Design, spec: ModelSpec) -> PenaltyPath:
        raise NotImplementedError

    def validated_rmse(self, design: Design, folds: Folds) -> float:
        raise NotImplementedError
