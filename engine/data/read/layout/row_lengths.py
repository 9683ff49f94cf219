"""Rows of text that have more or fewer cells than the header has names."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.parse.raw import Grid, RawColumn, rows_of
from engine.data.read.layout.header import Header

_NUMBER = r"^[^\p{L}]*\d"
_LEADING_DIGITS = re.compile(r"[^0-9]{0,3}[1-9][0-9]{0,2}")
_THOUSANDS = re.compile(r"[0-9]{3}(\.[0-9]+)?[^0-9]{0,3}")


@dataclass(frozen=True, eq=False)
class RowLengths:
    ragged: Flags
    """Rows that an unquoted separator, or a blank among spaces, may have shifted."""
    short_header: bool = False
    """Whether the header has no cell for a first column of row names."""
    split: tuple[int, ...] = ()
    """The columns whose numbers an unquoted comma may have cut in two."""
    unnamed_end: bool = False
    """Whether every row has a number after the last name."""


def row_lengths(
    cut: Grid, names: list[str], header: Header, fields: Ints, rows: Ints, separator: str | None, quoted: bool
) -> RowLengths:
    """`cut` holds the file's `rows`, and `fields` counts the cells of all its lines. `quoted` text quotes a comma."""
    usual = int(np.median(fields[rows[:1000]]))
    named = max((index + 1 for index, name in enumerate(names) if name), default=0)
    width = usual if header.main is None else max(named, int(fields[header.main]))
    ragged, longer = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    if len(cut) > width:
        longer = fields[rows] > width
    for place, column in enumerate(cut[named or width :], named or width):
        # Had the cells shifted, the last number would have come out at the end; words there are a remark.
        beyond = column.numbers
        beyond[column.where(_NUMBER if len(column.rows) and _holds_numbers(cut[(named or width) - 1]) else "")] = True
        ragged |= beyond & (longer | (place >= width))
    if separator == "," and usual == width and longer.any():
        # With its last cell blank, a shifted row has nothing beyond the names.
        for row in np.flatnonzero(longer & ~ragged)[:1000].tolist():
            cells = rows_of(cut, np.array([row]))[0]
            ragged[row] = not any(cells[width:]) and bool(_split_columns([cells], width)) and longer.mean() < 0.2
    shifted = rows_of(cut, np.flatnonzero(ragged)[:50]) if separator == "," and ragged.any() else []
    split = _split_columns(shifted, width)
    if header.main is not None and (quoted or not split) and _has_row_names(cut, header, fields[rows[:200]], width):
        return RowLengths(ragged & (fields[rows] > width + 1), short_header=True)
    if separator == " ":
        short = ~cut[min(width, len(cut)) - 1].filled & (fields[rows] < width)
        # Short rows at the very end lack only the target: they are rows to predict.
        ragged |= short & ~np.logical_and.accumulate(short[::-1])[::-1]
    if ragged.all() and (quoted or not split):
        return RowLengths(~ragged, unnamed_end=header.main is not None and bool(longer.all()))
    return RowLengths(ragged, split=split)


def _holds_numbers(column: RawColumn) -> bool:
    return bool(np.count_nonzero(column.numbers) + len(column.where(_NUMBER)) >= len(column.where(r"^\p{L}{3}")))


def _split_columns(rows: list[list[str]], width: int) -> tuple[int, ...]:
    """Where, in every one of the rows, a cell and the next could be one number with a thousands comma."""
    return tuple(
        index
        for index in range(min(width, len(rows[0]) - 1) if rows else 0)
        if all(_LEADING_DIGITS.fullmatch(row[index]) and _THOUSANDS.fullmatch(row[index + 1]) for row in rows)
    )


def _has_row_names(cut: Grid, header: Header, fields: Ints, width: int) -> bool:
    """R and pandas leave out the name of the column of row names, so that the header is one cell short."""
    if width >= len(cut) or np.mean(fields == width + 1) < 0.9 or cut[width].filled.mean() < 0.5:
        return False
    first = cut[0].take(np.arange(len(fields))).strings()
    counts = all(map(str.isdigit, first)) and first[0] in ("0", "1")
    return len(set(first)) == len(first) and (0 not in header.numeric or counts)
