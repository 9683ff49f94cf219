"""The rows that are selected, shared by the table, the scene and the plots."""

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.arrays import Ints
from engine.data.table import Table
from engine.project.edits import SetExcluded
from engine.text.translation import _
from gui.state.document import Document
from gui.widgets.controls import action


class Selection(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._ids = self._rows = np.empty(0, np.int64)
        self._known_ids = document.shown.row_ids
        document.replaced.connect(lambda: self.select(np.empty(0, np.int64)))

    @property
    def rows(self) -> Ints:
        """Their ascending positions in the table as it is now: the selection follows rows that move."""
        ids = self._document.shown.row_ids
        if ids is not self._known_ids:
            self._known_ids = ids
            self._rows = np.flatnonzero(np.isin(ids, self._ids)) if len(self._ids) else self._ids
        return self._rows

    def knows(self, table: Table) -> bool:
        """Whether positions in `table` are those of the rows on show."""
        shown = self._document.shown
        if shown is self._document.table:
            return table.row_ids is shown.row_ids
        return np.array_equal(table.row_ids, shown.row_ids)

    def row_actions(self, view: QWidget) -> list[QAction]:
        """Exclude and restore, for a view's context menu and keys."""
        actions = [
            action(view, _("Exclude Selected Rows"), lambda: self._exclude(True), "Del"),
            action(view, _("Restore Selected Rows"), lambda: self._exclude(False), "Ins"),
        ]
        for each in actions:
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return actions

    def _exclude(self, excluded: bool) -> None:
        rows = self.rows[self.rows < len(self._document.table)]
        if (self._document.table.excluded[rows] != excluded).any():
            self._document.apply(SetExcluded(rows, excluded), _("Exclude rows") if excluded else _("Restore rows"))

    def select(self, rows: Ints, adding: bool = False) -> None:
        """Select the rows at these ascending positions."""
        if adding:  # np.union1d would hold the window up for a fifth of a second at a million rows.
            chosen = np.zeros(len(self._document.shown), bool)
            chosen[self.rows] = chosen[rows] = True
            rows = np.flatnonzero(chosen)
        if not np.array_equal(rows, self.rows):
            self._rows, self._ids = rows, self._known_ids[rows]
            self.changed.emit()
