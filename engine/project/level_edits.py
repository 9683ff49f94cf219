"""Edits to what a category's cells say. Each works on the column as it is when the edit is applied."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.data.column import Column
from engine.data.fill import used_rows
from engine.data.spellings import commonest_spellings, respelled
from engine.project.edits import Edit, ReplaceColumn, SetCells, SetModel, Together
from engine.project.project import Project


@dataclass(frozen=True)
class MergeLevels:
    """Levels that differ only in case or width all get the commonest spelling."""

    column: int

    def apply(self, project: Project) -> tuple[Project, Edit]:
        column, model = project.table.find(self.column), project.model
        if column is None:
            return project, Together(())
        spellings = commonest_spellings(column)
        edits: list[Edit] = [SetCells(*respelled(column, spellings))]
        for feature in model.features if model else ():
            if model and feature.column == column.id and feature.reference in spellings:
                edits.append(SetModel(model.with_options([column.id], reference=spellings[feature.reference])))
        return Together(tuple(edits)).apply(project)


@dataclass(frozen=True)
class ReadBlankAsNo:
    """A mark becomes 1 and a blank 0, except in a row that is blank throughout."""

    column: int

    def apply(self, project: Project) -> tuple[Project, Edit]:
        column = project.table.find(self.column)
        if column is None:
            return project, Together(())
        blank = used_rows(project.table) & ~column.filled
        values = np.where(column.present, 1.0, np.where(blank, 0.0, np.nan))
        return ReplaceColumn(Column(column.id, column.name, values)).apply(project)
