"""Typing, pasting, clearing and filling down, as edits."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.data.clipboard.copy import Area
from engine.data.clipboard.match_names import is_among, named_columns, possible_headers
from engine.data.clipboard.paste import Cells, Copied, block_of, read_copied, split_lines
from engine.data.column import Column, Convention, Texts, as_texts
from engine.data.computed_columns import recomputed
from engine.data.limits import check_shape
from engine.data.parse.cells import parse_cells, parse_column, unreadable
from engine.data.parse.missing_codes import without_codes
from engine.data.read.layout.names import unique_names
from engine.data.read.notes import note
from engine.data.table import Table
from engine.problems import Problem, Refusal
from engine.progress import checkpoint
from engine.project.edits import (
    AmendColumn,
    Edit,
    InsertColumn,
    InsertRows,
    ReplaceColumn,
    SetCells,
    SetTable,
    Together,
)
from engine.project.project import Project
from engine.project.shape_edits import add_rows, keeping_model, new_columns
from engine.text.format import listing, quoted
from engine.text.translation import _

_RETYPE_MAX_ROWS = 1000
"""In a longer column, no single cell changes the type."""


def blank_table() -> Table:
    return Table.from_columns({name: np.full(8, np.nan) for name in ("x1", "x2", "y")})


def type_cell(column: Column, row: int, text: str) -> Edit:
    return entered(column, np.array([row]), Cells(as_texts([text if text.strip() else None])))


def append_row(table: Table, values: Mapping[int, float | str]) -> Edit:
    """A new last row that has these values or levels, by column id, and is otherwise blank."""
    row = table.blank_rows(1)
    for column_id, value in values.items():
        cell = row.column(column_id)
        filled = {"typed": as_texts([value])} if isinstance(value, str) else {"values": np.array([value])}
        row = row.with_column(replace(cell, **filled))
    for asked, computed in zip(row.columns, recomputed(row).columns, strict=True):
        if (
            asked.id in values
            and asked.listed() != computed.listed()
            and not np.isclose(asked.values, computed.values, 1e-9, 0)
        ):
            message = _(
                "No row can have these values: “{name}” is computed, and its formula gives another value there."
            )
            raise Refusal("computed_column", message.format(name=asked.name), (asked.name,))
    return InsertRows(np.array([len(table)]), row)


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


def paste_copied(
    project: Project, area: Area, copied: Copied, results: Collection[str] = ()
) -> tuple[Edit, tuple[Problem, ...]]:
    """Paste what another program copied. An empty table takes it as it would a file, with its names and notes.

    `results` are the names of the read-only columns that follow the table's.
    """
    table, block, left = project.table, block_of(copied), area.columns[0]
    columns = block.columns
    if not columns or len(columns[0]) < 2:
        return paste(table, area, columns), block.notes
    # The lines of a CSV file come as one column. So does a spreadsheet's 1,200, which must not be split.
    first = columns[0].shown.head(1)
    delimited = len(columns) == 1 and {",", ";"} & set(first[0] or "") and parse_column("", first).kind == "text"
    if area.rows[0] == left == 0 and not any(column.formula or column.filled.any() for column in table.columns):
        reading = read_copied(copied, block, None if delimited else "\t")
        if reading.has_header or delimited:
            return SetTable(reading.table), reading.problems
    # At the top of a new or empty column, a block is meant to go beside the data.
    if area.rows[0] > 0 or (left < len(table.columns) and table.columns[left].filled.any()):
        for candidate in (columns, *([split_lines(columns[0], max(",;", key=first[0].count))] if delimited else [])):
            for row, names in enumerate(possible_headers([cells.shown for cells in candidate])):
                if found := named_columns(table, names, left):
                    below = [cells.take(np.arange(row + 1, len(cells))) for cells in candidate]
                    edit, problem = _paste_by_name(project, area, list(zip(names, found, below, strict=True)), results)
                    return edit, (*block.notes, problem)
    return paste(table, area, columns), block.notes


def _paste_by_name(
    project: Project, area: Area, block: Sequence[tuple[str, Column | None, Cells]], results: Collection[str]
) -> tuple[Edit, Problem]:
    """Cells under an unknown name become a new column. Computed columns and results follow from the others."""
    table = project.table
    known = {
        table.index_of(column.id): cells for _name, column, cells in block if column is not None and not column.formula
    }
    others = [
        (name, cells)
        for name, column, cells in block
        if column is None and (name or cells.shown.count()) and not is_among(name, results)
    ]
    names = unique_names([*table.names, *(name for name, _cells in others)])[len(table.columns) :]
    new = [replace(column, name=name) for column, name in zip(new_columns(table, len(names)), names, strict=True)]
    placed = known | {len(table.columns) + k: cells for k, (_name, cells) in enumerate(others)}
    edit = _place(table, area.rows[0] + np.arange(len(block[0][2])), placed, new)
    message = _("The first row was taken as names, and the cells went to the columns that it names.")
    if new:
        message += " " + _("New columns: {names}.").format(names=listing(quoted(names)))
    return keeping_model(project, edit) if new else edit, note("pasted_by_name", message)


def paste(table: Table, area: Area, block: Sequence[Cells | Column]) -> Edit:
    """Put the block at the area's corner, and grow the table to hold it. A single cell fills the whole area."""
    if not block or not len(block[0]):
        return Together(())
    rows, left = area.rows[0] + np.arange(len(block[0])), area.columns[0]
    if len(block) == len(rows) == 1:
        rows, block = area.rows, [block[0].take(np.zeros(len(area.rows), np.int64))] * len(area.columns)
    new = new_columns(table, max(0, left + len(block) - len(table.columns)))
    return _place(table, rows, dict(enumerate(block, left)), new)


