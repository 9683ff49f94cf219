"""The rows from which columns are judged."""

import numpy as np

from engine.analysis.relations import spread_sample
from engine.arrays import Ints
from engine.data.table import Table


def sampled(table: Table, rows: Ints, size: int) -> tuple[Table, Ints]:
    """A table and rows of it: these themselves if they are few, which keeps what their columns have cached."""
    some = spread_sample(rows, size)
    return (table, some) if len(table) <= 3 * size else (table.take(some), np.arange(len(some)))
