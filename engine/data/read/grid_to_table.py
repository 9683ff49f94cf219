"""A grid of raw cells into a table, with notes on what was skipped and converted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from engine.arrays import Ints
from engine.data.column import Column, Convention, DateOrder, Kind, Mark, as_texts
from engine.data.formula_escape import may_be_escaped, unescape_formulas
from engine.data.parse.choices import CellChoices, with_marks
from engine.data.parse.column_type import UntypedColumn
from engine.data.parse.conventions import read_columns
from engine.data.parse.raw import Grid, rows_of
from engine.data.period_layout import on_periods
from engine.data.read import notes
from engine.data.read.layout import layout_notes
from engine.data.read.layout.body import find_body
from engine.data.read.layout.header import find_header
from engine.data.read.layout.headings import with_headings
from engine.data.read.layout.line import Line
from engine.data.read.layout.names import names_of, unique_names
from engine.data.read.layout.row_lengths import RowLengths, row_lengths
from engine.data.read.layout.totals import find_totals, without_totals
from engine.data.read.typed_columns import Named
from engine.data.read.wide_head import parse_heads_together
from engine.data.read.year_once import row_of_numbered_months, with_years_above, with_years_carried
from engine.data.roles import with_roles
from engine.data.table import Table
from engine.problems import Problem, Refusal
from engine.text.format import listing, quoted
from engine.text.translation import _

PREVIEW_ROWS = 50


@dataclass(frozen=True)
class ReadOptions(CellChoices):
    """The user's import settings. Those that are None are detected from the file."""

    encoding: str | None = None
    separator: str | None = None
    """One character. A space stands for columns aligned with spaces, and "" for a single column."""
    header_row: int | None = None
    """The row of the names, counted from 1 as in `Reading.preview`; 0 for no header."""
    sheet: str | None = None
    decimal: Mark | None = None
    """This and the date order hold for the columns whose own cells do not prove otherwise."""
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Types by column name."""
    as_stored: bool = False
    """Ignore a sheet's merges, filter, hidden columns and uncalculated formulas, and Stata's or SPSS's labels."""
    all_rows: bool = False
    """Whether totals, export details, footnotes, later tables and rows of another length all count as data."""
    obey_quotes: bool = False
    """Whether quotation marks that look stray join cells and lines all the same."""

    @property
    def convention(self) -> Convention:
        return Convention(self.decimal, self.date_order, self.suffix, self.fixed_century)


AUTODETECT = ReadOptions()


@dataclass(frozen=True)
class Layout:
    """Where a table stands in its file, counted from 0."""

    header_row: int | None
    first_row: int
    places: tuple[int, ...]
    """The file's column for each of the table's columns."""
    short_header: bool = False
    """Whether the header lacks a cell for the first column."""
    as_typed: bool = True
    """False where the file has plain values for the table's cells, as an export has."""
    rows: Ints | None = field(default=None, compare=False)
    """A sheet's row for each of the table's rows."""


@dataclass(frozen=True)
class Reading:
    table: Table
    options: ReadOptions = AUTODETECT
    """What was used. Reading again with these gives the same table."""
    problems: tuple[Problem, ...] = ()
    sheets: tuple[str, ...] = ()
    has_header: bool = True
    preview: list[list[str]] = field(default_factory=list)
    """The file's first rows as they stand."""
    layout: Layout | None = None
    packed: bool = False
    """Whether the table came out of a gz or zip file."""
    filtered: tuple[int, ...] = ()
    """The ids of the rows that a sheet's filter excluded."""

    @property
    def faithful(self) -> bool:
        """Whether the file is delimited text that holds the table and nothing else."""
        lossy = any(problem.code in (notes.SKIPPED, "ragged_rows") for problem in self.problems)
        return self.options.separator not in (None, " ", "，") and not lossy and not self.packed


def no_table() -> Refusal:
    return Refusal("empty_file", _("There is no table here: the file is empty, or holds only comments."))


