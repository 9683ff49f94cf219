"""The commands that save the view on show as an animation, and the cost plot for several rates."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMainWindow

from engine.progress import Cancelled
from engine.text.translation import _
from gui.export.commands import Exporting
from gui.export.view_frames import Recorder, replayed
from gui.pages.views import Views
from gui.plots.cost import CostPanel
from gui.state.playback import Playback
from gui.widgets.controls import action
from gui.widgets.image_actions import save_for_paper
from gui.widgets.progress import progress_dialog
from gui.window.status_switch import status_switch


class ViewSaving(QObject):
    def __init__(
        self, window: QMainWindow, playback: Playback, views: Views, cost: CostPanel, exporting: Exporting
    ) -> None:
        super().__init__(window)
        self._window, self._playback, self._views, self._cost = window, playback, views, cost
        self._exporting = exporting
        self._recorder = Recorder(lambda: cost if views.shows_only_cost else views.parentWidget() or views, self)
        self.animate = action(window, _("Save This &View as an Animation…"), self._animate, "", "animate_view")
        self.record = action(window, _("&Record This View"), self._record, "Shift+F11", "record_view")
        self.rates = action(window, _("&Plot J for Several α and Save…"), self._plot_rates, "", "plot_rates")
        status_switch(window, self.record, _("Recording. Stop and Save"))
        self._recorder.full.connect(self.record.trigger)
        views.saving_plot_asked.connect(partial(save_for_paper, cost.canvas))

    def _animate(self) -> None:
        """A view that descent does not move, or that is out of sight, is recorded instead."""
        views = self._views
        view = self._cost if views.shows_only_cost else views.pages[views.front]
        if views.has_descent and self._playback.timeline.last_step and view.isVisible():
            self._exporting.view_animation(partial(replayed, self._playback, view))
        elif not self.record.isChecked():
            self.record.trigger()

    def _record(self) -> None:
        if self.record.isChecked():
            self._recorder.start()
        else:
            images, durations = self._recorder.stop()
            if images:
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
