"""The table with each row's results, as it is exported."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.data.column import Column, Kind
from engine.data.roles import RESULT_SUFFIX
from engine.data.write.files import result_formats, write_csv, write_xlsx
from engine.model.assessment.ranking import THRESHOLD
from engine.text.translation import _


def write_fitted(analysis: Analysis, threshold: float, path: Path) -> None:
    """The table's columns keep their places, which the model's Excel formula relies on."""
    columns = fitted_table(analysis, threshold)
    if path.suffix.lower() == ".xlsx":
        formats = result_formats(_figures(analysis), probabilities=analysis.spec.family == "logistic")
        write_xlsx(columns, path, formats=formats)
    else:
        write_csv(columns, path)


def fitted_table(analysis: Analysis, threshold: float = THRESHOLD) -> list[Column]:
    """The table's columns and the results, under names that keep them out of a later default model."""
    table, forecasts, results = analysis.table, analysis.forecasts, _figures(analysis)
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


def _figures(analysis: Analysis) -> list[Column]:
    kind = analysis.predicted_kind
    limits = [_result(_(name), values, kind) for name, values in analysis.intervals.items()]
    if analysis.spec.family == "logistic":
        return [_result(_("probability"), analysis.fitted), *limits]
    return [_result(_("fitted"), analysis.fitted, kind), _result(_("residual"), analysis.residuals), *limits]


def _result(name: str, values: Floats, kind: Kind = "number") -> Column:
    return Column(-1, name + RESULT_SUFFIX, values, kind=kind)
