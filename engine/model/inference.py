"""Standard errors, tests and confidence limits of a fit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import log, nan, pi

import numpy as np

from engine.arrays import Floats
from engine.data.table import Table
from engine.model.covariance import estimator_for
from engine.model.covariance.kinds import NO_VARIANCE, Covariance
from engine.model.covariance.posterior import Posterior
from engine.model.design import Design
from engine.model.distributions import f_tail, t_quantile, t_tails
from engine.model.families.generalised import GeneralisedFit
from engine.model.fit import Fit
from engine.model.influence import greatest_leverage
from engine.model.spec import ModelSpec
from engine.problems import Problem, Refusal
from engine.text.translation import _

_SINGULAR = 1e-13


@dataclass(frozen=True, eq=False)
class Inference:
    """Arrays have an entry for every term. Whatever is undefined is NaN, and `undefined` says why."""

    design: Design
    fit: Fit
    spec: ModelSpec
    estimator: Covariance
    covariance: Floats
    """Of the kept terms' coefficients, in orthonormal coordinates, over the residual variance.

    It is free of units, since a variance in the user's units can leave the range of a double where its root does not.
    """
    freedom: float
    """The degrees of freedom of the t and F tests."""
    undefined: Problem | None = None
    posterior: Posterior | None = None
    """What gives a suggested ridge model's forecasts their limits, though its coefficients have none."""

    @cached_property
    def std_errors(self) -> Floats:
        errors = np.full(len(self.fit.coefficients), nan)
        errors[self.fit.factorisation.kept] = self.errors_at(self.fit.factorisation.inverse.T)
        if self.spec.cluster is not None and not self.undefined:  # As for the mean of one cluster.
            classic = self.fit.residual_se * np.hypot.reduce(self.fit.factorisation.inverse, axis=1)
            errors[self.fit.factorisation.kept[errors[self.fit.factorisation.kept] < NO_VARIANCE**0.5 * classic]] = nan
        return errors

    @property
    def t(self) -> Floats:
        return self.fit.coefficients / np.where(self.std_errors > 0, self.std_errors, nan)

    @property
    def p(self) -> Floats:
        return t_tails(self.t, self.freedom)

    @cached_property
    def critical_t(self) -> float:
        """How many standard errors the limits lie from an estimate."""
        return t_quantile((1 + self.spec.level) / 2, (self.posterior or self).freedom)

    @property
    def limits(self) -> tuple[Floats, Floats]:
        margins = self.critical_t * self.std_errors
        return self.fit.coefficients - margins, self.fit.coefficients + margins

    def errors_at(self, coordinates: Floats) -> Floats:
        """The standard error of the fitted value at each of these rows, given in orthonormal coordinates."""
        sizes = np.abs(coordinates).max(axis=0)
        directions = coordinates / np.where(sizes > 0, sizes, 1)
        variances = np.maximum(((self.covariance @ directions) * directions).sum(axis=0), 0)
        return np.asarray(self.fit.residual_se * sizes * np.sqrt(variances))

    @cached_property
    def greatest_leverage(self) -> float:
        """Of the fitted rows, at a weight of 1. A new row with more is an extrapolation."""
        return greatest_leverage(self.design, self.fit)

    @property
    def model_freedom(self) -> int:
        return len(self.fit.free) - self.fit.intercept

    @cached_property
    def f(self) -> float:
        """Wald's test that every coefficient but the intercept is 0; with classic errors, the ANOVA's F.

        R is triangular, so those coefficients are 0 just when their effects z are, and F = zᵀM⁻¹z / their number.
        """
        if self.undefined or not self.model_freedom:
            return nan
        return self.wald(np.eye(len(self.covariance))[:, self.fit.intercept :]) / self.model_freedom

    def wald(self, directions: Floats) -> float:
        """χ² for no effect along these orthonormal directions; NaN if M is singular there, as with few clusters."""
        effects = self.fit.factorisation.effects / self.fit.residual_se @ directions
        if not self.estimator.robust or not len(effects):
            return float(effects @ effects)
        variances, axes = np.linalg.eigh(directions.T @ self.covariance @ directions)
        singular = variances[0] < _SINGULAR * max(variances[-1], 1)
        return nan if singular else float(((effects @ axes) ** 2 / variances).sum())

    @property
    def f_p(self) -> float:
        return f_tail(self.f, self.model_freedom, self.freedom)

    @property
    def anova(self) -> list[tuple[float, int, float, float, float]]:
        """Sum of squares, degrees of freedom, mean square, F and p: for the model, the residuals and the total."""
        fit, freedom = self.fit, self.model_freedom
        explained = fit.explained_squares
        mean_square, variance = explained / freedom if freedom else nan, fit.residual_se**2
        f = mean_square / variance if variance > 0 else nan
        return [
            (explained, freedom, mean_square, f, f_tail(f, freedom, fit.freedom)),
            (fit.residual_squares, fit.freedom, variance, nan, nan),
            (fit.total_squares, freedom + fit.freedom, nan, nan, nan),
        ]

    @cached_property
    def log_likelihood(self) -> float:
        """For a linear model, of normal errors with the variances σ² / weight, at σ² = residual squares / m."""
        fit, weights = self.fit, self.design.weights
        if isinstance(fit, GeneralisedFit) and fit.penalty == "none":
            return fit.log_likelihood
        if fit.penalty != "none" or fit.whitened or fit.freedom <= 0 or not fit.residual_squares:
            return nan
        count = fit.count
        precision = 0.0 if weights is None else float(np.log(weights[self.design.rows]).sum())
        return (precision - count * (log(2 * pi * fit.residual_squares / count) + 1)) / 2

    @property
    def aic(self) -> float:
        return 2 * len(self.fit.free) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return log(self.fit.count) * len(self.fit.free) - 2 * self.log_likelihood


def infer(table: Table, design: Design, fit: Fit, spec: ModelSpec) -> Inference:
    size, estimator = len(fit.factorisation.kept), estimator_for(table, design, spec)

    def undefined(reason: str, covariance: float = nan) -> Inference:
        problem = Problem("no_inference", reason, severity="note")
        return Inference(design, fit, spec, estimator, np.full((size, size), covariance), fit.freedom, problem)

    # The prior is believable only at a validated strength, and says nothing of counts' extra scatter.
    bends = sum(max(feature.spline - 1, 0) for feature in spec.features)
    if spec.searched and spec.family != "poisson" and not estimator.robust and (posterior := Posterior.of(fit, bends)):
        reason = _("A penalty biases the estimates on purpose, so they have no standard errors or p-values.")
        return replace(undefined(reason), posterior=posterior)
    if fit.penalty != "none":
        return undefined(
            _("A penalty biases the estimates on purpose, so they have no standard errors, p-values or intervals.")
        )
    if fit.freedom <= 0:
        return undefined(_("Standard errors need more rows than terms: with so few, any data would fit perfectly."))
    if not fit.total_squares:
        return undefined(
            _("The target never varies, so there is nothing to explain: R², t, p and F are undefined."), 0.0
        )
    if not fit.residual_squares:
        return undefined(_("The fit is perfect, so the standard errors are 0, and t, p, F and AIC are undefined."), 0.0)
    try:
        return Inference(design, fit, spec, estimator, *estimator.estimate(design, fit))
    except Refusal as refusal:
        return undefined(str(refusal))