def read_grid(grid: Grid, options: ReadOptions, fields: Ints | None = None, quoted_text: bool = False) -> Reading:
    """The table in a grid. `fields` counts the cells of each line of a text file, which may quote its cells."""
    if not grid:
        raise no_table()
    lines = _head(grid, options.header_row)
    header_row = row_of_numbered_months(lines) if options.header_row is None else options.header_row
    header = find_header(lines, header_row, options.all_rows)
    body = find_body(grid, header, lines, options.all_rows)
    cut = [column.take(body.rows) for column in grid]
    names = with_years_above(names_of(lines, header), lines, header)
    if options.separator:  # In a workbook an apostrophe is the cell's own.
        names = [name or "" for name in unescape_formulas(as_texts(names))]
    lengths = RowLengths(np.zeros(len(body.rows), bool))
    if fields is not None and len(body.rows):
        lengths = row_lengths(cut, names, header, fields, body.rows, options.separator, quoted_text or options.all_rows)
    ragged, short_header = lengths.ragged & (not options.all_rows), lengths.short_header
    names = ["", *names[:-1]] if short_header else names
    split = [unique_names(names)[index] for index in lengths.split]
    places = [index for index, column in enumerate(cut) if names[index] or len(column.rows) or column.numbers.any()]
    if not places:
        raise no_table()
    names, cut = [names[index] for index in places], [cut[index] for index in places]
    untyped_columns = [
        UntypedColumn(name, raw, options.kinds.get(name)) for name, raw in zip(unique_names(names), cut, strict=True)
    ]
    untyped_columns, proved = parse_heads_together(untyped_columns)
    if options.separator and may_be_escaped(pl.concat([untyped.raw.texts for untyped in untyped_columns])):
        untyped_columns = [
            replace(untyped, raw=replace(untyped.raw, texts=unescape_formulas(untyped.raw.texts)))
            for untyped in untyped_columns
        ]
    columns = read_columns(untyped_columns, options.convention, options.separator, proved)

    totals, suspects = (
        ([], []) if options.all_rows else find_totals([untyped.raw for untyped in untyped_columns], columns)
    )
    kept = np.delete(np.arange(len(body.rows)), totals) if totals else None
    if kept is not None:
        columns, ragged = without_totals(columns, kept), ragged[kept]
        suspects = np.searchsorted(kept, suspects).tolist()
    columns, carried = with_years_carried(with_marks(untyped_columns, columns, options), options.kinds)
    columns = with_headings(columns, places, lines, header)
    table = replace(Table.of(with_roles(columns, names, header.main is not None)), excluded=ragged)
    columns = list(table.columns)

    titles = sum(bool(line.filled) for row, line in enumerate(lines[: header.start]) if row not in header.rows)
    problems = [
        *layout_notes.on_header(header, titles - header.details),
        *layout_notes.on_body(body),
        *layout_notes.on_totals(body.rows[totals].tolist(), suspects),
        *layout_notes.on_ragged(np.flatnonzero(ragged).tolist(), split),
        *layout_notes.on_missing_name(lengths, columns),
        *_on_names(names, columns, header.main is not None),
        *notes.on_cells(untyped_columns, columns, totals),
        *carried,
        *on_periods(table),
    ]
    used = replace(with_conventions(options, columns), header_row=0 if header.main is None else header.main + 1)
    preview = [line.cells for line in lines[:PREVIEW_ROWS]]
    layout = Layout(header.main, int(body.rows[0]) if len(body.rows) else header.start, tuple(places), short_header)
    if fields is None:
        layout = replace(layout, rows=body.rows if kept is None else body.rows[kept])
    return Reading(table, used, tuple(problems), (), header.main is not None, preview, layout)


def read_named(named: Named, skipped: Sequence[str], options: ReadOptions) -> Reading:
    """The table of a file that names its columns itself."""
    if not named:
        raise Refusal("empty_file", _("The file holds no columns of numbers or text."))
    names = [name for name, _raw, _kind in named]
    untyped_columns = [
        UntypedColumn(name, raw, options.kinds.get(name, kind))
        for name, (_name, raw, kind) in zip(unique_names(names), named, strict=True)
    ]
    columns = with_marks(untyped_columns, read_columns(untyped_columns, options.convention, ","), options)
    columns = with_roles(columns, names, any(names))
    table = Table.of(columns)
    problems = [*notes.on_cells(untyped_columns, table.columns), *on_periods(table)]
    if skipped:
        message = _("Skipped {names}, which would not fit in the table as columns.")
        problems.append(Problem(notes.SKIPPED, message.format(names=listing(quoted(skipped))), tuple(skipped)))
    rows = rows_of([untyped.raw for untyped in untyped_columns], np.arange(min(len(columns[0]), PREVIEW_ROWS - 1)))
    used = replace(options, encoding=None, separator=None, header_row=None, sheet=None)
    return Reading(table, used, tuple(problems), preview=[names, *rows])


def _head(grid: Grid, header_row: int | None) -> list[Line]:
    """The file's first rows: the whole preamble, and at least twenty rows of data if there are that many."""
    height = len(grid[0])
    if header_row is not None and not 0 <= header_row <= height:
        message = _("The header cannot be in row {row:,}: the file has {count:,} rows.")
        raise Refusal("bad_option", message.format(row=header_row, count=height))
    count = (header_row or 0) + 60
    while True:
        lines = [Line(cells) for cells in rows_of(grid, np.arange(min(count, height)))]
        data = [line for line in lines[-30:] if line.values and not line.is_remark]
        if count >= min(height, 2000) or len(data) > 20:
            return lines
        count *= 4


def _on_names(names: list[str], columns: list[Column], has_header: bool) -> list[Problem]:
    new = [
        column.name
        for name, column in zip(names, columns, strict=True)
        if name != column.name and column.role != "counter"
    ]
    message = _("Named columns with a blank or repeated name {names}.")
    return [notes.note("renamed", message.format(names=listing(quoted(new), 3)), new)] if new and has_header else []


def with_conventions(options: ReadOptions, columns: list[Column]) -> ReadOptions:
    """The options with the decimal mark and the date order that all columns share, if they do."""
    decimals = {column.convention.decimal for column in columns if column.kind == "number"}
    orders = {column.convention.date_order for column in columns if column.kind == "date"}
    decimal = options.decimal or (decimals.pop() if len(decimals) == 1 else None)
    return replace(
        options, decimal=decimal, date_order=options.date_order or (orders.pop() if len(orders) == 1 else None)
    )
