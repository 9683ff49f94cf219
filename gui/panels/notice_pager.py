"""Problems one kind at a time, the most serious first, where there is no room for a list."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._notices)
        layout.addWidget(self.next, alignment=Qt.AlignmentFlag.AlignRight)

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
        self._notices.show_problems(self.pages[self._place] if count else ())
        self.next.setText(_("{number} of {count}").format(number=self._place + 1, count=count) + "  ›")
        self.next.setVisible(count > 1)
