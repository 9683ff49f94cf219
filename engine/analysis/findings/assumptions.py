"""What classic errors assume of the residuals: equal scatter and a bell shape."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.findings.rules import CHANCE
from engine.problems import Problem, Remedy
from engine.project.edits import SetModel
from engine.text.translation import _


def unequal_spread(analysis: Analysis) -> Iterator[Problem]:
    statistic, chance = analysis.diagnostics.breusch_pagan
    if chance < CHANCE and statistic > 0.01 * analysis.fit.count:
        if len(analysis.samples):  # Robust errors would move the samples' limits without mending them.
            message = _(
                "Some standards scatter more than others, so the samples' limits may mislead. "
                "Weight the rows by a computed column such as 1 / [{name}]."
            )
            yield Problem("unequal_spread", message.format(name=analysis.target.name))
        elif analysis.inference.estimator.robust:
            message = _("Some rows scatter more than others. These errors allow for that; prediction intervals do not.")
            yield Problem("unequal_spread", message, severity="note")
        else:
            message = _("Some rows scatter more than others, so the standard errors and intervals may mislead.")
            remedy = Remedy(_("Use robust (HC3) errors"), SetModel(analysis.spec.with_errors("hc3")))
            yield Problem("unequal_spread", message, remedies=(remedy,))


def not_normal(analysis: Analysis) -> Iterator[Problem]:
    skewness, kurtosis = analysis.diagnostics.shape
    if analysis.diagnostics.jarque_bera[1] < CHANCE / 10 and (abs(skewness) > 0.7 or abs(kurtosis) > 1):
        message = _(
            "The residuals are far from bell-shaped, so prediction intervals may miss more or less often than they "
            "say. If the target is an amount, try predicting its logarithm."
        )
        plain = analysis.target.kind == "number" and not analysis.spec.log_target
        positive = plain and (analysis.design.target[analysis.design.rows] > 0).all()
        remedy = Remedy(_("Predict the logarithm"), SetModel(replace(analysis.spec, log_target=True)))
        brief = _("The residuals are far from bell-shaped, so prediction intervals may mislead.")
        yield Problem("not_normal", message, remedies=(remedy,) if positive and skewness > 0 else (), brief=brief)
