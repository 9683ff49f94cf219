"""Cells as a file gives them, before anything is decided about their column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Texts

_NO_ROWS, _NO_TEXTS = np.empty(0, np.int64), pl.Series(dtype=pl.String)
SHORT_ROWS = 500
"""Up to here Python is quicker than polars, whose fixed cost for each call adds up over thousands of columns."""


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Text is held apart from numbers, so that a million plain numbers and one typo cost one string."""

    values: Floats
    """The cells that are numbers beyond question; NaN elsewhere."""
    rows: Ints
    """Where the other filled cells are, ascending."""
    texts: Texts
    """Those cells, none blank."""
    dated: bool = False
    """Whether the values are dates already, as an array of dates gives them."""

    @classmethod
    def of(cls, texts: Texts) -> RawColumn:
        stripped = texts.str.strip_chars()
        filled = matches(stripped != "")
        # A broadcast NaN takes no memory.
        values = np.broadcast_to(np.nan, len(texts))
        return cls(values, np.flatnonzero(filled), stripped if filled.all() else stripped.filter(filled))

    @classmethod
    def numeric(cls, values: Floats) -> RawColumn:
        return cls(values, _NO_ROWS, _NO_TEXTS)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_all_text(self) -> bool:
        return len(self.rows) == len(self) or (self.values.strides == (0,) and bool(np.isnan(self.values[0])))

    @property
    def numbers(self) -> Flags:
        return np.zeros(len(self), bool) if self.is_all_text else self.values == self.values

    @property
    def filled(self) -> Flags:
        flags = self.numbers
        flags[self.rows] = True
        return flags

    def where(self, pattern: str) -> Ints:
        """The rows whose text matches a regular expression."""
        return self.rows[matches(self.texts.str.contains(pattern))] if len(self.rows) else self.rows

    def take(self, rows: Ints) -> RawColumn:
        """The cells at the ascending positions `rows`."""
        if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
            start, stop = int(rows[0]), int(rows[-1]) + 1
            low, high = np.searchsorted(self.rows, [start, stop]).tolist()
            return RawColumn(self.values[start:stop], self.rows[low:high] - start, self.texts[low:high])
        mine = np.searchsorted(self.rows, rows)
        places = np.flatnonzero(np.append(self.rows, -1)[mine] == rows)
        return RawColumn(self.values[rows], places, self.texts.gather(mine[places]))

    def strings(self) -> list[str]:
        cells = [repr(value).removesuffix(".0") if value == value else "" for value in self.values.tolist()]
        for row, text in zip(self.rows.tolist(), self.texts.to_list(), strict=True):
            cells[row] = text
        return cells


Grid = list[RawColumn]
Row = list[str]


def grid_of(rows: Sequence[Row]) -> Grid:
    grid = []
    for cells in zip_longest(*rows, fillvalue=""):
        texts = list(map(str.strip, cells))
        filled = np.flatnonzero(np.fromiter(map(bool, texts), bool, len(texts)))
        blank = np.broadcast_to(np.nan, len(texts))
        grid.append(RawColumn(blank, filled, pl.Series(list(filter(None, texts)), dtype=pl.String)))
    return grid


def rows_of(grid: Grid, rows: Ints) -> list[Row]:
    """A few rows, at ascending positions, as text."""
    return [list(row) for row in zip(*(column.take(rows).strings() for column in grid), strict=True)]


def matches(answers: pl.Series) -> Flags:
    """A Boolean series as an array, with False for null."""
    return (answers.fill_null(False) if answers.has_nulls() else answers).to_numpy(writable=True)


def scattered(texts: Texts, rows: Ints, length: int) -> Texts:
    """`length` blank cells, with `texts` at the ascending positions `rows`."""
    if len(rows) == length:
        return texts
    if length <= SHORT_ROWS:
        cells = np.full(length, None)
        cells[rows] = texts.to_list()
        return pl.Series(cells.tolist(), dtype=pl.String)
    source = np.full(length, len(texts))
    source[rows] = np.arange(len(rows))
    return pl.concat([texts, texts.clear(1)]).gather(source)
