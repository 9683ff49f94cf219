"""The cells and marks of an xls sheet. The reader tells of merges and errors; what is hidden is in the records."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from io import BytesIO
from struct import unpack_from
from typing import Any

import numpy as np
import polars as pl
from olefile import OleFileIO
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from engine.data.parse.raw import scattered
from engine.data.read.workbook.marks import Marks, Range, duration_text, error_text

_NUMBER_OR_BLANK = {float, int, type(None)}
_BOUNDSHEET, _ROW, _COLINFO, _FILTERMODE, _EOF = 0x85, 0x208, 0x7D, 0x9B, 0x0A
"""Types of record, as [MS-XLS] numbers them. A record is its type, its size and so many bytes."""


class Xls:
    def __init__(self, data: bytes) -> None:
        try:
            self._book = CalamineWorkbook.from_filelike(BytesIO(data))
            with OleFileIO(BytesIO(data)) as storage:
                self._stream = storage.openstream("Workbook" if storage.exists("Workbook") else "Book").read()
        except (CalamineError, OSError) as error:
            raise ValueError from error
        self.visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in self._book.sheets_metadata}
        starts = (unpack_from("<I", self._stream, place)[0] for _kind, place in self._records(0, {_BOUNDSHEET}))
        self._starts = dict(zip(self.visible, starts, strict=False))

    def read(self, name: str) -> tuple[list[tuple[pl.Series, pl.Series]], Marks]:
        """From column A on: each column's numbers, and its other cells as text."""
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        columns = [_numbers_and_texts(cells) for cells in zip(*rows, strict=True)]
        return columns, self._marks(name, [Range(*first, *last) for first, last in sheet.merged_cell_ranges])

    def _marks(self, name: str, merges: list[Range]) -> Marks:
        """While a sheet's filter has a condition, all its hidden rows count as filtered."""
        marks, is_filtered, hidden = Marks(merges), False, []
        for kind, place in self._records(self._starts[name], {_ROW, _COLINFO, _FILTERMODE}):
            if kind == _ROW:
                row, flags = unpack_from("<H10xB", self._stream, place)
                if flags & 0x20:
                    hidden.append(row)
            elif kind == _COLINFO:
                first, last, width, flags = unpack_from("<3H2xB", self._stream, place)
                if flags & 1 or not width:
                    marks.hidden_columns.update(range(first, last + 1))
            else:
                is_filtered = True
        (marks.filtered_rows if is_filtered else marks.hidden_rows).extend(hidden)
        return marks

    def _records(self, start: int, wanted: set[int]) -> Iterator[tuple[int, int]]:
        """The type of each wanted record, and where its bytes begin, from `start` to the end of that sheet."""
        stream, kind = self._stream, 0
        while kind != _EOF:
            kind, size = unpack_from("<HH", stream, start)
            if kind in wanted:
                yield kind, start + 4
            start += 4 + size


def _numbers_and_texts(cells: tuple[Any, ...]) -> tuple[pl.Series, pl.Series]:
    kinds = set(map(type, cells))
    if {time, datetime} <= kinds:
        cells = tuple(map(_past_midnight, cells))
    if kinds <= {str, type(None)}:
        return pl.Series(dtype=pl.Float64).clear(len(cells)), pl.Series(cells, dtype=pl.String)
    others = [row for row, cell in enumerate(cells) if type(cell) not in _NUMBER_OR_BLANK]
    numbers, texts = list(cells), pl.Series([_text(cells[row]) for row in others], dtype=pl.String)
    for row in others:
        numbers[row] = None
    return pl.Series(numbers, dtype=pl.Float64), scattered(texts, np.array(others, np.int64), len(cells))


def _past_midnight(cell: Any) -> Any:
    """Among times of day, 25:00 arrives as one o'clock on the first day of 1900."""
    return cell - datetime(1899, 12, 31) if isinstance(cell, datetime) and cell < datetime(1900, 3, 1) else cell


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        return error_text(cell.value)
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond)
    if isinstance(cell, timedelta):
        return duration_text(cell / timedelta(1))
    return str(cell) if isinstance(cell, date) else str(cell).lower()
