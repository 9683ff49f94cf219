"""The sheets of xlsx, xls and ods files, as grids of raw cells."""

from __future__ import annotations

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import polars as pl

from engine.data.limits import check_shape
from engine.data.parse.raw import Grid, RawColumn, matches
from engine.data.read.workbook.extent import check_ods, check_xlsx_sheet, sheet_parts
from engine.progress import checkpoint

_AS_NUMBERS_PRINT = r"^-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?$"


class Workbook:
    def __init__(self, data: bytes) -> None:
        import fastexcel  # noqa: PLC0415 - 5 ms of the launch

        self._archive = ZipFile(BytesIO(data)) if data.startswith(b"PK") else None
        self._parts = sheet_parts(self._archive) if self._archive else {}
        if self._archive and "content.xml" in self._archive.namelist():
            check_ods(self._archive)
        self._reader = fastexcel.read_excel(data)
        self.sheets = tuple(self._reader.sheet_names)

    def grid(self, sheet: str) -> tuple[Grid, bool]:
        """A sheet's cells, and whether the sheet is visible."""
        if self._archive and sheet in self._parts:
            check_xlsx_sheet(self._archive, self._parts[sheet], sheet)
        loaded = self._reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        check_shape(loaded.height, loaded.width)
        if not loaded.width or not loaded.height:
            return [], False
        texts = loaded.to_polars()
        checkpoint(0.35)
        # Read as text, numbers are rounded to nine decimals; read as numbers, text such as 007 is converted.
        numbers = self._reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float").to_polars()
        checkpoint(0.7)
        stored = texts.select(pl.all().str.contains(_AS_NUMBERS_PRINT))
        if texts.select(pl.any_horizontal(pl.all().str.contains(r"^-?[0-9.]+(,[0-9]+|\.[0-9][0-9]0)$")).any()).item():
            # Some numbers are kept as text here, so 1.234 may be text too. Only true numbers have a truth value.
            truths = self._reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
            stored = pl.DataFrame([plain & truth.is_not_null() for plain, truth in zip(stored, truths, strict=True)])
        return [_column(*views) for views in zip(texts, numbers, stored, strict=True)], loaded.visible == "visible"


def _column(texts: pl.Series, numbers: pl.Series, stored: pl.Series) -> RawColumn:
    values = numbers.to_numpy()
    is_number = matches(stored) & (np.abs(values) < 2**53)
    rest = RawColumn.of(texts.filter(~is_number))
    # Dates arrive with a time, and times with a date.
    shown = rest.texts.str.replace(r"^1899-12-3[01] ([0-9:.]+)$|^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "${1}${2}")
    shown = shown.str.replace_all("_x000D_", "", literal=True)
    return RawColumn(np.where(is_number, values, np.nan), np.flatnonzero(~is_number)[rest.rows], shown)
