"""Save and Save As, and asking before work is lost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.data.column import Column
from engine.data.write.files import write_csv, write_npz, write_xlsx
from engine.problems import Problem, Refusal, Severity
from engine.project.archive import save_project
from engine.project.open import PROJECT_SUFFIX, is_project
from engine.project.source import CHANGED_ON_DISK, Opened, check_unchanged, stamp_of
from engine.project.stored_source import path_within
from engine.project.write_back import WOULD_DIFFER, confirm_saved, write_back
from engine.text.translation import N_, _
from engine.worker import JobLane
from gui.preferences import recent_folder, remember_file, remember_source
from gui.state.session import Session
from gui.widgets.dialogs import ask_to_save, ask_where
from gui.widgets.message_bar import MessageBar
from gui.widgets.progress import wait_for

WRITERS: dict[str, Callable[[list[Column], Path], None]] = {".csv": write_csv, ".xlsx": write_xlsx, ".npz": write_npz}
_CELLS_ONLY = N_("It cannot hold the model, formulas, exclusions or a second file.")


class Saving(QObject):
    starting = Signal()
    """Whatever is being typed should be entered now."""
    written = Signal(Path)

    def __init__(self, session: Session, bar: MessageBar, view: Callable[[], dict[str, Any]], window: QWidget) -> None:
        super().__init__(window)
        self._session, self._document = session, session.document
        self._bar, self._view, self._window = bar, view, window
        self.lane = JobLane(self)
        self._said: str | None = None

    @property
    def suggestion(self) -> Path:
        """Where to offer a new file, without its suffix."""
        path = self._document.origin.path
        return (path.parent if path else recent_folder()) / Path(self._document.name).stem

    def save(self) -> None:
        """To the open file if that loses nothing, of the file or of the work; otherwise to one that the user picks."""
        self._save_in_place(replace_changes=False)

    def _save_in_place(self, replace_changes: bool) -> None:
        self.starting.emit()
        self.wait()
        document, origin = self._document, self._document.origin
        if origin.path is None:
            self.save_as()
        elif is_project(origin.path):
            self._save_project(origin.path, stamp_of(origin.path) if replace_changes else origin.stamp)
        elif document.is_plain_data:
            work = partial(write_back, document.project, origin, afresh=replace_changes)
            self._save(work, partial(self._offer_project, origin.path))
        else:
            self._offer_project(origin.path, _(_CELLS_ONLY))

    def save_as(self) -> None:
        self.starting.emit()
        bare = _("CSV without a header")
        kinds = {_("Planefit project"): PROJECT_SUFFIX, _("CSV"): ".csv", bare: ".csv", _("NumPy arrays"): ".npz"}
        if not (answer := ask_where(self._window, _("Save As"), self.suggestion, kinds)):
            return
        path, kind = answer
        if is_project(path):
            self._save_project(path, stamp_of(path))
        elif self._document.origin.uses(path):
            message = _("The table was read from “{name}”. Replacing it keeps only the table's plain values.")
            self._ask_to_replace(message.format(name=path.name), partial(self._save_data, path, kind != bare))
        else:
            self._save_data(path, kind != bare)

    def may_discard(self) -> bool:
        """Whether the open work is safe to drop, if need be after asking and saving."""
        self.starting.emit()
        self.wait()

        def save() -> None:
            self.save()
            self.wait()

        question = _("There are unsaved changes. Save them first?")
        return ask_to_save(self._window, self._document.name, question, lambda: self._document.modified, save)

    def wait(self) -> None:
        """Wait until the file that is being written is done, or the user cancels."""
        wait_for(self.lane, _("Saving"), self._window)

    def write(self, path: Path, work: Callable[[], None], then: Callable[[], None] = lambda: None) -> None:
        """Export: the work stays unsaved."""

        def done(_nothing: None) -> None:
            self._announce(path)
            then()

        self.wait()  # A second file must not cancel the first.
        self.lane.start(work, done, self.fail)

    def fail(self, problem: Problem) -> None:
        self._say(problem.message, "error", offer=self._document.modified)

    def _save_project(self, path: Path, stamp: tuple[int, int] | None) -> None:
        """`stamp` is that of the file that may be replaced."""
        # The user may edit on while this project is being written.
        project, source, view = self._document.project, self._document.origin.source, self._view()
        if source and source.path and not path_within(source.path, path):
            source = replace(source, key=remember_source(source.path))

        def work() -> Opened:
            check_unchanged(path, stamp)
            save_project(path, project, source, view)
            return Opened(project, path, source, stamp=stamp_of(path))

        self._save(work)

    def _save_data(self, path: Path, header: bool) -> None:
        project, plain, suffix = self._document.project, self._document.is_plain_data, path.suffix.lower()
        bare = suffix == ".csv" and not header
        write = partial(write_csv, header=False) if bare else WRITERS[suffix]

        def work() -> Opened:
            write(list(project.table.columns), path)
            if not plain:
                raise Refusal(WOULD_DIFFER, _(_CELLS_ONLY))
            return confirm_saved(project, path, not bare)

        def warn(reason: str) -> None:
            message = _(
                "“{name}” was written, but does not hold all your work. {reason} Save a project to keep it all."
            )
            self._say(message.format(name=path.name, reason=reason), "warning")
            remember_file(path)

        self._save(work, warn)

    def _save(self, work: Callable[[], Opened], differs: Callable[[str], None] | None = None) -> None:
        """`differs` is called with the reason if the data file would not read back as the same table."""
        revision = self._document.revision

        def done(saved: Opened) -> None:
            assert saved.path is not None
            self._document.mark_saved(saved, revision)
            remember_file(saved.path)
            self._announce(saved.path)

        def refused(problem: Problem) -> None:
            if problem.code == CHANGED_ON_DISK:
                self._ask_to_replace(problem.message, partial(self._save_in_place, replace_changes=True))
            elif problem.code == WOULD_DIFFER and differs:
                differs(problem.message)
            else:
                self.fail(problem)

        self.wait()
        self.lane.start(work, done, refused)

    def _offer_project(self, path: Path, reason: str) -> None:
        message = _("“{name}” was left as it is. {reason} Save a project to keep it all.")
        self._say(message.format(name=path.name, reason=reason), "warning")
        self.save_as()

    def _ask_to_replace(self, text: str, overwrite: Callable[[], None]) -> None:
        roles = QMessageBox.ButtonRole
        box = QMessageBox(QMessageBox.Icon.Warning, self._document.name, text, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText(_("If you replace it, what it holds now is lost."))
        elsewhere = box.addButton(_("Save As…"), roles.AcceptRole)
        replacing = box.addButton(_("Replace"), roles.DestructiveRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(elsewhere)
        box.exec()
        chosen = box.clickedButton()
        box.deleteLater()
        if chosen is elsewhere:
            self.save_as()
        elif chosen is replacing:
            overwrite()

    def _say(self, text: str, severity: Severity, offer: bool = True) -> None:
        self._bar.say(text, severity, {_("Save As…"): self.save_as} if offer else None)
        self._said = self._bar.message.text()

    def _announce(self, path: Path) -> None:
        if self._bar.severity == "error" or self._bar.message.text() == self._said:
            self._bar.hide()
        self.written.emit(path)
