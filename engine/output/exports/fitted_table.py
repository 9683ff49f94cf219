"""The table with each row's results, as it is exported."""

from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.data.column import Column, Kind
from engine.data.roles import RESULT_SUFFIX
from engine.model.assessment.ranking import THRESHOLD
from engine.text.translation import _


def fitted_table(analysis: Analysis, threshold: float = THRESHOLD) -> list[Column]:
    """The table's columns and the results, under names that keep them out of a later default model."""
    table, forecasts, kind = analysis.table, analysis.forecasts, analysis.predicted_kind
    results = [_result(_("fitted"), analysis.fitted, kind), _result(_("residual"), analysis.residuals)]
    results += [_result(_(name), limits, kind) for name, limits in analysis.intervals.items()]
    if not table.included.all():
        results.append(_result(_("excluded"), np.where(table.included, 0.0, 1.0)))
    if analysis.held_out:
        results.append(_result(_("held out"), table.held_out.astype(float)))
    if forecasts.extrapolated.any():
        extrapolated = np.full(len(table), np.nan)
        extrapolated[forecasts.rows] = forecasts.extrapolated
        results.append(_result(_("extrapolation"), extrapolated))
    if analysis.spec.family == "logistic":
        outcomes = analysis.predicted_outcomes(analysis.fitted, threshold)
        results.append(replace(outcomes, name=outcomes.name + RESULT_SUFFIX))
    return [column for column in table.columns if column.role != "result"] + results


def _result(name: str, values: Floats, kind: Kind = "number") -> Column:
    return Column(-1, name + RESULT_SUFFIX, values, kind=kind)
