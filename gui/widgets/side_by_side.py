"""Widgets that stand side by side where there is room, and else one under another."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

_SLACK = 40
"""More than a scroll bar's width, or its coming and going could change the arrangement again and again."""


class SideBySide(QWidget):
    def __init__(self, *widgets: QWidget, from_width: int, fill: bool = False) -> None:
        """With `fill` they share the height too; else each keeps to the top."""
        super().__init__()
        self._from_width, self._fill, self._widgets = from_width, fill, widgets
        self._layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSizeConstraint(QBoxLayout.SizeConstraint.SetNoConstraint)
        for widget in widgets:
            self._layout.addWidget(widget)
        self._arrange(beside=False)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(self._from_width - 2 * _SLACK, 10**6))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (beside := self.width() >= self._from_width - _SLACK * self._beside) != self._beside:
            self._arrange(beside)

    def _arrange(self, beside: bool) -> None:
        self._beside = beside
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        self._layout.setSpacing(14 if beside else 6)
        top = Qt.AlignmentFlag.AlignTop if beside and not self._fill else Qt.AlignmentFlag(0)
        for widget in self._widgets:
            self._layout.setStretchFactor(widget, beside or self._fill)
            self._layout.setAlignment(widget, top)
