"""The fitted rows sorted into groups: clusters, or the periods of a date."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.table import Table
from engine.model.design import Design


@dataclass(frozen=True, eq=False)
class Groups:
    column: Column
    numbers: Ints
    """Each row's group, from 0 in the order of the values. No number is skipped."""
    count: int

    @classmethod
    def of(cls, column: Column, rows: Ints) -> Groups:
        """By the values in these ascending rows, none of which is blank."""
        values = column.levels[0] if column.kind == "text" else column.values
        numbers = _ranks(values if len(rows) == len(values) else values[rows])
        return cls(column, numbers, int(numbers.max()) + 1)

    @property
    def one_row_each_in_order(self) -> bool:
        """Ascending or descending."""
        steps = np.diff(self.numbers)
        return bool((steps == 1).all() or (steps == -1).all())


def periods_of(table: Table, design: Design) -> Groups | None:
    """By a date that every fitted row has and that varies: one that orders the rows, else a feature, else the first."""
    dates = (c for c in table.columns if c.kind == "date" and not c.doubt and c.present[design.rows].all())
    varying = [groups for column in dates if (groups := Groups.of(column, design.rows)).count > 1]
    features = {source.column for source in design.encoding.inputs}
    return max(varying, key=lambda each: (each.one_row_each_in_order, each.column.id in features), default=None)


def _ranks(values: Floats | Ints) -> Ints:
    """Whole numbers that lie close together need no sorting."""
    low = values.min()
    if values.max() <= low + 8 * len(values) and ((places := (above := values - low).astype(np.intp)) == above).all():
        seen = np.bincount(places) > 0
        return np.asarray(places if seen.all() else (np.cumsum(seen) - 1)[places])
    return np.unique(values, return_inverse=True)[1]
