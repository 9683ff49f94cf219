"""Save replaces a data file only if opening it again gives the table, and untouched cells keep their text."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.atomic_write import replacing
from engine.data.column import Column, Texts
from engine.data.limits import check_size
from engine.data.parse.raw import matches
from engine.data.read.formats import AUTODETECT, Reading, read_file, read_stream
from engine.data.read.grid_to_table import Layout
from engine.data.read.layout.names import letters
from engine.data.table import Table
from engine.data.write.patch_text import Dialect, Patch
from engine.problems import Refusal, unreadable
from engine.project.project import Project
from engine.project.source import Opened, Source, check_unchanged, stamp_of, with_source_names
from engine.project.stored_source import with_file_names
from engine.text.translation import _

WOULD_DIFFER = "would_differ"
"""The code of a refusal to save work as a data file that would not give it back."""

_PIECE_BYTES = 2**20
_MILLISECOND = 1 / 86_400_000


def write_back(project: Project, origin: Opened, afresh: bool = False) -> Opened:
    """Put the table in the file that it came from. With `afresh`, whatever that holds now is replaced, not edited."""
    source, path = origin.source, origin.path
    assert source is not None and path is not None
    stamp = stamp_of(path) if afresh else source.stamp
    reading = origin.reading or _reloaded_reading(path, source)
    if _shape(project.table) != _shape(reading.table):
        raise Refusal(WOULD_DIFFER, _("The table has been reshaped, so the file's own layout would be lost."))
    if not reading.faithful or reading.layout is None:
        raise Refusal(WOULD_DIFFER, _("Its layout, or what it holds besides the table, would be lost."))
    check_unchanged(path, stamp)
    table, old, layout = _without_blank_end(project.table), reading.table, reading.layout
    header = reading.has_header or table.names != old.names
    content, encoding = _in_utf8(path, reading.options.encoding or "utf-8")
    original = None if afresh or origin.reading is None else origin.original
    content = original or content
    dialect = Dialect(reading.options.separator or ("," if len(table.columns) > 1 else ""), content)
    if afresh or not content:
        content = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) or encoding.startswith("utf-16") else b""
        old, layout = Table.of([]), Layout(None, 0, (), as_typed=layout.as_typed)
    written = io.BytesIO()
    try:
        for piece in Patch(old, layout, table, dialect, header).pieces(content):
            written.write(piece if encoding == "utf-8" else piece.decode().encode(encoding))
    except UnicodeEncodeError as error:
        message = _("Its encoding, {encoding}, cannot hold “{text}”.")
        text = error.object[error.start : error.end]
        raise Refusal(WOULD_DIFFER, message.format(encoding=encoding, text=text)) from error
    if any(table.find(column.id) is None for column in old.columns) or not np.isin(old.row_ids, table.row_ids).all():
        original = content
    del content
    check_size(written.tell())
    saved = _read_back(lambda: read_stream(written, AUTODETECT), table, header, layout.as_typed)
    with replacing(path) as file:
        file.write(written.getbuffer())
        check_unchanged(path, stamp)
    opened = _saved(project, path, saved, stamp_of(path))
    return replace(opened, reading=reading, original=original) if original else opened


def confirm_saved(project: Project, path: Path, header: bool = True) -> Opened:
    """The work as saved in a data file that was just exported. Refuses if that does not give the table back."""
    stamp, table = stamp_of(path), _without_blank_end(project.table)
    return _saved(project, path, _read_back(lambda: read_file(path), table, header, as_typed=False), stamp)


def _saved(project: Project, path: Path, reading: Reading, stamp: tuple[int, int] | None) -> Opened:
    source = Source.of(path, AUTODETECT, reading.table, stamp).noting(reading)
    if not reading.has_header:
        source = replace(source, names={id: letters(index) for index, id in enumerate(source.names)})
    return Opened(with_source_names(project, source), path, source, reading)


def _reloaded_reading(path: Path, source: Source) -> Reading:
    """The file read again, as after Reload or a recovery, with the ids that its columns have in the table."""
    reading = read_file(path, source.options)
    ids = {name: id for id, name in with_file_names(source, reading.table.names).names.items()}
    columns = tuple(replace(column, id=ids.get(column.name, -1)) for column in reading.table.columns)
    return replace(reading, table=replace(reading.table, columns=columns))


def _in_utf8(path: Path, encoding: str) -> tuple[bytes, str]:
    """A file's text with any BOM, empty if the file has gone; and the encoding that writes it as it was."""
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    try:
        content = path.read_bytes() if path.exists() else b""
        if encoding == "utf-16":
            encoding += "-be" if content.startswith(codecs.BOM_UTF16_BE) else "-le"
        if encoding != "utf-8":  # In one piece, it would keep the window's thread waiting.
            pieces = (content[start : start + _PIECE_BYTES] for start in range(0, len(content), _PIECE_BYTES))
            content = b"".join(text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))
    except OSError as error:
        raise unreadable(path, error) from error
    return content, encoding


