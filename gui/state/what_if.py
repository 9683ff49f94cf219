"""The values that the features are set to, shared by the curves of the Predict view and the scene."""

from PySide6.QtCore import QObject, Signal

from engine.scene.shown_rows import Held
from gui.state.document import Document


class WhatIf(QObject):
    changed = Signal()
    row_asked = Signal(object)
    """The table is to get a new last row with these values."""

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.values: Held = {}
        """A feature that is not here has its typical value."""
        self.marked = False
        """Whether a forecast was asked for at these values. The scene then marks it."""
        self.dragging = False
        """Axes keep their ranges meanwhile."""
        document.replaced.connect(self.reset)

    def set(self, values: Held, marked: bool, dragging: bool = False) -> None:
        self.values, self.marked, self.dragging = values, marked, dragging
        self.changed.emit()

    def reset(self) -> None:
        self.set({}, marked=False)
