"""What a forecast over time assumes of its features, and its periods beside those of a year before."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.analysis.prediction.predictions import Predictions
from engine.arrays import Floats, Ints
from engine.data.calendar.combining import usual_combining
from engine.data.column import Column
from engine.data.units import unit_of
from engine.output.headline import leading_features
from engine.output.over_time.amounts import amount_of, signed_percent, value_of
from engine.output.over_time.totals import Total, rows_a_year_before
from engine.output.predictions import prediction_table
from engine.text.format import in_sequence
from engine.text.result_table import Cell, ResultTable, Typeset
from engine.text.translation import _

_MOST_NAMED, _MOST_COLUMNS = 3, 2


def planned(predictions: Predictions) -> list[Column]:
    """The features whose values were given for the periods to forecast, those that matter most first."""
    analysis = predictions.analysis
    given = {basis.column for basis in analysis.design.encoding.inputs if not basis.lag}
    return [analysis.table.column(column) for column in leading_features(analysis) if column in given]


def plan_in_words(predictions: Predictions, total: Total) -> list[str]:
    """The numeric features' totals or means, and what the forecast would be without their change on a year before."""
    analysis = predictions.analysis
    assert analysis.series
    ways, before, texts = usual_combining(analysis.table, analysis.series.time.id), total.rows_before, []
    for column in [each for each in planned(predictions) if ways.get(each.id) in ("sum", "average")][:_MOST_NAMED]:
        is_sum = ways[column.id] == "sum"
        combine = np.sum if is_sum else np.mean
        now = float(combine(predictions.features.column(column.id).values[total.rows]))
        then = float(combine(_at(column.values, before)))
        text = _("“{name}” is planned to total {now}.") if is_sum else _("“{name}” is planned to average {now}.")
        if then == then:
            text = in_sequence([text, _("A year before, it was {then}.")])
        texts.append(text.format(name=column.title, now=amount_of(column, now), then=amount_of(column, then)))
    if texts and (unchanged := _as_a_year_before(predictions, total)) == unchanged:
        text = _(
            "With the features as they were a year before, the forecast would be {value} ({change} on that year), "
            "from the trend and the latest level. The rest of the change comes from the plan."
        )
        value = value_of(analysis, unchanged / (total.count if unit_of(analysis.target) == "%" else 1))
        texts.append(text.format(value=value, change=signed_percent(unchanged / total.year_before - 1)))
    return texts


def _as_a_year_before(predictions: Predictions, total: Total) -> float:
    """The total of the forecasts with the features of a year before. NaN if those are unknown, or change nothing."""
    series = predictions.analysis.series
    assert series
    if predictions.second or np.isnan(total.year_before):
        return np.nan
    design = series.design
    both = zip(
        design.encoding.inputs, design.block(total.rows).inputs, design.block(total.rows_before).inputs, strict=True
    )
    inputs = [now if basis.of_time or basis.column == series.spec.target else then for basis, now, then in both]
    value = float(series.forecast_at(series.periods[total.rows], inputs).values.sum())
    return np.nan if np.isclose(value, total.value, rtol=5e-4, atol=0) else value


def tabled_features(predictions: Predictions) -> list[Column]:
    """Those that `forecast_table` has room for: all, or none."""
    columns = planned(predictions)
    return columns if len(columns) <= _MOST_COLUMNS else []


def forecast_table(predictions: Predictions, most: int) -> ResultTable:
    """The first forecasts, with the values of a year before, the features and, if those are all, their total."""
    analysis, table = predictions.analysis, prediction_table(predictions, most)
    assert analysis.series and predictions.periods is not None
    rows, added = predictions.rows[:most], dict[str, list[Cell]]()
    before = _at(analysis.target.values, rows_a_year_before(analysis.series, predictions.periods[:most]))
    ways = usual_combining(analysis.table, analysis.series.time.id)
    if np.isfinite(before).any():
        added[_("a year before")] = [*before.tolist(), float(before.sum())]
    for column in tabled_features(predictions):
        cells = predictions.features.column(column.id).take(rows)
        values = cells.values.tolist() if ways.get(column.id, "omit") != "omit" else None
        shown = values if values and unit_of(column) != "%" else [*map(Typeset, cells.listed())]
        added[column.name] = [*shown, sum(values) if values and ways[column.id] == "sum" else ""]
    lines, place = [list(row) for row in table.rows], len(table.header) - (table.header[-1] == _("remark"))
    total = Total.of(predictions)
    if total and 1 < total.count == len(predictions.rows) <= most and unit_of(analysis.target) != "%":
        figures = [total.value, *total.limits(predictions)][: place - 1]
        lines.append([_("in all"), *figures, *[""] * (len(table.header) - place)])
    return replace(
        table,
        header=[*table.header[:place], *added, *table.header[place:]],
        rows=[
            [*line[:place], *(each[row] for each in added.values()), *line[place:]] for row, line in enumerate(lines)
        ],
    )


def _at(values: Floats, rows: Ints) -> Floats:
    """NaN for a row of −1."""
    return np.where(rows < 0, np.nan, values[rows])
