"""Choosing a workbook's sheet, and reading its table with the sheet's merges, filter and hidden columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.parse.raw import Grid, RawColumn, rows_of
from engine.data.read.grid_to_table import Reading, ReadOptions, no_table, read_grid
from engine.data.read.notes import from_file, note, unknown_sheet
from engine.data.read.workbook.marks import Cells, Marks, Range, blanks, merged_cells, with_cells
from engine.data.read.workbook.workbook import Sheet, Workbook, open_workbook
from engine.problems import Problem, Refusal
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext

_MOST_HEADER_ROWS = 5


def read_workbook(data: bytes, options: ReadOptions) -> Reading:
    book = open_workbook(data)
    if options.sheet is not None and options.sheet not in book.sheets:
        raise unknown_sheet(options.sheet, book.sheets)
    reading = _best_sheet(book, replace(options, encoding=None, separator=None))
    if len(book.sheets) > 1:
        message = _("Read the sheet “{name}”, one of {count}.")
        chosen = note("sheet", message.format(name=reading.options.sheet, count=len(book.sheets)))
        reading = replace(reading, problems=(chosen, *reading.problems))
    return replace(reading, sheets=book.sheets)


def _best_sheet(book: Workbook, options: ReadOptions) -> Reading:
    """The first visible sheet with something to fit or, failing that, the one with the most values."""
    found: list[tuple[bool, int, Reading]] = []
    refusal = no_table()
    for name in book.sheets if options.sheet is None else [options.sheet]:
        sheet = book.sheet(name)
        try:
            reading = _read_sheet(sheet, replace(options, sheet=name))
        except Refusal as error:
            refusal = error
            continue
        counts = [column.count for column in reading.table.columns if column.kind != "text"]
        if sheet.visible and sum(count > 2 for count in counts) > 1:
            return reading
        found.append((sheet.visible, sum(counts), reading))
    if not found:
        raise refusal
    return max(found, key=lambda candidate: candidate[:2])[2]


def _read_sheet(sheet: Sheet, options: ReadOptions) -> Reading:
    if not sheet.grid:
        raise no_table()
    marks = Marks(texts=sheet.marks.texts) if options.as_stored else sheet.marks
    grid = [RawColumn.numeric(np.broadcast_to(np.nan, len(sheet.grid[0])))] * sheet.left + sheet.grid
    uncalculated = blanks(grid, marks.uncalculated)
    grid = with_cells(with_cells(grid, marks.texts), uncalculated)
    merged = merged_cells(grid, marks.merges)
    reading = _read_under_header(with_cells(grid, merged)[sheet.left :], marks.merges, options)
    if not (uncalculated or merged or marks.filtered_rows or marks.hidden_rows or marks.hidden_columns):
        return reading
    assert reading.layout is not None and reading.layout.rows is not None
    rows, places = reading.layout.rows, [sheet.left + place for place in reading.layout.places]
    filtered = np.isin(rows, marks.filtered_rows)
    columns = tuple(
        replace(column, role="hidden") if place in marks.hidden_columns and column.role == "data" else column
        for column, place in zip(reading.table.columns, places, strict=True)
    )
    table = replace(reading.table, columns=columns, excluded=reading.table.excluded | filtered)

    def names_with(cells: Cells) -> list[str]:
        pairs = zip(table.names, places, strict=True)
        return [name for name, place in pairs if place in cells and np.isin(list(cells[place]), rows).any()]

    problems = (
        *_on_columns(names_with(uncalculated), names_with(merged), [c.name for c in columns if c.role == "hidden"]),
        *_on_rows(int(filtered.sum()), int(np.isin(rows, marks.hidden_rows).sum())),
    )
    ids = tuple(table.row_ids[filtered].tolist())
    return replace(reading, table=table, problems=(*problems, *reading.problems), filtered=ids)


def _read_under_header(grid: Grid, merges: list[Range], options: ReadOptions) -> Reading:
    """A name merged downwards proves that the header goes on, even where its other cells are numbers."""
    reading = read_grid(grid, options)
    assert reading.layout is not None
    main, start = reading.layout.header_row, reading.layout.first_row
    if main is None or options.header_row is not None:
        return reading
    ends = [merge.bottom for merge in merges if merge.top <= main < start <= merge.bottom < main + _MOST_HEADER_ROWS]
    if not ends or max(ends) >= len(grid[0]):
        return reading
    names: Cells = defaultdict(dict)
    for index, parts in enumerate(zip(*rows_of(grid, np.arange(main, max(ends) + 1)), strict=True)):
        names[index] = dict.fromkeys(range(main, max(ends)), np.nan)
        names[index][max(ends)] = " ".join(dict.fromkeys(filter(None, parts)))
    return read_grid(with_cells(grid, names), replace(options, header_row=max(ends) + 1))


def _on_columns(uncalculated: list[str], merged: list[str], hidden: list[str]) -> Iterator[Problem]:
    if uncalculated:
        message = _(
            "Formulas in {names} were never calculated, so their cells are blank. "
            "Recalculate the file in a spreadsheet, and save it."
        )
        yield Problem("uncalculated", message.format(names=listing(quoted(uncalculated), 3)), tuple(uncalculated))
    for names, message in (
        (merged, _("Repeated merged cells over their range in {names}.")),
        (hidden, _("The default model passes over {names}, which the sheet hides.")),
    ):
        if names:
            yield from_file(message.format(names=listing(quoted(names), 3)), names)


def _on_rows(filtered: int, hidden: int) -> Iterator[Problem]:
    if filtered:
        message = ngettext(
            "Excluded {count:,} row that the sheet's filter hides.",
            "Excluded {count:,} rows that the sheet's filter hides.",
            filtered,
        )
        yield from_file(message.format(count=filtered))
    if hidden:
        message = ngettext(
            "Kept {count:,} row that is hidden, but not by a filter.",
            "Kept {count:,} rows that are hidden, but not by a filter.",
            hidden,
        )
        yield note("hidden_rows", message.format(count=hidden))
