"""The open project. Every change passes through `apply`, so every change can be undone."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.data.table import Table
from engine.edits import Edit, Together
from engine.project import Project


class Document(QObject):
    changed = Signal()
    """The project is another value now."""
    replaced = Signal()
    """Another project was opened; `changed` follows."""

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.path: Path | None = None
        self.history = QUndoStack(self)

    @property
    def table(self) -> Table:
        return self.project.table

    def apply(self, edit: Edit, label: str, gesture: object = None) -> None:
        """Make a change. Consecutive changes with the same `gesture`, such as one drag's, undo as one step."""
        self.history.push(_Change(self, edit, label, gesture))

    def replace(self, project: Project, path: Path | None = None) -> None:
        self.project, self.path = project, path
        self.history.clear()
        self.replaced.emit()
        self.changed.emit()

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
