"""The model, which stays beside every view: its target and features, how good it is, and what stops it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.coach import scale_hints, shortened
from engine.analysis.findings import unused_dates
from engine.analysis.rivals import cost_options
from engine.analysis.suggestion.result import COMPUTED
from engine.problems import Problem
from engine.text.translation import _
from gui.panels.coefficients import Coefficients
from gui.panels.notice_pager import NoticePager
from gui.panels.offer import OfferLine
from gui.panels.summary import Summary
from gui.panels.terms import Terms
from gui.panels.variables import Variables
from gui.state.checks import Checks
from gui.state.playback import Playback
from gui.state.suggestions import Suggestions
from gui.widgets.controls import Disclosure

_FEW_COLUMNS = 8
_LEAST_ROWS, _MOST_ROWS = 2, 11
_LEAST_FEATURES = 5


class ModelPanel(QWidget):
    def __init__(self, playback: Playback, suggestions: Suggestions, show_page: Callable[[str], object]) -> None:
        super().__init__()
        self._playback, self._session, self._suggestions = playback, playback.session, suggestions
        self.checks = Checks(self._session, self)
        self.summary = Summary(self._session, self.checks, partial(show_page, "diagnostics"))
        self.variables = Variables(suggestions, self.summary)
        self.offer = OfferLine(suggestions, partial(show_page, "suggested"))
        self.more = Disclosure(_("Formula and options"), lambda: Terms(self._session))
        self.coefficients = Coefficients(playback)
        self.coefficients.limit_rows(_MOST_ROWS)
        self.estimates = Disclosure(_("Coefficients"), lambda: self.coefficients)
        self.estimates.heading.setToolTip(_("Type over a descent value to set it by hand."))
        self.estimates.restore_view(True)
        self.notices = NoticePager(self._session.document)
        self._layout = layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 6)
        for widget in (self.variables, self.offer, self.notices, self.more, self.estimates):
            layout.addWidget(widget, stretch=1000 * (widget is self.variables))
        layout.addStretch(1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._session.document.replaced.connect(self._fit_to_table)
        self._session.document.changed.connect(self._show_options)
        self._session.document.page_requested.connect(show_page)
        playback.state_changed.connect(self._show_problems)
        self._session.lesson_changed.connect(self._show_problems)
        suggestions.changed.connect(self._follow_offer)
        self._questions: tuple[Problem, ...] = ()
        self._last_chosen = self.more
        for part in (self.more, self.estimates):
            part.heading.pressed.connect(partial(setattr, self, "_last_chosen", part))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and self.isVisible():
            self._fit_to_height()
        return super().event(event)

    def _fit_to_height(self) -> None:
        """The panel never scrolls. The coefficients show the rows that there is room for, or else one part folds."""
        if not self.estimates.view_state():
            return
        row = self.coefficients.verticalHeader().defaultSectionSize()
        others = self.estimates.heading.height() + self.coefficients.horizontalHeader().sizeHint().height() + 36
        for part in (self.variables, self.offer, self.notices, self.more):
            wraps = part in (self.offer, self.notices)
            height = part.heightForWidth(part.width()) if wraps else part.minimumSizeHint().height()
            others += (height + self._layout.spacing()) * part.isVisible()
        features = self.variables.features
        others += (
            min(features.height_of(_LEAST_FEATURES), features.maximumHeight()) - features.minimumSizeHint().height()
        )
        rows = (self.height() - others) // row
        if rows < _LEAST_ROWS and self.more.view_state():
            (self.estimates if self._last_chosen is self.more else self.more).restore_view(False)
        self.coefficients.limit_rows(min(max(rows, _LEAST_ROWS), _MOST_ROWS))

    def _show_options(self) -> None:
        document = self._session.document
        self.more.show_brief(" · ".join(cost_options(document.table, document.spec)))

    def _fit_to_table(self) -> None:
        """A long list of features needs the room more than the coefficients do."""
        self.estimates.restore_view(len(self._session.document.table.columns) <= _FEW_COLUMNS)

    def _follow_offer(self) -> None:
        """The search's questions are asked only while its line shows, and unasked it is silent on plain copies."""
        offer, asked = None if self.offer.isHidden() else self._suggestions.offer, self._suggestions.asked
        self.summary.show_beside(offer)
        questions = tuple(each for each in offer.suggestion.problems if asked or each.code != COMPUTED) if offer else ()
        if questions != self._questions:
            self._questions = questions
            self._show_problems()

    def _show_problems(self) -> None:
        snapshot = self._playback.snapshot
        analysis, run = snapshot.analysis, snapshot.timeline.run
        guess = analysis.guessed_target if analysis else None
        problems: list[Problem | None] = [snapshot.refusal, snapshot.timeline.refusal, guess]
        problems += self._questions
        if run:
            short = None if run.status == "converged" else self._playback.verdict()
            problems += [shortened(short, run)] if short else scale_hints(run.objective, run.setup.settings)
        problems += [*analysis.problems, *unused_dates(analysis)] if analysis else ()
        if self._session.drawing and analysis and len(analysis.design.rows) <= len(analysis.fit.coefficients) + 1:
            problems = []  # The first points of a drawing are always too few, and always fit exactly.
        if self._session.quiet:
            problems = [snapshot.refusal, snapshot.timeline.refusal, *self._questions]
        self.notices.show_problems(filter(None, problems))
        self.estimates.setVisible(analysis is not None)