def _place(table: Table, rows: Ints, block: Mapping[int, Cells | Column], new: Sequence[Column]) -> Edit:
    """`block` is by position in the table, once that has the `new` columns at its end."""
    check_shape(max(len(table), int(rows[-1]) + 1), len(table.columns) + len(new))
    edits: list[Edit] = [InsertColumn(len(table.columns) + k, column) for k, column in enumerate(new)]
    table = replace(table, columns=(*table.columns, *new))
    if (more := rows[-1] + 1 - len(table)) > 0:
        edits.append(add_rows(table, len(table), more))
        table = table.followed_by(table.blank_rows(more))
    for done, (index, cells) in enumerate(block.items()):
        checkpoint(done / len(block))
        column = table.columns[index]
        # Whole rows that were copied here bring their computed cells along, and those come out the same.
        if not (column.formula and isinstance(cells, Column) and cells.formula == column.formula):
            edits.append(entered(column, rows, cells))
    return Together(tuple(edits))


def entered(column: Column, rows: Ints, cells: Cells | Column) -> Edit:
    if column.formula:
        message = _("“{name}” is computed, so its cells cannot be changed. Change its formula or its inputs.")
        raise Refusal("computed_column", message.format(name=column.name), (column.name,))
    filled, covered = np.count_nonzero(column.filled), np.count_nonzero(column.filled[rows])
    is_new = filled == 0 and column.kind == "number"
    if is_new or filled == covered > 1:
        read = cells if isinstance(cells, Column) else _read_as_new_column(cells, column.name)
        if read.filled.any() and (is_new or read.kind != column.kind):
            role = read.role if "code" in (read.role, column.role) else column.role
            fields = {"kind": read.kind, "convention": read.convention, "doubt": read.doubt, "role": role}
            return Together((SetCells(rows, replace(read, id=column.id)), AmendColumn(column.id, fields)))
    read = _converted(cells, column) if isinstance(cells, Column) else _read_cells(cells, column)
    if len(column) <= _RETYPE_MAX_ROWS and (better := _reinferred(column, column.with_cells(rows, read))):
        return ReplaceColumn(replace(better.in_place_of(column), role=column.role))
    edit = SetCells(rows, replace(read, id=column.id))
    settled = read.convention != column.convention
    return Together((edit, AmendColumn(column.id, {"convention": read.convention}))) if settled else edit


def _read_as_new_column(cells: Cells, name: str) -> Column:
    return parse_column(name, cells.texts(), convention=Convention(None if cells.full is None else "."))


def _read_cells(cells: Cells, into: Column) -> Column:
    """A category is what the spreadsheet shows; a number or date is what it holds."""
    return _read(cells.shown if into.kind == "text" else cells.texts(into.convention.decimal or "."), into)


def _read(texts: Texts, into: Column) -> Column:
    if into.doubt:  # They are parsed again once the user resolves the ambiguity.
        return replace(parse_cells(texts, into), typed=texts)
    if into.kind == "number" and not into.convention.decimal and (np.floor(into.values) < into.values).any():
        # Its fractions are shown with a point, so one comma is a typo and no change of convention.
        into = replace(into, convention=replace(into.convention, decimal="."))
    read = parse_cells(texts, into)
    if into.kind == "number" and len(texts) > 1 and unreadable(read).any():
        # A block that proves the other decimal mark is read by it throughout: 2.125 beside 3.5 is no 2,125.
        own = parse_column(into.name, texts, "number")
        if own.convention.decimal not in (None, read.convention.decimal) and own.count > read.count:
            return _converted(own, replace(into, convention=read.convention))
    return read


def _reinferred(old: Column, new: Column) -> Column | None:
    """The column parsed again, if the new cells show that its kind or convention was inferred wrongly."""
    if old.kind == "text":
        whole = parse_column(old.name, new.texts())
        return whole if whole.kind != "text" and parse_column(old.name, old.texts()).kind == "text" else None
    if old.doubt in ("decimal", "suffix") or not (old.doubt or unreadable(new).any()):
        return None
    whole = parse_column(old.name, new.texts(), old.kind, replace(old.convention, decimal=None, date_order=None))
    keeps_values = whole.count > new.count and (whole.values == new.values)[new.present].all()
    return whole if not whole.doubt and (old.doubt or keeps_values) else None


def _converted(cells: Column, into: Column) -> Column:
    """Cells copied within the program keep their values, whatever the two columns' conventions."""
    if cells.kind != into.kind or cells.doubt or into.doubt:
        return _read(cells.texts(), into)
    if cells.convention != into.convention and cells.typed is not None and cells.kind != "text":
        cells = replace(cells, typed=cells.typed.clone().scatter(np.flatnonzero(cells.present), None))
    cells = replace(cells, convention=into.convention)
    return without_codes(cells, into) if cells.kind == "number" else cells
