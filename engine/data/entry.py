"""Typing, pasting, clearing and filling down, as edits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.data.arrangement import add_rows, new_columns
from engine.data.cells import parse_cells, parse_column
from engine.data.column import Column, Convention, Texts, as_texts
from engine.data.excerpt import Area, unguarded
from engine.data.table import Table
from engine.edits import AmendColumn, Edit, InsertColumn, ReplaceColumn, SetCells, SetTable, Together
from engine.language import _
from engine.problems import Problem, Refusal
from engine.progress import checkpoint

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


def paste_text(table: Table, area: Area, text: str) -> tuple[Edit, tuple[Problem, ...]]:
    """Paste what another program copied. An empty table takes it as it would a file, with its names and notes."""
    from engine.data.files import ReadOptions, read_text, split_block

    block = [unguarded(texts) for texts in split_block(text)]
    empty = not any(column.formula or column.filled.any() for column in table.columns)
    if not (empty and block and len(block[0]) > 1 and area.rows[0] == area.columns[0] == 0):
        return paste(table, area, block), ()
    # Lines of a CSV file come as one column of text; 1,200 in a spreadsheet's column must not be split.
    delimited = len(block) == 1 and {",", ";"} & set(block[0][0] or "") and parse_column("", block[0]).kind == "text"
    reading = read_text(text, ReadOptions(separator=None if delimited else "\t"))
    if not reading.has_header and not delimited:
        return paste(table, area, block), ()
    columns = tuple(
        replace(column, name=name, typed=unguarded(column.texts()) if column.kind == "text" else column.typed)
        for column, name in zip(reading.table.columns, unguarded(as_texts(reading.table.names)), strict=True)
    )
    return SetTable(replace(reading.table, columns=columns)), reading.problems


def paste(table: Table, area: Area, block: Sequence[Texts | Column]) -> Edit:
    """Put the block at the area's corner, and grow the table to hold it. A single cell fills the whole area."""
    if not block or not len(block[0]):
        return Together(())
    rows, left = area.rows[0] + np.arange(len(block[0])), area.columns[0]
    if len(block) == len(rows) == 1:
        rows, only, same = area.rows, block[0], np.zeros(len(area.rows), np.int64)
        block = [only.take(same) if isinstance(only, Column) else only.gather(same)] * len(area.columns)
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
    if (filled == 0 and column.kind == "number") or filled == covered > 1:
        read = cells if isinstance(cells, Column) else parse_column(column.name, cells)
        if read.filled.any():
            fields = {"kind": read.kind, "convention": read.convention, "doubt": read.doubt}
            role = read.role if "code" in (read.role, column.role) else column.role
            return Together(
                (SetCells(rows, replace(read, id=column.id)), AmendColumn(column.id, fields | {"role": role}))
            )
    read = _carried(cells, column) if isinstance(cells, Column) else parse_cells(cells, column)
    if column.doubt or (column.kind == "text" and len(column) <= _STILL_BEING_TYPED):
        # The new cells may settle a doubt, or show that a first slip made text of a column of numbers.
        whole = parse_column(column.name, column.with_cells(rows, read).texts(), column.kind if column.doubt else None)
        if column.doubt or (whole.kind != "text" and parse_column(column.name, column.texts()).kind == "text"):
            return ReplaceColumn(replace(whole, id=column.id, name=column.name, role=column.role))
    return SetCells(rows, replace(read, id=column.id))


def _carried(cells: Column, into: Column) -> Column:
    """Cells copied within the program keep their values, whatever the two columns' conventions."""
    if cells.kind != into.kind or cells.doubt:
        return parse_cells(cells.texts(), into)
    if cells.convention == into.convention or cells.typed is None or cells.kind == "text":
        return cells
    return replace(cells, typed=cells.typed.clone().scatter(np.flatnonzero(cells.present), None))
