"""A second file, whose rows are predicted from the model of the first. Its cells are part of the project."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.data.clipboard.match_names import is_among
from engine.data.column import Column, Kind, digest
from engine.data.read.formats import Reading, ReadOptions
from engine.data.read.grid_to_table import with_conventions
from engine.data.read.notes import SKIPPED
from engine.data.table import Table


@dataclass(frozen=True)
class SecondFile:
    name: str
    """Without its folder; empty for a table that came from no file."""
    table: Table
    """As the file has it. Its excluded rows are those with more or fewer cells than the header."""
    solve: int | None = None
    """The id of the first table's feature to solve for, or None to forecast the target."""
    notes: tuple[str, ...] = ()
    """What reading it skipped."""
    path: Path | None = None
    """A project file keeps neither this nor the sheets."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    def is_at(self, path: Path) -> bool:
        """Where its folder is no longer known, any file of its name may be it."""
        with suppress(OSError, ValueError):
            return path.samefile(self.path or path.with_name(self.name))
        return False


def second_file(
    read: Callable[[ReadOptions], Reading], first: Table, given: ReadOptions, path: Path | None = None
) -> SecondFile:
    """Read with the first table's categories as text, and its decimal mark and date order unless others are proved."""
    own = replace(given, kinds={column.name: "text" for column in first.columns if column.kind == "text"})
    usual = with_conventions(own, [column for column in first.columns if any(vars(column.convention).values())])
    reading = read(usual)
    sources, top = {column.source_digest for column in first.columns}, reading.preview[0] if reading.preview else []
    if not reading.has_header and any(is_among(cell, first.names) or digest(cell) in sources for cell in top):
        own, usual = replace(own, header_row=1), replace(usual, header_row=1)
        reading = read(usual)  # Above nothing but text, the names could not be told from data.
    found = (counterpart(first, reading.table, like) for like in first.columns if like.kind == "text")
    kinds: dict[str, Kind] = {column.name: "text" for column in found if column is not None}
    if kinds.keys() != own.kinds.keys() & reading.table.names:
        own, usual = replace(own, kinds=kinds), replace(usual, kinds=kinds)
        reading = read(usual)
    shown = [column.convention for column in reading.table.columns]
    if any(each.decimal not in (None, usual.decimal) for each in shown if usual.decimal) or any(
        each.date_order not in (None, usual.date_order) for each in shown if usual.date_order
    ):
        reading = read(own)
    table = replace(reading.table, excluded=reading.table.excluded & ~np.isin(reading.table.row_ids, reading.filtered))
    notes = tuple(problem.message for problem in reading.problems if problem.code in (SKIPPED, "sheet"))
    return SecondFile(
        path.name if path else "", table, None, notes, path and path.absolute(), reading.options.sheet, reading.sheets
    )


def counterpart(first: Table, second: Table, like: Column) -> Column | None:
    """The column of the name that `like` has or had or, failing that, the only one that is alike but for spelling."""
    renamed = [column for column in first.columns if column.corrections.source_name]
    if renamed:
        by_digest = {digest(own.name): own for own in second.columns}
        as_before = {column.id: by_digest[old] for column in renamed if (old := column.source_digest) in by_digest}
        # A name may have passed from one column to another, so the file is judged as a whole.
        if len(as_before) >= sum(column.name in second.names for column in renamed):
            taken = {own.name for own in as_before.values()}
            if like.id in as_before or like.name in taken:
                return as_before.get(like.id)
        elif like.name not in second.names and (own := as_before.get(like.id)) and own.name not in first.names:
            return own
    if like.name in second.names:
        return second.named(like.name)
    alike = [own for own in second.columns if is_among(like.name, [own.name]) and own.name not in first.names]
    return alike[0] if len(alike) == 1 else None
