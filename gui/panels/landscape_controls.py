"""The column beside the landscape: what it shows, and as many of the notes on it as there is room for."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton, QToolButton, QVBoxLayout, QWidget

from engine.text.translation import _
from gui.widgets.controls import Choice, label, plain_tooltip, row_of

_GAP = 5


class LandscapeControls(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.views = QButtonGroup(self)
        for index, text in enumerate((_("Contours"), _("3D bowl"), _("Coefficients"))):
            self.views.addButton(view := QRadioButton(text), index)
            view.setChecked(index == 0)
        self.terms = Choice(_("Coefficient across")), Choice(_("Coefficient up"))
        for box in self.terms:
            box.setToolTip(box.accessibleName())
        self.follow, self.units = QCheckBox(_("Others follow descent")), QCheckBox(_("In your units"))
        self.follow.setToolTip(_("Hold the other coefficients where descent has them, not at their exact values"))
        self.zoom_in, self.zoom_out = _tool("+", _("Zoom in on the optimum")), _tool("−", _("Zoom out"))
        self.show_all = _tool(_("Show all"), _("Show the start, the path and the optimum"))
        self.zooms = row_of(self.zoom_in, self.zoom_out, self.show_all)
        self._controls = QWidget(self)
        column = QVBoxLayout(self._controls)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for widget in (*self.views.buttons(), *self.terms, self.follow, self.units, self.zooms):
            column.addWidget(widget)
        self.notes = label(bold=True), label(), label(muted=True)
        """The most important first."""
        for note in self.notes:
            note.setParent(self)
        self._least = self._controls.sizeHint()
        self.setFixedWidth(max(self._least.width(), 165))

    def sizeHint(self) -> QSize:
        return self._least

    def minimumSizeHint(self) -> QSize:
        return self._least

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_notes()

    def fit_notes(self) -> None:
        """The tooltip has those that do not fit, so that the page never scrolls for them."""
        top, unseen = self._controls.sizeHint().height(), []
        self._controls.setGeometry(0, 0, self.width(), top)
        for note in self.notes:
            height = note.heightForWidth(self.width()) if note.text() else -_GAP
            note.setGeometry(0, top + _GAP, self.width(), max(height, 0))
            top += _GAP + height
            note.setVisible(top <= self.height())
            unseen += [note.text()] * (top > self.height())
        self.setToolTip(plain_tooltip("\n".join(unseen)) if unseen else "")


def _tool(text: str, purpose: str) -> QToolButton:
    tool = QToolButton()
    tool.setText(text)
    tool.setAccessibleName(purpose)
    tool.setToolTip(purpose)
    return tool
