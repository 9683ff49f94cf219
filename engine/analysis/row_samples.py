"""A few rows that stand for a long table. They are the same every time."""

import numpy as np

from engine.arrays import Ints
from engine.data.table import Table


def spread_sample(rows: Ints, size: int) -> Ints:
    """So many of the rows, or all if they are at most three times as many."""
    if len(rows) <= 3 * size:
        return rows
    # Steps of the golden ratio spread evenly with no period: every nth row could always be the same day of the week.
    return np.sort(rows[(np.arange(size) * (5**0.5 - 1) / 2 % 1 * len(rows)).astype(np.int64)])


def sampled(table: Table, rows: Ints, size: int) -> tuple[Table, Ints]:
    """A table and the sample's rows in it. A short table is not copied, which keeps what its columns have cached."""
    some = spread_sample(rows, size)
    return (table, some) if len(table) <= 3 * size else (table.take(some), np.arange(len(some)))
