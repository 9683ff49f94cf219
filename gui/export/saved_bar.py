"""The bar that says where a report or a spreadsheet went, and opens it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from engine.text.translation import _
from gui.widgets.message_bar import MessageBar


class SavedBar(MessageBar):
    """Apart from the file's bar, whose questions may still be open."""

    def __init__(self) -> None:
        super().__init__("saved_bar")

    def show_file(self, path: Path) -> None:
        offers = {_("Open File"): partial(self._open, path), _("Show Folder"): partial(self._open, path.parent)}
        text = _("Saved “{name}” in {folder}")
        self.say(text.format(name=path.name, folder=path.parent), "note", offers)

    def _open(self, path: Path) -> None:
        if not (path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self.say(_("The system could not open {path}").format(path=path), "warning")
