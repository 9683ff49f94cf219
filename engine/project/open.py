"""From any file that Planefit opens to a project."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from engine.data.read.formats import AUTODETECT, Reading, ReadOptions, read_file
from engine.data.table import Table
from engine.model.default_model import settled_model
from engine.project.archive import load_project
from engine.project.project import Project
from engine.project.second_file import SecondFile, second_file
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


def open_second_file(path: Path, first: Table, given: ReadOptions = AUTODETECT) -> SecondFile:
    if is_project(path):
        table = load_project(path).project.table
        return second_file(lambda _options: Reading(Table.of(table.columns)), first, given, path)
    return second_file(partial(read_file, path), first, given, path)


def new_project(table: Table) -> Project:
    """The default model is fixed now, so that a later edit cannot move the target to another column."""
    return Project(table, settled_model(table))
