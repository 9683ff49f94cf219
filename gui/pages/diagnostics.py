"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from PySide6.QtGui import QResizeEvent

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import residual_scatters
from engine.output.results import Results
from engine.output.sections import problems_of
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.panels.notices import Notices
from gui.plots.residuals import ResidualPlots
from gui.state.selection import Selection
from gui.state.session import Session


class DiagnosticsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self.findings, self.checks = Notices(self.document, listed=True), SectionsView(self.document)
        self.residuals = ResidualPlots(selection)
        for widget in (self.findings, self.residuals, self.checks):
            self.body.addWidget(widget)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        results = Results(analysis, with_diagnostics=True, layout="narrow")
        return lambda: (
            analysis,
            [*problems_of(results, "findings"), *problems_of(results, "data")],
            residual_scatters(analysis),
            Content.of(results, "check"),
        )

    def present(self, result: Any) -> None:
        analysis, findings, scatters, checks = result
        self.findings.show_problems(findings)
        self.turns.start(chain([None], self.residuals.drawing(analysis, scatters), self.checks.showing(checks)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.residuals.fit_height(min(self.width() // 3, 300))
