"""Where the open work came from, and whether that file has changed since."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.column import Column, digest
from engine.data.period_layout import LAYOUT_CODES
from engine.data.read.formats import Reading, ReadOptions
from engine.data.table import Table
from engine.problems import Problem, Refusal
from engine.project.project import Project
from engine.project.second_file import SecondFile
from engine.text.translation import _

CHANGED_ON_DISK = "changed_on_disk"


@dataclass(frozen=True)
class Source:
    """The data file that a table came from, and what the user said about reading it."""

    path: Path | None
    """None if it lay outside its project's folder, and this user's settings do not say where."""
    options: ReadOptions
    names: dict[int, str]
    """The file's name for each column that came from it, by id."""
    stamp: tuple[int, int] | None
    """The file's size and time of change when it was read."""
    notes: tuple[str, ...] = ()
    """What reading it skipped or converted, for a report."""
    key: str = ""
    """The key under which the user's settings store the path, if the project does not."""
    filtered: tuple[int, ...] = ()
    """The ids of the rows that the sheet's filter excluded, as against the user."""

    @classmethod
    def of(cls, path: Path, options: ReadOptions, table: Table, stamp: tuple[int, int] | None) -> Source:
        return cls(path.absolute(), options, {column.id: column.name for column in table.columns}, stamp)

    def noting(self, reading: Reading) -> Source:
        """With the reading's notes, except unreadable and ambiguous cells: the model reports those that remain."""
        omitted = ("unreadable_cells", *LAYOUT_CODES)
        kept = (problem for problem in reading.problems if problem.code not in omitted and not problem.offers_edits)
        return replace(self, notes=tuple(problem.message for problem in kept), filtered=reading.filtered)

    @property
    def has_changed(self) -> bool:
        return self.path is not None and stamp_of(self.path) not in (None, self.stamp)


@dataclass(frozen=True)
class Opened:
    project: Project
    path: Path | None = None
    source: Source | None = None
    reading: Reading | None = None
    """How a data file was read; None for a project file."""
    view: dict[str, Any] = field(default_factory=dict)
    stamp: tuple[int, int] | None = None
    """A project file's size and time of change when it was opened or saved."""
    original: bytes | None = None
    """The text that `reading` was made from, once a save has dropped rows or columns that undo may bring back."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.reading.problems if self.reading else ()

    @property
    def rows_follow_file(self) -> bool:
        """Whether reading the data file again would give its rows the ids that they have in the table."""
        if self.reading is None or self.original is not None:
            return False
        return np.array_equal(self.reading.table.row_ids, np.arange(len(self.reading.table)))

    def uses(self, path: Path) -> bool:
        """Whether `path` is the open file or its source, under whatever name."""
        for own in filter(None, (self.path, self.source.path if self.source else None)):
            with suppress(OSError, ValueError):
                if path.samefile(own):
                    return True
        return False

    def check_export(self, path: Path, second: SecondFile | None = None) -> None:
        """`second` is the second file in use, which need not be the one that the project was opened with."""
        if (second := second or self.project.second) and second.is_at(path):
            message = _("Nothing was exported: “{name}” is the file to predict. Choose another name.")
            raise Refusal("not_saved", message.format(name=path.name))
        if self.uses(path):
            message = _("Nothing was exported: “{name}” is the open file or its source. Choose another name.")
            raise Refusal("not_saved", message.format(name=path.name))


def with_source_name(column: Column, name: str) -> Column:
    """The column, remembering the file's name for it if that is not its own. `name` may be a digest."""
    source_name = "" if digest(name) == digest(column.name) else digest(name)
    return column if source_name == column.corrections.source_name else column.remembering(source_name=source_name)


def with_source_names(project: Project, source: Source) -> Project:
    """With the names that the file has now, as after saving renamed columns to it. The same project if none differs."""
    table = project.table
    columns = tuple(with_source_name(c, source.names[c.id]) if c.id in source.names else c for c in table.columns)
    return project if columns == table.columns else replace(project, table=replace(table, columns=columns))


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def check_unchanged(path: Path, stamp: tuple[int, int] | None) -> None:
    if stamp_of(path) not in (None, stamp):
        message = _("“{name}” was changed by another window or program after you opened or saved it.")
        raise Refusal(CHANGED_ON_DISK, message.format(name=path.name))
