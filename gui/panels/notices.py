"""Problems in plain words, a line for each kind, with the buttons that mend it."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QToolButton, QVBoxLayout, QWidget

from engine.problems import Problem, Remedy, by_kind, in_brief
from engine.text.translation import _
from gui.state.document import Document
from gui.theme import colours, paint_notice
from gui.widgets.controls import button, label, plain_tooltip, row_of

_MOST_UNFOLDED = 12
_MOST_KINDS = 12
_WIDEST_BESIDE, _WIDEST_LISTED, _WIDEST_IN_PANEL = 220, 420, 220
"""Pixels of a remedy's words."""


class Notices(QWidget):
    def __init__(self, document: Document, listed: bool = False) -> None:
        """`listed` is for a page that is about them: a plain list, with each remedy beside its sentence."""
        super().__init__()
        self._document, self._listed = document, listed
        self.setAccessibleName(_("Notices"))
        self.problems: list[Problem] = []
        self._corner: QSize | None = None
        self.lines: list[Notice] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        if listed:
            self._layout.setSpacing(6)

    def show_problems(self, problems: Iterable[Problem], corner: QSize | None = None) -> None:
        """`corner` is kept clear at the top right of a line."""
        kinds = by_kind(problems)
        if (ordered := [problem for kind in kinds for problem in kind]) == self.problems and corner == self._corner:
            return
        self.problems, self._corner = ordered, corner
        self.setVisible(bool(ordered))
        while (item := self._layout.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self.lines = [Notice(kind, self._document, self._listed, corner) for kind in kinds[:_MOST_KINDS]]
        for line in self.lines:
            self._layout.addWidget(line)
            line.show()
        if len(kinds) > _MOST_KINDS:
            self._layout.addWidget(_more(len(kinds) - _MOST_KINDS))


class Notice(QWidget):
    """Problems of one kind in a sentence, which unfolds to each of them in full."""

    def __init__(self, problems: list[Problem], document: Document, listed: bool, corner: QSize | None) -> None:
        super().__init__()
        self._problems, self._document, self._listed = problems, document, listed
        self.details: QWidget | None = None
        self.sentence, self.unfold = _sentence(in_brief(problems)), QToolButton(self, autoRaise=True)
        self.unfold.setCheckable(True)
        self.unfold.setAccessibleName(_("Details"))
        self.unfold.setToolTip(_("Details"))
        self.unfold.setIconSize(QSize(9, 9))
        self.unfold.setArrowType(Qt.ArrowType.DownArrow)
        self.unfold.toggled.connect(self._show_details)
        self.unfold.setVisible(self.sentence.text() != problems[0].message)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(*((11, 2, 4, 2) if listed else (11, 6, 4, 6)))
        grid.setSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setRowMinimumHeight(0, 24 * listed)
        grid.addWidget(self.sentence, 0, 0)
        grid.addLayout(side := QVBoxLayout(), 0, 2)
        side.setSpacing(0)
        if corner:
            side.addSpacing(corner.height())
            side.addStretch(1)
        side.addWidget(self.unfold, alignment=Qt.AlignmentFlag.AlignRight)
        grid.setColumnMinimumWidth(2, corner.width() if corner else self.unfold.sizeHint().width() * listed)
        remedies = problems[0].remedies if len(problems) == 1 else ()
        for row, remedy in enumerate(remedies, 2):
            if listed and len(remedies) == 1 and self.fontMetrics().horizontalAdvance(remedy.label) < _WIDEST_BESIDE:
                grid.addWidget(self._button(remedy), 0, 1)
            else:
                grid.addWidget(row_of(self._button(remedy)), row, 0, 1, 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, self._problems[0].severity)
        if self._listed:
            with QPainter(self) as painter:
                painter.fillRect(self.rect().adjusted(3, 0, 0, 0), colours().background)

    def _button(self, remedy: Remedy) -> QPushButton:
        pixels = _WIDEST_LISTED if self._listed else _WIDEST_IN_PANEL
        text = self.fontMetrics().elidedText(remedy.label, Qt.TextElideMode.ElideMiddle, pixels)
        made = button(text, partial(self._document.apply_remedy, remedy))
        made.setToolTip("" if text == remedy.label else plain_tooltip(remedy.label))
        return made

    def _show_details(self, wanted: bool) -> None:
        if self.details is None:
            self.details = QWidget()
            layout, several = QVBoxLayout(self.details), len(self._problems) > 1
            layout.setContentsMargins(0, 0, 0, 4)
            for problem in self._problems[:_MOST_UNFOLDED]:
                layout.addWidget(_sentence(problem.message.removeprefix(f"{self.sentence.text()}\n"), muted=True))
                for remedy in problem.remedies if several else ():
                    layout.addWidget(row_of(self._button(remedy)))
            if len(self._problems) > _MOST_UNFOLDED:
                layout.addWidget(_more(len(self._problems) - _MOST_UNFOLDED))
            self._grid.addWidget(self.details, 1, 0, 1, 3)
        self.details.setVisible(wanted)
        self.unfold.setArrowType(Qt.ArrowType.UpArrow if wanted else Qt.ArrowType.DownArrow)


def _sentence(text: str, muted: bool = False) -> QLabel:
    made = label(text, muted=muted)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setMinimumWidth(1)
    return made


def _more(count: int) -> QLabel:
    return label(_("… and {count:,} more").format(count=count), muted=True)
