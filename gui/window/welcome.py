"""The ways to begin, shown under the sample until the user has opened a file or closed them."""

from collections.abc import Callable

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from engine.text.translation import _
from gui import preferences
from gui.theme import paint_notice
from gui.widgets.controls import RIGHT, button, flat_button, label


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self.hide()

    def offer(self, browse: Callable[[], object], samples: QMenu, lessons: QMenu, manual: Callable[[], object]) -> None:
        if preferences.recent_files() or preferences.settings().contains("welcome_closed"):
            return
        close = flat_button("×", _("Close this message"))
        close.clicked.connect(self._close)
        buttons = [button(_("Open…"), browse), QPushButton(_("Samples")), QPushButton(_("Lessons"))]
        buttons[1].setMenu(samples)
        buttons[2].setMenu(lessons)
        layout = QGridLayout(self)
        layout.setContentsMargins(14, 6, 10, 12)
        layout.addWidget(label(_("Start here"), bold=True, wrap=False), 0, 0)
        layout.addWidget(close, 0, 1, RIGHT)
        text = _("This is a sample: change a number, and the fit follows. Or paste your own table, or drop its file.")
        layout.addWidget(label(text), 1, 0, 1, 2)
        for place, each in enumerate([*buttons, button(_("Manual"), manual)]):
            layout.addWidget(each, 2 + place // 2, place % 2)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, "note")

    def _close(self) -> None:
        preferences.settings().setValue("welcome_closed", True)
        self.hide()
