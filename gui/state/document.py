"""The open project. Every change passes through `apply`, so every change can be undone."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.data.calendar.questions import Total
from engine.data.table import Table
from engine.model.assessment.ranking import THRESHOLD
from engine.model.default_model import choose_model
from engine.model.series.future import table_with_future
from engine.model.spec import ModelSpec
from engine.problems import Remedy, ShowPage
from engine.project.edits import Edit, SetDescent, SetModel, Together, edit_for
from engine.project.open import is_project, new_project
from engine.project.project import Project
from engine.project.source import Opened, Source, with_source_names
from engine.text.translation import _


class Document(QObject):
    changed = Signal()
    """The project has changed."""
    replaced = Signal()
    """Another project was opened; `changed` follows."""
    state_changed = Signal()
    """`name` or `modified` may be different."""
    total_requested = Signal(object)
    """A remedy asks for a `Total`, which is worked out in the background."""
    page_requested = Signal(str)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.origin = Opened(project)
        """The project as it was last opened or saved, and where."""
        self._title = ""
        self._shown, self._shown_for = project.table, cast(object, None)
        self.revision = self._saved_revision = object()
        """A token for the table's content: an edit makes a new one, and its undo brings the old one back."""
        self.history = QUndoStack(self)
        self.history.indexChanged.connect(self.state_changed)

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def shown(self) -> Table:
        """The table and, below it, the future rows of a model over time. An analysis has the same rows."""
        if (asked := (self.table, self.project.model)) != self._shown_for:
            shown, ids = table_with_future(self.table, self.spec), self._shown.row_ids
            if shown is not self.table and np.array_equal(shown.row_ids, ids):
                shown = replace(shown, row_ids=ids)  # Views tell by their identity that no row has moved.
            self._shown, self._shown_for = shown, asked
        return self._shown

    @property
    def cell_count(self) -> int:
        return len(self.table) * len(self.table.columns)

    @property
    def spec(self) -> ModelSpec:
        """The model that was chosen or, until one is, the one that the table suggests."""
        return self.project.model or choose_model(self.table)

    @property
    def name(self) -> str:
        return self.origin.path.name if self.origin.path else self._title or _("Untitled")

    @property
    def table_modified(self) -> bool:
        return self.revision is not self._saved_revision

    @property
    def modified(self) -> bool:
        """Whether there is work to lose. Trying rates on a data file is not work, nor is trying models on a sample."""
        now, then, path = self.project, self.origin.project, self.origin.path
        return (
            self.table_modified
            or ((now.model, now.pinned) != (then.model, then.pinned) and not (self._title and path is None))
            or (now.second, now.threshold) != (then.second, then.threshold)
            or ((now.descent, now.bootstrap) != (then.descent, then.bootstrap) and is_project(path))
            or now.generator != then.generator
        )

    @property
    def is_untouched_sample(self) -> bool:
        return bool(self._title) and self.origin.path is None and not self.modified

    @property
    def is_plain_data(self) -> bool:
        """Whether a file of the cells alone would hold all the work."""
        table, model = self.table, self.project.model
        usual_model = model in (None, new_project(table).model) and not (self.project.pinned or self.project.second)
        usual_model = usual_model and self.project.threshold == THRESHOLD and not self.project.generator
        return usual_model and not (
            table.excluded.any()
            or table.set_aside is not None
            or table.filter
            or any(column.formula for column in table.columns)
        )

    def apply(self, edit: Edit, label: str, gesture: object = None) -> None:
        """Make a change. Consecutive changes with the same `gesture`, such as one drag's, undo as one step.

        Each change of a gesture must overwrite all that the first one wrote, or else add rows.
        """
        self.history.push(_Change(self, edit, label, gesture))

    def apply_remedy(self, remedy: Remedy) -> None:
        if isinstance(remedy.change, Total):
            self.total_requested.emit(remedy.change)
        elif isinstance(remedy.change, ShowPage):
            self.page_requested.emit(remedy.change.page)
        else:
            self.apply(edit_for(remedy), remedy.label)

    def cancel(self, gesture: object) -> None:
        """Take back a gesture that is under way, and leave no step to undo or redo."""
        last = self.history.command(self.history.index() - 1)
        if isinstance(last, _Change) and last.gesture is gesture:
            last.undo()
            last.setObsolete(True)
            self.history.undo()

    def next_edit(self, back: bool) -> Edit | None:
        """What undoing, or else redoing, would apply."""
        change = self.history.command(self.history.index() - back)
        return change.edit if isinstance(change, _Change) else None

    def step(self, back: bool, edit: Edit) -> None:
        """Undo or redo by way of `edit`, which must do the same as `next_edit`."""
        change = self.history.command(self.history.index() - back)
        assert isinstance(change, _Change)
        change.edit = edit
        self.history.undo() if back else self.history.redo()

    def change_model(self, **changes: Any) -> None:
        self.set_model(replace(self.spec, **changes))

    def set_model(self, spec: ModelSpec) -> None:
        if spec != self.spec:
            self.apply(SetModel(spec.after(self.spec)), _("Change model"))

    def change_descent(self, gesture: object = None, **changes: Any) -> None:
        if (settings := replace(self.project.descent, **changes)) != self.project.descent:
            self.apply(SetDescent(settings), _("Change descent"), gesture)

    def replace(self, project: Project) -> None:
        self.open(Opened(project))

    def open(self, opened: Opened, title: str = "") -> None:
        """`title` names a sample, which has no file."""
        self.project, self.origin, self._title = opened.project, opened, title
        self._saved_revision = self.revision
        self.history.clear()
        self._announce_replacement()

    def take_over(self, other: Document, view: dict[str, Any]) -> None:
        """Go on with another window's work and history. The steps lose their labels, which are in its language."""
        self.history.clear()
        steps = (other.history.command(index) for index in range(other.history.count()))
        changes = [step.copy_for(self) for step in steps if isinstance(step, _Change)]
        for change in changes:
            self.history.push(change)
        self.history.setIndex(other.history.index())
        for change in changes:
            change.muted = False
        self.project, self.origin, self._title = other.project, replace(other.origin, view=view), other._title
        self.revision, self._saved_revision = other.revision, other._saved_revision
        self._announce_replacement()

    def _announce_replacement(self) -> None:
        self.replaced.emit()
        self.changed.emit()
        self.state_changed.emit()

    def mark_saved(self, saved: Opened, revision: object) -> None:
        self.origin, self._saved_revision = saved, revision
        named = with_source_names(self.project, saved.source) if saved.reading and saved.source else self.project
        if named is not self.project:  # A data file was written, with renamed columns.
            self.project = named
            self.changed.emit()
        self.state_changed.emit()

    def mark_unsaved(self) -> None:
        """For a project that is in no file, such as a recovered one."""
        self.mark_saved(self.origin, None)

    def follow_source(self, source: Source) -> None:
        """The source file was read again, so the old reading no longer tells how to write it."""
        self.origin = replace(self.origin, source=source, reading=None)
        self.state_changed.emit()

    def perform(self, edit: Edit) -> Edit:
        """For the history alone: apply an edit and return its inverse."""
        self.project, inverse = edit.apply(self.project)
        self.changed.emit()
        return inverse


class _Change(QUndoCommand):
    def __init__(self, document: Document, edit: Edit, label: str, gesture: object) -> None:
        super().__init__(label.replace("&", "&&"))
        self._document, self.edit, self.gesture = document, edit, gesture
        self._revision, self._added_rows = object(), False
        self.muted = False
        """While set, `redo` does nothing: Qt calls it on every push, and a copied step must not be applied again."""

    def copy_for(self, document: Document) -> _Change:
        copy = _Change(document, self.edit, "", None)
        copy._revision, copy.muted = self._revision, True
        return copy

    def redo(self) -> None:
        if self.muted:
            return
        document, table = self._document, self._document.table
        self.edit = document.perform(self.edit)
        self._added_rows = len(document.table) > len(table)
        if document.table is not table:
            document.revision, self._revision = self._revision, document.revision

    def undo(self) -> None:
        self.redo()

    def id(self) -> int:
        return -1 if self.gesture is None else 0

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other.gesture != self.gesture:
            return False
        if other._added_rows:
            self.edit = Together((other.edit, self.edit))
        return True
