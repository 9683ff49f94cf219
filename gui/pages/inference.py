"""What the model found: in words, as a chart of effects, and then in tables."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QWidget

from engine.analysis.analysis import Analysis
from engine.model.spec import as_level
from engine.output.explanation import EffectBars, effect_bars, sentences
from engine.output.over_time.components import Component, components
from engine.output.results import Results
from engine.output.sections import Group
from engine.text.result_table import ResultTable
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.panels.errors import ErrorControls
from gui.plots.components import ComponentPlots
from gui.plots.effects import EffectChart
from gui.state.session import Session
from gui.widgets.controls import NumberField, button, label
from gui.widgets.image_actions import image_actions
from gui.widgets.result_table import column_widths
from gui.widgets.throttle import StepRunner

_MARGINS = 54
"""Beside a table: the page's margins, its scroll bar, and the arrow of a sorted column."""


@dataclass(frozen=True)
class _Explanation:
    sentences: list[str]
    components: list[Component]
    leading: EffectBars
    every: EffectBars
    wide: Content
    narrow: Content
    """With the table of coefficients in two parts."""

    @classmethod
    def of(cls, analysis: Analysis) -> "_Explanation":
        wide, narrow = Results(analysis), Results(analysis, layout="narrow")
        charts = effect_bars(analysis), effect_bars(analysis, None)
        parts = components(analysis)
        words = [*(part.sentence for part in parts), *sentences(analysis)]
        return cls(words, parts, *charts, Content.of(wide, "explain"), Content.of(narrow, "explain"))


class _Bullets(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 6)
        self._grid.setColumnStretch(1, 1)
        self._lines: list[tuple[QLabel, QLabel]] = []

    def show_texts(self, texts: list[str]) -> None:
        for row in range(len(self._lines), len(texts)):
            bullet, line = label("•", muted=True, wrap=False), label()
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            line.setMinimumWidth(1)  # A long name must not widen the page.
            self._grid.addWidget(bullet, row, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(line, row, 1)
            self._lines.append((bullet, line))
        for row, (bullet, line) in enumerate(self._lines):
            # A word joiner keeps a sign with the currency after it.
            line.setText(re.sub("(?<=[±+−])(?=[¥$€£])", "\u2060", texts[row]) if row < len(texts) else "")
            for widget in (bullet, line):
                widget.setVisible(row < len(texts))


class _SlowSections(AnalysisView):
    """A group of sections with a job of its own, as likelihood ratios and samples take longer than the rest."""

    def __init__(self, session: Session, group: Group) -> None:
        super().__init__(session)
        self._group = group
        self._page.setContentsMargins(0, 0, 0, 0)
        self.sections = SectionsView(self.document)
        self.body.addWidget(self.sections)

    def work(self, analysis: Analysis) -> Callable[[], Content]:
        project = self.document.project
        results = Results(analysis, generator=project.generator, bootstrap=project.bootstrap)
        return lambda: Content.of(results, self._group)

    def present(self, result: Content) -> None:
        self.step_runner.start(self.sections.showing(result))


class InferencePage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: _Explanation | None = None
        self._tables: Content | None = None
        self._wide_width = 0
        self.errors = ErrorControls(self.document)
        self.level = NumberField(
            _("Confidence level"), lambda value: 0 < value < 100, _("Type a percentage, such as 95.")
        )
        self.level.setFixedWidth(44)
        self.level.entered.connect(self._set_level)
        captions = (label(text, muted=True, wrap=False) for text in (_("Level"), "%"))
        heading = QHBoxLayout()
        heading.addWidget(label(_("What matters"), bold=True, wrap=False), stretch=1)
        for widget in (self.errors, next(captions), self.level, next(captions)):
            heading.addWidget(widget)
        self.controls.addLayout(heading)

        self.words, self.chart, self._caption = _Bullets(), EffectChart(), label(muted=True)
        self.chart.addActions(image_actions(self.chart))
        self.chart.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.show_all = button("", self._show_chart)
        self.show_all.setCheckable(True)
        below = QHBoxLayout()
        below.addWidget(self._caption, stretch=1)
        below.addWidget(self.show_all, alignment=Qt.AlignmentFlag.AlignTop)
        self.sections = SectionsView(self.document)
        self.body.addWidget(self.words)
        self.components, self._component_runner = ComponentPlots(), StepRunner(self)
        self.body.addWidget(self.components)
        self.body.addWidget(self.chart)
        self.body.addLayout(below)
        self.body.addWidget(self.sections)
        self.tests = _SlowSections(session, "tests")
        self.body.addWidget(self.tests)
        self.sampling = _SlowSections(session, "sampling")
        self.body.addWidget(self.sampling)
        self._samples_asked: object = None
        self.document.changed.connect(self._follow_sampling)

    def work(self, analysis: Analysis) -> Callable[[], _Explanation]:
        self.errors.setVisible(not analysis.series)
        self.level.show_value(100 * analysis.spec.level)
        return lambda: _Explanation.of(analysis)

    def present(self, result: _Explanation) -> None:
        self._shown = result
        self.words.show_texts(result.sentences or [_("No feature of this model has an effect to describe.")])
        self.components.setVisible(bool(result.components))
        self._component_runner.start(self.components.drawing(result.components))
        self._show_chart()
        tables = (part for part in result.wide.parts if isinstance(part, ResultTable))
        self._wide_width = max((sum(column_widths(table, self.fontMetrics())) for table in tables), default=0)
        self._show_tables()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_tables()

    def _follow_sampling(self) -> None:
        if (asked := (self.document.project.generator, self.document.project.bootstrap)) != self._samples_asked:
            self._samples_asked = asked
            self.sampling.refresh()

    def _show_chart(self) -> None:
        if shown := self._shown:
            chart, count = shown.every if self.show_all.isChecked() else shown.leading, len(shown.every.bars)
            self.chart.show_bars(chart)
            self._caption.setText(chart.caption)
            self.show_all.setText(_("Show All {count:,}").format(count=count))
            self.show_all.setVisible(count > len(shown.leading.bars))
            for widget in (self.chart, self._caption):
                widget.setVisible(bool(count))

    def _show_tables(self) -> None:
        """By the scroll area's width, as the page's own changes with a scroll bar that the tables may bring."""
        if shown := self._shown:
            area = (viewport := self.parentWidget()) and viewport.parentWidget()
            tables = shown.wide if self._wide_width + _MARGINS <= (area or self).width() else shown.narrow
            if tables is not self._tables:
                self._tables = tables
                self.step_runner.start(self.sections.showing(tables))

    def _set_level(self, level: float | None) -> None:
        self.document.change_model(level=0.95 if level is None else as_level(level))
