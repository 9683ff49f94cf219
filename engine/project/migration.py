"""Bringing a project of an earlier format version up to date, so that it shows what it showed then."""

from dataclasses import replace

import numpy as np

from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.project.project import Project
from engine.project.source import Source, with_source_names


def from_version_1(project: Project, source: Source | None) -> Project:
    """Version 1 took every text for a level, sorted the levels plainly, and did not store a default model.

    Only its source knew the file's name for a renamed column.
    """
    project = with_source_names(project, source) if source else project
    columns = tuple(replace(column, plain_levels=column.kind == "text") for column in project.table.columns)
    table = replace(project.table, columns=columns)
    return replace(project, table=table, model=project.model or _default_model_of_version_1(table))


def _default_model_of_version_1(table: Table) -> ModelSpec | None:
    """This is part of the format, and must not follow `choose_model`."""
    numeric = [column for column in table.columns if column.kind == "number" and column.role == "data"]
    rows = max([1, *(column.count for column in table.columns if column.kind != "text")])
    usable = [
        c
        for c in numeric
        if c.doubt or 2 * c.count >= rows or (c is numeric[-1] and c.count >= 3 and c.present[: c.count].all())
    ]
    varying = [c.id for c in usable if c.doubt or np.nanmin(c.values) < np.nanmax(c.values)]
    if not varying or len(usable) < 2:
        return None
    return ModelSpec(varying[-1], tuple(Feature(column.id) for column in usable if column.id != varying[-1]))
