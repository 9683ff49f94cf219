"""The model, which stays beside every view: its target and features, how good it is, and what stops it."""

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.coach import scale_hints
from engine.analysis.findings import unused_dates
from engine.problems import Problem
from engine.text.translation import _
from gui.panels.coefficients import Coefficients
from gui.panels.notice_pager import NoticePager
from gui.panels.summary import Summary
from gui.panels.terms import Terms
from gui.panels.variables import Variables
from gui.state.checks import Checks
from gui.state.playback import Playback
from gui.widgets.controls import Disclosure

_FEW_COLUMNS = 8


class ModelPanel(QWidget):
    def __init__(self, playback: Playback, show_checks: Callable[[], object]) -> None:
        super().__init__()
        self._playback, self._session = playback, playback.session
        self.checks = Checks(self._session, self)
        self.summary = Summary(self._session, self.checks, show_checks)
        self.variables = Variables(self._session, self.summary)
        self.more = Disclosure(_("Powers, logs, weights, penalty"), lambda: Terms(self._session))
        self.coefficients = Coefficients(playback)
        self.estimates = Disclosure(_("Coefficients"), lambda: self.coefficients)
        self.estimates.restore_view(True)
        self.notices = NoticePager(self._session.document)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 6)
        for widget in (self.variables, self.notices, self.more, self.estimates):
            layout.addWidget(widget, stretch=1000 * (widget is self.variables))
        layout.addStretch(1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._session.document.replaced.connect(self._fit_to_table)
        playback.state_changed.connect(self._show_problems)

    def _fit_to_table(self) -> None:
        """A long list of features needs the room more than the coefficients do."""
        self.estimates.restore_view(len(self._session.document.table.columns) <= _FEW_COLUMNS)

    def _show_problems(self) -> None:
        snapshot = self._playback.snapshot
        analysis, run = snapshot.analysis, snapshot.timeline.run
        problems: list[Problem | None] = [snapshot.refusal, snapshot.timeline.refusal]
        if run:
            short = None if run.status == "converged" else self._playback.verdict()
            problems += [short] if short else scale_hints(run.objective, run.setup.settings)
        problems += [*analysis.problems, *unused_dates(analysis)] if analysis else ()
        self.notices.show_problems(filter(None, problems))
        self.estimates.setVisible(analysis is not None)
