"""The kinds of standard error. To add one, write its class, and name it in COVARIANCES and `spec.Errors`."""

from typing import Protocol

import numpy as np

from engine.arrays import Floats
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.influence import weighted_blocks
from engine.model.spec import Errors
from engine.problems import Refusal
from engine.text.translation import N_, _


class Covariance(Protocol):
    """An estimator of the coefficients' covariance, (XᵀX)⁻¹·M·(XᵀX)⁻¹.

    In orthonormal coordinates XᵀX is the identity, so it has only M to give.
    """

    label: str
    """Its name in a list of choices."""
    heading: str
    """Over a column of its standard errors."""
    robust: bool
    """Whether M can differ from the identity."""

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        """M over the residual variance, and the degrees of freedom of its tests. A Refusal says why it has none."""


class Classic(Covariance):
    """For independent errors of equal variance."""

    label, heading, robust = N_("classic"), N_("std. error"), False

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        return np.eye(len(fit.free)), fit.test_freedom


class HC3(Covariance):
    """M = Σ x·xᵀ·(e / (1 − h))², where e / (1 − h) is a row's residual from the fit without it.

    See MacKinnon and White (1985).
    """

    label, heading, robust = N_("robust (HC3)"), N_("HC3 error"), True

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        total = np.zeros((len(fit.free), len(fit.free)))
        for coordinates, residuals, leverages in weighted_blocks(design, fit):
            if leverages.max() == 1:
                message = _(
                    "HC3 errors are undefined, because one row alone decides a coefficient. Use classic errors."
                )
                raise Refusal("no_inference", message)
            coordinates *= residuals / fit.residual_se / (1 - leverages)
            total += coordinates @ coordinates.T
        return total, fit.test_freedom


COVARIANCES: dict[Errors, Covariance] = {"classic": Classic(), "hc3": HC3()}
