"""Where a step's question is answered: a field for a number, or its choices."""

from __future__ import annotations

import re
from math import isfinite
from unicodedata import normalize

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QLineEdit, QRadioButton, QVBoxLayout, QWidget

from engine.lessons.lesson import Step, in_language
from engine.text.translation import _
from gui.widgets.controls import button, label, typed_number


def _number_in(answer: str) -> float:
    """It may have words around it, as in "about 1,971 steps"."""
    if isfinite(whole := typed_number(answer)):
        return whole
    numbers = re.findall(r"[-−]?\.?\d(?:[.,]?\d)*(?:[eE][-−+]?\d+)?[%千万億]?", normalize("NFKC", answer))
    return typed_number(numbers[0]) if len(numbers) == 1 else whole


class _Option(QWidget):
    """A radio button's own text cannot wrap."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.radio = QRadioButton()
        self.radio.setAccessibleName(text)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        row.addWidget(self.radio)
        row.addWidget(label(text), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.setFocus()
        self.radio.click()


class Question(QWidget):
    answered = Signal(float)
    """A number, or a choice counted from 1."""
    incomplete = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.options: list[_Option] = []
        self._group = QButtonGroup(self)
        self.number = QLineEdit(placeholderText=_("Your answer"))
        self.number.setAccessibleName(_("Your answer"))
        self.number.returnPressed.connect(self._answer)
        self._layout, row = QVBoxLayout(self), QHBoxLayout()
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addLayout(row)
        row.addWidget(self.number, 100)
        row.addWidget(button(_("Answer"), self._answer))
        row.addStretch(1)

    def ask(self, step: Step | None) -> None:
        for option in self.options:
            self._group.removeButton(option.radio)
            option.hide()
            option.deleteLater()
        self.options = [_Option(in_language(choice)) for choice in step.choices] if step else []
        for place, option in enumerate(self.options):
            self._group.addButton(option.radio, place + 1)
            self._layout.insertWidget(place, option)
        self.number.clear()
        self.number.setVisible(not self.options)
        self.setVisible(bool(step and step.asks))

    def _answer(self) -> None:
        given = self._group.checkedId() if self.options else _number_in(self.number.text().strip())
        if self.options and given < 1:
            self.incomplete.emit(_("Choose an answer first."))
        elif isfinite(given):
            self.answered.emit(given)
        else:
            self.incomplete.emit(_("Type a number."))
