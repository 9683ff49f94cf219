"""Forecasts of a model over time for a second file's rows, by their dates."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.table import Table
from engine.model.inference import Inference
from engine.model.prediction.forecasts import Forecasts
from engine.model.prediction.marks import Mark, cell_marks, extrapolation_marks
from engine.model.series.future import counting_periods, not_given
from engine.model.series.series import Series


def dated_forecasts(series: Series, new: Table, inference: Inference | None) -> tuple[Forecasts, Floats, list[Mark]]:
    """With the rows' periods and marks. A lag reads the new rows or, where they have no value, the fitted table."""
    first, design, own = series.table, series.design, slice(len(series.table), None)
    periods = series.calendar.numbers(new.column(series.time.id).values)
    every, readable = np.append(series.periods, periods), np.append(first.active, ~new.excluded)
    inputs, marks = [], [Mark("ragged_row", new.excluded)]
    for learnt in design.encoding.inputs:
        cells = first.column(learnt.column).followed_by(new.column(learnt.column))
        given = cells.present | (np.arange(len(cells)) < own.start)
        basis = counting_periods(learnt, series.calendar, every, readable & given)
        values = basis.read(Table((cells,), np.arange(len(cells)), ~readable))
        values = np.where(not_given(basis, cells) | ~readable, np.nan, values)
        inputs.append(values[own])
        if not basis.of_time:
            found = (mark for mark in cell_marks(basis, cells, values) if mark.code != "filled")
            marks += (replace(m, code=m.code.replace("no_lag", "no_earlier"), flags=m.flags[own]) for m in found)
        elif basis.levels:
            unseen = np.isnan(values[own]) & ~np.isnan(periods)
            marks.append(Mark("unseen_category", unseen, cells.name, basis.name, basis.levels))
    marks.append(Mark("no_period", np.isnan(periods), series.time.name))
    forecasts = series.forecast_at(periods, inputs, inference)
    return forecasts, periods, marks + extrapolation_marks(design, inputs, forecasts.rows, forecasts.extrapolated)
