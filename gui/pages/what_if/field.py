"""A field for one value of a column."""

from __future__ import annotations

from math import isnan

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

from engine.data.column import Column, as_texts
from engine.data.parse.cells import parse_cells
from engine.text.translation import _
from gui.widgets.controls import RIGHT, SelectOnClick

_STEPS: dict[int, int] = {Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1}


def steps_of(event: QKeyEvent) -> float:
    """How far an arrow key moves a value: a step, or a tenth of one with Shift. 0 for any other key."""
    return _STEPS.get(event.key(), 0) * (0.1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)


class ValueField(QLineEdit):
    """It reads and writes a number or date as the column's cells do."""

    entered = Signal(float)
    emptied = Signal()
    stepped = Signal(float)
    submitted = Signal()
    """Enter was pressed, and the text is a value."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAlignment(RIGHT)
        self._column, self._requirement = Column(0, "", np.empty(0)), ""
        self._value: float | None = None
        self._shown = ""
        SelectOnClick(self, self)
        self.editingFinished.connect(self._read)

    def read_like(self, column: Column, requirement: str = "") -> None:
        """With a `requirement`, that is said of a value that is not above zero."""
        self._column, self._requirement = column.head(100), requirement
        self._write()

    def show_value(self, value: float | None) -> None:
        if value != self._value:
            self._value = value
            self._write()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._read()
            self.stepped.emit(steps_of(event))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._read():
                self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape and self.text() != self._shown:
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)

    def _write(self) -> None:
        text = "" if self._value is None else self._column.written(self._value)
        if text != self._shown:
            self._shown = text
            self.setText(text)
            self.setCursorPosition(0)

    def _read(self) -> bool:
        """False if the text was refused."""
        text = self.text().strip()
        if text == self._shown:
            return True
        self.setText(self._shown)
        if not text:
            self.emptied.emit()
            return True
        if isnan(value := float(parse_cells(as_texts([text]), self._column).values[0])):
            dated = self._column.kind == "date"
            reason = _("Type a date, such as 2025-04-01.") if dated else _("Type a number.")
        elif self._requirement and value <= 0:
            reason = self._requirement
        else:
            self.entered.emit(value)
            return True
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), reason, self)
        return False