def _shape(table: Table) -> list[tuple[str, str | None]]:
    steps = table.reshaping.steps if table.reshaping else []
    return [(step.how, step.totalling.every if step.totalling else None) for step in steps]


def _without_blank_end(table: Table) -> Table:
    """Blank rows at the end are room to type in, which a file need not keep."""
    filled = np.zeros(len(table), bool)
    for column in table.columns:
        filled |= column.filled
        if filled[-1:].all():
            return table
    return table.head(int(np.flatnonzero(filled).max(initial=-1)) + 1)


def _read_back(read: Callable[[], Reading], table: Table, header: bool, as_typed: bool) -> Reading:
    """How the file reads, with `table` in the place of its equal, so that later edits can be traced by their ids."""
    try:
        reading = read()
    except Refusal as refusal:
        raise Refusal(WOULD_DIFFER, _("It would not open again as a table.")) from refusal
    if difference := _difference(table, reading.table, header):
        raise Refusal(WOULD_DIFFER, difference)
    return replace(reading, table=table, layout=reading.layout and replace(reading.layout, as_typed=as_typed))


def _difference(ours: Table, theirs: Table, header: bool) -> str:
    if (len(ours), len(ours.columns)) != (len(theirs), len(theirs.columns)) or theirs.excluded.any():
        message = _(
            "Opened again, it would have {rows:,} × {columns:,} cells, not {our_rows:,} × {our_columns:,}: "
            "what is blank, or looks like a total or a remark, is skipped."
        )
        rows = np.count_nonzero(~theirs.excluded)
        return message.format(rows=rows, columns=len(theirs.columns), our_rows=len(ours), our_columns=len(ours.columns))
    for column, other in zip(ours.columns, theirs.columns, strict=True):
        if header and column.name != other.name:
            return _("Opened again, “{name}” would be called “{other}”.").format(name=column.name, other=other.name)
        if not _same_cells(column, other):
            return _("Opened again, “{name}” would be read with another type or other values.").format(name=column.name)
    return ""


def _same_cells(ours: Column, theirs: Column) -> bool:
    if not (ours.filled.any() or theirs.filled.any()):
        return True
    if (ours.kind, ours.doubt) != (theirs.kind, theirs.doubt) or (ours.kind == "number" and ours.role != theirs.role):
        return False
    rows = np.flatnonzero(ours.values != theirs.values)
    ours, theirs = ours.take(rows), theirs.take(rows)
    near = np.abs(ours.values - theirs.values) < (_MILLISECOND if ours.kind == "date" else 0)
    words = np.isnan(ours.values) & np.isnan(theirs.values)
    return bool((near | words & matches(_stripped(ours) == _stripped(theirs))).all())


def _stripped(column: Column) -> Texts:
    return column.texts().fill_null("").str.strip_chars()
