"""Edits to what a category's cells say. Each works on the column as it is when the edit is applied."""

from __future__ import annotations

from dataclasses import dataclass, replace

from engine.data.fill import used_rows
from engine.data.spellings import commonest_spellings, only_mark, respelled, with_blank_as_no
from engine.project.edits import AmendColumn, Edit, ReplaceColumn, SetCells, SetModel, Together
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
        remember = AmendColumn(column.id, {"corrections": replace(column.corrections, merged_levels=True)})
        edits: list[Edit] = [SetCells(*respelled(column, spellings)), remember]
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
        mark = only_mark(column)
        numbers = with_blank_as_no(column, mark, used_rows(project.table)).remembering(yes_mark=mark)
        return ReplaceColumn(replace(numbers, role="data")).apply(project)
