"""The window: it places the views and connects them."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from engine.data.table import Table
from engine.lessons.attempt import Attempt, start_lesson
from engine.lessons.facts import Switch
from engine.project.project import Project
from engine.text.translation import _
from engine.worker import JobLane
from gui import preferences
from gui.export.commands import Exporting
from gui.files.autosave import Autosave
from gui.files.open import Opening
from gui.files.save import Saving
from gui.files.second_file import SecondFileOpening
from gui.files.source_file import SourceFile
from gui.pages.fit import FitPage
from gui.pages.model import ModelPanel
from gui.pages.sampling.commands import SamplingCommands
from gui.pages.views import ForecastCommands, Views
from gui.panels.hold_out import hold_out_action
from gui.panels.readouts import Equation, Status
from gui.panels.toolbar import DescentToolbar
from gui.plots.cost import CostPanel
from gui.scene.panel import ScenePanel
from gui.state.document import Document
from gui.state.playback import Playback
from gui.state.sampling import Sampling
from gui.state.selection import Selection
from gui.state.session import Session
from gui.state.step_estimate import StepEstimator
from gui.state.suggestions import Suggestions
from gui.table.panel import TablePanel
from gui.widgets.controls import RIGHT, ElidedLabel, MenuItem, fill_menu, primary_button, row_of, rule
from gui.widgets.message_bar import MessageBar
from gui.widgets.progress import JobProgress, wait_for
from gui.widgets.throttle import StepRunner
from gui.widgets.view_state import capture, picture_parts, restore
from gui.window import menus
from gui.window.full_screen import FullScreen
from gui.window.lessons.controls import LessonControls
from gui.window.lessons.panel import LessonPanel
from gui.window.panes import Panes
from gui.window.status_switch import hiding_command
from gui.window.view_saving import ViewSaving
from gui.window.welcome import Welcome
from resources import FOLDER


class MainWindow(QMainWindow):
    def __init__(self, open_window: Callable[[], MainWindow]) -> None:
        super().__init__()
        self._open_window = open_window
        self.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
        self.setAcceptDrops(True)
        self.document = Document(Project(Table.of([])), self)
        self.session = Session(self.document, self)
        self.playback = Playback(self.session, self)
        self.selection = Selection(self.document, self)
        self.suggestions = Suggestions(self.session, lambda: self._works_besides(self.model.checks.lane), self)

        self.step_estimate = StepEstimator(self.playback, self)
        self.toolbar = DescentToolbar(self.playback, lambda: self.views.open("coach"))
        self.table = TablePanel(self.session, self.selection)
        self.equation = Equation(self.playback)
        self.scene = ScenePanel(self.playback, self.selection)
        self.cost = CostPanel(self.playback)
        forecasting = ForecastCommands(
            lambda: self.second_file.browse(), lambda: self.exporting.forecasts(), lambda: self.exporting.data()
        )
        self.model = ModelPanel(self.playback, self.suggestions, lambda page: self.views.open(page))
        self.fit = FitPage(self.playback, self.selection, self.model.checks, self.scene)
        self.views = Views(
            self.playback,
            self.selection,
            self.step_estimate,
            self.fit,
            forecasting,
            self.model.checks,
            self.suggestions,
        )
        self.welcome = Welcome(self.document)
        self.status = Status(self.playback)
        self.bar = MessageBar("file_bar")
        self.recovery_bar = MessageBar("recovery_bar")

        self.saving = Saving(self.session, self.bar, self.view_state, self)
        self.opening = Opening(self.document, self.bar, self.saving.may_discard, self)
        self.sampling = Sampling(self.playback, self)
        self.sampling.changed.connect(lambda: self.scene.show_samples(self.sampling.samples))
        self.sampler = SamplingCommands(self.sampling, self.views, self.opening.adopt, self)
        controls = LessonControls(
            self.playback, self.sampling, self.views, self.model, self.scene, self._figures, self._works_besides
        )
        self.lesson = LessonPanel(controls, self.saving)
        self.lesson.next_wanted.connect(self.open_lesson)
        self.source = SourceFile(self.document, self.opening, self.bar, self)
        self.second_file = SecondFileOpening(self.document, self.opening, self.bar, self)
        self.second_file.opened.connect(lambda: self.views.open("forecasts"))
        self.autosave = Autosave(self.document, self.lesson, self.opening, self.recovery_bar, self.view_state, self)
        self.lesson.changed.connect(self.autosave.follow)
        self.lesson.changed.connect(self._show_title)
        self.exporting = Exporting(self.playback, self.suggestions, self.saving, self.view_state, self)
        self.exporting.said.connect(self.announce)
        self.saving.starting.connect(self.table.commit_editing)
        self.source.reshaping.starting.connect(self.table.commit_editing)
        self.model.variables.time.reshape_wanted.connect(self.source.reshaping.forecast)
        self.table.table_pasted.connect(self.opening.open_clipboard)
        self.table.future_shown.connect(self._widen_table)
        self.saving.written.connect(lambda path: self.announce(_("Saved {name}").format(name=path.name)))
        self.document.state_changed.connect(self._show_title)
        self._place()
        self.hide_answer = hiding_command(self, self.playback)
        self.view_saving = ViewSaving(self, self.playback, self.views, self.cost, self.exporting)
        self.document.replaced.connect(self._focus_table)
        self._layout = {"columns": self.panes, "pictures": self.panes.middle}
        self._remembered = (
            picture_parts(self.scene, self.cost)
            | {"more_terms": self.model.more, "page": self.views, "answer_hidden": self.hide_answer}
            | self._layout
        )
        self.document.replaced.connect(lambda: restore(self._remembered, self.document.origin.view))
        self._recall_layout()
        self._add_menus()
        drawing: dict[Switch, QAction] = {"draw": self.scene.draw.switch} if self.scene.view else {}
        self.lesson.use_switches({"cost_plot": self.panes.cost_switch, **drawing, "hide_answer": self.hide_answer})
        self._show_title()

    def view_state(self) -> dict[str, Any]:
        return capture(self._remembered)

    @property
    def is_busy(self) -> bool:
        return self.playback.snapshot.running or self.has_work

    @property
    def has_work(self) -> bool:
        """Whether anything but descent and an unasked search is still being worked out or drawn."""
        return self._works_besides()

    def _works_besides(self, *others: JobLane) -> bool:
        lanes = (lane for lane in self.findChildren(JobLane) if lane not in (self.suggestions.unasked_lane, *others))
        return any(lane.busy for lane in lanes) or any(runner.busy for runner in self.findChildren(StepRunner))

    def announce(self, text: str) -> None:
        self.statusBar().showMessage(text, 2000 + 60 * len(text))

    def open_manual(self) -> None:
        from gui.window.manual import show_manual  # noqa: PLC0415  # It would slow the launch.

        show_manual(self, self.views.front, self.views.view, self.document.spec.time is not None)

    def offer_welcome(self) -> None:
        self.welcome.offer(self.opening, menus.sample_menu(self, self.opening), self._lessons, self.open_manual)

    def open_lesson(self, path: Path) -> None:
        """In a window of its own, unless this one holds nothing of the user's, or a lesson that has ended."""

        def begin(started: tuple[Attempt, Project]) -> None:
            self.table.commit_editing()
            document, lesson = self.document, self.lesson
            if document.origin.path or (document.modified and not lesson.is_finished):
                window = self._open_window()
                window.showNormal()
                window.setGeometry(self.geometry().adjusted(32, 32, 0, 0))  # This one's title stays in sight.
                window.lesson.begin(*started, lesson.attempts)
                window.announce(_("The lesson has a window of its own. Your work is still open behind it."))
            elif lesson.holds_only_its_data or self.saving.may_discard():
                lesson.begin(*started, lesson.attempts)

        self.opening.lane.start(partial(start_lesson, path), begin, self.opening.fail)

    def set_language(self, language: str) -> None:
        """Texts are set when widgets are made, so each window's work moves to a new one, this one's last."""
        preferences.settings().setValue("language", language)
        preferences.apply_language(preferences.chosen_language())
        for window in sorted(open_windows(), key=lambda window: window is self):
            # A dialog that waits for an answer or a job must not lose its window.
            if not any(dialog.isModal() and dialog.isVisible() for dialog in window.findChildren(QDialog)):
                window._move_to_new_window()

    def _move_to_new_window(self) -> None:
        self.saving.starting.emit()
        self.saving.wait()
        wait_for(self.opening.lane, _("Opening"), self)
        wait_for(self.table.lane, _("Working on the table"), self)
        self._remember_layout()
        self.lesson.controls.set_switches({})  # The lesson sets them again, and can then put them back.
        document, window = self.document, self._open_window()
        window.document.take_over(document, self.view_state())
        window.source.translate_notes(shown=not self.bar.isHidden())
        window.lesson.resume(self.lesson.attempt, self.lesson.attempts)
        if not self.welcome.isHidden():
            window.offer_welcome()
        document.replace(Project(Table.of([])))
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # First, so that the window also stays if saving raises an error.
        if self.lesson.may_discard() and self.saving.may_discard():
            event.accept()
            self._remember_layout()
            self.autosave.clear()
            self.stop_work()

    def keep_work(self) -> None:
        """The process may end once this returns. What is being typed is entered, and a save under way is finished."""
        try:
            self.table.commit_editing()
            self.table.lane.wait()
        finally:
            self.autosave.keep_now()
        if self.saving.lane.busy:
            self.saving.lane.wait()
            self.autosave.keep_now()

    def stop_work(self) -> None:
        """A thread that outlives its owner aborts the process."""
        self.suggestions.close()
        self.saving.lane.wait()
        for lane in self.findChildren(JobLane):
            lane.close()
        self.playback.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.opening.open(path)

    def _place(self) -> None:
        self._heading = _stacked(self.equation, self.equation.caption)
        view, descent = _stacked(self._heading, self.views), self.sampler.in_place_of(_stacked(self.toolbar, self.cost))
        table = _stacked(self.lesson, self.sampler.above_table, self.table, self.welcome, stretched=2)
        self.panes = Panes(table, view, descent, self.model)
        for signal in (self.views.page_changed, self.session.lesson_changed):
            signal.connect(self._follow_view)
        for signal in (self.views.page_changed, self.session.analysed, self.sampling.changed):
            signal.connect(self._follow_forecast)
        for signal in (self.views.page_changed, self.views.height_changed):
            signal.connect(lambda: self.panes.limit_view(self.views.needed_height))
        self.playback.race_started.connect(self.panes.show_cost)
        for signal in (self.toolbar.run.triggered, self.toolbar.step.triggered, self.status.from_zero.clicked):
            signal.connect(self.sampler.show_descent)
        across = QHBoxLayout(top := QWidget())
        across.setContentsMargins(4, 0, 10, 0)
        across.addWidget(self.views.row, 1, Qt.AlignmentFlag.AlignLeft)
        across.addWidget(primary_button(_("Report…"), self.exporting.report))
        bars = self.recovery_bar, self.bar, self.exporting.bar
        self.setCentralWidget(_stacked(top, rule(), *bars, self.panes, rule(), stretched=-2))
        self.full_screen = FullScreen(self, self.panes, self.views, (self.equation, self.toolbar, self.cost), [top])
        # In one widget, which a passing message hides whole.
        self.statusBar().addWidget(row_of(self.status.from_zero, self.status, stretch=False), 2)
        self.status.from_zero.hide()
        self._estimate = ElidedLabel()
        self._estimate.setAlignment(RIGHT)
        self.step_estimate.changed.connect(self._estimate.show_text)
        self.statusBar().addWidget(row_of(self._estimate, stretch=False), 1)
        for activity in (
            JobProgress(self.opening.lane, _("Opening")),
            JobProgress(self.saving.lane, _("Saving")),
            JobProgress(self.table.lane, _("Working on the table")),
            JobProgress(self.session.lane, _("Fitting"), cancellable=False),
        ):
            self.statusBar().addPermanentWidget(activity)
            activity.hide()
        # The title bar and frame need room too.
        self.resize((self.screen().availableSize() - QSize(8, 40)).boundedTo(QSize(1366, 768)))

    def _follow_view(self) -> None:
        descending = self.views.has_descent
        self._heading.setVisible(self.views.view == "fit")
        self.status.show_descent(descending and not self.lesson.is_exact)
        self._estimate.setVisible(descending and not self.session.quiet)
        self.panes.show_descent(descending)

    def _follow_forecast(self) -> None:
        """Samples share the cost plot's pane, so it stays open for them."""
        charted = self.views.view == "fit" and self.document.spec.time is not None
        self.panes.follow_forecast(charted and not self.sampling.count)

    def _add_menus(self) -> None:
        hold_out = hold_out_action(self, self.document, self.selection)
        self.table.row_actions.append(hold_out)
        contents: dict[str, list[MenuItem]] = {
            _("&File"): menus.file_items(
                self, self.opening, self.source, self.second_file, self.saving, self.exporting
            ),
            _("&Edit"): menus.edit_items(self, self.document.history, self.table),
            _("&Data"): [
                *self.table.data_actions,
                hold_out,
                self.source.reshaping.action,
                self.source.reshaping.total,
            ],
            _("&Model"): menus.model_items(self, self.toolbar, self.model.variables, self.suggestions, self.exporting),
            _("&View"): [
                *self.views.commands,
                None,
                *self.panes.commands,
                self.full_screen.command,
                None,
                *self.scene.actions(),
                None,
                *menus.preference_menus(self, self.set_language),
            ],
        }
        bar = self.menuBar()
        for title, items in contents.items():
            fill_menu(bar.addMenu(title), items)
        self._lessons = menus.lesson_menu(self, self.open_lesson, self.lesson.hand_in)
        fill_menu(self._lessons, [None, *self.sampler.actions])
        saving = self.view_saving
        fill_menu(self._lessons, [None, self.hide_answer, saving.rates, saving.animate, saving.record])
        bar.addMenu(self._lessons)
        fill_menu(bar.addMenu(_("&Help")), menus.help_items(self, self.open_manual, self.announce, self.opening.fail))

    def _remember_layout(self) -> None:
        self.full_screen.leave()
        settings = preferences.settings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("layout", json.dumps(capture(self._layout)))

    def _recall_layout(self) -> None:
        settings = preferences.settings()
        with suppress(TypeError, ValueError):
            self.restoreGeometry(settings.value("geometry"))
            restore(self._layout, json.loads(str(settings.value("layout"))))

    def _focus_table(self) -> None:
        """Typing goes to the table, which gets the width that its columns need unless the project says otherwise."""
        self.table.focus_first_cell()
        if "columns" not in self.document.origin.view:
            self.session.analysed.connect(self._fit_table, Qt.ConnectionType.SingleShotConnection)

    def _fit_table(self) -> None:
        self.panes.make_room_for_table(self.table.wanted_width(), self.table.least_width())

    def _widen_table(self) -> None:
        if self.table.isVisible():
            self.panes.widen_table(self.table.wanted_width())

    def _figures(self) -> list[QWidget | None]:
        page = self.scene.view if self.scene.isVisible() else self.views.figure
        return [self.equation, page, self.cost.canvas, self.sampler.plots]

    def _show_title(self) -> None:
        name = self.lesson.title or self.document.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — Planefit")
        self.setWindowModified(self.document.modified)


def open_windows() -> list[MainWindow]:
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow) and each.isVisible()]


def _stacked(*widgets: QWidget, stretched: int = -1) -> QWidget:
    """One widget takes the spare height."""
    stack = QWidget()
    layout = QVBoxLayout(stack)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget, stretch=widget is widgets[stretched])
    return stack


def _dropped_file(content: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)
