"""Files and clipboard text into tables. A file's first bytes say its format, whatever it is called."""

from __future__ import annotations

import io
import stat
import zlib
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import polars as pl

from engine.data.column import Texts, as_texts
from engine.data.limits import check_archive, check_size
from engine.data.read import notes
from engine.data.read.grid_to_table import AUTODETECT, Reading, ReadOptions, no_table, read_grid, read_named
from engine.data.read.numpy_parquet import read_npy, read_npz, read_parquet
from engine.data.read.text.delimited import not_text, read_delimited, records
from engine.data.read.text.delimited_fast import Plan
from engine.data.read.workbook.workbook import Workbook
from engine.problems import Refusal, cause_of, is_panic
from engine.text.format import listing, quoted
from engine.text.translation import _

__all__ = ["AUTODETECT", "SUFFIXES", "ReadOptions", "Reading", "read_file", "read_stream", "read_text", "split_block"]

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npz", ".npy")

_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ParseError, ValueError, RuntimeError, pl.exceptions.PolarsError)


def read_file(path: Path, options: ReadOptions = AUTODETECT) -> Reading:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("unreadable_file", _("“{name}” is a folder or a device. Choose a file.").format(name=path))
        check_size(status.st_size)
        with path.open("rb") as file:
            start = file.read(8)
            file.seek(0)
            if start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x93NUMPY")):
                return _read_binary(path, start, options)
            return read_stream(file, options)
    except FileNotFoundError as error:
        raise Refusal("missing_file", _("There is no file “{name}”.").format(name=path)) from error
    except OSError as error:
        message = _("“{name}” cannot be read: {cause}.").format(name=path, cause=cause_of(error))
        raise Refusal("unreadable_file", message) from error
    except MemoryError as error:
        message = _("There is not enough memory for “{name}”. Save a part of it.").format(name=path.name)
        raise Refusal("too_big", message) from error


def read_text(text: str, options: ReadOptions = AUTODETECT) -> Reading:
    """Text from the clipboard as a new table."""
    return read_stream(io.BytesIO(text.encode(errors="replace")), replace(options, encoding="utf_8"))


def split_block(block: bytes) -> list[Texts]:
    """A block copied from a spreadsheet, in UTF-8, as columns of raw cells."""
    width = block.partition(b"\n")[0].count(b"\t") + 1
    if block and b'"' not in block and (columns := Plan("\t", (pl.String,) * width).texts(block)):
        return columns
    rows = [row or [""] for row in records(block.decode(errors="replace"), "\t", trim=False)]
    return [as_texts(cells) for cells in zip_longest(*rows)]


def read_stream(file: BinaryIO, options: ReadOptions) -> Reading:
    """Delimited or aligned text."""
    if options.separator is not None and (len(options.separator) > 1 or options.separator in ('"', "\r", "\n")):
        raise Refusal("bad_option", _("The separator must be one character, such as a comma or a tab."))
    try:
        b" ".decode(options.encoding or "utf_8", "ignore")
    except (LookupError, ValueError) as error:
        message = _("There is no encoding “{encoding}”. The usual ones are utf-8, utf-16, cp932 and cp1252.")
        raise Refusal("bad_option", message.format(encoding=options.encoding)) from error
    try:
        return _read_lines(file, options, compact=True)
    except UnicodeError as error:
        message = _("Not all of the file is text in one encoding, or in the one chosen. Choose another (--encoding).")
        raise Refusal("wrong_encoding", message) from error


def _read_lines(file: BinaryIO, options: ReadOptions, compact: bool) -> Reading:
    text = read_delimited(file, options.encoding, options.separator, compact)
    used = replace(options, encoding=text.encoding, separator=text.separator, sheet=None)
    reading = read_grid(text.grid, used, text.fields)
    assert reading.layout is not None
    columns = reading.table.columns
    # Rarely, the rest of the file shows that the spelling of cells taken as plain numbers did matter.
    if not all(map(text.plan.holds_for, reading.layout.places, columns)):
        return _read_lines(file, options, compact=False)
    return replace(reading, problems=(*notes.on_encoding(text.encoding, columns), *reading.problems))


def _read_binary(path: Path, start: bytes, options: ReadOptions) -> Reading:
    try:
        if start.startswith(b"PAR1"):
            return read_named(*read_parquet(path), options)
        if start.startswith(b"\x93"):
            return read_named(*read_npy(path), options)
        if start.startswith(b"PK"):
            with ZipFile(path) as archive:
                check_archive(archive)
                names = archive.namelist()
                if not names or any(name.endswith(".npy") for name in names):
                    return read_named(*read_npz(archive), options)
                if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
                    raise not_text()
        return _read_workbook(path, options)
    except BaseException as error:
        if isinstance(error, _DAMAGE) or is_panic(error):
            raise _damaged(path) from error
        raise


def _damaged(path: Path) -> Refusal:
    message = _("“{name}” is damaged or has a password. Open it in the program that made it and save it again.")
    return Refusal("damaged_file", message.format(name=path.name))


def _read_workbook(path: Path, options: ReadOptions) -> Reading:
    import fastexcel  # noqa: PLC0415 - 5 ms of the launch

    try:
        book = Workbook(path.read_bytes())
        if options.sheet is not None and options.sheet not in book.sheets:
            message = _("There is no sheet “{name}”. The sheets are {names}.")
            raise Refusal("unknown_sheet", message.format(name=options.sheet, names=listing(quoted(book.sheets), 20)))
        reading = _best_sheet(book, replace(options, encoding=None, separator=None))
    except fastexcel.FastExcelError as error:
        raise _damaged(path) from error
    if len(book.sheets) > 1:
        message = _("Read the sheet “{name}”, one of {count}.").format(
            name=reading.options.sheet, count=len(book.sheets)
        )
        reading = replace(reading, problems=(notes.note("sheet", message), *reading.problems))
    return replace(reading, sheets=book.sheets)


def _best_sheet(book: Workbook, options: ReadOptions) -> Reading:
    """The first visible sheet with something to fit or, failing that, the one with the most values."""
    found: list[tuple[bool, int, Reading]] = []
    refusal = no_table()
    for sheet in book.sheets if options.sheet is None else [options.sheet]:
        grid, visible = book.grid(sheet)
        try:
            reading = read_grid(grid, replace(options, sheet=sheet))
        except Refusal as error:
            refusal = error
            continue
        counts = [column.count for column in reading.table.columns if column.kind != "text"]
        if visible and sum(count > 2 for count in counts) > 1:
            return reading
        found.append((visible, sum(counts), reading))
    if not found:
        raise refusal
    return max(found, key=lambda candidate: candidate[:2])[2]
