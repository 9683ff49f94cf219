"""A fit's deviance, set against that of the model without features."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan

from engine.model.distributions import chi_squared_tail
from engine.model.families.generalised import GeneralisedFit
from engine.model.inference import Inference


@dataclass(frozen=True)
class Deviances:
    fitted: float = nan
    null: float = nan
    dispersion: float = nan
    chi_squared: float = nan
    """Tests all the features together: the likelihood ratio or, with robust errors, Wald's."""
    p: float = nan

    @classmethod
    def of(cls, inference: Inference) -> Deviances:
        """All NaN for a linear model."""
        fit, freedom = inference.fit, inference.model_freedom
        if not isinstance(fit, GeneralisedFit):
            return cls()
        null = fit.null_deviance
        if inference.undefined or not freedom:
            return cls(fit.deviance, null, fit.dispersion)
        if inference.estimator.robust:
            return cls(fit.deviance, null, fit.dispersion, inference.f * freedom, inference.f_p)
        ratio = max(null - fit.deviance, 0) / fit.residual_se**2
        return cls(fit.deviance, null, fit.dispersion, ratio, chi_squared_tail(ratio, freedom))

    @property
    def explained(self) -> float:
        """For yes or no, this is McFadden's R²."""
        return 1 - self.fitted / self.null if self.null > 0 else nan
