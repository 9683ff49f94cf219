"""A message bar above the views, for what concerns the file as a whole."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from engine.problems import Severity
from engine.text.translation import _
from gui.theme import paint_notice
from gui.widgets.controls import button, label, plain_tooltip

_MOST_CHARACTERS = 330


class MessageBar(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.severity: Severity = "note"
        self.message = label()
        self.message.setMinimumWidth(1)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        close = QToolButton(autoRaise=True)
        close.setText("×")
        close.setAccessibleName(_("Close this message"))
        close.clicked.connect(self.hide)
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(12, 3, 4, 3)
        self._layout.addWidget(self.message, 1)
        self._layout.addWidget(close)
        self.hide()

    def say(
        self, text: str, severity: Severity = "note", offers: Mapping[str, Callable[[], object]] | None = None
    ) -> None:
        self.severity = severity
        self.message.setText(text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…")
        self.message.setToolTip(plain_tooltip(text) if len(text) > _MOST_CHARACTERS else "")
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {}
        for caption, run in (offers or {}).items():
            self.buttons[caption] = button(caption, run)
            self._layout.insertWidget(self._layout.count() - 1, self.buttons[caption])
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, self.severity)
