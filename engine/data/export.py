"""Tables into files that other programs read. Text stays text in all of them."""

from __future__ import annotations

import codecs
import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from engine.atomic import replacing
from engine.data.cells import unreadable
from engine.data.column import Column, Convention, Texts, as_texts, plain_texts
from engine.data.files import ReadOptions
from engine.data.guarding import guarded
from engine.language import _
from engine.problems import Refusal
from engine.progress import checkpoint

_BLOCK_CELLS = 200_000
_EXCEL_ROWS, _EXCEL_TEXT = 1_048_575, 32_767
_FIRST_EXCEL_DATE = 61
"""Before 1900-03-01 Excel's calendar is a day off, or has no dates at all."""


def write_csv(columns: Sequence[Column], path: Path, header: bool = True, like: ReadOptions | None = None) -> None:
    """Plain values in UTF-8 with the mark that Excel needs or, given `like`, the cells as typed in that dialect."""
    encoding, newline = _manner_of(path, like.encoding or "utf-8") if like else ("utf-8-sig", "\r\n")
    separator, encoder = (like and like.separator) or ",", codecs.getincrementalencoder(encoding)()

    def lines(texts: Sequence[Texts]) -> bytes:
        try:
            return encoder.encode(delimited_lines(texts, separator, newline))
        except UnicodeEncodeError as error:
            message = _("The file's encoding, {encoding}, cannot hold “{text}”. Use Save As, which writes UTF-8.")
            text = error.object[error.start : error.end]
            raise Refusal("not_saved", message.format(encoding=encoding, text=text)) from error

    rows = len(columns[0]) if columns else 0
    size = max(1, _BLOCK_CELLS // max(1, len(columns)))
    with replacing(path) as file:
        if header:
            file.write(lines([guarded(as_texts([column.name])) for column in columns]))
        for start in range(0, rows, size):
            checkpoint(start / rows)
            block = np.arange(start, min(start + size, rows))
            file.write(lines([_cells(column.take(block), as_typed=like is not None) for column in columns]))


def delimited_lines(columns: Sequence[Texts], separator: str, newline: str) -> str:
    frame = pl.DataFrame({str(index): cells for index, cells in enumerate(columns)})
    return frame.write_csv(include_header=False, separator=separator, line_terminator=newline)


def _manner_of(path: Path, encoding: str) -> tuple[str, str]:
    """The encoding with the byte order mark, and the line ending, that a file has now."""
    start = b""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(65_536)
    if codecs.lookup(encoding).name.startswith("utf-8"):
        encoding = "utf-8-sig" if start.startswith(codecs.BOM_UTF8) else "utf-8"
    return encoding, "\r\n" if b"\r" in start else "\n"


def writes_as_typed(columns: Sequence[Column]) -> bool:
    """Whether no name or cell would gain an apostrophe in a CSV file."""
    texts = [column.typed.filter(np.isnan(column.values)) for column in columns if column.typed is not None]
    signed = (cells.filter(cells.str.head(1).is_in(list("'=+-@"))) for cells in texts)  # The window waits for this.
    return all(guarded(cells).equals(cells) for cells in [as_texts([column.name for column in columns]), *signed])


def _cells(column: Column, as_typed: bool) -> Texts:
    values = column.texts() if as_typed or column.doubt else plain_texts(column.values, column.kind, Convention())
    if column.typed is None:
        return values
    return values.zip_with(pl.Series(np.isfinite(column.values)), guarded(column.typed))


def write_npz(columns: Sequence[Column], path: Path) -> None:
    """An array for each column: floats, or strings where floats would lose something."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for index, column in enumerate(columns):
            checkpoint(index / len(columns))
            plain = column.kind == "number" and not column.doubt and not unreadable(column).any()
            array = column.values if plain else np.array(column.texts().fill_null("").to_list(), str)
            with archive.open(f"{column.name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def write_xlsx(columns: Sequence[Column], path: Path) -> None:
    import xlsxwriter

    rows = len(columns[0]) if columns else 0
    longest = max(
        (column.typed.str.len_chars().max() or 0 for column in columns if column.typed is not None), default=0
    )
    if rows > _EXCEL_ROWS or longest > _EXCEL_TEXT:  # type: ignore[operator]
        message = _("An Excel sheet holds {rows:,} rows, and {length:,} characters a cell. Export CSV instead.")
        raise Refusal("not_saved", message.format(rows=_EXCEL_ROWS, length=_EXCEL_TEXT))
    content = io.BytesIO()
    with replacing(path) as file:
        with xlsxwriter.Workbook(content, {"constant_memory": True, "use_zip64": True}) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            for index, column in enumerate(columns):
                pattern = "yyyy-mm-dd hh:mm:ss" if (column.values % 1 > 0).any() else "yyyy-mm-dd"
                style = book.add_format({"num_format": pattern}) if column.kind == "date" else None
                sheet.set_column(index, index, min(40, max(len(pattern) + 2, len(column.name.encode()) + 2)), style)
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
        file.write(content.getbuffer())


def _excel_cells(column: Column) -> list[float | str | None]:
    least = np.inf if column.doubt else _FIRST_EXCEL_DATE if column.kind == "date" else -np.inf
    return [
        value if value >= least else text or None
        for value, text in zip(column.values.tolist(), column.listed(), strict=True)
    ]
