"""Standard errors, tests and forecasts with their intervals."""

from collections.abc import Callable

from engine.analysis.analysis import Analysis
from engine.model.covariance import COVARIANCES
from engine.model.spec import as_level
from engine.output import result_tables
from engine.text.result_table import ResultTable
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.state.session import Session
from gui.widgets.controls import Choice, NumberField, label, row_of
from gui.widgets.result_table import TitledResultTable

_MOST_FORECASTS = 1000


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
        self._views = [TitledResultTable() for _table in range(5)]
        self.coefficients, self.limits, self.forecasts, self.figures, self.anova = self._views
        self.notes = label(muted=True)
        for widget in (self.coefficients, self.notes, *self._views[1:]):
            self.body.addWidget(widget)
            widget.hide()

    def work(self, analysis: Analysis) -> Callable[[], tuple[list[ResultTable | None], list[str]]]:
        self.errors.show_value(analysis.spec.errors)
        self.level.show_value(100 * analysis.spec.level)

        def gather() -> tuple[list[ResultTable | None], list[str]]:
            forecasts = (
                result_tables.forecast_table(analysis, _MOST_FORECASTS) if len(analysis.forecasts.rows) else None
            )
            anova = result_tables.anova_table(analysis) if analysis.fit.penalty == "none" else None
            # In two, as the side is too narrow for eight columns and long names.
            whole = result_tables.coefficient_table(analysis)
            limits = whole.part(slice(5, None), _("Confidence limits and standardised coefficients")) if anova else None
            tables = [whole.part(slice(1, 5), whole.title), limits, forecasts, result_tables.fit_table(analysis), anova]
            undefined = analysis.inference.undefined
            return tables, result_tables.term_notes(analysis) + ([undefined.message] if undefined else [])

        return gather

    def present(self, result: tuple[list[ResultTable | None], list[str]]) -> None:
        tables, notes = result
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))
        self.turns.start(map(TitledResultTable.show_table, self._views, tables))

    def _set_level(self, level: float | None) -> None:
        self.document.change_model(level=0.95 if level is None else as_level(level))
