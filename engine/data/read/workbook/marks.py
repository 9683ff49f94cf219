"""Marks: a sheet's merges, hidden rows and columns, uncalculated formulas, times and errors. Places count from 0."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from engine.data.levels import SPREADSHEET_ERRORS
from engine.data.parse.numbers import is_missing
from engine.data.parse.raw import Grid, RawColumn, scattered

Cells = defaultdict[int, dict[int, float | str]]
"""Contents by column and row. NaN is a blank."""


class Range(NamedTuple):
    """The ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Marks:
    merges: list[Range] = field(default_factory=list)
    filtered_rows: list[int] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    """Hidden by hand or in an outline."""
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: list[Range] = field(default_factory=list)
    texts: Cells = field(default_factory=lambda: defaultdict(dict))
    """Times, durations and errors, which the reader drops or takes for dates."""


def duration_text(days: float) -> str:
    """Such as 25:00:00, to the microsecond."""
    seconds, fraction = divmod(round(abs(days) * 86_400e6), 10**6)
    text = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}" + f".{fraction:06}".rstrip(".0")
    return "-" + text if days < 0 else text


def error_text(shown: str) -> str:
    """Programs translate their errors, and add new ones."""
    return shown if shown in SPREADSHEET_ERRORS and is_missing(shown) else "#ERROR!"


def with_cells(grid: Grid, cells: Cells) -> Grid:
    """Cells outside the grid are ignored."""
    return [_replaced(column, cells[index]) if cells.get(index) else column for index, column in enumerate(grid)]


def _replaced(column: RawColumn, cells: dict[int, float | str]) -> RawColumn:
    rows = sorted(row for row in cells if row < len(column))
    contents = [cells[row] for row in rows]
    values = np.array(column.values)
    values[rows] = [np.nan if isinstance(cell, str) else cell for cell in contents]
    new = pl.Series([cell if isinstance(cell, str) else "" for cell in contents], dtype=pl.String)
    old = scattered(column.texts, column.rows, len(column))
    rest = RawColumn.of(scattered(new, np.array(rows, np.int64), len(column)).fill_null(old))
    return RawColumn(values, rest.rows, rest.texts)


def blanks(grid: Grid, ranges: list[Range]) -> Cells:
    cells: Cells = defaultdict(dict)
    for top, left, bottom, right in ranges:
        for index in range(left, min(right + 1, len(grid))):
            cells[index] |= dict.fromkeys(range(top, min(bottom + 1, len(grid[0]))), np.nan)
    return cells


def merged_cells(grid: Grid, merges: list[Range]) -> Cells:
    """The cells that merged ranges cover, each with the content of its range."""
    cells: Cells = defaultdict(dict)
    for (top, left, bottom, _right), columns in _spread(grid, merges) if merges else ():
        source = grid[left]
        content = source.values[top]
        if np.isnan(content):
            content = source.texts[int(np.searchsorted(source.rows, top))]
        for index in columns:
            if rows := range(top + (index == left), min(bottom + 1, len(source))):
                cells[index] |= dict.fromkeys(rows, content)
    return cells


def _spread(grid: Grid, merges: list[Range]) -> Iterator[tuple[Range, list[int]]]:
    """Each range with the columns that it fills. Merging that only makes room, as for a title, fills none."""
    filled = [column.filled for column in grid]
    in_row = np.sum(filled, axis=0)
    has_number = np.any([column.numbers for column in grid], axis=0)
    # A column with no cell of its own beside others only widens its neighbour.
    in_use = [bool((flags & (in_row > 1)).any()) for flags in filled]
    first = in_use.index(True) if any(in_use) else 0
    start = int(np.argmax(in_row > 0))
    for merge in merges:
        top, left, bottom, right = merge
        if left >= len(grid) or top >= len(in_row) or not filled[left][top] or in_row[top : bottom + 1].sum() < 2:
            continue
        is_heading = left <= first and not (has_number[top] and top > start)
        others = range(left + 1, 0 if is_heading else min(right + 1, len(grid)))
        yield merge, [left, *(index for index in others if in_use[index])]
