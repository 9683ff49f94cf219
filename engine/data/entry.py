"""Typing, pasting, clearing and filling down, as edits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.arrangement import add_rows, new_columns
from engine.data.cells import parse_cells, parse_column, unreadable
from engine.data.column import Column, Convention, Texts, as_texts
from engine.data.excerpt import Area
from engine.data.guarding import unguarded
from engine.data.limits import check_shape
from engine.data.table import Table
from engine.edits import AmendColumn, Edit, InsertColumn, ReplaceColumn, SetCells, SetTable, Together
from engine.language import _
from engine.problems import Problem, Refusal
from engine.progress import checkpoint

_PIECE_BYTES = 1_000_000
_STILL_BEING_TYPED = 1000
"""In a longer column, no single cell changes the type."""


def blank_table() -> Table:
    return Table.from_columns({name: np.full(8, np.nan) for name in ("x1", "x2", "y")})


def type_cell(column: Column, row: int, text: str) -> Edit:
    return _enter(column, np.array([row]), as_texts([text if text.strip() else None]))


def clear(table: Table, areas: Sequence[Area]) -> Edit:
    edits: list[Edit] = []
    for index in sorted({index for area in areas for index in area.columns}):
        column, chosen = table.columns[index], np.zeros(len(table), bool)
        if column.formula:
            continue
        for area in areas:
            chosen[area.rows] |= index in area.columns
        if len(rows := np.flatnonzero(chosen & column.filled)):
            edits.append(SetCells(rows, column.blank(len(rows))))
            if len(rows) == np.count_nonzero(column.filled):
                fresh = {"kind": "number", "convention": Convention(), "doubt": None, "role": "data"}
                edits.append(AmendColumn(column.id, fresh))
    return Together(tuple(edits))


def fill_down(table: Table, areas: Sequence[Area]) -> Edit:
    """Repeat each area's first row in the rest of it. An area of one row takes the row above."""
    edits = []
    for area in areas:
        source, rows = (area.rows[0], area.rows[1:]) if len(area.rows) > 1 else (area.rows[0] - 1, area.rows)
        columns = [table.columns[index] for index in area.columns if source >= 0]
        edits += [SetCells(rows, column.take(np.full(len(rows), source))) for column in columns if not column.formula]
    return Together(tuple(edits))


def paste_text(table: Table, area: Area, text: str | memoryview) -> tuple[Edit, tuple[Problem, ...]]:
    """Paste what another program copied. An empty table takes it as it would a file, with its names and notes."""
    from engine.data.files import ReadOptions, read_text

    content = memoryview(text.encode(errors="replace")) if isinstance(text, str) else text
    block = _split(content)
    empty = not any(column.formula or column.filled.any() for column in table.columns)
    if not (empty and block and len(block[0]) > 1 and area.rows[0] == area.columns[0] == 0):
        return paste(table, area, block), ()
    # The lines of a CSV file come as one column. So does a spreadsheet's 1,200, which must not be split.
    first = block[0].head(1)
    delimited = len(block) == 1 and {",", ";"} & set(first[0] or "") and parse_column("", first).kind == "text"
    reading = read_text(str(content, "utf-8", "replace"), ReadOptions(separator=None if delimited else "\t"))
    if not reading.has_header and not delimited:
        return paste(table, area, block), ()
    return SetTable(reading.table), reading.problems


def _pieces(content: memoryview) -> Iterator[bytes]:
    """Of UTF-8, each ending where a row does: one long call would keep the window's thread waiting."""
    held, quotes = [], 0
    for match in re.finditer(rb"(?s).{1,%d}[^\n]*\n?" % _PIECE_BYTES, content):
        checkpoint(match.start() / len(content))
        held.append(bytes(match[0]))
        quotes += held[-1].count(b'"')
        if quotes % 2 == 0 or match.end() == len(content):
            yield b"".join(held)
            held = []


def _split(content: memoryview) -> list[Texts]:
    from engine.data.files import split_block

    pieces = [piece for piece in map(split_block, _pieces(content)) if piece]
    return [
        unguarded(pl.concat([piece[k] if k < len(piece) else piece[0].clear(len(piece[0])) for piece in pieces]))
        for k in range(max(map(len, pieces), default=0))
    ]


