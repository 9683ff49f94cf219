"""The line of text that lies over the scene."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel, QWidget

from gui.theme import colours, faint


class Overlay(QLabel):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view, textFormat=Qt.TextFormat.PlainText, margin=2)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAutoFillBackground(True)
        self.restyle()

    def restyle(self) -> None:
        palette, theme = self.palette(), colours()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(theme.text))
        palette.setColor(QPalette.ColorRole.Window, faint(theme.background, 0.85))
        self.setPalette(palette)

    def show_text(self, text: str, visible: bool) -> None:
        if text != self.text() or self.isHidden() == visible:
            self.setText(text)
            self.setVisible(visible)

    def place(self, left: int, top: int, room: int) -> None:
        """On one line if that is no wider than `room`."""
        self.setWordWrap(self.fontMetrics().horizontalAdvance(self.text()) + 8 > room)
        width = room if self.wordWrap() else self.sizeHint().width()
        self.setGeometry(left, top, width, self.heightForWidth(width))
