"""Saving what a student has done as a web page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from engine.atomic_write import replacing
from engine.lessons.attempt import Attempt, hand_in_name, hand_in_page
from engine.text.translation import _
from gui.files.save import Saving
from gui.widgets.controls import label
from gui.widgets.dialogs import ask_where


class HandInDialog(QDialog):
    def __init__(
        self, attempts: Sequence[Attempt], saving: Saving, saved: Callable[[], object], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._attempts, self._saving, self._saved = attempts, saving, saved
        self.setWindowTitle(_("Save to Hand In"))
        self.name, self.notes = QLineEdit(), QPlainTextEdit(tabChangesFocus=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(label(_("One web page, with your answers and pictures from each lesson that you did here.")))
        form.addRow(_("Your name"), self.name)
        form.addRow(_("Notes"), self.notes)
        form.addRow(buttons)
        self.resize(440, 260)

    def _save(self) -> None:
        suggestion = self._saving.suggestion.with_name(hand_in_name(self.name.text()))
        if not (answer := ask_where(self, self.windowTitle(), suggestion, {_("Web page"): ".html"})):
            return
        page = hand_in_page(self._attempts, self.name.text(), self.notes.toPlainText(), datetime.now().astimezone())

        def write() -> None:
            with replacing(answer[0]) as file:
                file.write(page.encode())

        written = [(attempt, attempt.progress) for attempt in self._attempts]

        def mark_saved() -> None:
            for attempt, progress in written:
                attempt.saved_progress = progress
            self._saved()

        self._saving.write(answer[0], write, mark_saved)
        self.accept()
