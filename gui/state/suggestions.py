"""Searches for a better model and for what each unused feature would gain: when asked, or when the window is quiet."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis
from engine.analysis.suggestion.offer import Offer, check_searchable, taking
from engine.analysis.suggestion.result import Gain, Step
from engine.data.table import Table
from engine.descent.objectives import has_quick_steps
from engine.descent.timeline import steps_per_second
from engine.model.spec import ModelSpec
from engine.problems import Problem
from engine.progress import held_until
from engine.project.edits import SetModel
from engine.text.translation import _
from engine.worker import JobLane
from gui import preferences
from gui.state.session import Session

_TICK_MILLISECONDS, _QUIET_TICKS = 100, 3
_SLOW_STEPS_PER_SECOND = 60
"""Slower than this, descent waits for the clock and not for the processor."""


class Suggestions(QObject):
    changed = Signal()

    def __init__(self, session: Session, has_work: Callable[[], bool], parent: QObject) -> None:
        """`has_work` tells whether the window has other jobs, to which an unasked search gives way."""
        super().__init__(parent)
        self.session, self._document, self._has_work = session, session.document, has_work
        self.lane, self.unasked_lane = JobLane(self), JobLane(self)
        self.offer: Offer | None = None
        """Always for the document's table and target."""
        self.refusal: Problem | None = None
        self.asked = False
        """Whether the user asked for the search on show, which is then reported even if it is no better."""
        self.automatic = preferences.choice("suggest") != "asked"
        self.gains: dict[int, Gain] | None = None
        """None until they are known for the model on show."""
        self._best: list[Offer] = []
        self._searched = False
        self._quiet, self._quiet_ticks = Event(), 0
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        session.outdated.connect(self._follow_edit)
        session.analysed.connect(self.changed)
        self._second: Table | None = None
        self._document.changed.connect(self._follow_second_file)

    @property
    def model(self) -> ModelSpec | None:
        """The user's, unless it is refused."""
        return None if self.session.snapshot.refusal else self._document.spec

    def ask(self) -> None:
        self.asked = True
        if not self.lane.busy and (not self._is_known() or (self.offer and self.offer.stopped)):
            self.unasked_lane.cancel()
            self._searched, self.refusal = True, None
            self.lane.start(self._search(), self._show, self._refuse)
        self._timer.start()
        self.changed.emit()

    def keep_best(self) -> None:
        """After the search that was asked for is cancelled."""
        if self._best:
            self._show(self._best[-1])
        else:
            self._refuse(Problem("cancelled", _("The search was cancelled before it found a feature that helps.")))

    def take(self, step: Step) -> None:
        if (spec := taking(step, self._document.spec)) != self._document.project.model:
            self._document.apply(SetModel(spec), _("Use suggested model"))

    def set_automatic(self, automatic: bool) -> None:
        self.automatic, self._searched = automatic, self.lane.busy
        self.unasked_lane.cancel()
        self._timer.start()

    def close(self) -> None:
        """No job starts by itself after this."""
        self.automatic = self.asked = False

    def _is_known(self) -> bool:
        return self.offer is not None and self.offer.knows(self._document.spec)

    def _follow_second_file(self) -> None:
        """Its levels decide which categories are of use."""
        file = self._document.project.second
        if (second := file.table if file else None) is not self._second:
            self._second, self.offer = second, None
            self._follow_edit()

    def _follow_edit(self) -> None:
        """A search that was asked for starts again, as the user is still waiting for it."""
        waiting = self.lane.busy
        self.lane.cancel()
        self.unasked_lane.cancel()
        if self.offer and not self.offer.applies_to(self._document.table, self._document.spec):
            self.offer = None
        self.asked = self._searched = False
        self.refusal, self.gains, self._quiet_ticks, self._best = None, None, 0, []
        self._timer.start()
        self.ask() if waiting else self.changed.emit()

    def _tick(self) -> None:
        """Lets unasked work go on while the window is quiet, and starts what is due. The first search comes first."""
        lane, snapshot = self.unasked_lane, self.session.snapshot
        automatic = self.automatic and not (self.session.drawing or self.session.in_lesson)
        gains_due = (automatic or self.asked) and self.gains is None and not snapshot.refusal
        search_due = automatic and not (self._searched or self._is_known())
        if not (lane.busy or gains_due or search_due):
            self._timer.stop()
        elif self._has_work() or self._descent_needs_processor():
            self._quiet.clear()
            self._quiet_ticks = 0
        else:
            self._quiet.set()
            self._quiet_ticks += 1
            if lane.busy or self._quiet_ticks < _QUIET_TICKS:
                return
            held = held_until(self._quiet)
            if gains_due and snapshot.current and (self.offer or not search_due):
                lane.start(held(partial(_gains, snapshot.current)), self._show_gains, lambda _no: self._show_gains({}))
            elif search_due:
                self._searched = True
                lane.start(held(self._search()), self._show, self._refuse)

    def _descent_needs_processor(self) -> bool:
        snapshot = self.session.snapshot
        if not (snapshot.running and (run := snapshot.timeline.run)):
            return False
        fast = steps_per_second(snapshot.speed, run.step) > _SLOW_STEPS_PER_SECOND
        return fast or not has_quick_steps(run.objective.exact)

    def _search(self) -> Callable[[], Offer]:
        table, spec, second = self._document.table, self._document.spec, self._second
        best = self._best = []
        known = self.offer.suggestion if self.offer and not self.offer.stopped else None

        def search() -> Offer:
            from engine.analysis.suggestion.search import judged_again, suggest  # noqa: PLC0415  # For a quick launch.

            check_searchable(spec)
            if known:
                return Offer(table, spec, judged_again(known, table, spec, second))
            found = suggest(
                table, spec, None, lambda so_far: best.append(Offer(table, spec, so_far, stopped=True)), second
            )
            return Offer(table, spec, found)

        return search

    def _show(self, offer: Offer) -> None:
        self.offer, self._best = offer, []
        self.changed.emit()

    def _show_gains(self, found: dict[int, Gain]) -> None:
        self.gains = found
        self.changed.emit()

    def _refuse(self, problem: Problem) -> None:
        self.refusal = problem
        self.changed.emit()


def _gains(analysis: Analysis) -> dict[int, Gain]:
    from engine.analysis.suggestion.gains import gains  # noqa: PLC0415  # It would slow the launch.

    check_searchable(analysis.spec)
    return gains(analysis)
