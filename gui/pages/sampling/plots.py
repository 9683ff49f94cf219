"""One coefficient over many samples: its histogram, and its intervals."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.sampling.samples import Bootstrap, Samples
from engine.arrays import Floats
from engine.output.statistics.sampling import heading, term_in_words
from engine.text.translation import _
from gui.plots.canvas import Canvas, padded
from gui.plots.items import Curve, Upright
from gui.state.sampling import Sampling
from gui.theme import colours, faint
from gui.widgets.controls import Choice, ElidedLabel, button, label
from gui.widgets.progress import JobProgress
from gui.widgets.throttle import Throttle

_MOST_INTERVALS = 100


class SamplesPanel(QWidget):
    def __init__(self, sampling: Sampling) -> None:
        super().__init__()
        self._sampling = sampling
        self._chosen = ""
        self.title, self.term, self.words = ElidedLabel(bold=True), Choice(_("Coefficient")), label()
        self.histogram, self.stack = Canvas(_("Histogram of the estimates")), Canvas(_("Intervals"))
        self._bars = self.histogram.add(pg.BarGraphItem(x0=[0], x1=[1], height=[0]))
        self.covering, self.missing = (self.stack.add(Curve(connect="pairs")) for _kind in range(2))
        self._marks = [plot.add(Upright()) for plot in (self.histogram, self.stack)]
        top, left, plots, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        progress = JobProgress(sampling.lane, _("Fitting"), cancellable=False)
        for widget in (self.title, progress, self.term, button(_("Clear"), sampling.clear)):
            top.addWidget(widget, widget is self.title)
        progress.hide()
        for plot in (self.histogram, self.stack):
            plot.setMinimumHeight(110)
            plot.y_axis.whole = True
        left.addWidget(self.words)
        left.addWidget(self.histogram, 1)
        plots.addLayout(left, 1)
        plots.addWidget(self.stack, 1)
        layout.setContentsMargins(8, 4, 8, 2)
        layout.setSpacing(2)
        layout.addLayout(top)
        layout.addLayout(plots, 1)
        self._drawing = Throttle(self._draw, 60, self)
        sampling.changed.connect(self._drawing.request)
        self.histogram.restyled.connect(self._drawing.request)
        self.term.chosen.connect(self._choose)
        self._draw()

    def _choose(self) -> None:
        self._chosen = self.term.currentText()
        self._draw()

    def _draw(self) -> None:
        samples, refusal = self._sampling.samples, self._sampling.refusal
        for widget in (self.term, self.histogram, self.stack):
            widget.setEnabled(samples is not None)  # Hiding them for each refit would flicker.
            widget.setVisible(refusal is None)
        if samples is None:
            self.title.show_text(_("Sample Again"))
            self.words.setText(refusal.message if refusal else "")
            return
        labels = samples.encoding.labels
        term = (
            labels.index(self._chosen) if self._chosen in labels else min(samples.encoding.intercept, len(labels) - 1)
        )
        self.term.offer(dict(enumerate(labels)))
        self.term.show_value(term := int(term))
        self.title.show_text(heading(samples))
        self.words.setText(term_in_words(samples, term))
        self._draw_term(samples, term)

    def _draw_term(self, samples: Samples, term: int) -> None:
        theme, estimates = colours(), samples.estimates[:, term]
        if isinstance(samples, Bootstrap):
            centre, name = samples.analysis.estimates[term], _("from all rows")
            ends = np.array([samples.analysis.inference.limits, samples.limits])[:, :, term]
            places, marked, width, top = np.array([2.0, 1.0]), np.array([False, True]), 5.0, 2.0
            kinds = [(_("formula"), theme.muted), (_("bootstrap"), theme.exact)]
            self.stack.y_axis.names = dict.fromkeys((1.0, 2.0), "")
        else:
            centre, name = samples.truth[term], _("truth")
            ends = np.array(samples.intervals)[:, -_MOST_INTERVALS:, term].T
            places, marked = np.arange(samples.count)[-len(ends) :] + 1.0, samples.missed[-len(ends) :, term]
            width, top = 2.0 if len(ends) < 40 else 1.0, max(samples.count, 10)
            kinds, self.stack.y_axis.names = [(_("covers"), theme.muted), (_("misses"), theme.error)], {}
        estimates = estimates[np.isfinite(estimates)]
        left, right = padded(np.concatenate([_without_extremes(estimates), _without_extremes(ends), [centre]]))

        counts, edges = np.histogram(estimates, 40, (left, right))
        brush = faint(theme.exact, 0.6)
        self._bars.setOpts(x0=edges[:-1], x1=edges[1:], height=counts, brush=brush, pen=pg.mkPen(None))
        self.histogram.name_axes("", _("samples"))
        self.histogram.show_range(left, right, 0, 1.08 * max(counts.max(), 5))
        shown = _("estimates of {term}").format(term=samples.encoding.labels[term])
        entries = [(f"■ {shown}", theme.exact), (f"┊ {name}", theme.text)]
        if beyond := len(estimates) - counts.sum():
            entries.append((_("{count:,} beyond the axis").format(count=beyond), theme.muted))
        self.histogram.show_legend(entries)

        known = np.isfinite(ends).all(axis=1)
        for item, rows, (_kind, tint) in zip((self.covering, self.missing), (~marked, marked), kinds, strict=True):
            pen = pg.mkPen(tint, width=max(width, 2.0) if item is self.missing else width)
            item.setData(ends[rows & known].ravel(), np.repeat(places[rows & known], 2), pen=pen, connect="pairs")
        self.stack.name_axes("", "" if self.stack.y_axis.names else _("sample"))
        self.stack.show_range(left, right, places.min() - 0.8, top + 0.8)
        self.stack.show_legend([(f"━ {kind}", tint) for kind, tint in kinds])
        for mark in self._marks:
            mark.setVisible(bool(np.isfinite(centre)))
            mark.setPos(np.nan_to_num(centre))
            mark.setPen(pg.mkPen(theme.text, width=1.5, style=Qt.PenStyle.DashLine))


def _without_extremes(values: Floats) -> Floats:
    """One nearly singular sample would squeeze all the others into a single bar."""
    values = values[np.isfinite(values)]
    if len(values) < 20:
        return values
    low, high = np.quantile(values, (0.1, 0.9))
    return np.asarray(values[np.abs(values - (low + high) / 2) <= 2.5 * (high - low)])
