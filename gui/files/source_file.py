"""The data file behind the table: saying how it was read, reading it otherwise, and following its changes."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

from PySide6.QtCore import QFileSystemWatcher, QObject
from PySide6.QtWidgets import QWidget

from engine.data.parse.cells import doubt_of
from engine.data.parse.marked_cells import ReadMarked, on_marked
from engine.data.period_layout import LAYOUT_CODES
from engine.data.read.text.encodings import LEGACY_ENCODINGS
from engine.model.editing import default_target_note
from engine.model.series.offer import offered_forecast
from engine.model.spec import ModelSpec
from engine.problems import Problem, Remedy, Reread
from engine.project.edits import SetProject
from engine.project.open import open_file
from engine.project.precomputed_edit import PrecomputedEdit
from engine.project.reload import reloaded
from engine.project.source import Opened, Source, stamp_of
from engine.text.translation import _
from gui.files.import_dialog import ImportDialog
from gui.files.open import Opening
from gui.files.reshaping import Reshaping
from gui.state.document import Document
from gui.widgets.controls import action
from gui.widgets.message_bar import MessageBar

_OPTION = re.compile(r" ?[(（]--(header-row|reshape|encoding)[ a-z0-9]*[)）]")
"""A hint for the command line. The bar has a button in its place."""


class SourceFile(QObject):
    def __init__(self, document: Document, opening: Opening, bar: MessageBar, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._opening, self._bar, self._window = document, opening, bar, window
        self.reload = action(self, _("Re&load Source File"), self._reload, "Ctrl+R", "reload")
        self.preview = action(self, _("&Import Settings…"), self._preview, "", "import_settings")
        self.reshaping = Reshaping(document, opening, window)
        self.reshaping.reported.connect(self._show_problems)
        self._offer: str | None = None
        self._offers_forecast = False
        self._marked: Remedy | None = None
        """One of the readings of marked cells that the bar offered last."""
        self._default_model, self._target_reason = ModelSpec(), ""
        """The model that the file opened with, and the bar's note on why its target was chosen."""
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._notice_change)
        self._watcher.directoryChanged.connect(self._notice_change)
        document.replaced.connect(self._show_reading)
        document.state_changed.connect(self._watch)
        document.changed.connect(self._drop_answered)
        self._watch()

    def translate_notes(self, shown: bool) -> None:
        """The notes were worded when the file was read, so after a change of language it is read again for them."""
        source = self._document.origin.source
        if not self._document.origin.problems:
            return
        self._show_open_questions()
        if not shown:
            self._bar.hide()
        elif source and source.path and not source.has_changed:
            self._opening.lane.start(
                partial(open_file, source.path, source.options), self._show_notes, lambda _problem: None
            )

    def _show_notes(self, fresh: Opened) -> None:
        table, lasting = self._document.table, fresh.source.notes if fresh.source else ()
        layout = () if table.reshaping else (problem for problem in fresh.problems if problem.code in LAYOUT_CODES)
        self._show_open_questions(*layout, *(problem for problem in fresh.problems if problem.message in lasting))

    @property
    def _path(self) -> Path | None:
        source = self._document.origin.source
        return source.path if source else None

    @property
    def _has_changed(self) -> bool:
        source = self._document.origin.source
        return source is not None and source.has_changed

    def _watch(self) -> None:
        """The folder too, as many programs save by replacing the file."""
        path = self._path
        for control in (self.reload, self.preview):
            control.setEnabled(path is not None)
        if self._bar.message.text() == self._offer and not self._has_changed:  # The change was this window's own save.
            self._bar.hide()
        wanted = {str(path), str(path.parent)} if path and stamp_of(path) else set()
        watched = {*self._watcher.files(), *self._watcher.directories()}
        if watched - wanted:
            self._watcher.removePaths(list(watched - wanted))
        if wanted - watched:
            self._watcher.addPaths(list(wanted - watched))

    def _notice_change(self) -> None:
        if self._path and stamp_of(self._path):
            self._watch()
            if self._has_changed:
                self._offer_reload(self._path)

    def _offer_reload(self, path: Path) -> None:
        self._offer = _("“{name}” has changed on disk.").format(name=path.name)
        self._bar.say(self._offer, "warning", {_("Reload"): self._reload})

    def _show_reading(self) -> None:
        document = self._document
        about_target = default_target_note(document.table, document.spec) if document.origin.reading else None
        self._offers_forecast = document.origin.reading is not None
        self._default_model, self._target_reason = document.spec, about_target.message if about_target else ""
        self._show_problems([*filter(None, [about_target]), *document.origin.problems])

    def _offer_forecast(self, offers: dict[str, Callable[[], object]]) -> list[str]:
        """For a table that was just opened, and is a series as it stands."""
        document, label = self._document, _("Forecast over time")
        spec = offered_forecast(document.table, document.spec) if self._offers_forecast and not offers else None
        self._offers_forecast = spec is not None
        if spec is None:
            return []
        offers[label] = self._forecast
        return [_("The rows are a series in “{name}”.").format(name=document.table.column(spec.time or 0).name)]

    def _forecast(self) -> None:
        if spec := offered_forecast(self._document.table, self._document.spec):
            self._document.set_model(spec)

    def _show_problems(self, problems: Sequence[Problem], lead: str = "") -> None:
        origin, path = self._document.origin, self._path
        offers: dict[str, Callable[[], object]] = self.reshaping.offers(problems)
        series = self._offer_forecast(offers)
        column = next((column for column in self._document.table.columns if column.doubt), None)
        doubt = next((problem for problem in problems if column and _is_doubt(problem)), None)
        for index, remedy in enumerate(doubt.remedies if doubt else ()):
            offers[remedy.label] = partial(self._resolve_doubt, index)
        marked = next(filter(_is_about_marked_cells, problems), None)
        for remedy in marked.remedies if marked and not doubt else ():
            offers[remedy.label] = partial(self._document.apply_remedy, remedy)
            self._marked = remedy
        for remedy in (remedy for problem in problems for remedy in problem.remedies):
            if isinstance(remedy.change, ModelSpec):
                offers[remedy.label] = partial(self._document.apply_remedy, remedy)
            if path and origin.source and isinstance(remedy.change, Reread):
                setting: dict[str, Any] = {remedy.change.option: remedy.change.value}
                offers[remedy.label] = partial(self._opening.open, path, replace(origin.source.options, **setting))
        if path and origin.source and origin.reading and not origin.source.options.encoding:
            taken = codecs.lookup(origin.reading.options.encoding or "utf-8").name
            if taken in LEGACY_ENCODINGS:
                other = "cp1252" if taken in ("cp932", "cp1250", "cp1251") else "cp932"
                reread = partial(self._opening.open, path, replace(origin.source.options, encoding=other))
                offers[_("Read as {encoding}").format(encoding=other.upper())] = reread
        if path:
            offers[_("Import Settings…")] = self._preview
        texts = {_OPTION.sub("", problem.message): problem.severity for problem in problems}
        serious = [text for text, severity in texts.items() if severity != "note"]
        if lead or texts or series:
            notes = [*series, *(text for text in texts if text not in serious)]
            text = " ".join(filter(None, [lead, *serious]))
            self._bar.say(text, "warning" if serious else "note", offers, notes, primary=_("Forecast over time"))
        elif path and self._has_changed:
            self._offer_reload(path)
        else:
            self._bar.hide()

    def _resolve_doubt(self, choice: int) -> None:
        """The remedy is made anew, because one made at opening would undo the edits since."""
        for doubt in filter(None, map(doubt_of, self._document.table.columns)):
            with suppress(IndexError):
                self._document.apply_remedy(doubt.remedies[choice])
            break
        self._show_open_questions()

    def _drop_answered(self) -> None:
        """What the bar asks or offers can be settled in the model's panel too, and typing can change the cells."""
        spec, default = self._document.spec, self._default_model
        is_default = spec.target == default.target and set(default.columns) <= set(spec.columns)
        outdated = self._bar.says(self._target_reason) and not is_default
        if self._offers_forecast and spec.time is not None:
            self._offers_forecast = False
            outdated |= _("Forecast over time") in self._bar.buttons and not self._bar.isHidden()
        if outdated:
            self._show_open_questions(*filterfalse(_is_question, self._document.origin.problems))
        if self._marked and self._marked.label in self._bar.buttons and not self._bar.isHidden():
            asked = self._marked.change
            assert isinstance(asked, ReadMarked)
            columns = filter(None, map(self._document.table.find, (asked.column, *asked.others)))
            if not any(self._marked in problem.remedies for problem in on_marked(columns)):
                self._marked = None
                self._show_open_questions()

    def _show_open_questions(self, *others: Problem) -> None:
        columns = self._document.table.columns
        self._show_problems([*filter(None, map(doubt_of, columns)), *on_marked(columns), *others])

    def _reload(self) -> None:
        project, source = self._document.project, self._document.origin.source
        assert source is not None

        def read() -> tuple[PrecomputedEdit, Source, list[Problem]]:
            fresh, followed, problems = reloaded(project, source)
            return PrecomputedEdit(SetProject(fresh), project), followed, problems

        def done(result: tuple[PrecomputedEdit, Source, list[Problem]]) -> None:
            if self._document.project is not project:
                self._reload()
                return
            fresh, source, problems = result
            self._document.apply(fresh.edit, _("Reload"))
            self._document.follow_source(source)
            self._show_problems(
                problems,
                _("The file's cells have replaced the table's, and the model is kept. Undo brings yours back."),
            )

        self._opening.lane.start(read, done, self._opening.fail)

    def _preview(self) -> None:
        if source := self._document.origin.source:
            dialog = ImportDialog(source, self._window)
            dialog.chosen.connect(self._opening.adopt)
            dialog.open()


def _is_question(problem: Problem) -> bool:
    return _is_doubt(problem) or _is_about_marked_cells(problem)


def _is_doubt(problem: Problem) -> bool:
    return problem.code.startswith("ambiguous_")


def _is_about_marked_cells(problem: Problem) -> bool:
    return any(isinstance(remedy.change, ReadMarked) for remedy in problem.remedies)
