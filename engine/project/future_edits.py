"""Editing the future rows that a model over time shows below the data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.data.table import Table
from engine.project.edits import DeleteRows, Edit, InsertRows, Together
from engine.project.project import Project


def with_future_rows(table: Table, shown: Table, edit: Edit) -> Edit:
    """`edit` is of the cells of `shown`, which is `table` followed by any future rows."""
    if len(shown) == len(table) or edit == Together(()):
        return edit
    return _AmongFutureRows(shown.part(slice(len(table), None)), edit)


@dataclass(frozen=True, eq=False)
class _AmongFutureRows:
    """The future rows join the table as far as the last one that the edit changes."""

    future: Table
    edit: Edit

    def apply(self, project: Project) -> tuple[Project, Edit]:
        rows = len(project.table) + np.arange(len(self.future))
        project, remove = InsertRows(rows, self.future).apply(project)
        project, undo = self.edit.apply(project)
        changed = np.full(len(rows), len(project.table) > rows[-1] + 1)
        for column in project.table.columns:
            if not column.formula:
                old = self.future.find(column.id)
                before = [""] * len(rows) if old is None else old.listed()
                changed |= np.array(column.take(rows).listed()) != before
        project, restore = DeleteRows(rows[np.flatnonzero(changed).max(initial=-1) + 1 :]).apply(project)
        return project, Together((restore, undo, remove))
