"""From any file that Planefit opens to a project."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.data.files import DECIDE, Reading, ReadOptions, read_file
from engine.data.table import Table
from engine.model.choice import choose_model
from engine.problems import Problem
from engine.project import Project

PROJECT_SUFFIX = ".planefit"


@dataclass(frozen=True)
class Source:
    """The data file that a table came from, and what the user said about reading it."""

    path: Path
    options: ReadOptions
    names: dict[int, str]
    """The file's name for each column that came from it, by id."""
    stamp: tuple[int, int] | None
    """The file's size and time of change when it was read."""
    notes: tuple[str, ...] = ()
    """What reading it skipped or converted, for a report."""

    @classmethod
    def of(cls, path: Path, options: ReadOptions, table: Table, stamp: tuple[int, int] | None) -> Source:
        return cls(path.absolute(), options, {column.id: column.name for column in table.columns}, stamp)

    def noting(self, reading: Reading) -> Source:
        """Slips and doubts are left out: they can be mended, and the model tells of those that remain."""
        lasting = (
            problem for problem in reading.problems if problem.code != "unreadable_cells" and not problem.remedies
        )
        return replace(self, notes=tuple(problem.message for problem in lasting))

    @property
    def has_changed(self) -> bool:
        return stamp_of(self.path) not in (None, self.stamp)


@dataclass(frozen=True)
class Opened:
    project: Project
    path: Path | None = None
    source: Source | None = None
    reading: Reading | None = None
    """How a data file was read; None for a project file."""
    view: dict[str, Any] = field(default_factory=dict)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.reading.problems if self.reading else ()


def is_project(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == PROJECT_SUFFIX


def open_file(path: Path, options: ReadOptions = DECIDE) -> Opened:
    if is_project(path):
        from engine.archive import load_project

        return load_project(path)
    stamp, reading = stamp_of(path), read_file(path, options)
    source = Source.of(path, options, reading.table, stamp).noting(reading)
    return Opened(new_project(reading.table), path.absolute(), source, reading)


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def new_project(table: Table) -> Project:
    """The default model is fixed now, so that a later edit cannot move the target to another column."""
    model = choose_model(table)
    return Project(table, model if model.target is not None and model.features else None)
