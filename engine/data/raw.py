"""Cells as a file gives them, before anything is decided about their column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Texts, as_texts


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Text is held apart from numbers, so that a million plain numbers and one slip cost one string."""

    values: Floats
    """The cells that are numbers beyond question; NaN elsewhere."""
    rows: Ints
    """Where the other filled cells are, ascending."""
    texts: Texts
    """Those cells, none blank."""

    @classmethod
    def of(cls, texts: Texts, values: Floats | None = None) -> RawColumn:
        values = np.broadcast_to(np.nan, len(texts)) if values is None else values
        stripped = texts.str.strip_chars()
        filled = matches(stripped != "")
        return cls(values, np.flatnonzero(filled), stripped if filled.all() else stripped.filter(filled))

    @classmethod
    def numeric(cls, values: Floats) -> RawColumn:
        return cls(values, np.empty(0, np.int64), pl.Series(dtype=pl.String))

    @classmethod
    def joined(cls, parts: Sequence[RawColumn]) -> RawColumn:
        starts = np.cumsum([0, *map(len, parts)])
        rows = np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)])
        texts = pl.concat([part.texts for part in parts if len(part.rows)] or [parts[0].texts])
        return cls(np.concatenate([part.values for part in parts]), rows, texts)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def numbers(self) -> Flags:
        flags: Flags = self.values == self.values
        return flags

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
        _, places, mine = np.intersect1d(rows, self.rows, assume_unique=True, return_indices=True)
        return RawColumn(self.values[rows], places, self.texts.gather(mine))

    def strings(self) -> list[str]:
        cells = [repr(value).removesuffix(".0") if value == value else "" for value in self.values.tolist()]
        for row, text in zip(self.rows.tolist(), self.texts.to_list(), strict=True):
            cells[row] = text
        return cells


Grid = list[RawColumn]
Row = list[str]


def grid_of(rows: Sequence[Row]) -> Grid:
    return [RawColumn.of(as_texts(cells)) for cells in zip_longest(*rows)]


def rows_of(grid: Grid, rows: Ints) -> list[Row]:
    """A few rows, at ascending positions, as text."""
    return [list(row) for row in zip(*(column.take(rows).strings() for column in grid), strict=True)]


def matches(answers: pl.Series) -> Flags:
    """A test's answers for each cell, in which a blank cell says no."""
    return (answers.fill_null(False) if answers.has_nulls() else answers).to_numpy(writable=True)


def scattered(texts: Texts, rows: Ints, length: int) -> Texts:
    """`length` blank cells, with `texts` at the ascending positions `rows`."""
    if len(rows) == length:
        return texts
    source = np.full(length, len(texts))
    source[rows] = np.arange(len(rows))
    return pl.concat([texts, texts.clear(1)]).gather(source)
