"""What can go wrong with a model of counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.findings.rules import CHANCE
from engine.data.formula.syntax import reference
from engine.model.target import with_family
from engine.problems import Problem, Remedy
from engine.project.edits import SetModel, Together
from engine.project.shape_edits import compute, new_columns
from engine.text.format import figure
from engine.text.translation import _


def extra_scatter(analysis: Analysis) -> Iterator[Problem]:
    dispersion = analysis.deviances.dispersion
    if dispersion > 1.2 and analysis.residual_tests["extra_scatter"][1] < CHANCE / 2:
        message = _(
            "The counts vary {times} times as much as Poisson counts would. The errors and intervals allow for that, "
            "but AIC does not. A feature may be missing, or the events may come in bunches."
        ).format(times=figure(dispersion, 2))
        brief = _("The counts scatter more than Poisson's. The intervals allow for that.")
        robust = Remedy(_("Use robust (HC3) errors"), SetModel(analysis.spec.with_errors("hc3")))
        remedies = () if analysis.inference.estimator.robust else (robust,)
        yield Problem("extra_scatter", message, severity="note", remedies=remedies, brief=brief)


def extra_zeros(analysis: Analysis) -> Iterator[Problem]:
    counts, table, name = analysis.diagnostics.counts, analysis.table, analysis.target.name
    excess = counts.zeros - counts.expected_zeros
    if analysis.residual_tests["extra_zeros"][1] < CHANCE and excess > max(
        0.1 * counts.zeros, 0.02 * analysis.fit.count
    ):
        message = _(
            "{zeros:,} counts are 0, where the model expects about {expected:,}. Some rows may have had no chance of "
            "an event. Predict whether there is any, and fit the counts above 0 separately."
        ).format(zeros=counts.zeros, expected=round(counts.expected_zeros))
        remedies: tuple[Remedy, ...] = ()
        if (any_name := f"{name} > 0") not in table.names:
            spec = with_family(replace(analysis.spec, target=new_columns(table, 1)[0].id), "logistic")
            edits = compute(table, None, any_name, f"{reference(name)} > 0"), SetModel(spec)
            remedies = (Remedy(_("Predict whether it is above 0"), Together(edits)),)
        brief = _("More counts are 0 than the model expects.")
        yield Problem("extra_zeros", message, (name,), remedies=remedies, brief=brief)
