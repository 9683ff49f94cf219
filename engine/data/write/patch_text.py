"""A delimited file with a table's edits in it. Whatever was not edited keeps the file's own text."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Ints
from engine.data.column import Column, Texts, as_texts
from engine.data.formula_escape import escape_formulas
from engine.data.parse.raw import matches
from engine.data.read.grid_to_table import Layout
from engine.data.table import Table
from engine.data.write.files import csv_cells
from engine.progress import checkpoint

_BLOCK_CELLS = 50_000


class Dialect:
    """Splits and joins UTF-8 text without changing a field: its quotes and spaces stay."""

    def __init__(self, separator: str, content: bytes) -> None:
        self.separator = separator.encode() or b"\x1f"
        ending = re.search(rb"\r\n?|\n", content)
        self.newline = ending[0] if ending else b"\n"
        mark = re.escape(self.separator)
        field = rb'(?: *+"(?:[^"]++|"")*+"(?![^%b\r\n])|[^%b\r\n]*+)' % (mark, mark)
        self._field = re.compile(rb"(%b)%b" % (field, mark))
        self._record = re.compile(rb'(?!\Z)(?:[^"\r\n]*+|%b(?:%b%b)*+)(?:\r\n?|\n|\Z)' % (field, mark, field))
        self._needs_quotes = re.compile(rb'["\r\n%b]' % mark)

    def record_bounds(self, content: bytes, begin: int, end: int) -> Ints:
        """Where each record starts, and where the last one ends."""
        ends = (match.end() for match in self._record.finditer(content, begin, end))
        return np.append(begin, np.fromiter(ends, np.int64))

    def fields(self, record: bytes) -> list[bytes]:
        return self._field.findall(record + self.separator) if b'"' in record else record.split(self.separator)

    def quoted_fields(self, cells: Texts) -> list[bytes]:
        texts = map(str.encode, cells.fill_null("").to_list())
        return [b'"%b"' % text.replace(b'"', b'""') if self._needs_quotes.search(text) else text for text in texts]


@dataclass(frozen=True, eq=False)
class Patch:
    """Turns the text of a file that holds `old`, laid out as `layout` says, into one that holds `new`."""

    old: Table
    layout: Layout
    new: Table
    dialect: Dialect
    header: bool

    def pieces(self, text: bytes) -> Iterator[bytes]:
        """Both are in UTF-8, and each piece is of whole records."""
        # The records lie between any BOM and any Ctrl-Z, with which old Windows programs end a file. They are not cut
        # out, as copying a large file would keep the window waiting.
        begin, end = len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8), len(text) - text.endswith(b"\x1a")
        bounds, layout = self.dialect.record_bounds(text, begin, end), self.layout
        top = layout.first_row if layout.header_row is None else layout.header_row
        start, names_end, first, last = bounds.take(
            [top, top + 1, layout.first_row, layout.first_row + len(self.old)], mode="clip"
        )
        yield text[:start]
        held = b""
        if layout.header_row is not None:
            held = self._header(text[start:names_end]) + text[names_end:first]
        elif self.header:
            held = self._header(b"")
        for block in self._rows(text, bounds[layout.first_row :]):
            yield held
            held = block
        yield held if begin == end or text.endswith((b"\r", b"\n"), begin, end) or last < end else held.rstrip(b"\r\n")
        yield text[last:]

    def _header(self, record: bytes) -> bytes:
        names = self.dialect.quoted_fields(escape_formulas(as_texts(self.new.names)))
        renamed = {
            slot: name
            for slot, column, name in zip(self._arrangement[1], self.new.columns, names, strict=True)
            if not record or (before := self.old.find(column.id)) is None or before.name != column.name
        }
        gap = self.dialect.separator if record and self.layout.short_header else b""
        return self._record(gap + record, renamed).removeprefix(gap)

    def _rows(self, text: bytes, bounds: Ints) -> Iterator[bytes]:
        old_rows = np.full(max(self.old.row_ids.max(initial=0), self.new.row_ids.max(initial=0)) + 1, -1)
        old_rows[self.old.row_ids] = np.arange(len(self.old))
        size = max(100, _BLOCK_CELLS // max(1, len(self.new.columns)))
        for start in range(0, len(self.new), size):
            checkpoint(start / len(self.new))
            block = self.new.part(slice(start, start + size))
            rows = old_rows[block.row_ids]
            changes: dict[int, dict[int, bytes]] = {}
            for slot, column in zip(self._arrangement[1], block.columns, strict=True):
                if len(edited := _edited(column, self.old.find(column.id), rows)):
                    cells = self.dialect.quoted_fields(csv_cells(column.take(edited), self.layout.as_typed))
                    for row, cell in zip(edited.tolist(), cells, strict=True):
                        changes.setdefault(row, {})[slot] = cell
            starts, ends = (np.where(rows < 0, 0, bounds.take(rows + step, mode="clip")).tolist() for step in (0, 1))
            records = [text[begin:end] for begin, end in zip(starts, ends, strict=True)]
            for row, record in enumerate(records):
                if row in changes or not self._same_columns or not record.endswith(self.dialect.newline):
                    records[row] = self._record(record, changes.get(row, {}))
            yield b"".join(records)

    def _record(self, record: bytes, changes: dict[int, bytes]) -> bytes:
        body = record.rstrip(b"\r\n")
        if changes or not self._same_columns:
            fields = self.dialect.fields(body) if body else []
            fields += [b""] * (self._width - len(fields))
            fields[: self._width] = [b"" if place is None else fields[place] for place in self._arrangement[0]]
            for slot, cell in changes.items():
                fields[slot] = cell
            return self.dialect.separator.join(fields) + (record[len(body) :] or self.dialect.newline)
        return body + (record[len(body) :] or self.dialect.newline)

    @cached_property
    def _width(self) -> int:
        return max(self.layout.places, default=-1) + 1

    @cached_property
    def _arrangement(self) -> tuple[list[int | None], list[int]]:
        """The old place of each new field, None for an added column; and the new place of each of the table's columns.

        The file's empty columns are not in the table, and stay in front of the column that followed them.
        """
        known = {column.id: place for column, place in zip(self.old.columns, self.layout.places, strict=True)}
        empty = sorted(set(range(self._width)) - set(self.layout.places))
        places: list[int | None] = []
        slots = []
        for column in self.new.columns:
            place = known.get(column.id)
            while empty and place is not None and empty[0] < place:
                places.append(empty.pop(0))
            slots.append(len(places))
            places.append(place)
        return [*places, *empty], slots

    @cached_property
    def _same_columns(self) -> bool:
        return self._arrangement[0] == list(range(self._width))


def _edited(column: Column, before: Column | None, rows: Ints) -> Ints:
    """Which cells of `column` do not read as those of `before` at `rows`. A new row is −1 there."""
    edited = np.ones(len(rows), bool)
    if before is not None and len(kept := np.flatnonzero(rows >= 0)):
        now, then = column.take(kept), before.take(rows[kept])
        edited[kept] = (now.values != then.values) & ~(np.isnan(now.values) & np.isnan(then.values))
        if now.typed is not None or then.typed is not None:
            edited[kept] = matches(now.texts().ne_missing(then.texts()))
    return np.flatnonzero(edited)
