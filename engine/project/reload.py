"""Reading a changed source file again, and keeping the model."""

from __future__ import annotations

from dataclasses import replace

from engine.data.merge_reloaded import merge_reloaded
from engine.data.read.formats import read_file
from engine.problems import Problem
from engine.project.project import Project
from engine.project.source import Source, stamp_of
from engine.project.stored_source import with_file_names
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext


def reloaded(project: Project, source: Source) -> tuple[Project, Source, list[Problem]]:
    assert source.path is not None
    stamp, reading = stamp_of(source.path), read_file(source.path, source.options)
    source = with_file_names(source, reading.table.names)
    old, problems = project.table, list(reading.problems)
    table, names = merge_reloaded(old, source.names, reading.table)
    if gone := [column for column in old.columns if column.id not in {kept.id for kept in table.columns}]:
        message = _("The file does not have {names}.").format(names=listing(quoted(column.name for column in gone)))
        problems.insert(0, Problem("columns_gone", message, tuple(column.name for column in gone)))
    for column in gone:
        project = project.forgetting(column.id)
    if lost := int(old.excluded.sum() - table.excluded.sum()):
        message = ngettext(
            "{count:,} excluded row has changed or gone, and is no longer excluded.",
            "{count:,} excluded rows have changed or gone, and are no longer excluded.",
            lost,
        )
        problems.insert(0, Problem("exclusions_lost", message.format(count=lost)))
    return (
        replace(project, table=table),
        replace(source, names=source.names | names, stamp=stamp).noting(reading),
        problems,
    )
