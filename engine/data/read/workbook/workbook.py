"""The sheets of xlsx, xls and ods files, as grids of raw cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from io import BytesIO
from typing import Literal, Protocol
from zipfile import ZipFile

import numpy as np
import polars as pl

from engine.data.limits import check_shape
from engine.data.parse.raw import Grid, RawColumn, matches
from engine.data.read.workbook.marks import Marks
from engine.data.read.workbook.ods import scan_ods
from engine.data.read.workbook.xlsx import Xlsx
from engine.progress import checkpoint

_AS_NUMBERS_PRINT = r"^-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?$"
_ONLY_AS_TEXT = r"^-?[0-9.]+(,[0-9]+|\.[0-9][0-9]0)$"
"""Where some numbers are kept as such text, 1.234 may be text too."""


@dataclass(frozen=True)
class Sheet:
    grid: Grid = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)
    left: int = 0
    """The sheet's column at which the grid starts."""
    visible: bool = False


class Workbook(Protocol):
    sheets: tuple[str, ...]

    def sheet(self, name: str) -> Sheet: ...


def open_workbook(data: bytes) -> Workbook:
    """This and reading a sheet raise ValueError if the file is damaged."""
    return _ZippedBook(data) if data.startswith(b"PK") else _XlsBook(data)


class _ZippedBook:
    def __init__(self, data: bytes) -> None:
        import fastexcel  # noqa: PLC0415 - 5 ms of the launch

        archive, self._failure = ZipFile(BytesIO(data)), fastexcel.FastExcelError
        self._xlsx = Xlsx(archive) if "xl/workbook.xml" in archive.namelist() else None
        self._ods = scan_ods(archive) if "content.xml" in archive.namelist() else {}
        self._open, self._is_copy = fastexcel.read_excel, False
        try:
            self._reader = self._open(data)
        except self._failure as error:
            raise ValueError from error
        self.sheets = tuple(self._reader.sheet_names)

    def sheet(self, name: str) -> Sheet:
        try:
            return self._sheet(name)
        except self._failure as error:
            if self._xlsx and "Unsupported cell error" in str(error) and not self._is_copy:
                self._reader, self._is_copy = self._open(self._xlsx.with_errors_as_text()), True
                return self.sheet(name)
            raise ValueError from error

    def _sheet(self, name: str) -> Sheet:
        def load(kind: Literal["float", "boolean"]) -> pl.DataFrame:
            return self._reader.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

        marks, long_numbers = self._xlsx.scan(name) if self._xlsx else (self._ods.get(name, Marks()), True)
        loaded = self._reader.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        check_shape(loaded.height, loaded.width)
        if not loaded.width or not loaded.height:
            return Sheet()
        texts = loaded.to_polars()
        checkpoint(0.35)
        # Read as text, numbers are rounded to nine decimals; read as numbers, text such as 007 is converted.
        numbers = load("float") if long_numbers else texts.cast(pl.Float64, strict=False)
        checkpoint(0.7)
        stored = texts.select(pl.all().str.contains(_AS_NUMBERS_PRINT))
        others = pl.concat(cells.filter(~plain) for cells, plain in zip(texts, stored, strict=True))
        if others.str.contains(_ONLY_AS_TEXT).any():
            truths = load("boolean")  # Only true numbers have a truth value.
            stored = pl.DataFrame([plain & truth.is_not_null() for plain, truth in zip(stored, truths, strict=True)])
        grid = [_column(*views) for views in zip(texts, numbers, stored, strict=True)]
        return Sheet(grid, marks, loaded.selected_columns[0].absolute_index, loaded.visible == "visible")


class _XlsBook:
    def __init__(self, data: bytes) -> None:
        from engine.data.read.workbook.xls import Xls  # noqa: PLC0415 - 3 ms of the launch

        self._xls = Xls(data)
        self.sheets = tuple(self._xls.visible)

    def sheet(self, name: str) -> Sheet:
        columns, marks = self._xls.read(name)
        left = next((index for index, views in enumerate(columns) if any(map(pl.Series.count, views))), len(columns))
        plain_is_number = not any(texts.str.contains(_ONLY_AS_TEXT).any() for _numbers, texts in columns)
        grid = []
        for numbers, texts in columns[left:]:
            stored = numbers.is_not_null() | (texts.str.contains(_AS_NUMBERS_PRINT) & plain_is_number)
            large = numbers.set(numbers.abs() < 2**53, None).cast(pl.String)
            grid.append(
                _column(texts.fill_null(large), numbers.fill_null(texts.cast(pl.Float64, strict=False)), stored)
            )
        return Sheet(grid, marks, left, self._xls.visible[name])


def _column(texts: pl.Series, numbers: pl.Series, stored: pl.Series) -> RawColumn:
    values = numbers.to_numpy()
    is_number = matches(stored) & (np.abs(values) < 2**53)
    rest = RawColumn.of(texts.filter(~is_number))
    # Dates arrive with a time, and times with a date.
    shown = rest.texts.str.replace(r"^1899-12-3[01] ([0-9:.]+)$|^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "${1}${2}")
    shown = shown.str.replace_all("_x000D_", "", literal=True)
    return RawColumn(np.where(is_number, values, np.nan), np.flatnonzero(~is_number)[rest.rows], shown)
