"""Logistic and Poisson regression. Both have their canonical link."""

from engine.model.families.generalised.family import Binomial, Generalised, GeneralisedFit, Poisson

__all__ = ["Binomial", "Generalised", "GeneralisedFit", "Poisson"]
