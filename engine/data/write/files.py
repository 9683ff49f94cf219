"""Tables into files that other programs read. Text stays text in all of them."""

from __future__ import annotations

import codecs
import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from engine.arrays import Floats
from engine.atomic_write import replacing
from engine.data.column import Column, Convention, Texts, as_texts, plain_texts
from engine.data.column_summary import suitable_decimals
from engine.data.formula_escape import escape_formulas
from engine.data.parse.cells import unreadable
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

_BLOCK_CELLS = 200_000
_EXCEL_ROWS, _EXCEL_TEXT = 1_048_575, 32_767
_COLUMNS_IN_VIEW = 6
_FIRST_EXCEL_DATE = 61
"""Before 1900-03-01 Excel's calendar is a day off, or has no dates at all."""


def write_csv(columns: Sequence[Column], path: Path, header: bool = True, as_typed: bool = False) -> None:
    """Plain values, or the cells as typed, in UTF-8, with the byte order mark (BOM) that Excel needs."""

    def lines(texts: Sequence[Texts]) -> bytes:
        return delimited_lines(texts, ",", "\r\n").encode()

    rows = len(columns[0]) if columns else 0
    size = max(1, _BLOCK_CELLS // max(1, len(columns)))
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)
        if header:
            file.write(lines([escape_formulas(as_texts([column.name])) for column in columns]))
        for start in range(0, rows, size):
            checkpoint(start / rows)
            block = np.arange(start, min(start + size, rows))
            file.write(lines([csv_cells(column.take(block), as_typed) for column in columns]))


def delimited_lines(columns: Sequence[Texts], separator: str, newline: str) -> str:
    frame = pl.DataFrame({str(index): cells for index, cells in enumerate(columns)})
    return frame.write_csv(include_header=False, separator=separator, line_terminator=newline)


def number_lines(rows: Floats, form: str) -> Iterator[str]:
    """Blocks of lines, each `form` with a row's numbers for its {}. A loop in Python would starve the window."""
    size = max(1, _BLOCK_CELLS // rows.shape[1])
    line = pl.format(form, pl.concat_str(pl.all().cast(pl.String), separator=", "))
    for start in range(0, len(rows), size):
        checkpoint(start / len(rows))
        yield pl.DataFrame(rows[start : start + size], orient="row").select(line.str.join("\n")).item()


def csv_cells(column: Column, as_typed: bool) -> Texts:
    values = column.texts() if as_typed or column.doubt else plain_texts(column.values, column.kind, Convention())
    if column.typed is None:
        return values
    texts = escape_formulas(column.typed)
    if column.kind == "number":  # A code such as -999 has no value, but is no formula either.
        texts = column.typed.zip_with(column.typed.str.contains(r"^-[0-9][0-9.,]*$").fill_null(False), texts)
    return values.zip_with(pl.Series(np.isfinite(column.values)), texts)


def write_npz(columns: Sequence[Column], path: Path) -> None:
    """An array for each column: floats, or strings where floats would lose something."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for index, column in enumerate(columns):
            checkpoint(index / len(columns))
            plain = column.kind == "number" and not column.doubt and not unreadable(column).any()
            array = column.values if plain else np.array(column.texts().fill_null("").to_list(), str)
            with archive.open(f"{column.name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def result_formats(results: Sequence[Column], probabilities: bool) -> dict[str, str]:
    """Excel's number formats, by name, for results in the units of the first. The cells keep their full values."""
    decimals = suitable_decimals(results[0].values)
    amount = "0.0000E+00" if decimals is None else ("#,##0." + "0" * decimals).rstrip(".")
    return {column.name: "0.0%" if probabilities else amount for column in results}


def write_xlsx(
    columns: Sequence[Column],
    path: Path,
    summary: Sequence[Sequence[str | float]] = (),
    formats: Mapping[str, str] | None = None,
) -> None:
    """The rows of any `summary` go on a second sheet. The sheet opens with the columns that have `formats` in view."""
    import xlsxwriter  # noqa: PLC0415 - 18 ms of the launch

    rows = len(columns[0]) if columns else 0
    longest = max(
        (column.typed.str.len_chars().max() or 0 for column in columns if column.typed is not None), default=0
    )
    if rows > _EXCEL_ROWS or longest > _EXCEL_TEXT:  # type: ignore[operator]
        message = _("An Excel sheet holds {rows:,} rows, and {length:,} characters a cell. Export CSV instead.")
        raise Refusal("not_saved", message.format(rows=_EXCEL_ROWS, length=_EXCEL_TEXT))
    content, formats = io.BytesIO(), formats or {}
    with replacing(path) as file:
        with xlsxwriter.Workbook(content, {"constant_memory": True, "use_zip64": True}) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            first = next((index for index, column in enumerate(columns) if column.name in formats), 0)
            sheet.freeze_panes(*((1, 0) if first < _COLUMNS_IN_VIEW else (1, 1, 1, first - 3)))
            if rows:
                sheet.autofilter(0, 0, rows, len(columns) - 1)
            for index, column in enumerate(columns):
                pattern = formats.get(column.name)
                if column.kind == "date":
                    pattern = "yyyy-mm-dd hh:mm:ss" if (column.values % 1 > 0).any() else "yyyy-mm-dd"
                style = book.add_format({"num_format": pattern}) if pattern else None
                texts = column.head(100).listed() if column.kind == "text" else []
                width = max(len(text.encode()) + 2 for text in (column.name + "  ", pattern or "", "0" * 10, *texts))
                sheet.set_column(index, index, min(40, width), style)
                sheet.write_string(0, index, column.name, bold)
            size = max(16, 4000 // max(1, len(columns)))
            for start in range(0, rows, size):
                checkpoint(start / rows)
                block = np.arange(start, min(start + size, rows))
                for row, cells in enumerate(
                    zip(*(_excel_cells(c.take(block)) for c in columns), strict=True), start + 1
                ):
                    for index, cell in enumerate(cells):
                        if cell is not None:
                            (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, index, cell)
            if summary:
                sheet = book.add_worksheet(_("Summary"))
                sheet.set_column(0, max(map(len, summary)), 20)
                for row, line in enumerate(summary):
                    for index, cell in enumerate(line):
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, index, cell)
        file.write(content.getbuffer())


def _excel_cells(column: Column) -> list[float | str | None]:
    least = np.inf if column.doubt else _FIRST_EXCEL_DATE if column.kind == "date" else -np.inf
    return [
        value if value >= least else text or None
        for value, text in zip(column.values.tolist(), column.listed(), strict=True)
    ]
