"""A project whose table comes from a generator."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.analysis.validation.held_out import rows_to_hold_out
from engine.data.table import Table
from engine.model.sampling.generator import TARGET, Generator
from engine.model.spec import ModelSpec
from engine.project.project import Project


def made_up_project(generator: Generator) -> Project:
    return Project(generator.table(), generator.spec, generator=generator)


def regenerated(project: Project, generator: Generator) -> Project:
    """With the generator's table. The columns keep their names, and the models keep what still exists."""
    old, table = project.table, generator.table()
    kept = {column.id: column.name for column in old.columns if table.find(column.id) is not None}
    columns = tuple(replace(column, name=kept.get(column.id, column.name)) for column in table.columns)
    if len({column.name for column in columns}) == len(columns):
        table = replace(table, columns=columns)
    if np.array_equal(table.row_ids, old.row_ids):
        table = replace(table, row_ids=old.row_ids)  # Views tell by their identity that no row has moved.
    if (held_out := old.set_aside) is not None:
        table = table.holding_out(
            held_out if len(old) == len(table) else rows_to_hold_out(table, None, held_out.mean())
        )
    for column in {column.id for column in old.columns} - set(kept):
        project = project.forgetting(column)
    model = project.model
    if model is None or model.target != TARGET or not project.generator or project.generator.family != generator.family:
        model = generator.spec
    for column in sorted({column.id for column in table.columns} - set(kept) - {TARGET}):
        model = model.adding(column)
    return replace(project, table=table, model=model, generator=generator, bootstrap=0)


def is_as_generated(table: Table, generator: Generator | None) -> bool:
    """Whether a new sample would overwrite nothing of the user's."""
    if not generator or len(table) != generator.rows or table.filter or table.excluded.any():
        return False
    made = generator.table().columns
    return len(table.columns) == len(made) and all(
        own.id == each.id and not own.formula and np.array_equal(own.values, each.values)
        for own, each in zip(table.columns, made, strict=True)
    )


def describes(generator: Generator, spec: ModelSpec) -> bool:
    """Whether its truth is about what this model predicts."""
    known = set(spec.feature_columns) <= set(range(len(generator.slopes)))
    return known and spec.target == TARGET and spec.time is None and spec.exposure is None
