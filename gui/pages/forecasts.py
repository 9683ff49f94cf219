"""The forecasts of the rows whose target is blank."""

from collections.abc import Callable

from engine.analysis.analysis import Analysis
from engine.output.results import Results
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.state.session import Session


class ForecastsPage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sections = SectionsView(self.document)
        self.body.addWidget(self.sections)

    def work(self, analysis: Analysis) -> Callable[[], Content]:
        return lambda: Content.of(Results(analysis, layout="narrow"), "predict")

    def present(self, result: Content) -> None:
        hint = Content((), [_("For a forecast, add a row and leave its target blank.")])
        self.turns.start(self.sections.showing(result if result.parts or result.problems else hint))
