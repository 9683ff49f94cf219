"""What a page shows until it has a result: what it is for, and the ways to start."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from gui.widgets.controls import label


def invitation(title: str, text: str, ways: Iterable[tuple[QPushButton, str]]) -> QWidget:
    """Each button has its explanation beside it."""
    grid = QGridLayout(made := QWidget())
    grid.setContentsMargins(14, 10, 14, 0)
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(8)
    grid.setColumnStretch(1, 1)
    grid.addWidget(label(title, bold=True), 0, 0, 1, 2)
    grid.addWidget(label(text), 1, 0, 1, 2)
    for row, (control, explanation) in enumerate(ways, 2):
        control.setAccessibleDescription(explanation)
        grid.addWidget(control, row, 0, Qt.AlignmentFlag.AlignVCenter)
        grid.addWidget(label(explanation, muted=True), row, 1)
    return made


def swap(old: QWidget, new: QWidget, focus: QWidget) -> None:
    """Hiding the widget that has the keyboard would pass it on to another pane, so it goes to `focus`."""
    new.show()
    if (focused := old.window().focusWidget()) and old.isAncestorOf(focused):
        focus.setFocus()
    old.hide()
