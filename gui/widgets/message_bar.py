"""A message bar above the views, for what concerns the file as a whole."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from engine.problems import Severity
from engine.text.translation import _
from gui.theme import paint_notice
from gui.widgets.controls import button, flat_button, label, plain_tooltip, primary_button

_MOST_CHARACTERS, _MOST_LINES = 330, 12
_FOLDED_PIXELS, _FOLDED_BUTTONS = 720, 3
"""How much text, and how many buttons, show until the bar is unfolded."""


class MessageBar(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.severity: Severity = "note"
        self.message = label()
        self.message.setMinimumWidth(1)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        close = flat_button("×", _("Close this message"))
        close.clicked.connect(self.hide)
        self._sentences: list[str] = []
        self._leading = 0
        self.unfold = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.unfold.setCheckable(True)
        self.unfold.setIconSize(QSize(9, 9))
        self.unfold.toggled.connect(self._arrange)
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(12, 3, 4, 3)
        self._layout.addWidget(self.message, 1)
        self._offers = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._offers.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._layout.addLayout(self._offers)
        self._layout.addWidget(self.unfold, alignment=Qt.AlignmentFlag.AlignTop)
        self._layout.addWidget(close, alignment=Qt.AlignmentFlag.AlignTop)
        self.hide()

    def say(
        self,
        text: str,
        severity: Severity = "note",
        offers: Mapping[str, Callable[[], object]] | None = None,
        notes: Sequence[str] = (),
        primary: str = "",
    ) -> None:
        """`notes` follow the text as far as there is room. The rest unfold. `primary` is the offer to stress."""
        self.severity, self._sentences = severity, [*filter(None, [text]), *notes]
        widths = accumulate(map(self.fontMetrics().horizontalAdvance, self._sentences))
        self._leading = max(1, sum(width <= _FOLDED_PIXELS for width in widths))
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {}
        for caption, run in (offers or {}).items():
            self.buttons[caption] = (primary_button if caption == primary else button)(caption, run)
            self._offers.addWidget(self.buttons[caption])
        self.unfold.setChecked(False)
        self._arrange()
        self.show()
        self.update()

    def says(self, sentence: str) -> bool:
        return not self.isHidden() and sentence in self._sentences

    def _arrange(self) -> None:
        unfolded, more = self.unfold.isChecked(), len(self._sentences) - self._leading
        lines = self._sentences if unfolded else [" ".join(self._sentences[: self._leading])]
        shown = [line if len(line) <= _MOST_CHARACTERS else line[:_MOST_CHARACTERS] + "…" for line in lines]
        shown[_MOST_LINES:] = ["…"] * (len(shown) > _MOST_LINES)
        self.message.setText("\n".join(shown))
        self.message.setToolTip("" if shown == lines else plain_tooltip("\n".join(lines)))
        self.unfold.setText(_("{count:,} more").format(count=more) if more else _("Details"))
        self.unfold.setArrowType(Qt.ArrowType.UpArrow if unfolded else Qt.ArrowType.DownArrow)
        self.unfold.setVisible(more > 0 or len(self.buttons) > _FOLDED_BUTTONS)
        self._offers.setDirection(QBoxLayout.Direction.TopToBottom if unfolded else QBoxLayout.Direction.LeftToRight)
        for index, offer in enumerate(self.buttons.values()):
            offer.setVisible(unfolded or index < _FOLDED_BUTTONS)

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, self.severity)
