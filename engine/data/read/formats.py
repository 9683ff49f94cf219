"""Files and clipboard text into tables. A file's first bytes say its format, whatever it is called."""

from __future__ import annotations

import io
import re
import stat
import struct
import zlib
from dataclasses import replace
from gzip import BadGzipFile, GzipFile
from itertools import zip_longest
from pathlib import Path
from typing import IO, BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import polars as pl

from engine.data.column import Texts, as_texts
from engine.data.limits import check_archive, check_size
from engine.data.read import notes
from engine.data.read.grid_to_table import AUTODETECT, Reading, ReadOptions, read_grid, read_named
from engine.data.read.layout.layout_notes import on_stray_quotes
from engine.data.read.numpy_files import read_npy, read_npz
from engine.data.read.other_formats import HEAD_BYTES, other_format, refuse_other_archive, refuse_other_format
from engine.data.read.packed import table_members, unpacked
from engine.data.read.text.delimited import not_text, read_delimited, records
from engine.data.read.text.delimited_fast import Plan
from engine.problems import Refusal, is_panic, unreadable
from engine.text.option_names import with_options
from engine.text.translation import _

__all__ = ["AUTODETECT", "SUFFIXES", "ReadOptions", "Reading", "read_file", "read_stream", "read_text", "split_block"]

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_TABLE_SUFFIXES = (*_TEXT_SUFFIXES, *_WORKBOOK_SUFFIXES, ".parquet", ".npz", ".npy", ".dta", ".sav", ".zsav")
SUFFIXES = (*_TABLE_SUFFIXES, ".gz", ".zip")

_ZIP, _GZIP, _XLS = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b\x08", b"\xd0\xcf\x11\xe0"
_PARQUET, _NPY = b"PAR1\x15", b"\x93NUMPY"
_STATA_OR_SPSS = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01|\$FL[23]@")
"""Before Stata 13, a file starts with its version and byte order."""
_DAMAGE = (BadZipFile, BadGzipFile, zlib.error, EOFError, KeyError, ParseError, ValueError, RuntimeError, struct.error)


def read_file(path: Path, options: ReadOptions = AUTODETECT) -> Reading:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("unreadable_file", _("“{name}” is a folder or a device. Choose a file.").format(name=path))
        check_size(status.st_size)
        with path.open("rb") as file:
            return _read(file, path.name, options)
    except FileNotFoundError as error:
        raise Refusal("missing_file", _("There is no file “{name}”.").format(name=path)) from error
    except OSError as error:
        raise unreadable(path, error) from error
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
        message = with_options(
            _("Not all of the file is text in one encoding, or in the one chosen. Choose another (--encoding).")
        )
        raise Refusal("wrong_encoding", message) from error


def _read_lines(file: BinaryIO, options: ReadOptions, compact: bool) -> Reading:
    text = read_delimited(file, options.encoding, options.separator, compact, options.obey_quotes)
    used = replace(options, encoding=text.encoding, separator=text.separator, sheet=None)
    reading = read_grid(text.grid, used, text.fields, text.quoted)
    assert reading.layout is not None
    columns = reading.table.columns
    # Rarely, the rest of the file shows that the spelling of cells taken as plain numbers did matter.
    if not all(map(text.plan.holds_for, reading.layout.places, columns)):
        return _read_lines(file, options, compact=False)
    return replace(
        reading,
        problems=(*notes.on_encoding(text.encoding, columns), *on_stray_quotes(text.stray_lines), *reading.problems),
    )


def _read(file: BinaryIO, name: str, options: ReadOptions, is_unpacked: bool = False) -> Reading:
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if not head.startswith((*_ZIP, _GZIP, _XLS, _PARQUET, _NPY)) and not _STATA_OR_SPSS.match(head):
        refuse_other_format(head)
        return read_stream(file, options)
    try:
        return _read_binary(file, head, name, options, is_unpacked)
    except BaseException as error:
        if isinstance(error, (*_DAMAGE, pl.exceptions.PolarsError)) or is_panic(error):
            message = _("“{name}” is damaged or has a password. Open it in the program that made it and save it again.")
            raise Refusal("damaged_file", message.format(name=name)) from error
        raise


def _read_binary(file: BinaryIO, head: bytes, name: str, options: ReadOptions, is_unpacked: bool) -> Reading:
    from engine.data.read.parquet import read_parquet  # noqa: PLC0415 - 12 ms of the launch, for all three
    from engine.data.read.stata_spss import read_stata_or_spss  # noqa: PLC0415
    from engine.data.read.workbook.sheet_to_table import read_workbook  # noqa: PLC0415

    if head.startswith(_PARQUET):
        return read_parquet(file, options)
    if head.startswith(_NPY):
        return read_named(*read_npy(file), options)
    if head.startswith(_XLS):
        return read_workbook(file.read(), options)
    if head.startswith(_GZIP):
        if is_unpacked:
            raise _packed_twice()
        return _read_packed(GzipFile(fileobj=file), name, options)
    if not head.startswith(_ZIP):
        return read_stata_or_spss(file, options)
    with ZipFile(file) as archive:
        check_archive(archive)
        names = archive.namelist()
        if "content.xml" in names or any(member.startswith("xl/") for member in names):
            if "mimetype" in names and b"spreadsheet" not in archive.read("mimetype"):
                raise other_format("OpenDocument (odt, odp)")
            file.seek(0)
            return read_workbook(file.read(), options)
        if not names or any(member.endswith(".npy") for member in names):
            return read_named(*read_npz(archive), options)
        refuse_other_archive(names)
        if is_unpacked:
            raise _packed_twice()
        return _read_member(archive, options)


def _packed_twice() -> Refusal:
    return Refusal("not_a_table", _("The archive holds another archive. Unpack it first."))


def _read_packed(packed: IO[bytes] | GzipFile, name: str, options: ReadOptions) -> Reading:
    with unpacked(packed) as file:
        return replace(_read(file, name, options, is_unpacked=True), packed=True)


def _read_member(archive: ZipFile, options: ReadOptions) -> Reading:
    """Where a zip has several tables, they are chosen as a workbook's sheets are."""
    members = table_members(archive, _TABLE_SUFFIXES)
    if not members:
        raise not_text()
    name = options.sheet if options.sheet in members else members[0]
    inner = None if options.sheet in members else options.sheet
    reading = _read_packed(archive.open(name), name, replace(options, sheet=inner))
    if inner is not None and not reading.sheets:
        raise notes.unknown_sheet(inner, members)
    if len(members) == 1:
        return reading
    message = _("Read “{name}”, one of {count} files in the archive.").format(name=name, count=len(members))
    return replace(
        reading,
        options=replace(reading.options, sheet=inner or name),
        problems=(notes.note("sheet", message), *reading.problems),
        sheets=(*members, *(reading.sheets if name == members[0] else ())),
    )
