"""Keeping an input method's preedit text, which it has not yet confirmed."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtWidgets import QLineEdit

_LEAVING = QEvent.Type.MouseButtonPress, QEvent.Type.TouchBegin, QEvent.Type.FocusAboutToChange


class Composition(QObject):
    """Confirms a field's unconfirmed text before a click or another window takes the focus, which may discard it."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self.text = ""
        """It shows in the field, but is not yet part of the field's text."""
        self._delivered = False
        field.installEventFilter(self)

    def confirm(self) -> None:
        """IBus hands the text over on a commit, Windows on a reset, and Fcitx on neither."""
        text, self.text, self._delivered = self.text, "", False
        method = QGuiApplication.inputMethod()
        for finish in (method.commit, method.reset):
            if text and not self._delivered:
                finish()
        if text and not self._delivered and (focus := QGuiApplication.focusObject()):
            confirmed = QInputMethodEvent()
            confirmed.setCommitString(text)
            QGuiApplication.sendEvent(focus, confirmed)

    def discard(self) -> None:
        """Reset the input method, which would otherwise carry the text into the next field."""
        if self.text:
            QGuiApplication.inputMethod().reset()
        self.text = ""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QLineEdit):
            if isinstance(event, QInputMethodEvent):
                self.text = event.preeditString()
                self._delivered |= bool(event.commitString())
                if self.text and (window := QGuiApplication.focusWindow()):
                    window.installEventFilter(self)
        elif event.type() in _LEAVING:
            watched.removeEventFilter(self)
            if not self.text:  # Qt's IBus plugin still holds a cancelled text, and would commit it now.
                QGuiApplication.inputMethod().reset()
            self.confirm()
        return False