def paste(table: Table, area: Area, block: Sequence[Texts | Column]) -> Edit:
    """Put the block at the area's corner, and grow the table to hold it. A single cell fills the whole area."""
    if not block or not len(block[0]):
        return Together(())
    rows, left = area.rows[0] + np.arange(len(block[0])), area.columns[0]
    if len(block) == len(rows) == 1:
        rows, only, same = area.rows, block[0], np.zeros(len(area.rows), np.int64)
        block = [only.take(same) if isinstance(only, Column) else only.gather(same)] * len(area.columns)
    check_shape(max(len(table), int(rows[-1]) + 1), max(len(table.columns), left + len(block)))
    new = new_columns(table, max(0, left + len(block) - len(table.columns)))
    edits: list[Edit] = [InsertColumn(len(table.columns) + k, column) for k, column in enumerate(new)]
    table = replace(table, columns=(*table.columns, *new))
    if (more := rows[-1] + 1 - len(table)) > 0:
        edits.append(add_rows(table, len(table), more))
        table = table.followed_by(table.blank_rows(more))
    for k, cells in enumerate(block):
        checkpoint(k / len(block))
        column = table.columns[left + k]
        # Whole rows that were copied here bring their computed cells along, and those come out the same.
        if not (column.formula and isinstance(cells, Column) and cells.formula == column.formula):
            edits.append(_enter(column, rows, cells))
    return Together(tuple(edits))


def _enter(column: Column, rows: Ints, cells: Texts | Column) -> Edit:
    if column.formula:
        message = _("“{name}” is computed, so its cells cannot be changed. Change its formula or its inputs.")
        raise Refusal("computed_column", message.format(name=column.name), (column.name,))
    filled, covered = np.count_nonzero(column.filled), np.count_nonzero(column.filled[rows])
    is_new = filled == 0 and column.kind == "number"
    if is_new or filled == covered > 1:
        read = cells if isinstance(cells, Column) else parse_column(column.name, cells)
        if read.filled.any() and (is_new or read.kind != column.kind):
            role = read.role if "code" in (read.role, column.role) else column.role
            fields = {"kind": read.kind, "convention": read.convention, "doubt": read.doubt, "role": role}
            return Together((SetCells(rows, replace(read, id=column.id)), AmendColumn(column.id, fields)))
    read = _carried(cells, column) if isinstance(cells, Column) else _read(cells, column)
    if len(column) <= _STILL_BEING_TYPED and (better := _reconsidered(column, column.with_cells(rows, read))):
        return ReplaceColumn(replace(better, id=column.id, name=column.name, role=column.role))
    edit = SetCells(rows, replace(read, id=column.id))
    settled = read.convention != column.convention
    return Together((edit, AmendColumn(column.id, {"convention": read.convention}))) if settled else edit


def _read(texts: Texts, into: Column) -> Column:
    if into.doubt:  # They are read again when the doubt is settled.
        return replace(parse_cells(texts, into), typed=texts)
    if into.kind == "number" and not into.convention.decimal and (np.floor(into.values) < into.values).any():
        # Its fractions are on show with a point, so one comma is a slip and no change of convention.
        into = replace(into, convention=replace(into.convention, decimal="."))
    return parse_cells(texts, into)


def _reconsidered(old: Column, new: Column) -> Column | None:
    """A better reading of a column, if the new cells show that its first ones misled."""
    if old.kind == "text":
        whole = parse_column(old.name, new.texts())
        return whole if whole.kind != "text" and parse_column(old.name, old.texts()).kind == "text" else None
    if old.doubt == "decimal" or not (old.doubt or unreadable(new).any()):
        return None
    whole = parse_column(old.name, new.texts(), old.kind)
    keeps_values = whole.count > new.count and (whole.values == new.values)[new.present].all()
    return whole if not whole.doubt and (old.doubt or keeps_values) else None


def _carried(cells: Column, into: Column) -> Column:
    """Cells copied within the program keep their values, whatever the two columns' conventions."""
    if cells.kind != into.kind or cells.doubt or into.doubt:
        return _read(cells.texts(), into)
    if cells.convention == into.convention or cells.typed is None or cells.kind == "text":
        return replace(cells, convention=into.convention)
    slips = cells.typed.clone().scatter(np.flatnonzero(cells.present), None)
    return replace(cells, typed=slips, convention=into.convention)
