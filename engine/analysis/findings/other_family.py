"""Targets that a linear model does not suit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from engine.analysis.analysis import Analysis
from engine.model.target import with_family
from engine.problems import Problem, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _

_SMALL_COUNT = 10
"""Whole numbers that are never below this are taken for amounts."""


def other_family(analysis: Analysis) -> Iterator[Problem]:
    design, spec, name = analysis.design, analysis.spec, analysis.target.name
    target = design.target[design.rows]
    if spec.log_target or analysis.target.kind != "number" or not 0 <= target.min() < min(_SMALL_COUNT, target.max()):
        return
    if (target != np.round(target)).any():
        return
    if target.max() == 1:
        message = _(
            "“{name}” is only ever 0 or 1. A linear model can predict below 0 or above 1, and its prediction intervals "
            "do not hold. Logistic regression gives probabilities."
        )
        remedy = Remedy(_("Use logistic regression"), SetModel(with_family(spec, "logistic")))
        brief = _("“{name}” is yes or no, which a linear model does not suit.").format(name=name)
        yield Problem("linear_yes_or_no", message.format(name=name), (name,), remedies=(remedy,), brief=brief)
    elif (least := analysis.fitted[design.used | design.to_predict].min()) < -1e-9 * target.max():
        message = _(
            "“{name}” looks like a count, but the model predicts as little as {least}. Poisson regression stays above "
            "0, and expects larger counts to scatter more."
        ).format(name=name, least=figure(least, 3))
        remedy = Remedy(_("Use Poisson regression"), SetModel(with_family(spec, "poisson")))
        brief = _("The model predicts counts below 0.")
        yield Problem("negative_counts", message, (name,), remedies=(remedy,), brief=brief)
