"""Keeping a copy of unsaved work, and offering it back after a crash."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol
from uuid import uuid4

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer

from engine.atomic_write import remove_abandoned_drafts, replacing
from engine.background import is_quick
from engine.problems import Problem
from engine.project.archive import load_project, peek_view, save_project
from engine.project.open import PROJECT_SUFFIX, is_project
from engine.project.source import Opened
from engine.text.translation import _
from engine.worker import JobLane
from gui import preferences
from gui.files.open import Opening
from gui.state.document import Document
from gui.widgets.message_bar import MessageBar

DELAY_MILLISECONDS = 1000
_ORIGIN = "recovered_from"
_LESSONS_SUFFIX = ".lessons"
"""Of the file beside a copy that holds the answers to lessons. Their pictures are too large for a project's view."""


class Lessons(Protocol):
    @property
    def has_unsaved_answers(self) -> bool: ...

    def recovery_copy(self) -> bytes: ...

    def recover(self, copy: bytes) -> None: ...


class Autosave(QObject):
    """Each window has its own copy, and holds a lock on it. A copy whose lock is free has lost its window."""

    def __init__(
        self,
        document: Document,
        lessons: Lessons,
        opening: Opening,
        bar: MessageBar,
        view: Callable[[], dict[str, Any]],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._document, self._opening, self._bar, self._view = document, opening, bar, view
        self._lessons = lessons
        self._folder = preferences.data_folder() / "recovery"
        self.path = self._folder / f"{uuid4().hex}{PROJECT_SUFFIX}"
        self._lock = _lock_for(self.path)
        self._warned = False
        self.lane = JobLane(self)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        self._tidying = JobLane(self)
        document.state_changed.connect(self.follow)
        document.replaced.connect(self._remove_drafts)

    @property
    def is_needed(self) -> bool:
        return self._document.modified or self._lessons.has_unsaved_answers

    def offer_recovery(self) -> None:
        with suppress(OSError):
            for lock in self._folder.glob("*.lock"):  # A crash in the first copy's writing leaves a lock and a draft.
                if _is_orphan(copy := lock.with_suffix(PROJECT_SUFFIX)):
                    remove_abandoned_drafts(copy)
            for copy in sorted(self._folder.glob(f"*{PROJECT_SUFFIX}"), key=lambda copy: -copy.stat().st_mtime):
                if _is_orphan(copy):
                    name = peek_view(copy).get(_ORIGIN, {}).get("name", "")
                    moment = QDateTime.fromSecsSinceEpoch(int(copy.stat().st_mtime))
                    text = _("Planefit did not close properly. There is unsaved work on “{name}” from {time}.")
                    text = text.format(name=name, time=QLocale().toString(moment, "yyyy-MM-dd HH:mm:ss"))
                    offers = {_("Restore"): partial(self._restore, copy), _("Discard"): partial(self._discard, copy)}
                    self._bar.say(text, "warning", offers)
                    return
        self._bar.hide()

    def keep(self) -> None:
        if self.lane.busy:  # Cancelling for each new edit might never let a large table finish.
            self._timer.start()
        elif self._claim():
            document, origin = self._document, self._document.origin
            path = str(origin.path) if origin.path and (is_project(origin.path) or origin.rows_follow_file) else ""
            about = {"name": document.name, "path": path, "stamp": origin.stamp, "modified": document.modified}
            project, view, answers = document.project, self._view() | {_ORIGIN: about}, self._lessons.recovery_copy()

            def write() -> None:
                save_project(self.path, project, origin.source, view, private=True)
                with replacing(self.path.with_suffix(_LESSONS_SUFFIX)) as file:
                    file.write(answers)

            self.lane.start(write, lambda _nothing: None, self._failed)

    def keep_now(self) -> None:
        """Return only once the copy is up to date."""
        if self.is_needed:
            self.lane.close()
            self.keep()
            self.lane.wait()
        else:
            self.clear()

    def clear(self) -> None:
        """The work is saved, or the user has let it go."""
        self._timer.stop()
        self.lane.close()
        if self._lock.isLocked():
            _remove(self.path)
            self._lock.unlock()

    def follow(self) -> None:
        """Write the copy soon if there is unsaved work, and else remove it."""
        if self.is_needed:
            if not self._timer.isActive():
                self._timer.start()
            return
        self._timer.stop()
        if self._lock.isLocked() and not is_quick(self._document.cell_count):
            # A copy that is being written cannot be stopped at once, and removing a large one is slow too.
            self.lane.start(partial(_remove, self.path), lambda _nothing: self._lock.unlock(), self._failed)
        else:
            self.clear()

    def _remove_drafts(self) -> None:
        if path := self._document.origin.path:
            self._tidying.start(partial(remove_abandoned_drafts, path), lambda _nothing: None, self._failed)

    def _claim(self) -> bool:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        self._failed(Problem("not_saved", _("“{name}” cannot be written to.").format(name=self._folder)))
        return False

    def _failed(self, problem: Problem) -> None:
        if not self._warned:
            self._warned = True
            self._bar.say(_("Autosave is not working, so save often.") + " " + problem.message, "warning")

    def _restore(self, copy: Path) -> None:
        def done(opened: Opened) -> None:
            origin = opened.view.get(_ORIGIN, {})
            # With the stamp that the lost window knew, Save asks before it replaces what another has saved since.
            path, stamp = origin.get("path"), origin.get("stamp")
            opened = replace(opened, path=Path(path) if path else None, stamp=stamp and tuple(stamp))
            if _is_orphan(copy) and self._opening.adopt(opened, origin.get("name", "")):
                if origin.get("modified", True):
                    self._document.mark_unsaved()
                with suppress(OSError):
                    self._lessons.recover(copy.with_suffix(_LESSONS_SUFFIX).read_bytes())
                self._take_over(copy)
            self.offer_recovery()

        if copy.exists():
            self._opening.lane.start(partial(load_project, copy, private=True), done, self._opening.fail)
        else:  # Another window has taken it.
            self.offer_recovery()

    def _take_over(self, copy: Path) -> None:
        self.lane.wait()  # It may be removing this window's last copy.
        with suppress(OSError):
            if self._claim():
                copy.replace(self.path)
                remove_abandoned_drafts(copy)
                copy.with_suffix(_LESSONS_SUFFIX).replace(self.path.with_suffix(_LESSONS_SUFFIX))

    def _discard(self, copy: Path) -> None:
        if _is_orphan(copy):
            _remove(copy)
        self.offer_recovery()


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process has gone, however old it is.
    return lock


def _is_orphan(copy: Path) -> bool:
    lock = _lock_for(copy)
    # A lock that is empty or names another host never goes stale by itself. Qt removes none that a process holds open.
    free = lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))
    lock.unlock()
    return free


def _remove(copy: Path) -> None:
    """With any draft that a crash in mid-save left."""
    for path in (copy.with_suffix(_LESSONS_SUFFIX), copy):
        with suppress(OSError):
            path.unlink(missing_ok=True)
        remove_abandoned_drafts(path)
