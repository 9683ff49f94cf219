"""The sheets of xlsx, xls and ods files, as grids of raw cells."""

from __future__ import annotations

import re
from zipfile import ZipFile

import numpy as np
import polars as pl

from engine.data.limits import check_shape
from engine.data.raw import Grid, RawColumn, matches
from engine.progress import checkpoint

_AS_NUMBERS_PRINT = r"^-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?$"


class Workbook:
    def __init__(self, data: bytes) -> None:
        import fastexcel

        self._reader = fastexcel.read_excel(data)
        self.sheets = tuple(self._reader.sheet_names)

    def grid(self, sheet: str) -> tuple[Grid, bool]:
        """A sheet's cells, and whether the sheet is visible."""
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


def check_extents(archive: ZipFile) -> None:
    """One stray cell in a far corner makes a tiny file that would fill the memory with blanks."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                extent = re.search(rb'<dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"', sheet.read(4096))
            if extent:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                # Formatting alone can stretch a sheet sideways, so only the area counts here.
                if columns * int(extent[2]) > 200_000_000:
                    check_shape(int(extent[2]), columns)
