"""Edits of a large table, worked out in the background so that applying them takes no time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from weakref import ref

from engine.background import precompute
from engine.project.edits import (
    Edit,
    SetCells,
    SetDescent,
    SetExcluded,
    SetFilter,
    SetHeldOut,
    SetModel,
    SetPinned,
    SetTable,
    Together,
)
from engine.project.project import Project


class PrecomputedEdit:
    """While this is kept, `edit` and its undoing take no time."""

    def __init__(self, edit: Edit, project: Project) -> None:
        edit = edit.edit if isinstance(edit, _CachedEdit) else edit
        after, inverse = edit.apply(project)
        for column in after.table.columns:
            if column.kind != "text":  # The window asks for these counts as soon as the edit is applied.
                precompute(column, "count")
        self.projects = project, after
        self.edit: Edit = _CachedEdit(edit, inverse, ref(self), 0)


@dataclass(frozen=True, eq=False)
class _CachedEdit:
    edit: Edit
    inverse: Edit
    precomputed: ref[PrecomputedEdit]
    """Weak, so that the history never holds whole tables."""
    start: int

    def apply(self, project: Project) -> tuple[Project, Edit]:
        if (after := self.outcome(project)) is None:
            return self.edit.apply(project)
        return after, _CachedEdit(self.inverse, self.edit, self.precomputed, 1 - self.start)

    def outcome(self, project: Project) -> Project | None:
        """None unless the precomputed edit is still kept, and began from this project, descent settings apart."""
        if not (precomputed := self.precomputed()):
            return None
        before, after = precomputed.projects[self.start], precomputed.projects[1 - self.start]
        if after.descent == before.descent:
            before, after = (replace(each, descent=project.descent) for each in (before, after))
        return after if project == before else None


def is_instant(edit: Edit, project: Project) -> bool:
    """Whether the edit takes little time however long the table is."""
    if isinstance(edit, _CachedEdit):
        return edit.outcome(project) is not None or is_instant(edit.edit, project)
    if isinstance(edit, Together):
        return len(edit.edits) <= 2 and all(is_instant(part, project) for part in edit.edits)
    if isinstance(edit, SetCells):
        return len(edit.rows) == 1
    return isinstance(edit, SetModel | SetPinned | SetDescent | SetExcluded | SetHeldOut | SetFilter | SetTable)
