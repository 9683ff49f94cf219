"""The field that lies over a column's header while it is renamed."""

from __future__ import annotations

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from engine.project.shape_edits import rename
from engine.text.translation import _
from gui.table.composition import Composition
from gui.table.editor import Editor
from gui.table.grid import Grid


class NameEditor(QLineEdit):
    def __init__(self, grid: Grid, editor: Editor) -> None:
        super().__init__(grid)
        self._grid, self._editor = grid, editor
        self._column: int | None = None
        self._composition = Composition(self)
        self.setAccessibleName(_("Column name"))
        self.editingFinished.connect(self.finish)
        self.hide()

    def start(self, index: int) -> None:
        grid, names = self._grid, self._grid.names
        grid.commit_editing()
        self.finish()
        if (column := grid.cells.column_at(index)) is not None:
            self._column = column.id
            grid.pinned.reveal(index)
            width = max(names.sectionSize(index), 110)
            left = max(0, min(names.sectionViewportPosition(index), names.width() - width))
            self.setGeometry(QRect(left, 0, width, names.height()).translated(names.pos()))
            self.setText(column.name)
            self.selectAll()
            self.show()
            self.raise_()
            self.setFocus()

    def finish(self) -> None:
        self._composition.confirm()
        column, name = self._grid.cells.table.find(self._column), self.text()
        self._column = None
        if self.hasFocus():
            self._grid.setFocus()
        self.hide()
        if column is not None and self.isModified() and name != column.name:
            self._editor.change(
                _("Rename Column"), lambda table: rename(table, column, name), self._grid.widths.widen, 0
            )

    def abandon(self) -> None:
        self._composition.discard()
        self._column = None
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.finish()
        else:
            super().keyPressEvent(event)
        event.accept()
