"""From any file that Planefit opens to a project."""

from __future__ import annotations

from pathlib import Path

from engine.data.read.formats import AUTODETECT, ReadOptions, read_file
from engine.data.table import Table
from engine.model.default_model import settled_model
from engine.project.archive import load_project
from engine.project.project import Project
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


def new_project(table: Table) -> Project:
    """The default model is fixed now, so that a later edit cannot move the target to another column."""
    return Project(table, settled_model(table))
