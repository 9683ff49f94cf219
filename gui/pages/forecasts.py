"""The forecasts of a second file or, without one, of the rows whose target is blank."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.model.prediction.solving import can_solve_for
from engine.output.results import Results
from engine.output.sections import Group, parts_of
from engine.project.edits import SetSecondFile
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.panels.notices import Notices
from gui.state.session import Session
from gui.widgets.controls import Choice, button, label, primary_button, row_of
from gui.widgets.invitation import invitation
from gui.widgets.result_table import column_widths

_GROUPS: tuple[Group, ...] = "predict", "backtest"
_SHORT_LIST = 12
_MARGINS = 48
"""The page's own, and room for its scroll bar."""


class ForecastsPage(AnalysisView):
    def __init__(
        self,
        session: Session,
        predict_file: Callable[[], object],
        save: Callable[[], object],
        save_fitted: Callable[[], object],
    ) -> None:
        super().__init__(session)
        self._asked = self.document.project.second, self.document.project.threshold
        self._versions: list[Content] = []
        """With the mean's limits, and without them for a narrow page."""
        self._shown: Content | None = None
        self.save = button(_("Save Forecasts…"), save)
        self.unknown = Choice(_("Solve for"))
        self.unknown.setMinimumContentsLength(14)
        self.unknown.setToolTip(_("Choose a feature to solve backwards: the file then gives the target."))
        self.unknown.chosen.connect(self._solve_for)
        self._remove = button(_("Remove File"), lambda: self.document.apply(SetSecondFile(None), _("Remove File")))
        self._buttons = row_of(button(_("Predict Another File…"), predict_file), self.save, self._remove)
        self._file = row_of(label(_("Solve for"), wrap=False), self.unknown)
        self._start = _invitation(predict_file, save_fitted)
        self.sections = SectionsView(self.document, muted_lead=False)
        self.notices = Notices(self.document)
        """Below a short list, which then comes first. Below a long one they would go unseen."""
        self.controls.addWidget(self._buttons)
        self.controls.addWidget(self._file)
        self.body.addWidget(self._start)
        self.body.addWidget(self.sections)
        self.body.addWidget(self.notices)
        self._buttons.hide()
        self._file.hide()
        self.document.changed.connect(self._follow_project)

    def work(self, analysis: Analysis) -> Callable[[], list[Content]]:
        second, threshold = self.document.project.second, self.document.project.threshold
        if second:
            self._offer_unknowns(analysis, second.solve)
        return lambda: _versions(Results(analysis, layout="narrow", second=second, threshold=threshold))

    def present(self, result: list[Content]) -> None:
        self._versions, self._shown = result, None
        self._start.setVisible(not result)
        self._buttons.setVisible(bool(result))
        for control in (self._file, self._remove):
            control.setVisible(self.document.project.second is not None)
        self.sections.setVisible(bool(result))
        self.save.setEnabled(bool(result and result[0].parts))
        self._show_what_fits()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_what_fits()

    def _show_what_fits(self) -> None:
        if not self._versions:
            self.notices.show_problems(())
            return
        tables = [part for part in self._versions[0].parts if not isinstance(part, str)]
        room = (self.parentWidget() or self).parentWidget() or self  # Its width does not depend on a scroll bar.
        fits = all(sum(column_widths(table, self.fontMetrics())) + _MARGINS <= room.width() for table in tables)
        if (content := self._versions[0 if fits else -1]) is not self._shown:
            self._shown = content
            is_short = all(len(table.rows) <= _SHORT_LIST for table in tables)
            self.notices.show_problems(content.problems if is_short else ())
            self.step_runner.start(self.sections.showing(replace(content, problems=()) if is_short else content))

    def _offer_unknowns(self, analysis: Analysis, solve: int | None) -> None:
        options: dict[int | None, str] = {None: analysis.target.name}
        inputs = analysis.design.encoding.inputs
        lagged = {basis.column for basis in inputs if basis.lag}
        options |= {b.column: b.name for b in inputs if can_solve_for(b) and b.column not in lagged}
        if column := analysis.table.find(solve):
            options[solve] = column.name
        self.unknown.offer(options)
        self.unknown.show_value(solve if column else None)

    def _solve_for(self, column: int | None) -> None:
        if (second := self.document.project.second) and column != second.solve:
            self.document.apply(SetSecondFile(replace(second, solve=column)), _("Predict another file"))

    def _follow_project(self) -> None:
        project, (second, threshold) = self.document.project, self._asked
        if second is not project.second or threshold != project.threshold:
            self._asked = project.second, project.threshold
            self.refresh()


def _versions(results: Results) -> list[Content]:
    """Empty where there is nothing to forecast."""
    content = Content.of(results, *_GROUPS)
    if results.second is None and len(results.analysis.forecasts.rows):
        content = replace(content, problems=[*results.own_predictions.problems, *content.problems])
    if results.solved_samples:
        content = replace(content, problems=[*results.solved_samples.problems, *content.problems])
    if results.second is None and (series := results.analysis.series):
        lacking = [problem for problem in series.problems if problem.code == "future_values"]
        content = replace(content, problems=[*lacking, *content.problems])
    if not (content.parts or content.problems):
        return []
    return [content, replace(content, parts=parts_of(replace(results, with_mean_limits=False), *_GROUPS))]


def _invitation(predict_file: Callable[[], object], save_fitted: Callable[[], object]) -> QWidget:
    text = _(
        "Choose a file that has the model's features under the same column names. Each of its rows gets a forecast "
        "with its interval, which follows any change that you make to the model."
    )
    way = primary_button(_("Predict Another File…"), predict_file)
    other_way = _("Or add a row to the table, and leave its target blank.")
    own_rows = button(_("Save Fitted Values…"), save_fitted), _("For the rows that the table already has.")
    return invitation(_("Forecast new rows"), text, [(way, other_way), own_rows])
