"""Filling a column's blank cells with the cell above."""

import numpy as np

from engine.arrays import Flags
from engine.data.column import Column
from engine.data.parse.periods import last_where
from engine.data.table import Table


def filled_from_above(column: Column, wanted: Flags | bool = True) -> Column:
    """Only the `wanted` rows are filled. A cell such as NA is not blank."""
    above = last_where(column.filled)
    return column.take(np.where(wanted & (above >= 0), above, np.arange(len(column))))


def used_rows(table: Table) -> Flags:
    """The rows that hold anything. The others are room to type in."""
    used = np.zeros(len(table), bool)
    for column in table.columns:
        if not column.formula:
            used |= column.filled
    return used
