"""Choosing a second file to predict, and its sheet."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from engine.analysis.prediction.plan import entering_plan
from engine.data.read.formats import ReadOptions
from engine.project.edits import SetSecondFile
from engine.project.open import open_second_file
from engine.project.second_file import SecondFile
from engine.text.translation import _
from gui.files.open import Opening
from gui.state.document import Document
from gui.widgets.controls import action
from gui.widgets.message_bar import MessageBar


class SecondFileOpening(QObject):
    opened = Signal()

    def __init__(self, document: Document, opening: Opening, bar: MessageBar, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._opening, self._bar, self._window = document, opening, bar, window
        self.action = action(self, _("&Predict Another File…"), self.browse, "Ctrl+Shift+O", "predict_file")

    def browse(self) -> None:
        if path := self._opening.ask_which(_("Predict Another File")):
            self.open(path)

    def open(self, path: Path, sheet: str | None = None) -> None:
        """In the lane that opens files, so that it is dropped if another first table is opened meanwhile."""
        work = partial(open_second_file, path, self._document.table, ReadOptions(sheet=sheet), self._document.origin)
        done = partial(self._ask_for_sheet, path) if sheet is None else self._adopt
        self._opening.lane.start(work, done, self._opening.fail)

    def _ask_for_sheet(self, path: Path, second: SecondFile) -> None:
        if len(second.sheets) < 2:
            self._adopt(second)
            return
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(_("Predict Another File"))
        dialog.setLabelText(_("Which sheet has the rows to forecast?"))
        dialog.setComboBoxItems(second.sheets)
        dialog.setTextValue(second.sheet or "")
        dialog.textValueSelected.connect(
            lambda sheet: self._adopt(second) if sheet == second.sheet else self.open(path, sheet)
        )
        dialog.open()

    def _adopt(self, second: SecondFile) -> None:
        if edit := entering_plan(self._document.table, self._document.spec, second):
            self._document.apply(edit, _("Enter planned values"))
            text = _("The planned values in “{name}” are now in the rows to forecast, below the data.")
            self._bar.say(text.format(name=second.sheet if len(second.sheets) > 1 else second.name))
        else:
            self._document.apply(SetSecondFile(second), _("Predict another file"))
        self.opened.emit()
