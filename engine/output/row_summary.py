"""A row of the table in a few lines."""

from __future__ import annotations

import numpy as np

from engine.analysis.analysis import Analysis
from engine.text.format import figure
from engine.text.translation import _


def row_summary(analysis: Analysis, row: int, with_fit: bool = True) -> str:
    """A row's tooltip: its number and label, its values, and its fitted value and residual."""
    table = analysis.table
    labels = [
        column.text(row) for column in table.columns if column.kind == "text" and column.id not in analysis.spec.columns
    ]
    if analysis.series and not np.isnan(analysis.series.periods[row]):
        labels = [analysis.series.label(row)]
    state = "" if table.active[row] else _("held out") if table.included[row] else _("excluded")
    title = " · ".join(filter(None, [_("Row {row}").format(row=row + 1), *labels[:1], state]))
    features = [column for column in analysis.spec.feature_columns if column != analysis.target.id]
    columns = [*map(table.column, features[:6]), analysis.target]
    lines = [f"{column.name}: {text}" for column in columns if (text := column.text(row))]
    fitted = _("probability") if analysis.spec.family == "logistic" else _("fitted")
    figures = {
        _("forecast") if analysis.design.to_predict[row] else fitted: analysis.fitted[row],
        _("residual"): analysis.residuals[row],
    }
    return "\n".join(
        [title, *lines, *(f"{name}: {figure(value)}" for name, value in figures.items() if with_fit and value == value)]
    )
