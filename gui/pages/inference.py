"""Coefficients, standard errors and tests."""

from collections.abc import Callable

from engine.analysis.analysis import Analysis
from engine.model.covariance import COVARIANCES
from engine.model.spec import as_level
from engine.output.results import Results
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.state.session import Session
from gui.widgets.controls import Choice, NumberField, label, row_of


class InferencePage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors = Choice(_("Standard errors"), {name: _(kind.label) for name, kind in COVARIANCES.items()})
        self.errors.chosen.connect(lambda errors: self.document.change_model(errors=errors))
        self.level = NumberField(
            _("Confidence level"), lambda value: 0 < value < 100, _("Type a percentage, such as 95.")
        )
        self.level.setFixedWidth(56)
        self.level.entered.connect(self._set_level)
        captions = (label(text, wrap=False) for text in (_("Standard errors"), _("Level"), "%"))
        self.controls.addWidget(row_of(next(captions), self.errors, next(captions), self.level, next(captions)))
        self.sections = SectionsView(self.document)
        self.body.addWidget(self.sections)

    def work(self, analysis: Analysis) -> Callable[[], Content]:
        self.errors.show_value(analysis.spec.errors)
        self.level.show_value(100 * analysis.spec.level)
        return lambda: Content.of(Results(analysis, layout="narrow"), "explain")

    def present(self, result: Content) -> None:
        self.turns.start(self.sections.showing(result))

    def _set_level(self, level: float | None) -> None:
        self.document.change_model(level=0.95 if level is None else as_level(level))
