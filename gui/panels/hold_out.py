"""Asking which rows to hold out."""

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QRadioButton, QWidget

from engine.analysis.validation.held_out import rows_to_hold_out
from engine.arrays import Flags
from engine.output.validation.held_out import held_out_meaning
from engine.project.edits import SetHeldOut
from engine.text.translation import _
from gui.state.document import Document
from gui.state.selection import Selection
from gui.widgets.controls import SpinBox, action, label


def hold_out_action(window: QWidget, document: Document, selection: Selection) -> QAction:
    return action(
        window, _("&Hold Out Rows…"), lambda: HoldOutDialog(window, document, selection).open(), "", "hold_out"
    )


class HoldOutDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, selection: Selection) -> None:
        super().__init__(parent)
        self._document, table = document, document.table
        self._selected = selection.rows[selection.rows < len(table)]
        self.setWindowTitle(_("Hold Out Rows"))
        self.ways = {
            "random": QRadioButton(_("A random share")),
            "last": QRadioButton(_("The last rows")),
            "selected": QRadioButton(_("The selected rows ({count:,})").format(count=len(self._selected))),
            "none": QRadioButton(_("No rows: fit them all again")),
        }
        self.ways["selected"].setEnabled(bool(len(self._selected)))
        self.ways["none"].setEnabled(table.set_aside is not None)
        self.share, self.seed = SpinBox(minimum=1, maximum=99, suffix="%"), SpinBox(maximum=999_999_999)
        self.share.setValue(20)
        buttons = QDialogButtonBox()
        self.apply = buttons.addButton(_("Apply"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        form = QFormLayout(self)
        form.addRow(label(held_out_meaning(), muted=True))
        for way in self.ways.values():
            form.addRow(way)
            way.toggled.connect(self._follow_way)
        form.addRow(_("Share"), self.share)
        form.addRow(_("Seed"), self.seed)
        form.addRow(buttons)
        self.ways["selected" if len(self._selected) > 1 else "random"].setChecked(True)
        self.resize(380, self.heightForWidth(380))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._hold_out)
        self.finished.connect(self.deleteLater)

    @property
    def _way(self) -> str:
        return next((name for name, way in self.ways.items() if way.isChecked()), "")

    def _follow_way(self) -> None:
        self.share.setEnabled(self._way in ("random", "last"))
        self.seed.setEnabled(self._way == "random")

    def _rows(self) -> Flags | None:
        table, target, share = self._document.table, self._document.spec.target, self.share.value() / 100
        if self._way == "selected":
            return np.isin(np.arange(len(table)), self._selected, kind="table")
        if self._way == "none":
            return None
        return rows_to_hold_out(table, target, share, "last" if self._way == "last" else "random", self.seed.value())

    def _hold_out(self) -> None:
        self._document.apply(SetHeldOut(self._rows()), _("Hold Out Rows"))
