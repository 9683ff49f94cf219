"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from PySide6.QtGui import QResizeEvent, QShowEvent

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import ProbabilityPoints, residual_scatters
from engine.output.results import Results
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.classification import ClassificationView
from gui.pages.sections import Content, SectionsView
from gui.panels.notices import Notices
from gui.plots.residuals import ResidualPlots
from gui.state.checks import Checks
from gui.state.selection import Selection
from gui.state.session import Session


class DiagnosticsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection, found: Checks) -> None:
        super().__init__(session)
        self.findings, self.checks = Notices(self.document, listed=True), SectionsView(self.document)
        self.residuals = ResidualPlots(selection)
        self.classification = ClassificationView(self.document)
        self._found = found
        self.controls.addWidget(self.findings)
        for widget in (self.classification, self.residuals, self.checks):
            self.body.addWidget(widget)
        found.changed.connect(self._show_findings)
        found.changed.connect(self._follow_findings)
        session.outdated.connect(self._show_findings)

    def awaited(self, analysis: Analysis) -> str:
        """The threshold waits for the findings, which would push it from under the mouse."""
        return _("Checking…") if analysis.spec.family == "logistic" and self._found.problems is None else ""

    def _follow_findings(self) -> None:
        if (analysis := self.session.snapshot.current) and analysis.spec.family == "logistic":
            self.refresh()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        results = Results(analysis, with_diagnostics=True, layout="narrow")
        return lambda: (
            analysis,
            ProbabilityPoints.of(analysis),
            residual_scatters(analysis),
            Content.of(results, "check"),
        )

    def present(self, result: Any) -> None:
        analysis, points, scatters, checks = result
        self.classification.forget()
        self.classification.setVisible(points is not None)
        self.residuals.setVisible(bool(scatters))
        first = self.classification.showing(analysis, points) if points else [None]
        self.step_runner.start(chain(first, self.residuals.drawing(analysis, scatters), self.checks.showing(checks)))

    def showEvent(self, event: QShowEvent) -> None:
        self._show_findings()
        super().showEvent(event)

    def _show_findings(self) -> None:
        """The last model's stay, disabled, until the next one's are known."""
        snapshot, problems = self.session.snapshot, self._found.problems
        self.findings.setEnabled(problems is not None and snapshot.current is not None)
        if self.isVisible() and (snapshot.refusal or problems is not None):
            self.findings.show_problems(() if snapshot.refusal else problems or ())

    def resizeEvent(self, event: QResizeEvent) -> None:
        for plots in (self.classification.plots, self.residuals):
            plots.fit_height(min(self.width() // 3, 300))
