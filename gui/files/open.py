"""New, Open, the samples and the clipboard."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.data.clipboard.paste import read_copied
from engine.data.read.formats import AUTODETECT, SUFFIXES, ReadOptions
from engine.problems import Problem
from engine.project.cell_edits import blank_table
from engine.project.open import PROJECT_SUFFIX, new_project, open_file
from engine.project.project import Project
from engine.project.source import Opened
from engine.text.translation import N_, _
from engine.worker import JobLane
from gui.preferences import recent_folder, remember_file, source_paths
from gui.state.document import Document
from gui.table.clipboard import copied_from, fetch
from gui.widgets.message_bar import MessageBar
from resources import SAMPLES

SAMPLE_NAMES = {
    "blog_traffic.csv": N_("Blog traffic"),
    "made_up_house_prices.csv": N_("House prices (made up)"),
    "made_up_exam_passes.csv": N_("Passing an exam (made up)"),
    "made_up_shop.csv": N_("A shop's monthly sales (made up)"),
}
_SAMPLE_OVER_TIME = "made_up_shop.csv"


class Opening(QObject):
    def __init__(self, document: Document, bar: MessageBar, may_discard: Callable[[], bool], window: QWidget) -> None:
        super().__init__(window)
        self._document, self._bar, self._may_discard, self._window = document, bar, may_discard, window
        self.lane = JobLane(self)
        self.failure: Problem | None = None

    def new(self) -> None:
        self.adopt(Opened(Project(blank_table())))

    def browse(self) -> None:
        if path := self.ask_which(_("Open")):
            self.open(path)

    def ask_which(self, title: str) -> Path | None:
        patterns = " ".join(f"*{suffix}" for suffix in (PROJECT_SUFFIX, *SUFFIXES))
        filters = f"{_('Tables and projects')} ({patterns});;{_('All files')} (*)"
        name = QFileDialog.getOpenFileName(self._window, title, str(recent_folder()), filters)[0]
        return Path(name) if name else None

    def open(self, path: Path, options: ReadOptions = AUTODETECT) -> None:
        self.lane.start(partial(open_file, path, options), self.adopt, self.fail)

    def open_sample(self, name: str = "blog_traffic.csv") -> None:
        def read() -> Opened:  # Giving the options avoids loading the detectors, which would slow the launch.
            project = open_file(SAMPLES / name, ReadOptions("utf-8", ",")).project
            if name == _SAMPLE_OVER_TIME and project.model:
                project = replace(project, model=project.model.over_time(project.table.columns[0].id))
            return Opened(project)

        self.lane.start(read, partial(self.adopt, title=_(SAMPLE_NAMES[name])), self.fail)

    def open_clipboard(self) -> None:
        forms = fetch(QGuiApplication.clipboard().mimeData())

        def read() -> Opened:
            reading = read_copied(copied_from(forms))
            return Opened(new_project(reading.table), reading=reading)

        self.lane.start(read, self.adopt, self.fail)

    def adopt(self, opened: Opened, title: str = "") -> bool:
        """Ask about unsaved work only now, so that a file that fails to open loses nothing."""
        self.lane.cancel()  # A reload, reshaping or second file that is under way belongs to the old table.
        if not self._may_discard():
            return False
        if (source := opened.source) and not source.path:
            opened = replace(opened, source=replace(source, path=source_paths().get(source.key)))
        self._document.open(opened, title)
        if opened.reading and not opened.path:  # The clipboard will not keep it.
            self._document.mark_unsaved()
        if opened.path:
            remember_file(opened.path)
        return True

    def fail(self, problem: Problem) -> None:
        self.failure = problem
        self._bar.say(problem.message, "error")
