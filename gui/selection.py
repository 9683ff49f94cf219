"""The rows that are selected, shared by the table, the scene and the plots."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import Ints
from gui.document import Document


class Selection(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._ids = self._rows = np.empty(0, np.int64)
        self._known_ids = document.table.row_ids
        document.replaced.connect(lambda: self.select(np.empty(0, np.int64)))

    @property
    def rows(self) -> Ints:
        """Their ascending positions in the table as it is now: the selection follows rows that move."""
        ids = self._document.table.row_ids
        if ids is not self._known_ids:
            self._known_ids, self._rows = ids, np.flatnonzero(np.isin(ids, self._ids))
        return self._rows

    def select(self, rows: Ints) -> None:
        """Select the rows at these ascending positions."""
        if not np.array_equal(rows, self.rows):
            self._rows, self._ids = rows, self._known_ids[rows]
            self.changed.emit()
