"""The forecast that one click gives for a table whose rows are a series."""

import re

import numpy as np

from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import choose_model, regular_dates, switched_to_time, varies
from engine.model.spec import ModelSpec

_SALES = re.compile(r"\b(sales|revenue|turnover)\b|売上|売り上げ", re.IGNORECASE)
_MOST_PARTS, _MOST_COLUMNS = 12, 50


def offered_forecast(table: Table, spec: ModelSpec) -> ModelSpec | None:
    """None unless the rows are a series. A default target gives way to a total of other columns, or else to sales."""
    if spec.time is not None or spec.family == "logistic" or not (time := regular_dates(table, spec)):
        return None
    target = table.find(spec.target)
    if target and spec == choose_model(table) and target.present[-2:].any():
        used = {spec.target, *spec.feature_columns}
        usable = [column for column in table.columns[:_MOST_COLUMNS] if column.id in used and varies(column)]
        totals = [column for place, column in enumerate(usable) if _is_total(column, usable[:place])]
        sales = [column for column in [*totals, *usable] if _SALES.search(column.title.replace("_", " "))]
        for column in [*sales, *totals][:1]:
            if regular_dates(table, other := choose_model(table, column.name)) is time:
                spec = other
    return switched_to_time(table, spec, time.id)


def _is_total(column: Column, before: list[Column]) -> bool:
    """Of two or more of the columns just before it, give or take rounding."""
    parts = np.array([each.values[column.present][:200] for each in reversed(before[-_MOST_PARTS:])], ndmin=2)
    sums = np.nancumsum(parts, axis=0)[1:]
    return bool(len(sums) and np.isclose(sums, column.values[column.present][:200], rtol=2e-3).all(axis=1).any())
