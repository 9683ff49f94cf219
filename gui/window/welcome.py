"""The ways to begin, shown under the sample or a new table until the user has opened a file or closed them."""

from collections.abc import Callable

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from engine.text.translation import _
from gui import preferences
from gui.files.open import Opening
from gui.state.document import Document
from gui.theme import paint_notice
from gui.widgets.controls import RIGHT, button, flat_button, label, row_of


class Welcome(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self._document = document
        text = _("This is a sample: change a number, and the fit follows. Or paste your own table, or drop its file.")
        self._text = label(text)
        document.replaced.connect(self._follow)
        self.hide()

    def offer(self, opening: Opening, samples: QMenu, lessons: QMenu, manual: Callable[[], object]) -> None:
        if preferences.recent_files() or preferences.settings().contains("welcome_closed"):
            return
        close = flat_button("×", _("Close this message"))
        close.clicked.connect(self._close)
        tables = button(_("New Table"), opening.new), button(_("Open…"), opening.browse), QPushButton(_("Samples"))
        learning = QPushButton(_("Lessons")), button(_("Manual"), manual)
        tables[2].setMenu(samples)
        learning[0].setMenu(lessons)
        layout = QGridLayout(self)
        layout.setContentsMargins(14, 6, 10, 12)
        layout.addWidget(label(_("Start here"), bold=True, wrap=False), 0, 0)
        layout.addWidget(close, 0, 1, RIGHT)
        for row, each in enumerate((self._text, row_of(*tables, stretch=False), row_of(*learning, stretch=False)), 1):
            layout.addWidget(each, row, 0, 1, 2)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, "note")

    def _follow(self) -> None:
        if self._document.name == _("Untitled") and not self._document.origin.reading:
            self._text.setText(_("Type numbers in the table, and the fit follows. Or paste a table, or drop its file."))
        else:
            self.hide()

    def _close(self) -> None:
        preferences.settings().setValue("welcome_closed", True)
        self.hide()
