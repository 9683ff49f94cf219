"""From any file that Planefit opens to a project."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.data.read.formats import AUTODETECT, Reading, ReadOptions, read_file
from engine.data.table import Table
from engine.model.default_model import settled_model
from engine.problems import Refusal
from engine.project.archive import load_project
from engine.project.project import Project
from engine.project.second_file import SecondFile, counterpart, second_file
from engine.project.source import Opened, Source, stamp_of

PROJECT_SUFFIX = ".planefit"


def is_project(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == PROJECT_SUFFIX


def open_file(path: Path, options: ReadOptions = AUTODETECT) -> Opened:
    if is_project(path):
        return load_project(path)
    stamp, reading = stamp_of(path), read_file(path, options)
    source = Source.of(path, options, reading.table, stamp).noting(reading)
    return Opened(new_project(reading.table), path.absolute(), source, reading)


def open_second_file(
    path: Path, first: Table, given: ReadOptions = AUTODETECT, own: Opened | None = None
) -> SecondFile:
    """Of the workbook that `own` was read from, another sheet with one of the table's columns, unless one is given."""
    if is_project(path):
        table = load_project(path).project.table
        return second_file(lambda _options: Reading(Table.of(table.columns)), first, given, path)
    read = partial(second_file, partial(read_file, path), first, path=path)
    second = read(given)
    if (
        given.sheet is None
        and own
        and own.source
        and own.uses(path)
        and own.source.options.sheet in (None, second.sheet)
    ):
        for sheet in (sheet for sheet in second.sheets if sheet != second.sheet):
            with suppress(Refusal):
                other = read(replace(given, sheet=sheet))
                if any(counterpart(first, other.table, column) for column in first.columns):
                    return other
    return second


def new_project(table: Table) -> Project:
    """The default model is fixed now, so that a later edit cannot move the target to another column."""
    return Project(table, settled_model(table))
