"""Choosing a second file to predict."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.project.edits import SetSecondFile
from engine.project.open import open_second_file
from engine.project.second_file import SecondFile
from engine.text.translation import _
from gui.files.open import Opening
from gui.state.document import Document
from gui.widgets.controls import action


class SecondFileOpening(QObject):
    opened = Signal()

    def __init__(self, document: Document, opening: Opening, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._opening = document, opening
        self.action = action(self, _("&Predict Another File…"), self.browse, "Ctrl+Shift+O", "predict_file")

    def browse(self) -> None:
        if path := self._opening.ask_which(_("Predict Another File")):
            self.open(path)

    def open(self, path: Path) -> None:
        """In the lane that opens files, so that it is dropped if another first table is opened meanwhile."""
        work = partial(open_second_file, path, self._document.table)
        self._opening.lane.start(work, self._adopt, self._opening.fail)

    def _adopt(self, second: SecondFile) -> None:
        self._document.apply(SetSecondFile(second), _("Predict another file"))
        self.opened.emit()
