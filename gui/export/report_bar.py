"""The bar that says where a report went, and opens it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from engine.text.translation import _
from gui.widgets.message_bar import MessageBar


class ReportBar(MessageBar):
    """Apart from the file's bar, whose questions may still be open."""

    def __init__(self) -> None:
        super().__init__("report_bar")

    def show_report(self, path: Path) -> None:
        offers = {_("Open Report"): partial(self._open, path), _("Show Folder"): partial(self._open, path.parent)}
        text = _("The report was saved as “{name}” in {folder}")
        self.say(text.format(name=path.name, folder=path.parent), "note", offers)

    def _open(self, path: Path) -> None:
        if not (path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self.say(_("The system could not open {path}").format(path=path), "warning")
