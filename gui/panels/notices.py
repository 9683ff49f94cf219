"""Problems in plain words, each with the buttons that mend it."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.problems import Problem
from engine.project.edits import edit_for
from engine.text.translation import _
from gui.state.document import Document
from gui.theme import paint_notice
from gui.widgets.controls import button, label, row_of

_ORDER = ("error", "warning", "note")


class Notices(QWidget):
    def __init__(self, document: Document, most: int = 8) -> None:
        super().__init__()
        self._most = most
        self.setAccessibleName(_("Notices"))
        self._document = document
        self.problems: list[Problem] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def show_problems(self, problems: Iterable[Problem]) -> None:
        ordered = sorted(problems, key=lambda problem: _ORDER.index(problem.severity))
        if ordered == self.problems:
            return
        self.problems = ordered
        self.setVisible(bool(ordered))
        while (item := self._layout.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for problem in ordered[: self._most]:
            self._layout.addWidget(notice := _Notice(problem, self._document))
            notice.show()
        if len(ordered) > self._most > 1:
            self._layout.addWidget(label(_("… and {count:,} more").format(count=len(ordered) - self._most), muted=True))


class _Notice(QWidget):
    def __init__(self, problem: Problem, document: Document) -> None:
        super().__init__()
        self._severity = problem.severity
        layout = QVBoxLayout(self)
        layout.setContentsMargins(11, 6, 6, 6)
        message = label(problem.message)
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        message.setMinimumWidth(1)
        layout.addWidget(message)
        for remedy in problem.remedies:
            text = self.fontMetrics().elidedText(remedy.label, Qt.TextElideMode.ElideMiddle, 230)
            layout.addWidget(row_of(button(text, partial(document.apply, edit_for(remedy), remedy.label))))

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, self._severity)
