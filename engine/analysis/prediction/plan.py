"""A second file that has the future values which a model over time is waiting for."""

from __future__ import annotations

import numpy as np

from engine.analysis.prediction.matching import matched
from engine.data.table import Table
from engine.model.series.future import series_calendar, with_future
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.project.cell_edits import entered
from engine.project.edits import Edit, Together
from engine.project.future_edits import with_future_rows
from engine.project.second_file import SecondFile


def entering_plan(table: Table, spec: ModelSpec, second: SecondFile) -> Edit | None:
    """None unless each of its rows is for a different period to forecast, and it would fill only blank cells."""
    time, target = table.find(spec.time), table.find(spec.target)
    if time is None or target is None or len(second.table) > max(spec.periods or 0, len(table) - target.count):
        return None
    try:
        calendar = series_calendar(table, time, target)
        features = [table.column(column) for column in spec.feature_columns if column != target.id]
        plan = matched(table, second, [time, *features], [])
    except Refusal:
        return None
    shown, periods, future = with_future(table, spec, calendar)
    row_of = dict(zip(periods[future].tolist(), future.tolist(), strict=True))
    rows = np.array([row_of.pop(period, -1) for period in calendar.numbers(plan.column(time.id).values).tolist()])
    given = [cells for cells in plan.columns if cells.id != time.id and not table.column(cells.id).formula]
    if time.formula or not (given and len(rows)) or rows.min() < 0 or plan.excluded.any():
        return None
    if any(shown.column(cells.id).filled[rows].any() or not cells.present.all() for cells in given):
        return None
    edit = Together(tuple(entered(shown.column(cells.id), rows, cells) for cells in given))
    return with_future_rows(table, shown, edit, spec)
