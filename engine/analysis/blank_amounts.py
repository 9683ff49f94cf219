"""Amounts over time that are written down only when there is one, such as the cost of a flyer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.data.calendar.combining import usual_combining
from engine.problems import Problem, Remedy
from engine.project.edits import SetCells
from engine.text.format import in_sequence
from engine.text.translation import _

if TYPE_CHECKING:
    from engine.model.series.series import Series


def blank_amounts(series: Series) -> Iterator[Problem]:
    """Those whose blanks cost most of the history."""
    table, design, dates = series.table, series.design, series.time.values
    known = table.active & series.target.present & series.time.present
    for column in map(table.column, series.spec.feature_columns):
        lost = np.count_nonzero(known & design.left_out & ~column.filled)
        if 2 * lost <= known.sum() or column.formula or (column.values[known] <= 0).any():
            continue
        if usual_combining(table, series.time.id).get(column.id) == "sum":
            brief = _("“{name}” is blank in {lost:,} of {count:,} periods, which are left out.")
            brief = brief.format(name=column.name, lost=lost, count=known.sum())
            advice = _("The model and its error describe only the rest. If a blank means none, put 0 there.")
            rows = np.flatnonzero(table.active & (dates <= dates[known].max()) & ~column.filled)
            zeros = SetCells(rows, replace(column.blank(len(rows)), values=np.zeros(len(rows))))
            remedies = (Remedy(_("Put 0 in the blanks"), zeros),)
            yield Problem("rows_left_out", in_sequence([brief, advice]), (column.name,), remedies=remedies, brief=brief)
