"""Every change to a project. Applying one also returns its inverse, which holds only what changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.column import Column
from engine.data.computed_columns import dependents, recomputed, rename_in_formulas
from engine.data.formula.syntax import inputs
from engine.data.parse.marked_cells import ReadMarked
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.spec import ModelSpec
from engine.problems import Refilter, Remedy
from engine.progress import checkpoint
from engine.project.project import Project
from engine.project.second_file import SecondFile
from engine.project.source import with_source_name


class Edit(Protocol):
    def apply(self, project: Project) -> tuple[Project, Edit]: ...


@dataclass(frozen=True)
class Together:
    """Several edits as one step."""

    edits: tuple[Edit, ...]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        inverses = []
        for edit in self.edits:
            checkpoint()
            project, inverse = edit.apply(project)
            inverses.append(inverse)
        return project, Together(tuple(reversed(inverses)))


@dataclass(frozen=True)
class SetModel:
    model: ModelSpec | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, model=self.model), SetModel(project.model)


@dataclass(frozen=True)
class SetPinned:
    pinned: tuple[ModelSpec, ...]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, pinned=self.pinned), SetPinned(project.pinned)


@dataclass(frozen=True)
class SetSecondFile:
    second: SecondFile | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, second=self.second), SetSecondFile(project.second)


@dataclass(frozen=True)
class SetThreshold:
    threshold: float

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, threshold=self.threshold), SetThreshold(project.threshold)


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
        table = recomputed(project.table.with_column(old.with_cells(self.rows, self.cells)), {old.name}, self.rows)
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
class SetHeldOut:
    rows: Flags | None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, table=project.table.holding_out(self.rows)), SetHeldOut(project.table.set_aside)


@dataclass(frozen=True, eq=False)
class InsertRows:
    """Add the rows of `block` so that they end up at the ascending positions `rows`."""

    rows: Ints
    block: Table

    def apply(self, project: Project) -> tuple[Project, Edit]:
        table, block, before = project.table, recomputed(self.block), self.rows - np.arange(len(self.rows))
        table = table.followed_by(block) if (before == len(table)).all() else table.with_inserted(before, block)
        return replace(project, table=table), DeleteRows(self.rows)


@dataclass(frozen=True, eq=False)
class DeleteRows:
    rows: Ints
    """Ascending positions."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old, left = project.table, len(project.table) - len(self.rows)
        table = old.head(left) if (self.rows >= left).all() else old.take(np.delete(np.arange(len(old)), self.rows))
        return replace(project, table=table), InsertRows(self.rows, old.take(self.rows))


@dataclass(frozen=True, eq=False)
class ReorderRows:
    order: Ints
    """For each position, the row that moves there."""

    def apply(self, project: Project) -> tuple[Project, Edit]:
        back = np.empty_like(self.order)
        back[self.order] = np.arange(len(back))
        return replace(project, table=project.table.take(self.order)), ReorderRows(back)


@dataclass(frozen=True)
class SetFilter:
    filter: str

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, table=replace(project.table, filter=self.filter)), SetFilter(project.table.filter)


@dataclass(frozen=True)
class SetTable:
    """Another table altogether, with the model that goes with it."""

    table: Table
    model: ModelSpec | None = None

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, table=self.table, model=self.model), SetTable(project.table, project.model)


@dataclass(frozen=True)
class SetProject:
    project: Project

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return self.project, SetProject(project)


@dataclass(frozen=True)
class InsertColumn:
    index: int
    column: Column

    def apply(self, project: Project) -> tuple[Project, Edit]:
        columns = project.table.columns
        table = replace(project.table, columns=(*columns[: self.index], self.column, *columns[self.index :]))
        return replace(project, table=recomputed(table, {self.column.name})), DeleteColumn(self.column.id)


@dataclass(frozen=True)
class DeleteColumn:
    """Formulas that read the column are dropped. Their cells keep their values, and filtered rows stay excluded."""

    column: int

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old = project.table
        gone = old.column(self.column)
        detach: list[Edit] = [AmendColumn(reader.id, {"formula": ""}) for reader in dependents(old, gone.name)]
        if gone.name in inputs(old.filter):
            detach += [SetExcluded(np.flatnonzero(~old.passing), True), SetFilter("")]
        project, reattach = Together(tuple(detach)).apply(project)
        columns = tuple(column for column in project.table.columns if column.id != self.column)
        table = replace(project.table, columns=columns, highest_deleted_id=max(old.highest_deleted_id, self.column))
        models = SetModel(project.model), SetPinned(project.pinned)
        inverse = Together((InsertColumn(old.index_of(self.column), gone), reattach, *models))
        return replace(project.forgetting(self.column), table=table), inverse


@dataclass(frozen=True)
class ReplaceColumn:
    """Rename or reinterpret the column that has this one's id. Its name in the source file stays."""

    column: Column

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old = project.table.column(self.column.id)
        table = project.table.with_column(with_source_name(self.column, old.source_digest))
        if old.name != self.column.name:
            table = rename_in_formulas(table, old.name, self.column.name)
        return replace(project, table=recomputed(table, {self.column.name})), ReplaceColumn(old)


@dataclass(frozen=True, eq=False)
class AmendColumn:
    """Change some of a column's fields, such as its name. The inverse holds no cells."""

    column: int
    fields: Mapping[str, Any]

    def apply(self, project: Project) -> tuple[Project, Edit]:
        old = project.table.column(self.column)
        project, _whole = ReplaceColumn(replace(old, **self.fields)).apply(project)
        return project, AmendColumn(self.column, {name: getattr(old, name) for name in self.fields})


@dataclass(frozen=True)
class SettleMarked:
    """Read a column's marked cells, as they are now, in the way that the user chose."""

    choice: ReadMarked

    def apply(self, project: Project) -> tuple[Project, Edit]:
        columns = filter(None, map(project.table.find, (self.choice.column, *self.choice.others)))
        return Together(tuple(ReplaceColumn(self.choice.applied_to(column)) for column in columns)).apply(project)


def edit_for(remedy: Remedy) -> Edit:
    match remedy.change:
        case ReadMarked() as choice:
            return SettleMarked(choice)
        case Column() as column:
            return ReplaceColumn(column)
        case Refilter() as rows:
            return SetFilter(rows.filter)
        case ModelSpec() as model:
            return SetModel(model)
        case DescentSettings() as settings:
            return SetDescent(settings)
    return cast(Edit, remedy.change)
