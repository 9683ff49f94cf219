"""The two families' formulas for a row, and their fit."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import inf, nan, sqrt

import numpy as np

from engine.arrays import Floats
from engine.model.cross_validation import Folds, PenaltyPath, TimeOrder
from engine.model.design import Design
from engine.model.factorisation import Moments
from engine.model.families.gaussian import LogLink, summarise_terms
from engine.model.families.generalised import penalised
from engine.model.families.generalised.likelihood import Likelihood, Optimum, Sums, total
from engine.model.families.generalised.newton import StandardisedCost
from engine.model.families.generalised.separation import refuse_pure_levels, refuse_separation
from engine.model.families.generalised.unpenalised import maximise, working_summary
from engine.model.fit import Fit
from engine.model.spec import ModelSpec

_FAR = 60.0
"""Half of an η at which a row's variance is nothing beside the others', and yet far from underflow."""


class Generalised(Likelihood):
    def fit(self, design: Design, spec: ModelSpec) -> GeneralisedFit:
        if spec.penalty != "none" and spec.strength != 0:
            return self._penalised_fit(design, spec)
        refuse_pure_levels(self, design, spec)
        best = maximise(self, design, cache(lambda: refuse_separation(self, design, spec)))
        basis = best.factorisation
        return GeneralisedFit(
            self, best.moments, basis, spec.intercept, basis.kept, best.coefficients, design=design, optimum=best
        )

    def penalty_path(self, design: Design, moments: Moments, spec: ModelSpec) -> PenaltyPath:
        cost, time_order = StandardisedCost.of(self, design, moments), TimeOrder.of(design)
        strengths = penalised.strengths_for(cost, spec.penalty)
        deviance, rmse = penalised.held_out(self, design, Folds.of(design, time_order), spec.penalty, strengths)
        coefficients = penalised.path(cost, spec.penalty, strengths)
        return PenaltyPath(strengths, coefficients, rmse, time_order.name if time_order else None, deviance)

    def _penalised_fit(self, design: Design, spec: ModelSpec) -> GeneralisedFit:
        moments = summarise_terms(design).moments
        path = None if spec.strength else self.penalty_path(design, moments, spec)
        cost, strength = StandardisedCost.of(self, design, moments), path.best if path else spec.strength or 0.0
        coefficients = penalised.solution(cost, spec.penalty, strength)
        eta = design.predict(coefficients, design.rows)
        sums = Sums.of(self, eta, design.block(design.rows))
        best = Optimum.of(coefficients, working_summary(self, design, eta).factorisation, sums, moments)
        fit = GeneralisedFit(
            self, moments, best.factorisation, spec.intercept, cost.terms, coefficients, design=design, optimum=best
        )
        return replace(fit, penalty=spec.penalty, strength=strength, searched=path)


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
        """2·log(1 + odds against the outcome), in a form that is faster than `np.logaddexp`."""
        against = eta * (1 - 2 * target)
        return np.asarray(2 * np.maximum(np.log1p(np.exp(against.clip(-700, 700))), against))

    def pearson(self, eta: Floats, target: Floats) -> tuple[Floats, Floats]:
        """From the root of the odds against the outcome, as 1 − p would round to 0."""
        halves = 0.5 - target
        root = np.exp((eta * halves).clip(-_FAR, _FAR))
        return root / (1 + root**2), -2 * halves * root

    def sides(self, target: Floats) -> Floats:
        return 2 * target - 1

    def saturated(self, target: Floats) -> Floats:
        return np.zeros(len(target))


class Poisson(LogLink, Generalised):
    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, eta: Floats, target: Floats) -> Floats:
        return np.asarray(2 * (target * (np.log(np.maximum(target, 1e-300)) - eta - 1) + self.mean(eta)))

    def pearson(self, eta: Floats, target: Floats) -> tuple[Floats, Floats]:
        root = np.exp((eta / 2).clip(-_FAR, 5 * _FAR))
        return root, target / root - root

    def sides(self, target: Floats) -> Floats:
        return np.where(target > 0, 0.0, -1.0)

    def saturated(self, target: Floats) -> Floats:
        from scipy.special import gammaln, xlogy  # noqa: PLC0415 - It would slow the launch.

        return np.asarray(xlogy(target, target) - target - gammaln(target + 1))


@dataclass(frozen=True, eq=False)
class GeneralisedFit(Fit):
    """Its factorisation has the working weights of the optimum, and its moments only the user's weights.

    The sums at other coefficients than the optimum's take a pass over the rows.
    """

    family: Generalised
    design: Design = field(kw_only=True)
    optimum: Optimum = field(kw_only=True)

    @cached_property
    def _sums(self) -> Sums:
        if np.array_equal(self.coefficients, self.optimum.coefficients):
            return self.optimum.sums
        return self._sums_at(self.coefficients)

    def _sums_at(self, coefficients: Floats) -> Sums:
        predict, blocks = self.design.encoding.predict, self.design.blocks()
        with np.errstate(over="ignore", invalid="ignore"):
            return sum((Sums.of(self.family, predict(coefficients, b.inputs, len(b)), b) for b in blocks), Sums())

    @property
    def residual_squares(self) -> float:
        return self._sums.squares

    @property
    def deviance(self) -> float:
        return max(self._sums.deviance, 0.0)

    @cached_property
    def null_deviance(self) -> float:
        """Of the intercept and the exposure alone."""
        if self.intercept and not self.moments.target_spread and self.design.encoding.exposure is None:
            return 0.0
        intercept, offset = self.family.null_intercept(self.design), self.design.encoding.offset
        return sum(
            total(self.family.deviances(np.asarray(intercept + offset(block.inputs)), block.target), block.weights)
            for block in self.design.blocks()
        )

    def deviance_with(self, terms: Collection[int]) -> float:
        """The least deviance of these terms alone, on the same rows and with no penalty."""
        encoding = self.design.encoding
        chosen = tuple(encoding.terms[term] for term in sorted(terms) if self.moments.sizes[term])
        if not chosen:
            return self._sums_at(np.zeros(len(self.coefficients))).deviance
        design = replace(self.design, encoding=replace(encoding, terms=chosen))
        # Fewer terms cannot separate where all do not.
        return maximise(self.family, design, lambda: None).sums.deviance

    @cached_property
    def log_likelihood(self) -> float:
        """A row counts as often as its weight says."""
        blocks = self.design.blocks()
        return sum(total(self.family.saturated(block.target), block.weights) for block in blocks) - self.deviance / 2

    @property
    def dispersion(self) -> float:
        """Pearson's, for counts; NaN for yes or no, which cannot scatter more than its mean allows."""
        return self._sums.pearson / self.freedom if isinstance(self.family, Poisson) and self.freedom > 0 else nan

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

    @property
    def standardised(self) -> Floats:
        """The change of η, which has no units, for one standard deviation of each term."""
        return self.estimates * np.where(self.deviations > 0, self.deviations, nan)

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.factorisation.factor[self.intercept :], axis=0))

    def penalty_path(self, design: Design, spec: ModelSpec) -> PenaltyPath:
        return self.family.penalty_path(design, self.moments, spec)

    def validated(self, design: Design, folds: Folds) -> tuple[float, float]:
        """The mean deviance and the RMSE on held-out rows."""
        deviance, rmse = penalised.held_out(self.family, design, folds, self.penalty, np.array([self.strength]))[:, 0]
        return float(deviance), float(rmse)

    def validated_rmse(self, design: Design, folds: Folds) -> float:
        return self.validated(design, folds)[1]
