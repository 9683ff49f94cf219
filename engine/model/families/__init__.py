"""The families of models: how the target depends on the terms, and how the coefficients are estimated."""

from engine.model.families.gaussian import Gaussian, LogNormal
from engine.model.families.generalised import Binomial, Poisson
from engine.model.fit import Family
from engine.model.spec import ModelSpec


def family_of(spec: ModelSpec) -> Family:
    if spec.family == "linear":
        return LogNormal() if spec.log_target else Gaussian()
    return Binomial() if spec.family == "logistic" else Poisson()
