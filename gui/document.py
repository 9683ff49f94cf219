"""The open project. Every change passes through `apply`, so every change can be undone."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.data.table import Table
from engine.edits import Edit, Together
from engine.language import _
from engine.opening import Opened, Source, is_project, new_project
from engine.project import Project


class Document(QObject):
    changed = Signal()
    """The project is another value now."""
    replaced = Signal()
    """Another project was opened; `changed` follows."""
    state_changed = Signal()
    """`name` or `modified` may be different."""

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.origin = Opened(project)
        """The project as it was last opened or saved, and where."""
        self._title = ""
        self.history = QUndoStack(self)
        self.history.indexChanged.connect(self.state_changed)

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def name(self) -> str:
        return self.origin.path.name if self.origin.path else self._title or _("Untitled")

    @property
    def modified(self) -> bool:
        """Whether there is work to lose. Trying rates on a data file is not work, nor is trying models on a sample."""
        now, then, path = self.project, self.origin.project, self.origin.path
        return not self.history.isClean() and (
            now.table is not then.table
            or (now.model != then.model and not (self._title and path is None))
            or (now.descent != then.descent and is_project(path))
        )

    @property
    def is_plain_data(self) -> bool:
        """Whether a file of the cells alone would hold all the work."""
        table, model = self.table, self.project.model
        usual_model = model in (None, new_project(table).model)
        return usual_model and not (
            table.excluded.any() or table.filter or any(column.formula for column in table.columns)
        )

    def apply(self, edit: Edit, label: str, gesture: object = None) -> None:
        """Make a change. Consecutive changes with the same `gesture`, such as one drag's, undo as one step."""
        self.history.push(_Change(self, edit, label, gesture))

    def replace(self, project: Project) -> None:
        self.open(Opened(project))

    def open(self, opened: Opened, title: str = "") -> None:
        """`title` names a sample, which has no file."""
        self.project, self.origin, self._title = opened.project, opened, title
        self.history.clear()
        self.replaced.emit()
        self.changed.emit()
        self.state_changed.emit()

    def mark_saved(self, saved: Opened) -> None:
        self.origin = saved
        if saved.project is self.project:
            self.history.setClean()
        else:
            self.history.resetClean()
        self.state_changed.emit()

    def mark_unsaved(self) -> None:
        """The project exists nowhere else."""
        self.mark_saved(replace(self.origin, project=Project(Table.of([]))))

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
        self._document, self._edit, self._gesture = document, edit, gesture

    def redo(self) -> None:
        self._edit = self._document.perform(self._edit)

    def undo(self) -> None:
        self.redo()

    def id(self) -> int:
        return -1 if self._gesture is None else 0

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other._gesture != self._gesture:
            return False
        self._edit = Together((other._edit, self._edit))
        return True
