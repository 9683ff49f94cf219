"""For yes or no: the threshold, with the confusion table and the plots that follow it."""

from collections.abc import Iterator

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import ProbabilityPoints
from engine.model.assessment.ranking import THRESHOLD
from engine.output.classification import confusion_parts, ranking_in_words
from engine.project.edits import SetThreshold
from engine.text.format import significant
from engine.text.translation import _
from gui.plots.classification import ClassificationPlots
from gui.state.document import Document
from gui.widgets.controls import NumberField, label, row_of
from gui.widgets.result_table import TitledResultTable
from gui.widgets.side_by_side import SideBySide

_STEPS = 100


class ClassificationView(QWidget):
    """A drag is shown as it goes, and becomes one edit when it ends."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._threshold = document, document.project.threshold
        self._analysis: Analysis | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, _STEPS - 1)
        self.slider.setAccessibleName(_("Threshold"))
        self.field = NumberField(_("Threshold"), lambda value: 0 < value < 1, _("Type a number between 0 and 1."))
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0000000"))
        self.counts, self.rates, self._note = TitledResultTable(), TitledResultTable(), label(muted=True)
        self.ranking, self.plots = label(), ClassificationPlots()
        left = QWidget()
        column, layout = QVBoxLayout(left), QVBoxLayout(self)
        for each in (column, layout):
            each.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.counts)
        column.addWidget(self._note)
        column.addStretch(1)
        layout.addWidget(self.ranking)
        layout.addWidget(row_of(label(_("Threshold"), bold=True, wrap=False), self.slider, self.field, stretch=False))
        layout.addWidget(SideBySide(left, self.rates, from_width=660))
        layout.addWidget(self.plots)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._keep)
        self.field.entered.connect(self._enter)
        self.plots.dragged.connect(lambda value: self._show(significant(min(max(value, 1e-4), 0.999), 3)))
        self.plots.released.connect(self._keep)
        document.changed.connect(self._follow)

    def showing(self, analysis: Analysis, points: ProbabilityPoints) -> Iterator[None]:
        self._analysis = analysis
        self.ranking.setText(ranking_in_words(analysis))
        self._show(self._document.project.threshold)
        yield
        yield from self.plots.drawing(points)

    def forget(self) -> None:
        self._analysis = None

    def _follow(self) -> None:
        if self._document.project.threshold != self._threshold:
            self._show(self._document.project.threshold)

    def _slide(self, position: int) -> None:
        self._show(position / _STEPS)
        if not self.slider.isSliderDown():
            self._keep(gesture=self.slider)

    def _enter(self, threshold: float | None) -> None:
        self._show(threshold or THRESHOLD)
        self._keep()

    def _keep(self, gesture: object = None) -> None:
        if self._threshold != self._document.project.threshold:
            self._document.apply(SetThreshold(self._threshold), _("Change threshold"), gesture)

    def _show(self, threshold: float) -> None:
        self._threshold = threshold
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(threshold * _STEPS))
        self.field.show_value(threshold)
        self.plots.show_threshold(threshold)
        if self._analysis:
            counts, rates, note = confusion_parts(self._analysis, threshold)
            self.counts.show_table(counts)
            self.rates.show_table(rates)
            self._note.setText(note)
