"""Problems one kind at a time, the most serious first, where there is no room for a list."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from engine.problems import Problem, by_kind
from engine.text.translation import _
from gui.panels.notices import Notices
from gui.state.document import Document


class NoticePager(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.pages: list[list[Problem]] = []
        self._place, self._notices = 0, Notices(document)
        self.next = QToolButton(autoRaise=True)
        self.next.clicked.connect(lambda: self._show(self._place + 1))
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._notices, 0, 0)
        layout.addWidget(self.next, 0, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)

    @property
    def problems(self) -> list[Problem]:
        return [problem for page in self.pages for problem in page]

    def show_problems(self, problems: Iterable[Problem]) -> None:
        kinds = by_kind(problems)
        self.setVisible(bool(kinds))
        if kinds != self.pages:
            self.pages = kinds
            self._show(0)

    def _show(self, place: int) -> None:
        count = len(self.pages)
        self._place = place % max(count, 1)
        self.next.setText(f"{self._place + 1}/{count} ›")
        self.next.setToolTip(_("{number} of {count}").format(number=self._place + 1, count=count))
        self.next.setVisible(count > 1)
        self.next.setFixedSize(self.fontMetrics().size(0, self.next.text()) + QSize(10, 10))
        corner = self.next.size() - QSize(6, 6) if count > 1 else None
        self._notices.show_problems(self.pages[self._place] if count else (), corner)
