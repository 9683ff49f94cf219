"""The data file behind the table: saying how it was read, reading it otherwise, and following its changes."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject
from PySide6.QtWidgets import QWidget

from engine.data.cells import doubt_of
from engine.edits import SetProject
from engine.language import _
from engine.opening import Source, stamp_of
from engine.problems import Problem
from engine.rehearsal import Rehearsal
from engine.reloading import reloaded
from gui.bar import Bar
from gui.document import Document
from gui.opening import Opening
from gui.widgets import action

_OTHER_LEGACY_ENCODING = {"cp932": "cp1252", "cp1252": "cp932"}


class SourceFile(QObject):
    def __init__(self, document: Document, opening: Opening, bar: Bar, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._opening, self._bar, self._window = document, opening, bar, window
        self.reload = action(self, _("Re&load Source File"), self._reload, "Ctrl+R", "reload")
        self.preview = action(self, _("&Import Settings…"), self._preview, "", "import_settings")
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._notice_change)
        self._watcher.directoryChanged.connect(self._notice_change)
        document.replaced.connect(lambda: self._tell(document.origin.problems))
        document.state_changed.connect(self._watch)
        self._watch()

    def _watch(self) -> None:
        """The folder too, as many programs save by replacing the file."""
        source = self._document.origin.source
        for control in (self.reload, self.preview):
            control.setEnabled(source is not None)
        wanted = {str(path) for path in (source.path, source.path.parent) if stamp_of(source.path)} if source else set()
        watched = {*self._watcher.files(), *self._watcher.directories()}
        if watched - wanted:
            self._watcher.removePaths(list(watched - wanted))
        if wanted - watched:
            self._watcher.addPaths(list(wanted - watched))

    def _notice_change(self) -> None:
        source = self._document.origin.source
        if source and stamp_of(source.path):
            self._watch()
            if source.has_changed:
                self._offer_reload(source)

    def _offer_reload(self, source: Source) -> None:
        text = _("“{name}” has changed on disk.").format(name=source.path.name)
        self._bar.say(text, "warning", {_("Reload"): self._reload})

    def _tell(self, problems: Sequence[Problem], lead: str = "") -> None:
        origin = self._document.origin
        offers: dict[str, Callable[[], object]] = {}
        column = next((column for column in self._document.table.columns if column.doubt), None)
        doubt = next((problem for problem in problems if column and problem.remedies), None)
        for index, remedy in enumerate(doubt.remedies if doubt else ()):
            offers[remedy.label] = partial(self._settle, index)
        if origin.source and origin.reading and not origin.source.options.encoding:
            taken = codecs.lookup(origin.reading.options.encoding or "utf-8").name
            if other := _OTHER_LEGACY_ENCODING.get(taken):
                reread = partial(self._opening.open, origin.source.path, replace(origin.source.options, encoding=other))
                offers[_("Read as {encoding}").format(encoding=other.upper())] = reread
        if origin.source:
            offers[_("Details…")] = self._preview
        serious = [problem for problem in problems if problem.severity != "note"]
        texts = [lead] * bool(lead) + [problem.message for problem in dict.fromkeys([*serious, *problems])]
        if texts:
            self._bar.say(" ".join(texts), "warning" if serious else "note", offers)
        elif origin.source and origin.source.has_changed:
            self._offer_reload(origin.source)
        else:
            self._bar.hide()

    def _settle(self, choice: int) -> None:
        """Asked afresh, because a remedy made at opening would undo the edits since."""
        for doubt in filter(None, map(doubt_of, self._document.table.columns)):
            with suppress(IndexError):
                self._document.apply(doubt.remedies[choice].edit, doubt.remedies[choice].label)
            break
        self._tell(list(filter(None, map(doubt_of, self._document.table.columns))))

    def _reload(self) -> None:
        project, source = self._document.project, self._document.origin.source
        assert source is not None

        def read() -> tuple[Rehearsal, Source, list[Problem]]:
            fresh, followed, problems = reloaded(project, source)
            return Rehearsal(SetProject(fresh), project), followed, problems

        def done(result: tuple[Rehearsal, Source, list[Problem]]) -> None:
            if self._document.project is not project:
                self._reload()
                return
            fresh, source, problems = result
            self._document.apply(fresh.edit, _("Reload"))
            self._document.follow_source(source)
            self._tell(
                problems,
                _("The file's cells have replaced the table's, and the model is kept. Undo brings yours back."),
            )

        self._opening.lane.start(read, done, self._opening.fail)

    def _preview(self) -> None:
        from gui.import_dialog import ImportDialog

        if source := self._document.origin.source:
            dialog = ImportDialog(source, self._window)
            dialog.chosen.connect(self._opening.adopt)
            dialog.open()
