"""The race page: several descents in lockstep, and their standings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QVBoxLayout, QWidget

from engine.analysis.preparation import is_ready
from engine.descent import races
from engine.descent.methods import usable_methods
from engine.descent.setup import RunSetup
from engine.output.descent_tables import race_table
from engine.text.translation import _
from gui.state.playback import Playback
from gui.theme import colours
from gui.widgets.controls import action, button, label, row_of
from gui.widgets.invitation import invitation, swap
from gui.widgets.result_table import Index, ResultTableModel, ResultTableView
from gui.widgets.side_by_side import SideBySide
from gui.widgets.throttle import Throttle

_SWATCH = int(Qt.ItemDataRole.DecorationRole)


class _Standings(ResultTableModel):
    colours: tuple[int, ...] = ()

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _SWATCH and not index.column() and index.row() < len(self.colours):
            (square := QPixmap(12, 12)).fill(colours().series[self.colours[index.row()]])
            swatch = QIcon(square)
            swatch.addPixmap(square, QIcon.Mode.Selected)  # Qt would tint it, unlike its curve.
            return swatch
        return super().data(index, role)


class RacePage(QWidget):
    saving_asked = Signal()
    """The cost plot is to be saved."""
    rearranged = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback, self._document = playback, playback.session.document
        self._own: races.Entrants = []
        presets = {
            _("Ladder of Rates"): (partial(self._start, races.ladder), _("Six rates, from slow to just too high.")),
            _("Scalings"): (partial(self._start, races.scalings), _("One method, on each scaling of the features.")),
            _("All Optimisers"): (partial(self._start, races.optimisers), _("Every method, each at its own rate.")),
        }
        ways = presets | {_("Add Current Settings"): (self._add, _("Then change them, and add again."))}
        self._invitation = invitation(
            _("Race several descents"),
            _("They start together, and each draws its own curve in the cost plot."),
            [(button(text, run), explanation) for text, (run, explanation) in ways.items()],
        )
        self.save = button(_("Save Plot…"), self.saving_asked.emit)
        self._presets = row_of(*(button(text, run) for text, (run, _explanation) in presets.items()), self.save)
        self.add, self.end = button(_("Add Current Settings"), self._add), button(_("End Race"), self._end)
        self.use = button(_("Use Selected Settings"), self._use)
        self.remove = button(_("Remove"), self._remove)
        self.remove.setToolTip(_("Take the selected row out of the race"))
        self._rows = _Standings()
        self.standings = ResultTableView(_("Race results"), self._rows)
        self.standings.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.standings.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.standings.selectionModel().currentRowChanged.connect(self._follow)
        delete = action(self.standings, _("Remove"), self._remove, "Del", "remove_entrant")
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.standings.addAction(delete)
        self._note = label(muted=True)
        self._controls = SideBySide(self._presets, row_of(self.add, self.use, self.remove, self.end), from_width=1100)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(9, 9, 9, 0)
        for widget in (self._invitation, self._controls, self.standings, self._note):
            layout.addWidget(widget)
        layout.addStretch(1)
        throttle = Throttle(self._show, 200, self)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(self._show)

    def showEvent(self, event: object) -> None:
        self._show()

    def compare_rates(self) -> bool:
        """Race the ladder's first steps to their end, if there is a descent to race."""
        if setup := self._setup():
            self._playback.race(races.first_steps(races.ladder(setup)), at_once=True)
        return setup is not None

    def _setup(self) -> RunSetup | None:
        """Of the project's own settings, whichever entrant is on show."""
        analysis, settings = self._playback.snapshot.analysis, self._document.project.descent
        if analysis is None or not is_ready(analysis, settings, self._playback.snapshot.prepared):
            return None
        objective = analysis.objective(settings.scaling)
        return (
            RunSetup(objective, settings, 0 * objective.optimum)
            if settings.method in usable_methods(objective)
            else None
        )

    def _start(self, make: Callable[[RunSetup], races.Entrants]) -> None:
        if setup := self._setup():
            self._playback.race(make(setup))

    def _add(self) -> None:
        """The entrants are kept here too, because a change of settings ends the race."""
        if setup := self._setup():
            others = [
                entrant for entrant in self._playback.timeline.entrants or self._own if entrant[1] != setup.settings
            ]
            self._own = [*others, (races.entrant_name(setup), setup.settings)][-races.MOST_ENTRANTS :]
            self._playback.race(self._own)

    def _end(self) -> None:
        self._own = []
        self._playback.race([])

    def _remove(self) -> None:
        timeline = self._playback.timeline.without_entrant(self._playback.timeline.focus)
        self._own = timeline.entrants
        self._playback.show(timeline, self._playback.snapshot.paused)

    def _use(self) -> None:
        timeline = self._playback.timeline
        settings = timeline.entrants[timeline.focus][1]
        self._end()
        self._document.change_descent(**vars(settings))

    def _follow(self, index: Index) -> None:
        timeline = self._playback.timeline
        if 0 <= index.row() < len(timeline.entrants) and index.row() != timeline.focus:
            self._playback.follow(index.row())

    def _show(self) -> None:
        if not self.isVisible():
            return
        timeline = self._playback.timeline
        racing = bool(timeline.entrants and timeline.histories)
        possible = self._setup() is not None
        for control in (self._invitation, self._presets, self.add):
            control.setEnabled(possible)
        begun = bool(timeline.entrants or self._own)
        self._note.setVisible(begun)
        if begun:
            swap(self._invitation, self._controls, self.add)
        else:
            swap(self._controls, self._invitation, self)
        for control in (self.use, self.remove, self.save):
            control.setEnabled(racing)
        self.standings.setVisible(racing)
        if racing:
            runs = [(history.label, timeline.shown(history)) for history in timeline.histories]
            self._rows.colours = timeline.colours
            with QSignalBlocker(self.standings.selectionModel()):  # Losing a row would move the selection.
                self.standings.show_table(race_table(runs, with_gap=not self._playback.session.answer_hidden))
            self.standings.selectRow(timeline.focus)
            text = _("The coefficients and the other pages follow the selected row. A race ends by step {steps:,}.")
        else:
            text = _("Start a ready-made race, or make your own: add the current settings, change them, and add again.")
        self._note.setText(text.format(steps=races.RACE_STEPS))
        self.rearranged.emit()
