"""Showing the window to a class: full screen, hiding the exact answer, and saving what is on show."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QStackedWidget, QWidget

from engine.progress import Cancelled
from engine.text.translation import _
from gui.export.commands import Exporting
from gui.export.view_frames import Recorder, replayed
from gui.pages.views import Views
from gui.panels.readouts import Equation
from gui.panels.toolbar import DescentToolbar
from gui.plots.cost import CostPanel
from gui.state.playback import Playback
from gui.widgets.controls import action, button, primary_button
from gui.widgets.image_actions import save_for_paper
from gui.widgets.progress import progress_dialog
from gui.window.panes import Panes

_LINES = 36
"""In full screen the type is so large that about this many lines fill the height."""
_ANY_HEIGHT = (1 << 24) - 1


def _shows_cost(views: Views) -> bool:
    """Whether the page's picture is the cost plot under it."""
    return views.front in ("race", "coach")


def _switch(window: QMainWindow, command: QAction, text: str) -> QPushButton:
    """A button in the status bar, which is there while the command is on and turns it off."""
    command.setCheckable(True)
    made = primary_button(f"{text} ({command.shortcut().toString()})", command.trigger)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    window.statusBar().addPermanentWidget(made)
    made.hide()
    command.toggled.connect(made.setVisible)
    return made


def hiding_command(window: QMainWindow, playback: Playback) -> QAction:
    command = QAction(_("&Hide the Exact Answer"), window)
    command.setObjectName("hide_answer")
    command.setShortcut("F12")
    _switch(window, command, _("The exact answer is hidden. Show It")).setObjectName("answer_hidden")
    command.toggled.connect(playback.hide_answer)
    return command


class FullScreen(QObject):
    """One picture in large type. Descent's toolbar and the status line stay, and so does every key."""

    def __init__(
        self,
        window: QMainWindow,
        panes: Panes,
        views: Views,
        descent: tuple[Equation, DescentToolbar, CostPanel],
        needless: Sequence[QWidget],
    ) -> None:
        super().__init__(window)
        self._window, self._panes, self._views, self._needless = window, panes, views, needless
        self._equation, self._toolbar, self._cost = descent
        self._before = window.windowState(), panes.sizes(), panes.middle.sizes()
        self.command = action(window, _("&Full Screen"), self._toggle, "F11", "full_screen")
        self.command.setCheckable(True)
        self._escape = action(window, _("&Full Screen"), self.leave, "Esc", "leave_full_screen")
        self._escape.setEnabled(False)
        window.addAction(self._escape)
        window.statusBar().addPermanentWidget(way_back := button("Esc", self.leave))
        way_back.setToolTip(_("Esc leaves full screen."))
        way_back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        way_back.hide()
        self.command.toggled.connect(way_back.setVisible)
        views.page_changed.connect(self._arrange)
        if isinstance(lower := panes.middle.widget(1), QStackedWidget):  # Samples can take descent's place.
            lower.currentChanged.connect(self._arrange)

    def leave(self) -> None:
        if self.command.isChecked():
            self.command.trigger()

    def _toggle(self) -> None:
        window, panes, wanted, font = self._window, self._panes, self.command.isChecked(), QFont()
        self._escape.setEnabled(wanted)
        if wanted:
            self._before = window.windowState(), panes.sizes(), panes.middle.sizes()
            factor = window.screen().size().height() / _LINES / window.fontMetrics().height()
            font.setPointSizeF(window.font().pointSizeF() * max(factor, 1.5))
            for menu in window.menuBar().findChildren(QMenu):  # The keys of a hidden menu bar would not work.
                window.addAction(menu.menuAction())
        for part in (window.menuBar(), *self._needless):
            part.setVisible(not wanted)
        for part in (panes.middle, window.statusBar()):
            part.setFont(font)
        self._equation.size_type(panes.middle.font())
        self._arrange()
        QTimer.singleShot(0, self, self._arrange)  # The toolbar has its new height by then.
        window.setWindowState(Qt.WindowState.WindowFullScreen if wanted else self._before[0])
        if not wanted:
            panes.setSizes(self._before[1])
            if all(self._before[2]):
                panes.middle.setSizes(self._before[2])

    def _arrange(self) -> None:
        views, full = self._views, self.command.isChecked()
        only_cost, descending = full and _shows_cost(views), views.view in ("fit", "descent")
        views.show_tabs(not full)
        if hasattr(page := views.pages[views.front].widget(), "show_controls"):
            page.show_controls(not full)  # type: ignore[union-attr]
        self._toolbar.unfold(full or views.view == "descent")
        self._cost.setVisible(only_cost or not full)
        self._cost.name_entrants(only_cost)
        if pane := self._panes.middle.widget(1):
            only_toolbar = full and not only_cost and self._toolbar.isVisibleTo(pane)
            pane.setMaximumHeight(self._toolbar.sizeHint().height() if only_toolbar else _ANY_HEIGHT)
        self._panes.project(view=full and not only_cost, descent=full and descending)


class ViewSaving(QObject):
    """The commands that save the view on show as an animation, and the cost plot for several rates."""

    def __init__(
        self, window: QMainWindow, playback: Playback, views: Views, cost: CostPanel, exporting: Exporting
    ) -> None:
        super().__init__(window)
        self._window, self._playback, self._views, self._cost = window, playback, views, cost
        self._exporting = exporting
        self._recorder = Recorder(lambda: cost if _shows_cost(views) else views.parentWidget() or views, self)
        self.animate = action(window, _("Save This &View as an Animation…"), self._animate, "", "animate_view")
        self.record = action(window, _("&Record This View"), self._record, "Shift+F11", "record_view")
        self.rates = action(window, _("&Plot J for Several α and Save…"), self._plot_rates, "", "plot_rates")
        _switch(window, self.record, _("Recording. Stop and Save"))
        self._recorder.full.connect(self.record.trigger)
        views.saving_plot_asked.connect(partial(save_for_paper, cost.canvas))

    def _animate(self) -> None:
        """Where descent moves nothing, the user does, so that is recorded."""
        views = self._views
        if views.view in ("fit", "descent") and self._playback.timeline.last_step:
            view = self._cost if _shows_cost(views) else views.pages[views.front]
            self._exporting.view_animation(partial(replayed, self._playback, view))
        elif not self.record.isChecked():
            self.record.trigger()

    def _record(self) -> None:
        if self.record.isChecked():
            self._recorder.start()
        else:
            images, durations = self._recorder.stop()
            self._exporting.view_animation(lambda: images, durations)

    def _plot_rates(self) -> None:
        playback, cost = self._playback, self._cost
        if not self._views.open("race").compare_rates():
            self._window.statusBar().showMessage(_("There is no fitted model yet."), 4000)
            return
        for box in (cost.log_cost, cost.log_steps, cost.gap, cost.passes):
            box.setChecked(False)
        with suppress(Cancelled):
            if playback.lane.busy or playback.snapshot.running:
                with progress_dialog(_("Computing"), self._window) as process_events:
                    while playback.lane.busy or playback.snapshot.running:
                        process_events()
            playback.state_changed.emit()  # The plot then draws at once.
            save_for_paper(cost.canvas)
