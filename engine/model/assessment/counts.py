"""Whether counts scatter as Poisson's do, and have as many zeros."""

from __future__ import annotations

from dataclasses import dataclass
from math import log, nan, sqrt

import numpy as np

from engine.model.design import Design
from engine.model.influence import Influence


@dataclass(frozen=True)
class CountChecks:
    """Each z is about standard normal where the model holds, and large where there is too much."""

    scatter_z: float
    """Dean and Lawless's (1989) score test: Σ((y − μ)² − y + h·μ) / √(2·Σμ²), for the leverages h."""
    zeros: int
    expected_zeros: float
    """With the fit's dispersion φ: a negative binomial count of variance φ·μ is 0 with the chance φ^(−μ / (φ − 1))."""
    zeros_z: float

    @classmethod
    def of(cls, design: Design, influence: Influence) -> CountChecks:
        fit, block = influence.fit, design.block(design.rows)
        weights = 1.0 if block.weights is None else block.weights  # A rate with a weight is a count over that weight.
        means, counts = weights * fit.predict_rows(design, design.rows), weights * block.target
        excess = float(((counts - means) ** 2 - counts + influence.leverages * means).sum())
        dispersion = fit.residual_se**2
        chances = np.exp(-means * (log(dispersion) / (dispersion - 1) if dispersion > 1 else 1))
        zeros, expected = int((counts == 0).sum()), float(chances.sum())
        zeros_z = (zeros - expected) / sqrt(max(float(chances @ (1 - chances)), 1))
        return cls(excess / (sqrt(2 * means @ means) or nan), zeros, expected, zeros_z)
