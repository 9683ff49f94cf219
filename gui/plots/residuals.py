"""The diagnostic plots: up to four of the residuals."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import Scatter, cook_contour
from engine.text.format import in_sequence
from engine.text.translation import _
from gui.plots.canvas import padded
from gui.plots.grid import PlotGrid
from gui.plots.rows import RowPlot
from gui.state.selection import Selection
from gui.widgets.controls import label


def _shows_cook_curves(analysis: Analysis, scatter: Scatter) -> bool:
    """They enter the plot at its right-hand corners, if at all."""
    rows = scatter.drawn[analysis.design.used[scatter.drawn]]
    if scatter.guide != "cook" or not len(rows):
        return False
    right, reach = min(padded(scatter.x[rows])[1], 1), max(map(abs, padded(scatter.y[rows])))
    return bool(cook_contour(0.5, len(analysis.fit.free), np.array(right)) < reach)


class ResidualPlots(PlotGrid[RowPlot]):
    def __init__(self, selection: Selection) -> None:
        super().__init__(lambda: RowPlot(selection), columns=2)
        self._note = label(muted=True)
        self._grid.addWidget(self._note, 4, 0, 1, 2)

    def drawing(self, analysis: Analysis, scatters: list[Scatter]) -> Iterator[None]:
        """Shows the scatters, a plot at each step."""
        if not scatters:
            return
        notes, shown, count = [], int(analysis.design.used[scatters[0].drawn].sum()), analysis.fit.count
        if any(_shows_cook_curves(analysis, scatter) for scatter in scatters):
            notes.append(_("Beyond the curved lines, Cook's distance is over 0.5 and 1."))
        if analysis.series:
            notes.append(_("Each period is fitted from the periods before it."))
        if shown < count:
            notes.append(_("Showing {shown:,} of {count:,} rows, with the extremes.").format(shown=shown, count=count))
        self._note.setText(in_sequence(notes))
        self._note.setVisible(bool(notes))
        for plot, scatter in zip(self.placing([each.title for each in scatters]), scatters, strict=True):
            plot.show_scatter(analysis, scatter)
            yield
