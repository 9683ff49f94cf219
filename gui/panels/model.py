"""The first screen's side panel: the model, its figures, and what is wrong."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.descent.coach import scale_hints, shortfall
from engine.language import _
from engine.problems import Problem
from engine.sheet import Sheet
from engine.wording import figure
from gui.notices import Notices
from gui.panels.coefficients import Coefficients
from gui.panels.variables import Variables
from gui.playback import Playback
from gui.sheet_view import SheetView
from gui.widgets import label


class ModelPanel(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.variables = Variables(playback.session)
        self.coefficients = Coefficients(playback)
        self.notices = Notices(playback.session.document)
        self.ranges = SheetView(_("Scaled ranges"), most_rows=8)
        self._hint = label(_("Type over a descent value to set it by hand."), muted=True)
        layout = QVBoxLayout(self)
        for widget in (self.variables, self.coefficients, self._hint, self.notices, self.ranges):
            layout.addWidget(widget)
        layout.addStretch(1)
        playback.state_changed.connect(self._show)

    def _show(self) -> None:
        playback = self._playback
        analysis, run, refusal = playback.analysis, playback.run, playback.session.refusal
        problems: list[Problem | None] = [refusal, *(analysis.problems if analysis else ())]
        if run:
            short = shortfall(run)
            problems += [short] if short else scale_hints(run.objective, run.course.settings)
            names = run.objective.design.encoding.names
            ranges = zip(run.fit.free, *run.objective.scaled_ranges(), strict=True)
            rows = [(names[term], figure(low, 3), figure(high, 3)) for term, low, high in ranges]
            self.ranges.show_sheet(Sheet([_("scaled feature"), _("from"), _("to")], rows[run.fit.intercept :]))
        self.notices.show_problems(filter(None, problems))
        self.coefficients.setVisible(analysis is not None)
        self._hint.setVisible(run is not None)
        self.ranges.setVisible(run is not None and self.ranges.sheets.rowCount() > 0)
