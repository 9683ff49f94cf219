"""Every change to a project. Applying one also returns its inverse, which holds only what changed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.column import Column
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.spec import ModelSpec
from engine.project import Project


class Edit(Protocol):
    def apply(self, project: Project) -> tuple[Project, Edit]: ...


@dataclass(frozen=True)
class Together:
    """Several edits as one step."""

    edits: tuple[Edit, ...]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        inverses = []
        for edit in self.edits:
            project, inverse = edit.apply(project)
            inverses.append(inverse)
        return project, Together(tuple(reversed(inverses)))


@dataclass(frozen=True)
class SetModel:
    model: ModelSpec | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, model=self.model), SetModel(project.model)


@dataclass(frozen=True)
class SetDescent:
    descent: DescentSettings

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, descent=self.descent), SetDescent(project.descent)


@dataclass(frozen=True, eq=False)
class SetCells:
    """Put `cells` at the positions `rows` of the column that has their id."""

    rows: Ints
    cells: Column

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old = project.table.column(self.cells.id)
        table = project.table.with_column(old.with_cells(self.rows, self.cells))
        return replace(project, table=table), SetCells(self.rows, old.take(self.rows))


@dataclass(frozen=True, eq=False)
class SetExcluded:
    rows: Ints
    excluded: Flags | bool

    def apply(self, project: Project) -> tuple[Project, Edit]:
        flags = project.table.excluded.copy()
        flags[self.rows] = self.excluded
        inverse = SetExcluded(self.rows, project.table.excluded[self.rows])
        return replace(project, table=replace(project.table, excluded=flags)), inverse


@dataclass(frozen=True, eq=False)
class InsertRows:
    """Add the rows of `block` so that they end up at the ascending positions `rows`."""

    rows: Ints
    block: Table

    def apply(self, project: Project) -> tuple[Project, Edit]:
        count = len(project.table)
        order = np.insert(np.arange(count), self.rows - np.arange(len(self.rows)), count + np.arange(len(self.rows)))
        return replace(project, table=project.table.followed_by(self.block).take(order)), DeleteRows(self.rows)


@dataclass(frozen=True, eq=False)
class DeleteRows:
    rows: Ints
    """Ascending positions."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        table = project.table
        kept = np.delete(np.arange(len(table)), self.rows)
        return replace(project, table=table.take(kept)), InsertRows(self.rows, table.take(self.rows))


@dataclass(frozen=True)
class InsertColumn:
    index: int
    column: Column

    def apply(self, project: Project) -> tuple[Project, Edit]:
        columns = project.table.columns
        table = replace(project.table, columns=(*columns[: self.index], self.column, *columns[self.index :]))
        return replace(project, table=table), DeleteColumn(self.column.id)


@dataclass(frozen=True)
class DeleteColumn:
    column: int

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old = project.table
        table = replace(old, columns=tuple(column for column in old.columns if column.id != self.column))
        model = project.model and project.model.without(self.column)
        inverse = Together((InsertColumn(old.index_of(self.column), old.column(self.column)), SetModel(project.model)))
        return replace(project, table=table, model=model), inverse


@dataclass(frozen=True)
class ReplaceColumn:
    """Rename or reinterpret the column that has this one's id."""

    column: Column

    def apply(self, project: Project) -> tuple[Project, Edit]:
        inverse = ReplaceColumn(project.table.column(self.column.id))
        return replace(project, table=project.table.with_column(self.column)), inverse
