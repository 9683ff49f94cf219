"""Save and Save As, and asking before work is lost."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.data.column import Column
from engine.data.export import write_csv, write_npz, write_xlsx, writes_as_typed
from engine.data.files import DECIDE, Reading, ReadOptions
from engine.language import _
from engine.opening import PROJECT_SUFFIX, Opened, Source, is_project, stamp_of
from engine.problems import Problem
from engine.worker import JobLane
from gui.activity import wait_for
from gui.bar import Bar
from gui.preferences import recent_files, remember_file
from gui.session import Session

WRITERS: dict[str, Callable[[list[Column], Path], None]] = {".csv": write_csv, ".xlsx": write_xlsx, ".npz": write_npz}


def ask_where(parent: QWidget, title: str, suggestion: Path, kinds: dict[str, str]) -> tuple[Path, str] | None:
    """A path that ends in one of the suffixes of `kinds` (description → suffix), and the description chosen."""
    filters = {f"{description} (*{suffix})": description for description, suffix in kinds.items()}
    start = f"{suggestion}{next(iter(kinds.values()))}"
    name, chosen = QFileDialog.getSaveFileName(parent, title, start, ";;".join(filters))
    if not name:
        return None
    path, kind = Path(name).absolute(), filters.get(chosen) or next(iter(kinds))
    if path.suffix.lower() in kinds.values() and (path != Path(start) or path.suffix == kinds[kind]):
        return path, kind
    # The dialog has only asked about replacing the name as it was typed.
    path = path.with_suffix(kinds[kind]) if path == Path(start) else path.with_name(path.name + kinds[kind])
    question = _("A file of that name ending in {suffix} exists already. Replace it?").format(suffix=path.suffix)
    if path.exists() and QMessageBox.question(parent, title, question) != QMessageBox.StandardButton.Yes:
        return None
    return path, kind


class Saving(QObject):
    starting = Signal()
    """Whatever is being typed should be entered now."""
    written = Signal(Path)

    def __init__(self, session: Session, bar: Bar, view: Callable[[], dict[str, Any]], window: QWidget) -> None:
        super().__init__(window)
        self._session, self._document = session, session.document
        self._bar, self._view, self._window = bar, view, window
        self.lane = JobLane(self)

    @property
    def suggestion(self) -> Path:
        """Where to offer a new file, without its suffix."""
        known = self._document.origin.path or next(iter(recent_files()), Path.home() / "none")
        return known.parent / Path(self._document.name).stem

    def save(self) -> None:
        """To the open file if that loses nothing, of the file or of the work; otherwise to one that the user picks."""
        self.starting.emit()
        self.wait()
        document, origin = self._document, self._document.origin
        reading, source = origin.reading, origin.source
        if origin.path and is_project(origin.path):
            self._save_project(origin.path)
        elif (
            reading
            and source
            and reading.faithful
            and not source.has_changed
            and document.is_plain_data
            and writes_as_typed(document.table.columns)
        ):
            header = reading.has_header or document.table.names != reading.table.names
            work = partial(write_csv, document.table.columns, source.path, header, reading.options)
            self.write(source.path, work, self._saved_as_data(source.path, reading))
        else:
            self.save_as()

    def save_as(self) -> None:
        self.starting.emit()
        bare = _("CSV without a header")
        kinds = {_("Planefit project"): PROJECT_SUFFIX, _("CSV"): ".csv", bare: ".csv", _("NumPy arrays"): ".npz"}
        if not (answer := ask_where(self._window, _("Save As"), self.suggestion, kinds)):
            return
        path, kind = answer
        if is_project(path):
            self._save_project(path)
        else:
            suffix = path.suffix.lower()
            writer = partial(write_csv, header=False) if (kind, suffix) == (bare, ".csv") else WRITERS[suffix]
            project = self._document.project
            options = ReadOptions("utf-8", "," if suffix == ".csv" else None)
            after = self._saved_as_data(path, Reading(project.table, options, has_header=kind != bare))
            work = partial(writer, list(project.table.columns), path)
            self.write(path, work, after if self._document.is_plain_data else self._warn_of_cells_only)

    def may_discard(self) -> bool:
        """Whether the open work is safe to drop, if need be after asking and saving."""
        self.starting.emit()
        self.wait()
        if not self._document.modified:
            return True
        buttons = QMessageBox.StandardButton
        question = _("There are unsaved changes. Save them first?")
        answer = QMessageBox.question(
            self._window, self._document.name, question, buttons.Save | buttons.Discard | buttons.Cancel, buttons.Save
        )
        if answer == buttons.Save:
            self.save()
            self.wait()
        return answer == buttons.Discard or not self._document.modified

    def wait(self) -> None:
        """Until the file in hand is written, or the user gives it up."""
        wait_for(self.lane, _("Saving"), self._window)

    def _save_project(self, path: Path) -> None:
        from engine.archive import save_project

        # The user may edit on while this project is being written.
        saved = Opened(self._document.project, path, self._document.origin.source)
        work = partial(save_project, path, saved.project, saved.source, self._view())
        self.write(path, work, partial(self._document.mark_saved, saved, self._document.revision))

    def _saved_as_data(self, path: Path, reading: Reading) -> Callable[[], None]:
        project, revision = self._document.project, self._document.revision

        def mark() -> None:
            source = Source.of(path, DECIDE, project.table, stamp_of(path))
            self._document.mark_saved(Opened(project, path, source, reading), revision)

        return mark

    def _warn_of_cells_only(self) -> None:
        message = _("That file holds the cells only. Save a project to keep the model, formulas and exclusions too.")
        self._bar.say(message, "warning", {_("Save As…"): self.save_as})

    def write(self, path: Path, work: Callable[[], None], after: Callable[[], None] | None = None) -> None:
        def done(_nothing: None) -> None:
            if self._bar.severity == "error":
                self._bar.hide()
            if after:
                after()
                remember_file(path)
            self.written.emit(path)

        self.wait()  # A second save must not cancel the first.
        self.lane.start(work, done, self.fail)

    def fail(self, problem: Problem) -> None:
        self._bar.say(problem.message, "error", {_("Save As…"): self.save_as} if self._document.modified else None)
